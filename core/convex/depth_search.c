/* Where very many directions are nearly as shallow as the best (cylinders on almost one axis, a
 * shape in the middle of a round mesh), no polytope of fixed size can prove the depth. This search
 * goes depth first through triangles of directions, so it needs time but hardly any memory. */
#include "core/convex/depth_search.h"

/* Two levels halve a triangle's sides. */
enum { MAX_LEVEL = 60, MAX_SPLITS = 1 << 21, COARSEST_PASS = 1 << 12 };

/* As a fraction of the size, by how much a direction must be shallower to be worth finding. */
#define WORTH_FINDING 2e-7

typedef struct {
    vec3 direction, point; /* a unit direction and its support point, less the ball */
} corner;

/* The side from corner 1 to corner 2 is the one to split. */
typedef struct {
    corner corners[3];
    double bound; /* no direction in it is shallower */
    int level;
} patch;

/* An ellipsoid is some convex shape widened by a ball, whose radius is its sharpest curve's. The
 * ball adds as much along every direction, so bounds are tighter without it. */
static double ball_within(const cmg_core *core) {
    const double *half = core->half.at;
    if (core->kind != CMG_CORE_ELLIPSOID)
        return 0;
    double least = lesser(half[0], lesser(half[1], half[2]));
    return least * least / greater(half[0], greater(half[1], half[2]));
}

typedef struct {
    const cmg_cores *cores;
    double ball; /* of both */
    cmg_depth *best;
} search_state;

static double least_of(vec3 a) {
    return lesser(a.at[0], lesser(a.at[1], a.at[2]));
}

/* The best bound from a blend of two points, given their heights along the three corners. */
static double bound_from_two(vec3 first, vec3 second) {
    double bound = least_of(first);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        double before = first.at[i] - first.at[j], after = second.at[i] - second.at[j];
        if (before * after < 0) {
            vec3 step = times(minus(second, first), before / (before - after));
            bound = greater(bound, least_of(plus(first, step)));
        }
    }
    return bound;
}

/* The bound from the blend of three points that is equally high along all three corners. */
static double bound_from_three(const vec3 heights[3]) {
    vec3 lead[2];
    for (int i = 0; i < 3; i++) {
        lead[0].at[i] = heights[i].at[1] - heights[i].at[0];
        lead[1].at[i] = heights[i].at[2] - heights[i].at[0];
    }
    vec3 weights = absolute(cross(lead[0], lead[1]));
    double total = weights.at[0] + weights.at[1] + weights.at[2];
    return total > 1e-290 ? least_of(from_axes(heights, times(weights, 1 / total))) : -INFINITY;
}

/* A bound along three directions holds between them too, once a negative one is divided by the
 * shortest that a blend of them can be. */
static double with_ball(const search_state *state, const vec3 directions[3], double bound) {
    if (bound >= 0 || state->ball == 0)
        return bound + state->ball;
    double cosine =
        lesser(dot(directions[0], directions[1]),
               lesser(dot(directions[1], directions[2]), dot(directions[2], directions[0])));
    return bound / sqrt((1 + 2 * cosine) / 3) + state->ball;
}

/* Any blend of the support points lies in the difference. If it is at least h >= 0 high along the
 * three corners, it is at least that high along every direction between them. */
static patch make_patch(const search_state *state, corner a, corner b, corner c, int level) {
    vec3 directions[3] = {a.direction, b.direction, c.direction};
    vec3 heights[3] = {onto_axes(directions, a.point), onto_axes(directions, b.point),
                       onto_axes(directions, c.point)};
    double bound = bound_from_three(heights);
    for (int i = 0; i < 3; i++)
        bound = greater(bound, bound_from_two(heights[i], heights[(i + 1) % 3]));
    return (patch){{a, b, c}, with_ball(state, directions, bound), level};
}

static corner make_corner(const search_state *state, vec3 direction) {
    vec3 point = cmg_try_direction(state->cores, direction, state->best);
    return (corner){direction, minus(point, times(direction, state->ball))};
}

/* Tries the normal of the plane through the patch's three points, and returns the bound with that
 * direction's point blended in. This finds a face of the difference exactly, and sees into a narrow
 * band of directions that runs between the corners. */
static double probe(const search_state *state, const patch *whole) {
    const corner *corners = whole->corners;
    vec3 apex = corners[0].point;
    vec3 normal = cross(minus(corners[1].point, apex), minus(corners[2].point, apex));
    double length = norm(normal), bound = -INFINITY;
    if (!(length > 1e-140))
        return bound;
    normal = times(normal, copysign(1 / length, dot(normal, corners[0].direction)));
    vec3 directions[3] = {corners[0].direction, corners[1].direction, corners[2].direction};
    vec3 found = onto_axes(directions, make_corner(state, normal).point);
    for (int i = 0; i < 3; i++)
        bound = greater(bound, bound_from_two(found, onto_axes(directions, corners[i].point)));
    return with_ball(state, directions, bound);
}

static void make_octants(const search_state *state, patch octants[8]) {
    corner poles[3][2];
    for (int axis = 0; axis < 3; axis++) {
        poles[axis][0] = make_corner(state, along_axis(axis, 1));
        poles[axis][1] = make_corner(state, along_axis(axis, -1));
    }
    for (int i = 0; i < 8; i++)
        octants[i] = make_patch(state, poles[2][i / 4], poles[1][i / 2 % 2], poles[0][i % 2], 0);
}

static void search(const search_state *state, double lower, double slack) {
    const cmg_depth *best = state->best;
    patch stack[8 + MAX_LEVEL];
    make_octants(state, stack);
    for (int count = 8, splits = 0; count > 0 && splits < MAX_SPLITS;) {
        patch whole = stack[--count];
        if (greater(whole.bound, lower) >= best->depth - slack || whole.level == MAX_LEVEL)
            continue;
        if (probe(state, &whole) >= best->depth - slack)
            continue;
        splits++;
        const corner *corners = whole.corners;
        vec3 between = unit(plus(corners[1].direction, corners[2].direction));
        corner middle = make_corner(state, between);
        patch left = make_patch(state, middle, corners[0], corners[1], whole.level + 1);
        patch right = make_patch(state, middle, corners[2], corners[0], whole.level + 1);
        bool left_first = left.bound < right.bound;
        stack[count++] = left_first ? right : left;
        stack[count++] = left_first ? left : right;
    }
}

void cmg_search_depth(const cmg_cores *cores, double lower, cmg_depth *best) {
    search_state state = {cores, ball_within(&cores->a) + ball_within(&cores->b), best};
    /* Coarse passes are cheap, and spare the fine one from creeping down a long shallow valley. */
    for (int coarseness = COARSEST_PASS; coarseness >= 1; coarseness /= 16)
        search(&state, lower, coarseness * WORTH_FINDING * cores->size);
}
