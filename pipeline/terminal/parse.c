#include "pipeline/terminal/arguments.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/files.h"
#include "pipeline/terminal/option_table.h"

const char *cmg_command_name(cmg_command command) {
    return CMG_COMMANDS[command].name;
}

/* Whole numbers may also be written as 1e6. */
static bool parse_whole(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end)
        return errno == 0;
    double real = strtod(text, &end);
    if (end == text || *end || real != floor(real) || !(fabs(real) <= 0x1p53))
        return false;
    *value = (int64_t)real;
    return true;
}

static bool take_whole(const cmg_option *option, const char *text, int64_t *value,
                       cmg_error *error) {
    if (parse_whole(text, value) && *value >= option->least && *value <= option->most)
        return true;
    if (option->most == INT64_MAX)
        return cmg_fail(error, "%s %s: give a whole number, %s or more", option->name, text,
                        cmg_count_text(option->least).text);
    return cmg_fail(error, "%s %s: give a whole number from %s to %s", option->name, text,
                    cmg_count_text(option->least).text, cmg_count_text(option->most).text);
}

static bool take_length(const cmg_option *option, const char *text, double *value,
                        cmg_error *error) {
    char *end;
    *value = strtod(text, &end);
    return (end != text && !*end && *value >= 0) ||
           cmg_fail(error, "%s %s: give a length in metres that is not negative, such as 0.001",
                    option->name, text);
}

static bool take_rate(const cmg_option *option, const char *text, double *value, cmg_error *error) {
    char *end;
    *value = strtod(text, &end);
    return (end != text && !*end && *value > 0 && isfinite(*value)) ||
           cmg_fail(error, "%s %s: give the rows in a second, such as 20", option->name, text);
}

/* The value is `least` for the first choice in the option's "a|b|c", and counts up from there. */
static bool take_choice(const cmg_option *option, const char *text, int *value, cmg_error *error) {
    const char *choice = option->value;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(text, choice, length) == 0) {
            *value = (int)option->least + index;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return cmg_fail(error, "%s %s: give one of %s", option->name, text, option->value);
}

static bool take_part(const char *text, cmg_arguments *arguments, cmg_error *error) {
    const char *slash = strchr(text, '/');
    char first[32] = "";
    if (slash && (size_t)(slash - text) < sizeof first)
        memcpy(first, text, (size_t)(slash - text));
    if (slash && parse_whole(first, &arguments->part) &&
        parse_whole(slash + 1, &arguments->part_count) && arguments->part >= 0 &&
        arguments->part < arguments->part_count && arguments->part_count <= INT32_MAX)
        return true;
    return cmg_fail(error, "--part %s: give K/N with K from 0 to N-1, such as 0/8", text);
}

/* Each list has room for every word of the command line. */
static void append(const char *const *list, int *count, const char *text) {
    ((const char **)list)[(*count)++] = text;
}

static const char ***list_of(const cmg_option *option, cmg_arguments *arguments) {
    return (const char ***)((char *)arguments + option->field);
}

static bool take_value(const cmg_option *option, const char *text, cmg_arguments *arguments,
                       cmg_error *error) {
    void *field = (char *)arguments + option->field;
    switch (option->kind) {
    case CMG_OPTION_FLAG:
        *(bool *)field = true;
        return true;
    case CMG_OPTION_TEXT:
        *(const char **)field = text;
        return true;
    case CMG_OPTION_WHOLE:
        return take_whole(option, text, field, error);
    case CMG_OPTION_LENGTH:
        return take_length(option, text, field, error);
    case CMG_OPTION_CHOICE:
        return take_choice(option, text, field, error);
    case CMG_OPTION_PART:
        return take_part(text, arguments, error);
    case CMG_OPTION_RATE:
        return take_rate(option, text, field, error);
    case CMG_OPTION_LIST:
        append(*list_of(option, arguments), (int *)((char *)arguments + option->count_field), text);
        return true;
    }
    return false;
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && strncmp(name, word, length) == 0;
}

static const cmg_option *find_option(const char *word, cmg_command command, cmg_error *error) {
    size_t length = strcspn(word, "=");
    const char *names[CMG_MAX_OPTIONS];
    size_t count = 0;
    const cmg_option *elsewhere = NULL;
    for (const cmg_option *option = CMG_OPTIONS; option->name; option++) {
        bool named = is_named(option->name, word, length) || is_named(option->letter, word, length);
        if (!cmg_option_applies(option, command))
            elsewhere = named && !elsewhere ? option : elsewhere;
        else if (named)
            return option;
        else
            names[count++] = option->name;
    }
    const char *name = cmg_command_name(command);
    cmg_bytes others = {0};
    for (unsigned left = elsewhere ? elsewhere->commands : 0; left; left &= left - 1)
        cmg_bytes_print(&others, error, "%s%s",
                        !others.size        ? ""
                        : left & (left - 1) ? ", "
                                            : " or ",
                        cmg_command_name(__builtin_ctz(left)));
    if (others.data)
        cmg_fail(error, "%s goes with %s, not with %s; see cmg-batch %s --help", elsewhere->name,
                 others.data, name, name);
    else
        cmg_fail(error, "unknown option %.*s; the nearest is %s (see cmg-batch %s --help)",
                 (int)length, word, names[cmg_nearest_name(word, names, count)], name);
    cmg_bytes_free(&others);
    return NULL;
}

