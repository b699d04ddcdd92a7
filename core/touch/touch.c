/* All is worked out in the frame of body B, so moving both bodies together changes nothing, and the
 * precision holds far from the world's origin. Here B is the body that comes first in the scene, so
 * that no bit depends on which way round a catalog lists the two. */
#include "core/touch/touch.h"

#include <string.h>

#include "core/row_pose.h"
#include "core/touch/spot.h"
#include "core/touch/twist.h"

/* In rad/s, where turning starts. */
#define TURNING 0.1

const char *cmg_mode_name(int mode) {
    static const char *const names[] = {"sticking", "sliding", "rolling", "parting"};
    return mode >= CMG_STICKING && mode <= CMG_PARTING ? names[mode] : "unknown";
}

/* A row's pairs of shapes. */
typedef struct {
    const cmg_shape_pair *pairs;
    int count, cursor;
} pair_list;

/* Rows mostly list the same pairs in the same order, so a search starts after the last find. */
static int find_pair(pair_list *list, cmg_shape_pair pair) {
    for (int tried = 0, i = list->cursor; tried < list->count; tried++, i++) {
        i = i < list->count ? i : 0;
        if (list->pairs[i].a == pair.a && list->pairs[i].b == pair.b) {
            list->cursor = i + 1;
            return i;
        }
    }
    return -1;
}

typedef struct {
    const cmg_catalog *catalog;
    const cmg_touch_rows *rows;
    const cmg_touches *out;
    size_t row, neighbour;
    double seconds;     /* between the two; 0 with no valid neighbour */
    size_t first_touch; /* of this row, in `out` */
    size_t first_pair;  /* of this row, in `rows` */
    cmg_facets *facets;
    pair_list next;     /* if the neighbour is the next row */
    pair_list previous; /* if its touches are in `out` */
} row_work;

/* What the touches of two bodies share in a row. */
typedef struct {
    int a, b;
    bool swapped; /* the lists have them the other way round */
    /* Whether both keep every bit of their poses from the last row, and to the neighbour. */
    bool repeats, stays;
    bool placed;        /* the rest is set */
    cmg_place world;    /* B's */
    cmg_place relative; /* A's */
    cmg_twist twist;
    cmg_touching_shape shapes[2]; /* the last of each */
} body_pair;

static bool keeps_pose(const row_work *work, int body, size_t other_row) {
    const cmg_poses *poses = work->rows->poses;
    int column = cmg_pose_column(work->catalog, poses, body);
    if (column < 0)
        return true;
    size_t own = work->row * poses->row_length + (size_t)column;
    size_t other = other_row * poses->row_length + (size_t)column;
    const unsigned char *bytes = poses->values;
    if (poses->type == CMG_FLOAT32)
        return memcmp(bytes + own * sizeof(float), bytes + other * sizeof(float),
                      sizeof(float[7])) == 0;
    return memcmp(bytes + own * sizeof(double), bytes + other * sizeof(double),
                  sizeof(double[7])) == 0;
}

static void begin_pair(const row_work *work, int a, int b, body_pair *bodies) {
    bodies->swapped = a < b;
    bodies->a = a < b ? b : a;
    bodies->b = a < b ? a : b;
    bodies->repeats = work->previous.count > 0 && keeps_pose(work, a, work->row - 1) &&
                      keeps_pose(work, b, work->row - 1);
    bodies->stays = work->seconds > 0 && keeps_pose(work, a, work->neighbour) &&
                    keeps_pose(work, b, work->neighbour);
    bodies->placed = false;
}

/* Of a valid row. The quaternion is not normalised. */
static inline cmg_pose recorded_pose(const row_work *work, int body, size_t row) {
    const cmg_poses *poses = work->rows->poses;
    int column = cmg_pose_column(work->catalog, poses, body);
    if (column < 0)
        return work->catalog->scene->bodies[body].pose;
    size_t start = row * poses->row_length + (size_t)column;
    if (poses->type == CMG_FLOAT32) {
        const float *at = (const float *)poses->values + start;
        return (cmg_pose){{at[0], at[1], at[2]}, {at[3], at[4], at[5], at[6]}};
    }
    const double *at = (const double *)poses->values + start;
    return (cmg_pose){{at[0], at[1], at[2]}, {at[3], at[4], at[5], at[6]}};
}

