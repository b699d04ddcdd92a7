/* The joint tree against 4 x 4 matrices in long double, and across instruction sets. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/kinematics/tree.h"
#include "core/pose.h"
#include "tests/support/testing.h"

enum { LINKS = 24, ROWS = 75, WIDTH = LINKS * 28, POSES = LINKS * 7 };

typedef struct {
    long double at[4][4];
} matrix;

static matrix times(matrix a, matrix b) {
    matrix c = {0};
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            for (int k = 0; k < 4; k++)
                c.at[i][j] += a.at[i][k] * b.at[k][j];
    return c;
}

static matrix shift(const double p[3], long double by) {
    return (matrix){
        {{1, 0, 0, p[0] * by}, {0, 1, 0, p[1] * by}, {0, 0, 1, p[2] * by}, {0, 0, 0, 1}}};
}

/* Rodrigues' formula. */
static matrix turn(const double axis[3], long double angle) {
    long double length = hypotl(hypotl(axis[0], axis[1]), axis[2]);
    matrix m = shift(axis, 0);
    for (int i = 0; length > 0 && i < 3; i++) {
        for (int j = 0; j < 3; j++)
            m.at[i][j] = (i == j) * cosl(angle) +
                         (1 - cosl(angle)) * (axis[i] / length) * (axis[j] / length);
        m.at[i][(i + 1) % 3] -= sinl(angle) * axis[(i + 2) % 3] / length;
        m.at[i][(i + 2) % 3] += sinl(angle) * axis[(i + 1) % 3] / length;
    }
    return m;
}

static matrix of_quaternion(const double q[4]) {
    return turn(q + 1, 2 * atan2l(hypotl(hypotl(q[1], q[2]), q[3]), q[0]));
}

static matrix of_pose(const double position[3], const double quaternion[4]) {
    return times(shift(position, 1), of_quaternion(quaternion));
}

static matrix of_joint(const cmg_joint *joint, const double *values) {
    long double value = (long double)values[0] - joint->reference;
    if (joint->type == CMG_JOINT_FREE)
        return of_pose(values, values + 3);
    if (joint->type == CMG_JOINT_SLIDE)
        return shift(joint->axis, value);
    matrix about = joint->type == CMG_JOINT_BALL ? of_quaternion(values) : turn(joint->axis, value);
    return times(shift(joint->anchor, 1), times(about, shift(joint->anchor, -1)));
}

static matrix of_link(const cmg_tree *tree, const cmg_link *link, const double *row) {
    const cmg_joint *joints = &tree->joints[link->first_joint];
    matrix m = of_pose(link->offset.position, link->offset.quaternion);
    if (link->joint_count > 0 && joints[0].type == CMG_JOINT_FREE)
        m = shift(link->offset.position, 0);
    if (link->place_column >= 0)
        m = of_pose(row + link->place_column, row + link->place_column + 3);
    if (link->keeps_turn)
        m = times(m, of_quaternion(link->offset.quaternion));
    for (int i = 0; i < link->joint_count; i++)
        m = times(m, of_joint(&joints[i], row + joints[i].column));
    return m;
}

static void fill(uint64_t *seed, double *values, int count, double size) {
    for (int i = 0; i < count; i++)
        values[i] = random_between(seed, -size, size);
}

static void fill_quaternion(uint64_t *seed, double q[4]) {
    fill(seed, q, 4, 1);
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    double scale = random_between(seed, 0.91, 1.09) / norm;
    for (int i = 0; i < 4; i++)
        q[i] *= scale;
}

static void add_random_joints(uint64_t *seed, cmg_tree *tree, int column) {
    cmg_error error;
    for (int j = 0, count = random_below(seed, 4); j < count; j++) {
        int type = j == 0 ? random_below(seed, 4) : 1 + random_below(seed, 3);
        cmg_joint joint = cmg_default_joint(NULL, (cmg_joint_type)type);
        fill(seed, joint.axis, 3, 2);
        fill(seed, joint.anchor, 3, random_below(seed, 2));
        fill(seed, &joint.reference, 1, 1);
        joint.column = column + 7 * j;
        assert_true(cmg_tree_add_joint(tree, &joint, &error));
    }
}

