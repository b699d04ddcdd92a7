#include "core/kernels/plan.h"

#include <math.h>
#include <stdlib.h>

#include "core/convex/hull.h"

/* The promised accuracy of a gap, for shapes that reach up to a metre from their centres. */
static const double TOLERANCE = 2e-6, CONVEX_TOLERANCE = 1e-5;

static bool is_identity(const cmg_pose *pose) {
    for (int axis = 0; axis < 3; axis++)
        if (pose->position[axis] != 0 || pose->quaternion[1 + axis] != 0)
            return false;
    return true;
}

static cmg_shape_plan plan_shape(const cmg_catalog *catalog, int index) {
    const cmg_shape *shape = &catalog->scene->shapes[index];
    cmg_shape_plan plan = {.type = shape->type,
                           .first_feature = catalog->shapes[index].feature,
                           .features = catalog->shapes[index].split ? CMG_FACE_COUNT : 1,
                           .radius = (float)shape->radius,
                           .half_length = (float)shape->half_length,
                           .cutoff = catalog->shapes[index].cutoff,
                           .core = cmg_shape_core(shape, catalog->shapes[index].hull),
                           .core_radius = cmg_core_radius(shape)};
    double scale = 1;
    cmg_pose centre = CMG_IDENTITY_POSE;
    for (int axis = 0; axis < 3; axis++) {
        double half = plan.core.half.at[axis] + plan.core_radius;
        centre.position[axis] = plan.core.hull ? plan.core.hull->centre.at[axis] : 0;
        plan.half[axis] = (float)half;
        scale = fmax(scale, half);
    }
    cmg_pose offset = cmg_compose_poses(&shape->offset, &centre);
    plan.offset = cmg_pose_frame(&offset);
    plan.shifted = shape->type == CMG_PLANE || !is_identity(&offset);
    bool iterated = plan.core.kind != CMG_CORE_BOX || plan.core.hull;
    plan.tolerance = (float)(scale * (iterated ? CONVEX_TOLERANCE : TOLERANCE));
    return plan;
}

static void fill_plan(const cmg_catalog *catalog, cmg_tile_plan *plan) {
    for (int i = 0; i < catalog->scene->shape_count; i++) {
        plan->shapes[i] = plan_shape(catalog, i);
        plan->shapes[i].paired = catalog->sparse && catalog->scene->shapes[i].collide &&
                                 cmg_may_be_paired(&catalog->rule, catalog->shapes[i].body);
    }
    for (int i = 0; i < catalog->shape_pair_count; i++) {
        plan->shapes[catalog->shape_pairs[i].a].paired = true;
        plan->shapes[catalog->shape_pairs[i].b].paired = true;
    }
    for (int i = 0; i < catalog->scene->shape_count; i++) {
        const cmg_shape_plan *shape = &plan->shapes[i];
        cmg_body_plan *body = &plan->bodies[catalog->shapes[i].body];
        const int *first_shape = &catalog->scene->first_shape[catalog->shapes[i].body];
        if (!shape->paired)
            continue;
        body->paired = true;

        body->simple = !shape->shifted && first_shape[1] - first_shape[0] == 1;
        body->cutoff = fmaxf(body->cutoff, shape->cutoff);
        body->tolerance = fmaxf(body->tolerance, shape->tolerance);
    }
    plan->band_start = cmg_round_up(-catalog->epsilon_pen);
    plan->too_deep = cmg_round_up(-cmg_too_deep(catalog->epsilon_pen));
    plan->band_end = cmg_round_up(catalog->epsilon_on);
}

static cmg_tree_node leaf_of(const cmg_shape_plan *shape, int index) {
    cmg_tree_node leaf = {.cutoff = shape->cutoff,
                          .tolerance = shape->tolerance,
                          .shape = index,
                          .endless = shape->type == CMG_PLANE};
    for (int k = 0; k < 3; k++) {
        double half = 0;
        for (int m = 0; m < 3; m++)
            half += fabs(shape->offset.rotation[k][m]) * shape->half[m];
        leaf.centre[k] = (float)shape->offset.origin[k];
        leaf.half[k] = (float)(shape->type == CMG_SPHERE ? shape->radius : half);
    }
    return leaf;
}

static bool plant_trees(const cmg_scene *scene, cmg_tile_plan *plan, cmg_error *error) {
    cmg_tree_node *leaves = cmg_allocate((size_t)scene->shape_count, sizeof *leaves, error);
    bool ok = leaves != NULL;
    for (int body = 0; ok && body < scene->body_count; body++) {
        int count = 0;
        for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++)
            if (plan->shapes[i].paired)
                leaves[count++] = leaf_of(&plan->shapes[i], i);
        if (count == 0)
            continue;
        plan->bodies[body].root = cmg_shape_tree_add(&plan->tree, leaves, count, error);
        plan->bodies[body].node_count = 2 * count - 1;
        ok = plan->bodies[body].root >= 0;
    }
    free(leaves);
    return ok;
}

cmg_tile_plan *cmg_tile_plan_new(const cmg_catalog *catalog, cmg_error *error) {
    cmg_tile_plan *plan = cmg_allocate(1, sizeof *plan, error);
    if (!plan)
        return NULL;
    plan->bodies = cmg_allocate((size_t)catalog->scene->body_count, sizeof *plan->bodies, error);
    plan->shapes = cmg_allocate((size_t)catalog->scene->shape_count, sizeof *plan->shapes, error);
    if (plan->bodies && plan->shapes) {
        fill_plan(catalog, plan);
        if (plant_trees(catalog->scene, plan, error))
            return plan;
    }
    cmg_tile_plan_free(plan);
    return NULL;
}

void cmg_tile_plan_free(cmg_tile_plan *plan) {
    if (!plan)
        return;
    cmg_shape_tree_free(&plan->tree);
    free(plan->bodies);
    free(plan->shapes);
    free(plan);
}
