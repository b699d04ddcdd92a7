#include "io/poses/plan.h"

#include <stdlib.h>
#include <string.h>

const char *cmg_relative_name(const char *path) {
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

/* A NULL path takes the open slot. Returns the slot, or -1. */
static int take_slot(cmg_pose_plan *plan, const char *path, int64_t first, int64_t count,
                     cmg_error *error) {
    const char *name = path ? cmg_relative_name(path) : "";
    int slot = (int)cmg_strings_find(&plan->slots, name);
    /* The first column of states may be the time. */
    cmg_column_range wanted = {strcmp(cmg_last_part(name), "states") == 0 ? 0 : first,
                               first + count - 1};
    if (slot < 0) {
        slot = (int)plan->slots.count;
        if (!cmg_reserve(&plan->used, &plan->used_capacity, (size_t)slot + 1, sizeof wanted,
                         error) ||
            !cmg_strings_copy(&plan->slots, name, error))
            return -1;
        plan->used[slot] = wanted;
    }
    cmg_column_range *used = &plan->used[slot];
    used->first = wanted.first < used->first ? wanted.first : used->first;
    used->last = wanted.last > used->last ? wanted.last : used->last;
    plan->open_slot = path ? plan->open_slot : slot;
    return slot;
}

static bool add_source(cmg_pose_plan *plan, const cmg_pose_source *source, cmg_error *error) {
    if (!cmg_reserve(&plan->sources, &plan->source_capacity, plan->source_count + 1, sizeof *source,
                     error))
        return false;
    plan->sources[plan->source_count++] = *source;
    return true;
}

static bool add_pose(cmg_pose_plan *plan, cmg_pose_source source, cmg_error *error) {
    const cmg_source *place = source.place;
    if (place->form == CMG_SOURCE_COLUMNS) {
        source.kind = &CMG_COLUMNS_SOURCE;
        source.slot = take_slot(plan, place->dataset, place->column, CMG_POSE_VALUES, error);
        source.quaternion_slot = source.slot;
    } else if (place->form == CMG_SOURCE_MATRIX) {
        source.kind = &CMG_MATRIX_SOURCE;
        source.slot = take_slot(plan, place->dataset, 0, 16, error);
    } else {
        source.kind = &CMG_SPLIT_SOURCE;
        source.slot = take_slot(plan, place->dataset, 3 * (int64_t)place->pose_index, 3, error);
        if (place->orientation) {
            source.orientation_slot = source.quaternion_slot =
                take_slot(plan, place->orientation, 4 * (int64_t)place->pose_index, 4, error);
            if (source.orientation_slot < 0)
                return false;
        }
    }
    return source.slot >= 0 && add_source(plan, &source, error);
}

static bool add_usual(cmg_pose_plan *plan, const char *dataset, const char *const *names,
                      cmg_error *error) {
    if (plan->usual.count > 0)
        return true;
    if (dataset)
        return cmg_strings_copy(&plan->usual, cmg_relative_name(dataset), error);
    while (*names)
        if (!cmg_strings_copy(&plan->usual, *names++, error))
            return false;
    return true;
}

static bool add_list(cmg_pose_plan *plan, cmg_pose_source source, const char *dataset,
                     cmg_error *error) {
    const char *names[] = {"pose", "poses", source.binding->takes_step_qpos ? "qpos" : NULL, NULL};
    source.kind = &CMG_POSE_LIST_SOURCE;
    source.slot = source.quaternion_slot = take_slot(plan, NULL, 0, INT64_MAX, error);
    return source.slot >= 0 && add_usual(plan, dataset, names, error) &&
           add_source(plan, &source, error);
}

static const char *placed_name(const cmg_binding *binding, int index) {
    const cmg_tree *tree = binding->tree;
    for (int link = 0; link < tree->link_count; link++)
        if (tree->links[link].place_column == binding->position_count + CMG_POSE_VALUES * index)
            return tree->links[link].name;
    return binding->model;
}

static bool add_tree(cmg_pose_plan *plan, cmg_pose_source source, const char *dataset,
                     cmg_error *error) {
    static const char *const names[] = {"states", "qpos", NULL};
    const cmg_binding *binding = source.binding;
    cmg_pose_source placed = source;
    source.kind = &CMG_JOINTS_SOURCE;
    source.name = binding ? binding->model : NULL;
    /* A tree without joints needs rows only if nothing else has any. */
    bool needs_slot = !binding || binding->position_count > 0 || binding->placed_count == 0;
    if (needs_slot && binding && binding->dataset)
        source.slot =
            take_slot(plan, binding->dataset, binding->column, binding->position_count, error);
    else if (needs_slot && add_usual(plan, dataset, names, error))
        source.slot =
            take_slot(plan, NULL, 0, binding ? 1 + binding->position_count : INT64_MAX, error);
    bool ok = (!needs_slot || source.slot >= 0) && add_source(plan, &source, error);
    placed.is_placed = true;
    for (int i = 0; ok && binding && i < binding->placed_count; i++) {
        placed.place = &binding->placed[i];
        placed.name = placed_name(binding, i);
        ok = add_pose(plan, placed, error);
    }
    return ok;
}

bool cmg_plan_poses(const cmg_loaded_scene *loaded, const char *dataset, cmg_pose_plan *plan,
                    cmg_error *error) {
    *plan = (cmg_pose_plan){.open_slot = -1};
    cmg_pose_source source = {.slot = -1, .orientation_slot = -1, .quaternion_slot = -1};
    if (!loaded)
        return add_tree(plan, source, dataset, error);
    source.scene = loaded->scene;
    bool ok = true;
    for (int i = 0; ok && i < loaded->binding_count; i++) {
        const cmg_binding *binding = source.binding = &loaded->bindings[i];
        bool is_body = binding->kind == CMG_BINDING_BODY;
        source.place = is_body ? &binding->source : NULL;
        source.name = is_body ? loaded->scene->bodies[binding->body].name : NULL;
        if (is_body)
            ok = add_pose(plan, source, error);
        else if (binding->kind == CMG_BINDING_TREE)
            ok = add_tree(plan, source, dataset, error);
        else
            ok = add_list(plan, source, dataset, error);
    }
    return ok &&
           (!dataset || plan->open_slot >= 0 ||
            cmg_fail(error, "the scene names its datasets in `source` keys; leave out --dataset"));
}

void cmg_pose_plan_free(cmg_pose_plan *plan) {
    free(plan->sources);
    free(plan->used);
    cmg_strings_free(&plan->slots);
    cmg_strings_free(&plan->usual);
}

bool cmg_check_slot(const cmg_pose_plan *plan, int slot, const cmg_array *array, cmg_error *error) {
    if (array->width > CMG_MAX_ROW_VALUES)
        return cmg_fail(error,
                        "has the shape %s; the limit is %s values a row, and rows come first",
                        cmg_shape_of(array).text, cmg_count_text(CMG_MAX_ROW_VALUES).text);
    for (size_t i = 0; i < plan->source_count; i++) {
        const cmg_pose_source *source = &plan->sources[i];
        if ((source->slot == slot || source->orientation_slot == slot) &&
            !source->kind->check(source, slot, array, error))
            return false;
    }
    return true;
}

cmg_pose_source cmg_source_for(const cmg_pose_source *source, int64_t width) {
    cmg_pose_source fitted = *source;
    if (source->kind == &CMG_POSE_LIST_SOURCE && width % CMG_POSE_VALUES != 0) {
        fitted.kind = &CMG_STEP_SOURCE;
        fitted.quaternion_slot = -1;
    }
    return fitted;
}

const cmg_pose_source *cmg_open_joints(const cmg_pose_plan *plan) {
    for (size_t i = 0; plan->open_slot >= 0 && i < plan->source_count; i++)
        if (plan->sources[i].slot == plan->open_slot && plan->sources[i].kind == &CMG_JOINTS_SOURCE)
            return &plan->sources[i];
    return NULL;
}
