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
