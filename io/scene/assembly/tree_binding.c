#include "io/scene/assembly/tree_binding.h"

#include <stdlib.h>
#include <string.h>

#include "core/pose.h"

static bool fail_unknown(const cmg_tree *tree, bool is_joint, const char *name, cmg_error *error) {
    size_t count = (size_t)(is_joint ? tree->joint_count : tree->link_count);
    const char **names = cmg_allocate(count, sizeof *names, error);
    if (!names)
        return false;
    for (size_t i = 0; i < count; i++)
        names[i] = is_joint ? tree->joints[i].name : tree->links[i].name;
    cmg_fail(error, "the model has no %s \"%.80s\"; the nearest name is \"%s\"",
             is_joint ? "moving joint" : "body", name,
             count ? names[cmg_nearest_name(name, names, count)] : "");
    free(names);
    return false;
}

static bool order_joints(cmg_tree *tree, const cmg_model_entry *entry, cmg_error *error) {
    for (int i = 0; i < tree->joint_count; i++)
        tree->joints[i].column = -1;
    for (int i = 0, column = 0; i < entry->joint_name_count; i++) {
        int joint = cmg_tree_find_joint(tree, entry->joint_names[i]);
        if (joint < 0)
            return fail_unknown(tree, true, entry->joint_names[i], error);
        if (tree->joints[joint].column >= 0)
            return cmg_fail(error, "it names \"%s\" twice; name each joint once",
                            entry->joint_names[i]);
        tree->joints[joint].column = column;
        column += cmg_joint_width(tree->joints[joint].type);
    }
    for (int i = 0; i < tree->joint_count; i++)
        if (tree->joints[i].column < 0)
            return cmg_fail(error, "it lacks \"%s\"; name all %d joints that move",
                            tree->joints[i].name, tree->joint_count);
    return true;
}

static bool place_link(cmg_binding *binding, int index, const cmg_placement *placement,
                       cmg_error *error) {
    cmg_link *link = &binding->tree->links[index];
    if (link->joint_count > 0 && binding->tree->joints[link->first_joint].type == CMG_JOINT_FREE)
        return cmg_fail(error, "\"%s\" has a free joint, which gives its pose; do not place it",
                        link->name);
    if (link->place_column >= 0)
        return cmg_fail(error, "\"%s\" is placed twice; place it once", link->name);
    const cmg_source *source = &placement->source;
    if (source->form == CMG_SOURCE_NONE) {
        link->offset = placement->pose;
        return cmg_normalize_pose(&link->offset) ||
               cmg_fail(error, "the pose of \"%s\" is not valid: %s; mend it", link->name,
                        cmg_pose_fault(&link->offset));
    }
    link->place_column = binding->position_count + 7 * binding->placed_count;
    link->keeps_turn = source->form == CMG_SOURCE_SPLIT && !source->orientation;
    return cmg_source_copy(source, &binding->placed[binding->placed_count++], error);
}

static bool place_body(cmg_binding *binding, const char *prefix, const cmg_placement *placement,
                       cmg_error *error) {
    char *name = cmg_format(error, "%s%s", prefix ? prefix : "", placement->body);
    int link = name ? cmg_tree_find_link(binding->tree, name) : -1;
    bool ok = name && (link >= 0 ? place_link(binding, link, placement, error)
                                 : fail_unknown(binding->tree, false, name, error));
    free(name);
    return ok;
}

static bool fill_binding(cmg_binding *binding, const cmg_model_entry *entry, cmg_error *error) {
    if (entry->joint_names && !order_joints(binding->tree, entry, error))
        return cmg_fail_at(error, "%s: joint_names", entry->place);
    binding->position_count = cmg_tree_width(binding->tree);
    binding->model = cmg_format(error, "%s", entry->place);
    binding->placed = cmg_allocate((size_t)entry->placement_count + 1, sizeof(cmg_source), error);
    if (!binding->model || !binding->placed ||
        (entry->dataset && !(binding->dataset = cmg_format(error, "%s", entry->dataset))))
        return false;
    if (entry->base && !place_link(binding, 0, entry->base, error))
        return cmg_fail_at(error, "%s: base", entry->place);
    for (int i = 0; i < entry->placement_count; i++)
        if (!place_body(binding, entry->prefix, &entry->placements[i], error))
            return cmg_fail_at(error, "%s: place", entry->place);
    return true;
}

cmg_binding *cmg_bind_tree(cmg_assembly *assembly, const cmg_model_entry *entry, cmg_tree *tree,
                           cmg_error *error) {
    cmg_binding binding = {.kind = CMG_BINDING_TREE,
                           .column = entry->column,
                           .tree = cmg_allocate(1, sizeof *tree, error)};
    if (!binding.tree) {
        cmg_tree_free(tree);
        return NULL;
    }
    *binding.tree = *tree;
    *tree = (cmg_tree){0};
    if (fill_binding(&binding, entry, error) && cmg_add_binding(assembly, &binding, error))
        return &assembly->loaded->bindings[assembly->loaded->binding_count - 1];
    cmg_binding_free(&binding);
    return NULL;
}

int32_t cmg_first_free_weld(const cmg_scene *scene) {
    int32_t last = 0;
    for (int i = 0; i < scene->body_count; i++) {
        last = scene->bodies[i].weld > last ? scene->bodies[i].weld : last;
        last = scene->bodies[i].parent_weld > last ? scene->bodies[i].parent_weld : last;
    }
    return last + 1;
}
