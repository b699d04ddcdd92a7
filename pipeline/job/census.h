/* What a thread has met in its rows, and how all threads' findings become the final tables. */
#ifndef CMG_PIPELINE_LABEL_CENSUS_H
#define CMG_PIPELINE_LABEL_CENSUS_H

#include "core/examples.h"
#include "core/formation.h"
#include "pipeline/job/source.h"
#include "pipeline/mpi/team.h"

enum { CMG_INVALID_ROWS_NAMED = 3 };

typedef struct {
    int64_t invalid, too_deep;
    int64_t first_invalid[CMG_INVALID_ROWS_NAMED]; /* ascending; INT64_MAX where there is none */
} cmg_flaws;

typedef struct {
    cmg_formations formations;
    cmg_formations contacts; /* only as a set of cmg_contact_key */
    cmg_examples examples;
    size_t pair_count;
    cmg_names names; /* in a sparse run, in place of all those */
    cmg_flaws flaws;
} cmg_census;

static inline uint64_t cmg_contact_key(size_t pair, int32_t code) {
    return (uint64_t)pair * CMG_CONTACT_CODES + (uint64_t)code;
}

bool cmg_census_init(cmg_census *census, const cmg_label_header *header, cmg_error *error);
void cmg_census_free(cmg_census *census);

void cmg_count_flaws(cmg_census *census, const uint8_t *status, int64_t row, size_t count);
/* Counts dense rows from `first` on. Gives them formations in this census's own numbering, and
 * fills in their states for cmg_examples_offer. */
bool cmg_census_add(cmg_census *census, cmg_stored_rows *rows, size_t first, uint64_t *states,
                    cmg_error *error);

/* Adds another thread's findings. The ids that the census has given out stay valid. */
bool cmg_census_merge(cmg_census *census, const cmg_census *other, cmg_error *error);
/* The same for all ranks' findings, into rank 0's. Every rank calls it. */
bool cmg_census_gather(cmg_census *census, const cmg_team *team, cmg_error *error);

/* The formations' entries, in their final order. */
bool cmg_census_formations(const cmg_census *census, cmg_bytes *entries, cmg_error *error);
/* Fills in the contact tables, sorted by pair and then by name. */
bool cmg_census_contacts(const cmg_census *census, const cmg_label_header *header,
                         cmg_label_tables *tables, cmg_error *error);

#endif
