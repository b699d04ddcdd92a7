/* The broad phase of labelling: which pairs of bodies have boxes that overlap.
 *
 * Most of a scene stands still. So a body *rests* until it leaves a box a little larger than its
 * first, and the resting ones are sorted and paired once. Only the others are searched each time.
 */
#ifndef CMG_CORE_NEAR_NEIGHBOURS_H
#define CMG_CORE_NEAR_NEIGHBOURS_H

#include "core/broadphase/search.h"
#include "core/pairs.h"

typedef struct {
    cmg_body_pair bodies; /* as a dense catalog has them */
    cmg_pairing pairing;
} cmg_neighbour;

typedef struct {
    cmg_neighbour *items;
    size_t count, capacity;
} cmg_neighbour_list;

typedef enum { CMG_UNBOXED, CMG_RESTING, CMG_MOVING } cmg_motion;

/* Zeroed, it is ready for cmg_neighbours_start. */
typedef struct {
    cmg_neighbour_list at_rest;    /* the pairs of two resting bodies */
    cmg_neighbour_list in_motion;  /* the others */
    int32_t *moving, moving_count; /* the moving bodies, in order */

    const cmg_pair_rule *rule;
    int32_t capacity;
    uint8_t *motion; /* [bodies], a cmg_motion */
    float (*lower)[3], (*upper)[3];
    int32_t *resting;
    bool rest_changed;
    cmg_box_list resting_boxes, moving_boxes;
    cmg_box_search search;
} cmg_neighbours;

/* Forgets all boxes. */
bool cmg_neighbours_start(cmg_neighbours *neighbours, const cmg_pair_rule *rule, cmg_isa isa,
                          cmg_error *error);
void cmg_neighbours_free(cmg_neighbours *neighbours);

/* A body with no box is in no pair. */
void cmg_set_body_box(cmg_neighbours *neighbours, int body, const float lower[3],
                      const float upper[3]);
/* Ends the rest of a body that has a box. */
void cmg_wake_body(cmg_neighbours *neighbours, int body);
/* Brings `at_rest` and `moving` up to date with the boxes. */
bool cmg_pair_resting_bodies(cmg_neighbours *neighbours, cmg_error *error);
/* Then fills `in_motion`. Moving bodies may be given other boxes in between. */
bool cmg_pair_moving_bodies(cmg_neighbours *neighbours, cmg_error *error);

#endif
