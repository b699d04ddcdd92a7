/* A label file's episodes, as a user names them. */
#ifndef CMG_IO_ANALYSIS_EPISODES_H
#define CMG_IO_ANALYSIS_EPISODES_H

#include "io/labels/stored.h"

typedef struct {
    const char *const *items;
    int count;
} cmg_globs;

/* Fills chosen [episodes]; with no globs, all are. A glob is on the name, or on FILE:NAME with the
 * file as stored or as a walk gives it. One that matches nothing is refused. */
bool cmg_choose_episodes(const cmg_label_file *file, cmg_globs globs, bool *chosen,
                         cmg_error *error);

char *cmg_episode_title(const cmg_label_header *header, int64_t episode, cmg_error *error);

#endif
