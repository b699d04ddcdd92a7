/* A thread's way through the episodes: their shards, scenes and arrays. */
#include <stdlib.h>

#include "io/dataset/model_fit.h"
#include "io/dataset/scenes.h"
#include "io/poses/maker.h"

struct cmg_reader {
    const cmg_dataset *dataset;
    cmg_open_shard shard;
    bool flipped;

    /* For the present scene. Each list has room for its slots and the times. */
    const cmg_ready_scene *scene;
    cmg_pose_maker *maker;
    cmg_array *arrays;
    cmg_array_view *views;
    cmg_quaternion_order *orders;
    size_t room;

    int64_t episode; /* or -1 */
    size_t run_rows;
};

cmg_reader *cmg_reader_new(cmg_dataset *dataset, cmg_error *error) {
    cmg_reader *reader = cmg_allocate(1, sizeof *reader, error);
    if (reader)
        *reader = (cmg_reader){.dataset = dataset, .episode = -1};
    return reader;
}

static void leave_episode(cmg_reader *reader) {
    for (size_t i = 0; i < reader->room; i++) {
        cmg_view_leave(&reader->views[i]);
        cmg_array_close(&reader->arrays[i]);
    }
    reader->episode = -1;
}

static void leave_scene(cmg_reader *reader) {
    for (size_t i = 0; i < reader->room; i++)
        cmg_array_view_free(&reader->views[i]);
    free(reader->arrays);
    free(reader->views);
    free(reader->orders);
    cmg_pose_maker_free(reader->maker);
    cmg_release_scene(reader->dataset, reader->scene);
    *reader = (cmg_reader){reader->dataset, reader->shard, reader->flipped, .episode = -1};
}

void cmg_reader_free(cmg_reader *reader) {
    if (!reader)
        return;
    leave_episode(reader);
    leave_scene(reader);
    cmg_leave_shard(&reader->shard);
    free(reader);
}

static bool enter_scene(cmg_reader *reader, int64_t episode, cmg_error *error) {
    if (reader->room > 0 &&
        reader->scene->item.key.words[0] == (uint64_t)reader->dataset->episodes[episode].scene)
        return true;
    leave_scene(reader);
    const cmg_ready_scene *scene =
        cmg_acquire_scene(reader->dataset, &reader->shard, episode, error);
    if (!scene)
        return false;
    size_t room = scene->plan.slots.count + 1;
    reader->scene = scene;
    reader->maker = cmg_pose_maker_new(scene->loaded, &scene->plan, scene->catalog->isa, error);
    reader->arrays = cmg_allocate(room, sizeof(cmg_array), error);
    reader->views = cmg_allocate(room, sizeof(cmg_array_view), error);
    reader->orders = cmg_allocate(room, sizeof(cmg_quaternion_order), error);
    if (reader->maker && reader->arrays && reader->views && reader->orders)
        reader->room = room;
    return reader->room > 0;
}

/* The scan has proved the arrays that it stored. */
static bool open_array(cmg_reader *reader, int64_t episode, int index, const char *name,
                       const cmg_stored *stored, cmg_slice slice, cmg_error *error) {
    int64_t rows = reader->dataset->state->episodes[episode]->rows;
    cmg_array *array = &reader->arrays[index];
    cmg_store *store = reader->shard.store;
    reader->views[index].array = array;
    if (stored && stored->offset >= 0) {
        *array = cmg_array_at(store, stored->offset, rows, stored->width, stored->number);
        return true;
    }
    cmg_path_text group = cmg_episode_group(reader->dataset, episode);
    cmg_place place = {store, group.text};
    if (!cmg_store_load(store, error) ||
        !(stored ? cmg_array_peek(place, name, array, error)
                 : cmg_array_open(place, name, array, NULL, error)) ||
        !cmg_array_select_episode(array, slice, error))
        return false;
    return array->rows == rows ||
           cmg_fail(error, "has the shape %s, but its episode has %s rows; cut them to one length",
                    cmg_shape_of(array).text, cmg_count_text(rows).text) ||
           cmg_fail_array(array, error);
}

