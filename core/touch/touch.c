/* All is worked out in the frame of body B, so moving both bodies together changes nothing, and the
 * precision holds far from the world's origin. */
#include "core/touch/touch.h"

#include <string.h>

#include "core/convex/placed.h"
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
    pair_list next;     /* if the neighbour is the next row */
    pair_list previous; /* if its touches are in `out` */
} row_work;

/* What the touches of two bodies share in a row. */
typedef struct {
    int a, b;
    bool repeats,
        stays;         /* both keep every bit of their poses: from the last row; to the neighbour */
    bool placed;       /* the rest is set */
    cmg_frame world;   /* B's */
    cmg_pose relative; /* A's */
    cmg_twist twist;
    cmg_placed_shape shapes[2]; /* the last of each */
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
    bodies->a = a;
    bodies->b = b;
    bodies->repeats = work->previous.count > 0 && keeps_pose(work, a, work->row - 1) &&
                      keeps_pose(work, b, work->row - 1);
    bodies->stays = work->seconds > 0 && keeps_pose(work, a, work->neighbour) &&
                    keeps_pose(work, b, work->neighbour);
    bodies->placed = false;
}

/* A's pose in B's frame, in a valid row. */
static cmg_pose relative_pose(const row_work *work, const body_pair *bodies, size_t row,
                              cmg_pose *of_b) {
    cmg_pose of_a;
    cmg_row_pose(work->catalog, work->rows->poses, row, bodies->a, &of_a);
    cmg_row_pose(work->catalog, work->rows->poses, row, bodies->b, of_b);
    const double *q = of_b->quaternion;
    for (int k = 0; k < 3; k++)
        of_a.position[k] -= of_b->position[k];
    return cmg_compose_poses(&(cmg_pose){.quaternion = {q[0], -q[1], -q[2], -q[3]}}, &of_a);
}

static void place_bodies(const row_work *work, body_pair *bodies) {
    cmg_pose of_b;
    bodies->relative = relative_pose(work, bodies, work->row, &of_b);
    bodies->world = cmg_pose_frame(&of_b);
    bodies->twist = (cmg_twist){0};
    if (work->seconds > 0 && !bodies->stays) {
        /* Toward the row before, this is the twist reversed, which slips and turns as fast. */
        cmg_pose then = relative_pose(work, bodies, work->neighbour, &of_b);
        bodies->twist = cmg_twist_between(&bodies->relative, &then, work->seconds);
    }
    bodies->shapes[0].shape = bodies->shapes[1].shape = NULL;
    bodies->placed = true;
}

static const cmg_placed_shape *place_shape(const cmg_catalog *catalog, body_pair *bodies, int side,
                                           int index) {
    const cmg_shape *shape = &catalog->scene->shapes[index];
    if (bodies->shapes[side].shape != shape) {
        cmg_pose pose = side ? shape->offset : cmg_compose_poses(&bodies->relative, &shape->offset);
        bodies->shapes[side] =
            (cmg_placed_shape){shape, catalog->shapes[index].hull, cmg_pose_frame(&pose)};
    }
    return &bodies->shapes[side];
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
    cmg_spot spot = cmg_find_spot(place_shape(catalog, bodies, 0, pair.a),
                                  place_shape(catalog, bodies, 1, pair.b), catalog->epsilon_on);
    store_vector(out->point[touch], plus(vec_from(bodies->world.origin),
                                         cmg_out_of_frame(&bodies->world, spot.point)));
    store_vector(out->normal[touch], cmg_out_of_frame(&bodies->world, spot.normal));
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
        if (i == 0 || shapes[pair.a].body != bodies.a || shapes[pair.b].body != bodies.b)
            begin_pair(work, shapes[pair.a].body, shapes[pair.b].body, &bodies);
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
    row_work work = {.catalog = catalog, .rows = rows, .out = touches};
    size_t start = 0;
    for (size_t row = 0; row < first; row++)
        start += (size_t)rows->pair_count[row];
    for (work.row = first; work.row < end; work.row++) {
        size_t row = work.row, count = (size_t)rows->pair_count[row];
        pair_list own = {0};
        if (count > 0) {
            own = (pair_list){rows->shapes + start, (int)count, 0};
            bool has_next = row + 1 < rows->count;
            work.neighbour = has_next ? row + 1 : row - (row > 0);
            work.seconds = seconds_between(rows, row, work.neighbour);
            work.next = (pair_list){own.pairs + count, has_next ? rows->pair_count[row + 1] : 0, 0};
            find_in_row(&work, own);
        }
        work.previous = own;
        work.first_touch += count;
        start += count;
    }
}
