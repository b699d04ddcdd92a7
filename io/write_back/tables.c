#include "io/write_back/tables.h"

#include <stdlib.h>
#include <string.h>

#include "io/store/hdf5/h5_write.h"
#include "io/write_back/rows.h"

/* From an attribute or a dataset. */
static bool copy_as_attribute(hid_t from, hid_t group, const char *name) {
    bool is_dataset = H5Iget_type(from) == H5I_DATASET;
    hid_t type = is_dataset ? H5Dget_type(from) : H5Aget_type(from);
    hid_t space = is_dataset ? H5Dget_space(from) : H5Aget_space(from);
    hid_t to = H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    void *values = to >= 0 ? calloc((size_t)count + 1, H5Tget_size(type)) : NULL;
    bool ok = values && (count == 0 ||
                         ((is_dataset ? H5Dread(from, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values)
                                      : H5Aread(from, type, values)) >= 0 &&
                          H5Awrite(to, type, values) >= 0));
    if (values && H5Tis_variable_str(type) > 0)
        for (hssize_t i = 0; i < count; i++)
            H5free_memory(((char **)values)[i]);
    free(values);
    cmg_h5_close(to);
    cmg_h5_close(space);
    cmg_h5_close(type);
    return ok;
}

static herr_t copy_attribute(hid_t source, const char *name, const H5A_info_t *info, void *group) {
    (void)info;
    if (H5Aexists(*(hid_t *)group, name) > 0)
        return 0;
    hid_t from = H5Aopen(source, name, H5P_DEFAULT);
    bool ok = copy_as_attribute(from, *(hid_t *)group, name);
    cmg_h5_close(from);
    return ok ? 0 : -1;
}

static bool copy_attributes(hid_t source, hid_t group) {
    return H5Aiterate2(source, H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, &group) >= 0;
}

/* Its attributes stay behind, as they name its axes by addresses within the label file. */
static bool copy_table(hid_t source, const cmg_label_array *array, const cmg_label_header *header,
                       hid_t group) {
    if (strchr(array->path, '/') || !cmg_label_array_present(array, header))
        return true;
    hid_t options = H5Pcreate(H5P_OBJECT_COPY);
    bool ok = H5Pset_copy_object(options, H5O_COPY_WITHOUT_ATTR_FLAG) >= 0 &&
              H5Ocopy(source, array->path, group, array->path, options, H5P_DEFAULT) >= 0;
    cmg_h5_close(options);
    return ok;
}

/* The tables that are the same in every shard. */
static bool copy_shared(hid_t group, const cmg_label_file *labels, cmg_error *error) {
    hid_t source = cmg_h5_open(labels->path, error);
    bool ok = source >= 0 && copy_attributes(source, group);
    for (const cmg_label_array *array = CMG_NAME_ARRAYS; ok && array->path; array++)
        ok = copy_table(source, array, &labels->header, group);
    for (const cmg_label_array *array = CMG_TABLE_ARRAYS; ok && array->path; array++)
        ok = copy_table(source, array, &labels->header, group);
    for (int i = 0; ok && i < CMG_FORMATION_ARRAY_COUNT; i++)
        ok = copy_table(source, &CMG_FORMATION_ARRAYS[i], &labels->header, group);
    cmg_h5_close(source);
    return ok;
}

/* `scenes` holds the label file's numbers of the scenes to write. */
static bool put_scene_texts(hid_t group, const int32_t *scenes, int32_t count,
                            const cmg_label_file *labels, cmg_error *error) {
    hid_t dataset = cmg_create_like(group, &CMG_SCENE_TEXT, &labels->header, count);
    if (dataset < 0)
        return false;
    bool ok = true;
    for (int32_t i = 0; ok && i < count; i++) {
        char *text = cmg_label_file_scene_text(labels, scenes[i], error);
        ok = text && cmg_transfer_rows(dataset, CMG_STRING, i, 1, &text, true);
        free(text);
    }
    return H5Dclose(dataset) >= 0 && ok;
}

