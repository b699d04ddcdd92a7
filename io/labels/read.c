#include "io/labels/read.h"

#include <stdlib.h>
#include <string.h>

static const hsize_t UNKNOWN = (hsize_t)-1;

static bool fail_damaged(const char *name, const char *fault, cmg_error *error) {
    return cmg_fail(error, "%s %s, so the file was damaged or edited; label again with --force",
                    name, fault);
}

/* The first array on an axis sets its size, and the others have to agree. */
static bool check_array(hid_t file, const cmg_label_array *array, cmg_sizes *sizes,
                        cmg_error *error) {
    hid_t dataset = H5Dopen2(file, array->path, H5P_DEFAULT);
    if (dataset < 0)
        return fail_damaged(array->path, "is missing or unreadable", error);
    hid_t space = H5Dget_space(dataset), stored = H5Dget_type(dataset);
    hid_t type = cmg_element_type(array->element);
    hsize_t shape[H5S_MAX_RANK];
    bool ok =
        H5Sget_simple_extent_dims(space, shape, NULL) == array->rank &&
        (array->element == CMG_STRING ? H5Tis_variable_str(stored) : H5Tequal(stored, type)) > 0;
    for (int i = 0; ok && i < array->rank; i++) {
        hsize_t *size = &sizes->of[array->axes[i]];
        *size = *size == UNKNOWN ? shape[i] : *size;
        ok = shape[i] == *size && *size < (hsize_t)1 << 48;
    }
    cmg_h5_close(type);
    cmg_h5_close(stored);
    cmg_h5_close(space);
    cmg_h5_close(dataset);
    return ok || fail_damaged(array->path, "has the wrong shape or type", error);
}

/* Copies strings that HDF5 allocated, and frees them. */
static bool take_strings(char **texts, size_t count, cmg_strings *list, cmg_error *error) {
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok = ok && cmg_strings_add(list, error, "%s", texts[i] ? texts[i] : "");
        H5free_memory(texts[i]);
    }
    free(texts);
    return ok;
}

static bool read_array(hid_t file, const cmg_label_array *array, cmg_sizes *sizes, void *field,
                       cmg_error *error) {
    if (!check_array(file, array, sizes, error))
        return false;
    hsize_t shape[3];
    size_t count = cmg_label_array_shape(array, sizes, shape);
    void *values = cmg_allocate(count, cmg_element_bytes(array->element), error);
    if (!values)
        return false;
    hid_t dataset = H5Dopen2(file, array->path, H5P_DEFAULT);
    bool ok = cmg_transfer_rows(dataset, array->element, 0, shape[0], values, false) ||
              fail_damaged(array->path, "cannot be read", error);
    cmg_h5_close(dataset);
    if (array->element != CMG_STRING)
        *(void **)field = values;
    else if (ok)
        return take_strings(values, count, field, error);
    else
        free(values);
    return ok;
}

static bool read_arrays(hid_t file, const cmg_label_array *arrays, const cmg_label_header *header,
                        cmg_sizes *sizes, void *owner, cmg_error *error) {
    for (const cmg_label_array *array = arrays; array->path; array++)
        if (cmg_label_array_present(array, header) &&
            !read_array(file, array, sizes, (char *)owner + array->field, error))
            return false;
    return true;
}

static bool read_texts(hid_t group, const char *name, cmg_strings *list, cmg_error *error) {
    hid_t attribute = H5Aopen(group, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute), type = cmg_element_type(CMG_STRING);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    char **texts = count < 0 ? NULL : cmg_allocate((size_t)count, sizeof *texts, error);
    bool ok = texts && (count == 0 || H5Aread(attribute, type, texts) >= 0);
    cmg_h5_close(type);
    cmg_h5_close(space);
    cmg_h5_close(attribute);
    if (ok)
        return take_strings(texts, (size_t)count, list, error);
    free(texts);
    return fail_damaged(name, "cannot be read", error);
}

/* Byte for byte, since a command line or a path need not be valid UTF-8. */
static bool read_text(hid_t group, const char *name, char **text, cmg_error *error) {
    cmg_strings list = {0};
    bool ok = H5Aexists(group, name) <= 0 || read_texts(group, name, &list, error);
    if (ok && list.count > 0) {
        *text = cmg_format(error, "%s", list.items[0]);
        ok = *text != NULL;
    }
    cmg_strings_free(&list);
    return ok;
}

static bool read_attribute(hid_t file, const cmg_attribute *attribute, void *field,
                           cmg_error *error) {
    hid_t group = H5Gopen2(file, attribute->group, H5P_DEFAULT);
    hid_t type = cmg_element_type(attribute->element);
    bool ok = attribute->element == CMG_STRING
                  ? read_text(group, attribute->name, field, error)
                  : cmg_h5_number_attribute(group, attribute->name, type, field) ||
                        fail_damaged(attribute->name, "is missing", error);
    cmg_h5_close(type);
    cmg_h5_close(group);
    return ok;
}

