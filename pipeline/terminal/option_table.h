/* The commands and their options, from which both the parser and the help are made. */
#ifndef CMG_PIPELINE_OPTION_TABLE_H
#define CMG_PIPELINE_OPTION_TABLE_H

#include "pipeline/terminal/arguments.h"

typedef struct {
    const char *name, *usage, *purpose, *examples;
    bool takes_many, needs_output;
} cmg_command_entry;

extern const cmg_command_entry CMG_COMMANDS[CMG_COMMAND_COUNT];

typedef enum {
    CMG_OPTION_FLAG,
    CMG_OPTION_TEXT,
    CMG_OPTION_WHOLE,
    CMG_OPTION_LENGTH,
    CMG_OPTION_CHOICE,
    CMG_OPTION_PART,
    CMG_OPTION_RATE,
    CMG_OPTION_LIST
} cmg_option_kind;

typedef struct {
    const char *name, *value, *help;
    unsigned commands; /* a bit for each that takes it */
    cmg_option_kind kind;
    size_t field, count_field; /* offsets in cmg_arguments; a list has both */
    int64_t least, most;
    const char *letter;
} cmg_option;

enum { CMG_MAX_OPTIONS = 128 };

/* The last has no name. */
extern const cmg_option CMG_OPTIONS[];

static inline bool cmg_option_applies(const cmg_option *option, cmg_command command) {
    return option->commands >> command & 1;
}

#endif