static bool open_slot(cmg_reader *reader, int64_t episode, int slot, cmg_error *error) {
    const cmg_found_episode *found = reader->dataset->state->episodes[episode];
    const cmg_pose_plan *plan = &reader->scene->plan;
    const cmg_stored *stored = cmg_stored_slot(found, plan, slot);
    cmg_quaternion_order order = stored && stored->order ? stored->order : CMG_ORDER_WXYZ;
    if (stored && reader->flipped && !reader->dataset->state->input->quaternion)
        order = order == CMG_ORDER_WXYZ ? CMG_ORDER_XYZW : CMG_ORDER_WXYZ;
    reader->orders[slot] = order;
    reader->views[slot].used = plan->used[slot];
    return open_array(reader, episode, slot, cmg_slot_name(plan, slot, found->usual), stored,
                      found->slice, error) &&
           (stored || cmg_check_slot(plan, slot, &reader->arrays[slot], error) ||
            cmg_fail_array(&reader->arrays[slot], error));
}

static bool open_times(cmg_reader *reader, int64_t episode, cmg_episode_arrays *arrays,
                       cmg_error *error) {
    const cmg_found_episode *found = reader->dataset->state->episodes[episode];
    if (arrays->qpos_column > 0 || found->time == CMG_TIME_COLUMN)
        arrays->time_view =
            arrays->qpos_column > 0 ? reader->scene->plan.open_slot : found->time_slot;
    if (arrays->time_view >= 0 || found->time == CMG_TIME_NONE)
        return true;
    arrays->time_view = arrays->view_count++;
    reader->views[arrays->time_view].used = CMG_ALL_COLUMNS;
    return open_array(reader, episode, arrays->time_view, "time",
                      &found->stored[found->stored_count - 1],
                      found->time == CMG_TIME_SHARED ? (cmg_slice){0} : found->slice, error);
}

static bool enter_episode(cmg_reader *reader, int64_t episode, cmg_error *error) {
    const cmg_dataset *dataset = reader->dataset;
    if (episode == reader->episode)
        return true;
    leave_episode(reader);
    if (!cmg_enter_shard(&reader->shard, dataset, dataset->episodes[episode].shard, error) ||
        !enter_scene(reader, episode, error))
        return false;
    const cmg_pose_plan *plan = &reader->scene->plan;
    cmg_episode_arrays arrays = {reader->views,
                                 (int)plan->slots.count,
                                 reader->orders,
                                 cmg_episode_qpos_column(dataset, episode, plan, error),
                                 -1,
                                 dataset->state->episodes[episode]->written};
    bool ok = arrays.qpos_column >= 0;
    for (int slot = 0; ok && slot < arrays.view_count; slot++)
        ok = open_slot(reader, episode, slot, error);
    if (!ok ||
        !cmg_check_model(dataset, episode, plan, reader->arrays, arrays.qpos_column, error) ||
        !open_times(reader, episode, &arrays, error))
        return false;
    reader->run_rows = cmg_pose_maker_start(reader->maker, &arrays);
    reader->episode = episode;
    return true;
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool read_run(cmg_reader *reader, int64_t row, size_t limit, bool around, cmg_run *run,
                     cmg_error *error) {
    const cmg_dataset *dataset = reader->dataset;
    int64_t episode = cmg_episode_of_row(dataset->episode_offset, dataset->episode_count, row);
    const cmg_found_episode *found = dataset->state->episodes[episode];
    if (row < 0 || row >= dataset->row_count || limit == 0 || !found)
        return cmg_fail(error, "there is no row %lld among those that are read", (long long)row);
    if (!enter_episode(reader, episode, error))
        return false;
    int64_t first = row - dataset->episode_offset[episode];
    size_t left = (size_t)(found->rows - first),
           wanted = least(least(left, limit), reader->run_rows);
    size_t before = around && left == 1 && first > 0;
    cmg_made_poses made;
    if (!cmg_make_poses(reader->maker, first - (int64_t)before,
                        before + least(wanted + around, left), &made, error))
        return false;
    size_t after = around && (made.rows - before < left || wanted < left);
    *run = (cmg_run){.catalog = reader->scene->catalog,
                     .scene = dataset->episodes[episode].scene,
                     .poses = made.poses,
                     .time = made.time,
                     .rate = cmg_episode_rate(dataset->state->input, found),
                     .orders = made.orders,
                     .episode = episode,
                     .row = first,
                     .rows = made.rows - before - after,
                     .before = before,
                     .after = after,
                     .written = found->written > first ? (size_t)(found->written - first) : 0};
    return true;
}

bool cmg_reader_read(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run,
                     cmg_error *error) {
    return read_run(reader, row, limit, false, run, error);
}

bool cmg_reader_read_around(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run,
                            cmg_error *error) {
    return read_run(reader, row, limit, true, run, error);
}

void cmg_reader_flip_orders(cmg_reader *reader, bool flipped) {
    leave_episode(reader);
    reader->flipped = flipped;
}
