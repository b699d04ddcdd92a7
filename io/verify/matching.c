#include "io/verify/matching.h"

#include <string.h>

#include "io/files.h"

static bool has_same_templates(const cmg_label_header *header, const cmg_catalog *catalog) {
    bool same = (size_t)catalog->template_count == header->template_name.count &&
                (size_t)catalog->pair_count == header->pair.count;
    for (int id = 0; same && id < catalog->template_count; id++)
        same = strcmp(cmg_template_name(catalog, id), header->template_name.items[id]) == 0;
    return same;
}

/* The file also lists what other episodes' scenes lacked, and the episodes that were skipped whole.
 */
static bool has_same_shapes(const cmg_label_header *header, const cmg_dataset *dataset) {
    size_t count = 0;
    for (size_t i = 0; i < header->skipped.count; i++)
        count += !strstr(header->skipped.items[i], CMG_HOLDS_NO_DATASETS);
    return header->scene_count == 1 ? dataset->skipped.count == count
                                    : dataset->skipped.count <= count;
}

/* Only the shard's stamp is stored. A linked file or a mesh is judged by the labels' own time. */
static bool has_newer_file(const cmg_label_file *file, const cmg_origin *origin) {
    cmg_error ignored;
    cmg_stamp labels, other;
    if (!cmg_file_stamp(file->path, &labels, &ignored))
        return false;
    for (size_t i = 0; i < origin->dataset->files.count; i++) {
        const char *path = origin->dataset->files.items[i];
        bool is_stored = cmg_same_file(path, origin->path) ||
                         (origin->scene_path && cmg_same_file(path, origin->scene_path));
        if (!is_stored && cmg_file_stamp(path, &other, &ignored) && other.time > labels.time)
            return true;
    }
    return false;
}

bool cmg_open_matching_origin(const cmg_label_file *file, int64_t episode, cmg_origin *origin,
                              cmg_error *error) {
    const cmg_label_header *header = &file->header;
    if (!cmg_origin_open(file, episode, origin, error))
        return false;
    const cmg_dataset *dataset = origin->dataset;
    origin->changed = origin->changed || has_newer_file(file, origin);
    bool ok = true;
    if (dataset->row_count <
        header->episode_offset[episode + 1] - cmg_episode_origin(header, episode))
        ok = cmg_fail(error, "%s has lost rows since it was labelled", origin->path);
    else if (!header->sparse && !has_same_templates(header, dataset->catalog))
        ok = cmg_fail(error, "%s no longer gives the same templates; its scene or meshes changed",
                      origin->path);
    else if (!has_same_shapes(header, dataset))
        ok = cmg_fail(error, "%s no longer gives the same shapes; its meshes came or went",
                      origin->path);
    if (!ok)
        cmg_origin_close(origin);
    return ok;
}
