#include "io/labels/schema.h"

#include "io/store/hdf5/h5_write.h"

#define AXIS(name) CMG_AXIS_##name
#define VECTOR(a) .rank = 1, .axes = {AXIS(a)}
#define MATRIX(a, b) .rank = 2, .axes = {AXIS(a), AXIS(b)}
#define HEADER(member) .field = offsetof(cmg_label_header, member)
#define TABLES(member) .field = offsetof(cmg_label_tables, member)
#define WITH(tensor) .goes_with = ((tensor) + 1)

const cmg_label_array CMG_TENSORS[CMG_TENSOR_COUNT] = {
    [CMG_GAP] = {"gap", CMG_FLOAT, MATRIX(ROW, TEMPLATE)},
    [CMG_BAND] = {"band", CMG_BOOL, MATRIX(ROW, TEMPLATE)},
    [CMG_STATUS] = {"status", CMG_UINT8, VECTOR(ROW)},
    [CMG_CANDIDATE_COUNT] = {"candidate_count", CMG_INT32, VECTOR(ROW)},
    [CMG_TIME] = {"time", CMG_DOUBLE, VECTOR(ROW)},
    [CMG_FORMATION] = {"formation", CMG_INT32, VECTOR(ROW)},
    [CMG_CONTACT] = {"contact", CMG_INT32, MATRIX(ROW, PAIR)},
    [CMG_CANDIDATE_PAIR] = {"candidate_pair", CMG_INT32, MATRIX(CANDIDATE, SIDE)},
    [CMG_CANDIDATE_OFFSET] = {"candidate_offset"},
    [CMG_NEAR_OFFSET] = {"near_offset"},
    [CMG_NEAR_PAIR] = {"near_pair"},
    [CMG_NEAR_GAP] = {"near_gap"},
    [CMG_NEAR_CONTACT] = {"near_contact"},
    [CMG_TOUCH_OFFSET] = {"touch_offset"},
    [CMG_TOUCH_PAIR] = {"touch_pair"},
    [CMG_TOUCH_SHAPE] = {"touch_shape"},
    [CMG_TOUCH_GAP] = {"touch_gap"},
    [CMG_TOUCH_POINT] = {"touch_point"},
    [CMG_TOUCH_NORMAL] = {"touch_normal"},
    [CMG_TOUCH_SLIP] = {"touch_slip"},
    [CMG_TOUCH_MODE] = {"touch_mode"},
    [CMG_HEIGHT_OFFSET] = {"height_offset"},
    [CMG_HEIGHT_BODY] = {"height_body"},
    [CMG_HEIGHT] = {"height"},
};

/* The first four are their axes' coordinates, so they come before the others on those axes. */
const cmg_label_array CMG_HEADER_ARRAYS[] = {
    {"template", CMG_STRING, VECTOR(TEMPLATE), HEADER(template_name)},
    {"pair", CMG_STRING, VECTOR(PAIR), HEADER(pair)},
    {"body", CMG_STRING, VECTOR(BODY), HEADER(body)},
    {"shape", CMG_STRING, VECTOR(SHAPE), HEADER(shape), WITH(CMG_CANDIDATE_PAIR)},
    {"template_pair", CMG_INT32, VECTOR(TEMPLATE), HEADER(template_pair)},
    {"template_feature", CMG_STRING, MATRIX(TEMPLATE, SIDE), HEADER(template_feature)},
    {"pair_body", CMG_INT32, MATRIX(PAIR, SIDE), HEADER(pair_body)},
    {"episode_file", CMG_STRING, VECTOR(EPISODE), HEADER(episode_file)},
    {"episode_name", CMG_STRING, VECTOR(EPISODE), HEADER(episode_name)},
    {"episode_offset", CMG_INT64, VECTOR(EPISODE_EDGE), HEADER(episode_offset)},
    {"episode_scene", CMG_INT32, VECTOR(EPISODE), HEADER(episode_scene)},
    {"internal/episode_stamp", CMG_INT64, MATRIX(EPISODE, SIDE), HEADER(episode_stamp)},
    {"internal/mesh_dir", CMG_STRING, VECTOR(MESH_DIR), HEADER(mesh_dirs)},
    {"internal/pair_glob", CMG_STRING, VECTOR(GLOB), HEADER(pair_globs)},
    {0},
};

