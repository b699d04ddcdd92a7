#include "io/inspect/found_bodies.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/json/scene_writer.h"

typedef struct {
    const cmg_survey *survey;
    json_t *bodies, *robots;
    cmg_strings names;
} drafter;

/* Takes the two values. A name that is taken gets a number. */
static bool add_body(drafter *work, const char *name, const char *key, json_t *place, json_t *shape,
                     cmg_error *error) {
    size_t index = work->names.count;
    bool ok = place && shape &&
              (cmg_strings_find(&work->names, name) < 0
                   ? cmg_strings_copy(&work->names, name, error)
                   : cmg_strings_add(&work->names, error, "%s_%zu", name, index)) &&
              cmg_json_append(work->bodies,
                              cmg_json_pack(error, name, "{sssOsO}", "name",
                                            work->names.items[index], key, place, "shape", shape),
                              error);
    json_decref(place);
    json_decref(shape);
    return ok;
}

static bool add_box(drafter *work, const char *name, json_t *source, cmg_error *error) {
    return add_body(work, name, "source", source,
                    cmg_json_pack(error, name, "{sss[nnn]}", "type", "box", "half_extents"), error);
}

static bool add_table(drafter *work, cmg_error *error) {
    return add_body(work, "table", "pose", cmg_json_pack(error, "", "[iiniiii]", 0, 0, 1, 0, 0, 0),
                    cmg_json_pack(error, "", "{ss}", "type", "plane"), error);
}

/* "obs/cube_pos" and "rigid_object/cube/root_pose" both give "cube". The caller frees it. */
static char *body_name(const cmg_finding *finding, cmg_error *error) {
    static const char *const endings[] = {"/root_pose", "pose", "poses", "position",
                                          "positions",  "pos",  "xyz",   "translation"};
    const char *path = finding->path;
    size_t end = strlen(path);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t length = strlen(endings[i]);
        if (end > length + 1 && strcmp(path + end - length, endings[i]) == 0 &&
            (i == 0 || strchr("/_", path[end - length - 1]))) {
            end -= length + (i > 0);
            break;
        }
    }
    const char *slash = memrchr(path, '/', end);
    const char *start = slash ? slash + 1 : path;
    return cmg_format(error, "%.*s", (int)(path + end - start), start);
}

/* The path up to its last word: "obs/cube_" for "obs/cube_quat". */
static size_t stem_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !strchr("/_", path[length - 1]))
        length--;
    return length;
}

static const char *orientation_for(const cmg_survey *survey, const char *position) {
    size_t length = stem_length(position);
    for (size_t i = 0; i < survey->finding_count; i++) {
        const cmg_finding *other = &survey->findings[i];
        if (other->data.kind == CMG_DATA_ORIENTATION && stem_length(other->path) == length &&
            strncmp(other->path, position, length) == 0)
            return other->path;
    }
    return NULL;
}

static bool add_position(drafter *work, const char *path, const char *name, cmg_error *error) {
    const char *orientation = orientation_for(work->survey, path);
    json_t *source =
        cmg_json_pack(error, path, "{ssss*}", "position", path, "orientation", orientation);
    if (orientation)
        return add_box(work, name, source, error);
    return add_body(work, name, "source", source,
                    cmg_json_pack(error, name, "{sssn}", "type", "sphere", "radius"), error);
}

static json_t *columns_from(const char *path, int column, cmg_error *error) {
    return cmg_json_pack(error, path, "{sssi}", "dataset", path, "column", column);
}

static bool add_robot(drafter *work, const char *path, int column, cmg_error *error) {
    size_t index = json_array_size(work->robots);
    char prefix[32];
    snprintf(prefix, sizeof prefix, "robot%zu_", index);
    json_t *robot =
        cmg_json_pack(error, path, "{sns{sssi}s{sssi}ss*ss}", "model", "joints", "dataset", path,
                      "column", column + CMG_FLAT_POSE_WIDTH, "base", "dataset", path, "column",
                      column, "prefix", index ? prefix : NULL, "note",
                      "ManiSkill 2 keeps its robots in mani_skill2/assets/descriptions.");
    return cmg_json_append(work->robots, robot, error);
}

static bool add_columns(drafter *work, const cmg_finding *finding, const char *name,
                        cmg_error *error) {
    const cmg_pose_data *data = &finding->data;
    const char *path = finding->path;
    bool ok = true;
    for (int i = 0; ok && i < data->pose_count; i++) {
        int column = data->kind == CMG_DATA_POSE_LIST ? 7 * i : data->columns[i];
        char numbered[32];
        snprintf(numbered, sizeof numbered, "body%zu", work->names.count);
        if (data->kind == CMG_DATA_FLAT_STATE && i >= data->body_count)
            ok = add_robot(work, path, column, error);
        else if (data->pose_count == 1 && column == 0)
            ok = add_box(work, name, cmg_json_pack(error, path, "{ss}", "dataset", path), error);
        else
            ok = add_box(work, numbered, columns_from(path, column, error), error);
    }
    return ok;
}

static bool add_finding(drafter *work, const cmg_finding *finding, cmg_error *error) {
    const char *path = finding->path;
    char *name = body_name(finding, error);
    bool ok = name != NULL;
    if (ok && finding->data.kind == CMG_DATA_MATRIX)
        ok = add_box(work, name, cmg_json_pack(error, path, "{ss}", "matrix", path), error);
    else if (ok && finding->data.kind == CMG_DATA_POSITION)
        ok = add_position(work, path, name, error);
    else if (ok)
        ok = add_columns(work, finding, name, error);
    free(name);
    return ok;
}

static bool has_finding(const cmg_survey *survey, const char *path) {
    for (size_t i = 0; i < survey->finding_count; i++)
        if (strcmp(survey->findings[i].path, path) == 0)
            return true;
    return false;
}

/* Files hold the same bodies several times over, as states and as observations. This is the best
 * dataset that this one has, or NULL to take all that was found. */
static const char *best_dataset(const cmg_survey *survey) {
    static const char *const paths[] = {"env_states", "pose", "poses", "states"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        if (has_finding(survey, paths[i]))
            return paths[i];
    return NULL;
}

static bool add_findings(drafter *work, const char *dataset, cmg_error *error) {
    const cmg_survey *survey = work->survey;
    const char *only = dataset ? dataset + strspn(dataset, "/") : best_dataset(survey);
    for (size_t i = 0; i < survey->finding_count; i++) {
        const char *path = survey->findings[i].path;
        bool wanted = only ? strcmp(path, only) == 0 : fnmatch("next_obs/*", path, 0) != 0;
        if (wanted && !add_finding(work, &survey->findings[i], error))
            return false;
    }
    size_t count = work->names.count + json_array_size(work->robots);
    if (count == 0)
        return cmg_fail(error,
                        "no starter scene can be written, as %s does not look like bodies' poses; "
                        "write the scene and its sources by hand",
                        dataset ? dataset : "what the input holds");
    bool lacks_table = survey->recorder == &CMG_ROBOSUITE || count == 1;
    return !lacks_table || cmg_strings_find(&work->names, "table") >= 0 || add_table(work, error);
}

bool cmg_add_found_bodies(const cmg_survey *survey, const char *dataset, json_t *scene,
                          cmg_error *error) {
    drafter work = {
        survey, json_object_get(scene, "bodies"), json_object_get(scene, "robots"), {0}};
    bool ok = add_findings(&work, dataset, error);
    cmg_strings_free(&work.names);
    return ok;
}
