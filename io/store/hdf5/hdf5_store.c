#include "io/store/hdf5/hdf5_store.h"

#include <stdlib.h>
#include <string.h>

#include "io/store/hdf5/groups.h"
#include "io/store/hdf5/proof.h"
#include "io/store/hdf5/receipt.h"
#include "io/store/hdf5/tiling.h"

static bool load(cmg_store *store, cmg_error *error) {
    cmg_h5_groups *state = cmg_allocate(1, sizeof *state, error);
    hid_t file = state ? cmg_h5_open(store->path, error) : H5I_INVALID_HID;
    if (file < 0) {
        free(state);
        return false;
    }
    state->file = file;
    store->state = state;
    store->is_writable = true;
    cmg_h5_lock();
    cmg_h5_limit_cache(file);
    store->is_label_file = cmg_h5_is_label_file(file);
    store->first_stamp = cmg_stamp_by_receipt(file, store->stamp);
    cmg_h5_unlock();
    return true;
}

static void unload(cmg_store *store) {
    cmg_h5_groups *state = store->state;
    cmg_h5_lock();
    cmg_h5_groups_close(state);
    cmg_h5_close(state->file);
    cmg_h5_unlock();
    free(state);
}

/* These two take the lock. */
static hid_t enter(cmg_place group) {
    cmg_h5_lock();
    return cmg_h5_enter(group.store->state, group.path);
}

static cmg_h5_recalled recall(cmg_place group, const char *name) {
    cmg_h5_lock();
    return cmg_h5_recall(group.store->state, group.path, name);
}

static bool leave(bool result) {
    cmg_h5_unlock();
    return result;
}

static cmg_object find(cmg_place group, const char *name) {
    cmg_h5_recalled found = recall(group, name);
    cmg_object object = found.is_known ? found.object : cmg_h5_find(found.group, found.rest);
    cmg_h5_unlock();
    return object;
}

static bool list(cmg_place group, size_t most, cmg_members *members, cmg_error *error) {
    cmg_h5_lock();
    return leave(cmg_h5_list(group.store->state, group, most, members, error));
}

static bool read_text(cmg_place group, const char *name, const char *what, char **text,
                      cmg_error *error) {
    return leave(cmg_h5_text(enter(group), name, what, text, error));
}

static bool add_texts(hid_t id, hid_t type, size_t count, cmg_strings *texts, cmg_error *error) {
    bool is_variable = H5Tis_variable_str(type) > 0;
    size_t size = H5Tget_size(type);
    void *values = cmg_allocate(count, size, error);
    bool ok = values &&
              (H5Dread(id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0 ||
               cmg_fail(error, "cannot be read (%s); store it again", cmg_h5_last_cause().text));
    for (size_t i = 0; values && i < count; i++) {
        char *own = is_variable ? ((char **)values)[i] : NULL;
        ok = ok && (is_variable ? cmg_strings_copy(texts, own ? own : "", error)
                                : cmg_strings_add(texts, error, "%.*s", (int)size,
                                                  (char *)values + i * size));
        H5free_memory(own);
    }
    free(values);
    return ok;
}

static bool read_texts(cmg_place group, const char *name, cmg_strings *texts, cmg_error *error) {
    enum { MOST_BYTES = 1 << 30 };
    hid_t id = H5Dopen2(enter(group), name, H5P_DEFAULT);
    hid_t type = H5Dget_type(id), space = H5Dget_space(id);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    bool is_list = H5Tget_class(type) == H5T_STRING && count > 0 &&
                   (size_t)count <= MOST_BYTES / H5Tget_size(type);
    bool ok = count == 0 || (is_list ? add_texts(id, type, (size_t)count, texts, error)
                                     : cmg_fail(error, "is not a list of names; store strings"));
    cmg_h5_close(space);
    cmg_h5_close(type);
    cmg_h5_close(id);
    return leave(ok || cmg_fail_at(error, "%s: %s", group.store->path, name));
}

static bool is_linked(cmg_place group, const char *name) {
    cmg_h5_recalled found = recall(group, name);
    return leave(!found.is_known && cmg_h5_is_linked(found.group, found.rest));
}

static void explain_link(cmg_place group, const char *name, cmg_error *error) {
    leave(cmg_h5_fail_link(enter(group), name, error));
}

static void find_holder(cmg_place group, const char *name, cmg_holder *holder) {
    hid_t object = H5Oopen(enter(group), name, H5P_DEFAULT);
    hid_t file = H5Iget_file_id(object);
    if (file >= 0)
        *holder = (cmg_holder){cmg_h5_file_of(object),
                               cmg_h5_resolve_soft_links(file, cmg_h5_path_of(object).text)};
    cmg_h5_close(file);
    cmg_h5_close(object);
    cmg_h5_unlock();
}

static bool has_attribute(cmg_place group, const char *name) {
    return leave(H5Aexists(enter(group), name) > 0);
}

static bool read_numbers(cmg_place group, const char *name, double *values, int count) {
    hid_t attribute = H5Aopen(enter(group), name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool ok = H5Sget_simple_extent_npoints(space) == count &&
              H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0;
    cmg_h5_close(space);
    cmg_h5_close(attribute);
    return leave(ok);
}

static bool open_array(cmg_place group, const char *name, bool prove, cmg_array *array,
                       cmg_strings *files, cmg_error *error) {
    const char *file = group.store->path;
    cmg_h5_recalled found = recall(group, name);
    if (!cmg_h5_array_peek(found.group, found.rest, array, error))
        return leave(false);
    array->is_elsewhere = strcmp(cmg_h5_file_of(array->handle).text, file) != 0;
    if (array->is_float && !array->is_elsewhere)
        array->offset = cmg_h5_offset_of(array);
    if (array->offset >= 0)
        return leave(true);
    if (prove && !cmg_prove_array(array, file, 0, files, error))
        return leave(false);
    cmg_plan_tiling(array);
    /* An open virtual dataset keeps open every source that it has read. */
    if (array->is_virtual)
        cmg_h5_array_close(array);
    return leave(true);
}

static void close_array(cmg_array *array) {
    cmg_h5_lock();
    cmg_h5_array_close(array);
    cmg_h5_unlock();
}

static bool read_rows(const cmg_array *array, int64_t row, int64_t rows, char **values,
                      cmg_error *error) {
    *values = malloc((size_t)(rows * array->width) * array->number.size);
    if (!*values)
        return cmg_fail_memory(error);
    hid_t file = enter((cmg_place){array->store, "/"});
    return leave(cmg_read_window(file, array, row, rows, *values, error));
}

static const cmg_array_kind arrays = {open_array, close_array, read_rows, cmg_read_chunk};

const cmg_store_kind CMG_HDF5_STORE = {.arrays = &arrays,
                                       .load = load,
                                       .unload = unload,
                                       .find = find,
                                       .list = list,
                                       .text = read_text,
                                       .texts = read_texts,
                                       .is_linked = is_linked,
                                       .explain_link = explain_link,
                                       .find_holder = find_holder,
                                       .has_attribute = has_attribute,
                                       .numbers = read_numbers};
