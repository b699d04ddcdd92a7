/* Events and verdicts as CSV and JSON, an episode at a time. A failed write shows in the stream's
 * error flag. */
#ifndef CMG_IO_EVENTS_EXPORTS_H
#define CMG_IO_EVENTS_EXPORTS_H

#include <stdio.h>

#include "core/events/totals.h"
#include "io/events/selection.h"
#include "io/labels/episode_walk.h"

#define CMG_EVENTS_START "file,episode,row,time,event,object,other\n"
#define CMG_VERDICTS_START "file,episode,verdict,row,reason,deepest_pair,depth\n"

/* One episode's story, with what names its parts. */
typedef struct {
    const cmg_cast *cast;
    const cmg_episode_walk *episode;
    cmg_story story;
} cmg_telling;

bool cmg_write_event_lines(const cmg_telling *telling, FILE *stream, cmg_error *error);
bool cmg_write_verdict_line(const cmg_label_header *header, const cmg_episode_walk *episode,
                            const cmg_judgement *verdict, FILE *stream, cmg_error *error);

/* One object: the hands and objects, then each episode, then the summary. */
bool cmg_begin_events_json(const cmg_label_header *header, const cmg_cast *cast, FILE *stream,
                           cmg_error *error);
bool cmg_write_episode_json(const cmg_telling *telling, bool first, FILE *stream, cmg_error *error);
bool cmg_end_events_json(const cmg_event_totals *totals, FILE *stream, cmg_error *error);

#endif
