#include "pipeline/job/from_dataset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "io/dataset/shards.h"

typedef struct {
    const cmg_dataset *dataset;
    cmg_reader *reader;
    cmg_scratch *scratch;
    cmg_run run;
    int64_t run_start;
} cursor;

static void close_cursor(void *context) {
    cursor *at = context;
    if (at->reader)
        cmg_reader_free(at->reader);
    if (at->scratch)
        cmg_scratch_free(at->scratch);
    free(at);
}

static void *open_cursor(void *context, cmg_error *error) {
    cmg_dataset *dataset = ((cmg_dataset_rows *)context)->dataset;
    cursor *at = cmg_allocate(1, sizeof *at, error);
    if (!at)
        return NULL;
    at->dataset = dataset;
    at->reader = cmg_reader_new(dataset, error);
    at->scratch = at->reader ? cmg_scratch_new(dataset->catalog, error) : NULL;
    if (at->scratch)
        return at;
    close_cursor(at);
    return NULL;
}

static bool read_run(cursor *at, int64_t row, size_t limit, cmg_error *error) {
    at->run_start = row;
    if (cmg_reader_read(at->reader, row, limit, &at->run, error))
        return true;
    at->run.rows = 0;
    return false;
}

static bool fill(void *context, int64_t row, size_t *count, const cmg_rows *rows,
                 cmg_error *error) {
    cursor *at = context;
    if (!read_run(at, row, *count, error))
        return false;
    const cmg_run *run = &at->run;
    *count = run->rows;
    cmg_label_rows(run->catalog, &run->poses, run->rows, at->scratch, &rows->labels);
    if (rows->contact)
        cmg_find_contacts(run->catalog, &run->poses, run->rows, rows->labels.gap, rows->contact);
    if (rows->time)
        memcpy(rows->time, run->time, run->rows * sizeof *run->time);
    return true;
}

static bool fail_changed(const char *path, cmg_error *error) {
    return cmg_fail(error,
                    "%s changed while it was being labelled; let its writer finish, then run the "
                    "command again with --force",
                    path);
}

/* The broad phase runs a second time here, which spares storing its pairs before their place in
 * the file is known. */
static bool list(void *context, int64_t row, size_t count, const int32_t *counts, int32_t *pairs,
                 cmg_error *error) {
    cursor *at = context;
    const cmg_run *run = &at->run;
    for (size_t done = 0; done < count; done += run->rows) {
        if (!read_run(at, row + (int64_t)done, count - done, error))
            return false;
        size_t total = 0;
        for (size_t i = done; i < done + run->rows; i++)
            total += (size_t)counts[i];
        if (cmg_list_candidates(run->catalog, &run->poses, run->rows, at->scratch, pairs, total) !=
            total)
            return fail_changed(at->dataset->shards[at->dataset->episodes[run->episode].shard].path,
                                error);
        pairs += 2 * total;
    }
    return true;
}

/* Makes the run hold the row. */
static bool seek(cursor *at, int64_t row, cmg_error *error) {
    return (row >= at->run_start && row < at->run_start + (int64_t)at->run.rows) ||
           read_run(at, row, 1, error);
}

static bool get_poses(void *context, int64_t row, cmg_pose *poses, bool *found, cmg_error *error) {
    cursor *at = context;
    *found = seek(at, row, error);
    for (int body = 0; *found && body < at->run.catalog->scene->body_count; body++)
        cmg_row_pose(at->run.catalog, &at->run.poses, (size_t)(row - at->run_start), body,
                     &poses[body]);
    return *found;
}

static bool blame(void *context, int64_t row, cmg_bytes *text, cmg_error *error) {
    cursor *at = context;
    if (!seek(at, row, error))
        return false;
    const cmg_scene *scene = at->run.catalog->scene;
    for (int body = 0; body < scene->body_count; body++) {
        cmg_pose pose;
        if (cmg_row_pose(at->run.catalog, &at->run.poses, (size_t)(row - at->run_start), body,
                         &pose))
            continue;
        const double *q = pose.quaternion;
        double norm = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
        if (!isfinite(norm) || (norm >= 0.9 && norm <= 1.1))
            return cmg_bytes_print(text, error, ", body %s: a value is not finite",
                                   scene->bodies[body].name);
        return cmg_bytes_print(text, error, ", body %s: its quaternion's norm is %g, not 1",
                               scene->bodies[body].name, norm);
    }
    return true;
}

/* A file that is gone differs from every other. */
static cmg_stamp stamp_of(const char *path) {
    cmg_stamp stamp;
    cmg_error ignored;
    return cmg_file_stamp(path, &stamp, &ignored) ? stamp : (cmg_stamp){-1, -1};
}

static bool check(void *context, cmg_error *error) {
    const cmg_dataset_rows *rows = context;
    const cmg_strings *files = &rows->dataset->files;
    for (size_t i = (size_t)rows->team->rank; i < files->count; i += (size_t)rows->team->size) {
        cmg_stamp now = stamp_of(files->items[i]);
        if (now.size != rows->stamps[i].size || now.time != rows->stamps[i].time)
            return fail_changed(files->items[i], error);
    }
    return true;
}

static char *scene_text(void *dataset, int32_t scene, cmg_error *error) {
    return cmg_dataset_scene_text(dataset, scene, error);
}

bool cmg_rows_from_dataset(cmg_dataset_rows *rows, cmg_dataset *dataset, const cmg_team *team,
                           cmg_source_of_rows *source, cmg_error *error) {
    const cmg_strings *files = &dataset->files;
    *rows = (cmg_dataset_rows){dataset, team, cmg_allocate(files->count, sizeof(cmg_stamp), error)};
    for (size_t i = (size_t)team->rank; rows->stamps && i < files->count; i += (size_t)team->size)
        rows->stamps[i] = stamp_of(files->items[i]);
    *source = (cmg_source_of_rows){rows,  open_cursor, close_cursor,         fill, list, get_poses,
                                   blame, check,       {scene_text, dataset}};
    return rows->stamps != NULL;
}

void cmg_dataset_rows_free(cmg_dataset_rows *rows) {
    free(rows->stamps);
}
