/* Standard error. Only rank 0 speaks, so every rank may call these. */
#ifndef CMG_PIPELINE_MESSAGES_H
#define CMG_PIPELINE_MESSAGES_H

#include <stdio.h>

#include "core/error.h"

void cmg_messages_start(int rank, bool quiet);

/* Ends each line of the text, which it cuts up, and writes other control characters as \xNN. */
void cmg_write_lines(FILE *stream, char *text);

/* Each ends its own line. --quiet silences notes and progress, but not warnings. */
void cmg_note(const char *format, ...) CMG_PRINTF(1);
void cmg_warn(const char *format, ...) CMG_PRINTF(1);
void cmg_complain(const cmg_error *error);

/* Seconds on a steady clock. */
double cmg_now(void);

/* A bar on a terminal, and occasional plain lines in a log. */
typedef struct {
    const char *unit; /* such as "rows" */
    int64_t total, kept;
    double start, shown;
} cmg_progress;

/* `kept` is the part of the total that an earlier run did. */
cmg_progress cmg_progress_start(const char *unit, int64_t total, int64_t kept);
/* Cheap enough to call often. */
void cmg_progress_show(cmg_progress *progress, int64_t done);
void cmg_progress_end(void);

#endif
