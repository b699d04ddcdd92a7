#include "pipeline/commands/check/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/labels/label_file.h"
#include "io/scene/mjcf/mjcf.h"

/* The first four are for an effort of 1. A stretch is read whole and thinned, since reading one row
 * of a compressed chunk costs as much as reading them all. */
enum {
    STRETCHES = 6,
    MODELS = 2,
    MOST_ROWS = 512,
    WORK = 400000, /* in pairs of boxes */
    FEWEST_ROWS = 12,
    STRETCH_ROWS = 1024,
    STRETCH_EPISODES = 4,
    BATCH_ROWS = 16
};

typedef struct {
    cmg_dataset *dataset;
    cmg_reader *reader;
    cmg_sample *sample;
    size_t capacity;      /* of the sample, in rows */
    int64_t stretch_rows; /* that are read */
    int64_t stride;       /* between the rows that are kept */
    int64_t rows_read;
    bool *scene_seen;
    int models_left;
} sampler;

static bool is_slow(const cmg_shape *shape) {
    return shape->type == CMG_CONVEX || shape->type == CMG_CYLINDER;
}

static size_t affordable_rows(const cmg_catalog *catalog, int effort) {
    const cmg_shape *shapes = catalog->scene->shapes;
    double cost = catalog->scene->body_count + catalog->template_count / 8.0;
    for (int i = 0; i < catalog->shape_pair_count; i++) {
        cmg_shape_pair pair = catalog->shape_pairs[i];
        cost += is_slow(&shapes[pair.a]) || is_slow(&shapes[pair.b]) ? 50 : 1;
    }
    return (size_t)fmax(FEWEST_ROWS, effort * fmin(MOST_ROWS, WORK / cost));
}

static float least_gap(const cmg_catalog_pair *pair, const float *gaps) {
    float least = INFINITY;
    for (int i = 0; i < pair->template_count; i++)
        least = fminf(least, gaps[pair->first_template + i]);
    return least;
}

static void measure(const cmg_sample *sample, const cmg_catalog *catalog, const cmg_pose *poses,
                    size_t rows, float *gap) {
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        size_t count = rows - first < BATCH_ROWS ? rows - first : BATCH_ROWS;
        cmg_poses batch = {poses + first * sample->bodies, CMG_FLOAT64, 7 * sample->bodies,
                           sample->columns};
        cmg_label_rows(catalog, &batch, count, sample->scratch,
                       &(cmg_labels){.gap = sample->template_gap});
        for (size_t row = 0; row < count; row++) {
            const float *gaps = sample->template_gap + row * (size_t)catalog->template_count;
            for (size_t pair = 0; pair < sample->pairs; pair++)
                *gap++ = least_gap(&catalog->pairs[pair], gaps);
        }
    }
}

void cmg_sample_measure(const cmg_sample *sample, const cmg_pose *poses, size_t rows, float *gap) {
    measure(sample, sample->catalog, poses, rows, gap);
}

/* The same pairs without max_gap, which would hide how far a body hovers. */
static bool unclip(cmg_sample *sample, cmg_error *error) {
    const cmg_catalog *catalog = sample->catalog;
    cmg_scene *scene = cmg_scene_copy(catalog->scene, error);
    if (!scene)
        return false;
    bool ok = true;
    scene->pair_count = 0;
    for (int i = 0; ok && i < catalog->pair_count; i++)
        ok = cmg_scene_add_pair_of(scene, catalog->pairs[i].a, catalog->pairs[i].b, error);
    cmg_options options = cmg_default_options();
    options.epsilon_on = catalog->epsilon_on;
    options.epsilon_pen = catalog->epsilon_pen;
    sample->unclipped = ok ? cmg_catalog_new(scene, &options, error) : NULL;
    cmg_scene_free(scene);
    if (sample->unclipped)
        sample->catalog = sample->unclipped;
    return sample->unclipped != NULL;
}

static bool choose_catalog(cmg_dataset *dataset, cmg_sample *sample, cmg_error *error) {
    char *text = cmg_dataset_scene_text(dataset, 0, error);
    if (!text)
        return false;
    sample->one_scene = !cmg_is_mjcf(text);
    free(text);
    return !sample->one_scene || isinf(sample->catalog->max_gap) || unclip(sample, error);
}

static void note_sources(cmg_sample *sample, const cmg_run *run) {
    for (size_t body = 0; body < sample->bodies; body++) {
        sample->recorded[body] = cmg_pose_column(run->catalog, &run->poses, (int)body) >= 0;
        sample->orders[body] = run->orders[body];
    }
}

static void keep_rows(sampler *taker, const cmg_run *run) {
    cmg_sample *sample = taker->sample;
    size_t first = sample->rows;
    for (size_t row = 0; row < run->rows && sample->rows < taker->capacity; row++) {
        if (taker->rows_read++ % taker->stride != 0)
            continue;
        cmg_pose *poses = sample->poses + sample->rows * sample->bodies;
        bool valid = true;
        for (size_t body = 0; valid && body < sample->bodies; body++)
            valid = cmg_row_pose(run->catalog, &run->poses, row, (int)body, &poses[body]);
        sample->rows += valid;
        sample->invalid_rows += !valid;
    }
    measure(sample, sample->unclipped ? sample->unclipped : run->catalog,
            sample->poses + first * sample->bodies, sample->rows - first,
            sample->gap + first * sample->pairs);
}

