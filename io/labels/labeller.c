#include "io/labels/labeller.h"

#include <stdlib.h>
#include <string.h>

#include "core/near/near.h"
#include "core/row_pose.h"
#include "core/touch/touch.h"
#include "io/labels/catalog_ids.h"

struct cmg_labeller {
    cmg_reader *reader;
    cmg_scratch *scratch; /* of a dense run */
    cmg_near_scratch *near_scratch;
    cmg_catalog_ids ids;
    cmg_run run;
    int64_t run_start;
    int32_t *spare; /* a row's templates, or a run's counts */
    size_t spare_capacity;
};

cmg_labeller *cmg_labeller_new(cmg_dataset *dataset, cmg_error *error) {
    cmg_labeller *labeller = cmg_allocate(1, sizeof *labeller, error);
    if (!labeller)
        return NULL;
    labeller->reader = cmg_reader_new(dataset, error);
    labeller->near_scratch = cmg_near_scratch_new(error);
    labeller->scratch = dataset->sparse ? NULL : cmg_scratch_new(dataset->catalog, error);
    if (labeller->reader && labeller->near_scratch && (dataset->sparse || labeller->scratch))
        return labeller;
    cmg_labeller_free(labeller);
    return NULL;
}

void cmg_labeller_free(cmg_labeller *labeller) {
    if (!labeller)
        return;
    cmg_reader_free(labeller->reader);
    if (labeller->scratch)
        cmg_scratch_free(labeller->scratch);
    cmg_near_scratch_free(labeller->near_scratch);
    cmg_catalog_ids_free(&labeller->ids);
    free(labeller->spare);
    free(labeller);
}

static void add_dense(const cmg_labeller *labeller, cmg_block *block) {
    const cmg_run *run = &labeller->run;
    const cmg_catalog *catalog = run->catalog;
    cmg_stored_rows *to = &block->rows;
    cmg_poses poses = cmg_poses_from(&run->poses, run->before);
    size_t at = to->rows, first = at * (size_t)catalog->template_count;
    cmg_labels labels = {to->gap + first, to->band + first, to->status + at,
                         to->candidate_count + at};
    cmg_label_rows(catalog, &poses, run->rows, labeller->scratch, &labels);
    if (block->header->has[CMG_CONTACT])
        cmg_find_contacts(catalog, &poses, run->rows, labels.gap,
                          to->contact + at * (size_t)catalog->pair_count);
}

/* The entries of a list that belong to the row before the run. */
static size_t skipped(const cmg_run *run, const int32_t *counts) {
    return run->before ? (size_t)counts[0] : 0;
}

/* Makes room for the run's entries of a list, and gives the first one's place and their number. */
static bool extend(cmg_block *block, cmg_list list, const cmg_run *run, const int32_t *counts,
                   size_t *first, size_t *count, cmg_error *error) {
    if (!cmg_block_extend(block, list, counts, run->rows, error))
        return false;
    const int64_t *offsets = cmg_stored_offsets(&block->rows, list) + block->rows.rows;
    *first = (size_t)offsets[0];
    *count = (size_t)offsets[run->rows] - *first;
    return true;
}

static bool add_near_pairs(cmg_labeller *labeller, const cmg_near *near, cmg_block *block,
                           cmg_error *error) {
    const cmg_run *run = &labeller->run;
    const bool *has = block->header->has;
    cmg_stored_rows *to = &block->rows;
    size_t at, count;
    if (!extend(block, CMG_LIST_NEAR, run, near->pair_count + run->before, &at, &count, error))
        return false;
    const cmg_near_pair *pair = near->pairs + skipped(run, near->pair_count);
    for (; count > 0; count--, at++, pair++) {
        int32_t key[] = {cmg_pair_id(&labeller->ids, pair->a, pair->b, error), pair->contact};
        to->near_pair[at] = key[0];
        if (has[CMG_NEAR_GAP])
            to->near_gap[at] = pair->gap;
        if (has[CMG_NEAR_CONTACT])
            to->near_contact[at] =
                key[1] < 0 ? -1 : cmg_names_add(&block->names, CMG_KIND_CONTACT, key, 2, error);
        if (key[0] < 0 || (has[CMG_NEAR_CONTACT] && key[1] >= 0 && to->near_contact[at] < 0))
            return false;
    }
    return true;
}

static int32_t formation_of(cmg_labeller *labeller, const cmg_near_template *templates,
                            size_t count, cmg_block *block, cmg_error *error) {
    if (!cmg_reserve(&labeller->spare, &labeller->spare_capacity, count + 1, sizeof(int32_t),
                     error))
        return -1;
    for (size_t i = 0; i < count; i++) {
        labeller->spare[i] = cmg_template_id(&labeller->ids, &templates[i], error);
        if (labeller->spare[i] < 0)
            return -1;
    }
    return cmg_names_add_formation(&block->names, labeller->spare, count, error);
}

