#include "pipeline/terminal/table.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Names are UTF-8 whatever the user's locale is. Where this one is missing, they are escaped. */
static locale_t utf8_locale(void) {
    static locale_t locale;
    if (!locale)
        locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return locale;
}

size_t cmg_write_printable(FILE *stream, const char *text) {
    locale_t before = uselocale(utf8_locale());
    size_t columns = 0;
    for (size_t left = strlen(text); left > 0;) {
        wchar_t character;
        size_t bytes = mbrtowc(&character, text, left, &(mbstate_t){0});
        int width = bytes <= left ? wcwidth(character) : -1;
        if (width < 0)
            bytes = 1;
        if (stream && width < 0)
            fprintf(stream, "\\x%02x", (unsigned char)*text);
        else if (stream)
            fwrite(text, 1, bytes, stream);
        columns += width < 0 ? strlen("\\x00") : (size_t)width;
        text += bytes;
        left -= bytes;
    }
    uselocale(before);
    return columns;
}

static void add_cell(cmg_table *table, const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0) {
        table->out_of_memory = true;
        return;
    }
    cmg_error ignored;
    if (!cmg_strings_copy(&table->cells, text, &ignored))
        table->out_of_memory = true;
    free(text);
}

void cmg_cell(cmg_table *table, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_cell(table, format, arguments);
    va_end(arguments);
}

void cmg_cells(cmg_table *table, const char *const *words) {
    for (; *words; words++)
        cmg_cell(table, "%s", *words);
}

void cmg_fact(cmg_table *table, const char *name, const char *format, ...) {
    cmg_cell(table, "%s", name);
    va_list arguments;
    va_start(arguments, format);
    add_cell(table, format, arguments);
    va_end(arguments);
}

/* Spaces are held back until text follows them, so that no line ends in any. */
static void print_row(const cmg_table *table, char *const *cells, const size_t *widths) {
    size_t spaces = (size_t)table->indent;
    for (size_t column = 0; table->alignment[column]; column++) {
        size_t spare = widths[column] - cmg_write_printable(NULL, cells[column]);
        bool right = table->alignment[column] == 'r';
        spaces += right ? spare : 0;
        if (*cells[column]) {
            printf("%*s", (int)spaces, "");
            cmg_write_printable(stdout, cells[column]);
            spaces = 0;
        }
        spaces += (right ? 0 : spare) + 2;
    }
    putchar('\n');
}

static bool print_table(const cmg_table *table, cmg_error *error) {
    size_t columns = strlen(table->alignment);
    size_t *widths = cmg_allocate(columns, sizeof *widths, error);
    if (!widths)
        return false;
    for (size_t i = 0; i < table->cells.count; i++) {
        size_t width = cmg_write_printable(NULL, table->cells.items[i]);
        if (width > widths[i % columns])
            widths[i % columns] = width;
    }
    for (size_t i = 0; i + columns <= table->cells.count; i += columns)
        print_row(table, table->cells.items + i, widths);
    free(widths);
    return true;
}

bool cmg_table_finish(cmg_table *table, bool ok, cmg_error *error) {
    ok = ok && (!table->out_of_memory || cmg_fail_memory(error)) && print_table(table, error);
    cmg_strings_free(&table->cells);
    return ok;
}

cmg_phrase cmg_counted(int64_t count, const char *noun) {
    cmg_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s %s%s", cmg_count_text(count).text, noun,
             cmg_plural(count));
    return phrase;
}

const char *cmg_plural(int64_t count) {
    return count == 1 ? "" : "s";
}
