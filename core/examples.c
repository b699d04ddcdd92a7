#include "core/examples.h"

#include <stdlib.h>
#include <string.h>

#include "core/formation.h"

enum { FEWEST = 16, MOST = 2048, SLOTS = 4 * MOST, BUDGET_BYTES = 4 << 20 };

bool cmg_examples_init(cmg_examples *examples, size_t bodies, cmg_error *error) {
    size_t record_bytes = sizeof(cmg_example) + bodies * sizeof(cmg_pose);
    size_t limit = BUDGET_BYTES / record_bytes;
    limit = limit < FEWEST ? FEWEST : limit > MOST ? MOST : limit;
    *examples = (cmg_examples){.records = cmg_allocate(2 * limit, record_bytes, error),
                               .record_bytes = record_bytes,
                               .limit = limit,
                               .slots = cmg_allocate(SLOTS, sizeof(uint16_t), error),
                               .threshold = UINT64_MAX};
    return examples->records && examples->slots;
}

void cmg_examples_free(cmg_examples *examples) {
    free(examples->records);
    free(examples->slots);
    *examples = (cmg_examples){0};
}

static uint16_t *find_slot(const cmg_examples *examples, uint64_t state) {
    size_t at = state % SLOTS;
    while (examples->slots[at] && cmg_example_at(examples, examples->slots[at] - 1)->state != state)
        at = (at + 1) % SLOTS;
    return &examples->slots[at];
}

static int by_priority(const void *left, const void *right) {
    const cmg_example *a = left, *b = right;
    return (a->priority > b->priority) - (a->priority < b->priority);
}

static int by_row(const void *left, const void *right) {
    const cmg_example *a = left, *b = right;
    return (a->row > b->row) - (a->row < b->row);
}

static void trim(cmg_examples *examples) {
    if (examples->count <= examples->limit)
        return;
    qsort(examples->records, examples->count, examples->record_bytes, by_priority);
    examples->count = examples->limit;
    examples->threshold = cmg_example_at(examples, examples->count - 1)->priority;
    memset(examples->slots, 0, SLOTS * sizeof *examples->slots);
    for (size_t i = 0; i < examples->count; i++)
        *find_slot(examples, cmg_example_at(examples, i)->state) = (uint16_t)(i + 1);
}

cmg_example *cmg_examples_offer(cmg_examples *examples, uint64_t state, int64_t row) {
    if (examples->count == 2 * examples->limit)
        trim(examples);
    /* The added constant keeps row 0 from always coming first. */
    uint64_t priority = cmg_mix((uint64_t)row + 0x9e3779b97f4a7c15U);
    if (priority > examples->threshold)
        return NULL;
    uint16_t *slot = find_slot(examples, state);
    if (*slot && cmg_example_at(examples, *slot - 1)->priority <= priority)
        return NULL;
    if (!*slot)
        *slot = (uint16_t)++examples->count;
    cmg_example *example = cmg_example_at(examples, *slot - 1);
    *example = (cmg_example){.state = state, .priority = priority, .row = row};
    return example;
}

void cmg_examples_merge(cmg_examples *examples, const char *records, size_t count) {
    for (size_t i = 0; i < count; i++, records += examples->record_bytes) {
        const cmg_example *other = (const cmg_example *)records;
        cmg_example *example = cmg_examples_offer(examples, other->state, other->row);
        if (example)
            memcpy(example, other, examples->record_bytes);
    }
}

void cmg_examples_finish(cmg_examples *examples) {
    trim(examples);
    qsort(examples->records, examples->count, examples->record_bytes, by_row);
}
