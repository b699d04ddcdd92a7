#include "core/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *format_list(cmg_error *error, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) >= 0)
        return text;
    cmg_fail_memory(error);
    return NULL;
}

char *cmg_format(cmg_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(error, format, arguments);
    va_end(arguments);
    return text;
}

bool cmg_strings_copy(cmg_strings *list, const char *text, cmg_error *error) {
    if (!cmg_reserve(&list->items, &list->capacity, list->count + 1, sizeof(char *), error))
        return false;
    char *copy = strdup(text);
    if (copy)
        list->items[list->count++] = copy;
    return copy || cmg_fail_memory(error);
}

bool cmg_strings_add(cmg_strings *list, cmg_error *error, const char *format, ...) {
    if (!cmg_reserve(&list->items, &list->capacity, list->count + 1, sizeof(char *), error))
        return false;
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(error, format, arguments);
    va_end(arguments);
    if (text)
        list->items[list->count++] = text;
    return text != NULL;
}

int64_t cmg_strings_find(const cmg_strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return (int64_t)i;
    return -1;
}

void cmg_strings_free(cmg_strings *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (cmg_strings){0};
}

bool cmg_bytes_add(cmg_bytes *bytes, const void *data, size_t size, cmg_error *error) {
    if (!cmg_reserve(&bytes->data, &bytes->capacity, bytes->size + size + 1, 1, error))
        return false;
    if (size)
        memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
    return true;
}

bool cmg_bytes_print(cmg_bytes *bytes, cmg_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(error, format, arguments);
    va_end(arguments);
    bool ok = text && cmg_bytes_add(bytes, text, strlen(text), error);
    free(text);
    return ok;
}

bool cmg_bytes_quote(cmg_bytes *line, const char *word, cmg_error *error) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("@%+=:,./_-", *at));
    if (plain)
        return cmg_bytes_print(line, error, " %s", word);
    bool ok = cmg_bytes_print(line, error, " '");
    for (const char *at = word; ok && *at; at++)
        ok =
            *at == '\'' ? cmg_bytes_print(line, error, "'\\''") : cmg_bytes_add(line, at, 1, error);
    return ok && cmg_bytes_print(line, error, "'");
}

void cmg_bytes_free(cmg_bytes *bytes) {
    free(bytes->data);
    *bytes = (cmg_bytes){0};
}

int cmg_compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b) {
    enum { LONGEST = 255 };
    size_t row[LONGEST + 1];
    size_t length = strnlen(b, LONGEST);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < LONGEST && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j - 1]);
            size_t cost = least(diagonal + differ, least(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cost;
        }
    }
    return row[length];
}

/* In half edits. A name that contains the word comes just after those that are one edit away. */
static size_t name_distance(const char *word, const char *name) {
    size_t distance = 2 * edit_distance(word, name);
    return strlen(word) > 2 && strcasestr(name, word) ? least(distance, 3) : distance;
}

size_t cmg_nearest_name(const char *word, const char *const *names, size_t count) {
    size_t nearest = 0;
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = name_distance(word, names[i]);
        if (distance < best) {
            best = distance;
            nearest = i;
        }
    }
    return nearest;
}

cmg_word cmg_count_text(int64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    cmg_word word = {{0}};
    for (int i = 0, at = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            word.text[at++] = ',';
        word.text[at++] = digits[i];
    }
    return word;
}

static cmg_word scaled(double value, const char *const units[6]) {
    int unit = 0;
    for (; value >= 999.5 && unit < 5; unit++)
        value /= 1000;
    cmg_word word;
    snprintf(word.text, sizeof word.text, "%.*f%s", unit > 0 && value < 99.95, value, units[unit]);
    return word;
}

cmg_word cmg_rough_text(double count) {
    return scaled(count, (const char *const[]){"", "k", "M", "G", "T", "P"});
}

cmg_word cmg_size_text(double bytes) {
    return scaled(bytes, (const char *const[]){" B", " kB", " MB", " GB", " TB", " PB"});
}
