/* The principal contact of one pair of bodies in one row. */
#ifndef CMG_CORE_CONTACT_CONTACT_H
#define CMG_CORE_CONTACT_CONTACT_H

#include "core/scene.h"

/* Of a pair, as a dense catalog has it, whose least gap is in the band. -1 in an invalid row. */
int32_t cmg_pair_contact(const cmg_catalog *catalog, const cmg_poses *poses, size_t row,
                         cmg_body_pair pair);

#endif
