#include "pipeline/job/flaws.h"

#include "core/pair_glob.h"
#include "io/labels/label_file.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

static bool name_invalid_rows(const cmg_job *job, cmg_bytes *places, cmg_error *error) {
    const cmg_flaws *flaws = &job->workers[0].census.flaws;
    bool ok = true;
    for (int i = 0; ok && i < CMG_INVALID_ROWS_NAMED && i < flaws->invalid; i++)
        ok = cmg_bytes_print(places, error, "\n  ") &&
             cmg_name_invalid_row(&job->workers[0], flaws->first_invalid[i], places, error);
    return ok;
}

bool cmg_check_some_row_valid(const cmg_job *job, cmg_error *error) {
    const cmg_label_header *header = job->header;
    if (header->part_count > 0 || job->workers[0].census.flaws.invalid < header->row_count)
        return true;
    cmg_bytes places = {0};
    if (name_invalid_rows(job, &places, error))
        cmg_fail(error,
                 "no row is valid, of %s; check that the scene's sources name the right datasets "
                 "and columns (cmg-batch inspect shows them). The first:%s",
                 cmg_count_text(header->row_count).text, places.data);
    cmg_bytes_free(&places);
    return false;
}

bool cmg_warn_of_invalid_rows(const cmg_job *job, cmg_error *error) {
    int64_t invalid = job->workers[0].census.flaws.invalid;
    cmg_bytes places = {0};
    bool ok = name_invalid_rows(job, &places, error);
    if (ok && invalid > 0)
        cmg_warn("%s invalid row%s of %s got NaN gaps, no band and formation -1%s:%s",
                 cmg_count_text(invalid).text, cmg_plural(invalid),
                 cmg_count_text(job->header->row_count).text,
                 invalid > CMG_INVALID_ROWS_NAMED ? "; the first" : "", places.data);
    cmg_bytes_free(&places);
    return ok;
}

static bool lists_a_match(const cmg_label_header *header, const cmg_pair_glob *glob) {
    char *const *bodies = header->body.items;
    for (size_t i = 0; i < header->pair.count; i++)
        if (cmg_pair_glob_matches(glob, bodies[header->pair_body[2 * i]],
                                  bodies[header->pair_body[2 * i + 1]]))
            return true;
    return false;
}

bool cmg_warn_of_idle_globs(const cmg_job *job, cmg_error *error) {
    const cmg_strings *globs = &job->header->pair_globs;
    if (!job->header->sparse || globs->count == 0)
        return true;
    cmg_label_file *file = cmg_label_file_open(job->output, error);
    bool ok = file != NULL;
    for (size_t i = 0; ok && i < globs->count; i++) {
        cmg_pair_glob glob;
        ok = cmg_pair_glob_parse(globs->items[i], &glob, error);
        if (ok && !lists_a_match(&file->header, &glob))
            cmg_warn("--pair %s matches no two bodies that come within %g m in any row of %s; "
                     "check the names",
                     globs->items[i], job->header->max_gap, job->output);
        cmg_pair_glob_free(&glob);
    }
    cmg_label_file_close(file);
    return ok;
}
