/* What the scan learns of the arrays in one group, and of the episodes that they hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/episode_filter.h"
#include "io/dataset/scan.h"
#include "io/dataset/slices.h"
#include "io/poses/matrix.h"
#include "io/poses/unwritten.h"
#include "io/recorders/recognise.h"
#include "io/store/open.h"

typedef struct {
    cmg_scanner *scanner;
    const cmg_holder_of_rows *holder;
    const cmg_pose_plan *plan;
    cmg_place place;
    int slot_count;
    cmg_array *arrays;  /* one for each slot, then that of the times, which may be zeroed */
    cmg_strings *files; /* for each slot, the others that hold its values */
    cmg_found_episode common, *found;
} group_scan;

static const char *name_of(const group_scan *scan, int slot) {
    return cmg_slot_name(scan->plan, slot, scan->holder->usual);
}

/* Rows that were stored with a scene must not be taken for the step scene's through a link. A file
 * of raw values opens as no store. */
static bool check_linked_scene(const cmg_scanner *scanner, const char *path, cmg_error *error) {
    const cmg_scene_choice *choice = &scanner->state->choice;
    if (choice->kind != CMG_SCENE_RECOGNISED ||
        cmg_digest_map_find(&scanner->stamps, cmg_text_digest(path)) >= 0)
        return true;
    bool has_scene;
    cmg_error raw_values;
    cmg_store *store = cmg_store_open(path, &raw_values);
    bool ok = !store || cmg_check_stored_scene(choice, (cmg_place){store, "/"}, &has_scene, error);
    cmg_store_close(store);
    return ok;
}

static bool report_linked(group_scan *scan, const cmg_strings *files, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++) {
        char *real = cmg_real_path(files->items[i], error);
        ok = real && check_linked_scene(scan->scanner, real, error) &&
             cmg_scan_file(scan->scanner, CMG_FOUND_LINKED, real, &scan->common.assets, error);
        free(real);
    }
    return ok;
}

static bool open_slot(group_scan *scan, int slot, cmg_error *error) {
    const char *name = name_of(scan, slot);
    cmg_array *array = &scan->arrays[slot];
    if (!(scan->common.is_examined
              ? cmg_array_open(scan->place, name, array, &scan->files[slot], error)
              : cmg_array_peek(scan->place, name, array, error)))
        return false;
    uint64_t address = cmg_store_find(scan->place, name).address;
    cmg_digest_add(&scan->common.arrays, &address, sizeof address);
    if (array->is_elsewhere) {
        cmg_digest_add_text(&scan->common.arrays, cmg_store_holder(scan->place, name).file.text);
        /* A file on the way may be changed to lead to another array of the same file. */
        const uint64_t both[] = {scan->common.assets, address};
        scan->common.assets = cmg_checksum(both, sizeof both);
    }
    scan->common.linked = scan->common.linked || cmg_store_is_linked(scan->place, name);
    return report_linked(scan, &scan->files[slot], error);
}

/* Times do not bear on the gaps, so a fault in them is only worth a notice. */
static bool leave_out_times(const group_scan *scan, cmg_error *error) {
    cmg_array_close(&scan->arrays[scan->slot_count]);
    return error->status == CMG_BAD_INPUT &&
           cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_TIME, error,
                               "times are left out: %s", error->message);
}

static bool open_times(group_scan *scan, cmg_error *error) {
    if (scan->arrays[0].rows == 0 ||
        cmg_group_find(scan->holder->group, "time").kind != CMG_OBJECT_DATASET)
        return true;
    cmg_strings files = {0};
    bool ok = cmg_array_open(scan->place, "time", &scan->arrays[scan->slot_count], &files, error)
                  ? !scan->common.is_examined || report_linked(scan, &files, error)
                  : leave_out_times(scan, error);
    cmg_strings_free(&files);
    return ok;
}

static bool holds_times(const cmg_array *array, int64_t rows) {
    return array->rank > 0 && array->rows == rows && array->width == 1;
}

