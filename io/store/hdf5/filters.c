#include "io/store/hdf5/filters.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <libdeflate.h>
#include <limits.h>
#include <lzf.h>
#include <stdlib.h>
#include <string.h>

enum { FILTER_LZF = 32000 };

/* h5py stores the chunk's size as the third value. An earlier filter may have added to it. */
static size_t lzf_filter(unsigned flags, size_t count, const unsigned values[], size_t size,
                         size_t *capacity, void **buffer) {
    if (!(flags & H5Z_FLAG_REVERSE) || size == 0)
        return 0;
    for (size_t room = count >= 3 && values[2] ? values[2] : size; room <= UINT_MAX; room *= 2) {
        void *plain = H5allocate_memory(room, false);
        if (!plain)
            return 0;
        size_t length = lzf_decompress(*buffer, (unsigned)size, plain, (unsigned)room);
        bool needs_room = length == 0 && errno == E2BIG;
        H5free_memory(length > 0 ? *buffer : plain);
        if (length > 0) {
            *buffer = plain;
            *capacity = room;
        }
        if (!needs_room)
            return length;
    }
    return 0;
}

void cmg_register_lzf(void) {
    static const H5Z_class2_t lzf = {.version = H5Z_CLASS_T_VERS,
                                     .id = FILTER_LZF,
                                     .decoder_present = 1,
                                     .name = "lzf",
                                     .filter = lzf_filter};
    static bool registered;
    registered = registered || H5Zregister(&lzf) >= 0;
}

/* HDF5 passes over a plugin that does not load, without a word. */
static bool check_plugins(const char *name, const char *word, H5Z_filter_t id, cmg_error *error) {
    unsigned count = 0;
    H5PLsize(&count);
    bool ok = true;
    for (unsigned i = 0; ok && i < count; i++) {
        char directory[PATH_MAX] = "", pattern[PATH_MAX + 16];
        H5PLget(i, directory, sizeof directory);
        snprintf(pattern, sizeof pattern, "%s/lib*.so*", directory);
        glob_t found = {0};
        bool has_any = glob(pattern, 0, NULL, &found) == 0;
        for (size_t at = 0; ok && has_any && at < found.gl_pathc; at++) {
            const char *path = found.gl_pathv[at];
            bool is_for_it = strcasestr(cmg_last_part(path), word) != NULL;
            void *library = is_for_it ? dlopen(path, RTLD_NOW) : NULL;
            if (library)
                dlclose(library);
            else if (is_for_it)
                ok = cmg_fail(error,
                              "needs the HDF5 filter %s (number %d), whose plugin is there but "
                              "fails to load (%s); install one that was built for HDF5 %d.%d, or "
                              "store the dataset with gzip",
                              name, id, dlerror(), H5_VERS_MAJOR, H5_VERS_MINOR);
        }
        globfree(&found);
    }
    return ok;
}

static bool fail_filter(H5Z_filter_t id, const char *stored_name, cmg_error *error) {
    static const struct {
        H5Z_filter_t id;
        const char *name, *library, *package;
    } known[] = {{307, "BZip2", "bz", "the package hdf5-filter-plugin"},
                 {32001, "Blosc", "blosc", "the package hdf5-filter-plugin-blosc-serial"},
                 {32004, "LZ4", "lz4", "the package hdf5-filter-plugin"},
                 {32008, "Bitshuffle", "shuf", "the package hdf5-filter-plugin"},
                 {32013, "ZFP", "zfp", "the package hdf5-filter-plugin-zfp-serial"},
                 {32015, "Zstandard", "zstd", "Python's hdf5plugin"},
                 {32026, "Blosc2", "blosc2", "Python's hdf5plugin"}};
    const char *name = *stored_name ? stored_name : "without a name";
    const char *library = ""; /* a word in its plugin's name */
    const char *package = "its plugin (Python's hdf5plugin has many)";
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (known[i].id == id) {
            name = known[i].name;
            library = known[i].library;
            package = known[i].package;
        }
    }
    return check_plugins(name, library, id, error) &&
           cmg_fail(error,
                    "needs the HDF5 filter %s (number %d), which is missing; install %s and set "
                    "HDF5_PLUGIN_PATH to the directory of its libraries",
                    name, id, package);
}

bool cmg_check_filters(hid_t creation, cmg_error *error) {
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        H5Z_filter_t id =
            H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(id) <= 0)
            return fail_filter(id, name, error);
    }
    return true;
}

bool cmg_own_filters(hid_t creation, cmg_tiling *tiling) {
    unsigned options = 0;
    tiling->filter_count = H5Pget_nfilters(creation);
    if (tiling->filter_count < 0 ||
        (size_t)tiling->filter_count > sizeof tiling->filters / sizeof *tiling->filters ||
        H5Pget_chunk_opts(creation, &options) < 0 || options != 0)
        return false;
    for (int i = 0; i < tiling->filter_count; i++) {
        H5Z_filter_t id = H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        bool compresses = id == H5Z_FILTER_DEFLATE || id == FILTER_LZF;
        /* In this order, every step gives exactly the chunk's size. */
        if (compresses ? i != tiling->filter_count - 1 : id != H5Z_FILTER_SHUFFLE)
            return false;
        tiling->filters[i] = id;
    }
    return true;
}

size_t cmg_chunk_size(const cmg_array *array) {
    size_t size = array->number.size;
    for (int axis = 0; axis < array->rank; axis++)
        size *= (size_t)array->tiling.piece[axis];
    return size;
}

static bool fail_damaged(cmg_error *error) {
    return cmg_fail(error, "has a damaged chunk; copy or record the file again");
}

static bool inflate_chunk(const char *from, size_t size, char *to, size_t room, cmg_error *error) {
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return cmg_fail_memory(error);
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, from, size, to, room, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS || fail_damaged(error);
}

static inline void interleave(const char *restrict from, char *restrict to, size_t count,
                              size_t value_size) {
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < value_size; byte++)
            to[i * value_size + byte] = from[byte * count + i];
}

/* A constant size lets the compiler use vectors. */
static void unshuffle(const char *from, char *to, size_t size, size_t value_size) {
    if (value_size == 4)
        interleave(from, to, size / 4, 4);
    else if (value_size == 8)
        interleave(from, to, size / 8, 8);
    else
        interleave(from, to, size / value_size, value_size);
}

static bool undo_filter(const cmg_array *array, H5Z_filter_t id, const char *from, size_t size,
                        char *to, cmg_error *error) {
    size_t room = cmg_chunk_size(array);
    if (id == H5Z_FILTER_DEFLATE)
        return inflate_chunk(from, size, to, room, error);
    if (id == FILTER_LZF)
        return lzf_decompress(from, (unsigned)size, to, (unsigned)room) == room ||
               fail_damaged(error);
    if (size != room)
        return fail_damaged(error);
    unshuffle(from, to, size, array->number.size);
    return true;
}

bool cmg_undo_filters(const cmg_array *array, uint32_t skipped, char **chunk, size_t size,
                      cmg_error *error) {
    for (int i = array->tiling.filter_count - 1; i >= 0; i--) {
        if (skipped & (1U << i))
            continue;
        char *undone = cmg_allocate(cmg_chunk_size(array), 1, error);
        if (!undone)
            return false;
        bool ok = undo_filter(array, array->tiling.filters[i], *chunk, size, undone, error);
        free(*chunk);
        *chunk = undone;
        size = cmg_chunk_size(array);
        if (!ok)
            return false;
    }
    return size == cmg_chunk_size(array) || fail_damaged(error);
}
