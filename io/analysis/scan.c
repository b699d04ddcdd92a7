#include "io/analysis/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/touch/touch.h"

typedef struct {
    const cmg_view *view;
    const cmg_label_header *header;
    cmg_episode_tally *episodes;
    cmg_segmenter segmenter;
    cmg_isa isa;

    int64_t episode, origin; /* and cmg_episode_origin */
    cmg_stored_rows block;
    double time_before; /* of the row before the block */
    uint8_t *grades;    /* of the block's gaps */
    size_t grade_capacity;

    /* Equal rows there have equal members. NULL for a ragged source. */
    const uint8_t *compared;
    size_t compared_bytes; /* in a row */
    uint8_t *band;         /* from gaps: the last row's */
    uint64_t *key, *last_key;
    uint64_t *mask; /* the members that count in the episode; NULL if all always do */
} scanner;

static bool start_scanner(scanner *scan, const cmg_view *view, cmg_segment_sink sink,
                          cmg_error *error) {
    size_t templates = view->source == CMG_GAP ? view->header->template_name.count : 0;
    *scan = (scanner){
        .view = view,
        .header = view->header,
        .isa = cmg_best_isa(),
        .band = cmg_allocate(templates, 1, error),
        .key = cmg_allocate(3 * view->words, sizeof(uint64_t), error),
    };
    if (!scan->band || !scan->key)
        return false;
    scan->last_key = scan->key + view->words;
    scan->mask = cmg_view_hides_members(view) ? scan->key + 2 * view->words : NULL;
    return cmg_segmenter_init(&scan->segmenter, view->words, view->options.min_rows, sink, error);
}

static void free_scanner(scanner *scan) {
    cmg_segmenter_free(&scan->segmenter);
    cmg_stored_rows_free(&scan->block);
    free(scan->grades);
    free(scan->band);
    free(scan->key);
}

static bool grade(scanner *scan, const float *gaps, size_t count, cmg_error *error) {
    if (!cmg_reserve(&scan->grades, &scan->grade_capacity, count + 1, 1, error))
        return false;
    cmg_grade_gaps(scan->isa, gaps, count, &scan->view->thresholds, scan->grades);
    return true;
}

static bool prepare_source(scanner *scan, cmg_error *error) {
    const cmg_stored_rows *block = &scan->block;
    switch (scan->view->source) {
    case CMG_FORMATION:
        scan->compared = (const uint8_t *)block->formation;
        scan->compared_bytes = sizeof *block->formation;
        return true;
    case CMG_CONTACT:
        scan->compared = (const uint8_t *)block->contact;
        scan->compared_bytes = scan->header->pair.count * sizeof *block->contact;
        return true;
    case CMG_GAP:
        scan->compared_bytes = scan->header->template_name.count;
        if (!grade(scan, block->gap, block->rows * scan->compared_bytes, error))
            return false;
        scan->compared = scan->grades;
        return true;
    case CMG_NEAR_GAP:
        return grade(scan, block->near_gap, (size_t)block->near_offset[block->rows], error);
    default:
        return true;
    }
}

static bool read_block(scanner *scan, int64_t first, size_t rows, cmg_error *error) {
    cmg_tensor source = scan->view->source;
    uint32_t wanted = CMG_WANT(source) | CMG_WANT(CMG_STATUS) | CMG_WANT(CMG_TIME) |
                      (source == CMG_NEAR_GAP ? CMG_WANT(CMG_NEAR_PAIR) : 0) |
                      (source == CMG_TOUCH_MODE ? CMG_WANT(CMG_TOUCH_PAIR) : 0);
    cmg_stored_rows *block = &scan->block;
    bool follows = block->time && block->first + (int64_t)block->rows == first;
    scan->time_before = follows ? block->time[block->rows - 1] : NAN;
    return cmg_label_file_rows(scan->view->file, wanted, first, rows, block, error) &&
           prepare_source(scan, error);
}

static double time_of(const scanner *scan, int64_t row) {
    const cmg_stored_rows *block = &scan->block;
    if (!block->time)
        return NAN;
    return row < block->first ? scan->time_before : block->time[row - block->first];
}

static cmg_moment moment_of(const scanner *scan, int64_t row) {
    return (cmg_moment){row - scan->origin, time_of(scan, row)};
}

/* An episode's last row is taken to last as long as the one before it. */
static cmg_moment moment_after(const scanner *scan, int64_t last) {
    bool is_first = last == scan->header->episode_offset[scan->episode];
    double step = is_first ? NAN : time_of(scan, last) - time_of(scan, last - 1);
    return (cmg_moment){last + 1 - scan->origin, time_of(scan, last) + step};
}

