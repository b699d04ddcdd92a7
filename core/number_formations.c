#include <stdlib.h>

#include "core/formation.h"

/* From ids in the order of arrival to ids in the order of the keys. */
static bool renumber(const cmg_formations *table, int32_t *formation, size_t rows,
                     cmg_error *error) {
    int32_t *order = cmg_formations_order(table, error);
    int32_t *rank = order ? cmg_allocate((size_t)table->count, sizeof *rank, error) : NULL;
    bool ok = rank != NULL;
    for (int32_t i = 0; ok && i < table->count; i++)
        rank[order[i]] = i;
    for (size_t row = 0; ok && row < rows; row++)
        formation[row] = formation[row] < 0 ? -1 : rank[formation[row]];
    free(order);
    free(rank);
    return ok;
}

bool cmg_number_formations(const uint8_t *band, const uint8_t *status, size_t rows, int templates,
                           int32_t *formation, cmg_error *error) {
    cmg_formations table = {0};
    uint64_t *hashes = cmg_allocate(rows, sizeof *hashes, error);
    bool ok = hashes && cmg_formations_init(&table, (size_t)templates, error) &&
              cmg_formations_add_rows(&table, band, status, rows, formation, hashes, error) &&
              renumber(&table, formation, rows, error);
    cmg_formations_free(&table);
    free(hashes);
    return ok;
}
