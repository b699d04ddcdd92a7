#include "io/labels/label_file.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/offsets.h"
#include "io/files.h"
#include "io/labels/layout.h"
#include "io/labels/read.h"
#include "io/scene/mjcf/mjcf.h"

struct cmg_label_handles {
    hid_t file;
    int fd;
    char *directory; /* absolute, with links resolved */
    cmg_layout layout;
    /* Only those that a tool such as h5repack has chunked are read through HDF5. */
    hid_t tensors[CMG_TENSOR_COUNT];

    int record_columns[CMG_TENSOR_COUNT];
    size_t record_width;
    int64_t *first_candidates; /* of each block, since format 1 has no candidate_offset */
    _Atomic uint32_t *checked; /* for each block, a bit for each tensor that has passed */
    _Atomic int64_t (*edges)[CMG_LIST_COUNT]; /* where blocks start in the lists; 0 until read */
    bool formations_checked;                  /* under HDF5's lock */
};

_Static_assert(CMG_TENSOR_COUNT <= 32, "a set of tensors is a word");

/* ---- Reading without checks ---- */

/* `dataset` is the array if it is open already. */
static bool read_rows(const cmg_label_file *file, const cmg_label_array *array, hid_t dataset,
                      int64_t first, size_t count, void *values, cmg_error *error) {
    cmg_h5_lock();
    hid_t opened = dataset > 0 ? 0 : H5Dopen2(file->handles->file, array->path, H5P_DEFAULT);
    bool ok =
        cmg_transfer_rows(opened ? opened : dataset, array->element, first, count, values, false) ||
        cmg_fail_damaged(file, error, "%s cannot be read (%s)", array->path,
                         cmg_h5_last_cause().text);
    cmg_h5_close(opened);
    cmg_h5_unlock();
    return ok;
}

static int64_t length_of(const cmg_label_file *file, cmg_tensor tensor) {
    if (cmg_is_fixed(tensor) || cmg_is_offsets(tensor))
        return file->header.row_count + cmg_is_offsets(tensor);
    return file->tables.entries[cmg_list_of(tensor)];
}

static bool check_range(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                        cmg_error *error) {
    int64_t length = length_of(file, tensor);
    return (file->header.has[tensor] && first >= 0 && first <= length &&
            count <= (uint64_t)(length - first)) ||
           cmg_fail_damaged(file, error, "%s lacks rows that the rest of the file calls for",
                            cmg_tensor_name(tensor));
}

static bool read_tensor(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                        void *values, cmg_error *error) {
    const cmg_label_handles *handles = file->handles;
    cmg_extent extent = handles->layout.bulk[tensor];
    if (extent.size == 0 && count > 0)
        return read_rows(file, &CMG_TENSORS[tensor], handles->tensors[tensor], first, count, values,
                         error);
    size_t row_bytes = cmg_tensor_row_bytes(&file->header, tensor);
    return cmg_read_at(handles->fd, values, count * row_bytes,
                       extent.offset + first * (int64_t)row_bytes, file->path, error);
}

static bool read_record(const cmg_label_file *file, int64_t block, size_t column, uint64_t *word,
                        cmg_error *error) {
    const cmg_label_handles *handles = file->handles;
    cmg_extent extent = handles->layout.bulk[CMG_BULK_RECORDS];
    size_t at = ((size_t)block * handles->record_width + column) * sizeof *word;
    if (extent.size > 0)
        return cmg_read_at(handles->fd, word, sizeof *word, extent.offset + (int64_t)at, file->path,
                           error);
    uint64_t *record = cmg_allocate(handles->record_width, sizeof *record, error);
    bool ok = record && read_rows(file, &CMG_BLOCK_RECORDS, 0, block, 1, record, error);
    *word = ok ? record[column] : 0;
    free(record);
    return ok;
}

bool cmg_label_file_is_plain(const cmg_label_file *file) {
    const cmg_extent *bulk = file->handles->layout.bulk;
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (file->header.has[tensor] && bulk[tensor].size == 0 && length_of(file, tensor) > 0)
            return false;
    return bulk[CMG_BULK_RECORDS].size > 0;
}

