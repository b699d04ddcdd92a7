#include "pipeline/commands/verify/recompute.h"

#include <math.h>
#include <string.h>

#include "io/labels/labeller.h"
#include "io/labels/name_tables.h"
#include "io/versions.h"

/* Twice the accuracy of a gap with a convex shape: other builds and libraries may round otherwise.
 */
static const double ROUNDING = 2e-5;

/* The same rows, as they are stored and made afresh, with the file's ids in both. */
typedef struct {
    const cmg_label_file *file;
    const cmg_label_header *header;
    const cmg_stored_rows *stored, *fresh;
} comparing;

static bool same_contacts(const comparing *both, size_t row) {
    size_t pairs = both->header->pair.count;
    for (size_t at = row * pairs; at < (row + 1) * pairs; at++) {
        int32_t contact = both->stored->contact[at];
        if (both->fresh->contact[at] !=
            (contact < 0 ? -1 : both->file->tables.contact_code[contact]))
            return false;
    }
    return true;
}

static bool same_bytes(const comparing *both, cmg_tensor tensor, size_t row) {
    size_t size = cmg_tensor_row_bytes(both->header, tensor);
    size_t old = cmg_stored_start(both->stored, tensor, row),
           new = cmg_stored_start(both->fresh, tensor, row);
    size_t count = cmg_stored_start(both->stored, tensor, row + 1) - old;
    return count == cmg_stored_start(both->fresh, tensor, row + 1) - new &&
           (count == 0 ||
            memcmp((char *)both->stored->tensors[tensor] + old * size,
                   (char *)both->fresh->tensors[tensor] + new *size, count * size) == 0);
}

/* The first tensor that differs in the row, or CMG_TENSOR_COUNT. A dense formation follows from the
 * band, and offsets from their lists. */
static cmg_tensor find_difference(const comparing *both, size_t row) {
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        if (!both->header->has[tensor] || cmg_is_offsets(tensor) ||
            (tensor == CMG_FORMATION && !both->header->sparse))
            continue;
        if (tensor == CMG_CONTACT ? !same_contacts(both, row) : !same_bytes(both, tensor, row))
            return tensor;
    }
    return CMG_TENSOR_COUNT;
}

static bool is_close(double gap, double other) {
    return gap == other ||
           (isfinite(gap) && fabs(gap - other) <= ROUNDING * fmax(1, fabs(gap) / 2));
}

/* Without stored gaps, rounding can only show as a bit of the band whose gap is on a threshold. */
static bool dense_is_close(const comparing *both, size_t row, bool *differs) {
    const cmg_label_header *header = both->header;
    const cmg_stored_rows *stored = both->stored;
    size_t templates = header->template_name.count;
    for (size_t at = row * templates; at < (row + 1) * templates; at++) {
        float gap = both->fresh->gap[at];
        if (stored->gap ? gap == stored->gap[at] : both->fresh->band[at] == stored->band[at])
            continue;
        if (stored->gap
                ? !is_close(gap, stored->gap[at])
                : !is_close(gap, header->epsilon_on) && !is_close(gap, -header->epsilon_pen))
            return false;
        *differs = true;
    }
    return true;
}

/* A pair that is not listed has max_gap. */
static bool sparse_is_close(const comparing *both, size_t row, bool *differs) {
    const cmg_stored_rows *sides[] = {both->stored, both->fresh};
    int64_t at[] = {sides[0]->near_offset[row], sides[1]->near_offset[row]};
    while (sides[0]->near_gap) {
        int32_t pair[2];
        double gap[2];
        for (int i = 0; i < 2; i++)
            pair[i] =
                at[i] < sides[i]->near_offset[row + 1] ? sides[i]->near_pair[at[i]] : INT32_MAX;
        if (pair[0] == INT32_MAX && pair[1] == INT32_MAX)
            break;
        for (int i = 0; i < 2; i++)
            gap[i] = pair[i] <= pair[1 - i] ? sides[i]->near_gap[at[i]++] : both->header->max_gap;
        if (!is_close(gap[0], gap[1]))
            return false;
        *differs |= gap[0] != gap[1];
    }
    return true;
}

/* What follows from a gap may differ once that does. Another build may also place a touch
 * otherwise. */
static bool is_rounding(const comparing *both, size_t row, cmg_tensor tensor) {
    bool differs = cmg_list_of(tensor) == CMG_LIST_TOUCHES &&
                   both->header->build != cmg_build_identity().words[0];
    return (!both->stored->time || same_bytes(both, CMG_TIME, row)) &&
           (both->header->sparse ? sparse_is_close : dense_is_close)(both, row, &differs) &&
           differs;
}

/* Names that the file lacks get new ids, and so show as differences. */
static bool label_afresh(const cmg_label_file *file, cmg_dataset *dataset, int64_t start,
                         size_t rows, cmg_block *block, cmg_error *error) {
    cmg_names names = {0};
    cmg_translator translator = {0};
    cmg_labeller *labeller = cmg_labeller_new(dataset, error);
    bool ok = labeller != NULL;
    while (ok && block->rows.rows < rows)
        ok = cmg_label_into(labeller, start + (int64_t)block->rows.rows, rows - block->rows.rows,
                            block, error);
    ok = ok && (!cmg_has_lists(block->header) ||
                (cmg_names_of_file(file, &names, error) &&
                 cmg_translate_into(&translator, &block->names, &names, error) &&
                 cmg_block_renumber(block, &translator, error)));
    cmg_labeller_free(labeller);
    cmg_translator_free(&translator);
    cmg_names_free(&names);
    return ok;
}

bool cmg_recompute(const cmg_label_file *file, int64_t episode, const cmg_origin *origin,
                   const cmg_stored_rows *stored, cmg_comparison *comparison, cmg_error *error) {
    cmg_label_header header = file->header;
    header.has[CMG_CANDIDATE_OFFSET] = header.has[CMG_CANDIDATE_PAIR];
    cmg_block block = {.header = &header};
    comparing both = {file, &header, stored, &block.rows};
    comparison->wrong_row = -1;
    bool ok =
        label_afresh(file, origin->dataset, cmg_row_in_episode(&header, episode, stored->first),
                     stored->rows, &block, error);
    for (size_t row = 0; ok && row < stored->rows && comparison->wrong_row < 0; row++) {
        cmg_tensor tensor = find_difference(&both, row);
        if (tensor != CMG_TENSOR_COUNT && is_rounding(&both, row, tensor)) {
            comparison->rounded_rows++;
        } else if (tensor != CMG_TENSOR_COUNT) {
            comparison->wrong_row = stored->first + (int64_t)row;
            comparison->wrong_tensor = tensor;
        }
    }
    cmg_block_free(&block);
    return ok;
}