/* For a quaternion of any norm. */
static inline cmg_place place_of(const cmg_pose *pose) {
    const double *q = pose->quaternion;
    double w = q[0], x = q[1], y = q[2], z = q[3], scale = 2 / ((w * w + x * x) + (y * y + z * z));
    return (cmg_place){
        vec_from(pose->position),
        {vec(1 - (y * y + z * z) * scale, (x * y + w * z) * scale, (x * z - w * y) * scale),
         vec((x * y - w * z) * scale, 1 - (x * x + z * z) * scale, (y * z + w * x) * scale),
         vec((x * z + w * y) * scale, (y * z - w * x) * scale, 1 - (x * x + y * y) * scale)}};
}

/* A's pose in B's frame, in a valid row. The quaternion is not normalised. */
static inline cmg_pose relative_pose(const row_work *work, const body_pair *bodies, size_t row,
                                     cmg_place *world) {
    cmg_pose a = recorded_pose(work, bodies->a, row), b = recorded_pose(work, bodies->b, row);
    *world = place_of(&b);
    vec3 at = onto_axes(world->axes, minus(vec_from(a.position), world->origin));
    vec3 of_a = vec_from(a.quaternion + 1), of_b = vec_from(b.quaternion + 1);
    double w = a.quaternion[0] * b.quaternion[0] + dot(of_a, of_b);
    vec3 v =
        plus(minus(times(of_a, b.quaternion[0]), times(of_b, a.quaternion[0])), cross(of_a, of_b));
    return (cmg_pose){{at.at[0], at.at[1], at.at[2]}, {w, v.at[0], v.at[1], v.at[2]}};
}

static void place_bodies(const row_work *work, body_pair *bodies) {
    cmg_pose now = relative_pose(work, bodies, work->row, &bodies->world);
    bodies->relative = place_of(&now);
    bodies->twist = (cmg_twist){0};
    if (work->seconds > 0 && !bodies->stays) {
        /* Toward the row before, this is the twist reversed, which slips and turns as fast. */
        cmg_place later;
        cmg_pose then = relative_pose(work, bodies, work->neighbour, &later);
        bodies->twist = cmg_twist_between(&now, &then, work->seconds);
    }
    bodies->shapes[0].shape = bodies->shapes[1].shape = NULL;
    bodies->placed = true;
}

static inline const cmg_touching_shape *place_shape(const cmg_catalog *catalog, body_pair *bodies,
                                                    int side, int index) {
    cmg_touching_shape *placed = &bodies->shapes[side];
    if (placed->shape == &catalog->scene->shapes[index])
        return placed;
    placed->shape = &catalog->scene->shapes[index];
    placed->plan = &catalog->plan->shapes[index];
    const cmg_frame *offset = &placed->plan->offset;
    const cmg_place *body = &bodies->relative;
    vec3 origin = vec_from(offset->origin);
    placed->place.origin = side ? origin : plus(body->origin, from_axes(body->axes, origin));
    for (int k = 0; k < 3; k++) {
        vec3 axis = cmg_frame_axis(offset, k);
        placed->place.axes[k] = side ? axis : from_axes(body->axes, axis);
    }
    return placed;
}

static void store_vector(float target[3], vec3 value) {
    for (int k = 0; k < 3; k++)
        target[k] = (float)value.at[k] + 0.0F;
}

