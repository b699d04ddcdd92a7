/* The ids that a block's names give to a catalog's bodies, shapes, pairs and templates. Each is
 * added to the names when it is first asked for, so a block lists only what occurs in it. */
#ifndef CMG_IO_LABELS_CATALOG_IDS_H
#define CMG_IO_LABELS_CATALOG_IDS_H

#include "core/near/near.h"
#include "io/labels/block.h"

enum { CMG_RECENT_PAIRS = 1024 };

/* Zeroed, it can be started. */
typedef struct {
    const cmg_catalog *catalog;
    cmg_names *names;
    int32_t scene;
    int32_t *known; /* for each body, shape and feature in turn, its id or -1 */
    size_t capacity;
    struct {
        int32_t a, b, id;
    } recent[CMG_RECENT_PAIRS]; /* by a hash of the bodies */
} cmg_catalog_ids;

/* What it knows is kept while the scene stays the same and the block is not cleared. */
bool cmg_catalog_ids_start(cmg_catalog_ids *ids, const cmg_catalog *catalog, int32_t scene,
                           cmg_block *block, cmg_error *error);
void cmg_catalog_ids_free(cmg_catalog_ids *ids);

/* -1 with the error filled. */
int32_t cmg_body_id(cmg_catalog_ids *ids, int body, cmg_error *error);
int32_t cmg_shape_id(cmg_catalog_ids *ids, int shape, cmg_error *error);
int32_t cmg_pair_id(cmg_catalog_ids *ids, int a, int b, cmg_error *error);
int32_t cmg_template_id(cmg_catalog_ids *ids, const cmg_near_template *item, cmg_error *error);

#endif
