/* Which bodies are pairs, and which of their shapes meet, as a rule that lists no more than the
 * scene and the options do. */
#ifndef CMG_CORE_PAIRS_H
#define CMG_CORE_PAIRS_H

#include "core/scene.h"

/* Which shapes of two bodies meet. */
typedef enum {
    CMG_UNPAIRED,
    CMG_BY_FILTER,   /* those that the filter allows, and those that are joined */
    CMG_JOINED_ONLY, /* those that are joined */
    CMG_ALL_SHAPES   /* two exact names asked for bodies whose masks keep them apart */
} cmg_pairing;

typedef struct {
    const cmg_scene *scene;
    int keep_count, glob_count; /* the globs that choose pairs come before those that drop them */
    uint8_t *matches;           /* [bodies, glob_count]: how each side of a glob matches a body */
    bool lists_pairs;
    cmg_formations listed; /* each listed pair as a << 32 | b, in the order of the list */
} cmg_pair_rule;

/* Fails if a listed pair is forbidden or doubled, and unless `among_others` if there are no pairs
 * or a glob chooses none. The scene must outlive the rule, which needs freeing even after a
 * failure. */
bool cmg_pair_rule_init(cmg_pair_rule *rule, const cmg_scene *scene, const cmg_options *options,
                        cmg_error *error);
void cmg_pair_rule_free(cmg_pair_rule *rule);

/* Among the listed pairs, or -1. */
int32_t cmg_place_in_list(const cmg_pair_rule *rule, cmg_body_pair pair);
/* False only for a body that is in no pair. */
bool cmg_may_be_paired(const cmg_pair_rule *rule, int body);
/* Takes two bodies either way round, and leaves them as a dense catalog has them. It may still be
 * that none of their shapes meet. */
cmg_pairing cmg_find_pairing(const cmg_pair_rule *rule, cmg_body_pair *pair);

static inline bool cmg_shapes_are_paired(const cmg_scene *scene, cmg_pairing pairing, int a,
                                         int b) {
    const cmg_shape *x = &scene->shapes[a], *y = &scene->shapes[b];
    if (pairing == CMG_BY_FILTER && cmg_shapes_may_meet(x, y))
        return true;
    return x->collide && y->collide && !(cmg_is_ground(x) && cmg_is_ground(y)) &&
           (pairing == CMG_ALL_SHAPES || cmg_scene_has_mark(scene, CMG_JOINED_SHAPES, a, b));
}

/* Zeroed, it stands before the first pair. */
typedef struct {
    cmg_body_pair pair;
    cmg_pairing pairing;
    int outer, inner;
} cmg_pair_walk;

/* Steps through the pairs of which some shapes meet, in the order of a dense catalog. */
bool cmg_next_pair(const cmg_pair_rule *rule, cmg_pair_walk *walk);

#endif
