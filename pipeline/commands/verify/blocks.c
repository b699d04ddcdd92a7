#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/stored.h"
#include "pipeline/commands/verify/checks.h"
#include "pipeline/terminal/messages.h"

typedef struct {
    const cmg_label_file *file;
    const cmg_label_header *header;
    size_t templates, pairs, formations, contacts;
    /* Floats compare against these as they do, when widened, against the thresholds. */
    float band_low, band_high, max_gap;
    uint64_t *formation_hash; /* of each row of formation_band, which may not fit in memory */
    /* The rows seen of each formation less its formation_count, then of each contact. */
    int64_t *tally;
    uint8_t *pair_in_band, *pair_too_deep; /* in the row at hand */
    int64_t candidates_before;
    cmg_stored_rows block;
} checker;

/* ---- One row. Each returns what is wrong with it, or NULL. ---- */

static const char *fault_of_invalid_row(const checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    for (size_t at = row * work->templates; at < (row + 1) * work->templates; at++)
        if (block->band[at] || (block->gap && !isnan(block->gap[at])))
            return "status says invalid, but gap or band has a value";
    for (size_t pair = 0; block->contact && pair < work->pairs; pair++)
        if (block->contact[row * work->pairs + pair] != -1)
            return "status says invalid, but contact has a value";
    return block->formation[row] == -1 ? NULL : "status says invalid, but formation is not -1";
}

static const char *fault_of_gaps(const checker *work, size_t row) {
    const float *gap = work->block.gap + row * work->templates;
    const uint8_t *band = work->block.band + row * work->templates;
    int beyond = 0, unlike = 0, deep = 0;
    for (size_t id = 0; id < work->templates; id++) {
        beyond |= !(gap[id] <= work->max_gap);
        unlike |= band[id] != ((gap[id] >= work->band_low) & (gap[id] < work->band_high));
        deep |= gap[id] < work->band_low;
    }
    if (beyond)
        return "gap is NaN or above max_gap";
    if (unlike)
        return "band disagrees with gap, epsilon_on and epsilon_pen";
    return deep == (work->block.status[row] == CMG_ROW_TOO_DEEP)
               ? NULL
               : "status disagrees with gap and epsilon_pen";
}

static const char *fault_of_formation(const checker *work, size_t row) {
    int32_t formation = work->block.formation[row];
    if (formation < 0 || (size_t)formation >= work->formations)
        return "formation is not a row of formation_band";
    work->tally[formation]++;
    const uint8_t *band = work->block.band + row * work->templates;
    return cmg_checksum(band, work->templates) == work->formation_hash[formation]
               ? NULL
               : "band disagrees with formation and formation_band";
}

/* A pair has a contact when its least gap is in the band. Without gaps, a row that is too deep
 * does not tell in which pair. */
static const char *fault_of_contacts(const checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    bool deep = block->status[row] == CMG_ROW_TOO_DEEP;
    memset(work->pair_in_band, 0, work->pairs);
    memset(work->pair_too_deep, 0, work->pairs);
    for (size_t id = 0, at = row * work->templates; id < work->templates; id++, at++) {
        int32_t pair = work->header->template_pair[id];
        if (block->band[at])
            work->pair_in_band[pair] = true;
        else if (deep && block->gap && block->gap[at] < work->band_low)
            work->pair_too_deep[pair] = true;
    }
    for (size_t pair = 0; pair < work->pairs; pair++) {
        int32_t contact = block->contact[row * work->pairs + pair];
        bool expected = work->pair_in_band[pair] && !work->pair_too_deep[pair];
        if (contact == -1 && (!expected || (deep && !block->gap)))
            continue;
        if (contact == -1 || !expected)
            return "contact disagrees with band";
        if (contact < 0 || (size_t)contact >= work->contacts ||
            (size_t)work->file->tables.contact_pair[contact] != pair)
            return "contact disagrees with contact_pair";
        work->tally[work->formations + (size_t)contact]++;
    }
    return NULL;
}

