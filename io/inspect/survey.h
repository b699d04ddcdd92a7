/* What files hold that looks like poses, found without a scene. */
#ifndef CMG_IO_INSPECT_SURVEY_H
#define CMG_IO_INSPECT_SURVEY_H

#include "io/dataset/dataset.h"
#include "io/dataset/layout.h"
#include "io/inspect/pose_data.h"

typedef struct {
    char *path; /* from the episode's group */
    cmg_shape_text shape;
    int64_t width; /* values in a row */
    cmg_pose_data data;
} cmg_finding;

/* Zeroed, it is empty. */
typedef struct {
    cmg_strings files;  /* all that the inputs name */
    cmg_strings lists;  /* the @lists that named them */
    int64_t file_count; /* without label files */
    int64_t episode_count, row_count;
    cmg_layout_kind layout;
    cmg_order_choice order; /* that the layout implies for the first finding */
    char *first_episode;    /* NULL if nothing looks like poses */
    cmg_finding *findings;
    size_t finding_count, finding_capacity;
    cmg_strings others; /* the other datasets of numbers, with their shapes */
} cmg_survey;

/* With `quick`, it stops after the first episode, and the counts mean nothing. */
bool cmg_survey_files(const cmg_input *input, bool quick, cmg_survey *survey, cmg_error *error);
void cmg_survey_free(cmg_survey *survey);

/* Whether the surveyed files hold no scene, as against one that does not work. */
bool cmg_lacks_scene(const cmg_input *input, const cmg_survey *survey);

#endif
