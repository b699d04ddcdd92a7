#include "io/dataset/plan.h"

#include <stdlib.h>
#include <string.h>

#include "io/scene/mjcf/mjcf.h"

bool cmg_holds_poses(const cmg_array *array, int bodies) {
    return bodies > 0 && array->width == (int64_t)bodies * CMG_POSE_VALUES &&
           (array->rank == 2 || (array->rank == 3 && array->shape[2] == CMG_POSE_VALUES));
}

bool cmg_is_step_qpos(const cmg_array *array) {
    return array->rank == 2 && array->width == CMG_STEP_QPOS_VALUES;
}

bool cmg_is_states(const char *path) {
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, "states") == 0;
}

const char *cmg_relative_name(const char *path) {
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

/* The step scene with other sizes or thresholds has the same joints. */
static bool moves_like_step(const cmg_plan *plan) {
    const cmg_scene *scene = plan->file.scene;
    return plan->moving_count == 2 && cmg_scene_find_body(scene, "M") == 0 &&
           cmg_scene_find_body(scene, "B") == 1 && !scene->bodies[0].fixed &&
           !scene->bodies[1].fixed;
}

static bool plan_one_slot(const cmg_input *input, cmg_plan *plan, cmg_error *error) {
    plan->slot_count = 1;
    plan->used = cmg_allocate(1, sizeof *plan->used, error);
    if (!plan->used)
        return false;
    plan->used[0] = (cmg_column_range){0, INT64_MAX};
    cmg_strings *names = &plan->names;
    if (input->dataset)
        return cmg_strings_add(names, error, "%s", cmg_relative_name(input->dataset));
    if (plan->form == CMG_FORM_MODEL)
        return cmg_strings_add(names, error, "states") && cmg_strings_add(names, error, "qpos");
    return cmg_strings_add(names, error, "pose") && cmg_strings_add(names, error, "poses") &&
           (!plan->takes_step_qpos || cmg_strings_add(names, error, "qpos"));
}

static bool take_slot(cmg_plan *plan, const char *path, int64_t first, int count, int *slot,
                      cmg_error *error) {
    path = cmg_relative_name(path);
    *slot = (int)cmg_strings_find(&plan->names, path);
    if (*slot < 0) {
        if (!cmg_strings_add(&plan->names, error, "%s", path))
            return false;
        *slot = plan->slot_count++;
        /* The first column of states may be the time. */
        plan->used[*slot].first = cmg_is_states(path) ? 0 : first;
    }
    cmg_column_range *used = &plan->used[*slot];
    used->first = first < used->first ? first : used->first;
    used->last = first + count - 1 > used->last ? first + count - 1 : used->last;
    return true;
}

static bool plan_source(cmg_plan *plan, const cmg_source *source, cmg_body_slots *slots,
                        cmg_error *error) {
    *slots = (cmg_body_slots){-1, -1};
    switch (source->form) {
    case CMG_SOURCE_COLUMNS:
        return take_slot(plan, source->dataset, source->column, CMG_POSE_VALUES, &slots->dataset,
                         error);
    case CMG_SOURCE_SPLIT:
        return take_slot(plan, source->dataset, 0, 3, &slots->dataset, error) &&
               (!source->orientation ||
                take_slot(plan, source->orientation, 0, 4, &slots->orientation, error));
    case CMG_SOURCE_MATRIX:
        return take_slot(plan, source->dataset, 0, 16, &slots->dataset, error);
    default:
        return true;
    }
}

static bool plan_sources(cmg_plan *plan, cmg_error *error) {
    size_t count = (size_t)plan->file.scene->body_count;
    plan->used = cmg_allocate(2 * count, sizeof *plan->used, error);
    plan->bodies = cmg_allocate(count, sizeof *plan->bodies, error);
    bool ok = plan->used && plan->bodies;
    for (size_t body = 0; ok && body < count; body++)
        ok = plan_source(plan, &plan->file.sources[body], &plan->bodies[body], error);
    return ok;
}

bool cmg_plan_make(const cmg_input *input, const cmg_scene_choice *choice, cmg_plan *plan,
                   cmg_error *error) {
    *plan = (cmg_plan){.form = CMG_FORM_MODEL};
    if (choice->kind == CMG_SCENE_MODELS || cmg_is_mjcf(choice->text))
        return plan_one_slot(input, plan, error);
    if (!cmg_scene_file_parse(choice->text, choice->origin, &plan->file, error)) {
        plan->file = (cmg_scene_file){0};
        return false;
    }
    for (int body = 0; body < plan->file.scene->body_count; body++)
        plan->moving_count += !plan->file.scene->bodies[body].fixed;
    if (!plan->file.has_sources) {
        plan->form = CMG_FORM_POSES;
        plan->takes_step_qpos = moves_like_step(plan);
        return plan_one_slot(input, plan, error);
    }
    if (input->dataset)
        return cmg_fail(error, "%s names its datasets in `source` keys; leave out --dataset",
                        choice->origin);
    plan->form = CMG_FORM_SOURCES;
    return plan_sources(plan, error);
}

void cmg_plan_free(cmg_plan *plan) {
    if (plan->file.scene)
        cmg_scene_file_free(&plan->file);
    cmg_strings_free(&plan->names);
    free(plan->used);
    free(plan->bodies);
}

static bool check_poses(const cmg_plan *plan, const cmg_array *array, cmg_error *error) {
    int all = plan->file.scene->body_count, moving = plan->moving_count;
    if (cmg_holds_poses(array, all) || cmg_holds_poses(array, moving) ||
        (plan->takes_step_qpos && cmg_is_step_qpos(array)))
        return true;
    char fewer[80] = "";
    if (moving > 0 && moving < all)
        snprintf(fewer, sizeof fewer, ", or [N, %d, 7] for those without a fixed pose", moving);
    return cmg_fail(error,
                    "has the shape %s, but the scene needs [N, %d, 7] for all its bodies%s%s; give "
                    "the scene that fits, another --dataset, or a `source` for each body",
                    cmg_shape_of(array).text, all, fewer,
                    plan->takes_step_qpos ? ", or qpos [N, 5]" : "");
}

static bool check_source(const char *body, const cmg_source *source, bool is_orientation,
                         const cmg_array *array, cmg_error *error) {
    int64_t last_axis = array->rank >= 2 ? (int64_t)array->shape[array->rank - 1] : 0;
    cmg_shape_text shape = cmg_shape_of(array);
    if (source->form == CMG_SOURCE_COLUMNS)
        return (last_axis > 0 && source->column < array->width &&
                source->column % last_axis + CMG_POSE_VALUES <= last_axis) ||
               cmg_fail(error,
                        "has the shape %s, but the pose of body \"%s\" needs 7 columns from "
                        "column %d; correct its source",
                        shape.text, body, source->column);
    if (source->form == CMG_SOURCE_MATRIX)
        return (array->width == 16 && (last_axis == 4 || last_axis == 16)) ||
               cmg_fail(error,
                        "has the shape %s, but the matrix of body \"%s\" needs [N, 4, 4]; correct "
                        "its source",
                        shape.text, body);
    int width = is_orientation ? 4 : 3;
    return (array->width == width && last_axis == width) ||
           cmg_fail(error,
                    "has the shape %s, but the %s of body \"%s\" needs [N, %d]; correct its source",
                    shape.text, is_orientation ? "orientation" : "position", body, width);
}

static bool check_sources(const cmg_plan *plan, int slot, const cmg_array *array,
                          cmg_error *error) {
    for (int body = 0; body < plan->file.scene->body_count; body++) {
        const char *name = plan->file.scene->bodies[body].name;
        const cmg_source *source = &plan->file.sources[body];
        if ((plan->bodies[body].dataset == slot &&
             !check_source(name, source, false, array, error)) ||
            (plan->bodies[body].orientation == slot &&
             !check_source(name, source, true, array, error)))
            return false;
    }
    return true;
}

bool cmg_plan_check(const cmg_plan *plan, int slot, const cmg_array *array, cmg_error *error) {
    if (array->width > CMG_MAX_ROW_VALUES)
        return cmg_fail(error,
                        "has the shape %s; the limit is %s values a row, and rows come first",
                        cmg_shape_of(array).text, cmg_count_text(CMG_MAX_ROW_VALUES).text);
    if (plan->form == CMG_FORM_POSES)
        return check_poses(plan, array, error);
    if (plan->form == CMG_FORM_SOURCES)
        return check_sources(plan, slot, array, error);
    return (array->rank == 2 && array->width > 0) ||
           cmg_fail(error,
                    "has the shape %s, but a model needs [N, values]; name the joint positions "
                    "with --dataset, or give a --scene whose sources name poses",
                    cmg_shape_of(array).text);
}
