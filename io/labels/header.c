#include "io/labels/header.h"

/* A block ends where the scene changes, so that one rank compiles each model rather than two. */
static int64_t end_of_block(const cmg_label_header *header, int64_t start) {
    enum { FEWEST = 16 };
    int64_t left = header->row_count - start;
    int64_t end = start + (left < header->block_rows ? left : header->block_rows);
    if (header->format_version == 1)
        return end;
    const int64_t *offset = header->episode_offset;
    for (int64_t next = cmg_episode_at(header, start) + 1; offset[next] < end; next++)
        if (offset[next] >= start + FEWEST &&
            header->episode_scene[next] != header->episode_scene[next - 1])
            return offset[next];
    return end;
}

bool cmg_plan_blocks(cmg_label_header *header, cmg_error *error) {
    size_t capacity = 0;
    header->block_count = 0;
    for (int64_t row = 0;; row = end_of_block(header, row), header->block_count++) {
        if (!cmg_reserve(&header->block_offset, &capacity, (size_t)header->block_count + 1,
                         sizeof row, error))
            return false;
        header->block_offset[header->block_count] = row;
        if (row == header->row_count)
            return true;
    }
}

size_t cmg_block_length(const cmg_label_header *header, int64_t block) {
    return (size_t)(header->block_offset[block + 1] - header->block_offset[block]);
}

int64_t cmg_block_at(const cmg_label_header *header, int64_t row) {
    return cmg_episode_of_row(header->block_offset, header->block_count, row);
}

size_t cmg_rest_of_block(const cmg_label_header *header, int64_t row) {
    return (size_t)(header->block_offset[cmg_block_at(header, row) + 1] - row);
}

int64_t cmg_episode_at(const cmg_label_header *header, int64_t row) {
    return cmg_episode_of_row(header->episode_offset, (int64_t)header->episode_count, row);
}

int64_t cmg_episode_origin(const cmg_label_header *header, int64_t episode) {
    return header->episode_offset[episode] - (episode == 0 ? header->first_episode_row : 0);
}

int64_t cmg_row_in_episode(const cmg_label_header *header, int64_t episode, int64_t row) {
    return row - cmg_episode_origin(header, episode);
}

bool cmg_has_lists(const cmg_label_header *header) {
    return header->sparse || header->has[CMG_TOUCH_PAIR] || header->has[CMG_CANDIDATE_PAIR];
}

bool cmg_has_contacts(const cmg_label_header *header) {
    return header->has[CMG_CONTACT] || header->has[CMG_NEAR_CONTACT];
}
