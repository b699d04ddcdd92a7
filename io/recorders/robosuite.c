/* robosuite, and what builds on it: robomimic, MimicGen, LIBERO and RoboCasa. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/recorders/recorder.h"
#include "io/scene/load.h"
#include "io/text_file.h"

static bool has_model(cmg_place group) {
    return cmg_store_has(group, "model_file");
}

/* robomimic also keeps other environments' episodes, which it calls Gym's. */
static bool recognise_data(cmg_place data, cmg_recording *recording) {
    enum { GYM_TYPE = 2 };
    bool has_arguments = cmg_store_has(data, "env_args");
    json_t *facts = recording->facts =
        cmg_read_facts(data, has_arguments ? "env_args" : "env_info");
    recording->rate =
        json_number_value(has_arguments ? cmg_fact_at(facts, "env_kwargs", "control_freq")
                                        : json_object_get(facts, "control_freq"));
    return (has_arguments && json_number_value(json_object_get(facts, "type")) != GYM_TYPE) ||
           cmg_any_group(data, has_model);
}

static bool recognise(cmg_place top, cmg_recording *recording) {
    char *data = cmg_data_path(top);
    bool is_known =
        (data && recognise_data((cmg_place){top.store, data}, recording)) || has_model(top);
    free(data);
    return is_known;
}

static cmg_order_choice order_of(const cmg_recording *recording, const char *path) {
    (void)recording;
    if (strstr(path, "/obs/") || strstr(path, "/next_obs/"))
        return (cmg_order_choice){CMG_ORDER_XYZW, "xyzw, as robomimic stores them under obs/"};
    if (fnmatch("*/robot_states", path, 0) == 0)
        return (cmg_order_choice){CMG_ORDER_XYZW, "xyzw, as LIBERO stores them in robot_states"};
    if (fnmatch("*/states", path, 0) == 0)
        return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, as MuJoCo stores them in states"};
    return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, the default"};
}

static bool has_scene(const cmg_recording *recording, cmg_place group) {
    (void)recording;
    return has_model(group);
}

static bool add_places(cmg_strings *places, const char *file, const char *name, cmg_error *error) {
    char *directory = cmg_path_directory(file, error);
    char *models = directory ? cmg_path_join(directory, "models", error) : NULL;
    char *within = models ? cmg_path_join(models, name, error) : NULL;
    char *beside = within ? cmg_path_join(directory, name, error) : NULL;
    bool ok = beside && cmg_strings_copy(places, within, error) &&
              cmg_strings_copy(places, beside, error);
    free(beside);
    free(within);
    free(models);
    free(directory);
    return ok;
}

/* The shard may be a link to a file that has its models beside it. */
static char *find_model(const char *file, const char *name, cmg_error *error) {
    cmg_strings places = {0};
    char *real = cmg_real_path(file, error), *found = NULL;
    if (real && add_places(&places, file, name, error) && add_places(&places, real, name, error)) {
        size_t i = 0;
        while (i < places.count && !cmg_path_exists(places.items[i]))
            i++;
        if (i < places.count)
            found = cmg_format(error, "%s", places.items[i]);
        else
            cmg_fail(error, "%s is missing; put the recording's models/ beside it, or give --scene",
                     places.items[0]);
    }
    cmg_strings_free(&places);
    free(real);
    return found;
}

static bool read_named(const char *holder, cmg_scene_text *model, cmg_error *error) {
    if (!*model->text || strlen(model->text) >= PATH_MAX || strchr(model->text, '\n'))
        return cmg_fail(error, "%s is neither MJCF nor a file's name; give --scene", model->place);
    model->path = find_model(holder, model->text, error);
    free(model->text);
    model->text = model->path ? cmg_read_text_file(model->path, CMG_MAX_SCENE_BYTES, error) : NULL;
    if (!model->text)
        return cmg_fail_at(error, "%s", model->place);
    char *place = cmg_format(error, "%s %s", model->place, model->path);
    free(model->place);
    model->place = place;
    return place != NULL;
}

/* model_file is MJCF text, or the name of a file. */
static bool read_scene(const cmg_recorded_episode *episode, cmg_scene_text *model,
                       cmg_error *error) {
    cmg_place group = episode->group;
    const char *file = group.store->path;
    bool is_folder = cmg_is_directory(file);
    model->origin = cmg_format(error, "each episode's %s", is_folder ? "model.xml" : "model_file");
    model->place = is_folder ? cmg_format(error, "%s", group.store->files.items[0])
                             : cmg_format(error, "%s: episode %s: model_file", file, group.path);
    if (!model->origin || !model->place ||
        !cmg_store_text(group, "model_file", model->place, &model->text, error))
        return false;
    if (!model->text)
        return cmg_fail(error, "%s is missing; give --scene", model->place);
    cmg_holder holder = cmg_store_holder(group, ".");
    if (!is_folder && !cmg_is_mjcf(model->text) && !read_named(holder.file.text, model, error))
        return false;
    const char *beside = is_folder ? model->place : holder.file.text;
    model->directory = cmg_path_directory(model->path ? model->path : beside, error);
    return model->directory != NULL;
}

const cmg_recorder CMG_ROBOSUITE = {.name = "robosuite",
                                    .recognise = recognise,
                                    .nests = true,
                                    .order = order_of,
                                    .bodies = "states",
                                    .states_have_time = true,
                                    .has_scene = has_scene,
                                    .read_scene = read_scene};
