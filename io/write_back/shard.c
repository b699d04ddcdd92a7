#include "io/write_back/write_back.h"

#include <math.h>
#include <string.h>

#include "io/store/hdf5/h5_write.h"
#include "io/write_back/groups.h"
#include "io/write_back/rows.h"
#include "io/write_back/tables.h"

/* The attributes of `tables` by which a later run knows its labels. */
static const char *const FINGERPRINT[] = {"fingerprint_low", "fingerprint_high"};

typedef struct {
    const cmg_shard_episodes *shard;
    const cmg_label_file *labels;
} plan;

/* The fingerprint leaves out the meshes and linked files of all episodes but the first. */
static cmg_digest identity_of(const cmg_label_file *labels) {
    cmg_digest digest = labels->header.fingerprint;
    cmg_digest_add(&digest, &labels->header.assets, sizeof labels->header.assets);
    return digest;
}

static const char *episode_name(const cmg_shard_episodes *shard, int64_t index) {
    return shard->episodes[shard->first + index].name;
}

/* Loaders of such a file, as ManiSkill's, take every member of the root for an episode. */
static bool root_holds_episodes(const cmg_shard_episodes *shard) {
    for (int64_t i = 0; i < shard->count; i++)
        if (episode_name(shard, i)[1] && !strchr(episode_name(shard, i) + 1, '/'))
            return true;
    return false;
}

static bool check_groups(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const cmg_shard_episodes *shard = ((const plan *)rewrite->context)->shard;
    bool ok = root_holds_episodes(shard) || cmg_check_label_parent(rewrite, file, "/", error);
    for (int64_t i = 0; ok && i < shard->count; i++)
        ok = cmg_check_label_parent(rewrite, file, episode_name(shard, i), error);
    return ok;
}

static bool holds_labels(const cmg_rewrite *rewrite, hid_t file) {
    const plan *work = rewrite->context;
    bool has = true;
    for (int64_t i = 0; has && i < work->shard->count; i++) {
        hid_t group = cmg_open_label_group(file, episode_name(work->shard, i));
        hid_t tables = H5Gopen2(group, "tables", H5P_DEFAULT);
        cmg_digest held = {0};
        for (int word = 0; word < 2; word++)
            has = has && cmg_h5_number_attribute(tables, FINGERPRINT[word], H5T_NATIVE_UINT64,
                                                 &held.words[word]);
        has = has && cmg_digests_equal(held, identity_of(work->labels));
        cmg_h5_close(tables);
        cmg_h5_close(group);
    }
    return has;
}

/* The rows in /cmg of a root that is itself an episode stay, unless it is labelled again. */
static bool drop_old_labels(hid_t file, const cmg_shard_episodes *shard) {
    hid_t top = cmg_open_label_group(file, "/");
    bool is_episode = top >= 0 && cmg_holds_rows(top);
    cmg_h5_close(top);
    bool ok = cmg_link_old_tables(file) && (is_episode || cmg_drop_label_group(file, "/"));
    for (int64_t i = 0; ok && i < shard->count; i++)
        ok = cmg_drop_label_group(file, episode_name(shard, i));
    return ok;
}

static bool put_episodes(const cmg_rewrite *rewrite, hid_t file, hid_t tables, cmg_error *error) {
    const plan *work = rewrite->context;
    hid_t linked = work->shard->file->numbers_only ? cmg_tables_without_text(tables)
                                                   : H5Oopen(tables, ".", H5P_DEFAULT);
    bool ok = linked >= 0;
    for (int64_t i = 0; ok && i < work->shard->count; i++) {
        const char *name = episode_name(work->shard, i);
        hid_t group = cmg_require_label_group(file, name);
        /* Links can give one group several names, and it is an episode under each. */
        ok =
            group >= 0 &&
            (cmg_holds_rows(group) ||
             (H5Olink(linked, group, "tables", H5P_DEFAULT, H5P_DEFAULT) >= 0 &&
              cmg_put_episode(group, work->labels, work->shard->first + i, rewrite->go_on, error) &&
              (name[1] || cmg_share_tables(tables, group))));
        cmg_h5_close(group);
    }
    cmg_h5_close(linked);
    return ok;
}

static bool put_labels(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const plan *work = rewrite->context;
    if (!drop_old_labels(file, work->shard))
        return false;
    hid_t tables = H5Gcreate_anon(file, H5P_DEFAULT, H5P_DEFAULT);
    bool ok = tables >= 0 && cmg_put_tables(tables, work->shard, work->labels, error);
    cmg_digest identity = identity_of(work->labels);
    for (int word = 0; word < 2; word++)
        ok = ok && cmg_h5_put_attribute(tables, FINGERPRINT[word], H5T_NATIVE_UINT64,
                                        &identity.words[word]);
    ok = ok && put_episodes(rewrite, file, tables, error) &&
         (root_holds_episodes(work->shard) || H5Lexists(file, "cmg", H5P_DEFAULT) > 0 ||
          H5Olink(tables, file, "cmg", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    cmg_h5_close(tables);
    return ok;
}

/* Roughly: the shard's rows are taken to be of the label file's mean size. */
static int64_t added_bytes(const cmg_shard_episodes *shard, const cmg_label_file *labels) {
    enum { METADATA_PER_EPISODE = 8192 };
    const int64_t *offset = labels->header.episode_offset + shard->first;
    struct stat status;
    double bytes = stat(labels->path, &status) == 0 ? (double)status.st_size : 0;
    double share =
        (double)(offset[shard->count] - offset[0]) / fmax((double)labels->header.row_count, 1);
    return (int64_t)(bytes * share) + shard->count * METADATA_PER_EPISODE;
}

static cmg_rewrite rewrite_of(const plan *work) {
    return (cmg_rewrite){work->shard->file,       "--in-place",
                         .context = work,         .check = check_groups,
                         .is_done = holds_labels, .edit = put_labels};
}

bool cmg_check_write_back(const cmg_shard_episodes *shard, bool *linked, cmg_error *error) {
    plan work = {shard, NULL};
    cmg_rewrite rewrite = rewrite_of(&work);
    return cmg_check_rewrite(&rewrite, linked, error);
}

bool cmg_write_back(const cmg_shard_episodes *shard, const cmg_label_file *labels, cmg_go_on *go_on,
                    bool *written, cmg_error *error) {
    plan work = {shard, labels};
    cmg_rewrite rewrite = rewrite_of(&work);
    rewrite.go_on = go_on;
    rewrite.extra_bytes = added_bytes(shard, labels);
    return cmg_rewrite_shard(&rewrite, written, error);
}
