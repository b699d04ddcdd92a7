#include "io/dataset/feed.h"

#include <stdlib.h>
#include <unistd.h>

#include "io/dataset/windows.h"
#include "io/files.h"

/* A contiguous array is read into `buffer`, without HDF5 or its lock. Any other has a view. */
typedef struct {
    char *buffer;
    size_t capacity;
    cmg_view view;
} slot_feed;

struct cmg_feed {
    const cmg_dataset *dataset;
    const cmg_found_episode *found;
    int64_t episode, row;
    int32_t shard;
    int descriptor; /* each of these two is opened when it is first needed */
    hid_t file;
    int slot_count; /* with that of the times */
    slot_feed slots[];
};

cmg_feed *cmg_feed_new(const cmg_dataset *dataset, cmg_error *error) {
    int slot_count = dataset->state->plan.slot_count + 1;
    cmg_feed *feed = cmg_allocate(1, sizeof *feed + (size_t)slot_count * sizeof(slot_feed), error);
    if (feed)
        *feed = (cmg_feed){.dataset = dataset,
                           .episode = -1,
                           .shard = -1,
                           .descriptor = -1,
                           .file = H5I_INVALID_HID,
                           .slot_count = slot_count};
    return feed;
}

/* Closing what was only read loses nothing, so it cannot fail the run. */
static void leave_episode(cmg_feed *feed, int32_t next_shard) {
    for (int slot = 0; slot < feed->slot_count; slot++)
        cmg_view_close(&feed->slots[slot].view);
    if (next_shard == feed->shard)
        return;
    if (feed->descriptor >= 0)
        (void)close(feed->descriptor);
    if (feed->file >= 0) {
        cmg_h5_lock();
        cmg_h5_close(feed->file);
        cmg_h5_unlock();
    }
    feed->descriptor = -1;
    feed->file = H5I_INVALID_HID;
    feed->shard = next_shard;
}

void cmg_feed_free(cmg_feed *feed) {
    if (!feed)
        return;
    leave_episode(feed, -1);
    for (int slot = 0; slot < feed->slot_count; slot++)
        free(feed->slots[slot].buffer);
    free(feed);
}

static size_t row_bytes(const cmg_stored *stored) {
    return (size_t)stored->width * stored->number.size;
}

static bool read_contiguous(cmg_feed *feed, int slot, size_t rows, cmg_error *error) {
    const cmg_stored *stored = &feed->found->stored[slot];
    slot_feed *own = &feed->slots[slot];
    if (feed->descriptor < 0)
        feed->descriptor = cmg_reopen_shard_bytes(feed->dataset, feed->shard, error);
    size_t size = rows * row_bytes(stored);
    return feed->descriptor >= 0 && cmg_reserve(&own->buffer, &own->capacity, size, 1, error) &&
           cmg_read_at(feed->descriptor, own->buffer, size,
                       stored->offset + feed->row * (int64_t)row_bytes(stored),
                       feed->dataset->shards[feed->shard].path, error);
}

/* A linked file has no stamp here to compare, but its array must still be the one scanned. */
static bool check_unchanged(const cmg_feed *feed, int slot, cmg_error *error) {
    const cmg_view *view = &feed->slots[slot].view;
    const cmg_stored *stored = &feed->found->stored[slot];
    return (view->array.rows == feed->found->rows && view->array.width == stored->width &&
            view->array.number.size == stored->number.size) ||
           cmg_fail(error, "%s: dataset %s changed during the run; run it again",
                    feed->dataset->shards[feed->shard].path, view->path);
}

static bool open_view(cmg_feed *feed, int slot, cmg_error *error) {
    const cmg_dataset *dataset = feed->dataset;
    const cmg_plan *plan = &dataset->state->plan;
    if (feed->file < 0)
        feed->file = cmg_reopen_shard(dataset, feed->shard, error);
    if (feed->file < 0)
        return false;
    cmg_view *view = &feed->slots[slot].view;
    *view =
        (cmg_view){.windows = dataset->state->windows,
                   .episode = feed->episode,
                   .slot = slot,
                   .used = slot < plan->slot_count ? plan->used[slot] : (cmg_column_range){0, 0},
                   .file = feed->file};
    char *path = cmg_member_path(dataset->episodes[feed->episode].name,
                                 cmg_slot_name(plan, feed->found, slot), error);
    if (path && cmg_view_open(view, path, error) && check_unchanged(feed, slot, error))
        return true;
    cmg_view_close(view);
    return false;
}

bool cmg_feed_seek(cmg_feed *feed, int64_t episode, int64_t row, size_t *rows, cmg_error *error) {
    const cmg_dataset *dataset = feed->dataset;
    if (episode != feed->episode)
        leave_episode(feed, dataset->episodes[episode].shard);
    feed->episode = episode;
    feed->found = dataset->state->episodes[episode];
    feed->row = row;
    int last = feed->slot_count - 1;
    int count = dataset->has_time && feed->found->time_slot == last ? last + 1 : last;
    for (int slot = 0; slot < count; slot++) {
        cmg_view *view = &feed->slots[slot].view;
        bool ok;
        if (feed->found->stored[slot].offset >= 0)
            ok = read_contiguous(feed, slot, *rows, error);
        else
            ok = (view->path || open_view(feed, slot, error)) &&
                 cmg_view_seek(view, row, rows, error);
        if (!ok)
            return false;
    }
    return true;
}

cmg_column cmg_feed_column(const cmg_feed *feed, int slot, int64_t column) {
    const cmg_stored *stored = &feed->found->stored[slot];
    if (stored->offset < 0)
        return cmg_view_column(&feed->slots[slot].view, feed->row, column);
    return (cmg_column){feed->slots[slot].buffer + column * stored->number.size, row_bytes(stored),
                        stored->number};
}

const void *cmg_feed_rows(const cmg_feed *feed, int slot, cmg_real *type) {
    const cmg_stored *stored = &feed->found->stored[slot];
    const cmg_view *view = &feed->slots[slot].view;
    bool is_whole =
        stored->offset >= 0 || (view->piece_count == 1 && view->piece_width == stored->width);
    if (!is_whole || stored->number.swapped || stored->number.size == 2)
        return NULL;
    *type = stored->number.size == sizeof(float) ? CMG_FLOAT32 : CMG_FLOAT64;
    return cmg_feed_column(feed, slot, 0).first;
}
