#include <math.h>
#include <stdlib.h>

#include "core/fit/verdict.h"
#include "core/pose.h"
#include "io/check/touching.h"
#include "io/labels/label_file.h"
#include "pipeline/commands/check/fit.h"
#include "pipeline/commands/inspect/describe.h"
#include "pipeline/job/describe.h"
#include "pipeline/terminal/messages.h"

static bool describe_columns(const cmg_pose_data *data, int64_t width, cmg_bytes *text,
                             cmg_error *error) {
    if (width == 7)
        return cmg_bytes_print(text, error, "a pose");
    bool ok = cmg_bytes_print(text, error,
                              data->pose_count == 1 ? "a pose at column" : "poses at columns");
    for (int i = 0; ok && i < data->pose_count; i++)
        ok = cmg_bytes_print(text, error, "%s %d", i ? "," : "", data->columns[i]);
    return ok;
}

static bool describe_flat_state(const cmg_pose_data *data, cmg_bytes *text, cmg_error *error) {
    bool ok = data->body_count == 0 ||
              cmg_bytes_print(text, error,
                              data->body_count == 1 ? "a body at column" : "bodies at columns");
    for (int i = 0; ok && i < data->pose_count; i++)
        ok = i < data->body_count
                 ? cmg_bytes_print(text, error, "%s %d", i ? "," : "", data->columns[i])
                 : cmg_bytes_print(text, error, "%sa robot at %d, with its joints from %d",
                                   i ? "; " : "", data->columns[i],
                                   data->columns[i] + CMG_FLAT_POSE_WIDTH);
    return ok;
}

static bool describe_finding(const cmg_finding *finding, cmg_bytes *text, cmg_error *error) {
    switch (finding->data.kind) {
    case CMG_DATA_POSE_LIST:
        return cmg_bytes_print(text, error, "%s",
                               cmg_counted(finding->data.pose_count, "pose").text);
    case CMG_DATA_COLUMNS:
        return describe_columns(&finding->data, finding->width, text, error);
    case CMG_DATA_FLAT_STATE:
        return describe_flat_state(&finding->data, text, error);
    case CMG_DATA_MATRIX:
        return cmg_bytes_print(text, error, "a pose as a matrix");
    case CMG_DATA_POSITION:
        return cmg_bytes_print(text, error, "a position");
    case CMG_DATA_ORIENTATION:
        return cmg_bytes_print(text, error, "an orientation");
    default:
        return cmg_bytes_print(text, error, "the step scene's coordinates");
    }
}

static bool print_findings(const cmg_survey *survey, cmg_error *error) {
    if (survey->finding_count == 0)
        return true;
    printf("\nDatasets that look like poses, as in ");
    cmg_write_printable(stdout, survey->first_episode[1] ? survey->first_episode : "the root");
    printf(":\n");
    cmg_table table = {.alignment = "lll", .indent = 2};
    bool ok = true;
    for (size_t i = 0; ok && i < survey->finding_count && i < CMG_MOST_LISTED; i++) {
        const cmg_finding *finding = &survey->findings[i];
        cmg_bytes text = {0};
        ok = describe_finding(finding, &text, error);
        if (ok)
            cmg_cells(&table,
                      (const char *[]){finding->path, finding->shape.text, text.data, NULL});
        cmg_bytes_free(&text);
    }
    ok = cmg_table_finish(&table, ok, error);
    if (ok && survey->finding_count > CMG_MOST_LISTED)
        printf("  and %zu more\n", survey->finding_count - CMG_MOST_LISTED);
    return ok;
}

const char *cmg_order_flag(const cmg_input *input) {
    if (input->quaternion == CMG_ORDER_UNSET)
        return NULL;
    return input->quaternion == CMG_ORDER_XYZW ? "xyzw" : "wxyz";
}

bool cmg_inspect_survey(const cmg_input *input, const cmg_survey *survey, cmg_error *error) {
    cmg_table facts = {.alignment = "ll"};
    cmg_fact(&facts, "layout", "%s", survey->recorder->name);
    cmg_fact(&facts, "files", "%s", cmg_count_text(survey->file_count).text);
    if (survey->finding_count > 0) {
        cmg_fact(&facts, "episodes", "%s", cmg_count_text(survey->episode_count).text);
        cmg_fact(&facts, "rows", "%s", cmg_count_text(survey->row_count).text);
        if (cmg_order_flag(input))
            cmg_fact(&facts, "quaternions", "%s, by --quaternion", cmg_order_flag(input));
        else
            cmg_fact(&facts, "quaternions", "%s", survey->order.reason);
    }
    bool ok = cmg_table_finish(&facts, true, error) && print_findings(survey, error);
    if (ok && survey->finding_count == 0) {
        printf("\nNo dataset%s looks like poses: floats with a unit quaternion after x, y and z.\n",
               input->episode_glob_count ? " in a group that --episodes matches" : "");
        cmg_table others = {.alignment = "ll"};
        cmg_add_list_facts(&others, "others", &survey->others);
        ok = cmg_table_finish(&others, true, error);
    }
    return ok;
}

