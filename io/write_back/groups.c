#include "io/write_back/groups.h"

#include <string.h>

#include "io/store/hdf5/h5_write.h"

static const char NAME[] = "cmg";

static herr_t stop_at_external_link(const char *parent_file, const char *parent_group,
                                    const char *file, const char *object, unsigned *flags,
                                    hid_t access, void *met) {
    (void)parent_file, (void)parent_group, (void)file, (void)object, (void)flags, (void)access;
    *(bool *)met = true;
    return -1;
}

/* Follows soft links, but none into another file. */
static hid_t open_within(hid_t file, const char *name, bool *external) {
    hid_t access = H5Pcreate(H5P_GROUP_ACCESS);
    hid_t group = H5Pset_elink_cb(access, stop_at_external_link, external) >= 0
                      ? H5Gopen2(file, name, access)
                      : H5I_INVALID_HID;
    cmg_h5_close(access);
    return group;
}

static hid_t open_if_labels(hid_t location, const char *name) {
    H5L_info_t link;
    if (H5Lget_info(location, name, &link, H5P_DEFAULT) < 0 || link.type != H5L_TYPE_HARD)
        return H5I_INVALID_HID;
    hid_t group = H5Gopen2(location, name, H5P_DEFAULT);
    if (group >= 0 && cmg_h5_is_label_file(group))
        return group;
    cmg_h5_close(group);
    return H5I_INVALID_HID;
}

static bool holds_labels(hid_t location, const char *name) {
    hid_t group = open_if_labels(location, name);
    cmg_h5_close(group);
    return group >= 0;
}

bool cmg_check_label_parent(hid_t file, const char *parent, const char *path, cmg_error *error) {
    bool external = false;
    hid_t group = open_within(file, parent, &external);
    if (external)
        return cmg_fail(error,
                        "%s: the episode %s is a link into another file, which --in-place will "
                        "not write to; give that file as the input, or leave out --in-place",
                        path, parent);
    if (group < 0)
        return cmg_fail(error, "%s: the group %s cannot be opened; label it again with --force",
                        path, parent);
    bool is_free = H5Lexists(group, NAME, H5P_DEFAULT) == 0 || holds_labels(group, NAME);
    cmg_h5_close(group);
    return is_free || cmg_fail(error,
                               "%s: %s/%s was not written by cmg-batch, and the labels would "
                               "replace it; rename it, or leave out --in-place",
                               path, strcmp(parent, "/") == 0 ? "" : parent, NAME);
}

static hid_t find_group(hid_t file, const char *parent, bool create) {
    bool external = false;
    hid_t location = open_within(file, parent, &external);
    if (location < 0)
        return H5I_INVALID_HID;
    hid_t group = open_if_labels(location, NAME);
    if (group < 0 && create) {
        group = H5Gcreate2(location, NAME, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        if (group >= 0 && !cmg_h5_put_text_attribute(group, "format", "cmg-batch")) {
            cmg_h5_close(group);
            group = H5I_INVALID_HID;
        }
    }
    cmg_h5_close(location);
    return group;
}

hid_t cmg_open_label_group(hid_t file, const char *parent) {
    return find_group(file, parent, false);
}

hid_t cmg_require_label_group(hid_t file, const char *parent) {
    return find_group(file, parent, true);
}

typedef struct {
    cmg_strings found;
    cmg_error *error;
} search;

static herr_t note_labels(hid_t file, const char *name, const H5L_info_t *link, void *context) {
    (void)link;
    search *state = context;
    const char *slash = strrchr(name, '/');
    if (strcmp(slash ? slash + 1 : name, NAME) != 0 || !holds_labels(file, name))
        return 0;
    return cmg_strings_add(&state->found, state->error, "%s", name) ? 0 : -1;
}

/* An earlier run may have labelled other episodes, whose formations would now index the wrong
 * table, so the whole file is searched. */
bool cmg_drop_label_groups(hid_t file, cmg_error *error) {
    search state = {.error = error};
    bool ok = H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, note_labels, &state) >= 0;
    /* Backwards, so that a group goes before any that holds it. */
    for (size_t i = state.found.count; ok && i-- > 0;)
        ok = H5Ldelete(file, state.found.items[i], H5P_DEFAULT) >= 0;
    cmg_strings_free(&state.found);
    return ok;
}
