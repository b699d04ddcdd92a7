#include "io/recorders/recorder.h"

#include <stdlib.h>

void cmg_scene_text_free(cmg_scene_text *scene) {
    free(scene->text);
    free(scene->origin);
    free(scene->place);
    free(scene->directory);
    free(scene->path);
    *scene = (cmg_scene_text){0};
}

static bool passes(cmg_place group, const char *name, bool (*test)(cmg_place group)) {
    cmg_error ignored;
    char *path = cmg_member_path(group.path, name, &ignored);
    bool passed = path && test((cmg_place){group.store, path});
    free(path);
    return passed;
}

bool cmg_any_group(cmg_place group, bool (*test)(cmg_place group)) {
    enum { TRIED = 16 };
    cmg_members members = {0};
    cmg_error unreadable;
    bool ok = cmg_store_list(group, TRIED, &members, &unreadable), passed = false;
    for (size_t i = 0; ok && !passed && i < members.count; i++)
        passed = members.items[i].object.kind == CMG_OBJECT_GROUP &&
                 passes(group, members.items[i].name, test);
    cmg_members_free(&members);
    return passed;
}

char *cmg_data_path(cmg_place top) {
    cmg_error ignored;
    return cmg_store_find(top, "data").kind == CMG_OBJECT_GROUP
               ? cmg_member_path(top.path, "data", &ignored)
               : NULL;
}

json_t *cmg_read_facts(cmg_place group, const char *name) {
    cmg_error ignored;
    char *text = NULL;
    bool has_text = cmg_store_text(group, name, name, &text, &ignored) && text;
    json_t *facts = has_text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    free(text);
    return facts;
}

const json_t *cmg_fact_at(const json_t *facts, const char *outer, const char *inner) {
    return json_object_get(json_object_get(facts, outer), inner);
}

bool cmg_peek_episode_array(const cmg_recorded_episode *episode, const char *name, cmg_array *array,
                            cmg_error *error) {
    if (!cmg_array_peek(episode->group, name, array, error))
        return false;
    if (cmg_array_select_episode(array, episode->slice, error))
        return true;
    cmg_array_close(array);
    return false;
}