static bool find_times(const group_scan *scan, cmg_error *error) {
    cmg_found_episode *found = scan->found;
    const cmg_pose_source *joints = cmg_open_joints(scan->plan);
    found->may_hold_time =
        joints && strcmp(cmg_last_part(name_of(scan, joints->slot)), "qpos") != 0;
    for (int slot = 0; !joints && slot < scan->slot_count; slot++) {
        if (scan->holder->recording->recorder->states_have_time && scan->arrays[slot].rank == 2 &&
            strcmp(name_of(scan, slot), "states") == 0 &&
            cmg_store_has(scan->place, "model_file")) {
            found->time = CMG_TIME_COLUMN;
            found->time_slot = slot;
            return true;
        }
    }
    cmg_array *times = &scan->arrays[scan->slot_count];
    if (!times->path || found->rows == 0)
        return true;
    if (cmg_array_select(times, found->slice) && holds_times(times, found->rows))
        found->time = CMG_TIME_ARRAY;
    else if (cmg_array_select(times, (cmg_slice){0}) && found->slice.kind == CMG_SLICE_ENTRY &&
             holds_times(times, found->rows))
        found->time = CMG_TIME_SHARED;
    if (found->time != CMG_TIME_NONE)
        return true;
    cmg_fail(error, "has the shape %s, not [%lld]", cmg_shape_of(times).text,
             (long long)(found->slice.kind == CMG_SLICE_ROWS ? found->slice.among : found->rows));
    cmg_fail_array(times, error);
    return leave_out_times(scan, error);
}

static bool select_slot(const group_scan *scan, int slot, const char *name, cmg_error *error) {
    cmg_array *array = &scan->arrays[slot];
    cmg_found_episode *found = scan->found;
    if (array->all_rows != scan->arrays[0].all_rows && found->slice.kind != CMG_SLICE_WHOLE)
        return cmg_fail(error,
                        "%s: group %s: %s has the length %s, but %s has %s; cut them to one length",
                        scan->place.store->path, scan->place.path, name_of(scan, 0),
                        cmg_count_text(scan->arrays[0].all_rows).text, name_of(scan, slot),
                        cmg_count_text(array->all_rows).text);
    if (!cmg_array_select(array, found->slice)) {
        cmg_fail(error, "has the shape %s, which is no batch; leave out --batch",
                 cmg_shape_of(array).text);
        return cmg_fail_array(array, error);
    }
    if (array->rows > 0 && !cmg_check_slot(scan->plan, slot, array, error))
        return cmg_fail_array(array, error);
    found->rows = scan->arrays[0].rows;
    return array->rows == found->rows ||
           cmg_fail(error,
                    "%s: episode %s: %s has %s rows, but %s has %s; cut them to one length, or "
                    "leave the episode out with --episodes",
                    scan->place.store->path, name, name_of(scan, 0),
                    cmg_count_text(found->rows).text, name_of(scan, slot),
                    cmg_count_text(array->rows).text);
}

static cmg_order_choice said_order(cmg_quaternion_order order, const char *by) {
    cmg_order_choice choice = {.order = order};
    snprintf(choice.reason, sizeof choice.reason, "%s, as %s says",
             order == CMG_ORDER_XYZW ? "xyzw" : "wxyz", by);
    return choice;
}

static bool settle_order(const group_scan *scan, const cmg_pose_source *source, cmg_error *error) {
    const cmg_input *input = scan->scanner->state->input;
    int slot = source->quaternion_slot;
    cmg_stored *stored = &scan->found->stored[slot];
    cmg_quaternion_order own = source->place ? source->place->order : CMG_ORDER_UNSET;
    if (!own && stored->order)
        return true;
    bool is_chosen = !own && !input->quaternion;
    cmg_order_choice choice =
        own ? said_order(own, "the scene") : said_order(input->quaternion, "--quaternion");
    if (is_chosen)
        choice = cmg_recorded_order(scan->holder->recording, &scan->arrays[slot],
                                    scan->found->linked, &scan->files[slot]);
    if (!choice.order) {
        cmg_fail(
            error,
            "has quaternions whose order is not certain: %s; give --quaternion wxyz or xyzw, or "
            "a `quaternion` in the scene's sources",
            choice.reason);
        return cmg_fail_array(&scan->arrays[slot], error);
    }
    stored->order = own ? stored->order : (uint8_t)choice.order;
    return cmg_findings_once(scan->scanner->findings, CMG_FOUND_ORDER, &is_chosen, sizeof is_chosen,
                             choice.reason, error);
}

