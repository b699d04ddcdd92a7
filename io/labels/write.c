#include "io/labels/write.h"

#include <hdf5_hl.h>
#include <stdlib.h>
#include <string.h>

#include "core/formation.h"
#include "io/labels/layout.h"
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
    hid_t scale =
        cmg_h5_create(out->file, cmg_axis_name(axis), H5T_IEEE_F32BE, 1, &out->sizes.of[axis]);
    bool ok = scale >= 0 && H5DSset_scale(scale, mark) >= 0;
    cmg_h5_close(scale);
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

static bool put_checksum(const writer *out, const char *name, uint64_t checksum) {
    hid_t group = H5Gopen2(out->file, CMG_CHECKSUM_GROUP, H5P_DEFAULT);
    bool ok = cmg_h5_put_attribute(group, name, H5T_NATIVE_UINT64, &checksum);
    cmg_h5_close(group);
    return ok;
}

static bool put_array(const writer *out, const cmg_label_array *array, const void *values) {
    hsize_t shape[3];
    cmg_label_array_shape(array, &out->sizes, shape);
    hid_t type = cmg_element_type(array->element);
    bool ok = cmg_h5_put(out->file, array->path, type, array->rank, shape, values) &&
              name_axes(out, array);
    cmg_h5_close(type);
    return ok;
}

static bool put_arrays(const writer *out, const cmg_label_array *arrays, const void *owner) {
    bool ok = true;
    for (const cmg_label_array *array = arrays; ok && array->path; array++) {
        if (!cmg_label_array_present(array, out->header))
            continue;
        hsize_t shape[3];
        size_t count = cmg_label_array_shape(array, &out->sizes, shape);
        const void *values = cmg_label_array_values(array, owner);
        ok = put_array(out, array, values) &&
             put_checksum(out, array->path, cmg_values_checksum(array->element, values, count));
    }
    return ok;
}

/* netCDF's C library, xarray's usual engine, passes over a dataset of an enum type unless it has
 * already met that type by name, so the root names it; the library goes through names in byte
 * order, hence the capital. h5netcdf, the other engine, fails on a bool dataset whose type equals a
 * named one. So the datasets claim to be big-endian, which for one byte only it takes for a
 * difference. */
static bool name_bool_type(const writer *out) {
    hid_t type = cmg_h5_bool_type();
    bool ok = H5Tcommit2(out->file, "Bool", type, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT) >= 0;
    cmg_h5_close(type);
    return ok;
}

static hid_t big_endian_bool(void) {
    hid_t type = H5Tenum_create(H5T_STD_I8BE);
    H5Tenum_insert(type, "FALSE", &(int8_t){0});
    H5Tenum_insert(type, "TRUE", &(int8_t){1});
    return type;
}

static bool lay_out(const writer *out, const cmg_label_array *array) {
    hsize_t shape[3];
    cmg_label_array_shape(array, &out->sizes, shape);
    hid_t type = array->element == CMG_BOOL ? big_endian_bool() : cmg_element_type(array->element);
    int64_t offset;
    bool ok = cmg_h5_lay_out(out->file, array->path, type, array->rank, shape, &offset) &&
              name_axes(out, array);
    cmg_h5_close(type);
    return ok;
}

/* The ragged tensors, or the others. */
static bool lay_out_tensors(const writer *out, bool ragged) {
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (out->header->has[tensor] &&
            ragged != (cmg_is_fixed(tensor) || cmg_is_offsets(tensor)) &&
            !lay_out(out, &CMG_TENSORS[tensor]))
            return false;
    return true;
}

static bool lay_out_records(const writer *out) {
    const char *names[CMG_TENSOR_COUNT];
    size_t count = 0;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (out->header->has[tensor])
            names[count++] = cmg_tensor_name(tensor);
    return put_array(out, &CMG_BLOCK_TENSORS, names) && lay_out(out, &CMG_BLOCK_RECORDS) &&
           lay_out(out, &CMG_BLOCK_MARKS);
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
    bool ok =
        cmg_h5_put_text_attribute(out->file, "format", "cmg-batch") &&
        cmg_h5_put_attribute(out->file, "format_version", H5T_NATIVE_INT64,
                             &(int64_t){CMG_FORMAT_VERSION}) &&
        cmg_h5_put_text_attribute(out->file, "storage", out->header->sparse ? "sparse" : "dense");
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; ok && attribute->name; attribute++)
        ok = put_attribute(out, attribute);
    return ok && put_skipped(out) &&
           put_checksum(out, CMG_ATTRIBUTES_CHECKSUM, cmg_attributes_checksum(out->header));
}

