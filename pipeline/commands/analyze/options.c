#include "pipeline/commands/analyze/options.h"

#include <math.h>

#include "io/analysis/analysis.h"

cmg_view_options cmg_view_options_of(const cmg_arguments *arguments) {
    const cmg_options *catalog = &arguments->input.catalog;
    return (cmg_view_options){
        .level = (cmg_level)arguments->level,
        .standing = (cmg_standing)arguments->standing,
        .epsilon_on = catalog->epsilon_on,
        .epsilon_off = arguments->epsilon_off,
        .min_rows = arguments->min_rows > 1 ? arguments->min_rows : 1,
        .pairs = {catalog->pair_globs, catalog->pair_glob_count},
        .no_pairs = {catalog->no_pair_globs, catalog->no_pair_glob_count},
        .episodes = {arguments->input.episodes, arguments->input.episode_glob_count},
    };
}

bool cmg_has_view_options(const cmg_arguments *arguments) {
    cmg_view_options options = cmg_view_options_of(arguments);
    return options.level != CMG_LEVEL_DEFAULT || options.standing != CMG_STANDING_DEFAULT ||
           !isnan(options.epsilon_on) || !isnan(options.epsilon_off) || options.min_rows > 1 ||
           options.pairs.count + options.no_pairs.count + options.episodes.count > 0;
}

static void add_facts(const cmg_analysis *analysis, int32_t id, cmg_table *facts) {
    const cmg_view *view = &analysis->view;
    if (id < 0) {
        cmg_fact(facts, "formation", "-1 (none: the row is invalid, or its episode is not chosen)");
        return;
    }
    const cmg_formation_tally *formation = &analysis->tally.formations[id];
    cmg_fact(facts, "formation", "%d (%s of %s rows) at level %s%s", id,
             cmg_count_text(formation->rows).text, cmg_count_text(view->row_count).text,
             cmg_level_name(view->options.level),
             view->standing_of ? ", without standing contacts" : "");
    CMG_FOR_MEMBERS(member, formation->key, view->members->count) {
        cmg_fact(facts, "", "%s", view->members->items[member]);
    }
}

bool cmg_add_analysed_formation(const cmg_arguments *arguments, const cmg_label_file *file,
                                int64_t row, cmg_table *facts, cmg_error *error) {
    cmg_view_options options = cmg_view_options_of(arguments);
    cmg_analysis analysis;
    int32_t id;
    bool ok = cmg_analyze(file, &options, true, &analysis, error) &&
              cmg_row_formation(&analysis, row, &id, error);
    if (ok)
        add_facts(&analysis, id, facts);
    cmg_analysis_free(&analysis);
    return ok;
}
