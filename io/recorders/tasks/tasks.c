#include "io/recorders/tasks/tasks.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/scene/json/scene_writer.h"

const cmg_task *cmg_find_task(const char *name) {
    for (const cmg_task *task = CMG_TASKS; name && task->name; task++) {
        size_t length = strlen(task->name);
        if (strncmp(name, task->name, length) != 0)
            continue;
        bool is_family = fnmatch("*-v[0-9]", task->name, 0) != 0;
        if (name[length] == (is_family ? '-' : '\0'))
            return task;
    }
    return NULL;
}

bool cmg_has_named_states(const cmg_recording *recording, cmg_place group) {
    const cmg_named_states *states = recording->recorder->named_states;
    return states && (cmg_store_find(group, states->bodies).kind == CMG_OBJECT_GROUP ||
                      cmg_store_find(group, states->robots).kind == CMG_OBJECT_GROUP);
}

bool cmg_has_known_task(const cmg_recording *recording, cmg_place group) {
    return recording->task && cmg_has_named_states(recording, group) &&
           cmg_find_task(recording->task);
}

static json_t *parse_task(const cmg_task *task, cmg_error *error) {
    json_t *scene = json_loads(task->text, 0, NULL);
    if (!scene)
        cmg_fail_memory(error);
    return scene;
}

/* ManiSkill records the markers that it draws for a goal among its actors. They have no collision
 * shape, and a body passing through one would read as a contact. */
static bool is_marker(const char *name) {
    static const char *const globs[] = {"goal", "goal_*", "*_site", "*_site_0", "*_marker"};
    for (size_t i = 0; i < sizeof globs / sizeof *globs; i++)
        if (fnmatch(globs[i], name, 0) == 0)
            return true;
    return false;
}

static const char *dataset_of(const json_t *body) {
    return json_string_value(json_object_get(json_object_get(body, "source"), "dataset"));
}

/* The body that reads this dataset, or NULL. Older ManiSkill added _0 to the names. */
static json_t *find_body(json_t *bodies, const char *dataset) {
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        json_t *body = json_array_get(bodies, i);
        const char *own = dataset_of(body);
        if (!own || strncmp(dataset, own, strlen(own)) != 0)
            continue;
        if (!dataset[strlen(own)] || strcmp(dataset + strlen(own), "_0") == 0)
            return body;
    }
    return NULL;
}

typedef struct {
    const cmg_recorded_episode *episode;
    const cmg_named_states *states;
    cmg_scene_draft *draft;
    json_t *known;    /* the task's bodies, or else the recorder's furniture */
    json_t *recorded; /* the dataset of each of those that is recorded, by its name */
    json_t *added;
} drafter;

static const char *name_of(const json_t *body) {
    return json_string_value(json_object_get(body, "name"));
}

static bool draft_body(drafter *work, const char *name, const char *dataset, cmg_error *error) {
    const json_t *known = find_body(work->known, dataset);
    if (known && !json_object_get(work->recorded, name_of(known)))
        return cmg_json_set(work->recorded, name_of(known),
                            cmg_json_pack(error, name, "{ss}", "dataset", dataset), error);
    if (work->states->has_markers && is_marker(name))
        return cmg_strings_copy(&work->draft->markers, name, error);
    return cmg_strings_copy(&work->draft->unsized, name, error) &&
           cmg_json_append(work->added,
                           cmg_json_pack(error, name, "{sss{ss}s{sss[nnn]}}", "name", name,
                                         "source", "dataset", dataset, "shape", "type", "box",
                                         "half_extents"),
                           error);
}

static bool draft_bodies(drafter *work, json_t *bodies, cmg_error *error) {
    cmg_members members = {0};
    bool ok = cmg_list_within(work->episode->group, work->states->bodies, &members, error);
    for (size_t i = 0; ok && i < members.count; i++) {
        const char *name = members.items[i].name;
        char *dataset =
            cmg_format(error, "%s/%s%s", work->states->bodies, name, work->states->pose);
        ok = dataset && draft_body(work, name, dataset, error);
        free(dataset);
    }
    cmg_members_free(&members);
    ok = ok && (json_array_extend(bodies, work->added) == 0 || cmg_fail_memory(error));
    for (size_t i = 0; ok && i < json_array_size(work->known); i++) {
        json_t *body = json_array_get(work->known, i);
        json_t *source = json_object_get(work->recorded, name_of(body));
        if (source || !dataset_of(body))
            ok = (!source || cmg_json_set(body, "source", json_incref(source), error)) &&
                 cmg_json_append(bodies, json_incref(body), error);
        else if (work->draft->task)
            ok = cmg_strings_copy(&work->draft->absent, name_of(body), error);
    }
    return ok;
}

/* Several robots get prefixes, as their links may have the same names. */
static json_t *draft_robot(const drafter *work, const char *name, bool alone, cmg_error *error) {
    const cmg_named_states *states = work->states;
    cmg_known_robot known = states->know_robot(work->episode->recording, name);
    json_t *robot = cmg_json_pack(error, name, "{ss?s{ss+++}s{ss+++}}", "model", known.model,
                                  "joints", "dataset", states->robots, "/", name, states->joints,
                                  "base", "dataset", states->robots, "/", name, states->pose);
    bool ok = robot &&
              (states->joints_column == 0 ||
               cmg_json_set(json_object_get(robot, "joints"), "column",
                            cmg_json_pack(error, name, "i", states->joints_column), error)) &&
              (alone ||
               cmg_json_set(robot, "prefix", cmg_json_pack(error, name, "s+", name, "_"), error)) &&
              cmg_json_set(robot, "note", cmg_json_pack(error, name, "s", known.note), error);
    if (ok)
        return robot;
    json_decref(robot);
    return NULL;
}

