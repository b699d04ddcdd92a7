/* Owned strings, lists of them, and growing byte buffers. Zeroed structs are empty. */
#ifndef CMG_CORE_TEXT_H
#define CMG_CORE_TEXT_H

#include "core/error.h"

/* The caller frees the result. */
char *cmg_format(cmg_error *error, const char *format, ...) CMG_PRINTF(2);

typedef struct {
    char **items;
    size_t count, capacity;
} cmg_strings;

bool cmg_strings_add(cmg_strings *list, cmg_error *error, const char *format, ...) CMG_PRINTF(3);
bool cmg_strings_copy(cmg_strings *list, const char *text, cmg_error *error);
/* The index of the first item equal to `text`, or -1. */
int64_t cmg_strings_find(const cmg_strings *list, const char *text);
void cmg_strings_free(cmg_strings *list);

/* A NUL follows the data, so a buffer of text is a string. */
typedef struct {
    char *data;
    size_t size, capacity;
} cmg_bytes;

bool cmg_bytes_add(cmg_bytes *bytes, const void *data, size_t size, cmg_error *error);
bool cmg_bytes_print(cmg_bytes *bytes, cmg_error *error, const char *format, ...) CMG_PRINTF(3);
/* Adds a space and the word, quoted as a shell needs it. */
bool cmg_bytes_quote(cmg_bytes *line, const char *word, cmg_error *error);
void cmg_bytes_free(cmg_bytes *bytes);

/* For qsort and bsearch over an array of strings. */
int cmg_compare_names(const void *a, const void *b);

/* The index of the name that `word` most likely misspells or is a part of, whatever their case. */
size_t cmg_nearest_name(const char *word, const char *const *names, size_t count);

/* Short texts by value, for use within one expression: printf("%s", cmg_size_text(n).text). */
typedef struct {
    char text[32];
} cmg_word;

cmg_word cmg_count_text(int64_t count); /* 1,234,567 */
cmg_word cmg_rough_text(double count);  /* 1.2M */
cmg_word cmg_size_text(double bytes);   /* 1.2 GB */

#endif
