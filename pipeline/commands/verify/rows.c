#include "pipeline/commands/verify/rows.h"

#include <math.h>
#include <string.h>

/* Each returns what is wrong with the row, or NULL. */

static const char *fault_of_invalid_row(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    for (size_t at = row * work->templates; block->band && at < (row + 1) * work->templates; at++)
        if (block->band[at] || (block->gap && !isnan(block->gap[at])))
            return "status says invalid, but gap or band has a value";
    for (size_t pair = 0; block->contact && pair < work->pairs; pair++)
        if (block->contact[row * work->pairs + pair] != -1)
            return "status says invalid, but contact has a value";
    for (cmg_list list = 0; list < CMG_LIST_COUNT; list++) {
        const int64_t *offsets = cmg_stored_offsets(block, list);
        if (offsets && offsets[row] != offsets[row + 1])
            return "status says invalid, but a list has entries";
    }
    return block->formation[row] == -1 ? NULL : "status says invalid, but formation is not -1";
}

static const char *fault_of_gaps(const cmg_row_checker *work, size_t row) {
    const float *gap = work->block.gap + row * work->templates;
    const uint8_t *band = work->block.band + row * work->templates;
    int beyond = 0, unlike = 0, deep = 0;
    for (size_t id = 0; id < work->templates; id++) {
        beyond |= !(gap[id] <= work->max_gap);
        unlike |= band[id] != ((gap[id] >= work->band_low) & (gap[id] < work->band_high));
        deep |= gap[id] < work->too_deep;
    }
    if (beyond)
        return "gap is NaN or above max_gap";
    if (unlike)
        return "band disagrees with gap, epsilon_on and epsilon_pen";
    return deep == (work->block.status[row] == CMG_ROW_TOO_DEEP)
               ? NULL
               : "status disagrees with gap and epsilon_pen";
}

static const char *fault_of_band(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    const uint8_t *band = block->band + row * work->templates;
    const char *fault = block->gap ? fault_of_gaps(work, row) : NULL;
    if (!fault &&
        cmg_checksum(band, work->templates) != work->formation_hash[block->formation[row]])
        return "band disagrees with formation and formation_band";
    for (size_t id = 0; (block->contact || block->touch_pair) && id < work->templates; id++) {
        int32_t pair = work->header->template_pair[id];
        work->pair_in_band[pair] |= band[id];
        work->pair_too_deep[pair] |=
            block->gap && block->gap[row * work->templates + id] < work->band_low;
    }
    return fault;
}

/* A pair has a contact when its least gap is in the band. Without gaps, a row that is too deep
 * does not tell in which pair. */
static const char *fault_of_contact(const cmg_row_checker *work, size_t row, int32_t pair,
                                    int32_t contact) {
    const cmg_stored_rows *block = &work->block;
    bool expected = work->pair_in_band[pair] && !work->pair_too_deep[pair];
    if (contact == -1 &&
        (!expected || (block->status[row] == CMG_ROW_TOO_DEEP && !block->gap && !block->near_gap)))
        return NULL;
    if (contact == -1 || !expected)
        return "contact disagrees with band";
    work->tally[work->formations + (size_t)contact]++;
    return work->file->tables.contact_pair[contact] == pair ? NULL
                                                            : "contact disagrees with contact_pair";
}

static const char *fault_of_near_gap(const cmg_row_checker *work, int32_t pair, float gap) {
    if (!(gap < work->max_gap))
        return "near_gap is NaN or not below max_gap";
    work->pair_too_deep[pair] = gap < work->band_low;
    return work->pair_too_deep[pair] || work->pair_in_band[pair] == (gap < work->band_high)
               ? NULL
               : "near_gap disagrees with formation and epsilon_on";
}

