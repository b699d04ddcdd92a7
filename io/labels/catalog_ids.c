#include "io/labels/catalog_ids.h"

#include <stdlib.h>
#include <string.h>

bool cmg_catalog_ids_start(cmg_catalog_ids *ids, const cmg_catalog *catalog, int32_t scene,
                           cmg_block *block, cmg_error *error) {
    bool holds = block->rows.rows > 0 && ids->names == &block->names && ids->scene == scene;
    ids->catalog = catalog;
    if (holds)
        return true;
    size_t count = (size_t)catalog->scene->body_count + (size_t)catalog->scene->shape_count +
                   catalog->features.count;
    if (!cmg_reserve(&ids->known, &ids->capacity, count, sizeof *ids->known, error))
        return false;
    memset(ids->known, -1, count * sizeof *ids->known);
    memset(ids->recent, -1, sizeof ids->recent);
    ids->names = &block->names;
    ids->scene = scene;
    return true;
}

void cmg_catalog_ids_free(cmg_catalog_ids *ids) {
    free(ids->known);
}

int32_t cmg_body_id(cmg_catalog_ids *ids, int body, cmg_error *error) {
    const cmg_body *item = &ids->catalog->scene->bodies[body];
    if (ids->known[body] < 0)
        ids->known[body] =
            cmg_names_add_body(ids->names, item->name, item->hand, item->object, error);
    return ids->known[body];
}

int32_t cmg_shape_id(cmg_catalog_ids *ids, int shape, cmg_error *error) {
    const cmg_scene *scene = ids->catalog->scene;
    int32_t *id = &ids->known[scene->body_count + shape];
    if (*id < 0) {
        int32_t body = cmg_body_id(ids, ids->catalog->shapes[shape].body, error);
        int32_t key[] = {body, cmg_names_add_word(ids->names, scene->shapes[shape].name, error)};
        *id = cmg_names_add(ids->names, CMG_KIND_SHAPE, key, 2, error);
    }
    return *id;
}

int32_t cmg_pair_id(cmg_catalog_ids *ids, int a, int b, cmg_error *error) {
    size_t at = cmg_mix((uint64_t)a << 32 | (uint64_t)b) % CMG_RECENT_PAIRS;
    if (ids->recent[at].a == a && ids->recent[at].b == b)
        return ids->recent[at].id;
    int32_t key[2] = {cmg_body_id(ids, a, error)};
    key[1] = cmg_body_id(ids, b, error);
    ids->recent[at].a = a;
    ids->recent[at].b = b;
    ids->recent[at].id = cmg_names_add(ids->names, CMG_KIND_PAIR, key, 2, error);
    return ids->recent[at].id;
}

static int32_t feature_word(cmg_catalog_ids *ids, int feature, cmg_error *error) {
    const cmg_scene *scene = ids->catalog->scene;
    int32_t *id = &ids->known[scene->body_count + scene->shape_count + feature];
    if (*id < 0)
        *id = cmg_names_add_word(ids->names, ids->catalog->features.items[feature], error);
    return *id;
}

int32_t cmg_template_id(cmg_catalog_ids *ids, const cmg_near_template *item, cmg_error *error) {
    int32_t key[3] = {cmg_pair_id(ids, item->a, item->b, error)};
    key[1] = feature_word(ids, item->feature_a, error);
    key[2] = feature_word(ids, item->feature_b, error);
    return cmg_names_add(ids->names, CMG_KIND_TEMPLATE, key, 3, error);
}
