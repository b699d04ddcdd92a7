#include "io/dataset/episode.h"

#include <stdlib.h>
#include <string.h>

#include "io/dataset/matrix.h"
#include "io/dataset/order.h"
#include "io/dataset/same_scene.h"
#include "io/dataset/shards.h"

void cmg_scanner_free(cmg_scanner *scanner) {
    cmg_seen_free(&scanner->reported);
    cmg_seen_free(&scanner->surveyed);
    free(scanner->models);
}

static bool report_once(cmg_scanner *scanner, cmg_finding_kind kind, const void *data, size_t size,
                        const char *text, cmg_error *error) {
    cmg_digest key = cmg_text_digest(text);
    cmg_digest_add(&key, &kind, sizeof kind);
    return cmg_seen_find(&scanner->reported, key) >= 0 ||
           (cmg_seen_add(&scanner->reported, key, 0, error) &&
            cmg_findings_add(scanner->findings, kind, data, size, text, error));
}

/* Adds the real path to `identity`. */
static bool report_file(cmg_scanner *scanner, cmg_finding_kind kind, const char *path,
                        cmg_digest *identity, cmg_error *error) {
    cmg_stamp stamp;
    char *real = cmg_real_path(path, error);
    bool ok = real && cmg_file_stamp(real, &stamp, error) &&
              report_once(scanner, kind, &stamp, sizeof stamp, real, error);
    cmg_digest_add_text(identity, real);
    free(real);
    return ok;
}

