/* The depths that have a method of their own, against the searches that serve any two cores. */
#include "core/convex/closed_forms.h"
#include "core/convex/epa.h"
#include "core/convex/round_depth.h"
#include "tests/core/shape_pair.h"

static cmg_cores cores_of(const convex_specimen pair[2], cmg_hull *const hulls[2]) {
    cmg_cores cores;
    cmg_place_cores(&(cmg_placed_shape){&pair[0].shape, hulls[0], cmg_pose_frame(&pair[0].pose)},
                    &(cmg_placed_shape){&pair[1].shape, hulls[1], cmg_pose_frame(&pair[1].pose)},
                    &cores);
    return cores;
}

static double room_along(const cmg_cores *cores, vec3 normal) {
    return dot(cmg_difference_support(cores, opposite(normal)), normal);
}

static cmg_separation searched(const cmg_cores *cores) {
    cmg_simplex simplex;
    cmg_separation apart =
        cmg_gjk(cores, cmg_difference_support(cores, vec(0, 0, 1)), INFINITY, &simplex);
    return apart.distance > 0 ? apart : cmg_epa(cores, &simplex);
}

static void a_sunk_cylinder_is_as_deep_as_a_search_finds(void **state) {
    (void)state;
    int on_rims = 0;
    for (int i = 0; i < 6000; i++) {
        uint64_t seed = (uint64_t)i;
        convex_specimen pair[2];
        convex_kind kind = i % 5 == CONVEX_TOUCHING ? CONVEX_ANYWHERE : i % 5;
        convex_random_pair(&seed, kind, CMG_CYLINDER, i % 7 ? CMG_BOX : CMG_RECTANGLE, pair);
        cmg_cores cores = cores_of(pair, (cmg_hull *[]){NULL, NULL});
        cmg_separation expected = searched(&cores), found;
        if (i % 2) { /* Just sunk, or just clear. */
            double gap = random_between(&seed, -1, 0.3) * pow(10, random_between(&seed, -5, -1));
            cores.centre = plus(cores.centre, times(expected.normal, gap - expected.distance));
            expected = searched(&cores);
        }
        double tolerance = 3e-7 * cores.size;
        if (!cmg_sink_cylinder(&cores, &found)) {
            assert_true(expected.distance > -tolerance);
            continue;
        }
        assert_true(fabs(room_along(&cores, found.normal) - found.distance) < 1e-9 * cores.size);
        if (!(found.distance > expected.distance - CMG_SETTLE * cores.size &&
              found.distance < expected.distance + tolerance))
            fail_msg("seed %d: %.12g, not %.12g", i, found.distance, expected.distance);
        double along = fabs(dot(found.normal, cores.axes[2]));
        on_rims += along > 1e-3 && along < 0.999 &&
                   fabs(found.normal.at[greatest_axis(absolute(found.normal))]) < 0.999;
    }
    assert_true(on_rims > 300);
}

enum { RINGS = 14, SPOKES = 24, VERTICES = RINGS * SPOKES };

/* Random points, an even spiral, or a globe, whose faces have four corners and whose poles are
 * repeated. */
static convex_specimen ball(uint64_t *seed, int style, double vertices[VERTICES][3]) {
    for (int i = 0; i < VERTICES; i++) {
        int ring = i / SPOKES;
        double z = style == 0   ? random_between(seed, -1, 1)
                   : style == 1 ? 1 - (2.0 * i + 1) / VERTICES
                                : cos(M_PI * ring / (RINGS - 1));
        double angle = style == 2 ? 2 * M_PI * (i % SPOKES) / SPOKES : 2.399963 * i;
        vertices[i][0] = 0.01 + 0.05 * sqrt(1 - z * z) * cos(angle);
        vertices[i][1] = 0.05 * sqrt(1 - z * z) * sin(angle);
        vertices[i][2] = 0.05 * z;
    }
    return (convex_specimen){
        .shape = {.type = CMG_CONVEX, .vertices = vertices[0], .vertex_count = VERTICES}};
}

static void round_hulls_are_as_deep_as_a_search_finds(void **state) {
    (void)state;
    static const cmg_shape others[] = {{.type = CMG_SPHERE, .radius = 0.01},
                                       {.type = CMG_CAPSULE, .radius = 0.01, .half_length = 0.002},
                                       {.type = CMG_BOX, .half_extents = {0.001, 0.002, 0.02}}};
    static double vertices[2][VERTICES][3];
    uint64_t seed = 1;
    for (int i = 0; i < 144; i++) {
        int own = i / 18 % 2, style = i / 3 % 6;
        convex_specimen pair[2];
        pair[own] = ball(&seed, i % 3, vertices[0]);
        pair[!own] = style < 3 ? ball(&seed, style, vertices[1])
                               : (convex_specimen){.shape = others[style - 3]};
        cmg_hull *hulls[2];
        for (int side = 0; side < 2; side++) {
            pair[side].pose = i < 36 ? CMG_IDENTITY_POSE : convex_random_pose(&seed, 0);
            hulls[side] = specimen_hull(&pair[side]);
        }
        cmg_cores cores = cores_of(pair, hulls);
        cores.centre = vec_from(convex_random_pose(&seed, i < 72    ? 0
                                                          : i < 108 ? 1e-3
                                                                    : 0.02)
                                    .position);
        cmg_depth found = {.depth = INFINITY}, expected = found;
        assert_true(cmg_find_round_depth(&cores, &found));
        cmg_search_depth(&cores, 0, &expected);
        assert_true(fabs(room_along(&cores, opposite(found.direction)) + found.depth) < 1e-15);
        if (!(fabs(found.depth - expected.depth) < 3e-7 * cores.size))
            fail_msg("case %d: %.12g, not %.12g", i, found.depth, expected.depth);
        cmg_hull_free(hulls[0]);
        cmg_hull_free(hulls[1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sunk_cylinder_is_as_deep_as_a_search_finds),
        cmocka_unit_test(round_hulls_are_as_deep_as_a_search_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
