#include "io/store/npz/npy.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "io/text_file.h"

static const bool IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

static bool fail_header(cmg_error *error) {
    return cmg_fail(error, "has a damaged header, or is not NumPy's; copy or save the file again");
}

int64_t cmg_npy_header_size(const unsigned char *start, cmg_error *error) {
    int64_t size = start[8] | start[9] << 8;
    size += start[6] == 1 ? 10 : 12 + ((int64_t)start[10] << 16) + ((int64_t)start[11] << 24);
    if (memcmp(start, "\x93NUMPY", 6) == 0 && size > CMG_NPY_START_BYTES &&
        size <= CMG_MAX_NPY_HEADER_BYTES)
        return size;
    fail_header(error);
    return -1;
}

/* The header is a Python dict. This gives what follows 'key':, or "". */
static const char *value_of(const char *dict, const char *key) {
    const char *at = strstr(dict, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool parse_count(const char **at, int64_t *count) {
    char *end;
    errno = 0;
    *count = strtoll(*at, &end, 10);
    bool ok = isdigit((unsigned char)**at) && errno == 0;
    *at = end;
    return ok;
}

static bool parse_type(const char *at, cmg_npy *npy) {
    npy->kind = 'r';
    if (*at == '[')
        return true;
    if (!*at || !strchr("<>|=", *at) || !isalpha((unsigned char)at[1]))
        return false;
    npy->swapped = *at == (IS_BIG_ENDIAN ? '<' : '>');
    npy->kind = at[1];
    at += 2;
    return npy->kind == 'O' ||
           (parse_count(&at, &npy->item_size) &&
            !__builtin_mul_overflow(npy->item_size, npy->kind == 'U' ? 4 : 1, &npy->item_size));
}

static bool parse_shape(const char *at, cmg_npy *npy, cmg_error *error) {
    npy->count = npy->shape[0] = 1;
    if (*at++ != '(')
        return fail_header(error);
    for (; *at != ')'; at += strspn(at, "L, ")) {
        if (npy->rank == CMG_MAX_ARRAY_RANK)
            return cmg_fail(error, "has no shape of up to %d axes; reshape it", CMG_MAX_ARRAY_RANK);
        int64_t *size = &npy->shape[npy->rank++];
        if (!parse_count(&at, size) || __builtin_mul_overflow(npy->count, *size, &npy->count))
            return fail_header(error);
    }
    int64_t bytes;
    return !__builtin_mul_overflow(npy->count, npy->item_size, &bytes) || fail_header(error);
}

bool cmg_parse_npy_header(const char *header, int64_t size, cmg_npy *npy, cmg_error *error) {
    const char *dict = header + (header[6] == 1 ? 10 : 12),
               *order = value_of(dict, "fortran_order");
    *npy = (cmg_npy){.is_fortran = *order == 'T', .header_size = size};
    if ((*order != 'T' && *order != 'F') || !parse_type(value_of(dict, "descr"), npy))
        return fail_header(error);
    return npy->kind == 'r' || parse_shape(value_of(dict, "shape"), npy, error);
}

bool cmg_npy_is_float(const cmg_npy *npy) {
    return npy->kind == 'f' && (npy->item_size == 2 || npy->item_size == 4 || npy->item_size == 8);
}

bool cmg_check_npy_numbers(const cmg_npy *npy, cmg_error *error) {
    int64_t size = npy->item_size;
    if (cmg_npy_is_float(npy) ||
        (strchr("iub", npy->kind) && (size == 1 || size == 2 || size == 4 || size == 8)))
        return true;
    if (npy->kind == 'O')
        return cmg_fail(error, "holds pickled Python objects, which are never read; store a plain "
                               "array of numbers, one for each episode if their lengths differ");
    return cmg_fail(error, "holds %s; store a plain array of float32 or float64",
                    strchr("SU", npy->kind) ? "text" : "records, or numbers of an unusual kind");
}

static double load_number(const cmg_npy *npy, const char *from) {
    int size = (int)npy->item_size;
    double value;
    if (npy->kind == 'f') {
        cmg_copy_column((cmg_column){from, 0, {(uint8_t)size, npy->swapped}}, 1, &value,
                        CMG_FLOAT64, 1);
        return value;
    }
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * size - 1);
    for (int i = 0; i < size; i++)
        bits = bits << 8 | (unsigned char)from[npy->swapped != IS_BIG_ENDIAN ? i : size - 1 - i];
    return npy->kind == 'i' ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

/* Where the value with this index in C's order lies in Fortran's. */
static int64_t fortran_index(const cmg_npy *npy, int64_t index) {
    int64_t place = 0;
    for (int axis = npy->rank - 1; axis >= 0; axis--) {
        place = place * npy->shape[axis] + index % npy->shape[axis];
        index /= npy->shape[axis];
    }
    return place;
}

void cmg_arrange_npy(const cmg_npy *npy, const char *from, int64_t count, bool as_doubles,
                     char *to) {
    for (int64_t i = 0; i < count; i++) {
        const char *value = from + (npy->is_fortran ? fortran_index(npy, i) : i) * npy->item_size;
        if (as_doubles) {
            double number = load_number(npy, value);
            memcpy(to + i * (int64_t)sizeof number, &number, sizeof number);
        } else {
            memcpy(to + i * npy->item_size, value, (size_t)npy->item_size);
        }
    }
}

static char *decode_utf32(const cmg_npy *npy, const char *from, const char *what,
                          cmg_error *error) {
    size_t left = (size_t)npy->item_size, room = left;
    char *text = cmg_allocate(room + 1, 1, error), *to = text, *next = (char *)from;
    iconv_t converter =
        iconv_open("UTF-8", npy->swapped != IS_BIG_ENDIAN ? "UTF-32BE" : "UTF-32LE");
    bool is_open = (intptr_t)converter != -1;
    if (text && (!is_open || iconv(converter, &next, &left, &to, &room) == (size_t)-1)) {
        cmg_fail(error, "%s is not valid Unicode; store it again", what);
        free(text);
        text = NULL;
    }
    if (is_open)
        iconv_close(converter);
    return text;
}

char *cmg_npy_text(const cmg_npy *npy, const char *values, int64_t index, const char *what,
                   cmg_error *error) {
    const char *from = values + index * npy->item_size;
    if (npy->kind == 'U')
        return decode_utf32(npy, from, what, error);
    return cmg_decode_text(from, strnlen(from, (size_t)npy->item_size), what, error);
}
