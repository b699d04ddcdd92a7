#include "pipeline/job/parts.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/labels/layout.h"
#include "io/scene/step.h"
#include "pipeline/job/describe.h"

typedef struct {
    const char *path;
    int64_t part, part_count;
    cmg_digest fingerprint;
} identity;

static bool identify(const char *path, identity *found, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(path, error);
    if (!file)
        return false;
    *found = (identity){path, file->header.part, file->header.part_count, file->header.fingerprint};
    cmg_label_file_close(file);
    return (found->part >= 0 && found->part < found->part_count) ||
           cmg_fail(error, "%s is a whole label file; merge takes only the files that --part wrote",
                    path);
}

static bool check_kin(const identity *first, const identity *other, cmg_error *error) {
    if (other->part_count != first->part_count)
        return cmg_fail(error, "%s is one of %lld parts, but %s is one of %lld; give one set only",
                        other->path, (long long)other->part_count, first->path,
                        (long long)first->part_count);
    return cmg_digests_equal(first->fingerprint, other->fingerprint) ||
           cmg_fail(error,
                    "%s and %s were made from different inputs or settings, or by different "
                    "builds, or the inputs changed "
                    "in between; label the stale part again with --force",
                    first->path, other->path);
}

static int by_part(const void *left, const void *right) {
    const identity *a = left, *b = right;
    return a->part != b->part ? (a->part < b->part ? -1 : 1) : strcmp(a->path, b->path);
}

/* `sorted` holds no part twice. */
static bool fail_missing(const identity *sorted, size_t count, cmg_error *error) {
    enum { NAMED = 12 };
    long long total = sorted[0].part_count, missing = total - (long long)count, named = 0;
    cmg_bytes list = {0};
    bool ok = true;
    size_t next = 0;
    for (long long part = 0; ok && part < total && named < NAMED; part++) {
        if (next < count && sorted[next].part == part)
            next++;
        else
            ok = cmg_bytes_print(&list, error, "%spart-%lld-of-%lld", named++ ? ", " : "", part,
                                 total);
    }
    if (ok)
        cmg_fail(error, "%lld of the %lld parts %s missing: %s%s; label with --part K/%lld first",
                 missing, total, missing == 1 ? "is" : "are", list.data,
                 missing > named ? " and more" : "", total);
    cmg_bytes_free(&list);
    return false;
}

static bool put_in_order(const cmg_input *input, cmg_strings *paths, cmg_error *error) {
    size_t count = (size_t)input->input_count;
    identity *all = cmg_allocate(count, sizeof *all, error);
    bool ok = all != NULL;
    for (size_t i = 0; ok && i < count; i++)
        ok = identify(input->inputs[i], &all[i], error) && check_kin(&all[0], &all[i], error);
    if (ok)
        qsort(all, count, sizeof *all, by_part);
    for (size_t i = 0; ok && i < count; i++) {
        if (i > 0 && all[i].part == all[i - 1].part)
            ok = cmg_fail(error, "part %lld is given twice, as %s and %s; leave one out",
                          (long long)all[i].part, all[i - 1].path, all[i].path);
        ok = ok && cmg_strings_copy(paths, all[i].path, error);
    }
    ok = ok && ((int64_t)count == all[0].part_count || fail_missing(all, count, error));
    free(all);
    return ok;
}

/* Makes a path that a part stores relative to the merged file's directory instead. */
static bool rebase(const cmg_label_file *part, const char *directory, char **path,
                   cmg_error *error) {
    char *absolute = cmg_label_file_locate(part, *path, error);
    free(*path);
    *path = absolute ? cmg_path_between(directory, absolute, error) : NULL;
    free(absolute);
    return *path != NULL;
}

