#include "io/labels/names.h"

#include <stdlib.h>
#include <string.h>

#include "core/formation.h"
#include "io/hash.h"

static const uint64_t TAG = 0xffffffff00000000U;

void cmg_names_clear(cmg_names *names) {
    for (cmg_name_set *set = names->of; set < names->of + CMG_KIND_COUNT; set++) {
        if (set->count > 0)
            memset(set->slots, 0, set->slot_count * sizeof *set->slots);
        set->count = set->keys.size = 0;
    }
}

void cmg_names_free(cmg_names *names) {
    for (cmg_name_set *set = names->of; set < names->of + CMG_KIND_COUNT; set++) {
        free(set->items);
        free(set->slots);
        cmg_bytes_free(&set->keys);
    }
    *names = (cmg_names){0};
}

const char *cmg_name_word(const cmg_names *names, int32_t word) {
    const cmg_name_set *set = &names->of[CMG_KIND_WORD];
    return word < 0 ? "" : set->keys.data + set->items[word].at;
}

/* ---- One set ---- */

static int32_t id_in(uint64_t slot) {
    return (int32_t)(slot & ~TAG) - 1;
}

/* The slot that holds the key, or the empty one where it belongs. With no key, an empty one. */
static uint64_t *find_slot(const cmg_name_set *set, const void *key, size_t size, uint64_t hash) {
    for (size_t at = hash >> 32;; at++) {
        uint64_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot)
            return slot;
        const cmg_name *item = &set->items[id_in(*slot)];
        if (key && !((*slot ^ hash) & TAG) && item->size == size &&
            memcmp(set->keys.data + item->at, key, size) == 0)
            return slot;
    }
}

static int32_t find(const cmg_name_set *set, const void *key, size_t size) {
    return set->count ? id_in(*find_slot(set, key, size, cmg_checksum(key, size))) : -1;
}

static bool grow_slots(cmg_name_set *set, cmg_error *error) {
    cmg_name_set old = *set;
    size_t count = old.slot_count ? 2 * old.slot_count : 64;
    uint64_t *slots = cmg_allocate(count, sizeof *slots, error);
    if (!slots)
        return false;
    set->slots = slots;
    set->slot_count = count;
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            *find_slot(set, NULL, 0, old.slots[i]) = old.slots[i];
    free(old.slots);
    return true;
}

static int32_t add(cmg_name_set *set, const void *key, size_t size, cmg_error *error) {
    if (2 * set->count >= set->slot_count && !grow_slots(set, error))
        return -1;
    uint64_t hash = cmg_checksum(key, size), *slot = find_slot(set, key, size, hash);
    if (*slot)
        return id_in(*slot);
    cmg_name item = {.at = set->keys.size, .size = size, .role = {-1, -1}};
    if (!(set->count < CMG_MAX_FORMATIONS || cmg_fail_formations(CMG_MAX_FORMATIONS, error)) ||
        !cmg_reserve(&set->items, &set->capacity, set->count + 1, sizeof item, error) ||
        !cmg_bytes_add(&set->keys, key, size, error))
        return -1;
    set->items[set->count++] = item;
    *slot = (hash & TAG) | set->count;
    return id_in(*slot);
}

/* ---- Adding ---- */

int32_t cmg_names_add(cmg_names *names, cmg_kind kind, const int32_t *key, size_t length,
                      cmg_error *error) {
    for (size_t i = 0; i < length; i++)
        if (key[i] < 0)
            return -1;
    return add(&names->of[kind], key, length * sizeof *key, error);
}

int32_t cmg_names_add_word(cmg_names *names, const char *text, cmg_error *error) {
    return add(&names->of[CMG_KIND_WORD], text, strlen(text) + 1, error);
}

static bool offer_role(cmg_names *names, int32_t *role, const char *text, cmg_error *error) {
    if (!text || !*text || (*role >= 0 && strcmp(cmg_name_word(names, *role), text) <= 0))
        return true;
    *role = cmg_names_add_word(names, text, error);
    return *role >= 0;
}