static bool examine_sources(const group_scan *scan, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < scan->plan->source_count; i++) {
        cmg_pose_source source = cmg_source_for(&scan->plan->sources[i], scan->arrays[0].width);
        ok = (source.quaternion_slot < 0 || settle_order(scan, &source, error)) &&
             (source.kind != &CMG_MATRIX_SOURCE || !scan->holder->is_first ||
              cmg_check_matrices(&scan->arrays[source.slot], error));
    }
    return ok;
}

/* The scan does not know a model's mocap bodies. Their quaternions are zero in no written row. */
static bool mocap_goes_on(const group_scan *scan) {
    cmg_recorded_episode episode = {scan->place, scan->found->slice, scan->holder->recording};
    cmg_array array;
    cmg_error for_the_reader;
    double last[4] = {0};
    if (!cmg_store_has(scan->place, "mocap_quat") ||
        !cmg_peek_episode_array(&episode, "mocap_quat", &array, &for_the_reader))
        return false;
    bool is_read = array.rows == scan->found->rows && array.width >= 4 &&
                   cmg_array_read_columns(&array, (cmg_column_range){0, 3}, array.rows - 1, 1, last,
                                          CMG_FLOAT64, &for_the_reader);
    cmg_array_close(&array);
    return is_read && (last[0] != 0 || last[1] != 0 || last[2] != 0 || last[3] != 0);
}

static bool examine_end(const group_scan *scan, const char *name, cmg_error *error) {
    cmg_found_episode *found = scan->found;
    const char *file = scan->place.store->path;
    int64_t first_zero;
    if (!cmg_find_unwritten(scan->plan, scan->arrays, &first_zero, &found->written, error))
        return false;
    if (first_zero < found->rows && mocap_goes_on(scan))
        first_zero = found->written = found->rows;
    if (found->written < found->rows)
        return cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_UNWRITTEN, error,
                                   "%s: episode %s jumps to zeros at row %lld, so its last %s rows "
                                   "were never written, and are invalid",
                                   file, name, (long long)found->written,
                                   cmg_count_text(found->rows - found->written).text);
    return first_zero == found->rows ||
           cmg_findings_notice(scan->scanner->findings, CMG_NOTICE_ZEROS, error,
                               "%s: episode %s ends in zeros from row %lld, as when a recording "
                               "stops early; if it did, cut those rows off",
                               file, name, (long long)first_zero);
}

static bool examine(const group_scan *scan, const char *name, cmg_error *error) {
    cmg_found_episode *found = scan->found;
    bool has_times = found->time == CMG_TIME_ARRAY || found->time == CMG_TIME_SHARED;
    found->stored_count = scan->slot_count + has_times;
    for (int i = 0; i < found->stored_count; i++) {
        const cmg_array *array = &scan->arrays[i];
        found->stored[i] =
            (cmg_stored){i < scan->slot_count ? cmg_slot_key(scan->plan->slots.items[i]) : 0,
                         cmg_slice_offset(array), (int32_t)array->width, array->number, 0};
    }
    cmg_clock clock = CMG_CLOCK_NONE;
    bool ok = examine_sources(scan, error) && examine_end(scan, name, error) &&
              (!found->may_hold_time ||
               cmg_judge_clock(&scan->arrays[scan->plan->open_slot],
                               scan->holder->recording->recorder->states_have_time, &clock, error));
    found->clock = (uint8_t)clock;
    return ok;
}

static bool fail_no_scene(const group_scan *scan, cmg_error *error) {
    cmg_scene_text none;
    cmg_read_own_scene(&(cmg_recorded_episode){scan->place, {0}, scan->holder->recording}, &none,
                       error);
    cmg_scene_text_free(&none);
    return false;
}

