/* The public face of the scene loader. Arrays in memory stand in for the datasets that a scene
 * names: one of joint values, and one of the poses that no joint gives. */
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/scene/load.h"

enum { POSE_VALUES = 7, LIST_COUNT = CMG_SKIPPED + 1 };
/* Rows that each binding fills in turn, while they are in the cache. */
enum { STRIP_ROWS = 64 };

_Static_assert(sizeof(cmg_pose) == POSE_VALUES * sizeof(double), "poses are rows of doubles");

struct cmg_mechanism {
    cmg_loaded_scene *loaded;
    cmg_strings lists[LIST_COUNT];
    int *columns;       /* of the bodies in a row of poses; -1 for a fixed one */
    size_t widest_tree; /* in values a row */
};

/* ---- Loading ---- */

static bool name_value(const cmg_tree *tree, int column, cmg_strings *names, cmg_error *error) {
    static const char *const parts[POSE_VALUES] = {"x", "y", "z", "qw", "qx", "qy", "qz"};
    for (int i = 0; i < tree->joint_count; i++) {
        const cmg_joint *joint = &tree->joints[i];
        int width = cmg_joint_width(joint->type), within = column - joint->column;
        if (within < 0 || within >= width)
            continue;
        return width == 1 ? cmg_strings_copy(names, joint->name, error)
                          : cmg_strings_add(names, error, "%s.%s", joint->name,
                                            parts[POSE_VALUES - width + within]);
    }
    return cmg_strings_add(names, error, "unused");
}

static const char *placed_link(const cmg_binding *binding, int index) {
    const cmg_link *link = binding->tree->links;
    while (link->place_column != binding->position_count + POSE_VALUES * index)
        link++;
    return link->name;
}

static size_t tree_width(const cmg_binding *binding) {
    return (size_t)binding->position_count + POSE_VALUES * (size_t)binding->placed_count;
}

static bool name_inputs(cmg_mechanism *mechanism, const cmg_binding *binding, cmg_error *error) {
    static const char *const step[] = {"B.x", "B.z", "B.angle", "M.x", "M.z"};
    const cmg_scene *scene = mechanism->loaded->scene;
    cmg_strings *values = &mechanism->lists[CMG_JOINT_VALUES];
    cmg_strings *given = &mechanism->lists[CMG_GIVEN_POSES];
    bool ok = true;
    if (binding->kind == CMG_BINDING_BODY) {
        ok = cmg_strings_copy(given, scene->bodies[binding->body].name, error);
    } else if (binding->kind == CMG_BINDING_TREE) {
        for (int column = 0; ok && column < binding->position_count; column++)
            ok = name_value(binding->tree, column, values, error);
        for (int i = 0; ok && i < binding->placed_count; i++)
            ok = cmg_strings_copy(given, placed_link(binding, i), error);
        if (tree_width(binding) > mechanism->widest_tree)
            mechanism->widest_tree = tree_width(binding);
    } else if (binding->takes_step_qpos) {
        for (size_t i = 0; ok && i < sizeof step / sizeof *step; i++)
            ok = cmg_strings_copy(values, step[i], error);
    } else {
        for (int body = 0; ok && body < scene->body_count; body++)
            ok = scene->bodies[body].fixed ||
                 cmg_strings_copy(given, scene->bodies[body].name, error);
    }
    return ok;
}

static bool describe(cmg_mechanism *mechanism, cmg_error *error) {
    const cmg_loaded_scene *loaded = mechanism->loaded;
    mechanism->columns = cmg_allocate((size_t)loaded->scene->body_count, sizeof(int), error);
    bool ok = mechanism->columns != NULL;
    for (int body = 0; ok && body < loaded->scene->body_count; body++)
        mechanism->columns[body] = loaded->scene->bodies[body].fixed ? -1 : POSE_VALUES * body;
    for (int i = 0; ok && i < loaded->binding_count; i++)
        ok = name_inputs(mechanism, &loaded->bindings[i], error);
    for (size_t i = 0; ok && i < loaded->survey.missing_count; i++)
        ok =
            cmg_strings_copy(&mechanism->lists[CMG_SKIPPED], loaded->survey.missing[i].line, error);
    return ok;
}

/* The caller's locale may write a comma where a scene has a decimal point. */
static cmg_loaded_scene *load_in_c_locale(const cmg_scene_request *request, cmg_error *error) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain) {
        (void)cmg_fail_memory(error);
        return NULL;
    }
    locale_t callers = uselocale(plain);
    cmg_loaded_scene *loaded = cmg_load_scene(request, error);
    uselocale(callers);
    freelocale(plain);
    return loaded;
}

static cmg_mechanism *load(const char *text, const char *place, const char *directory,
                           const cmg_load_options *options, cmg_error *error) {
    cmg_load_options chosen = options ? *options : (cmg_load_options){0};
    cmg_scene_request request = {.text = text,
                                 .place = place,
                                 .directory = directory,
                                 .mesh_dirs = chosen.mesh_dirs,
                                 .mesh_dir_count = chosen.mesh_dir_count,
                                 .robot = chosen.robot,
                                 .skip_missing = chosen.skip_missing,
                                 .option_names = {"mesh_dirs", "robot", "skip_missing"},
                                 .has_mocap = true};
    cmg_mechanism *mechanism = cmg_allocate(1, sizeof *mechanism, error);
    if (!mechanism)
        return NULL;
    mechanism->loaded = load_in_c_locale(&request, error);
    if (mechanism->loaded && describe(mechanism, error))
        return mechanism;
    cmg_mechanism_free(mechanism);
    return NULL;
}

