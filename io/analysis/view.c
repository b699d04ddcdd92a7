#include "io/analysis/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/pair_glob.h"
#include "core/touch/touch.h"

const char *cmg_level_name(cmg_level level) {
    static const char *const names[] = {"default", "band", "body", "contact", "mode"};
    return names[level];
}

cmg_view_options cmg_settle_view_options(cmg_view_options options, const cmg_label_header *header,
                                         bool for_reader) {
    bool simplifies = for_reader && header->has_model;
    if (options.level == CMG_LEVEL_DEFAULT)
        options.level = simplifies ? CMG_LEVEL_BODY : CMG_LEVEL_BAND;
    if (options.standing == CMG_STANDING_DEFAULT)
        options.standing = simplifies ? CMG_STANDING_HIDE : CMG_STANDING_KEEP;
    return options;
}

/* The contact and mode levels hold what labelling found, with its own threshold. */
static bool check_stored_level(const cmg_view *view, const char *what, const char *flag,
                               cmg_error *error) {
    const cmg_view_options *options = &view->options;
    const char *level = cmg_level_name(options->level);
    if (!isnan(options->epsilon_on) || !isnan(options->epsilon_off))
        return cmg_fail(error,
                        "%s does not go with --level %s, as %s cannot be had from gaps; use "
                        "--min-rows, or label again with %s --epsilon-on X",
                        isnan(options->epsilon_on) ? "--epsilon-off" : "--epsilon-on", level, what,
                        flag);
    if (!view->header->has[view->source])
        return cmg_fail(error, "%s holds no %s, which --level %s needs; label again with %s",
                        view->file->path, what, level, flag);
    return true;
}

static bool check_thresholds(const cmg_view *view, cmg_error *error) {
    const cmg_thresholds *thresholds = &view->thresholds;
    const char *path = view->file->path;
    const char *highest = thresholds->off > thresholds->on ? "--epsilon-off" : "--epsilon-on";
    if (!(thresholds->on >= 0))
        return cmg_fail(error, "--epsilon-on is %g; give a distance in metres of 0 or more",
                        thresholds->on);
    if (thresholds->off < thresholds->on)
        return cmg_fail(error,
                        "--epsilon-off %g is below epsilon_on, so it would hold nothing on; give "
                        "%g or more",
                        thresholds->off, thresholds->on);
    if (!view->header->has[view->source])
        return cmg_fail(error, "%s holds no gaps, which %s needs; label again without --no-gap",
                        path, highest);
    if (view->header->sparse && view->options.level == CMG_LEVEL_BAND)
        return cmg_fail(error,
                        "%s is sparse, so it holds the gaps of pairs and not those of templates; "
                        "give --level body with %s",
                        path, highest);
    if (thresholds->off > view->header->max_gap)
        return cmg_fail(error,
                        "%s %g is above the max_gap of %s, whose gaps are clipped at %g; label "
                        "again with --max-gap %g or more",
                        highest, thresholds->off, path, view->header->max_gap, thresholds->off);
    return true;
}

static bool name_modes(cmg_view *view, cmg_error *error) {
    const cmg_strings *pairs = &view->header->pair;
    for (size_t i = 0; i < CMG_MODE_MEMBERS * pairs->count; i++)
        if (!cmg_strings_add(&view->mode_names, error, "%s:%s", pairs->items[i / CMG_MODE_MEMBERS],
                             cmg_mode_name((int)(i % CMG_MODE_MEMBERS))))
            return false;
    return true;
}

static bool choose_source(cmg_view *view, cmg_error *error) {
    const cmg_label_header *header = view->header;
    const cmg_view_options *options = &view->options;
    double on = isnan(options->epsilon_on) ? header->epsilon_on : options->epsilon_on;
    double off = isnan(options->epsilon_off) ? on : options->epsilon_off;
    view->thresholds = (cmg_thresholds){on, off, header->epsilon_pen};
    if (options->level == CMG_LEVEL_CONTACT) {
        view->members = &view->file->tables.contact_name;
        view->source = header->sparse ? CMG_NEAR_CONTACT : CMG_CONTACT;
        return check_stored_level(view, "principal contacts", "--contacts", error);
    }
    if (options->level == CMG_LEVEL_MODE) {
        view->members = &view->mode_names;
        view->source = CMG_TOUCH_MODE;
        return check_stored_level(view, "touches", "--touches", error) && name_modes(view, error);
    }
    view->members = options->level == CMG_LEVEL_BODY ? &header->pair : &header->template_name;
    view->source = CMG_FORMATION;
    if (on == header->epsilon_on && off == on)
        return true;
    view->source = header->sparse ? CMG_NEAR_GAP : CMG_GAP;
    return check_thresholds(view, error);
}

int32_t cmg_pair_of_member(const cmg_view *view, size_t member) {
    switch (view->options.level) {
    case CMG_LEVEL_BAND:
        return view->header->template_pair[member];
    case CMG_LEVEL_CONTACT:
        return view->file->tables.contact_pair[member];
    case CMG_LEVEL_MODE:
        return (int32_t)(member / CMG_MODE_MEMBERS);
    default:
        return (int32_t)member;
    }
}

static size_t member_of_template(const cmg_view *view, size_t id) {
    return view->options.level == CMG_LEVEL_BAND ? id : (size_t)view->header->template_pair[id];
}

void cmg_band_members(const cmg_view *view, const uint8_t *band, uint64_t *key) {
    size_t templates = view->header->template_name.count;
    if (view->options.level == CMG_LEVEL_BAND) {
        cmg_pack_key(band, templates, key);
        return;
    }
    memset(key, 0, view->words * sizeof *key);
    for (size_t id = 0; id < templates; id++)
        if (band[id])
            cmg_add_member(key, member_of_template(view, id));
}

