/* What the commands events and select share: the labels, the chosen episodes and the outputs. */
#ifndef CMG_PIPELINE_EVENTS_READING_H
#define CMG_PIPELINE_EVENTS_READING_H

#include "io/events/stories.h"
#include "io/files.h"
#include "io/labels/episode_walk.h"
#include "io/write_back/annotations.h"
#include "pipeline/terminal/arguments.h"

typedef struct {
    const cmg_arguments *arguments;
    cmg_label_file *file;
    cmg_episode_walk walk;
    bool *chosen; /* by episode, from --episodes */
    int64_t chosen_count;
    cmg_stories *stories;
    FILE *csv; /* NULL if none was asked for */
    cmg_output output;
} cmg_reading;

/* Call cmg_reading_end whether or not these succeed. */
bool cmg_reading_begin(cmg_reading *reading, const cmg_arguments *arguments, cmg_error *error);
/* Refuses labels without touches, or without a hand. */
bool cmg_reading_open_stories(cmg_reading *reading, cmg_error *error);
/* `start` is its first line. */
bool cmg_reading_open_csv(cmg_reading *reading, const char *start, cmg_error *error);

/* Publishes the CSV if `ok`. */
bool cmg_reading_close_csv(cmg_reading *reading, bool ok, cmg_error *error);
void cmg_reading_end(cmg_reading *reading);

/* Writes into every input, and says so. From here on a signal stops the run cleanly. */
bool cmg_write_annotation(const cmg_annotation *annotation, cmg_error *error);

#endif
