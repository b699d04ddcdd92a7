#include "pipeline/commands/label/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

enum { FORMATIONS_SHOWN = 5, NAME_COLUMNS = 150 };

/* One template by its name, and several of a pair as "B-L (5)". */
static int print_pair(const cmg_label_header *header, int32_t first, int count) {
    int columns = printf("  ");
    columns += (int)cmg_write_printable(
        stdout, count == 1 ? header->template_name.items[first]
                           : header->pair.items[header->template_pair[first]]);
    return count == 1 ? columns : columns + printf(" (%d)", count);
}

static void print_formation(const cmg_label_header *header, const cmg_formation_lists *formation,
                            int64_t id) {
    const int32_t *templates = formation->templates;
    printf("  %5.1f%%  #%-5lld", 100 * (double)formation->rows[0] / (double)header->row_count,
           (long long)id);
    int columns = 0;
    int64_t at = 0, count = formation->offset[1];
    while (at < count && columns < NAME_COLUMNS) {
        int64_t first = at;
        while (at < count &&
               header->template_pair[templates[at]] == header->template_pair[templates[first]])
            at++;
        columns += print_pair(header, templates[first], (int)(at - first));
    }
    puts(count == 0 ? "  no contact" : at < count ? "  and more" : "");
}

static bool print_commonest(const cmg_label_file *file, cmg_error *error) {
    int64_t count = file->tables.formation_count, top[FORMATIONS_SHOWN + 1], shown = 0;
    int64_t *rows = cmg_allocate((size_t)count, sizeof *rows, error);
    bool ok = rows && cmg_label_file_formation_array(file, CMG_FORMATION_COUNTS, 0, (size_t)count,
                                                     rows, error);
    for (int64_t id = 0; ok && id < count; id++) {
        int64_t at = shown;
        for (; at > 0 && rows[top[at - 1]] < rows[id]; at--)
            top[at] = top[at - 1];
        top[at] = id;
        shown += shown < FORMATIONS_SHOWN;
    }
    free(rows);
    if (shown > 0)
        printf("%s formation%s%s, with the number of a pair's templates in the band:\n",
               cmg_count_text(count).text, cmg_plural(count),
               count > shown ? "; the commonest" : "");
    cmg_formation_lists formation = {0};
    for (int64_t i = 0; ok && i < shown; i++) {
        ok = cmg_label_file_formation_lists(file, top[i], 1, &formation, error);
        if (ok)
            print_formation(&file->header, &formation, top[i]);
    }
    cmg_formation_lists_free(&formation);
    return ok;
}

/* A model's formations are long and much alike, so they are only counted. */
static bool print_counts(const cmg_label_file *file, cmg_error *error) {
    bool has_touches = file->header.has[CMG_TOUCH_PAIR];
    if (has_touches)
        printf("Touches: %s\n", cmg_count_text(file->tables.entries[CMG_LIST_TOUCHES]).text);
    if (!has_touches || !file->header.has_model)
        return print_commonest(file, error);
    printf("Formations: %s; cmg-batch events and analyze tell more\n",
           cmg_count_text(file->tables.formation_count).text);
    return true;
}

static void print_contents(const char *path) {
    cmg_error error;
    cmg_label_file *file = cmg_label_file_open(path, &error);
    if (!file || !print_counts(file, &error))
        cmg_warn("the labels are written, but reading them back failed: %s", error.message);
    cmg_label_file_close(file);
}

void cmg_print_summary(const cmg_job *job, const char *verb, char *detail, double seconds) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    int64_t peak_kib = usage.ru_maxrss, threads = job->threads;
    cmg_maximum(job->team, &peak_kib, 1);
    cmg_sum(job->team, &threads, 1);
    if (job->team->rank != 0)
        return;
    int64_t rows = job->header->row_count, episodes = (int64_t)job->header->episode_count;
    printf("%s %s row%s of %s episode%s in %.2f s: %s rows/s on %d rank%s and %d thread%s, at most "
           "%s a rank\n",
           verb, cmg_count_text(rows).text, cmg_plural(rows), cmg_count_text(episodes).text,
           cmg_plural(episodes), seconds,
           cmg_rough_text((double)(rows - job->kept_rows) / seconds).text, job->team->size,
           cmg_plural(job->team->size), (int)threads, cmg_plural(threads),
           cmg_size_text(1024 * (double)peak_kib).text);
    if (detail)
        cmg_write_lines(stdout, detail);
    print_contents(job->output);
    int64_t deep = job->workers[0].census.flaws.too_deep;
    if (deep > 0)
        printf("%s row%s with an overlap deeper than %g m (status bit 1)\n",
               cmg_count_text(deep).text, cmg_plural(deep), cmg_too_deep(job->header->epsilon_pen));
    fputs("Wrote ", stdout);
    cmg_write_printable(stdout, job->output);
    putchar('\n');
}
