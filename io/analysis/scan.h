/* Streaming a label file's rows into segments. */
#ifndef CMG_IO_ANALYSIS_SCAN_H
#define CMG_IO_ANALYSIS_SCAN_H

#include "core/analysis/segmenter.h"
#include "io/analysis/view.h"

typedef struct {
    int64_t invalid_rows, deep_rows;
    int64_t first_deep_row; /* within the episode */
} cmg_episode_tally;

/* Gives the sink the segments of the file's rows from `first` up to `stop`, as if the rows around
 * them were invalid. */
bool cmg_scan_rows(const cmg_view *view, int64_t first, int64_t stop, cmg_segment_sink sink,
                   cmg_error *error);
/* The same for all the episodes that the view keeps. Their invalid and deep rows are counted into
 * `episodes`, unless it is NULL. */
bool cmg_scan_episodes(const cmg_view *view, cmg_segment_sink sink, cmg_episode_tally *episodes,
                       cmg_error *error);

/* Calls `visit` for each valid row from `first` up to `stop`, with the run that holds the wanted
 * tensors and the row's index in it. */
typedef void cmg_row_visitor(void *context, const cmg_stored_rows *run, size_t index);
bool cmg_visit_rows(const cmg_label_file *file, uint32_t wanted, int64_t first, int64_t stop,
                    cmg_row_visitor *visit, void *context, cmg_error *error);

#endif
