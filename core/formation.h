/* The distinct bit vectors among many rows, with their counts. */
#ifndef CMG_CORE_FORMATION_H
#define CMG_CORE_FORMATION_H

#include "core/error.h"

enum { CMG_MAX_FORMATIONS = 1 << 25 };
/* Formations times members. */
#define CMG_MAX_FORMATION_BITS ((int64_t)1 << 34)

/* A key packs the members from the top bit of its first word down, so keys sort as their rows do in
 * numpy.unique. An entry is a key followed by its number of rows. Ids count up from 0. */
typedef struct {
    size_t members, words;
    int32_t count, limit;
    uint64_t *entries; /* [count, words + 1] */
    size_t entry_capacity;
    uint64_t *slots; /* the top half of a key's hash, and its id + 1 */
    size_t slot_count;
    uint64_t *batch; /* keys on their way in */
} cmg_formations;

bool cmg_formations_init(cmg_formations *table, size_t members, cmg_error *error);
void cmg_formations_free(cmg_formations *table);

/* False, saying that there are more formations than `limit`. */
bool cmg_fail_formations(int64_t limit, cmg_error *error);

static inline size_t cmg_key_words(size_t members) {
    return members ? (members + 63) / 64 : 1;
}

/* Between one byte, 0 or 1, for each member, and a key. */
void cmg_pack_key(const uint8_t *bits, size_t members, uint64_t *key);
void cmg_unpack_key(const uint64_t *key, size_t members, uint8_t *bits);

static inline uint64_t *cmg_formation_key(const cmg_formations *table, int32_t id) {
    return table->entries + (size_t)id * (table->words + 1);
}

static inline int64_t cmg_formation_rows(const cmg_formations *table, int32_t id) {
    return (int64_t)cmg_formation_key(table, id)[table->words];
}

/* Spreads every bit of a word over the result; a bijection. */
static inline uint64_t cmg_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
    return bits ^ (bits >> 32);
}

/* The key's id, or -1. */
int32_t cmg_formations_find(const cmg_formations *table, const uint64_t *key);
/* Counts `rows` more for the key, and returns its id; -1 when memory or the limit runs out. */
int32_t cmg_formations_add(cmg_formations *table, const uint64_t *key, int64_t rows,
                           cmg_error *error);
/* Counts the entries [count, words + 1] of another table. */
bool cmg_formations_add_entries(cmg_formations *table, const uint64_t *entries, size_t count,
                                cmg_error *error);
/* Counts band [rows, members], and fills ids [rows], with -1 where status says invalid, and hashes
 * [rows], which depend on the row's band alone. */
bool cmg_formations_add_rows(cmg_formations *table, const uint8_t *band, const uint8_t *status,
                             size_t rows, int32_t *ids, uint64_t *hashes, cmg_error *error);

/* The ids [count] in the order of their keys, for the caller to free. */
int32_t *cmg_formations_order(const cmg_formations *table, cmg_error *error);

#endif