static bool scan_episode(group_scan *scan, cmg_slice slice, const char *name, cmg_error *error) {
    cmg_found_episode *found = scan->found;
    *found = scan->common;
    found->slice = slice;
    cmg_digest_add(&found->arrays, &slice.first, sizeof slice.first);
    found->group = found->arrays;
    cmg_digest_add(&found->group, &scan->holder->group->object.address, sizeof(uint64_t));
    for (int slot = 0; slot < scan->slot_count; slot++)
        if (!select_slot(scan, slot, name, error))
            return false;
    return find_times(scan, error) &&
           (!found->is_examined || found->rows == 0 || examine(scan, name, error)) &&
           (scan->holder->scene ? cmg_scan_scene(scan->scanner, scan->holder, found, error)
                                : found->rows == 0 || fail_no_scene(scan, error)) &&
           cmg_findings_add(scan->scanner->findings, CMG_FOUND_EPISODE, found,
                            sizeof *found + (size_t)found->stored_count * sizeof(cmg_stored), name,
                            error);
}

static bool is_wanted(const cmg_scanner *scanner, const char *name) {
    return !scanner->scope.wanted ||
           cmg_digest_map_find(scanner->scope.wanted,
                               cmg_episode_key(scanner->findings->shard, name)) >= 0;
}

static bool scan_slices(group_scan *scan, cmg_episode_filter *selection, int64_t *rows,
                        cmg_error *error) {
    cmg_slices slices;
    bool ok = cmg_find_slices(scan->scanner->state->input, scan->holder->recording->recorder,
                              scan->plan, scan->arrays, &slices, error);
    for (int64_t index = 0; ok && index < slices.count; index++) {
        cmg_slice slice = cmg_slice_at(&slices, index);
        bool is_whole = slice.kind == CMG_SLICE_WHOLE;
        if (!cmg_selects_episode(selection, scan->place.path, is_whole ? -1 : index))
            continue;
        char *name = is_whole ? cmg_format(error, "%s", scan->place.path)
                              : cmg_format(error, "%s[%lld]", scan->place.path, (long long)index);
        ok = name && (!is_wanted(scan->scanner, name) || scan_episode(scan, slice, name, error));
        *rows += scan->found->rows;
        free(name);
    }
    free(slices.ends);
    return ok;
}

bool cmg_scan_group(cmg_scanner *scanner, const cmg_holder_of_rows *holder,
                    cmg_episode_filter *selection, int64_t *rows, cmg_error *error) {
    const cmg_pose_plan *plan = &holder->needs->plan;
    size_t count = plan->slots.count + 1;
    if (!is_wanted(scanner, holder->group->place.path))
        return true;
    group_scan scan = {
        scanner,
        holder,
        plan,
        holder->group->place,
        (int)plan->slots.count,
        cmg_allocate(count, sizeof(cmg_array), error),
        cmg_allocate(count, sizeof(cmg_strings), error),
        {.rate = holder->recording->rate,
         .group_length = (int32_t)strlen(holder->group->place.path),
         .usual = (uint8_t)holder->usual,
         .linked = holder->group->linked,
         .numbers_only = holder->recording->recorder->reads_all_as_numbers,
         .is_task = scanner->state->choice.kind == CMG_SCENE_OWN &&
                    holder->recording->recorder->named_states,
         .is_examined = !scanner->scope.counts_only},
        cmg_allocate(1, sizeof(cmg_found_episode) + count * sizeof(cmg_stored), error)};
    snprintf(scan.common.recorder, sizeof scan.common.recorder, "%s",
             holder->recording->recorder->name);
    bool ok = scan.arrays && scan.files && scan.found;
    for (int slot = 0; ok && slot < scan.slot_count; slot++)
        ok = open_slot(&scan, slot, error);
    ok = ok && open_times(&scan, error) && scan_slices(&scan, selection, rows, error);
    for (size_t i = 0; scan.arrays && scan.files && i < count; i++) {
        cmg_array_close(&scan.arrays[i]);
        cmg_strings_free(&scan.files[i]);
    }
    free(scan.arrays);
    free(scan.files);
    free(scan.found);
    return ok;
}
