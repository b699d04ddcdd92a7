#include "io/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Without a byte order mark, UTF-16 shows by the zero byte of its first, ASCII, character. */
static const char *encoding_of(const unsigned char *bytes, size_t size) {
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])))
        return "UTF-16LE";
    if (size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1])))
        return "UTF-16BE";
    return "UTF-8";
}

static bool fail_encoding(const char *text, const char *place, cmg_error *error) {
    size_t line = 1;
    for (; *text; text++)
        line += *text == '\n';
    return cmg_fail(error, "%s, line %zu: this is not UTF-8 or UTF-16 text; save it as UTF-8",
                    place, line);
}

static bool convert(const void *bytes, size_t size, char *text, size_t room, const char *place,
                    cmg_error *error) {
    const char *encoding = encoding_of(bytes, size);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return cmg_fail_system(error, "%s: cannot decode %s (%s); save it as UTF-8", place,
                               encoding, strerror(errno));
    char *from = (char *)bytes, *end = text;
    bool ok = size == 0 || iconv(converter, &from, &size, &end, &room) != (size_t)-1;
    /* HDF5 strips the zeros that pad a string, and with them half of its last UTF-16 character. */
    if (!ok && size == 1 && strcmp(encoding, "UTF-8") != 0) {
        char last[2] = {*from, 0};
        from = last;
        size = sizeof last;
        ok = iconv(converter, &from, &size, &end, &room) != (size_t)-1;
    }
    ok = iconv_close(converter) == 0 && ok;
    /* A fixed-length string is padded with zeros. A zero anywhere else would cut the text short. */
    while (end > text && !end[-1])
        end--;
    return (ok && strlen(text) == (size_t)(end - text)) || fail_encoding(text, place, error);
}

char *cmg_decode_text(const void *bytes, size_t size, const char *place, cmg_error *error) {
    static const char mark[] = "\xef\xbb\xbf";
    size_t room = size + size / 2 + 2; /* two bytes of UTF-16 give at most three */
    char *text = cmg_allocate(room + 1, 1, error);
    if (!text || !convert(bytes, size, text, room, place, error)) {
        free(text);
        return NULL;
    }
    if (strncmp(text, mark, strlen(mark)) == 0)
        memmove(text, text + strlen(mark), strlen(text) - strlen(mark) + 1);
    return text;
}

static bool fail_read(const char *path, cmg_error *error) {
    return cmg_fail(error, "cannot read %s: %s; check the path", path, strerror(errno));
}

static bool fail_size(const char *path, size_t limit, cmg_error *error) {
    return cmg_fail(error,
                    "%s is larger than the limit of %s bytes; check that it is the right file",
                    path, cmg_count_text((int64_t)limit).text);
}

/* Piece by piece, since a pipe has no size. */
static bool read_stream(FILE *stream, const char *path, size_t limit, cmg_bytes *bytes,
                        cmg_error *error) {
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && (uintmax_t)status.st_size > limit)
        return fail_size(path, limit, error);
    while (!feof(stream)) {
        char piece[16384];
        size_t size = fread(piece, 1, sizeof piece, stream);
        if (ferror(stream))
            return fail_read(path, error);
        if (size > limit - bytes->size)
            return fail_size(path, limit, error);
        if (!cmg_bytes_add(bytes, piece, size, error))
            return false;
    }
    return true;
}

bool cmg_read_file(const char *path, size_t limit, cmg_bytes *bytes, cmg_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_read(path, error);
    bool ok = read_stream(stream, path, limit, bytes, error);
    if (fclose(stream) != 0 && ok)
        return fail_read(path, error);
    return ok;
}

char *cmg_read_text_file(const char *path, size_t limit, cmg_error *error) {
    cmg_bytes bytes = {0};
    char *text = NULL;
    if (cmg_read_file(path, limit, &bytes, error))
        text = cmg_decode_text(bytes.data, bytes.size, path, error);
    cmg_bytes_free(&bytes);
    return text;
}