/* Bodies are numbered against the links, and a third of them are left out. */
static void make_random_tree(uint64_t *seed, cmg_tree *tree, int columns[LINKS]) {
    cmg_error error;
    for (int i = 0; i < LINKS; i++) {
        cmg_link link = cmg_default_link(NULL);
        link.parent = i - 1 - random_below(seed, i < 3 ? i + 1 : 3);
        link.body = LINKS - 1 - i;
        fill(seed, link.offset.position, 3, 1);
        fill_quaternion(seed, link.offset.quaternion);
        if (random_below(seed, 6) == 0) {
            link.place_column = 28 * i + 21;
            link.keeps_turn = random_below(seed, 2);
        }
        columns[link.body] = random_below(seed, 3) ? 7 * i : -1;
        assert_true(cmg_tree_add_link(tree, &link, &error));
        add_random_joints(seed, tree, 28 * i);
    }
}

static void make_random_row(uint64_t *seed, const cmg_tree *tree, double *row) {
    fill(seed, row, WIDTH, 10);
    for (const cmg_joint *joint = tree->joints; joint < tree->joints + tree->joint_count; joint++)
        if (cmg_joint_width(joint->type) > 1)
            fill_quaternion(seed, row + joint->column + cmg_joint_width(joint->type) - 4);
    for (int i = 0; i < tree->link_count; i++)
        if (tree->links[i].place_column >= 0)
            fill_quaternion(seed, row + tree->links[i].place_column + 3);
}

static void run(const cmg_tree *tree, const int *columns, cmg_isa isa, const double *values,
                size_t rows, double *poses) {
    cmg_error error;
    cmg_poser *poser = cmg_poser_new(tree, columns, isa, &error);
    assert_non_null(poser);
    memset(poses, 0, rows * POSES * sizeof *poses);
    cmg_poser_run(poser, values, WIDTH, rows, poses, POSES);
    cmg_poser_free(poser);
}

static void check_row(const cmg_tree *tree, const int *columns, const double *row,
                      const double *poses) {
    matrix world[LINKS];
    for (int i = 0; i < LINKS; i++) {
        const cmg_link *link = &tree->links[i];
        world[i] = of_link(tree, link, row);
        if (link->parent >= 0)
            world[i] = times(world[link->parent], world[i]);
        const double *pose = &poses[(size_t)7 * i];
        if (columns[link->body] < 0) {
            assert_memory_equal(pose, (double[7]){0}, sizeof(double[7]));
            continue;
        }
        matrix got = of_pose(pose, pose + 3);
        for (int k = 0; k < 12; k++)
            assert_true(fabsl(got.at[k / 4][k % 4] - world[i].at[k / 4][k % 4]) < 1e-11);
    }
}

static void test_random_trees_match_matrices_with_the_same_bits_everywhere(void **state) {
    (void)state;
    static double values[ROWS][WIDTH], poses[ROWS][POSES], again[ROWS][POSES];
    for (uint64_t round = 1; round <= 12; round++) {
        uint64_t seed = round;
        cmg_tree tree = {0}, copy;
        int columns[LINKS];
        cmg_error error;
        make_random_tree(&seed, &tree, columns);
        for (int row = 0; row < ROWS; row++)
            make_random_row(&seed, &tree, values[row]);
        run(&tree, columns, CMG_ISA_BASELINE, values[0], ROWS, poses[0]);
        for (int row = 0; row < ROWS; row++)
            check_row(&tree, columns, values[row], poses[row]);
        assert_true(cmg_tree_copy(&tree, &copy, &error));
        cmg_tree_free(&tree);
        for (int isa = 0; isa < CMG_ISA_COUNT; isa++) {
            if (!cmg_isa_available((cmg_isa)isa))
                continue;
            run(&copy, columns, (cmg_isa)isa, values[3], ROWS - 3, again[0]);
            assert_memory_equal(again, poses[3], (ROWS - 3) * sizeof *poses);
        }
        cmg_tree_free(&copy);
    }
}

static void add_link_with_joint(cmg_tree *tree, int parent, int body, cmg_joint_type type,
                                int column) {
    cmg_error error;
    cmg_link link = cmg_default_link(NULL);
    link.parent = parent;
    link.body = body;
    cmg_joint joint = cmg_default_joint(NULL, type);
    joint.column = column;
    assert_true(cmg_tree_add_link(tree, &link, &error) && cmg_tree_add_joint(tree, &joint, &error));
}

