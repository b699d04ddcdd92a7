#include "io/check/sample.h"

#include <stdlib.h>

#include "core/row_pose.h"

/* A stretch is read whole and thinned, since reading one row of a compressed chunk costs as much as
 * reading them all. */
enum { STRETCH_ROWS = 1024, STRETCH_EPISODES = 4, STRETCH_POSES = 65536 };

typedef struct {
    cmg_dataset *dataset;
    cmg_sample *sample;
    cmg_reader *reader;
    int64_t stretch_rows; /* that are read */
    int64_t stride;       /* between the rows that are kept */
    int64_t rows_read;
    bool *scene_seen;
    int scenes_left;
} sampler;

/* The kept rows of one run. */
typedef struct {
    size_t bodies, rows;
    cmg_pose *poses, *turned, *rechosen;
    bool *recorded;
    int *columns;
    cmg_quaternion_order *orders;
} batch;

static bool start_batch(batch *kept, const cmg_run *run, size_t rows, cmg_error *error) {
    size_t bodies = (size_t)run->catalog->scene->body_count;
    *kept = (batch){bodies,
                    0,
                    cmg_allocate(rows * bodies, sizeof(cmg_pose), error),
                    cmg_allocate(rows * bodies, sizeof(cmg_pose), error),
                    cmg_allocate(rows * bodies, sizeof(cmg_pose), error),
                    cmg_allocate(bodies, sizeof(bool), error),
                    cmg_allocate(bodies, sizeof(int), error),
                    cmg_allocate(bodies, sizeof(cmg_quaternion_order), error)};
    if (!kept->poses || !kept->turned || !kept->rechosen || !kept->recorded || !kept->columns ||
        !kept->orders)
        return false;
    for (size_t body = 0; body < bodies; body++) {
        kept->recorded[body] = cmg_pose_column(run->catalog, &run->poses, (int)body) >= 0;
        kept->columns[body] = 7 * (int)body;
        kept->orders[body] = run->orders[body];
    }
    return true;
}

static void free_batch(batch *kept) {
    free(kept->poses);
    free(kept->turned);
    free(kept->rechosen);
    free(kept->recorded);
    free(kept->columns);
    free(kept->orders);
}

static void keep_rows(sampler *taker, const cmg_run *run, batch *kept) {
    cmg_sample *sample = taker->sample;
    for (size_t row = 0; row < run->rows && sample->rows < sample->most_rows; row++) {
        if (taker->rows_read++ % taker->stride != 0)
            continue;
        cmg_pose *poses = kept->poses + kept->rows * kept->bodies;
        bool valid = true;
        for (size_t body = 0; valid && body < kept->bodies; body++)
            valid = cmg_row_pose(run->catalog, &run->poses, row, (int)body, &poses[body]);
        kept->rows += valid;
        sample->rows += valid;
        sample->invalid_rows += !valid;
    }
}

/* `flipped` has the orders in which the reader gives them when it reverses its own choices. */
static void turn_quaternions(batch *kept, const cmg_quaternion_order *flipped) {
    for (size_t at = 0; at < kept->rows * kept->bodies; at++) {
        cmg_quaternion_order order = kept->orders[at % kept->bodies];
        int shift = order == CMG_ORDER_WXYZ ? 3 : order == CMG_ORDER_XYZW ? 1 : 0;
        kept->turned[at] = kept->poses[at];
        for (int i = 0; i < 4; i++)
            kept->turned[at].quaternion[i] = kept->poses[at].quaternion[(i + shift) % 4];
        kept->rechosen[at] =
            flipped[at % kept->bodies] == order ? kept->poses[at] : kept->turned[at];
    }
}

