/* What each type of shape is to the convex code. */
#include "core/convex/cores.h"
#include "core/convex/height_field.h"

cmg_hull *cmg_shape_hull(const cmg_shape *shape, cmg_error *error) {
    if (shape->hull)
        return cmg_hull_share(shape->hull);
    return shape->type == CMG_HEIGHT_FIELD
               ? cmg_field_hull(shape, error)
               : cmg_hull_new(shape->vertices, shape->vertex_count, error);
}

cmg_core cmg_shape_core(const cmg_shape *shape, const cmg_hull *hull) {
    const double *half = shape->half_extents;
    switch (shape->type) {
    case CMG_BOX:
        return (cmg_core){CMG_CORE_BOX, vec_from(half), NULL};
    case CMG_RECTANGLE:
        return (cmg_core){CMG_CORE_BOX, vec(half[0], half[1], 0), NULL};
    case CMG_CAPSULE:
        return (cmg_core){CMG_CORE_BOX, vec(0, 0, shape->half_length), NULL};
    case CMG_CYLINDER:
        return (cmg_core){CMG_CORE_CYLINDER, vec(shape->radius, shape->radius, shape->half_length),
                          NULL};
    case CMG_CONVEX:
        return (cmg_core){CMG_CORE_HULL, hull->half, hull};
    case CMG_ELLIPSOID:
        return (cmg_core){CMG_CORE_ELLIPSOID, vec_from(half), NULL};
    case CMG_HEIGHT_FIELD:
        return (cmg_core){CMG_CORE_BOX, hull->half, hull};
    default:
        return (cmg_core){CMG_CORE_BOX, vec(0, 0, 0), NULL};
    }
}

double cmg_core_radius(const cmg_shape *shape) {
    return shape->type == CMG_SPHERE || shape->type == CMG_CAPSULE ? shape->radius : 0;
}
