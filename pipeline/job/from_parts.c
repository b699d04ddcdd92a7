#include "pipeline/job/from_parts.h"

#include <stdlib.h>
#include <string.h>

/* A tensor's bytes in one of the part's own blocks, which do not line up with the merged file's. */
typedef struct {
    int64_t block; /* -1 if none is held */
    char *bytes;
    size_t capacity;
} held_tensor;

typedef struct {
    const cmg_parts *parts;
    cmg_label_file *file;
    cmg_block_record *records;
    held_tensor held[CMG_TENSOR_COUNT];
} cursor;

static void *open_cursor(void *parts, cmg_error *error) {
    cursor *at = cmg_allocate(1, sizeof *at, error);
    if (at)
        at->parts = parts;
    return at;
}

static void close_part(cursor *at) {
    cmg_label_file_close(at->file);
    free(at->records);
    at->file = NULL;
    at->records = NULL;
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        at->held[tensor].block = -1;
}

static void close_cursor(void *context) {
    cursor *at = context;
    close_part(at);
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        free(at->held[tensor].bytes);
    free(at);
}

/* Opens the part that holds a row of the whole. */
static bool seek(cursor *at, int64_t row, cmg_error *error) {
    const cmg_parts *parts = at->parts;
    int64_t part = cmg_episode_of_row(parts->first_rows, (int64_t)parts->paths.count, row);
    if (at->file && at->file->header.part == part)
        return true;
    close_part(at);
    at->file = cmg_label_file_open(parts->paths.items[part], error);
    if (!at->file)
        return false;
    const cmg_label_header *header = &at->file->header;
    size_t blocks = (size_t)cmg_block_count(header);
    if (header->part != part || !cmg_digests_equal(header->fingerprint, parts->header.fingerprint))
        return cmg_fail(error, "%s was replaced during the merge; run it again", at->file->path);
    at->records = cmg_allocate(blocks, sizeof *at->records, error);
    return at->records && cmg_label_file_blocks(at->file, 0, blocks, at->records, error);
}

static bool hold(cursor *at, cmg_tensor tensor, int64_t block, cmg_error *error) {
    const cmg_label_header *header = &at->file->header;
    held_tensor *held = &at->held[tensor];
    if (held->block == block)
        return true;
    int64_t first = block * header->block_rows;
    size_t count = cmg_block_length(header, block);
    if (tensor == CMG_CANDIDATE_PAIR) {
        first = 0;
        for (int64_t i = 0; i < block; i++)
            first += (int64_t)at->records[i].candidates;
        count = at->records[block].candidates;
    }
    size_t size = count * cmg_tensor_row_bytes(header, tensor);
    if (!cmg_reserve(&held->bytes, &held->capacity, size, 1, error) ||
        !cmg_label_file_read(at->file, tensor, first, count, held->bytes, error))
        return false;
    if (cmg_checksum(held->bytes, size) != at->records[block].checksum[tensor])
        return cmg_fail(error,
                        "%s: %s from row %s on does not match its checksum; label that part again "
                        "with --force",
                        at->file->path, cmg_tensor_name(tensor),
                        cmg_count_text(block * header->block_rows).text);
    held->block = block;
    return true;
}

/* The longest stretch from a row of the whole that lies in one block of one part. */
typedef struct {
    int64_t block;
    size_t skip, count;
} stretch;

static stretch stretch_from(const cursor *at, int64_t row, size_t limit) {
    const cmg_label_header *header = &at->file->header;
    int64_t local = row - header->first_row, block = local / header->block_rows;
    size_t skip = (size_t)(local % header->block_rows);
    size_t left = cmg_block_length(header, block) - skip;
    return (stretch){block, skip, left < limit ? left : limit};
}

static bool fill(void *context, int64_t row, size_t *count, const cmg_rows *rows,
                 cmg_error *error) {
    cursor *at = context;
    if (!seek(at, row, error))
        return false;
    const cmg_label_header *header = &at->file->header;
    stretch span = stretch_from(at, row, *count);
    void *targets[CMG_TENSOR_COUNT] = {[CMG_GAP] = rows->labels.gap,
                                       [CMG_BAND] = rows->labels.band,
                                       [CMG_STATUS] = rows->labels.status,
                                       [CMG_CANDIDATE_COUNT] = rows->labels.candidate_count,
                                       [CMG_TIME] = rows->time,
                                       [CMG_CONTACT] = rows->contact};
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        if (!targets[tensor] || !header->has[tensor])
            continue;
        if (!hold(at, tensor, span.block, error))
            return false;
        size_t row_bytes = cmg_tensor_row_bytes(header, tensor);
        memcpy(targets[tensor], at->held[tensor].bytes + span.skip * row_bytes,
               span.count * row_bytes);
    }
    for (size_t i = 0; rows->contact && i < span.count * header->pair.count; i++)
        if (rows->contact[i] >= 0)
            rows->contact[i] = at->file->tables.contact_code[rows->contact[i]];
    *count = span.count;
    return true;
}

static size_t sum(const int32_t *counts, size_t rows) {
    size_t total = 0;
    for (size_t i = 0; i < rows; i++)
        total += (size_t)counts[i];
    return total;
}

static bool list(void *context, int64_t row, size_t count, const int32_t *counts, int32_t *pairs,
                 cmg_error *error) {
    cursor *at = context;
    for (size_t done = 0; done < count;) {
        if (!seek(at, row + (int64_t)done, error))
            return false;
        stretch span = stretch_from(at, row + (int64_t)done, count - done);
        if (!hold(at, CMG_CANDIDATE_COUNT, span.block, error) ||
            !hold(at, CMG_CANDIDATE_PAIR, span.block, error))
            return false;
        size_t before = sum((const int32_t *)at->held[CMG_CANDIDATE_COUNT].bytes, span.skip);
        size_t total = sum(counts + done, span.count);
        memcpy(pairs, (const int32_t *)at->held[CMG_CANDIDATE_PAIR].bytes + 2 * before,
               total * sizeof(int32_t[2]));
        pairs += 2 * total;
        done += span.count;
    }
    return true;
}

/* Every example of the whole is also one of its part's. */
static bool get_poses(void *context, int64_t row, cmg_pose *poses, bool *found, cmg_error *error) {
    cursor *at = context;
    if (!seek(at, row, error))
        return false;
    const cmg_label_tables *tables = &at->file->tables;
    int64_t local = row - at->file->header.first_row;
    int64_t index = cmg_episode_of_row(tables->example_row, tables->example_count, local);
    size_t bodies = at->file->header.body.count;
    *found = tables->example_count > 0 && tables->example_row[index] == local;
    if (*found)
        memcpy(poses, tables->example_poses + (size_t)index * bodies, bodies * sizeof *poses);
    return true;
}

static char *scene_text(void *context, int32_t scene, cmg_error *error) {
    cmg_parts *parts = context;
    int64_t part = parts->scene_part[scene];
    if (!parts->opened || parts->opened->header.part != part) {
        cmg_label_file_close(parts->opened);
        parts->opened = cmg_label_file_open(parts->paths.items[part], error);
    }
    return parts->opened ? cmg_label_file_scene_text(parts->opened, scene, error) : NULL;
}

cmg_source_of_rows cmg_rows_from_parts(cmg_parts *parts) {
    return (cmg_source_of_rows){
        parts, open_cursor, close_cursor, fill, list, get_poses, .scenes = {scene_text, parts}};
}
