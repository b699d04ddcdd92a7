/* The show command: everything about one row. */
#include <inttypes.h>
#include <math.h>

#include "core/row_pose.h"
#include "pipeline/commands/analyze/options.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/commands/show/find_row.h"
#include "pipeline/commands/show/lists.h"
#include "pipeline/commands/verify/recompute.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

typedef struct {
    const cmg_label_file *file;
    const cmg_label_header *header;
    int64_t episode;
    const cmg_arguments *arguments;
    cmg_stored_rows row;
} subject;

static void add_status(const subject *shown, cmg_table *facts) {
    uint8_t status = *shown->row.status;
    if (status == CMG_ROW_TOO_DEEP)
        cmg_fact(facts, "status", "%d (too deep: some gap is below %g)", status,
                 -cmg_too_deep(shown->header->epsilon_pen));
    else
        cmg_fact(facts, "status", "%d (%s)", status,
                 status ? "invalid: it was never written, or " CMG_POSE_FAULTS : "valid");
}

static bool add_formation(const subject *shown, cmg_table *facts, cmg_error *error) {
    int32_t formation = *shown->row.formation;
    int64_t rows = 0;
    if (formation == -1) {
        cmg_fact(facts, "formation", "-1 (none)");
        return true;
    }
    bool ok = cmg_label_file_formations(shown->file, formation, 1, NULL, &rows, error);
    cmg_fact(facts, "formation", "%" PRId32 " (%s of %s rows)", formation,
             cmg_count_text(rows).text, cmg_count_text(shown->header->row_count).text);
    return ok;
}

static bool print_facts(const subject *shown, cmg_error *error) {
    const cmg_label_header *header = shown->header;
    int64_t row = shown->row.first, episode = shown->episode;
    cmg_table facts = {.alignment = "ll"};
    cmg_fact(&facts, "episode", "%s in %s (index %" PRId64 ")", header->episode_name.items[episode],
             header->episode_file.items[episode], episode);
    cmg_fact(&facts, "row", "%" PRId64 " of the episode, %" PRId64 " of the label file",
             cmg_row_in_episode(header, episode, row), row);
    if (header->part_count > 0)
        cmg_fact(&facts, "part", "%" PRId64 "/%" PRId64 "; row %" PRId64 " of the whole dataset",
                 header->part, header->part_count, header->first_row + row);
    if (shown->row.time)
        cmg_fact(&facts, "time", "%.9g s", *shown->row.time);
    add_status(shown, &facts);
    bool ok = cmg_has_view_options(shown->arguments)
                  ? cmg_add_analysed_formation(shown->arguments, shown->file, row, &facts, error)
                  : add_formation(shown, &facts, error);
    if (isinf(header->epsilon_pen))
        cmg_fact(&facts, "band", "gap < %g", header->epsilon_on);
    else
        cmg_fact(&facts, "band", "%g <= gap < %g", 0 - header->epsilon_pen, header->epsilon_on);
    if (isfinite(header->max_gap))
        cmg_fact(&facts, "max_gap", "%g; %s", header->max_gap,
                 header->sparse ? "pairs that are farther apart are not stored"
                                : "larger gaps are stored as this");
    cmg_fact(&facts, "candidates", "%" PRId32, *shown->row.candidate_count);
    return cmg_table_finish(&facts, ok, error);
}

static void add_poses(const cmg_run *run, cmg_table *table) {
    const cmg_scene *scene = run->catalog->scene;
    cmg_cells(table, (const char *[]){"body", "x", "y", "z", "qw", "qx", "qy", "qz", "", NULL});
    for (int body = 0; body < scene->body_count; body++) {
        cmg_pose pose;
        bool valid = cmg_row_pose(run->catalog, &run->poses, 0, body, &pose);
        cmg_cell(table, "%s", scene->bodies[body].name);
        for (int i = 0; i < 7; i++) {
            double value = i < 3 ? pose.position[i] : pose.quaternion[i - 3];
            /* Adding zero turns -0 into 0. */
            cmg_cell(table, fabs(value) < 1e9 ? "%.6f" : "%g", value + 0.0);
        }
        bool fixed = cmg_pose_column(run->catalog, &run->poses, body) < 0;
        cmg_cell(table, "%s", !valid ? "invalid" : fixed ? "fixed" : "");
    }
}

/* Copying a file changes its time. Its poses are still the labelled ones if they give the gaps. */
static bool check_unchanged(const subject *shown, const cmg_origin *origin, cmg_error *error) {
    cmg_comparison comparison = {0};
    return !origin->changed ||
           ((shown->row.gap || shown->row.near_gap) &&
            cmg_recompute(shown->file, shown->episode, origin, &shown->row, &comparison, error) &&
            comparison.wrong_row < 0) ||
           cmg_fail(error, "%s has changed since it was labelled", origin->path);
}

static bool read_poses(const subject *shown, cmg_table *table, cmg_error *error) {
    cmg_origin origin;
    if (!cmg_open_matching_origin(shown->file, shown->episode, &origin, error))
        return false;
    int64_t row = cmg_row_in_episode(shown->header, shown->episode, shown->row.first);
    cmg_reader *reader =
        check_unchanged(shown, &origin, error) ? cmg_reader_new(origin.dataset, error) : NULL;
    cmg_run run;
    bool ok = reader && cmg_reader_read(reader, row, 1, &run, error);
    if (ok)
        add_poses(&run, table);
    if (reader)
        cmg_reader_free(reader);
    cmg_origin_close(&origin);
    return ok;
}

static bool print_poses(const subject *shown, cmg_error *error) {
    cmg_table table = {.alignment = "lrrrrrrrl"};
    cmg_error cause;
    if (read_poses(shown, &table, &cause))
        putchar('\n');
    else
        cmg_note("the poses are left out: %s", cause.message);
    return cmg_table_finish(&table, true, error);
}

static bool show_row(const cmg_arguments *arguments, const cmg_label_file *file, int64_t row,
                     cmg_error *error) {
    const cmg_label_header *header = &file->header;
    subject shown = {file, header, cmg_episode_at(header, row), arguments, {0}};
    bool ok = cmg_label_file_rows(file, cmg_stored_tensors(header), row, 1, &shown.row, error) &&
              print_facts(&shown, error) && print_poses(&shown, error) &&
              cmg_print_lists(file, &shown.row, error);
    cmg_stored_rows_free(&shown.row);
    return ok;
}

bool cmg_run_show(const cmg_arguments *arguments, cmg_error *error) {
    cmg_label_file *file = cmg_open_labels(arguments->input.inputs[0], error);
    int64_t row;
    bool ok = file && cmg_find_row(file, arguments->episode, arguments->row, &row, error) &&
              show_row(arguments, file, row, error);
    cmg_label_file_close(file);
    return ok;
}
