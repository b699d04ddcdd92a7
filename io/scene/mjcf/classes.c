#include "io/scene/mjcf/classes.h"

#include "io/scene/mjcf/attributes.h"

static const struct {
    const char *element, *attribute;
} SETTINGS[CMG_SETTING_COUNT] = {
    [CMG_GEOM_TYPE] = {"geom", "type"},
    [CMG_GEOM_MESH] = {"geom", "mesh"},
    [CMG_GEOM_HFIELD] = {"geom", "hfield"},
    [CMG_GEOM_FROMTO] = {"geom", "fromto"},
    [CMG_GEOM_CONTYPE] = {"geom", "contype"},
    [CMG_GEOM_CONAFFINITY] = {"geom", "conaffinity"},
    [CMG_MESH_SCALE] = {"mesh", "scale"},
    [CMG_MESH_MAXHULLVERT] = {"mesh", "maxhullvert"},
    [CMG_MESH_INERTIA] = {"mesh", "inertia"},
    [CMG_ACTUATOR_DYNTYPE] = {"general", "dyntype"},
    [CMG_ACTUATOR_TIMECONST] = {"position", "timeconst"},
    [CMG_JOINT_KIND] = {"joint", "type"},
    [CMG_JOINT_LIMITED] = {"joint", "limited"},
};

const char *cmg_setting_of(const cmg_element *element, const cmg_class *defaults,
                           cmg_setting setting) {
    const char *own = cmg_attribute(element, SETTINGS[setting].attribute);
    return own ? own : defaults->values[setting];
}

const char *const *cmg_turn_of(const cmg_element *geom, const cmg_class *defaults) {
    for (const char *const *at = geom->attributes; *at; at += 2)
        if (strchr("axze", **at) && cmg_is_one_of(*at, CMG_TURNS))
            return at;
    return defaults->turn;
}

static bool add_class(cmg_classes *classes, cmg_class added, cmg_error *error) {
    if (!cmg_reserve(&classes->items, &classes->capacity, classes->count + 1, sizeof added, error))
        return false;
    classes->items[classes->count++] = added;
    return true;
}

/* As in MuJoCo, a class copies its parent as it stands then: a later section does not reach it. */
/* NOLINTNEXTLINE(misc-no-recursion): the document's depth is limited */
static bool read_class(cmg_element *element, size_t index, cmg_classes *classes, cmg_error *error) {
    cmg_class *own = &classes->items[index];
    CMG_EACH_CHILD(child, element) {
        if (!cmg_check_attributes(child, error))
            return false;
        if (cmg_element_is(child, "geom"))
            own->turn = cmg_turn_of(child, own);
        for (int i = 0; i < CMG_SETTING_COUNT; i++)
            if (cmg_element_is(child, SETTINGS[i].element))
                own->values[i] = cmg_setting_of(child, own, (cmg_setting)i);
    }
    CMG_EACH_CHILD(child, element) {
        if (!cmg_element_is(child, "default"))
            continue;
        cmg_class copy = classes->items[index];
        copy.name = cmg_attribute(child, "class");
        if (!copy.name)
            return cmg_fail_element(error, child, "it has no name; give it class=\"...\"");
        if (!add_class(classes, copy, error) ||
            !read_class(child, classes->count - 1, classes, error))
            return false;
    }
    return true;
}

bool cmg_classes_read(cmg_element *root, cmg_classes *classes, cmg_error *error) {
    if (!add_class(classes, (cmg_class){.name = "main"}, error))
        return false;
    CMG_EACH_CHILD(section, root) {
        if (!cmg_element_is(section, "default"))
            continue;
        /* Before MuJoCo 3, the top class could have any name. */
        if (cmg_attribute(section, "class"))
            classes->items[0].name = cmg_attribute(section, "class");
        if (!read_class(section, 0, classes, error))
            return false;
    }
    return true;
}

const cmg_class *cmg_class_of(const cmg_classes *classes, const cmg_element *element,
                              const char *key, const cmg_class *inherited, cmg_error *error) {
    const char *name = cmg_attribute(element, key);
    if (!name)
        return inherited;
    for (size_t i = 0; i < classes->count; i++)
        if (strcmp(classes->items[i].name, name) == 0)
            return &classes->items[i];
    cmg_fail_element(error, element, "no <default> has the class \"%.80s\"; add it", name);
    return NULL;
}
