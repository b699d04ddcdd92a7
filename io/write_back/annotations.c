#include "io/write_back/annotations.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "io/labels/schema.h"
#include "io/store/hdf5/h5_write.h"
#include "io/write_back/rewrite.h"

static const char DEMOS[] = "/data/", SIGNALS[] = "datagen_info/subtask_term_signals";
static const int32_t SIGNALLED[] = {CMG_GRASP, CMG_PLACE};
enum { SIGNAL_KINDS = sizeof SIGNALLED / sizeof *SIGNALLED, SIGNAL_PIECE = 4096 };

/* One input's share of the work. */
typedef struct {
    const cmg_annotation *annotation;
    const cmg_label_header *header;
    int64_t first, end;  /* its episodes */
    cmg_strings signals; /* their paths within an episode, by object and then kind */
} plan;

/* A slash in an object's name would make a group. */
static bool name_signals(const cmg_cast *cast, cmg_strings *paths, cmg_error *error) {
    for (int32_t i = 0; i < cast->object_count * SIGNAL_KINDS; i++) {
        const char *object = cast->name[cast->hand_count + i / SIGNAL_KINDS];
        if (!cmg_strings_add(paths, error, "%s/%s_%s", SIGNALS,
                             cmg_event_name(SIGNALLED[i % SIGNAL_KINDS]), object))
            return false;
        for (char *slash = paths->items[i] + sizeof SIGNALS; (slash = strchr(slash, '/'));)
            *slash = '_';
        if (cmg_strings_find(paths, paths->items[i]) != i)
            return cmg_fail(error,
                            "two objects would share the signal %s; choose one with --object",
                            paths->items[i]);
    }
    return paths->count > 0 ||
           cmg_fail(error, "there is no object to write signals for; name one with --object");
}

/* Every group on the way that exists must be the file's own, and the last name free. */
static bool check_place(const cmg_rewrite *rewrite, hid_t file, const char *parent,
                        const char *name, cmg_error *error) {
    char *path = cmg_format(error, "%s/%s", parent[1] ? parent : "", name);
    bool ok = path != NULL, exists = true;
    for (char *slash = ok ? path + strlen(path) - strlen(name) : NULL;
         ok && exists && (slash = strchr(slash, '/'));) {
        *slash = '\0';
        exists = H5Lexists(file, path, H5P_DEFAULT) > 0;
        ok = !exists || cmg_check_own_group(rewrite, file, path, error);
        *slash++ = '/';
    }
    if (ok && exists && !((const plan *)rewrite->context)->annotation->replace &&
        H5Lexists(file, path, H5P_DEFAULT) > 0)
        ok = cmg_fail(error, "%s already has %s; replace it with --force", rewrite->shard->path,
                      path);
    free(path);
    return ok;
}

/* With the groups on its way, in place of whatever had its name. */
static hid_t create_list(hid_t group, const char *path, hid_t type, hsize_t length) {
    if (H5Lexists(group, path, H5P_DEFAULT) > 0 && H5Ldelete(group, path, H5P_DEFAULT) < 0)
        return H5I_INVALID_HID;
    return cmg_h5_create(group, path, type, 1, &length);
}

static bool check_signals(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const plan *work = rewrite->context;
    bool ok = true;
    for (int64_t episode = work->first; ok && episode < work->end; episode++) {
        if (!work->annotation->episodes[episode])
            continue;
        const char *name = work->header->episode_name.items[episode];
        ok = cmg_check_own_group(rewrite, file, name, error);
        for (size_t i = 0; ok && i < work->signals.count; i++)
            ok = check_place(rewrite, file, name, work->signals.items[i], error);
    }
    return ok;
}

/* As 64-bit integers, like MimicGen's own: it subtracts them, which NumPy refuses for booleans. */
static bool put_signal(hid_t group, const char *path, const cmg_story *story, int32_t kind,
                       int32_t object) {
    hid_t dataset = create_list(group, path, H5T_NATIVE_INT64, (hsize_t)story->rows);
    bool ok = dataset >= 0;
    for (int64_t row = 0; ok && row < story->rows; row += SIGNAL_PIECE) {
        uint8_t piece[SIGNAL_PIECE];
        size_t count =
            story->rows - row < SIGNAL_PIECE ? (size_t)(story->rows - row) : SIGNAL_PIECE;
        cmg_fill_signal(story, kind, object, row, count, piece);
        ok = cmg_transfer_rows(dataset, CMG_UINT8, row, count, piece, true);
    }
    return dataset >= 0 && H5Dclose(dataset) >= 0 && ok;
}

static bool put_signals(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const plan *work = rewrite->context;
    cmg_stories *stories = work->annotation->stories;
    bool ok = true;
    for (int64_t episode = work->first; ok && episode < work->end; episode++) {
        if (!work->annotation->episodes[episode])
            continue;
        cmg_story story;
        hid_t group = cmg_open_own_group(file, work->header->episode_name.items[episode]);
        ok = group >= 0 && rewrite->go_on(error) &&
             cmg_stories_read(stories, episode, &story, error);
        for (size_t i = 0; ok && i < work->signals.count; i++)
            ok = put_signal(group, work->signals.items[i], &story, SIGNALLED[i % SIGNAL_KINDS],
                            cmg_stories_cast(stories)->hand_count + (int32_t)(i / SIGNAL_KINDS));
        cmg_h5_close(group);
    }
    return ok;
}

