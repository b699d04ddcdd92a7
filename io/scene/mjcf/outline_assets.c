/* A model's meshes and height fields: where their files are, and so which geoms can be labelled. */
#include <stdio.h>
#include <stdlib.h>

#include "io/scene/mjcf/attributes.h"
#include "io/scene/mjcf/outline.h"

bool cmg_outline_add_asset(cmg_outline *outline, cmg_element *element, cmg_error *error) {
    cmg_assets *assets = cmg_element_is(element, "mesh") ? &outline->meshes : &outline->fields;
    if (assets->count == CMG_MAX_SHAPES)
        return cmg_fail_element(error, element, "a model may have at most %d of these; use fewer",
                                CMG_MAX_SHAPES);
    cmg_asset asset = {.element = element};
    asset.defaults =
        cmg_class_of(&outline->classes, element, "class", outline->classes.items, error);
    if (!asset.defaults ||
        !cmg_reserve(&assets->items, &assets->capacity, assets->count + 1, sizeof asset, error))
        return false;
    /* An unnamed one goes by its file's name, less the extension. */
    const char *name = cmg_attribute(element, "name"), *file = cmg_attribute(element, "file");
    const char *text = name ? name : cmg_file_name(file ? file : "");
    const char *dot = name ? NULL : strrchr(text, '.');
    asset.name = strndup(text, dot ? (size_t)(dot - text) : strlen(text));
    if (!asset.name)
        return cmg_fail_memory(error);
    assets->items[assets->count++] = asset;
    return true;
}

static int compare_assets(const void *a, const void *b) {
    return strcmp(((const cmg_asset *)a)->name, ((const cmg_asset *)b)->name);
}

void cmg_outline_sort_assets(cmg_outline *outline) {
    if (outline->meshes.items)
        qsort(outline->meshes.items, outline->meshes.count, sizeof(cmg_asset), compare_assets);
    if (outline->fields.items)
        qsort(outline->fields.items, outline->fields.count, sizeof(cmg_asset), compare_assets);
}

bool cmg_outline_link_asset(cmg_outline *outline, cmg_geom *geom, cmg_error *error) {
    bool is_field = strcmp(geom->type, "hfield") == 0;
    const char *kind = is_field ? "hfield" : "mesh";
    const cmg_assets *assets = is_field ? &outline->fields : &outline->meshes;
    const char *name =
        cmg_setting_of(geom->element, geom->defaults, is_field ? CMG_GEOM_HFIELD : CMG_GEOM_MESH);
    if (!name || !*name)
        return strcmp(geom->type, kind) != 0 ||
               cmg_fail_element(error, geom->element, "it names no %s; give %s=\"...\"", kind,
                                kind);
    cmg_asset key = {.name = (char *)name};
    cmg_asset *found = assets->items
                           ? bsearch(&key, assets->items, assets->count, sizeof key, compare_assets)
                           : NULL;
    if (!found)
        return cmg_fail_element(error, geom->element, "<asset> has no %s named \"%.80s\"; add it",
                                kind, name);
    if ((found > assets->items && compare_assets(found - 1, &key) == 0) ||
        (found + 1 < assets->items + assets->count && compare_assets(found + 1, &key) == 0))
        return cmg_fail_element(error, found->element,
                                "two of these are named \"%.80s\"; give each its own name", name);
    geom->asset = found;
    return true;
}

bool cmg_only_mujoco_knows(const cmg_asset *mesh) {
    const char *limit = cmg_setting_of(mesh->element, mesh->defaults, CMG_MESH_MAXHULLVERT);
    return (limit && strcmp(limit, "-1") != 0) || cmg_attribute(mesh->element, "builtin");
}

static bool is_unsupported(const cmg_geom *geom) {
    return strcmp(geom->type, "sdf") == 0 || (geom->asset && geom->asset->element->children);
}

