#include <inttypes.h>
#include <math.h>

#include "pipeline/commands/verify/checks.h"
#include "pipeline/commands/verify/recompute.h"

/* Each stretch may open an episode anew, and so compile a model. */
enum { STRETCHES = 8, STRETCH_ROWS = 128, STRETCH_GAPS = 1 << 16 };

typedef struct {
    const cmg_label_file *file;
    cmg_recomputed *result;
    int64_t episode;   /* the one that was sampled last */
    cmg_origin origin; /* its input; empty if that cannot be used */
    cmg_stored_rows stored;
} sampler;

static void open_episode(sampler *work, int64_t episode) {
    cmg_origin_close(&work->origin);
    work->episode = episode;
    cmg_error cause;
    bool usable = cmg_open_matching_origin(work->file, episode, &work->origin, &cause) &&
                  (!work->origin.changed ||
                   cmg_fail(&cause, "%s, or a file that it uses, has changed since it was labelled",
                            work->origin.path));
    work->result->episodes += usable;
    if (usable)
        return;
    cmg_origin_close(&work->origin);
    if (work->result->missed_episodes++ == 0)
        work->result->miss = cause;
}

static bool check_stretch(sampler *work, int64_t first, int64_t stop, cmg_error *error) {
    const cmg_label_header *header = &work->file->header;
    cmg_comparison comparison = {0};
    if (!cmg_label_file_rows(work->file, cmg_stored_tensors(header), first, (size_t)(stop - first),
                             &work->stored, error) ||
        !cmg_recompute(work->file, work->episode, &work->origin, &work->stored, &comparison, error))
        return false;
    work->result->rows += stop - first;
    work->result->rounded_rows += comparison.rounded_rows;
    return comparison.wrong_row < 0 ||
           cmg_fail_system(error,
                           "%s does not match its input: %s in row %" PRId64
                           " is not what row %" PRId64 " of %s in %s gives now; label again with "
                           "--force",
                           work->file->path, cmg_tensor_name(comparison.wrong_tensor),
                           comparison.wrong_row,
                           cmg_row_in_episode(header, work->episode, comparison.wrong_row),
                           header->episode_name.items[work->episode], work->origin.path);
}

/* The stretches spread from the file's first row to its last, and do not overlap. */
static void place_stretch(const cmg_label_header *header, int stretch, int64_t *episode,
                          int64_t *first, int64_t *stop) {
    int64_t low = header->row_count * stretch / STRETCHES;
    int64_t high = header->row_count * (stretch + 1) / STRETCHES;
    double gaps = header->sparse ? 1 : (double)header->template_name.count;
    int64_t rows = (int64_t)fmin(STRETCH_ROWS, 1 + STRETCH_GAPS / gaps);
    *first = high - low > rows ? low + (high - low - rows) * stretch / (STRETCHES - 1) : low;
    *episode = cmg_episode_at(header, *first);
    *stop = *first + rows < high ? *first + rows : high;
    if (*stop > header->episode_offset[*episode + 1])
        *stop = header->episode_offset[*episode + 1];
}

/* Episodes are dealt to the ranks in turn, so the result is the same for any number of them. */
static bool check_my_stretches(sampler *work, const cmg_team *team, cmg_error *error) {
    int64_t previous = -1;
    int turn = -1;
    for (int stretch = 0; work->file->header.row_count > 0 && stretch < STRETCHES; stretch++) {
        int64_t episode, first, stop;
        place_stretch(&work->file->header, stretch, &episode, &first, &stop);
        turn += episode != previous;
        previous = episode;
        if (turn % team->size != team->rank || first == stop)
            continue;
        if (episode != work->episode)
            open_episode(work, episode);
        if (work->origin.dataset && !check_stretch(work, first, stop, error))
            return false;
    }
    return true;
}

bool cmg_verify_sample(const cmg_label_file *file, const cmg_team *team, cmg_recomputed *result,
                       cmg_error *error) {
    *result = (cmg_recomputed){0};
    sampler work = {.file = file, .result = result, .episode = -1};
    bool ok = cmg_all_ok(team, check_my_stretches(&work, team, error), error);
    cmg_origin_close(&work.origin);
    cmg_stored_rows_free(&work.stored);
    if (!ok)
        return false;
    /* This only brings one rank's reason to all. */
    cmg_all_ok(team, result->missed_episodes == 0, &result->miss);
    int64_t sums[] = {result->rows, result->rounded_rows, result->episodes,
                      result->missed_episodes};
    cmg_sum(team, sums, sizeof sums / sizeof *sums);
    result->rows = sums[0];
    result->rounded_rows = sums[1];
    result->episodes = sums[2];
    result->missed_episodes = sums[3];
    return true;
}
