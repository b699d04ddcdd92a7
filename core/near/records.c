#include "core/near/records.h"

#include <stdlib.h>
#include <string.h>

enum { COUNTS_PER_ROW = 4 };

bool cmg_records_start(cmg_records *records, size_t rows, cmg_error *error) {
    cmg_near *lists = &records->lists;
    if (!cmg_reserve(&lists->status, &records->status_capacity, rows + 1, 1, error) ||
        !cmg_reserve(&lists->pair_count, &records->count_capacity, COUNTS_PER_ROW * rows + 1,
                     sizeof(int32_t), error))
        return false;
    memset(lists->pair_count, 0, COUNTS_PER_ROW * rows * sizeof(int32_t));
    lists->template_count = lists->pair_count + rows;
    lists->shape_count = lists->template_count + rows;
    lists->candidate_count = lists->shape_count + rows;
    lists->pair_total = lists->template_total = lists->shape_total = lists->candidate_total = 0;
    records->rows = 0;
    for (int kind = 0; kind < CMG_RECORD_KINDS; kind++)
        records->of[kind].count = 0;
    return true;
}

void cmg_records_free(cmg_records *records) {
    for (int kind = 0; kind < CMG_RECORD_KINDS; kind++)
        free(records->of[kind].items);
    free(records->places);
    free(records->lists.status);
    free(records->lists.pair_count);
    free(records->lists.pairs);
    free(records->lists.templates);
    free(records->lists.shapes);
    free(records->lists.shape_gaps);
    free(records->lists.shape_normals);
    free(records->lists.candidates);
}

void cmg_drop_records(cmg_records *records, const uint8_t *moved) {
    for (int kind = 0; kind < CMG_RECORD_KINDS; kind++) {
        cmg_record_list *list = &records->of[kind];
        size_t kept = 0;
        for (size_t i = 0; i < list->count; i++) {
            const cmg_record *record = &list->items[i];
            if (moved[record->bodies.a] || moved[record->bodies.b])
                continue;
            if (kept < i)
                list->items[kept] = *record;
            kept++;
        }
        list->count = kept;
    }
}

/* A merge sort, since qsort's calls would take as long as finding the records does. */
static void sort_places(cmg_record_place *places, size_t count, cmg_record_place *spare) {
    enum { FEW = 8 };
    if (count <= FEW) {
        for (size_t i = 1; i < count; i++) {
            cmg_record_place place = places[i];
            size_t at = i;
            for (; at > 0 && places[at - 1].key > place.key; at--)
                places[at] = places[at - 1];
            places[at] = place;
        }
        return;
    }
    size_t half = count / 2;
    sort_places(places, half, spare);
    sort_places(places + half, count - half, spare);
    if (places[half - 1].key <= places[half].key)
        return;
    memcpy(spare, places, half * sizeof *places);
    for (size_t left = 0, right = half, next = 0; left < half; next++)
        places[next] =
            right < count && places[right].key < spare[left].key ? places[right++] : spare[left++];
}

/* Leaves the records of a kind that have lanes, in order, in `places`. */
static bool order_records(cmg_records *records, cmg_record_kind kind, cmg_error *error) {
    const cmg_record_list *list = &records->of[kind];
    if (!cmg_reserve(&records->places, &records->place_capacity, 2 * list->count + 1,
                     sizeof *records->places, error))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        records->places[count] = (cmg_record_place){list->items[i].key, &list->items[i]};
        count += list->items[i].lanes != 0;
    }
    sort_places(records->places, count, records->places + count);
    records->place_count = count;
    return true;
}

/* The rows of the tile that is being listed. */
typedef struct {
    size_t first;
    int count;
    uint32_t live;
} tile_rows;

static bool list_pairs(cmg_records *records, tile_rows tile, cmg_error *error) {
    cmg_near *lists = &records->lists;
    const cmg_record_list *pairs = &records->of[CMG_PAIR_RECORDS];
    const cmg_record_list *contacts = &records->of[CMG_CONTACT_RECORDS];
    if (!order_records(records, CMG_PAIR_RECORDS, error) ||
        !cmg_reserve(&lists->pairs, &records->pair_capacity,
                     lists->pair_total + (size_t)tile.count * pairs->count + 1,
                     sizeof *lists->pairs, error))
        return false;
    for (uint32_t left = tile.live; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        cmg_near_pair *first = lists->pairs + lists->pair_total, *next = first;
        for (size_t i = 0; i < pairs->count; i++) {
            const cmg_record *pair = records->places[i].record;
            int32_t contact =
                contacts->count ? contacts->items[pair - pairs->items].value[lane] : -1;
            *next = (cmg_near_pair){pair->bodies.a, pair->bodies.b, pair->gap[lane], contact};
            next += pair->lanes >> lane & 1;
        }
        lists->pair_count[tile.first + (size_t)lane] = (int32_t)(next - first);
        lists->pair_total += (size_t)(next - first);
    }
    return true;
}

/* A template's gap is the least of its shape pairs', so one that is too deep takes it out of the
 * band. Leaves a place for each template, with its lanes in the band as the key. */
