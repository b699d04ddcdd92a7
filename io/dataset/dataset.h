/* The user's inputs as one run of rows: its shards, episodes and scenes, and a reader of poses. */
#ifndef CMG_IO_DATASET_H
#define CMG_IO_DATASET_H

#include "core/catalog.h"
#include "io/hash.h"
#include "io/scene/json/scene_file.h"

typedef struct {
    const char *const *inputs; /* files, directories and @lists */
    int input_count;
    const char *scene;        /* a path, "step" or NULL */
    const char *scene_text;   /* if set, stands in for the contents of the file `scene` */
    const char *dataset;      /* or NULL */
    const char *episodes;     /* a glob, or NULL */
    const char *only_episode; /* a full name, taken literally, or NULL */
    cmg_quaternion_order quaternion;
    const char *const *mesh_dirs;
    int mesh_dir_count;
    bool strict; /* a skipped shape is an error */
    cmg_options catalog;
} cmg_input;

/* How ranks pool what they scanned. Every rank calls `share` equally often. If `ok` is true on all,
 * each gets every rank's bytes end to end in rank order; otherwise each gets false and the error of
 * the lowest rank that failed. */
typedef struct {
    int rank, size;
    bool (*share)(void *context, bool ok, const cmg_bytes *mine, cmg_bytes *all, cmg_error *error);
    void *context;
} cmg_exchange;

/* How a file is known again. A shard that was rewritten in place keeps its first stamp. */
typedef struct {
    int64_t size, time; /* bytes; nanoseconds since 1970 */
} cmg_stamp;

typedef struct {
    char *path;      /* as the user would write it */
    char *real_path; /* absolute, with links resolved */
    cmg_stamp stamp;
} cmg_shard;

typedef struct {
    char *name; /* the group's full path */
    int32_t shard, scene;
} cmg_episode;

typedef struct cmg_dataset_state cmg_dataset_state;

typedef struct {
    cmg_shard *shards; /* without label files */
    cmg_episode *episodes;
    int64_t *episode_offset; /* [episode_count + 1] */
    int64_t shard_count, episode_count, row_count;
    int32_t scene_count; /* distinct scenes or models, numbered as they first occur */
    bool has_time;

    /* The first episode's. Reading an episode whose catalog does not match it fails. */
    const cmg_catalog *catalog;

    cmg_strings files;   /* every file that is read: shards, lists, links, scenes and meshes */
    cmg_strings skipped; /* shapes left out, with the cause */
    cmg_strings notices; /* for the user, once, before the run */
    char *layout;        /* such as "ManiSkill" */
    char *scene_origin;  /* such as "the attribute scene of a.h5" */
    /* Such as "xyzw, as Isaac Lab's format_version is 1". NULL if no quaternion is read. */
    char *order_reason;

    /* Of the files' paths and stamps, the episodes, the scenes and how the poses are read. */
    cmg_digest fingerprint;
    cmg_dataset_state *state;
} cmg_dataset;

/* Every rank of the exchange calls it and gets the same result; with NULL one process scans all.
 * `input` must outlive the dataset. */
cmg_dataset *cmg_dataset_open(const cmg_input *input, const cmg_exchange *exchange,
                              cmg_error *error);
void cmg_dataset_free(cmg_dataset *dataset);

/* The text of a scene or model, for the caller to free. */
char *cmg_dataset_scene_text(cmg_dataset *dataset, int32_t scene, cmg_error *error);

/* The last of `count` episodes whose offset is not past the row: the one that holds it. */
int64_t cmg_episode_of_row(const int64_t *offsets, int64_t count, int64_t row);

/* Rows of one episode. The pointers hold until the reader's next call. */
typedef struct {
    const cmg_catalog *catalog;
    cmg_poses poses;
    const double *time; /* [rows], if the dataset has times */
    /* For each body, the order that its quaternion was stored in; unset where none is read. */
    const cmg_quaternion_order *orders;
    int64_t episode;
    size_t rows;
} cmg_run;

/* One for each thread. Readers of one dataset work at the same time. */
typedef struct cmg_reader cmg_reader;

cmg_reader *cmg_reader_new(cmg_dataset *dataset, cmg_error *error);
void cmg_reader_free(cmg_reader *reader);

/* Reads from `row` of the whole dataset: at least one row, and at most `limit`. */
bool cmg_reader_read(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run, cmg_error *error);

#endif
