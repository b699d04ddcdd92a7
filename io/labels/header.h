/* What a label file says about itself: its settings and tables, and which tensors it has. */
#ifndef CMG_IO_LABELS_HEADER_H
#define CMG_IO_LABELS_HEADER_H

#include "io/dataset/dataset.h"

enum { CMG_FORMAT_VERSION = 2 };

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

typedef enum {
    CMG_LIST_CANDIDATES,
    CMG_LIST_NEAR,
    CMG_LIST_TOUCHES,
    CMG_LIST_HEIGHTS,
    CMG_LIST_COUNT
} cmg_list;

/* Everything in a label file that is known before its rows are, and the names in a sparse one,
 * which are not. Members have the names of their datasets and attributes. */
typedef struct {
    double epsilon_on, epsilon_pen, max_gap, min_contact_length;
    double slip; /* with touches */
    double rate; /* rows a second, where there are no times */
    int64_t format_version;
    bool sparse, has_model;
    char *command, *version;
    cmg_strings skipped;

    int64_t row_count;
    bool has[CMG_TENSOR_COUNT];

    /* A block is the unit of work, of checksums and of resuming. */
    int64_t block_rows, block_count; /* the most that one has, and their number */
    int64_t *block_offset;           /* [block_count + 1] */

    /* In a sparse file these hold only what occurs, sorted by name, and may be empty. A pair's
     * templates need not lie together there. */
    cmg_strings template_name, pair, body;
    cmg_strings template_feature; /* [T, 2] */
    cmg_strings shape;            /* "body:shape"; with candidate pairs or touches */
    int32_t *template_pair, *pair_body, *shape_body;
    cmg_strings body_hand, body_object; /* with touches; empty for none */

    /* A part lists only its own episodes, its offsets count its own rows, and the texts of scenes
     * that it does not use are empty. */
    size_t episode_count;
    int64_t *episode_offset;
    int32_t *episode_scene;
    int32_t scene_count;
    /* The episodes' places, which a file that was opened for a walk leaves empty. */
    cmg_strings episode_file, episode_name;
    cmg_stamp *episode_stamp; /* of the episode's file when it was read */

    cmg_digest fingerprint;        /* the same for every part */
    uint64_t assets;               /* as cmg_dataset has it; the parts' add up to the whole's */
    uint64_t build;                /* of the program that labelled the rows; 0 for version 1 */
    int64_t part, part_count;      /* 0 and 0 unless it is a part */
    int64_t first_row, total_rows; /* where it stands in the whole dataset */
    int64_t first_episode;         /* the index there of its first episode */
    int64_t first_episode_row;     /* rows of that episode that lie in earlier parts */

    /* The options that say how the inputs were read; NULL where none was given. Like episode_file,
     * paths are relative to the label file. */
    char *scene_option, *dataset_option, *robot_option;
    int64_t quaternion_option;
    double rate_option;
    bool batch_option, no_batch_option, skip_missing_option;
    cmg_strings mesh_dirs, pair_globs, no_pair_globs;
    cmg_strings found_dirs; /* the environment's folders that held meshes or models; absolute */
} cmg_label_header;

/* The contacts that occur, and rows to draw. Examples stand for the distinct combinations of band
 * and contacts; when there are too many, the commoner ones are the likelier to be kept. A sparse
 * file has no examples. */
typedef struct {
    int64_t formation_count;
    int64_t member_count;            /* in a sparse file, the length of formation_template */
    int64_t entries[CMG_LIST_COUNT]; /* of each list, in all the rows */
    cmg_strings contact_name, contact_type;
    int32_t *contact_pair, *contact_code;
    int64_t example_count;
    int64_t *example_row;    /* ascending */
    cmg_pose *example_poses; /* [example_count, B] */
} cmg_label_tables;

/* Fills in the blocks, from block_rows and the episodes. */
bool cmg_plan_blocks(cmg_label_header *header, cmg_error *error);

static inline int64_t cmg_block_count(const cmg_label_header *header) {
    return header->block_count;
}

size_t cmg_block_length(const cmg_label_header *header, int64_t block);
int64_t cmg_block_at(const cmg_label_header *header, int64_t row);
/* The rows from `row` to the end of its block, which is the cheapest run to read. */
size_t cmg_rest_of_block(const cmg_label_header *header, int64_t row);

int64_t cmg_episode_at(const cmg_label_header *header, int64_t row);
/* The row of the file at which an episode starts; negative if that lies in an earlier part. */
int64_t cmg_episode_origin(const cmg_label_header *header, int64_t episode);
/* A row of the file, counted from the start of its episode, which may lie in an earlier part. */
int64_t cmg_row_in_episode(const cmg_label_header *header, int64_t episode, int64_t row);

/* Whether any of the file's tensors is ragged. */
bool cmg_has_lists(const cmg_label_header *header);
bool cmg_has_contacts(const cmg_label_header *header);

#endif
