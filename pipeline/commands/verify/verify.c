/* The verify command. */
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "io/verify/raw.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/open_labels.h"
#include "pipeline/commands/verify/checks.h"
#include "pipeline/commands/verify/isolate.h"
#include "pipeline/terminal/table.h"

static bool opens(const char *path, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(path, error);
    bool ok = file != NULL;
    cmg_label_file_close(file);
    return ok;
}

static bool agrees_with_itself(const char *path, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(path, error);
    bool ok = file && cmg_verify_tables(file, error) &&
              cmg_verify_blocks(file, &(cmg_team){.size = 1}, error);
    cmg_label_file_close(file);
    return ok;
}

/* Many times what checking a sound file of that size takes. */
static int64_t seconds_for(const char *path) {
    enum { LEAST_SECONDS = 3, BYTES_PER_SECOND = 20000000 };
    struct stat status;
    return LEAST_SECONDS + (stat(path, &status) == 0 ? status.st_size / BYTES_PER_SECOND : 0);
}

/* The seal is one checksum for all that is not a tensor. Where it is broken, the place can often be
 * told from what no longer agrees. Other failures, such as a size too large for memory, mislead. */
static bool explain_broken_seal(const char *path, int64_t seconds, cmg_error *error) {
    enum { MOST_SECONDS = 30 };
    cmg_error detail;
    cmg_outcome outcome = cmg_run_isolated(
        agrees_with_itself, path, seconds < MOST_SECONDS ? seconds : MOST_SECONDS, &detail);
    if (outcome == CMG_CHECK_FAILED && strstr(detail.message, "damaged"))
        *error = detail;
    error->status = CMG_FAILURE;
    return false;
}

static bool check_seal(const char *path, cmg_error *error) {
    int64_t seconds = seconds_for(path);
    /* Opening says why a file that is not, or not yet, a label file is the wrong argument. */
    bool is_finished = cmg_looks_like_labels(path) && fnmatch("*.partial", path, 0) != 0;
    if (!is_finished && cmg_run_isolated(opens, path, seconds, error) == CMG_CHECK_FAILED)
        return false;
    cmg_outcome outcome = cmg_run_isolated(cmg_check_label_seal, path, seconds, error);
    if (outcome == CMG_CHECK_PASSED)
        return true;
    if (outcome == CMG_CHECK_CRASHED)
        return cmg_fail_system(error,
                               "%s is damaged: HDF5 cannot follow its metadata; copy it again, or "
                               "label again with --force",
                               path);
    if (error->status == CMG_FAILURE)
        return explain_broken_seal(path, seconds, error);
    error->status = CMG_FAILURE;
    return cmg_fail_at(error, "the label file's HDF5 metadata cannot be read");
}

static void add_sample(cmg_table *facts, const cmg_recomputed *sample) {
    if (sample->rows > 0)
        cmg_fact(facts, "recomputed", "%s of %s: %s", cmg_counted(sample->rows, "row").text,
                 cmg_counted(sample->episodes, "episode").text,
                 sample->rounded_rows ? "the same within rounding, as from another build"
                                      : "identical");
    if (sample->missed_episodes == 0)
        return;
    cmg_error miss = sample->miss;
    char *lines = miss.message;
    cmg_fact(facts, "not recomputed", "%s: %s",
             cmg_counted(sample->missed_episodes, "sampled episode").text, strsep(&lines, "\n"));
    while (lines)
        cmg_fact(facts, "", "%s", strsep(&lines, "\n"));
}

static bool print_result(const cmg_label_file *file, const cmg_recomputed *sample,
                         cmg_error *error) {
    const cmg_label_header *header = &file->header;
    cmg_layout layout;
    if (!cmg_read_layout(file->path, &layout, error))
        return false;
    cmg_write_printable(stdout, file->path);
    printf(" is sound\n");
    cmg_table facts = {.alignment = "ll", .indent = 2};
    cmg_fact(&facts, "checksums", "%s, and the tables%s",
             cmg_counted(cmg_block_count(header), "block").text,
             layout.repacked ? " and attributes; not the metadata, as the file was repacked"
                             : ", attributes and metadata");
    bool has_gaps = header->has[CMG_GAP] || header->has[CMG_NEAR_GAP];
    cmg_fact(&facts, "agreement", "%s%s, status, formation%s%s%s and the tables, in %s",
             has_gaps ? "gap, " : "", header->sparse ? "near pairs" : "band",
             cmg_has_contacts(header) ? ", contact" : "",
             header->has[CMG_CANDIDATE_PAIR] ? ", candidates" : "",
             header->has[CMG_TOUCH_PAIR] ? ", touches" : "",
             cmg_counted(header->row_count, "row").text);
    add_sample(&facts, sample);
    return cmg_table_finish(&facts, true, error);
}

static bool verify(const cmg_label_file *file, const cmg_team *team, cmg_error *error) {
    cmg_recomputed sample;
    if (cmg_all_ok(team, team->rank != 0 || cmg_verify_tables(file, error), error) &&
        cmg_verify_blocks(file, team, error) && cmg_verify_sample(file, team, &sample, error))
        return cmg_all_ok(team, team->rank != 0 || print_result(file, &sample, error), error);
    error->status = CMG_FAILURE;
    return false;
}

bool cmg_run_verify(const cmg_arguments *arguments, const cmg_team *team, cmg_error *error) {
    const char *path = arguments->input.inputs[0];
    if (!cmg_all_ok(team, team->rank != 0 || check_seal(path, error), error))
        return false;
    cmg_label_file *file = cmg_open_labels(path, error);
    error->status = CMG_FAILURE;
    bool ok = cmg_all_ok(team, file != NULL, error) && file && verify(file, team, error);
    cmg_label_file_close(file);
    return ok;
}
