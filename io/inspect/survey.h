/* What files hold that looks like poses, found without a scene. */
#ifndef CMG_IO_INSPECT_SURVEY_H
#define CMG_IO_INSPECT_SURVEY_H

#include "io/dataset/shards.h"
#include "io/inspect/pose_data.h"
#include "io/recorders/no_scene.h"

typedef struct {
    char *path; /* from the episode's group */
    cmg_shape_text shape;
    int64_t width; /* values in a row */
    cmg_pose_data data;
} cmg_finding;

/* Zeroed, it is empty. */
typedef struct {
    cmg_listing listing;
    int64_t file_count; /* without label files */
    int64_t episode_count, row_count;
    const cmg_recorder *recorder; /* of the first file */
    cmg_order_choice order;       /* that its recorder implies for the first finding */
    char *first_episode;          /* NULL if nothing looks like poses, and no group has a scene */
    const char *first_file;       /* that holds it, or else the first that is no label file */
    /* A file holds a scene, or its recorder gives one, or a broken link may hide one. */
    bool has_scene;
    cmg_no_scene no_scene;
    cmg_finding *findings;
    size_t finding_count, finding_capacity;
    cmg_strings others; /* the other datasets of numbers, with their shapes */
} cmg_survey;

/* With `quick`, it stops after the first episode, and the counts mean nothing. */
bool cmg_survey_files(const cmg_input *input, bool quick, cmg_survey *survey, cmg_error *error);
void cmg_survey_free(cmg_survey *survey);

#endif
