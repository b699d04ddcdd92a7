/* Forward kinematics, with a row in each lane of doubles. */
#include "core/kinematics/lanes/sine.h"
#include "core/kinematics/steps.h"
#include "core/pose.h"

typedef struct {
    doubles w;
    triple v;
} rotation;

typedef struct {
    triple origin;
    rotation turn;
} frame;

CMG_INLINE rotation product(rotation a, rotation b) {
    return (rotation){a.w * b.w - inner(a.v, b.v),
                      sum(sum(scaled(b.v, a.w), scaled(a.v, b.w)), crossed(a.v, b.v))};
}

CMG_INLINE triple turned(rotation q, triple point) {
    triple across = crossed(q.v, point);
    across = sum(across, across);
    return sum(sum(point, scaled(across, q.w)), crossed(q.v, across));
}

CMG_INLINE frame composed(const frame *outer, frame local) {
    return (frame){sum(outer->origin, turned(outer->turn, local.origin)),
                   product(outer->turn, local.turn)};
}

CMG_INLINE triple splat_point(const double point[3]) {
    return splat_triple((vec3){{point[0], point[1], point[2]}});
}

CMG_INLINE rotation splat_rotation(const double q[4]) {
    return (rotation){splat_double(q[0]), splat_point(&q[1])};
}

CMG_INLINE doubles norm_squared(const doubles q[4]) {
    return (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]);
}

CMG_INLINE rotation unit_rotation(const doubles q[4]) {
    doubles scale = 1 / root_of_double(norm_squared(q));
    return (rotation){q[0] * scale, scaled((triple){{q[1], q[2], q[3]}}, scale)};
}

CMG_INLINE frame frame_of_values(const doubles values[7]) {
    return (frame){{{values[0], values[1], values[2]}}, unit_rotation(&values[3])};
}

CMG_INLINE rotation hinge_rotation(const cmg_joint *joint, doubles value) {
    doubles sine, cosine;
    sine_and_cosine((value - joint->reference) * 0.5, &sine, &cosine);
    return (rotation){cosine, scaled(splat_point(joint->axis), sine)};
}

CMG_INLINE void turn_about(const double anchor[3], rotation turn, frame *link) {
    rotation before = link->turn;
    link->turn = product(before, turn);
    if (anchor[0] == 0 && anchor[1] == 0 && anchor[2] == 0)
        return;
    triple point = splat_point(anchor);
    link->origin = sum(link->origin, difference(turned(before, point), turned(link->turn, point)));
}

CMG_INLINE void move_by_joint(const cmg_joint *joint, const doubles *columns, frame *link) {
    const doubles *values = &columns[joint->column];
    if (joint->type == CMG_JOINT_FREE) {
        *link = composed(link, frame_of_values(values));
    } else if (joint->type == CMG_JOINT_SLIDE) {
        triple axis = turned(link->turn, splat_point(joint->axis));
        link->origin = sum(link->origin, scaled(axis, values[0] - joint->reference));
    } else {
        bool ball = joint->type == CMG_JOINT_BALL;
        turn_about(joint->anchor, ball ? unit_rotation(values) : hinge_rotation(joint, values[0]),
                   link);
    }
}

CMG_INLINE frame start_of_step(const cmg_pose_step *step, const doubles *columns,
                               const frame *frames) {
    frame link = {splat_point(step->offset.position), splat_rotation(step->offset.quaternion)};
    if (step->parent >= 0)
        link = composed(&frames[step->parent], link);
    if (step->place_column >= 0) {
        link = composed(&link, frame_of_values(&columns[step->place_column]));
        link.turn = product(link.turn, splat_rotation(step->kept_turn));
    }
    return link;
}

/* Returns a mask of the lanes that are surely valid. */
CMG_INLINE ints load_values(const cmg_pose_plan *plan, const double *const rows[HALF_LANES],
                            doubles *columns) {
    ints valid = splat_int(-1);
    for (const cmg_value_run *run = plan->runs; run < plan->runs + plan->run_count; run++) {
        for (int at = run->column; at < run->column + run->width; at++) {
            doubles column = {0};
            UNROLLED
            for (int lane = 0; lane < HALF_LANES; lane++)
                column[lane] = rows[lane][at];
            columns[at] = column;
            valid &= is_less(size_of_double(column), splat_double(CMG_MAX_POSITION));
        }
        if (run->width > 1) {
            doubles norm = norm_squared(&columns[run->column + run->width - 4]);
            valid &= is_less(size_of_double(norm - 1), splat_double(1 - CMG_MIN_NORM));
        }
    }
    return valid;
}

CMG_INLINE void store_frame(const frame *link, double *const rows[HALF_LANES], int column) {
    UNROLLED
    for (int lane = 0; lane < HALF_LANES; lane++) {
        double *pose = rows[lane] + column;
        UNROLLED
        for (int k = 0; k < 3; k++) {
            pose[k] = link->origin.at[k][lane];
            pose[4 + k] = link->turn.v.at[k][lane];
        }
        pose[3] = link->turn.w[lane];
    }
}

uint64_t CMG_PER_ISA(cmg_pose_rows)(const cmg_pose_plan *plan, const double *values,
                                    size_t value_length, int rows, double *poses,
                                    size_t pose_length, void *memory) {
    frame *frames = memory;
    doubles *columns = (doubles *)&frames[plan->step_count];
    uint64_t doubtful = 0;
    for (int first = 0; first < rows; first += HALF_LANES) {
        /* Spare lanes do the last row again. */
        int row_of[HALF_LANES];
        const double *sources[HALF_LANES];
        double *targets[HALF_LANES];
        for (int lane = 0; lane < HALF_LANES; lane++) {
            row_of[lane] = first + lane < rows ? first + lane : rows - 1;
            sources[lane] = values + (size_t)row_of[lane] * value_length;
            targets[lane] = poses + (size_t)row_of[lane] * pose_length;
        }
        for (unsigned lanes = mask_bits(~load_values(plan, sources, columns)); lanes;)
            doubtful |= (uint64_t)1 << row_of[take_double_lane(&lanes)];
        for (int i = 0; i < plan->step_count; i++) {
            const cmg_pose_step *step = &plan->steps[i];
            frame link = start_of_step(step, columns, frames);
            for (int j = 0; j < step->joint_count; j++)
                move_by_joint(&plan->joints[step->first_joint + j], columns, &link);
            frames[i] = link;
            if (step->pose_column >= 0)
                store_frame(&frames[i], targets, step->pose_column);
        }
    }
    return doubtful;
}
