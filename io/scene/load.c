#include "io/scene/load.h"

#include <stdlib.h>
#include <string.h>

#include "core/events/roles.h"
#include "io/scene/assembly/find_file.h"
#include "io/scene/json/scene_file.h"
#include "io/scene/urdf/urdf.h"

static bool add_text(cmg_assembly *assembly, cmg_error *error) {
    const cmg_scene_request *request = assembly->request;
    if (!cmg_is_mjcf(request->text))
        return cmg_json_scene_add(assembly, error);
    if (request->robot)
        return cmg_fail(error,
                        "%s stands in for the model of an entry of \"robots\", and %s is a whole "
                        "model; give only one of them",
                        request->option_names.robot, request->place);
    cmg_model_entry entry = {request->text, request->place, request->directory,
                             .placements = request->placements,
                             .placement_count = request->placement_count};
    if (!cmg_is_urdf(request->text))
        return cmg_mjcf_add_whole(assembly, &entry, error);
    entry.path = request->place; /* where that is its file, its SRDF is found */
    return cmg_urdf_add(assembly, &entry, cmg_usual_joint_order(request), error);
}

/* Without a survey to add to, the scene is read whole and keeps its own. */
static cmg_loaded_scene *assemble(const cmg_scene_request *asked, cmg_scene_survey *survey,
                                  cmg_error *error) {
    cmg_scene_request request = *asked;
    const char *built_in = cmg_built_in_scene(asked->text);
    request.text = built_in ? built_in : asked->text;
    request.option_names = cmg_spell_options(&asked->option_names);
    cmg_loaded_scene *loaded = cmg_allocate(1, sizeof *loaded, error);
    if (!loaded)
        return NULL;
    loaded->scene = cmg_scene_new(error);
    cmg_assembly assembly = {&request, loaded, survey ? survey : &loaded->survey, survey != NULL};
    if (loaded->scene && add_text(&assembly, error))
        return loaded;
    cmg_loaded_scene_free(loaded);
    return NULL;
}

/* Where nothing says otherwise, one array holds the poses. */
static bool bind_poses(cmg_loaded_scene *loaded, cmg_error *error) {
    cmg_binding binding = {.kind = CMG_BINDING_POSES,
                           .takes_step_qpos = cmg_moves_like_step(loaded->scene)};
    return loaded->binding_count > 0 ||
           cmg_add_binding(&(cmg_assembly){.loaded = loaded}, &binding, error);
}

static bool find_roles(cmg_loaded_scene *loaded, cmg_error *error) {
    const cmg_tree **trees = cmg_allocate((size_t)loaded->binding_count, sizeof(void *), error);
    int count = 0;
    for (int i = 0; trees && i < loaded->binding_count; i++)
        if (loaded->bindings[i].tree)
            trees[count++] = loaded->bindings[i].tree;
    bool ok = trees && cmg_find_roles(loaded->scene, trees, count, error);
    free(trees);
    return ok;
}

static bool check_whole(const cmg_scene_request *request, const cmg_loaded_scene *loaded,
                        cmg_error *error) {
    return request->skip_missing ||
           cmg_check_whole(&loaded->survey, &request->option_names, error) ||
           cmg_fail_at(error, "%s", request->place);
}

cmg_loaded_scene *cmg_load_scene(const cmg_scene_request *request, cmg_error *error) {
    cmg_loaded_scene *loaded = assemble(request, NULL, error);
    if (loaded && check_whole(request, loaded, error) && bind_poses(loaded, error) &&
        find_roles(loaded, error))
        return loaded;
    cmg_loaded_scene_free(loaded);
    return NULL;
}

bool cmg_survey_scene(const cmg_scene_request *request, cmg_scene_survey *survey,
                      cmg_error *error) {
    cmg_loaded_scene *loaded = assemble(request, survey, error);
    bool ok = loaded != NULL;
    cmg_loaded_scene_free(loaded);
    return ok;
}

void cmg_loaded_scene_free(cmg_loaded_scene *loaded) {
    if (!loaded)
        return;
    cmg_scene_free(loaded->scene);
    for (int i = 0; i < loaded->binding_count; i++)
        cmg_binding_free(&loaded->bindings[i]);
    free(loaded->bindings);
    cmg_scene_survey_free(&loaded->survey);
    free(loaded);
}

char *cmg_read_scene_text(const char *path, cmg_error *error) {
    const char *built_in = cmg_built_in_scene(path);
    return built_in ? cmg_format(error, "%s", built_in) : cmg_read_scene_file(path, error);
}
