#include "core/analysis/segmenter.h"

#include <stdlib.h>
#include <string.h>

bool cmg_segmenter_init(cmg_segmenter *segmenter, size_t words, int64_t min_rows,
                        cmg_segment_sink sink, cmg_error *error) {
    *segmenter = (cmg_segmenter){
        .words = words,
        .min_rows = min_rows,
        .sink = sink,
        .state = cmg_allocate(words, sizeof(uint64_t), error),
        .input = cmg_allocate(words, sizeof(uint64_t), error),
        .changed = cmg_allocate(64 * words, sizeof(cmg_moment), error),
    };
    if (segmenter->state && segmenter->input && segmenter->changed)
        return true;
    cmg_segmenter_free(segmenter);
    return false;
}

void cmg_segmenter_free(cmg_segmenter *segmenter) {
    free(segmenter->state);
    free(segmenter->input);
    free(segmenter->changed);
    *segmenter = (cmg_segmenter){0};
}

static bool emit(cmg_segmenter *segmenter, cmg_moment stop, cmg_error *error) {
    cmg_segment *segment = &segmenter->segment;
    segment->stop = stop;
    bool ok = segmenter->sink.take(segmenter->sink.context, segment, error);
    segment->start = stop;
    segment->follows = true;
    return ok;
}

/* For the lowest of `bits`, which belong to that word of a key. */
static cmg_moment *change_of(const cmg_segmenter *segmenter, size_t word, uint64_t bits) {
    return &segmenter->changed[64 * word + (size_t)__builtin_ctzll(bits)];
}

static void note_changes(cmg_segmenter *segmenter, const uint64_t *key, cmg_moment start) {
    for (size_t word = 0; word < segmenter->words; word++) {
        for (uint64_t bits = key[word] ^ segmenter->input[word]; bits; bits &= bits - 1)
            *change_of(segmenter, word, bits) = start;
        segmenter->input[word] = key[word];
    }
}

/* A change is pending while the input differs from the state. All wait equally long, so the oldest
 * is always the next to count. */
static const cmg_moment *oldest_pending(const cmg_segmenter *segmenter) {
    const cmg_moment *oldest = NULL;
    for (size_t word = 0; word < segmenter->words; word++) {
        uint64_t bits = segmenter->state[word] ^ segmenter->input[word];
        for (; bits; bits &= bits - 1)
            if (!oldest || change_of(segmenter, word, bits)->row < oldest->row)
                oldest = change_of(segmenter, word, bits);
    }
    return oldest;
}

static void accept_changes(cmg_segmenter *segmenter, int64_t row) {
    for (size_t word = 0; word < segmenter->words; word++) {
        uint64_t bits = segmenter->state[word] ^ segmenter->input[word];
        for (; bits; bits &= bits - 1)
            if (change_of(segmenter, word, bits)->row == row)
                segmenter->state[word] ^= bits & -bits;
    }
}

static bool change_at_once(cmg_segmenter *segmenter, const uint64_t *key, cmg_moment start,
                           cmg_error *error) {
    size_t word = 0;
    while (word < segmenter->words && segmenter->state[word] == key[word])
        word++;
    bool ok = word == segmenter->words || emit(segmenter, start, error);
    for (; word < segmenter->words; word++)
        segmenter->state[word] = key[word];
    return ok;
}

bool cmg_segmenter_feed(cmg_segmenter *segmenter, int64_t episode, cmg_moment start, int64_t rows,
                        const uint64_t *key, cmg_error *error) {
    if (!segmenter->open) {
        memcpy(segmenter->state, key, segmenter->words * sizeof *key);
        memcpy(segmenter->input, key, segmenter->words * sizeof *key);
        segmenter->segment = (cmg_segment){segmenter->state, episode, .start = start};
        segmenter->open = true;
        return true;
    }
    if (segmenter->min_rows == 1)
        return change_at_once(segmenter, key, start, error);
    note_changes(segmenter, key, start);
    for (;;) {
        const cmg_moment *change = oldest_pending(segmenter);
        if (!change || start.row + rows - change->row < segmenter->min_rows)
            return true;
        if (!emit(segmenter, *change, error))
            return false;
        accept_changes(segmenter, change->row);
    }
}

bool cmg_segmenter_break(cmg_segmenter *segmenter, cmg_moment stop, cmg_error *error) {
    bool was_open = segmenter->open;
    segmenter->open = false;
    return !was_open || emit(segmenter, stop, error);
}
