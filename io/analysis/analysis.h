/* The formations, segments and transitions of a label file, in one pass over its rows. */
#ifndef CMG_IO_ANALYSIS_H
#define CMG_IO_ANALYSIS_H

#include "core/analysis/runs.h"
#include "core/analysis/tally.h"
#include "io/labels/label_file.h"

typedef enum { CMG_LEVEL_BAND, CMG_LEVEL_BODY, CMG_LEVEL_CONTACT } cmg_level;

const char *cmg_level_name(cmg_level level);

typedef struct {
    cmg_level level;
    double epsilon_on, epsilon_off; /* NaN when not given */
    int64_t min_rows;
} cmg_analysis_options;

typedef struct {
    int64_t invalid_rows, deep_rows;
    int64_t first_deep_row; /* within the episode */
} cmg_episode_tally;

typedef struct {
    const cmg_label_file *file;
    cmg_level level;
    cmg_thresholds thresholds;
    int64_t min_rows;
    const cmg_strings *members; /* their names */
    cmg_tensor source;          /* CMG_FORMATION, CMG_GAP or CMG_CONTACT */
    uint64_t *stored_keys;      /* with CMG_FORMATION, the members of each stored formation */

    cmg_tally tally;
    cmg_episode_tally *episodes;
    int64_t episode_count, invalid_rows, deep_rows;
} cmg_analysis;

/* Refuses options that the file cannot support. The file must outlive the analysis, which the
 * caller frees whatever the result. */
bool cmg_analyze(const cmg_label_file *file, const cmg_analysis_options *options,
                 cmg_analysis *analysis, cmg_error *error);
void cmg_analysis_free(cmg_analysis *analysis);

/* The number of a segment's formation. Fails if the file is no longer what was analysed. */
bool cmg_segment_formation(const cmg_analysis *analysis, const cmg_segment *segment,
                           int32_t *formation, cmg_error *error);

/* The row of the file that an episode's row 0 has. In a part it may lie before the file. */
int64_t cmg_episode_origin(const cmg_label_header *header, int64_t episode);

/* Its name, after its file's and a colon if there are several files. The caller frees it. */
char *cmg_episode_title(const cmg_label_header *header, int64_t episode, cmg_error *error);

/* An episode that is worth a look. */
typedef struct {
    cmg_place place;
    int32_t rare_formation; /* -1 for deep overlap */
} cmg_standout;

enum { CMG_STANDOUTS_OF_A_KIND = 8, CMG_MAX_STANDOUTS = 2 * CMG_STANDOUTS_OF_A_KIND };

/* Those with the rarest formations, then those with the most rows of deep overlap. */
int cmg_find_standouts(const cmg_analysis *analysis, cmg_standout standouts[CMG_MAX_STANDOUTS]);

#endif
