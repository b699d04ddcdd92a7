#include "tests/core/kernel_testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

static void normalize(double q[4]) {
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++)
        q[i] /= norm;
}

void random_turn(uint64_t *seed, double quaternion[4]) {
    for (int i = 0; i < 4; i++)
        quaternion[i] = random_between(seed, -1, 1);
    normalize(quaternion);
}

void small_turn(uint64_t *seed, double angle, double quaternion[4]) {
    int only_axis = random_below(seed, 6);
    quaternion[0] = 1;
    for (int k = 0; k < 3; k++)
        quaternion[1 + k] =
            only_axis < 3 && only_axis != k ? 0 : random_between(seed, -angle, angle) / 2;
    normalize(quaternion);
}

void square_turn(uint64_t *seed, double quaternion[4]) {
    memcpy(quaternion, (double[4]){1, 0, 0, 0}, 4 * sizeof(double));
    for (int turns = random_below(seed, 5); turns > 0; turns--) {
        double quarter[4] = {1, 0, 0, 0};
        quarter[1 + random_below(seed, 3)] = 1;
        apply_turn(quarter, quaternion);
    }
    normalize(quaternion);
}

void random_pose(uint64_t *seed, double reach, double pose[7]) {
    for (int k = 0; k < 3; k++)
        pose[k] = random_between(seed, -reach, reach);
    random_turn(seed, pose + 3);
}

void apply_turn(const double turn[4], double quaternion[4]) {
    double product[4] = {turn[0] * quaternion[0]};
    for (int k = 1; k <= 3; k++) {
        int i = k % 3 + 1, j = i % 3 + 1;
        product[0] -= turn[k] * quaternion[k];
        product[k] = turn[0] * quaternion[k] + turn[k] * quaternion[0] +
                     (turn[i] * quaternion[j] - turn[j] * quaternion[i]);
    }
    memcpy(quaternion, product, sizeof product);
}

void apply_pose(const double outer[7], double pose[7]) {
    polytope_transform(outer, pose, pose);
    apply_turn(outer + 3, pose + 3);
}

double random_scale(uint64_t *seed, double low, double high) {
    double value = ldexp(high, -random_below(seed, ilogb(high / low) + 1));
    return fmax(low, value * random_between(seed, 0.5, 1));
}

void add_body(cmg_scene *scene, cmg_features features) {
    cmg_error error;
    cmg_body body = cmg_default_body(NULL);
    body.features = features;
    if (!cmg_scene_add_body(scene, &body, &error))
        fail_msg("%s", error.message);
}

void add_shape(cmg_scene *scene, const cmg_shape *shape) {
    cmg_error error;
    if (!cmg_scene_add_shape(scene, shape, &error))
        fail_msg("%s", error.message);
}

static cmg_pose pose_of(const double values[7]) {
    return (cmg_pose){{values[0], values[1], values[2]},
                      {values[3], values[4], values[5], values[6]}};
}

cmg_shape shape_of(const polytope *shape) {
    static const cmg_shape_type types[] = {CMG_SPHERE, CMG_BOX, CMG_RECTANGLE, CMG_PLANE};
    cmg_shape result = cmg_default_shape(types[shape->kind]);
    result.radius = shape->size[0];
    memcpy(result.half_extents, shape->size, sizeof shape->size);
    result.offset = pose_of(shape->offset);
    return result;
}

polytope polytope_of(const cmg_shape *shape, bool split, const double pose[7]) {
    static const polytope_kind kinds[CMG_SHAPE_TYPE_COUNT] = {[CMG_SPHERE] = POLYTOPE_SPHERE,
                                                              [CMG_BOX] = POLYTOPE_BOX,
                                                              [CMG_RECTANGLE] = POLYTOPE_RECTANGLE,
                                                              [CMG_PLANE] = POLYTOPE_PLANE};
    polytope result = {.kind = kinds[shape->type], .split = split};
    memcpy(result.size, shape->half_extents, sizeof result.size);
    if (shape->type == CMG_SPHERE)
        result.size[0] = shape->radius;
    memcpy(result.pose, pose, sizeof result.pose);
    memcpy(result.offset, shape->offset.position, 3 * sizeof(double));
    memcpy(result.offset + 3, shape->offset.quaternion, 4 * sizeof(double));
    return result;
}

