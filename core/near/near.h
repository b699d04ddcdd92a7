/* Labels as lists of what is near, at a cost that follows what is near. */
#ifndef CMG_CORE_NEAR_NEAR_H
#define CMG_CORE_NEAR_NEAR_H

#include "core/catalog.h"

/* What is wanted, beside the status. Less is quicker. */
enum {
    CMG_NEAR_PAIRS = 1,            /* pairs, without which only the band is searched */
    CMG_NEAR_CONTACTS = 2,         /* the pairs' contact codes */
    CMG_NEAR_TEMPLATES = 4,        /* templates */
    CMG_NEAR_SHAPES = 8,           /* shapes, shape_gaps and shape_normals */
    CMG_NEAR_CANDIDATE_COUNT = 16, /* candidate_count */
    CMG_NEAR_CANDIDATES = 32       /* candidate_count and candidates */
};

/* Two bodies whose least gap is below max_gap. In a sparse catalog A is the body whose name sorts
 * first, and a row's pairs rise by the names of A and then of B. In a dense one they are the
 * catalog's pairs, in its order. */
typedef struct {
    int32_t a, b;
    float gap;
    int32_t contact; /* as from cmg_find_contacts, for this A and B; -1 if not wanted */
} cmg_near_pair;

/* A template in the band. A row's rise by pair, then by A's feature, then by B's. */
typedef struct {
    int32_t a, b;                 /* bodies */
    int32_t feature_a, feature_b; /* in cmg_catalog.features */
} cmg_near_template;

/* Each list holds the rows' entries end to end. An invalid row has none. */
typedef struct {
    uint8_t *status; /* [rows], CMG_ROW_ bits */
    int32_t *pair_count, *template_count, *shape_count, *candidate_count; /* [rows] */
    size_t pair_total, template_total, shape_total, candidate_total;

    cmg_near_pair *pairs;
    cmg_near_template *templates;
    /* Pairs of shapes in the band, `a` of body A. A row's rise by pair, then by `a`, then by `b`.
     */
    cmg_shape_pair *shapes;
    float *shape_gaps;
    float (*shape_normals)[3];  /* along which A parts from B; zero unless a search found it */
    cmg_shape_pair *candidates; /* as from cmg_list_candidates */
} cmg_near;

/* Working memory, which also holds the lists. It grows to fit any catalog; one for each thread. */
typedef struct cmg_near_scratch cmg_near_scratch;

cmg_near_scratch *cmg_near_scratch_new(cmg_error *error);
void cmg_near_scratch_free(cmg_near_scratch *scratch);

/* For dense catalogs too. A row's labels depend on that row alone, and every gap has the bits that
 * cmg_label_rows gives it. `wanted` holds CMG_NEAR_ bits. The lists last until the scratch is used
 * again. Fails only when memory runs out. */
bool cmg_label_near(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                    unsigned wanted, cmg_near_scratch *scratch, cmg_near *near, cmg_error *error);

/* The index of a dense catalog's pair of bodies A and B, or -1. */
int cmg_find_pair(const cmg_catalog *catalog, int a, int b);

#endif
