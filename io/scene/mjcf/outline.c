/* The sections of a model other than its bodies. */
#include "io/scene/mjcf/outline.h"

#include <mujoco/mujoco.h>
#include <stdlib.h>

#include "io/scene/mjcf/attributes.h"
#include "io/scene/mjcf/includes.h"

bool cmg_mjcf_names_add(cmg_mjcf_names *names, const char *name, cmg_error *error) {
    if (!name)
        return true;
    if (!cmg_reserve(&names->items, &names->capacity, names->count + 1, sizeof name, error))
        return false;
    names->items[names->count++] = name;
    return true;
}

void cmg_mjcf_names_sort(cmg_mjcf_names *names) {
    if (names->items)
        qsort(names->items, names->count, sizeof *names->items, cmg_compare_names);
}

bool cmg_mjcf_names_hold(const cmg_mjcf_names *names, const char *name) {
    return name && names->items &&
           bsearch(&name, names->items, names->count, sizeof name, cmg_compare_names);
}

const cmg_placement *cmg_placement_of(const cmg_model_entry *entry, const char *name) {
    for (int i = 0; name && i < entry->placement_count; i++)
        if (strcmp(entry->placements[i].body, name) == 0)
            return &entry->placements[i];
    return NULL;
}

bool cmg_require_mujoco(int version, const cmg_element *element, const char *what,
                        cmg_error *error) {
    return mj_version() >= version ||
           cmg_fail_element(error, element,
                            "this build's MuJoCo %s is too old for %s; build with the latest "
                            "MuJoCo 3 (cmake -DCMG_MUJOCO_ROOT=DIR)",
                            mj_versionString(), what);
}

/* A later section overrides only what it names. */
static void read_switch(const cmg_element *element, const char *name, const char *on, bool *value) {
    if (cmg_attribute(element, name))
        *value = cmg_attribute_is(element, name, on);
}

static bool read_compiler(cmg_outline *outline, const cmg_element *section, cmg_error *error) {
    const char *folder = cmg_attribute(section, "meshdir");
    folder = folder ? folder : cmg_attribute(section, "assetdir");
    if (folder)
        outline->mesh_folder = folder;
    read_switch(section, "strippath", "true", &outline->strip_paths);
    read_switch(section, "coordinate", "global", &outline->global_coordinates);
    read_switch(section, "angle", "degree", &outline->in_degrees);
    read_switch(section, "fitaabb", "true", &outline->fits_boxes);
    read_switch(section, "alignfree", "true", &outline->aligns_free_bodies);
    read_switch(section, "inertiafromgeom", "true", &outline->weighs_all_geoms);
    return cmg_check_attributes(section, error);
}

static void read_option(cmg_outline *outline, const cmg_element *section) {
    if (cmg_attribute(section, "collision")) {
        outline->uses_masks = !cmg_attribute_is(section, "collision", "predefined");
        outline->uses_pairs = !cmg_attribute_is(section, "collision", "dynamic");
    }
    CMG_EACH_CHILD(flag, section) {
        read_switch(flag, "contact", "enable", &outline->has_contacts);
        read_switch(flag, "constraint", "enable", &outline->has_constraints);
        read_switch(flag, "filterparent", "enable", &outline->filters_parents);
    }
}

static bool note_flex(const cmg_outline *outline, const cmg_element *flex, cmg_error *error) {
    const cmg_element *contact = cmg_child(flex, "contact");
    if (contact && cmg_attribute_is(contact, "contype", "0") &&
        cmg_attribute_is(contact, "conaffinity", "0"))
        return true;
    const char *name = cmg_attribute(flex, "name");
    char *line = cmg_format(error, "%s (a flex is not rigid)", name ? name : "flex");
    bool ok = line && cmg_survey_add_missing(outline->assembly->survey, CMG_MISSING_SHAPE, line,
                                             "only rigid bodies can be labelled", error);
    free(line);
    return ok;
}

static bool read_item(cmg_outline *outline, const cmg_element *section, cmg_element *item,
                      cmg_error *error) {
    if (cmg_element_is(section, "asset") && cmg_is_one_of(item->name, "mesh hfield"))
        return cmg_outline_add_asset(outline, item, error);
    if (cmg_element_is(section, "contact") && cmg_element_is(item, "pair"))
        return cmg_mjcf_names_add(&outline->paired, cmg_attribute(item, "geom1"), error) &&
               cmg_mjcf_names_add(&outline->paired, cmg_attribute(item, "geom2"), error);
    if (cmg_element_is(section, "deformable") && cmg_element_is(item, "flex"))
        return note_flex(outline, item, error);
    return true;
}

static bool read_section(cmg_outline *outline, cmg_element *section, cmg_error *error) {
    if (cmg_element_is(section, "compiler"))
        return read_compiler(outline, section, error);
    if (cmg_element_is(section, "option"))
        read_option(outline, section);
    if (cmg_is_one_of(section->name, "body geom frame replicate composite"))
        return cmg_fail_element(error, section, "it is outside <worldbody>; move it there");
    if (!cmg_is_one_of(section->name, "worldbody asset default contact actuator tendon option size "
                                      "deformable"))
        return cmg_fail_element(error, section, "a model has no such section; mend its name");
    CMG_EACH_CHILD(item, section) {
        if (!read_item(outline, section, item, error))
            return false;
    }
    return true;
}

bool cmg_outline_read(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_outline *outline,
                      cmg_error *error) {
    *outline = (cmg_outline){.assembly = assembly,
                             .entry = entry,
                             .in_degrees = true,
                             .uses_masks = true,
                             .uses_pairs = true,
                             .has_contacts = true,
                             .has_constraints = true,
                             .filters_parents = true};
    outline->root = cmg_mjcf_read(assembly, entry, &outline->document, error);
    if (!outline->root || !cmg_classes_read(outline->root, &outline->classes, error))
        return false;
    CMG_EACH_CHILD(section, outline->root) {
        if (!read_section(outline, section, error))
            return false;
    }
    cmg_mjcf_names_sort(&outline->paired);
    cmg_outline_sort_assets(outline);
    return cmg_outline_read_actuators(outline, error) && cmg_outline_walk_bodies(outline, error) &&
           cmg_outline_assign_roles(outline, error);
}

static void free_assets(cmg_assets *assets) {
    for (size_t i = 0; i < assets->count; i++) {
        free(assets->items[i].name);
        cmg_found_file_free(&assets->items[i].file);
    }
    free(assets->items);
}

void cmg_outline_free(cmg_outline *outline) {
    free_assets(&outline->meshes);
    free_assets(&outline->fields);
    free(outline->bodies);
    free(outline->geoms);
    free(outline->paired.items);
    free(outline->driven_joints.items);
    free(outline->driven_sites.items);
    free(outline->classes.items);
    cmg_document_free(&outline->document);
}