static void add_contacts(uint64_t *key, const int32_t *contacts, int64_t first, int64_t stop) {
    for (int64_t i = first; i < stop; i++)
        if (contacts[i] >= 0)
            cmg_add_member(key, (size_t)contacts[i]);
}

static void add_near_pairs(scanner *scan, size_t index) {
    const cmg_stored_rows *block = &scan->block;
    for (int64_t i = block->near_offset[index]; i < block->near_offset[index + 1]; i++) {
        size_t pair = (size_t)block->near_pair[i];
        bool was_on = scan->segmenter.open && cmg_has_member(scan->last_key, pair);
        if (scan->grades[i] + was_on >= CMG_TURNS_ON)
            cmg_add_member(scan->key, pair);
    }
    memcpy(scan->last_key, scan->key, scan->view->words * sizeof *scan->key);
}

/* A pair has the first of these modes that one of its touches has. */
static void add_modes(scanner *scan, size_t index) {
    static const uint8_t ranks[] = {
        [CMG_SLIDING] = 0, [CMG_ROLLING] = 1, [CMG_STICKING] = 2, [CMG_PARTING] = 3, 4};
    const cmg_stored_rows *block = &scan->block;
    int64_t stop = block->touch_offset[index + 1];
    for (int64_t i = block->touch_offset[index]; i < stop;) {
        int32_t pair = block->touch_pair[i];
        size_t mode = CMG_MODE_MEMBERS - 1;
        for (; i < stop && block->touch_pair[i] == pair; i++)
            if (block->touch_mode[i] <= CMG_PARTING && ranks[block->touch_mode[i]] < ranks[mode])
                mode = block->touch_mode[i];
        cmg_add_member(scan->key, CMG_MODE_MEMBERS * (size_t)pair + mode);
    }
}

static void work_out_members(scanner *scan, size_t index) {
    const cmg_stored_rows *block = &scan->block;
    int64_t pairs = (int64_t)scan->header->pair.count;
    memset(scan->key, 0, scan->view->words * sizeof *scan->key);
    switch (scan->view->source) {
    case CMG_GAP:
        if (!scan->segmenter.open)
            memset(scan->band, 0, scan->compared_bytes);
        cmg_apply_grades(scan->grades + index * scan->compared_bytes, scan->compared_bytes,
                         scan->band);
        cmg_band_members(scan->view, scan->band, scan->key);
        break;
    case CMG_CONTACT:
        add_contacts(scan->key, block->contact + (int64_t)index * pairs, 0, pairs);
        break;
    case CMG_NEAR_CONTACT:
        add_contacts(scan->key, block->near_contact, block->near_offset[index],
                     block->near_offset[index + 1]);
        break;
    case CMG_NEAR_GAP:
        add_near_pairs(scan, index);
        break;
    default:
        add_modes(scan, index);
    }
}

static const uint64_t *members_of(scanner *scan, size_t index, cmg_error *error) {
    const cmg_view *view = scan->view;
    const uint64_t *key = scan->key;
    if (view->source != CMG_FORMATION) {
        work_out_members(scan, index);
    } else if (scan->block.formation[index] >= 0) {
        key = view->stored_keys + (size_t)scan->block.formation[index] * view->words;
    } else {
        cmg_fail(error,
                 "%s is damaged: row %lld is valid and has no formation; label the dataset again "
                 "with --force",
                 view->file->path, (long long)scan->block.first + (long long)index);
        return NULL;
    }
    for (size_t word = 0; scan->mask && word < view->words; word++)
        scan->key[word] = key[word] & scan->mask[word];
    return scan->mask ? scan->key : key;
}

static bool scan_valid_rows(scanner *scan, int64_t row, int64_t stop, cmg_error *error) {
    while (row < stop) {
        size_t index = (size_t)(row - scan->block.first), rows = 1;
        if (scan->compared)
            rows = cmg_run_length(scan->isa, scan->compared + index * scan->compared_bytes,
                                  scan->compared_bytes, (size_t)(stop - row));
        const uint64_t *key = members_of(scan, index, error);
        if (!key || !cmg_segmenter_feed(&scan->segmenter, scan->episode, moment_of(scan, row),
                                        (int64_t)rows, key, error))
            return false;
        row += (int64_t)rows;
    }
    return true;
}

