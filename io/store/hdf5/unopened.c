#include "io/store/hdf5/unopened.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define SAVE_ARRAYS "save the poses or joint positions as arrays in HDF5 or npz"

static const struct {
    const char *start, *what, *remedy;
} FORMATS[] = {
    {"PK", "an npz or zip archive", "only recordings may be npz, so give an HDF5 file here"},
    {"PAR1", "a Parquet file", "Parquet is not read, so " SAVE_ARRAYS},
    {"\x93NUMPY", "one NumPy array", "give it a name in an npz: numpy.savez(FILE, qpos=array)"},
    {"\x80", "a Python pickle", "pickles are never read, so " SAVE_ARRAYS},
    {"\x1f\x8b", "compressed with gzip", "unpack it first"},
    {"version https://git-lfs", "a Git LFS pointer", "fetch the file itself with git lfs pull"},
    {"<", "XML or HTML", "give a model with --scene, or download the recording again"},
    {"{", "JSON", "give the recording, and a scene with --scene"}};

/* A first superblock says where the file ends, and is brought up to date only by a flush. */
static bool was_never_closed(const unsigned char *start, int64_t size) {
    /* Where each version of the superblock has the size of an address, and that end. */
    static const struct {
        int address_size, end;
    } places[] = {{13, 40}, {13, 44}, {9, 28}, {9, 28}};
    size_t version = start[8];
    if (memcmp(start, "\x89HDF", 4) != 0 || version >= sizeof places / sizeof *places)
        return false;
    uint64_t end;
    memcpy(&end, start + places[version].end, sizeof end);
    return start[places[version].address_size] == 8 && le64toh(end) <= 2048 &&
           (int64_t)le64toh(end) != size;
}

bool cmg_check_first_bytes(const char *path, cmg_error *error) {
    unsigned char start[64] = {0};
    struct stat status = {0};
    FILE *stream = fopen(path, "re");
    if (!stream)
        return true;
    bool has_start = fread(start, 1, sizeof start, stream) > 0 && stat(path, &status) == 0;
    if (fclose(stream) != 0 || !has_start)
        return true;
    for (size_t i = 0; i < sizeof FORMATS / sizeof *FORMATS; i++)
        if (memcmp(start, FORMATS[i].start, strlen(FORMATS[i].start)) == 0)
            return cmg_fail(error, "%s is not an HDF5 file, but %s; %s", path, FORMATS[i].what,
                            FORMATS[i].remedy);
    return !was_never_closed(start, status.st_size) ||
           cmg_fail(error,
                    "%s was never closed by its recorder, so it has no index and no program can "
                    "read it; unless that still runs, record it again, and close the file "
                    "(env.close()) before exiting",
                    path);
}
