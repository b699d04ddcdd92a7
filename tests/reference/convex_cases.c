#include "tests/reference/convex_cases.h"

#include <math.h>

#include "tests/support/testing.h"

#define GRID 0.125

static double random_size(uint64_t *seed, bool on_grid) {
    if (on_grid)
        return GRID * (1 + random_below(seed, 3));
    return random_below(seed, 4) == 0 ? pow(10, random_between(seed, -3.5, 0))
                                      : random_between(seed, 0.05, 0.5);
}

static double random_nudge(uint64_t *seed) {
    return random_between(seed, -1, 1) * pow(10, random_between(seed, -14, -2));
}

static void normalise(double quaternion[4]) {
    double length = hypot(hypot(quaternion[0], quaternion[1]), hypot(quaternion[2], quaternion[3]));
    for (int i = 0; i < 4; i++)
        quaternion[i] /= length;
}

cmg_pose convex_random_pose(uint64_t *seed, double reach) {
    cmg_pose pose;
    for (int i = 0; i < 3; i++)
        pose.position[i] = random_between(seed, -reach, reach);
    for (int i = 0; i < 4; i++)
        pose.quaternion[i] = random_between(seed, -1, 1);
    normalise(pose.quaternion);
    return pose;
}

static cmg_pose grid_pose(uint64_t *seed) {
    cmg_pose pose = {.quaternion = {1}};
    for (int i = 0; i < 3; i++) {
        pose.position[i] = random_below(seed, 2) ? GRID * (random_below(seed, 9) - 4) : 0;
        pose.quaternion[1 + i] = random_below(seed, 3) ? 0 : 1;
    }
    normalise(pose.quaternion);
    return pose;
}

cmg_pose convex_carry(const cmg_pose *outer, const cmg_pose *inner) {
    cmg_pose pose;
    const double *a = outer->quaternion, *b = inner->quaternion;
    convex_rotate(a, inner->position, pose.position);
    pose.quaternion[0] = a[0] * b[0];
    for (int i = 0; i < 3; i++) {
        int next = 1 + (i + 1) % 3, last = 1 + (i + 2) % 3;
        pose.position[i] += outer->position[i];
        pose.quaternion[0] -= a[1 + i] * b[1 + i];
        pose.quaternion[1 + i] =
            a[0] * b[1 + i] + b[0] * a[1 + i] + a[next] * b[last] - a[last] * b[next];
    }
    return pose;
}

static void random_vertices(uint64_t *seed, bool on_grid, convex_specimen *specimen) {
    static const int dimensions_by_lot[] = {0, 1, 2, 2, 3, 3, 3, 3, 3, 3};
    int dimensions = dimensions_by_lot[random_below(seed, 10)];
    specimen->shape.vertex_count = 1 + dimensions + random_below(seed, 6);
    cmg_pose tilt = on_grid ? (cmg_pose){.quaternion = {1}} : convex_random_pose(seed, 0);
    for (int i = 0; i < specimen->shape.vertex_count; i++) {
        double vertex[3] = {0, 0, 0};
        for (int axis = 0; axis < dimensions; axis++) {
            double share = on_grid ? random_below(seed, 3) - 1 : random_between(seed, -1, 1);
            vertex[axis] = share * specimen->shape.half_extents[axis];
        }
        convex_rotate(tilt.quaternion, vertex, specimen->vertices[i]);
    }
}

static convex_specimen random_specimen(uint64_t *seed, cmg_shape_type type, bool on_grid) {
    convex_specimen specimen = {.shape = {.type = type}};
    specimen.shape.radius = random_size(seed, on_grid);
    specimen.shape.half_length = random_size(seed, on_grid);
    for (int axis = 0; axis < 3; axis++)
        specimen.shape.half_extents[axis] = random_size(seed, on_grid);
    if (type == CMG_CONVEX)
        random_vertices(seed, on_grid, &specimen);
    specimen.pose = on_grid ? grid_pose(seed) : convex_random_pose(seed, 0.25);
    return specimen;
}

static void make_touch(uint64_t *seed, convex_specimen pair[2]) {
    convex_answer answer = convex_reference(&pair[0], &pair[1]);
    double gap = random_below(seed, 3) ? random_nudge(seed) : 0;
    for (int axis = 0; axis < 3; axis++)
        pair[0].pose.position[axis] += (gap - answer.distance) * answer.normal[axis];
}

static void nudge_pose(uint64_t *seed, cmg_pose *pose) {
    for (int i = 0; i < 3; i++) {
        pose->position[i] += random_nudge(seed);
        pose->quaternion[1 + i] += random_nudge(seed);
    }
    normalise(pose->quaternion);
}

void convex_random_pair(uint64_t *seed, convex_kind kind, cmg_shape_type type_a,
                        cmg_shape_type type_b, convex_specimen pair[2]) {
    bool on_grid = kind == CONVEX_ALIGNED || kind == CONVEX_NEARLY_ALIGNED;
    pair[0] = random_specimen(seed, type_a, on_grid);
    pair[1] = random_specimen(seed, type_b, on_grid);
    for (int axis = 0; axis < 3 && (on_grid || kind == CONVEX_CONCENTRIC); axis++)
        pair[1].pose.position[axis] = on_grid ? 0 : pair[0].pose.position[axis];
    if (kind == CONVEX_TOUCHING)
        make_touch(seed, pair);
    if (kind == CONVEX_NEARLY_ALIGNED)
        nudge_pose(seed, &pair[0].pose);
    bool far = random_below(seed, 2);
    cmg_pose both = convex_random_pose(seed, 1000);
    for (int side = 0; side < 2; side++) {
        if (far)
            pair[side].pose = convex_carry(&both, &pair[side].pose);
        pair[side].split = pair[side].shape.type == CMG_BOX && random_below(seed, 4) > 0;
    }
}
