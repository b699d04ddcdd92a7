/* The body pairs that MuJoCo's filter allows, less those within one kinematic tree. */
#include <stdlib.h>

#include "io/scene/mjcf/model.h"

enum { EXCLUDED = 1, EXPLICIT = 2 };

/* Whether both geoms of an explicit pair are shapes, and their masks keep them apart. */
static bool needs_bit(const cmg_model *model, int pair, int shapes[2]) {
    shapes[0] = model->geom_shape[model->compiled->pair_geom1[pair]];
    shapes[1] = model->geom_shape[model->compiled->pair_geom2[pair]];
    if (shapes[0] < 0 || shapes[1] < 0)
        return false;
    const cmg_shape *a = &model->scene->shapes[shapes[0]], *b = &model->scene->shapes[shapes[1]];
    return !(a->contype & b->conaffinity) && !(b->contype & a->conaffinity);
}

/* A bit that no contype has, or no conaffinity, joins nothing. It is cleared and so made free. */
static uint32_t free_bits(cmg_scene *scene) {
    uint32_t types = 0, affinities = 0;
    for (int i = 0; i < scene->shape_count; i++) {
        types |= scene->shapes[i].contype;
        affinities |= scene->shapes[i].conaffinity;
    }
    for (int i = 0; i < scene->shape_count; i++) {
        scene->shapes[i].contype &= types & affinities;
        scene->shapes[i].conaffinity &= types & affinities;
    }
    return ~(types & affinities);
}

/* The shape in the most pairs that still need a bit, or -1. */
static int busiest_shape(const cmg_model *model, int *counts) {
    int busiest = -1, shapes[2];
    for (int i = 0; i < model->scene->shape_count; i++)
        counts[i] = 0;
    for (int pair = 0; pair < model->compiled->npair; pair++) {
        for (int side = 0; side < 2 && needs_bit(model, pair, shapes); side++) {
            counts[shapes[side]]++;
            if (busiest < 0 || counts[shapes[side]] > counts[busiest])
                busiest = shapes[side];
        }
    }
    return busiest;
}

/* One bit joins one shape to all its partners, and nothing else. */
static bool widen_masks(cmg_model *model, cmg_error *error) {
    cmg_scene *scene = model->scene;
    int *counts = cmg_allocate((size_t)scene->shape_count, sizeof *counts, error);
    if (!counts)
        return false;
    uint32_t unused = free_bits(scene);
    int centre, shapes[2];
    while ((centre = busiest_shape(model, counts)) >= 0 && unused) {
        uint32_t bit = unused & -unused;
        unused -= bit;
        scene->shapes[centre].contype |= bit;
        for (int pair = 0; pair < model->compiled->npair; pair++)
            if (needs_bit(model, pair, shapes) && (shapes[0] == centre || shapes[1] == centre))
                scene->shapes[shapes[shapes[0] == centre]].conaffinity |= bit;
    }
    free(counts);
    return centre < 0 ||
           cmg_fail(error, "its <pair> elements need more than the 32 bits of contype and "
                           "conaffinity; give some of their geoms masks that meet instead");
}

static void mark(uint8_t *marks, const mjModel *compiled, size_t a, size_t b, uint8_t flag) {
    marks[a * (size_t)compiled->nbody + b] |= flag;
    marks[b * (size_t)compiled->nbody + a] |= flag;
}

static void mark_contacts(const cmg_model *model, uint8_t *marks) {
    const mjModel *compiled = model->compiled;
    /* The signatures are sorted, and the first excludes the world from itself. */
    for (int i = 1; i < compiled->nexclude; i++) {
        uint32_t bodies =
            (uint32_t)compiled->exclude_signature[i] - (uint32_t)compiled->exclude_signature[0];
        mark(marks, compiled, bodies >> 16, bodies & 0xffff, EXCLUDED);
    }
    for (int i = 0; i < compiled->npair; i++) {
        int a = compiled->pair_geom1[i], b = compiled->pair_geom2[i];
        if (model->geom_shape[a] >= 0 && model->geom_shape[b] >= 0)
            mark(marks, compiled, (size_t)compiled->geom_bodyid[a],
                 (size_t)compiled->geom_bodyid[b], EXPLICIT);
    }
}

/* MuJoCo also filters parents and children, but those share a tree. */
static bool is_default_pair(const cmg_model *model, const uint8_t *marks, int a, int b) {
    const mjModel *compiled = model->compiled;
    int id_a = model->body_ids[a], id_b = model->body_ids[b];
    return compiled->body_rootid[id_a] != compiled->body_rootid[id_b] &&
           compiled->body_weldid[id_a] != compiled->body_weldid[id_b] &&
           marks[(size_t)id_a * (size_t)compiled->nbody + (size_t)id_b] != EXCLUDED &&
           cmg_bodies_may_meet(model->scene, a, b);
}

bool cmg_model_add_pairs(cmg_model *model, cmg_error *error) {
    const mjModel *compiled = model->compiled;
    if (compiled->nbody > CMG_MAX_BODIES)
        return cmg_fail(error, "a model may have at most %d bodies; use fewer", CMG_MAX_BODIES);
    if (compiled->npair > 0 && !widen_masks(model, error))
        return false;
    uint8_t *marks = cmg_allocate((size_t)compiled->nbody, (size_t)compiled->nbody, error);
    if (!marks)
        return false;
    mark_contacts(model, marks);
    model->scene->lists_pairs = true;
    bool ok = true;
    for (int a = 0; ok && a < model->scene->body_count; a++)
        for (int b = a + 1; ok && b < model->scene->body_count; b++)
            if (is_default_pair(model, marks, a, b))
                ok = cmg_scene_add_pair_of(model->scene, a, b, error);
    free(marks);
    return ok;
}
