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
    cmg_formations shape_keys; /* a set of hashes, to find a doubled name without a search */
    size_t body_capacity, first_shape_capacity, shape_capacity, pair_capacity;
};

const char *cmg_shape_type_name(cmg_shape_type type);
cmg_scene *cmg_scene_copy(const cmg_scene *scene, cmg_error *error);
/* The body's index, or -1. */
int cmg_scene_find_body(const cmg_scene *scene, const char *name);
bool cmg_scene_add_pair_of(cmg_scene *scene, int a, int b, cmg_error *error);

static inline bool cmg_groups_interact(int32_t a, int32_t b) {
    if (a == 0 || b == 0)
        return false;
    return a > 0 && b > 0 ? a == b : a != b;
}

/* The filter: flags, worlds, groups and MuJoCo's masks. Two planes never meet. */
bool cmg_shapes_may_meet(const cmg_shape *a, const cmg_shape *b);
/* Whether some shape of one body may meet some shape of the other. */
bool cmg_bodies_may_meet(const cmg_scene *scene, int a, int b);

#endif
