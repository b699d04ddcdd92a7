/* The text of an @list. */
#ifndef CMG_IO_PATH_LIST_H
#define CMG_IO_PATH_LIST_H

#include "core/text.h"

enum { CMG_MAX_LIST_BYTES = 256 << 20 };

/* Appends one item for each line of UTF-8 `text`, so that item i is line i + 1: its path, without
 * the blanks or quotes around it, or "" for a blank line or a # comment. `place` starts each
 * message. The caller frees `lines`, on failure too. */
bool cmg_parse_path_list(const char *text, const char *place, cmg_strings *lines, cmg_error *error);

#endif
