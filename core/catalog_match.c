/* Whether two episodes' catalogs can share a label file. */
#include <string.h>

#include "core/catalog.h"

/* A name is NULL past the end of its list. */
static bool same_name(const char *kind, const char *first, const char *other, cmg_error *error) {
    if (!other)
        return cmg_fail(error, "it lacks the first episode's %s \"%s\"", kind, first);
    if (!first)
        return cmg_fail(error, "it has the %s \"%s\", which the first episode lacks", kind, other);
    return strcmp(first, other) == 0 ||
           cmg_fail(error, "it has the %s \"%s\" where the first episode has \"%s\"", kind, other,
                    first);
}

static const char *body_name(const cmg_scene *scene, int body) {
    return body < scene->body_count ? scene->bodies[body].name : NULL;
}

static const char *shape_name(const cmg_scene *scene, int body, int index) {
    int shape = scene->first_shape[body] + index;
    return shape < scene->first_shape[body + 1] ? scene->shapes[shape].name : NULL;
}

static bool same_bodies(const cmg_scene *first, const cmg_scene *other, cmg_error *error) {
    for (int body = 0; body < first->body_count || body < other->body_count; body++)
        if (!same_name("body", body_name(first, body), body_name(other, body), error))
            return false;
    for (int body = 0; body < first->body_count; body++)
        for (int i = 0; shape_name(first, body, i) || shape_name(other, body, i); i++)
            if (!same_name("shape", shape_name(first, body, i), shape_name(other, body, i), error))
                return cmg_fail_at(error, "body \"%s\"", first->bodies[body].name);
    return true;
}

static bool same_names(const char *kind, const cmg_strings *first, const cmg_strings *other,
                       cmg_error *error) {
    for (size_t i = 0; i < first->count || i < other->count; i++)
        if (!same_name(kind, i < first->count ? first->items[i] : NULL,
                       i < other->count ? other->items[i] : NULL, error))
            return false;
    return true;
}

bool cmg_catalogs_match(const cmg_catalog *first, const cmg_catalog *other, cmg_error *error) {
    if (!same_bodies(first->scene, other->scene, error) ||
        !same_names("pair", &first->pair_names, &other->pair_names, error) ||
        !same_names("template", &first->template_names, &other->template_names, error))
        return false;
    for (int i = 0; i < first->pair_count; i++)
        if (first->pairs[i].shape_pair_count != other->pairs[i].shape_pair_count)
            return cmg_fail(error, "its pair \"%s\" has %d shape pairs, and the first episode's %d",
                            first->pair_names.items[i], other->pairs[i].shape_pair_count,
                            first->pairs[i].shape_pair_count);
    return true;
}
