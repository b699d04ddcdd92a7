/* What a catalog has, by number and by name. */
#include "core/catalog.h"

int cmg_template_count(const cmg_catalog *catalog) {
    return catalog->template_count;
}

const char *cmg_template_name(const cmg_catalog *catalog, int id) {
    return catalog->template_names.items[id];
}

int cmg_pair_count(const cmg_catalog *catalog) {
    return catalog->pair_count;
}

const char *cmg_pair_name(const cmg_catalog *catalog, int pair) {
    return catalog->pair_names.items[pair];
}

int cmg_template_pair(const cmg_catalog *catalog, int id) {
    int low = 0, high = catalog->pair_count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (catalog->pairs[middle].first_template <= id)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

int cmg_pair_body(const cmg_catalog *catalog, int pair, int side) {
    return side ? catalog->pairs[pair].b : catalog->pairs[pair].a;
}

int cmg_body_count(const cmg_catalog *catalog) {
    return catalog->scene->body_count;
}

const char *cmg_body_name(const cmg_catalog *catalog, int body) {
    return catalog->scene->bodies[body].name;
}

bool cmg_body_is_fixed(const cmg_catalog *catalog, int body) {
    return catalog->scene->bodies[body].fixed;
}

int cmg_shape_count(const cmg_catalog *catalog) {
    return catalog->scene->shape_count;
}

const char *cmg_shape_name(const cmg_catalog *catalog, int shape) {
    return catalog->scene->shapes[shape].name;
}

int cmg_shape_body(const cmg_catalog *catalog, int shape) {
    return catalog->shapes[shape].body;
}
