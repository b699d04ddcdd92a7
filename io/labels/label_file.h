/* Reading a finished label file. */
#ifndef CMG_IO_LABEL_FILE_H
#define CMG_IO_LABEL_FILE_H

#include "io/dataset/dataset.h"

enum { CMG_FORMAT_VERSION = 1 };

/* The datasets that grow with the rows. A file knows them by name, so their order means nothing.
 * A ragged one has an entry for each item of a list, and the list's offsets split it into rows. */
typedef enum {
    CMG_GAP,             /* [N, T] float; dense only */
    CMG_BAND,            /* [N, T] uint8_t; dense only */
    CMG_STATUS,          /* [N] uint8_t */
    CMG_CANDIDATE_COUNT, /* [N] int32_t */
    CMG_TIME,            /* [N] double */
    CMG_FORMATION,       /* [N] int32_t */
    CMG_CONTACT,         /* [N, P] int32_t; dense only */

    CMG_CANDIDATE_PAIR,   /* [C, 2] int32_t */
    CMG_CANDIDATE_OFFSET, /* [N + 1] int64_t, as are the other offsets */

    CMG_NEAR_OFFSET,
    CMG_NEAR_PAIR,    /* [K] int32_t, rising within a row */
    CMG_NEAR_GAP,     /* [K] float */
    CMG_NEAR_CONTACT, /* [K] int32_t */

    CMG_TOUCH_OFFSET,
    CMG_TOUCH_PAIR,   /* [M] int32_t; a row's touches rise by pair, then by shapes */
    CMG_TOUCH_SHAPE,  /* [M, 2] int32_t: A's and B's */
    CMG_TOUCH_GAP,    /* [M] float */
    CMG_TOUCH_POINT,  /* [M, 3] float */
    CMG_TOUCH_NORMAL, /* [M, 3] float */
    CMG_TOUCH_SLIP,   /* [M] float */
    CMG_TOUCH_MODE,   /* [M] uint8_t */

    CMG_HEIGHT_OFFSET,
    CMG_HEIGHT_BODY, /* [H] int32_t: the loose bodies of a valid row, rising */
    CMG_HEIGHT,      /* [H] float: the z of each one's origin */
    CMG_TENSOR_COUNT
} cmg_tensor;

const char *cmg_tensor_name(cmg_tensor tensor);

/* One row of internal/block, for each block of rows. */
typedef struct {
    uint64_t checksum[8]; /* cmg_checksum of the block's bytes; 0 if absent */
    uint64_t candidates;  /* the sum of its candidate_count */
} cmg_block_record;

/* Everything in a label file that is known before its rows are. Members have the names of their
 * datasets and attributes. */
typedef struct {
    double epsilon_on, epsilon_pen, max_gap, min_contact_length;
    double slip; /* with touches */
    double rate; /* rows a second, where there are no times */
    int64_t format_version;
    bool sparse, has_model;
    char *command, *version;
    cmg_strings skipped;

    int64_t row_count, block_rows;
    bool has[CMG_TENSOR_COUNT];

    /* In a sparse file these hold only what occurs, sorted by name, and may be empty. A pair's
     * templates need not lie together there. */
    cmg_strings template_name, pair, body;
    cmg_strings template_feature; /* [T, 2] */
    cmg_strings shape;            /* "body:shape"; with candidate pairs or touches */
    int32_t *template_pair, *pair_body, *shape_body;
    cmg_strings body_hand, body_object; /* with touches; empty for none */

    /* A part lists only its own episodes, its offsets count its own rows, and the texts of scenes
     * that it does not use are empty. */
    cmg_strings episode_file, episode_name;
    int64_t *episode_offset;
    int32_t *episode_scene;
    cmg_stamp *episode_stamp; /* of the episode's file when it was read */
    int32_t scene_count;

    cmg_digest fingerprint;        /* the same for every part */
    int64_t part, part_count;      /* 0 and 0 unless it is a part */
    int64_t first_row, total_rows; /* where it stands in the whole dataset */
    int64_t first_episode;         /* the index there of its first episode */
    int64_t first_episode_row;     /* rows of that episode that lie in earlier parts */

    /* The options that say how the inputs were read; NULL where none was given. Like episode_file,
     * paths are relative to the label file. */
    char *scene_option, *dataset_option;
    int64_t quaternion_option;
    cmg_strings mesh_dirs, pair_globs;
} cmg_label_header;

void cmg_label_header_free(cmg_label_header *header);
/* The bytes in one row of a tensor. */
size_t cmg_tensor_row_bytes(const cmg_label_header *header, cmg_tensor tensor);
/* The bytes of all the tensors but candidate_pair, whose size only the run can tell. */
double cmg_label_bytes(const cmg_label_header *header);
int64_t cmg_block_count(const cmg_label_header *header);
/* The rows in a block: at most block_rows. */
size_t cmg_block_length(const cmg_label_header *header, int64_t block);
/* The rows from `row` to the end of its block, which is the cheapest run to read. */
size_t cmg_rest_of_block(const cmg_label_header *header, int64_t row);

/* The contacts that occur, and rows to draw. Examples stand for the distinct combinations of band
 * and contacts; when there are too many, the commoner ones are the likelier to be kept. A sparse
 * file has no examples. */
typedef struct {
    int64_t formation_count, candidate_count;
    cmg_strings contact_name, contact_type;
    int32_t *contact_pair, *contact_code;
    int64_t example_count;
    int64_t *example_row;    /* ascending */
    cmg_pose *example_poses; /* [example_count, B] */
} cmg_label_tables;

void cmg_label_tables_free(cmg_label_tables *tables);

typedef struct cmg_label_handles cmg_label_handles;

typedef struct {
    char *path;
    cmg_label_header header;
    cmg_label_tables tables;
    cmg_label_handles *handles;
} cmg_label_file;

/* Checks that the tables fit one another, so their indices can be trusted. Values in the tensors
 * are not checked. */
cmg_label_file *cmg_label_file_open(const char *path, cmg_error *error);
void cmg_label_file_close(cmg_label_file *file);

/* Threads may call these at the same time. They check the checksums of the blocks that they touch.
 * A ragged tensor is counted in entries. */
bool cmg_label_file_read(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                         void *values, cmg_error *error);
/* Rows of formation_band [count, T] and formation_count [count]; either may be NULL. */
bool cmg_label_file_formations(const cmg_label_file *file, int64_t first, size_t count,
                               uint8_t *band, int64_t *rows, cmg_error *error);
bool cmg_label_file_blocks(const cmg_label_file *file, int64_t first, size_t count,
                           cmg_block_record *records, cmg_error *error);
/* For the caller to free. */
char *cmg_label_file_scene_text(const cmg_label_file *file, int32_t scene, cmg_error *error);

/* Compares every byte outside the tensors and the block records with the checksum in internal/seal:
 * tables, attributes and HDF5's own metadata. It parses little, so it can come before opening. */
bool cmg_check_label_seal(const char *path, cmg_error *error);

/* A path that the file stores, as an absolute one for the caller to free. */
char *cmg_label_file_locate(const cmg_label_file *file, const char *stored, cmg_error *error);

#endif
