#include "io/labels/stored.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(offsetof(cmg_stored_rows, height) == offsetof(cmg_stored_rows, tensors[CMG_HEIGHT]),
               "the members follow the order of cmg_tensor");

void cmg_stored_rows_free(cmg_stored_rows *stored) {
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        free(stored->tensors[tensor]);
    *stored = (cmg_stored_rows){0};
}

size_t cmg_stored_start(const cmg_stored_rows *stored, cmg_tensor tensor, size_t row) {
    if (row == 0 || cmg_is_fixed(tensor) || cmg_is_offsets(tensor))
        return row;
    return (size_t)cmg_stored_offsets(stored, cmg_list_of(tensor))[row];
}

size_t cmg_stored_length(const cmg_stored_rows *stored, cmg_tensor tensor) {
    return cmg_stored_start(stored, tensor, stored->rows) + cmg_is_offsets(tensor);
}

/* On AMD's Zen 3 a read from a page's start takes seven times as long into malloc's large blocks,
 * which start 16 bytes into a page. */
bool cmg_stored_reserve(cmg_stored_rows *stored, const cmg_label_header *header, cmg_tensor tensor,
                        size_t length, cmg_error *error) {
    enum { ALIGNMENT = 64 };
    size_t bytes = length * cmg_tensor_row_bytes(header, tensor), had = stored->capacity[tensor];
    void *old = stored->tensors[tensor];
    if (old && bytes <= had)
        return true;
    /* A list's next run may be a little longer, and growing would leave a hole in the heap. */
    bytes += cmg_is_fixed(tensor) ? 0 : bytes / 4;
    bytes = ((bytes > 2 * had ? bytes : 2 * had) / ALIGNMENT + 1) * ALIGNMENT;
    void *memory = aligned_alloc(ALIGNMENT, bytes);
    if (!memory)
        return cmg_fail_memory(error);
    stored->tensors[tensor] = old ? memcpy(memory, old, had) : memory;
    stored->capacity[tensor] = bytes;
    free(old);
    return true;
}

uint32_t cmg_stored_tensors(const cmg_label_header *header) {
    uint32_t set = 0;
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        set |= header->has[tensor] ? CMG_WANT(tensor) : 0;
    return set;
}

/* ---- Rows ---- */

bool cmg_label_file_gives(const cmg_label_file *file, cmg_tensor tensor) {
    const bool *has = file->header.has;
    if (!file->header.sparse && cmg_list_of(tensor) == CMG_LIST_NEAR)
        return has[CMG_GAP] && (tensor != CMG_NEAR_CONTACT || has[CMG_CONTACT]);
    return has[tensor == CMG_CANDIDATE_OFFSET ? CMG_CANDIDATE_PAIR : tensor];
}

static bool are_within(const int32_t *ids, size_t count, int32_t least, size_t limit) {
    uint32_t last = (uint32_t)limit - 1, signs = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        signs |= ((uint32_t)ids[i] - (uint32_t)least) | (last - (uint32_t)ids[i]);
    return signs >> 31 == 0;
}

static bool read_tensor(const cmg_label_file *file, cmg_tensor tensor, int64_t first,
                        cmg_stored_rows *stored, cmg_error *error) {
    size_t length = cmg_stored_length(stored, tensor);
    if (!cmg_stored_reserve(stored, &file->header, tensor, length, error) ||
        !cmg_label_file_read(file, tensor, first, length, stored->tensors[tensor], error))
        return false;
    cmg_kind kind = CMG_TENSORS[tensor].refers;
    size_t ids = length * cmg_tensor_row_bytes(&file->header, tensor) / sizeof(int32_t);
    return !kind ||
           are_within(stored->tensors[tensor], ids,
                      kind == CMG_KIND_FORMATION || kind == CMG_KIND_CONTACT ? -1 : 0,
                      cmg_kind_count(&file->header, &file->tables, kind)) ||
           cmg_fail_damaged(file, error, "%s has an index out of range from row %" PRId64 " on",
                            cmg_tensor_name(tensor), stored->first);
}

