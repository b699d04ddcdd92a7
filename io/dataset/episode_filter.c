#include "io/dataset/episode_filter.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const char *glob, const char *name) {
    return fnmatch(glob, name, 0) == 0 || strcmp(glob, name) == 0;
}

static bool matches_path(const char *glob, const char *path) {
    /* As in h5py, data/demo_2 is /data/demo_2. */
    return matches(glob, path) || matches(glob, cmg_last_part(path)) ||
           (*path == '/' && strchr(glob, '/') && matches(glob, path + 1));
}

/* Splits "NAME[3]" into NAME and 3. For any other name: the name, and -1. */
static int64_t split_entry(const char *name, cmg_path_text *group) {
    const char *bracket = strrchr(name, '[');
    size_t digits = bracket ? strspn(bracket + 1, "0123456789") : 0;
    bool is_entry = digits > 0 && digits < 18 && strcmp(bracket + 1 + digits, "]") == 0;
    snprintf(group->text, sizeof group->text, "%.*s",
             (int)(is_entry ? (size_t)(bracket - name) : strlen(name)), name);
    return is_entry ? strtoll(bracket + 1, NULL, 10) : -1;
}

/* The number of the group's entry that a glob such as "infos[3]" asks for, or -1. */
static int64_t entry_asked(const char *glob, const char *path) {
    cmg_path_text group;
    int64_t entry = split_entry(glob, &group);
    return entry >= 0 && matches_path(group.text, path) ? entry : -1;
}

static bool matches_episode(const char *glob, const char *path, int64_t entry) {
    return matches_path(glob, path) || (entry >= 0 && entry_asked(glob, path) == entry);
}

bool cmg_episode_matches(const char *glob, const char *name) {
    cmg_path_text group;
    int64_t entry = split_entry(name, &group);
    return matches_path(glob, name) || matches_episode(glob, group.text, entry);
}

static bool names_mask(const char *glob) {
    return fnmatch("mask/?*", glob + (*glob == '/'), 0) == 0;
}

static bool may_match(const char *glob, const char *path) {
    return matches_path(glob, path) || entry_asked(glob, path) >= 0;
}

bool cmg_is_selected(const cmg_input *input, const char *path) {
    for (int i = 0; i < input->episode_glob_count; i++)
        if (names_mask(input->episodes[i]) || may_match(input->episodes[i], path))
            return true;
    return input->episode_glob_count == 0;
}

static bool read_mask(cmg_episode_filter *selection, int index, cmg_store *store,
                      cmg_error *error) {
    const char *glob = selection->input->episodes[index], *name = glob + (*glob == '/');
    cmg_strings *mask = &selection->masks[index];
    cmg_place root = {store, "/"};
    if (cmg_store_find(root, name).kind != CMG_OBJECT_DATASET) {
        selection->missing_mask = glob;
        return true;
    }
    if (!cmg_store_texts(root, name, mask, error))
        return false;
    if (mask->count > 1)
        qsort((void *)mask->items, mask->count, sizeof(char *), cmg_compare_names);
    return true;
}

/* A group's own name may end like an entry's. */
static bool find_only(cmg_episode_filter *selection, cmg_store *store, cmg_error *error) {
    const cmg_input *input = selection->input;
    const char *name = input->only_episode;
    cmg_path_text group;
    if (name && name[0] && name[1] &&
        cmg_store_find((cmg_place){store, "/"}, name + 1).kind == CMG_OBJECT_ABSENT) {
        selection->only_entry = split_entry(name, &group);
        name = group.text;
    } else if (!name && input->dataset && input->dataset[0] == '/') {
        name = "/";
    }
    selection->only_group = name ? cmg_format(error, "%s", name) : NULL;
    return !name || selection->only_group;
}

bool cmg_episode_filter_start(cmg_episode_filter *selection, const cmg_input *input,
                              cmg_store *store, cmg_error *error) {
    size_t count = (size_t)input->episode_glob_count;
    *selection = (cmg_episode_filter){.input = input,
                                      .masks = cmg_allocate(count, sizeof(cmg_strings), error),
                                      .matched = cmg_allocate(count, sizeof(bool), error),
                                      .only_entry = -1};
    bool ok = selection->masks && selection->matched && find_only(selection, store, error);
    for (int i = 0; ok && i < input->episode_glob_count; i++)
        ok = !names_mask(input->episodes[i]) || read_mask(selection, i, store, error);
    return ok;
}

void cmg_episode_filter_free(cmg_episode_filter *selection) {
    for (int i = 0; selection->masks && i < selection->input->episode_glob_count; i++)
        cmg_strings_free(&selection->masks[i]);
    free(selection->masks);
    free(selection->matched);
    free(selection->only_group);
}

/* A mask names groups in `data`, and an episode may lie within one of them. */
static bool is_masked(const cmg_strings *mask, const char *path) {
    for (const char *part = path + 1; mask->count > 0 && *part;) {
        cmg_path_text name;
        size_t length = strcspn(part, "/");
        snprintf(name.text, sizeof name.text, "%.*s", (int)length, part);
        const char *key = name.text;
        if (bsearch((const void *)&key, (const void *)mask->items, mask->count, sizeof(char *),
                    cmg_compare_names))
            return true;
        part += length + (part[length] == '/');
    }
    return false;
}

bool cmg_selects_group(const cmg_episode_filter *selection, const char *path) {
    for (int i = 0; i < selection->input->episode_glob_count; i++)
        if (is_masked(&selection->masks[i], path) || may_match(selection->input->episodes[i], path))
            return true;
    return selection->input->episode_glob_count == 0;
}

bool cmg_selects_episode(cmg_episode_filter *selection, const char *path, int64_t entry) {
    const cmg_input *input = selection->input;
    bool kept = input->episode_glob_count == 0;
    for (int i = 0; i < input->episode_glob_count; i++)
        if (is_masked(&selection->masks[i], path) ||
            matches_episode(input->episodes[i], path, entry))
            kept = selection->matched[i] = true;
    return kept && (!input->only_episode || entry == selection->only_entry);
}
