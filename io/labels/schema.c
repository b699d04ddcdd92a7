#include "io/labels/schema.h"

#include <stdlib.h>

#include "io/store/hdf5/h5_write.h"

#define AXIS(name) CMG_AXIS_##name
#define VECTOR(a) .rank = 1, .axes = {AXIS(a)}
#define MATRIX(a, b) .rank = 2, .axes = {AXIS(a), AXIS(b)}
#define HEADER(member) .field = offsetof(cmg_label_header, member)
#define TABLES(member) .field = offsetof(cmg_label_tables, member)
#define IF(condition) .needs = CMG_IF_##condition
#define IDS(kind) .refers = CMG_KIND_##kind
#define PLACE(member) HEADER(member), .is_place = true

const cmg_label_array CMG_TENSORS[CMG_TENSOR_COUNT] = {
    [CMG_GAP] = {"gap", CMG_FLOAT, MATRIX(ROW, TEMPLATE), IF(DENSE)},
    [CMG_BAND] = {"band", CMG_BOOL, MATRIX(ROW, TEMPLATE), IF(DENSE)},
    [CMG_STATUS] = {"status", CMG_UINT8, VECTOR(ROW)},
    [CMG_CANDIDATE_COUNT] = {"candidate_count", CMG_INT32, VECTOR(ROW)},
    [CMG_TIME] = {"time", CMG_DOUBLE, VECTOR(ROW)},
    [CMG_FORMATION] = {"formation", CMG_INT32, VECTOR(ROW), IDS(FORMATION)},
    [CMG_CONTACT] = {"contact", CMG_INT32, MATRIX(ROW, PAIR), IF(DENSE), IDS(CONTACT)},
    [CMG_CANDIDATE_PAIR] = {"candidate_pair", CMG_INT32, MATRIX(CANDIDATE, SIDE), IDS(SHAPE)},
    [CMG_CANDIDATE_OFFSET] = {"candidate_offset", CMG_INT64, VECTOR(ROW_EDGE)},
    [CMG_NEAR_OFFSET] = {"near_offset", CMG_INT64, VECTOR(ROW_EDGE), IF(SPARSE)},
    [CMG_NEAR_PAIR] = {"near_pair", CMG_INT32, VECTOR(NEAR), IF(SPARSE), IDS(PAIR)},
    [CMG_NEAR_GAP] = {"near_gap", CMG_FLOAT, VECTOR(NEAR), IF(SPARSE)},
    [CMG_NEAR_CONTACT] = {"near_contact", CMG_INT32, VECTOR(NEAR), IF(SPARSE), IDS(CONTACT)},
    [CMG_TOUCH_OFFSET] = {"touch_offset", CMG_INT64, VECTOR(ROW_EDGE)},
    [CMG_TOUCH_PAIR] = {"touch_pair", CMG_INT32, VECTOR(TOUCH), IDS(PAIR)},
    [CMG_TOUCH_SHAPE] = {"touch_shape", CMG_INT32, MATRIX(TOUCH, SIDE), IDS(SHAPE)},
    [CMG_TOUCH_GAP] = {"touch_gap", CMG_FLOAT, VECTOR(TOUCH)},
    [CMG_TOUCH_POINT] = {"touch_point", CMG_FLOAT, MATRIX(TOUCH, XYZ)},
    [CMG_TOUCH_NORMAL] = {"touch_normal", CMG_FLOAT, MATRIX(TOUCH, XYZ)},
    [CMG_TOUCH_SLIP] = {"touch_slip", CMG_FLOAT, VECTOR(TOUCH)},
    [CMG_TOUCH_MODE] = {"touch_mode", CMG_UINT8, VECTOR(TOUCH)},
    [CMG_HEIGHT_OFFSET] = {"height_offset", CMG_INT64, VECTOR(ROW_EDGE)},
    [CMG_HEIGHT_BODY] = {"height_body", CMG_INT32, VECTOR(HEIGHT), IDS(BODY)},
    [CMG_HEIGHT] = {"height", CMG_FLOAT, VECTOR(HEIGHT)},
};