static bool find_asset_file(const cmg_outline *outline, cmg_asset *asset, cmg_error *error) {
    if (asset->used)
        return true;
    asset->used = true;
    const char *name = cmg_attribute(asset->element, "file");
    cmg_wanted_file wanted = {.name = name && outline->strip_paths ? cmg_file_name(name) : name,
                              .directory = outline->entry->directory,
                              .folder = outline->mesh_folder,
                              .nearby = asset->element->file->directory};
    return cmg_check_attributes(asset->element, error) &&
           (!name || cmg_find_file(outline->assembly->request, &wanted, &asset->file, error));
}

static size_t match_of(const cmg_asset *asset) {
    return asset->file.root ? asset->file.tail : SIZE_MAX;
}

/* By path, with the best match first. */
static int compare_files(const void *left, const void *right) {
    const cmg_asset *a = *(cmg_asset *const *)left, *b = *(cmg_asset *const *)right;
    int order = strcmp(a->file.path, b->file.path);
    if (order == 0)
        order = (match_of(a) < match_of(b)) - (match_of(a) > match_of(b));
    return order ? order : strcmp(a->file.stored, b->file.stored);
}

/* Objects often name their meshes alike, as in mug/collision.obj and bowl/collision.obj. One file
 * cannot be both, so it goes to the path that it matches better, or to neither. */
static void mark_mistaken(cmg_asset *const *rivals, size_t count) {
    bool tie = false;
    for (size_t i = 1; i < count; i++)
        tie |= match_of(rivals[i]) == match_of(rivals[0]) &&
               strcmp(rivals[i]->file.stored, rivals[0]->file.stored) != 0;
    for (size_t i = 0; i < count; i++)
        rivals[i]->mistaken = rivals[i]->file.root &&
                              (tie || strcmp(rivals[i]->file.stored, rivals[0]->file.stored) != 0);
}

static bool note_files(const cmg_outline *outline, const cmg_assets *assets, cmg_error *error) {
    cmg_asset **found = cmg_allocate(assets->count, sizeof(cmg_asset *), error);
    if (!found)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < assets->count; i++)
        if (assets->items[i].file.path)
            found[count++] = &assets->items[i];
    qsort(found, count, sizeof(cmg_asset *), compare_files);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && strcmp(found[end]->file.path, found[first]->file.path) == 0)
            end++;
        mark_mistaken(&found[first], end - first);
        ok =
            found[first]->mistaken || cmg_note_found(outline->assembly, &found[first]->file, error);
    }
    free(found);
    return ok;
}

static bool is_lost(const cmg_asset *asset) {
    return asset && asset->file.stored && (!asset->file.path || asset->mistaken);
}

bool cmg_outline_note_unplaced(const cmg_outline *outline, const char *what, cmg_error *error) {
    char *line = cmg_format(error, "%s (the rows do not hold a mocap body's pose)", what);
    bool ok = line && cmg_survey_add_missing(
                          outline->assembly->survey, CMG_MISSING_POSE, line,
                          "record mocap_pos and mocap_quat, or give the model as an entry of "
                          "\"robots\" in a JSON scene, with the mocap body under \"place\"",
                          error);
    free(line);
    return ok;
}

static bool note_cause(const cmg_outline *outline, const cmg_geom *geom, const char *what,
                       cmg_error *error) {
    if (outline->bodies[geom->body].unplaced)
        return cmg_outline_note_unplaced(outline, what, error);
    const cmg_asset *asset = geom->asset;
    bool unsupported = !asset || is_unsupported(geom);
    char *line;
    if (unsupported)
        line = cmg_format(error, "%s (%s is not supported)", what,
                          strcmp(geom->type, "sdf") == 0 ? "the type sdf" : "a plugin's mesh");
    else if (asset->mistaken)
        line = cmg_format(error, "%s (the file %s is missing, and %s may be another)", what,
                          asset->file.stored, asset->file.path);
    else
        line = cmg_format(error, "%s (the %s %s is missing)", what,
                          cmg_element_is(asset->element, "mesh") ? "mesh" : "height field",
                          asset->file.stored);
    bool ok =
        line &&
        (unsupported ? cmg_survey_add_missing(outline->assembly->survey, CMG_MISSING_SHAPE, line,
                                              "in a copy of the model, put primitives or convex "
                                              "meshes from files in its place",
                                              error)
                     : cmg_note_missing_file(outline->assembly, line, error));
    free(line);
    return ok;
}

