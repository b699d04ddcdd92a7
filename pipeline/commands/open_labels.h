/* Opening a label file for a command. */
#ifndef CMG_PIPELINE_OPEN_LABELS_H
#define CMG_PIPELINE_OPEN_LABELS_H

#include "io/events/stories.h"
#include "io/labels/label_file.h"

/* As cmg_label_file_open, and warns if the labels lack something that was skipped. */
cmg_label_file *cmg_open_labels(const char *path, cmg_error *error);

/* Says that the labels at `path` lack these things, if there are any. */
void cmg_warn_of_skipped(const char *path, const cmg_strings *skipped);

/* As cmg_stories_open, and refuses labels without a hand. */
cmg_stories *cmg_open_stories(const cmg_label_file *file, const cmg_role_overrides *roles,
                              int64_t min_rows, cmg_error *error);

#endif