static void test_angles_of_any_size(void **state) {
    (void)state;
    static double values[ROWS][WIDTH], poses[ROWS][POSES];
    cmg_tree tree = {0};
    add_link_with_joint(&tree, -1, 0, CMG_JOINT_HINGE, 0);
    uint64_t seed = 7;
    for (int power = -3; power < 300; power += power < 8 ? 1 : 30) {
        double size = pow(10, power);
        for (int row = 0; row < ROWS; row++)
            values[row][0] = row < 9 ? (row - 4) * M_PI : random_between(&seed, -size, size);
        run(&tree, (int[]){0}, CMG_ISA_BEST, values[0], ROWS, poses[0]);
        for (int row = 0; row < ROWS; row++) {
            double half = values[row][0] / 2, w = poses[row][3], z = poses[row][6];
            double tolerance = fabs(half) < 1e6 ? 1e-15 : fabs(half) * 1e-16;
            assert_true(fabs(w - cos(half)) <= tolerance && fabs(z - sin(half)) <= tolerance);
            assert_true(fabs(w * w + z * z - 1) < 1e-14);
        }
    }
    cmg_tree_free(&tree);
}

static const char *fault_of(const double *values) {
    cmg_pose pose;
    memcpy(pose.position, values, sizeof pose.position);
    memcpy(pose.quaternion, values + 3, sizeof pose.quaternion);
    return cmg_pose_fault(&pose);
}

/* Body 0 is free, bodies 1 and 2 hang from a ball, and the last joint moves no body. */
static void test_an_invalid_row_shows_its_fault_in_the_first_body_that_it_moves(void **state) {
    (void)state;
    static const struct {
        int column;
        double value;
        int body;
        const char *fault;
    } cases[] = {{7, 0.5, 1, "norm"},        {7, 0, 1, "norm"},          {3, 1.11, 0, "norm"},
                 {11, NAN, 2, "not finite"}, {1, INFINITY, 0, "finite"}, {12, NAN, 0, "finite"},
                 {2, 1e13, 0, "is beyond"},  {7, 0.901, -1, NULL},       {11, 1e13, -1, NULL}};
    static double values[ROWS][WIDTH], poses[ROWS][POSES];
    cmg_tree tree = {0};
    add_link_with_joint(&tree, -1, 0, CMG_JOINT_FREE, 0);
    add_link_with_joint(&tree, -1, 1, CMG_JOINT_BALL, 7);
    add_link_with_joint(&tree, 1, 2, CMG_JOINT_HINGE, 11);
    add_link_with_joint(&tree, -1, -1, CMG_JOINT_SLIDE, 12);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        memset(values, 0, sizeof values);
        for (int row = 0; row < ROWS; row++)
            values[row][3] = values[row][7] = 1;
        int spoilt = ROWS - 1 - 9 * (int)i;
        values[spoilt][cases[i].column] = cases[i].value;
        run(&tree, (int[]){0, 7, 14}, CMG_ISA_BEST, values[0], ROWS, poses[0]);
        for (int at = 0; at < 3 * ROWS; at++) {
            const char *fault = fault_of(&poses[at / 3][(size_t)7 * (at % 3)]);
            assert_int_equal(fault != NULL, at / 3 == spoilt && at % 3 == cases[i].body);
            if (fault)
                assert_contains(fault, cases[i].fault);
        }
    }
    cmg_tree_free(&tree);
}

static void test_faulty_links_and_joints_are_refused_by_name(void **state) {
    (void)state;
    cmg_tree tree = {0};
    cmg_error error;
    cmg_link link = cmg_default_link("arm");
    link.parent = 0;
    assert_false(cmg_tree_add_link(&tree, &link, &error));
    assert_contains(error.message, "link arm: its parent");
    add_link_with_joint(&tree, -1, 0, CMG_JOINT_HINGE, 0);
    cmg_joint joint = cmg_default_joint("elbow", CMG_JOINT_HINGE);
    joint.axis[2] = 0;
    assert_false(cmg_tree_add_joint(&tree, &joint, &error));
    assert_contains(error.message, "joint elbow: its axis");
    joint.type = CMG_JOINT_FREE;
    assert_false(cmg_tree_add_joint(&tree, &joint, &error));
    assert_contains(error.message, "must be the first");
    assert_int_equal(tree.joint_count, 1);
    cmg_tree_free(&tree);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_trees_match_matrices_with_the_same_bits_everywhere),
        cmocka_unit_test(test_angles_of_any_size),
        cmocka_unit_test(test_an_invalid_row_shows_its_fault_in_the_first_body_that_it_moves),
        cmocka_unit_test(test_faulty_links_and_joints_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