const cmg_list_layout CMG_LISTS[CMG_LIST_COUNT] = {
    [CMG_LIST_CANDIDATES] = {CMG_CANDIDATE_OFFSET,
                             AXIS(CANDIDATE),
                             {CMG_CANDIDATE_PAIR, CMG_CANDIDATE_PAIR}},
    [CMG_LIST_NEAR] = {CMG_NEAR_OFFSET, AXIS(NEAR), {CMG_NEAR_PAIR, CMG_NEAR_PAIR}},
    [CMG_LIST_TOUCHES] = {CMG_TOUCH_OFFSET, AXIS(TOUCH), {CMG_TOUCH_PAIR, CMG_TOUCH_SHAPE}},
    [CMG_LIST_HEIGHTS] = {CMG_HEIGHT_OFFSET, AXIS(HEIGHT), {CMG_HEIGHT_BODY, CMG_HEIGHT_BODY}},
};

/* The first four are their axes' coordinates, so they come before the others on those axes. */
const cmg_label_array CMG_NAME_ARRAYS[] = {
    {"template", CMG_STRING, VECTOR(TEMPLATE), HEADER(template_name)},
    {"pair", CMG_STRING, VECTOR(PAIR), HEADER(pair)},
    {"body", CMG_STRING, VECTOR(BODY), HEADER(body)},
    {"shape", CMG_STRING, VECTOR(SHAPE), HEADER(shape), IF(SHAPES)},
    {"template_pair", CMG_INT32, VECTOR(TEMPLATE), HEADER(template_pair), IDS(PAIR)},
    {"template_feature", CMG_STRING, MATRIX(TEMPLATE, SIDE), HEADER(template_feature)},
    {"pair_body", CMG_INT32, MATRIX(PAIR, SIDE), HEADER(pair_body), IDS(BODY)},
    {"shape_body", CMG_INT32, VECTOR(SHAPE), HEADER(shape_body), IF(SHAPES) | CMG_IF_FORMAT_2,
     IDS(BODY)},
    {"body_hand", CMG_STRING, VECTOR(BODY), HEADER(body_hand), IF(TOUCHES)},
    {"body_object", CMG_STRING, VECTOR(BODY), HEADER(body_object), IF(TOUCHES)},
    {0},
};

const cmg_label_array CMG_HEADER_ARRAYS[] = {
    [CMG_EPISODE_FILES] = {"episode_file", CMG_STRING, VECTOR(EPISODE), PLACE(episode_file)},
    [CMG_EPISODE_NAMES] = {"episode_name", CMG_STRING, VECTOR(EPISODE), PLACE(episode_name)},
    {"episode_offset", CMG_INT64, VECTOR(EPISODE_EDGE), HEADER(episode_offset)},
    {"episode_scene", CMG_INT32, VECTOR(EPISODE), HEADER(episode_scene)},
    {"internal/episode_stamp", CMG_INT64, MATRIX(EPISODE, SIDE), PLACE(episode_stamp)},
    {"internal/block_offset", CMG_INT64, VECTOR(BLOCK_EDGE), HEADER(block_offset), IF(FORMAT_2)},
    {"internal/mesh_dir", CMG_STRING, VECTOR(MESH_DIR), HEADER(mesh_dirs)},
    {"internal/found_dir", CMG_STRING, VECTOR(FOUND_DIR), HEADER(found_dirs), IF(FORMAT_2)},
    {"internal/pair_glob", CMG_STRING, VECTOR(GLOB), HEADER(pair_globs)},
    {"internal/no_pair_glob", CMG_STRING, VECTOR(NO_GLOB), HEADER(no_pair_globs), IF(FORMAT_2)},
    {0},
};

