/* Isaac Lab, which took robomimic's layout, but not robosuite's quaternions. */
#include <stdlib.h>
#include <string.h>

#include "io/recorders/tasks/tasks.h"

static bool is_episode(cmg_place group) {
    return cmg_store_find(group, "initial_state").kind == CMG_OBJECT_GROUP ||
           (cmg_store_find(group, "states").kind == CMG_OBJECT_GROUP &&
            (cmg_store_find(group, "states/rigid_object").kind == CMG_OBJECT_GROUP ||
             cmg_store_find(group, "states/articulation").kind == CMG_OBJECT_GROUP));
}

static bool has_model(cmg_place group) {
    return cmg_store_has(group, "model_file");
}

static double read_version(cmg_place top) {
    double version = 0;
    cmg_error ignored;
    char *text = NULL;
    if (!cmg_store_numbers(top, "format_version", &version, 1) &&
        cmg_store_text(top, "format_version", "format_version", &text, &ignored) && text)
        version = strtod(text, NULL);
    free(text);
    return version;
}

/* Most of its environments are called Isaac-something. */
static bool recognise_data(cmg_place top, cmg_place data, cmg_recording *recording) {
    json_t *facts = recording->facts = cmg_read_facts(data, "env_args");
    const char *task = recording->task = json_string_value(json_object_get(facts, "env_name"));
    double step = json_number_value(cmg_fact_at(facts, "sim_args", "dt")) *
                  json_number_value(cmg_fact_at(facts, "sim_args", "decimation"));
    recording->rate = step > 0 ? 1 / step : 0;
    recording->format_version = read_version(top);
    bool is_named = (task && strncmp(task, "Isaac", strlen("Isaac")) == 0) ||
                    (facts && cmg_store_has_attribute(top, "format_version"));
    return cmg_any_group(data, is_episode) || (is_named && !cmg_any_group(data, has_model));
}

static bool recognise(cmg_place top, cmg_recording *recording) {
    char *data = cmg_data_path(top);
    bool is_known = data && recognise_data(top, (cmg_place){top.store, data}, recording);
    free(data);
    return is_known;
}

static cmg_order_choice order_of(const cmg_recording *recording, const char *path) {
    if (recording->format_version < 1)
        return (cmg_order_choice){CMG_ORDER_WXYZ,
                                  "wxyz, as Isaac Lab's format_version is absent or below 1"};
    if (strstr(path, "/obs/"))
        return (cmg_order_choice){
            CMG_ORDER_UNSET, "Isaac Lab records obs/ as xyzw from format_version 1 on, but its "
                             "converter of older files leaves them wxyz"};
    cmg_order_choice choice = {.order = CMG_ORDER_XYZW};
    snprintf(choice.reason, sizeof choice.reason, "xyzw, as Isaac Lab's format_version is %g",
             recording->format_version);
    return choice;
}

const cmg_recorder CMG_ISAAC_LAB = {.name = "Isaac Lab",
                                    .recognise = recognise,
                                    .nests = true,
                                    .order = order_of,
                                    .never_episode = "*/initial_state",
                                    .bodies = "states/rigid_object/*/root_pose",
                                    .named_states = &CMG_ISAAC_LAB_STATES,
                                    .breadth_first = true,
                                    .reads_all_as_numbers = true,
                                    .has_scene = cmg_has_known_task,
                                    .read_scene = cmg_read_known_task};