static double label_bytes(const cmg_arguments *arguments, const cmg_dataset *dataset, bool gap) {
    cmg_label_header header = {.row_count = dataset->row_count,
                               .template_name.count = (size_t)dataset->catalog->template_count,
                               .pair.count = (size_t)dataset->catalog->pair_count,
                               .has = {[CMG_GAP] = gap,
                                       [CMG_BAND] = true,
                                       [CMG_STATUS] = true,
                                       [CMG_CANDIDATE_COUNT] = true,
                                       [CMG_TIME] = dataset->has_time,
                                       [CMG_FORMATION] = true,
                                       [CMG_CONTACT] = arguments->contacts}};
    return cmg_label_bytes(&header);
}

static void add_label_size(cmg_table *facts, const cmg_arguments *arguments,
                           const cmg_dataset *dataset) {
    cmg_word lean = cmg_size_text(label_bytes(arguments, dataset, false));
    char extra[80];
    snprintf(extra, sizeof extra, "the tables%s%s",
             arguments->candidates ? " and 8 B a candidate" : "",
             cmg_stores_touches(arguments, dataset) ? " and 45 B a touch" : "");
    if (arguments->no_gap)
        cmg_fact(facts, "labels", "%s, plus %s", lean.text, extra);
    else
        cmg_fact(facts, "labels", "%s (%s with --no-gap), plus %s",
                 cmg_size_text(label_bytes(arguments, dataset, true)).text, lean.text, extra);
}

static bool print_facts(const cmg_arguments *arguments, const cmg_dataset *dataset,
                        cmg_error *error) {
    const cmg_catalog *catalog = dataset->catalog;
    cmg_table facts = {.alignment = "ll"};
    cmg_fact(&facts, "layout", "%s", dataset->layout);
    cmg_fact(&facts, "files", "%s", cmg_count_text(dataset->shard_count).text);
    cmg_add_episode_facts(&facts, dataset->episode_offset, dataset->episode_count,
                          dataset->episodes[0].name,
                          dataset->episodes[dataset->episode_count - 1].name);
    if (!dataset->has_time)
        cmg_fact(&facts, "rate", "%g rows a second, %s", dataset->rate, dataset->rate_reason);
    if (dataset->order_reason)
        cmg_fact(&facts, "quaternions", "%s", dataset->order_reason);
    cmg_fact(&facts, "scene", "%s", dataset->scene_origin);
    if (dataset->scene_count > 1)
        cmg_fact(&facts, "", "the first of %s", cmg_counted(dataset->scene_count, "model").text);
    cmg_fact(&facts, "bodies", "%d, with %s", catalog->scene->body_count,
             cmg_counted(catalog->scene->shape_count, "shape").text);
    cmg_add_list_facts(&facts, "skipped", &dataset->skipped);
    if (dataset->skipped.count > 0)
        cmg_fact(&facts, "", "Their contacts will be missing.");
    cmg_add_list_facts(&facts, "found in", &dataset->folders);
    if (dataset->sparse)
        cmg_fact(&facts, "storage", "sparse, %s", dataset->storage_reason);
    else
        cmg_fact(&facts, "catalog", "%s in %s",
                 cmg_counted(catalog->template_count, "template").text,
                 cmg_counted(catalog->pair_count, "pair").text);
    cmg_add_band_facts(&facts, catalog->epsilon_on, catalog->epsilon_pen, catalog->max_gap);
    if (!dataset->sparse)
        add_label_size(&facts, arguments, dataset);
    return cmg_table_finish(&facts, true, error);
}

static bool print_resting_gaps(const cmg_touching *touching, cmg_error *error) {
    size_t count = touching->pairs.count;
    if (touching->rows > 0)
        printf("\nPairs that touch in a sample of %s: %zu\n",
               cmg_counted((int64_t)touching->rows, "row").text, count);
    if (count == 0)
        return true;
    cmg_table table = {.alignment = "lrrr", .indent = 2};
    cmg_cells(&table, (const char *[]){"pair", "touching", "resting gap", "deepest", NULL});
    for (size_t pair = 0; pair < count; pair++) {
        const cmg_touching_gaps *of = &touching->of[pair];
        cmg_cell(&table, "%s", touching->pairs.items[pair]);
        cmg_cell(&table, "%.1f%%", 100.0 * (double)of->count / (double)touching->rows);
        cmg_cell(&table, "%s", cmg_gap_text(cmg_median(of->gaps, of->count)).text);
        cmg_cell(&table, "%s", cmg_gap_text(of->gaps[0]).text);
    }
    return cmg_table_finish(&table, true, error);
}

bool cmg_inspect_dataset(const cmg_arguments *arguments, cmg_dataset *dataset,
                         const cmg_survey *survey, cmg_error *error) {
    for (size_t i = 0; i < dataset->notices.count; i++)
        cmg_note("%s", dataset->notices.items[i]);
    cmg_touching sample = {0};
    bool ok = print_facts(arguments, dataset, error) && print_findings(survey, error) &&
              cmg_sample_touching(dataset, &sample, error) && print_resting_gaps(&sample, error);
    /* Warnings come last, also where both streams go to one file. */
    fflush(stdout);
    if (ok && sample.invalid_rows > 0)
        cmg_warn("%zu of %zu sampled rows are invalid: " CMG_POSE_FAULTS
                 "; if most are, check the scene's sources and columns",
                 sample.invalid_rows, sample.invalid_rows + sample.rows);
    cmg_touching_free(&sample);
    return ok && cmg_check_fit(dataset, 0, dataset->row_count, error);
}
