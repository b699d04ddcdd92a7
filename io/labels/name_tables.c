#include "io/labels/name_tables.h"

#include <stdlib.h>
#include <string.h>

/* ---- From a file ---- */

static int32_t add_from_file(const cmg_label_file *file, cmg_kind kind, size_t id, cmg_names *names,
                             cmg_error *error) {
    const cmg_label_header *header = &file->header;
    bool roles = header->has[CMG_TOUCH_PAIR];
    int32_t key[3];
    switch (kind) {
    case CMG_KIND_BODY:
        return cmg_names_add_body(names, header->body.items[id],
                                  roles ? header->body_hand.items[id] : NULL,
                                  roles ? header->body_object.items[id] : NULL, error);
    case CMG_KIND_SHAPE:
        key[0] = header->shape_body[id];
        key[1] = cmg_names_add_word(
            names, header->shape.items[id] + strlen(header->body.items[key[0]]) + 1, error);
        return cmg_names_add(names, kind, key, 2, error);
    case CMG_KIND_PAIR:
        return cmg_names_add(names, kind, header->pair_body + 2 * id, 2, error);
    case CMG_KIND_TEMPLATE:
        key[0] = header->template_pair[id];
        for (size_t side = 0; side < 2; side++)
            key[1 + side] =
                cmg_names_add_word(names, header->template_feature.items[2 * id + side], error);
        return cmg_names_add(names, kind, key, 3, error);
    default:
        key[0] = file->tables.contact_pair[id];
        key[1] = file->tables.contact_code[id];
        return cmg_names_add(names, kind, key, 2, error);
    }
}

static bool add_formation(void *names, const cmg_stored_formation *formation, cmg_error *error) {
    return cmg_names_add(names, CMG_KIND_FORMATION, formation->templates, formation->count,
                         error) >= 0;
}

bool cmg_names_of_file(const cmg_label_file *file, cmg_names *names, cmg_error *error) {
    for (cmg_kind kind = CMG_KIND_BODY; kind < CMG_KIND_COUNT; kind++) {
        if (!file->header.sparse && (kind == CMG_KIND_TEMPLATE || kind == CMG_KIND_FORMATION))
            continue;
        size_t count = cmg_kind_count(&file->header, &file->tables, kind);
        bool ok =
            kind != CMG_KIND_FORMATION || cmg_visit_formations(file, add_formation, names, error);
        for (size_t id = 0; ok && kind != CMG_KIND_FORMATION && id < count; id++)
            ok = add_from_file(file, kind, id, names, error) >= 0;
        if (!ok)
            return false;
        if (names->of[kind].count != count)
            return cmg_fail_damaged(file, error, "%s", "a table lists one thing twice");
    }
    return true;
}

/* ---- Sorting ---- */

static const char *body_name(const cmg_names *names, int32_t body) {
    return cmg_name_word(names, *cmg_name_key(names, CMG_KIND_BODY, body));
}

static bool end_text(cmg_bytes *text, cmg_error *error) {
    return cmg_bytes_add(text, "", 1, error);
}

/* Appends a name's full text, and after its NUL what tells it from another with that text: since
 * names may hold ':' and '-', two can be spelt alike. */
static bool spell(const cmg_names *names, cmg_kind kind, int32_t id, cmg_bytes *text,
                  cmg_error *error) {
    const int32_t *key = cmg_name_key(names, kind, id);
    if (kind == CMG_KIND_BODY)
        return cmg_bytes_print(text, error, "%s", body_name(names, id)) && end_text(text, error);
    if (kind == CMG_KIND_TEMPLATE) {
        const int32_t *bodies = cmg_name_key(names, CMG_KIND_PAIR, key[0]);
        const char *a = body_name(names, bodies[0]), *b = body_name(names, bodies[1]);
        const char *feature = cmg_name_word(names, key[1]);
        return cmg_bytes_print(text, error, "%s:%s-%s:%s", a, feature, b,
                               cmg_name_word(names, key[2])) &&
               end_text(text, error) &&
               cmg_bytes_print(text, error, "%zu %zu %zu", strlen(a), strlen(feature), strlen(b));
    }
    const char *a = body_name(names, key[0]);
    bool pair = kind == CMG_KIND_PAIR;
    return cmg_bytes_print(text, error, "%s%c%s", a, pair ? '-' : ':',
                           pair ? body_name(names, key[1]) : cmg_name_word(names, key[1])) &&
           end_text(text, error) && cmg_bytes_print(text, error, "%zu", strlen(a));
}

