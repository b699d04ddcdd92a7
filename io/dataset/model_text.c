#include "io/dataset/model_text.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/shards.h"
#include "io/files.h"
#include "io/text_file.h"

bool cmg_has_model(const cmg_group *group) {
    return H5Aexists(group->id, "model_file") > 0 ||
           cmg_group_find(group, "model_file").kind == CMG_OBJECT_DATASET;
}

static bool add_places(cmg_strings *places, const char *file, const char *name, cmg_error *error) {
    char *directory = cmg_path_directory(file, error);
    char *models = directory ? cmg_path_join(directory, "models", error) : NULL;
    char *within = models ? cmg_path_join(models, name, error) : NULL;
    char *beside = within ? cmg_path_join(directory, name, error) : NULL;
    bool ok = beside && cmg_strings_add(places, error, "%s", within) &&
              cmg_strings_add(places, error, "%s", beside);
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

static bool read_named(const char *holder, cmg_model_text *model, cmg_error *error) {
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

bool cmg_read_model_text(hid_t group, const char *file, const char *name, cmg_model_text *model,
                         cmg_error *error) {
    *model = (cmg_model_text){.place = cmg_format(error, "%s: episode %s: model_file", file, name)};
    if (!model->place || !cmg_h5_text(group, "model_file", model->place, &model->text, error))
        return false;
    if (!model->text)
        return cmg_fail(error, "%s is missing; give --scene", model->place);
    cmg_path_text holder = cmg_object_file(group);
    if (!cmg_is_mjcf(model->text) && !read_named(holder.text, model, error))
        return false;
    model->directory = cmg_path_directory(model->path ? model->path : holder.text, error);
    return model->directory != NULL;
}

void cmg_model_text_free(cmg_model_text *model) {
    free(model->text);
    free(model->place);
    free(model->directory);
    free(model->path);
    *model = (cmg_model_text){0};
}

cmg_mjcf cmg_mjcf_of(const cmg_model_text *model, const cmg_input *input) {
    return (cmg_mjcf){model->text, model->place, model->directory, input->mesh_dirs,
                      input->mesh_dir_count};
}
