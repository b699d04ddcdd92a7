#include "io/scene/json/json_values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Jansson recurses, and its own limit is too deep for a thread with a small stack. */
static bool check_depth(const char *text, const char *place, cmg_error *error) {
    int depth = 0, line = 1;
    for (bool quoted = false; *text; text++) {
        line += *text == '\n';
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        if (depth > CMG_MAX_SCENE_DEPTH)
            return cmg_fail(error,
                            "%s, line %d: brackets are nested deeper than the limit of %d; check "
                            "that this is a scene",
                            place, line, CMG_MAX_SCENE_DEPTH);
    }
    return true;
}

static const char *remedy(const json_error_t *fault) {
    if (json_error_code(fault) == json_error_duplicate_key)
        return "keep one of the two";
    if (json_error_code(fault) == json_error_numeric_overflow || strstr(fault->text, "'NaN'") ||
        strstr(fault->text, "'Infinity'") || strstr(fault->text, "'-'"))
        return "give a finite number";
    if (json_error_code(fault) == json_error_null_character)
        return "take the zero character out";
    if (json_error_code(fault) == json_error_premature_end_of_input)
        return "the scene is empty or cut short, so give all of it";
    return "a scene is plain JSON, with double quotes, no comments and no trailing commas";
}

json_t *cmg_json_parse(const char *text, const char *place, cmg_error *error) {
    if (!check_depth(text, place, error))
        return NULL;
    json_error_t fault;
    errno = 0;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    /* Jansson reports most failed allocations as faults of syntax, or not at all. */
    if (!root && (errno == ENOMEM || !*fault.text)) {
        cmg_fail_memory(error);
        cmg_locate_error(error, "%s", place);
    } else if (!root) {
        cmg_fail(error, "%s, line %d, column %d: %s; %s", place, fault.line, fault.column,
                 fault.text, remedy(&fault));
    }
    return root;
}

const json_t *cmg_json_get(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool cmg_json_fail(const json_t *value, const char *what, const char *wanted, cmg_error *error) {
    if (!value)
        return cmg_fail(error, "%s is missing; give %s", what, wanted);
    switch (json_typeof(value)) {
    case JSON_NULL:
        return cmg_fail(error, "%s is still null; fill it in with %s", what, wanted);
    case JSON_OBJECT:
        return cmg_fail(error, "%s is an object; give %s", what, wanted);
    case JSON_ARRAY:
        return cmg_fail(error, "%s is a list of %zu; give %s", what, json_array_size(value),
                        wanted);
    case JSON_STRING:
        return cmg_fail(error, "%s is the string \"%.80s\"; give %s", what,
                        json_string_value(value), wanted);
    case JSON_TRUE:
    case JSON_FALSE:
        return cmg_fail(error, "%s is %s; give %s", what, json_is_true(value) ? "true" : "false",
                        wanted);
    default:
        return cmg_fail(error, "%s is %.15g; give %s", what, json_number_value(value), wanted);
    }
}

static size_t count_names(const char *const *names) {
    size_t count = 0;
    while (names[count])
        count++;
    return count;
}

static bool fail_unknown(const char *kind, const char *word, const char *const *names,
                         cmg_error *error) {
    size_t count = count_names(names);
    cmg_bytes list = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = cmg_bytes_print(&list, error, "%s%s", i ? ", " : "", names[i]);
    if (ok)
        cmg_fail(error, "unknown %s \"%.80s\"; the nearest is \"%s\" (known here: %s)", kind, word,
                 names[cmg_nearest_name(word, names, count)], list.data);
    cmg_bytes_free(&list);
    return false;
}

bool cmg_json_check_keys(const json_t *object, const char *const *keys, cmg_error *error) {
    json_t *items = (json_t *)object; /* Jansson has no iterator over a const object */
    for (void *at = json_object_iter(items); at; at = json_object_iter_next(items, at)) {
        const char *key = json_object_iter_key(at);
        const char *const *known = keys;
        while (*known && strcmp(*known, key) != 0)
            known++;
        if (!*known)
            return fail_unknown("key", key, keys, error);
    }
    return true;
}

bool cmg_json_numbers(const json_t *value, const char *what, int count, double *values,
                      cmg_error *error) {
    if (count == 1) {
        *values = json_number_value(value);
        return json_is_number(value) || cmg_json_fail(value, what, "a number", error);
    }
    char words[64];
    if (json_array_size(value) != (size_t)count) {
        snprintf(words, sizeof words, "a list of %d numbers", count);
        return cmg_json_fail(value, what, words, error);
    }
    for (int i = 0; i < count; i++) {
        const json_t *item = json_array_get(value, (size_t)i);
        if (!json_is_number(item)) {
            snprintf(words, sizeof words, "%s[%d]", what, i);
            return cmg_json_fail(item, words, "a number", error);
        }
        values[i] = json_number_value(item);
    }
    return true;
}

bool cmg_json_real(const json_t *object, const char *key, double *value, cmg_error *error) {
    const json_t *item = cmg_json_get(object, key);
    return !item || cmg_json_numbers(item, key, 1, value, error);
}

bool cmg_json_integer(const json_t *object, const char *key, int32_t *value, cmg_error *error) {
    const json_t *item = cmg_json_get(object, key);
    if (!item)
        return true;
    double number = json_number_value(item);
    if (!json_is_number(item) || number != floor(number) || number < INT32_MIN ||
        number > INT32_MAX)
        return cmg_json_fail(item, key, "a whole number that fits in 32 bits", error);
    *value = (int32_t)number;
    return true;
}

bool cmg_json_bool(const json_t *object, const char *key, bool *value, cmg_error *error) {
    const json_t *item = cmg_json_get(object, key);
    if (item && !json_is_boolean(item))
        return cmg_json_fail(item, key, "true or false", error);
    if (item)
        *value = json_is_true(item);
    return true;
}

bool cmg_json_string(const json_t *object, const char *key, const char **value, cmg_error *error) {
    const json_t *item = cmg_json_get(object, key);
    if (item && !json_is_string(item))
        return cmg_json_fail(item, key, "a string", error);
    if (item)
        *value = json_string_value(item);
    return true;
}

bool cmg_json_pose(const json_t *object, const char *key, cmg_pose *value, cmg_error *error) {
    const json_t *item = cmg_json_get(object, key);
    double v[7] = {0};
    if (!item)
        return true;
    if (json_array_size(item) != 7)
        return cmg_json_fail(item, key, "a list of 7 numbers: x y z qw qx qy qz", error);
    if (!cmg_json_numbers(item, key, 7, v, error))
        return false;
    *value = (cmg_pose){{v[0], v[1], v[2]}, {v[3], v[4], v[5], v[6]}};
    return true;
}

bool cmg_json_choice(const json_t *object, const char *key, const char *const *choices, int *index,
                     cmg_error *error) {
    const char *word = NULL;
    if (!cmg_json_string(object, key, &word, error))
        return false;
    for (int i = 0; word && choices[i]; i++) {
        if (strcasecmp(word, choices[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return !word || fail_unknown(key, word, choices, error);
}
