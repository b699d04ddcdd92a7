#include <string.h>

#include "io/scene/json/scene_file.h"

/* By value, so that 0 equals -0. */
static bool same_numbers(const double *a, const double *b, int count) {
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_pose(const cmg_pose *a, const cmg_pose *b) {
    return same_numbers(a->position, b->position, 3) &&
           same_numbers(a->quaternion, b->quaternion, 4);
}

static bool same_geometry(const cmg_shape *a, const cmg_shape *b) {
    return a->type == b->type && a->radius == b->radius && a->half_length == b->half_length &&
           same_numbers(a->half_extents, b->half_extents, 3) && same_pose(&a->offset, &b->offset) &&
           a->vertex_count == b->vertex_count &&
           same_numbers(a->vertices, b->vertices, 3 * a->vertex_count);
}

static bool same_shape(const cmg_shape *a, const cmg_shape *b) {
    return same_text(a->name, b->name) && same_geometry(a, b) && a->has_cutoff == b->has_cutoff &&
           a->cutoff == b->cutoff && a->group == b->group && a->world == b->world &&
           a->collide == b->collide;
}

static bool same_body(const cmg_body *a, const cmg_body *b) {
    return same_text(a->name, b->name) && a->features == b->features && a->fixed == b->fixed &&
           same_pose(&a->pose, &b->pose);
}

static bool same_source(const cmg_source *a, const cmg_source *b) {
    return a->form == b->form && same_text(a->dataset, b->dataset) &&
           same_text(a->orientation, b->orientation) && a->column == b->column &&
           a->order == b->order;
}

bool cmg_scene_files_equal(const cmg_scene_file *a, const cmg_scene_file *b) {
    const cmg_scene *x = a->scene, *y = b->scene;
    bool same = x->body_count == y->body_count && x->shape_count == y->shape_count &&
                x->pair_count == y->pair_count && x->lists_pairs == y->lists_pairs &&
                x->epsilon_on == y->epsilon_on && x->epsilon_pen == y->epsilon_pen;
    for (int i = 0; same && i < x->body_count; i++)
        same = same_body(&x->bodies[i], &y->bodies[i]) && x->first_shape[i] == y->first_shape[i] &&
               same_source(&a->sources[i], &b->sources[i]);
    for (int i = 0; same && i < x->shape_count; i++)
        same = same_shape(&x->shapes[i], &y->shapes[i]);
    for (int i = 0; same && i < x->pair_count; i++)
        same = x->pairs[i].a == y->pairs[i].a && x->pairs[i].b == y->pairs[i].b;
    return same;
}
