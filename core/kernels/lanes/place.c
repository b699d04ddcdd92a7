/* From rows of poses to the lanes of bodies and shapes: validity, axes and bounds. */
#include "core/kernels/lanes/bounds.h"
#include "core/kernels/lanes/transpose.h"
#include "core/pose.h"

/* A body's pose besides its position in double. The quaternions are not normalised. */
typedef struct {
    floats position[3], quaternion[4];
    doubles precise_quaternion[HALVES][4]; /* only for a body with a precise shape */
} pose_lanes;

/* The axes of a quaternion of any norm, in floats or in doubles. */
#define QUATERNION_AXES(type, q, axes)                                                             \
    do {                                                                                           \
        type w = (q)[0], x = (q)[1], y = (q)[2], z = (q)[3];                                       \
        type ww = w * w, xx = x * x, yy = y * y, zz = z * z;                                       \
        type scale = 1 / ((ww + xx) + (yy + zz)), twice = scale + scale;                           \
        (axes)[0][0] = ((ww + xx) - (yy + zz)) * scale;                                            \
        (axes)[1][1] = ((ww - xx) + (yy - zz)) * scale;                                            \
        (axes)[2][2] = ((ww - xx) - (yy - zz)) * scale;                                            \
        (axes)[0][1] = (x * y + w * z) * twice;                                                    \
        (axes)[1][0] = (x * y - w * z) * twice;                                                    \
        (axes)[2][0] = (x * z + w * y) * twice;                                                    \
        (axes)[0][2] = (x * z - w * y) * twice;                                                    \
        (axes)[1][2] = (y * z + w * x) * twice;                                                    \
        (axes)[2][1] = (y * z - w * x) * twice;                                                    \
    } while (0)

typedef struct {
    doubles axes[HALVES][3][3];
} rotation_lanes;

/* Component k, along the world's axes, of a vector of the body's frame. */
CMG_INLINE void rotate(const rotation_lanes *rotation, const double local[3], int k,
                       doubles result[HALVES]) {
    UNROLLED
    for (int half = 0; half < HALVES; half++) {
        const doubles(*axes)[3] = rotation->axes[half];
        result[half] = axes[0][k] * local[0] + axes[1][k] * local[1] + axes[2][k] * local[2];
    }
}

/* A long offset, or a long way along a plane, would magnify the rounding of floats. */
CMG_INLINE void place_precisely(shape_lanes *shape, const rotation_lanes *rotation) {
    const cmg_frame *offset = &shape->plan->offset;
    for (int m = 0; m < 3; m++) {
        double axis[3] = {offset->rotation[0][m], offset->rotation[1][m], offset->rotation[2][m]};
        UNROLLED
        for (int k = 0; k < 3; k++) {
            doubles component[HALVES];
            rotate(rotation, axis, k, component);
            shape->axes[m][k] = narrow(component[0], component[1]);
            if (m == 2 && is_plane(shape))
                rotate(rotation, axis, k, shape->normal[k]);
        }
    }
    UNROLLED
    for (int k = 0; k < 3; k++)
        rotate(rotation, offset->origin, k, shape->shift[k]);
}

CMG_INLINE void bound_shape(shape_lanes *shape, const floats centre[3]) {
    floats reach[3];
    shape_reach(shape, reach);
    float tolerance = shape->plan->tolerance;
    UNROLLED
    for (int k = 0; k < 3; k++)
        set_bounds(&shape->bounds, k, centre[k], reach[k], reach[k], tolerance);
    shape->loose = shape->plan->type == CMG_CONVEX;
}

/* For a shape whose frame is its body's. */
CMG_INLINE void place_simply(shape_lanes *shape, const pose_lanes *pose) {
    QUATERNION_AXES(floats, pose->quaternion, shape->axes);
    bound_shape(shape, pose->position);
}

static void bound_body(body_lanes *body, const shape_lanes *shapes, const shape_lanes *end) {
    const floats infinite = splat(INFINITY);
    aabb bounds = {{infinite, infinite, infinite}, {-infinite, -infinite, -infinite}};
    for (const shape_lanes *shape = shapes; shape < end; shape++) {
        if (!shape->plan->paired)
            continue;
        UNROLLED
        for (int k = 0; k < 3; k++) {
            bool plane = is_plane(shape);
            bounds.lower[k] = plane ? -infinite : lesser(bounds.lower[k], shape->bounds.lower[k]);
            bounds.upper[k] = plane ? infinite : greater(bounds.upper[k], shape->bounds.upper[k]);
        }
    }
    body->bounds = bounds;
}

static void place_shapes(tile_lanes *tile, int body, const pose_lanes *pose) {
    const int *first_shape = tile->catalog->scene->first_shape;
    shape_lanes *shapes = tile->shapes + first_shape[body];
    shape_lanes *end = tile->shapes + first_shape[body + 1];
    rotation_lanes rotation = {{{{{0}}}}};
    for (int half = 0; tile->catalog->plan->bodies[body].precise && half < HALVES; half++)
        QUATERNION_AXES(doubles, pose->precise_quaternion[half], rotation.axes[half]);
    for (shape_lanes *shape = shapes; shape < end; shape++) {
        if (!shape->plan->paired)
            continue;
        if (!shape->plan->precise) {
            place_simply(shape, pose);
            continue;
        }
        place_precisely(shape, &rotation);
        floats centre[3] = {shape_centre(shape, 0), shape_centre(shape, 1), shape_centre(shape, 2)};
        if (!is_plane(shape))
            bound_shape(shape, centre);
    }
    if (is_compound(tile, body))
        bound_body(&tile->bodies[body], shapes, end);
}