const cmg_label_array CMG_TABLE_ARRAYS[] = {
    {"contact_name", CMG_STRING, VECTOR(CONTACT), TABLES(contact_name), IF(CONTACTS)},
    {"contact_type", CMG_STRING, VECTOR(CONTACT), TABLES(contact_type), IF(CONTACTS)},
    {"contact_pair", CMG_INT32, VECTOR(CONTACT), TABLES(contact_pair), IF(CONTACTS), IDS(PAIR)},
    {"internal/contact_code", CMG_INT32, VECTOR(CONTACT), TABLES(contact_code), IF(CONTACTS)},
    {"internal/example_row", CMG_INT64, VECTOR(EXAMPLE), TABLES(example_row), IF(DENSE)},
    {"internal/example_pose", CMG_DOUBLE, .rank = 3,
     .axes = {AXIS(EXAMPLE), AXIS(BODY), AXIS(POSE)}, TABLES(example_poses), IF(DENSE)},
    {0},
};

const cmg_label_array CMG_FORMATION_ARRAYS[CMG_FORMATION_ARRAY_COUNT] = {
    [CMG_FORMATION_COUNTS] = {"formation_count", CMG_INT64, VECTOR(FORMATION)},
    [CMG_FORMATION_BANDS] = {"formation_band", CMG_BOOL, MATRIX(FORMATION, TEMPLATE), IF(DENSE)},
    [CMG_FORMATION_OFFSETS] = {"formation_offset", CMG_INT64, VECTOR(FORMATION_EDGE), IF(SPARSE)},
    [CMG_FORMATION_MEMBERS] = {"formation_template", CMG_INT32, VECTOR(MEMBER), IF(SPARSE)},
};

const cmg_label_array CMG_SCENE_TEXT = {"scene_text", CMG_STRING, VECTOR(SCENE)};
const cmg_label_array CMG_SCENE_CHECKSUM = {"internal/scene_checksum", CMG_UINT64, VECTOR(SCENE)};
const cmg_label_array CMG_BLOCK_RECORDS = {"internal/block", CMG_UINT64, MATRIX(BLOCK, RECORD)};
const cmg_label_array CMG_BLOCK_TENSORS = {"internal/block_tensor", CMG_STRING, VECTOR(RECORD)};
const cmg_label_array CMG_BLOCK_MARKS = {"internal/block_done", CMG_UINT8, VECTOR(BLOCK)};
const cmg_label_array CMG_SEAL = {"internal/seal", CMG_UINT64, VECTOR(SIDE)};

_Static_assert(sizeof(bool) == 1, "flags are stored as bytes");

const cmg_attribute CMG_ATTRIBUTES[] = {
    {"/", "epsilon_on", CMG_DOUBLE, HEADER(epsilon_on)},
    {"/", "epsilon_pen", CMG_DOUBLE, HEADER(epsilon_pen)},
    {"/", "max_gap", CMG_DOUBLE, HEADER(max_gap)},
    {"/", "min_contact_length", CMG_DOUBLE, HEADER(min_contact_length)},
    {"/", "command", CMG_STRING, HEADER(command)},
    {"/", "version", CMG_STRING, HEADER(version)},
    {"internal", "fingerprint_low", CMG_UINT64, HEADER(fingerprint.words[0])},
    {"internal", "fingerprint_high", CMG_UINT64, HEADER(fingerprint.words[1])},
    {"internal", "block_rows", CMG_INT64, HEADER(block_rows)},
    {"internal", "part", CMG_INT64, HEADER(part)},
    {"internal", "part_count", CMG_INT64, HEADER(part_count)},
    {"internal", "first_row", CMG_INT64, HEADER(first_row)},
    {"internal", "total_rows", CMG_INT64, HEADER(total_rows)},
    {"internal", "first_episode", CMG_INT64, HEADER(first_episode)},
    {"internal", "first_episode_row", CMG_INT64, HEADER(first_episode_row)},
    {"internal", "scene_option", CMG_STRING, HEADER(scene_option)},
    {"internal", "dataset_option", CMG_STRING, HEADER(dataset_option)},
    {"internal", "quaternion_option", CMG_INT64, HEADER(quaternion_option)},
    {"/", "has_model", CMG_UINT8, HEADER(has_model), 2},
    {"/", "rate", CMG_DOUBLE, HEADER(rate), 2},
    {"/", "slip", CMG_DOUBLE, HEADER(slip), 2},
    {"internal", "assets", CMG_UINT64, HEADER(assets), 2},
    {"internal", "build", CMG_UINT64, HEADER(build), 2},
    {"internal", "robot_option", CMG_STRING, HEADER(robot_option), 2},
    {"internal", "rate_option", CMG_DOUBLE, HEADER(rate_option), 2},
    {"internal", "batch_option", CMG_UINT8, HEADER(batch_option), 2},
    {"internal", "no_batch_option", CMG_UINT8, HEADER(no_batch_option), 2},
    {"internal", "skip_missing_option", CMG_UINT8, HEADER(skip_missing_option), 2},
    {0},
};