static uint32_t tensors_of(cmg_list list) {
    uint32_t set = 0;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        set |= cmg_list_of(tensor) == list ? CMG_WANT(tensor) : 0;
    return set;
}

static bool read_list(const cmg_label_file *file, cmg_list list, uint32_t wanted,
                      cmg_stored_rows *stored, cmg_error *error) {
    if (!cmg_stored_reserve(stored, &file->header, CMG_LISTS[list].offsets, stored->rows + 1,
                            error))
        return false;
    int64_t *offsets = cmg_stored_offsets(stored, list);
    if (!cmg_label_file_offsets(file, list, stored->first, stored->rows, offsets, error))
        return false;
    int64_t first = offsets[0];
#pragma GCC unroll 4
    for (size_t i = 0, count = stored->rows + 1; i < count; i++)
        offsets[i] -= first;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (wanted & CMG_WANT(tensor) && !cmg_is_offsets(tensor) &&
            !read_tensor(file, tensor, first, stored, error))
            return false;
    return true;
}

/* In a dense file a pair's templates lie together. */
static bool list_near_pairs(const cmg_label_header *header, bool contacts, cmg_stored_rows *stored,
                            cmg_error *error) {
    size_t templates = header->template_name.count, pairs = header->pair.count, count = 0;
    if (!cmg_stored_reserve(stored, header, CMG_NEAR_OFFSET, stored->rows + 1, error))
        return false;
    for (size_t row = 0; row < stored->rows; row++) {
        if (!cmg_stored_reserve(stored, header, CMG_NEAR_PAIR, count + templates, error) ||
            !cmg_stored_reserve(stored, header, CMG_NEAR_GAP, count + templates, error) ||
            (contacts &&
             !cmg_stored_reserve(stored, header, CMG_NEAR_CONTACT, count + templates, error)))
            return false;
        stored->near_offset[row] = (int64_t)count;
        const float *gap = stored->gap + row * templates;
        for (size_t id = 0; id < templates;) {
            int32_t pair = header->template_pair[id];
            float least = INFINITY;
            for (; id < templates && header->template_pair[id] == pair; id++)
                least = gap[id] < least ? gap[id] : least;
            stored->near_pair[count] = pair;
            stored->near_gap[count] = least;
            if (contacts)
                stored->near_contact[count] = stored->contact[row * pairs + (size_t)pair];
            count += least < header->max_gap;
        }
    }
    stored->near_offset[stored->rows] = (int64_t)count;
    return true;
}

bool cmg_label_file_rows(const cmg_label_file *file, uint32_t wanted, int64_t first, size_t rows,
                         cmg_stored_rows *stored, cmg_error *error) {
    stored->first = first;
    stored->rows = rows;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (wanted & CMG_WANT(tensor) && !cmg_label_file_gives(file, tensor))
            wanted &= ~CMG_WANT(tensor);
    uint32_t derived = file->header.sparse ? 0 : wanted & tensors_of(CMG_LIST_NEAR);
    bool contacts = derived & CMG_WANT(CMG_NEAR_CONTACT);
    if (derived)
        wanted = (wanted & ~derived) | CMG_WANT(CMG_GAP) | (contacts ? CMG_WANT(CMG_CONTACT) : 0);
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (wanted & CMG_WANT(tensor) && cmg_is_fixed(tensor) &&
            !read_tensor(file, tensor, first, stored, error))
            return false;
    for (cmg_list list = 0; list < CMG_LIST_COUNT; list++) {
        uint32_t of_list = wanted & tensors_of(list);
        if (of_list && !read_list(file, list, of_list, stored, error))
            return false;
    }
    return !derived || list_near_pairs(&file->header, contacts, stored, error);
}

/* ---- Formations ---- */

static bool reserve_members(cmg_formation_lists *lists, size_t count, cmg_error *error) {
    return cmg_reserve(&lists->templates, &lists->capacity[2], count, sizeof(int32_t), error);
}

