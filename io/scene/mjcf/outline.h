/* A model's bodies, its collision geoms and the files that they need, known without compiling it.
 */
#ifndef CMG_IO_MJCF_OUTLINE_H
#define CMG_IO_MJCF_OUTLINE_H

#include "io/scene/assembly/find_file.h"
#include "io/scene/mjcf/classes.h"

/* An element's slot is 1 more than its index among the outline's bodies or geoms. That of a frame
 * says that it holds something of use, and that of a joint that its range counts. */

/* A mesh or a height field. */
typedef struct {
    cmg_element *element;
    const cmg_class *defaults;
    char *name;
    cmg_found_file file; /* zeroed for one that has no file, or that is not used */
    bool used;
    bool compiled; /* MuJoCo needs it in the model, for a fit or a mass */
    bool mistaken; /* the file that was found fits another asset's path as well */
} cmg_asset;

typedef struct {
    cmg_asset *items; /* sorted by name */
    size_t count, capacity;
} cmg_assets;

/* Numbers that MuJoCo would only copy. They are kept from it, so that models which differ in
 * nothing else are compiled once. */
typedef struct {
    bool has_position, has_quaternion, has_size;
    cmg_pose pose;
    double size[3];
} cmg_own_numbers;

typedef enum { CMG_OWN_POSITION, CMG_OWN_TURN, CMG_OWN_SIZE } cmg_own_part;

/* Reads one part's numbers, and says whether they are plainly right. A size needs a geom's type. */
bool cmg_read_own(cmg_own_part part, const char *text, const char *type, cmg_own_numbers *own);

typedef struct {
    cmg_element *element; /* NULL for the world */
    cmg_own_numbers own;
    bool unplaced; /* it is on a mocap body whose pose nothing gives */
    bool aligned;  /* MuJoCo moves its frame to its centre of mass */
    int geom_count;
} cmg_outline_body;

typedef enum {
    CMG_GEOM_PRIMITIVE,
    CMG_GEOM_HULL,   /* the hull of its mesh */
    CMG_GEOM_FITTED, /* a primitive whose size MuJoCo fits to its mesh */
    CMG_GEOM_HEIGHTS,
    CMG_GEOM_SKIPPED,
    CMG_GEOM_VISUAL /* it collides with nothing, but weighs */
} cmg_geom_role;

typedef struct {
    cmg_element *element;
    const cmg_class *defaults;
    int body, index; /* the index among its body's names an unnamed one */
    const char *type;
    cmg_asset *asset;
    cmg_geom_role role;
    bool weighs; /* its mass places an aligned body's frame */
    cmg_own_numbers own;
} cmg_geom;

/* Sorted, and owned by the document. */
typedef struct {
    const char **items;
    size_t count, capacity;
} cmg_mjcf_names;

typedef struct {
    cmg_assembly *assembly;
    const cmg_model_entry *entry;
    cmg_document document;
    cmg_element *root;
    cmg_classes classes;
    cmg_assets meshes, fields;
    cmg_outline_body *bodies; /* in the document's order, from the world */
    cmg_geom *geoms;
    size_t body_count, body_capacity, geom_count, geom_capacity;
    cmg_mjcf_names paired;                      /* the geoms in <pair> elements */
    cmg_mjcf_names driven_joints, driven_sites; /* by an actuator, also through a tendon */
    const char *mesh_folder;
    bool strip_paths, global_coordinates, in_degrees, fits_boxes;
    bool aligns_free_bodies, weighs_all_geoms, has_aligned;
    bool uses_masks, uses_pairs; /* <option collision> can turn either off */
    bool has_contacts, has_constraints, filters_parents;
    int activation_count;
} cmg_outline;

/* Enters the model's files, and what it lacks, in the survey. Free the outline on failure too. */
bool cmg_outline_read(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_outline *outline,
                      cmg_error *error);
void cmg_outline_free(cmg_outline *outline);

bool cmg_mjcf_names_hold(const cmg_mjcf_names *names, const char *name);
/* The entry's placement of the body of that name, or NULL. */
const cmg_placement *cmg_placement_of(const cmg_model_entry *entry, const char *name);

/* Whether a mesh is built into MuJoCo, or has a limit on its hull's vertices. */
bool cmg_only_mujoco_knows(const cmg_asset *mesh);

/* The steps of reading, for its own files. */
bool cmg_mjcf_names_add(cmg_mjcf_names *names, const char *name, cmg_error *error);
void cmg_mjcf_names_sort(cmg_mjcf_names *names);
bool cmg_outline_read_actuators(cmg_outline *outline, cmg_error *error);
bool cmg_outline_add_asset(cmg_outline *outline, cmg_element *element, cmg_error *error);
void cmg_outline_sort_assets(cmg_outline *outline);
bool cmg_outline_link_asset(cmg_outline *outline, cmg_geom *geom, cmg_error *error);
bool cmg_outline_walk_bodies(cmg_outline *outline, cmg_error *error);
bool cmg_outline_assign_roles(cmg_outline *outline, cmg_error *error);
bool cmg_outline_note_unplaced(const cmg_outline *outline, const char *what, cmg_error *error);
/* Refuses what the linked MuJoCo lacks or does otherwise, if it is older than `version`. */
bool cmg_require_mujoco(int version, const cmg_element *element, const char *what,
                        cmg_error *error);

#endif