/* ---- Opening ---- */

bool cmg_is_draft_name(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".partial") == 0;
}

static bool find_directory(cmg_label_file *file, cmg_error *error) {
    char *real = realpath(file->path, NULL);
    file->handles->directory = real ? cmg_path_directory(real, error) : NULL;
    free(real);
    return file->handles->directory || cmg_fail_memory(error);
}

/* Works out what a file of format 1 does not store. */
static bool complete_format_1(cmg_label_file *file, cmg_error *error) {
    cmg_label_header *header = &file->header;
    cmg_label_handles *handles = file->handles;
    if (header->episode_count > 0) {
        char *text = cmg_label_file_scene_text(file, header->episode_scene[0], error);
        if (!text)
            return false;
        header->has_model = cmg_is_mjcf(text);
        free(text);
    }
    int64_t *firsts = cmg_allocate((size_t)header->block_count + 1, sizeof *firsts, error);
    handles->first_candidates = firsts;
    for (int64_t i = 0; firsts && header->has[CMG_CANDIDATE_PAIR] && i < header->block_count; i++) {
        uint64_t count;
        if (!read_record(file, i, handles->record_width - 1, &count, error))
            return false;
        firsts[i + 1] = (int64_t)((uint64_t)firsts[i] + count);
    }
    return firsts != NULL;
}

static bool fail_not_labels(const char *path, cmg_error *error) {
    const char *dot = strrchr(path, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
    char *beside = cmg_format(error, "%.*s.cmg.h5", (int)stem, path);
    if (beside)
        cmg_fail(error, "%s is not a label file; give %s", path,
                 cmg_path_exists(beside) ? beside : "the NAME.cmg.h5 that labelling it writes");
    free(beside);
    return false;
}

/* h5repack makes chunks of up to 32 MB, and one that does not fit the cache is inflated again for
 * every read. */
static hid_t open_chunked(hid_t file, cmg_tensor tensor) {
    enum { SLOTS = 4099, CACHE_BYTES = 1 << 27 };
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, SLOTS, CACHE_BYTES, H5D_CHUNK_CACHE_W0_DEFAULT);
    hid_t dataset = H5Dopen2(file, cmg_tensor_name(tensor), access);
    H5Pclose(access);
    return dataset;
}

typedef enum { WHOLE, DRAFT, FOR_WALK } opening;

static bool load(cmg_label_file *file, opening how, cmg_error *error) {
    cmg_label_handles *handles = file->handles;
    handles->file = cmg_h5_open(file->path, error);
    if (handles->file < 0)
        return false;
    if (!cmg_h5_is_label_file(handles->file))
        return fail_not_labels(file->path, error);
    cmg_h5_limit_cache(handles->file);
    handles->layout = cmg_find_layout(handles->file);
    if (how != DRAFT && (cmg_is_draft_name(file->path) ||
                         (handles->layout.has_tables && !handles->layout.finished)))
        return cmg_fail(error, "%s is unfinished; run its command again to finish it", file->path);
    if (!cmg_read_header(handles->file, &file->header, &file->tables, error) ||
        (how != FOR_WALK && !cmg_read_episode_places(handles->file, &file->header, error)) ||
        !cmg_read_record_layout(handles->file, &file->header, handles->record_columns,
                                &handles->record_width, error))
        return cmg_fail_at(error, "%s", file->path);
    for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
        if (file->header.has[tensor] && handles->layout.bulk[tensor].size == 0)
            handles->tensors[tensor] = open_chunked(handles->file, tensor);
    /* HDF5 keeps the megabytes in which it converted the names. The rows can use them instead. */
    H5garbage_collect();
    handles->checked = cmg_allocate((size_t)file->header.block_count, sizeof(uint32_t), error);
    handles->edges =
        cmg_allocate((size_t)file->header.block_count + 1, sizeof *handles->edges, error);
    handles->fd = cmg_open_for_reading(file->path, error);
    return handles->checked && handles->edges && handles->fd >= 0 && find_directory(file, error) &&
           (file->header.format_version > 1 || complete_format_1(file, error));
}

