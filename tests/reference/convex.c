/* The signed distance of two convex sets is the most room that any direction leaves between them.
 * The best direction is square to some pair of their parts, so this tries every such pair. A rim
 * has no single direction: there it sweeps a circle of them and narrows in on each peak. For an
 * ellipsoid it sweeps a circle of such circles. */
#include "tests/reference/convex.h"

#include <math.h>
#include <string.h>

enum { MAX_EDGES = CONVEX_REFERENCE_VERTICES * CONVEX_REFERENCE_VERTICES / 2 };
enum { SWEEP_SAMPLES = 90, NARROWING_STEPS = 44 };

typedef struct {
    double x, y, z;
} point;

/* The hull of the points, widened by a disk across the axis or by an ellipsoid. A plane is one
 * point and its axis. */
typedef struct {
    point points[CONVEX_REFERENCE_VERTICES], axes[3];
    int count;
    double disk, radii[3];
    bool plane, box, egg;
} solid;

typedef struct {
    const solid *a, *b;
    double room, rival; /* the most so far, and the most in a clearly different direction */
    point normal;
} contest;

static point mix(point a, double s, point b, double t) {
    return (point){a.x * s + b.x * t, a.y * s + b.y * t, a.z * s + b.z * t};
}

static point from_to(point a, point b) {
    return mix(b, 1, a, -1);
}

