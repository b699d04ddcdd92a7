#include "io/dataset/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool cmg_findings_add(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                      const char *text, cmg_error *error) {
    static const char zeros[sizeof(int64_t)];
    size_t length = strlen(text);
    size_t padding = sizeof zeros - (size + length) % sizeof zeros; /* it also ends the text */
    cmg_found finding = {kind, findings->shard, findings->visit, size,
                         sizeof finding + size + length + padding};
    return cmg_bytes_add(&findings->bytes, &finding, sizeof finding, error) &&
           (size == 0 || cmg_bytes_add(&findings->bytes, data, size, error)) &&
           cmg_bytes_add(&findings->bytes, text, length, error) &&
           cmg_bytes_add(&findings->bytes, zeros, padding, error);
}

bool cmg_findings_once(cmg_findings *findings, cmg_finding_kind kind, const void *data, size_t size,
                       const char *text, cmg_error *error) {
    cmg_digest key = cmg_text_digest(text);
    cmg_digest_add(&key, &kind, sizeof kind);
    return cmg_digest_map_find(&findings->reported, key) >= 0 ||
           (cmg_digest_map_add(&findings->reported, key, 0, error) &&
            cmg_findings_add(findings, kind, data, size, text, error));
}

bool cmg_findings_missing(cmg_findings *findings, const cmg_missing *missing, cmg_error *error) {
    cmg_bytes data = {0};
    bool ok =
        cmg_bytes_add(&data, &missing->kind, sizeof missing->kind, error) &&
        cmg_bytes_add(&data, missing->remedy, strlen(missing->remedy) + 1, error) &&
        cmg_findings_once(findings, CMG_FOUND_MISSING, data.data, data.size, missing->line, error);
    cmg_bytes_free(&data);
    return ok;
}

void cmg_findings_free(cmg_findings *findings) {
    cmg_bytes_free(&findings->bytes);
    cmg_digest_map_free(&findings->reported);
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
    const cmg_found *a = *(const cmg_found *const *)first;
    const cmg_found *b = *(const cmg_found *const *)second;
    if (a->shard != b->shard)
        return a->shard < b->shard ? -1 : 1;
    if (a->visit != b->visit)
        return a->visit < b->visit ? -1 : 1;
    return (a > b) - (a < b);
}

const cmg_found **cmg_sort_findings(const cmg_bytes *pooled, size_t *count, cmg_error *error) {
    const cmg_found **sorted = NULL;
    size_t capacity = 0, item_size = sizeof(const cmg_found *);
    bool ok = cmg_reserve((void *)&sorted, &capacity, 1, item_size, error);
    *count = 0;
    for (size_t at = 0; ok && at < pooled->size;) {
        const cmg_found *finding = (const void *)(pooled->data + at);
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