static bool draft_robots(const drafter *work, json_t *robots, cmg_error *error) {
    cmg_members members = {0};
    bool ok = cmg_list_within(work->episode->group, work->states->robots, &members, error);
    for (size_t i = 0; ok && i < members.count; i++)
        ok = cmg_json_append(
            robots, draft_robot(work, members.items[i].name, members.count == 1, error), error);
    cmg_members_free(&members);
    return ok;
}

bool cmg_draft_scene(const cmg_recorded_episode *episode, cmg_scene_draft *draft,
                     cmg_error *error) {
    *draft = (cmg_scene_draft){.task = cmg_find_task(episode->recording->task)};
    drafter work = {episode,       episode->recording->recorder->named_states,
                    draft,         NULL,
                    json_object(), json_array()};
    cmg_task furniture = {.text = work.states->furniture};
    draft->scene = parse_task(draft->task ? draft->task : &furniture, error);
    work.known = json_incref(json_object_get(draft->scene, "bodies"));
    bool ok = draft->scene && ((work.recorded && work.added) || cmg_fail_memory(error)) &&
              cmg_json_set(draft->scene, "bodies", cmg_json_pack(error, "", "[]"), error) &&
              cmg_json_set(draft->scene, "robots", cmg_json_pack(error, "", "[]"), error) &&
              draft_bodies(&work, json_object_get(draft->scene, "bodies"), error) &&
              draft_robots(&work, json_object_get(draft->scene, "robots"), error);
    json_decref(work.known);
    json_decref(work.recorded);
    json_decref(work.added);
    return ok;
}

void cmg_scene_draft_free(cmg_scene_draft *draft) {
    json_decref(draft->scene);
    cmg_strings_free(&draft->unsized);
    cmg_strings_free(&draft->absent);
    cmg_strings_free(&draft->markers);
    *draft = (cmg_scene_draft){0};
}

bool cmg_fail_task(const cmg_recorded_episode *episode, cmg_error *error) {
    cmg_error cause = *error;
    cmg_bytes file = {0};
    if (cause.status == CMG_BAD_INPUT && cmg_bytes_quote(&file, episode->group.store->path, error))
        cmg_fail(error,
                 "%s: episode %s does not fit the known task %s: %.1000s. If the task was edited, "
                 "write out its scene, correct that, and give it with --scene:\n"
                 "  cmg-batch inspect%s --write-scene scene.json",
                 episode->group.store->path, episode->group.path, episode->recording->task,
                 cause.message, file.data);
    cmg_bytes_free(&file);
    return false;
}

static bool check_same_bodies(const cmg_scene_draft *draft, cmg_error *error) {
    size_t robots = json_array_size(json_object_get(draft->scene, "robots"));
    if (draft->unsized.count > 0)
        return cmg_fail(error, "it records %s, which the task does not have",
                        draft->unsized.items[0]);
    if (draft->absent.count > 0)
        return cmg_fail(error, "it does not record the task's %s", draft->absent.items[0]);
    return robots == 1 ||
           cmg_fail(error, "it records %zu articulations, and the task has one", robots);
}

static char *write_known_task(const cmg_recorded_episode *episode, cmg_error *error) {
    cmg_scene_draft draft;
    bool ok = cmg_draft_scene(episode, &draft, error) &&
              (check_same_bodies(&draft, error) || cmg_fail_task(episode, error));
    char *text = ok ? cmg_write_scene(draft.scene, error) : NULL;
    cmg_scene_draft_free(&draft);
    return text;
}

/* No name holds a slash. */
static bool add_names(cmg_place episode, const char *group, cmg_bytes *names, cmg_error *error) {
    cmg_members members = {0};
    bool ok = cmg_list_within(episode, group, &members, error);
    for (size_t i = 0; ok && i < members.count; i++)
        ok = cmg_bytes_add(names, members.items[i].name, strlen(members.items[i].name), error) &&
             cmg_bytes_add(names, "/", 1, error);
    cmg_members_free(&members);
    return ok && cmg_bytes_add(names, "/", 1, error);
}

/* Within a recording, the scene follows from the names of the bodies and the robots. */
bool cmg_read_known_task(const cmg_recorded_episode *episode, cmg_scene_text *scene,
                         cmg_error *error) {
    const cmg_recording *recording = episode->recording;
    const cmg_named_states *states = recording->recorder->named_states;
    cmg_bytes names = {0};
    if (add_names(episode->group, states->bodies, &names, error) &&
        add_names(episode->group, states->robots, &names, error)) {
        const char *known = json_string_value(json_object_get(recording->task_scenes, names.data));
        scene->text = known ? cmg_format(error, "%s", known) : write_known_task(episode, error);
        /* A scene that cannot be kept is only written again. */
        if (!known && scene->text)
            (void)json_object_set_new_nocheck(recording->task_scenes, names.data,
                                              json_string_nocheck(scene->text));
    }
    cmg_bytes_free(&names);
    if (!scene->text)
        return false;
    scene->origin = cmg_format(error, "the known task %s", cmg_find_task(recording->task)->name);
    return scene->origin != NULL;
}
