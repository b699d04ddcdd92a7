/* Patterns for the names of bodies: one glob, or "GLOB,GLOB" for a pair. */
#ifndef CMG_CORE_PAIR_GLOB_H
#define CMG_CORE_PAIR_GLOB_H

#include "core/error.h"

/* A name also matches itself, since names such as "link[0]" are not their own globs. */
bool cmg_glob_matches(const char *glob, const char *name);
/* Whether the glob matches the name without the help of a wildcard. */
bool cmg_glob_names(const char *glob, const char *name);

typedef struct {
    char *sides[2];
} cmg_pair_glob;

/* Splits the text at the first comma that is neither escaped nor in brackets. */
bool cmg_pair_glob_parse(const char *text, cmg_pair_glob *glob, cmg_error *error);
/* Also takes one that is zeroed, or that failed to parse. */
void cmg_pair_glob_free(cmg_pair_glob *glob);
/* Either way round. */
bool cmg_pair_glob_matches(const cmg_pair_glob *glob, const char *a, const char *b);

#endif
