/* How an analysis sees a label file: which episodes count, and what the members are. */
#ifndef CMG_IO_ANALYSIS_VIEW_H
#define CMG_IO_ANALYSIS_VIEW_H

#include "core/analysis/runs.h"
#include "core/formation.h"
#include "io/analysis/episodes.h"

typedef enum {
    CMG_LEVEL_DEFAULT,
    CMG_LEVEL_BAND,
    CMG_LEVEL_BODY,
    CMG_LEVEL_CONTACT,
    CMG_LEVEL_MODE
} cmg_level;

const char *cmg_level_name(cmg_level level);

/* A standing member is on throughout an episode, once that has settled. */
typedef enum { CMG_STANDING_DEFAULT, CMG_STANDING_KEEP, CMG_STANDING_HIDE } cmg_standing;

typedef struct {
    cmg_level level;
    cmg_standing standing;
    double epsilon_on, epsilon_off; /* NaN when not given */
    int64_t min_rows;
    cmg_globs pairs, no_pairs, episodes;
} cmg_view_options;

/* Fills in the defaults. Those for a reader, unlike those for a script, depend on the file. */
cmg_view_options cmg_settle_view_options(cmg_view_options options, const cmg_label_header *header,
                                         bool for_reader);

/* At the mode level a pair has a member for each cmg_mode, and a last one for an unknown mode. */
enum { CMG_MODE_MEMBERS = 5 };

typedef struct {
    const cmg_label_file *file;
    const cmg_label_header *header;
    cmg_view_options options;
    cmg_thresholds thresholds;
    cmg_tensor source; /* what tells the members of a row */

    const cmg_strings *members; /* their names */
    cmg_strings mode_names;
    size_t words;          /* in a key */
    uint64_t *stored_keys; /* with CMG_FORMATION, the members of each stored formation */

    bool *kept_episode, *kept_pair;
    uint64_t *kept_members;
    int64_t episode_count, row_count; /* of those that are kept */

    /* Where standing members are hidden: the distinct sets of them, and each episode's or -1. */
    cmg_formations standing;
    int32_t *standing_of;
} cmg_view;

/* Refuses settled options that the file cannot support. The file and the globs must outlive the
 * view, which the caller frees whatever the result. */
bool cmg_view_init(cmg_view *view, const cmg_label_file *file, const cmg_view_options *options,
                   cmg_error *error);
void cmg_view_free(cmg_view *view);

int32_t cmg_pair_of_member(const cmg_view *view, size_t member);
/* The members that a row of the band puts on, at the band or body level. */
void cmg_band_members(const cmg_view *view, const uint8_t *band, uint64_t *key);

/* Simulators start objects a little above what they rest on. So many of an episode's first rows are
 * allowed for that: a twentieth of them, and at most ten. */
int64_t cmg_settling_rows(const cmg_label_header *header, int64_t episode);

/* Whether some members are left out of some episode. */
bool cmg_view_hides_members(const cmg_view *view);
/* Whether standing members are hidden, and some episode has any. */
bool cmg_view_has_standing(const cmg_view *view);
/* An episode's standing members if they are hidden, and otherwise NULL. */
const uint64_t *cmg_standing_members(const cmg_view *view, int64_t episode);
/* Fills shown [pairs]: those that are kept, and have no hidden member in the episode. */
void cmg_shown_pairs(const cmg_view *view, int64_t episode, bool *shown);

#endif