typedef struct {
    size_t text;
    int32_t id;
} spelling;

static int by_text(const void *left, const void *right, void *texts) {
    const char *a = (char *)texts + ((const spelling *)left)->text;
    const char *b = (char *)texts + ((const spelling *)right)->text;
    int order = strcmp(a, b);
    return order ? order : strcmp(a + strlen(a) + 1, b + strlen(b) + 1);
}

/* Adds all of one kind to the translator's target in the order of their texts, and lists those. */
static bool sort_kind(cmg_translator *sorter, cmg_kind kind, cmg_strings *list, cmg_error *error) {
    size_t count = sorter->from->of[kind].count;
    spelling *items = cmg_allocate(count, sizeof *items, error);
    cmg_bytes texts = {0};
    bool ok = items != NULL;
    for (size_t id = 0; ok && id < count; id++) {
        items[id] = (spelling){texts.size, (int32_t)id};
        ok = spell(sorter->from, kind, (int32_t)id, &texts, error) && end_text(&texts, error);
    }
    if (ok)
        qsort_r(items, count, sizeof *items, by_text, texts.data);
    for (size_t i = 0; ok && i < count; i++)
        ok = cmg_translate(sorter, kind, items[i].id, error) >= 0 &&
             cmg_strings_copy(list, texts.data + items[i].text, error);
    free(items);
    cmg_bytes_free(&texts);
    return ok;
}

/* The first `width` ids of each key. */
static int32_t *ids_of(const cmg_names *names, cmg_kind kind, size_t width, cmg_error *error) {
    size_t count = names->of[kind].count;
    int32_t *ids = cmg_allocate(count * width, sizeof *ids, error);
    for (size_t id = 0; ids && id < count; id++)
        memcpy(ids + id * width, cmg_name_key(names, kind, (int32_t)id), width * sizeof *ids);
    return ids;
}

static bool fill_header(const cmg_names *sorted, cmg_label_header *header, cmg_error *error) {
    header->shape_body = ids_of(sorted, CMG_KIND_SHAPE, 1, error);
    header->pair_body = ids_of(sorted, CMG_KIND_PAIR, 2, error);
    header->template_pair = ids_of(sorted, CMG_KIND_TEMPLATE, 1, error);
    bool ok = header->shape_body && header->pair_body && header->template_pair;
    for (size_t i = 0; ok && i < 2 * header->template_name.count; i++) {
        int32_t word = cmg_name_key(sorted, CMG_KIND_TEMPLATE, (int32_t)(i / 2))[1 + i % 2];
        ok = cmg_strings_copy(&header->template_feature, cmg_name_word(sorted, word), error);
    }
    for (size_t body = 0; ok && body < header->body.count; body++) {
        const int32_t *role = sorted->of[CMG_KIND_BODY].items[body].role;
        ok = cmg_strings_copy(&header->body_hand, cmg_name_word(sorted, role[0]), error) &&
             cmg_strings_copy(&header->body_object, cmg_name_word(sorted, role[1]), error);
    }
    return ok;
}