static bool survey(cmg_scanner *scanner, const cmg_model_text *model, cmg_digest *identity,
                   cmg_error *error) {
    cmg_strings files = {0}, skipped = {0};
    cmg_mjcf mjcf = cmg_mjcf_of(model, scanner->state->input);
    bool ok = cmg_mjcf_survey(&mjcf, &files, &skipped, error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = report_file(scanner, CMG_FOUND_ASSET, files.items[i], identity, error);
    for (size_t i = 0; ok && i < skipped.count; i++)
        ok = report_once(scanner, CMG_FOUND_SKIPPED, NULL, 0, skipped.items[i], error);
    cmg_strings_free(&skipped);
    cmg_strings_free(&files);
    return ok;
}

bool cmg_scan_model(cmg_scanner *scanner, const cmg_model_text *model, cmg_digest *identity,
                    cmg_error *error) {
    cmg_digest unused = {0};
    if (model->path && !report_file(scanner, CMG_FOUND_ASSET, model->path, &unused, error))
        return false;
    cmg_digest key = *identity = cmg_text_digest(model->text);
    cmg_digest_add_text(&key, model->directory);
    int64_t known = cmg_seen_find(&scanner->surveyed, key);
    if (known >= 0) {
        *identity = scanner->models[known];
        return true;
    }
    if (!survey(scanner, model, identity, error) ||
        !cmg_reserve(&scanner->models, &scanner->model_capacity, scanner->model_count + 1,
                     sizeof *identity, error))
        return false;
    scanner->models[scanner->model_count] = *identity;
    return cmg_seen_add(&scanner->surveyed, key, (int64_t)scanner->model_count++, error);
}

typedef struct {
    cmg_scanner *scanner;
    const cmg_plan *plan;
    const cmg_group *group;
    cmg_found_episode *found;
    bool is_first;
} episode_scan;

static bool scan_own_model(const episode_scan *scan, cmg_error *error) {
    const char *file = scan->scanner->path;
    scan->found->has_model = cmg_has_model(scan->group);
    if (!scan->found->has_model)
        return scan->found->rows == 0 ||
               cmg_fail(error,
                        "%s: episode %s has no model_file, though others do; leave it out with "
                        "--episodes, or give one model for all with --scene",
                        file, scan->group->path);
    cmg_model_text model;
    bool ok = cmg_read_model_text(scan->group->id, file, scan->group->path, &model, error) &&
              cmg_scan_model(scan->scanner, &model, &scan->found->model, error);
    scan->found->model_text = cmg_text_digest(model.text);
    cmg_model_text_free(&model);
    return ok;
}

static bool report_order(const episode_scan *scan, cmg_quaternion_order own,
                         const cmg_order_choice *usual, cmg_error *error) {
    const char *reason = usual->reason;
    if (own != CMG_ORDER_UNSET)
        reason = own == CMG_ORDER_XYZW ? "xyzw, as the scene says" : "wxyz, as the scene says";
    return report_once(scan->scanner, CMG_FOUND_ORDER, NULL, 0, reason, error);
}

static bool report_orders(const episode_scan *scan, int slot, const cmg_order_choice *usual,
                          cmg_error *error) {
    const cmg_plan *plan = scan->plan;
    if (plan->form != CMG_FORM_SOURCES)
        return plan->form == CMG_FORM_MODEL ||
               scan->found->stored[slot].width == CMG_STEP_QPOS_VALUES ||
               report_order(scan, CMG_ORDER_UNSET, usual, error);
    for (int body = 0; body < plan->file.scene->body_count; body++)
        if (slot == cmg_quaternion_slot(plan, body) &&
            !report_order(scan, plan->file.sources[body].order, usual, error))
            return false;
    return true;
}

/* Whether the slot has a quaternion whose order the scene leaves open. */
static bool needs_order(const cmg_plan *plan, int slot, const cmg_array *array) {
    if (plan->form != CMG_FORM_SOURCES)
        return plan->form == CMG_FORM_POSES && !cmg_is_step_qpos(array);
    for (int body = 0; body < plan->file.scene->body_count; body++)
        if (slot == cmg_quaternion_slot(plan, body) &&
            plan->file.sources[body].order == CMG_ORDER_UNSET)
            return true;
    return false;
}

static bool settle_order(const episode_scan *scan, int slot, const cmg_array *array,
                         cmg_error *error) {
    cmg_order_choice usual = {CMG_ORDER_WXYZ, "wxyz, as --quaternion says"};
    cmg_quaternion_order flag = scan->scanner->state->input->quaternion;
    if (flag == CMG_ORDER_XYZW)
        usual = (cmg_order_choice){flag, "xyzw, as --quaternion says"};
    if (flag == CMG_ORDER_UNSET && needs_order(scan->plan, slot, array)) {
        const char *name = cmg_slot_name(scan->plan, scan->found, slot);
        char *path = cmg_member_path(scan->group->path, name, error);
        /* A walk that starts at one episode has not seen the links on the way to it. */
        bool is_linked = scan->found->linked || scan->scanner->state->input->only_episode;
        bool ok = path &&
                  cmg_recorded_order(array, &scan->scanner->layout, path, is_linked, &usual, error);
        free(path);
        if (!ok)
            return false;
    }
    scan->found->stored[slot].order = (uint8_t)usual.order;
    return report_orders(scan, slot, &usual, error);
}

static bool identify(const episode_scan *scan, const char *name, const cmg_array *array,
                     const cmg_strings *files, cmg_error *error) {
    cmg_found_episode *found = scan->found;
    uint64_t address = cmg_find_object(array->id, ".").address;
    cmg_digest_add(&found->arrays, &address, sizeof address);
    found->linked = found->linked || cmg_path_is_linked(scan->group->id, name);
    for (size_t i = 0; i < files->count; i++)
        if (!report_file(scan->scanner, CMG_FOUND_LINKED, files->items[i], &found->arrays, error) ||
            !cmg_check_linked_scene(scan->scanner->state, files->items[i], error))
            return false;
    return true;
}

/* The caller closes the array. */
static bool open_slot(const episode_scan *scan, int slot, cmg_array *array, cmg_error *error) {
    const char *name = cmg_slot_name(scan->plan, scan->found, slot);
    cmg_strings files = {0};
    bool ok = cmg_array_open(scan->group->id, name, scan->scanner->path, array, &files, error) &&
              identify(scan, name, array, &files, error);
    cmg_strings_free(&files);
    cmg_stored *stored = &scan->found->stored[slot];
    stored->offset = array->offset;
    stored->width = (int32_t)array->width;
    stored->number = array->number;
    return ok;
}

static bool check_assumed_step(const episode_scan *scan, const cmg_array *array, cmg_error *error) {
    bool like =
        cmg_is_step_qpos(array) || cmg_holds_poses(array, scan->plan->file.scene->body_count);
    cmg_quaternion_order order = scan->scanner->state->input->quaternion;
    if (like && scan->is_first && !cmg_looks_like_step(array, order, &like, error))
        return false;
    if (like)
        return true;
    cmg_fail(error, "is not of the built-in scene step, as the first episode is; give --scene");
    return cmg_fail_array(array, error);
}

static bool holds_matrices(const cmg_plan *plan, int slot) {
    for (int body = 0; plan->form == CMG_FORM_SOURCES && body < plan->file.scene->body_count;
         body++)
        if (plan->bodies[body].dataset == slot &&
            plan->file.sources[body].form == CMG_SOURCE_MATRIX)
            return true;
    return false;
}

/* A row of zeros elsewhere has a quaternion that makes it invalid. */
static bool takes_zeros(const cmg_plan *plan, int slot, const cmg_array *array) {
    if (plan->form != CMG_FORM_SOURCES)
        return plan->form == CMG_FORM_MODEL || cmg_is_step_qpos(array);
    for (int body = 0; body < plan->file.scene->body_count; body++)
        if (plan->bodies[body].dataset == slot && plan->bodies[body].orientation < 0 &&
            plan->file.sources[body].form == CMG_SOURCE_SPLIT)
            return true;
    return false;
}

static bool is_zero_row(const cmg_array *array, int64_t row, bool *zero, cmg_error *error) {
    double *values = cmg_allocate((size_t)array->width, sizeof *values, error);
    bool ok = values && cmg_array_read(array, row, 1, H5T_NATIVE_DOUBLE, values, error);
    *zero = true;
    for (int64_t i = 0; ok && i < array->width; i++)
        *zero = *zero && values[i] == 0;
    free(values);
    return ok;
}

/* HDF5 keeps no record of how much was written of a contiguous dataset, or of a chunk. */
static bool check_end(const episode_scan *scan, int slot, const cmg_array *array,
                      cmg_error *error) {
    bool ends_zero = false, starts_zero = false;
    /* A body may well stand at the origin throughout, but joints are not all at zero for long. */
    bool may_rest = scan->plan->form == CMG_FORM_SOURCES || array->rows == 1;
    if ((takes_zeros(scan->plan, slot, array) &&
         !is_zero_row(array, array->rows - 1, &ends_zero, error)) ||
        (ends_zero && may_rest && !is_zero_row(array, 0, &starts_zero, error)))
        return false;
    if (!ends_zero || starts_zero)
        return true;
    cmg_fail(error,
             "ends in zeros, as when a recording stops early; if it did, cut those rows off");
    cmg_fail_array(array, error);
    return cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_ZEROS, error, "%s",
                               error->message);
}

