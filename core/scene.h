/* What a scene holds. Every name is set, and every quaternion has unit length. */
#ifndef CMG_CORE_SCENE_H
#define CMG_CORE_SCENE_H

#include "core/formation.h"

typedef struct {
    int a, b;
} cmg_body_pair;

struct cmg_scene {
    cmg_body *bodies;
    int *first_shape; /* [body_count + 1]: a body's shapes lie together */
    cmg_shape *shapes;
    cmg_body_pair *pairs;
    int body_count, shape_count, pair_count;
    bool lists_pairs; /* even an empty list replaces the default pairs */
    double epsilon_on, epsilon_pen;
    cmg_formations name_keys; /* a set of hashes, to find a doubled name without a search */
    cmg_formations marks;     /* a set of the excluded and the joined pairs */
    size_t body_capacity, first_shape_capacity, shape_capacity, pair_capacity;
};

const char *cmg_shape_type_name(cmg_shape_type type);
cmg_scene *cmg_scene_copy(const cmg_scene *scene, cmg_error *error);
/* The body's index, or -1. */
int cmg_scene_find_body(const cmg_scene *scene, const char *name);
bool cmg_scene_find_pair(const cmg_scene *scene, const char *body_a, const char *body_b,
                         cmg_body_pair *pair, cmg_error *error);
bool cmg_scene_add_pair_of(cmg_scene *scene, int a, int b, cmg_error *error);
/* Copies the names, either of which may be NULL. */
bool cmg_scene_set_roles(cmg_scene *scene, int body, const char *hand, const char *object,
                         cmg_error *error);

/* Takes two bodies out of the pairs of a scene that lists none, as MuJoCo's <exclude> does. */
bool cmg_scene_exclude(cmg_scene *scene, int body_a, int body_b, cmg_error *error);
/* Lets two shapes that collide meet whatever the masks, welds and exclusions say, as MuJoCo's
 * <pair> does. Where only this pairs their bodies, no other shapes of those meet. */
bool cmg_scene_join_shapes(cmg_scene *scene, int shape_a, int shape_b, cmg_error *error);

typedef enum { CMG_EXCLUDED_BODIES, CMG_JOINED_BODIES, CMG_JOINED_SHAPES } cmg_mark;

bool cmg_scene_has_mark(const cmg_scene *scene, cmg_mark mark, int a, int b);

static inline bool cmg_groups_interact(int32_t a, int32_t b) {
    if (a == 0 || b == 0)
        return false;
    return a > 0 && b > 0 ? a == b : a != b;
}

/* Planes and height fields never meet their like. */
static inline bool cmg_is_ground(const cmg_shape *shape) {
    return shape->type == CMG_PLANE || shape->type == CMG_HEIGHT_FIELD;
}

/* The filter: flags, worlds, groups and MuJoCo's masks. */
static inline bool cmg_shapes_may_meet(const cmg_shape *a, const cmg_shape *b) {
    return a->collide && b->collide && (a->world == b->world || a->world < 0 || b->world < 0) &&
           cmg_groups_interact(a->group, b->group) &&
           ((a->contype & b->conaffinity) || (b->contype & a->conaffinity)) &&
           !(cmg_is_ground(a) && cmg_is_ground(b));
}

#endif
