#include "io/write_back/groups.h"

#include <string.h>

#include "io/store/hdf5/h5_write.h"

static const char NAME[] = "cmg";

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

static bool has_labels(hid_t parent) {
    hid_t group = open_if_labels(parent, NAME);
    cmg_h5_close(group);
    return group >= 0;
}

bool cmg_check_label_parent(const cmg_rewrite *rewrite, hid_t file, const char *parent,
                            cmg_error *error) {
    if (!cmg_check_own_group(rewrite, file, parent, error))
        return false;
    hid_t group = cmg_open_own_group(file, parent);
    bool is_free = H5Lexists(group, NAME, H5P_DEFAULT) == 0 || has_labels(group);
    cmg_h5_close(group);
    return is_free || cmg_fail(error,
                               "%s: %s/%s was not written by cmg-batch, and the labels would "
                               "replace it; rename it, or leave out --in-place",
                               rewrite->shard->path, strcmp(parent, "/") == 0 ? "" : parent, NAME);
}

static hid_t find_group(hid_t file, const char *parent, bool create) {
    hid_t location = cmg_open_own_group(file, parent);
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

bool cmg_drop_label_group(hid_t file, const char *parent) {
    hid_t location = cmg_open_own_group(file, parent);
    bool ok =
        location >= 0 && (!has_labels(location) || H5Ldelete(location, NAME, H5P_DEFAULT) >= 0);
    cmg_h5_close(location);
    return ok;
}

bool cmg_holds_rows(hid_t group) {
    return H5Lexists(group, "status", H5P_DEFAULT) > 0;
}

static herr_t note_labels(hid_t file, const char *name, const H5L_info_t *link, void *found) {
    (void)file, (void)link;
    const char *slash = strrchr(name, '/');
    cmg_error ignored;
    return !slash || strcmp(slash + 1, NAME) != 0 || cmg_strings_copy(found, name, &ignored) ? 0
                                                                                             : -1;
}

bool cmg_link_old_tables(hid_t file) {
    hid_t tables = open_if_labels(file, NAME);
    cmg_strings found = {0};
    bool is_old = tables >= 0 && H5Aexists(tables, "rewritten_time") > 0;
    bool ok = !is_old || H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, note_labels, &found) >= 0;
    for (size_t i = 0; ok && i < found.count; i++) {
        hid_t group = open_if_labels(file, found.items[i]);
        ok = group < 0 || H5Lexists(group, "tables", H5P_DEFAULT) > 0 ||
             H5Olink(tables, group, "tables", H5P_DEFAULT, H5P_DEFAULT) >= 0;
        cmg_h5_close(group);
    }
    cmg_strings_free(&found);
    cmg_h5_close(tables);
    return ok;
}
