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
        (array->element == CMG_STRING ? H5Tis_variable_str(stored) > 0
         : array->element == CMG_BOOL ? H5Tget_class(stored) == H5T_ENUM && H5Tget_size(stored) == 1
                                      : H5Tequal(stored, type) > 0);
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
        ok = ok && cmg_strings_copy(list, texts[i] ? texts[i] : "", error);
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

static bool has_checksum(hid_t file, const char *name, uint64_t actual) {
    uint64_t stored;
    hid_t group = H5Gopen2(file, CMG_CHECKSUM_GROUP, H5P_DEFAULT);
    bool ok = cmg_h5_number_attribute(group, name, H5T_NATIVE_UINT64, &stored);
    cmg_h5_close(group);
    return ok && stored == actual;
}

bool cmg_check_array_checksum(hid_t file, const cmg_label_header *header,
                              const cmg_label_array *array, uint64_t actual, cmg_error *error) {
    return header->format_version == 1 || has_checksum(file, array->path, actual) ||
           fail_damaged(array->path, "does not match its checksum", error);
}

bool cmg_check_attributes_checksum(hid_t file, const cmg_label_header *header, cmg_error *error) {
    return has_checksum(file, CMG_ATTRIBUTES_CHECKSUM, cmg_attributes_checksum(header)) ||
           fail_damaged("the attributes", "do not match their checksum", error);
}

static bool read_checked(hid_t file, const cmg_label_array *array, const cmg_label_header *header,
                         cmg_sizes *sizes, void *owner, cmg_error *error) {
    if (!read_array(file, array, sizes, (char *)owner + array->field, error))
        return false;
    hsize_t shape[3];
    uint64_t checksum = cmg_values_checksum(array->element, cmg_label_array_values(array, owner),
                                            cmg_label_array_shape(array, sizes, shape));
    return cmg_check_array_checksum(file, header, array, checksum, error);
}

static bool read_arrays(hid_t file, const cmg_label_array *arrays, const cmg_label_header *header,
                        cmg_sizes *sizes, void *owner, cmg_error *error) {
    for (const cmg_label_array *array = arrays; array->path; array++)
        if (cmg_label_array_present(array, header) &&
            !(array->is_place ? check_array(file, array, sizes, error)
                              : read_checked(file, array, header, sizes, owner, error)))
            return false;
    return true;
}

bool cmg_read_episode_places(hid_t file, cmg_label_header *header, cmg_error *error) {
    cmg_sizes sizes = cmg_header_sizes(header);
    for (const cmg_label_array *array = CMG_HEADER_ARRAYS; array->path; array++)
        if (array->is_place && !read_checked(file, array, header, &sizes, header, error))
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
    header->format_version = version;
    header->rate = 20;
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; attribute->name; attribute++)
        if (attribute->since <= version &&
            !read_attribute(file, attribute, (char *)header + attribute->field, error))
            return false;
    char *storage = NULL;
    if (!read_text(file, "storage", &storage, error))
        return false;
    header->sparse = storage && strcmp(storage, "sparse") == 0;
    free(storage);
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

static bool check_ids(const cmg_label_array *arrays, const void *owner,
                      const cmg_label_header *header, const cmg_label_tables *tables,
                      cmg_error *error) {
    cmg_sizes sizes = cmg_file_sizes(header, tables);
    hsize_t shape[3];
    for (const cmg_label_array *array = arrays; array->path; array++)
        if (array->refers && cmg_label_array_present(array, header) &&
            !check_indices(array->path, cmg_label_array_values(array, owner),
                           cmg_label_array_shape(array, &sizes, shape),
                           cmg_kind_count(header, tables, array->refers), error))
            return false;
    return true;
}

/* That `count` pieces, each `least` to `most` rows long, make up the rows. */
static bool check_offsets(const char *name, const int64_t *offset, size_t count, int64_t rows,
                          int64_t least, int64_t most, cmg_error *error) {
    bool ok = offset[0] == 0 && offset[count] == rows;
    for (size_t i = 0; ok && i < count; i++)
        ok = offset[i + 1] >= offset[i] + least && offset[i + 1] <= offset[i] + most;
    return ok || fail_damaged(name, "does not fit the rows", error);
}

