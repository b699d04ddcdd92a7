/* Virtual datasets. `creation` holds the array's creation properties, messages go on from its name,
 * and callers hold the HDF5 lock. */
#ifndef CMG_IO_VIRTUAL_H
#define CMG_IO_VIRTUAL_H

#include "io/dataset/array.h"

/* Proves each source, and that together they cover the array. */
bool cmg_prove_virtual(const cmg_array *array, hid_t creation, int depth, cmg_strings *files,
                       cmg_error *error);

/* `columns` is how many values side by side are taken along the source's last axis. */
typedef bool cmg_source_visitor(void *context, const cmg_array *source, int64_t columns,
                                cmg_error *error);

/* Visits the sources of a proven array, which has none unless it is virtual. */
bool cmg_visit_sources(const cmg_array *array, cmg_source_visitor *visit, void *context,
                       cmg_error *error);

/* The fewest rows that one source spans. */
int64_t cmg_shortest_source(const cmg_array *array, hid_t creation);

/* Reads as cmg_array_read does, while holding open the sources of those rows: HDF5 would take one
 * that it cannot open just then for zeros. Its message names the array. */
bool cmg_read_virtual(const cmg_array *array, hid_t creation, int64_t row, int64_t rows, hid_t type,
                      void *values, cmg_error *error);

#endif
