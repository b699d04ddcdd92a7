/* A model's collision geoms and the meshes that they need, known without compiling it. */
#ifndef CMG_IO_MJCF_OUTLINE_H
#define CMG_IO_MJCF_OUTLINE_H

#include "io/scene/mjcf/classes.h"
#include "io/scene/mjcf/paths.h"

typedef struct {
    xmlNode *element;
    const cmg_class *defaults;
    char *name;
    cmg_found_file file; /* zeroed for a mesh that has no file, or that no collision geom uses */
    bool used, mistaken; /* mistaken: the file that was found fits another mesh's path as well */
} cmg_mesh;

typedef enum {
    CMG_GEOM_PRIMITIVE,
    CMG_GEOM_HULL,   /* the hull of its mesh */
    CMG_GEOM_FITTED, /* a primitive whose size MuJoCo fits to its mesh */
    CMG_GEOM_SKIPPED
} cmg_geom_role;

typedef struct {
    xmlNode *element, *body; /* body is NULL in the world */
    int body_id, index;      /* for the names of unnamed ones */
    const char *type;
    cmg_mesh *mesh;
    bool on_mocap;
    cmg_geom_role role;
} cmg_geom;

typedef struct {
    cmg_document document;
    cmg_classes classes;
    cmg_mesh *meshes;
    cmg_geom *geoms; /* in the document's order */
    size_t mesh_count, mesh_capacity, geom_count, geom_capacity;
    const char **paired; /* sorted names of the geoms in <pair> elements */
    size_t paired_count, paired_capacity;
    cmg_strings skipped;
    const char *mesh_folder;
    bool strip_paths, global_coordinates;
    bool uses_masks, uses_pairs; /* <option collision> can turn either off */
    int body_count, activation_count;
} cmg_outline;

/* Free the outline on failure too. */
bool cmg_outline_read(const cmg_mjcf *mjcf, cmg_outline *outline, cmg_error *error);
void cmg_outline_free(cmg_outline *outline);

/* The steps after the sections are read: list the geoms, then give each its role. */
bool cmg_outline_walk_bodies(cmg_outline *outline, cmg_error *error);
bool cmg_outline_assign_roles(cmg_outline *outline, cmg_error *error);

#endif
