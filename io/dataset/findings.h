/* What a rank's scan finds, as bytes that ranks can pool. */
#ifndef CMG_IO_FINDINGS_H
#define CMG_IO_FINDINGS_H

#include "io/dataset/dataset.h"
#include "io/dataset/layout.h"
#include "io/dataset/numbers.h"

typedef enum {
    CMG_FOUND_SHARD,   /* cmg_found_shard; the real path */
    CMG_FOUND_EPISODE, /* cmg_found_episode; the name */
    CMG_FOUND_LINKED,  /* cmg_stamp; the real path of another file that holds values */
    CMG_FOUND_ASSET,   /* cmg_stamp; the real path of a model, a mesh or an included file */
    CMG_FOUND_SKIPPED, /* a shape that is left out */
    CMG_FOUND_ORDER,   /* a quaternion order and its reason */
    CMG_FOUND_NOTICE   /* cmg_notice_kind; the notice */
} cmg_finding_kind;

/* The user hears of the first of each kind, and how many more there are. */
typedef enum {
    CMG_NOTICE_BROKEN_LINK,
    CMG_NOTICE_NESTED,
    CMG_NOTICE_BARE_GROUP,
    CMG_NOTICE_BARE_SHARD,
    CMG_NOTICE_NO_SCENE,
    CMG_NOTICE_ALIAS,
    CMG_NOTICE_TIME,
    CMG_NOTICE_ZEROS,
    CMG_NOTICE_AXES,
    CMG_NOTICE_COUNT
} cmg_notice_kind;

typedef struct {
    cmg_stamp present, first;
    cmg_layout_kind layout;
    bool has_datasets;
    bool left_out; /* --episodes left out an episode of it */
} cmg_found_shard;

/* Enough to read a contiguous array without HDF5. */
typedef struct {
    int64_t offset; /* in the shard, or -1 */
    int32_t width;
    cmg_number number;
    uint8_t name;  /* which of the plan's names it has, when there are no sources */
    uint8_t order; /* the cmg_quaternion_order of a source that gives none */
} cmg_stored;

typedef struct {
    int64_t rows;
    cmg_digest model_text, model; /* of its text, and of that with the files that it reads */
    cmg_digest arrays, group;     /* equal for the same objects, whatever their names */
    int32_t time_slot;            /* whose first column is the time, or -1 */
    bool linked, has_model;
    cmg_stored stored[]; /* the plan's slots, then one for a dataset `time` */
} cmg_found_episode;

/* Its data and its text follow it. */
typedef struct {
    int32_t kind, shard;
    int64_t visit; /* counts the groups of the shard */
    size_t data_size, size;
} cmg_finding;

typedef struct {
    cmg_bytes bytes;
    int32_t shard; /* where the next finding is from */
    int64_t visit;
} cmg_findings;

bool cmg_findings_add(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                      const char *text, cmg_error *error);
bool cmg_findings_notice(cmg_findings *findings, cmg_notice_kind kind, cmg_error *error,
                         const char *format, ...) CMG_PRINTF(4);

/* The pooled findings in the order of one process's scan, for the caller to free. */
const cmg_finding **cmg_sort_findings(const cmg_bytes *pooled, size_t *count, cmg_error *error);

static inline const void *cmg_finding_data(const cmg_finding *finding) {
    return finding + 1;
}

static inline const char *cmg_finding_text(const cmg_finding *finding) {
    return (const char *)(finding + 1) + finding->data_size;
}

#endif
