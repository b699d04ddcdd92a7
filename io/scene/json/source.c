#include <string.h>

#include "io/scene/json/body_parts.h"

/* Each form's first key tells it from the others. */
static const struct {
    cmg_source_form form;
    const char *keys[4];
} FORMS[] = {
    {CMG_SOURCE_COLUMNS, {"dataset", "column", "quaternion"}},
    {CMG_SOURCE_SPLIT, {"position", "orientation", "quaternion"}},
    {CMG_SOURCE_MATRIX, {"matrix"}},
};

enum { FORM_COUNT = sizeof FORMS / sizeof *FORMS, LAST_COLUMN = 1 << 30 };

static bool find_form(const json_t *object, int *found, cmg_error *error) {
    static const char *const any_key[] = {"dataset",     "column", "quaternion", "position",
                                          "orientation", "matrix", NULL};
    if (!cmg_json_check_keys(object, any_key, error))
        return false;
    int count = 0;
    for (int i = 0; i < FORM_COUNT; i++) {
        if (json_object_get(object, FORMS[i].keys[0])) {
            *found = i;
            count++;
        }
    }
    if (count != 1)
        return cmg_fail(error, "it has %s of \"dataset\", \"position\" and \"matrix\"; give one",
                        count ? "several" : "none");
    return cmg_json_check_keys(object, FORMS[*found].keys, error);
}

/* Slashes at either end are dropped, since the path starts from the episode's group. */
bool cmg_read_path(const json_t *object, const char *key, char **path, cmg_error *error) {
    const json_t *value = json_object_get(object, key);
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    text += strspn(text, "/");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '/')
        length--;
    if (length == 0)
        return cmg_json_fail(value, key, "a dataset's path within the episode", error);
    *path = cmg_format(error, "%.*s", (int)length, text);
    return *path != NULL;
}

bool cmg_read_column(const json_t *object, int *column, cmg_error *error) {
    int32_t value = 0;
    if (!cmg_json_integer(object, "column", &value, error))
        return false;
    *column = value;
    return (value >= 0 && value <= LAST_COLUMN) ||
           cmg_fail(error, "column is %d; give the first column, counted from 0", value);
}

bool cmg_read_source(const json_t *object, cmg_source *source, cmg_error *error) {
    static const char *const orders[] = {"wxyz", "xyzw", NULL};
    if (!json_is_object(object))
        return cmg_json_fail(object, "it", "an object such as {\"dataset\": \"states\"}", error);
    int form = 0, order = -1;
    if (!find_form(object, &form, error) ||
        !cmg_read_path(object, FORMS[form].keys[0], &source->dataset, error) ||
        !cmg_read_column(object, &source->column, error) ||
        !cmg_json_choice(object, "quaternion", orders, &order, error))
        return false;
    source->form = FORMS[form].form;
    if (order >= 0)
        source->order = order == 0 ? CMG_ORDER_WXYZ : CMG_ORDER_XYZW;
    return !cmg_json_get(object, "orientation") ||
           cmg_read_path(object, "orientation", &source->orientation, error);
}
