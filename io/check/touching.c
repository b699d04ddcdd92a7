#include "io/check/touching.h"

#include <stdlib.h>

#include "io/check/sample.h"
#include "io/hash.h"

enum { STRETCHES = 24, SCENES = 8, FEWEST_ROWS = 12, MOST_ROWS = 2048, WORK = 400000 };

typedef struct {
    cmg_touching *touching;
    cmg_near_scratch *scratch;
    cmg_formations ids; /* of the pairs, by a digest of their bodies' names */
} counter;

static size_t affordable_rows(const cmg_scene *scene) {
    double cost = scene->shape_count;
    for (int i = 0; i < scene->shape_count; i++)
        cost += scene->shapes[i].vertex_count / 4.0;
    return (size_t)fmax(FEWEST_ROWS, fmin(MOST_ROWS, WORK / cost));
}

static bool count_pair(counter *counts, const cmg_scene *scene, const cmg_near_pair *pair,
                       cmg_error *error) {
    cmg_touching *touching = counts->touching;
    const char *a = scene->bodies[pair->a].name, *b = scene->bodies[pair->b].name;
    cmg_digest key = {0};
    cmg_digest_add_text(&key, a);
    cmg_digest_add_text(&key, b);
    int32_t id = cmg_formations_add(&counts->ids, key.words, 1, error);
    if (id < 0)
        return false;
    if ((size_t)id == touching->pairs.count) {
        if (!cmg_reserve(&touching->of, &touching->capacity, (size_t)id + 1, sizeof *touching->of,
                         error) ||
            !cmg_strings_add(&touching->pairs, error, "%s-%s", a, b))
            return false;
        touching->of[id] = (cmg_touching_gaps){0};
    }
    cmg_touching_gaps *of = &touching->of[id];
    if (!cmg_reserve(&of->gaps, &of->capacity, of->count + 1, sizeof *of->gaps, error))
        return false;
    of->gaps[of->count++] = pair->gap;
    return true;
}

/* A pair that overlaps beyond epsilon_pen counts here, as that is what a wrong scene looks like. */
static bool count_rows(void *context, const cmg_sampled_rows *rows,
                       const cmg_quaternion_order *orders, cmg_error *error) {
    (void)orders;
    counter *counts = context;
    const cmg_scene *scene = rows->catalog->scene;
    cmg_poses poses = {rows->poses, CMG_FLOAT64, 7 * (size_t)scene->body_count, rows->columns};
    cmg_near near;
    bool ok = cmg_label_near(rows->catalog, &poses, rows->rows, CMG_NEAR_PAIRS, counts->scratch,
                             &near, error);
    for (size_t i = 0; ok && i < near.pair_total; i++)
        if (near.pairs[i].gap < rows->catalog->epsilon_on)
            ok = count_pair(counts, scene, &near.pairs[i], error);
    return ok;
}

bool cmg_sample_touching(cmg_dataset *dataset, cmg_touching *touching, cmg_error *error) {
    *touching = (cmg_touching){0};
    counter counts = {.touching = touching, .scratch = cmg_near_scratch_new(error)};
    cmg_sample sample = {.count = dataset->row_count,
                         .most_rows = affordable_rows(dataset->catalog->scene),
                         .stretches = STRETCHES,
                         .most_scenes = SCENES,
                         .take = count_rows,
                         .context = &counts};
    bool ok = counts.scratch && cmg_formations_init(&counts.ids, 8 * sizeof(cmg_digest), error) &&
              cmg_draw_sample(dataset, &sample, error);
    touching->rows = sample.rows;
    touching->invalid_rows = sample.invalid_rows;
    if (counts.scratch)
        cmg_near_scratch_free(counts.scratch);
    cmg_formations_free(&counts.ids);
    return ok;
}

void cmg_touching_free(cmg_touching *touching) {
    for (size_t i = 0; i < touching->pairs.count; i++)
        free(touching->of[i].gaps);
    free(touching->of);
    cmg_strings_free(&touching->pairs);
}
