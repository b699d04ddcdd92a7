/* Which existing files an export, a report or a starter scene may replace. */
#ifndef CMG_PIPELINE_TEXT_OUTPUT_H
#define CMG_PIPELINE_TEXT_OUTPUT_H

#include "core/text.h"

typedef struct {
    const char *start;      /* what the program's own files of this kind start with */
    const char *endings[2]; /* of their names; the second may be NULL */
    bool is_disposable;     /* nobody edits one, so it is replaced without --force */
} cmg_text_kind;

/* Not every input can be listed: a label file does not name its meshes or linked files, and an
 * input that fails to open names none. So `force` replaces only a file of the same kind, by its
 * contents or its name, and none of `inputs`. */
bool cmg_check_text_output(const char *path, const cmg_text_kind *kind, const cmg_strings *inputs,
                           bool force, cmg_error *error);

#endif
