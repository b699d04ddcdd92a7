/* What the kernels work out once for a catalog. */
#ifndef CMG_CORE_KERNELS_PLAN_H
#define CMG_CORE_KERNELS_PLAN_H

#include "core/catalog.h"

/* Every other member of the catalog is set by then. */
cmg_tile_plan *cmg_tile_plan_new(const cmg_catalog *catalog, cmg_error *error);
void cmg_tile_plan_free(cmg_tile_plan *plan);

#endif