static bool check_mask(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const plan *work = rewrite->context;
    for (int64_t episode = work->first; episode < work->end; episode++) {
        const char *name = work->header->episode_name.items[episode];
        if (strncmp(name, DEMOS, strlen(DEMOS)) != 0 || strchr(name + strlen(DEMOS), '/') ||
            !cmg_h5_exists(file, name))
            return cmg_fail(error,
                            "%s: a robomimic mask lists groups within /data, and the episode %s is "
                            "not one; leave out --write-mask, and use the printed names or --csv",
                            rewrite->shard->path, name);
    }
    char *path = cmg_format(error, "mask/%s", work->annotation->mask);
    bool ok = path && check_place(rewrite, file, "/", path, error);
    free(path);
    return ok;
}

/* As strings of one length, since robomimic decodes each from bytes. */
static bool put_mask(const cmg_rewrite *rewrite, hid_t file, cmg_error *error) {
    const plan *work = rewrite->context;
    char *const *names = work->header->episode_name.items;
    size_t width = 1, count = 0;
    for (int64_t episode = work->first; episode < work->end; episode++)
        if (strlen(names[episode] + strlen(DEMOS)) > width)
            width = strlen(names[episode] + strlen(DEMOS));
    char *list = cmg_allocate((size_t)(work->end - work->first), width, error);
    for (int64_t episode = work->first; list && episode < work->end; episode++)
        if (work->annotation->episodes[episode])
            memcpy(list + width * count++, names[episode] + strlen(DEMOS),
                   strlen(names[episode] + strlen(DEMOS)));
    char *path = cmg_format(error, "mask/%s", work->annotation->mask);
    hid_t type = H5Tcopy(H5T_C_S1);
    bool ok =
        list && path && H5Tset_size(type, width) >= 0 && H5Tset_strpad(type, H5T_STR_NULLPAD) >= 0;
    hid_t dataset = ok ? create_list(file, path, type, count) : H5I_INVALID_HID;
    ok = dataset >= 0 && H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, list) >= 0;
    ok = dataset >= 0 && H5Dclose(dataset) >= 0 && ok;
    cmg_h5_close(type);
    free(path);
    free(list);
    return ok;
}

static cmg_rewrite rewrite_of(const plan *work, const cmg_shard *shard) {
    enum { METADATA = 1024 };
    const int64_t *offset = work->header->episode_offset;
    int64_t signal_bytes = (offset[work->end] - offset[work->first]) * (int64_t)sizeof(int64_t) +
                           (work->end - work->first) * METADATA;
    cmg_rewrite rewrite = {shard,
                           "--write-signals",
                           work->annotation->go_on,
                           signal_bytes * (int64_t)work->signals.count,
                           work,
                           .check = check_signals,
                           .edit = put_signals};
    if (work->annotation->mask) {
        rewrite.option = "--write-mask";
        rewrite.check = check_mask;
        rewrite.edit = put_mask;
    }
    return rewrite;
}

/* Only checks, unless `result` is given. */
static bool visit_input(const plan *work, cmg_annotated *result, cmg_error *error) {
    const cmg_label_header *header = work->header;
    cmg_shard shard = {.path =
                           cmg_label_file_locate(work->annotation->labels,
                                                 header->episode_file.items[work->first], error),
                       .stamp = header->episode_stamp[work->first]};
    struct stat status;
    if (shard.path)
        shard.real_path = realpath(shard.path, NULL);
    bool ok =
        shard.path &&
        ((shard.real_path && stat(shard.real_path, &status) == 0) ||
         cmg_fail(error, "the input %s is not there; keep the labels where they were beside it",
                  shard.path));
    if (ok) {
        shard.takes_labels = S_ISREG(status.st_mode) && H5Fis_hdf5(shard.real_path) != 0;
        cmg_rewrite rewrite = rewrite_of(work, &shard);
        bool done = false;
        ok = result ? rewrite.go_on(error) && cmg_rewrite_shard(&rewrite, &done, error)
                    : cmg_check_rewrite(&rewrite, &done, error);
    }
    if (ok && result) {
        result->written++;
        result->linked += status.st_nlink > 1;
    }
    free(shard.path);
    free(shard.real_path);
    return ok;
}

/* Every input gets a mask, even an empty one, so that a loader finds it in each. */
static bool visit_inputs(const cmg_annotation *annotation, cmg_annotated *result,
                         cmg_error *error) {
    plan work = {.annotation = annotation, .header = &annotation->labels->header};
    const cmg_strings *files = &work.header->episode_file;
    bool ok = annotation->mask ||
              name_signals(cmg_stories_cast(annotation->stories), &work.signals, error);
    for (; ok && work.first < (int64_t)files->count; work.first = work.end) {
        bool wanted = annotation->mask != NULL;
        for (; work.end < (int64_t)files->count &&
               strcmp(files->items[work.end], files->items[work.first]) == 0;
             work.end++)
            wanted |= annotation->episodes[work.end];
        ok = !wanted || visit_input(&work, result, error);
    }
    cmg_strings_free(&work.signals);
    return ok;
}

bool cmg_check_annotation(const cmg_annotation *annotation, cmg_error *error) {
    if (annotation->mask && (strchr(annotation->mask, '/') || strcmp(annotation->mask, ".") == 0))
        return cmg_fail(error, "--write-mask %s: give a plain name, such as clean, for mask/clean",
                        annotation->mask);
    return visit_inputs(annotation, NULL, error);
}

bool cmg_annotate(const cmg_annotation *annotation, cmg_annotated *result, cmg_error *error) {
    *result = (cmg_annotated){0};
    return visit_inputs(annotation, result, error);
}