CMG_INLINE void narrow_pose(const body_lanes *body, pose_lanes *pose) {
    UNROLLED
    for (int k = 0; k < 3; k++)
        pose->position[k] = narrow(body->position[k][0], body->position[k][1]);
    UNROLLED
    for (int i = 0; i < 4; i++)
        pose->quaternion[i] =
            narrow(pose->precise_quaternion[0][i], pose->precise_quaternion[1][i]);
}

CMG_INLINE void load_float32(const float *values, const size_t *starts, bool precise,
                             body_lanes *body, pose_lanes *pose) {
    floats position[4];
    load_columns(values, starts, position);
    load_columns(values + 3, starts, pose->quaternion);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        pose->position[k] = position[k];
        body->position[k][0] = widen(position[k], 0);
        body->position[k][1] = widen(position[k], 1);
    }
    for (int i = 0; precise && i < 4; i++) {
        pose->precise_quaternion[0][i] = widen(pose->quaternion[i], 0);
        pose->precise_quaternion[1][i] = widen(pose->quaternion[i], 1);
    }
}

CMG_INLINE doubles load_column(const double *values, const size_t *starts) {
    doubles column = {0};
    UNROLLED
    for (int lane = 0; lane < HALF_LANES; lane++)
        column[lane] = values[starts[lane]];
    return column;
}

CMG_INLINE void load_float64(const double *values, const size_t *starts, body_lanes *body,
                             pose_lanes *pose) {
    UNROLLED
    for (int half = 0; half < HALVES; half++, starts += HALF_LANES) {
        UNROLLED
        for (int k = 0; k < 3; k++)
            body->position[k][half] = load_column(values + k, starts);
        UNROLLED
        for (int i = 0; i < 4; i++)
            pose->precise_quaternion[half][i] = load_column(values + 3 + i, starts);
    }
    narrow_pose(body, pose);
}

/* The lanes that are clearly valid, and near enough to the origin that no pair is REMOTE. */
CMG_INLINE ints is_ordinary(const pose_lanes *pose) {
    const floats *p = pose->position, *q = pose->quaternion;
    floats norm_squared = (q[0] * q[0] + q[1] * q[1]) + (q[2] * q[2] + q[3] * q[3]);
    floats distance = magnitude(p[0]) + magnitude(p[1]) + magnitude(p[2]);
    return (norm_squared > 0.8101F) & (norm_squared < 1.2099F) & (distance < REMOTE / 4);
}

/* Leaves the verdict to cmg_row_pose, so that there is one rule of validity. */
static void check_unusual(tile_lanes *tile, int body, unsigned lanes) {
    while (lanes) {
        int lane = take_lane(&lanes);
        cmg_pose pose;
        if (cmg_row_pose(tile->catalog, tile->poses, tile->first_row + (size_t)lane, body, &pose))
            tile->remote = true;
        else
            tile->live[lane] = 0;
    }
}

void CMG_PER_ISA(cmg_place_recorded_bodies)(tile_lanes *tile) {
    const cmg_catalog *catalog = tile->catalog;
    const cmg_poses *poses = tile->poses;
    size_t starts[CMG_LANES];
    ints lanes = {0};
    UNROLLED
    for (int lane = 0; lane < CMG_LANES; lane++) {
        starts[lane] = lane < tile->rows ? (size_t)lane * poses->row_length : 0;
        lanes[lane] = lane;
    }
    tile->live = lanes < tile->rows;
    for (int body = 0; body < catalog->scene->body_count; body++) {
        int column = tile->bodies[body].column;
        if (column < 0)
            continue;
        const cmg_body_plan *plan = &catalog->plan->bodies[body];
        size_t start = tile->first_row * poses->row_length + (size_t)column;
        pose_lanes pose;
        if (poses->type == CMG_FLOAT32)
            load_float32((const float *)poses->values + start, starts, plan->precise,
                         &tile->bodies[body], &pose);
        else
            load_float64((const double *)poses->values + start, starts, &tile->bodies[body], &pose);
        unsigned unusual = mask_bits(tile->live & ~is_ordinary(&pose));
        if (unusual)
            check_unusual(tile, body, unusual);
        if (plan->simple)
            place_simply(&tile->shapes[catalog->scene->first_shape[body]], &pose);
        else if (plan->paired)
            place_shapes(tile, body, &pose);
    }
}

void CMG_PER_ISA(cmg_place_fixed_bodies)(tile_lanes *tile) {
    const cmg_catalog *catalog = tile->catalog;
    for (int i = 0; i < catalog->scene->shape_count; i++) {
        shape_lanes *shape = &tile->shapes[i];
        shape->plan = &catalog->plan->shapes[i];
        shape->body = &tile->bodies[catalog->shapes[i].body];
        shape->loose = false;
        memset(shape->shift, 0, sizeof shape->shift);
    }
    for (int body = 0; body < catalog->scene->body_count; body++) {
        tile->bodies[body].column = cmg_pose_column(catalog, tile->poses, body);
        if (tile->bodies[body].column >= 0)
            continue;
        const cmg_pose *fixed = &catalog->scene->bodies[body].pose;
        pose_lanes pose;
        for (int half = 0; half < HALVES; half++) {
            for (int k = 0; k < 3; k++)
                tile->bodies[body].position[k][half] = splat_double(fixed->position[k]);
            for (int i = 0; i < 4; i++)
                pose.precise_quaternion[half][i] = splat_double(fixed->quaternion[i]);
        }
        narrow_pose(&tile->bodies[body], &pose);
        tile->remote |= any_lane(~is_ordinary(&pose));
        place_shapes(tile, body, &pose);
    }
}
