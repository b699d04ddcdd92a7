#include "pipeline/commands/label/in_place.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/files.h"
#include "io/write_back/write_back.h"
#include "pipeline/commands/verify/checks.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

/* Goes through this rank's shards: a run of them with about its share of the bytes. */
typedef struct {
    const cmg_dataset *dataset;
    const cmg_team *team;
    double total_bytes, bytes_before;
    int64_t next_episode;
} shard_walk;

/* A shard without episodes is left alone, so it counts for nothing. */
static bool step(shard_walk *walk, cmg_shard_episodes *shard) {
    const cmg_dataset *dataset = walk->dataset;
    int64_t first = walk->next_episode;
    if (first == dataset->episode_count)
        return false;
    int32_t index = dataset->episodes[first].shard;
    while (walk->next_episode < dataset->episode_count &&
           dataset->episodes[walk->next_episode].shard == index)
        walk->next_episode++;
    *shard = (cmg_shard_episodes){&dataset->shards[index], dataset->episodes, first,
                                  walk->next_episode - first};
    return true;
}

static shard_walk start_walk(const cmg_dataset *dataset, const cmg_team *team) {
    shard_walk walk = {.dataset = dataset, .team = team};
    for (cmg_shard_episodes shard; step(&walk, &shard);)
        walk.total_bytes += (double)shard.file->stamp.size;
    walk.next_episode = 0;
    return walk;
}

static bool next_of_mine(shard_walk *walk, cmg_shard_episodes *shard) {
    while (step(walk, shard)) {
        double size = (double)shard->file->stamp.size, middle = walk->bytes_before + size / 2;
        walk->bytes_before += size;
        if ((int)(middle / walk->total_bytes * walk->team->size) == walk->team->rank)
            return true;
    }
    return false;
}

bool cmg_check_in_place(const cmg_dataset *dataset, const cmg_team *team, cmg_error *error) {
    shard_walk walk = start_walk(dataset, team);
    int64_t with_links = 0;
    bool ok = true;
    for (cmg_shard_episodes shard; ok && next_of_mine(&walk, &shard);) {
        bool linked = false;
        ok = cmg_may_go_on(error) && cmg_check_write_back(&shard, &linked, error);
        with_links += linked;
    }
    if (!cmg_all_ok(team, ok, error))
        return false;
    cmg_sum(team, &with_links, 1);
    if (with_links > 0)
        cmg_warn("--in-place replaces %s file%s with other hard links; those links keep the old "
                 "contents, without labels",
                 cmg_count_text(with_links).text, cmg_plural(with_links));
    return true;
}

enum { WRITTEN, KEPT, TALLY_COUNT };

static bool write_my_shards(const cmg_dataset *dataset, const char *labels, const cmg_team *team,
                            int64_t tally[TALLY_COUNT], cmg_error *error) {
    shard_walk walk = start_walk(dataset, team);
    cmg_shard_episodes shard;
    if (!next_of_mine(&walk, &shard))
        return true;
    cmg_label_file *file = cmg_label_file_open(labels, error);
    bool ok = file && ((int64_t)file->header.episode_count == dataset->episode_count ||
                       cmg_fail(error,
                                "%s has other episodes than the inputs; label again with "
                                "--force",
                                labels));
    do {
        bool written = false;
        ok = ok && cmg_may_go_on(error) &&
             cmg_write_back(&shard, file, cmg_may_go_on, &written, error);
        tally[written ? WRITTEN : KEPT]++;
    } while (ok && next_of_mine(&walk, &shard));
    cmg_label_file_close(file);
    return ok;
}

static bool check_labels(const char *labels, const cmg_team *team, cmg_error *error) {
    if (!cmg_all_ok(team, team->rank != 0 || cmg_check_label_seal(labels, error), error))
        return false;
    cmg_label_file *file = cmg_label_file_open(labels, error);
    bool ok = cmg_all_ok(team, file != NULL, error) && cmg_verify_blocks(file, team, error);
    cmg_label_file_close(file);
    return ok;
}

/* Without this file, a forced run that a time limit stops while it writes back would start its
 * labelling over at every requeue. */
static char *reminder_name(const char *labels, cmg_error *error) {
    return cmg_format(error, "%s.write-back", labels);
}

bool cmg_write_back_is_unfinished(const char *labels) {
    cmg_error ignored;
    char *path = reminder_name(labels, &ignored);
    bool exists = path && cmg_path_exists(path);
    free(path);
    return exists;
}

static bool set_reminder(const char *labels, bool wanted, const cmg_team *team, cmg_error *error) {
    char *path = reminder_name(labels, error);
    bool ok = path != NULL;
    if (ok && team->rank == 0 && wanted) {
        int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
        ok = (fd >= 0 && close(fd) == 0) || cmg_fail_write(path, errno, error);
    } else if (ok && team->rank == 0 && cmg_path_exists(path)) {
        ok = unlink(path) == 0 || cmg_fail_write(path, errno, error);
    }
    free(path);
    return cmg_all_ok(team, ok, error);
}

bool cmg_write_in_place(const cmg_dataset *dataset, cmg_write_back_plan plan, const cmg_team *team,
                        cmg_error *error) {
    int64_t tally[TALLY_COUNT] = {0};
    if (!plan.fresh && !check_labels(plan.labels, team, error)) {
        /* The way out is --force, which the reminder would defeat. */
        cmg_error ignored;
        if (error->status != CMG_STOPPED)
            set_reminder(plan.labels, false, team, &ignored);
        return false;
    }
    /* No rank may replace a shard while another still reads it. */
    if (!cmg_all_ok(team, true, error) ||
        (plan.forced && !set_reminder(plan.labels, true, team, error)) ||
        !cmg_all_ok(team, write_my_shards(dataset, plan.labels, team, tally, error), error) ||
        !set_reminder(plan.labels, false, team, error))
        return false;
    cmg_sum(team, tally, TALLY_COUNT);
    if (tally[KEPT] > 0)
        cmg_note("%s input file%s held these labels already", cmg_count_text(tally[KEPT]).text,
                 cmg_plural(tally[KEPT]));
    if (tally[WRITTEN] > 0)
        cmg_note("wrote the labels into %s input file%s", cmg_count_text(tally[WRITTEN]).text,
                 cmg_plural(tally[WRITTEN]));
    return true;
}
