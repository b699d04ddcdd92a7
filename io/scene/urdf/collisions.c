#include "io/scene/urdf/collisions.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/scene/assembly/find_file.h"
#include "io/scene/mesh/mesh_file.h"
#include "io/scene/urdf/values.h"

/* How far above a URDF its package may lie, as in PACKAGE/urdf/arms/robot.urdf. */
enum { PACKAGE_LEVELS = 4 };

typedef struct {
    cmg_assembly *assembly;
    const char *directory;
    cmg_body body;
    bool body_added, uses_names;
} link_reader;

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* The way from the URDF's folder to PACKAGE/REST. The package is a folder beside the URDF or one
 * above it, where a copy may have another name. If it is neither, the path stays as it is. */
static char *way_into_package(const char *directory, const char *path, cmg_error *error) {
    static const char up[3 * PACKAGE_LEVELS + 1] = "../../../../";
    const char *slash = strchr(path, '/');
    for (int attempt = 0; slash && attempt <= 2 * PACKAGE_LEVELS; attempt++) {
        bool named = attempt <= PACKAGE_LEVELS;
        char *way = cmg_format(error, "%.*s%s", 3 * (attempt % (PACKAGE_LEVELS + 1)), up,
                               named ? path : slash + 1);
        char *whole = way ? cmg_path_join(directory, way, error) : NULL;
        bool failed = !whole, exists = whole && cmg_path_exists(whole);
        free(whole);
        if (exists)
            return way;
        free(way);
        if (failed)
            return NULL;
    }
    return cmg_format(error, "%s", path);
}

static bool find_mesh(const link_reader *reader, const char *address, cmg_found_file *found,
                      cmg_error *error) {
    const char *in_package = after_prefix(address, "package://");
    const char *file = after_prefix(address, "file://");
    in_package = in_package ? in_package : after_prefix(address, "model://");
    char *name = in_package ? way_into_package(reader->directory, in_package, error)
                            : cmg_format(error, "%s", file ? file : address);
    cmg_wanted_file wanted = {.name = name, .directory = reader->directory};
    bool ok = name && cmg_find_file(reader->assembly->request, &wanted, found, error);
    free(name);
    return ok;
}

static bool note_unsupported(const link_reader *reader, const cmg_shape *shape, const char *what,
                             const char *remedy, cmg_error *error) {
    char line[1024];
    snprintf(line, sizeof line, "%.255s:%.255s (%.255s is not supported)", reader->body.name,
             shape->name, what);
    return cmg_survey_add_missing(reader->assembly->survey, CMG_MISSING_SHAPE, line, remedy, error);
}

static bool add_body_once(link_reader *reader, cmg_error *error) {
    bool added = reader->body_added;
    reader->body_added = true;
    return added || cmg_scene_add_body(reader->assembly->loaded->scene, &reader->body, error);
}

static bool add_mesh(link_reader *reader, const cmg_element *mesh, const cmg_shape *shape,
                     cmg_error *error) {
    cmg_assembly *assembly = reader->assembly;
    const char *address;
    double scale[3] = {1, 1, 1};
    if (!cmg_check_attributes_among(mesh, "filename scale", error) ||
        !cmg_urdf_text(mesh, "filename", &address, error) ||
        !cmg_urdf_numbers(mesh, "scale", 3, scale, error))
        return false;
    if (scale[0] == 0 || scale[1] == 0 || scale[2] == 0)
        return cmg_fail_element(error, mesh,
                                "its scale has a 0; give three factors, such as 1 1 1");
    if (!cmg_is_mesh_file(address))
        return note_unsupported(reader, shape, address, "convert the mesh to STL, OBJ, DAE or GLB",
                                error);
    cmg_found_file found = {0};
    bool ok = find_mesh(reader, address, &found, error) &&
              (found.path ? cmg_note_found(assembly, &found, error)
                          : cmg_note_missing_mesh(assembly, reader->body.name, shape->name, address,
                                                  error));
    if (ok && found.path && !assembly->survey_only) {
        ok = add_body_once(reader, error) &&
             cmg_add_mesh_file(assembly->loaded->scene, shape, found.path, scale, error);
        if (!ok)
            cmg_locate_element(mesh, error);
    }
    cmg_found_file_free(&found);
    return ok;
}