/* The last part's header serves for the whole, since it also tells how many episodes there are. */
static bool start_header(cmg_parts *parts, const char *directory, const char *command,
                         cmg_error *error) {
    cmg_label_file *last = cmg_label_file_open(parts->paths.items[parts->paths.count - 1], error);
    if (!last)
        return false;
    cmg_label_header *header = &parts->header;
    *header = last->header;
    last->header = (cmg_label_header){0};
    bool ok = !header->scene_option || cmg_built_in_scene(header->scene_option) ||
              rebase(last, directory, &header->scene_option, error);
    ok = ok && (!header->robot_option || rebase(last, directory, &header->robot_option, error));
    for (size_t i = 0; ok && i < header->mesh_dirs.count; i++)
        ok = rebase(last, directory, &header->mesh_dirs.items[i], error);
    cmg_label_file_close(last);

    size_t episodes = (size_t)header->first_episode + header->episode_count;
    cmg_strings_free(&header->episode_file);
    cmg_strings_free(&header->episode_name);
    free(header->episode_offset);
    free(header->episode_scene);
    free(header->episode_stamp);
    free(header->command);
    free(header->block_offset);
    header->block_offset = NULL;
    cmg_strings_free(&header->skipped);
    cmg_strings_free(&header->found_dirs);
    if (header->sparse)
        cmg_label_arrays_free(CMG_NAME_ARRAYS, header);
    header->skip_missing_option |= header->format_version == 1;
    header->format_version = CMG_FORMAT_VERSION;
    header->has[CMG_CANDIDATE_OFFSET] = header->has[CMG_CANDIDATE_PAIR];
    header->assets = 0;
    header->episode_count = episodes;
    header->episode_offset = cmg_allocate(episodes + 1, sizeof(int64_t), error);
    header->episode_scene = cmg_allocate(episodes, sizeof(int32_t), error);
    header->episode_stamp = cmg_allocate(episodes, sizeof(cmg_stamp), error);
    header->command = cmg_format(error, "%s", command);
    header->row_count = header->total_rows;
    header->part = header->part_count = header->first_row = 0;
    header->first_episode = header->first_episode_row = 0;
    parts->first_rows = cmg_allocate(parts->paths.count + 1, sizeof(int64_t), error);
    parts->scene_part = cmg_allocate((size_t)header->scene_count, sizeof(int64_t), error);
    return ok && header->episode_offset && header->episode_scene && header->episode_stamp &&
           header->command && parts->first_rows && parts->scene_part;
}

static bool add_episodes(cmg_parts *parts, const cmg_label_file *file, const char *directory,
                         cmg_error *error) {
    const cmg_label_header *part = &file->header;
    cmg_label_header *whole = &parts->header;
    parts->first_rows[part->part + 1] = part->first_row + part->row_count;
    whole->assets += part->assets;
    bool ok = true;
    for (size_t i = 0; ok && i < part->skipped.count; i++)
        ok = cmg_list_skipped(whole, part->skipped.items[i], error);
    for (size_t i = 0; ok && i < part->found_dirs.count; i++)
        ok = cmg_strings_find(&whole->found_dirs, part->found_dirs.items[i]) >= 0 ||
             cmg_strings_copy(&whole->found_dirs, part->found_dirs.items[i], error);
    for (size_t i = 0; ok && i < part->episode_count; i++) {
        /* An episode that spans parts is listed by each, and ends where the last of them says. */
        size_t episode = (size_t)part->first_episode + i;
        whole->episode_offset[episode + 1] = part->first_row + part->episode_offset[i + 1];
        whole->episode_scene[episode] = part->episode_scene[i];
        whole->episode_stamp[episode] = part->episode_stamp[i];
        parts->scene_part[part->episode_scene[i]] = part->part;
        ok = episode < whole->episode_name.count ||
             (cmg_strings_copy(&whole->episode_name, part->episode_name.items[i], error) &&
              cmg_strings_copy(&whole->episode_file, part->episode_file.items[i], error) &&
              rebase(file, directory, &whole->episode_file.items[episode], error));
    }
    return ok;
}

bool cmg_gather_parts(const cmg_arguments *arguments, const cmg_team *team, cmg_parts *parts,
                      cmg_error *error) {
    *parts = (cmg_parts){0};
    char *directory = cmg_output_directory(arguments->output, error);
    bool ok = directory && put_in_order(&arguments->input, &parts->paths, error);
    for (size_t i = (size_t)team->rank; ok && i < parts->paths.count; i += (size_t)team->size)
        ok = cmg_check_label_seal(parts->paths.items[i], error);
    ok = cmg_all_ok(team, ok, error) &&
         start_header(parts, directory, arguments->command_line, error);
    for (size_t i = 0; ok && i < parts->paths.count; i++) {
        cmg_label_file *file = cmg_label_file_open(parts->paths.items[i], error);
        ok = file && add_episodes(parts, file, directory, error);
        cmg_label_file_close(file);
    }
    free(directory);
    return cmg_all_ok(team, ok && cmg_plan_blocks(&parts->header, error), error);
}

void cmg_parts_free(cmg_parts *parts) {
    cmg_strings_free(&parts->paths);
    free(parts->first_rows);
    free(parts->scene_part);
    cmg_label_file_close(parts->opened);
    cmg_label_header_free(&parts->header);
}
