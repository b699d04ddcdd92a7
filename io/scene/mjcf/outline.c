/* The sections of a model other than its bodies. */
#include "io/scene/mjcf/outline.h"

#include <stdlib.h>
#include <string.h>

static bool read_compiler(cmg_outline *outline, const xmlNode *section, cmg_error *error) {
    const char *folder = cmg_attribute(section, "meshdir");
    folder = folder ? folder : cmg_attribute(section, "assetdir");
    if (folder)
        outline->mesh_folder = folder;
    if (cmg_attribute(section, "strippath"))
        outline->strip_paths = cmg_attribute_is(section, "strippath", "true");
    if (cmg_attribute(section, "coordinate"))
        outline->global_coordinates = cmg_attribute_is(section, "coordinate", "global");
    if (cmg_attribute_is(section, "alignfree", "true"))
        return cmg_fail_element(error, section,
                                "alignfree moves free bodies by their inertia, which is not read; "
                                "give the model as mj_saveLastXML writes it");
    return true;
}

static bool add_mesh(cmg_outline *outline, xmlNode *element, cmg_error *error) {
    if (outline->mesh_count == CMG_MAX_SHAPES)
        return cmg_fail_element(error, element, "a model may have at most %d meshes; use fewer",
                                CMG_MAX_SHAPES);
    cmg_mesh mesh = {.element = element};
    mesh.defaults =
        cmg_class_of(&outline->classes, element, "class", outline->classes.items, error);
    if (!mesh.defaults || !cmg_reserve(&outline->meshes, &outline->mesh_capacity,
                                       outline->mesh_count + 1, sizeof mesh, error))
        return false;
    /* An unnamed mesh goes by its file's name, less the extension. */
    const char *name = cmg_attribute(element, "name"), *file = cmg_attribute(element, "file");
    const char *text = name ? name : cmg_file_name(file ? file : "");
    const char *dot = name ? NULL : strrchr(text, '.');
    mesh.name = cmg_format(error, "%.*s", (int)(dot ? (size_t)(dot - text) : strlen(text)), text);
    outline->meshes[outline->mesh_count++] = mesh;
    return mesh.name != NULL;
}

static bool add_paired(cmg_outline *outline, const char *name, cmg_error *error) {
    if (!cmg_reserve(&outline->paired, &outline->paired_capacity, outline->paired_count + 1,
                     sizeof name, error))
        return false;
    outline->paired[outline->paired_count++] = name ? name : "";
    return true;
}

/* An actuator with a state of its own adds a column to `states`. */
static bool has_activation(const cmg_outline *outline, const xmlNode *actuator) {
    cmg_error unknown;
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, actuator, "class", outline->classes.items, &unknown);
    const char *type = defaults ? cmg_setting_of(actuator, defaults, CMG_ACTUATOR_DYNTYPE) : NULL;
    if (cmg_element_is(actuator, "general"))
        return type && strcmp(type, "none") != 0;
    return cmg_is_one_of((const char *)actuator->name, "intvelocity cylinder muscle") ||
           (cmg_element_is(actuator, "position") && cmg_attribute(actuator, "timeconst"));
}

static bool read_item(cmg_outline *outline, const xmlNode *section, xmlNode *item,
                      cmg_error *error) {
    if (cmg_element_is(section, "asset") && cmg_element_is(item, "mesh"))
        return add_mesh(outline, item, error);
    if (cmg_element_is(section, "contact") && cmg_element_is(item, "pair"))
        return add_paired(outline, cmg_attribute(item, "geom1"), error) &&
               add_paired(outline, cmg_attribute(item, "geom2"), error);
    if (cmg_element_is(section, "deformable") && cmg_element_is(item, "flex"))
        return cmg_strings_add(&outline->skipped, error, "%s (a flex is not rigid)",
                               cmg_attribute(item, "name") ? cmg_attribute(item, "name") : "flex");
    if (cmg_element_is(section, "actuator"))
        outline->activation_count += has_activation(outline, item);
    return true;
}

static bool read_section(cmg_outline *outline, xmlNode *section, cmg_error *error) {
    if (cmg_element_is(section, "compiler"))
        return read_compiler(outline, section, error);
    if (cmg_element_is(section, "option") && cmg_attribute(section, "collision")) {
        outline->uses_masks = !cmg_attribute_is(section, "collision", "predefined");
        outline->uses_pairs = !cmg_attribute_is(section, "collision", "dynamic");
    }
    if (cmg_is_one_of((const char *)section->name, "body geom"))
        return cmg_fail_element(error, section, "it is outside <worldbody>; move it there");
    CMG_EACH_CHILD(item, section) {
        if (!read_item(outline, section, item, error))
            return false;
    }
    return true;
}

bool cmg_outline_read(const cmg_mjcf *mjcf, cmg_outline *outline, cmg_error *error) {
    *outline = (cmg_outline){.mesh_folder = "", .uses_masks = true, .uses_pairs = true};
    if (!cmg_document_read(mjcf, &outline->document, error) ||
        !cmg_classes_read(outline->document.root, &outline->classes, error))
        return false;
    CMG_EACH_CHILD(section, outline->document.root) {
        if (!read_section(outline, section, error))
            return false;
    }
    if (outline->paired)
        qsort(outline->paired, outline->paired_count, sizeof *outline->paired, cmg_compare_names);
    return cmg_outline_walk_bodies(outline, error) && cmg_outline_assign_roles(outline, error);
}

void cmg_outline_free(cmg_outline *outline) {
    for (size_t i = 0; i < outline->mesh_count; i++) {
        free(outline->meshes[i].name);
        cmg_found_file_free(&outline->meshes[i].file);
    }
    free(outline->meshes);
    free(outline->geoms);
    free(outline->paired);
    free(outline->classes.items);
    cmg_strings_free(&outline->skipped);
    cmg_document_free(&outline->document);
}

static bool add_once(cmg_strings *list, const char *item, cmg_error *error) {
    return !item || cmg_strings_find(list, item) >= 0 || cmg_strings_add(list, error, "%s", item);
}

bool cmg_mjcf_survey(const cmg_mjcf *mjcf, cmg_strings *files, cmg_strings *skipped,
                     cmg_error *error) {
    cmg_outline outline;
    bool ok = cmg_outline_read(mjcf, &outline, error);
    for (size_t i = 0; ok && i < outline.document.included.count; i++)
        ok = add_once(files, outline.document.included.items[i], error);
    for (size_t i = 0; ok && i < outline.mesh_count; i++)
        ok = add_once(files, outline.meshes[i].file.path, error);
    for (size_t i = 0; ok && i < outline.skipped.count; i++)
        ok = add_once(skipped, outline.skipped.items[i], error);
    cmg_outline_free(&outline);
    return ok;
}