static cmg_label_file *open_file(const char *path, opening how, cmg_error *error) {
    cmg_label_file *file = cmg_allocate(1, sizeof *file, error);
    if (!file)
        return NULL;
    file->path = cmg_format(error, "%s", path);
    file->handles = cmg_allocate(1, sizeof *file->handles, error);
    if (file->handles)
        file->handles->fd = -1;
    cmg_h5_lock();
    bool ok = file->path && file->handles && load(file, how, error);
    cmg_h5_unlock();
    if (ok)
        return file;
    cmg_label_file_close(file);
    return NULL;
}

cmg_label_file *cmg_label_file_open(const char *path, cmg_error *error) {
    return open_file(path, WHOLE, error);
}

cmg_label_file *cmg_label_file_open_draft(const char *path, cmg_error *error) {
    return open_file(path, DRAFT, error);
}

cmg_label_file *cmg_label_file_open_for_walk(const char *path, cmg_error *error) {
    return open_file(path, FOR_WALK, error);
}

void cmg_label_file_close(cmg_label_file *file) {
    if (!file)
        return;
    if (file->handles) {
        cmg_h5_lock();
        for (int tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
            cmg_h5_close(file->handles->tensors[tensor]);
        cmg_h5_close(file->handles->file);
        cmg_h5_unlock();
        if (file->handles->fd >= 0)
            close(file->handles->fd);
        free(file->handles->directory);
        free(file->handles->first_candidates);
        free((void *)file->handles->checked);
        free((void *)file->handles->edges);
    }
    cmg_label_header_free(&file->header);
    cmg_label_tables_free(&file->tables);
    free(file->handles);
    free(file->path);
    free(file);
}

/* ---- Tensors ---- */

/* Where a block starts in a tensor. An offset that is wrong shows in the checksum. */
static bool edge_of(const cmg_label_file *file, cmg_tensor tensor, int64_t block, int64_t *edge,
                    cmg_error *error) {
    *edge = file->header.block_offset[block];
    if (cmg_is_fixed(tensor) || cmg_is_offsets(tensor))
        return true;
    if (file->header.format_version == 1) {
        *edge = file->handles->first_candidates[block];
        return true;
    }
    cmg_list list = cmg_list_of(tensor);
    _Atomic int64_t *known = &file->handles->edges[block][list];
    int64_t row = *edge;
    *edge = atomic_load_explicit(known, memory_order_relaxed);
    if (*edge == 0 && !read_tensor(file, CMG_LISTS[list].offsets, row, 1, edge, error))
        return false;
    atomic_store_explicit(known, *edge, memory_order_relaxed);
    return true;
}

/* The last block that does not start after item `at` of the tensor. */
static bool find_block(const cmg_label_file *file, cmg_tensor tensor, int64_t at, int64_t *block,
                       cmg_error *error) {
    *block = 0;
    for (int64_t high = file->header.block_count; high - *block > 1;) {
        int64_t middle = *block + (high - *block) / 2, edge;
        if (!edge_of(file, tensor, middle, &edge, error))
            return false;
        *(edge <= at ? block : &high) = middle;
    }
    return true;
}

/* Items [first, first + count) of a tensor, in memory. */
typedef struct {
    int64_t first;
    size_t count;
    const char *values;
} at_hand;

static bool checksum_of(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                        at_hand held, uint64_t *checksum, cmg_error *error) {
    size_t row_bytes = cmg_tensor_row_bytes(&file->header, tensor);
    if (held.values && first >= held.first && (size_t)(first - held.first) + count <= held.count) {
        *checksum =
            cmg_checksum(held.values + (size_t)(first - held.first) * row_bytes, count * row_bytes);
        return true;
    }
    void *values = malloc(count * row_bytes + 1);
    bool ok =
        values ? read_tensor(file, tensor, first, count, values, error) : cmg_fail_memory(error);
    *checksum = ok ? cmg_checksum(values, count * row_bytes) : 0;
    free(values);
    return ok;
}

static bool check_block(const cmg_label_file *file, cmg_tensor tensor, int64_t block, at_hand held,
                        cmg_error *error) {
    cmg_label_handles *handles = file->handles;
    uint32_t bit = (uint32_t)1 << tensor;
    if (atomic_load_explicit(&handles->checked[block], memory_order_relaxed) & bit)
        return true;
    int64_t start, end;
    uint64_t stored, actual;
    if (!edge_of(file, tensor, block, &start, error) ||
        !edge_of(file, tensor, block + 1, &end, error))
        return false;
    size_t count = (size_t)end - (size_t)start + cmg_is_offsets(tensor);
    if (!check_range(file, tensor, start, count, error) ||
        !read_record(file, block, (size_t)handles->record_columns[tensor], &stored, error) ||
        !checksum_of(file, tensor, start, count, held, &actual, error))
        return false;
    const int64_t *rows = file->header.block_offset + block;
    if (actual != stored)
        return cmg_fail_damaged(file, error,
                                "%s does not match its checksum in internal/block, in rows %" PRId64
                                " to %" PRId64,
                                cmg_tensor_name(tensor), rows[0], rows[1] - 1);
    atomic_fetch_or_explicit(&handles->checked[block], bit, memory_order_relaxed);
    return true;
}

bool cmg_label_file_read(const cmg_label_file *file, cmg_tensor tensor, int64_t first, size_t count,
                         void *values, cmg_error *error) {
    if (!check_range(file, tensor, first, count, error) ||
        !read_tensor(file, tensor, first, count, values, error))
        return false;
    if (count == 0 || file->header.block_count == 0)
        return true;
    /* A block's offsets include the one that ends it. */
    int64_t end = first + (int64_t)count - cmg_is_offsets(tensor), block, edge;
    if (!find_block(file, tensor, first, &block, error))
        return false;
    do {
        if (!check_block(file, tensor, block, (at_hand){first, count, values}, error) ||
            !edge_of(file, tensor, ++block, &edge, error))
            return false;
    } while (edge < end && block < file->header.block_count);
    return true;
}

static bool offsets_from_counts(const cmg_label_file *file, int64_t first, size_t rows,
                                int64_t *offsets, cmg_error *error) {
    int64_t block = cmg_block_at(&file->header, first);
    size_t before = (size_t)(first - file->header.block_offset[block]);
    int32_t *counts = cmg_allocate(before + rows, sizeof *counts, error);
    bool ok = counts && cmg_label_file_read(file, CMG_CANDIDATE_COUNT, first - (int64_t)before,
                                            before + rows, counts, error);
    uint64_t sum = (uint64_t)file->handles->first_candidates[block];
    for (size_t i = 0; ok && i < before + rows; sum += (uint32_t)counts[i++])
        if (i >= before)
            offsets[i - before] = (int64_t)sum;
    offsets[rows] = (int64_t)sum;
    free(counts);
    return ok;
}

bool cmg_label_file_offsets(const cmg_label_file *file, cmg_list list, int64_t first, size_t rows,
                            int64_t *offsets, cmg_error *error) {
    cmg_tensor tensor = CMG_LISTS[list].offsets;
    if (!(file->header.format_version == 1
              ? offsets_from_counts(file, first, rows, offsets, error)
              : cmg_label_file_read(file, tensor, first, rows + 1, offsets, error)))
        return false;
    return (cmg_offsets_rise(offsets, rows) && offsets[rows] <= file->tables.entries[list]) ||
           cmg_fail_damaged(file, error, "%s does not fit its list from row %" PRId64 " on",
                            cmg_tensor_name(tensor), first);
}

bool cmg_label_file_check_block(const cmg_label_file *file, int64_t block, cmg_error *error) {
    /* The offsets go first, since the ragged tensors are found by them. */
    for (int offsets = 1; offsets >= 0; offsets--)
        for (cmg_tensor tensor = 0; tensor < CMG_TENSOR_COUNT; tensor++)
            if (file->header.has[tensor] && cmg_is_offsets(tensor) == offsets &&
                !check_block(file, tensor, block, (at_hand){0}, error))
                return false;
    return true;
}

/* ---- The tables that are too large to load ---- */

static bool check_formations(const cmg_label_file *file, cmg_error *error) {
    cmg_label_handles *handles = file->handles;
    cmg_sizes sizes = cmg_file_sizes(&file->header, &file->tables);
    bool ok = true;
    cmg_h5_lock();
    for (int i = 0; ok && !handles->formations_checked && i < CMG_FORMATION_ARRAY_COUNT; i++) {
        const cmg_label_array *array = &CMG_FORMATION_ARRAYS[i];
        uint64_t actual;
        ok = !cmg_label_array_present(array, &file->header) ||
             (cmg_stored_checksum(handles->file, array, &sizes, &actual, error) &&
              cmg_check_array_checksum(handles->file, &file->header, array, actual, error));
    }
    handles->formations_checked = ok;
    cmg_h5_unlock();
    return ok || cmg_fail_at(error, "%s", file->path);
}

bool cmg_label_file_formation_array(const cmg_label_file *file, int array, int64_t first,
                                    size_t count, void *values, cmg_error *error) {
    return check_formations(file, error) &&
           read_rows(file, &CMG_FORMATION_ARRAYS[array], 0, first, count, values, error);
}

bool cmg_label_file_formations(const cmg_label_file *file, int64_t first, size_t count,
                               uint8_t *band, int64_t *rows, cmg_error *error) {
    return (!band ||
            cmg_label_file_formation_array(file, CMG_FORMATION_BANDS, first, count, band, error)) &&
           (!rows ||
            cmg_label_file_formation_array(file, CMG_FORMATION_COUNTS, first, count, rows, error));
}

bool cmg_label_file_texts(const cmg_label_file *file, const cmg_label_array *array, size_t first,
                          size_t count, char **texts, cmg_digest *digest, cmg_error *error) {
    if (!read_rows(file, array, 0, (int64_t)first, count, (void *)texts, error))
        return false;
    for (size_t i = 0; i < count; i++)
        cmg_digest_add_text(digest, texts[i] ? texts[i] : "");
    if (first + count < cmg_header_sizes(&file->header).of[array->axes[0]])
        return true;
    cmg_h5_lock();
    bool ok = cmg_check_array_checksum(file->handles->file, &file->header, array, digest->words[0],
                                       error);
    cmg_h5_unlock();
    return ok || cmg_fail_at(error, "%s", file->path);
}

char *cmg_label_file_scene_text(const cmg_label_file *file, int32_t scene, cmg_error *error) {
    char *stored = NULL;
    if (!read_rows(file, &CMG_SCENE_TEXT, 0, scene, 1, &stored, error))
        return NULL;
    char *text = cmg_format(error, "%s", stored ? stored : "");
    H5free_memory(stored);
    uint64_t checksum;
    if (!text || file->header.format_version == 1 ||
        (read_rows(file, &CMG_SCENE_CHECKSUM, 0, scene, 1, &checksum, error) &&
         (checksum == cmg_values_checksum(CMG_STRING, &text, 1) ||
          cmg_fail_damaged(file, error, "scene_text %d does not match its checksum", scene))))
        return text;
    free(text);
    return NULL;
}

bool cmg_label_file_check_tables(const cmg_label_file *file, cmg_error *error) {
    bool ok = check_formations(file, error);
    for (int32_t scene = 0; ok && scene < file->header.scene_count; scene++) {
        char *text = cmg_label_file_scene_text(file, scene, error);
        ok = text != NULL;
        free(text);
    }
    return ok;
}

char *cmg_label_file_locate(const cmg_label_file *file, const char *stored, cmg_error *error) {
    if (*stored == '/')
        return cmg_format(error, "%s", stored);
    /* The directory has no links in it, so each step up just drops its last part. */
    const char *directory = file->handles->directory;
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    for (; strncmp(stored, "../", 3) == 0; stored += 3)
        while (length > 0 && directory[--length] != '/')
            continue;
    return cmg_format(error, "%.*s/%s", (int)length, directory, stored);
}