static bool read_bands(const cmg_label_file *file, int64_t first, cmg_formation_lists *lists,
                       cmg_error *error) {
    size_t templates = file->header.template_name.count, batch = 1 + (1 << 20) / templates;
    batch = batch < lists->count ? batch : lists->count;
    uint8_t *band = cmg_allocate(batch, templates, error);
    bool ok = band && reserve_members(lists, 0, error);
    size_t members = 0;
    lists->offset[0] = 0;
    for (size_t i = 0; ok && i < lists->count; i++) {
        size_t left = lists->count - i;
        ok = (i % batch != 0 ||
              cmg_label_file_formation_array(file, CMG_FORMATION_BANDS, first + (int64_t)i,
                                             left < batch ? left : batch, band, error)) &&
             reserve_members(lists, members + templates, error);
        const uint8_t *bits = band + i % batch * templates;
        for (size_t id = 0; ok && id < templates; id++) {
            lists->templates[members] = (int32_t)id;
            members += bits[id] != 0;
        }
        lists->offset[i + 1] = (int64_t)members;
    }
    free(band);
    return ok;
}

static bool read_members(const cmg_label_file *file, int64_t first, cmg_formation_lists *lists,
                         cmg_error *error) {
    int64_t *offset = lists->offset;
    if (!cmg_label_file_formation_array(file, CMG_FORMATION_OFFSETS, first, lists->count + 1,
                                        offset, error))
        return false;
    int64_t start = offset[0];
    bool fits = start >= 0 && offset[lists->count] <= file->tables.member_count;
    for (size_t i = 0; i < lists->count; i++)
        fits &= offset[i] <= offset[i + 1];
    if (!fits)
        return cmg_fail_damaged(file, error, "%s does not fit formation_template",
                                "formation_offset");
    for (size_t i = 0; i <= lists->count; i++)
        offset[i] -= start;
    size_t members = (size_t)offset[lists->count];
    return reserve_members(lists, members, error) &&
           cmg_label_file_formation_array(file, CMG_FORMATION_MEMBERS, start, members,
                                          lists->templates, error) &&
           (are_within(lists->templates, members, 0, file->header.template_name.count) ||
            cmg_fail_damaged(file, error, "%s has an index out of range", "formation_template"));
}

bool cmg_label_file_formation_lists(const cmg_label_file *file, int64_t first, size_t count,
                                    cmg_formation_lists *lists, cmg_error *error) {
    lists->count = count;
    return cmg_reserve(&lists->rows, &lists->capacity[0], count, sizeof(int64_t), error) &&
           cmg_reserve(&lists->offset, &lists->capacity[1], count + 1, sizeof(int64_t), error) &&
           cmg_label_file_formation_array(file, CMG_FORMATION_COUNTS, first, count, lists->rows,
                                          error) &&
           (file->header.sparse ? read_members : read_bands)(file, first, lists, error);
}

bool cmg_visit_formations(const cmg_label_file *file, cmg_formation_visitor *visit, void *context,
                          cmg_error *error) {
    enum { BATCH = 4096 };
    cmg_formation_lists lists = {0};
    int64_t total = file->tables.formation_count;
    bool ok = true;
    for (int64_t first = 0; ok && first < total; first += BATCH) {
        ok = cmg_label_file_formation_lists(
            file, first, (size_t)(total - first < BATCH ? total - first : BATCH), &lists, error);
        for (size_t i = 0; ok && i < lists.count; i++) {
            cmg_stored_formation formation = {(int32_t)first + (int32_t)i, lists.rows[i],
                                              lists.templates + lists.offset[i],
                                              (size_t)(lists.offset[i + 1] - lists.offset[i])};
            ok = visit(context, &formation, error);
        }
    }
    cmg_formation_lists_free(&lists);
    return ok;
}

void cmg_formation_lists_free(cmg_formation_lists *lists) {
    free(lists->rows);
    free(lists->offset);
    free(lists->templates);
    *lists = (cmg_formation_lists){0};
}
