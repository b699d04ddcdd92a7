#include "pipeline/commands/open_labels.h"

#include "pipeline/terminal/messages.h"

void cmg_warn_of_skipped(const char *path, const cmg_strings *skipped) {
    enum { SHOWN = 10 };
    cmg_bytes list = {0};
    cmg_error ignored;
    for (size_t i = 0; i < skipped->count && i < SHOWN; i++)
        cmg_bytes_print(&list, &ignored, "\n  %s", skipped->items[i]);
    if (skipped->count > 0)
        cmg_warn("%s lacks the contacts of what was skipped:%s%s", path, list.data ? list.data : "",
                 skipped->count > SHOWN ? "\n  and more, in its attribute skipped" : "");
    cmg_bytes_free(&list);
}

cmg_label_file *cmg_open_labels(const char *path, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(path, error);
    if (file)
        cmg_warn_of_skipped(path, &file->header.skipped);
    return file;
}

static bool fail_handless(const cmg_label_file *file, cmg_error *error) {
    enum { SHOWN = 12 };
    const cmg_strings *bodies = &file->header.body;
    cmg_bytes list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < bodies->count && i < SHOWN; i++)
        ok = cmg_bytes_print(&list, error, "%s%s", i ? ", " : "", bodies->items[i]);
    if (ok)
        cmg_fail(
            error,
            "%s: no hand was found; name its bodies with --hand NAME=GLOB. The bodies%s are: %s%s",
            file->path, file->header.sparse ? " that come near another" : "",
            list.size ? list.data : "none", bodies->count > SHOWN ? " and more" : "");
    cmg_bytes_free(&list);
    return false;
}

cmg_stories *cmg_open_stories(const cmg_label_file *file, const cmg_role_overrides *roles,
                              int64_t min_rows, cmg_error *error) {
    cmg_stories *stories = cmg_stories_open(file, roles, min_rows, error);
    if (!stories || cmg_stories_cast(stories)->hand_count > 0)
        return stories;
    cmg_stories_close(stories);
    fail_handless(file, error);
    return NULL;
}
