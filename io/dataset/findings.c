#include "io/dataset/findings.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

bool cmg_findings_add(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                      const char *text, cmg_error *error) {
    static const char zeros[sizeof(int64_t)];
    size_t length = strlen(text);
    size_t padding = sizeof zeros - (size + length) % sizeof zeros; /* it also ends the text */
    cmg_finding finding = {kind, findings->shard, findings->visit, size,
                           sizeof finding + size + length + padding};
    return cmg_bytes_add(&findings->bytes, &finding, sizeof finding, error) &&
           (size == 0 || cmg_bytes_add(&findings->bytes, data, size, error)) &&
           cmg_bytes_add(&findings->bytes, text, length, error) &&
           cmg_bytes_add(&findings->bytes, zeros, padding, error);
}

bool cmg_findings_notice(cmg_findings *findings, cmg_notice_kind kind, cmg_error *error,
                         const char *format, ...) {
    char text[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return cmg_findings_add(findings, CMG_FOUND_NOTICE, &kind, sizeof kind, text, error);
}

static int compare_findings(const void *first, const void *second) {
    const cmg_finding *a = *(const cmg_finding *const *)first;
    const cmg_finding *b = *(const cmg_finding *const *)second;
    if (a->shard != b->shard)
        return a->shard < b->shard ? -1 : 1;
    if (a->visit != b->visit)
        return a->visit < b->visit ? -1 : 1;
    return (a > b) - (a < b);
}

const cmg_finding **cmg_sort_findings(const cmg_bytes *pooled, size_t *count, cmg_error *error) {
    const cmg_finding **sorted = NULL;
    size_t capacity = 0, item_size = sizeof(const cmg_finding *);
    bool ok = cmg_reserve((void *)&sorted, &capacity, 1, item_size, error);
    *count = 0;
    for (size_t at = 0; ok && at < pooled->size;) {
        const cmg_finding *finding = (const void *)(pooled->data + at);
        ok = cmg_reserve((void *)&sorted, &capacity, *count + 1, item_size, error);
        if (ok)
            sorted[(*count)++] = finding;
        at += finding->size;
    }
    if (!ok) {
        free((void *)sorted);
        return NULL;
    }
    qsort((void *)sorted, *count, item_size, compare_findings);
    return sorted;
}
