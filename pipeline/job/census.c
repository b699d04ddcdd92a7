#include "pipeline/job/census.h"

#include <stdlib.h>

#include "io/labels/name_tables.h"

bool cmg_census_init(cmg_census *census, const cmg_label_header *header, cmg_error *error) {
    *census = (cmg_census){.pair_count = header->pair.count};
    for (int i = 0; i < CMG_INVALID_ROWS_NAMED; i++)
        census->flaws.first_invalid[i] = INT64_MAX;
    return cmg_formations_init(&census->formations, header->template_name.count, error) &&
           cmg_formations_init(&census->contacts, 64, error) &&
           cmg_examples_init(&census->examples, header->body.count, error);
}

void cmg_census_free(cmg_census *census) {
    cmg_formations_free(&census->formations);
    cmg_formations_free(&census->contacts);
    cmg_examples_free(&census->examples);
    cmg_names_free(&census->names);
}

static void note_invalid(cmg_flaws *flaws, int64_t row) {
    for (int i = 0; i < CMG_INVALID_ROWS_NAMED; i++) {
        int64_t held = flaws->first_invalid[i];
        if (row < held) {
            flaws->first_invalid[i] = row;
            row = held;
        }
    }
}

void cmg_count_flaws(cmg_census *census, const uint8_t *status, int64_t row, size_t count) {
    cmg_flaws *flaws = &census->flaws;
    int64_t invalid = 0, too_deep = 0;
    for (size_t i = 0; i < count; i++) {
        invalid += (status[i] & CMG_ROW_INVALID) != 0;
        too_deep += (status[i] & CMG_ROW_TOO_DEEP) != 0;
    }
    for (size_t i = 0; invalid > 0 && i < count; i++)
        if (status[i] & CMG_ROW_INVALID)
            note_invalid(flaws, row + (int64_t)i);
    flaws->invalid += invalid;
    flaws->too_deep += too_deep;
}

static bool add_contacts(cmg_census *census, const int32_t *codes, size_t count, uint64_t *states,
                         cmg_error *error) {
    for (size_t row = 0; row < count; row++, codes += census->pair_count) {
        for (size_t pair = 0; pair < census->pair_count; pair++) {
            if (codes[pair] < 0)
                continue;
            uint64_t key = cmg_contact_key(pair, codes[pair]);
            states[row] = cmg_mix(states[row] + key);
            if (cmg_formations_add(&census->contacts, &key, 1, error) < 0)
                return false;
        }
    }
    return true;
}

bool cmg_census_add(cmg_census *census, cmg_stored_rows *rows, size_t first, uint64_t *states,
                    cmg_error *error) {
    size_t count = rows->rows - first;
    return cmg_formations_add_rows(
               &census->formations, rows->band + first * census->formations.members,
               rows->status + first, count, rows->formation + first, states, error) &&
           (!rows->contact ||
            add_contacts(census, rows->contact + first * census->pair_count, count, states, error));
}

/* A census as it travels: this, and then its formations, contacts, examples and names. */
typedef struct {
    size_t formations, contacts, examples;
    cmg_flaws flaws;
} parcel;

static size_t entry_bytes(const cmg_formations *table, size_t count) {
    return count * (table->words + 1) * sizeof(uint64_t);
}

static parcel parcel_of(const cmg_census *census) {
    return (parcel){(size_t)census->formations.count, (size_t)census->contacts.count,
                    census->examples.count, census->flaws};
}

static bool take_in(cmg_census *census, const parcel *other, const void *formations,
                    const void *contacts, const char *examples, cmg_error *error) {
    census->flaws.invalid += other->flaws.invalid;
    census->flaws.too_deep += other->flaws.too_deep;
    for (int i = 0; i < CMG_INVALID_ROWS_NAMED; i++)
        note_invalid(&census->flaws, other->flaws.first_invalid[i]);
    cmg_examples_merge(&census->examples, examples, other->examples);
    return cmg_formations_add_entries(&census->formations, formations, other->formations, error) &&
           cmg_formations_add_entries(&census->contacts, contacts, other->contacts, error);
}

bool cmg_census_merge(cmg_census *census, const cmg_census *other, cmg_error *error) {
    parcel sizes = parcel_of(other);
    return take_in(census, &sizes, other->formations.entries, other->contacts.entries,
                   other->examples.records, error) &&
           cmg_names_merge(&census->names, &other->names, error);
}

static bool pack(const cmg_census *census, cmg_bytes *bytes, cmg_error *error) {
    parcel sizes = parcel_of(census);
    bytes->size = 0;
    return cmg_bytes_add(bytes, &sizes, sizeof sizes, error) &&
           cmg_bytes_add(bytes, census->formations.entries,
                         entry_bytes(&census->formations, sizes.formations), error) &&
           cmg_bytes_add(bytes, census->contacts.entries,
                         entry_bytes(&census->contacts, sizes.contacts), error) &&
           cmg_bytes_add(bytes, census->examples.records,
                         sizes.examples * census->examples.record_bytes, error) &&
           cmg_names_pack(&census->names, bytes, error);
}

/* Rank 0 never sends, so it keeps no packed copy. */
static bool fold(void *context, cmg_bytes *mine, const cmg_bytes *other, cmg_error *error) {
    cmg_census *census = context;
    const parcel *sizes = (const parcel *)other->data;
    const char *formations = other->data + sizeof *sizes;
    const char *contacts = formations + entry_bytes(&census->formations, sizes->formations);
    const char *examples = contacts + entry_bytes(&census->contacts, sizes->contacts);
    cmg_names names = {0};
    bool ok = take_in(census, sizes, formations, contacts, examples, error) &&
              cmg_names_unpack(&names, examples + sizes->examples * census->examples.record_bytes,
                               error) &&
              cmg_names_merge(&census->names, &names, error);
    cmg_names_free(&names);
    return ok && (mine->size == 0 || pack(census, mine, error));
}

bool cmg_census_gather(cmg_census *census, const cmg_team *team, cmg_error *error) {
    cmg_bytes mine = {0};
    bool ok = cmg_all_ok(team, team->rank == 0 || pack(census, &mine, error), error) &&
              cmg_reduce(team, &mine, fold, census, error);
    cmg_bytes_free(&mine);
    return ok;
}

bool cmg_census_formations(const cmg_census *census, cmg_bytes *entries, cmg_error *error) {
    const cmg_formations *table = &census->formations;
    int32_t *order = cmg_formations_order(table, error);
    bool ok = order && cmg_reserve(&entries->data, &entries->capacity,
                                   entry_bytes(table, (size_t)table->count) + 1, 1, error);
    for (int32_t i = 0; ok && i < table->count; i++)
        ok = cmg_bytes_add(entries, cmg_formation_key(table, order[i]), entry_bytes(table, 1),
                           error);
    free(order);
    return ok;
}

bool cmg_census_contacts(const cmg_census *census, const cmg_label_header *header,
                         cmg_label_tables *tables, cmg_error *error) {
    size_t count = (size_t)census->contacts.count;
    int32_t *keys = cmg_allocate(count, sizeof(int32_t[2]), error);
    for (size_t i = 0; keys && i < count; i++) {
        uint64_t key = *cmg_formation_key(&census->contacts, (int32_t)i);
        keys[2 * i] = (int32_t)(key / CMG_CONTACT_CODES);
        keys[2 * i + 1] = (int32_t)(key % CMG_CONTACT_CODES);
    }
    bool ok = keys && cmg_tabulate_contacts(keys, count, header, tables, error);
    free(keys);
    return ok;
}
