#include "io/store/hdf5/h5.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/store/hdf5/unopened.h"

#include "io/scene/json/scene_file.h"
#include "io/text_file.h"

static pthread_mutex_t library = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void cmg_h5_lock(void) {
    static _Thread_local bool quiet;
    pthread_mutex_lock(&library);
    if (!quiet) {
        /* Every file is closed and checked before then, and HDF5's own clean-up at exit can crash
         * on one whose close failed. */
        H5dont_atexit();
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    }
    quiet = true;
}

void cmg_h5_unlock(void) {
    pthread_mutex_unlock(&library);
}

static herr_t keep_first(unsigned depth, const H5E_error2_t *entry, void *context) {
    static const char marker[] = "error message = '";
    cmg_h5_cause *cause = context;
    if (depth != 0 || !entry->desc)
        return 0;
    /* A failed system call comes wrapped in a dump of its arguments. */
    const char *reason = strstr(entry->desc, marker);
    if (reason) {
        reason += strlen(marker);
        snprintf(cause->text, sizeof cause->text, "%.*s: %.*s", (int)strcspn(entry->desc, ":,"),
                 entry->desc, (int)strcspn(reason, "'"), reason);
    } else {
        snprintf(cause->text, sizeof cause->text, "%s", entry->desc);
    }
    return 0;
}

cmg_h5_cause cmg_h5_last_cause(void) {
    cmg_h5_cause cause = {"HDF5 gave no reason"};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
    return cause;
}

bool cmg_h5_is_locked_out(const char *cause) {
    return strstr(cause, "lock") && strstr(cause, strerror(EAGAIN));
}

