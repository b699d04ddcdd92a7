/* From the poses of bodies to the axes and bounds of their shapes. */
#include "core/kernels/lanes/bounds.h"

/* Component k, along the world's axes, of a vector of the body's frame. */
CMG_INLINE void rotate(const rotation_lanes *rotation, const double local[3], int k,
                       doubles result[HALVES]) {
    UNROLLED
    for (int half = 0; half < HALVES; half++) {
        const doubles(*axes)[3] = rotation->axes[half];
        result[half] = axes[0][k] * local[0] + axes[1][k] * local[1] + axes[2][k] * local[2];
    }
}

CMG_INLINE void place_shifted(shape_lanes *shape, const rotation_lanes *rotation) {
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

/* For a shape whose frame is its body's. A sphere keeps the world's axes. */
CMG_INLINE void place_unshifted(shape_lanes *shape, const rotation_lanes *rotation) {
    if (shape->plan->type != CMG_SPHERE) {
        UNROLLED
        for (int i = 0; i < 9; i++)
            shape->axes[i / 3][i % 3] =
                narrow(rotation->axes[0][i / 3][i % 3], rotation->axes[1][i / 3][i % 3]);
    }
    bound_shape(shape, shape->body->rough_position);
}

CMG_INLINE void place_simple_body(shape_lanes *shape, const body_lanes *body) {
    if (shape->plan->type == CMG_SPHERE) {
        bound_shape(shape, body->rough_position);
        return;
    }
    rotation_lanes rotation;
    body_rotation(body, &rotation);
    place_unshifted(shape, &rotation);
}

static void place_shape(shape_lanes *shape, const rotation_lanes *rotation) {
    if (!shape->plan->shifted) {
        place_unshifted(shape, rotation);
        return;
    }
    place_shifted(shape, rotation);
    floats centre[3] = {shape_centre(shape, 0), shape_centre(shape, 1), shape_centre(shape, 2)};
    if (!is_plane(shape))
        bound_shape(shape, centre);
}

/* Sets all that placing the shape leaves alone. */
static shape_lanes *load_shape(const tile_lanes *tile, int index) {
    shape_lanes *shape = &tile->shapes[index];
    shape->plan = &tile->catalog->plan->shapes[index];
    shape->body = &tile->bodies[tile->catalog->shapes[index].body];
    shape->loose = false;
    if (shape->plan->shifted)
        return shape;
    memset(shape->shift, 0, sizeof shape->shift);
    UNROLLED
    for (int i = 0; i < 9; i++)
        shape->axes[i / 3][i % 3] = splat(i / 3 == i % 3 ? 1 : 0);
    return shape;
}

void CMG_PER_ISA(cmg_load_shapes)(tile_lanes *tile) {
    for (int i = 0; i < tile->catalog->scene->shape_count; i++)
        load_shape(tile, i);
}

void CMG_PER_ISA(cmg_place_one_shape)(const tile_lanes *tile, int shape,
                                      const rotation_lanes *rotation) {
    place_shape(load_shape(tile, shape), rotation);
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

static void place_body(tile_lanes *tile, int body) {
    const body_lanes *pose = &tile->bodies[body];
    const int *first_shape = tile->catalog->scene->first_shape;
    shape_lanes *shapes = tile->shapes + first_shape[body];
    shape_lanes *end = tile->shapes + first_shape[body + 1];
    rotation_lanes rotation;
    body_rotation(pose, &rotation);
    for (shape_lanes *shape = shapes; shape < end; shape++)
        if (shape->plan->paired)
            place_shape(shape, &rotation);
    if (is_compound(tile, body))
        bound_body(&tile->bodies[body], shapes, end);
}

void CMG_PER_ISA(cmg_place_shapes)(tile_lanes *tile) {
    const cmg_scene *scene = tile->catalog->scene;
    const cmg_body_plan *plans = tile->catalog->plan->bodies;
    for (int i = 0, count = scene->body_count; i < count; i++) {
        body_lanes *body = &tile->bodies[i];
        body->still = !body->moved;
        if (body->still)
            continue;
        body->moved = false;
        if (plans[i].simple)
            place_simple_body(&tile->shapes[scene->first_shape[i]], body);
        else if (plans[i].paired)
            place_body(tile, i);
    }
}
