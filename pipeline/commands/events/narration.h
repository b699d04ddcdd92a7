/* Events in words, on standard output. */
#ifndef CMG_PIPELINE_EVENTS_NARRATION_H
#define CMG_PIPELINE_EVENTS_NARRATION_H

#include "io/events/exports.h"

void cmg_print_cast(const cmg_label_header *header, const cmg_cast *cast);
bool cmg_print_story(const cmg_telling *telling, cmg_error *error);
bool cmg_print_totals(const cmg_event_totals *totals, cmg_error *error);

#endif
