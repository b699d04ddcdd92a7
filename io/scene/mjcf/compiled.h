/* What MuJoCo makes of a cut model. It is remembered by the cut text, which models share that
 * differ only in their own numbers. */
#ifndef CMG_IO_MJCF_COMPILED_H
#define CMG_IO_MJCF_COMPILED_H

#include "io/scene/mjcf/writer.h"

/* Here a name is an offset into `names`, and a slot is 0 for what MuJoCo made, as for a composite.
 */
typedef struct {
    int name, slot, parent;
    int mocap; /* its index among the mocap bodies, or -1 */
    int first_joint, joint_count, first_geom, geom_count;
    cmg_pose pose;
} cmg_compiled_body;

typedef struct {
    int name;
    cmg_joint joint; /* without its name; a hinge's limits are in the model's unit */
} cmg_compiled_joint;

typedef struct {
    int name, slot;
    cmg_shape_type type;
    uint32_t contype, conaffinity;
    bool is_paired;
    double size[3];
    cmg_pose pose;
} cmg_compiled_geom;

typedef struct {
    int bodies, joints, geoms, pairs, exclusions, mocap_bodies, velocities;
    size_t name_bytes;
} cmg_compiled_counts;

typedef struct {
    cmg_compiled_counts count;
    const cmg_compiled_body *bodies; /* parents come first, from the world */
    const cmg_compiled_joint *joints;
    const cmg_compiled_geom *geoms;
    const cmg_body_pair *pairs, *exclusions; /* of geoms, and of bodies */
    const char *names;
    cmg_bytes storage;
} cmg_compiled_model;

/* The caller frees `storage`, on failure too. */
bool cmg_compile_cut_model(const cmg_xml_writer *cut, cmg_compiled_model *model);

#endif
