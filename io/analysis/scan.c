#include "io/analysis/scan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct cmg_scan {
    const cmg_analysis *analysis;
    const cmg_label_header *header;
    cmg_episode_tally *episodes;
    cmg_segmenter segmenter;
    cmg_isa isa;
    size_t block_rows;

    int64_t block_first, episode, origin; /* rows of the file, and cmg_episode_origin */
    void *values;                         /* the block's rows of the source */
    uint8_t *status, *grades;
    double *times; /* from the row before the block; NULL without times */

    const uint8_t *compared; /* `grades` or `values`: equal rows there have equal members */
    size_t compared_bytes;   /* in a row */
    uint8_t *band;           /* from gaps: the last row's */
    uint64_t *key;
};

cmg_scan *cmg_scan_new(const cmg_analysis *analysis, cmg_segment_sink sink,
                       cmg_episode_tally *episodes, cmg_error *error) {
    cmg_scan *scan = cmg_allocate(1, sizeof *scan, error);
    if (!scan)
        return NULL;
    const cmg_label_header *header = &analysis->file->header;
    size_t row_bytes = cmg_tensor_row_bytes(header, analysis->source);
    size_t rows = CMG_SCAN_BYTES / (row_bytes + sizeof(double) + 1) + 1;
    size_t templates = header->template_name.count, words = analysis->tally.keys.words;
    bool from_gaps = analysis->source == CMG_GAP;
    *scan = (cmg_scan){
        .analysis = analysis,
        .header = header,
        .episodes = episodes,
        .isa = cmg_best_isa(),
        .block_rows = rows,
        .values = cmg_allocate(rows * row_bytes, 1, error),
        .status = cmg_allocate(rows, 1, error),
        .grades = cmg_allocate(from_gaps ? rows * templates : 0, 1, error),
        .times = header->has[CMG_TIME] ? cmg_allocate(rows + 1, sizeof(double), error) : NULL,
        .compared_bytes = from_gaps ? templates : row_bytes,
        .band = cmg_allocate(templates, 1, error),
        .key = cmg_allocate(words, sizeof(uint64_t), error),
    };
    scan->compared = from_gaps ? scan->grades : scan->values;
    if (scan->values && scan->status && scan->grades && (scan->times || !header->has[CMG_TIME]) &&
        scan->band && scan->key &&
        cmg_segmenter_init(&scan->segmenter, words, analysis->min_rows, sink, error))
        return scan;
    cmg_scan_free(scan);
    return NULL;
}

void cmg_scan_free(cmg_scan *scan) {
    if (!scan)
        return;
    cmg_segmenter_free(&scan->segmenter);
    free(scan->values);
    free(scan->status);
    free(scan->grades);
    free(scan->times);
    free(scan->band);
    free(scan->key);
    free(scan);
}

void cmg_band_members(const cmg_analysis *analysis, const uint8_t *band, uint64_t *key) {
    const cmg_label_header *header = &analysis->file->header;
    if (analysis->level == CMG_LEVEL_BAND) {
        cmg_pack_key(band, header->template_name.count, key);
        return;
    }
    memset(key, 0, analysis->tally.keys.words * sizeof *key);
    for (size_t i = 0; i < header->template_name.count; i++)
        if (band[i])
            cmg_add_member(key, (size_t)header->template_pair[i]);
}

static bool read_block(cmg_scan *scan, int64_t first, size_t rows, cmg_error *error) {
    const cmg_analysis *analysis = scan->analysis;
    const cmg_label_file *file = analysis->file;
    size_t before = first > 0;
    scan->block_first = first;
    if (!cmg_label_file_read(file, analysis->source, first, rows, scan->values, error))
        return false;
    if (analysis->source == CMG_GAP)
        cmg_grade_gaps(scan->isa, scan->values, rows * scan->compared_bytes, &analysis->thresholds,
                       scan->grades);
    return cmg_label_file_read(file, CMG_STATUS, first, rows, scan->status, error) &&
           (!scan->times || cmg_label_file_read(file, CMG_TIME, first - (int64_t)before,
                                                rows + before, scan->times + 1 - before, error));
}

static double time_of(const cmg_scan *scan, int64_t row) {
    return scan->times ? scan->times[row - scan->block_first + 1] : NAN;
}

static cmg_moment moment_of(const cmg_scan *scan, int64_t row) {
    return (cmg_moment){row - scan->origin, time_of(scan, row)};
}

