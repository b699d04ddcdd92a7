/* A joint tree: links, the joints between them, and their poses for many rows of joint values.
 *
 * The conventions are MuJoCo's. A link starts at its offset from its parent, and its joints then
 * move it one after another, each in the frame that those before it left. */
#ifndef CMG_CORE_KINEMATICS_TREE_H
#define CMG_CORE_KINEMATICS_TREE_H

#include "core/error.h"

#include "core/row_pose.h"

typedef enum {
    CMG_JOINT_FREE,  /* x y z qw qx qy qz in the parent's frame, instead of the link's offset */
    CMG_JOINT_BALL,  /* qw qx qy qz, about the anchor */
    CMG_JOINT_SLIDE, /* metres along the axis */
    CMG_JOINT_HINGE  /* radians about the axis through the anchor */
} cmg_joint_type;

typedef struct {
    const char *name; /* NULL gives joint<index> */
    cmg_joint_type type;
    double anchor[3], axis[3]; /* in the link's frame */
    double reference;          /* the value at which a hinge or slide moves nothing */
    double lower, upper;       /* infinite if there are none; they bind no row */
    bool actuated;             /* a motor drives it, as in a robot and not in a drawer */
    int column;                /* where its values start in a row */
    int link;                  /* set by the tree */
} cmg_joint;

typedef struct {
    const char *name; /* NULL gives link<index> */
    int parent;       /* an earlier link, or -1 for the world */
    cmg_pose offset;  /* in the parent's frame */
    int body;         /* the scene's body that has its pose, or -1 */
    /* Where a row holds a pose, x y z qw qx qy qz, that stands in for the offset; or -1. */
    int place_column;
    bool keeps_turn; /* the offset's quaternion still follows that pose, as when it is a position */
    int first_joint, joint_count; /* set by the tree */
} cmg_link;

/* A zeroed tree is empty. Its maker may change columns, bodies and offsets in place. */
typedef struct cmg_tree {
    cmg_link *links;
    cmg_joint *joints;
    int link_count, joint_count;
    size_t link_capacity, joint_capacity;
} cmg_tree;

/* A child of the world at the origin, with no body; a joint along z, with no limits. */
cmg_link cmg_default_link(const char *name);
cmg_joint cmg_default_joint(const char *name, cmg_joint_type type);

/* These check and copy what they are given. A joint moves the link that was added last. */
bool cmg_tree_add_link(cmg_tree *tree, const cmg_link *link, cmg_error *error);
bool cmg_tree_add_joint(cmg_tree *tree, const cmg_joint *joint, cmg_error *error);
/* Free the copy even after a failure. */
bool cmg_tree_copy(const cmg_tree *tree, cmg_tree *copy, cmg_error *error);
void cmg_tree_free(cmg_tree *tree);

/* The values that a joint takes: 7, 4 or 1. */
int cmg_joint_width(cmg_joint_type type);
/* The least length of a row that holds every joint and every placed link. */
int cmg_tree_width(const cmg_tree *tree);
/* The index, or -1. */
int cmg_tree_find_link(const cmg_tree *tree, const char *name);
int cmg_tree_find_joint(const cmg_tree *tree, const char *name);
/* Whether the link or an ancestor has a joint or is placed. */
bool cmg_link_moves(const cmg_tree *tree, int link);
/* The link's pose in the world by the offsets alone: its only pose, if it does not move. */
cmg_pose cmg_link_rest_pose(const cmg_tree *tree, int link);

/* Turns rows of values into poses. It holds its own working memory, so each thread makes one. */
typedef struct cmg_poser cmg_poser;

/* `columns` says, for each body of the scene, where its pose starts in a row of poses, as in
 * cmg_poses; -1 leaves it out, and only the links that the others need are worked out. The poser
 * keeps nothing of the tree or the columns. */
cmg_poser *cmg_poser_new(const cmg_tree *tree, const int *columns, cmg_isa isa, cmg_error *error);
void cmg_poser_free(cmg_poser *poser);

/* Reads values [rows, value_length] and fills its bodies' columns of poses [rows, pose_length]. A
 * row's poses depend on that row alone, with the same bits on every instruction set.
 *
 * A row is invalid if any joint or placed link has a value that is not finite, or a pose or
 * quaternion that cmg_pose_fault refuses. The first body that it moves (else the first of all) then
 * gets a pose with that very fault, for cmg_row_pose to find, and the others get the identity. */
void cmg_poser_run(cmg_poser *poser, const double *values, size_t value_length, size_t rows,
                   double *poses, size_t pose_length);

#endif
