#include "io/input/layout.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/input/links.h"

/* A damaged or unfinished episode may come first, so several get a say. */
enum { EPISODES_TRIED = 16 };

typedef struct {
    cmg_layout_kind kind;
    int tried;
} verdict;

static herr_t judge_trajectory(hid_t root, const char *name, const H5L_info_t *link,
                               void *context) {
    (void)link;
    verdict *found = context;
    if (strncmp(name, "traj_", strlen("traj_")) == 0) {
        hid_t group = H5Oopen(root, name, H5P_DEFAULT);
        if (cmg_h5_exists(group, "env_states"))
            found->kind = CMG_LAYOUT_MANISKILL;
        cmg_h5_close(group);
    }
    return found->kind != CMG_LAYOUT_PLAIN || ++found->tried == EPISODES_TRIED;
}

static herr_t judge_demo(hid_t data, const char *name, const H5L_info_t *link, void *context) {
    (void)link;
    verdict *found = context;
    hid_t group = H5Oopen(data, name, H5P_DEFAULT);
    if (cmg_h5_exists(group, "states/rigid_object") ||
        cmg_h5_exists(group, "states/articulation") ||
        cmg_find_object(group, "initial_state").kind == CMG_OBJECT_GROUP)
        found->kind = CMG_LAYOUT_ISAAC_LAB;
    else if (H5Aexists(group, "model_file") > 0 || cmg_h5_exists(group, "model_file"))
        found->kind = CMG_LAYOUT_ROBOSUITE;
    cmg_h5_close(group);
    return found->kind != CMG_LAYOUT_PLAIN || ++found->tried == EPISODES_TRIED;
}

static cmg_layout_kind judge_members(hid_t group, H5L_iterate_t judge) {
    verdict found = {CMG_LAYOUT_PLAIN, 0};
    H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, judge, &found);
    return found.kind;
}

static bool read_format_version(hid_t file, double *version) {
    if (H5Aexists(file, "format_version") <= 0)
        return false;
    if (cmg_h5_number_attribute(file, "format_version", H5T_NATIVE_DOUBLE, version))
        return true;
    cmg_error ignored;
    char *text = NULL;
    if (cmg_h5_text(file, "format_version", "format_version", &text, &ignored) && text)
        *version = strtod(text, NULL);
    free(text);
    return true;
}

cmg_layout cmg_recognise_layout(hid_t file) {
    cmg_layout layout = {CMG_LAYOUT_PLAIN, 0};
    if (cmg_find_object(file, "data").kind == CMG_OBJECT_GROUP) {
        hid_t data = H5Gopen2(file, "data", H5P_DEFAULT);
        bool has_version = read_format_version(file, &layout.format_version);
        layout.kind = judge_members(data, judge_demo);
        /* Isaac Lab took robomimic's layout, and added the version. */
        if (layout.kind == CMG_LAYOUT_PLAIN && H5Aexists(data, "env_args") > 0)
            layout.kind = has_version ? CMG_LAYOUT_ISAAC_LAB : CMG_LAYOUT_ROBOSUITE;
        cmg_h5_close(data);
    }
    if (layout.kind == CMG_LAYOUT_PLAIN)
        layout.kind = judge_members(file, judge_trajectory);
    return layout;
}

const char *cmg_layout_name(cmg_layout_kind kind) {
    static const char *const names[] = {"plain", "ManiSkill", "Isaac Lab", "robosuite"};
    return names[kind];
}

cmg_order_choice cmg_layout_order(const cmg_layout *layout, const char *path) {
    if (layout->kind == CMG_LAYOUT_ISAAC_LAB && layout->format_version >= 1) {
        cmg_order_choice choice = {.order = CMG_ORDER_XYZW};
        snprintf(choice.reason, sizeof choice.reason, "xyzw, as Isaac Lab's format_version is %g",
                 layout->format_version);
        return choice;
    }
    if (layout->kind == CMG_LAYOUT_ISAAC_LAB)
        return (cmg_order_choice){CMG_ORDER_WXYZ,
                                  "wxyz, as Isaac Lab's format_version is absent or below 1"};
    if (layout->kind == CMG_LAYOUT_ROBOSUITE &&
        (strstr(path, "/obs/") || strstr(path, "/next_obs/")))
        return (cmg_order_choice){CMG_ORDER_XYZW, "xyzw, as robomimic stores them under obs/"};
    if (layout->kind == CMG_LAYOUT_ROBOSUITE && fnmatch("*/states", path, 0) == 0)
        return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, as MuJoCo stores them in states"};
    if (layout->kind == CMG_LAYOUT_MANISKILL)
        return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, as ManiSkill stores them"};
    return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, the default"};
}

bool cmg_layout_passes_over(const cmg_layout *layout, const char *path) {
    return layout->kind == CMG_LAYOUT_ISAAC_LAB && fnmatch("*/initial_state", path, 0) == 0;
}
