#include "io/scene/urdf/links.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* A link starts with its name, so links compare as names do. */
cmg_urdf_link *cmg_urdf_find_link(const cmg_urdf_links *links, const char *name) {
    return bsearch(&name, links->by_name, (size_t)links->count, sizeof *links->by_name,
                   cmg_compare_names);
}

void cmg_urdf_links_free(cmg_urdf_links *links) {
    free(links->by_name);
    for (int order = 0; order < CMG_JOINT_ORDERS; order++)
        free(links->ordered[order]);
    *links = (cmg_urdf_links){0};
}

static bool allocate(const cmg_element *robot, cmg_urdf_links *links, cmg_error *error) {
    size_t count = 0;
    CMG_EACH_CHILD(child, robot) {
        count += cmg_element_is(child, "link");
    }
    if (count == 0)
        return cmg_fail_element(
            error, robot, "it has no <link>; give the robot's URDF, not its SRDF or a part of it");
    if (count > CMG_MAX_URDF_LINKS)
        return cmg_fail_element(error, robot, "it has %zu links, and a robot at most %d; split it",
                                count, CMG_MAX_URDF_LINKS);
    links->by_name = cmg_allocate(count, sizeof *links->by_name, error);
    bool ok = links->by_name != NULL;
    for (int order = 0; ok && order < CMG_JOINT_ORDERS; order++) {
        links->ordered[order] = cmg_allocate(count + 1, sizeof(cmg_urdf_link *), error);
        ok = links->ordered[order] != NULL;
    }
    return ok;
}

static bool read_links(const cmg_element *robot, cmg_urdf_links *links, cmg_error *error) {
    CMG_EACH_CHILD(child, robot) {
        if (!cmg_element_is(child, "link"))
            continue;
        cmg_urdf_link *link = &links->by_name[links->count++];
        *link = (cmg_urdf_link){.element = child, .index = -1};
        if (!cmg_urdf_text(child, "name", &link->name, error))
            return false;
    }
    qsort(links->by_name, (size_t)links->count, sizeof *links->by_name, cmg_compare_names);
    for (int i = 1; i < links->count; i++)
        if (strcmp(links->by_name[i - 1].name, links->by_name[i].name) == 0)
            return cmg_fail_element(error, links->by_name[i].element,
                                    "the link in line %d has the same name; rename one",
                                    links->by_name[i - 1].element->line);
    return true;
}

static cmg_urdf_link *find_end(const cmg_urdf_links *links, const cmg_element *joint,
                               const char *end, cmg_error *error) {
    const cmg_element *element = cmg_child(joint, end);
    const char *name = NULL;
    if (!element)
        (void)cmg_fail_element(error, joint, "it has no %s; add <%s link=\"...\"/>", end, end);
    if (!element || !cmg_urdf_text(element, "link", &name, error))
        return NULL;
    cmg_urdf_link *link = cmg_urdf_find_link(links, name);
    if (!link)
        (void)cmg_fail_element(
            error, joint,
            "its %s, the link %.80s, is missing; add <link name=\"%.80s\"/>, or mend the name", end,
            name, name);
    return link;
}

static bool join(cmg_urdf_link *parent, cmg_urdf_link *child, const cmg_element *joint,
                 cmg_error *error) {
    if (child->joint)
        return cmg_fail_element(error, joint,
                                "it closes a loop, as the link %.80s already hangs from the joint "
                                "%.80s; a URDF is a tree, so drop one of the two",
                                child->name, cmg_attribute(child->joint, "name"));
    child->joint = joint;
    child->parent = parent;
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    return true;
}

/* No link is a child twice, so the file's order has room. */
static bool read_joints(const cmg_element *robot, cmg_urdf_links *links, cmg_error *error) {
    cmg_urdf_link **next = links->ordered[CMG_FILE_ORDER] + 1;
    CMG_EACH_CHILD(joint, robot) {
        if (!cmg_element_is(joint, "joint"))
            continue;
        const char *name;
        if (!cmg_urdf_text(joint, "name", &name, error))
            return false;
        cmg_urdf_link *parent = find_end(links, joint, "parent", error);
        cmg_urdf_link *child = parent ? find_end(links, joint, "child", error) : NULL;
        if (!child || !join(parent, child, joint, error))
            return false;
        *next++ = child;
    }
    return true;
}

static bool find_root(const cmg_urdf_links *links, cmg_urdf_link **root, cmg_error *error) {
    *root = NULL;
    for (cmg_urdf_link *link = links->by_name; link < links->by_name + links->count; link++) {
        if (!link->joint && *root)
            return cmg_fail_element(error, link->element,
                                    "the robot has two roots, as no joint holds this link or "
                                    "%.80s; join them with a joint, or drop one",
                                    (*root)->name);
        *root = link->joint ? *root : link;
    }
    return true;
}

static void order_depth_first(cmg_urdf_link *link, cmg_urdf_link **order) {
    for (int count = 0; link; count++) {
        order[count] = link;
        link->index = count;
        cmg_urdf_link *next = link->first_child;
        for (; !next && link; link = link->parent)
            next = link->next_sibling;
        link = next;
    }
}

static void order_breadth_first(cmg_urdf_link *root, cmg_urdf_link **order) {
    order[0] = root;
    for (int done = 0, count = 1; done < count; done++)
        for (cmg_urdf_link *child = order[done]->first_child; child; child = child->next_sibling)
            order[count++] = child;
}

/* A link that the root does not reach has a parent, as has each above it: they end in a loop. */
static bool check_reached(const cmg_urdf_links *links, cmg_error *error) {
    for (int i = 0; i < links->count; i++) {
        const cmg_urdf_link *link = &links->by_name[i];
        if (link->index >= 0)
            continue;
        for (int step = 0; step < links->count; step++)
            link = link->parent;
        return cmg_fail_element(
            error, link->joint,
            "it is part of a loop, in which the link %.80s hangs from itself; a "
            "URDF is a tree, so drop a joint",
            link->name);
    }
    return true;
}

bool cmg_urdf_links_read(const cmg_element *robot, cmg_urdf_links *links, cmg_error *error) {
    *links = (cmg_urdf_links){0};
    cmg_urdf_link *root;
    if (!allocate(robot, links, error) || !read_links(robot, links, error) ||
        !read_joints(robot, links, error) || !find_root(links, &root, error))
        return false;
    if (root) {
        links->ordered[CMG_FILE_ORDER][0] = root;
        order_depth_first(root, links->ordered[CMG_DEPTH_FIRST]);
        order_breadth_first(root, links->ordered[CMG_BREADTH_FIRST]);
    }
    return check_reached(links, error);
}
