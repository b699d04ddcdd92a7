/* An entry of "robots": where its model is, and where the rows hold its joints and its base. */
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/files.h"
#include "io/scene/assembly/find_file.h"
#include "io/scene/json/body_parts.h"
#include "io/scene/mjcf/mjcf.h"
#include "io/scene/urdf/urdf.h"

/* An entry, with what it points to. */
typedef struct {
    cmg_model_entry entry;
    char *text, *directory, *dataset;
    cmg_found_file file;
    const char **joint_names;
    cmg_joint_order order;
    bool names_order;
    cmg_placement base, *placements;
} robot_entry;

static void free_robot(robot_entry *robot) {
    free(robot->text);
    free(robot->directory);
    free(robot->dataset);
    cmg_found_file_free(&robot->file);
    free(robot->joint_names);
    cmg_source_free(&robot->base.source);
    for (int i = 0; i < robot->entry.placement_count; i++)
        cmg_source_free(&robot->placements[i].source);
    free(robot->placements);
}

static bool read_joints(const json_t *joints, robot_entry *robot, cmg_error *error) {
    static const char *const keys[] = {"dataset", "column", NULL};
    if (!json_is_object(joints))
        return cmg_json_fail(joints, "it", "an object such as {\"dataset\": \"qpos\"}", error);
    bool ok = cmg_json_check_keys(joints, keys, error) &&
              cmg_read_path(joints, "dataset", &robot->dataset, error) &&
              cmg_read_column(joints, &robot->entry.column, error);
    robot->entry.dataset = robot->dataset;
    return ok;
}

static bool read_joint_names(const json_t *object, robot_entry *robot, cmg_error *error) {
    static const char *const orders[] = {[CMG_BREADTH_FIRST] = "breadth-first",
                                         [CMG_DEPTH_FIRST] = "depth-first",
                                         [CMG_FILE_ORDER] = "file",
                                         NULL};
    const json_t *list = cmg_json_get(object, "joint_names");
    robot->names_order = json_is_string(list);
    if (!list || robot->names_order) {
        int order = (int)robot->order;
        bool ok = cmg_json_choice(object, "joint_names", orders, &order, error);
        robot->order = (cmg_joint_order)order;
        return ok;
    }
    size_t count = json_array_size(list);
    robot->entry.joint_names = robot->joint_names = cmg_allocate(count, sizeof(char *), error);
    robot->entry.joint_name_count = (int)count;
    if (!robot->joint_names)
        return false;
    bool ok = count > 0;
    for (size_t i = 0; ok && i < count; i++) {
        robot->joint_names[i] = json_string_value(json_array_get(list, i));
        ok = robot->joint_names[i] != NULL;
    }
    return ok || cmg_json_fail(list, "joint_names", "a list of the columns' joints, each a string",
                               error);
}

static bool read_placement(const json_t *object, const char *key, cmg_placement *placement,
                           cmg_error *error) {
    const json_t *value = json_object_get(object, key);
    placement->body = key;
    if (json_is_object(value))
        return cmg_read_source(value, &placement->source, error) ||
               cmg_fail_at(error, "%.80s", key);
    if (!json_is_array(value))
        return cmg_json_fail(value, key, "a source, or a pose as a list of 7 numbers", error);
    if (!cmg_json_pose(object, key, &placement->pose, error))
        return false;
    return !cmg_pose_fault(&placement->pose) ||
           cmg_fail(error, "%.80s is not a pose, as %s; give x y z qw qx qy qz", key,
                    cmg_pose_fault(&placement->pose));
}

static bool read_placements(const json_t *place, robot_entry *robot, cmg_error *error) {
    if (!json_is_object(place))
        return cmg_json_fail(place, "it", "an object that gives each moved body a source or a pose",
                             error);
    robot->placements = cmg_allocate(json_object_size(place), sizeof *robot->placements, error);
    robot->entry.placements = robot->placements;
    json_t *items = (json_t *)place; /* Jansson has no iterator over a const object */
    bool ok = robot->placements != NULL;
    for (void *at = json_object_iter(items); ok && at; at = json_object_iter_next(items, at))
        ok = read_placement(place, json_object_iter_key(at),
                            &robot->placements[robot->entry.placement_count++], error);
    return ok;
}

