#include "io/dataset/adapter.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

static cmg_scene_request request_of(const cmg_mjcf *mjcf) {
    return (cmg_scene_request){mjcf->text,
                               mjcf->place,
                               mjcf->directory,
                               mjcf->mesh_dirs,
                               mjcf->mesh_dir_count,
                               .skip_missing = true,
                               .option_names = {.mesh_dir = "--mesh-dir"}};
}

bool cmg_scene_file_parse(const char *text, const char *place, cmg_scene_file *file,
                          cmg_error *error) {
    *file = (cmg_scene_file){.loaded =
                                 cmg_model_load(&(cmg_mjcf){text, place, .directory = "."}, error)};
    if (!file->loaded)
        return false;
    file->scene = file->loaded->scene;
    file->value = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    file->sources = cmg_allocate((size_t)file->scene->body_count, sizeof(cmg_source), error);
    for (int i = 0; file->sources && i < file->loaded->binding_count; i++) {
        const cmg_binding *binding = &file->loaded->bindings[i];
        file->has_sources |= binding->kind == CMG_BINDING_BODY;
        if (binding->kind == CMG_BINDING_BODY)
            file->sources[binding->body] = binding->source;
    }
    return file->sources != NULL;
}

void cmg_scene_file_free(cmg_scene_file *file) {
    cmg_loaded_scene_free(file->loaded);
    json_decref(file->value);
    free(file->sources);
    *file = (cmg_scene_file){0};
}

bool cmg_scene_files_equal(const cmg_scene_file *a, const cmg_scene_file *b) {
    return json_equal(a->value, b->value);
}

static bool add_new(cmg_strings *list, const char *item, cmg_error *error) {
    return cmg_strings_find(list, item) >= 0 || cmg_strings_add(list, error, "%s", item);
}

bool cmg_mjcf_survey(const cmg_mjcf *mjcf, cmg_strings *files, cmg_strings *skipped,
                     cmg_error *error) {
    cmg_scene_request request = request_of(mjcf);
    cmg_scene_survey survey = {0};
    bool ok = cmg_survey_scene(&request, &survey, error);
    for (size_t i = 0; ok && i < survey.files.count; i++)
        ok = add_new(files, survey.files.items[i], error);
    for (size_t i = 0; ok && i < survey.missing_count; i++)
        ok = add_new(skipped, survey.missing[i].line, error);
    cmg_scene_survey_free(&survey);
    return ok;
}

cmg_model *cmg_model_load(const cmg_mjcf *mjcf, cmg_error *error) {
    cmg_scene_request request = request_of(mjcf);
    return cmg_load_scene(&request, error);
}

void cmg_model_free(cmg_model *model) {
    cmg_loaded_scene_free(model);
}

const cmg_scene *cmg_model_scene(const cmg_model *model) {
    return model->scene;
}

int cmg_model_qpos_column(const cmg_model *model, bool is_states, int64_t width, cmg_error *error) {
    int nq = model->bindings->position_count, nv = model->bindings->velocity_count;
    if (!is_states && width == nq)
        return 0;
    if (is_states &&
        (width == 1 + nq + nv || width == 1 + nq + nv + model->bindings->activation_count))
        return 1;
    static const char remedy[] = "give the model that the rows were recorded with";
    if (is_states)
        cmg_fail(error,
                 "it has %" PRId64 " columns, and the model's states have %d (the time, %d in qpos "
                 "and %d in qvel); %s",
                 width, 1 + nq + nv, nq, nv, remedy);
    else
        cmg_fail(error, "it has %" PRId64 " columns, and the model's qpos has %d; %s", width, nq,
                 remedy);
    return -1;
}

struct cmg_kinematics {
    cmg_poser *poser;
    size_t pose_length;
};

cmg_kinematics *cmg_kinematics_new(const cmg_model *model, cmg_error *error) {
    const cmg_scene *scene = model->scene;
    int *columns = cmg_allocate((size_t)scene->body_count, sizeof *columns, error);
    cmg_kinematics *kinematics = columns ? cmg_allocate(1, sizeof *kinematics, error) : NULL;
    for (int i = 0; kinematics && i < scene->body_count; i++) {
        columns[i] = scene->bodies[i].fixed ? -1 : (int)kinematics->pose_length;
        kinematics->pose_length += scene->bodies[i].fixed ? 0 : 7;
    }
    if (kinematics &&
        !(kinematics->poser = cmg_poser_new(model->bindings->tree, columns, CMG_ISA_BEST, error))) {
        free(kinematics);
        kinematics = NULL;
    }
    free(columns);
    return kinematics;
}

void cmg_kinematics_free(cmg_kinematics *kinematics) {
    if (kinematics)
        cmg_poser_free(kinematics->poser);
    free(kinematics);
}

void cmg_kinematics_run(cmg_kinematics *kinematics, const double *qpos, size_t row_length,
                        size_t rows, double *poses) {
    cmg_poser_run(kinematics->poser, qpos, row_length, rows, poses, kinematics->pose_length);
}