static bool read_sizes(const cmg_element *element, const char *name, int count, double *sizes,
                       cmg_error *error) {
    const char *text;
    if (!cmg_urdf_text(element, name, &text, error) ||
        !cmg_urdf_numbers(element, name, count, sizes, error))
        return false;
    for (int i = 0; i < count; i++)
        if (sizes[i] <= 0)
            return cmg_fail_element(
                error, element,
                "%s is \"%.80s\"; give positive sizes in metres, or drop the <collision>", name,
                text);
    return true;
}

static bool add_primitive(link_reader *reader, const cmg_element *element, cmg_shape *shape,
                          cmg_error *error) {
    bool is_box = shape->type == CMG_BOX, is_sphere = shape->type == CMG_SPHERE;
    if (!(is_box ? read_sizes(element, "size", 3, shape->half_extents, error)
                 : read_sizes(element, "radius", 1, &shape->radius, error)) ||
        !(is_box || is_sphere || read_sizes(element, "length", 1, &shape->half_length, error)))
        return false;
    shape->half_length /= 2;
    for (int k = 0; k < 3; k++)
        shape->half_extents[k] /= 2;
    if (reader->assembly->survey_only ||
        (add_body_once(reader, error) &&
         cmg_scene_add_shape(reader->assembly->loaded->scene, shape, error)))
        return true;
    cmg_locate_element(element, error);
    return false;
}

/* A capsule is no part of the standard, but several simulators read one. */
static cmg_shape_type type_of(const cmg_element *element) {
    static const cmg_shape_type types[] = {CMG_BOX, CMG_SPHERE, CMG_CYLINDER, CMG_CAPSULE};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (cmg_element_is(element, cmg_shape_type_name(types[i])))
            return types[i];
    return CMG_CONVEX;
}

static const cmg_element *geometry_of(const cmg_element *collision) {
    const cmg_element *geometry = cmg_child(collision, "geometry");
    return geometry ? geometry->children : NULL;
}

static bool add_collision(link_reader *reader, const cmg_element *collision, int index,
                          cmg_error *error) {
    const cmg_element *element = geometry_of(collision);
    if (!element)
        return cmg_fail_element(error, collision,
                                "it has no shape; put a <geometry> with a <box>, <sphere>, "
                                "<cylinder> or <mesh> in it");
    char numbered[32];
    snprintf(numbered, sizeof numbered, "shape%d", index);
    cmg_shape shape = cmg_default_shape(type_of(element));
    shape.name = reader->uses_names ? cmg_attribute(collision, "name") : numbered;
    if (!cmg_urdf_origin(collision, &shape.offset, error))
        return false;
    if (shape.type != CMG_CONVEX)
        return add_primitive(reader, element, &shape, error);
    if (cmg_element_is(element, "mesh"))
        return add_mesh(reader, element, &shape, error);
    return note_unsupported(reader, &shape, element->name,
                            "make it a box, sphere, cylinder, capsule or mesh", error);
}

/* A URDF's shapes need no names, and may share one. Names serve only if they tell all apart. */
static bool judge_collisions(const cmg_element *link, link_reader *reader, cmg_error *error) {
    cmg_strings names = {0};
    bool ok = true;
    reader->uses_names = true;
    CMG_EACH_CHILD(child, link) {
        if (!cmg_element_is(child, "collision"))
            continue;
        const char *name = cmg_attribute(child, "name");
        reader->uses_names &= name && *name && strlen(name) <= CMG_MAX_NAME_BYTES;
        ok = ok && cmg_strings_copy(&names, name ? name : "", error);
    }
    if (names.count > 1) {
        reader->body.features = CMG_FEATURES_BOUNDARY;
        qsort(names.items, names.count, sizeof *names.items, cmg_compare_names);
    }
    for (size_t i = 1; i < names.count; i++)
        reader->uses_names &= strcmp(names.items[i - 1], names.items[i]) != 0;
    cmg_strings_free(&names);
    return ok;
}

bool cmg_urdf_add_body(cmg_assembly *assembly, const cmg_element *link, cmg_body body,
                       cmg_error *error) {
    link_reader reader = {.assembly = assembly, .directory = link->file->directory, .body = body};
    bool ok = judge_collisions(link, &reader, error);
    int index = 0;
    CMG_EACH_CHILD(child, link) {
        if (cmg_element_is(child, "collision"))
            ok = ok && add_collision(&reader, child, index++, error);
    }
    return ok;
}
