/* Aligned text on standard output, whatever users' names hold. */
#ifndef CMG_PIPELINE_TABLE_H
#define CMG_PIPELINE_TABLE_H

#include <stdio.h>

#include "core/text.h"

/* Writes UTF-8 text, with control characters and stray bytes as \xNN, and returns the columns that
 * it takes on a terminal. With a NULL stream it only measures. */
size_t cmg_write_printable(FILE *stream, const char *text);

typedef struct {
    const char *alignment; /* 'l' or 'r' for each column */
    int indent;
    cmg_strings cells;
    bool out_of_memory;
} cmg_table;

/* Adds the next cell, row by row. A failure is kept until the table is printed. */
void cmg_cell(cmg_table *table, const char *format, ...) CMG_PRINTF(2);
/* Adds a cell for each of the words, which end with NULL. */
void cmg_cells(cmg_table *table, const char *const *words);
/* Adds a row to a table of two columns. */
void cmg_fact(cmg_table *table, const char *name, const char *format, ...) CMG_PRINTF(3);

/* Prints the table if `ok`, and frees it. */
bool cmg_table_finish(cmg_table *table, bool ok, cmg_error *error);

typedef struct {
    char text[64];
} cmg_phrase;

/* A count with its noun, such as "1 row" or "1,000 rows". */
cmg_phrase cmg_counted(int64_t count, const char *noun);
/* The ending of a plural: "s" unless the count is 1. */
const char *cmg_plural(int64_t count);

#endif
