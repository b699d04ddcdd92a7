/* The broadphase command. Each rank takes one run of the frames. */
#include <stdlib.h>
#include <unistd.h>

#include "io/files.h"
#include "pipeline/commands/broadphase/broadphase_search.h"
#include "pipeline/commands/commands.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

static int64_t first_frame_of(int rank, int size, int64_t frame_count) {
    int64_t extra = frame_count % size;
    return frame_count / size * rank + (rank < extra ? rank : extra);
}

/* The pairs that all ranks found, and those that the ranks before this one found. */
static bool count_pairs(const cmg_team *team, int64_t mine, int64_t *total, int64_t *before,
                        cmg_error *error) {
    int64_t *counts = cmg_allocate((size_t)team->size, sizeof *counts, error);
    bool ok = cmg_all_ok(team, counts != NULL, error);
    if (ok) {
        counts[team->rank] = mine;
        cmg_sum(team, counts, (size_t)team->size);
        *total = *before = 0;
        for (int rank = 0; rank < team->size; rank++) {
            *total += counts[rank];
            *before += rank < team->rank ? counts[rank] : 0;
        }
    }
    free(counts);
    return ok;
}

static bool share_temporary_name(const cmg_team *team, const char *output, cmg_bytes *name,
                                 cmg_error *error) {
    char *mine = cmg_temporary_name(output, error);
    bool ok = mine && cmg_bytes_print(name, error, "%s", mine);
    free(mine);
    return cmg_all_ok(team, ok, error) && cmg_broadcast_bytes(team, name, error);
}

static bool write_pairs(const cmg_team *team, const cmg_frame_search *search,
                        const cmg_pair_spool *spool, int64_t *total, cmg_error *error) {
    int64_t before;
    cmg_bytes name = {0};
    if (!count_pairs(team, spool->pair_count, total, &before, error) ||
        !share_temporary_name(team, spool->output, &name, error)) {
        cmg_bytes_free(&name);
        return false;
    }
    bool leads = team->rank == 0;
    cmg_pair_layout layout = {0};
    bool ok = !leads || cmg_pair_file_create(name.data, spool->output, search->boxes->frame_count,
                                             *total, &layout, error);
    cmg_broadcast(team, &layout, sizeof layout);
    ok = cmg_all_ok(team, ok, error) &&
         cmg_all_ok(
             team,
             cmg_pair_spool_place(spool, name.data, &layout, search->first_frame, before, error),
             error) &&
         cmg_all_ok(team, !leads || cmg_publish(name.data, spool->output, error), error);
    if (!ok && leads)
        unlink(name.data);
    cmg_bytes_free(&name);
    return ok;
}

/* Flags of True, or 1, are an easy slip, and would give no pairs. */
static void warn_if_none_collide(const cmg_box_file *boxes) {
    if (!boxes->flags || boxes->shape_count == 0)
        return;
    for (int32_t shape = 0; shape < boxes->shape_count; shape++)
        if (boxes->flags[shape] & CMG_SHAPE_COLLIDES)
            return;
    cmg_warn("no shape collides; set the bit of value 2 in geom_flags for those that should");
}

static bool find_pairs(const cmg_arguments *arguments, const cmg_team *team,
                       const cmg_box_file *boxes, int64_t *total, cmg_error *error) {
    cmg_frame_search search = {
        .boxes = boxes,
        .method = (cmg_method)arguments->method,
        .isa = arguments->input.catalog.isa,
        .threads = cmg_team_threads(team, arguments->threads),
        .first_frame = first_frame_of(team->rank, team->size, boxes->frame_count),
        .end_frame = first_frame_of(team->rank + 1, team->size, boxes->frame_count),
    };
    warn_if_none_collide(boxes);
    cmg_pair_spool spool;
    bool ok = cmg_all_ok(team, cmg_pair_spool_open(&spool, arguments->output, error), error) &&
              cmg_all_ok(team, cmg_search_frames(&search, &spool, error), error);
    if (ok) {
        /* Until here a signal leaves nothing behind. From here it would leave the temporary file,
         * so the little that remains is finished instead. */
        cmg_catch_signals();
        ok = write_pairs(team, &search, &spool, total, error);
    }
    cmg_pair_spool_close(&spool);
    return ok;
}

bool cmg_run_broadphase(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error) {
    double start = cmg_now();
    int64_t total = 0;
    cmg_box_file boxes;
    bool ok = cmg_box_file_open(&boxes, arguments->input.inputs[0], error) &&
              cmg_check_output(arguments->output, (const char *const *)boxes.files.items,
                               boxes.files.count, arguments->force, error);
    ok = cmg_all_ok(team, ok, error) && find_pairs(arguments, team, &boxes, &total, error);
    if (ok)
        cmg_note("Found %s pair%s among %s shape%s in %s frame%s, in %.2f s: %s",
                 cmg_count_text(total).text, total == 1 ? "" : "s",
                 cmg_count_text(boxes.shape_count).text, boxes.shape_count == 1 ? "" : "s",
                 cmg_count_text(boxes.frame_count).text, boxes.frame_count == 1 ? "" : "s",
                 cmg_now() - start, arguments->output);
    cmg_box_file_close(&boxes);
    return ok;
}
