/* Between a numbering of names and a label file's tables. */
#ifndef CMG_IO_LABELS_NAME_TABLES_H
#define CMG_IO_LABELS_NAME_TABLES_H

#include "io/labels/stored.h"

/* Fills empty `names` with the file's, under its ids. A dense file's templates and formations are
 * left out, since its rows need no translating to use them. */
bool cmg_names_of_file(const cmg_label_file *file, cmg_names *names, cmg_error *error);

/* Sorts the names into a sparse file's tables: the header's CMG_NAME_ARRAYS, the contacts and the
 * formations. What it filled in is the caller's to free, whatever the result. */
bool cmg_tabulate_names(const cmg_names *names, cmg_label_header *header, cmg_label_tables *tables,
                        cmg_formation_lists *formations, cmg_error *error);

/* Fills in the contact tables from [count, 2] pairs and codes, sorted by pair and then by name. */
bool cmg_tabulate_contacts(const int32_t *keys, size_t count, const cmg_label_header *header,
                           cmg_label_tables *tables, cmg_error *error);

/* Compares two formations' rising templates as numpy.unique compares their bands. */
int cmg_compare_formations(const int32_t *a, size_t a_count, const int32_t *b, size_t b_count);

#endif
