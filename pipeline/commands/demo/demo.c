/* The demo command: one file, or a directory of shards. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/demo/demo_file.h"
#include "io/files.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/demo/pick.h"
#include "pipeline/commands/demo/step.h"
#include "pipeline/mpi/share_out.h"
#include "pipeline/mpi/signals.h"
#include "pipeline/terminal/messages.h"
#include "pipeline/terminal/table.h"

typedef struct {
    cmg_demo demo;
    const cmg_scene *step; /* NULL for the pick task */
    char *output;          /* the file, or the directory of shards */
    int64_t shard_count;
    bool made_directory;
    cmg_strings paths, temporaries; /* of each shard */
    cmg_strings old_shards;         /* of an earlier demo in the same directory */
    int64_t episode;                /* the one that is being written */
    cmg_progress progress;
    float poses[2 * CMG_STEP_DEMO_ROWS][CMG_STEP_DEMO_BODIES][7];
    double time[2 * CMG_STEP_DEMO_ROWS];
    double states[2 * CMG_PICK_ROWS][CMG_PICK_STATE], actions[2 * CMG_PICK_ROWS][CMG_PICK_ACTION];
} job;

/* Shards hold whole episodes, unless there are too few to go round. */
static int64_t shard_start(const job *work, int64_t shard) {
    int64_t episodes = cmg_demo_episode_count(&work->demo);
    if (episodes < work->shard_count)
        return cmg_share_start(work->demo.row_count, shard, work->shard_count);
    return cmg_demo_episode_start(&work->demo, cmg_share_start(episodes, shard, work->shard_count));
}

static bool is_shard_name(const char *name) {
    size_t prefix = strlen("shard_");
    if (strncmp(name, "shard_", prefix) != 0)
        return false;
    size_t digits = strspn(name + prefix, "0123456789");
    return digits > 0 && strcmp(name + prefix + digits, ".h5") == 0;
}

static bool find_old_shards(job *work, cmg_error *error) {
    DIR *directory = opendir(work->output);
    if (!directory)
        return cmg_fail(error, "%s cannot hold the shards: %s; choose another name", work->output,
                        strerror(errno));
    bool ok = true;
    for (struct dirent *entry = readdir(directory); ok && entry; entry = readdir(directory))
        if (is_shard_name(entry->d_name))
            ok = cmg_strings_add(&work->old_shards, error, "%s/%s", work->output, entry->d_name);
    closedir(directory);
    return ok;
}

/* Recorded shards may have the same names, and --force would delete however many there are. */
static bool check_old_shards(const job *work, bool force, cmg_error *error) {
    for (size_t i = 0; i < work->old_shards.count; i++)
        if (!cmg_is_demo_file(work->old_shards.items[i]))
            return cmg_fail(error,
                            "%s is not a demo's shard, so it is not replaced; move it away, or "
                            "choose another name",
                            work->old_shards.items[i]);
    return work->old_shards.count == 0 || force ||
           cmg_fail(error, "%s holds shards; replace them with --force, or choose another name",
                    work->output);
}

static bool prepare_directory(job *work, bool force, cmg_error *error) {
    size_t length = strlen(work->output);
    while (length > 1 && work->output[length - 1] == '/')
        work->output[--length] = '\0';
    if (length > 3 && strcmp(work->output + length - 3, ".h5") == 0)
        work->output[length - 3] = '\0';
    work->made_directory = mkdir(work->output, 0777) == 0;
    if (!work->made_directory && errno != EEXIST)
        return cmg_fail(error, "the directory %s cannot be made: %s; choose another name",
                        work->output, strerror(errno));
    return find_old_shards(work, error) && check_old_shards(work, force, error);
}

static bool name_shard(job *work, int64_t shard, bool force, cmg_error *error) {
    bool ok =
        work->shard_count == 1
            ? cmg_strings_copy(&work->paths, work->output, error)
            : cmg_strings_add(&work->paths, error, "%s/shard_%" PRId64 ".h5", work->output, shard);
    if (!ok || !cmg_check_output(work->paths.items[shard], NULL, 0, force, error))
        return false;
    char *temporary = cmg_temporary_name(work->paths.items[shard], error);
    ok = temporary && cmg_strings_copy(&work->temporaries, temporary, error);
    free(temporary);
    return ok;
}

static bool add_step(job *work, cmg_demo_file *file, int64_t episode, int64_t skipped, size_t rows,
                     cmg_error *error) {
    cmg_play_step(&work->demo, work->step, episode, (float *)work->poses, work->time);
    cmg_demo_poses poses = {rows, CMG_STEP_DEMO_BODIES, (float *)work->poses[skipped],
                            work->time + skipped};
    return cmg_demo_file_add_poses(file, episode, &poses, error);
}