static void add_random_shape(uint64_t *seed, cmg_scene *scene, int types, bool plain) {
    enum { FEW_VERTICES = 9, VERTICES = 101 };
    double vertices[3 * VERTICES], offset[7];
    cmg_shape shape = cmg_default_shape((cmg_shape_type)random_below(seed, types));
    if (cmg_is_ground(&shape) && (plain || random_below(seed, 2)))
        shape.type = CMG_BOX;
    shape.radius = random_between(seed, 0.02, 0.1);
    shape.half_length = random_between(seed, 0.02, 0.1);
    for (int k = 0; k < 3; k++)
        shape.half_extents[k] = random_between(seed, 0.01, 0.15);
    /* A large hull lies on a grid, so that many of its vertices tie. */
    int count = random_below(seed, 2) ? FEW_VERTICES : VERTICES;
    for (int i = 0; i < 3 * count; i++)
        vertices[i] = count == VERTICES ? (random_below(seed, 7) - 2) / 32.0
                                        : random_between(seed, -0.05, 0.15);
    shape.vertices = shape.type == CMG_CONVEX ? vertices : NULL;
    shape.vertex_count = shape.type == CMG_CONVEX ? count : 0;
    shape.heights = vertices;
    shape.height_rows = shape.height_columns = 4;
    shape.base = 0.07;
    random_pose(seed, 0.15, offset);
    if (random_below(seed, 3))
        shape.offset = pose_of(offset);
    shape.has_cutoff = random_below(seed, 4) == 0;
    shape.cutoff = random_between(seed, 0.0005, 0.05);
    if (!plain) {
        shape.group = random_below(seed, 4) ? 1 : random_below(seed, 5) - 2;
        shape.collide = random_below(seed, 8) != 0;
    }
    add_shape(scene, &shape);
}

cmg_scene *random_scene(uint64_t *seed, int bodies, int types) {
    cmg_error error;
    cmg_scene *scene = cmg_scene_new(&error);
    for (int body = 0; body < bodies; body++) {
        add_body(scene, (cmg_features)random_below(seed, 4));
        int shapes = random_below(seed, 2) ? 1 : 2 + random_below(seed, 4);
        /* A plain first shape lets every two bodies meet. */
        for (int i = 0; i < shapes; i++)
            add_random_shape(seed, scene, types, i == 0);
    }
    double fixed[7];
    random_pose(seed, 0.1, fixed);
    scene->bodies[1].fixed = true;
    scene->bodies[1].pose = pose_of(fixed);
    for (int step = bodies - 1; step > 0; step--) {
        for (int a = 0, b = step; b < bodies; a++, b++) {
            bool exchanged = random_below(seed, 2);
            assert_true(cmg_scene_add_pair_of(scene, exchanged ? b : a, exchanged ? a : b, &error));
        }
    }
    return scene;
}

double *random_rows(uint64_t *seed, size_t rows, int bodies, double reach) {
    size_t poses = rows * (size_t)bodies;
    double *values = zeroed(7 * poses, sizeof *values);
    for (size_t i = 0; i < poses; i++) {
        random_pose(seed, reach, values + 7 * i);
        if (random_below(seed, 3) == 0)
            square_turn(seed, values + 7 * i + 3);
    }
    for (size_t i = 0; i < 7 * poses; i++)
        values[i] = (float)values[i];
    return values;
}

cmg_catalog *make_catalog(const cmg_scene *scene, double max_gap, cmg_isa isa) {
    cmg_error error;
    cmg_options options = cmg_default_options();
    options.max_gap = max_gap;
    options.isa = isa;
    cmg_catalog *catalog = cmg_catalog_new(scene, &options, &error);
    if (!catalog)
        fail_msg("%s", error.message);
    return catalog;
}

cmg_poses all_recorded(const cmg_catalog *catalog, const void *values, cmg_real type) {
    static const int columns[] = {0, 7, 14, 21, 28, 35, 42, 49, 56, 63, 70, 77, 84, 91, 98, 105};
    assert_true(catalog->scene->body_count <= 16);
    return (cmg_poses){values, type, 7 * (size_t)catalog->scene->body_count, columns};
}

labelled new_labels(const cmg_catalog *catalog, size_t rows) {
    size_t templates = (size_t)catalog->template_count;
    cmg_labels labels = {zeroed(rows * templates, sizeof(float)), zeroed(rows * templates, 1),
                         zeroed(rows, 1), zeroed(rows, sizeof(int32_t))};
    memset(labels.band, 0xff, rows * templates);
    memset(labels.status, 0xff, rows);
    return (labelled){labels, rows, templates};
}

labelled label(const cmg_catalog *catalog, cmg_poses poses, size_t rows) {
    cmg_error error;
    labelled result = new_labels(catalog, rows);
    cmg_scratch *scratch = cmg_scratch_new(catalog, &error);
    assert_non_null(scratch);
    cmg_label_rows(catalog, &poses, rows, scratch, &result.labels);
    cmg_scratch_free(scratch);
    return result;
}

void free_labels(labelled *result) {
    free(result->labels.gap);
    free(result->labels.band);
    free(result->labels.status);
    free(result->labels.candidate_count);
}

void assert_same_rows(const labelled *a, size_t row_a, const labelled *b, size_t row_b,
                      size_t count) {
    size_t width = a->templates;
    const cmg_labels *x = &a->labels, *y = &b->labels;
    assert_int_equal(width, b->templates);
    assert_memory_equal(x->gap + row_a * width, y->gap + row_b * width,
                        count * width * sizeof(float));
    assert_memory_equal(x->band + row_a * width, y->band + row_b * width, count * width);
    assert_memory_equal(x->status + row_a, y->status + row_b, count);
    assert_memory_equal(x->candidate_count + row_a, y->candidate_count + row_b,
                        count * sizeof(int32_t));
}

void assert_near(double actual, double expected, double tolerance) {
    if (!(actual == expected || fabs(actual - expected) <= tolerance))
        fail_msg("%.9g is not within %g of %.9g", actual, tolerance, expected);
}
