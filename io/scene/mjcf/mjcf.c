#include "io/scene/mjcf/mjcf.h"

#include <stdlib.h>
#include <string.h>

bool cmg_is_mjcf(const char *text) {
    return text[strspn(text, " \t\r\n")] == '<';
}

#ifdef CMG_WITH_MUJOCO

#include <mujoco/mujoco.h>

#include "io/scene/mjcf/bodies.h"
#include "io/scene/mjcf/cut.h"
#include "io/scene/mjcf/joints.h"
#include "io/scene/mjcf/variants.h"

const char *cmg_mujoco_version(void) {
    return mj_versionString();
}

/* The cut text holds all that decides the bodies, shapes, pairs and joints, but for what is here.
 */
static bool add_to_outline(const cmg_outline *outline, const cmg_bytes *cut, cmg_error *error) {
    bool flags[] = {outline->uses_masks, outline->has_contacts, outline->has_constraints,
                    outline->filters_parents, outline->assembly->request->has_mocap};
    cmg_bytes rest = {0};
    bool ok = cmg_bytes_add(&rest, flags, sizeof flags, error) &&
              cmg_bytes_add(&rest, &outline->activation_count, sizeof(int), error);
    for (size_t i = 0; ok && i < outline->geom_count; i++)
        ok = cmg_bytes_add(&rest, (char[]){(char)outline->geoms[i].role, *outline->geoms[i].type},
                           2, error);
    cmg_digest *digest = &outline->assembly->survey->outline;
    cmg_digest_add(digest, cut->data, cut->size);
    cmg_digest_add(digest, rest.data, rest.size);
    for (int i = 0; i < outline->entry->placement_count; i++)
        cmg_digest_add_text(digest, outline->entry->placements[i].body);
    cmg_bytes_free(&rest);
    return ok;
}

static bool add_model(const cmg_outline *outline, const cmg_xml_writer *cut, cmg_error *error) {
    cmg_compiled_model model = {0};
    cmg_tree *tree =
        cmg_compile_cut_model(cut, &model) ? cmg_bind_model_tree(outline, &model, error) : NULL;
    bool ok = tree && cmg_add_model_bodies(outline, &model, tree, error);
    cmg_bytes_free(&model.storage);
    return ok;
}

struct cmg_read_model {
    cmg_outline outline;
    cmg_xml_writer cut;
    cmg_scene_survey survey; /* what reading it found */
    bool has_mocap;
    cmg_variants variants;
};

void cmg_forget_model(cmg_read_model **model) {
    if (!*model)
        return;
    cmg_variants_free(&(*model)->variants);
    cmg_scene_survey_free(&(*model)->survey);
    cmg_xml_writer_free(&(*model)->cut);
    cmg_outline_free(&(*model)->outline);
    free(*model);
    *model = NULL;
}

static cmg_read_model *read_model(cmg_assembly *assembly, const cmg_model_entry *entry,
                                  cmg_error *error) {
    cmg_read_model *model = cmg_allocate(1, sizeof *model, error);
    if (!model)
        return NULL;
    model->cut = (cmg_xml_writer){.error = error, .place = entry->place};
    model->has_mocap = assembly->request->has_mocap;
    cmg_assembly apart = *assembly;
    apart.survey = &model->survey;
    bool ok = cmg_outline_read(&apart, entry, &model->outline, error);
    model->outline.assembly = assembly;
    if (ok)
        cmg_xml_cut_model(&model->cut, &model->outline);
    if (!ok || model->cut.failed)
        cmg_forget_model(&model);
    return model;
}

static bool add_read_model(cmg_assembly *assembly, const cmg_model_entry *entry,
                           cmg_read_model *model, cmg_error *error) {
    model->outline.assembly = assembly;
    model->outline.entry = entry;
    model->cut.error = error;
    model->cut.place = entry->place;
    assembly->survey->has_model = true;
    return cmg_survey_add_all(assembly->survey, &model->survey, error) &&
           add_to_outline(&model->outline, &model->cut.text, error) &&
           (assembly->survey_only || add_model(&model->outline, &model->cut, error));
}

bool cmg_mjcf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error) {
    cmg_read_model *model = read_model(assembly, entry, error);
    bool ok = model && add_read_model(assembly, entry, model, error);
    cmg_forget_model(&model);
    return ok;
}

/* False if the entry's text must be parsed, and then the model is spoilt. */
static bool turn_into(cmg_read_model *model, const cmg_scene_request *request,
                      const cmg_model_entry *entry) {
    cmg_xml_file *file = model->outline.document.files;
    if (model->has_mocap != request->has_mocap || strcmp(file->directory, entry->directory) != 0 ||
        !cmg_variants_apply(&model->variants, entry->text))
        return false;
    free(file->place);
    file->place = strdup(entry->place);
    return file->place != NULL;
}

bool cmg_mjcf_add_whole(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error) {
    cmg_read_model **last = assembly->request->last_model;
    if (!last || entry->placement_count > 0)
        return cmg_mjcf_add(assembly, entry, error);
    bool ok = true;
    if (!*last || !turn_into(*last, assembly->request, entry)) {
        cmg_forget_model(last);
        *last = read_model(assembly, entry, error);
        ok = *last && cmg_variants_find(&(*last)->outline, entry->text, &(*last)->variants, error);
    }
    ok = ok && add_read_model(assembly, entry, *last, error);
    if (!ok)
        cmg_forget_model(last);
    return ok;
}

#else

const char *cmg_mujoco_version(void) {
    return NULL;
}

bool cmg_mjcf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error) {
    (void)assembly;
    return cmg_fail(error,
                    "%s is an MJCF model, and this build has no MuJoCo; install libmujoco-dev and "
                    "build again with -DCMG_MUJOCO=ON, or give a JSON scene",
                    entry->place);
}

bool cmg_mjcf_add_whole(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error) {
    return cmg_mjcf_add(assembly, entry, error);
}

void cmg_forget_model(cmg_read_model **model) {
    (void)model;
}

#endif