static bool is_required(const cmg_label_header *header, cmg_tensor tensor) {
    cmg_list list = cmg_list_of(tensor);
    if (list == CMG_LIST_TOUCHES || list == CMG_LIST_HEIGHTS)
        return header->has[CMG_TOUCH_OFFSET];
    if (tensor == CMG_CANDIDATE_OFFSET)
        return header->has[CMG_CANDIDATE_PAIR] && header->format_version >= 2;
    return tensor == CMG_BAND || tensor == CMG_STATUS || tensor == CMG_FORMATION ||
           tensor == CMG_CANDIDATE_COUNT || tensor == CMG_NEAR_OFFSET || tensor == CMG_NEAR_PAIR;
}

static bool find_tensors(hid_t file, cmg_label_header *header, cmg_sizes *sizes, cmg_error *error) {
    header->has[CMG_TOUCH_OFFSET] = cmg_h5_exists(file, cmg_tensor_name(CMG_TOUCH_OFFSET));
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++) {
        const cmg_label_array *array = &CMG_TENSORS[tensor];
        bool optional = tensor == CMG_CANDIDATE_PAIR || cmg_is_fixed(tensor) ||
                        cmg_list_of(tensor) == CMG_LIST_NEAR;
        header->has[tensor] =
            cmg_label_array_present(array, header) &&
            (is_required(header, tensor) || (optional && cmg_h5_exists(file, array->path)));
        if (header->has[tensor] && !check_array(file, array, sizes, error))
            return false;
        if (tensor == CMG_STATUS)
            sizes->of[CMG_AXIS_ROW_EDGE] = sizes->of[CMG_AXIS_ROW] + 1;
    }
    header->row_count = (int64_t)sizes->of[CMG_AXIS_ROW];
    return true;
}

static bool read_episodes(hid_t file, cmg_label_header *header, cmg_sizes *sizes,
                          cmg_error *error) {
    if (!check_array(file, &CMG_SCENE_TEXT, sizes, error) ||
        !check_array(file, &CMG_BLOCK_RECORDS, sizes, error))
        return false;
    header->scene_count = (int32_t)sizes->of[CMG_AXIS_SCENE];
    sizes->of[CMG_AXIS_BLOCK_EDGE] = sizes->of[CMG_AXIS_BLOCK] + 1;
    if (!read_arrays(file, CMG_HEADER_ARRAYS, header, sizes, header, error))
        return false;
    size_t episodes = header->episode_count = sizes->of[CMG_AXIS_EPISODE];
    int64_t rows = header->row_count, blocks = (int64_t)sizes->of[CMG_AXIS_BLOCK];
    if (sizes->of[CMG_AXIS_EPISODE_EDGE] != episodes + 1)
        return fail_damaged("episode_offset", "does not fit the episodes", error);
    if (header->format_version == 1 &&
        blocks != (rows + header->block_rows - 1) / header->block_rows)
        return fail_damaged(CMG_BLOCK_RECORDS.path, "does not fit the rows", error);
    header->block_count = blocks;
    return check_indices("episode_scene", header->episode_scene, episodes,
                         sizes->of[CMG_AXIS_SCENE], error) &&
           check_offsets("episode_offset", header->episode_offset, episodes, rows, 0, rows,
                         error) &&
           (header->format_version == 1
                ? cmg_plan_blocks(header, error)
                : check_offsets("internal/block_offset", header->block_offset, (size_t)blocks, rows,
                                1, header->block_rows, error));
}

static bool is_shape_of(const char *shape, const char *body) {
    size_t length = strlen(body);
    return strncmp(shape, body, length) == 0 && shape[length] == ':';
}

/* Format 1 lacks shape_body, but lists the shapes body by body. */
static bool find_shapes_bodies(cmg_label_header *header, cmg_error *error) {
    bool known = header->shape_body != NULL;
    if (!known)
        header->shape_body = cmg_allocate(header->shape.count, sizeof(int32_t), error);
    for (size_t i = 0, body = 0; header->shape_body && i < header->shape.count; i++) {
        body = known ? (size_t)header->shape_body[i] : body;
        while (body < header->body.count &&
               !is_shape_of(header->shape.items[i], header->body.items[body]))
            body++;
        if (body == header->body.count)
            return fail_damaged("shape", "disagrees with body", error);
        header->shape_body[i] = (int32_t)body;
    }
    return header->shape_body != NULL;
}

