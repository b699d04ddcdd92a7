#include "pipeline/commands/broadphase/broadphase_search.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "pipeline/terminal/messages.h"

/* A block is as many frames as hold about so many shapes. */
enum { BLOCK_SHAPES = 1 << 15, FIRST_PAIRS_PER_SHAPE = 4 };

/* One thread's memory. */
typedef struct {
    cmg_broadphase *broadphase;
    float *lower, *upper;
    int64_t *counts;
    int32_t *pairs;
    size_t pair_capacity;
} searcher;

static bool reserve_pairs(searcher *self, int64_t count, cmg_error *error) {
    return cmg_reserve(&self->pairs, &self->pair_capacity, (size_t)count, 2 * sizeof *self->pairs,
                       error);
}

static bool start_searcher(searcher *self, const cmg_frame_search *search, int64_t block_frames,
                           cmg_error *error) {
    const cmg_box_file *boxes = search->boxes;
    cmg_broadphase_setup setup = {boxes->shape_count, boxes->world, boxes->flags, search->method,
                                  search->isa};
    int64_t shapes = block_frames * boxes->shape_count;
    self->broadphase = cmg_broadphase_prepare(&setup, error);
    self->lower = cmg_allocate((size_t)shapes, 3 * sizeof(float), error);
    self->upper = cmg_allocate((size_t)shapes, 3 * sizeof(float), error);
    self->counts = cmg_allocate((size_t)block_frames, sizeof *self->counts, error);
    return self->broadphase && self->lower && self->upper && self->counts &&
           reserve_pairs(self, FIRST_PAIRS_PER_SHAPE * shapes, error);
}

static void free_searcher(searcher *self) {
    cmg_broadphase_free(self->broadphase);
    free(self->lower);
    free(self->upper);
    free(self->counts);
    free(self->pairs);
}

/* Puts a frame's pairs after the `used` ones, making room if need be. Returns their number or -1.
 */
static int64_t search_frame(searcher *self, const cmg_bounds *bounds, int64_t used,
                            cmg_error *error) {
    for (;;) {
        int64_t room = (int64_t)self->pair_capacity - used;
        int64_t count =
            cmg_broadphase_launch(self->broadphase, bounds, self->pairs + 2 * used, room, error);
        if (count <= room)
            return count;
        if (!reserve_pairs(self, used + count, error))
            return -1;
    }
}

static bool search_block(searcher *self, const cmg_box_file *boxes, int64_t first, int64_t count,
                         cmg_error *error) {
    if (!cmg_box_file_read(boxes, first, count, self->lower, self->upper, error))
        return false;
    int64_t used = 0;
    for (int64_t frame = 0; frame < count; frame++) {
        int64_t start = 3 * frame * boxes->shape_count;
        cmg_bounds bounds = {boxes->shape_count, self->lower + start, self->upper + start,
                             boxes->cutoff, boxes->group};
        self->counts[frame] = search_frame(self, &bounds, used, error);
        if (self->counts[frame] < 0)
            return false;
        used += self->counts[frame];
    }
    return true;
}

bool cmg_search_frames(const cmg_frame_search *search, cmg_pair_spool *spool, cmg_error *error) {
    const cmg_box_file *boxes = search->boxes;
    int64_t step = 1 + BLOCK_SHAPES / ((int64_t)boxes->shape_count + 1), end = search->end_frame;
    cmg_progress progress = cmg_progress_start("frames", boxes->frame_count, 0);
    atomic_bool failed = false;
#pragma omp parallel num_threads(search->threads)
    {
        searcher self = {0};
        cmg_error mine;
        bool ok = true;
#pragma omp for ordered schedule(dynamic)
        for (int64_t first = search->first_frame; first < end; first += step) {
            int64_t count = end - first < step ? end - first : step;
            ok = ok && !failed && (self.broadphase || start_searcher(&self, search, step, &mine)) &&
                 search_block(&self, boxes, first, count, &mine);
#pragma omp ordered
            if (!failed) {
                failed = !ok || !cmg_pair_spool_add(spool, self.pairs, self.counts, count, &mine);
                if (failed)
                    *error = mine;
                /* Ranks have equal shares, so this one's progress stands for all. */
                double done = (double)spool->frame_count / (double)(end - search->first_frame);
                cmg_progress_show(&progress, (int64_t)(done * (double)boxes->frame_count));
            }
        }
        free_searcher(&self);
    }
    cmg_progress_end();
    return !failed;
}
