/* The few defaults that must be known before MuJoCo can load a model: those that decide which files
 * it needs, and those that its versions apply differently. MuJoCo applies all the others. */
#ifndef CMG_IO_MJCF_CLASSES_H
#define CMG_IO_MJCF_CLASSES_H

#include "io/scene/xml/xml.h"

typedef enum {
    CMG_GEOM_TYPE,
    CMG_GEOM_MESH,
    CMG_GEOM_HFIELD,
    CMG_GEOM_FROMTO,
    CMG_GEOM_CONTYPE,
    CMG_GEOM_CONAFFINITY,
    CMG_MESH_SCALE,
    CMG_MESH_MAXHULLVERT,
    CMG_MESH_INERTIA,
    CMG_JOINT_KIND,
    CMG_JOINT_LIMITED,
    CMG_ACTUATOR_DYNTYPE,
    CMG_ACTUATOR_TIMECONST,
    CMG_SETTING_COUNT
} cmg_setting;

typedef struct {
    const char *name;
    const char *values[CMG_SETTING_COUNT];
    const char *const *turn; /* of its geoms */
} cmg_class;

typedef struct {
    cmg_class *items; /* the first is "main" */
    size_t count, capacity;
} cmg_classes;

/* The caller frees `items`, on failure too. */
bool cmg_classes_read(cmg_element *root, cmg_classes *classes, cmg_error *error);

/* The class that the element's attribute `key` names, else `inherited`. NULL for an unknown one. */
const cmg_class *cmg_class_of(const cmg_classes *classes, const cmg_element *element,
                              const char *key, const cmg_class *inherited, cmg_error *error);

/* The element's own value, else its class's, else NULL. */
const char *cmg_setting_of(const cmg_element *element, const cmg_class *defaults,
                           cmg_setting setting);
/* The name and value of the attribute among CMG_TURNS that turns a geom, or NULL. As in MuJoCo 3,
 * the geom's own comes first, and its class's outranks any `quat`. */
const char *const *cmg_turn_of(const cmg_element *geom, const cmg_class *defaults);

#endif
