/* A URDF's links, checked to form one tree, and the orders in which its joints may be recorded. */
#ifndef CMG_IO_SCENE_URDF_LINKS_H
#define CMG_IO_SCENE_URDF_LINKS_H

#include "io/scene/urdf/joint_order.h"
#include "io/scene/urdf/values.h"

enum { CMG_MAX_URDF_LINKS = 2 * CMG_MAX_BODIES };

typedef struct cmg_urdf_link {
    const char *name;
    const cmg_element *element;
    const cmg_element *joint; /* to its parent; NULL for the root */
    struct cmg_urdf_link *parent, *first_child, *last_child, *next_sibling;
    int index; /* depth first */
} cmg_urdf_link;

typedef struct {
    cmg_urdf_link *by_name;
    cmg_urdf_link **ordered[CMG_JOINT_ORDERS]; /* each starts with the root */
    int count;
} cmg_urdf_links;

/* `robot` is the document's root. Free the result on failure too. */
bool cmg_urdf_links_read(const cmg_element *robot, cmg_urdf_links *links, cmg_error *error);
void cmg_urdf_links_free(cmg_urdf_links *links);

/* NULL if there is none of that name. */
cmg_urdf_link *cmg_urdf_find_link(const cmg_urdf_links *links, const char *name);

#endif
