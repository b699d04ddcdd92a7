#include "io/labels/write.h"

#include <hdf5_hl.h>
#include <stdlib.h>
#include <string.h>

#include "core/formation.h"
#include "io/labels/schema.h"
#include "io/store/hdf5/h5_write.h"

/* Functions here return false on any failure; `error` stays unset when the failure is HDF5's. */
typedef struct {
    hid_t file;
    const cmg_label_header *header;
    cmg_sizes sizes;
    cmg_error error;
} writer;

/* netCDF-4's mark for an axis without coordinates. Its dataset is never written, so has no bytes.
 */
static bool add_bare_axis(const writer *out, cmg_axis axis) {
    char mark[80];
    snprintf(mark, sizeof mark, "This is a netCDF dimension but not a netCDF variable.%10llu",
             (unsigned long long)out->sizes.of[axis]);
    hid_t space = H5Screate_simple(1, &out->sizes.of[axis], NULL);
    hid_t scale = H5Dcreate2(out->file, cmg_axis_name(axis), H5T_IEEE_F32BE, space, H5P_DEFAULT,
                             H5P_DEFAULT, H5P_DEFAULT);
    bool ok = scale >= 0 && H5DSset_scale(scale, mark) >= 0;
    cmg_h5_close(scale);
    cmg_h5_close(space);
    return ok;
}

static bool attach_axis(const writer *out, hid_t dataset, int index, cmg_axis axis) {
    const char *name = cmg_axis_name(axis);
    if (!cmg_h5_exists(out->file, name) && !add_bare_axis(out, axis))
        return false;
    hid_t scale = H5Dopen2(out->file, name, H5P_DEFAULT);
    bool ok = scale >= 0 && H5DSattach_scale(dataset, scale, (unsigned)index) >= 0;
    cmg_h5_close(scale);
    return ok;
}

static bool name_axes(const writer *out, const cmg_label_array *array) {
    if (strchr(array->path, '/'))
        return true;
    hid_t dataset = H5Dopen2(out->file, array->path, H5P_DEFAULT);
    bool is_coordinate = strcmp(array->path, cmg_axis_name(array->axes[0])) == 0;
    bool ok = dataset >= 0 && (!is_coordinate || H5DSset_scale(dataset, array->path) >= 0);
    for (int i = 0; ok && !is_coordinate && i < array->rank; i++)
        ok = attach_axis(out, dataset, i, array->axes[i]);
    cmg_h5_close(dataset);
    return ok;
}

static bool put_arrays(const writer *out, const cmg_label_array *arrays, const void *owner) {
    bool ok = true;
    for (const cmg_label_array *array = arrays; ok && array->path; array++) {
        if (!cmg_label_array_present(array, out->header))
            continue;
        const void *field = (const char *)owner + array->field;
        const void *values = array->element == CMG_STRING ? ((const cmg_strings *)field)->items
                                                          : *(void *const *)field;
        hsize_t shape[3];
        cmg_label_array_shape(array, &out->sizes, shape);
        hid_t type = cmg_element_type(array->element);
        ok = cmg_h5_put(out->file, array->path, type, array->rank, shape, values) &&
             name_axes(out, array);
        cmg_h5_close(type);
    }
    return ok;
}

static bool lay_out(const writer *out, const cmg_label_array *array) {
    hsize_t shape[3];
    cmg_label_array_shape(array, &out->sizes, shape);
    hid_t type = cmg_element_type(array->element);
    int64_t offset;
    bool ok = cmg_h5_lay_out(out->file, array->path, type, array->rank, shape, &offset) &&
              name_axes(out, array);
    cmg_h5_close(type);
    return ok;
}

static bool put_attribute(const writer *out, const cmg_attribute *attribute) {
    const void *field = (const char *)out->header + attribute->field;
    if (attribute->element == CMG_STRING && !*(char *const *)field)
        return true;
    hid_t group = H5Gopen2(out->file, attribute->group, H5P_DEFAULT);
    hid_t type = cmg_element_type(attribute->element);
    bool ok = cmg_h5_put_attribute(group, attribute->name, type, field);
    cmg_h5_close(type);
    cmg_h5_close(group);
    return ok;
}