static bool may_use_scene(sampler *taker, int32_t scene) {
    if (!taker->scene_seen[scene] && taker->models_left > 0) {
        taker->scene_seen[scene] = true;
        taker->models_left--;
    }
    return taker->scene_seen[scene];
}

static bool read_stretch(sampler *taker, int64_t row, int64_t stop, cmg_error *error) {
    const cmg_dataset *dataset = taker->dataset;
    for (int episodes = 0; row < stop && episodes < STRETCH_EPISODES;) {
        int64_t episode = cmg_episode_of_row(dataset->episode_offset, dataset->episode_count, row);
        if (!may_use_scene(taker, dataset->episodes[episode].scene))
            return true;
        cmg_run run;
        if (!cmg_reader_read(taker->reader, row, (size_t)(stop - row), &run, error))
            return false;
        note_sources(taker->sample, &run);
        keep_rows(taker, &run);
        row += (int64_t)run.rows;
        episodes += row == dataset->episode_offset[episode + 1];
    }
    return true;
}

/* How many rows the stretches will read, roughly. */
static double rows_in_reach(const sampler *taker, int64_t count, int stretches) {
    const cmg_dataset *dataset = taker->dataset;
    double episode_rows = (double)dataset->row_count / (double)dataset->episode_count;
    double rows = stretches * fmin((double)taker->stretch_rows, STRETCH_EPISODES * episode_rows);
    double scene_rows = (double)dataset->row_count / dataset->scene_count;
    return fmin(fmin(rows, (double)count), taker->models_left * scene_rows);
}

static bool read_stretches(sampler *taker, int64_t first, int64_t count, int stretches,
                           cmg_error *error) {
    /* Rows of very many bodies are read in shorter stretches. */
    taker->stretch_rows = (int64_t)fmin(STRETCH_ROWS, 1 + 65536.0 / (double)taker->sample->bodies);
    taker->stride = 1 + (int64_t)(rows_in_reach(taker, count, stretches) / (double)taker->capacity);
    bool ok = true;
    for (int i = 0; ok && i < stretches; i++) {
        int64_t start = first + count * i / stretches, stop = first + count * (i + 1) / stretches;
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

static bool allocate(cmg_sample *sample, size_t rows, cmg_error *error) {
    size_t bodies = sample->bodies, templates = (size_t)sample->catalog->template_count;
    sample->poses = cmg_allocate(rows * bodies, sizeof *sample->poses, error);
    sample->gap = cmg_allocate(rows * sample->pairs, sizeof *sample->gap, error);
    sample->recorded = cmg_allocate(bodies, sizeof *sample->recorded, error);
    sample->orders = cmg_allocate(bodies, sizeof *sample->orders, error);
    sample->template_gap = cmg_allocate(BATCH_ROWS * templates, sizeof(float), error);
    sample->columns = cmg_allocate(bodies, sizeof *sample->columns, error);
    sample->scratch = cmg_scratch_new(sample->catalog, error);
    for (size_t body = 0; sample->columns && body < bodies; body++)
        sample->columns[body] = 7 * (int)body;
    return sample->poses && sample->gap && sample->recorded && sample->orders &&
           sample->template_gap && sample->columns && sample->scratch;
}

bool cmg_take_sample(cmg_dataset *dataset, int64_t first, int64_t count, int effort,
                     cmg_sample *sample, cmg_error *error) {
    const cmg_catalog *catalog = dataset->catalog;
    *sample = (cmg_sample){.catalog = catalog,
                           .bodies = (size_t)catalog->scene->body_count,
                           .pairs = (size_t)catalog->pair_count};
    if (count == 0)
        return true;
    sampler taker = {.dataset = dataset,
                     .sample = sample,
                     .capacity = affordable_rows(catalog, effort),
                     .models_left = MODELS * effort};
    taker.reader = cmg_reader_new(dataset, error);
    taker.scene_seen = cmg_allocate((size_t)dataset->scene_count, sizeof(bool), error);
    bool ok = taker.reader && taker.scene_seen && choose_catalog(dataset, sample, error) &&
              allocate(sample, taker.capacity, error) &&
              read_stretches(&taker, first, count, STRETCHES * effort, error);
    if (taker.reader)
        cmg_reader_free(taker.reader);
    free(taker.scene_seen);
    return ok;
}

void cmg_sample_free(cmg_sample *sample) {
    if (sample->scratch)
        cmg_scratch_free(sample->scratch);
    if (sample->unclipped)
        cmg_catalog_free(sample->unclipped);
    free(sample->poses);
    free(sample->gap);
    free(sample->recorded);
    free(sample->orders);
    free(sample->template_gap);
    free(sample->columns);
    *sample = (cmg_sample){0};
}

static int compare_floats(const void *a, const void *b) {
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

float cmg_median(float *values, size_t count) {
    qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}
