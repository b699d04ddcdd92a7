#include "io/write_back/rewrite.h"

#include <string.h>
#include <time.h>

#include "io/dataset/shards.h"
#include "io/store/hdf5/receipt.h"

static const int64_t SECOND = 1000000000;

static herr_t stop_at_external_link(const char *parent_file, const char *parent_group,
                                    const char *file, const char *object, unsigned *flags,
                                    hid_t access, void *met) {
    (void)parent_file, (void)parent_group, (void)file, (void)object, (void)flags, (void)access;
    *(bool *)met = true;
    return -1;
}

static hid_t open_within(hid_t file, const char *name, bool *external) {
    hid_t access = H5Pcreate(H5P_GROUP_ACCESS);
    hid_t group = H5Pset_elink_cb(access, stop_at_external_link, external) >= 0
                      ? H5Gopen2(file, name, access)
                      : H5I_INVALID_HID;
    cmg_h5_close(access);
    return group;
}

hid_t cmg_open_own_group(hid_t file, const char *name) {
    bool external = false;
    return open_within(file, name, &external);
}

bool cmg_check_own_group(const cmg_rewrite *rewrite, hid_t file, const char *name,
                         cmg_error *error) {
    bool external = false;
    hid_t group = open_within(file, name, &external);
    cmg_h5_close(group);
    if (external)
        return cmg_fail(error,
                        "%s: %s is a link into another file, which %s will not write to; give that "
                        "file as the input, or leave out %s",
                        rewrite->shard->path, name, rewrite->option, rewrite->option);
    return group >= 0 ||
           cmg_fail(error, "%s: %s is not a group, so nothing can be added to it; leave out %s",
                    rewrite->shard->path, name, rewrite->option);
}

/* A shard while it is being rewritten. */
typedef struct {
    const cmg_rewrite *rewrite;
    cmg_replacement replacement;
    hid_t original; /* held open, since HDF5's lock on it keeps writers out */
    bool rewritten; /* by an earlier run, and untouched since */
} progress;

static bool check_stamp(progress *work, cmg_error *error) {
    const cmg_shard *shard = work->rewrite->shard;
    cmg_stamp present = cmg_stamp_of(&work->replacement.status);
    cmg_stamp stamp = cmg_stamp_by_receipt(work->original, present);
    work->rewritten = stamp.size != present.size || stamp.time != present.time;
    return (stamp.size == shard->stamp.size && stamp.time == shard->stamp.time) ||
           cmg_fail_changed(shard->path, error);
}

static bool begin(progress *work, const cmg_rewrite *rewrite, cmg_error *error) {
    const cmg_shard *shard = rewrite->shard;
    cmg_h5_lock();
    *work = (progress){rewrite, CMG_NO_REPLACEMENT, .original = H5I_INVALID_HID};
    if (!shard->takes_labels)
        return cmg_fail(error,
                        "%s writes only into HDF5 files that have a group for each episode, and %s "
                        "is not one; leave it out",
                        rewrite->option, shard->path);
    if (!cmg_replacement_begin(&work->replacement, shard->real_path, rewrite->option, error))
        return false;
    work->original = cmg_h5_open(shard->real_path, error);
    if (work->original < 0)
        return false;
    cmg_h5_limit_cache(work->original);
    return check_stamp(work, error) && rewrite->check(rewrite, work->original, error);
}

static void end(progress *work) {
    cmg_h5_close(work->original);
    cmg_replacement_end(&work->replacement);
    cmg_h5_unlock();
}

bool cmg_check_rewrite(const cmg_rewrite *rewrite, bool *linked, cmg_error *error) {
    progress work;
    /* A rewritten shard may well be up to date, and then needs no space. */
    bool ok = begin(&work, rewrite, error) &&
              (work.rewritten || cmg_replacement_reserve(&work.replacement, 0, error));
    *linked = ok && work.replacement.status.st_nlink > 1;
    end(&work);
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

static bool edit_copy(const progress *work, int64_t new_time, cmg_error *error) {
    const cmg_rewrite *rewrite = work->rewrite;
    cmg_h5_cause cause = {"HDF5 gave no reason"};
    H5Eset_auto2(H5E_DEFAULT, keep_cause, &cause);
    error->status = CMG_OK;
    hid_t access = cmg_h5_file_access();
    hid_t file = H5Fopen(work->replacement.copy, H5F_ACC_RDWR, access);
    cmg_h5_close(access);
    if (file >= 0)
        cmg_h5_limit_cache(file);
    bool ok = file >= 0 && rewrite->edit(rewrite, file, error) &&
              cmg_put_receipt(file, rewrite->shard->stamp, new_time);
    ok = file >= 0 && H5Fclose(file) >= 0 && ok;
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    if (ok || error->status != CMG_OK)
        return ok;
    return cmg_fail_system(
        error,
        "%s cannot write to its copy of %s (%s); the file itself is unchanged; check the "
        "disk and its free space, then run the command again",
        rewrite->option, rewrite->shard->path, cause.text);
}

/* An even second that is already over, so that any later edit moves the time, even on a file system
 * that counts in two seconds. It differs from the last, for tools that compare sizes and times. */
static time_t choose_time(const struct stat *original) {
    time_t seconds = time(NULL) / 2 * 2 - 2;
    return seconds == original->st_mtim.tv_sec ? seconds - 2 : seconds;
}

static bool replace(progress *work, cmg_error *error) {
    cmg_replacement *replacement = &work->replacement;
    time_t seconds = choose_time(&replacement->status);
    return cmg_replacement_reserve(replacement, work->rewrite->extra_bytes, error) &&
           cmg_replacement_fill(replacement, work->rewrite->go_on, error) &&
           edit_copy(work, seconds * SECOND, error) &&
           cmg_replacement_commit(replacement, seconds, error);
}

bool cmg_rewrite_shard(const cmg_rewrite *rewrite, bool *written, cmg_error *error) {
    progress work;
    bool ok = begin(&work, rewrite, error);
    *written =
        ok && !(work.rewritten && rewrite->is_done && rewrite->is_done(rewrite, work.original));
    if (*written)
        ok = replace(&work, error);
    end(&work);
    return ok;
}
