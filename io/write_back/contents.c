#include "io/write_back/contents.h"

#include <stdlib.h>
#include <string.h>

#include "io/labels/schema.h"
#include "io/store/hdf5/h5_write.h"

static const cmg_tensor TENSORS[] = {CMG_GAP, CMG_BAND, CMG_FORMATION, CMG_STATUS, CMG_CONTACT};
enum { TENSOR_COUNT = sizeof TENSORS / sizeof *TENSORS, BATCH_BYTES = 1 << 22 };

/* The tables that are the same in every shard. */
static const char *const SHARED_TABLES[] = {
    "template",       "template_pair",   "template_feature", "pair",         "pair_body",    "body",
    "formation_band", "formation_count", "contact_name",     "contact_type", "contact_pair", NULL};

int64_t cmg_contents_bytes(const cmg_shard_episodes *shard, const cmg_label_file *labels) {
    enum { METADATA_PER_EPISODE = 4096 };
    const cmg_label_header *header = &labels->header;
    const int64_t *offset = header->episode_offset + shard->first;
    size_t row_bytes = 0, formation_bytes = header->template_name.count + sizeof(int64_t);
    for (int i = 0; i < TENSOR_COUNT; i++)
        row_bytes += header->has[TENSORS[i]] ? cmg_tensor_row_bytes(header, TENSORS[i]) : 0;
    return (offset[shard->count] - offset[0]) * (int64_t)row_bytes +
           labels->tables.formation_count * (int64_t)formation_bytes +
           shard->count * METADATA_PER_EPISODE;
}

static hid_t create_like(hid_t group, const cmg_label_array *array, const cmg_sizes *sizes) {
    hsize_t shape[3];
    cmg_label_array_shape(array, sizes, shape);
    hid_t type = cmg_element_type(array->element);
    hid_t space = H5Screate_simple(array->rank, shape, NULL);
    hid_t dataset =
        H5Dcreate2(group, array->path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    cmg_h5_close(space);
    cmg_h5_close(type);
    return dataset;
}

static bool put_tensor(hid_t group, cmg_tensor tensor, int64_t episode,
                       const cmg_label_file *labels, cmg_go_on *go_on, cmg_error *error) {
    int64_t first = labels->header.episode_offset[episode];
    size_t rows = (size_t)(labels->header.episode_offset[episode + 1] - first);
    size_t row_bytes = cmg_tensor_row_bytes(&labels->header, tensor);
    size_t batch = rows * row_bytes < BATCH_BYTES ? rows : 1 + BATCH_BYTES / row_bytes;
    cmg_sizes sizes = cmg_header_sizes(&labels->header);
    sizes.of[CMG_AXIS_ROW] = rows;
    hid_t dataset = create_like(group, &CMG_TENSORS[tensor], &sizes);
    if (dataset < 0)
        return false;
    void *values = cmg_allocate(batch, row_bytes, error);
    bool ok = values != NULL;
    for (size_t done = 0; ok && done < rows; done += batch) {
        size_t count = rows - done < batch ? rows - done : batch;
        ok = go_on(error) &&
             cmg_label_file_read(labels, tensor, first + (int64_t)done, count, values, error) &&
             cmg_transfer_rows(dataset, CMG_TENSORS[tensor].element, (int64_t)done, count, values,
                               true);
    }
    free(values);
    return H5Dclose(dataset) >= 0 && ok;
}

bool cmg_put_episode(hid_t group, int64_t episode, const cmg_label_file *labels, cmg_go_on *go_on,
                     cmg_error *error) {
    /* Links can give one group several names, and it is an episode under each. */
    if (cmg_h5_exists(group, cmg_tensor_name(CMG_STATUS)))
        return true;
    bool ok = true;
    for (int i = 0; ok && i < TENSOR_COUNT; i++)
        ok = !labels->header.has[TENSORS[i]] ||
             put_tensor(group, TENSORS[i], episode, labels, go_on, error);
    return ok;
}

static herr_t copy_attribute(hid_t source, const char *name, const H5A_info_t *info, void *target) {
    (void)info;
    hid_t group = *(hid_t *)target;
    if (H5Aexists(group, name) > 0)
        return 0;
    hid_t from = H5Aopen(source, name, H5P_DEFAULT);
    hid_t type = H5Aget_type(from), space = H5Aget_space(from);
    hid_t to = H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    void *values = to >= 0 ? calloc((size_t)count + 1, H5Tget_size(type)) : NULL;
    bool ok = values &&
              (count == 0 || (H5Aread(from, type, values) >= 0 && H5Awrite(to, type, values) >= 0));
    if (values && H5Tis_variable_str(type) > 0)
        for (hssize_t i = 0; i < count; i++)
            H5free_memory(((char **)values)[i]);
    free(values);
    cmg_h5_close(to);
    cmg_h5_close(space);
    cmg_h5_close(type);
    cmg_h5_close(from);
    return ok ? 0 : -1;
}

static bool copy_shared(hid_t group, const cmg_label_file *labels, cmg_error *error) {
    hid_t source = cmg_h5_open(labels->path, error);
    if (source < 0)
        return false;
    /* A table's attributes name its axes by addresses within the label file. */
    hid_t options = H5Pcreate(H5P_OBJECT_COPY);
    bool ok = H5Pset_copy_object(options, H5O_COPY_WITHOUT_ATTR_FLAG) >= 0 &&
              H5Aiterate2(source, H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, &group) >= 0;
    for (const char *const *name = SHARED_TABLES; ok && *name; name++)
        ok = !cmg_h5_exists(source, *name) ||
             H5Ocopy(source, *name, group, *name, options, H5P_DEFAULT) >= 0;
    cmg_h5_close(options);
    cmg_h5_close(source);
    return ok;
}

/* `scenes` holds the label file's numbers of the scenes to write. */
static bool put_scene_texts(hid_t group, const int32_t *scenes, int32_t count,
                            const cmg_label_file *labels, cmg_error *error) {
    cmg_sizes sizes = {.of[CMG_AXIS_SCENE] = (hsize_t)count};
    hid_t dataset = create_like(group, &CMG_SCENE_TEXT, &sizes);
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
