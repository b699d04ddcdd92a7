/* Touches as one list, for callers that hold all of an episode's poses. */
#include <stdlib.h>

#include "core/near/near.h"
#include "core/row_pose.h"
#include "core/touch/touch.h"

enum { RUN_ROWS = 1024 };

static cmg_touch touch_at(const cmg_catalog *catalog, const cmg_touches *found, size_t index,
                          cmg_shape_pair shapes) {
    const float *point = found->point[index], *normal = found->normal[index];
    int a = catalog->shapes[shapes.a].body, b = catalog->shapes[shapes.b].body;
    return (cmg_touch){.pair = catalog->sparse ? -1 : cmg_find_pair(catalog, a, b),
                       .shape = {shapes.a, shapes.b},
                       .point = {point[0], point[1], point[2]},
                       .normal = {normal[0], normal[1], normal[2]},
                       .slip = found->slip[index],
                       .mode = found->mode[index]};
}

/* Adds rows `first` up to `end` of a run that starts at the episode's row `start`. */
static bool add_run(const cmg_catalog *catalog, const cmg_touch_rows *run, const cmg_near *near,
                    size_t start, size_t first, size_t end, cmg_touch_list *list,
                    cmg_error *error) {
    size_t most = near->shape_total, skipped = first ? (size_t)near->shape_count[0] : 0;
    cmg_touches found = {cmg_allocate(most, sizeof *found.point, error),
                         cmg_allocate(most, sizeof *found.normal, error),
                         cmg_allocate(most, sizeof *found.slip, error),
                         cmg_allocate(most, sizeof *found.mode, error)};
    bool ok =
        found.point && found.normal && found.slip && found.mode &&
        cmg_reserve(&list->items, &list->capacity, list->count + most, sizeof *list->items, error);
    if (ok)
        cmg_find_touches(catalog, run, first, end, &found);
    for (size_t row = first, index = 0; ok && row < end; row++) {
        for (int32_t i = 0; i < near->shape_count[row]; i++, index++) {
            cmg_touch *touch = &list->items[list->count++];
            *touch = touch_at(catalog, &found, index, near->shapes[skipped + index]);
            touch->row = (int64_t)(start + row);
            touch->gap = near->shape_gaps[skipped + index];
        }
    }
    free(found.point);
    free(found.normal);
    free(found.slip);
    free(found.mode);
    return ok;
}

bool cmg_list_touches(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                      const cmg_timing *timing, cmg_touch_list *list, cmg_error *error) {
    cmg_near_scratch *scratch = cmg_near_scratch_new(error);
    bool ok = scratch != NULL;
    for (size_t row = 0; ok && row < rows; row += RUN_ROWS) {
        size_t end = rows - row > RUN_ROWS ? row + RUN_ROWS : rows;
        size_t start = row > 0 && row + 1 == rows ? row - 1 : row;
        size_t count = end + (end < rows) - start;
        cmg_poses some = cmg_poses_from(poses, start);
        cmg_near near;
        ok = cmg_label_near(catalog, &some, count, CMG_NEAR_SHAPES, scratch, &near, error) &&
             add_run(catalog,
                     &(cmg_touch_rows){.poses = &some,
                                       .count = count,
                                       .status = near.status,
                                       .pair_count = near.shape_count,
                                       .shapes = near.shapes,
                                       .time = timing->time ? timing->time + start : NULL,
                                       .rate = timing->rate,
                                       .slip_limit = timing->slip_limit,
                                       .gaps = near.shape_gaps,
                                       .normals = near.shape_normals},
                     &near, start, row - start, end - start, list, error);
    }
    cmg_near_scratch_free(scratch);
    return ok;
}

void cmg_touch_list_free(cmg_touch_list *list) {
    free(list->items);
    *list = (cmg_touch_list){0};
}