static bool check_readable(const char *path, cmg_error *error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return cmg_fail(error, "%s: %s; check the path and its permissions", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return cmg_fail(error, "%s is %s; give an HDF5 file", path,
                        S_ISDIR(status.st_mode) ? "a directory" : "not a plain file");
    if (status.st_size == 0)
        return cmg_fail(error, "%s is empty, so not an HDF5 file; copy or record it again", path);
    return true;
}

static void explain_open(const char *path, const char *cause, cmg_error *error) {
    if (!cmg_h5_is_locked_out(cause) && !cmg_check_first_bytes(path, error))
        return;
    if (strstr(cause, "signature"))
        cmg_fail(error, "%s is not an HDF5 file; check the path, and that it was downloaded whole",
                 path);
    else if (strstr(cause, "truncated"))
        cmg_fail(error, "%s is truncated (%s); copy or record it again", path, cause);
    else if (cmg_h5_is_locked_out(cause))
        cmg_fail(error, "%s is open for writing elsewhere; close it there, or label a copy", path);
    else if (strstr(cause, "already open"))
        cmg_fail(error,
                 "%s is open for writing elsewhere, or its writer died; close it there, or run "
                 "h5clear -s on it",
                 path);
    else if (strstr(cause, "version"))
        cmg_fail(error,
                 "%s is damaged or from a newer HDF5 than this build's %d.%d (%s); save it again "
                 "with libver=\"earliest\", or build against a newer HDF5",
                 path, H5_VERS_MAJOR, H5_VERS_MINOR, cause);
    else
        cmg_fail(error, "%s cannot be opened (%s); if it is damaged, copy or record it again", path,
                 cause);
}

hid_t cmg_h5_file_access(void) {
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
    /* Cluster file systems are often mounted without locks. */
    H5Pset_file_locking(access, true, true);
#endif
    return access;
}

hid_t cmg_h5_open(const char *path, cmg_error *error) {
    if (!check_readable(path, error))
        return H5I_INVALID_HID;
    cmg_h5_lock();
    hid_t access = cmg_h5_file_access();
    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (file < 0)
        explain_open(path, cmg_h5_last_cause().text, error);
    cmg_h5_close(access);
    cmg_h5_unlock();
    return file;
}

void cmg_h5_close(hid_t id) {
    if (id <= 0)
        return;
    /* Every call clears the error stack, so set aside one that holds a cause. */
    hid_t stack = H5Eget_num(H5E_DEFAULT) > 0 ? H5Eget_current_stack() : H5I_INVALID_HID;
    H5Idec_ref(id);
    if (stack >= 0)
        H5Eset_current_stack(stack);
}

bool cmg_h5_exists(hid_t location, const char *path) {
    /* A missing group on the way is an error here, which serves as a no. */
    return H5Oexists_by_name(location, path, H5P_DEFAULT) > 0;
}

bool cmg_h5_number_attribute(hid_t object, const char *name, hid_t type, void *value) {
    if (H5Aexists(object, name) <= 0)
        return false;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool ok = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    cmg_h5_close(space);
    cmg_h5_close(attribute);
    return ok;
}

/* An attribute or a dataset. */
typedef struct {
    hid_t id, type, space;
    bool is_attribute;
    const char *place;
} stored_text;

static bool read_whole(const stored_text *stored, void *buffer, cmg_error *error) {
    herr_t status = stored->is_attribute
                        ? H5Aread(stored->id, stored->type, buffer)
                        : H5Dread(stored->id, stored->type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    return status >= 0 || cmg_fail(error, "%s cannot be read (%s); store it again", stored->place,
                                   cmg_h5_last_cause().text);
}

static bool check_text_size(const stored_text *stored, double size, cmg_error *error) {
    return size <= CMG_MAX_SCENE_BYTES ||
           cmg_fail(error, "%s holds %s; the limit for a text is %s", stored->place,
                    cmg_size_text(size).text, cmg_size_text(CMG_MAX_SCENE_BYTES).text);
}

static char *read_variable(const stored_text *stored, cmg_error *error) {
    char *bytes = NULL;
    if (!read_whole(stored, &bytes, error))
        return NULL;
    size_t size = bytes ? strlen(bytes) : 0;
    char *text = check_text_size(stored, (double)size, error)
                     ? cmg_decode_text(bytes ? bytes : "", size, stored->place, error)
                     : NULL;
    H5free_memory(bytes);
    return text;
}

static char *read_fixed(const stored_text *stored, size_t size, cmg_error *error) {
    char *bytes = cmg_allocate(size + 1, 1, error);
    char *text = NULL;
    if (bytes && read_whole(stored, bytes, error)) {
        while (size > 0 && bytes[size - 1] == '\0')
            size--;
        /* A NUL within means UTF-16, whose last zero byte is not padding. */
        if (size % 2 == 1 && memchr(bytes, '\0', size))
            size++;
        text = cmg_decode_text(bytes, size, stored->place, error);
    }
    free(bytes);
    return text;
}

static char *read_text(const stored_text *stored, cmg_error *error) {
    H5T_class_t kind = H5Tget_class(stored->type);
    size_t size = H5Tget_size(stored->type);
    hssize_t count = H5Sget_simple_extent_npoints(stored->space);
    if (kind == H5T_STRING && H5Tis_variable_str(stored->type) > 0 && count == 1)
        return read_variable(stored, error);
    bool is_bytes = kind == H5T_OPAQUE || (kind == H5T_INTEGER && size == 1) ||
                    (kind == H5T_STRING && (count == 1 || size == 1));
    if (!is_bytes || count < 0) {
        cmg_fail(error, "%s is not one text; store it as a string or as bytes", stored->place);
        return NULL;
    }
    if (!check_text_size(stored, (double)size * (double)count, error))
        return NULL;
    return read_fixed(stored, size * (size_t)count, error);
}

bool cmg_h5_text(hid_t object, const char *name, const char *place, char **text, cmg_error *error) {
    *text = NULL;
    stored_text stored = {.is_attribute = H5Aexists(object, name) > 0, .place = place};
    if (stored.is_attribute)
        stored.id = H5Aopen(object, name, H5P_DEFAULT);
    else if (H5Lexists(object, name, H5P_DEFAULT) > 0)
        stored.id = H5Oopen(object, name, H5P_DEFAULT);
    else
        return true;
    if (stored.id < 0)
        return cmg_fail(error, "%s cannot be opened (%s); store it again", place,
                        cmg_h5_last_cause().text);
    bool is_text = stored.is_attribute || H5Iget_type(stored.id) == H5I_DATASET;
    if (is_text) {
        stored.type = stored.is_attribute ? H5Aget_type(stored.id) : H5Dget_type(stored.id);
        stored.space = stored.is_attribute ? H5Aget_space(stored.id) : H5Dget_space(stored.id);
        *text = read_text(&stored, error);
    }
    cmg_h5_close(stored.space);
    cmg_h5_close(stored.type);
    cmg_h5_close(stored.id);
    return !is_text || *text;
}

bool cmg_h5_is_label_file(hid_t file) {
    cmg_error ignored;
    char *format = NULL;
    bool is_labels = H5Aexists(file, "format") > 0 &&
                     cmg_h5_text(file, "format", "format", &format, &ignored) && format &&
                     strcmp(format, "cmg-batch") == 0;
    free(format);
    return is_labels;
}

void cmg_h5_limit_cache(hid_t file) {
    H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    if (H5Fget_mdc_config(file, &config) < 0)
        return;
    config.set_initial_size = true;
    config.initial_size = config.min_size = 256 << 10;
    config.incr_mode = H5C_incr__off;
    config.decr_mode = H5C_decr__off;
    H5Fset_mdc_config(file, &config);
}
