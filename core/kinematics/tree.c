#include "core/kinematics/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pose.h"
#include "core/text.h"

cmg_link cmg_default_link(const char *name) {
    return (cmg_link){
        .name = name, .parent = -1, .offset = CMG_IDENTITY_POSE, .body = -1, .place_column = -1};
}

cmg_joint cmg_default_joint(const char *name, cmg_joint_type type) {
    return (cmg_joint){
        .name = name, .type = type, .axis = {0, 0, 1}, .lower = -INFINITY, .upper = INFINITY};
}

static char *copy_name(const char *name, const char *kind, int index, cmg_error *error) {
    return name ? cmg_format(error, "%s", name) : cmg_format(error, "%s%d", kind, index);
}

static bool check_link(const cmg_tree *tree, cmg_link *link, cmg_error *error) {
    if (link->parent < -1 || link->parent >= tree->link_count)
        return cmg_fail(error, "link %s: its parent must be added before it", link->name);
    if (!cmg_normalize_pose(&link->offset))
        return cmg_fail(error, "link %s: its offset must be finite, with a unit quaternion",
                        link->name);
    return true;
}

bool cmg_tree_add_link(cmg_tree *tree, const cmg_link *link, cmg_error *error) {
    if (!cmg_reserve(&tree->links, &tree->link_capacity, (size_t)tree->link_count + 1,
                     sizeof *tree->links, error))
        return false;
    cmg_link copy = *link;
    copy.name = copy_name(link->name, "link", tree->link_count, error);
    copy.first_joint = tree->joint_count;
    copy.joint_count = 0;
    if (!copy.name || !check_link(tree, &copy, error)) {
        free((void *)copy.name);
        return false;
    }
    tree->links[tree->link_count++] = copy;
    return true;
}

static bool check_joint(const cmg_tree *tree, cmg_joint *joint, cmg_error *error) {
    if (joint->link < 0)
        return cmg_fail(error, "joint %s: add the link that it moves first", joint->name);
    const cmg_link *link = &tree->links[joint->link];
    if (joint->type == CMG_JOINT_FREE && link->joint_count > 0)
        return cmg_fail(error, "joint %s: a free joint must be the first of its link", joint->name);
    const double *p = joint->anchor;
    if (joint->column < 0 || !isfinite(p[0] + p[1] + p[2] + joint->reference))
        return cmg_fail(error, "joint %s: it needs a column, and a finite anchor and reference",
                        joint->name);
    if (cmg_joint_width(joint->type) > 1)
        return true;
    double *axis = joint->axis;
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    if (!(length > 0 && isfinite(length)))
        return cmg_fail(error, "joint %s: its axis must be finite and not zero", joint->name);
    for (int k = 0; k < 3; k++)
        axis[k] /= length;
    return true;
}

bool cmg_tree_add_joint(cmg_tree *tree, const cmg_joint *joint, cmg_error *error) {
    if (!cmg_reserve(&tree->joints, &tree->joint_capacity, (size_t)tree->joint_count + 1,
                     sizeof *tree->joints, error))
        return false;
    cmg_joint copy = *joint;
    copy.name = copy_name(joint->name, "joint", tree->joint_count, error);
    copy.link = tree->link_count - 1;
    if (!copy.name || !check_joint(tree, &copy, error)) {
        free((void *)copy.name);
        return false;
    }
    tree->joints[tree->joint_count++] = copy;
    tree->links[copy.link].joint_count++;
    return true;
}

/* Not by adding them anew: to normalise a unit vector again may change its last bit. */
bool cmg_tree_copy(const cmg_tree *tree, cmg_tree *copy, cmg_error *error) {
    *copy = (cmg_tree){.link_capacity = (size_t)tree->link_count,
                       .joint_capacity = (size_t)tree->joint_count};
    copy->links = cmg_allocate(copy->link_capacity, sizeof *copy->links, error);
    copy->joints = cmg_allocate(copy->joint_capacity, sizeof *copy->joints, error);
    bool ok = copy->links && copy->joints;
    for (int i = 0; ok && i < tree->link_count; i++) {
        copy->links[copy->link_count++] = tree->links[i];
        copy->links[i].name = cmg_format(error, "%s", tree->links[i].name);
        ok = copy->links[i].name;
    }
    for (int i = 0; ok && i < tree->joint_count; i++) {
        copy->joints[copy->joint_count++] = tree->joints[i];
        copy->joints[i].name = cmg_format(error, "%s", tree->joints[i].name);
        ok = copy->joints[i].name;
    }
    return ok;
}

void cmg_tree_free(cmg_tree *tree) {
    for (int i = 0; i < tree->link_count; i++)
        free((void *)tree->links[i].name);
    for (int i = 0; i < tree->joint_count; i++)
        free((void *)tree->joints[i].name);
    free(tree->links);
    free(tree->joints);
    *tree = (cmg_tree){0};
}

int cmg_joint_width(cmg_joint_type type) {
    return type == CMG_JOINT_FREE ? 7 : type == CMG_JOINT_BALL ? 4 : 1;
}

int cmg_tree_width(const cmg_tree *tree) {
    int width = 0;
    for (int i = 0; i < tree->joint_count; i++) {
        int end = tree->joints[i].column + cmg_joint_width(tree->joints[i].type);
        width = end > width ? end : width;
    }
    for (int i = 0; i < tree->link_count; i++) {
        int column = tree->links[i].place_column;
        width = column >= 0 && column + 7 > width ? column + 7 : width;
    }
    return width;
}

int cmg_tree_find_link(const cmg_tree *tree, const char *name) {
    for (int i = 0; i < tree->link_count; i++)
        if (strcmp(tree->links[i].name, name) == 0)
            return i;
    return -1;
}

int cmg_tree_find_joint(const cmg_tree *tree, const char *name) {
    for (int i = 0; i < tree->joint_count; i++)
        if (strcmp(tree->joints[i].name, name) == 0)
            return i;
    return -1;
}

bool cmg_link_moves(const cmg_tree *tree, int link) {
    for (; link >= 0; link = tree->links[link].parent)
        if (tree->links[link].joint_count > 0 || tree->links[link].place_column >= 0)
            return true;
    return false;
}

cmg_pose cmg_link_rest_pose(const cmg_tree *tree, int link) {
    cmg_pose pose = tree->links[link].offset;
    for (int at = tree->links[link].parent; at >= 0; at = tree->links[at].parent)
        pose = cmg_compose_poses(&tree->links[at].offset, &pose);
    return pose;
}
