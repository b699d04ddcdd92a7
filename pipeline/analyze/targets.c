#include "pipeline/analyze/targets.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/files.h"

bool cmg_is_standard_output(const char *path) {
    return cmg_same_file(path, "/dev/stdout") && !cmg_same_file(path, "/dev/null");
}

static bool add_input(cmg_strings *inputs, const cmg_label_file *file, const char *stored,
                      cmg_error *error) {
    char *path = cmg_label_file_locate(file, stored, error);
    bool ok = path && cmg_strings_add(inputs, error, "%s", path);
    free(path);
    return ok;
}

static bool list_inputs(const cmg_label_file *file, cmg_strings *inputs, cmg_error *error) {
    const cmg_strings *shards = &file->header.episode_file;
    bool ok = cmg_strings_add(inputs, error, "%s", file->path);
    if (ok && file->header.scene_option)
        ok = add_input(inputs, file, file->header.scene_option, error);
    for (size_t i = 0; ok && i < shards->count; i++)
        if (i == 0 || strcmp(shards->items[i], shards->items[i - 1]) != 0)
            ok = add_input(inputs, file, shards->items[i], error);
    return ok;
}

static bool is_earlier_export(const cmg_target *target) {
    FILE *stream = fopen(target->path, "re");
    if (!stream)
        return false;
    char start[64];
    size_t size = fread(start, 1, strnlen(target->start, sizeof start), stream);
    bool same = !ferror(stream) && memcmp(start, target->start, size) == 0;
    return fclose(stream) == 0 && same;
}

static bool check_target(const cmg_target *target, const cmg_strings *inputs, bool force,
                         cmg_error *error) {
    struct stat status;
    if (stat(target->path, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode)))
        return true;
    return cmg_check_output(target->path, (const char *const *)inputs->items, inputs->count,
                            force || is_earlier_export(target), error);
}

/* Also for files that do not exist yet. */
static bool check_distinct(const cmg_target *a, const cmg_target *b, cmg_error *error) {
    char *directory_a = cmg_path_directory(a->path, error);
    char *directory_b = cmg_path_directory(b->path, error);
    bool ok = directory_a && directory_b;
    bool same = ok && (cmg_same_file(a->path, b->path) ||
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
             check_target(&targets[i], &inputs, force, error);
        for (int j = 0; ok && j < i; j++)
            ok = !targets[j].path || check_distinct(&targets[j], &targets[i], error);
    }
    cmg_strings_free(&inputs);
    return ok;
}