/* Takes the option at argv[*at], and moves `at` to its last word. */
static bool take_option(int argc, char **argv, int *at, cmg_arguments *arguments,
                        cmg_error *error) {
    const cmg_option *option = find_option(argv[*at], arguments->command, error);
    if (!option)
        return false;
    const char *equals = strchr(argv[*at], '=');
    if (option->kind == CMG_OPTION_FLAG)
        return equals ? cmg_fail(error, "%s takes no value; give it alone", option->name)
                      : take_value(option, NULL, arguments, error);
    const char *text = equals ? equals + 1 : "";
    if (!equals && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        text = argv[++*at];
    if (!*text)
        return cmg_fail(error, "%s needs a value: %s %s", option->name, option->name,
                        option->value);
    return take_value(option, text, arguments, error);
}

/* A bare word that is no file, and starts as a command does, is likelier a mistyped command. */
static bool check_first_word(const char *word, cmg_error *error) {
    const char *names[CMG_COMMAND_COUNT];
    for (int i = 0; i < CMG_COMMAND_COUNT; i++)
        names[i] = CMG_COMMANDS[i].name;
    const char *nearest = names[cmg_nearest_name(word, names, CMG_COMMAND_COUNT)];
    if (strpbrk(word, "./@") || cmg_path_exists(word) || strncasecmp(word, nearest, 2) != 0)
        return true;
    return cmg_fail(error, "%s is neither a file nor a command; did you mean cmg-batch %s?", word,
                    nearest);
}

static bool check_operands(const cmg_arguments *arguments, cmg_error *error) {
    const cmg_command_entry *entry = &CMG_COMMANDS[arguments->command];
    const cmg_input *input = &arguments->input;
    if (input->input_count == 0)
        return cmg_fail(error, "no file was named; use cmg-batch %s, or see cmg-batch --help",
                        entry->usage);
    if (input->input_count > 1 && !entry->takes_many)
        return cmg_fail(error, "%s takes one file, so %s is too many; use cmg-batch %s",
                        entry->name, input->inputs[1], entry->usage);
    if (entry->needs_output && !arguments->output)
        return cmg_fail(error, "%s needs an output; use cmg-batch %s", entry->name, entry->usage);
    if (arguments->command == CMG_SHOW && arguments->row < 0)
        return cmg_fail(error, "show needs a row; use cmg-batch %s", entry->usage);
    if (input->catalog.isa != CMG_ISA_BEST && !cmg_isa_available(input->catalog.isa))
        return cmg_fail(error,
                        "this processor cannot run --isa %s; leave the option out, to get %s",
                        cmg_isa_name(input->catalog.isa), cmg_isa_name(cmg_best_isa()));
    if (input->dense && input->sparse)
        return cmg_fail(error, "--dense does not go with --sparse; give one of them");
    if (arguments->touches && arguments->no_touches)
        return cmg_fail(error, "--touches does not go with --no-touches; give one of them");
    if (input->batch && input->no_batch)
        return cmg_fail(error, "--batch does not go with --no-batch; give one of them");
    if (arguments->in_place && arguments->part_count)
        return cmg_fail(error, "--in-place does not go with --part; merge the parts, then run the "
                               "same command with --in-place and without --part");
    return true;
}

static bool start(int argc, char **argv, cmg_arguments *arguments, cmg_error *error) {
    *arguments = (cmg_arguments){.input.catalog = cmg_default_options(),
                                 .slip = CMG_DEFAULT_SLIP,
                                 .shards = 1,
                                 .row = -1,
                                 .criteria.max_depth = NAN,
                                 .epsilon_off = NAN};
    cmg_input *input = &arguments->input;
    input->inputs = cmg_allocate((size_t)argc, sizeof(char *), error);
    cmg_bytes line = {0};
    bool ok = input->inputs && cmg_bytes_print(&line, error, "cmg-batch");
    for (const cmg_option *option = CMG_OPTIONS; ok && option->name; option++) {
        if (option->kind != CMG_OPTION_LIST || *list_of(option, arguments))
            continue;
        *list_of(option, arguments) =
            (const char **)cmg_allocate((size_t)argc, sizeof(char *), error);
        ok = *list_of(option, arguments) != NULL;
    }
    for (int i = 1; ok && i < argc; i++)
        ok = cmg_bytes_quote(&line, argv[i], error);
    arguments->command_line = line.data;
    for (int i = 0; argc > 1 && i < CMG_COMMAND_COUNT; i++) {
        if (strcmp(argv[1], CMG_COMMANDS[i].name) == 0) {
            arguments->command = (cmg_command)i;
            arguments->named_command = true;
        }
    }
    return ok;
}

bool cmg_parse_arguments(int argc, char **argv, cmg_arguments *arguments, cmg_error *error) {
    if (!start(argc, argv, arguments, error))
        return false;
    if (argc > 1 && !arguments->named_command && !check_first_word(argv[1], error))
        return false;
    bool options_ended = false;
    for (int at = 1 + arguments->named_command; at < argc; at++) {
        const char *word = argv[at];
        if (options_ended || word[0] != '-' || !word[1])
            append(arguments->input.inputs, &arguments->input.input_count, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!take_option(argc, argv, &at, arguments, error))
            return false;
    }
    arguments->input.part = arguments->part;
    arguments->input.part_count = arguments->part_count;
    return arguments->help || arguments->version || check_operands(arguments, error);
}

void cmg_arguments_free(cmg_arguments *arguments) {
    free((void *)arguments->input.inputs);
    for (const cmg_option *option = CMG_OPTIONS; option->name; option++) {
        if (option->kind != CMG_OPTION_LIST)
            continue;
        free((void *)*list_of(option, arguments));
        *list_of(option, arguments) = NULL;
    }
    free(arguments->command_line);
}
