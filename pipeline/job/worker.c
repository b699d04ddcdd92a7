#include "pipeline/job/worker.h"

#include <stdlib.h>

#include "pipeline/mpi/signals.h"

bool cmg_worker_init(cmg_worker *worker, const cmg_draft *draft, const cmg_source_of_rows *source,
                     bool strict, cmg_error *error) {
    const cmg_label_header *header = draft->header;
    size_t rows = (size_t)header->block_rows;
    *worker = (cmg_worker){.draft = draft, .source = source, .strict = strict};
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++) {
        /* Gaps are worked out even when they are not stored. */
        if (!header->has[tensor] && tensor != CMG_GAP)
            continue;
        worker->tensors[tensor] = cmg_allocate(rows, cmg_tensor_row_bytes(header, tensor), error);
        if (!worker->tensors[tensor])
            return false;
    }
    worker->states = cmg_allocate(rows, sizeof *worker->states, error);
    if (worker->states && cmg_census_init(&worker->census, header, error))
        worker->cursor = source->open(source->context, error);
    return worker->cursor != NULL;
}

void cmg_worker_free(cmg_worker *worker) {
    if (worker->cursor)
        worker->source->close(worker->cursor);
    for (int tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++)
        free(worker->tensors[tensor]);
    free(worker->states);
    free(worker->pairs);
    free(worker->final_ids);
    cmg_census_free(&worker->census);
}

/* ---- Blocks to and from the draft ---- */

static int64_t first_row_of(const cmg_worker *worker, int64_t block) {
    return worker->draft->header->first_row + block * worker->draft->header->block_rows;
}

static cmg_extent extent_of(const cmg_worker *worker, cmg_tensor tensor, int64_t block) {
    const cmg_label_header *header = worker->draft->header;
    int64_t row_bytes = (int64_t)cmg_tensor_row_bytes(header, tensor);
    return (cmg_extent){block * header->block_rows * row_bytes,
                        (int64_t)cmg_block_length(header, block) * row_bytes};
}

static bool put_tensor(const cmg_worker *worker, cmg_tensor tensor, int64_t block,
                       cmg_block_record *record, cmg_error *error) {
    cmg_extent extent = extent_of(worker, tensor, block);
    record->checksum[tensor] = cmg_checksum(worker->tensors[tensor], (size_t)extent.size);
    return cmg_draft_write(worker->draft, tensor, extent.offset, worker->tensors[tensor],
                           (size_t)extent.size, error);
}

static bool fail_damaged(const cmg_worker *worker, cmg_tensor tensor, int64_t block,
                         cmg_error *error) {
    return cmg_fail_system(error,
                           "%s: %s from row %s on is not what was written there; check the disk, "
                           "delete that file and run the command again",
                           worker->draft->path, cmg_tensor_name(tensor),
                           cmg_count_text(block * worker->draft->header->block_rows).text);
}

/* Checks the bytes against the record, if one is given. */
static bool get_tensor(const cmg_worker *worker, cmg_tensor tensor, int64_t block,
                       const cmg_block_record *record, cmg_error *error) {
    cmg_extent extent = extent_of(worker, tensor, block);
    void *values = worker->tensors[tensor];
    return cmg_draft_read(worker->draft, tensor, extent.offset, values, (size_t)extent.size,
                          error) &&
           (!record || record->checksum[tensor] == cmg_checksum(values, (size_t)extent.size) ||
            fail_damaged(worker, tensor, block, error));
}

static bool put_record(const cmg_worker *worker, int64_t block, const cmg_block_record *record,
                       cmg_error *error) {
    return cmg_draft_write(worker->draft, CMG_BULK_RECORDS, block * (int64_t)sizeof *record, record,
                           sizeof *record, error);
}

static bool get_record(const cmg_worker *worker, int64_t block, cmg_block_record *record,
                       cmg_error *error) {
    return cmg_draft_read(worker->draft, CMG_BULK_RECORDS, block * (int64_t)sizeof *record, record,
                          sizeof *record, error);
}

/* A draft stores a contact's code as -2 - code until it gets its final id, which is not negative,
 * so a block that a kill left half renumbered can be renumbered again. Flipping twice changes
 * nothing, and no contact stays -1. */
static void flip_codes(const cmg_worker *worker, size_t rows) {
    int32_t *contact = worker->tensors[CMG_CONTACT];
    for (size_t i = 0; contact && i < rows * worker->census.pair_count; i++)
        contact[i] = -2 - contact[i];
}

/* ---- Labelling ---- */

static cmg_rows rows_from(const cmg_worker *worker, size_t row) {
    void *at[CMG_CANDIDATE_PAIR];
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++) {
        char *start = worker->tensors[tensor];
        at[tensor] =
            start ? start + row * cmg_tensor_row_bytes(worker->draft->header, tensor) : NULL;
    }
    return (cmg_rows){{at[CMG_GAP], at[CMG_BAND], at[CMG_STATUS], at[CMG_CANDIDATE_COUNT]},
                      at[CMG_TIME],
                      at[CMG_CONTACT]};
}

