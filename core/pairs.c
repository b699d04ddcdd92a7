#include "core/pairs.h"

#include <stdlib.h>

#include "core/pair_glob.h"
#include "core/text.h"

/* The bits of an entry of cmg_pair_rule.matches for a glob's first side. The next bit of each is
 * for its second side. */
enum { MATCHES = 1, NAMES = 4 };

static uint8_t *matches_of(const cmg_pair_rule *rule, int body) {
    return rule->matches + (size_t)body * (size_t)rule->glob_count;
}

/* MATCHES and NAMES, where they hold for both bodies under one of the globs `first` up to `end`. */
static unsigned match_pair(const cmg_pair_rule *rule, cmg_body_pair pair, int first, int end) {
    const uint8_t *a = matches_of(rule, pair.a), *b = matches_of(rule, pair.b);
    unsigned found = 0;
    for (int i = first; i < end; i++)
        found |= (unsigned)((a[i] & b[i] >> 1) | (b[i] & a[i] >> 1));
    return found & (MATCHES | NAMES);
}

bool cmg_may_be_paired(const cmg_pair_rule *rule, int body) {
    for (int i = 0; i < rule->keep_count; i++)
        if (matches_of(rule, body)[i])
            return true;
    return rule->keep_count == 0;
}

static uint64_t pair_key(int a, int b) {
    return (uint64_t)a << 32 | (uint64_t)b;
}

int32_t cmg_place_in_list(const cmg_pair_rule *rule, cmg_body_pair pair) {
    return cmg_formations_find(&rule->listed, &(uint64_t){pair_key(pair.a, pair.b)});
}

static bool is_listed(const cmg_pair_rule *rule, int a, int b) {
    return cmg_place_in_list(rule, (cmg_body_pair){a, b}) >= 0;
}

static bool some_shapes_meet(const cmg_scene *scene, cmg_pairing pairing, cmg_body_pair pair) {
    if (pairing == CMG_UNPAIRED)
        return false;
    for (int i = scene->first_shape[pair.a]; i < scene->first_shape[pair.a + 1]; i++)
        for (int j = scene->first_shape[pair.b]; j < scene->first_shape[pair.b + 1]; j++)
            if (cmg_shapes_are_paired(scene, pairing, i, j))
                return true;
    return false;
}

static bool are_welded_or_jointed(const cmg_body *a, const cmg_body *b) {
    return a->weld && b->weld &&
           (a->weld == b->weld || a->weld == b->parent_weld || b->weld == a->parent_weld);
}

/* A glob may ask for two fixed bodies, which are no pair by default. */
static cmg_pairing own_pairing(const cmg_scene *scene, cmg_body_pair pair, bool by_glob) {
    const cmg_body *a = &scene->bodies[pair.a], *b = &scene->bodies[pair.b];
    if ((by_glob || !a->fixed || !b->fixed) && !are_welded_or_jointed(a, b) &&
        !cmg_scene_has_mark(scene, CMG_EXCLUDED_BODIES, pair.a, pair.b))
        return CMG_BY_FILTER;
    return cmg_scene_has_mark(scene, CMG_JOINED_BODIES, pair.a, pair.b) ? CMG_JOINED_ONLY
                                                                        : CMG_UNPAIRED;
}

/* Of two bodies that were asked for by name. Only a model's masks give way to that. */
static cmg_pairing named_pairing(const cmg_scene *scene, cmg_body_pair pair) {
    bool of_a_model = scene->bodies[pair.a].weld && scene->bodies[pair.b].weld;
    return of_a_model && !some_shapes_meet(scene, CMG_BY_FILTER, pair) ? CMG_ALL_SHAPES
                                                                       : CMG_BY_FILTER;
}

