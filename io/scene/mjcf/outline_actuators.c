/* What a model's actuators drive, and how many columns they add to `states`. */
#include <stdlib.h>

#include "io/scene/mjcf/attributes.h"
#include "io/scene/mjcf/outline.h"

static double number_or(const char *text, double absent) {
    double number;
    return cmg_read_numbers(text, &number, 1) >= 1 ? number : absent;
}

static int count_activations(const cmg_outline *outline, const cmg_element *actuator) {
    double given = number_or(cmg_attribute(actuator, "actdim"), -1);
    if (given >= 0 && given <= INT8_MAX)
        return (int)given;
    cmg_error unknown;
    const cmg_class *defaults =
        cmg_class_of(&outline->classes, actuator, "class", outline->classes.items, &unknown);
    if (!defaults)
        return 0;
    const char *type = cmg_setting_of(actuator, defaults, CMG_ACTUATOR_DYNTYPE);
    bool filters = number_or(cmg_setting_of(actuator, defaults, CMG_ACTUATOR_TIMECONST), 0) > 0;
    if (cmg_is_one_of(actuator->name, "general plugin"))
        return type ? strcmp(type, "none") != 0 : filters;
    if (cmg_element_is(actuator, "position"))
        return filters;
    return cmg_is_one_of(actuator->name, "intvelocity cylinder muscle") +
           (number_or(cmg_attribute(actuator, "ki"), 0) > 0) +
           (number_or(cmg_attribute(actuator, "inductance"), 0) > 0);
}

static bool add_driven(cmg_outline *outline, const cmg_element *element, cmg_error *error) {
    return cmg_mjcf_names_add(&outline->driven_joints, cmg_attribute(element, "joint"), error) &&
           cmg_mjcf_names_add(&outline->driven_joints, cmg_attribute(element, "jointinparent"),
                              error) &&
           cmg_mjcf_names_add(&outline->driven_sites, cmg_attribute(element, "site"), error) &&
           cmg_mjcf_names_add(&outline->driven_sites, cmg_attribute(element, "cranksite"), error);
}

static bool read_actuators(cmg_outline *outline, const cmg_element *section,
                           cmg_mjcf_names *tendons, cmg_error *error) {
    CMG_EACH_CHILD(actuator, section) {
        outline->activation_count += count_activations(outline, actuator);
        if (!add_driven(outline, actuator, error) ||
            !cmg_mjcf_names_add(tendons, cmg_attribute(actuator, "tendon"), error))
            return false;
    }
    return true;
}

static bool read_tendons(cmg_outline *outline, const cmg_element *section,
                         const cmg_mjcf_names *driven, cmg_error *error) {
    CMG_EACH_CHILD(tendon, section) {
        if (!cmg_mjcf_names_hold(driven, cmg_attribute(tendon, "name")))
            continue;
        CMG_EACH_CHILD(part, tendon) {
            if (!add_driven(outline, part, error))
                return false;
        }
    }
    return true;
}

bool cmg_outline_read_actuators(cmg_outline *outline, cmg_error *error) {
    cmg_mjcf_names tendons = {0};
    bool ok = true;
    CMG_EACH_CHILD(section, outline->root) {
        if (ok && cmg_element_is(section, "actuator"))
            ok = read_actuators(outline, section, &tendons, error);
    }
    cmg_mjcf_names_sort(&tendons);
    CMG_EACH_CHILD(section, outline->root) {
        if (ok && cmg_element_is(section, "tendon"))
            ok = read_tendons(outline, section, &tendons, error);
    }
    free(tendons.items);
    cmg_mjcf_names_sort(&outline->driven_joints);
    cmg_mjcf_names_sort(&outline->driven_sites);
    return ok;
}
