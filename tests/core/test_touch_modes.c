/* The slips and modes of touches. */
#include <string.h>

#include "tests/core/shape_pair.h"

#define STEP 0.01

static const convex_specimen BALL_ON_FLOOR[2] = {{.shape = {.type = CMG_SPHERE, .radius = 0.05}},
                                                 {.shape = {.type = CMG_PLANE}}};

/* A step of turning about a unit axis through a point, and of moving along that axis. */
static cmg_pose screw(vec3 point, vec3 axis, double turning, double speed) {
    vec3 v = times(axis, sin(turning * STEP / 2)), end = plus(point, times(axis, speed * STEP));
    cmg_pose turn = {{end.at[0], end.at[1], end.at[2]},
                     {cos(turning * STEP / 2), v.at[0], v.at[1], v.at[2]}};
    return convex_carry(&turn, &(cmg_pose){{-point.at[0], -point.at[1], -point.at[2]}, {1}});
}

static void assert_motion(cmg_pose motion, double slip, cmg_mode mode) {
    cmg_pose ball = {{0, 0, 0.05}, {0.5, 0.5, -0.5, 0.5}};
    cmg_pose rows[4] = {ball, CMG_IDENTITY_POSE, convex_carry(&motion, &ball), CMG_IDENTITY_POSE};
    pair_touches touch = touches_of(BALL_ON_FLOOR, NULL, rows, 2);
    assert_true(fabs(touch.slip[0] - slip) < 1e-6);
    assert_string_equal(cmg_mode_name(touch.mode[0]), cmg_mode_name(mode));
}

static void each_motion_has_its_mode(void **state) {
    (void)state;
    vec3 foot = vec(0, 0, 0), centre = vec(0, 0, 0.05), y = vec(0, 1, 0), z = vec(0, 0, 1);
    assert_motion(CMG_IDENTITY_POSE, 0, CMG_STICKING);
    assert_motion(screw(foot, y, 0, 0.0049), 0.0049, CMG_STICKING);
    assert_motion(screw(foot, y, 0, 0.0051), 0.0051, CMG_SLIDING);
    assert_motion(screw(foot, z, 0, -0.05), 0, CMG_STICKING);
    assert_motion(screw(foot, z, 0.099, 0), 0, CMG_STICKING);
    assert_motion(screw(foot, z, 0.101, 0), 0, CMG_SLIDING);
    assert_motion(screw(foot, y, 0.099, 0), 0, CMG_STICKING);
    assert_motion(screw(foot, y, 0.101, 0), 0, CMG_ROLLING);
    assert_motion(screw(foot, y, 300, 0), 0, CMG_ROLLING);
    assert_motion(screw(centre, y, 2, 0), 0.1, CMG_SLIDING);
}

/* Whichever sign the quaternion has, and up to half a turn in a row. */
static void the_slip_is_that_of_a_constant_twist(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        vec3 point = vec_from(convex_random_pose(&seed, 0.01).position);
        vec3 axis = unit(vec_from(convex_random_pose(&seed, 1).position));
        double turning = 314 * pow(10, random_between(&seed, i % 2 ? -0.3 : -6, 0));
        double speed = random_between(&seed, 0.1, 1);
        vec3 velocity = plus(times(axis, speed), cross(times(axis, turning), opposite(point)));
        cmg_pose motion = screw(point, axis, turning, speed);
        for (int k = 0; i % 3 == 0 && k < 4; k++)
            motion.quaternion[k] *= -1;
        assert_motion(motion, hypot(velocity.at[0], velocity.at[1]), CMG_SLIDING);
    }
}

static void moving_both_bodies_together_changes_nothing(void **state) {
    (void)state;
    uint64_t seed = 2;
    int modes[CMG_PARTING] = {0};
    for (int i = 0; i < 490; i++) {
        convex_specimen pair[2];
        int a = i % 7;
        convex_random_pair(&seed, CONVEX_ANYWHERE, a + (a >= CMG_PLANE), i / 7 % 8, pair);
        cmg_pose rows[4] = {pair[0].pose, pair[1].pose, [3] = pair[1].pose}, carried[4];
        pair_touches still = touch_of(pair);
        vec3 point = vec(still.point[0][0], still.point[0][1], still.point[0][2]);
        vec3 axis =
            unit(square_to(vec(still.normal[0][0], still.normal[0][1], still.normal[0][2])));
        cmg_pose motion = screw(point, axis, random_below(&seed, 2), 0.1 * random_below(&seed, 2));
        rows[2] = convex_carry(&motion, &rows[0]);
        cmg_pose frames[2] = {convex_random_pose(&seed, 1000), convex_random_pose(&seed, 1000)};
        for (int k = 0; k < 4; k++)
            carried[k] = convex_carry(&frames[k / 2], &rows[k]);
        pair_touches own = touches_of(pair, NULL, rows, 2),
                     other = touches_of(pair, NULL, carried, 2);
        for (int row = 0; row < 2; row++) {
            assert_true(fabsf(own.slip[row] - other.slip[row]) < 1e-5);
            assert_int_equal(own.mode[row], other.mode[row]);
        }
        assert_in_range(own.mode[0], CMG_STICKING, CMG_ROLLING);
        modes[own.mode[0]]++;
    }
    assert_true(modes[CMG_STICKING] > 50 && modes[CMG_SLIDING] > 50 && modes[CMG_ROLLING] > 50);
}

