/* What a poser makes of its tree: the least list of steps that gives the wanted poses. */
#ifndef CMG_CORE_KINEMATICS_STEPS_H
#define CMG_CORE_KINEMATICS_STEPS_H

#include "core/isa.h"
#include "core/kinematics/tree.h"

/* A link that moves by itself or is wanted. The fixed links above it are part of its offset. */
typedef struct {
    int parent; /* an earlier step, or -1 for the world */
    cmg_pose offset;
    int place_column;
    double kept_turn[4]; /* follows the placed pose */
    int first_joint, joint_count;
    int pose_column; /* -1 if only its children need it */
} cmg_pose_step;

/* The values of one joint or placed link. Unless the width is 1, the last four are a quaternion. */
typedef struct {
    int column, width;
    int blamed_column; /* of the pose that shows a fault in them */
} cmg_value_run;

typedef struct {
    cmg_pose_step *steps;
    cmg_joint *joints; /* the tree's, without names */
    cmg_value_run *runs;
    int step_count, run_count, width;
} cmg_pose_plan;

/* `memory` holds 7 vectors for each step, then one for each of `width` columns. The result has a
 * bit for each row that may be invalid. */
enum { CMG_POSER_ROWS = 64 };
typedef uint64_t cmg_pose_function(const cmg_pose_plan *plan, const double *values,
                                   size_t value_length, int rows, double *poses, size_t pose_length,
                                   void *memory);
CMG_DECLARE_PER_ISA(cmg_pose_function, cmg_pose_rows);

#endif
