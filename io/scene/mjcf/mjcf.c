#include "io/scene/mjcf/mjcf.h"

#include <string.h>

bool cmg_is_mjcf(const char *text) {
    return text[strspn(text, " \t\r\n")] == '<';
}

#ifdef CMG_WITH_MUJOCO

#include <mujoco/mujoco.h>

#include "io/scene/mjcf/bodies.h"
#include "io/scene/mjcf/cut.h"
#include "io/scene/mjcf/joints.h"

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

bool cmg_mjcf_add(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_error *error) {
    assembly->survey->has_model = true;
    cmg_outline outline;
    cmg_xml_writer cut = {.error = error, .place = entry->place};
    bool ok = cmg_outline_read(assembly, entry, &outline, error);
    if (ok)
        cmg_xml_cut_model(&cut, &outline);
    ok = ok && !cut.failed && add_to_outline(&outline, &cut.text, error) &&
         (assembly->survey_only || add_model(&outline, &cut, error));
    cmg_xml_writer_free(&cut);
    cmg_outline_free(&outline);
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

#endif
