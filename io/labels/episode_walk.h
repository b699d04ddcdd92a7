/* Going through the names of a label file's episodes, in memory that does not grow with them. */
#ifndef CMG_IO_LABELS_EPISODE_WALK_H
#define CMG_IO_LABELS_EPISODE_WALK_H

#include "io/labels/label_file.h"

enum { CMG_WALK_BATCH = 1024 };

/* Set the first member, and zero the rest. */
typedef struct {
    const cmg_label_file *file;

    /* Of the episode that it is at. */
    const char *name;
    char *stored; /* its input, as the label file has it */
    char *path;   /* and from the current directory if it lies below that, else absolute */
    bool is_new_input;

    size_t first, count; /* the batch at hand */
    char *texts[2][CMG_WALK_BATCH];
    cmg_digest digests[2];
} cmg_episode_walk;

/* Never backwards. Damage to the names shows on reaching the last batch. */
bool cmg_walk_to(cmg_episode_walk *walk, size_t episode, cmg_error *error);
void cmg_walk_free(cmg_episode_walk *walk);

#endif
