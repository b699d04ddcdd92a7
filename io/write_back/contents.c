#include "io/write_back/contents.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/schema.h"
#include "io/store/hdf5/h5_write.h"

/* A tensor that episodes get, and the offsets that split it into rows: itself, if it is those. */
typedef struct {
    cmg_tensor tensor;
    int offsets;
} column;

enum { FIXED = -1 };

static const column COLUMNS[] = {
    {CMG_GAP, FIXED},
    {CMG_BAND, FIXED},
    {CMG_FORMATION, FIXED},
    {CMG_STATUS, FIXED},
    {CMG_CONTACT, FIXED},
    {CMG_TIME, FIXED},
    {CMG_NEAR_OFFSET, CMG_NEAR_OFFSET},
    {CMG_NEAR_PAIR, CMG_NEAR_OFFSET},
    {CMG_NEAR_GAP, CMG_NEAR_OFFSET},
    {CMG_NEAR_CONTACT, CMG_NEAR_OFFSET},
    {CMG_TOUCH_OFFSET, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_PAIR, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_SHAPE, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_GAP, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_POINT, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_NORMAL, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_SLIP, CMG_TOUCH_OFFSET},
    {CMG_TOUCH_MODE, CMG_TOUCH_OFFSET},
    {CMG_HEIGHT_OFFSET, CMG_HEIGHT_OFFSET},
    {CMG_HEIGHT_BODY, CMG_HEIGHT_OFFSET},
    {CMG_HEIGHT, CMG_HEIGHT_OFFSET},
};
enum { COLUMN_COUNT = sizeof COLUMNS / sizeof *COLUMNS };

/* The tables that are the same in every shard. */
static const char *const SHARED_TABLES[] = {"template",
                                            "template_pair",
                                            "template_feature",
                                            "pair",
                                            "pair_body",
                                            "body",
                                            "body_hand",
                                            "body_object",
                                            "shape",
                                            "shape_body",
                                            "formation_band",
                                            "formation_offset",
                                            "formation_template",
                                            "formation_count",
                                            "contact_name",
                                            "contact_type",
                                            "contact_pair",
                                            NULL};

/* Its rows are taken to be of the file's mean size. */
int64_t cmg_contents_bytes(const cmg_shard_episodes *shard, const cmg_label_file *labels) {
    enum { METADATA_PER_EPISODE = 8192 };
    const int64_t *offset = labels->header.episode_offset + shard->first;
    struct stat status;
    double bytes = stat(labels->path, &status) == 0 ? (double)status.st_size : 0;
    double share =
        (double)(offset[shard->count] - offset[0]) / fmax((double)labels->header.row_count, 1);
    return (int64_t)(bytes * share) + shard->count * METADATA_PER_EPISODE;
}

