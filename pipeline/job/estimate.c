#include "pipeline/job/estimate.h"

#include <stdlib.h>
#include <sys/statvfs.h>

#include "io/files.h"
#include "pipeline/terminal/messages.h"

/* Each place may compile a model, which a short run would notice. */
enum { PLACES = 4, PLACE_ROWS = 8, WORTH_SAMPLING = 50000 };

static bool sample_lists(const cmg_job *job, double *bytes, cmg_error *error) {
    const cmg_label_header *header = job->header;
    cmg_block block = {.header = header};
    void *cursor = job->source->open(job->source->context, error);
    bool ok = cursor != NULL;
    for (int place = 0; ok && place < PLACES; place++) {
        int64_t row = cmg_share_start(header->row_count, 2 * place + 1, 2 * (int64_t)PLACES);
        ok = job->source->fill(cursor, header->first_row + row, PLACE_ROWS, &block, error);
    }
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++)
        if (header->has[tensor] && !cmg_is_fixed(tensor) && !cmg_is_offsets(tensor))
            *bytes += (double)(cmg_stored_length(&block.rows, tensor) *
                               cmg_tensor_row_bytes(header, tensor)) *
                      (double)header->row_count / (double)block.rows.rows;
    if (cursor)
        job->source->close(cursor);
    cmg_block_free(&block);
    return ok;
}

static const char *ways_to_save(const cmg_label_header *header) {
    if (header->has[CMG_GAP])
        return "--sparse stores only what is near, --no-gap saves up to four fifths";
    return header->has[CMG_TOUCH_PAIR] ? "--no-touches saves most" : "--no-pair takes pairs out";
}

bool cmg_note_size(const cmg_job *job, cmg_error *error) {
    const double very_large = 5e9;
    const cmg_label_header *header = job->header;
    double fixed = cmg_label_bytes(header), lists = 0;
    if (cmg_has_lists(header) && header->row_count >= WORTH_SAMPLING &&
        !sample_lists(job, &lists, error))
        return false;
    if (fixed + lists >= very_large)
        cmg_note(
            "the labels will take %s%s; %s, --pair keeps fewer pairs, and --episodes fewer rows",
            lists > 0 ? "about " : "", cmg_size_text(fixed + lists).text, ways_to_save(header));
    char *directory = cmg_path_directory(job->output, error);
    struct statvfs disk;
    /* The lists lie both in the spool and in the file until the run ends. */
    double peak = fixed + 2 * lists;
    if (directory && lists > 0 && statvfs(directory, &disk) == 0 &&
        peak > (double)disk.f_bavail * (double)disk.f_frsize)
        cmg_warn(
            "writing %s may take %s, and its disk has %s free; if that fills, the run stops and "
            "can be resumed",
            job->output, cmg_size_text(peak).text,
            cmg_size_text((double)disk.f_bavail * (double)disk.f_frsize).text);
    bool ok = directory != NULL;
    free(directory);
    return ok;
}
