/* Sizes that follow from a label file's header. */
#include <stdlib.h>

#include "io/labels/schema.h"

const char *cmg_tensor_name(cmg_tensor tensor) {
    return CMG_TENSORS[tensor].path;
}

size_t cmg_tensor_row_bytes(const cmg_label_header *header, cmg_tensor tensor) {
    const cmg_label_array *array = &CMG_TENSORS[tensor];
    cmg_sizes sizes = cmg_header_sizes(header);
    return cmg_element_bytes(array->element) * (array->rank == 2 ? sizes.of[array->axes[1]] : 1);
}

double cmg_label_bytes(const cmg_label_header *header) {
    size_t row_bytes = 0;
    for (cmg_tensor tensor = 0; tensor < CMG_CANDIDATE_PAIR; tensor++)
        row_bytes += header->has[tensor] ? cmg_tensor_row_bytes(header, tensor) : 0;
    return (double)header->row_count * (double)row_bytes;
}

int64_t cmg_block_count(const cmg_label_header *header) {
    return (header->row_count + header->block_rows - 1) / header->block_rows;
}

size_t cmg_block_length(const cmg_label_header *header, int64_t block) {
    int64_t left = header->row_count - block * header->block_rows;
    return (size_t)(left < header->block_rows ? left : header->block_rows);
}

size_t cmg_rest_of_block(const cmg_label_header *header, int64_t row) {
    return cmg_block_length(header, row / header->block_rows) - (size_t)(row % header->block_rows);
}

static void free_arrays(const cmg_label_array *arrays, void *owner) {
    for (const cmg_label_array *array = arrays; array->path; array++) {
        void *field = (char *)owner + array->field;
        if (array->element == CMG_STRING)
            cmg_strings_free(field);
        else
            free(*(void **)field);
    }
}

void cmg_label_header_free(cmg_label_header *header) {
    free_arrays(CMG_HEADER_ARRAYS, header);
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; attribute->name; attribute++)
        if (attribute->element == CMG_STRING)
            free(*(char **)((char *)header + attribute->field));
    cmg_strings_free(&header->skipped);
    *header = (cmg_label_header){0};
}

void cmg_label_tables_free(cmg_label_tables *tables) {
    free_arrays(CMG_TABLE_ARRAYS, tables);
    *tables = (cmg_label_tables){0};
}
