/* Makes a catalog from a scene: its pairs, templates and the kernels' plan. */
#include "core/catalog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/convex/convex.h"
#include "core/kernels/plan.h"

cmg_options cmg_default_options(void) {
    return (cmg_options){
        .epsilon_on = NAN, .epsilon_pen = NAN, .max_gap = INFINITY, .min_contact_length = 0.01};
}

float cmg_round_up(double value) {
    float nearest = (float)value;
    return nearest < value ? nextafterf(nearest, INFINITY) : nearest;
}

static bool take_settings(cmg_catalog *catalog, const cmg_options *options, cmg_error *error) {
    double on = isnan(options->epsilon_on) ? catalog->scene->epsilon_on : options->epsilon_on;
    double pen = isnan(options->epsilon_pen) ? catalog->scene->epsilon_pen : options->epsilon_pen;
    if (!(on >= 0 && isfinite(on)))
        return cmg_fail(error, "epsilon_on is %g; give a distance in metres, 0 or more", on);
    if (!(pen >= 0))
        return cmg_fail(error, "epsilon_pen is %g; give a depth in metres, 0 or more", pen);
    if (!(options->max_gap >= on))
        return cmg_fail(error,
                        "max_gap %g is below epsilon_on, which would put far pairs in the band; "
                        "give %g or more",
                        options->max_gap, on);
    if (!(options->min_contact_length > 0 && isfinite(options->min_contact_length)))
        return cmg_fail(error, "min_contact_length is %g; give a positive length in metres",
                        options->min_contact_length);
    catalog->isa = options->isa == CMG_ISA_BEST ? cmg_best_isa() : options->isa;
    if (!cmg_isa_available(catalog->isa))
        return cmg_fail(error,
                        "this processor cannot run the instruction set %s; choose none, to get %s",
                        cmg_isa_name(catalog->isa), cmg_isa_name(cmg_best_isa()));
    catalog->epsilon_on = on;
    catalog->epsilon_pen = pen;
    double max_gap = catalog->sparse && isinf(options->max_gap) ? fmax(CMG_SPARSE_MAX_GAP, on)
                                                                : options->max_gap;
    catalog->max_gap = cmg_round_up(options->band_only ? on : max_gap);
    catalog->min_contact_length = options->min_contact_length;
    return true;
}

static bool check_distinct(const cmg_strings *names, const char *kind, cmg_error *error) {
    char **sorted = cmg_allocate(names->count, sizeof *sorted, error);
    if (!sorted)
        return false;
    memcpy(sorted, names->items, names->count * sizeof *sorted);
    qsort(sorted, names->count, sizeof *sorted, cmg_compare_names);
    bool ok = true;
    for (size_t i = 1; ok && i < names->count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            ok = cmg_fail(error, "two %s would both be named \"%s\"; rename a body or a shape",
                          kind, sorted[i]);
    free(sorted);
    return ok;
}

static bool is_one_box(const cmg_scene *scene, int body) {
    int shapes = 0, boxes = 0;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        shapes += scene->shapes[i].collide;
        boxes += scene->shapes[i].collide && scene->shapes[i].type == CMG_BOX;
    }
    return shapes == 1 && boxes == 1;
}

static bool is_boundary(const cmg_scene *scene, int body) {
    cmg_features level = scene->bodies[body].features;
    return level == CMG_FEATURES_BOUNDARY ||
           (level == CMG_FEATURES_AUTO && !is_one_box(scene, body));
}

/* In a body that is not one boundary. */
static bool is_split(const cmg_body *body, const cmg_shape *shape) {
    return shape->type == CMG_BOX && body->features != CMG_FEATURES_SHAPES;
}

static int64_t count_features(const cmg_scene *scene, int body) {
    if (is_boundary(scene, body))
        return 1;
    int64_t count = 0;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++)
        if (scene->shapes[i].collide)
            count += is_split(&scene->bodies[body], &scene->shapes[i]) ? CMG_FACE_COUNT : 1;
    return count;
}

static int64_t count_templates(const cmg_pair_rule *rule, int64_t bound) {
    int64_t count = 0;
    cmg_pair_walk walk = {0};
    while (count <= bound && cmg_next_pair(rule, &walk))
        count +=
            count_features(rule->scene, walk.pair.a) * count_features(rule->scene, walk.pair.b);
    return count;
}

int64_t cmg_count_templates(const cmg_scene *scene, const cmg_options *options, int64_t bound,
                            cmg_error *error) {
    cmg_pair_rule rule;
    int64_t count =
        cmg_pair_rule_init(&rule, scene, options, error) ? count_templates(&rule, bound) : -1;
    cmg_pair_rule_free(&rule);
    return count;
}

