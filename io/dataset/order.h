/* The quaternion order that an array's recorder is known to use. Callers hold the HDF5 lock. */
#ifndef CMG_IO_ORDER_H
#define CMG_IO_ORDER_H

#include "io/dataset/array.h"
#include "io/dataset/layout.h"

/* For the proven array at the full path `path`, in a recording of this layout. Behind a link or a
 * virtual dataset, the place that really holds the values decides, if its layout is known. It fails
 * when the sources of a virtual dataset disagree, with a message that names the array. */
bool cmg_recorded_order(const cmg_array *array, const cmg_layout *layout, const char *path,
                        bool is_linked, cmg_order_choice *choice, cmg_error *error);

#endif