/* The shard's own scenes, numbered as they first occur. */
static bool put_scenes(hid_t group, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                       cmg_error *error) {
    hsize_t episodes = (hsize_t)shard->count;
    int32_t *renumbered = cmg_allocate((size_t)labels->header.scene_count, sizeof(int32_t), error);
    int32_t *used = cmg_allocate(episodes, sizeof *used, error);
    int32_t *episode_scene = cmg_allocate(episodes, sizeof *episode_scene, error);
    bool ok = renumbered && used && episode_scene;
    int32_t count = 0;
    for (int64_t i = 0; ok && i < shard->count; i++) {
        int32_t scene = labels->header.episode_scene[shard->first + i];
        if (!renumbered[scene]) { /* from 1, so that 0 means not yet seen */
            used[count++] = scene;
            renumbered[scene] = count;
        }
        episode_scene[i] = renumbered[scene] - 1;
    }
    ok = ok && cmg_h5_put(group, "episode_scene", H5T_NATIVE_INT32, 1, &episodes, episode_scene) &&
         put_scene_texts(group, used, count, labels, error);
    free(episode_scene);
    free(used);
    free(renumbered);
    return ok;
}

/* Only the shard's own episodes: the whole table in every shard would grow with their square. */
static bool put_episode_table(hid_t group, const cmg_shard_episodes *shard,
                              const cmg_label_file *labels, cmg_error *error) {
    const cmg_label_header *header = &labels->header;
    hsize_t episodes = (hsize_t)shard->count, edges = episodes + 1;
    int64_t *offsets = cmg_allocate(edges, sizeof *offsets, error);
    const char **files = cmg_allocate(episodes, sizeof *files, error);
    bool ok = offsets && files;
    for (int64_t i = 0; ok && i < shard->count; i++) {
        files[i] = strrchr(shard->file->real_path, '/') + 1;
        offsets[i + 1] =
            header->episode_offset[shard->first + i + 1] - header->episode_offset[shard->first];
    }
    hid_t text = cmg_h5_string_type();
    ok = ok && cmg_h5_put(group, "episode_offset", H5T_NATIVE_INT64, 1, &edges, offsets) &&
         cmg_h5_put(group, "episode_file", text, 1, &episodes, files) &&
         cmg_h5_put(group, "episode_name", text, 1, &episodes,
                    header->episode_name.items + shard->first);
    cmg_h5_close(text);
    free(files);
    free(offsets);
    return ok;
}

bool cmg_put_tables(hid_t group, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                    cmg_error *error) {
    return copy_shared(group, labels, error) && put_episode_table(group, shard, labels, error) &&
           put_scenes(group, shard, labels, error);
}

static herr_t link_member(hid_t tables, const char *name, const H5L_info_t *link, void *group) {
    (void)link;
    return H5Lcreate_hard(tables, name, *(hid_t *)group, name, H5P_DEFAULT, H5P_DEFAULT);
}

bool cmg_share_tables(hid_t tables, hid_t group) {
    return copy_attributes(tables, group) &&
           H5Literate(tables, H5_INDEX_NAME, H5_ITER_INC, NULL, link_member, &group) >= 0;
}

static herr_t link_unless_text(hid_t tables, const char *name, const H5L_info_t *link,
                               void *group) {
    hid_t dataset = H5Dopen2(tables, name, H5P_DEFAULT), type = H5Dget_type(dataset);
    bool ok = H5Tget_class(type) == H5T_STRING ? copy_as_attribute(dataset, *(hid_t *)group, name)
                                               : link_member(tables, name, link, group) >= 0;
    cmg_h5_close(type);
    cmg_h5_close(dataset);
    return ok ? 0 : -1;
}

hid_t cmg_tables_without_text(hid_t tables) {
    /* Only a group that tracks their order takes attributes of over 64 kB. */
    hid_t options = H5Pcreate(H5P_GROUP_CREATE);
    hid_t group = H5Pset_attr_creation_order(options, H5P_CRT_ORDER_TRACKED) >= 0
                      ? H5Gcreate_anon(tables, options, H5P_DEFAULT)
                      : H5I_INVALID_HID;
    cmg_h5_close(options);
    if (group >= 0 && copy_attributes(tables, group) &&
        H5Literate(tables, H5_INDEX_NAME, H5_ITER_INC, NULL, link_unless_text, &group) >= 0)
        return group;
    cmg_h5_close(group);
    return H5I_INVALID_HID;
}