static double inner(point a, point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static point outer(point a, point b) {
    return (point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static double length(point a) {
    return sqrt(inner(a, a));
}

static point stretch(point a, double factor) {
    return mix(a, factor, a, 0);
}

static point turn(const double quaternion[4], point v) {
    point axis = {quaternion[1], quaternion[2], quaternion[3]};
    return mix(v, 1, outer(axis, mix(outer(axis, v), 1, v, quaternion[0])), 2);
}

void convex_rotate(const double quaternion[4], const double vector[3], double turned[3]) {
    point result = turn(quaternion, (point){vector[0], vector[1], vector[2]});
    turned[0] = result.x;
    turned[1] = result.y;
    turned[2] = result.z;
}

/* ---- Solids ---- */

/* A face of -1 is the whole box. Corners that are neighbours differ in one bit of their index. */
static void add_box_corners(solid *body, const double half[3], int face) {
    body->box = true;
    for (int i = 0; i < 8; i++)
        if (face < 0 || (i >> (face / 2) & 1) == face % 2)
            body->points[body->count++] = (point){
                i & 1 ? -half[0] : half[0], i & 2 ? -half[1] : half[1], i & 4 ? -half[2] : half[2]};
}

static solid make_solid(const convex_specimen *specimen, int face, point position) {
    const cmg_shape *shape = &specimen->shape;
    solid body = {.plane = shape->type == CMG_PLANE, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    if (shape->type == CMG_BOX) {
        add_box_corners(&body, shape->half_extents, face);
    } else if (shape->type == CMG_RECTANGLE) {
        add_box_corners(&body, (double[]){shape->half_extents[0], shape->half_extents[1], 0}, 4);
    } else if (shape->type == CMG_CONVEX) {
        for (; body.count < shape->vertex_count; body.count++) {
            const double *vertex = specimen->vertices[body.count];
            body.points[body.count] = (point){vertex[0], vertex[1], vertex[2]};
        }
    } else if (shape->type == CMG_CAPSULE || shape->type == CMG_CYLINDER) {
        body.points[body.count++].z = shape->half_length;
        body.points[body.count++].z = -shape->half_length;
        body.disk = shape->type == CMG_CYLINDER ? shape->radius : 0;
    } else {
        body.count = 1;
        body.egg = shape->type == CMG_ELLIPSOID;
        memcpy(body.radii, shape->half_extents, sizeof body.radii);
    }
    for (int i = 0; i < body.count; i++)
        body.points[i] = mix(turn(specimen->pose.quaternion, body.points[i]), 1, position, 1);
    for (int i = 0; i < 3; i++)
        body.axes[i] = turn(specimen->pose.quaternion, body.axes[i]);
    return body;
}

static int list_edges(const solid *body, point starts[MAX_EDGES], point runs[MAX_EDGES]) {
    int count = 0;
    for (int i = 0; i < body->count; i++) {
        for (int j = 0; j < i; j++) {
            if (body->box && ((i ^ j) & ((i ^ j) - 1)) != 0)
                continue;
            starts[count] = body->points[i];
            runs[count++] = from_to(body->points[i], body->points[j]);
        }
    }
    return count;
}

static double extent(const solid *body, point direction) {
    double most = -INFINITY;
    for (int i = 0; i < body->count; i++) {
        double height = inner(body->points[i], direction);
        most = height > most ? height : most;
    }
    if (body->egg)
        return most + length((point){body->radii[0] * inner(direction, body->axes[0]),
                                     body->radii[1] * inner(direction, body->axes[1]),
                                     body->radii[2] * inner(direction, body->axes[2])});
    return body->disk > 0 ? most + body->disk * length(outer(direction, body->axes[2])) : most;
}

/* ---- Directions ---- */

static double room_along(const contest *state, point normal) {
    return -extent(state->a, stretch(normal, -1)) - extent(state->b, normal);
}

static void enter(contest *state, point normal) {
    double room = room_along(state, normal);
    if (length(from_to(normal, state->normal)) * fabs(room) > 1e-6)
        state->rival = fmax(state->rival, fmin(room, state->room));
    if (room > state->room) {
        state->room = room;
        state->normal = normal;
    }
}

static void enter_both_ways(contest *state, point direction) {
    double size = length(direction);
    if (size > 1e-100) {
        enter(state, stretch(direction, 1 / size));
        enter(state, stretch(direction, -1 / size));
    }
}

/* The directions u cos t + v sin t, and the room that each stands for. */
typedef struct {
    point u, v;
    double (*room)(const contest *state, point direction);
    void (*enter)(contest *state, point direction);
} circle;

static point on_circle(const circle *around, double angle) {
    return mix(around->u, cos(angle), around->v, sin(angle));
}

/* Golden-section search. */
static point narrow_in(const contest *state, const circle *around, double low, double high) {
    const double golden = 0.3819660112501051;
    double middle = (low + high) / 2, best = around->room(state, on_circle(around, middle));
    for (int step = 0; step < NARROWING_STEPS; step++) {
        bool upward = high - middle > middle - low;
        double probe = middle + golden * ((upward ? high : low) - middle);
        double room = around->room(state, on_circle(around, probe));
        if (room > best) {
            *(upward ? &low : &high) = middle;
            middle = probe;
            best = room;
        } else {
            *(upward ? &high : &low) = probe;
        }
    }
    return on_circle(around, middle);
}

static void sweep(contest *state, const circle *around) {
    const double step = 2 * M_PI / SWEEP_SAMPLES;
    double rooms[SWEEP_SAMPLES];
    for (int i = 0; i < SWEEP_SAMPLES; i++)
        rooms[i] = around->room(state, on_circle(around, i * step));
    around->enter(state, around->u);
    for (int i = 0; i < SWEEP_SAMPLES; i++) {
        double before = rooms[(i + SWEEP_SAMPLES - 1) % SWEEP_SAMPLES];
        double after = rooms[(i + 1) % SWEEP_SAMPLES];
        if (rooms[i] >= fmax(before, after) && rooms[i] > fmin(before, after) + 1e-10)
            around->enter(state, narrow_in(state, around, (i - 1) * step, (i + 1) * step));
    }
}

static void sweep_square_to(contest *state, point line) {
    if (length(line) < 1e-100)
        return;
    line = stretch(line, 1 / length(line));
    point u = outer(line, fabs(line.x) < 0.5 ? (point){1, 0, 0} : (point){0, 1, 0});
    u = stretch(u, 1 / length(u));
    sweep(state, &(circle){u, outer(line, u), room_along, enter});
}

static double most_room_square_to(const contest *state, point line) {
    contest fresh = {.a = state->a, .b = state->b, .room = -INFINITY};
    sweep_square_to(&fresh, line);
    return fresh.room;
}

/* The faces of `body`, and its edges and vertices against the vertices and rims of `other`. */
static void try_parts(contest *state, const solid *body, const solid *other) {
    point starts[MAX_EDGES], runs[MAX_EDGES];
    int edges = list_edges(body, starts, runs);
    enter_both_ways(state, body->axes[2]);
    for (int e = 0; e < edges; e++) {
        for (int i = 0; i < body->count; i++)
            enter_both_ways(state, outer(runs[e], from_to(starts[e], body->points[i])));
        for (int i = 0; i < other->count; i++) {
            point across = outer(runs[e], from_to(starts[e], other->points[i]));
            enter_both_ways(state, outer(runs[e], across));
        }
        if (other->disk > 0 || other->egg)
            sweep_square_to(state, runs[e]);
    }
    for (int i = 0; other->disk > 0 && i < body->count; i++)
        sweep_square_to(state, outer(other->axes[2], from_to(other->points[0], body->points[i])));
    for (int i = 0; body->egg && i < 3; i++)
        enter_both_ways(state, body->axes[i]);
    if ((body->disk > 0 && other->disk > 0) || body->egg)
        sweep(state, &(circle){body->axes[0], body->axes[1], most_room_square_to, sweep_square_to});
}

/* Round a cylinder's side the rival is no peak of its own, but the winner's neighbour. */
static void try_beside_winner(contest *state, const solid *body) {
    point aside = outer(body->axes[2], state->normal);
    if ((body->disk > 0 || body->egg) && length(aside) > 0.5)
        enter_both_ways(state, mix(state->normal, 1, aside, 0.02));
}

static contest hold_contest(const solid *a, const solid *b) {
    contest state = {.a = a, .b = b, .room = -INFINITY, .rival = -INFINITY};
    if (a->plane || b->plane) {
        enter(&state, b->plane ? b->axes[2] : stretch(a->axes[2], -1));
        return state;
    }
    try_parts(&state, a, b);
    try_parts(&state, b, a);
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            enter_both_ways(&state, from_to(a->points[i], b->points[j]));
    point starts[MAX_EDGES], runs_a[MAX_EDGES], runs_b[MAX_EDGES];
    int edges_a = list_edges(a, starts, runs_a), edges_b = list_edges(b, starts, runs_b);
    for (int i = 0; i < edges_a; i++)
        for (int j = 0; j < edges_b; j++)
            enter_both_ways(&state, outer(runs_a[i], runs_b[j]));
    /* Cores that lie along one line have no parts to give a direction off it. */
    for (int i = 0; i < edges_a + edges_b; i++) {
        point run = i < edges_a ? runs_a[i] : runs_b[i - edges_a];
        enter_both_ways(&state, outer(run, (point){0.3, 0.5, 0.7}));
    }
    try_beside_winner(&state, a);
    try_beside_winner(&state, b);
    return state;
}

/* ---- The gap rule ---- */

static double rounding_radius(const cmg_shape *shape) {
    return shape->type == CMG_SPHERE || shape->type == CMG_CAPSULE ? shape->radius : 0;
}

convex_answer convex_reference(const convex_specimen *a, const convex_specimen *b) {
    const double *at_a = a->pose.position, *at_b = b->pose.position;
    point position = {at_a[0] - at_b[0], at_a[1] - at_b[1], at_a[2] - at_b[2]}, origin = {0, 0, 0};
    solid whole_a = make_solid(a, -1, position), whole_b = make_solid(b, -1, origin);
    contest whole = hold_contest(&whole_a, &whole_b);
    double radii = rounding_radius(&a->shape) + rounding_radius(&b->shape);
    double depth = fmax(-whole.room, 0);
    convex_answer answer = {.distance = whole.room - radii,
                            .normal = {whole.normal.x, whole.normal.y, whole.normal.z},
                            .tied = depth > 0 && whole.room - whole.rival <= 2e-6,
                            .gaps = {whole.room - radii}};
    if (!a->split && !b->split)
        return answer;
    position = mix(position, 1, whole.normal, depth);
    int count_a = a->split ? 6 : 1, count_b = b->split ? 6 : 1;
    for (int i = 0; i < count_a * count_b; i++) {
        solid part_a = make_solid(a, a->split ? i / count_b : -1, position);
        solid part_b = make_solid(b, b->split ? i % count_b : -1, origin);
        answer.gaps[i] = fmax(hold_contest(&part_a, &part_b).room, 0) - depth - radii;
    }
    return answer;
}

double convex_room(const convex_specimen *a, const convex_specimen *b, const double direction[3]) {
    const double *at_a = a->pose.position, *at_b = b->pose.position;
    point position = {at_a[0] - at_b[0], at_a[1] - at_b[1], at_a[2] - at_b[2]}, origin = {0, 0, 0};
    solid whole_a = make_solid(a, -1, position), whole_b = make_solid(b, -1, origin);
    return room_along(&(contest){.a = &whole_a, .b = &whole_b},
                      (point){direction[0], direction[1], direction[2]}) -
           rounding_radius(&a->shape) - rounding_radius(&b->shape);
}

int convex_prisms(const convex_specimen *field, convex_specimen *prisms) {
    static const int corners[6][2] = {{0, 1}, {0, 0}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    const cmg_shape *shape = &field->shape;
    int across = shape->height_columns - 1, down = shape->height_rows - 1;
    for (int i = 0; i < 2 * across * down; i++) {
        prisms[i] = (convex_specimen){.shape = {.type = CMG_CONVEX, .vertex_count = 6},
                                      .pose = field->pose};
        for (int k = 0; k < 6; k++) {
            const int *corner = corners[3 * (i % 2) + k % 3];
            int column = i / 2 % across + corner[0], row = i / 2 / across + corner[1];
            double *vertex = prisms[i].vertices[k];
            vertex[0] = shape->half_extents[0] * (2.0 * column / across - 1);
            vertex[1] = shape->half_extents[1] * (2.0 * row / down - 1);
            vertex[2] = k < 3 ? shape->heights[row * shape->height_columns + column] : -shape->base;
        }
    }
    return 2 * across * down;
}