static cmg_pairing chosen_pairing(const cmg_scene *scene, cmg_body_pair pair, unsigned match) {
    if (!match)
        return CMG_UNPAIRED;
    cmg_pairing pairing = own_pairing(scene, pair, true);
    return (match & NAMES) && !some_shapes_meet(scene, pairing, pair) ? named_pairing(scene, pair)
                                                                      : pairing;
}

cmg_pairing cmg_find_pairing(const cmg_pair_rule *rule, cmg_body_pair *pair) {
    if (rule->lists_pairs ? !is_listed(rule, pair->a, pair->b) : pair->a > pair->b)
        *pair = (cmg_body_pair){pair->b, pair->a};
    if (match_pair(rule, *pair, rule->keep_count, rule->glob_count))
        return CMG_UNPAIRED;
    if (rule->lists_pairs)
        return is_listed(rule, pair->a, pair->b) ? named_pairing(rule->scene, *pair) : CMG_UNPAIRED;
    if (rule->keep_count == 0)
        return own_pairing(rule->scene, *pair, false);
    return chosen_pairing(rule->scene, *pair, match_pair(rule, *pair, 0, rule->keep_count));
}

static bool next_two_bodies(const cmg_pair_rule *rule, cmg_pair_walk *walk) {
    if (rule->lists_pairs) {
        if (walk->outer == rule->listed.count)
            return false;
        uint64_t key = *cmg_formation_key(&rule->listed, walk->outer++);
        walk->pair = (cmg_body_pair){(int)(key >> 32), (int)(key & UINT32_MAX)};
        return true;
    }
    int count = rule->scene->body_count;
    for (walk->inner++; walk->outer < count; walk->inner = ++walk->outer + 1) {
        if (walk->inner < count && cmg_may_be_paired(rule, walk->outer)) {
            walk->pair = (cmg_body_pair){walk->outer, walk->inner};
            return true;
        }
    }
    return false;
}

bool cmg_next_pair(const cmg_pair_rule *rule, cmg_pair_walk *walk) {
    while (next_two_bodies(rule, walk)) {
        walk->pairing = cmg_find_pairing(rule, &walk->pair);
        if (some_shapes_meet(rule->scene, walk->pairing, walk->pair))
            return true;
    }
    return false;
}

static bool match_bodies(cmg_pair_rule *rule, int index, const char *text, cmg_error *error) {
    cmg_pair_glob glob;
    if (!cmg_pair_glob_parse(text, &glob, error))
        return false;
    for (int body = 0; body < rule->scene->body_count; body++) {
        const char *name = rule->scene->bodies[body].name;
        for (int side = 0; side < 2; side++)
            if (cmg_glob_matches(glob.sides[side], name))
                matches_of(rule, body)[index] |=
                    (uint8_t)((MATCHES | (cmg_glob_names(glob.sides[side], name) ? NAMES : 0))
                              << side);
    }
    cmg_pair_glob_free(&glob);
    return true;
}

static bool chooses_some(const cmg_pair_rule *rule, int index) {
    const cmg_scene *scene = rule->scene;
    for (int a = 0; a < scene->body_count; a++) {
        for (int b = a + 1; matches_of(rule, a)[index] && b < scene->body_count; b++) {
            cmg_body_pair pair = {a, b};
            unsigned match = match_pair(rule, pair, index, index + 1);
            if (some_shapes_meet(scene, chosen_pairing(scene, pair, match), pair))
                return true;
        }
    }
    return false;
}

static bool fail_no_match(const cmg_scene *scene, const char *globs, cmg_error *error) {
    enum { SHOWN = 40 };
    cmg_bytes names = {0};
    bool ok = cmg_bytes_add(&names, "", 0, error);
    for (int i = 0; ok && i < scene->body_count && i < SHOWN; i++)
        ok = cmg_bytes_print(&names, error, "%s%s", i ? ", " : "", scene->bodies[i].name);
    if (ok)
        cmg_fail(error, "the pair %s matches no two bodies that may touch; the bodies are %s%s",
                 globs, names.data, scene->body_count > SHOWN ? " and more" : "");
    cmg_bytes_free(&names);
    return false;
}