cmg_mechanism *cmg_mechanism_open(const char *path, const cmg_load_options *options,
                                  cmg_error *error) {
    char *text = cmg_read_scene_text(path, error);
    char *directory = text ? cmg_path_directory(path, error) : NULL;
    cmg_mechanism *mechanism = directory ? load(text, path, directory, options, error) : NULL;
    free(directory);
    free(text);
    return mechanism;
}

cmg_mechanism *cmg_mechanism_parse(const char *text, const char *directory,
                                   const cmg_load_options *options, cmg_error *error) {
    return load(text, "the scene", directory ? directory : ".", options, error);
}

void cmg_mechanism_free(cmg_mechanism *mechanism) {
    if (!mechanism)
        return;
    cmg_loaded_scene_free(mechanism->loaded);
    for (int list = 0; list < LIST_COUNT; list++)
        cmg_strings_free(&mechanism->lists[list]);
    free(mechanism->columns);
    free(mechanism);
}

const cmg_scene *cmg_mechanism_scene(const cmg_mechanism *mechanism) {
    return mechanism->loaded->scene;
}

const char *const *cmg_mechanism_names(const cmg_mechanism *mechanism, cmg_mechanism_list list,
                                       int *count) {
    *count = (int)mechanism->lists[list].count;
    return (const char *const *)mechanism->lists[list].items;
}

/* ---- Poses ---- */

/* Some rows. Each binding takes its inputs from `value` and `pose` on, and moves those along. */
typedef struct {
    const double *qpos;
    const cmg_pose *given;
    cmg_pose *poses;
    size_t qpos_length, given_length, body_count;
    size_t first, rows;
    size_t value, pose;
} strip;

static void copy_given(strip *part, int body) {
    for (size_t row = part->first; row < part->first + part->rows; row++)
        part->poses[row * part->body_count + (size_t)body] =
            part->given[row * part->given_length + part->pose];
    part->pose++;
}

static void run_tree(const cmg_binding *binding, cmg_poser *poser, double *room, strip *part) {
    size_t joints = (size_t)binding->position_count, placed = (size_t)binding->placed_count;
    size_t width = tree_width(binding);
    for (size_t i = 0, row = part->first; i < part->rows; i++, row++) {
        if (joints > 0)
            memcpy(&room[i * width], &part->qpos[row * part->qpos_length + part->value],
                   joints * sizeof(double));
        if (placed > 0)
            memcpy(&room[i * width + joints], &part->given[row * part->given_length + part->pose],
                   placed * sizeof(cmg_pose));
    }
    cmg_poser_run(poser, room, width, part->rows,
                  (double *)&part->poses[part->first * part->body_count],
                  POSE_VALUES * part->body_count);
    part->value += joints;
    part->pose += placed;
}

static void fill_list(const cmg_scene *scene, const cmg_binding *binding, strip *part) {
    if (binding->takes_step_qpos) {
        for (size_t row = part->first; row < part->first + part->rows; row++)
            cmg_step_poses(&part->qpos[row * part->qpos_length],
                           &part->poses[row * part->body_count]);
        return;
    }
    for (int body = 0; body < scene->body_count; body++)
        if (!scene->bodies[body].fixed)
            copy_given(part, body);
}

static void fill_strip(const cmg_loaded_scene *loaded, cmg_poser *const *posers, double *room,
                       strip part) {
    const cmg_body *bodies = loaded->scene->bodies;
    for (size_t row = part.first; row < part.first + part.rows; row++)
        for (size_t body = 0; body < part.body_count; body++)
            if (bodies[body].fixed)
                part.poses[row * part.body_count + body] = bodies[body].pose;
    for (int i = 0; i < loaded->binding_count; i++) {
        const cmg_binding *binding = &loaded->bindings[i];
        if (binding->kind == CMG_BINDING_BODY)
            copy_given(&part, binding->body);
        else if (binding->kind == CMG_BINDING_TREE)
            run_tree(binding, posers[i], room, &part);
        else
            fill_list(loaded->scene, binding, &part);
    }
}

bool cmg_find_poses(const cmg_mechanism *mechanism, const double *qpos, const cmg_pose *given,
                    size_t rows, cmg_pose *poses, cmg_error *error) {
    const cmg_loaded_scene *loaded = mechanism->loaded;
    cmg_poser **posers = cmg_allocate((size_t)loaded->binding_count, sizeof(void *), error);
    double *room = cmg_allocate(STRIP_ROWS * mechanism->widest_tree, sizeof *room, error);
    bool ok = posers && room;
    for (int i = 0; ok && i < loaded->binding_count; i++) {
        if (loaded->bindings[i].kind != CMG_BINDING_TREE)
            continue;
        posers[i] =
            cmg_poser_new(loaded->bindings[i].tree, mechanism->columns, CMG_ISA_BEST, error);
        ok = posers[i] != NULL;
    }
    strip part = {.qpos = qpos,
                  .given = given,
                  .poses = poses,
                  .qpos_length = mechanism->lists[CMG_JOINT_VALUES].count,
                  .given_length = mechanism->lists[CMG_GIVEN_POSES].count,
                  .body_count = (size_t)loaded->scene->body_count};
    for (; ok && part.first < rows; part.first += STRIP_ROWS) {
        part.rows = rows - part.first < STRIP_ROWS ? rows - part.first : STRIP_ROWS;
        fill_strip(loaded, posers, room, part);
    }
    for (int i = 0; posers && i < loaded->binding_count; i++)
        cmg_poser_free(posers[i]);
    free(posers);
    free(room);
    return ok;
}
