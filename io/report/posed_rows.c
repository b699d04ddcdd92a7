#include "io/report/posed_rows.h"

#include <math.h>
#include <stdlib.h>

#include "core/row_pose.h"
#include "io/labels/stored.h"
#include "io/verify/matching.h"

/* Opening an episode compiles its model, and pictures go back and forth among a few. */
enum { OPEN_EPISODES = 4 };

typedef struct {
    int64_t episode; /* -1 for none */
    cmg_origin origin;
    cmg_reader *reader; /* NULL if the episode cannot be read */
    cmg_error cause;
} open_episode;

struct cmg_posed_rows {
    const cmg_label_file *file;
    open_episode open[OPEN_EPISODES];
    int oldest;
    cmg_scene *stored_scene; /* of the latest example */
    cmg_pose *poses;
    size_t pose_capacity;
};

cmg_posed_rows *cmg_posed_rows_new(const cmg_label_file *file, cmg_error *error) {
    cmg_posed_rows *rows = cmg_allocate(1, sizeof *rows, error);
    if (!rows)
        return NULL;
    rows->file = file;
    for (int i = 0; i < OPEN_EPISODES; i++)
        rows->open[i].episode = -1;
    return rows;
}

static void close_episode(open_episode *open) {
    if (!open->reader)
        return;
    cmg_reader_free(open->reader);
    cmg_origin_close(&open->origin);
    open->reader = NULL;
}

void cmg_posed_rows_free(cmg_posed_rows *rows) {
    if (!rows)
        return;
    for (int i = 0; i < OPEN_EPISODES; i++)
        close_episode(&rows->open[i]);
    cmg_scene_free(rows->stored_scene);
    free(rows->poses);
    free(rows);
}

static const open_episode *find_episode(cmg_posed_rows *rows, int64_t episode) {
    for (int i = 0; i < OPEN_EPISODES; i++)
        if (rows->open[i].episode == episode)
            return &rows->open[i];
    open_episode *open = &rows->open[rows->oldest++ % OPEN_EPISODES];
    close_episode(open);
    open->episode = episode;
    if (!cmg_open_matching_origin(rows->file, episode, &open->origin, &open->cause))
        return open;
    if (open->origin.changed)
        cmg_fail(&open->cause, "%s has changed since it was labelled", open->origin.path);
    else
        open->reader = cmg_reader_new(open->origin.dataset, &open->cause);
    if (!open->reader)
        cmg_origin_close(&open->origin);
    return open;
}

/* With only the fixed bodies' poses. */
static bool start_row(cmg_posed_rows *rows, cmg_row_place place, const cmg_scene *scene,
                      cmg_posed_row *row, cmg_error *error) {
    if (!cmg_reserve(&rows->poses, &rows->pose_capacity, (size_t)scene->body_count,
                     sizeof *rows->poses, error))
        return false;
    for (int i = 0; i < scene->body_count; i++)
        rows->poses[i] =
            scene->bodies[i].fixed ? scene->bodies[i].pose : (cmg_pose){.position = {NAN}};
    *row = (cmg_posed_row){place, scene, rows->poses};
    return true;
}

bool cmg_pose_from_input(cmg_posed_rows *rows, cmg_row_place place, cmg_posed_row *row,
                         cmg_error *error) {
    const open_episode *open = find_episode(rows, place.episode);
    if (!open->reader) {
        *error = open->cause;
        return false;
    }
    cmg_run run;
    if (!cmg_reader_read(open->reader, place.row, 1, &run, error) ||
        !start_row(rows, place, run.catalog->scene, row, error))
        return false;
    for (int body = 0; body < row->scene->body_count; body++)
        if (!cmg_row_pose(run.catalog, &run.poses, 0, body, &rows->poses[body]))
            return cmg_fail(error, "the row is invalid");
    return true;
}

bool cmg_pose_from_example(cmg_posed_rows *rows, int64_t example, cmg_posed_row *row,
                           cmg_error *error) {
    const cmg_label_header *header = &rows->file->header;
    const cmg_label_tables *tables = &rows->file->tables;
    int64_t episode = cmg_episode_at(header, tables->example_row[example]);
    cmg_row_place place = {episode,
                           cmg_row_in_episode(header, episode, tables->example_row[example])};
    cmg_scene_free(rows->stored_scene);
    rows->stored_scene = cmg_origin_scene(rows->file, episode, error);
    if (!rows->stored_scene || !start_row(rows, place, rows->stored_scene, row, error))
        return false;
    for (size_t i = 0; i < header->body.count; i++) {
        int body = cmg_scene_find_body(row->scene, header->body.items[i]);
        if (body >= 0)
            rows->poses[body] = tables->example_poses[(size_t)example * header->body.count + i];
    }
    return true;
}