static bool may_be_idle(const cmg_options *options) {
    return options->among_others && options->storage == CMG_SPARSE;
}

static bool take_globs(cmg_pair_rule *rule, const cmg_options *options, cmg_error *error) {
    for (int i = 0; i < rule->keep_count; i++) {
        if (!match_bodies(rule, i, options->pair_globs[i], error))
            return false;
        if (!may_be_idle(options) && !chooses_some(rule, i))
            return fail_no_match(rule->scene, options->pair_globs[i], error);
    }
    for (int i = rule->keep_count; i < rule->glob_count; i++)
        if (!match_bodies(rule, i, options->no_pair_globs[i - rule->keep_count], error))
            return false;
    return true;
}

static bool list_pair(cmg_pair_rule *rule, cmg_body_pair pair, cmg_error *error) {
    const cmg_scene *scene = rule->scene;
    const char *a = scene->bodies[pair.a].name, *b = scene->bodies[pair.b].name;
    if (pair.a == pair.b || !some_shapes_meet(scene, named_pairing(scene, pair), pair))
        return cmg_fail(error,
                        "pairs[%d]: \"%s\" and \"%s\" can never touch, as they are two planes "
                        "or their collide flags, groups or worlds forbid it; drop the pair or "
                        "change those",
                        rule->listed.count, a, b);
    if (is_listed(rule, pair.a, pair.b) || is_listed(rule, pair.b, pair.a))
        return cmg_fail(error, "pairs[%d]: \"%s\" and \"%s\" are listed twice; drop one",
                        rule->listed.count, a, b);
    return cmg_formations_add(&rule->listed, &(uint64_t){pair_key(pair.a, pair.b)}, 1, error) >= 0;
}

static bool take_list(cmg_pair_rule *rule, const cmg_options *options, cmg_error *error) {
    const cmg_scene *scene = rule->scene;
    bool ok = cmg_formations_init(&rule->listed, 64, error);
    for (int i = 0; ok && i < options->exact_pair_count; i++) {
        const char *const *names = options->exact_pairs + 2 * (size_t)i;
        cmg_body_pair pair;
        ok = cmg_scene_find_pair(scene, names[0], names[1], &pair, error) &&
             list_pair(rule, pair, error);
    }
    for (int i = 0; ok && options->exact_pair_count == 0 && i < scene->pair_count; i++)
        ok = list_pair(rule, scene->pairs[i], error);
    return ok;
}

bool cmg_pair_rule_init(cmg_pair_rule *rule, const cmg_scene *scene, const cmg_options *options,
                        cmg_error *error) {
    *rule = (cmg_pair_rule){.scene = scene, .lists_pairs = true};
    if (options->exact_pair_count == 0) {
        rule->keep_count = options->pair_glob_count;
        rule->glob_count = rule->keep_count + options->no_pair_glob_count;
        rule->lists_pairs = scene->lists_pairs && rule->keep_count == 0;
    }
    rule->matches = cmg_allocate((size_t)scene->body_count * (size_t)rule->glob_count, 1, error);
    if (!rule->matches || !take_globs(rule, options, error) ||
        (rule->lists_pairs && !take_list(rule, options, error)))
        return false;
    if (may_be_idle(options) || cmg_next_pair(rule, &(cmg_pair_walk){0}))
        return true;
    if (rule->glob_count > rule->keep_count)
        return cmg_fail(error, "no body pairs are left to label; take fewer out");
    return cmg_fail(error, "there are no body pairs to label; the scene needs two bodies that may "
                           "touch, one of them moving, or ask for a pair by its two names");
}

void cmg_pair_rule_free(cmg_pair_rule *rule) {
    free(rule->matches);
    cmg_formations_free(&rule->listed);
    *rule = (cmg_pair_rule){0};
}
