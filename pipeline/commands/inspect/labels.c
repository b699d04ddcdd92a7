/* A label file's settings, and a summary that needs only its tables. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/stored.h"
#include "pipeline/commands/inspect/describe.h"

typedef struct {
    const cmg_label_header *header;
    int64_t valid_rows;
    int64_t *pair_rows, *pair_formations;
    int32_t *counted; /* for each pair, one past the last formation that had it */
} summary;

/* Adds a formation's rows to each pair that has a template in it. */
static bool count_formation(void *context, const cmg_stored_formation *formation,
                            cmg_error *error) {
    (void)error;
    summary *sums = context;
    sums->valid_rows += formation->rows;
    for (size_t i = 0; i < formation->count; i++) {
        int32_t pair = sums->header->template_pair[formation->templates[i]];
        if (sums->counted[pair] > formation->id)
            continue;
        sums->counted[pair] = formation->id + 1;
        sums->pair_rows[pair] += formation->rows;
        sums->pair_formations[pair]++;
    }
    return true;
}

static bool summarise(const cmg_label_file *file, summary *sums, cmg_error *error) {
    size_t pairs = file->header.pair.count;
    *sums = (summary){&file->header, 0, cmg_allocate(pairs, sizeof(int64_t), error),
                      cmg_allocate(pairs, sizeof(int64_t), error),
                      cmg_allocate(pairs, sizeof(int32_t), error)};
    return sums->pair_rows && sums->pair_formations && sums->counted &&
           cmg_visit_formations(file, count_formation, sums, error);
}

static void add_inputs(cmg_table *facts, const cmg_label_header *header) {
    char *const *files = header->episode_file.items, *const *names = header->episode_name.items;
    int64_t episodes = (int64_t)header->episode_count, shards = 0;
    for (int64_t i = 0; i < episodes; i++)
        shards += i == 0 || strcmp(files[i], files[i - 1]) != 0;
    if (shards == 1)
        cmg_fact(facts, "input", "%s", files[0]);
    else if (shards > 1)
        cmg_fact(facts, "inputs", "%s: %s to %s", cmg_count_text(shards).text, files[0],
                 files[episodes - 1]);
    cmg_add_episode_facts(facts, header->episode_offset, episodes, episodes ? names[0] : "",
                          episodes ? names[episodes - 1] : "");
}

static bool add_tensors(cmg_table *facts, const cmg_label_header *header, cmg_error *error) {
    cmg_bytes names = {0};
    bool ok = true;
    for (cmg_tensor tensor = 0; ok && tensor < CMG_TENSOR_COUNT; tensor++)
        if (header->has[tensor])
            ok = cmg_bytes_print(&names, error, "%s%s", names.size ? ", " : "",
                                 cmg_tensor_name(tensor));
    if (ok)
        cmg_fact(facts, "datasets", "%s", names.data);
    cmg_bytes_free(&names);
    return ok;
}

static bool print_facts(const cmg_label_file *file, const summary *sums, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    cmg_table facts = {.alignment = "ll"};
    cmg_fact(&facts, "layout", "labels, by cmg-batch %s", header->version);
    cmg_fact(&facts, "command", "%s", header->command);
    if (header->part_count > 0)
        cmg_fact(&facts, "part", "%" PRId64 "/%" PRId64 ", from row %s of %s", header->part,
                 header->part_count, cmg_count_text(header->first_row).text,
                 cmg_count_text(header->total_rows).text);
    add_inputs(&facts, header);
    if (!header->has[CMG_TIME] && header->has[CMG_TOUCH_PAIR])
        cmg_fact(&facts, "rate", "%g rows a second", header->rate);
    cmg_fact(&facts, "invalid rows", "%s",
             cmg_count_text(header->row_count - sums->valid_rows).text);
    cmg_fact(&facts, "storage", "%s",
             header->sparse ? "sparse; its tables hold only what occurs" : "dense");
    cmg_fact(&facts, "bodies", "%zu", header->body.count);
    cmg_add_list_facts(&facts, "skipped", &header->skipped);
    cmg_fact(&facts, "catalog", "%s in %s",
             cmg_counted((int64_t)header->template_name.count, "template").text,
             cmg_counted((int64_t)header->pair.count, "pair").text);
    cmg_add_band_facts(&facts, header->epsilon_on, header->epsilon_pen, header->max_gap);
    bool ok = add_tensors(&facts, header, error);
    cmg_fact(&facts, "formations", "%s", cmg_count_text(file->tables.formation_count).text);
    if (header->has[CMG_TOUCH_PAIR])
        cmg_fact(&facts, "touches", "%s, sliding above %g m/s",
                 cmg_count_text(file->tables.entries[CMG_LIST_TOUCHES]).text, header->slip);
    if (cmg_has_contacts(header))
        cmg_fact(&facts, "contacts", "%zu, with min_contact_length %g m",
                 file->tables.contact_name.count, header->min_contact_length);
    return cmg_table_finish(&facts, ok, error);
}

static bool print_pairs(const cmg_label_header *header, const summary *sums, cmg_error *error) {
    cmg_table table = {.alignment = "lrrr", .indent = 2};
    size_t touching = 0;
    for (size_t pair = 0; pair < header->pair.count; pair++) {
        if (sums->pair_rows[pair] == 0)
            continue;
        if (touching++ == 0)
            cmg_cells(&table, (const char *[]){"pair", "rows", "share", "formations", NULL});
        cmg_cell(&table, "%s", header->pair.items[pair]);
        cmg_cell(&table, "%s", cmg_count_text(sums->pair_rows[pair]).text);
        cmg_cell(&table, "%.1f%%",
                 100.0 * (double)sums->pair_rows[pair] / (double)sums->valid_rows);
        cmg_cell(&table, "%s", cmg_count_text(sums->pair_formations[pair]).text);
    }
    printf("\nPairs with a template in the band: %zu of %zu\n", touching, header->pair.count);
    return cmg_table_finish(&table, true, error);
}

bool cmg_inspect_labels(const char *path, cmg_error *error) {
    cmg_label_file *file = cmg_label_file_open(path, error);
    summary sums = {0};
    bool ok = file && summarise(file, &sums, error) && print_facts(file, &sums, error) &&
              print_pairs(&file->header, &sums, error);
    free(sums.counted);
    free(sums.pair_rows);
    free(sums.pair_formations);
    cmg_label_file_close(file);
    return ok;
}