uint64_t cmg_attributes_checksum(const cmg_label_header *header) {
    cmg_digest digest = {0};
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; attribute->name; attribute++) {
        const void *field = (const char *)header + attribute->field;
        if (attribute->element == CMG_STRING)
            cmg_digest_add_text(&digest, *(char *const *)field);
        else
            cmg_digest_add(&digest, field, cmg_element_bytes(attribute->element));
    }
    cmg_digest_add(&digest, &header->sparse, sizeof header->sparse);
    for (size_t i = 0; i < header->skipped.count; i++)
        cmg_digest_add_text(&digest, header->skipped.items[i]);
    return digest.words[0];
}

const char *cmg_axis_name(cmg_axis axis) {
    static const char *const names[CMG_AXIS_COUNT] = {"row",
                                                      "template",
                                                      "pair",
                                                      "body",
                                                      "shape",
                                                      "formation_id",
                                                      "contact_id",
                                                      "episode",
                                                      "episode_edge",
                                                      "candidate",
                                                      "scene_id",
                                                      "side",
                                                      "row_edge",
                                                      "near",
                                                      "touch",
                                                      "height_id",
                                                      "xyz",
                                                      "formation_edge",
                                                      "formation_member"};
    return names[axis];
}

cmg_sizes cmg_header_sizes(const cmg_label_header *header) {
    hsize_t tensors = 0;
    for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        tensors += header->has[tensor];
    return (cmg_sizes){{
        [AXIS(ROW)] = (hsize_t)header->row_count,
        [AXIS(TEMPLATE)] = header->template_name.count,
        [AXIS(PAIR)] = header->pair.count,
        [AXIS(BODY)] = header->body.count,
        [AXIS(SHAPE)] = header->shape.count,
        [AXIS(EPISODE)] = header->episode_count,
        [AXIS(EPISODE_EDGE)] = header->episode_count + 1,
        [AXIS(SCENE)] = (hsize_t)header->scene_count,
        [AXIS(SIDE)] = 2,
        [AXIS(ROW_EDGE)] = (hsize_t)header->row_count + 1,
        [AXIS(XYZ)] = 3,
        [AXIS(BLOCK)] = (hsize_t)header->block_count,
        [AXIS(BLOCK_EDGE)] = (hsize_t)header->block_count + 1,
        [AXIS(RECORD)] = tensors,
        [AXIS(POSE)] = sizeof(cmg_pose) / sizeof(double),
        [AXIS(MESH_DIR)] = header->mesh_dirs.count,
        [AXIS(FOUND_DIR)] = header->found_dirs.count,
        [AXIS(GLOB)] = header->pair_globs.count,
        [AXIS(NO_GLOB)] = header->no_pair_globs.count,
    }};
}

cmg_sizes cmg_file_sizes(const cmg_label_header *header, const cmg_label_tables *tables) {
    cmg_sizes sizes = cmg_header_sizes(header);
    sizes.of[AXIS(FORMATION)] = (hsize_t)tables->formation_count;
    sizes.of[AXIS(FORMATION_EDGE)] = (hsize_t)tables->formation_count + 1;
    sizes.of[AXIS(MEMBER)] = (hsize_t)tables->member_count;
    sizes.of[AXIS(CONTACT)] = tables->contact_name.count;
    sizes.of[AXIS(EXAMPLE)] = (hsize_t)tables->example_count;
    for (int list = 0; list < CMG_LIST_COUNT; list++)
        sizes.of[CMG_LISTS[list].axis] = (hsize_t)tables->entries[list];
    return sizes;
}