static const char *fault_of_candidates(const checker *work, const int32_t *pairs, int32_t count) {
    int64_t shapes = (int64_t)work->header->shape.count, previous = -1;
    for (int32_t i = 0; i < count; i++, pairs += 2) {
        int64_t place = pairs[0] * shapes + pairs[1];
        if (pairs[0] < 0 || pairs[0] >= pairs[1] || pairs[1] >= shapes || place <= previous)
            return "candidate_pair is not a sorted list of pairs of shapes";
        previous = place;
    }
    return NULL;
}

static const char *fault_of_row(const checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    if (block->status[row] > CMG_ROW_TOO_DEEP)
        return "status has a value that means nothing";
    if (block->candidate_count[row] < 0)
        return "candidate_count is negative";
    if (block->status[row] == CMG_ROW_INVALID)
        return fault_of_invalid_row(work, row);
    const char *fault = block->gap ? fault_of_gaps(work, row) : NULL;
    if (!fault)
        fault = fault_of_formation(work, row);
    return !fault && block->contact ? fault_of_contacts(work, row) : fault;
}

/* ---- One block ---- */

static bool check_rows(const checker *work, cmg_error *error) {
    const cmg_label_header *header = work->header;
    const int32_t *pairs = work->block.candidate_pair;
    for (size_t row = 0; row < work->block.rows; row++) {
        const char *fault = fault_of_row(work, row);
        if (!fault && pairs) {
            fault = fault_of_candidates(work, pairs, work->block.candidate_count[row]);
            pairs += 2 * (size_t)work->block.candidate_count[row];
        }
        if (!fault)
            continue;
        int64_t at = work->block.first + (int64_t)row, episode = cmg_episode_at(header, at);
        return cmg_fail_damaged(work->file, error, "%s in row %" PRId64 " (row %" PRId64 " of %s)",
                                fault, at, cmg_row_in_episode(header, episode, at),
                                header->episode_name.items[episode]);
    }
    return true;
}

static bool fail_checksum(const checker *work, cmg_tensor tensor, cmg_error *error) {
    const cmg_stored_rows *block = &work->block;
    return cmg_fail_damaged(
        work->file, error,
        "%s does not match its record in internal/block, in rows %" PRId64 " to %" PRId64,
        cmg_tensor_name(tensor), block->first, block->first + (int64_t)block->rows - 1);
}

static bool check_checksum(const checker *work, const cmg_block_record *record, cmg_tensor tensor,
                           size_t count, cmg_error *error) {
    uint64_t actual = 0;
    if (work->header->has[tensor])
        actual = cmg_checksum(work->block.tensors[tensor],
                              count * cmg_tensor_row_bytes(work->header, tensor));
    return actual == record->checksum[tensor] || fail_checksum(work, tensor, error);
}

static bool check_block(checker *work, int64_t index, cmg_error *error) {
    cmg_stored_rows *block = &work->block;
    cmg_block_record record;
    if (!cmg_label_file_blocks(work->file, index, 1, &record, error) ||
        !cmg_read_stored(work->file, index * work->header->block_rows,
                         cmg_block_length(work->header, index), block, error))
        return false;
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++)
        if (!check_checksum(work, &record, tensor, block->rows, error))
            return false;
    if (record.candidates != block->candidates)
        return fail_checksum(work, CMG_CANDIDATE_COUNT, error);
    if (!cmg_read_stored_candidates(work->file, work->candidates_before, block, error))
        return false;
    work->candidates_before += (int64_t)block->candidates;
    return check_checksum(work, &record, CMG_CANDIDATE_PAIR, block->candidates, error) &&
           check_rows(work, error);
}

/* ---- The whole file ---- */

/* Each rank takes a run of blocks, in rank order, so the first fault is the one reported. */
static bool check_my_blocks(checker *work, const cmg_team *team, cmg_error *error) {
    const cmg_label_header *header = work->header;
    int64_t blocks = cmg_block_count(header);
    /* Rounded up, so that rank 0, which shows the progress, always has some. */
    int64_t first = (blocks * team->rank + team->size - 1) / team->size;
    int64_t stop = (blocks * (team->rank + 1) + team->size - 1) / team->size;
    bool ok = !header->has[CMG_CANDIDATE_PAIR] || first == stop ||
              cmg_candidates_before(work->file, first * header->block_rows,
                                    &work->candidates_before, error);
    cmg_progress progress = cmg_progress_start("rows", header->row_count, 0);
    for (int64_t block = first; ok && block < stop; block++) {
        ok = check_block(work, block, error);
        double share = (double)(block + 1 - first) / (double)(stop - first);
        cmg_progress_show(&progress, (int64_t)(share * (double)header->row_count));
    }
    cmg_progress_end();
    if (ok && header->has[CMG_CANDIDATE_PAIR] && first < stop && stop == blocks &&
        work->candidates_before != work->file->tables.candidate_count)
        return cmg_fail_damaged(work->file, error, "%s is longer than candidate_count calls for",
                                cmg_tensor_name(CMG_CANDIDATE_PAIR));
    return ok;
}