int32_t cmg_names_add_body(cmg_names *names, const char *name, const char *hand, const char *object,
                           cmg_error *error) {
    int32_t word = cmg_names_add_word(names, name, error);
    int32_t body = cmg_names_add(names, CMG_KIND_BODY, &word, 1, error);
    if (body < 0)
        return -1;
    int32_t *role = names->of[CMG_KIND_BODY].items[body].role;
    bool ok =
        offer_role(names, &role[0], hand, error) && offer_role(names, &role[1], object, error);
    return ok ? body : -1;
}

static int by_id(const void *left, const void *right) {
    const int32_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

int32_t cmg_names_add_formation(cmg_names *names, int32_t *templates, size_t count,
                                cmg_error *error) {
    qsort(templates, count, sizeof *templates, by_id);
    return cmg_names_add(names, CMG_KIND_FORMATION, templates, count, error);
}

/* ---- As bytes ---- */

bool cmg_names_pack(const cmg_names *names, cmg_bytes *bytes, cmg_error *error) {
    bool ok = true;
    for (const cmg_name_set *set = names->of; ok && set < names->of + CMG_KIND_COUNT; set++) {
        size_t sizes[] = {set->count, set->keys.size};
        ok = cmg_bytes_add(bytes, sizes, sizeof sizes, error) &&
             cmg_bytes_add(bytes, set->items, set->count * sizeof *set->items, error) &&
             cmg_bytes_add(bytes, set->keys.data, set->keys.size, error);
    }
    return ok;
}

bool cmg_names_unpack(cmg_names *names, const char *bytes, cmg_error *error) {
    cmg_names_clear(names);
    for (cmg_name_set *set = names->of; set < names->of + CMG_KIND_COUNT; set++) {
        size_t sizes[2];
        memcpy(sizes, bytes, sizeof sizes);
        const char *items = bytes + sizeof sizes, *keys = items + sizes[0] * sizeof(cmg_name);
        for (size_t id = 0; id < sizes[0]; id++) {
            cmg_name item;
            memcpy(&item, items + id * sizeof item, sizeof item);
            if (add(set, keys + item.at, item.size, error) < 0)
                return false;
            set->items[id] = item;
        }
        bytes = keys + sizes[1];
    }
    return true;
}

/* ---- Translating ---- */

bool cmg_translate_within(cmg_translator *translator, const cmg_names *from, const cmg_names *to,
                          cmg_error *error) {
    translator->from = from;
    translator->to = to;
    translator->growing = NULL;
    for (int kind = 0; kind < CMG_KIND_COUNT; kind++) {
        size_t count = from->of[kind].count;
        if (!cmg_reserve(&translator->map[kind], &translator->capacity[kind], count,
                         sizeof(int32_t), error))
            return false;
        memset(translator->map[kind], -1, count * sizeof(int32_t));
    }
    return true;
}

bool cmg_translate_into(cmg_translator *translator, const cmg_names *from, cmg_names *to,
                        cmg_error *error) {
    bool ok = cmg_translate_within(translator, from, to, error);
    translator->growing = to;
    return ok;
}

void cmg_translator_free(cmg_translator *translator) {
    for (int kind = 0; kind < CMG_KIND_COUNT; kind++)
        free(translator->map[kind]);
    free(translator->members);
    *translator = (cmg_translator){0};
}

static int32_t place(const cmg_translator *translator, cmg_kind kind, const void *key, size_t size,
                     cmg_error *error) {
    if (translator->growing)
        return add(&translator->growing->of[kind], key, size, error);
    int32_t id = find(&translator->to->of[kind], key, size);
    if (id < 0)
        cmg_fail_system(error, "its tables lack a name that its rows use");
    return id;
}

static int32_t translate_key(cmg_translator *translator, cmg_kind kind, int32_t id,
                             cmg_error *error) {
    static const cmg_kind FIELDS[CMG_KIND_COUNT][3] = {
        [CMG_KIND_BODY] = {CMG_KIND_WORD},
        [CMG_KIND_SHAPE] = {CMG_KIND_BODY, CMG_KIND_WORD},
        [CMG_KIND_PAIR] = {CMG_KIND_BODY, CMG_KIND_BODY},
        [CMG_KIND_TEMPLATE] = {CMG_KIND_PAIR, CMG_KIND_WORD, CMG_KIND_WORD},
        [CMG_KIND_CONTACT] = {CMG_KIND_PAIR, CMG_KIND_NONE}};
    int32_t key[3];
    size_t length = cmg_name_length(translator->from, kind, id);
    memcpy(key, cmg_name_key(translator->from, kind, id), length * sizeof *key);
    for (size_t i = 0; i < length; i++)
        if (FIELDS[kind][i] && !cmg_translate_all(translator, FIELDS[kind][i], &key[i], 1, error))
            return -1;
    return place(translator, kind, key, length * sizeof *key, error);
}

static int32_t translate_formation(cmg_translator *translator, int32_t id, cmg_error *error) {
    size_t count = cmg_name_length(translator->from, CMG_KIND_FORMATION, id);
    size_t size = count * sizeof(int32_t);
    if (!cmg_reserve(&translator->members, &translator->member_capacity, count, sizeof id, error))
        return -1;
    memcpy(translator->members, cmg_name_key(translator->from, CMG_KIND_FORMATION, id), size);
    if (!cmg_translate_all(translator, CMG_KIND_TEMPLATE, translator->members, count, error))
        return -1;
    qsort(translator->members, count, sizeof id, by_id);
    return place(translator, CMG_KIND_FORMATION, translator->members, size, error);
}

static int32_t translate_anew(cmg_translator *translator, cmg_kind kind, int32_t id,
                              cmg_error *error) {
    const cmg_names *from = translator->from;
    const cmg_name *item = &from->of[kind].items[id];
    if (kind == CMG_KIND_WORD)
        return place(translator, kind, cmg_name_word(from, id), item->size, error);
    if (kind == CMG_KIND_BODY && translator->growing)
        return cmg_names_add_body(
            translator->growing, cmg_name_word(from, *cmg_name_key(from, kind, id)),
            cmg_name_word(from, item->role[0]), cmg_name_word(from, item->role[1]), error);
    return kind == CMG_KIND_FORMATION ? translate_formation(translator, id, error)
                                      : translate_key(translator, kind, id, error);
}

int32_t cmg_translate(cmg_translator *translator, cmg_kind kind, int32_t id, cmg_error *error) {
    int32_t *known = &translator->map[kind][id];
    if (*known < 0)
        *known = translate_anew(translator, kind, id, error);
    return *known;
}

bool cmg_translate_all(cmg_translator *translator, cmg_kind kind, int32_t *ids, size_t count,
                       cmg_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (ids[i] < 0)
            continue;
        ids[i] = cmg_translate(translator, kind, ids[i], error);
        if (ids[i] < 0)
            return false;
    }
    return true;
}

bool cmg_names_merge(cmg_names *names, const cmg_names *other, cmg_error *error) {
    cmg_translator translator = {0};
    bool ok = cmg_translate_into(&translator, other, names, error);
    for (cmg_kind kind = CMG_KIND_BODY; ok && kind < CMG_KIND_COUNT; kind++) {
        for (size_t id = 0; ok && id < other->of[kind].count; id++) {
            int32_t mine = cmg_translate(&translator, kind, (int32_t)id, error);
            ok = mine >= 0;
            if (ok)
                names->of[kind].items[mine].rows += other->of[kind].items[id].rows;
        }
    }
    cmg_translator_free(&translator);
    return ok;
}