/* [episodes, steps, 7] and [steps, worlds, 7] look like [steps, bodies, 7]. */
static bool check_axes(const episode_scan *scan, int slot, const cmg_array *array,
                       cmg_error *error) {
    if (scan->plan->form != CMG_FORM_SOURCES || array->rank < 3)
        return true;
    int64_t columns = (int64_t)array->shape[array->rank - 1];
    if (columns == array->width || scan->plan->used[slot].last >= columns)
        return true;
    cmg_fail(error,
             "has the shape %s, and only [:, 0] of it is labelled; if its first two axes are steps "
             "and episodes or worlds, store each episode in a group of its own",
             cmg_shape_of(array).text);
    cmg_fail_array(array, error);
    return cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_AXES, error, "%s",
                               error->message);
}

static bool check_slot(const episode_scan *scan, int slot, const cmg_array *array,
                       cmg_error *error) {
    const cmg_plan *plan = scan->plan;
    const char *name = cmg_slot_name(plan, scan->found, slot);
    if (array->rows > 0 && !cmg_plan_check(plan, slot, array, error))
        return cmg_fail_array(array, error);
    if (slot == 0)
        scan->found->rows = array->rows;
    if (array->rows != scan->found->rows)
        return cmg_fail(error,
                        "%s: episode %s: %s has %s rows, but %s has %s; cut them to one length, or "
                        "leave the episode out with --episodes",
                        scan->scanner->path, scan->group->path, plan->names.items[0],
                        cmg_count_text(scan->found->rows).text, name,
                        cmg_count_text(array->rows).text);
    if (array->rows == 0)
        return true;
    if (scan->is_first && holds_matrices(plan, slot) && !cmg_check_matrices(array, error))
        return false;
    if (cmg_is_states(name) && array->rank == 2 &&
        (plan->form == CMG_FORM_MODEL ||
         (plan->form == CMG_FORM_SOURCES && cmg_has_model(scan->group))))
        scan->found->time_slot = slot;
    return (scan->scanner->state->choice.kind != CMG_SCENE_ASSUMED ||
            check_assumed_step(scan, array, error)) &&
           settle_order(scan, slot, array, error) && check_axes(scan, slot, array, error) &&
           check_end(scan, slot, array, error);
}

