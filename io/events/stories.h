/* The stories of a label file's episodes. */
#ifndef CMG_IO_EVENTS_STORIES_H
#define CMG_IO_EVENTS_STORIES_H

#include "core/events/cast.h"
#include "core/events/story.h"
#include "io/labels/label_file.h"

/* Whether the file has touches, and a hand was found in its model. */
bool cmg_labels_have_hand(const cmg_label_file *file);

typedef struct cmg_stories cmg_stories;

/* Refuses labels without touches. `overrides` may be NULL, and `min_rows` 0 for the default. The
 * file must outlive the result. */
cmg_stories *cmg_stories_open(const cmg_label_file *file, const cmg_role_overrides *overrides,
                              int64_t min_rows, cmg_error *error);
void cmg_stories_close(cmg_stories *stories);

/* Its bodies are the file's. */
const cmg_cast *cmg_stories_cast(const cmg_stories *stories);

/* Streams the episode's rows. The story holds until the next call. In a part that starts within the
 * episode, rows count from the part's first. */
bool cmg_stories_read(cmg_stories *stories, int64_t episode, cmg_story *story, cmg_error *error);

#endif
