/* Two shapes' distance straight from core/convex, and their gaps as the labels of a scene. */
#ifndef CMG_TESTS_CORE_SHAPE_PAIR_H
#define CMG_TESTS_CORE_SHAPE_PAIR_H

#include "core/convex/cores.h"
#include "core/near/near.h"
#include "core/touch/touch.h"
#include "tests/reference/convex_cases.h"
#include "tests/support/testing.h"

static inline double pair_tolerance(const convex_specimen pair[2]) {
    for (int side = 0; side < 2; side++)
        if (pair[side].shape.type >= CMG_CYLINDER)
            return 1e-5;
    return 2e-6;
}

/* A specimen may point to vertices of its own, when it has more than the reference can hold. */
static inline const double *specimen_vertices(const convex_specimen *specimen) {
    return specimen->shape.vertices ? specimen->shape.vertices : specimen->vertices[0];
}

/* NULL unless the shape is convex. */
static inline cmg_hull *specimen_hull(const convex_specimen *specimen) {
    if (specimen->shape.type != CMG_CONVEX)
        return NULL;
    cmg_error error;
    cmg_hull *hull =
        cmg_hull_new(specimen_vertices(specimen), specimen->shape.vertex_count, &error);
    assert_non_null(hull);
    return hull;
}

static inline bool has_plane(const convex_specimen pair[2]) {
    return pair[0].shape.type == CMG_PLANE || pair[1].shape.type == CMG_PLANE;
}

/* The signed distance by the search that takes one row at a time. Not for a plane. */
static inline double direct_distance(const convex_specimen pair[2], double cutoff) {
    cmg_hull *hulls[2] = {specimen_hull(&pair[0]), specimen_hull(&pair[1])};
    cmg_cores cores;
    cmg_place_cores(&(cmg_placed_shape){&pair[0].shape, hulls[0], cmg_pose_frame(&pair[0].pose)},
                    &(cmg_placed_shape){&pair[1].shape, hulls[1], cmg_pose_frame(&pair[1].pose)},
                    &cores);
    double radii = cmg_core_radius(&pair[0].shape) + cmg_core_radius(&pair[1].shape);
    double distance = cmg_separate_cores(&cores, cutoff + radii).distance - radii;
    cmg_hull_free(hulls[0]);
    cmg_hull_free(hulls[1]);
    return distance;
}

static inline void add_specimen(cmg_scene *scene, const convex_specimen *specimen,
                                cmg_pose offset) {
    cmg_error error;
    cmg_body body = cmg_default_body(NULL);
    body.features = specimen->split ? CMG_FEATURES_AUTO : CMG_FEATURES_BOUNDARY;
    cmg_shape shape = cmg_default_shape(specimen->shape.type);
    shape.radius = specimen->shape.radius;
    shape.half_length = specimen->shape.half_length;
    for (int axis = 0; axis < 3; axis++)
        shape.half_extents[axis] = specimen->shape.half_extents[axis];
    shape.vertices = specimen_vertices(specimen);
    shape.vertex_count = specimen->shape.vertex_count;
    shape.heights = specimen->shape.heights;
    shape.height_rows = specimen->shape.height_rows;
    shape.height_columns = specimen->shape.height_columns;
    shape.base = specimen->shape.base;
    shape.offset = offset;
    assert_true(cmg_scene_add_body(scene, &body, &error));
    assert_true(cmg_scene_add_shape(scene, &shape, &error));
}

/* The pose of a body whose shape, at `offset` within it, lies at `pose`. */
static inline cmg_pose body_pose(const cmg_pose *pose, const cmg_pose *offset) {
    const double *p = offset->position, *q = offset->quaternion;
    cmg_pose turn_back = {.quaternion = {q[0], -q[1], -q[2], -q[3]}};
    cmg_pose undo = convex_carry(&turn_back, &(cmg_pose){{-p[0], -p[1], -p[2]}, {1, 0, 0, 0}});
    return convex_carry(pose, &undo);
}

/* Two bodies of one shape each. The offsets may be NULL. */
static inline cmg_catalog *pair_catalog(const convex_specimen pair[2], const cmg_pose offsets[2],
                                        const cmg_options *options) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    assert_non_null(scene);
    for (int side = 0; side < 2; side++)
        add_specimen(scene, &pair[side], offsets ? offsets[side] : CMG_IDENTITY_POSE);
    cmg_catalog *catalog = cmg_catalog_new(scene, options, &error);
    assert_non_null(catalog);
    cmg_scene_free(scene);
    return catalog;
}

