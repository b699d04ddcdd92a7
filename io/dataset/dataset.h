/* The user's inputs as one run of rows: its shards, episodes and scenes, and a reader of poses. */
#ifndef CMG_IO_DATASET_H
#define CMG_IO_DATASET_H

#include "core/catalog.h"
#include "io/hash.h"
#include "io/scene/assembly/source.h"
#include "io/store/stamp.h"

typedef struct {
    const char *const *inputs; /* files, directories and @lists */
    int input_count;
    bool recursive;
    const char *scene;           /* a path, "step" or NULL */
    const char *scene_text;      /* if set, stands in for the contents of the file `scene` */
    const char *dataset;         /* or NULL */
    const char *const *episodes; /* globs and masks; with none, all are kept */
    int episode_glob_count;
    const char *only_episode; /* a full name, taken literally, or NULL */
    bool batch, no_batch;
    cmg_quaternion_order quaternion;
    const char *const *mesh_dirs;
    int mesh_dir_count;
    const cmg_strings *found_dirs; /* where the run that is recalled found meshes, or NULL */
    const char *robot;             /* a robot's model, or NULL */
    double rate; /* rows a second, where they have no times; 0 leaves it to the recorder */
    bool skip_missing, strict;
    bool dense, sparse;       /* with neither, the dataset chooses */
    int64_t part, part_count; /* the share of the rows that will be read; 0 and 0 for all */
    cmg_options catalog;      /* but for its storage */
} cmg_input;

/* The first row of a part, or of any other share of a whole. */
static inline int64_t cmg_share_start(int64_t total, int64_t part, int64_t parts) {
    return total / parts * part + total % parts * part / parts;
}

/* Whether a glob of --episodes matches the episode's full name or its last part. */
bool cmg_episode_matches(const char *glob, const char *name);

/* How ranks pool what they scanned. Every rank calls `share` equally often. If `ok` is true on all,
 * each gets every rank's bytes end to end in rank order; otherwise each gets false and the error of
 * the lowest rank that failed. */
typedef struct {
    int rank, size;
    bool (*share)(void *context, bool ok, const cmg_bytes *mine, cmg_bytes *all, cmg_error *error);
    void *context;
} cmg_exchange;

typedef struct {
    char *path;      /* as the user would write it */
    char *real_path; /* absolute, with links resolved */
    cmg_stamp stamp; /* one that was rewritten in place keeps its first */
    /* Whether it is an HDF5 file with a group for each episode, into which labels can go. */
    bool takes_labels;
    bool numbers_only; /* its loader takes every dataset below an episode for numbers */
} cmg_shard;

typedef struct {
    /* The group's full path, with "[3]" after it for one of several in that group. NULL if the
     * episode lies outside the input's part. */
    char *name;
    int32_t shard, scene;
} cmg_episode;

/* The cause that `skipped` gives for a whole shard or episode. */
#define CMG_HOLDS_NO_DATASETS "(it holds none of the scene's datasets)"

typedef struct cmg_dataset_state cmg_dataset_state;

typedef struct {
    cmg_shard *shards; /* without label files */
    cmg_episode *episodes;
    int64_t *episode_offset; /* [episode_count + 1] */
    int64_t shard_count, episode_count, row_count;
    /* The part's rows, and the episodes that they lie in. An empty episode goes with the part that
     * has the row after it, or else with the last. */
    int64_t first_row, end_row, first_episode, end_episode;
    int32_t scene_count; /* distinct scenes or models, numbered as they first occur */
    bool has_time;       /* every episode with rows has times */
    bool is_task;        /* the scene is a known task, which the rows were found to fit */
    bool has_model;      /* the scene is a MuJoCo model, or has a robot */

    /* The first episode's. In a dense run every episode's catalog has the same names in the same
     * order; in a sparse run they need have nothing in common. */
    const cmg_catalog *catalog;
    bool sparse;
    char *storage_reason; /* such as "as the episodes' bodies differ"; NULL if dense by default */

    double rate;             /* of the first episode that has no times; 0 if all have */
    const char *rate_reason; /* such as "as --rate says" */

    cmg_strings files;   /* every file that is read: shards, lists, links, scenes and meshes */
    cmg_strings skipped; /* what skip_missing left out, with the cause */
    cmg_strings folders; /* where meshes and robots were found by searching */
    cmg_strings notices; /* for the user, once, before the run */
    char *layout;        /* such as "ManiSkill" */
    char *scene_origin;  /* such as "the attribute scene of a.h5" */
    /* Such as "xyzw, as Isaac Lab's format_version is 1". NULL if no quaternion is read. */
    char *order_reason;
    bool order_is_chosen; /* neither the scene nor the user gave some quaternion's order */

    /* Of the shards' stamps, the episodes, the scenes' texts and how the poses are read. No path
     * counts, and every part has the same. */
    cmg_digest fingerprint;
    /* Of the other files read (meshes, linked files) for the episodes that start in the part. The
     * parts' values add up, modulo 2^64, to that of the whole. */
    uint64_t assets;
    cmg_dataset_state *state;
} cmg_dataset;

/* Every rank of the exchange calls it and gets the same result; with NULL one process scans all.
 * `input` must outlive the dataset. */
cmg_dataset *cmg_dataset_open(const cmg_input *input, const cmg_exchange *exchange,
                              cmg_error *error);
void cmg_dataset_free(cmg_dataset *dataset);

/* The text of a scene or model that occurs in the part, for the caller to free. */
char *cmg_dataset_scene_text(cmg_dataset *dataset, int32_t scene, cmg_error *error);

/* The last of `count` episodes whose offset is not past the row: the one that holds it. */
int64_t cmg_episode_of_row(const int64_t *offsets, int64_t count, int64_t row);

/* Rows of one episode. The pointers hold until the reader's next call. */
typedef struct {
    const cmg_catalog *catalog;
    int32_t scene; /* runs with the same scene have equal catalogs, maybe at other addresses */
    /* These two start `before` rows ahead of the run, and end `after` rows past it. */
    cmg_poses poses;
    const double *time; /* NULL if the episode has no times, and then `rate` holds */
    double rate;
    /* For each body, the order that its quaternion was stored in; unset where none is read. */
    const cmg_quaternion_order *orders;
    int64_t episode, row; /* the run starts at that row of the episode */
    size_t rows, before, after;
    size_t written; /* the run's later rows were never written, and their poses are not finite */
} cmg_run;

/* One for each thread. Readers of one dataset work at the same time. */
typedef struct cmg_reader cmg_reader;

cmg_reader *cmg_reader_new(cmg_dataset *dataset, cmg_error *error);
void cmg_reader_free(cmg_reader *reader);

/* Reads from `row` of the whole dataset: at least one row, and at most `limit`. */
bool cmg_reader_read(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run, cmg_error *error);
/* The same with neighbours, by which each row's motion can be told: `after` is 1 unless the run
 * ends its episode, and `before` is 1 if the run is only the last row of a longer episode. */
bool cmg_reader_read_around(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run,
                            cmg_error *error);

/* While `flipped`, each quaternion whose order the program chose is read in the other order. */
void cmg_reader_flip_orders(cmg_reader *reader, bool flipped);

#endif
