#include "io/demo/demo_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/files.h"
#include "io/scene/step.h"
#include "io/store/hdf5/h5_write.h"

static const char GENERATOR[] = "cmg-batch demo";

struct cmg_demo_file {
    const char *name;
    hid_t file, data, group_creation;
};

static bool fail_writing(const cmg_demo_file *file, cmg_error *error) {
    return cmg_fail_system(error, "%s cannot be written: %s; check the disk and its free space",
                           file->name, cmg_h5_last_cause().text);
}

/* Left to itself, the cache grows with the number of episodes, to hundreds of megabytes. */
static bool cap_metadata_cache(hid_t access) {
    H5AC_cache_config_t config = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    if (H5Pget_mdc_config(access, &config) < 0)
        return false;
    config.max_size = config.initial_size;
    return H5Pset_mdc_config(access, &config) >= 0;
}

/* Without times in the file, the same seed gives the same bytes. */
static bool create(cmg_demo_file *file, const char *path, const cmg_demo_outline *outline,
                   cmg_error *error) {
    hid_t access = cmg_h5_file_access();
    hid_t creation = H5Pcreate(H5P_FILE_CREATE);
    file->group_creation = H5Pcreate(H5P_GROUP_CREATE);
    /* The groups of HDF5 1.8 stay quick with millions of members. */
    if (H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18) >= 0 &&
        cap_metadata_cache(access) && H5Pset_obj_track_times(creation, false) >= 0 &&
        H5Pset_obj_track_times(file->group_creation, false) >= 0)
        file->file = H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
    if (file->file >= 0 &&
        (outline->env_args ||
         cmg_h5_put_text_attribute(file->file, "scene", cmg_built_in_scene("step"))) &&
        cmg_h5_put_text_attribute(file->file, "generator", GENERATOR))
        file->data = H5Gcreate2(file->file, "data", H5P_DEFAULT, file->group_creation, H5P_DEFAULT);
    bool ok = file->data >= 0;
    if (ok && outline->env_args)
        ok = cmg_h5_put_text_attribute(file->data, "env_args", outline->env_args) &&
             cmg_h5_put_attribute(file->data, "total", H5T_NATIVE_INT64, &outline->rows);
    ok = ok || fail_writing(file, error);
    cmg_h5_close(creation);
    cmg_h5_close(access);
    return ok;
}

/* Only the values are counted, so the finished file is never shorter than this. */
static bool reserve(const cmg_demo_file *file, const char *path, const cmg_demo_outline *outline,
                    cmg_error *error) {
    int64_t size = (int64_t)fmin((double)outline->rows * (double)outline->row_bytes, 0x1p62);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return cmg_fail_write(file->name, errno, error);
    bool ok = cmg_reserve_space(fd, size, file->name, error);
    bool closed = close(fd) == 0;
    return ok && (closed || cmg_fail_write(file->name, errno, error));
}

cmg_demo_file *cmg_demo_file_create(const char *path, const char *name,
                                    const cmg_demo_outline *outline, cmg_error *error) {
    cmg_demo_file *file = cmg_allocate(1, sizeof *file, error);
    if (!file)
        return NULL;
    *file = (cmg_demo_file){name, H5I_INVALID_HID, H5I_INVALID_HID, H5I_INVALID_HID};
    if (create(file, path, outline, error) && reserve(file, path, outline, error))
        return file;
    cmg_demo_file_close(file, false, error);
    return NULL;
}

static hid_t add_group(const cmg_demo_file *file, int64_t number) {
    char name[32];
    snprintf(name, sizeof name, "demo_%" PRId64, number);
    return H5Gcreate2(file->data, name, H5P_DEFAULT, file->group_creation, H5P_DEFAULT);
}

bool cmg_demo_file_add_poses(cmg_demo_file *file, int64_t number, const cmg_demo_poses *episode,
                             cmg_error *error) {
    hsize_t shape[] = {episode->rows, episode->bodies, 7};
    hid_t group = add_group(file, number);
    bool ok =
        (group >= 0 && cmg_h5_put(group, "pose", H5T_NATIVE_FLOAT, 3, shape, episode->poses) &&
         cmg_h5_put(group, "time", H5T_NATIVE_DOUBLE, 1, shape, episode->time)) ||
        fail_writing(file, error);
    cmg_h5_close(group);
    return ok;
}

bool cmg_demo_file_add_states(cmg_demo_file *file, int64_t number, const cmg_demo_states *episode,
                              cmg_error *error) {
    hsize_t states[] = {episode->rows, episode->state_width};
    hsize_t actions[] = {episode->rows, episode->action_width};
    int64_t samples = (int64_t)episode->rows;
    hid_t group = add_group(file, number);
    bool ok = (group >= 0 && cmg_h5_put_text_attribute(group, "model_file", episode->model) &&
               cmg_h5_put_text_attribute(group, "fault", episode->fault) &&
               cmg_h5_put_attribute(group, "num_samples", H5T_NATIVE_INT64, &samples) &&
               cmg_h5_put(group, "states", H5T_NATIVE_DOUBLE, 2, states, episode->states) &&
               cmg_h5_put(group, "actions", H5T_NATIVE_DOUBLE, 2, actions, episode->actions)) ||
              fail_writing(file, error);
    cmg_h5_close(group);
    return ok;
}

bool cmg_demo_file_close(cmg_demo_file *file, bool ok, cmg_error *error) {
    cmg_h5_close(file->data);
    cmg_h5_close(file->group_creation);
    bool closed = file->file >= 0 && H5Fclose(file->file) >= 0;
    ok = ok && (closed || fail_writing(file, error));
    free(file);
    return ok;
}

bool cmg_is_demo_file(const char *path) {
    cmg_error ignored;
    char *generator = NULL;
    hid_t file = cmg_h5_open(path, &ignored);
    bool is_demo = file >= 0 && cmg_h5_text(file, "generator", path, &generator, &ignored) &&
                   generator && strcmp(generator, GENERATOR) == 0;
    free(generator);
    cmg_h5_close(file);
    return is_demo;
}
