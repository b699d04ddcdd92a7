#include "pipeline/commands/label/summary.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

enum { FORMATIONS_SHOWN = 5, NAME_COLUMNS = 150 };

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

static bool has_template(const uint64_t *key, size_t id) {
    return key[id / 64] >> (63 - id % 64) & 1;
}

/* The templates of one pair in a formation: one by its name, and several as "B-L (5)". */
static int print_pair(const cmg_label_header *header, const uint64_t *key, size_t *id) {
    int32_t pair = header->template_pair[*id];
    size_t first = *id;
    int count = 0;
    for (; *id < header->template_name.count && header->template_pair[*id] == pair; ++*id)
        count += has_template(key, *id);
    const char *name = count == 1 ? header->template_name.items[first] : header->pair.items[pair];
    int columns = printf("  ");
    columns += (int)cmg_write_printable(stdout, name);
    return count == 1 ? columns : columns + printf(" (%d)", count);
}

static void print_formation(const cmg_label_header *header, const uint64_t *key, size_t number,
                            uint64_t rows) {
    printf("  %5.1f%%  #%-5zu", 100 * (double)rows / (double)header->row_count, number);
    int columns = 0;
    size_t id = 0;
    while (id < header->template_name.count && (columns < NAME_COLUMNS || !has_template(key, id))) {
        if (has_template(key, id))
            columns += print_pair(header, key, &id);
        else
            id++;
    }
    puts(columns == 0 ? "  no contact" : id < header->template_name.count ? "  and more" : "");
}

static void print_commonest(const cmg_job *job) {
    size_t words = cmg_key_words(job->header->template_name.count), stride = words + 1;
    const uint64_t *entries = (const uint64_t *)job->formations.data;
    size_t count = job->formations.size / sizeof *entries / stride;
    size_t top[FORMATIONS_SHOWN + 1], shown = 0;
    for (size_t id = 0; id < count; id++) {
        size_t at = shown;
        for (; at > 0 && entries[top[at - 1] * stride + words] < entries[id * stride + words]; at--)
            top[at] = top[at - 1];
        top[at] = id;
        shown += shown < FORMATIONS_SHOWN;
    }
    if (count > 0)
        printf("%s formation%s%s, with the number of a pair's templates in the band:\n",
               cmg_count_text((int64_t)count).text, cmg_plural((int64_t)count),
               count > shown ? "; the commonest" : "");
    for (size_t i = 0; i < shown; i++)
        print_formation(job->header, entries + top[i] * stride, top[i],
                        entries[top[i] * stride + words]);
}

void cmg_print_summary(const cmg_job *job, const char *verb, char *detail, double seconds) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    int64_t peak_kib = usage.ru_maxrss, threads = job->threads;
    cmg_maximum(job->team, &peak_kib, 1);
    cmg_sum(job->team, &threads, 1);
    if (job->team->rank != 0)
        return;
    int64_t rows = job->header->row_count, episodes = (int64_t)job->header->episode_name.count;
    printf("%s %s row%s of %s episode%s in %.2f s: %s rows/s on %d rank%s and %d thread%s, at most "
           "%s a rank\n",
           verb, cmg_count_text(rows).text, cmg_plural(rows), cmg_count_text(episodes).text,
           cmg_plural(episodes), seconds,
           cmg_rough_text((double)(rows - job->kept_rows) / seconds).text, job->team->size,
           cmg_plural(job->team->size), (int)threads, cmg_plural(threads),
           cmg_size_text(1024 * (double)peak_kib).text);
    if (detail)
        cmg_write_lines(stdout, detail);
    print_commonest(job);
    int64_t deep = job->workers[0].census.flaws.too_deep;
    if (deep > 0)
        printf("%s row%s with an overlap deeper than epsilon_pen (status bit 1)\n",
               cmg_count_text(deep).text, cmg_plural(deep));
    fputs("Wrote ", stdout);
    cmg_write_printable(stdout, job->output);
    putchar('\n');
}