static void measure(const row_work *work, body_pair *bodies, cmg_shape_pair pair, size_t touch) {
    const cmg_catalog *catalog = work->catalog;
    const cmg_touches *out = work->out;
    if (!bodies->placed)
        place_bodies(work, bodies);
    const cmg_place *world = &bodies->world;
    double sign = bodies->swapped ? -1 : 1;
    if (bodies->swapped)
        pair = (cmg_shape_pair){pair.b, pair.a};
    cmg_spot_search search = {.limit = catalog->epsilon_on, .facets = work->facets};
    if (work->rows->normals) {
        size_t index = work->first_pair + (touch - work->first_touch);
        const float *known = work->rows->normals[index];
        search.normal = onto_axes(world->axes, times(vec(known[0], known[1], known[2]), sign));
        search.gap = work->rows->gaps[index];
    }
    cmg_spot spot = cmg_find_spot(place_shape(catalog, bodies, 0, pair.a),
                                  place_shape(catalog, bodies, 1, pair.b), search);
    store_vector(out->point[touch], plus(world->origin, from_axes(world->axes, spot.point)));
    store_vector(out->normal[touch], times(from_axes(world->axes, spot.normal), sign));
    vec3 turning = bodies->twist.turning, tipping = cross(turning, spot.normal);
    float slip = (float)norm(cross(cmg_velocity_at(&bodies->twist, spot.point), spot.normal));
    bool slides = slip > work->rows->slip_limit || fabs(dot(turning, spot.normal)) >= TURNING;
    out->slip[touch] = slip;
    out->mode[touch] = slides                                       ? CMG_SLIDING
                       : dot(tipping, tipping) >= TURNING * TURNING ? CMG_ROLLING
                                                                    : CMG_STICKING;
}

/* Bodies at rest touch as they did in the row before. This gives the bits that measuring would. */
static bool repeat(row_work *work, const body_pair *bodies, cmg_shape_pair pair, size_t touch) {
    int found = bodies->repeats && bodies->stays ? find_pair(&work->previous, pair) : -1;
    if (found < 0)
        return false;
    const cmg_touches *out = work->out;
    size_t earlier = work->first_touch - (size_t)work->previous.count + (size_t)found;
    memcpy(out->point[touch], out->point[earlier], sizeof *out->point);
    memcpy(out->normal[touch], out->normal[earlier], sizeof *out->normal);
    out->slip[touch] = 0;
    out->mode[touch] = CMG_STICKING;
    return true;
}

static void find_in_row(row_work *work, pair_list own) {
    const cmg_catalog_shape *shapes = work->catalog->shapes;
    body_pair bodies;
    for (int i = 0; i < own.count; i++) {
        cmg_shape_pair pair = own.pairs[i];
        size_t touch = work->first_touch + (size_t)i;
        int a = shapes[pair.a].body, b = shapes[pair.b].body;
        if (i == 0 || a != shapes[own.pairs[i - 1].a].body || b != shapes[own.pairs[i - 1].b].body)
            begin_pair(work, a, b, &bodies);
        if (!repeat(work, &bodies, pair, touch))
            measure(work, &bodies, pair, touch);
        if (work->seconds == 0) {
            work->out->slip[touch] = NAN;
            work->out->mode[touch] = CMG_MODE_UNKNOWN;
        } else if (work->neighbour > work->row && find_pair(&work->next, pair) < 0) {
            work->out->mode[touch] = CMG_PARTING;
        }
    }
}

static double seconds_between(const cmg_touch_rows *rows, size_t row, size_t neighbour) {
    if (neighbour == row || rows->status[neighbour] & CMG_ROW_INVALID)
        return 0;
    size_t earlier = row < neighbour ? row : neighbour;
    double step = rows->time ? rows->time[earlier + 1] - rows->time[earlier] : 0;
    return step > 0 && isfinite(step) ? step : 1 / rows->rate;
}

void cmg_find_touches(const cmg_catalog *catalog, const cmg_touch_rows *rows, size_t first,
                      size_t end, const cmg_touches *touches) {
    cmg_facets facets;
    cmg_forget_facets(&facets);
    row_work work = {.catalog = catalog, .rows = rows, .out = touches, .facets = &facets};
    for (size_t row = 0; row < first; row++)
        work.first_pair += (size_t)rows->pair_count[row];
    for (work.row = first; work.row < end; work.row++) {
        size_t row = work.row, count = (size_t)rows->pair_count[row];
        pair_list own = {0};
        if (count > 0) {
            own = (pair_list){rows->shapes + work.first_pair, (int)count, 0};
            bool has_next = row + 1 < rows->count;
            work.neighbour = has_next ? row + 1 : row - (row > 0);
            work.seconds = seconds_between(rows, row, work.neighbour);
            work.next = (pair_list){own.pairs + count, has_next ? rows->pair_count[row + 1] : 0, 0};
            find_in_row(&work, own);
        }
        work.previous = own;
        work.first_touch += count;
        work.first_pair += count;
    }
}
