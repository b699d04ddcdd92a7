/* The overlaps among lists of boxes, by a sweep or by trying all pairs. */
#ifndef CMG_CORE_BROADPHASE_SEARCH_H
#define CMG_CORE_BROADPHASE_SEARCH_H

#include "core/broadphase/box_list.h"

/* Takes the boxes that one overlaps, by their `shape`, and may overwrite them. False stops the
 * search. */
typedef bool cmg_take_overlaps(void *context, int32_t box, int32_t *others, int32_t count);

typedef struct {
    cmg_method method;
    cmg_isa isa; /* never CMG_ISA_BEST */
    cmg_take_overlaps *take;
    void *context;
    int32_t *hits;
    uint64_t *sort_scratch;
} cmg_box_search;

/* Makes room for lists of so many boxes. The search needs freeing even if this fails. */
bool cmg_box_search_allocate(cmg_box_search *search, int32_t capacity, cmg_error *error);
void cmg_box_search_free(cmg_box_search *search);

/* Each overlap is found once, either way round. Both may sort their lists. */
bool cmg_search_within(const cmg_box_search *search, cmg_box_list *list);
bool cmg_search_between(const cmg_box_search *search, cmg_box_list *a, cmg_box_list *b);

#endif
