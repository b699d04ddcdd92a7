/* Whether an input is still the one that was labelled. */
#ifndef CMG_IO_VERIFY_MATCHING_H
#define CMG_IO_VERIFY_MATCHING_H

#include "io/labels/origin.h"

/* Opens an episode's input, and fails unless it still has that episode's rows and templates. The
 * origin also counts as changed when a linked file or a mesh is newer than the labels. */
bool cmg_open_matching_origin(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                              cmg_error *error);

#endif
