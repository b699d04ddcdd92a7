#include <math.h>

#include "io/analysis/exports.h"

/* In a quoted label Graphviz still reads backslash escapes and HTML entities. */
static void print_escaped(const char *text, FILE *stream) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            fprintf(stream, "\\%c", *text);
        else if (*text == '&')
            fputs("&amp;", stream);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, stream);
    }
}

/* A line for each member that is in `key` and not in `without`; returns how many there are. */
static size_t print_lines(const cmg_strings *names, const uint64_t *key, const uint64_t *without,
                          const char *sign, FILE *stream) {
    /* Older versions of Graphviz refuse a string of more than 16 kB. */
    enum { MOST_LINES = 12 };
    size_t count = 0;
    CMG_FOR_MEMBERS(member, key, names->count) {
        if ((without && cmg_has_member(without, member)) || ++count > MOST_LINES)
            continue;
        fputs(sign, stream);
        print_escaped(names->items[member], stream);
        fputs("\\l", stream);
    }
    if (count > MOST_LINES)
        fprintf(stream, "%s%zu more\\l", sign, count - MOST_LINES);
    return count;
}

static void print_node(const cmg_analysis *analysis, int32_t id, FILE *stream) {
    const cmg_formation_tally *formation = &analysis->tally.formations[id];
    fprintf(stream, "  %d [label=\"#%d: %.1f%% of rows\\l", id, id,
            100.0 * (double)formation->rows / (double)analysis->tally.rows);
    if (print_lines(analysis->view.members, formation->key, NULL, "", stream) == 0)
        fputs("(no contact)\\l", stream);
    fputs("\"];\n", stream);
}

static void print_edge(const cmg_analysis *analysis, const cmg_transition *transition,
                       int64_t highest_count, FILE *stream) {
    const uint64_t *before = analysis->tally.formations[transition->from].key;
    const uint64_t *after = analysis->tally.formations[transition->to].key;
    fprintf(stream, "  %d -> %d [label=\" %s×\\l", transition->from, transition->to,
            cmg_count_text(transition->count).text);
    print_lines(analysis->view.members, after, before, " + ", stream);
    print_lines(analysis->view.members, before, after, " − ", stream);
    fprintf(stream, "\", penwidth=%.2f];\n",
            0.5 + 3 * sqrt((double)transition->count / (double)highest_count));
}

bool cmg_write_dot(const cmg_analysis *analysis, FILE *stream, cmg_error *error) {
    (void)error;
    const cmg_tally *tally = &analysis->tally;
    fputs(CMG_DOT_START "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#eef3f8\", "
                        "fontname=Helvetica, fontsize=11];\n"
                        "  edge [color=\"#5b6b7b\", fontname=Helvetica, fontsize=9];\n",
          stream);
    for (int32_t id = 0; id < tally->formation_count; id++)
        print_node(analysis, id, stream);
    int64_t commonest = 0;
    cmg_commonest_transitions(tally, 1, &commonest);
    for (int32_t i = 0; i < tally->transition_count; i++)
        print_edge(analysis, &tally->transitions[i], tally->transitions[commonest].count, stream);
    fputs("}\n", stream);
    return true;
}
