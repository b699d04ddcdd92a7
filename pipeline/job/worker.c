#include "pipeline/job/worker.h"

#include <stdlib.h>

#include "io/labels/draft_blocks.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"

enum { FIRST_PACE = 4 };

bool cmg_worker_init(cmg_worker *worker, cmg_draft *draft, const cmg_source_of_rows *source,
                     bool strict, cmg_error *error) {
    const cmg_label_header *header = draft->header;
    *worker = (cmg_worker){.draft = draft,
                           .source = source,
                           .strict = strict,
                           .block.header = header,
                           .pace = FIRST_PACE};
    worker->states = cmg_allocate((size_t)header->block_rows, sizeof *worker->states, error);
    if (worker->states && cmg_census_init(&worker->census, header, error))
        worker->cursor = source->open(source->context, error);
    return worker->cursor != NULL;
}

void cmg_worker_free(cmg_worker *worker) {
    if (worker->cursor)
        worker->source->close(worker->cursor);
    cmg_block_free(&worker->block);
    cmg_translator_free(&worker->to_file);
    free(worker->states);
    free(worker->final_ids);
    cmg_census_free(&worker->census);
}

/* A draft stores a contact's code as -2 - code until it gets its final id, which is not negative,
 * so a block that a kill left half renumbered can be renumbered again. Flipping twice changes
 * nothing, and no contact stays -1. */
static void flip_codes(const cmg_worker *worker) {
    const cmg_stored_rows *rows = &worker->block.rows;
    for (size_t i = 0; rows->contact && i < rows->rows * worker->census.pair_count; i++)
        rows->contact[i] = -2 - rows->contact[i];
}

/* ---- Labelling ---- */

static int64_t first_row_of(const cmg_worker *worker, int64_t block) {
    return worker->draft->header->first_row + worker->draft->header->block_offset[block];
}

bool cmg_name_invalid_row(const cmg_worker *worker, int64_t row, cmg_bytes *text,
                          cmg_error *error) {
    const cmg_label_header *header = worker->draft->header;
    int64_t local = row - header->first_row, episode = cmg_episode_at(header, local);
    return cmg_bytes_print(text, error, "%s, episode %s, row %lld",
                           header->episode_file.items[episode], header->episode_name.items[episode],
                           (long long)cmg_row_in_episode(header, episode, local)) &&
           (!worker->source->blame || worker->source->blame(worker->cursor, row, text, error));
}

static bool fail_strictly(const cmg_worker *worker, cmg_error *error) {
    cmg_bytes place = {0};
    if (cmg_name_invalid_row(worker, worker->census.flaws.first_invalid[0], &place, error))
        cmg_fail(error, "%s; mend the invalid row, or leave out --strict to have it marked",
                 place.data);
    cmg_bytes_free(&place);
    return false;
}

/* Counts the block's rows from `done` on. Poses are fetched only if they are at hand. */
static bool take_census(cmg_worker *worker, int64_t block, size_t done, bool poses_at_hand,
                        cmg_error *error) {
    cmg_stored_rows *rows = &worker->block.rows;
    int64_t row = first_row_of(worker, block) + (int64_t)done;
    cmg_count_flaws(&worker->census, rows->status + done, row, rows->rows - done);
    if (worker->strict && worker->census.flaws.invalid > 0)
        return fail_strictly(worker, error);
    if (worker->draft->header->sparse)
        return true;
    if (!cmg_census_add(&worker->census, rows, done, worker->states, error))
        return false;
    for (size_t i = done; i < rows->rows; i++, row++) {
        cmg_example *example =
            rows->formation[i] < 0
                ? NULL
                : cmg_examples_offer(&worker->census.examples, worker->states[i - done], row);
        if (example && poses_at_hand &&
            !worker->source->poses(worker->cursor, row, example->poses, &example->has_poses, error))
            return false;
    }
    return true;
}

/* A stop is noticed only between runs of rows, so slow rows come a few at a time. */
static bool fill_some(cmg_worker *worker, int64_t block, cmg_error *error) {
    const double quick = 0.02, slow = 0.5;
    size_t done = worker->block.rows.rows,
           left = cmg_block_length(worker->draft->header, block) - done;
    double start = cmg_now();
    if (!worker->source->fill(worker->cursor, first_row_of(worker, block) + (int64_t)done,
                              left < worker->pace ? left : worker->pace, &worker->block, error))
        return false;
    double seconds = cmg_now() - start;
    size_t rows = worker->block.rows.rows - done;
    if (seconds < quick && rows == worker->pace)
        worker->pace *= 4;
    while (seconds > slow && worker->pace > FIRST_PACE && 4 * worker->pace > rows)
        worker->pace /= 4;
    return take_census(worker, block, done, true, error);
}

static bool spool_block(cmg_worker *worker, int64_t index, cmg_error *error) {
    cmg_block *block = &worker->block;
    bool sparse = block->header->sparse;
    for (size_t row = 0; sparse && row < block->rows.rows; row++)
        if (block->rows.formation[row] >= 0)
            block->names.of[CMG_KIND_FORMATION].items[block->rows.formation[row]].rows++;
    return cmg_spool_put(&worker->draft->spool, index, block, error) &&
           (!sparse || cmg_names_merge(&worker->census.names, &block->names, error));
}

bool cmg_label_block(cmg_worker *worker, int64_t block, cmg_error *error) {
    const cmg_label_header *header = worker->draft->header;
    const cmg_stored_rows *rows = &worker->block.rows;
    cmg_block_clear(&worker->block);
    while (rows->rows < cmg_block_length(header, block))
        if (!cmg_may_go_on(error) || !fill_some(worker, block, error))
            return false;
    flip_codes(worker);
    cmg_block_record record = {.index = block};
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (header->has[tensor] && !cmg_waits_for_tables(header, tensor) &&
            !cmg_put_tensor(worker->draft, rows, tensor, 0, &record, error))
            return false;
    return cmg_put_record(worker->draft, &record, error) &&
           (!cmg_has_lists(header) || spool_block(worker, block, error));
}