static bool read_tables(hid_t file, const cmg_label_header *header, cmg_sizes *sizes,
                        cmg_label_tables *tables, cmg_error *error) {
    for (int i = 0; i < CMG_FORMATION_ARRAY_COUNT; i++) {
        if (cmg_label_array_present(&CMG_FORMATION_ARRAYS[i], header) &&
            !check_array(file, &CMG_FORMATION_ARRAYS[i], sizes, error))
            return false;
        sizes->of[CMG_AXIS_FORMATION_EDGE] = sizes->of[CMG_AXIS_FORMATION] + 1;
    }
    if (!read_arrays(file, CMG_TABLE_ARRAYS, header, sizes, tables, error))
        return false;
    for (int axis = 0; axis < CMG_AXIS_COUNT; axis++)
        sizes->of[axis] = sizes->of[axis] == UNKNOWN ? 0 : sizes->of[axis];
    tables->formation_count = (int64_t)sizes->of[CMG_AXIS_FORMATION];
    tables->member_count = (int64_t)sizes->of[CMG_AXIS_MEMBER];
    tables->example_count = (int64_t)sizes->of[CMG_AXIS_EXAMPLE];
    for (int list = 0; list < CMG_LIST_COUNT; list++)
        tables->entries[list] = (int64_t)sizes->of[CMG_LISTS[list].axis];
    for (int64_t i = 0; i < tables->example_count; i++)
        if (tables->example_row[i] < (i ? tables->example_row[i - 1] : 0) ||
            tables->example_row[i] >= header->row_count)
            return fail_damaged("internal/example_row", "does not fit the rows", error);
    return check_indices("internal/contact_code", tables->contact_code, tables->contact_name.count,
                         CMG_CONTACT_CODES, error);
}

static cmg_sizes unknown_sizes(void) {
    cmg_sizes sizes;
    for (int axis = 0; axis < CMG_AXIS_COUNT; axis++)
        sizes.of[axis] = UNKNOWN;
    sizes.of[CMG_AXIS_SIDE] = 2;
    sizes.of[CMG_AXIS_XYZ] = 3;
    sizes.of[CMG_AXIS_POSE] = sizeof(cmg_pose) / sizeof(double);
    return sizes;
}

bool cmg_read_header(hid_t file, cmg_label_header *header, cmg_label_tables *tables,
                     cmg_error *error) {
    cmg_sizes sizes = unknown_sizes();
    return read_attributes(file, header, error) && find_tensors(file, header, &sizes, error) &&
           read_arrays(file, CMG_NAME_ARRAYS, header, &sizes, header, error) &&
           (header->sparse || header->template_name.count > 0 ||
            fail_damaged("template", "is empty", error)) &&
           read_episodes(file, header, &sizes, error) &&
           read_tables(file, header, &sizes, tables, error) &&
           check_ids(CMG_NAME_ARRAYS, header, header, tables, error) &&
           check_ids(CMG_TABLE_ARRAYS, tables, header, tables, error) &&
           find_shapes_bodies(header, error);
}

bool cmg_read_record_layout(hid_t file, const cmg_label_header *header,
                            int columns[CMG_TENSOR_COUNT], size_t *width, cmg_error *error) {
    /* The last is the block's number of candidates. */
    static char *const FORMAT_1[] = {"gap",  "band",      "status",  "candidate_count",
                                     "time", "formation", "contact", "candidate_pair",
                                     ""};
    cmg_strings stored = {0};
    cmg_sizes sizes = unknown_sizes();
    bool old = header->format_version == 1;
    if (old)
        sizes.of[CMG_AXIS_RECORD] = sizeof FORMAT_1 / sizeof *FORMAT_1;
    bool ok = check_array(file, &CMG_BLOCK_RECORDS, &sizes, error) &&
              (old || read_array(file, &CMG_BLOCK_TENSORS, &sizes, &stored, error));
    *width = sizes.of[CMG_AXIS_RECORD];
    cmg_strings names = {old ? (char **)FORMAT_1 : stored.items, *width, 0};
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++) {
        columns[tensor] = (int)cmg_strings_find(&names, cmg_tensor_name(tensor));
        if (header->has[tensor] ? columns[tensor] < 0 : !old && columns[tensor] >= 0)
            ok = fail_damaged(cmg_tensor_name(tensor), "or its checksum is missing", error);
    }
    cmg_strings_free(&stored);
    return ok;
}
