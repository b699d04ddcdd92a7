#include "io/store/hdf5/receipt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* It is followed by the first size, the first time and the time of the rewrite. */
static const char MARK[] = "\ncmg-batch rewrote this file:";

typedef struct {
    cmg_stamp first;
    int64_t rewritten_time;
} receipt;

/* For the caller to free; empty if there is none, and NULL on failure. */
static char *read_comment(hid_t file) {
    ssize_t length = H5Oget_comment_by_name(file, "/", NULL, 0, H5P_DEFAULT);
    char *comment = length >= 0 ? calloc((size_t)length + 1, 1) : NULL;
    if (comment && H5Oget_comment_by_name(file, "/", comment, (size_t)length + 1, H5P_DEFAULT) >= 0)
        return comment;
    free(comment);
    return NULL;
}

bool cmg_put_receipt(hid_t file, cmg_stamp first, int64_t rewritten_time) {
    char *comment = read_comment(file), *earlier = comment ? strstr(comment, MARK) : NULL;
    if (earlier)
        *earlier = '\0';
    cmg_error ignored;
    char *text = comment ? cmg_format(&ignored, "%s%s %" PRId64 " %" PRId64 " %" PRId64, comment,
                                      MARK, first.size, first.time, rewritten_time)
                         : NULL;
    bool ok = text && H5Oset_comment_by_name(file, "/", text, H5P_DEFAULT) >= 0;
    free(text);
    free(comment);
    return ok;
}

static bool read_receipt(hid_t file, receipt *found) {
    char *comment = read_comment(file), *at = comment ? strstr(comment, MARK) : NULL;
    bool has = at != NULL;
    if (has) {
        found->first.size = strtoll(at + strlen(MARK), &at, 10);
        found->first.time = strtoll(at, &at, 10);
        found->rewritten_time = strtoll(at, &at, 10);
    }
    free(comment);
    return has;
}

/* Version 1 kept it in attributes of /cmg. */
static bool read_old_receipt(hid_t file, receipt *found) {
    if (!cmg_h5_exists(file, "cmg"))
        return false;
    hid_t group = H5Oopen(file, "cmg", H5P_DEFAULT);
    bool has =
        cmg_h5_number_attribute(group, "rewritten_time", H5T_NATIVE_INT64,
                                &found->rewritten_time) &&
        cmg_h5_number_attribute(group, "source_size", H5T_NATIVE_INT64, &found->first.size) &&
        cmg_h5_number_attribute(group, "source_time", H5T_NATIVE_INT64, &found->first.time);
    cmg_h5_close(group);
    return has;
}

cmg_stamp cmg_stamp_by_receipt(hid_t file, cmg_stamp present) {
    receipt found;
    bool has = read_receipt(file, &found) || read_old_receipt(file, &found);
    return has && found.rewritten_time == present.time ? found.first : present;
}
