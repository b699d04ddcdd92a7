/* Writing MimicGen's subtask signals, or a robomimic mask, into a label file's inputs. */
#ifndef CMG_IO_WRITE_BACK_ANNOTATIONS_H
#define CMG_IO_WRITE_BACK_ANNOTATIONS_H

#include "io/events/stories.h"
#include "io/write_back/replacement.h"

typedef struct {
    const cmg_label_file *labels;
    const bool *episodes; /* those that get signals, or that are in the mask */
    bool replace;
    cmg_go_on *go_on;
    /* One of these: where the signals come from, or the mask's name. */
    cmg_stories *stories;
    const char *mask;
} cmg_annotation;

/* Refuses inputs that could not take it, so that none is changed unless all can be. A mask's
 * episodes need not be known yet. */
bool cmg_check_annotation(const cmg_annotation *annotation, cmg_error *error);

typedef struct {
    int64_t written, linked; /* files; and those of them that had other hard links */
} cmg_annotated;

bool cmg_annotate(const cmg_annotation *annotation, cmg_annotated *result, cmg_error *error);

#endif