/* An episode's last row is taken to last as long as the one before it. */
static cmg_moment moment_after(const cmg_scan *scan, int64_t last) {
    bool is_first = last == scan->header->episode_offset[scan->episode];
    double step = is_first ? NAN : time_of(scan, last) - time_of(scan, last - 1);
    return (cmg_moment){last + 1 - scan->origin, time_of(scan, last) + step};
}

static const uint64_t *damaged(const cmg_scan *scan, int64_t row, int32_t value, cmg_error *error) {
    cmg_fail(error,
             "%s is damaged: row %lld of %s holds %d, which does not fit the file's tables; "
             "label the dataset again with --force",
             scan->analysis->file->path, (long long)row, cmg_tensor_name(scan->analysis->source),
             value);
    return NULL;
}

static const uint64_t *stored_members(const cmg_scan *scan, int64_t row, int32_t formation,
                                      cmg_error *error) {
    const cmg_analysis *analysis = scan->analysis;
    if (formation < 0 || formation >= analysis->file->tables.formation_count)
        return damaged(scan, row, formation, error);
    return analysis->stored_keys + (size_t)formation * scan->segmenter.words;
}

static const uint64_t *contact_members(cmg_scan *scan, int64_t row, const int32_t *contacts,
                                       cmg_error *error) {
    const cmg_label_tables *tables = &scan->analysis->file->tables;
    memset(scan->key, 0, scan->segmenter.words * sizeof *scan->key);
    for (size_t pair = 0; pair < scan->header->pair.count; pair++) {
        int32_t contact = contacts[pair];
        if (contact == -1)
            continue;
        if (contact < 0 || (size_t)contact >= tables->contact_name.count ||
            (size_t)tables->contact_pair[contact] != pair)
            return damaged(scan, row, contact, error);
        cmg_add_member(scan->key, (size_t)contact);
    }
    return scan->key;
}

static const uint64_t *gap_members(cmg_scan *scan, const uint8_t *grades) {
    size_t templates = scan->header->template_name.count;
    if (!scan->segmenter.open)
        memset(scan->band, 0, templates);
    cmg_apply_grades(grades, templates, scan->band);
    cmg_band_members(scan->analysis, scan->band, scan->key);
    return scan->key;
}

static const uint64_t *members_of(cmg_scan *scan, int64_t row, const void *values,
                                  cmg_error *error) {
    switch (scan->analysis->source) {
    case CMG_GAP:
        return gap_members(scan, values);
    case CMG_CONTACT:
        return contact_members(scan, row, values, error);
    default:
        return stored_members(scan, row, *(const int32_t *)values, error);
    }
}

static bool scan_valid_rows(cmg_scan *scan, int64_t row, int64_t stop, cmg_error *error) {
    while (row < stop) {
        const uint8_t *values =
            scan->compared + (size_t)(row - scan->block_first) * scan->compared_bytes;
        int64_t rows =
            (int64_t)cmg_run_length(scan->isa, values, scan->compared_bytes, (size_t)(stop - row));
        const uint64_t *key = members_of(scan, row, values, error);
        if (!key || !cmg_segmenter_feed(&scan->segmenter, scan->episode, moment_of(scan, row), rows,
                                        key, error))
            return false;
        row += rows;
    }
    return true;
}

static void count_status(cmg_scan *scan, uint8_t status, int64_t row, int64_t rows) {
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
static bool scan_piece(cmg_scan *scan, int64_t row, int64_t stop, cmg_error *error) {
    while (row < stop) {
        const uint8_t *status = scan->status + (row - scan->block_first);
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

static bool scan_block(cmg_scan *scan, int64_t block_stop, bool is_last, cmg_error *error) {
    const int64_t *offsets = scan->header->episode_offset;
    for (int64_t row = scan->block_first; row < block_stop;) {
        while (offsets[scan->episode + 1] <= row)
            scan->episode++;
        scan->origin = cmg_episode_origin(scan->header, scan->episode);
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

bool cmg_scan_rows(cmg_scan *scan, int64_t first, int64_t stop, cmg_error *error) {
    if (first < stop)
        scan->episode =
            cmg_episode_of_row(scan->header->episode_offset, scan->analysis->episode_count, first);
    for (int64_t row = first; row < stop; row += (int64_t)scan->block_rows) {
        bool is_last = stop - row <= (int64_t)scan->block_rows;
        size_t rows = is_last ? (size_t)(stop - row) : scan->block_rows;
        if (!read_block(scan, row, rows, error) ||
            !scan_block(scan, row + (int64_t)rows, is_last, error))
            return false;
    }
    return true;
}
