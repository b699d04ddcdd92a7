/* Bytes to text. */
#ifndef CMG_IO_TEXT_FILE_H
#define CMG_IO_TEXT_FILE_H

#include "core/text.h"

/* UTF-8 or UTF-16 bytes as UTF-8 without a byte order mark. The caller frees the result. */
char *cmg_decode_text(const void *bytes, size_t size, const char *place, cmg_error *error);

/* The same for a file of at most `limit` bytes. */
char *cmg_read_text_file(const char *path, size_t limit, cmg_error *error);

/* A file's bytes as they are. The caller frees `bytes`, which starts empty, on failure too. */
bool cmg_read_file(const char *path, size_t limit, cmg_bytes *bytes, cmg_error *error);

#endif
