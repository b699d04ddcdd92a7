#include "pipeline/commands/analyze/targets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/files.h"
#include "io/labels/episode_walk.h"

bool cmg_is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 ||
           (cmg_same_file(path, "/dev/stdout") && !cmg_same_file(path, "/dev/null"));
}

static bool add_input(cmg_strings *inputs, const cmg_label_file *file, const char *stored,
                      cmg_error *error) {
    char *path = cmg_label_file_locate(file, stored, error);
    bool ok = path && cmg_strings_copy(inputs, path, error);
    free(path);
    return ok;
}

static bool list_inputs(const cmg_label_file *file, cmg_strings *inputs, cmg_error *error) {
    bool ok = cmg_strings_copy(inputs, file->path, error);
    if (ok && file->header.scene_option)
        ok = add_input(inputs, file, file->header.scene_option, error);
    cmg_episode_walk walk = {.file = file};
    for (size_t i = 0; ok && i < file->header.episode_count; i++)
        ok = cmg_walk_to(&walk, i, error) &&
             (!walk.is_new_input || add_input(inputs, file, walk.stored, error));
    cmg_walk_free(&walk);
    return ok;
}

/* A label file names its lists only in its command, from a directory that it does not record. */
static bool is_named_as_list(const char *path, const char *command) {
    const char *name = basename(path);
    for (const char *at = strchr(command, '@'); at; at = strchr(at + 1, '@')) {
        const char *end = at + strcspn(at, at > command && at[-1] == '\'' ? "'" : " ");
        size_t length = strlen(name);
        if ((size_t)(end - at) > length && strncmp(end - length, name, length) == 0 &&
            strchr("@/", *(end - length - 1)))
            return true;
    }
    return false;
}

static bool check_target(const cmg_target *target, const cmg_label_file *file,
                         const cmg_strings *inputs, bool force, cmg_error *error) {
    struct stat status;
    bool exists = stat(target->path, &status) == 0;
    if (cmg_is_standard_output(target->path) ||
        (exists && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode))))
        return true;
    if (exists && is_named_as_list(target->path, file->header.command))
        return cmg_fail(error, "%s has the name of a list of inputs; choose another name",
                        target->path);
    return cmg_check_text_output(target->path, &target->kind, inputs, force, error);
}

/* Also for files that do not exist yet. */
static bool check_distinct(const cmg_target *a, const cmg_target *b, cmg_error *error) {
    char *directory_a = cmg_path_directory(a->path, error);
    char *directory_b = cmg_path_directory(b->path, error);
    bool ok = directory_a && directory_b;
    bool same = ok && (cmg_same_file(a->path, b->path) ||
                       (cmg_is_standard_output(a->path) && cmg_is_standard_output(b->path)) ||
                       (cmg_same_file(directory_a, directory_b) &&
                        strcmp(basename(a->path), basename(b->path)) == 0));
    free(directory_a);
    free(directory_b);
    if (same && !cmg_same_file(a->path, "/dev/null"))
        return cmg_fail(error, "%s and %s both name %s; give each a file of its own", a->option,
                        b->option, b->path);
    return ok;
}

bool cmg_check_targets(const cmg_target *targets, int count, const cmg_label_file *file, bool force,
                       cmg_error *error) {
    cmg_strings inputs = {0};
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        if (!targets[i].path)
            continue;
        ok = (inputs.count > 0 || list_inputs(file, &inputs, error)) &&
             check_target(&targets[i], file, &inputs, force, error);
        for (int j = 0; ok && j < i; j++)
            ok = !targets[j].path || check_distinct(&targets[j], &targets[i], error);
    }
    cmg_strings_free(&inputs);
    return ok;
}
