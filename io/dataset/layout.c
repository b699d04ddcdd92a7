#include "io/dataset/layout.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/links.h"
#include "io/scene/json/json_values.h"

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

static bool has_model(hid_t group) {
    return H5Aexists(group, "model_file") > 0 || H5Lexists(group, "model_file", H5P_DEFAULT) > 0;
}

static herr_t judge_demo(hid_t data, const char *name, const H5L_info_t *link, void *context) {
    (void)link;
    verdict *found = context;
    hid_t group = H5Oopen(data, name, H5P_DEFAULT);
    if (cmg_h5_exists(group, "states/rigid_object") ||
        cmg_h5_exists(group, "states/articulation") ||
        cmg_find_object(group, "initial_state").kind == CMG_OBJECT_GROUP)
        found->kind = CMG_LAYOUT_ISAAC_LAB;
    else if (has_model(group))
        found->kind = CMG_LAYOUT_ROBOSUITE;
    cmg_h5_close(group);
    return found->kind != CMG_LAYOUT_PLAIN || ++found->tried == EPISODES_TRIED;
}

static cmg_layout_kind judge_members(hid_t group, H5L_iterate_t judge) {
    verdict found = {CMG_LAYOUT_PLAIN, 0};
    H5Literate(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, judge, &found);
    return found.kind;
}

static bool read_format_version(hid_t top, double *version) {
    if (H5Aexists(top, "format_version") <= 0)
        return false;
    if (cmg_h5_number_attribute(top, "format_version", H5T_NATIVE_DOUBLE, version))
        return true;
    cmg_error ignored;
    char *text = NULL;
    if (cmg_h5_text(top, "format_version", "format_version", &text, &ignored) && text)
        *version = strtod(text, NULL);
    free(text);
    return true;
}

/* Isaac Lab took robomimic's layout, but not robosuite's quaternions. It calls its environments
 * Gym's, and most of them Isaac-something. */
static cmg_layout_kind judge_environment(hid_t data) {
    enum { GYM_TYPE = 2 };
    cmg_error ignored;
    char *text = NULL;
    bool has_text = cmg_h5_text(data, "env_args", "env_args", &text, &ignored) && text;
    json_t *arguments = has_text ? cmg_json_parse(text, "env_args", &ignored) : NULL;
    const char *name = json_string_value(json_object_get(arguments, "env_name"));
    cmg_layout_kind kind = CMG_LAYOUT_ROBOSUITE;
    if (name && strncmp(name, "Isaac", strlen("Isaac")) == 0)
        kind = CMG_LAYOUT_ISAAC_LAB;
    else if (json_number_value(json_object_get(arguments, "type")) == GYM_TYPE)
        kind = CMG_LAYOUT_PLAIN;
    json_decref(arguments);
    free(text);
    return kind;
}

/* The layouts that keep their episodes in a group `data` under `top`. */
static cmg_layout judge_data(hid_t top) {
    cmg_layout layout = {CMG_LAYOUT_PLAIN, 0};
    if (H5Lexists(top, "data", H5P_DEFAULT) <= 0 ||
        cmg_find_object(top, "data").kind != CMG_OBJECT_GROUP)
        return layout;
    hid_t data = H5Gopen2(top, "data", H5P_DEFAULT);
    bool has_version = read_format_version(top, &layout.format_version);
    layout.kind = judge_members(data, judge_demo);
    if (layout.kind == CMG_LAYOUT_PLAIN && H5Aexists(data, "env_args") > 0)
        layout.kind = has_version ? CMG_LAYOUT_ISAAC_LAB : judge_environment(data);
    cmg_h5_close(data);
    return layout;
}

cmg_layout cmg_layout_within(hid_t group, const cmg_layout *outer) {
    cmg_layout layout = judge_data(group);
    if (layout.kind == CMG_LAYOUT_PLAIN && has_model(group))
        layout.kind = CMG_LAYOUT_ROBOSUITE;
    return layout.kind == CMG_LAYOUT_PLAIN ? *outer : layout;
}

cmg_layout cmg_recognise_layout(hid_t file) {
    cmg_layout layout = {CMG_LAYOUT_PLAIN, 0};
    layout = cmg_layout_within(file, &layout);
    if (layout.kind == CMG_LAYOUT_PLAIN)
        layout.kind = judge_members(file, judge_trajectory);
    return layout;
}

cmg_layout cmg_layout_at(hid_t file, const char *path) {
    cmg_layout layout = cmg_recognise_layout(file);
    for (const char *end = path; *end && end[1];) {
        end += 1 + strcspn(end + 1, "/");
        cmg_path_text start;
        snprintf(start.text, sizeof start.text, "%.*s", (int)(end - path), path);
        hid_t group = H5Gopen2(file, start.text, H5P_DEFAULT);
        if (group >= 0)
            layout = cmg_layout_within(group, &layout);
        cmg_h5_close(group);
    }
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
