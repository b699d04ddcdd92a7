/* What each build of core/kernels/lanes offers. A tile is as many rows as a vector has lanes. */
#ifndef CMG_CORE_KERNELS_BUILDS_H
#define CMG_CORE_KERNELS_BUILDS_H

#include "core/isa.h"

/* A tile's memory, in vectors of floats: so many for each body and shape, and one a template. */
enum { CMG_BODY_VECTORS = 28, CMG_SHAPE_VECTORS = 23 };

/* As cmg_label_rows and cmg_list_candidates, with `memory` aligned to CMG_LANE_ALIGNMENT. */
typedef void cmg_label_function(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                                void *memory, const cmg_labels *labels);
typedef size_t cmg_list_function(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                                 void *memory, int32_t *pairs, size_t capacity);

CMG_DECLARE_PER_ISA(cmg_label_function, cmg_label_tiles);
CMG_DECLARE_PER_ISA(cmg_list_function, cmg_list_tiles);

/* The bytes of a tile's memory for each of its lanes. */
size_t cmg_lane_bytes(const cmg_catalog *catalog);

#endif