bool cmg_name_invalid_row(const cmg_worker *worker, int64_t row, cmg_bytes *text,
                          cmg_error *error) {
    const cmg_label_header *header = worker->draft->header;
    int64_t local = row - header->first_row;
    int64_t episode =
        cmg_episode_of_row(header->episode_offset, (int64_t)header->episode_name.count, local);
    long long within =
        local - header->episode_offset[episode] + (episode == 0 ? header->first_episode_row : 0);
    return cmg_bytes_print(text, error, "%s, episode %s, row %lld",
                           header->episode_file.items[episode], header->episode_name.items[episode],
                           within) &&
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

/* Counts rows [done, done + count) of the block. Poses are fetched only if they are at hand. */
static bool take_census(cmg_worker *worker, int64_t block, size_t done, size_t count,
                        bool poses_at_hand, cmg_error *error) {
    cmg_rows rows = rows_from(worker, done);
    int32_t *ids = (int32_t *)worker->tensors[CMG_FORMATION] + done;
    int64_t row = first_row_of(worker, block) + (int64_t)done;
    if (!cmg_census_add(&worker->census, &rows, row, count, ids, worker->states, error))
        return false;
    if (worker->strict && worker->census.flaws.invalid > 0)
        return fail_strictly(worker, error);
    for (size_t i = 0; i < count; i++, row++) {
        cmg_example *example =
            ids[i] < 0 ? NULL
                       : cmg_examples_offer(&worker->census.examples, worker->states[i], row);
        if (example && poses_at_hand &&
            !worker->source->poses(worker->cursor, row, example->poses, &example->has_poses, error))
            return false;
    }
    return true;
}

bool cmg_label_block(cmg_worker *worker, int64_t block, cmg_error *error) {
    const cmg_label_header *header = worker->draft->header;
    size_t length = cmg_block_length(header, block);
    for (size_t done = 0, count; done < length; done += count) {
        count = length - done;
        cmg_rows rows = rows_from(worker, done);
        if (!cmg_may_go_on(error) ||
            !worker->source->fill(worker->cursor, first_row_of(worker, block) + (int64_t)done,
                                  &count, &rows, error) ||
            !take_census(worker, block, done, count, true, error))
            return false;
    }
    flip_codes(worker, length);
    cmg_block_record record = {0};
    const int32_t *candidates = worker->tensors[CMG_CANDIDATE_COUNT];
    for (size_t i = 0; i < length; i++)
        record.candidates += (uint64_t)candidates[i];
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++)
        if (header->has[tensor] && !put_tensor(worker, tensor, block, &record, error))
            return false;
    return put_record(worker, block, &record, error);
}

bool cmg_adopt_block(cmg_worker *worker, int64_t block, cmg_error *error) {
    const cmg_draft *draft = worker->draft;
    size_t length = cmg_block_length(draft->header, block);
    cmg_block_record record;
    /* Once there are tables, renumbering may have changed contacts ahead of their checksum. */
    const cmg_block_record *contact_record = draft->layout.has_tables ? NULL : &record;
    if (!get_record(worker, block, &record, error) ||
        !get_tensor(worker, CMG_BAND, block, &record, error) ||
        !get_tensor(worker, CMG_STATUS, block, &record, error) ||
        (draft->header->has[CMG_CONTACT] &&
         !get_tensor(worker, CMG_CONTACT, block, contact_record, error)))
        return false;
    flip_codes(worker, length);
    return take_census(worker, block, 0, length, false, error) &&
           put_tensor(worker, CMG_FORMATION, block, &record, error) &&
           put_record(worker, block, &record, error);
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

static bool renumber_contacts(cmg_worker *worker, const cmg_formations *contacts, int64_t block,
                              cmg_block_record *record, cmg_error *error) {
    if (!get_tensor(worker, CMG_CONTACT, block, NULL, error))
        return false;
    int32_t *contact = worker->tensors[CMG_CONTACT];
    for (size_t row = cmg_block_length(worker->draft->header, block); row > 0; row--) {
        for (size_t pair = 0; pair < worker->census.pair_count; pair++, contact++) {
            if (*contact >= -1)
                continue;
            uint64_t key = cmg_contact_key(pair, -2 - *contact);
            *contact = cmg_formations_find(contacts, &key);
            if (*contact < 0)
                return fail_damaged(worker, CMG_CONTACT, block, error);
        }
    }
    return put_tensor(worker, CMG_CONTACT, block, record, error);
}

bool cmg_renumber_block(cmg_worker *worker, const cmg_worker *owner, const cmg_formations *contacts,
                        int64_t block, cmg_error *error) {
    const cmg_label_header *header = worker->draft->header;
    cmg_block_record record;
    if (!get_record(worker, block, &record, error) ||
        !get_tensor(worker, CMG_FORMATION, block, &record, error))
        return false;
    int32_t *ids = worker->tensors[CMG_FORMATION];
    size_t length = cmg_block_length(header, block);
    for (size_t i = 0; i < length; i++)
        ids[i] = ids[i] < 0 ? -1 : owner->final_ids[ids[i]];
    return put_tensor(worker, CMG_FORMATION, block, &record, error) &&
           (!header->has[CMG_CONTACT] ||
            renumber_contacts(worker, contacts, block, &record, error)) &&
           put_record(worker, block, &record, error);
}

bool cmg_list_block(cmg_worker *worker, int64_t block, int64_t first, cmg_error *error) {
    const size_t pair_bytes = 2 * sizeof(int32_t);
    cmg_block_record record;
    if (!get_record(worker, block, &record, error) ||
        !get_tensor(worker, CMG_CANDIDATE_COUNT, block, &record, error) ||
        !cmg_reserve(&worker->pairs, &worker->pair_capacity, record.candidates, pair_bytes,
                     error) ||
        !worker->source->list(worker->cursor, first_row_of(worker, block),
                              cmg_block_length(worker->draft->header, block),
                              worker->tensors[CMG_CANDIDATE_COUNT], worker->pairs, error))
        return false;
    size_t size = record.candidates * pair_bytes;
    record.checksum[CMG_CANDIDATE_PAIR] = cmg_checksum(worker->pairs, size);
    return cmg_draft_write(worker->draft, CMG_CANDIDATE_PAIR, first * (int64_t)pair_bytes,
                           worker->pairs, size, error) &&
           put_record(worker, block, &record, error);
}
