#include <math.h>

#include "pipeline/commands/inspect/describe.h"

void cmg_add_episode_facts(cmg_table *facts, const int64_t *offsets, int64_t count,
                           const char *first, const char *last) {
    int64_t shortest = INT64_MAX, longest = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t rows = offsets[i + 1] - offsets[i];
        shortest = rows < shortest ? rows : shortest;
        longest = rows > longest ? rows : longest;
    }
    cmg_word rows = cmg_count_text(offsets[count]);
    if (count == 1)
        cmg_fact(facts, "episodes", "1: %s", first);
    else if (count > 1)
        cmg_fact(facts, "episodes", "%s: %s to %s", cmg_count_text(count).text, first, last);
    if (count <= 1)
        cmg_fact(facts, "rows", "%s", rows.text);
    else if (shortest == longest)
        cmg_fact(facts, "rows", "%s (%s an episode)", rows.text, cmg_count_text(longest).text);
    else
        cmg_fact(facts, "rows", "%s (%s to %s an episode)", rows.text,
                 cmg_count_text(shortest).text, cmg_count_text(longest).text);
}

void cmg_add_band_facts(cmg_table *facts, double epsilon_on, double epsilon_pen, double max_gap) {
    cmg_fact(facts, "epsilon_on", "%g m", epsilon_on);
    if (isinf(epsilon_pen))
        cmg_fact(facts, "epsilon_pen", "no limit");
    else
        cmg_fact(facts, "epsilon_pen", "%g m", epsilon_pen);
    if (isfinite(max_gap))
        cmg_fact(facts, "max_gap", "%g m", max_gap);
}

void cmg_add_list_facts(cmg_table *facts, const char *name, const cmg_strings *items) {
    for (size_t i = 0; i < items->count && i < CMG_MOST_LISTED; i++)
        cmg_fact(facts, i == 0 ? name : "", "%s", items->items[i]);
    if (items->count > CMG_MOST_LISTED)
        cmg_fact(facts, "", "and %zu more", items->count - CMG_MOST_LISTED);
}