static bool find_model(const json_t *object, cmg_assembly *assembly, cmg_found_file *file,
                       cmg_error *error) {
    const cmg_scene_request *request = assembly->request;
    if (request->robot) {
        file->path = cmg_format(error, "%s", request->robot);
        return file->path != NULL;
    }
    const char *name = NULL, *note = NULL;
    if (!cmg_json_string(object, "model", &name, error) ||
        !cmg_json_string(object, "note", &note, error))
        return false;
    if (!name || !*name)
        return cmg_fail(error,
                        "the robot's model is not known; give its URDF or MJCF file with %s, or as "
                        "\"model\" in the scene%s%.600s",
                        request->option_names.robot, note ? ". " : "", note ? note : "");
    cmg_wanted_file wanted = {.name = name, .directory = request->directory};
    if (!cmg_find_file(request, &wanted, file, error))
        return false;
    if (!file->path && request->option_names.none)
        return cmg_fail(
            error, "the robot's model %.400s is not found; give a folder above it in CMG_MESH_PATH",
            name);
    return file->path ||
           cmg_fail(error,
                    "the robot's model %.400s is not found; give that file with %s, or a folder "
                    "above it with %s or in CMG_MESH_PATH%s%.600s",
                    name, request->option_names.robot, request->option_names.mesh_dir,
                    note ? ". " : "", note ? note : "");
}

static bool read_model(const json_t *object, cmg_assembly *assembly, robot_entry *robot,
                       cmg_error *error) {
    if (!find_model(object, assembly, &robot->file, error))
        return false;
    const char *path = robot->entry.path = robot->entry.place = robot->file.path;
    robot->entry.directory = robot->directory = cmg_path_directory(path, error);
    if (!robot->directory)
        return false;
    robot->entry.text = robot->text = cmg_read_scene_file(path, error);
    return robot->text && cmg_note_found(assembly, &robot->file, error);
}

static bool add_model(cmg_assembly *assembly, const robot_entry *robot, cmg_error *error) {
    const char *path = robot->entry.path;
    if (cmg_is_urdf(robot->text))
        return cmg_urdf_add(assembly, &robot->entry, robot->order, error);
    if (!cmg_is_mjcf(robot->text))
        return cmg_fail(
            error,
            "%s is neither URDF nor MJCF; for a USD robot, give the URDF that it was made from",
            path);
    if (robot->names_order)
        return cmg_fail(
            error,
            "%s is MJCF, whose joints have MuJoCo's order; drop \"joint_names\", or make it a list",
            path);
    return cmg_mjcf_add(assembly, &robot->entry, error);
}

/* A robot's note may say where its meshes are to be had. */
static bool add_note(const json_t *object, cmg_scene_survey *survey, size_t first_missing,
                     cmg_error *error) {
    const char *note = json_string_value(json_object_get(object, "note"));
    for (size_t i = first_missing; note && i < survey->missing_count; i++) {
        cmg_missing *missing = &survey->missing[i];
        if (missing->kind != CMG_MISSING_FILE)
            continue;
        char *remedy = cmg_format(error, "%s. %.300s", missing->remedy, note);
        if (!remedy)
            return false;
        free(missing->remedy);
        missing->remedy = remedy;
    }
    return true;
}

bool cmg_read_robot(const json_t *object, cmg_assembly *assembly, cmg_error *error) {
    static const char *const keys[] = {"model", "joints", "joint_names", "base", "prefix",
                                       "place", "check",  "note",        NULL};
    if (!json_is_object(object))
        return cmg_json_fail(object, "it", "an object with a model and its joints", error);
    robot_entry robot = {.order = cmg_usual_joint_order(assembly->request)};
    const json_t *joints = cmg_json_get(object, "joints"), *place = cmg_json_get(object, "place");
    robot.entry.base = cmg_json_get(object, "base") ? &robot.base : NULL;
    cmg_loaded_scene *loaded = assembly->loaded;
    int first_binding = loaded->binding_count;
    size_t first_missing = assembly->survey->missing_count;
    bool checked = true;
    bool ok = cmg_json_check_keys(object, keys, error) &&
              cmg_json_string(object, "prefix", &robot.entry.prefix, error) &&
              cmg_json_bool(object, "check", &checked, error) &&
              (!joints || read_joints(joints, &robot, error) || cmg_fail_at(error, "joints")) &&
              read_joint_names(object, &robot, error) &&
              (!robot.entry.base || read_placement(object, "base", &robot.base, error)) &&
              (!place || read_placements(place, &robot, error) || cmg_fail_at(error, "place")) &&
              read_model(object, assembly, &robot, error) && add_model(assembly, &robot, error) &&
              add_note(object, assembly->survey, first_missing, error);
    for (int i = first_binding; i < loaded->binding_count; i++)
        loaded->bindings[i].unchecked = !checked;
    free_robot(&robot);
    return ok;
}