static bool add_pick(job *work, cmg_demo_file *file, int64_t episode, int64_t skipped, size_t rows,
                     cmg_error *error) {
    const char *fault = cmg_play_pick(&work->demo, episode, work->states, work->actions);
    cmg_demo_states states = {rows,
                              CMG_PICK_STATE,
                              CMG_PICK_ACTION,
                              work->states[skipped],
                              work->actions[skipped],
                              CMG_PICK_MODEL,
                              fault};
    return cmg_demo_file_add_states(file, episode, &states, error);
}

/* Writes from `*row` to the end of its episode, or to `stop` if that comes first. */
static bool write_episode(job *work, cmg_demo_file *file, int64_t *row, int64_t stop,
                          cmg_error *error) {
    int64_t episode = work->episode;
    int64_t skipped = *row - cmg_demo_episode_start(&work->demo, episode);
    int64_t end = cmg_demo_episode_start(&work->demo, episode + 1);
    if (end <= stop)
        work->episode++;
    size_t rows = (size_t)((end < stop ? end : stop) - *row);
    *row += (int64_t)rows;
    cmg_progress_show(&work->progress, *row);
    if (!cmg_may_go_on(error))
        return cmg_fail_system(error, "%s was not written, as a signal stopped the run",
                               work->output);
    return (work->step ? add_step : add_pick)(work, file, episode, skipped, rows, error);
}

static bool write_shard(job *work, int64_t shard, cmg_error *error) {
    int64_t row = shard_start(work, shard), stop = shard_start(work, shard + 1);
    cmg_demo_outline outline = {.rows = stop - row};
    if (work->step) {
        outline.row_bytes = sizeof *work->poses + sizeof *work->time;
    } else {
        outline.row_bytes = sizeof *work->states + sizeof *work->actions;
        outline.env_args = CMG_PICK_ENV_ARGS;
    }
    cmg_demo_file *file = cmg_demo_file_create(work->temporaries.items[shard],
                                               work->paths.items[shard], &outline, error);
    if (!file)
        return false;
    bool ok;
    do /* A shard without rows gets an empty episode. */
        ok = write_episode(work, file, &row, stop, error);
    while (ok && row < stop);
    return cmg_demo_file_close(file, ok, error);
}

/* Shards get their names only when all are written, so a failure never leaves half a dataset. */
static bool write_dataset(job *work, bool force, cmg_error *error) {
    bool ok = work->shard_count == 1 || prepare_directory(work, force, error);
    work->progress = cmg_progress_start("rows", work->demo.row_count, 0);
    for (int64_t shard = 0; ok && shard < work->shard_count; shard++)
        ok = name_shard(work, shard, force, error) && write_shard(work, shard, error);
    for (size_t i = 0; ok && i < work->old_shards.count; i++)
        ok = unlink(work->old_shards.items[i]) == 0 ||
             cmg_fail_write(work->old_shards.items[i], errno, error);
    for (size_t i = 0; i < work->temporaries.count; i++) {
        ok = ok && cmg_publish(work->temporaries.items[i], work->paths.items[i], error);
        if (!ok)
            unlink(work->temporaries.items[i]);
    }
    if (!ok && work->made_directory)
        rmdir(work->output);
    cmg_progress_end();
    return ok;
}

static bool tell(const job *work, cmg_error *error) {
    cmg_phrase rows = cmg_counted(work->demo.row_count, "row");
    cmg_phrase episodes = cmg_counted(cmg_demo_episode_count(&work->demo), "episode");
    if (work->shard_count == 1)
        cmg_note("wrote %s in %s to %s", rows.text, episodes.text, work->output);
    else
        cmg_note("wrote %s in %s to %s in the directory %s", rows.text, episodes.text,
                 cmg_counted(work->shard_count, "shard").text, work->output);
    cmg_bytes word = {0};
    bool ok = cmg_bytes_quote(&word, work->output, error);
    if (ok)
        cmg_note("label it with: mpirun cmg-batch%s", word.data);
    cmg_bytes_free(&word);
    return ok;
}

bool cmg_run_demo(const cmg_arguments *arguments, cmg_error *error) {
    cmg_catch_signals();
    job *work = cmg_allocate(1, sizeof *work, error);
    if (!work)
        return false;
    cmg_scene *scene = cmg_scene_step(error);
    bool is_pick = arguments->task == CMG_TASK_PICK;
    work->step = is_pick ? NULL : scene;
    work->demo = is_pick ? CMG_PICK_DEMO : CMG_STEP_DEMO;
    work->demo.seed = (uint64_t)arguments->seed;
    if (arguments->rows > 0)
        work->demo.row_count = arguments->rows;
    work->shard_count = arguments->shards;
    work->output = cmg_format(error, "%s", arguments->input.inputs[0]);
    bool ok =
        scene && work->output && write_dataset(work, arguments->force, error) && tell(work, error);
    cmg_strings_free(&work->paths);
    cmg_strings_free(&work->temporaries);
    cmg_strings_free(&work->old_shards);
    free(work->output);
    free(work);
    cmg_scene_free(scene);
    return ok;
}
