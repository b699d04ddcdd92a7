/* Loading a label file's header and tables, and checking that they fit one another. */
#ifndef CMG_IO_LABELS_READ_H
#define CMG_IO_LABELS_READ_H

#include "io/labels/schema.h"

/* Messages lack the file's name. What was filled in is the caller's to free, whatever the result.
 */
bool cmg_read_header(hid_t file, cmg_label_header *header, cmg_error *error);
bool cmg_read_tables(hid_t file, const cmg_label_header *header, cmg_label_tables *tables,
                     cmg_error *error);

#endif
