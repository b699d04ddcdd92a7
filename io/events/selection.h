/* Judging a label file's episodes by their contacts and events. */
#ifndef CMG_IO_EVENTS_SELECTION_H
#define CMG_IO_EVENTS_SELECTION_H

#include "io/events/stories.h"

typedef enum {
    CMG_MUST_TOUCH,
    CMG_NEVER_TOUCH,
    CMG_MUST_HAPPEN,
    CMG_NEVER_HAPPEN,
    CMG_CONDITION_KINDS
} cmg_condition_kind;

typedef struct {
    const char *const *items;
    int count;
} cmg_word_list;

typedef struct {
    /* "GLOB,GLOB" for touches, and "EVENT", "EVENT:OBJECT" or "EVENT:OBJECT,OTHER" for events. */
    cmg_word_list conditions[CMG_CONDITION_KINDS];
    double max_depth;       /* NaN for any */
    bool find_deepest;      /* even without a limit */
    cmg_word_list no_pairs; /* "GLOB,GLOB" each: their contacts count for nothing but events */
} cmg_criteria;

typedef struct {
    bool selected;
    /* The condition that decided it, as in "never A,B", and the row. Of several that were broken it
     * is the first; if all were met, the last. NULL and -1 where there is none. */
    const char *reason;
    int64_t row;
    int32_t deepest_pair; /* -1 if nothing overlaps, or it was not looked for */
    float depth;
    int64_t invalid_rows;
} cmg_judgement;

typedef struct cmg_selection cmg_selection;

/* `stories` may be NULL if no condition is on events. A condition that nothing in the file could
 * meet is refused; but a sparse file lists only what occurs, so there it adds a line to `doubts`.
 * The arguments must outlive the result. */
cmg_selection *cmg_selection_new(const cmg_label_file *file, cmg_stories *stories,
                                 const cmg_criteria *criteria, cmg_strings *doubts,
                                 cmg_error *error);
void cmg_selection_free(cmg_selection *selection);

bool cmg_judge_episode(cmg_selection *selection, int64_t episode, cmg_judgement *verdict,
                       cmg_error *error);

#endif
