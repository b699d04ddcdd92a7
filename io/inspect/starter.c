#include "io/inspect/starter.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/inspect/found_bodies.h"
#include "io/recorders/recognise.h"
#include "io/recorders/tasks/tasks.h"
#include "io/scene/json/scene_writer.h"
#include "io/scene/load.h"
#include "io/store/open.h"

typedef struct {
    const cmg_survey *survey;
    const cmg_input *input;
    const char *path;
    cmg_recorded_episode episode; /* the first */
    json_t *scene;
    cmg_starter *starter;
} drafter;

/* A scene's paths start from its own folder. */
static json_t *path_from_scene(const drafter *work, const char *file, cmg_error *error) {
    char *scene = cmg_path_absolute(work->path, error);
    char *folder = scene ? cmg_path_directory(scene, error) : NULL;
    char *target = folder ? cmg_path_absolute(file, error) : NULL;
    char *way = target ? cmg_path_between(folder, target, error) : NULL;
    json_t *value = way ? cmg_json_pack(error, file, "s", way) : NULL;
    free(way);
    free(target);
    free(folder);
    free(scene);
    return value;
}

/* ---- From a model ---- */

/* `model->text` stays NULL if the input has no scene. */
static bool read_own_scene(drafter *work, cmg_scene_text *model, cmg_error *error) {
    const cmg_recording *recording = work->episode.recording;
    cmg_place root = {work->episode.group.store, "/"};
    if (work->input->scene) {
        model->path = cmg_format(error, "%s", work->input->scene);
        return model->path && (model->text = cmg_read_scene_text(model->path, error));
    }
    if (cmg_store_has(root, "scene"))
        return cmg_store_text(root, "scene", root.store->path, &model->text, error);
    work->starter->is_episodes_own = true;
    return !recording->recorder->has_scene ||
           !recording->recorder->has_scene(recording, work->episode.group) ||
           recording->recorder->read_scene(&work->episode, model, error);
}

static bool keep_model(drafter *work, cmg_scene_text *model, cmg_error *error) {
    cmg_starter *starter = work->starter;
    const char *dot = strrchr(cmg_last_part(work->path), '.');
    int stem = (int)(dot ? (size_t)(dot - work->path) : strlen(work->path));
    starter->model_text = model->text;
    model->text = NULL;
    starter->model_path = cmg_format(error, "%.*s.model.xml", stem, work->path);
    starter->model_directory = model->directory
                                   ? cmg_format(error, "%s", model->directory)
                                   : cmg_path_directory(work->episode.group.store->path, error);
    return starter->model_path && starter->model_directory;
}

/* The recorder places a body only in a model that stands alone. */
static bool add_placement(drafter *work, json_t *robot, cmg_error *error) {
    const cmg_recorder *recorder = work->episode.recording->recorder;
    cmg_placement moved = {0};
    if (recorder->place_body && !recorder->place_body(&work->episode, &moved, error))
        return false;
    if (!moved.body)
        return true;
    if (moved.source.form != CMG_SOURCE_SPLIT)
        return cmg_fail(error,
                        "%s: no dataset holds where %s is set down in each episode, so a JSON "
                        "scene cannot place it; edit the MJCF model itself",
                        work->episode.group.store->path, moved.body);
    return cmg_json_set(
        robot, "place",
        cmg_json_pack(error, moved.body, "{s{ss}}", moved.body, "position", moved.source.dataset),
        error);
}

static bool draft_model(drafter *work, cmg_scene_text *model, cmg_error *error) {
    if (!model->path && !keep_model(work, model, error))
        return false;
    const char *file = model->path ? model->path : work->starter->model_path;
    json_t *robots = json_object_get(work->scene, "robots");
    return cmg_json_append(robots, cmg_json_pack(error, file, "{}"), error) &&
           cmg_json_set(json_array_get(robots, 0), "model", path_from_scene(work, file, error),
                        error) &&
           add_placement(work, json_array_get(robots, 0), error);
}

/* ---- From a dataset for each body ---- */

static bool draft_named_states(drafter *work, cmg_error *error) {
    cmg_scene_draft draft;
    cmg_strings *advice = &work->starter->advice;
    bool ok =
        cmg_draft_scene(&work->episode, &draft, error) &&
        (json_object_update(work->scene, draft.scene) == 0 || cmg_fail_memory(error)) &&
        (!draft.task || cmg_strings_add(advice, error, "Its sizes are those of the known task %s.",
                                        draft.task->name));
    for (size_t i = 0; ok && i < draft.markers.count; i++)
        ok = cmg_strings_add(advice, error,
                             "%s is left out: by its name it is a marker, which touches nothing.",
                             draft.markers.items[i]);
    for (size_t i = 0; ok && i < draft.absent.count; i++)
        ok = cmg_strings_add(advice, error, "The task's %s is left out, as it is not recorded.",
                             draft.absent.items[i]);
    cmg_scene_draft_free(&draft);
    return ok;
}

