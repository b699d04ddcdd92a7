/* An array whose rows lie in one npz file, or end to end in several. */
#ifndef CMG_IO_NPZ_ARRAY_H
#define CMG_IO_NPZ_ARRAY_H

#include <pthread.h>

#include "io/store/npz/archive.h"

/* The state of an npz store. It keeps one of its files open. */
typedef struct {
    char *const *names;
    size_t count, open_index;
    zip_t *open;
    pthread_mutex_t mutex; /* for threads that share an array */
    cmg_strings paths;     /* of the arrays, sorted by their bytes */
} cmg_npz_files;

/* The files are those of the list, which must outlive them, from number `first` on. */
cmg_npz_files *cmg_npz_files_new(const cmg_strings *list, size_t first, cmg_error *error);
void cmg_npz_files_free(cmg_npz_files *files);
zip_t *cmg_npz_archive(cmg_npz_files *files, size_t index, cmg_error *error);

extern const cmg_array_kind CMG_NPZ_ARRAYS;

#endif
