/* Names as JSON. */
#ifndef CMG_IO_ANALYSIS_JSON_TEXT_H
#define CMG_IO_ANALYSIS_JSON_TEXT_H

#include <jansson.h>
#include <stdio.h>

#include "core/text.h"

/* A file's name need not be UTF-8; if the text is not, `?` stands for each byte beyond ASCII. */
json_t *cmg_json_text(const char *text);

/* Adds each name to `quoted` as a JSON string. */
bool cmg_quote_names(const cmg_strings *names, cmg_strings *quoted, cmg_error *error);

/* An array of the members that are in `key` and, unless it is NULL, not in `without`. */
void cmg_print_json_members(FILE *stream, const cmg_strings *quoted, const uint64_t *key,
                            const uint64_t *without);

#endif
