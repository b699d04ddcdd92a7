/* Scenes, poses and labels for the tests of the kernels. Nothing here calls a function of libm
 * whose last bit varies, so a seed gives the same input on every processor. */
#ifndef CMG_TESTS_CORE_KERNEL_TESTING_H
#define CMG_TESTS_CORE_KERNEL_TESTING_H

#include "core/catalog.h"
#include "tests/reference/polytope.h"
#include "tests/support/testing.h"

typedef struct {
    cmg_labels labels;
    size_t rows, templates;
} labelled;

/* Fails the test if memory runs out. */
void *zeroed(size_t count, size_t size);

/* A random turn; one by about `angle`, which is small; one that keeps the axes along axes. */
void random_turn(uint64_t *seed, double quaternion[4]);
void small_turn(uint64_t *seed, double angle, double quaternion[4]);
void square_turn(uint64_t *seed, double quaternion[4]);
/* A random turn, and a position within `reach` of the origin on each axis. */
void random_pose(uint64_t *seed, double reach, double pose[7]);
/* Turns the quaternion by `turn`, about the world's axes. */
void apply_turn(const double turn[4], double quaternion[4]);
/* Takes a pose from the frame `outer` to the world. */
void apply_pose(const double outer[7], double pose[7]);
/* Spread evenly over the octaves from low to high. */
double random_scale(uint64_t *seed, double low, double high);

void add_body(cmg_scene *scene, cmg_features features);
void add_shape(cmg_scene *scene, const cmg_shape *shape);
cmg_shape shape_of(const polytope *shape);
/* The reverse, for a shape of the reference's four kinds on a body with this pose. */
polytope polytope_of(const cmg_shape *shape, bool split, const double pose[7]);

/* Bodies of one to five shapes, of the first `types` shape types, with offsets, groups, cutoffs and
 * every level of features. Body 1 is fixed. The pairs are listed in a shuffled order. */
cmg_scene *random_scene(uint64_t *seed, int bodies, int types);
/* Poses [rows, bodies, 7] within `reach` of the origin, which float32 holds exactly. */
double *random_rows(uint64_t *seed, size_t rows, int bodies, double reach);

cmg_catalog *make_catalog(const cmg_scene *scene, double max_gap, cmg_isa isa);
/* Rows that record every body in order, fixed ones too, for scenes of up to 16 bodies. */
cmg_poses all_recorded(const cmg_catalog *catalog, const void *values, cmg_real type);

labelled new_labels(const cmg_catalog *catalog, size_t rows);
labelled label(const cmg_catalog *catalog, cmg_poses poses, size_t rows);
void free_labels(labelled *result);
/* The same bits in `count` rows of each, from the given ones on. */
void assert_same_rows(const labelled *a, size_t row_a, const labelled *b, size_t row_b,
                      size_t count);
/* Unlike cmocka's test, this one is in double, absolute, and fails on NaN. */
void assert_near(double actual, double expected, double tolerance);

#endif