int cmg_compare_formations(const int32_t *a, size_t a_count, const int32_t *b, size_t b_count) {
    for (size_t i = 0; i < a_count && i < b_count; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? 1 : -1;
    return (a_count > b_count) - (a_count < b_count);
}

static int by_band(const void *left, const void *right, void *names) {
    const cmg_kind kind = CMG_KIND_FORMATION;
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return cmg_compare_formations(cmg_name_key(names, kind, a), cmg_name_length(names, kind, a),
                                  cmg_name_key(names, kind, b), cmg_name_length(names, kind, b));
}

/* The translator's target gets the formations under their old ids, with the sorted templates'. */
static bool sort_formations(cmg_translator *sorter, cmg_formation_lists *lists, cmg_error *error) {
    const cmg_kind kind = CMG_KIND_FORMATION;
    const cmg_name_set *set = &sorter->from->of[kind];
    int32_t *order = cmg_allocate(set->count, sizeof *order, error);
    *lists = (cmg_formation_lists){
        .count = set->count,
        .rows = cmg_allocate(set->count, sizeof(int64_t), error),
        .offset = cmg_allocate(set->count + 1, sizeof(int64_t), error),
        .templates = cmg_allocate(set->keys.size / sizeof(int32_t), sizeof(int32_t), error)};
    bool ok = order && lists->rows && lists->offset && lists->templates;
    for (size_t id = 0; ok && id < set->count; id++) {
        order[id] = cmg_translate(sorter, kind, (int32_t)id, error);
        ok = order[id] >= 0;
    }
    if (ok)
        qsort_r(order, set->count, sizeof *order, by_band, sorter->growing);
    for (size_t i = 0; ok && i < set->count; i++) {
        const cmg_name *item = &set->items[order[i]];
        lists->rows[i] = item->rows;
        lists->offset[i + 1] = lists->offset[i] + (int64_t)(item->size / sizeof(int32_t));
        memcpy(lists->templates + lists->offset[i], cmg_name_key(sorter->to, kind, order[i]),
               item->size);
    }
    free(order);
    return ok;
}

typedef struct {
    int32_t pair, code;
    char name[CMG_CONTACT_NAME_BYTES];
} named_contact;

static int by_pair_and_name(const void *left, const void *right) {
    const named_contact *a = left, *b = right;
    if (a->pair != b->pair)
        return a->pair < b->pair ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : a->code - b->code;
}

bool cmg_tabulate_contacts(const int32_t *keys, size_t count, const cmg_label_header *header,
                           cmg_label_tables *tables, cmg_error *error) {
    named_contact *contacts = cmg_allocate(count, sizeof *contacts, error);
    tables->contact_pair = cmg_allocate(count, sizeof(int32_t), error);
    tables->contact_code = cmg_allocate(count, sizeof(int32_t), error);
    bool ok = contacts && tables->contact_pair && tables->contact_code;
    for (size_t i = 0; ok && i < count; i++) {
        contacts[i].pair = keys[2 * i];
        contacts[i].code = keys[2 * i + 1];
        const int32_t *bodies = &header->pair_body[2 * (size_t)contacts[i].pair];
        cmg_contact_name(header->body.items[bodies[0]], header->body.items[bodies[1]],
                         contacts[i].code, contacts[i].name);
    }
    if (ok)
        qsort(contacts, count, sizeof *contacts, by_pair_and_name);
    for (size_t i = 0; ok && i < count; i++) {
        tables->contact_pair[i] = contacts[i].pair;
        tables->contact_code[i] = contacts[i].code;
        ok = cmg_strings_copy(&tables->contact_name, contacts[i].name, error) &&
             cmg_strings_copy(&tables->contact_type, cmg_contact_type(contacts[i].code), error);
    }
    free(contacts);
    return ok;
}

static bool sort_contacts(cmg_translator *sorter, const cmg_label_header *header,
                          cmg_label_tables *tables, cmg_error *error) {
    size_t count = sorter->from->of[CMG_KIND_CONTACT].count;
    for (size_t id = 0; id < count; id++)
        if (cmg_translate(sorter, CMG_KIND_CONTACT, (int32_t)id, error) < 0)
            return false;
    const int32_t *keys = count ? cmg_name_key(sorter->to, CMG_KIND_CONTACT, 0) : NULL;
    return cmg_tabulate_contacts(keys, count, header, tables, error);
}

bool cmg_tabulate_names(const cmg_names *names, cmg_label_header *header, cmg_label_tables *tables,
                        cmg_formation_lists *formations, cmg_error *error) {
    cmg_names sorted = {0};
    cmg_translator sorter = {0};
    bool ok = cmg_translate_into(&sorter, names, &sorted, error) &&
              sort_kind(&sorter, CMG_KIND_BODY, &header->body, error) &&
              sort_kind(&sorter, CMG_KIND_SHAPE, &header->shape, error) &&
              sort_kind(&sorter, CMG_KIND_PAIR, &header->pair, error) &&
              sort_kind(&sorter, CMG_KIND_TEMPLATE, &header->template_name, error) &&
              fill_header(&sorted, header, error) &&
              sort_contacts(&sorter, header, tables, error) &&
              sort_formations(&sorter, formations, error);
    tables->formation_count = (int64_t)formations->count;
    tables->member_count = ok ? formations->offset[formations->count] : 0;
    cmg_translator_free(&sorter);
    cmg_names_free(&sorted);
    return ok;
}