/* Reads from `*row`, and moves it past what was read. */
static bool take_run(sampler *taker, int64_t *row, int64_t stop, cmg_error *error) {
    cmg_run run, flipped;
    batch kept = {0};
    bool ok = cmg_reader_read(taker->reader, *row, (size_t)(stop - *row), &run, error) &&
              start_batch(&kept, &run, 1 + run.rows / (size_t)taker->stride, error);
    if (ok) {
        keep_rows(taker, &run, &kept);
        cmg_reader_flip_orders(taker->reader, true);
        ok = cmg_reader_read(taker->reader, *row, 1, &flipped, error);
        cmg_reader_flip_orders(taker->reader, false);
        *row += (int64_t)run.rows;
    }
    if (ok && kept.rows > 0) {
        turn_quaternions(&kept, flipped.orders);
        cmg_sampled_rows rows = {flipped.catalog, kept.rows,     kept.poses,  kept.turned,
                                 kept.rechosen,   kept.recorded, kept.columns};
        ok = taker->sample->take(taker->sample->context, &rows, kept.orders, error);
    }
    free_batch(&kept);
    return ok;
}

static bool may_use_scene(sampler *taker, int32_t scene) {
    if (!taker->scene_seen[scene] && taker->scenes_left > 0) {
        taker->scene_seen[scene] = true;
        taker->scenes_left--;
    }
    return taker->scene_seen[scene];
}

static bool read_stretch(sampler *taker, int64_t row, int64_t stop, cmg_error *error) {
    const cmg_dataset *dataset = taker->dataset;
    for (int episodes = 0; row < stop && episodes < STRETCH_EPISODES;) {
        int64_t episode = cmg_episode_of_row(dataset->episode_offset, dataset->episode_count, row);
        if (!may_use_scene(taker, dataset->episodes[episode].scene))
            return true;
        if (!take_run(taker, &row, stop, error))
            return false;
        episodes += row == dataset->episode_offset[episode + 1];
    }
    return true;
}

/* How many rows the stretches will read, roughly. */
static double rows_in_reach(const sampler *taker) {
    const cmg_dataset *dataset = taker->dataset;
    double episode_rows = (double)dataset->row_count / (double)dataset->episode_count;
    double rows = taker->sample->stretches *
                  fmin((double)taker->stretch_rows, STRETCH_EPISODES * episode_rows);
    double scene_rows = (double)dataset->row_count / dataset->scene_count;
    return fmin(fmin(rows, (double)taker->sample->count), taker->scenes_left * scene_rows);
}

static bool read_stretches(sampler *taker, cmg_error *error) {
    const cmg_sample *sample = taker->sample;
    double bodies = taker->dataset->catalog->scene->body_count;
    taker->stretch_rows = (int64_t)fmin(STRETCH_ROWS, 1 + STRETCH_POSES / bodies);
    taker->stride = 1 + (int64_t)(rows_in_reach(taker) / (double)sample->most_rows);
    bool ok = true;
    for (int i = 0; ok && i < sample->stretches; i++) {
        int64_t start = sample->first + sample->count * i / sample->stretches;
        int64_t stop = sample->first + sample->count * (i + 1) / sample->stretches;
        int64_t spare = stop - start - taker->stretch_rows;
        if (spare > 0) {
            /* Uneven steps, so that episodes of equal length are not all met at the same phase. */
            start += (int64_t)((double)spare * fmod(i * 0.618034, 1));
            stop = start + taker->stretch_rows;
        }
        ok = read_stretch(taker, start, stop, error);
    }
    return ok;
}

bool cmg_draw_sample(cmg_dataset *dataset, cmg_sample *sample, cmg_error *error) {
    if (sample->count == 0)
        return true;
    sampler taker = {dataset, sample, cmg_reader_new(dataset, error),
                     .scene_seen = cmg_allocate((size_t)dataset->scene_count, sizeof(bool), error),
                     .scenes_left = sample->most_scenes};
    bool ok = taker.reader && taker.scene_seen && read_stretches(&taker, error);
    if (taker.reader)
        cmg_reader_free(taker.reader);
    free(taker.scene_seen);
    return ok;
}
