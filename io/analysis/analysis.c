#include "io/analysis/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/analysis/scan.h"

const char *cmg_level_name(cmg_level level) {
    static const char *const names[] = {"band", "body", "contact"};
    return names[level];
}

static bool check_contact_level(const cmg_label_file *file, const cmg_analysis_options *options,
                                cmg_error *error) {
    if (!isnan(options->epsilon_on) || !isnan(options->epsilon_off))
        return cmg_fail(error,
                        "%s does not go with --level contact, as principal contacts cannot be had "
                        "from gaps; use --min-rows, or label again with --contacts --epsilon-on X",
                        isnan(options->epsilon_on) ? "--epsilon-off" : "--epsilon-on");
    if (!file->header.has[CMG_CONTACT])
        return cmg_fail(error,
                        "%s holds no principal contacts, which --level contact needs; label again "
                        "with --contacts",
                        file->path);
    return true;
}

static bool check_thresholds(const cmg_label_file *file, const cmg_thresholds *thresholds,
                             cmg_error *error) {
    const char *highest = thresholds->off > thresholds->on ? "--epsilon-off" : "--epsilon-on";
    if (!(thresholds->on > 0))
        return cmg_fail(error, "--epsilon-on is %g; give a positive distance in metres",
                        thresholds->on);
    if (thresholds->off < thresholds->on)
        return cmg_fail(error,
                        "--epsilon-off %g is below epsilon_on, so it would hold nothing on; give "
                        "%g or more",
                        thresholds->off, thresholds->on);
    if (!file->header.has[CMG_GAP])
        return cmg_fail(error, "%s holds no gaps, which %s needs; label again without --no-gap",
                        file->path, highest);
    if (thresholds->off > file->header.max_gap)
        return cmg_fail(error,
                        "%s %g is above the max_gap of %s, whose gaps are clipped at %g; label "
                        "again with --max-gap %g or more",
                        highest, thresholds->off, file->path, file->header.max_gap,
                        thresholds->off);
    return true;
}

static bool take_options(cmg_analysis *analysis, const cmg_analysis_options *options,
                         cmg_error *error) {
    const cmg_label_file *file = analysis->file;
    const cmg_label_header *header = &file->header;
    double on = isnan(options->epsilon_on) ? header->epsilon_on : options->epsilon_on;
    double off = isnan(options->epsilon_off) ? on : options->epsilon_off;
    analysis->thresholds = (cmg_thresholds){on, off, header->epsilon_pen};
    analysis->level = options->level;
    analysis->min_rows = options->min_rows;
    if (options->level == CMG_LEVEL_CONTACT) {
        analysis->members = &file->tables.contact_name;
        analysis->source = CMG_CONTACT;
        return check_contact_level(file, options, error);
    }
    analysis->members = options->level == CMG_LEVEL_BODY ? &header->pair : &header->template_name;
    analysis->source = on == header->epsilon_on && off == on ? CMG_FORMATION : CMG_GAP;
    return analysis->source == CMG_FORMATION ||
           check_thresholds(file, &analysis->thresholds, error);
}

static bool read_stored_keys(cmg_analysis *analysis, cmg_error *error) {
    const cmg_label_file *file = analysis->file;
    size_t count = (size_t)file->tables.formation_count, words = analysis->tally.keys.words;
    size_t templates = file->header.template_name.count;
    size_t batch = CMG_SCAN_BYTES / (templates + 1) + 1;
    analysis->stored_keys = cmg_allocate(count, words * sizeof(uint64_t), error);
    uint8_t *band = cmg_allocate(batch * templates, 1, error);
    bool ok = analysis->stored_keys && band;
    for (size_t first = 0; ok && first < count; first += batch) {
        size_t rows = count - first < batch ? count - first : batch;
        ok = cmg_label_file_formations(file, (int64_t)first, rows, band, NULL, error);
        for (size_t i = 0; ok && i < rows; i++)
            cmg_band_members(analysis, band + i * templates,
                             analysis->stored_keys + (first + i) * words);
    }
    free(band);
    return ok;
}

