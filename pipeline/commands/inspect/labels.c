/* A label file's settings, and a summary that needs only its tables. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "io/labels/label_file.h"
#include "pipeline/commands/inspect/describe.h"

/* Adds a formation's rows to each pair that has a template in it. A pair's templates lie together.
 */
static void count_formation(const cmg_label_header *header, const uint8_t *band, int64_t rows,
                            int64_t *pair_rows, int64_t *pair_formations) {
    int32_t counted = -1;
    for (size_t id = 0; id < header->template_name.count; id++) {
        if (band[id] && header->template_pair[id] != counted) {
            counted = header->template_pair[id];
            pair_rows[counted] += rows;
            pair_formations[counted]++;
        }
    }
}

typedef struct {
    int64_t valid_rows;
    int64_t *pair_rows, *pair_formations;
} summary;

static bool summarise(const cmg_label_file *file, summary *sums, cmg_error *error) {
    const cmg_label_header *header = &file->header;
    size_t templates = header->template_name.count, batch = 1 + (1 << 20) / templates;
    sums->pair_rows = cmg_allocate(header->pair.count, sizeof(int64_t), error);
    sums->pair_formations = cmg_allocate(header->pair.count, sizeof(int64_t), error);
    uint8_t *band = cmg_allocate(batch, templates, error);
    int64_t *rows = cmg_allocate(batch, sizeof *rows, error);
    bool ok = sums->pair_rows && sums->pair_formations && band && rows;
    size_t total = (size_t)file->tables.formation_count;
    for (size_t first = 0; ok && first < total; first += batch) {
        size_t count = total - first < batch ? total - first : batch;
        ok = cmg_label_file_formations(file, (int64_t)first, count, band, rows, error);
        for (size_t i = 0; ok && i < count; i++) {
            sums->valid_rows += rows[i];
            count_formation(header, band + i * templates, rows[i], sums->pair_rows,
                            sums->pair_formations);
        }
    }
    free(band);
    free(rows);
    return ok;
}

static void add_inputs(cmg_table *facts, const cmg_label_header *header) {
    char *const *files = header->episode_file.items, *const *names = header->episode_name.items;
    int64_t episodes = (int64_t)header->episode_name.count, shards = 0;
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
    cmg_fact(&facts, "invalid rows", "%s",
             cmg_count_text(header->row_count - sums->valid_rows).text);
    cmg_fact(&facts, "bodies", "%zu", header->body.count);
    cmg_add_list_facts(&facts, "skipped", &header->skipped);
    cmg_fact(&facts, "catalog", "%s in %s",
             cmg_counted((int64_t)header->template_name.count, "template").text,
             cmg_counted((int64_t)header->pair.count, "pair").text);
    cmg_add_band_facts(&facts, header->epsilon_on, header->epsilon_pen, header->max_gap);
    bool ok = add_tensors(&facts, header, error);
    cmg_fact(&facts, "formations", "%s", cmg_count_text(file->tables.formation_count).text);
    if (header->has[CMG_CONTACT])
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
    free(sums.pair_rows);
    free(sums.pair_formations);
    cmg_label_file_close(file);
    return ok;
}
