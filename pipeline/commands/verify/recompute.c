#include "pipeline/commands/verify/recompute.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Twice the accuracy of a gap with a convex shape: other builds and libraries may round otherwise.
 */
static const double ROUNDING = 2e-5;

/* One row's labels, made afresh. */
typedef struct {
    const cmg_label_file *file;
    cmg_scratch *scratch;
    float *gap;
    uint8_t *band, status;
    int32_t *codes, *pairs, candidate_count;
    size_t pair_capacity;
} fresh_row;

static bool label_row(fresh_row *fresh, const cmg_run *run, size_t row, cmg_error *error) {
    cmg_poses poses = run->poses;
    size_t value_bytes = poses.type == CMG_FLOAT32 ? sizeof(float) : sizeof(double);
    poses.values = (const char *)poses.values + row * poses.row_length * value_bytes;
    cmg_labels labels = {fresh->gap, fresh->band, &fresh->status, &fresh->candidate_count};
    cmg_label_rows(run->catalog, &poses, 1, fresh->scratch, &labels);
    if (fresh->file->header.has[CMG_CONTACT])
        cmg_find_contacts(run->catalog, &poses, 1, fresh->gap, fresh->codes);
    if (!fresh->file->header.has[CMG_CANDIDATE_PAIR])
        return true;
    if (!cmg_reserve(&fresh->pairs, &fresh->pair_capacity, (size_t)fresh->candidate_count + 1,
                     sizeof(int32_t[2]), error))
        return false;
    cmg_list_candidates(run->catalog, &poses, 1, fresh->scratch, fresh->pairs,
                        fresh->pair_capacity);
    return true;
}

static bool same_contacts(const fresh_row *fresh, const int32_t *contact) {
    const cmg_label_tables *tables = &fresh->file->tables;
    for (size_t pair = 0; pair < fresh->file->header.pair.count; pair++) {
        bool listed = contact[pair] >= 0 && (size_t)contact[pair] < tables->contact_name.count;
        if (fresh->codes[pair] != (listed ? tables->contact_code[contact[pair]] : -1))
            return false;
    }
    return true;
}

/* The first tensor that differs in the row, or CMG_TENSOR_COUNT. */
static cmg_tensor find_difference(const fresh_row *fresh, const cmg_stored_rows *stored, size_t row,
                                  const int32_t *pairs) {
    size_t templates = fresh->file->header.template_name.count;
    if (fresh->status != stored->status[row])
        return CMG_STATUS;
    for (size_t id = 0; stored->gap && !(fresh->status & CMG_ROW_INVALID) && id < templates; id++)
        if (fresh->gap[id] != stored->gap[row * templates + id])
            return CMG_GAP;
    if (memcmp(fresh->band, stored->band + row * templates, templates) != 0)
        return CMG_BAND;
    if (fresh->candidate_count != stored->candidate_count[row])
        return CMG_CANDIDATE_COUNT;
    if (pairs &&
        memcmp(fresh->pairs, pairs, (size_t)fresh->candidate_count * sizeof(int32_t[2])) != 0)
        return CMG_CANDIDATE_PAIR;
    if (stored->contact &&
        !same_contacts(fresh, stored->contact + row * fresh->file->header.pair.count))
        return CMG_CONTACT;
    return CMG_TENSOR_COUNT;
}

static bool is_close(double gap, double other) {
    return gap == other ||
           (isfinite(gap) && fabs(gap - other) <= ROUNDING * fmax(1, fabs(gap) / 2));
}

/* Without stored gaps, rounding can only show as a bit of the band whose gap is on a threshold. */
static bool is_rounding(const fresh_row *fresh, const cmg_stored_rows *stored, size_t row) {
    const cmg_label_header *header = &fresh->file->header;
    size_t templates = header->template_name.count;
    bool differs = false;
    for (size_t id = 0, at = row * templates; id < templates; id++, at++) {
        float gap = fresh->gap[id];
        if (stored->gap ? gap == stored->gap[at] : fresh->band[id] == stored->band[at])
            continue;
        if (stored->gap
                ? !is_close(gap, stored->gap[at])
                : !is_close(gap, header->epsilon_on) && !is_close(gap, -header->epsilon_pen))
            return false;
        differs = true;
    }
    return differs;
}

static bool same_time(const cmg_run *run, size_t at, const cmg_stored_rows *stored, size_t row) {
    if (!stored->time || !run->time)
        return !stored->time;
    return run->time[at] == stored->time[row] || (isnan(run->time[at]) && isnan(stored->time[row]));
}

static bool compare_rows(fresh_row *fresh, cmg_reader *reader, int64_t start,
                         const cmg_stored_rows *stored, cmg_comparison *comparison,
                         cmg_error *error) {
    const int32_t *pairs = stored->candidate_pair;
    cmg_run run = {0};
    for (size_t row = 0, at = 0; row < stored->rows && comparison->wrong_row < 0; row++, at++) {
        if (at == run.rows) {
            at = 0;
            if (!cmg_reader_read(reader, start + (int64_t)row, stored->rows - row, &run, error))
                return false;
        }
        if (!label_row(fresh, &run, at, error))
            return false;
        cmg_tensor tensor = same_time(&run, at, stored, row)
                                ? find_difference(fresh, stored, row, pairs)
                                : CMG_TIME;
        if (tensor != CMG_TENSOR_COUNT && tensor != CMG_TIME && is_rounding(fresh, stored, row)) {
            comparison->rounded_rows++;
        } else if (tensor != CMG_TENSOR_COUNT) {
            comparison->wrong_row = stored->first + (int64_t)row;
            comparison->wrong_tensor = tensor;
        }
        if (pairs)
            pairs += 2 * (size_t)stored->candidate_count[row];
    }
    return true;
}

bool cmg_recompute(const cmg_label_file *file, int64_t episode, const cmg_origin *origin,
                   const cmg_stored_rows *stored, cmg_comparison *comparison, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    fresh_row fresh = {.file = file,
                       .scratch = cmg_scratch_new(origin->dataset->catalog, error),
                       .gap = cmg_allocate(header->template_name.count, sizeof(float), error),
                       .band = cmg_allocate(header->template_name.count, 1, error),
                       .codes = cmg_allocate(header->pair.count, sizeof(int32_t), error)};
    cmg_reader *reader = cmg_reader_new(origin->dataset, error);
    comparison->wrong_row = -1;
    bool ok = fresh.scratch && fresh.gap && fresh.band && fresh.codes && reader &&
              compare_rows(&fresh, reader, cmg_row_in_episode(header, episode, stored->first),
                           stored, comparison, error);
    if (reader)
        cmg_reader_free(reader);
    if (fresh.scratch)
        cmg_scratch_free(fresh.scratch);
    free(fresh.gap);
    free(fresh.band);
    free(fresh.codes);
    free(fresh.pairs);
    return ok;
}
