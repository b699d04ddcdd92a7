#include "io/scene/urdf/joints.h"

#include <stdlib.h>

#include "core/text.h"

/* A limit that is not given is 0. Exporters leave both so for a joint that has none. */
static bool read_limits(const cmg_element *element, cmg_joint *joint, cmg_error *error) {
    const cmg_element *limit = cmg_child(element, "limit");
    double lower = 0, upper = 0;
    if (!cmg_urdf_numbers(limit, "lower", 1, &lower, error) ||
        !cmg_urdf_numbers(limit, "upper", 1, &upper, error))
        return false;
    if (lower < upper) {
        joint->lower = lower;
        joint->upper = upper;
    }
    return true;
}

static bool add_joint(const cmg_element *element, cmg_tree *tree, cmg_error *error) {
    const char *type;
    if (!cmg_urdf_text(element, "type", &type, error))
        return false;
    if (strcmp(type, "fixed") == 0)
        return true;
    if (cmg_is_one_of(type, "floating planar"))
        return cmg_fail_element(error, element,
                                "a %s joint is not supported; make it fixed, and give its child's "
                                "pose with \"place\" in the scene",
                                type);
    if (!cmg_is_one_of(type, "revolute continuous prismatic") || strchr(type, ' '))
        return cmg_fail_element(
            error, element, "its type is \"%.80s\"; give revolute, continuous, prismatic or fixed",
            type);
    bool slides = strcmp(type, "prismatic") == 0;
    cmg_joint joint = cmg_default_joint(cmg_attribute(element, "name"),
                                        slides ? CMG_JOINT_SLIDE : CMG_JOINT_HINGE);
    memcpy(joint.axis, (double[]){1, 0, 0}, sizeof joint.axis);
    joint.actuated = true;
    if (cmg_tree_find_joint(tree, joint.name) >= 0)
        return cmg_fail_element(error, element, "another joint has the same name; rename one");
    const cmg_element *axis = cmg_child(element, "axis");
    if ((axis && !cmg_check_attributes_among(axis, "xyz", error)) ||
        !cmg_urdf_numbers(axis, "xyz", 3, joint.axis, error) ||
        (strcmp(type, "continuous") != 0 && !read_limits(element, &joint, error)))
        return false;
    if (cmg_tree_add_joint(tree, &joint, error))
        return true;
    cmg_locate_element(axis ? axis : element, error);
    return false;
}

bool cmg_urdf_make_tree(const cmg_urdf_links *links, const char *prefix, cmg_tree *tree,
                        cmg_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < links->count; i++) {
        const cmg_urdf_link *read = links->ordered[CMG_DEPTH_FIRST][i];
        char *name = cmg_format(error, "%s%s", prefix, read->name);
        cmg_link link = cmg_default_link(name);
        link.parent = read->parent ? read->parent->index : -1;
        ok = name && cmg_urdf_origin(read->joint, &link.offset, error) &&
             cmg_tree_add_link(tree, &link, error) &&
             (!read->joint || add_joint(read->joint, tree, error));
        free(name);
    }
    return ok;
}

/* The next joint that moves, from place `*at` of an order on; NULL after the last. */
static cmg_joint *next_joint(const cmg_urdf_links *links, cmg_joint_order order, cmg_tree *tree,
                             int *at) {
    while (*at < links->count) {
        const cmg_link *link = &tree->links[links->ordered[order][(*at)++]->index];
        if (link->joint_count > 0)
            return &tree->joints[link->first_joint];
    }
    return NULL;
}

static bool check_orders_agree(const cmg_urdf_links *links, cmg_tree *tree, cmg_error *error) {
    int at[CMG_JOINT_ORDERS] = {0};
    for (int column = 0; column < tree->joint_count; column++) {
        const cmg_joint *breadth = next_joint(links, CMG_BREADTH_FIRST, tree, &at[0]);
        const cmg_joint *depth = next_joint(links, CMG_DEPTH_FIRST, tree, &at[1]);
        const cmg_joint *file = next_joint(links, CMG_FILE_ORDER, tree, &at[2]);
        if (breadth && depth && file && (breadth != depth || depth != file))
            return cmg_fail(error,
                            "the order of its joints is not known: column %d is %.80s breadth "
                            "first, %.80s depth first and %.80s in the file's order; give "
                            "\"joint_names\" in the scene, as a list of the columns' joints or as "
                            "\"breadth-first\", \"depth-first\" or \"file\"",
                            column, breadth->name, depth->name, file->name);
    }
    return true;
}

bool cmg_urdf_order_joints(const cmg_urdf_links *links, cmg_joint_order order, cmg_tree *tree,
                           cmg_error *error) {
    if (order == CMG_JOINT_ORDERS && !check_orders_agree(links, tree, error))
        return false;
    order = order == CMG_JOINT_ORDERS ? CMG_FILE_ORDER : order;
    for (int column = 0, at = 0; column < tree->joint_count; column++)
        next_joint(links, order, tree, &at)->column = column;
    return true;
}
