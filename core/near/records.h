/* What the search finds in a tile, a record for all its rows at once, and the way from there to the
 * lists of each row. The records of two bodies that stand as in the last tile are kept. */
#ifndef CMG_CORE_NEAR_RECORDS_H
#define CMG_CORE_NEAR_RECORDS_H

#include "core/isa.h"
#include "core/near/near.h"

typedef enum {
    CMG_PAIR_RECORDS,      /* gap */
    CMG_CONTACT_RECORDS,   /* value, one for each pair's record */
    CMG_TEMPLATE_RECORDS,  /* parts are features; one template may have several */
    CMG_SHAPE_RECORDS,     /* gap; parts are shapes. Three with no lanes may follow: its normal */
    CMG_COUNT_RECORDS,     /* value: a pair's candidates */
    CMG_CANDIDATE_RECORDS, /* parts are shapes */
    CMG_RECORD_KINDS
} cmg_record_kind;

/* Bodies and parts are in the order of the lists. Each lane has a bit in `lanes` and `too_deep`. */
typedef struct {
    uint64_t key; /* rises as the entries of a row do */
    cmg_body_pair bodies;
    int32_t parts[2];
    uint32_t lanes;
    union {
        uint32_t too_deep;
        bool has_normal; /* of shapes */
    };
    union {
        float gap[CMG_MAX_LANES];
        int32_t value[CMG_MAX_LANES];
    };
} cmg_record;

typedef struct {
    cmg_record *items;
    size_t count, capacity;
} cmg_record_list;

typedef struct {
    uint64_t key;
    const cmg_record *record;
} cmg_record_place;

/* Zeroed, it is empty. */
typedef struct {
    cmg_record_list of[CMG_RECORD_KINDS];
    cmg_record_place *places;
    size_t place_count, place_capacity;

    cmg_near lists;
    size_t rows; /* in the lists so far */
    size_t status_capacity, count_capacity, pair_capacity, template_capacity, shape_capacity,
        gap_capacity, normal_capacity, candidate_capacity;
} cmg_records;

/* Empties it, and makes room for the counts of so many rows. */
bool cmg_records_start(cmg_records *records, size_t rows, cmg_error *error);
void cmg_records_free(cmg_records *records);

/* The caller sets every member that its kind uses. NULL if memory runs out. */
static inline cmg_record *cmg_add_record(cmg_records *records, cmg_record_kind kind,
                                         cmg_error *error) {
    cmg_record_list *list = &records->of[kind];
    if (list->count == list->capacity &&
        !cmg_reserve(&list->items, &list->capacity, list->count + 1, sizeof *list->items, error))
        return NULL;
    return &list->items[list->count++];
}

/* Drops the records of the bodies that have a byte set in `moved`. */
void cmg_drop_records(cmg_records *records, const uint8_t *moved);

/* Appends a tile's rows to the lists. Those without a bit in `live` are invalid. */
bool cmg_list_records(cmg_records *records, int rows, uint32_t live, unsigned wanted,
                      cmg_error *error);

#endif