static size_t join_templates(cmg_record_place *places, size_t count) {
    size_t joined = 0;
    for (size_t i = 0; i < count;) {
        const cmg_record *first = places[i].record;
        uint32_t lanes = 0, too_deep = 0;
        for (; i < count && places[i].key == first->key; i++) {
            lanes |= places[i].record->lanes;
            too_deep |= places[i].record->too_deep;
        }
        places[joined++] = (cmg_record_place){lanes & ~too_deep, first};
    }
    return joined;
}

static bool list_templates(cmg_records *records, tile_rows tile, cmg_error *error) {
    cmg_near *lists = &records->lists;
    if (!order_records(records, CMG_TEMPLATE_RECORDS, error))
        return false;
    size_t count = join_templates(records->places, records->of[CMG_TEMPLATE_RECORDS].count);
    if (!cmg_reserve(&lists->templates, &records->template_capacity,
                     lists->template_total + (size_t)tile.count * count + 1,
                     sizeof *lists->templates, error))
        return false;
    for (uint32_t left = tile.live; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        cmg_near_template *first = lists->templates + lists->template_total, *next = first;
        for (size_t i = 0; i < count; i++) {
            const cmg_record *found = records->places[i].record;
            *next = (cmg_near_template){found->bodies.a, found->bodies.b, found->parts[0],
                                        found->parts[1]};
            next += records->places[i].key >> lane & 1;
        }
        lists->template_count[tile.first + (size_t)lane] = (int32_t)(next - first);
        lists->template_total += (size_t)(next - first);
    }
    return true;
}

static bool list_shapes(cmg_records *records, tile_rows tile, cmg_error *error) {
    cmg_near *lists = &records->lists;
    if (!order_records(records, CMG_SHAPE_RECORDS, error))
        return false;
    size_t count = records->place_count;
    size_t most = lists->shape_total + (size_t)tile.count * count + 1;
    if (!cmg_reserve(&lists->shape_normals, &records->normal_capacity, most,
                     sizeof *lists->shape_normals, error) ||
        !cmg_reserve(&lists->shapes, &records->shape_capacity, most, sizeof *lists->shapes,
                     error) ||
        !cmg_reserve(&lists->shape_gaps, &records->gap_capacity, most, sizeof(float), error))
        return false;
    for (uint32_t left = tile.live; left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        size_t next = lists->shape_total;
        for (size_t i = 0; i < count; i++) {
            const cmg_record *found = records->places[i].record;
            lists->shapes[next] = (cmg_shape_pair){found->parts[0], found->parts[1]};
            lists->shape_gaps[next] = found->gap[lane];
            for (int k = 0; k < 3; k++)
                lists->shape_normals[next][k] = found->has_normal ? found[1 + k].gap[lane] : 0;
            next += found->lanes >> lane & 1;
        }
        lists->shape_count[tile.first + (size_t)lane] = (int32_t)(next - lists->shape_total);
        lists->shape_total = next;
    }
    return true;
}

static bool list_candidates(cmg_records *records, tile_rows tile, cmg_error *error) {
    cmg_near *lists = &records->lists;
    size_t count = records->of[CMG_CANDIDATE_RECORDS].count;
    if (!order_records(records, CMG_CANDIDATE_RECORDS, error) ||
        !cmg_reserve(&lists->candidates, &records->candidate_capacity,
                     lists->candidate_total + (size_t)tile.count * count + 1,
                     sizeof *lists->candidates, error))
        return false;
    for (uint32_t left = tile.live; left; left &= left - 1) {
        for (size_t i = 0; i < count; i++) {
            const cmg_record *found = records->places[i].record;
            lists->candidates[lists->candidate_total] =
                (cmg_shape_pair){found->parts[0], found->parts[1]};
            lists->candidate_total += found->lanes >> __builtin_ctz(left) & 1;
        }
    }
    return true;
}

static void sum_up_rows(cmg_records *records, tile_rows tile) {
    const cmg_record_list *pairs = &records->of[CMG_PAIR_RECORDS];
    const cmg_record_list *counts = &records->of[CMG_COUNT_RECORDS];
    uint32_t too_deep = 0;
    for (size_t i = 0; i < pairs->count; i++)
        too_deep |= pairs->items[i].too_deep;
    int32_t *candidates = records->lists.candidate_count + tile.first;
    for (size_t i = 0; i < counts->count; i++)
        for (int lane = 0; lane < tile.count; lane++)
            candidates[lane] += counts->items[i].value[lane];
    for (int lane = 0; lane < tile.count; lane++) {
        uint8_t *status = &records->lists.status[tile.first + (size_t)lane];
        *status = too_deep >> lane & 1 ? CMG_ROW_TOO_DEEP : 0;
        if (!(tile.live >> lane & 1)) {
            *status = CMG_ROW_INVALID;
            candidates[lane] = 0;
        }
    }
}

bool cmg_list_records(cmg_records *records, int rows, uint32_t live, unsigned wanted,
                      cmg_error *error) {
    tile_rows tile = {records->rows, rows, live};
    records->rows += (size_t)rows;
    sum_up_rows(records, tile);
    return (!(wanted & CMG_NEAR_PAIRS) || list_pairs(records, tile, error)) &&
           (!(wanted & CMG_NEAR_TEMPLATES) || list_templates(records, tile, error)) &&
           (!(wanted & CMG_NEAR_SHAPES) || list_shapes(records, tile, error)) &&
           (!(wanted & CMG_NEAR_CANDIDATES) || list_candidates(records, tile, error));
}