static const char *fault_of_near_pairs(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    const int64_t *members = work->members.offset + block->formation[row];
    int64_t unlisted = 0;
    for (int64_t at = members[0]; at < members[1]; at++) {
        uint8_t *in_band =
            &work->pair_in_band[work->header->template_pair[work->members.templates[at]]];
        unlisted += !*in_band;
        *in_band = true;
    }
    const char *fault = NULL;
    bool deep = false;
    for (int64_t at = block->near_offset[row]; !fault && at < block->near_offset[row + 1]; at++) {
        int32_t pair = block->near_pair[at];
        if (at > block->near_offset[row] && pair <= block->near_pair[at - 1])
            return "near_pair does not rise";
        unlisted -= work->pair_in_band[pair];
        deep |= block->near_gap && block->near_gap[at] < work->too_deep;
        fault = block->near_gap ? fault_of_near_gap(work, pair, block->near_gap[at]) : NULL;
        if (!fault && block->near_contact)
            fault = fault_of_contact(work, row, pair, block->near_contact[at]);
    }
    if (!fault && block->near_gap && deep != (block->status[row] == CMG_ROW_TOO_DEEP))
        return "status disagrees with near_gap and epsilon_pen";
    return fault || unlisted == 0 ? fault : "formation has a pair that near_pair lacks";
}

static const char *fault_of_candidates(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    int64_t shapes = (int64_t)work->header->shape.count, previous = -1;
    if (block->candidate_offset[row + 1] - block->candidate_offset[row] !=
        block->candidate_count[row])
        return "candidate_offset disagrees with candidate_count";
    for (int64_t at = block->candidate_offset[row]; at < block->candidate_offset[row + 1]; at++) {
        const int32_t *pair = block->candidate_pair + 2 * at;
        int64_t place = pair[0] * shapes + pair[1];
        if (pair[0] >= pair[1] || place <= previous)
            return "candidate_pair is not a sorted list of pairs of shapes";
        previous = place;
    }
    return NULL;
}

static const char *fault_of_touches(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    const cmg_label_header *header = work->header;
    for (int64_t at = block->touch_offset[row]; at < block->touch_offset[row + 1]; at++) {
        int32_t pair = block->touch_pair[at];
        const float *normal = block->touch_normal + 3 * at;
        for (int side = 0; side < 2; side++)
            if (header->shape_body[block->touch_shape[2 * at + side]] !=
                header->pair_body[2 * pair + side])
                return "touch_shape disagrees with touch_pair";
        if (!(block->touch_gap[at] >= work->band_low && block->touch_gap[at] < work->band_high))
            return "touch_gap is outside the band";
        if (!work->pair_in_band[pair] && block->status[row] != CMG_ROW_TOO_DEEP)
            return "touch_pair disagrees with the band";
        if (!(fabsf(hypotf(hypotf(normal[0], normal[1]), normal[2]) - 1) < 1e-3F))
            return "touch_normal is no unit vector";
        if (block->touch_mode[at] > CMG_PARTING && block->touch_mode[at] != CMG_MODE_UNKNOWN)
            return "touch_mode has a value that means nothing";
    }
    return NULL;
}

const char *cmg_fault_of_row(const cmg_row_checker *work, size_t row) {
    const cmg_stored_rows *block = &work->block;
    if (block->status[row] > CMG_ROW_TOO_DEEP)
        return "status has a value that means nothing";
    if (block->candidate_count[row] < 0)
        return "candidate_count is negative";
    if (block->status[row] == CMG_ROW_INVALID)
        return fault_of_invalid_row(work, row);
    if (block->formation[row] < 0)
        return "formation is -1, but status says valid";
    work->tally[block->formation[row]]++;
    memset(work->pair_in_band, 0, work->pairs);
    memset(work->pair_too_deep, 0, work->pairs);
    const char *fault = (work->header->sparse ? fault_of_near_pairs : fault_of_band)(work, row);
    for (size_t pair = 0; !fault && block->contact && pair < work->pairs; pair++)
        fault =
            fault_of_contact(work, row, (int32_t)pair, block->contact[row * work->pairs + pair]);
    if (!fault && block->candidate_pair)
        fault = fault_of_candidates(work, row);
    return !fault && block->touch_pair ? fault_of_touches(work, row) : fault;
}
