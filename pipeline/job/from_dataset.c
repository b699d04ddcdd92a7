#include "pipeline/job/from_dataset.h"

#include <math.h>
#include <stdlib.h>

#include "core/row_pose.h"
#include "io/labels/labeller.h"

static void *open_cursor(void *context, cmg_error *error) {
    return cmg_labeller_new(((cmg_dataset_rows *)context)->dataset, error);
}

static void close_cursor(void *labeller) {
    cmg_labeller_free(labeller);
}

static bool fill(void *labeller, int64_t row, size_t limit, cmg_block *block, cmg_error *error) {
    return cmg_label_into(labeller, row, limit, block, error);
}

static bool fail_changed(const char *path, cmg_error *error) {
    return cmg_fail(error,
                    "%s changed while it was being labelled; let its writer finish, then run the "
                    "command again with --force",
                    path);
}

static bool get_poses(void *labeller, int64_t row, cmg_pose *poses, bool *found, cmg_error *error) {
    size_t index;
    const cmg_run *run = cmg_labeller_seek(labeller, row, &index, error);
    for (int body = 0; run && body < run->catalog->scene->body_count; body++)
        cmg_row_pose(run->catalog, &run->poses, index, body, &poses[body]);
    *found = run != NULL;
    return *found;
}

static bool blame(void *labeller, int64_t row, cmg_bytes *text, cmg_error *error) {
    size_t index;
    const cmg_run *run = cmg_labeller_seek(labeller, row, &index, error);
    if (!run)
        return false;
    if (index - run->before >= run->written)
        return cmg_bytes_print(text, error, ": it was never written");
    const cmg_scene *scene = run->catalog->scene;
    for (int body = 0; body < scene->body_count; body++) {
        cmg_pose pose;
        if (cmg_row_pose(run->catalog, &run->poses, index, body, &pose))
            continue;
        const double *q = pose.quaternion;
        double norm = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
        if (!isfinite(norm) || cmg_norm_is_valid(norm))
            return cmg_bytes_print(text, error, ", body %s: %s", scene->bodies[body].name,
                                   cmg_pose_fault(&pose));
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
    *source = (cmg_source_of_rows){rows,      open_cursor, close_cursor, fill,
                                   get_poses, blame,       check,        {scene_text, dataset}};
    return rows->stamps != NULL;
}

void cmg_dataset_rows_free(cmg_dataset_rows *rows) {
    free(rows->stamps);
}
