/* What a rank's scan finds, as bytes that ranks can pool. */
#ifndef CMG_IO_FINDINGS_H
#define CMG_IO_FINDINGS_H

#include "io/dataset/dataset.h"
#include "io/digest_map.h"
#include "io/poses/states.h"

typedef enum {
    CMG_FOUND_SHARD,   /* cmg_found_shard; the real path */
    CMG_FOUND_EPISODE, /* cmg_found_episode; the name */
    CMG_FOUND_LINKED,  /* the real path of another file that holds values */
    CMG_FOUND_FILE,    /* the path of any other file that is read */
    CMG_FOUND_FOLDER,  /* in which a search found files */
    CMG_FOUND_GLOB,    /* one of --episodes that has kept an episode */
    CMG_FOUND_MISSING, /* a cmg_missing_kind and the remedy; the line */
    CMG_FOUND_ORDER,   /* a bool, whether the program chose it; an order with its reason */
    CMG_FOUND_NOTICE   /* cmg_notice_kind; the notice */
} cmg_finding_kind;

/* The user hears of the first of each kind, and how many more there are. */
typedef enum {
    CMG_NOTICE_BROKEN_LINK,
    CMG_NOTICE_NESTED,
    CMG_NOTICE_NO_SCENE,
    CMG_NOTICE_ALIAS,
    CMG_NOTICE_MODEL,
    CMG_NOTICE_TIME,
    CMG_NOTICE_COUNTED_TIME,
    CMG_NOTICE_ZEROS,
    CMG_NOTICE_UNWRITTEN,
    CMG_NOTICE_COUNT
} cmg_notice_kind;

typedef struct {
    cmg_stamp present, first;
    bool is_writable;
    bool left_out; /* --episodes left out an episode of it */
} cmg_found_shard;

/* One of an episode's arrays. A contiguous one can be read from this alone. */
typedef struct {
    uint64_t slot;  /* the checksum of its slot's name */
    int64_t offset; /* in the shard, or -1 */
    int32_t width;
    cmg_number number;
    uint8_t order; /* the cmg_quaternion_order of a source that gives none */
} cmg_stored;

typedef enum {
    CMG_TIME_NONE,
    CMG_TIME_ARRAY,  /* the last of its arrays, which has no slot */
    CMG_TIME_SHARED, /* the same, but one array serves a whole batch */
    CMG_TIME_COLUMN  /* the first column of the array `time_slot` */
} cmg_time_form;

typedef struct {
    int64_t rows;
    cmg_slice slice;
    double rate;              /* as its recorder says, or 0 */
    cmg_digest scene;         /* of its text, and of what the episode adds to that */
    uint64_t directory;       /* the checksum of the folder that the text's paths start from */
    cmg_digest outline;       /* zero where no survey was needed */
    cmg_digest arrays, group; /* equal for the same objects, whatever their names */
    int32_t group_length;     /* of its group's path, which starts its name */
    int32_t time_slot;
    uint8_t time;  /* a cmg_time_form */
    uint8_t usual; /* which of the plan's usual names its open slot has */
    bool linked, has_scene;
    bool may_hold_time; /* its open slot is a model's, and is not called qpos */
    char recorder[16];

    /* The rest is known only once it has been examined. */
    bool is_examined;
    bool numbers_only; /* as its shard */
    bool is_task;      /* its scene is a known task */
    uint8_t clock;     /* the cmg_clock of the open slot */
    int64_t written;
    uint64_t assets; /* of the stamps of the other files that it needs */
    int32_t stored_count;
    cmg_stored stored[];
} cmg_found_episode;

/* Its data and its text follow it. */
typedef struct {
    int32_t kind, shard;
    int64_t visit; /* counts the groups of the shard */
    size_t data_size, size;
} cmg_found;

typedef struct {
    cmg_bytes bytes;
    int32_t shard; /* where the next finding is from */
    int64_t visit;
    cmg_digest_map reported;
} cmg_findings;

bool cmg_findings_add(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                      const char *text, cmg_error *error);
/* The same, unless one of that kind and text was added before. */
bool cmg_findings_once(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                       const char *text, cmg_error *error);
bool cmg_findings_missing(cmg_findings *findings, const cmg_missing *missing, cmg_error *error);
bool cmg_findings_notice(cmg_findings *findings, cmg_notice_kind kind, cmg_error *error,
                         const char *format, ...) CMG_PRINTF(4);
void cmg_findings_free(cmg_findings *findings);

/* The pooled findings in the order of one process's scan, for the caller to free. */
const cmg_found **cmg_sort_findings(const cmg_bytes *pooled, size_t *count, cmg_error *error);

static inline const void *cmg_finding_data(const cmg_found *finding) {
    return finding + 1;
}

static inline const char *cmg_finding_text(const cmg_found *finding) {
    return (const char *)(finding + 1) + finding->data_size;
}

static inline uint64_t cmg_slot_key(const char *name) {
    return cmg_text_digest(name).words[0];
}

/* By which an episode or its group is known again in a second scan. */
static inline cmg_digest cmg_episode_key(int32_t shard, const char *name) {
    cmg_digest key = cmg_text_digest(name);
    cmg_digest_add(&key, &shard, sizeof shard);
    return key;
}

#endif