/* `band` holds the formation before the batch, then the batch. */
static bool take_formations(checker *work, size_t first, size_t count, uint8_t *band,
                            cmg_error *error) {
    size_t size = work->templates;
    if (!cmg_label_file_formations(work->file, (int64_t)first, count, band + size,
                                   work->tally + first, error))
        return false;
    for (size_t i = 0, id = first; i < count; i++, id++) {
        const uint8_t *members = band + (i + 1) * size;
        if (id > 0 && memcmp(members - size, members, size) >= 0)
            return cmg_fail_damaged(work->file, error, "formation_band is out of order at row %zu",
                                    id);
        if (work->tally[id] < 1 || work->tally[id] > work->header->row_count)
            return cmg_fail_damaged(work->file, error, "formation_count is out of range at row %zu",
                                    id);
        work->formation_hash[id] = cmg_checksum(members, size);
    }
    memcpy(band, band + count * size, size);
    return true;
}

static bool load_formations(checker *work, int rank, cmg_error *error) {
    size_t batch = 1 + (1 << 20) / work->templates;
    uint8_t *band = cmg_allocate(batch + 1, work->templates, error);
    bool ok = band != NULL;
    for (size_t first = 0; ok && first < work->formations; first += batch) {
        size_t left = work->formations - first;
        ok = take_formations(work, first, left < batch ? left : batch, band, error);
    }
    for (size_t id = 0; ok && id < work->formations; id++)
        work->tally[id] = rank == 0 ? -work->tally[id] : 0;
    free(band);
    return ok;
}

static bool check_tally(const checker *work, const cmg_team *team, cmg_error *error) {
    cmg_sum(team, work->tally, work->formations + work->contacts);
    for (size_t id = 0; id < work->formations; id++)
        if (work->tally[id] != 0)
            return cmg_fail_damaged(work->file, error,
                                    "formation_count disagrees with formation for formation %zu",
                                    id);
    for (size_t id = 0; id < work->contacts; id++)
        if (work->tally[work->formations + id] == 0)
            return cmg_fail_damaged(work->file, error, "contact_name lists %s, which no row has",
                                    work->file->tables.contact_name.items[id]);
    return true;
}

bool cmg_verify_blocks(const cmg_label_file *file, const cmg_team *team, cmg_error *error) {
    checker work = {.file = file,
                    .header = &file->header,
                    .templates = file->header.template_name.count,
                    .pairs = file->header.pair.count,
                    .formations = (size_t)file->tables.formation_count,
                    .contacts = file->tables.contact_name.count,
                    .band_low = cmg_round_up(-file->header.epsilon_pen),
                    .band_high = cmg_round_up(file->header.epsilon_on),
                    .max_gap = cmg_round_up(file->header.max_gap)};
    work.formation_hash = cmg_allocate(work.formations, sizeof(uint64_t), error);
    work.tally = cmg_allocate(work.formations + work.contacts, sizeof(int64_t), error);
    work.pair_in_band = cmg_allocate(work.pairs, 1, error);
    work.pair_too_deep = cmg_allocate(work.pairs, 1, error);
    bool mine = work.formation_hash && work.tally && work.pair_in_band && work.pair_too_deep &&
                load_formations(&work, team->rank, error) && check_my_blocks(&work, team, error);
    bool ok = cmg_all_ok(team, mine, error) && mine && check_tally(&work, team, error);
    cmg_stored_rows_free(&work.block);
    free(work.formation_hash);
    free(work.tally);
    free(work.pair_in_band);
    free(work.pair_too_deep);
    return ok;
}
