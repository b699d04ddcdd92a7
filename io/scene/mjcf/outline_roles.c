/* Which of a model's collision geoms can be labelled, and why the others cannot. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/outline.h"

static bool is_unsupported(const cmg_geom *geom) {
    return cmg_is_one_of(geom->type, "ellipsoid hfield sdf");
}

static bool find_mesh_file(const cmg_outline *outline, cmg_mesh *mesh, cmg_error *error) {
    const char *name = cmg_attribute(mesh->element, "file");
    bool known = mesh->used;
    mesh->used = true;
    return known || !name ||
           cmg_find_file(outline->document.mjcf, outline->mesh_folder,
                         outline->strip_paths ? cmg_file_name(name) : name,
                         cmg_element_directory(mesh->element), &mesh->file, error);
}

/* Objects often name their meshes alike, as in mug/collision.obj and bowl/collision.obj. One file
 * cannot be both, so it goes to the path that it matches better, or to neither. */
static void mark_mistaken(cmg_outline *outline, cmg_mesh *mesh) {
    const cmg_found_file *own = &mesh->file;
    for (size_t i = 0; own->path && own->tail != SIZE_MAX && i < outline->mesh_count; i++) {
        const cmg_found_file *other = &outline->meshes[i].file;
        if (other->path && other->tail >= own->tail && strcmp(other->path, own->path) == 0 &&
            strcmp(other->stored, own->stored) != 0)
            mesh->mistaken = true;
    }
}

/* The cause is NULL for a geom that is kept. */
static bool find_cause(const cmg_geom *geom, char **cause, cmg_error *error) {
    const cmg_mesh *mesh = geom->mesh;
    if (geom->on_mocap)
        *cause = cmg_format(error, "the rows do not hold a mocap body's pose");
    else if (is_unsupported(geom))
        *cause = cmg_format(error, "the type %s is not supported", geom->type);
    else if (mesh && xmlFirstElementChild(mesh->element))
        *cause = cmg_format(error, "a mesh made by a plugin is not supported");
    else if (mesh && mesh->file.stored && !mesh->file.path)
        *cause = cmg_format(error, "the mesh %s is missing", mesh->file.stored);
    else if (mesh && mesh->mistaken)
        *cause = cmg_format(error, "the mesh %s is missing, and %s may be another mesh",
                            mesh->file.stored, mesh->file.path);
    else
        return true;
    return *cause != NULL;
}

static bool add_skipped(cmg_outline *outline, const cmg_geom *geom, const char *cause,
                        cmg_error *error) {
    char body_number[32], shape_number[32];
    snprintf(body_number, sizeof body_number, "body%d", geom->body_id);
    snprintf(shape_number, sizeof shape_number, "shape%d", geom->index);
    const char *body = geom->body ? cmg_attribute(geom->body, "name") : "world";
    const char *shape = cmg_attribute(geom->element, "name");
    return cmg_strings_add(&outline->skipped, error, "%s:%s (%s)",
                           body && *body ? body : body_number,
                           shape && *shape ? shape : shape_number, cause);
}

bool cmg_outline_assign_roles(cmg_outline *outline, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < outline->geom_count; i++) {
        const cmg_geom *geom = &outline->geoms[i];
        if (geom->mesh && !geom->on_mocap && !is_unsupported(geom))
            ok = find_mesh_file(outline, geom->mesh, error);
    }
    for (size_t i = 0; ok && i < outline->mesh_count; i++)
        mark_mistaken(outline, &outline->meshes[i]);
    for (size_t i = 0; ok && i < outline->geom_count; i++) {
        cmg_geom *geom = &outline->geoms[i];
        char *cause = NULL;
        ok =
            find_cause(geom, &cause, error) && (!cause || add_skipped(outline, geom, cause, error));
        if (cause)
            geom->role = CMG_GEOM_SKIPPED;
        else if (geom->mesh)
            geom->role = strcmp(geom->type, "mesh") == 0 ? CMG_GEOM_HULL : CMG_GEOM_FITTED;
        free(cause);
    }
    return ok;
}
