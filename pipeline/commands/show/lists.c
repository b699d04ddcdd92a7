#include "pipeline/commands/show/lists.h"

#include <math.h>
#include <stdlib.h>

#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

/* More templates than this would push the rest of the row off the screen. */
enum { MOST_TEMPLATES = 50 };
static const double NEAR = 0.005; /* a sparse file's usual max_gap */

/* Adding zero turns -0 into 0. */
static void add_gap(cmg_table *table, float gap) {
    cmg_cell(table, "%.7f", isnan(gap) ? NAN : gap + 0.0);
}

static bool finish(cmg_table *table, cmg_error *error) {
    putchar('\n');
    return cmg_table_finish(table, true, error);
}

static bool print_templates(const cmg_label_header *header, const cmg_stored_rows *row,
                            cmg_error *error) {
    cmg_table table = {.alignment = row->gap ? "rlrl" : "rll"};
    cmg_cells(&table, row->gap ? (const char *[]){"id", "template", "gap", "band", NULL}
                               : (const char *[]){"id", "template", "band", NULL});
    for (size_t id = 0; id < header->template_name.count; id++) {
        cmg_cell(&table, "%zu", id);
        cmg_cell(&table, "%s", header->template_name.items[id]);
        if (row->gap)
            add_gap(&table, row->gap[id]);
        cmg_cell(&table, "%s", row->band[id] ? "true" : "false");
    }
    return finish(&table, error);
}

/* Of a dense row, as a sparse file would have stored them. */
static bool print_near_of_dense(const cmg_label_header *header, const float *gaps,
                                cmg_error *error) {
    double reach = fmin(header->max_gap, fmax(NEAR, header->epsilon_on));
    float *least = cmg_allocate(header->pair.count, sizeof *least, error);
    if (!least)
        return false;
    for (size_t pair = 0; pair < header->pair.count; pair++)
        least[pair] = INFINITY;
    for (size_t id = 0; id < header->template_name.count; id++)
        least[header->template_pair[id]] = fminf(least[header->template_pair[id]], gaps[id]);
    cmg_table table = {.alignment = "rlr"};
    cmg_cells(&table, (const char *[]){"id", "near pair", "gap", NULL});
    for (size_t pair = 0; pair < header->pair.count; pair++) {
        if (least[pair] >= reach)
            continue;
        cmg_cell(&table, "%zu", pair);
        cmg_cell(&table, "%s", header->pair.items[pair]);
        add_gap(&table, least[pair]);
    }
    free(least);
    cmg_note("of %s, only the band and the pairs within %g m are listed; the dataset gap has all",
             cmg_counted((int64_t)header->template_name.count, "template").text, reach);
    return finish(&table, error);
}

static bool print_near(const cmg_label_header *header, const cmg_stored_rows *row,
                       cmg_error *error) {
    cmg_table table = {.alignment = row->near_gap ? "rlr" : "rl"};
    cmg_cells(&table, (const char *[]){"id", "near pair", row->near_gap ? "gap" : NULL, NULL});
    for (int64_t at = 0; at < row->near_offset[1]; at++) {
        cmg_cell(&table, "%d", row->near_pair[at]);
        cmg_cell(&table, "%s", header->pair.items[row->near_pair[at]]);
        if (row->near_gap)
            add_gap(&table, row->near_gap[at]);
    }
    return finish(&table, error);
}

static bool print_members(const cmg_label_file *file, int32_t formation, cmg_error *error) {
    cmg_formation_lists members = {0};
    cmg_table table = {.alignment = "rl"};
    bool ok = cmg_label_file_formation_lists(file, formation, 1, &members, error);
    cmg_cells(&table, (const char *[]){"id", "template in the band", NULL});
    for (int64_t at = 0; ok && at < members.offset[1]; at++) {
        cmg_cell(&table, "%d", members.templates[at]);
        cmg_cell(&table, "%s", file->header.template_name.items[members.templates[at]]);
    }
    cmg_formation_lists_free(&members);
    return ok ? finish(&table, error) : cmg_table_finish(&table, false, error);
}

