#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/name_tables.h"
#include "pipeline/commands/verify/checks.h"
#include "pipeline/commands/verify/rows.h"
#include "pipeline/terminal/messages.h"

/* Reading checks the checksums, and that every index is in range. */
static bool check_block(cmg_row_checker *work, int64_t index, cmg_error *error) {
    const cmg_label_header *header = work->header;
    if (!cmg_label_file_rows(work->file, cmg_stored_tensors(header), header->block_offset[index],
                             cmg_block_length(header, index), &work->block, error))
        return false;
    for (size_t row = 0; row < work->block.rows; row++) {
        const char *fault = cmg_fault_of_row(work, row);
        if (!fault)
            continue;
        int64_t at = work->block.first + (int64_t)row, episode = cmg_episode_at(header, at);
        return cmg_fail_damaged(work->file, error, "%s in row %" PRId64 " (row %" PRId64 " of %s)",
                                fault, at, cmg_row_in_episode(header, episode, at),
                                header->episode_name.items[episode]);
    }
    return true;
}

/* Each rank takes a run of blocks, in rank order, so the first fault is the one reported. */
static bool check_my_blocks(cmg_row_checker *work, const cmg_team *team, cmg_error *error) {
    const cmg_label_header *header = work->header;
    int64_t blocks = cmg_block_count(header);
    /* Rounded up, so that rank 0, which shows the progress, always has some. */
    int64_t first = (blocks * team->rank + team->size - 1) / team->size;
    int64_t stop = (blocks * (team->rank + 1) + team->size - 1) / team->size;
    bool ok = true;
    cmg_progress progress = cmg_progress_start("rows", header->row_count, 0);
    for (int64_t block = first; ok && block < stop; block++) {
        ok = check_block(work, block, error);
        double share = (double)(block + 1 - first) / (double)(stop - first);
        cmg_progress_show(&progress, (int64_t)(share * (double)header->row_count));
    }
    cmg_progress_end();
    return ok;
}

/* `band` holds the formation before the batch, then the batch. */
static bool take_formations(cmg_row_checker *work, size_t first, size_t count, uint8_t *band,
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
        work->formation_hash[id] = cmg_checksum(members, size);
    }
    memcpy(band, band + count * size, size);
    return true;
}

static bool load_bands(cmg_row_checker *work, cmg_error *error) {
    size_t batch = 1 + (1 << 20) / work->templates;
    uint8_t *band = cmg_allocate(batch + 1, work->templates, error);
    bool ok = band != NULL;
    for (size_t first = 0; ok && first < work->formations; first += batch) {
        size_t left = work->formations - first;
        ok = take_formations(work, first, left < batch ? left : batch, band, error);
    }
    free(band);
    return ok;
}

static bool load_members(cmg_row_checker *work, cmg_error *error) {
    const cmg_formation_lists *lists = &work->members;
    if (!cmg_label_file_formation_lists(work->file, 0, work->formations, &work->members, error))
        return false;
    for (size_t id = 0; id < work->formations; id++) {
        const int64_t *edge = lists->offset + id;
        const int32_t *own = lists->templates + edge[0];
        bool rises = id == 0 || cmg_compare_formations(lists->templates + edge[-1],
                                                       (size_t)(edge[0] - edge[-1]), own,
                                                       (size_t)(edge[1] - edge[0])) < 0;
        for (int64_t i = 1; i < edge[1] - edge[0]; i++)
            rises &= own[i - 1] < own[i];
        if (!rises)
            return cmg_fail_damaged(work->file, error,
                                    "formation_template is out of order in formation %zu", id);
        work->tally[id] = lists->rows[id];
    }
    return true;
}

static bool load_formations(cmg_row_checker *work, int rank, cmg_error *error) {
    if (!(work->header->sparse ? load_members : load_bands)(work, error))
        return false;
    for (size_t id = 0; id < work->formations; id++) {
        if (work->tally[id] < 1 || work->tally[id] > work->header->row_count)
            return cmg_fail_damaged(work->file, error, "formation_count is out of range at row %zu",
                                    id);
        work->tally[id] = rank == 0 ? -work->tally[id] : 0;
    }
    return true;
}

static bool check_tally(const cmg_row_checker *work, const cmg_team *team, cmg_error *error) {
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
    cmg_row_checker work = {.file = file,
                            .header = &file->header,
                            .templates = file->header.template_name.count,
                            .pairs = file->header.pair.count,
                            .formations = (size_t)file->tables.formation_count,
                            .contacts = file->tables.contact_name.count,
                            .band_low = cmg_round_up(-file->header.epsilon_pen),
                            .band_high = cmg_round_up(file->header.epsilon_on),
                            .too_deep = cmg_round_up(-cmg_too_deep(file->header.epsilon_pen)),
                            .max_gap = cmg_round_up(file->header.max_gap)};
    work.formation_hash = cmg_allocate(work.formations, sizeof(uint64_t), error);
    work.tally = cmg_allocate(work.formations + work.contacts, sizeof(int64_t), error);
    work.pair_in_band = cmg_allocate(work.pairs, 1, error);
    work.pair_too_deep = cmg_allocate(work.pairs, 1, error);
    bool mine = work.formation_hash && work.tally && work.pair_in_band && work.pair_too_deep &&
                load_formations(&work, team->rank, error) && check_my_blocks(&work, team, error);
    bool ok = cmg_all_ok(team, mine, error) && mine && check_tally(&work, team, error);
    cmg_stored_rows_free(&work.block);
    cmg_formation_lists_free(&work.members);
    free(work.formation_hash);
    free(work.tally);
    free(work.pair_in_band);
    free(work.pair_too_deep);
    return ok;
}