static void count_status(scanner *scan, uint8_t status, int64_t row, int64_t rows) {
    cmg_episode_tally *episode = &scan->episodes[scan->episode];
    if (status & CMG_ROW_INVALID) {
        episode->invalid_rows += rows;
    } else if (status & CMG_ROW_TOO_DEEP) {
        if (episode->deep_rows == 0)
            episode->first_deep_row = row - scan->origin;
        episode->deep_rows += rows;
    }
}

/* Rows of one episode and one block. */
static bool scan_piece(scanner *scan, int64_t row, int64_t stop, cmg_error *error) {
    while (row < stop) {
        const uint8_t *status = scan->block.status + (row - scan->block.first);
        int64_t rows = (int64_t)cmg_run_length(scan->isa, status, 1, (size_t)(stop - row));
        if (scan->episodes)
            count_status(scan, *status, row, rows);
        bool ok = *status & CMG_ROW_INVALID
                      ? cmg_segmenter_break(&scan->segmenter, moment_of(scan, row), error)
                      : scan_valid_rows(scan, row, row + rows, error);
        if (!ok)
            return false;
        row += rows;
    }
    return true;
}

static void enter_episode_of(scanner *scan, int64_t row) {
    while (scan->header->episode_offset[scan->episode + 1] <= row)
        scan->episode++;
    scan->origin = cmg_episode_origin(scan->header, scan->episode);
    const uint64_t *standing = cmg_standing_members(scan->view, scan->episode);
    for (size_t word = 0; scan->mask && word < scan->view->words; word++)
        scan->mask[word] = scan->view->kept_members[word] & ~(standing ? standing[word] : 0);
}

static bool scan_block(scanner *scan, bool is_last, cmg_error *error) {
    const int64_t *offsets = scan->header->episode_offset;
    int64_t block_stop = scan->block.first + (int64_t)scan->block.rows;
    for (int64_t row = scan->block.first; row < block_stop;) {
        enter_episode_of(scan, row);
        bool ends_here = offsets[scan->episode + 1] <= block_stop;
        int64_t stop = ends_here ? offsets[scan->episode + 1] : block_stop;
        if (!scan_piece(scan, row, stop, error))
            return false;
        if ((ends_here || is_last) &&
            !cmg_segmenter_break(&scan->segmenter, moment_after(scan, stop - 1), error))
            return false;
        row = stop;
    }
    return true;
}

static size_t next_run(const cmg_label_header *header, int64_t row, int64_t stop) {
    size_t rest = cmg_rest_of_block(header, row);
    return (int64_t)rest < stop - row ? rest : (size_t)(stop - row);
}

static bool scan_range(scanner *scan, int64_t first, int64_t stop, cmg_error *error) {
    if (first < stop)
        scan->episode = cmg_episode_at(scan->header, first);
    for (int64_t row = first; row < stop;) {
        size_t rows = next_run(scan->header, row, stop);
        if (!read_block(scan, row, rows, error))
            return false;
        row += (int64_t)rows;
        if (!scan_block(scan, row == stop, error))
            return false;
    }
    return true;
}

bool cmg_scan_rows(const cmg_view *view, int64_t first, int64_t stop, cmg_segment_sink sink,
                   cmg_error *error) {
    scanner scan;
    bool ok = start_scanner(&scan, view, sink, error) && scan_range(&scan, first, stop, error);
    free_scanner(&scan);
    return ok;
}

bool cmg_scan_episodes(const cmg_view *view, cmg_segment_sink sink, cmg_episode_tally *episodes,
                       cmg_error *error) {
    const int64_t *offsets = view->header->episode_offset;
    size_t count = view->header->episode_count;
    scanner scan;
    bool ok = start_scanner(&scan, view, sink, error);
    scan.episodes = episodes;
    for (size_t first = 0, stop = 0; ok && first < count; first = ++stop) {
        while (stop < count && view->kept_episode[stop])
            stop++;
        ok = scan_range(&scan, offsets[first], offsets[stop], error);
    }
    free_scanner(&scan);
    return ok;
}

bool cmg_visit_rows(const cmg_label_file *file, uint32_t wanted, int64_t first, int64_t stop,
                    cmg_row_visitor *visit, void *context, cmg_error *error) {
    cmg_stored_rows run = {0};
    bool ok = true;
    for (int64_t row = first; ok && row < stop; row += (int64_t)run.rows) {
        ok = cmg_label_file_rows(file, wanted | CMG_WANT(CMG_STATUS), row,
                                 next_run(&file->header, row, stop), &run, error);
        for (size_t i = 0; ok && i < run.rows; i++)
            if (!(run.status[i] & CMG_ROW_INVALID))
                visit(context, &run, i);
    }
    cmg_stored_rows_free(&run);
    return ok;
}