/* Times do not bear on the labels, so a fault in them is only worth a notice. */
static bool scan_time(const episode_scan *scan, cmg_error *error) {
    if (scan->found->time_slot >= 0 || scan->found->rows == 0 ||
        cmg_group_find(scan->group, "time").kind != CMG_OBJECT_DATASET)
        return true;
    cmg_found_episode before = *scan->found;
    cmg_array array;
    bool usable = open_slot(scan, scan->plan->slot_count, &array, error);
    *scan->found = before; /* which episode it is depends on its poses alone */
    if (usable && (array.rank == 0 || array.rows != before.rows || array.width != 1)) {
        cmg_fail(error, "has the shape %s, not [%lld]", cmg_shape_of(&array).text,
                 (long long)before.rows);
        usable = cmg_fail_array(&array, error);
    }
    cmg_array_close(&array);
    if (usable)
        scan->found->time_slot = scan->plan->slot_count;
    return usable || (error->status == CMG_BAD_INPUT &&
                      cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_TIME, error,
                                          "times are left out: %s", error->message));
}

bool cmg_scan_episode(cmg_scanner *scanner, const cmg_group *group, int name, bool is_first,
                      cmg_error *error) {
    const cmg_plan *plan = &scanner->state->plan;
    size_t size = sizeof(cmg_found_episode) + (size_t)(plan->slot_count + 1) * sizeof(cmg_stored);
    cmg_found_episode *found = cmg_allocate(1, size, error);
    if (!found)
        return false;
    found->time_slot = -1;
    found->linked = group->linked;
    found->stored[0].name = (uint8_t)name;
    episode_scan scan = {scanner, plan, group, found, is_first};
    bool ok = cmg_check_group_scenes(scanner->state, group, scanner->path, error);
    for (int slot = 0; ok && slot < plan->slot_count; slot++) {
        cmg_array array;
        ok = open_slot(&scan, slot, &array, error) && check_slot(&scan, slot, &array, error);
        cmg_array_close(&array);
    }
    found->group = found->arrays;
    cmg_digest_add(&found->group, &group->object.address, sizeof group->object.address);
    ok = ok && scan_time(&scan, error) &&
         (scanner->state->choice.kind != CMG_SCENE_MODELS || scan_own_model(&scan, error)) &&
         cmg_findings_add(scanner->findings, CMG_FOUND_EPISODE, found, size, group->path, error);
    free(found);
    return ok;
}
