#include "core/formation.h"

#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* Rows are looked up so many at a time, so that their cache misses in a big table overlap. */
enum { BATCH = 64 };
static const uint64_t TAG = 0xffffffff00000000U;

bool cmg_formations_init(cmg_formations *table, size_t members, cmg_error *error) {
    size_t words = cmg_key_words(members);
    int64_t limit = CMG_MAX_FORMATION_BITS / (int64_t)(64 * words);
    *table = (cmg_formations){
        .members = members,
        .words = words,
        .limit = limit < CMG_MAX_FORMATIONS ? (int32_t)limit : CMG_MAX_FORMATIONS,
        .slots = cmg_allocate(1024, sizeof(uint64_t), error),
        .slot_count = 1024,
        .batch = cmg_allocate(BATCH * words, sizeof(uint64_t), error),
    };
    if (table->slots && table->batch)
        return true;
    cmg_formations_free(table);
    return false;
}

void cmg_formations_free(cmg_formations *table) {
    free(table->entries);
    free(table->slots);
    free(table->batch);
    *table = (cmg_formations){0};
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packing assumes little-endian words");

/* The product gathers the low bits of eight bytes in its top byte, the first byte's highest. */
static inline uint64_t pack_eight(const uint8_t *bits) {
    uint64_t bytes;
    memcpy(&bytes, bits, sizeof bytes);
    return (bytes & 0x0101010101010101U) * 0x8040201008040201U >> 56;
}

static inline uint64_t pack_word(const uint8_t *bits, size_t count) {
    uint64_t word = 0;
    size_t i = 0;
    for (; i + 8 <= count; i += 8)
        word = word << 8 | pack_eight(bits + i);
    for (; i < count; i++)
        word = word << 1 | (bits[i] & 1);
    return count ? word << (64 - count) : 0;
}

static inline void pack_key(const uint8_t *bits, size_t members, size_t words, uint64_t *key) {
    size_t last = words - 1;
    for (size_t i = 0; i < last; i++)
        key[i] = pack_word(bits + 64 * i, 64);
    key[last] = pack_word(bits + 64 * last, members - 64 * last);
}

void cmg_pack_key(const uint8_t *bits, size_t members, uint64_t *key) {
    pack_key(bits, members, cmg_key_words(members), key);
}

void cmg_unpack_key(const uint64_t *key, size_t members, uint8_t *bits) {
    for (size_t i = 0; i < members; i++)
        bits[i] = key[i / 64] >> (63 - i % 64) & 1;
}

static inline uint64_t hash_key(const uint64_t *key, size_t words) {
    uint64_t hash = 0;
    for (size_t i = 0; i < words; i++)
        hash = cmg_mix(hash + key[i] + 1);
    return hash;
}

static inline int compare_keys(const uint64_t *a, const uint64_t *b, size_t words) {
    for (size_t i = 0; i < words; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static inline int32_t id_in(uint64_t slot) {
    return (int32_t)(slot & ~TAG) - 1;
}

/* The tag also gives the place, so growing the table needs no keys. */
static inline size_t home_of(const cmg_formations *table, uint64_t hash) {
    return (hash >> 32) & (table->slot_count - 1);
}

/* The slot that holds the key, or the empty one where it belongs. */
static inline uint64_t *find_slot(const cmg_formations *table, size_t words, const uint64_t *key,
                                  uint64_t hash) {
    for (size_t at = home_of(table, hash);; at = (at + 1) & (table->slot_count - 1)) {
        uint64_t slot = table->slots[at];
        if (!slot ||
            (!((slot ^ hash) & TAG) &&
             !compare_keys(table->entries + (size_t)id_in(slot) * (words + 1), key, words)))
            return &table->slots[at];
    }
}

int32_t cmg_formations_find(const cmg_formations *table, const uint64_t *key) {
    return id_in(*find_slot(table, table->words, key, hash_key(key, table->words)));
}

static bool grow_slots(cmg_formations *table, cmg_error *error) {
    uint64_t *old = table->slots;
    size_t old_count = table->slot_count;
    uint64_t *slots = cmg_allocate(2 * old_count, sizeof *slots, error);
    if (!slots)
        return false;
    table->slots = slots;
    table->slot_count = 2 * old_count;
    for (size_t i = 0; i < old_count; i++) {
        size_t at = home_of(table, old[i]);
        while (old[i] && slots[at])
            at = (at + 1) & (table->slot_count - 1);
        if (old[i])
            slots[at] = old[i];
    }
    free(old);
    return true;
}

bool cmg_fail_formations(int64_t limit, cmg_error *error) {
    return cmg_fail(error,
                    "there are more than %s distinct formations, the limit for this catalog; "
                    "label fewer pairs, or fewer episodes",
                    cmg_count_text(limit).text);
}

static bool insert(cmg_formations *table, const uint64_t *key, uint64_t hash, cmg_error *error) {
    if (table->count == table->limit)
        return cmg_fail_formations(table->limit, error);
    size_t count = (size_t)table->count + 1;
    if (!cmg_reserve(&table->entries, &table->entry_capacity, count,
                     (table->words + 1) * sizeof(uint64_t), error) ||
        (2 * count > table->slot_count && !grow_slots(table, error)))
        return false;
    *find_slot(table, table->words, key, hash) = (hash & TAG) | count;
    uint64_t *entry = cmg_formation_key(table, table->count++);
    memcpy(entry, key, table->words * sizeof *key);
    entry[table->words] = 0;
    return true;
}

static inline int32_t add_hashed(cmg_formations *table, size_t words, const uint64_t *key,
                                 uint64_t hash, uint64_t rows, cmg_error *error) {
    int32_t id = id_in(*find_slot(table, words, key, hash));
    if (id < 0) {
        id = table->count;
        if (!insert(table, key, hash, error))
            return -1;
    }
    table->entries[(size_t)id * (words + 1) + words] += rows;
    return id;
}

int32_t cmg_formations_add(cmg_formations *table, const uint64_t *key, int64_t rows,
                           cmg_error *error) {
    return add_hashed(table, table->words, key, hash_key(key, table->words), (uint64_t)rows, error);
}

bool cmg_formations_add_entries(cmg_formations *table, const uint64_t *entries, size_t count,
                                cmg_error *error) {
    for (size_t i = 0; i < count; i++, entries += table->words + 1)
        if (cmg_formations_add(table, entries, (int64_t)entries[table->words], error) < 0)
            return false;
    return true;
}

static void prefetch_batch(const cmg_formations *table, const uint64_t *hashes, size_t count) {
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[home_of(table, hashes[i])]);
    for (size_t i = 0; i < count; i++) {
        uint64_t slot = table->slots[home_of(table, hashes[i])];
        if (slot)
            __builtin_prefetch(cmg_formation_key(table, id_in(slot)));
    }
}

/* Always inlined, so that the usual key of one word gets code without loops over words. */
__attribute__((always_inline)) static inline bool
add_batch(cmg_formations *table, size_t words, const uint8_t *band, const uint8_t *status,
          size_t rows, int32_t *ids, uint64_t *hashes, cmg_error *error) {
    enum { FITS_IN_CACHE = 4096 };
    size_t members = table->members;
    uint64_t *keys = table->batch;
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *bits = band + row * members;
        uint64_t *key = keys + row * words;
        /* In a recording most rows repeat the one before, which for a long key is worth a look. */
        if (words > 1 && row > 0 && memcmp(bits, bits - members, members) == 0) {
            memcpy(key, key - words, words * sizeof *key);
            hashes[row] = hashes[row - 1];
        } else {
            pack_key(bits, members, words, key);
            hashes[row] = hash_key(key, words);
        }
    }
    if (table->count > FITS_IN_CACHE)
        prefetch_batch(table, hashes, rows);
    for (size_t row = 0; row < rows; row++) {
        bool valid = !(status[row] & CMG_ROW_INVALID);
        ids[row] = valid ? add_hashed(table, words, keys + row * words, hashes[row], 1, error) : -1;
        if (valid && ids[row] < 0)
            return false;
    }
    return true;
}

bool cmg_formations_add_rows(cmg_formations *table, const uint8_t *band, const uint8_t *status,
                             size_t rows, int32_t *ids, uint64_t *hashes, cmg_error *error) {
    bool ok = true;
    for (size_t at = 0; ok && at < rows; at += BATCH) {
        size_t count = rows - at < BATCH ? rows - at : BATCH;
        const uint8_t *bits = band + at * table->members;
        ok = table->words == 1
                 ? add_batch(table, 1, bits, status + at, count, ids + at, hashes + at, error)
                 : add_batch(table, table->words, bits, status + at, count, ids + at, hashes + at,
                             error);
    }
    return ok;
}

/* The first word rides along, so that most comparisons stay within the array being sorted. */
typedef struct {
    uint64_t first_word;
    int32_t id;
} sort_item;

static int compare_items(const void *left, const void *right, void *context) {
    const sort_item *a = left, *b = right;
    const cmg_formations *table = context;
    if (a->first_word != b->first_word)
        return a->first_word < b->first_word ? -1 : 1;
    return compare_keys(cmg_formation_key(table, a->id), cmg_formation_key(table, b->id),
                        table->words);
}

int32_t *cmg_formations_order(const cmg_formations *table, cmg_error *error) {
    size_t count = (size_t)table->count;
    sort_item *items = cmg_allocate(count, sizeof *items, error);
    int32_t *order = items ? cmg_allocate(count, sizeof *order, error) : NULL;
    if (order) {
        for (int32_t id = 0; id < table->count; id++)
            items[id] = (sort_item){*cmg_formation_key(table, id), id};
        qsort_r(items, count, sizeof *items, compare_items, (void *)table);
        for (size_t i = 0; i < count; i++)
            order[i] = items[i].id;
    }
    free(items);
    return order;
}
