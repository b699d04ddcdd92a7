/* For each body, a binary tree of boxes around its shapes, along the body's own axes. */
#ifndef CMG_CORE_KERNELS_SHAPE_TREE_H
#define CMG_CORE_KERNELS_SHAPE_TREE_H

#include "core/error.h"

typedef struct {
    float centre[3], half[3];
    float cutoff, tolerance; /* the greatest of its shapes' */
    int32_t shape;           /* of a leaf; otherwise -1 */
    int32_t children;        /* the first of two, which lie together */
    bool endless;            /* it holds a plane, and so has no box */
} cmg_tree_node;

/* Zeroed, it is empty. */
typedef struct {
    cmg_tree_node *nodes;
    size_t count, capacity;
} cmg_shape_tree;

/* Adds a tree over one or more leaves, which it reorders. Returns its root, or -1. */
int32_t cmg_shape_tree_add(cmg_shape_tree *tree, cmg_tree_node *leaves, int count,
                           cmg_error *error);
void cmg_shape_tree_free(cmg_shape_tree *tree);

#endif