static bool put_skipped(const writer *out) {
    const cmg_strings *skipped = &out->header->skipped;
    hid_t type = cmg_h5_string_type();
    hid_t space = H5Screate_simple(1, &(hsize_t){skipped->count}, NULL);
    hid_t attribute = H5Acreate2(out->file, "skipped", type, space, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = attribute >= 0 && (!skipped->count || H5Awrite(attribute, type, skipped->items) >= 0);
    cmg_h5_close(attribute);
    cmg_h5_close(space);
    cmg_h5_close(type);
    return ok;
}

static bool put_attributes(const writer *out) {
    bool ok = cmg_h5_put_text_attribute(out->file, "format", "cmg-batch") &&
              cmg_h5_put_attribute(out->file, "format_version", H5T_NATIVE_INT64,
                                   &(int64_t){CMG_FORMAT_VERSION});
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; ok && attribute->name; attribute++)
        ok = put_attribute(out, attribute);
    return ok && put_skipped(out);
}

/* netCDF's C library, xarray's usual engine, passes over a dataset of an enum type unless it has
 * already met that type by name. It goes through names in byte order, so this one is capitalised.
 */
static bool name_bool_type(const writer *out) {
    hid_t type = cmg_h5_bool_type();
    bool ok = H5Tcommit2(out->file, "Bool", type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT) >= 0;
    cmg_h5_close(type);
    return ok;
}

static bool put_scene_texts(writer *out, cmg_scene_texts scenes) {
    const cmg_label_header *header = out->header;
    bool *used = cmg_allocate((size_t)header->scene_count, sizeof *used, &out->error);
    for (size_t i = 0; used && i < header->episode_name.count; i++)
        used[header->episode_scene[i]] = true;
    hid_t type = cmg_h5_string_type();
    hid_t space = H5Screate_simple(1, &out->sizes.of[CMG_AXIS_SCENE], NULL);
    hid_t dataset = H5Dcreate2(out->file, CMG_SCENE_TEXT.path, type, space, H5P_DEFAULT,
                               H5P_DEFAULT, H5P_DEFAULT);
    bool ok = used && dataset >= 0;
    for (int32_t scene = 0; ok && scene < header->scene_count; scene++) {
        char *text = used[scene] ? scenes.text(scenes.context, scene, &out->error)
                                 : cmg_allocate(1, 1, &out->error);
        ok = text && cmg_transfer_rows(dataset, CMG_STRING, scene, 1, &text, true);
        free(text);
    }
    cmg_h5_close(dataset);
    cmg_h5_close(space);
    cmg_h5_close(type);
    free(used);
    return ok && name_axes(out, &CMG_SCENE_TEXT);
}

static bool put_formations(writer *out, const uint64_t *entries) {
    if (!lay_out(out, &CMG_FORMATION_BAND) || !lay_out(out, &CMG_FORMATION_COUNT))
        return false;
    size_t total = out->sizes.of[CMG_AXIS_FORMATION], members = out->sizes.of[CMG_AXIS_TEMPLATE];
    size_t words = cmg_key_words(members), batch = 1 + (1 << 17) / words / 8;
    uint8_t *band = cmg_allocate(batch, members, &out->error);
    uint64_t *rows = cmg_allocate(batch, sizeof *rows, &out->error);
    hid_t band_set = H5Dopen2(out->file, CMG_FORMATION_BAND.path, H5P_DEFAULT);
    hid_t rows_set = H5Dopen2(out->file, CMG_FORMATION_COUNT.path, H5P_DEFAULT);
    bool ok = band && rows;
    for (size_t first = 0; ok && first < total; first += batch) {
        size_t count = total - first < batch ? total - first : batch;
        for (size_t i = 0; i < count; i++, entries += words + 1) {
            cmg_unpack_key(entries, members, band + i * members);
            rows[i] = entries[words];
        }
        ok = cmg_transfer_rows(band_set, CMG_BOOL, (int64_t)first, count, band, true) &&
             cmg_transfer_rows(rows_set, CMG_INT64, (int64_t)first, count, rows, true);
    }
    /* Closing a dataset writes what HDF5 still holds of it. */
    ok = ok && H5Dflush(band_set) >= 0 && H5Dflush(rows_set) >= 0;
    cmg_h5_close(band_set);
    cmg_h5_close(rows_set);
    free(band);
    free(rows);
    return ok;
}

