/* The parts of a body that a principal contact can name, and their numbers. */
#ifndef CMG_CORE_CONTACT_PARTS_H
#define CMG_CORE_CONTACT_PARTS_H

#include "core/cmg.h"

enum { CMG_PART_BOUNDARY, CMG_PART_FACE };

/* `ends` holds, for each axis, 1 or -1 for the end that the contact is at, or 0 for neither.
 * A box must be at some end. */
int cmg_box_part(const int ends[3]);
int cmg_rectangle_part(const int ends[2]);

int32_t cmg_contact_code(int part_a, int part_b);
/* The same contact with A and B exchanged. -1 stays -1. */
int32_t cmg_swap_contact(int32_t code);

#endif
