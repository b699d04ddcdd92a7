/* What every use of HDF5 needs: quiet errors, one lock, and opening with a reason for failure. */
#ifndef CMG_IO_H5_H
#define CMG_IO_H5_H

#include <hdf5.h>

#include "core/text.h"

/* HDF5 may be built without thread safety, so code that threads share holds this lock around its
 * calls. It is recursive, and it turns off the calling thread's error printing. */
void cmg_h5_lock(void);
void cmg_h5_unlock(void);

/* The innermost description on HDF5's error stack. Call it straight after the failure. */
typedef struct {
    char text[512];
} cmg_h5_cause;

cmg_h5_cause cmg_h5_last_cause(void);
/* Whether the cause is another program's lock on the file. */
bool cmg_h5_is_locked_out(const char *cause);

/* File access properties, for the caller to close, that also work where locks do not. */
hid_t cmg_h5_file_access(void);

/* Read-only. On failure: negative, saying whether the file is missing, unreadable, not HDF5, cut
 * short, open for writing elsewhere or from a newer HDF5. */
hid_t cmg_h5_open(const char *path, cmg_error *error);

/* For a file whose groups are each visited once; HDF5's cache of them would grow to 32 MB. */
void cmg_h5_limit_cache(hid_t file);

/* Closes an identifier of any kind, and ignores a negative one. The last cause survives it. */
void cmg_h5_close(hid_t id);

/* Whether every part of the path exists and leads to an object. */
bool cmg_h5_exists(hid_t location, const char *path);

/* A scalar attribute, converted to `type`. False if there is no such number. */
bool cmg_h5_number_attribute(hid_t object, const char *name, hid_t type, void *value);

/* The attribute `name`, or else the dataset, as UTF-8 text however it is stored: a string of fixed
 * or variable length, or bytes. `*text` is NULL if there is neither; the caller frees it. */
bool cmg_h5_text(hid_t object, const char *name, const char *place, char **text, cmg_error *error);

/* Whether the file's `format` attribute says that it holds labels. */
bool cmg_h5_is_label_file(hid_t file);

#endif
