#include "pipeline/job/flaws.h"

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