/* ---- Tensors ---- */

cmg_list cmg_list_of(cmg_tensor tensor) {
    cmg_list list = 0;
    while (list < CMG_LIST_COUNT && CMG_LISTS[list].offsets != tensor &&
           CMG_LISTS[list].axis != CMG_TENSORS[tensor].axes[0])
        list++;
    return list;
}

const char *cmg_tensor_name(cmg_tensor tensor) {
    return CMG_TENSORS[tensor].path;
}

size_t cmg_tensor_row_bytes(const cmg_label_header *header, cmg_tensor tensor) {
    const cmg_label_array *array = &CMG_TENSORS[tensor];
    size_t width = array->rank == 1                   ? 1
                   : array->axes[1] == AXIS(TEMPLATE) ? header->template_name.count
                   : array->axes[1] == AXIS(PAIR)     ? header->pair.count
                   : array->axes[1] == AXIS(SIDE)     ? 2
                                                      : 3;
    return cmg_element_bytes(array->element) * width;
}

double cmg_label_bytes(const cmg_label_header *header) {
    size_t row_bytes = 0;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (header->has[tensor] && (cmg_is_fixed(tensor) || cmg_is_offsets(tensor)))
            row_bytes += cmg_tensor_row_bytes(header, tensor);
    return (double)header->row_count * (double)row_bytes;
}

size_t cmg_kind_count(const cmg_label_header *header, const cmg_label_tables *tables,
                      cmg_kind kind) {
    const size_t counts[CMG_KIND_COUNT] = {[CMG_KIND_BODY] = header->body.count,
                                           [CMG_KIND_SHAPE] = header->shape.count,
                                           [CMG_KIND_PAIR] = header->pair.count,
                                           [CMG_KIND_TEMPLATE] = header->template_name.count,
                                           [CMG_KIND_CONTACT] = tables->contact_name.count,
                                           [CMG_KIND_FORMATION] = (size_t)tables->formation_count};
    return counts[kind];
}

/* ---- Arrays in memory ---- */

bool cmg_label_array_present(const cmg_label_array *array, const cmg_label_header *header) {
    bool touches = header->has[CMG_TOUCH_PAIR];
    int met = (header->format_version >= 2 ? CMG_IF_FORMAT_2 : 0) |
              (touches || header->has[CMG_CANDIDATE_PAIR] ? CMG_IF_SHAPES : 0) |
              (touches ? CMG_IF_TOUCHES : 0) | (cmg_has_contacts(header) ? CMG_IF_CONTACTS : 0) |
              (header->sparse ? CMG_IF_SPARSE : CMG_IF_DENSE);
    return (array->needs & ~met) == 0;
}

const void *cmg_label_array_values(const cmg_label_array *array, const void *owner) {
    const void *field = (const char *)owner + array->field;
    return array->element == CMG_STRING ? ((const cmg_strings *)field)->items
                                        : *(void *const *)field;
}

uint64_t cmg_values_checksum(cmg_element element, const void *values, size_t count) {
    if (element != CMG_STRING)
        return cmg_checksum(values, count * cmg_element_bytes(element));
    cmg_digest digest = {0};
    for (size_t i = 0; i < count; i++)
        cmg_digest_add_text(&digest, ((char *const *)values)[i]);
    return digest.words[0];
}

void cmg_label_arrays_free(const cmg_label_array *arrays, void *owner) {
    for (const cmg_label_array *array = arrays; array->path; array++) {
        void *field = (char *)owner + array->field;
        if (array->element == CMG_STRING) {
            cmg_strings_free(field);
        } else {
            free(*(void **)field);
            *(void **)field = NULL;
        }
    }
}

void cmg_label_header_free(cmg_label_header *header) {
    cmg_label_arrays_free(CMG_NAME_ARRAYS, header);
    cmg_label_arrays_free(CMG_HEADER_ARRAYS, header);
    for (const cmg_attribute *attribute = CMG_ATTRIBUTES; attribute->name; attribute++)
        if (attribute->element == CMG_STRING)
            free(*(char **)((char *)header + attribute->field));
    cmg_strings_free(&header->skipped);
    *header = (cmg_label_header){0};
}

