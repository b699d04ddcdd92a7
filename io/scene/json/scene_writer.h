/* A scene as JSON text, laid out for people to edit. */
#ifndef CMG_IO_SCENE_WRITER_H
#define CMG_IO_SCENE_WRITER_H

#include <jansson.h>

#include "core/text.h"

/* The caller frees it. Numbers keep 15 digits. */
char *cmg_write_scene(const json_t *scene, cmg_error *error);

/* json_pack, for values that hold names from a file. JSON has no way to spell a name that is not
 * UTF-8, so that gives NULL. `name` is for the message. */
json_t *cmg_json_pack(cmg_error *error, const char *name, const char *format, ...);
/* Each takes over `value`, and fails with the error as it is if that is NULL. */
bool cmg_json_set(json_t *object, const char *key, json_t *value, cmg_error *error);
bool cmg_json_append(json_t *list, json_t *value, cmg_error *error);

#endif