/* Most rows have the templates of the row before. */
static bool add_formations(cmg_labeller *labeller, const cmg_near *near, cmg_block *block,
                           cmg_error *error) {
    const cmg_run *run = &labeller->run;
    const cmg_near_template *templates = near->templates + skipped(run, near->template_count);
    int32_t id = -1;
    for (size_t row = 0, previous = 0; row < run->rows; row++, templates += previous) {
        size_t count = (size_t)near->template_count[run->before + row];
        bool is_same =
            id >= 0 && count == previous &&
            (count == 0 || memcmp(templates - count, templates, count * sizeof *templates) == 0);
        bool is_valid = !(near->status[run->before + row] & CMG_ROW_INVALID);
        if (!is_valid || !is_same)
            id = is_valid ? formation_of(labeller, templates, count, block, error) : -1;
        if (is_valid && id < 0)
            return false;
        block->rows.formation[block->rows.rows + row] = id;
        previous = count;
    }
    return true;
}

static bool add_sparse(cmg_labeller *labeller, const cmg_near *near, cmg_block *block,
                       cmg_error *error) {
    const cmg_run *run = &labeller->run;
    cmg_stored_rows *to = &block->rows;
    memcpy(to->status + to->rows, near->status + run->before, run->rows);
    memcpy(to->candidate_count + to->rows, near->candidate_count + run->before,
           run->rows * sizeof(int32_t));
    return add_near_pairs(labeller, near, block, error) &&
           add_formations(labeller, near, block, error);
}

static bool name_shapes(cmg_labeller *labeller, const cmg_shape_pair *pairs, size_t count,
                        int32_t *ids, cmg_error *error) {
    for (size_t i = 0; i < count; i++) {
        ids[2 * i] = cmg_shape_id(&labeller->ids, pairs[i].a, error);
        ids[2 * i + 1] = cmg_shape_id(&labeller->ids, pairs[i].b, error);
        if (ids[2 * i] < 0 || ids[2 * i + 1] < 0)
            return false;
    }
    return true;
}

static bool add_candidates(cmg_labeller *labeller, const cmg_near *near, cmg_block *block,
                           cmg_error *error) {
    const cmg_run *run = &labeller->run;
    size_t at, count;
    return extend(block, CMG_LIST_CANDIDATES, run, near->candidate_count + run->before, &at, &count,
                  error) &&
           name_shapes(labeller, near->candidates + skipped(run, near->candidate_count), count,
                       block->rows.candidate_pair + 2 * at, error);
}

/* Most touches are in the same place in the row before, which has their ids. */
static bool name_touches(cmg_labeller *labeller, const cmg_shape_pair *pairs, const int32_t *counts,
                         int32_t *shape_ids, int32_t *pair_ids, cmg_error *error) {
    const cmg_catalog_shape *shapes = labeller->run.catalog->shapes;
    for (size_t row = 0, previous = 0; row < labeller->run.rows; row++) {
        size_t count = (size_t)counts[row];
        for (size_t i = 0; i < count; i++, pairs++, shape_ids += 2, pair_ids++) {
            if (i < previous && memcmp(pairs - previous, pairs, sizeof *pairs) == 0) {
                memcpy(shape_ids, shape_ids - 2 * previous, sizeof(int32_t[2]));
                *pair_ids = *(pair_ids - previous);
                continue;
            }
            if (!name_shapes(labeller, pairs, 1, shape_ids, error))
                return false;
            *pair_ids =
                cmg_pair_id(&labeller->ids, shapes[pairs->a].body, shapes[pairs->b].body, error);
            if (*pair_ids < 0)
                return false;
        }
        previous = count;
    }
    return true;
}

static bool add_touches(cmg_labeller *labeller, const cmg_near *near, cmg_block *block,
                        cmg_error *error) {
    const cmg_run *run = &labeller->run;
    const int32_t *counts = near->shape_count + run->before;
    cmg_stored_rows *to = &block->rows;
    size_t at, count, skip = skipped(run, near->shape_count);
    if (!extend(block, CMG_LIST_TOUCHES, run, counts, &at, &count, error))
        return false;
    if (count == 0)
        return true;
    if (!name_touches(labeller, near->shapes + skip, counts, to->touch_shape + 2 * at,
                      to->touch_pair + at, error))
        return false;
    memcpy(to->touch_gap + at, near->shape_gaps + skip, count * sizeof(float));
    cmg_touch_rows rows = {&run->poses,      run->before + run->rows + run->after,
                           near->status,     near->shape_count,
                           near->shapes,     run->time,
                           run->rate,        block->header->slip,
                           near->shape_gaps, near->shape_normals};
    cmg_touches touches = {(float(*)[3])to->touch_point + at, (float(*)[3])to->touch_normal + at,
                           to->touch_slip + at, to->touch_mode + at};
    cmg_find_touches(run->catalog, &rows, run->before, run->before + run->rows, &touches);
    return true;
}

