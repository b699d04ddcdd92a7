#include "core/kernels/shape_tree.h"

#include <math.h>
#include <stdlib.h>

static float lesser(float a, float b) {
    return a < b ? a : b;
}

static float greater(float a, float b) {
    return a > b ? a : b;
}

static cmg_tree_node enclose(const cmg_tree_node *a, const cmg_tree_node *b) {
    cmg_tree_node node = {.cutoff = greater(a->cutoff, b->cutoff),
                          .tolerance = greater(a->tolerance, b->tolerance),
                          .shape = -1,
                          .endless = a->endless || b->endless};
    for (int k = 0; k < 3; k++) {
        float low = lesser(a->centre[k] - a->half[k], b->centre[k] - b->half[k]);
        float high = greater(a->centre[k] + a->half[k], b->centre[k] + b->half[k]);
        node.centre[k] = (low + high) / 2;
        /* The last term covers the rounding of these sums. */
        node.half[k] = (high - low) / 2 + (fabsf(low) + fabsf(high)) * 2e-7F;
    }
    return node;
}

static int widest_axis(const cmg_tree_node *leaves, int count) {
    int widest = 0;
    float most = 0;
    for (int k = 0; k < 3; k++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < count; i++) {
            low = lesser(low, leaves[i].centre[k]);
            high = greater(high, leaves[i].centre[k]);
        }
        if (high - low > most) {
            most = high - low;
            widest = k;
        }
    }
    return widest;
}

static int compare_along(const cmg_tree_node *a, const cmg_tree_node *b, int axis) {
    if (a->endless != b->endless)
        return a->endless ? -1 : 1;
    return (a->centre[axis] > b->centre[axis]) - (a->centre[axis] < b->centre[axis]);
}

static int compare_x(const void *a, const void *b) {
    return compare_along(a, b, 0);
}

static int compare_y(const void *a, const void *b) {
    return compare_along(a, b, 1);
}

static int compare_z(const void *a, const void *b) {
    return compare_along(a, b, 2);
}

/* Orders the leaves, and returns how many go to the first child: the planes, or else half. */
static int divide(cmg_tree_node *leaves, int count) {
    static int (*const compare[3])(const void *, const void *) = {compare_x, compare_y, compare_z};
    qsort(leaves, (size_t)count, sizeof *leaves, compare[widest_axis(leaves, count)]);
    int planes = 0;
    while (planes < count && leaves[planes].endless)
        planes++;
    return planes > 0 && planes < count ? planes : count / 2;
}

static void build(cmg_shape_tree *tree, size_t at, cmg_tree_node *leaves, int count) {
    if (count == 1) {
        tree->nodes[at] = leaves[0];
        return;
    }
    size_t children = tree->count;
    tree->count += 2;
    int first = divide(leaves, count);
    build(tree, children, leaves, first);
    build(tree, children + 1, leaves + first, count - first);
    tree->nodes[at] = enclose(&tree->nodes[children], &tree->nodes[children + 1]);
    tree->nodes[at].children = (int32_t)children;
}

int32_t cmg_shape_tree_add(cmg_shape_tree *tree, cmg_tree_node *leaves, int count,
                           cmg_error *error) {
    size_t root = tree->count;
    if (!cmg_reserve(&tree->nodes, &tree->capacity, root + 2 * (size_t)count - 1,
                     sizeof *tree->nodes, error))
        return -1;
    tree->count++;
    build(tree, root, leaves, count);
    return (int32_t)root;
}

void cmg_shape_tree_free(cmg_shape_tree *tree) {
    free(tree->nodes);
    *tree = (cmg_shape_tree){0};
}