static bool put_scene_texts(writer *out, cmg_scene_texts scenes) {
    const cmg_label_header *header = out->header;
    bool *used = cmg_allocate((size_t)header->scene_count, sizeof *used, &out->error);
    for (size_t i = 0; used && i < header->episode_count; i++)
        used[header->episode_scene[i]] = true;
    uint64_t *checksums = cmg_allocate((size_t)header->scene_count, sizeof *checksums, &out->error);
    hid_t type = cmg_h5_string_type();
    hid_t dataset =
        cmg_h5_create(out->file, CMG_SCENE_TEXT.path, type, 1, &out->sizes.of[CMG_AXIS_SCENE]);
    bool ok = used && checksums && dataset >= 0;
    for (int32_t scene = 0; ok && scene < header->scene_count; scene++) {
        char *text = used[scene] ? scenes.text(scenes.context, scene, &out->error)
                                 : cmg_allocate(1, 1, &out->error);
        ok = text && cmg_transfer_rows(dataset, CMG_STRING, scene, 1, &text, true);
        checksums[scene] = cmg_values_checksum(CMG_STRING, &text, 1);
        free(text);
    }
    cmg_h5_close(dataset);
    cmg_h5_close(type);
    ok = ok && name_axes(out, &CMG_SCENE_TEXT) && put_array(out, &CMG_SCENE_CHECKSUM, checksums);
    free(used);
    free(checksums);
    return ok;
}

static bool put_formation_bands(writer *out, const uint64_t *entries) {
    const cmg_label_array *bands = &CMG_FORMATION_ARRAYS[CMG_FORMATION_BANDS];
    const cmg_label_array *counts = &CMG_FORMATION_ARRAYS[CMG_FORMATION_COUNTS];
    if (!lay_out(out, bands) || !lay_out(out, counts))
        return false;
    size_t total = out->sizes.of[CMG_AXIS_FORMATION], members = out->sizes.of[CMG_AXIS_TEMPLATE];
    size_t words = cmg_key_words(members), batch = 1 + (1 << 17) / words / 8;
    uint8_t *band = cmg_allocate(batch, members, &out->error);
    uint64_t *rows = cmg_allocate(batch, sizeof *rows, &out->error);
    hid_t band_set = H5Dopen2(out->file, bands->path, H5P_DEFAULT);
    hid_t rows_set = H5Dopen2(out->file, counts->path, H5P_DEFAULT);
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

static bool put_formations(writer *out, cmg_final_formations formations) {
    const cmg_label_array *arrays = CMG_FORMATION_ARRAYS;
    const cmg_formation_lists *lists = formations.lists;
    bool ok = out->header->sparse
                  ? put_array(out, &arrays[CMG_FORMATION_COUNTS], lists->rows) &&
                        put_array(out, &arrays[CMG_FORMATION_OFFSETS], lists->offset) &&
                        put_array(out, &arrays[CMG_FORMATION_MEMBERS], lists->templates)
                  : put_formation_bands(out, formations.entries);
    for (int i = 0; ok && i < CMG_FORMATION_ARRAY_COUNT; i++) {
        uint64_t checksum;
        cmg_error ignored;
        ok = !cmg_label_array_present(&arrays[i], out->header) ||
             (cmg_stored_checksum(out->file, &arrays[i], &out->sizes, &checksum, &ignored) &&
              put_checksum(out, arrays[i].path, checksum));
    }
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

static bool add_group(const writer *out, const char *path) {
    hid_t group = H5Gcreate2(out->file, path, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    cmg_h5_close(group);
    return group >= 0;
}

bool cmg_write_header(const char *path, const cmg_label_header *header, cmg_scene_texts scenes,
                      cmg_error *error) {
    writer out = begin(path, header, true);
    bool ok =
        out.file >= 0 && add_group(&out, "internal") && add_group(&out, CMG_CHECKSUM_GROUP) &&
        put_attributes(&out) &&
        (header->sparse || (name_bool_type(&out) && put_arrays(&out, CMG_NAME_ARRAYS, header))) &&
        put_arrays(&out, CMG_HEADER_ARRAYS, header) && put_scene_texts(&out, scenes) &&
        lay_out_records(&out) && lay_out_tensors(&out, false);
    return end(&out, ok, path, error);
}

bool cmg_write_tables(const char *path, const cmg_label_header *header,
                      const cmg_label_tables *tables, cmg_final_formations formations,
                      cmg_error *error) {
    writer out = begin(path, header, false);
    out.sizes = cmg_file_sizes(header, tables);
    bool ok = out.file >= 0 && (!header->sparse || put_arrays(&out, CMG_NAME_ARRAYS, header)) &&
              put_formations(&out, formations) && put_arrays(&out, CMG_TABLE_ARRAYS, tables) &&
              lay_out(&out, &CMG_SEAL) && cmg_put_landmarks(out.file) &&
              lay_out_tensors(&out, true);
    return end(&out, ok, path, error);
}