static bool note_skipped(const cmg_outline *outline, const cmg_geom *geom, cmg_error *error) {
    char body_number[32], shape_number[32];
    snprintf(body_number, sizeof body_number, "body%d", geom->body);
    snprintf(shape_number, sizeof shape_number, "shape%d", geom->index);
    const cmg_element *owner = outline->bodies[geom->body].element;
    const char *body = owner ? cmg_attribute(owner, "name") : "world";
    const char *shape = cmg_attribute(geom->element, "name");
    char *what =
        cmg_format(error, "%s%s:%s", outline->entry->prefix ? outline->entry->prefix : "",
                   body && *body ? body : body_number, shape && *shape ? shape : shape_number);
    bool ok = what && note_cause(outline, geom, what, error);
    free(what);
    return ok;
}

/* Leaving it out would move the body's other shapes. */
static bool check_weighable(const cmg_outline *outline, const cmg_geom *geom, cmg_error *error) {
    if (is_unsupported(geom))
        return cmg_fail_element(error, geom->element,
                                "its mass places its aligned body, but cannot be worked out; give "
                                "the body an <inertial>");
    return !is_lost(geom->asset) ||
           cmg_fail_element(
               error, geom->element,
               "its mass places its aligned body, but the mesh %s is missing; give its "
               "folder with %s",
               geom->asset->file.stored, outline->assembly->request->option_names.mesh_dir);
}

/* Versions agree on a fit only with the settings that all of them have by default. */
static bool check_fit(const cmg_outline *outline, const cmg_geom *geom, cmg_error *error) {
    const cmg_asset *mesh = geom->asset;
    const char *inertia = cmg_setting_of(mesh->element, mesh->defaults, CMG_MESH_INERTIA);
    return (!outline->fits_boxes || cmg_require_mujoco(336, geom->element, "fitaabb", error)) &&
           (!inertia || strcmp(inertia, "legacy") == 0 ||
            cmg_require_mujoco(330, geom->element, "a fit by the mesh's `inertia`", error));
}

static bool assign_role(const cmg_outline *outline, cmg_geom *geom, cmg_error *error) {
    if (geom->weighs && !check_weighable(outline, geom, error))
        return false;
    if (geom->weighs && geom->asset)
        geom->asset->compiled = true;
    if (geom->role == CMG_GEOM_VISUAL)
        return true;
    if (outline->bodies[geom->body].unplaced || is_unsupported(geom) || is_lost(geom->asset)) {
        geom->role = CMG_GEOM_SKIPPED;
        return note_skipped(outline, geom, error);
    }
    if (!geom->asset)
        return true;
    geom->role = strcmp(geom->type, "mesh") == 0     ? CMG_GEOM_HULL
                 : strcmp(geom->type, "hfield") == 0 ? CMG_GEOM_HEIGHTS
                                                     : CMG_GEOM_FITTED;
    geom->asset->compiled |= geom->role == CMG_GEOM_FITTED;
    if (geom->role == CMG_GEOM_HULL && cmg_only_mujoco_knows(geom->asset))
        return cmg_require_mujoco(320, geom->asset->element, "maxhullvert and builtin", error);
    return geom->role != CMG_GEOM_FITTED || check_fit(outline, geom, error);
}

bool cmg_outline_assign_roles(cmg_outline *outline, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < outline->geom_count; i++) {
        const cmg_geom *geom = &outline->geoms[i];
        if (geom->asset && !outline->bodies[geom->body].unplaced && !is_unsupported(geom))
            ok = find_asset_file(outline, geom->asset, error);
    }
    ok = ok && note_files(outline, &outline->meshes, error) &&
         note_files(outline, &outline->fields, error);
    for (size_t i = 0; ok && i < outline->geom_count; i++)
        ok = assign_role(outline, &outline->geoms[i], error);
    return ok;
}
