#include "pipeline/job/from_parts.h"

#include <stdlib.h>
#include <string.h>

#include "io/labels/name_tables.h"

typedef struct {
    const cmg_parts *parts;
    cmg_label_file *file;
    cmg_names names; /* the file's */
    cmg_stored_rows rows;
} cursor;

static void *open_cursor(void *parts, cmg_error *error) {
    cursor *at = cmg_allocate(1, sizeof *at, error);
    if (at)
        at->parts = parts;
    return at;
}

static void close_cursor(void *context) {
    cursor *at = context;
    cmg_label_file_close(at->file);
    cmg_names_free(&at->names);
    cmg_stored_rows_free(&at->rows);
    free(at);
}

/* Opens the part that holds a row of the whole. */
static bool seek(cursor *at, int64_t row, cmg_error *error) {
    const cmg_parts *parts = at->parts;
    int64_t part = cmg_episode_of_row(parts->first_rows, (int64_t)parts->paths.count, row);
    if (at->file && at->file->header.part == part)
        return true;
    cmg_label_file_close(at->file);
    cmg_names_clear(&at->names);
    at->file = cmg_label_file_open(parts->paths.items[part], error);
    if (!at->file)
        return false;
    const cmg_label_header *header = &at->file->header;
    if (header->part != part || !cmg_digests_equal(header->fingerprint, parts->header.fingerprint))
        return cmg_fail(error, "%s was replaced during the merge; run it again", at->file->path);
    return !cmg_has_lists(header) || cmg_names_of_file(at->file, &at->names, error);
}

static bool fill(void *context, int64_t row, size_t limit, cmg_block *block, cmg_error *error) {
    cursor *at = context;
    if (!seek(at, row, error))
        return false;
    const cmg_label_header *header = &at->file->header;
    size_t count = cmg_rest_of_block(header, row - header->first_row);
    if (!cmg_label_file_rows(at->file, cmg_stored_tensors(header), row - header->first_row,
                             count < limit ? count : limit, &at->rows, error))
        return false;
    int32_t *contact = at->rows.contact;
    for (size_t i = 0; contact && i < at->rows.rows * header->pair.count; i++)
        contact[i] = contact[i] < 0 ? -1 : at->file->tables.contact_code[contact[i]];
    return cmg_block_append(block, &at->rows, &at->names, error);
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
    return (cmg_source_of_rows){parts, open_cursor, close_cursor,
                                fill,  get_poses,   .scenes = {scene_text, parts}};
}
