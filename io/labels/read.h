/* Loading a label file's header and tables, and checking that they fit one another. */
#ifndef CMG_IO_LABELS_READ_H
#define CMG_IO_LABELS_READ_H

#include "io/labels/schema.h"

/* Messages lack the file's name. What was filled in is the caller's to free, whatever the result.
 */
bool cmg_read_header(hid_t file, cmg_label_header *header, cmg_label_tables *tables,
                     cmg_error *error);
/* The rest of the header, whose shapes cmg_read_header only checks. */
bool cmg_read_episode_places(hid_t file, cmg_label_header *header, cmg_error *error);

/* Fills in, for each tensor, its column in internal/block, or -1, and the number of columns. */
bool cmg_read_record_layout(hid_t file, const cmg_label_header *header,
                            int columns[CMG_TENSOR_COUNT], size_t *width, cmg_error *error);

/* Compares an array's checksum with the stored one, which format 1 lacks. */
bool cmg_check_array_checksum(hid_t file, const cmg_label_header *header,
                              const cmg_label_array *array, uint64_t actual, cmg_error *error);

bool cmg_check_attributes_checksum(hid_t file, const cmg_label_header *header, cmg_error *error);

#endif