void cmg_label_tables_free(cmg_label_tables *tables) {
    cmg_label_arrays_free(CMG_TABLE_ARRAYS, tables);
    *tables = (cmg_label_tables){0};
}

/* ---- Arrays in HDF5 ---- */

size_t cmg_element_bytes(cmg_element element) {
    static const size_t bytes[] = {sizeof(char *), 1, 1, 4, 8, 8, 4, 8};
    return bytes[element];
}

hid_t cmg_element_type(cmg_element element) {
    if (element == CMG_STRING)
        return cmg_h5_string_type();
    if (element == CMG_BOOL)
        return cmg_h5_bool_type();
    const hid_t numbers[] = {[CMG_UINT8] = H5T_NATIVE_UINT8, [CMG_INT32] = H5T_NATIVE_INT32,
                             [CMG_INT64] = H5T_NATIVE_INT64, [CMG_UINT64] = H5T_NATIVE_UINT64,
                             [CMG_FLOAT] = H5T_NATIVE_FLOAT, [CMG_DOUBLE] = H5T_NATIVE_DOUBLE};
    return H5Tcopy(numbers[element]);
}

size_t cmg_label_array_shape(const cmg_label_array *array, const cmg_sizes *sizes,
                             hsize_t shape[3]) {
    size_t count = 1;
    for (int i = 0; i < array->rank; i++) {
        shape[i] = sizes->of[array->axes[i]];
        count *= shape[i];
    }
    return count;
}

bool cmg_transfer_rows(hid_t dataset, cmg_element element, int64_t first, size_t count,
                       void *values, bool write) {
    if (count == 0)
        return true;
    /* A byte needs no converting, whatever order its type claims. */
    hid_t type = element == CMG_BOOL ? H5Dget_type(dataset) : cmg_element_type(element);
    hid_t stored = H5Dget_space(dataset);
    hsize_t start[H5S_MAX_RANK] = {(hsize_t)first}, shape[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(stored, shape, NULL);
    shape[0] = count;
    hid_t memory = H5Screate_simple(rank, shape, NULL);
    /* To convert any strings, HDF5 would clear a megabyte. */
    hid_t transfer = element == CMG_STRING ? H5Pcreate(H5P_DATASET_XFER) : H5P_DEFAULT;
    bool ok = (transfer == H5P_DEFAULT || H5Pset_buffer(transfer, 16384, NULL, NULL) >= 0) &&
              H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0 &&
              (write ? H5Dwrite(dataset, type, memory, stored, transfer, values)
                     : H5Dread(dataset, type, memory, stored, transfer, values)) >= 0;
    cmg_h5_close(transfer);
    cmg_h5_close(memory);
    cmg_h5_close(stored);
    cmg_h5_close(type);
    return ok;
}

bool cmg_stored_checksum(hid_t file, const cmg_label_array *array, const cmg_sizes *sizes,
                         uint64_t *checksum, cmg_error *error) {
    enum { PIECE_BYTES = 1 << 20 };
    size_t total = sizes->of[array->axes[0]];
    size_t row_bytes =
        cmg_element_bytes(array->element) * (array->rank == 2 ? sizes->of[array->axes[1]] : 1);
    size_t batch = 1 + PIECE_BYTES / row_bytes;
    void *values = cmg_allocate(total < batch ? total : batch, row_bytes, error);
    hid_t dataset = H5Dopen2(file, array->path, H5P_DEFAULT);
    cmg_digest digest = {0};
    bool ok = values != NULL;
    for (size_t first = 0; ok && first < total; first += batch) {
        size_t count = total - first < batch ? total - first : batch;
        ok = cmg_transfer_rows(dataset, array->element, (int64_t)first, count, values, false) ||
             cmg_fail(error, "%s cannot be read (%s)", array->path, cmg_h5_last_cause().text);
        cmg_digest_add(&digest, values, count * row_bytes);
    }
    *checksum = digest.words[0];
    cmg_h5_close(dataset);
    free(values);
    return ok;
}
