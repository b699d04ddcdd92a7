#include "io/scene/mjcf/variants.h"

#include <stdlib.h>

/* None of these means anything to XML, or starts a line. */
static const char NUMBERS[] = "0123456789.-+eE ";

/* Whether the cut model and the survey stay the same for any value that `cmg_read_own` takes. */
static bool is_free(cmg_outline *outline, const cmg_element *element, const char *name,
                    cmg_free_value *value) {
    bool is_geom = cmg_element_is(element, "geom");
    if (cmg_element_is(element, "site") || (is_geom && !element->slot))
        return cmg_is_one_of(name, "pos quat size");
    if (cmg_element_is(element, "inertial"))
        return !outline->has_aligned && cmg_is_one_of(name, "pos quat mass diaginertia");
    if (is_geom) {
        value->own = &outline->geoms[element->slot - 1].own;
        value->type = outline->geoms[element->slot - 1].type;
    } else if (cmg_element_is(element, "body")) {
        value->own = &outline->bodies[element->slot - 1].own;
    } else {
        return false;
    }
    value->part = *name == 'p' ? CMG_OWN_POSITION : *name == 'q' ? CMG_OWN_TURN : CMG_OWN_SIZE;
    return (value->own->has_position && strcmp(name, "pos") == 0) ||
           (value->own->has_quaternion && strcmp(name, "quat") == 0) ||
           (value->own->has_size && strcmp(name, "size") == 0);
}

/* It stops at the first attribute that is not written plainly. */
static bool add_values(cmg_outline *outline, const cmg_element *element, cmg_variants *variants,
                       cmg_error *error) {
    if (element->offset < 0)
        return true;
    const char *at = variants->text + element->offset + 1 + strlen(element->name);
    for (const char *const *attribute = element->attributes; *attribute; attribute += 2) {
        size_t name_length = strlen(attribute[0]), length = strlen(attribute[1]);
        at += strspn(at, " \t\r\n");
        if (strncmp(at, attribute[0], name_length) != 0 || at[name_length] != '=')
            return true;
        char quote = at[name_length + 1];
        at += name_length + 2;
        if ((quote != '"' && quote != '\'') || strncmp(at, attribute[1], length) != 0 ||
            at[length] != quote)
            return true;
        cmg_free_value value = {.start = (size_t)(at - variants->text), .length = length};
        if (strspn(at, NUMBERS) == length && is_free(outline, element, attribute[0], &value)) {
            if (!cmg_reserve(&variants->values, &variants->capacity, variants->count + 1,
                             sizeof value, error))
                return false;
            variants->values[variants->count++] = value;
        }
        at += length + 1;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool add_within(cmg_outline *outline, const cmg_element *parent, cmg_variants *variants,
                       cmg_error *error) {
    CMG_EACH_CHILD(child, parent) {
        if (!add_values(outline, child, variants, error) ||
            (cmg_element_is(child, "body") && !add_within(outline, child, variants, error)))
            return false;
    }
    return true;
}

bool cmg_variants_find(cmg_outline *outline, const char *text, cmg_variants *variants,
                       cmg_error *error) {
    *variants = (cmg_variants){0};
    bool has_includes = outline->document.files->next != NULL;
    if (has_includes)
        return true;
    *variants = (cmg_variants){.text = strdup(text)};
    if (!variants->text)
        return cmg_fail_memory(error);
    CMG_EACH_CHILD(section, outline->root) {
        if (cmg_element_is(section, "worldbody") && !add_within(outline, section, variants, error))
            return false;
    }
    return true;
}

void cmg_variants_free(cmg_variants *variants) {
    free(variants->text);
    free(variants->values);
    *variants = (cmg_variants){0};
}

static bool take_value(const cmg_free_value *value, const char *text, size_t length) {
    char numbers[256];
    if (length >= sizeof numbers)
        return false;
    memcpy(numbers, text, length);
    numbers[length] = '\0';
    return cmg_read_own(value->part, numbers, value->type, value->own);
}

bool cmg_variants_apply(const cmg_variants *variants, const char *text) {
    if (!variants->text || strlen(text) > CMG_MAX_SCENE_BYTES)
        return false;
    size_t done = 0;
    for (size_t i = 0; i < variants->count; i++) {
        const cmg_free_value *value = &variants->values[i];
        if (strncmp(text, variants->text + done, value->start - done) != 0)
            return false;
        text += value->start - done;
        size_t length = strspn(text, NUMBERS);
        if (value->own && !take_value(value, text, length))
            return false;
        text += length;
        done = value->start + value->length;
    }
    return strcmp(text, variants->text + done) == 0;
}