static bool add_heights(cmg_labeller *labeller, cmg_block *block, cmg_error *error) {
    const cmg_run *run = &labeller->run;
    const cmg_scene *scene = run->catalog->scene;
    cmg_stored_rows *to = &block->rows;
    int32_t loose = 0;
    for (int body = 0; body < scene->body_count; body++)
        loose += scene->bodies[body].loose;
    if (!cmg_reserve(&labeller->spare, &labeller->spare_capacity, run->rows, sizeof(int32_t),
                     error))
        return false;
    for (size_t row = 0; row < run->rows; row++)
        labeller->spare[row] = to->status[to->rows + row] & CMG_ROW_INVALID ? 0 : loose;
    size_t first, count;
    if (!extend(block, CMG_LIST_HEIGHTS, run, labeller->spare, &first, &count, error))
        return false;
    for (int body = 0, index = 0; count > 0 && body < scene->body_count; body++) {
        if (!scene->bodies[body].loose)
            continue;
        int32_t id = cmg_body_id(&labeller->ids, body, error);
        if (id < 0)
            return false;
        for (size_t row = 0, at = first + (size_t)index++; row < run->rows;
             at += (size_t)labeller->spare[row++]) {
            if (labeller->spare[row] == 0)
                continue;
            to->height_body[at] = id;
            to->height[at] =
                (float)cmg_row_height(run->catalog, &run->poses, run->before + row, body);
        }
    }
    return true;
}

static bool add_lists(cmg_labeller *labeller, cmg_block *block, cmg_error *error) {
    const cmg_label_header *header = block->header;
    const cmg_run *run = &labeller->run;
    bool touches = header->has[CMG_TOUCH_PAIR], candidates = header->has[CMG_CANDIDATE_PAIR];
    unsigned wanted =
        (header->sparse ? CMG_NEAR_PAIRS | CMG_NEAR_TEMPLATES | CMG_NEAR_CANDIDATE_COUNT : 0) |
        (header->has[CMG_NEAR_CONTACT] ? CMG_NEAR_CONTACTS : 0) | (touches ? CMG_NEAR_SHAPES : 0) |
        (candidates ? CMG_NEAR_CANDIDATES : 0);
    cmg_near near;
    return cmg_catalog_ids_start(&labeller->ids, run->catalog, run->scene, block, error) &&
           cmg_label_near(run->catalog, &run->poses, run->before + run->rows + run->after, wanted,
                          labeller->near_scratch, &near, error) &&
           (!header->sparse || add_sparse(labeller, &near, block, error)) &&
           (!candidates || add_candidates(labeller, &near, block, error)) &&
           (!touches ||
            (add_touches(labeller, &near, block, error) && add_heights(labeller, block, error)));
}

static bool read_run(cmg_labeller *labeller, int64_t row, size_t limit, bool around,
                     cmg_error *error) {
    labeller->run_start = row;
    if ((around ? cmg_reader_read_around : cmg_reader_read)(labeller->reader, row, limit,
                                                            &labeller->run, error))
        return true;
    labeller->run.rows = 0;
    return false;
}

bool cmg_label_into(cmg_labeller *labeller, int64_t row, size_t limit, cmg_block *block,
                    cmg_error *error) {
    const cmg_label_header *header = block->header;
    const cmg_run *run = &labeller->run;
    if (!read_run(labeller, row, limit, header->has[CMG_TOUCH_PAIR], error) ||
        !cmg_block_reserve(block, run->rows, error))
        return false;
    if (!header->sparse)
        add_dense(labeller, block);
    if (cmg_has_lists(header) && !add_lists(labeller, block, error))
        return false;
    /* The scan may have counted on times in states that turn out to have none. */
    for (size_t i = 0; header->has[CMG_TIME] && i < run->rows; i++)
        block->rows.time[block->rows.rows + i] =
            run->time ? run->time[run->before + i] : (double)(run->row + (int64_t)i) / run->rate;
    block->rows.rows += run->rows;
    return true;
}

const cmg_run *cmg_labeller_seek(cmg_labeller *labeller, int64_t row, size_t *index,
                                 cmg_error *error) {
    bool holds =
        row >= labeller->run_start && row < labeller->run_start + (int64_t)labeller->run.rows;
    if (!holds && !read_run(labeller, row, 1, false, error))
        return NULL;
    *index = labeller->run.before + (size_t)(row - labeller->run_start);
    return &labeller->run;
}