/* Once there are tables, renumbering may have changed contacts ahead of their checksum. */
static bool adopt_dense(cmg_worker *worker, cmg_block_record *record, cmg_error *error) {
    const cmg_draft *draft = worker->draft;
    cmg_stored_rows *rows = &worker->block.rows;
    if (!cmg_get_tensor(draft, record, CMG_BAND, true, rows, error) ||
        !cmg_stored_reserve(rows, draft->header, CMG_FORMATION, rows->rows, error) ||
        (draft->header->has[CMG_CONTACT] &&
         !cmg_get_tensor(draft, record, CMG_CONTACT, !draft->layout.has_tables, rows, error)))
        return false;
    flip_codes(worker);
    return take_census(worker, record->index, 0, false, error) &&
           cmg_put_tensor(draft, rows, CMG_FORMATION, 0, record, error) &&
           cmg_put_record(draft, record, error);
}

bool cmg_adopt_block(cmg_worker *worker, int64_t block, cmg_error *error) {
    const cmg_draft *draft = worker->draft;
    cmg_block_record record;
    if (!cmg_get_record(draft, block, &record, error) ||
        !cmg_get_tensor(draft, &record, CMG_STATUS, true, &worker->block.rows, error))
        return false;
    if (!draft->header->sparse)
        return adopt_dense(worker, &record, error);
    return take_census(worker, block, 0, false, error) &&
           (draft->layout.has_tables ||
            (cmg_spool_get(&draft->spool, block, false, &worker->block, error) &&
             cmg_names_merge(&worker->census.names, &worker->block.names, error)));
}

/* ---- Finishing ---- */

bool cmg_worker_learn_ids(cmg_worker *worker, const cmg_bytes *formations, cmg_error *error) {
    const cmg_formations *mine = &worker->census.formations;
    worker->final_ids = cmg_allocate((size_t)mine->count, sizeof(int32_t), error);
    const uint64_t *entries = (const uint64_t *)formations->data;
    size_t stride = mine->words + 1, count = formations->size / sizeof *entries / stride;
    for (size_t i = 0; worker->final_ids && i < count; i++) {
        int32_t id = cmg_formations_find(mine, entries + i * stride);
        if (id >= 0)
            worker->final_ids[id] = (int32_t)i;
    }
    return worker->final_ids != NULL;
}

static bool renumber_contacts(cmg_worker *worker, const cmg_formations *contacts,
                              cmg_block_record *record, cmg_error *error) {
    cmg_stored_rows *rows = &worker->block.rows;
    if (!cmg_get_tensor(worker->draft, record, CMG_CONTACT, false, rows, error))
        return false;
    int32_t *contact = rows->contact;
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t pair = 0; pair < worker->census.pair_count; pair++, contact++) {
            if (*contact >= -1)
                continue;
            uint64_t key = cmg_contact_key(pair, -2 - *contact);
            *contact = cmg_formations_find(contacts, &key);
            if (*contact < 0)
                return cmg_fail_block(worker->draft, record->index, CMG_CONTACT, error);
        }
    }
    return cmg_put_tensor(worker->draft, rows, CMG_CONTACT, 0, record, error);
}

bool cmg_renumber_block(cmg_worker *worker, const cmg_worker *owner, const cmg_formations *contacts,
                        int64_t block, cmg_error *error) {
    const cmg_draft *draft = worker->draft;
    cmg_stored_rows *rows = &worker->block.rows;
    cmg_block_record record;
    if (!cmg_get_record(draft, block, &record, error) ||
        !cmg_get_tensor(draft, &record, CMG_FORMATION, true, rows, error))
        return false;
    for (size_t i = 0; i < rows->rows; i++)
        rows->formation[i] = rows->formation[i] < 0 ? -1 : owner->final_ids[rows->formation[i]];
    return cmg_put_tensor(draft, rows, CMG_FORMATION, 0, &record, error) &&
           (!draft->header->has[CMG_CONTACT] ||
            renumber_contacts(worker, contacts, &record, error)) &&
           cmg_put_record(draft, &record, error);
}

/* The offsets go last, since until then they tell the lengths of the others. */
bool cmg_place_block(cmg_worker *worker, const cmg_names *names, int64_t index,
                     const int64_t firsts[CMG_LIST_COUNT], cmg_error *error) {
    const cmg_draft *draft = worker->draft;
    cmg_block *block = &worker->block;
    cmg_block_record record;
    bool ok = cmg_get_record(draft, index, &record, error) &&
              cmg_spool_get(&draft->spool, index, true, block, error) &&
              cmg_translate_within(&worker->to_file, &block->names, names, error) &&
              cmg_block_renumber(block, &worker->to_file, error);
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++)
        if (cmg_waits_for_tables(draft->header, tensor) && !cmg_is_offsets(tensor))
            ok = cmg_put_tensor(draft, &block->rows, tensor,
                                cmg_is_fixed(tensor) ? 0 : firsts[cmg_list_of(tensor)], &record,
                                error);
    for (cmg_list list = 0; ok && list < CMG_LIST_COUNT; list++) {
        if (!draft->header->has[CMG_LISTS[list].offsets])
            continue;
        int64_t *offsets = cmg_stored_offsets(&block->rows, list);
        for (size_t row = 0; row <= block->rows.rows; row++)
            offsets[row] += firsts[list];
        ok = cmg_put_tensor(draft, &block->rows, CMG_LISTS[list].offsets, 0, &record, error);
    }
    return ok && cmg_put_record(draft, &record, error);
}