static bool print_contacts(const cmg_label_file *file, const int32_t *contacts, size_t count,
                           cmg_error *error) {
    const cmg_label_tables *tables = &file->tables;
    cmg_table table = {.alignment = "lll"};
    cmg_cells(&table, (const char *[]){"pair", "principal contact", "type", NULL});
    size_t touching = 0;
    for (const int32_t *contact = contacts; contact < contacts + count; contact++) {
        if (*contact == -1)
            continue;
        cmg_cell(&table, "%s", file->header.pair.items[tables->contact_pair[*contact]]);
        cmg_cell(&table, "%s", tables->contact_name.items[*contact]);
        cmg_cell(&table, "%s", tables->contact_type.items[*contact]);
        touching++;
    }
    if (touching == 0)
        cmg_cells(&table, (const char *[]){"(none)", "", "", NULL});
    return finish(&table, error);
}

static bool print_candidates(const cmg_label_header *header, const cmg_stored_rows *row,
                             cmg_error *error) {
    cmg_table table = {.alignment = "ll"};
    cmg_cells(&table, (const char *[]){"candidate", "with", NULL});
    for (int64_t i = 0; i < 2 * row->candidate_offset[1]; i++)
        cmg_cell(&table, "%s", header->shape.items[row->candidate_pair[i]]);
    return finish(&table, error);
}

static bool print_touches(const cmg_label_header *header, const cmg_stored_rows *row,
                          cmg_error *error) {
    cmg_table table = {.alignment = "llrrrrl"};
    cmg_cells(&table,
              (const char *[]){"touch", "with", "gap", "point", "normal", "slip", "mode", NULL});
    for (int64_t at = 0; at < row->touch_offset[1]; at++) {
        const float *point = row->touch_point + 3 * at, *normal = row->touch_normal + 3 * at;
        for (int side = 0; side < 2; side++)
            cmg_cell(&table, "%s", header->shape.items[row->touch_shape[2 * at + side]]);
        add_gap(&table, row->touch_gap[at]);
        cmg_cell(&table, "% .4f % .4f % .4f", point[0] + 0.0, point[1] + 0.0, point[2] + 0.0);
        cmg_cell(&table, "% .3f % .3f % .3f", normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0);
        cmg_cell(&table, "%.4f", isnan(row->touch_slip[at]) ? NAN : row->touch_slip[at]);
        cmg_cell(&table, "%s", cmg_mode_name(row->touch_mode[at]));
    }
    if (row->touch_offset[1] == 0)
        cmg_cells(&table, (const char *[]){"(none)", "", "", "", "", "", "", NULL});
    return finish(&table, error);
}

static bool print_band(const cmg_label_file *file, const cmg_stored_rows *row, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    if (!header->sparse && header->template_name.count <= MOST_TEMPLATES)
        return print_templates(header, row, error);
    return (header->sparse ? print_near(header, row, error)
                           : !row->gap || print_near_of_dense(header, row->gap, error)) &&
           (*row->formation < 0 || print_members(file, *row->formation, error));
}

bool cmg_print_lists(const cmg_label_file *file, const cmg_stored_rows *row, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    if (!row->gap && !row->near_gap)
        cmg_note("the gaps are left out: the file was labelled with --no-gap");
    return print_band(file, row, error) &&
           (!row->contact || print_contacts(file, row->contact, header->pair.count, error)) &&
           (!header->has[CMG_NEAR_CONTACT] ||
            print_contacts(file, row->near_contact, (size_t)row->near_offset[1], error)) &&
           (!header->has[CMG_CANDIDATE_PAIR] || row->candidate_offset[1] == 0 ||
            print_candidates(header, row, error)) &&
           (!header->has[CMG_TOUCH_PAIR] || print_touches(header, row, error));
}
