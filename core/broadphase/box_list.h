/* Boxes laid out for the vector scan. They are padded by their cutoffs and a little more, so two
 * shapes that make a candidate pair always overlap here, however that rule's sums round. */
#ifndef CMG_CORE_BROADPHASE_BOX_LIST_H
#define CMG_CORE_BROADPHASE_BOX_LIST_H

#include "core/isa.h"

enum { CMG_UNSORTED = -1 };

/* Each array has CMG_MAX_LANES spare slots, for the last vector of a scan. */
typedef struct {
    float *lower[3], *upper[3];
    int32_t *group, *shape;
    int32_t count;
    int sorted_axis; /* the axis on which `lower` rises, or CMG_UNSORTED */
} cmg_box_list;

/* The list needs freeing even if this fails. */
bool cmg_box_list_allocate(cmg_box_list *list, int32_t capacity, cmg_error *error);
void cmg_box_list_free(cmg_box_list *list);

/* Appends those of the rising `shapes` that are active and not in group 0. */
void cmg_box_list_add(cmg_box_list *list, const cmg_bounds *bounds, const int32_t *shapes,
                      int32_t count);

/* The axis on which the fewest boxes of `a` overlap those of `b`, judged by a sample. */
int cmg_sparsest_axis(const cmg_box_list *a, const cmg_box_list *b);

/* `scratch` holds two values for each box. */
void cmg_box_list_sort(cmg_box_list *list, int axis, uint64_t *scratch);

/* Writes to `hits` the shapes of `others`, from the slot `first` on, whose groups and boxes meet
 * those of the slot `probe` of `probes`. Returns their number. */
typedef int32_t cmg_scan_function(const cmg_box_list *probes, int32_t probe,
                                  const cmg_box_list *others, int32_t first, int32_t *hits);
CMG_DECLARE_PER_ISA(cmg_scan_function, cmg_scan_boxes);

#endif