/* Tensors start on a page, so that ranks which write neighbouring blocks share none. */
static writer begin(const char *path, const cmg_label_header *header, bool create) {
    enum { PAGE = 4096, ALIGNED_FROM = 16384 };
    hid_t access = cmg_h5_file_access();
    H5Pset_alignment(access, ALIGNED_FROM, PAGE);
    hid_t file = create ? H5Fcreate(path, H5F_ACC_EXCL, H5P_DEFAULT, access)
                        : H5Fopen(path, H5F_ACC_RDWR, access);
    cmg_h5_close(access);
    return (writer){.file = file, .header = header, .sizes = cmg_header_sizes(header)};
}

static bool end(writer *out, bool ok, const char *path, cmg_error *error) {
    if (ok && H5Fclose(out->file) >= 0)
        return true;
    if (out->error.status != CMG_OK)
        *error = out->error;
    else if (cmg_h5_is_locked_out(cmg_h5_last_cause().text))
        cmg_fail_system(error,
                        "%s is open in another program; close it there, then run the "
                        "command again",
                        path);
    else
        cmg_fail_system(error,
                        "%s, which needs %s, cannot be written (%s); free some space, or write to "
                        "another disk",
                        path, cmg_size_text(cmg_label_bytes(out->header)).text,
                        cmg_h5_last_cause().text);
    /* HDF5 crashes on a second attempt to close a file. */
    if (!ok)
        cmg_h5_close(out->file);
    return false;
}

bool cmg_write_header(const char *path, const cmg_label_header *header, cmg_scene_texts scenes,
                      cmg_error *error) {
    writer out = begin(path, header, true);
    hid_t internal = out.file < 0
                         ? H5I_INVALID_HID
                         : H5Gcreate2(out.file, "internal", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    cmg_h5_close(internal);
    bool ok = internal >= 0 && put_attributes(&out) && name_bool_type(&out) &&
              put_arrays(&out, CMG_HEADER_ARRAYS, header) && put_scene_texts(&out, scenes) &&
              lay_out(&out, &CMG_BLOCK_RECORDS) && lay_out(&out, &CMG_BLOCK_MARKS);
    for (cmg_tensor tensor = 0; ok && tensor < CMG_CANDIDATE_PAIR; tensor++)
        ok = !header->has[tensor] || lay_out(&out, &CMG_TENSORS[tensor]);
    return end(&out, ok, path, error);
}

bool cmg_write_tables(const char *path, const cmg_label_header *header,
                      const cmg_label_tables *tables, const uint64_t *formations,
                      cmg_error *error) {
    writer out = begin(path, header, false);
    out.sizes.of[CMG_AXIS_FORMATION] = (hsize_t)tables->formation_count;
    out.sizes.of[CMG_AXIS_CONTACT] = tables->contact_name.count;
    out.sizes.of[CMG_AXIS_CANDIDATE] = (hsize_t)tables->candidate_count;
    out.sizes.of[CMG_AXIS_EXAMPLE] = (hsize_t)tables->example_count;
    bool ok = out.file >= 0 && put_formations(&out, formations) &&
              put_arrays(&out, CMG_TABLE_ARRAYS, tables) && lay_out(&out, &CMG_SEAL) &&
              (!header->has[CMG_CANDIDATE_PAIR] || lay_out(&out, &CMG_TENSORS[CMG_CANDIDATE_PAIR]));
    return end(&out, ok, path, error);
}
