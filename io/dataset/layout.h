/* Which program wrote a file, and what that says about its quaternions. */
#ifndef CMG_IO_LAYOUT_H
#define CMG_IO_LAYOUT_H

#include "io/dataset/adapter.h"
#include "io/store/hdf5/h5.h"

typedef enum {
    CMG_LAYOUT_PLAIN,
    CMG_LAYOUT_MANISKILL,
    CMG_LAYOUT_ISAAC_LAB,
    CMG_LAYOUT_ROBOSUITE /* robomimic, MimicGen and LIBERO too */
} cmg_layout_kind;

typedef struct {
    cmg_layout_kind kind;
    double format_version; /* Isaac Lab's; 0 without one */
} cmg_layout;

/* The caller holds the HDF5 lock. */
cmg_layout cmg_recognise_layout(hid_t file);
/* The layout from `group` down. A whole recording, or one robosuite episode, may have been copied
 * or linked into a file of another layout, `outer`. */
cmg_layout cmg_layout_within(hid_t group, const cmg_layout *outer);
/* The same for the object at a full path, without a walk down to it. */
cmg_layout cmg_layout_at(hid_t file, const char *path);
const char *cmg_layout_name(cmg_layout_kind kind);

typedef struct {
    cmg_quaternion_order order; /* never unset */
    char reason[96];            /* such as "xyzw, as Isaac Lab's format_version is 1" */
} cmg_order_choice;

/* For the dataset at the full path `path`, when neither the scene nor a flag gives the order. */
cmg_order_choice cmg_layout_order(const cmg_layout *layout, const char *path);

/* Whether a group is never an episode, whatever it holds: Isaac Lab's initial_state. */
bool cmg_layout_passes_over(const cmg_layout *layout, const char *path);

#endif
