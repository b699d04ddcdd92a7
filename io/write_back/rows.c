#include "io/write_back/rows.h"

#include <stdlib.h>

#include "io/store/hdf5/h5_write.h"

enum { PIECE_BYTES = 1 << 22 };

hid_t cmg_create_like(hid_t group, const cmg_label_array *array, const cmg_label_header *header,
                      int64_t length) {
    cmg_sizes sizes = cmg_header_sizes(header);
    hsize_t shape[3];
    cmg_label_array_shape(array, &sizes, shape);
    shape[0] = (hsize_t)length;
    hid_t type = cmg_element_type(array->element);
    hid_t dataset = cmg_h5_create(group, array->path, type, array->rank, shape);
    cmg_h5_close(type);
    return dataset;
}

/* The part of a tensor that is one episode's. */
typedef struct {
    cmg_tensor tensor;
    int64_t first, end;
    int64_t first_entry; /* of its list */
} share;

static bool find_share(const cmg_label_file *labels, cmg_tensor tensor, int64_t episode,
                       share *found, cmg_error *error) {
    const int64_t *rows = labels->header.episode_offset + episode;
    *found = (share){tensor, rows[0], rows[1] + cmg_is_offsets(tensor), 0};
    if (cmg_is_fixed(tensor))
        return true;
    int64_t end_entry;
    if (!cmg_label_file_offsets(labels, cmg_list_of(tensor), rows[0], 0, &found->first_entry,
                                error) ||
        !cmg_label_file_offsets(labels, cmg_list_of(tensor), rows[1], 0, &end_entry, error))
        return false;
    if (!cmg_is_offsets(tensor))
        *found = (share){tensor, found->first_entry, end_entry, 0};
    return true;
}

static bool copy_share(hid_t dataset, const cmg_label_file *labels, const share *own,
                       cmg_go_on *go_on, cmg_error *error) {
    size_t item_bytes = cmg_tensor_row_bytes(&labels->header, own->tensor);
    int64_t piece = 1 + PIECE_BYTES / (int64_t)item_bytes;
    piece = piece < own->end - own->first ? piece : own->end - own->first;
    void *values = cmg_allocate((size_t)piece, item_bytes, error);
    bool ok = values != NULL;
    for (int64_t at = own->first; ok && at < own->end; at += piece) {
        size_t count = (size_t)(own->end - at < piece ? own->end - at : piece);
        ok = go_on(error) && cmg_label_file_read(labels, own->tensor, at, count, values, error);
        for (size_t i = 0; ok && cmg_is_offsets(own->tensor) && i < count; i++)
            ((int64_t *)values)[i] -= own->first_entry;
        ok = ok && cmg_transfer_rows(dataset, CMG_TENSORS[own->tensor].element, at - own->first,
                                     count, values, true);
    }
    free(values);
    return ok;
}

bool cmg_put_episode(hid_t group, const cmg_label_file *labels, int64_t episode, cmg_go_on *go_on,
                     cmg_error *error) {
    bool ok = true;
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++) {
        if (!labels->header.has[tensor] || tensor == CMG_CANDIDATE_COUNT ||
            cmg_list_of(tensor) == CMG_LIST_CANDIDATES)
            continue;
        share own;
        if (!find_share(labels, tensor, episode, &own, error))
            return false;
        hid_t dataset =
            cmg_create_like(group, &CMG_TENSORS[tensor], &labels->header, own.end - own.first);
        ok = dataset >= 0 && copy_share(dataset, labels, &own, go_on, error);
        ok = dataset >= 0 && H5Dclose(dataset) >= 0 && ok;
    }
    return ok;
}