static bool add_faces(cmg_strings *features, const char *shape, cmg_error *error) {
    static const char *const faces[CMG_FACE_COUNT] = {"xp", "xn", "yp", "yn", "zp", "zn"};
    for (int i = 0; i < CMG_FACE_COUNT; i++)
        if (!cmg_strings_add(features, error, "%s%s%s", shape, *shape ? "." : "", faces[i]))
            return false;
    return true;
}

static bool add_features(cmg_catalog *catalog, int body, cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    bool boundary = is_boundary(scene, body);
    bool bare_faces = scene->bodies[body].features == CMG_FEATURES_AUTO;
    cmg_strings *features = &catalog->features;
    size_t first = features->count;
    bool ok = !boundary || cmg_strings_add(features, error, "boundary");
    for (int i = scene->first_shape[body]; ok && i < scene->first_shape[body + 1]; i++) {
        const cmg_shape *shape = &scene->shapes[i];
        cmg_catalog_shape *entry = &catalog->shapes[i];
        entry->feature = !shape->collide ? -1 : boundary ? 0 : (int)(features->count - first);
        if (boundary || !shape->collide)
            continue;
        entry->split = is_split(&scene->bodies[body], shape);
        ok = entry->split ? add_faces(features, bare_faces ? "" : shape->name, error)
                          : cmg_strings_copy(features, shape->name, error);
    }
    catalog->bodies[body].first_feature = (int)first;
    catalog->bodies[body].feature_count = (int)(features->count - first);
    return ok;
}

static bool add_shape(cmg_catalog *catalog, int body, int index, cmg_error *error) {
    const cmg_shape *shape = &catalog->scene->shapes[index];
    cmg_catalog_shape *entry = &catalog->shapes[index];
    entry->body = body;
    entry->cutoff = cmg_round_up(shape->has_cutoff ? shape->cutoff : catalog->epsilon_on / 2);
    if (shape->type != CMG_CONVEX && shape->type != CMG_HEIGHT_FIELD)
        return true;
    entry->hull = cmg_shape_hull(shape, error);
    return entry->hull != NULL;
}

static bool rank_bodies(cmg_catalog *catalog, cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    struct {
        const char *name;
        int body;
    } *sorted = cmg_allocate((size_t)scene->body_count, sizeof *sorted, error);
    if (!sorted)
        return false;
    for (int i = 0; i < scene->body_count; i++) {
        sorted[i].name = scene->bodies[i].name;
        sorted[i].body = i;
    }
    qsort(sorted, (size_t)scene->body_count, sizeof *sorted, cmg_compare_names);
    for (int i = 0; i < scene->body_count; i++)
        catalog->bodies[sorted[i].body].rank = i;
    free(sorted);
    return true;
}

static bool add_bodies(cmg_catalog *catalog, cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    catalog->bodies = cmg_allocate((size_t)scene->body_count, sizeof *catalog->bodies, error);
    catalog->shapes = cmg_allocate((size_t)scene->shape_count, sizeof *catalog->shapes, error);
    bool ok = catalog->bodies && catalog->shapes;
    for (int body = 0, moving = 0; ok && body < scene->body_count; body++) {
        catalog->bodies[body].column = scene->bodies[body].fixed ? -1 : 7 * moving++;
        ok = add_features(catalog, body, error);
        for (int i = scene->first_shape[body]; ok && i < scene->first_shape[body + 1]; i++)
            ok = add_shape(catalog, body, i, error);
    }
    return ok && rank_bodies(catalog, error);
}

static bool add_shape_pairs(cmg_catalog *catalog, cmg_catalog_pair *pair, cmg_pairing pairing,
                            size_t *capacity, cmg_error *error) {
    const cmg_scene *scene = catalog->scene;
    pair->first_shape_pair = catalog->shape_pair_count;
    for (int a = scene->first_shape[pair->a]; a < scene->first_shape[pair->a + 1]; a++) {
        for (int b = scene->first_shape[pair->b]; b < scene->first_shape[pair->b + 1]; b++) {
            if (!cmg_shapes_are_paired(scene, pairing, a, b))
                continue;
            if (catalog->shape_pair_count == CMG_MAX_SHAPE_PAIRS)
                return cmg_fail(error,
                                "dense storage takes at most %d shape pairs; choose sparse "
                                "storage, or fewer body pairs",
                                CMG_MAX_SHAPE_PAIRS);
            if (!cmg_reserve(&catalog->shape_pairs, capacity, (size_t)catalog->shape_pair_count + 1,
                             sizeof *catalog->shape_pairs, error))
                return false;
            catalog->shape_pairs[catalog->shape_pair_count++] = (cmg_shape_pair){a, b};
        }
    }
    pair->shape_pair_count = catalog->shape_pair_count - pair->first_shape_pair;
    return true;
}

