#include "core/broadphase/worlds.h"

#include <stdlib.h>

typedef struct {
    int32_t world, shape;
} member;

static int compare_members(const void *first, const void *second) {
    const member *a = first, *b = second;
    if (a->world != b->world)
        return a->world < b->world ? -1 : 1;
    return (a->shape > b->shape) - (a->shape < b->shape);
}

static int32_t list_members(const cmg_broadphase_setup *setup, member *members) {
    int32_t count = 0;
    for (int32_t shape = 0; shape < setup->shape_count; shape++)
        if (!setup->flags || setup->flags[shape] & CMG_SHAPE_COLLIDES)
            members[count++] = (member){setup->world ? setup->world[shape] : -1, shape};
    qsort(members, (size_t)count, sizeof *members, compare_members);
    return count;
}

bool cmg_group_by_world(const cmg_broadphase_setup *setup, cmg_worlds *worlds, cmg_error *error) {
    size_t capacity = (size_t)setup->shape_count;
    member *members = cmg_allocate(capacity, sizeof *members, error);
    worlds->shapes = cmg_allocate(capacity, sizeof *worlds->shapes, error);
    worlds->start = cmg_allocate(capacity + 2, sizeof *worlds->start, error);
    worlds->run_count = 1;
    bool ok = members && worlds->shapes && worlds->start;
    if (ok) {
        int32_t count = list_members(setup, members), world = -1;
        for (int32_t k = 0; k < count; k++) {
            if (members[k].world != world)
                worlds->start[worlds->run_count++] = k;
            world = members[k].world;
            worlds->shapes[k] = members[k].shape;
        }
        worlds->start[worlds->run_count] = count;
    }
    free(members);
    return ok;
}

void cmg_worlds_free(cmg_worlds *worlds) {
    free(worlds->shapes);
    free(worlds->start);
}
