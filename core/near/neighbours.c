#include "core/near/neighbours.h"

#include <stdlib.h>
#include <string.h>

/* In metres: how far a body may stray and still rest. A simulator's furniture jitters far less. */
static const float PLAY = 0.001F;

void cmg_neighbours_free(cmg_neighbours *neighbours) {
    free(neighbours->at_rest.items);
    free(neighbours->in_motion.items);
    free(neighbours->moving);
    free(neighbours->motion);
    free(neighbours->lower);
    free(neighbours->upper);
    free(neighbours->resting);
    cmg_box_list_free(&neighbours->resting_boxes);
    cmg_box_list_free(&neighbours->moving_boxes);
    cmg_box_search_free(&neighbours->search);
    *neighbours = (cmg_neighbours){0};
}

static bool grow(cmg_neighbours *neighbours, int32_t bodies, cmg_error *error) {
    cmg_neighbours_free(neighbours);
    size_t count = (size_t)bodies;
    neighbours->moving = cmg_allocate(count, sizeof *neighbours->moving, error);
    neighbours->resting = cmg_allocate(count, sizeof *neighbours->resting, error);
    neighbours->motion = cmg_allocate(count, sizeof *neighbours->motion, error);
    neighbours->lower = cmg_allocate(count, sizeof *neighbours->lower, error);
    neighbours->upper = cmg_allocate(count, sizeof *neighbours->upper, error);
    bool ok = neighbours->moving && neighbours->resting && neighbours->motion &&
              neighbours->lower && neighbours->upper &&
              cmg_box_list_allocate(&neighbours->resting_boxes, bodies, error) &&
              cmg_box_list_allocate(&neighbours->moving_boxes, bodies, error) &&
              cmg_box_search_allocate(&neighbours->search, bodies, error);
    neighbours->capacity = ok ? bodies : 0;
    return ok;
}

bool cmg_neighbours_start(cmg_neighbours *neighbours, const cmg_pair_rule *rule, cmg_isa isa,
                          cmg_error *error) {
    int32_t bodies = rule->scene->body_count;
    if (bodies > neighbours->capacity && !grow(neighbours, bodies, error))
        return false;
    memset(neighbours->motion, CMG_UNBOXED, (size_t)bodies);
    neighbours->rule = rule;
    neighbours->search.isa = isa;
    neighbours->rest_changed = true;
    return true;
}

static bool stays_within(const cmg_neighbours *neighbours, int body, const float lower[3],
                         const float upper[3]) {
    bool within = true;
    for (int k = 0; k < 3; k++)
        within &= lower[k] >= neighbours->lower[body][k] && upper[k] <= neighbours->upper[body][k];
    return within;
}

void cmg_set_body_box(cmg_neighbours *neighbours, int body, const float lower[3],
                      const float upper[3]) {
    uint8_t *motion = &neighbours->motion[body];
    if (*motion == CMG_RESTING && stays_within(neighbours, body, lower, upper))
        return;
    neighbours->rest_changed |= *motion != CMG_MOVING;
    *motion = *motion == CMG_UNBOXED ? CMG_RESTING : CMG_MOVING;
    float play = *motion == CMG_RESTING ? PLAY : 0;
    for (int k = 0; k < 3; k++) {
        neighbours->lower[body][k] = lower[k] - play;
        neighbours->upper[body][k] = upper[k] + play;
    }
}

void cmg_wake_body(cmg_neighbours *neighbours, int body) {
    neighbours->rest_changed |= neighbours->motion[body] != CMG_MOVING;
    neighbours->motion[body] = CMG_MOVING;
}

typedef struct {
    const cmg_pair_rule *rule;
    cmg_neighbour_list *list;
    cmg_error *error;
} pair_sink;

static bool keep_paired(void *context, int32_t body, int32_t *others, int32_t count) {
    const pair_sink *sink = context;
    cmg_neighbour_list *list = sink->list;
    size_t most = list->count + (size_t)count;
    if (most > list->capacity &&
        !cmg_reserve(&list->items, &list->capacity, most, sizeof *list->items, sink->error))
        return false;
    for (int32_t i = 0; i < count; i++) {
        cmg_neighbour *next = &list->items[list->count];
        next->bodies = (cmg_body_pair){body, others[i]};
        next->pairing = cmg_find_pairing(sink->rule, &next->bodies);
        list->count += next->pairing != CMG_UNPAIRED;
    }
    return true;
}

/* Puts the bodies' boxes into `boxes`, and returns a search that starts the sink's list anew. */
static cmg_box_search prepare(const cmg_neighbours *neighbours, const int32_t *bodies,
                              int32_t count, cmg_box_list *boxes, pair_sink *sink) {
    cmg_bounds bounds = {.active_count = neighbours->rule->scene->body_count,
                         .lower = neighbours->lower[0],
                         .upper = neighbours->upper[0]};
    boxes->count = 0;
    cmg_box_list_add(boxes, &bounds, bodies, count);
    sink->list->count = 0;
    cmg_box_search search = neighbours->search;
    search.take = keep_paired;
    search.context = sink;
    return search;
}

bool cmg_pair_resting_bodies(cmg_neighbours *neighbours, cmg_error *error) {
    if (!neighbours->rest_changed)
        return true;
    neighbours->rest_changed = false;
    int32_t resting = 0;
    neighbours->moving_count = 0;
    for (int body = 0; body < neighbours->rule->scene->body_count; body++) {
        if (neighbours->motion[body] == CMG_RESTING)
            neighbours->resting[resting++] = body;
        if (neighbours->motion[body] == CMG_MOVING)
            neighbours->moving[neighbours->moving_count++] = body;
    }
    pair_sink sink = {neighbours->rule, &neighbours->at_rest, error};
    cmg_box_list *boxes = &neighbours->resting_boxes;
    cmg_box_search search = prepare(neighbours, neighbours->resting, resting, boxes, &sink);
    return cmg_search_within(&search, boxes);
}

bool cmg_pair_moving_bodies(cmg_neighbours *neighbours, cmg_error *error) {
    pair_sink sink = {neighbours->rule, &neighbours->in_motion, error};
    cmg_box_list *boxes = &neighbours->moving_boxes;
    cmg_box_search search =
        prepare(neighbours, neighbours->moving, neighbours->moving_count, boxes, &sink);
    return cmg_search_within(&search, boxes) &&
           cmg_search_between(&search, boxes, &neighbours->resting_boxes);
}