static bool add_pairs(cmg_catalog *catalog, cmg_error *error) {
    if (count_templates(&catalog->rule, CMG_MAX_TEMPLATES) > CMG_MAX_TEMPLATES)
        return cmg_fail(error,
                        "dense storage takes at most %d templates; choose sparse storage or "
                        "fewer pairs, or give bodies \"features\": \"boundary\"",
                        CMG_MAX_TEMPLATES);
    size_t capacity = 0, shape_capacity = 0;
    for (cmg_pair_walk walk = {0}; cmg_next_pair(&catalog->rule, &walk);) {
        if (!cmg_reserve(&catalog->pairs, &capacity, (size_t)catalog->pair_count + 1,
                         sizeof *catalog->pairs, error))
            return false;
        int a = walk.pair.a, b = walk.pair.b;
        int count = catalog->bodies[a].feature_count * catalog->bodies[b].feature_count;
        cmg_catalog_pair *pair = &catalog->pairs[catalog->pair_count++];
        *pair = (cmg_catalog_pair){a, b, .first_template = catalog->template_count,
                                   .template_count = count};
        catalog->template_count += count;
        if (!add_shape_pairs(catalog, pair, walk.pairing, &shape_capacity, error))
            return false;
    }
    return true;
}

const char *cmg_template_feature(const cmg_catalog *catalog, int pair, int id, int side) {
    const cmg_catalog_body *a = &catalog->bodies[catalog->pairs[pair].a];
    const cmg_catalog_body *b = &catalog->bodies[catalog->pairs[pair].b];
    int within = id - catalog->pairs[pair].first_template;
    return catalog->features.items[side == 0 ? a->first_feature + within / b->feature_count
                                             : b->first_feature + within % b->feature_count];
}

static bool add_names(cmg_catalog *catalog, cmg_error *error) {
    bool ok = true;
    for (int i = 0; ok && i < catalog->pair_count; i++) {
        const cmg_catalog_pair *pair = &catalog->pairs[i];
        const char *a = catalog->scene->bodies[pair->a].name;
        const char *b = catalog->scene->bodies[pair->b].name;
        ok = cmg_strings_add(&catalog->pair_names, error, "%s-%s", a, b);
        int end = pair->first_template + pair->template_count;
        for (int id = pair->first_template; ok && id < end; id++)
            ok = cmg_strings_add(&catalog->template_names, error, "%s:%s-%s:%s", a,
                                 cmg_template_feature(catalog, i, id, 0), b,
                                 cmg_template_feature(catalog, i, id, 1));
    }
    return ok && check_distinct(&catalog->pair_names, "body pairs", error) &&
           check_distinct(&catalog->template_names, "templates", error);
}

static bool fill_catalog(cmg_catalog *catalog, const cmg_options *options, cmg_error *error) {
    if (!cmg_pair_rule_init(&catalog->rule, catalog->scene, options, error))
        return false;
    catalog->sparse =
        options->storage == CMG_SPARSE ||
        (options->storage == CMG_STORAGE_AUTO &&
         count_templates(&catalog->rule, CMG_AUTO_DENSE_TEMPLATES) > CMG_AUTO_DENSE_TEMPLATES);
    return take_settings(catalog, options, error) && add_bodies(catalog, error) &&
           (catalog->sparse || (add_pairs(catalog, error) && add_names(catalog, error)));
}

cmg_catalog *cmg_catalog_new(const cmg_scene *scene, const cmg_options *options, cmg_error *error) {
    cmg_catalog *catalog = cmg_allocate(1, sizeof *catalog, error);
    if (!catalog)
        return NULL;
    catalog->scene = cmg_scene_copy(scene, error);
    if (catalog->scene && fill_catalog(catalog, options, error))
        catalog->plan = cmg_tile_plan_new(catalog, error);
    if (catalog->plan)
        return catalog;
    cmg_catalog_free(catalog);
    return NULL;
}

void cmg_catalog_free(cmg_catalog *catalog) {
    if (!catalog)
        return;
    if (catalog->plan)
        cmg_tile_plan_free(catalog->plan);
    for (int i = 0; catalog->scene && catalog->shapes && i < catalog->scene->shape_count; i++)
        if (catalog->shapes[i].hull)
            cmg_hull_free(catalog->shapes[i].hull);
    cmg_strings_free(&catalog->features);
    cmg_strings_free(&catalog->pair_names);
    cmg_strings_free(&catalog->template_names);
    free(catalog->bodies);
    free(catalog->shapes);
    free(catalog->pairs);
    free(catalog->shape_pairs);
    cmg_pair_rule_free(&catalog->rule);
    cmg_scene_free(catalog->scene);
    free(catalog);
}