/* With `length` along its first axis. */
static hid_t create_like(hid_t group, const cmg_label_array *array, const cmg_label_header *header,
                         int64_t length) {
    cmg_sizes sizes = cmg_header_sizes(header);
    hsize_t shape[3];
    cmg_label_array_shape(array, &sizes, shape);
    shape[0] = (hsize_t)length;
    hid_t type = cmg_element_type(array->element);
    hid_t space = H5Screate_simple(array->rank, shape, NULL);
    hid_t dataset =
        H5Dcreate2(group, array->path, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    cmg_h5_close(space);
    cmg_h5_close(type);
    return dataset;
}

static bool is_offsets(column own) {
    return own.offsets == (int)own.tensor;
}

cmg_row_copier cmg_row_copier_of(const cmg_label_file *labels, cmg_go_on *go_on) {
    cmg_row_copier copier = {{.file = labels}, {.file = labels}, go_on};
    for (int i = 0; i < COLUMN_COUNT; i++) {
        uint32_t bit = labels->header.has[COLUMNS[i].tensor] ? CMG_WANT(COLUMNS[i].tensor) : 0;
        copier.values.wanted |= bit;
        copier.offsets.wanted |= is_offsets(COLUMNS[i]) ? bit : 0;
    }
    return copier;
}

void cmg_row_copier_free(cmg_row_copier *copier) {
    cmg_cursor_free(&copier->values);
    cmg_cursor_free(&copier->offsets);
}

/* The offsets of the cursor's rows. */
static const int64_t *offsets_at(const cmg_cursor *cursor, int offsets) {
    return (const int64_t *)cursor->stored.tensors[offsets] + cursor->at;
}

/* Adds the entries of the cursor's rows to `counts`, by the tensor of their offsets. */
static void count_entries(const cmg_cursor *cursor, int64_t counts[CMG_TENSOR_COUNT]) {
    for (int i = 0; i < COLUMN_COUNT; i++) {
        if (is_offsets(COLUMNS[i]) && cursor->wanted & CMG_WANT(COLUMNS[i].tensor)) {
            const int64_t *offsets = offsets_at(cursor, COLUMNS[i].offsets);
            counts[COLUMNS[i].offsets] += offsets[cursor->count] - offsets[0];
        }
    }
}

/* An episode's datasets while they are written. */
typedef struct {
    hid_t datasets[COLUMN_COUNT];
    int64_t rows, entries[CMG_TENSOR_COUNT]; /* written so far */
} target;

static bool create_datasets(cmg_row_copier *copier, hid_t group, const int64_t edges[2],
                            target *into, cmg_error *error) {
    cmg_cursor *ahead = &copier->offsets;
    int64_t entries[CMG_TENSOR_COUNT] = {0}, rows = edges[1] - edges[0];
    for (int64_t row = edges[0]; ahead->wanted && row < edges[1]; row += (int64_t)ahead->count) {
        if (!cmg_cursor_move(ahead, row, edges[1], error))
            return false;
        count_entries(ahead, entries);
    }
    for (int i = 0; i < COLUMN_COUNT; i++) {
        column own = COLUMNS[i];
        if (!(copier->values.wanted & CMG_WANT(own.tensor)))
            continue;
        int64_t length = own.offsets == FIXED ? rows
                         : is_offsets(own)    ? rows + 1
                                              : entries[own.offsets];
        into->datasets[i] =
            create_like(group, &CMG_TENSORS[own.tensor], &ahead->file->header, length);
        if (into->datasets[i] < 0 ||
            (is_offsets(own) &&
             !cmg_transfer_rows(into->datasets[i], CMG_INT64, 0, 1, &(int64_t){0}, true)))
            return false;
    }
    return true;
}

/* They count from the episode's first entry. */
static bool put_offsets(const cmg_cursor *cursor, int index, const target *into, cmg_error *error) {
    const int64_t *offsets = offsets_at(cursor, COLUMNS[index].offsets);
    int64_t *ends = cmg_allocate(cursor->count, sizeof *ends, error);
    for (size_t i = 0; ends && i < cursor->count; i++)
        ends[i] = offsets[i + 1] - offsets[0] + into->entries[COLUMNS[index].offsets];
    bool ok = ends && cmg_transfer_rows(into->datasets[index], CMG_INT64, into->rows + 1,
                                        cursor->count, ends, true);
    free(ends);
    return ok;
}

static bool put_values(const cmg_cursor *cursor, int index, const target *into) {
    column own = COLUMNS[index];
    const cmg_label_array *array = &CMG_TENSORS[own.tensor];
    cmg_sizes sizes = cmg_header_sizes(&cursor->file->header);
    sizes.of[array->axes[0]] = 1;
    hsize_t shape[3];
    size_t item_bytes =
        cmg_label_array_shape(array, &sizes, shape) * cmg_element_bytes(array->element);
    size_t first = cursor->at, count = cursor->count;
    if (own.offsets != FIXED) {
        first = (size_t)offsets_at(cursor, own.offsets)[0];
        count = (size_t)offsets_at(cursor, own.offsets)[count] - first;
    }
    return cmg_transfer_rows(into->datasets[index], array->element,
                             own.offsets == FIXED ? into->rows : into->entries[own.offsets], count,
                             (char *)cursor->stored.tensors[own.tensor] + first * item_bytes, true);
}

bool cmg_put_episode(cmg_row_copier *copier, hid_t group, int64_t episode, cmg_error *error) {
    cmg_cursor *cursor = &copier->values;
    const int64_t *edges = cursor->file->header.episode_offset + episode;
    target into = {0};
    for (int i = 0; i < COLUMN_COUNT; i++)
        into.datasets[i] = H5I_INVALID_HID;
    bool ok = create_datasets(copier, group, edges, &into, error);
    while (ok && edges[0] + into.rows < edges[1]) {
        ok = copier->go_on(error) && cmg_cursor_move(cursor, edges[0] + into.rows, edges[1], error);
        for (int i = 0; ok && i < COLUMN_COUNT; i++)
            if (into.datasets[i] >= 0)
                ok = is_offsets(COLUMNS[i]) ? put_offsets(cursor, i, &into, error)
                                            : put_values(cursor, i, &into);
        if (ok)
            count_entries(cursor, into.entries);
        into.rows += (int64_t)cursor->count;
    }
    for (int i = 0; i < COLUMN_COUNT; i++)
        ok = (into.datasets[i] < 0 || H5Dclose(into.datasets[i]) >= 0) && ok;
    return ok;
}

static herr_t copy_attribute(hid_t source, const char *name, const H5A_info_t *info,
                             void *to_group) {
    (void)info;
    hid_t group = *(hid_t *)to_group;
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
    hid_t dataset = create_like(group, &CMG_SCENE_TEXT, &labels->header, count);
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
    return H5Aiterate2(tables, H5_INDEX_NAME, H5_ITER_INC, NULL, copy_attribute, &group) >= 0 &&
           H5Literate(tables, H5_INDEX_NAME, H5_ITER_INC, NULL, link_member, &group) >= 0;
}