/* Returns the number of gaps. */
static inline int labelled_gaps(const convex_specimen pair[2], const cmg_pose offsets[2],
                                double max_gap, double *gaps) {
    cmg_error error;
    cmg_pose row[2] = {body_pose(&pair[0].pose, &offsets[0]),
                       body_pose(&pair[1].pose, &offsets[1])};
    cmg_options options = cmg_default_options();
    options.max_gap = max_gap;
    cmg_catalog *catalog = pair_catalog(pair, offsets, &options);
    cmg_scratch *scratch = cmg_scratch_new(catalog, &error);
    assert_non_null(scratch);
    float stored[36];
    cmg_label_rows(catalog, &(cmg_poses){row, CMG_FLOAT64, 14, NULL}, 1, scratch,
                   &(cmg_labels){.gap = stored});
    int count = cmg_template_count(catalog);
    for (int i = 0; i < count; i++)
        gaps[i] = stored[i];
    cmg_scratch_free(scratch);
    cmg_catalog_free(catalog);
    return count;
}

/* The same with no offsets and no max_gap. */
static inline int plain_gaps(const convex_specimen pair[2], double *gaps) {
    return labelled_gaps(pair, (cmg_pose[]){CMG_IDENTITY_POSE, CMG_IDENTITY_POSE}, INFINITY, gaps);
}

/* The signed distance of a point from a shape, by the reference. */
static inline double distance_from(const convex_specimen *specimen, const double point[3]) {
    convex_specimen dot = {.shape = {.type = CMG_SPHERE},
                           .pose = {{point[0], point[1], point[2]}, {1, 0, 0, 0}}};
    convex_specimen whole = *specimen;
    whole.split = false;
    return convex_reference(&dot, &whole).distance;
}

enum { MOST_TOUCH_ROWS = 4 };

typedef struct {
    float point[MOST_TOUCH_ROWS][3], normal[MOST_TOUCH_ROWS][3], slip[MOST_TOUCH_ROWS];
    uint8_t mode[MOST_TOUCH_ROWS];
} pair_touches;

/* The touches of poses [count, 2] at 100 rows a second, in a band so wide that all rows have one.
 */
static inline pair_touches touches_of(const convex_specimen pair[2], const cmg_pose offsets[2],
                                      const cmg_pose *poses, size_t count) {
    cmg_options options = cmg_default_options();
    options.epsilon_on = 100;
    cmg_catalog *catalog = pair_catalog(pair, offsets, &options);
    cmg_error error;
    cmg_poses values = {poses, CMG_FLOAT64, 14, NULL};
    cmg_near_scratch *scratch = cmg_near_scratch_new(&error);
    cmg_near near;
    assert_non_null(scratch);
    assert_true(cmg_label_near(catalog, &values, count, CMG_NEAR_SHAPES, scratch, &near, &error));
    assert_int_equal(near.shape_total, count);
    cmg_touch_rows rows = {.poses = &values,
                           .count = count,
                           .status = near.status,
                           .pair_count = near.shape_count,
                           .shapes = near.shapes,
                           .gaps = near.shape_gaps,
                           .normals = near.shape_normals,
                           .rate = 100,
                           .slip_limit = CMG_DEFAULT_SLIP};
    pair_touches found = {0};
    cmg_find_touches(catalog, &rows, 0, count,
                     &(cmg_touches){found.point, found.normal, found.slip, found.mode});
    cmg_near_scratch_free(scratch);
    cmg_catalog_free(catalog);
    return found;
}

static inline pair_touches touch_of(const convex_specimen pair[2]) {
    return touches_of(pair, NULL, (cmg_pose[]){pair[0].pose, pair[1].pose}, 1);
}

static inline void assert_vector(const float actual[3], double x, double y, double z,
                                 double tolerance) {
    if (!(hypot(hypot(actual[0] - x, actual[1] - y), actual[2] - z) <= tolerance))
        fail_msg("(%.7g, %.7g, %.7g) is not (%g, %g, %g)", actual[0], actual[1], actual[2], x, y,
                 z);
}

#endif
