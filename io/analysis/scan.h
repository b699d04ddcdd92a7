/* Streaming a label file's rows into segments. */
#ifndef CMG_IO_ANALYSIS_SCAN_H
#define CMG_IO_ANALYSIS_SCAN_H

#include "io/analysis/analysis.h"

/* What is read at a time: little enough to be in the cache still when it is used. */
enum { CMG_SCAN_BYTES = 256 << 10 };

typedef struct cmg_scan cmg_scan;

/* Invalid and deep rows are counted into `episodes`, unless it is NULL. */
cmg_scan *cmg_scan_new(const cmg_analysis *analysis, cmg_segment_sink sink,
                       cmg_episode_tally *episodes, cmg_error *error);
void cmg_scan_free(cmg_scan *scan);

/* Gives the sink the segments of the file's rows from `first` up to `stop`, as if the rows around
 * them were invalid. */
bool cmg_scan_rows(cmg_scan *scan, int64_t first, int64_t stop, cmg_error *error);

/* The members that a row of the band puts on, at the band or body level. */
void cmg_band_members(const cmg_analysis *analysis, const uint8_t *band, uint64_t *key);

#endif
