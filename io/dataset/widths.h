/* Whether the episodes' states fit their model, as far as can be told before any row is labelled.
 */
#ifndef CMG_IO_WIDTHS_H
#define CMG_IO_WIDTHS_H

#include "io/dataset/remarks.h"

/* Of the episodes with the model of the first scene, which must be loaded. Ranks share out those
 * whose rows are needed, so they may differ in the result. Also settles `has_time`. */
bool cmg_check_widths(cmg_dataset *dataset, const cmg_exchange *exchange, cmg_remarks *remarks,
                      cmg_error *error);

#endif
