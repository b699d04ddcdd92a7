#include "io/store/open.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "io/store/hdf5/hdf5_store.h"
#include "io/store/npz/folder.h"
#include "io/store/npz/npz_store.h"

static bool attach_file(cmg_store *store, cmg_error *error) {
    struct stat status;
    store->descriptor = open(store->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (store->descriptor < 0 || fstat(store->descriptor, &status) != 0)
        return cmg_fail_path(store->path, error);
    /* The lock that HDF5 takes, so that no writer starts. Not every file system has locks. */
    (void)flock(store->descriptor, LOCK_SH | LOCK_NB);
    store->stamp = cmg_stamp_of(&status);
    char start[2];
    bool is_zip = pread(store->descriptor, start, 2, 0) == 2 && memcmp(start, "PK", 2) == 0;
    store->kind = is_zip ? &CMG_NPZ_STORE : &CMG_HDF5_STORE;
    return cmg_strings_copy(&store->files, store->path, error);
}

static bool attach_folder(cmg_store *store, cmg_error *error) {
    store->kind = &CMG_NPZ_STORE;
    if (!cmg_list_episode_folder(store->path, &store->files, error))
        return false;
    for (size_t i = 0; i < store->files.count; i++) {
        cmg_stamp stamp;
        if (!cmg_file_stamp(store->files.items[i], &stamp, error))
            return false;
        store->stamp.size += stamp.size;
        store->stamp.time = stamp.time > store->stamp.time ? stamp.time : store->stamp.time;
    }
    return store->files.count > 0 ||
           cmg_fail(error, "%s is a directory, and not one episode's; give a file", store->path);
}

cmg_store *cmg_store_attach(const char *path, cmg_error *error) {
    cmg_store *store = cmg_allocate(1, sizeof *store, error);
    if (!store)
        return NULL;
    *store = (cmg_store){.path = cmg_format(error, "%s", path), .descriptor = -1};
    if (store->path &&
        (cmg_is_directory(path) ? attach_folder(store, error) : attach_file(store, error))) {
        store->first_stamp = store->stamp;
        return store;
    }
    cmg_store_close(store);
    return NULL;
}

cmg_store *cmg_store_open(const char *path, cmg_error *error) {
    cmg_store *store = cmg_store_attach(path, error);
    if (store && cmg_store_load(store, error))
        return store;
    cmg_store_close(store);
    return NULL;
}