static bool read_stored_keys(cmg_view *view, cmg_error *error) {
    enum { BATCH = 4096 };
    size_t count = (size_t)view->file->tables.formation_count;
    cmg_formation_lists lists = {0};
    view->stored_keys = cmg_allocate(count, view->words * sizeof(uint64_t), error);
    bool ok = view->stored_keys != NULL;
    for (size_t first = 0; ok && first < count; first += BATCH) {
        ok = cmg_label_file_formation_lists(view->file, (int64_t)first,
                                            count - first < BATCH ? count - first : BATCH, &lists,
                                            error);
        for (size_t i = 0; ok && i < lists.count; i++)
            for (int64_t at = lists.offset[i]; at < lists.offset[i + 1]; at++)
                cmg_add_member(view->stored_keys + (first + i) * view->words,
                               member_of_template(view, (size_t)lists.templates[at]));
    }
    cmg_formation_lists_free(&lists);
    return ok;
}

static bool mark_pairs(cmg_view *view, const char *text, bool kept, cmg_error *error) {
    const cmg_label_header *header = view->header;
    const char *flag = kept ? "--pair" : "--no-pair";
    cmg_pair_glob glob = {0};
    bool ok = cmg_pair_glob_parse(text, &glob, error) || cmg_fail_at(error, "%s", flag);
    bool found = false;
    for (size_t pair = 0; ok && pair < header->pair.count; pair++) {
        const int32_t *bodies = header->pair_body + 2 * pair;
        if (cmg_pair_glob_matches(&glob, header->body.items[bodies[0]],
                                  header->body.items[bodies[1]])) {
            view->kept_pair[pair] = kept;
            found = true;
        }
    }
    cmg_pair_glob_free(&glob);
    return ok && (found ||
                  cmg_fail(error, "%s %s matches no pair of %s; cmg-batch inspect lists its bodies",
                           flag, text, view->file->path));
}

static bool choose_pairs(cmg_view *view, cmg_error *error) {
    const cmg_globs *pairs = &view->options.pairs, *no_pairs = &view->options.no_pairs;
    memset(view->kept_pair, pairs->count == 0, view->header->pair.count);
    for (int i = 0; i < pairs->count; i++)
        if (!mark_pairs(view, pairs->items[i], true, error))
            return false;
    for (int i = 0; i < no_pairs->count; i++)
        if (!mark_pairs(view, no_pairs->items[i], false, error))
            return false;
    for (size_t member = 0; member < view->members->count; member++)
        if (view->kept_pair[cmg_pair_of_member(view, member)])
            cmg_add_member(view->kept_members, member);
    return true;
}

static bool choose_episodes(cmg_view *view, cmg_error *error) {
    const cmg_label_header *header = view->header;
    if (!cmg_choose_episodes(view->file, view->options.episodes, view->kept_episode, error))
        return false;
    for (size_t i = 0; i < header->episode_count; i++) {
        if (!view->kept_episode[i])
            continue;
        view->episode_count++;
        view->row_count += header->episode_offset[i + 1] - header->episode_offset[i];
    }
    return true;
}

bool cmg_view_init(cmg_view *view, const cmg_label_file *file, const cmg_view_options *options,
                   cmg_error *error) {
    *view = (cmg_view){.file = file, .header = &file->header, .options = *options};
    if (!choose_source(view, error))
        return false;
    view->words = cmg_key_words(view->members->count);
    view->kept_episode = cmg_allocate(file->header.episode_count, sizeof(bool), error);
    view->kept_pair = cmg_allocate(file->header.pair.count, sizeof(bool), error);
    view->kept_members = cmg_allocate(view->words, sizeof(uint64_t), error);
    return view->kept_episode && view->kept_pair && view->kept_members &&
           choose_episodes(view, error) && choose_pairs(view, error) &&
           (view->source != CMG_FORMATION || read_stored_keys(view, error));
}

void cmg_view_free(cmg_view *view) {
    cmg_strings_free(&view->mode_names);
    cmg_formations_free(&view->standing);
    free(view->stored_keys);
    free(view->kept_episode);
    free(view->kept_pair);
    free(view->kept_members);
    free(view->standing_of);
    *view = (cmg_view){0};
}

int64_t cmg_settling_rows(const cmg_label_header *header, int64_t episode) {
    int64_t rows = header->episode_offset[episode + 1] - cmg_episode_origin(header, episode);
    return rows < 200 ? rows / 20 : 10;
}

bool cmg_view_hides_members(const cmg_view *view) {
    return view->standing_of || view->options.pairs.count > 0 || view->options.no_pairs.count > 0;
}

bool cmg_view_has_standing(const cmg_view *view) {
    for (int32_t id = 0; id < view->standing.count; id++)
        for (size_t word = 0; word < view->words; word++)
            if (cmg_formation_key(&view->standing, id)[word])
                return true;
    return false;
}

const uint64_t *cmg_standing_members(const cmg_view *view, int64_t episode) {
    int32_t id = view->standing_of ? view->standing_of[episode] : -1;
    return id < 0 ? NULL : cmg_formation_key(&view->standing, id);
}

void cmg_shown_pairs(const cmg_view *view, int64_t episode, bool *shown) {
    const uint64_t *standing = cmg_standing_members(view, episode);
    memcpy(shown, view->kept_pair, view->header->pair.count);
    if (standing) {
        CMG_FOR_MEMBERS(member, standing, view->members->count) {
            shown[cmg_pair_of_member(view, member)] = false;
        }
    }
}
