/* Typed values out of JSON objects. An optional key that is absent or null leaves its value alone.
 * Messages start at the key; callers put the way to the object before them. */
#ifndef CMG_IO_JSON_VALUES_H
#define CMG_IO_JSON_VALUES_H

#include <jansson.h>

#include "core/text.h"

enum { CMG_MAX_SCENE_DEPTH = 32 };

json_t *cmg_json_parse(const char *text, const char *place, cmg_error *error);

/* NULL for a key that is absent or null. */
const json_t *cmg_json_get(const json_t *object, const char *key);

/* False, with "`what` is a number; give `wanted`", or that it must be filled in. */
bool cmg_json_fail(const json_t *value, const char *what, const char *wanted, cmg_error *error);

/* The lists of keys and of choices end with NULL. */
bool cmg_json_check_keys(const json_t *object, const char *const *keys, cmg_error *error);

/* Required. `values` gets one number from a bare number when `count` is 1, else from a list. */
bool cmg_json_numbers(const json_t *value, const char *what, int count, double *values,
                      cmg_error *error);

/* Optional. A string lives as long as its object, and a choice may be in any letter case. */
bool cmg_json_real(const json_t *object, const char *key, double *value, cmg_error *error);
bool cmg_json_integer(const json_t *object, const char *key, int32_t *value, cmg_error *error);
bool cmg_json_bool(const json_t *object, const char *key, bool *value, cmg_error *error);
bool cmg_json_string(const json_t *object, const char *key, const char **value, cmg_error *error);
bool cmg_json_pose(const json_t *object, const char *key, cmg_pose *value, cmg_error *error);
bool cmg_json_choice(const json_t *object, const char *key, const char *const *choices, int *index,
                     cmg_error *error);

#endif
