/* Reading the elements of a tree. */
#include <float.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "core/text.h"
#include "io/scene/xml/xml.h"

bool cmg_is_one_of(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool cmg_attribute_is(const cmg_element *element, const char *name, const char *value) {
    const char *actual = cmg_attribute(element, name);
    return actual && strcmp(actual, value) == 0;
}

cmg_element *cmg_child(const cmg_element *parent, const char *name) {
    for (cmg_element *child = parent ? parent->children : NULL; child; child = child->next)
        if (cmg_element_is(child, name))
            return child;
    return NULL;
}

void cmg_locate_element(const cmg_element *element, cmg_error *error) {
    const char *name = cmg_attribute(element, "name");
    cmg_locate_error(error, "%s, line %d, <%s%s%.80s%s>", element->file->place, element->line,
                     element->name, name ? " name=\"" : "", name ? name : "", name ? "\"" : "");
}

static bool fail_unknown(const cmg_element *element, const char *name, const char *known,
                         cmg_error *error) {
    cmg_strings words = {0};
    bool ok = true;
    for (; ok && *known; known += strspn(known, " ")) {
        ok = cmg_strings_add(&words, error, "%.*s", (int)strcspn(known, " "), known);
        known += strcspn(known, " ");
    }
    if (ok && words.count > 0)
        cmg_fail_element(
            error, element,
            "unknown attribute \"%.80s\"; the nearest is \"%s\"; mend it, or drop it if it has no "
            "bearing on the geometry",
            name,
            words.items[cmg_nearest_name(name, (const char *const *)words.items, words.count)]);
    cmg_strings_free(&words);
    return false;
}

bool cmg_check_attributes_among(const cmg_element *element, const char *known, cmg_error *error) {
    for (const char *const *name = element->attributes; *name; name += 2)
        if (!cmg_is_one_of(*name, known))
            return fail_unknown(element, *name, known, error);
    return true;
}

static locale_t plain_locale;

static void make_locale(void) {
    plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
}

/* Up to 15 digits with no exponent. They and their power of ten are exact as doubles, so one
 * division rounds as strtod does. */
static bool read_short_decimal(const char *text, double *number, char **end) {
    const char *at = text + (*text == '-');
    int64_t whole = 0, scale = 1;
    int digits = 0;
    for (bool has_point = false; digits <= DBL_DIG && *at && *at != ' '; at++) {
        if (*at == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (*at < '0' || *at > '9')
            return false;
        whole = 10 * whole + (*at - '0');
        scale *= has_point ? 10 : 1;
        digits++;
    }
    *number = copysign((double)whole / (double)scale, *text == '-' ? -1 : 1);
    *end = (char *)at;
    return digits > 0 && digits <= DBL_DIG;
}

double cmg_read_number(const char *text, char **end) {
    double number;
    if (read_short_decimal(text, &number, end))
        return number;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locale);
    return strtod_l(text, end, plain_locale);
}

int64_t cmg_read_numbers(const char *text, double *numbers, size_t room) {
    if (!text)
        return -1;
    for (size_t count = 0;; count++) {
        while (*text == ' ')
            text++;
        if (!*text)
            return (int64_t)count;
        char *end;
        double number = cmg_read_number(text, &end);
        if (end == text || (*end && *end != ' ') || !isfinite(number))
            return -1;
        if (count < room)
            numbers[count] = number;
        text = end;
    }
}

bool cmg_read_vector(const cmg_element *element, const char *name, const char *text,
                     double *numbers, int count, cmg_error *error) {
    return !text || cmg_read_numbers(text, numbers, (size_t)count) == count ||
           cmg_fail_element(error, element, "%s is \"%.80s\"; give %d finite number%s", name, text,
                            count, count == 1 ? "" : "s");
}