const cmg_label_array CMG_TABLE_ARRAYS[] = {
    {"contact_name", CMG_STRING, VECTOR(CONTACT), TABLES(contact_name), WITH(CMG_CONTACT)},
    {"contact_type", CMG_STRING, VECTOR(CONTACT), TABLES(contact_type), WITH(CMG_CONTACT)},
    {"contact_pair", CMG_INT32, VECTOR(CONTACT), TABLES(contact_pair), WITH(CMG_CONTACT)},
    {"internal/contact_code", CMG_INT32, VECTOR(CONTACT), TABLES(contact_code), WITH(CMG_CONTACT)},
    {"internal/example_row", CMG_INT64, VECTOR(EXAMPLE), TABLES(example_row)},
    {"internal/example_pose", CMG_DOUBLE, .rank = 3,
     .axes = {AXIS(EXAMPLE), AXIS(BODY), AXIS(POSE)}, TABLES(example_poses)},
    {0},
};

const cmg_label_array CMG_SCENE_TEXT = {"scene_text", CMG_STRING, VECTOR(SCENE)};
const cmg_label_array CMG_FORMATION_BAND = {"formation_band", CMG_BOOL,
                                            MATRIX(FORMATION, TEMPLATE)};
const cmg_label_array CMG_FORMATION_COUNT = {"formation_count", CMG_INT64, VECTOR(FORMATION)};
const cmg_label_array CMG_BLOCK_RECORDS = {"internal/block", CMG_UINT64, MATRIX(BLOCK, RECORD)};
const cmg_label_array CMG_BLOCK_MARKS = {"internal/block_done", CMG_UINT8, VECTOR(BLOCK)};
const cmg_label_array CMG_SEAL = {"internal/seal", CMG_UINT64, VECTOR(SIDE)};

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
    {0},
};

const char *cmg_axis_name(cmg_axis axis) {
    static const char *const names[CMG_AXIS_COUNT] = {
        "row",        "template", "pair",         "body",      "shape",    "formation_id",
        "contact_id", "episode",  "episode_edge", "candidate", "scene_id", "side"};
    return names[axis];
}

cmg_sizes cmg_header_sizes(const cmg_label_header *header) {
    return (cmg_sizes){{
        [AXIS(ROW)] = (hsize_t)header->row_count,
        [AXIS(TEMPLATE)] = header->template_name.count,
        [AXIS(PAIR)] = header->pair.count,
        [AXIS(BODY)] = header->body.count,
        [AXIS(SHAPE)] = header->shape.count,
        [AXIS(EPISODE)] = header->episode_name.count,
        [AXIS(EPISODE_EDGE)] = header->episode_name.count + 1,
        [AXIS(SCENE)] = (hsize_t)header->scene_count,
        [AXIS(SIDE)] = 2,
        [AXIS(BLOCK)] = header->block_rows > 0 ? (hsize_t)cmg_block_count(header) : 0,
        [AXIS(RECORD)] = sizeof(cmg_block_record) / sizeof(uint64_t),
        [AXIS(POSE)] = sizeof(cmg_pose) / sizeof(double),
        [AXIS(MESH_DIR)] = header->mesh_dirs.count,
        [AXIS(GLOB)] = header->pair_globs.count,
    }};
}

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
    hid_t type = cmg_element_type(element);
    hid_t stored = H5Dget_space(dataset);
    hsize_t start[H5S_MAX_RANK] = {(hsize_t)first}, shape[H5S_MAX_RANK];
    int rank = H5Sget_simple_extent_dims(stored, shape, NULL);
    shape[0] = count;
    hid_t memory = H5Screate_simple(rank, shape, NULL);
    bool ok = H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, shape, NULL) >= 0 &&
              (write ? H5Dwrite(dataset, type, memory, stored, H5P_DEFAULT, values)
                     : H5Dread(dataset, type, memory, stored, H5P_DEFAULT, values)) >= 0;
    cmg_h5_close(memory);
    cmg_h5_close(stored);
    cmg_h5_close(type);
    return ok;
}
