/* From rows of poses to the lanes of bodies, and which rows are valid. */
#include "core/kernels/lanes/tile.h"
#include "core/kernels/lanes/transpose.h"
#include "core/row_pose.h"

/* Notes the lanes that may be invalid. */
CMG_INLINE void note_unusual(body_lanes *body) {
    const floats *p = body->rough_position, *q = body->rough_quaternion;
    floats norm_squared = (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]);
    floats distance = magnitude(p[0]) + magnitude(p[1]) + magnitude(p[2]);
    const float least = (float)(CMG_MIN_NORM * CMG_MIN_NORM + 1e-4);
    const float most = (float)(CMG_MAX_NORM * CMG_MAX_NORM - 1e-4);
    body->unusual = ~mask_bits((norm_squared > least) & (norm_squared < most) &
                               (distance < (float)(CMG_MAX_POSITION / 2)));
}

CMG_INLINE void narrow_pose(body_lanes *body) {
    UNROLLED
    for (int k = 0; k < 3; k++)
        body->rough_position[k] = narrow(body->position[k][0], body->position[k][1]);
    UNROLLED
    for (int i = 0; i < 4; i++)
        body->rough_quaternion[i] = narrow(body->quaternion[0][i], body->quaternion[1][i]);
    note_unusual(body);
}

CMG_INLINE void widen_pose(body_lanes *body) {
    UNROLLED
    for (int half = 0; half < HALVES; half++) {
        UNROLLED
        for (int k = 0; k < 3; k++)
            body->position[k][half] = widen(body->rough_position[k], half);
        UNROLLED
        for (int i = 0; i < 4; i++)
            body->quaternion[half][i] = widen(body->rough_quaternion[i], half);
    }
    note_unusual(body);
}

/* Stores the value, and returns the bits that it changed. */
CMG_INLINE ints replace_floats(floats *target, floats value) {
    ints changed = (ints)*target ^ (ints)value;
    *target = value;
    return changed;
}

CMG_INLINE ints replace_column(doubles *target, const double *values, const size_t *starts) {
    doubles column = {0};
    UNROLLED
    for (int lane = 0; lane < HALF_LANES; lane++)
        column[lane] = values[starts[lane]];
    ints changed = (ints)*target ^ (ints)column;
    *target = column;
    return changed;
}

/* The two loaders return whether any bit differs from what the body held. */
static bool load_float32(const float *values, const size_t *starts, body_lanes *body) {
    floats position[4], quaternion[4];
    load_columns(values, starts, position);
    load_columns(values + 3, starts, quaternion);
    ints changed = {0};
    UNROLLED
    for (int k = 0; k < 3; k++)
        changed |= replace_floats(&body->rough_position[k], position[k]);
    UNROLLED
    for (int i = 0; i < 4; i++)
        changed |= replace_floats(&body->rough_quaternion[i], quaternion[i]);
    return any_lane(changed != 0);
}

/* Inlined, its many addresses would be worked out for every tile, even of float32. */
__attribute__((noinline)) static bool load_float64(const double *values, const size_t *starts,
                                                   body_lanes *body) {
    ints changed = {0};
    UNROLLED
    for (int half = 0; half < HALVES; half++, starts += HALF_LANES) {
        UNROLLED
        for (int k = 0; k < 3; k++)
            changed |= replace_column(&body->position[k][half], values + k, starts);
        UNROLLED
        for (int i = 0; i < 4; i++)
            changed |= replace_column(&body->quaternion[half][i], values + 3 + i, starts);
    }
    return any_lane(changed != 0);
}

/* Leaves the verdict to cmg_row_pose, so that there is one rule of validity. */
static void check_unusual(tile_lanes *tile, int body) {
    unsigned lanes = tile->bodies[body].unusual & mask_bits(tile->live);
    while (lanes) {
        int lane = take_lane(&lanes);
        cmg_pose pose;
        if (!cmg_row_pose(tile->catalog, tile->poses, tile->first_row + (size_t)lane, body, &pose))
            tile->live[lane] = 0;
    }
}

/* Datasets often record furniture that never moves. A body that stands as it did in the last tile
 * keeps all that was worked out for it. */
CMG_INLINE void load_body(tile_lanes *tile, int index, const size_t *starts) {
    const cmg_poses *poses = tile->poses;
    body_lanes *body = &tile->bodies[index];
    size_t start = tile->first_row * poses->row_length + (size_t)body->column;
    if (poses->type == CMG_FLOAT32) {
        body->moved |= load_float32((const float *)poses->values + start, starts, body);
        if (body->moved)
            widen_pose(body);
    } else {
        body->moved |= load_float64((const double *)poses->values + start, starts, body);
        if (body->moved)
            narrow_pose(body);
    }
}

static void load_recorded_bodies(tile_lanes *tile) {
    size_t starts[CMG_LANES];
    ints lanes = {0};
    UNROLLED
    for (int lane = 0; lane < CMG_LANES; lane++) {
        starts[lane] = lane < tile->rows ? (size_t)lane * tile->poses->row_length : 0;
        lanes[lane] = lane;
    }
    tile->live = lanes < tile->rows;
    for (int i = 0, count = tile->catalog->scene->body_count; i < count; i++) {
        if (tile->bodies[i].column >= 0)
            load_body(tile, i, starts);
        if (tile->bodies[i].unusual & ((1U << tile->rows) - 1))
            check_unusual(tile, i);
    }
}

bool CMG_PER_ISA(cmg_load_next_rows)(tile_lanes *tile, size_t rows) {
    tile->first_row += (size_t)tile->rows;
    size_t left = rows - tile->first_row;
    if (left == 0)
        return false;
    tile->rows = left < CMG_LANES ? (int)left : CMG_LANES;
    load_recorded_bodies(tile);
    return true;
}

static void load_fixed_body(const cmg_pose *pose, body_lanes *body) {
    for (int half = 0; half < HALVES; half++) {
        for (int k = 0; k < 3; k++)
            body->position[k][half] = splat_double(pose->position[k]);
        for (int i = 0; i < 4; i++)
            body->quaternion[half][i] = splat_double(pose->quaternion[i]);
    }
    narrow_pose(body);
}

void CMG_PER_ISA(cmg_load_bodies)(tile_lanes *tile) {
    const cmg_catalog *catalog = tile->catalog;
    for (int i = 0; i < catalog->scene->body_count; i++) {
        body_lanes *body = &tile->bodies[i];
        *body = (body_lanes){.column = cmg_pose_column(catalog, tile->poses, i), .moved = true};
        if (body->column < 0)
            load_fixed_body(&catalog->scene->bodies[i].pose, body);
    }
}
