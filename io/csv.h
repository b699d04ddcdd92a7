/* Fields of CSV that a spreadsheet reads as text. Each is added to a line with no comma after it.
 */
#ifndef CMG_IO_CSV_H
#define CMG_IO_CSV_H

#include "core/text.h"

/* A name that starts like a formula gets an apostrophe before it. */
bool cmg_csv_add_name(cmg_bytes *line, const char *name, cmg_error *error);
/* Only a relative path can start so, and `./` before it leaves it the same path. */
bool cmg_csv_add_path(cmg_bytes *line, const char *path, cmg_error *error);

/* The text within a quoted field. */
bool cmg_csv_add_doubling_quotes(cmg_bytes *line, const char *text, cmg_error *error);

#endif
