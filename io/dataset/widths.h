/* Whether the episodes' states fit their model, as far as can be told before any row is read. */
#ifndef CMG_IO_WIDTHS_H
#define CMG_IO_WIDTHS_H

#include "io/dataset/remarks.h"

/* Of the episodes with the first scene, which must be loaded. Also settles `has_time`. */
bool cmg_check_widths(cmg_dataset *dataset, cmg_remarks *remarks, cmg_error *error);

#endif
