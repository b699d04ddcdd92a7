/* Finding a rank's share of the episodes. A part first only counts them all, and then examines its
 * own; a whole run does both at once. */
#ifndef CMG_IO_SCAN_H
#define CMG_IO_SCAN_H

#include "io/dataset/state.h"
#include "io/store/walk.h"

/* Zeroed, it examines everything. */
typedef struct {
    bool counts_only;
    /* If set, the keys of the only shards (with the name ""), groups and episodes to examine. */
    const cmg_digest_map *wanted;
} cmg_scan_scope;

bool cmg_scan(const cmg_dataset_state *state, cmg_scan_scope scope, int rank, int size,
              cmg_findings *findings, cmg_error *error);

/* ---- Among the scan's own files ---- */

typedef struct {
    cmg_digest outline;
    uint64_t assets;
} cmg_surveyed;

typedef struct {
    const cmg_dataset_state *state;
    cmg_scan_scope scope;
    cmg_findings *findings;

    cmg_scene_needs own;   /* of the last episode that had a scene of its own */
    cmg_digest_map stamps; /* a checksum for each file that was looked at */
    cmg_read_model *last_model;
    cmg_digest_map survey_numbers;
    cmg_surveyed *surveys;
    size_t survey_count, survey_capacity;
    bool outlines_differ;
} cmg_scanner;

/* A group that holds one episode or several. */
typedef struct {
    const cmg_group *group;
    const cmg_recording *recording;
    const cmg_scene_text *scene; /* NULL if it should have its own, but has none */
    const cmg_scene_needs *needs;
    int usual;
    bool is_first; /* no earlier group of the shard has given this rank rows */
} cmg_holder_of_rows;

typedef struct cmg_episode_filter cmg_episode_filter;

/* Reports the selected ones, and adds their rows to `*rows`. */
bool cmg_scan_group(cmg_scanner *scanner, const cmg_holder_of_rows *holder,
                    cmg_episode_filter *selection, int64_t *rows, cmg_error *error);

/* Fills in what `found` says of the scene, and reports what that reads and lacks. */
bool cmg_scan_scene(cmg_scanner *scanner, const cmg_holder_of_rows *holder,
                    cmg_found_episode *found, cmg_error *error);

/* Reports a file that is read, and adds its stamp to `*assets`. */
bool cmg_scan_file(cmg_scanner *scanner, cmg_finding_kind kind, const char *path, uint64_t *assets,
                   cmg_error *error);

#endif