static bool count_rows(cmg_analysis *analysis, cmg_error *error) {
    cmg_scan *scan =
        cmg_scan_new(analysis, cmg_tally_sink(&analysis->tally), analysis->episodes, error);
    bool ok = scan && cmg_scan_rows(scan, 0, analysis->file->header.row_count, error);
    cmg_scan_free(scan);
    for (int64_t i = 0; i < analysis->episode_count; i++) {
        analysis->invalid_rows += analysis->episodes[i].invalid_rows;
        analysis->deep_rows += analysis->episodes[i].deep_rows;
    }
    return ok;
}

bool cmg_analyze(const cmg_label_file *file, const cmg_analysis_options *options,
                 cmg_analysis *analysis, cmg_error *error) {
    size_t episodes = file->header.episode_name.count;
    *analysis = (cmg_analysis){.file = file, .episode_count = (int64_t)episodes};
    if (!take_options(analysis, options, error) ||
        !cmg_tally_init(&analysis->tally, analysis->members->count, error))
        return false;
    analysis->episodes = cmg_allocate(episodes, sizeof *analysis->episodes, error);
    return analysis->episodes &&
           (analysis->source != CMG_FORMATION || read_stored_keys(analysis, error)) &&
           count_rows(analysis, error) && cmg_tally_finish(&analysis->tally, error);
}

void cmg_analysis_free(cmg_analysis *analysis) {
    cmg_tally_free(&analysis->tally);
    free(analysis->stored_keys);
    free(analysis->episodes);
    *analysis = (cmg_analysis){0};
}

bool cmg_segment_formation(const cmg_analysis *analysis, const cmg_segment *segment,
                           int32_t *formation, cmg_error *error) {
    *formation = cmg_tally_find(&analysis->tally, segment->key);
    return *formation >= 0 ||
           cmg_fail_system(error, "%s changed while it was read; run the command again",
                           analysis->file->path);
}

int64_t cmg_episode_origin(const cmg_label_header *header, int64_t episode) {
    return header->episode_offset[episode] - (episode == 0 ? header->first_episode_row : 0);
}

char *cmg_episode_title(const cmg_label_header *header, int64_t episode, cmg_error *error) {
    /* A file's episodes lie together, so the first and the last tell whether there are several. */
    char *const *files = header->episode_file.items;
    const char *name = header->episode_name.items[episode];
    if (strcmp(name, "/") == 0)
        return cmg_format(error, "%s", files[episode]);
    if (strcmp(files[0], files[header->episode_file.count - 1]) == 0 &&
        strcmp(files[0], files[episode]) == 0)
        return cmg_format(error, "%s", name);
    return cmg_format(error, "%s:%s", files[episode], name);
}

static bool is_listed(const cmg_standout *standouts, int count, int64_t episode) {
    for (int i = 0; i < count; i++)
        if (standouts[i].place.episode == episode)
            return true;
    return false;
}

static int find_rare(const cmg_analysis *analysis, cmg_standout *standouts) {
    /* Rare is one episode in twenty, or a single one of at least three. */
    enum { CANDIDATES = 256 };
    int64_t episodes = analysis->episode_count;
    int64_t most_episodes = episodes >= 20 ? episodes / 20 : episodes >= 3;
    int64_t rare[CANDIDATES];
    int rare_count = cmg_rarest_formations(&analysis->tally, most_episodes, CANDIDATES, rare);
    int count = 0;
    for (int i = 0; i < rare_count; i++) {
        const cmg_occurrence *where = &analysis->tally.formations[rare[i]].where;
        for (int j = 0; j < cmg_place_count(where) && count < CMG_STANDOUTS_OF_A_KIND; j++)
            if (!is_listed(standouts, count, where->places[j].episode))
                standouts[count++] = (cmg_standout){where->places[j], (int32_t)rare[i]};
    }
    return count;
}

static double deep_rows(const void *episodes, int64_t episode) {
    return (double)((const cmg_episode_tally *)episodes)[episode].deep_rows;
}

int cmg_find_standouts(const cmg_analysis *analysis, cmg_standout standouts[CMG_MAX_STANDOUTS]) {
    int count = find_rare(analysis, standouts);
    int64_t deep[CMG_STANDOUTS_OF_A_KIND];
    int deep_count = cmg_pick_best(analysis->episode_count, deep_rows, analysis->episodes,
                                   CMG_STANDOUTS_OF_A_KIND, deep);
    for (int i = 0; i < deep_count; i++) {
        cmg_place place = {deep[i], analysis->episodes[deep[i]].first_deep_row};
        standouts[count++] = (cmg_standout){place, -1};
    }
    return count;
}
