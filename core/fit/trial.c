#include "core/fit/trial.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_ROWS = 12, MOST_ROWS = 512, BATCH_ROWS = 16 };
static const double BUDGET = 50000; /* in microseconds, like the costs below */

static bool is_judged(const cmg_body *body) {
    return body->fixed || body->weld == 0;
}

/* A shape's share of a pair's cost where the two overlap deeply. */
static double shape_cost(const cmg_shape *shape) {
    switch (shape->type) {
    case CMG_CONVEX:
        return 5 + 0.25 * shape->vertex_count;
    case CMG_CYLINDER:
    case CMG_ELLIPSOID:
    case CMG_HEIGHT_FIELD:
        return 10;
    default:
        return 0.1;
    }
}

static double cost_against(const cmg_scene *scene, int body, int other) {
    double cost = 0;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++)
        cost += shape_cost(&scene->shapes[i]);
    return cost * (scene->first_shape[other + 1] - scene->first_shape[other]);
}

static bool has_moving_body_to_judge(const cmg_scene *scene) {
    for (int body = 0; body < scene->body_count; body++)
        if (!scene->bodies[body].fixed && is_judged(&scene->bodies[body]))
            return true;
    return false;
}

/* Adds the bodies' names, two for each pair, and the cost of a row. */
static bool choose_pairs(const cmg_catalog *catalog, cmg_strings *names, double *cost,
                         cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    bool ok = true;
    for (cmg_pair_walk walk = {0}; ok && cmg_next_pair(&catalog->rule, &walk);) {
        int a = walk.pair.a, b = walk.pair.b;
        if (!is_judged(&scene->bodies[a]) || !is_judged(&scene->bodies[b]))
            continue;
        double more = cost_against(scene, a, b) + cost_against(scene, b, a);
        if (*cost + more > BUDGET / FEWEST_ROWS)
            break;
        *cost += more;
        ok = cmg_strings_copy(names, scene->bodies[a].name, error) &&
             cmg_strings_copy(names, scene->bodies[b].name, error);
    }
    return ok;
}

static bool allocate(cmg_trial *trial, cmg_error *error) {
    size_t cells = trial->capacity * trial->bodies;
    trial->poses = cmg_allocate(cells, sizeof(cmg_pose), error);
    trial->turned = cmg_allocate(cells, sizeof(cmg_pose), error);
    trial->rechosen = cmg_allocate(cells, sizeof(cmg_pose), error);
    trial->gap = cmg_allocate(trial->capacity * trial->pairs, sizeof(float), error);
    trial->touching = cmg_allocate(cells, sizeof(bool), error);
    trial->recorded = cmg_allocate(trial->bodies, sizeof(bool), error);
    trial->scratch = cmg_scratch_new(trial->catalog, error);
    trial->near = cmg_near_scratch_new(error);
    trial->template_gap =
        cmg_allocate(BATCH_ROWS * (size_t)trial->catalog->template_count, sizeof(float), error);
    trial->columns = cmg_allocate(trial->bodies, sizeof(int), error);
    return trial->poses && trial->turned && trial->rechosen && trial->gap && trial->touching &&
           trial->recorded && trial->scratch && trial->near && trial->template_gap &&
           trial->columns;
}

bool cmg_trial_init(cmg_trial *trial, const cmg_catalog *catalog, cmg_error *error) {
    *trial = (cmg_trial){.bodies = (size_t)catalog->scene->body_count};
    cmg_strings names = {0};
    double cost = 0.5 * catalog->scene->body_count;
    bool ok =
        !has_moving_body_to_judge(catalog->scene) || choose_pairs(catalog, &names, &cost, error);
    if (ok && names.count > 0) {
        cmg_options options = cmg_default_options();
        options.epsilon_on = catalog->epsilon_on;
        options.epsilon_pen = catalog->epsilon_pen;
        options.exact_pairs = (const char *const *)names.items;
        options.exact_pair_count = (int)(names.count / 2);
        trial->catalog = cmg_catalog_new(catalog->scene, &options, error);
        trial->pairs = names.count / 2;
        trial->capacity = (size_t)fmin(MOST_ROWS, BUDGET / cost);
        ok = trial->catalog && allocate(trial, error);
    }
    cmg_strings_free(&names);
    return ok;
}

void cmg_trial_free(cmg_trial *trial) {
    if (trial->scratch)
        cmg_scratch_free(trial->scratch);
    if (trial->near)
        cmg_near_scratch_free(trial->near);
    if (trial->catalog)
        cmg_catalog_free(trial->catalog);
    free(trial->poses);
    free(trial->turned);
    free(trial->rechosen);
    free(trial->gap);
    free(trial->touching);
    free(trial->recorded);
    free(trial->template_gap);
    free(trial->columns);
}

static float least_gap(const cmg_catalog_pair *pair, const float *gaps) {
    float least = INFINITY;
    for (int i = 0; i < pair->template_count; i++)
        least = fminf(least, gaps[pair->first_template + i]);
    return least;
}

void cmg_trial_measure(const cmg_trial *trial, const cmg_pose *poses, size_t rows, float *gap) {
    const cmg_catalog *catalog = trial->catalog;
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        size_t count = rows - first < BATCH_ROWS ? rows - first : BATCH_ROWS;
        cmg_poses batch = {poses + first * trial->bodies, CMG_FLOAT64, 7 * trial->bodies,
                           trial->columns};
        cmg_label_rows(catalog, &batch, count, trial->scratch,
                       &(cmg_labels){.gap = trial->template_gap});
        for (size_t row = 0; row < count; row++) {
            const float *gaps = trial->template_gap + row * (size_t)catalog->template_count;
            for (size_t pair = 0; pair < trial->pairs; pair++)
                *gap++ = least_gap(&catalog->pairs[pair], gaps);
        }
    }
}

/* A body may lie in a hand, or on something else that the trial leaves out. */
static bool mark_touching(cmg_trial *trial, const cmg_sampled_rows *rows, cmg_error *error) {
    cmg_poses poses = {rows->poses, CMG_FLOAT64, 7 * trial->bodies, rows->columns};
    cmg_near near;
    if (!cmg_label_near(rows->catalog, &poses, rows->rows, CMG_NEAR_TEMPLATES, trial->near, &near,
                        error))
        return false;
    const cmg_near_template *next = near.templates;
    for (size_t row = 0; row < rows->rows; row++) {
        bool *touching = trial->touching + (trial->rows + row) * trial->bodies;
        for (int32_t i = 0; i < near.template_count[row]; i++, next++)
            touching[next->a] = touching[next->b] = true;
    }
    return true;
}

bool cmg_trial_add(cmg_trial *trial, const cmg_sampled_rows *rows, cmg_error *error) {
    size_t at = trial->rows * trial->bodies, size = rows->rows * trial->bodies * sizeof(cmg_pose);
    memcpy(trial->poses + at, rows->poses, size);
    memcpy(trial->turned + at, rows->turned, size);
    memcpy(trial->rechosen + at, rows->rechosen, size);
    memcpy(trial->recorded, rows->recorded, trial->bodies * sizeof(bool));
    memcpy(trial->columns, rows->columns, trial->bodies * sizeof(int));
    cmg_trial_measure(trial, rows->poses, rows->rows, trial->gap + trial->rows * trial->pairs);
    if (!mark_touching(trial, rows, error))
        return false;
    trial->rows += rows->rows;
    return true;
}
