#include "io/write_back/write_back.h"

#include <string.h>
#include <time.h>

#include "io/dataset/shards.h"
#include "io/store/hdf5/h5_write.h"
#include "io/write_back/contents.h"
#include "io/write_back/groups.h"

static const int64_t SECOND = 1000000000;

/* The attributes on /cmg by which a later run knows a rewritten shard and its labels. */
typedef struct {
    cmg_stamp source;
    int64_t rewritten_time;
    cmg_digest fingerprint;
} receipt;

static bool put_receipt(hid_t group, const receipt *record) {
    const uint64_t *words = record->fingerprint.words;
    return cmg_h5_put_attribute(group, "source_size", H5T_NATIVE_INT64, &record->source.size) &&
           cmg_h5_put_attribute(group, "source_time", H5T_NATIVE_INT64, &record->source.time) &&
           cmg_h5_put_attribute(group, "rewritten_time", H5T_NATIVE_INT64,
                                &record->rewritten_time) &&
           cmg_h5_put_attribute(group, "fingerprint_low", H5T_NATIVE_UINT64, &words[0]) &&
           cmg_h5_put_attribute(group, "fingerprint_high", H5T_NATIVE_UINT64, &words[1]);
}

static bool has_fingerprint(hid_t file, cmg_digest wanted) {
    cmg_digest held;
    hid_t group = cmg_open_label_group(file, "/");
    bool has =
        group >= 0 &&
        cmg_h5_number_attribute(group, "fingerprint_low", H5T_NATIVE_UINT64, &held.words[0]) &&
        cmg_h5_number_attribute(group, "fingerprint_high", H5T_NATIVE_UINT64, &held.words[1]) &&
        cmg_digests_equal(held, wanted);
    cmg_h5_close(group);
    return has;
}

/* A shard while it is being rewritten. */
typedef struct {
    cmg_replacement replacement;
    hid_t original; /* held open, since HDF5's lock on it keeps writers out */
    bool rewritten; /* by an earlier run, and untouched since */
} rewrite;

static bool check_stamp(rewrite *work, const cmg_shard *shard, cmg_error *error) {
    cmg_stamp present = cmg_stamp_of(&work->replacement.status);
    cmg_stamp stamp = cmg_first_stamp(work->original, present);
    work->rewritten = stamp.size != present.size || stamp.time != present.time;
    return (stamp.size == shard->stamp.size && stamp.time == shard->stamp.time) ||
           cmg_fail_changed(shard->path, error);
}

static bool begin(rewrite *work, const cmg_shard_episodes *shard, cmg_error *error) {
    cmg_h5_lock();
    *work = (rewrite){.original = H5I_INVALID_HID};
    if (!cmg_replacement_begin(&work->replacement, shard->file->real_path, error))
        return false;
    work->original = cmg_h5_open(shard->file->real_path, error);
    if (work->original < 0)
        return false;
    cmg_limit_metadata_cache(work->original);
    return check_stamp(work, shard->file, error);
}

static void end(rewrite *work) {
    cmg_h5_close(work->original);
    cmg_replacement_end(&work->replacement);
    cmg_h5_unlock();
}

static bool check_groups(hid_t file, const cmg_shard_episodes *shard, cmg_error *error) {
    bool ok = cmg_check_label_parent(file, "/", shard->file->path, error);
    for (int64_t i = shard->first; ok && i < shard->first + shard->count; i++)
        ok = cmg_check_label_parent(file, shard->episodes[i].name, shard->file->path, error);
    return ok;
}

bool cmg_check_write_back(const cmg_shard_episodes *shard, bool *linked, cmg_error *error) {
    rewrite work;
    /* A rewritten shard may well be up to date, and then needs no space. */
    bool ok = begin(&work, shard, error) &&
              (work.rewritten || cmg_replacement_reserve(&work.replacement, 0, error)) &&
              check_groups(work.original, shard, error);
    *linked = ok && work.replacement.status.st_nlink > 1;
    end(&work);
    return ok;
}

static bool put_labels(hid_t file, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                       const receipt *record, cmg_go_on *go_on, cmg_error *error) {
    cmg_limit_metadata_cache(file);
    if (!cmg_drop_label_groups(file, error))
        return false;
    hid_t tables = cmg_require_label_group(file, "/");
    bool ok =
        tables >= 0 && cmg_put_tables(tables, shard, labels, error) && put_receipt(tables, record);
    cmg_h5_close(tables);
    for (int64_t i = shard->first; ok && i < shard->first + shard->count; i++) {
        hid_t group = cmg_require_label_group(file, shard->episodes[i].name);
        ok = group >= 0 && cmg_put_episode(group, i, labels, go_on, error);
        cmg_h5_close(group);
    }
    return ok;
}

/* Each call to HDF5 clears its error stack, so causes are kept as they arise. Looking for an absent
 * object gives one too, so a failed system call, once seen, outranks whatever follows. */
static herr_t keep_cause(hid_t stack, void *context) {
    (void)stack;
    cmg_h5_cause *kept = context;
    if (!strstr(kept->text, "failed: "))
        *kept = cmg_h5_last_cause();
    return 0;
}

static bool add_to_copy(const char *copy, const cmg_shard_episodes *shard,
                        const cmg_label_file *labels, const receipt *record, cmg_go_on *go_on,
                        cmg_error *error) {
    cmg_h5_cause cause = {"HDF5 gave no reason"};
    H5Eset_auto2(H5E_DEFAULT, keep_cause, &cause);
    error->status = CMG_OK;
    hid_t access = cmg_h5_file_access();
    hid_t file = H5Fopen(copy, H5F_ACC_RDWR, access);
    cmg_h5_close(access);
    bool ok = file >= 0 && put_labels(file, shard, labels, record, go_on, error);
    ok = file >= 0 && H5Fclose(file) >= 0 && ok;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (ok || error->status != CMG_OK)
        return ok;
    return cmg_fail_system(error,
                           "the labels cannot be added to a copy of %s (%s); the file itself is "
                           "unchanged; check the disk and its free space, then run the command "
                           "again",
                           shard->file->path, cause.text);
}

/* An even second that is already over, so that any later edit moves the time, even on a file system
 * that counts in two seconds. It differs from the last, for tools that compare sizes and times. */
static time_t choose_time(const struct stat *original) {
    time_t seconds = time(NULL) / 2 * 2 - 2;
    return seconds == original->st_mtim.tv_sec ? seconds - 2 : seconds;
}

static bool replace(rewrite *work, const cmg_shard_episodes *shard, const cmg_label_file *labels,
                    cmg_go_on *go_on, cmg_error *error) {
    cmg_replacement *replacement = &work->replacement;
    time_t seconds = choose_time(&replacement->status);
    receipt record = {shard->file->stamp, seconds * SECOND, labels->header.fingerprint};
    return check_groups(work->original, shard, error) &&
           cmg_replacement_reserve(replacement, cmg_contents_bytes(shard, labels), error) &&
           cmg_replacement_fill(replacement, go_on, error) &&
           add_to_copy(replacement->copy, shard, labels, &record, go_on, error) &&
           cmg_replacement_commit(replacement, seconds, error);
}

bool cmg_write_back(const cmg_shard_episodes *shard, const cmg_label_file *labels, cmg_go_on *go_on,
                    bool *written, cmg_error *error) {
    rewrite work;
    bool ok = begin(&work, shard, error);
    *written =
        ok && !(work.rewritten && has_fingerprint(work.original, labels->header.fingerprint));
    if (*written)
        ok = replace(&work, shard, labels, go_on, error);
    end(&work);
    return ok;
}