/* ---- What every starter gets ---- */

static bool add_order(const drafter *work, json_t *source, cmg_error *error) {
    cmg_quaternion_order order = work->input->quaternion;
    bool turns = json_object_get(source, "dataset") || json_object_get(source, "orientation");
    return !turns || order == CMG_ORDER_UNSET ||
           cmg_json_set(source, "quaternion",
                        cmg_json_pack(error, "", "s", order == CMG_ORDER_XYZW ? "xyzw" : "wxyz"),
                        error);
}

static bool finish_body(drafter *work, json_t *body, cmg_error *error) {
    const json_t *shape = json_object_get(body, "shape");
    bool lacks_height = json_is_null(json_array_get(json_object_get(body, "pose"), 2));
    work->starter->lacks_sizes |=
        lacks_height || json_is_null(json_object_get(shape, "radius")) ||
        json_is_null(json_array_get(json_object_get(shape, "half_extents"), 0));
    return add_order(work, json_object_get(body, "source"), error) &&
           (!lacks_height ||
            cmg_strings_add(&work->starter->advice, error,
                            "%s is not recorded: give the height of its top, or delete it.",
                            json_string_value(json_object_get(body, "name"))));
}

static bool finish_robot(drafter *work, size_t index, cmg_error *error) {
    json_t *robot = json_array_get(json_object_get(work->scene, "robots"), index);
    const char *given = index == 0 ? work->input->robot : NULL;
    const char *note = json_string_value(json_object_get(robot, "note"));
    if (!add_order(work, json_object_get(robot, "base"), error))
        return false;
    if (given) {
        json_object_del(robot, "note");
        return cmg_json_set(robot, "model", path_from_scene(work, given, error), error);
    }
    return !json_is_null(json_object_get(robot, "model")) ||
           cmg_strings_add(&work->starter->advice, error,
                           "Give robots[%zu] its model, or delete it. %s", index, note);
}

static bool finish(drafter *work, cmg_error *error) {
    cmg_starter *starter = work->starter;
    json_t *bodies = json_object_get(work->scene, "bodies");
    starter->body_count = json_array_size(bodies);
    starter->robot_count = json_array_size(json_object_get(work->scene, "robots"));
    bool ok = true;
    for (size_t i = 0; ok && i < starter->body_count; i++)
        ok = finish_body(work, json_array_get(bodies, i), error);
    for (size_t i = 0; ok && i < starter->robot_count; i++)
        ok = finish_robot(work, i, error);
    if (starter->robot_count == 0)
        json_object_del(work->scene, "robots");
    return ok && (starter->text = cmg_write_scene(work->scene, error));
}

static bool draft(drafter *work, cmg_error *error) {
    const char *dataset = work->input->dataset;
    if (!dataset && cmg_has_named_states(work->episode.recording, work->episode.group))
        return draft_named_states(work, error);
    cmg_scene_text model = {0};
    bool ok = dataset || read_own_scene(work, &model, error);
    bool is_model = model.text && cmg_is_mjcf(model.text);
    work->starter->is_episodes_own &= is_model;
    ok = ok && (is_model ? draft_model(work, &model, error)
                         : cmg_add_found_bodies(work->survey, dataset, work->scene, error));
    cmg_scene_text_free(&model);
    return ok;
}

bool cmg_make_starter(const cmg_survey *survey, const cmg_input *input, const char *path,
                      cmg_starter *starter, cmg_error *error) {
    cmg_store *store = cmg_store_open(survey->first_file, error);
    if (!store)
        return false;
    cmg_place group = {store, survey->first_episode ? survey->first_episode : "/"};
    cmg_recording root = cmg_recognise((cmg_place){store, "/"}, NULL);
    cmg_recording recording = cmg_recording_at(group, &root);
    drafter work = {survey,
                    input,
                    path,
                    {.group = group, .recording = &recording},
                    cmg_json_pack(error, "", "{s[]s[]}", "bodies", "robots"),
                    starter};
    bool ok = work.scene && draft(&work, error) && finish(&work, error);
    json_decref(work.scene);
    cmg_recording_free(&recording);
    cmg_recording_free(&root);
    cmg_store_close(store);
    return ok;
}

void cmg_starter_free(cmg_starter *starter) {
    free(starter->text);
    free(starter->model_text);
    free(starter->model_path);
    free(starter->model_directory);
    cmg_strings_free(&starter->advice);
}