static bool read_attributes(hid_t file, cmg_label_header *header, cmg_error *error) {
    int64_t version = 0;
    if (!cmg_h5_number_attribute(file, "format_version", H5T_NATIVE_INT64, &version) || version < 1)
        return fail_damaged("format_version", "is missing", error);
    if (version > CMG_FORMAT_VERSION)
        return cmg_fail(error,
                        "it has format version %s, and this cmg-batch reads up to %d; upgrade",
                        cmg_count_text(version).text, CMG_FORMAT_VERSION);
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; attribute->name; attribute++)
        if (!read_attribute(file, attribute, (char *)header + attribute->field, error))
            return false;
    if (!header->command || !header->version)
        return fail_damaged("command or version", "is missing", error);
    if (header->block_rows < 1 || header->block_rows > 1 << 24)
        return fail_damaged("block_rows", "is out of range", error);
    return read_texts(file, "skipped", &header->skipped, error);
}

static bool check_indices(const char *name, const int32_t *values, size_t count, size_t limit,
                          cmg_error *error) {
    for (size_t i = 0; i < count; i++)
        if (values[i] < 0 || (size_t)values[i] >= limit)
            return fail_damaged(name, "holds an index that is out of range", error);
    return true;
}

static bool check_offsets(const cmg_label_header *header, hsize_t edges, cmg_error *error) {
    size_t episodes = header->episode_name.count;
    bool ok = edges == episodes + 1 && header->episode_offset[0] == 0 &&
              header->episode_offset[episodes] == header->row_count;
    for (size_t i = 0; ok && i < episodes; i++)
        ok = header->episode_offset[i] <= header->episode_offset[i + 1];
    return ok || fail_damaged("episode_offset", "does not fit the rows", error);
}

bool cmg_read_header(hid_t file, cmg_label_header *header, cmg_error *error) {
    cmg_sizes sizes;
    for (int axis = 0; axis < CMG_AXIS_COUNT; axis++)
        sizes.of[axis] = axis == CMG_AXIS_SIDE ? 2 : UNKNOWN;
    bool ok = read_attributes(file, header, error);
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++) {
        bool required = tensor == CMG_BAND || tensor == CMG_STATUS || tensor == CMG_FORMATION ||
                        tensor == CMG_CANDIDATE_COUNT;
        header->has[tensor] = required || H5Lexists(file, cmg_tensor_name(tensor), H5P_DEFAULT) > 0;
        ok = !header->has[tensor] || check_array(file, &CMG_TENSORS[tensor], &sizes, error);
    }
    if (!ok || !read_arrays(file, CMG_HEADER_ARRAYS, header, &sizes, header, error) ||
        !check_array(file, &CMG_SCENE_TEXT, &sizes, error))
        return false;
    header->row_count = (int64_t)sizes.of[CMG_AXIS_ROW];
    header->scene_count = (int32_t)sizes.of[CMG_AXIS_SCENE];
    if (header->template_name.count == 0)
        return fail_damaged("template", "is empty", error);
    return check_indices("template_pair", header->template_pair, header->template_name.count,
                         header->pair.count, error) &&
           check_indices("pair_body", header->pair_body, 2 * header->pair.count, header->body.count,
                         error) &&
           check_indices("episode_scene", header->episode_scene, header->episode_name.count,
                         sizes.of[CMG_AXIS_SCENE], error) &&
           check_offsets(header, sizes.of[CMG_AXIS_EPISODE_EDGE], error);
}

bool cmg_read_tables(hid_t file, const cmg_label_header *header, cmg_label_tables *tables,
                     cmg_error *error) {
    bool has_candidates = header->has[CMG_CANDIDATE_PAIR];
    cmg_sizes sizes = cmg_header_sizes(header);
    sizes.of[CMG_AXIS_FORMATION] = sizes.of[CMG_AXIS_CONTACT] = UNKNOWN;
    sizes.of[CMG_AXIS_CANDIDATE] = sizes.of[CMG_AXIS_EXAMPLE] = UNKNOWN;
    if (!check_array(file, &CMG_FORMATION_BAND, &sizes, error) ||
        !check_array(file, &CMG_FORMATION_COUNT, &sizes, error) ||
        !check_array(file, &CMG_BLOCK_RECORDS, &sizes, error) ||
        (has_candidates && !check_array(file, &CMG_TENSORS[CMG_CANDIDATE_PAIR], &sizes, error)) ||
        !read_arrays(file, CMG_TABLE_ARRAYS, header, &sizes, tables, error))
        return false;
    tables->formation_count = (int64_t)sizes.of[CMG_AXIS_FORMATION];
    tables->candidate_count = has_candidates ? (int64_t)sizes.of[CMG_AXIS_CANDIDATE] : 0;
    tables->example_count = (int64_t)sizes.of[CMG_AXIS_EXAMPLE];
    for (int64_t i = 0; i < tables->example_count; i++)
        if (tables->example_row[i] < (i ? tables->example_row[i - 1] : 0) ||
            tables->example_row[i] >= header->row_count)
            return fail_damaged("internal/example_row", "does not fit the rows", error);
    size_t contacts = tables->contact_name.count;
    return check_indices("contact_pair", tables->contact_pair, contacts, header->pair.count,
                         error) &&
           check_indices("internal/contact_code", tables->contact_code, contacts, CMG_CONTACT_CODES,
                         error);
}
