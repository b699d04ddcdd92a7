#include "io/recorders/recognise.h"

#include <fnmatch.h>
#include <string.h>

#include "io/store/open.h"

/* The first that recognises a file has it. */
static const cmg_recorder *const RECORDERS[] = {&CMG_ISAAC_LAB, &CMG_ROBOSUITE, &CMG_MANISKILL,
                                                &CMG_D4RL, NULL};

void cmg_recording_free(cmg_recording *recording) {
    json_decref(recording->facts);
    json_decref(recording->facts_file);
    json_decref(recording->task_scenes);
    *recording = (cmg_recording){0};
}

cmg_recording cmg_recording_copy(const cmg_recording *recording) {
    json_incref(recording->facts);
    json_incref(recording->facts_file);
    json_incref(recording->task_scenes);
    return *recording;
}

cmg_recording cmg_recognise(cmg_place group, const cmg_recording *outer) {
    for (const cmg_recorder *const *recorder = RECORDERS; *recorder; recorder++) {
        cmg_recording recording = {.recorder = *recorder};
        if ((!outer || (*recorder)->nests) && (*recorder)->recognise(group, &recording)) {
            if (!(recording.rate > 0))
                recording.rate = outer && outer->recorder == *recorder ? outer->rate : 0;
            recording.task_scenes = recording.task ? json_object() : NULL;
            return recording;
        }
        cmg_recording_free(&recording);
    }
    return outer ? cmg_recording_copy(outer) : (cmg_recording){.recorder = &CMG_PLAIN};
}

/* Every recorder that nests is known by one of these two, which a listed group shows quickly. */
static bool may_start_recording(const cmg_group *group) {
    return cmg_group_find(group, "data").kind == CMG_OBJECT_GROUP ||
           cmg_group_find(group, "model_file").kind == CMG_OBJECT_DATASET ||
           cmg_store_has_attribute(group->place, "model_file");
}

const cmg_recording *cmg_enter_group(cmg_recording_stack *stack, const cmg_group *group) {
    cmg_recording *own = &stack->at[group->depth], *outer = group->depth ? own - 1 : NULL;
    cmg_recording_free(own);
    *own = !outer || may_start_recording(group) ? cmg_recognise(group->place, outer)
                                                : cmg_recording_copy(outer);
    return own;
}

void cmg_leave_groups(cmg_recording_stack *stack) {
    for (int depth = 0; depth <= CMG_MAX_GROUP_DEPTH; depth++)
        cmg_recording_free(&stack->at[depth]);
}

cmg_recording cmg_recording_at(cmg_place object, const cmg_recording *root) {
    cmg_recording recording = cmg_recording_copy(root);
    for (const char *end = object.path; *end && end[1];) {
        end += 1 + strcspn(end + 1, "/");
        cmg_path_text start;
        snprintf(start.text, sizeof start.text, "%.*s", (int)(end - object.path), object.path);
        cmg_recording within = cmg_recognise((cmg_place){object.store, start.text}, &recording);
        cmg_recording_free(&recording);
        recording = within;
    }
    return recording;
}

cmg_order_choice cmg_usual_order(const cmg_recording *recording, const char *path) {
    if (recording->recorder->order)
        return recording->recorder->order(recording, path);
    return (cmg_order_choice){CMG_ORDER_WXYZ, "wxyz, the default"};
}

/* False, changing nothing, unless the recorder at that place has an order of its own. */
static bool ask_file(const char *file, const char *path, cmg_order_choice *choice) {
    cmg_error ignored;
    cmg_store *store = cmg_store_open(file, &ignored);
    if (!store)
        return false;
    cmg_recording root = cmg_recognise((cmg_place){store, "/"}, NULL);
    cmg_recording recording = cmg_recording_at((cmg_place){store, path}, &root);
    bool is_known = recording.recorder->order != NULL;
    if (is_known)
        *choice = cmg_usual_order(&recording, path);
    cmg_recording_free(&recording);
    cmg_recording_free(&root);
    cmg_store_close(store);
    return is_known;
}

cmg_order_choice cmg_recorded_order(const cmg_recording *recording, const cmg_array *array,
                                    bool is_linked, const cmg_strings *files) {
    cmg_order_choice choice = cmg_usual_order(recording, array->path);
    bool is_known = recording->recorder->order != NULL;
    if (is_linked) {
        cmg_holder holder = cmg_store_holder((cmg_place){array->store, "/"}, array->path + 1);
        is_known = ask_file(holder.file.text, holder.path.text, &choice) || is_known;
    }
    for (size_t i = 0; array->is_virtual && !is_known && i < files->count; i++)
        is_known = ask_file(files->items[i], "/", &choice);
    if (array->is_virtual && is_known)
        return (cmg_order_choice){CMG_ORDER_UNSET,
                                  "it is virtual, and may have moved its sources' columns"};
    return choice;
}

bool cmg_passes_over(const cmg_recording *recording, const char *path) {
    const char *glob = recording->recorder->never_episode;
    return glob && fnmatch(glob, path, 0) == 0;
}