enum { ROWS = 11, TOUCHES = 9 };

typedef struct {
    float point[TOUCHES][3], normal[TOUCHES][3], slip[TOUCHES];
    uint8_t mode[TOUCHES];
} episode_touches;

/* A ball rests, slides, hops, meets an invalid row and slides on. Each call is given only the rows
 * that it needs, so many at a time. */
static episode_touches label_episode(size_t run, const double *time) {
    static const double x[ROWS] = {0, 0, 0, 0, 0.01, 0.01, 0.01, NAN, 0.01, 0.01, 0.03};
    static const int32_t counts[ROWS] = {1, 1, 1, 1, 1, 0, 1, 0, 1, 1, 1};
    static const uint8_t status[ROWS] = {[7] = CMG_ROW_INVALID};
    cmg_pose poses[ROWS][2];
    cmg_shape_pair shapes[ROWS];
    for (int row = 0; row < ROWS; row++) {
        poses[row][0] = (cmg_pose){{x[row], 0, counts[row] ? 0.05 : 0.06}, {1}};
        poses[row][1] = CMG_IDENTITY_POSE;
        shapes[row] = (cmg_shape_pair){0, 1};
    }
    cmg_options options = cmg_default_options();
    cmg_catalog *catalog = pair_catalog(BALL_ON_FLOOR, NULL, &options);
    episode_touches all;
    memset(&all, 0, sizeof all);
    for (size_t first = 0, done = 0; first < ROWS; first += run) {
        size_t end = first + run < ROWS ? first + run : ROWS, start = first - (first == ROWS - 1);
        cmg_touch_rows rows = {&(cmg_poses){poses[start], CMG_FLOAT64, 14, NULL},
                               end + (end < ROWS) - start,
                               status + start,
                               counts + start,
                               shapes,
                               time ? time + start : NULL,
                               20,
                               CMG_DEFAULT_SLIP,
                               NULL,
                               NULL};
        cmg_touches out = {all.point + done, all.normal + done, all.slip + done, all.mode + done};
        cmg_find_touches(catalog, &rows, first - start, end - start, &out);
        for (size_t row = first; row < end; row++)
            done += (size_t)counts[row];
    }
    cmg_catalog_free(catalog);
    return all;
}

static void a_mode_takes_the_next_row_wherever_runs_divide(void **state) {
    (void)state;
    static const uint8_t modes[TOUCHES] = {CMG_STICKING, CMG_STICKING, CMG_STICKING,
                                           CMG_SLIDING,  CMG_PARTING,  CMG_MODE_UNKNOWN,
                                           CMG_STICKING, CMG_SLIDING,  CMG_SLIDING};
    static const float slips[TOUCHES] = {0, 0, 0, 0.2F, 0, NAN, 0, 0.4F, 0.4F};
    episode_touches whole = label_episode(ROWS, NULL);
    assert_memory_equal(whole.mode, modes, sizeof modes);
    assert_memory_equal(whole.slip, slips, sizeof slips);
    for (size_t run = 1; run < ROWS; run++) {
        episode_touches parts = label_episode(run, NULL);
        assert_memory_equal(&parts, &whole, offsetof(episode_touches, mode) + TOUCHES);
    }
}

static void times_that_do_not_rise_give_way_to_the_rate(void **state) {
    (void)state;
    episode_touches timed = label_episode(ROWS, (double[ROWS]){0, 1, 2, 3, 3.5, 5, 6, 7, 8, 9, 9});
    assert_true(timed.slip[3] == 0.02F && timed.slip[7] == 0.4F && timed.slip[8] == 0.4F);
}

static void a_lone_row_has_no_mode(void **state) {
    (void)state;
    cmg_pose row[2] = {{{0, 0, 0.05}, {1}}, CMG_IDENTITY_POSE};
    pair_touches touch = touches_of(BALL_ON_FLOOR, NULL, row, 1);
    assert_true(isnan(touch.slip[0]));
    assert_string_equal(cmg_mode_name(touch.mode[0]), "unknown");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_motion_has_its_mode),
        cmocka_unit_test(the_slip_is_that_of_a_constant_twist),
        cmocka_unit_test(moving_both_bodies_together_changes_nothing),
        cmocka_unit_test(a_mode_takes_the_next_row_wherever_runs_divide),
        cmocka_unit_test(times_that_do_not_rise_give_way_to_the_rate),
        cmocka_unit_test(a_lone_row_has_no_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
