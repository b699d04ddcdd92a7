#include "io/inspect/starter.h"

#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define BOX "\"type\": \"box\", \"half_extents\": [null, null, null]"

static bool matches(const char *glob, const char *text) {
    return fnmatch(glob, text, FNM_PATHNAME) == 0;
}

/* Appends a value and frees it. It is NULL if a name in it was not UTF-8. */
static bool add_json(cmg_bytes *text, json_t *value, const char *name, cmg_error *error) {
    if (!value)
        return cmg_fail(error, "%s is not UTF-8, so a scene cannot name it; rename the dataset",
                        name);
    char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_PRESERVE_ORDER);
    bool ok = dump ? cmg_bytes_print(text, error, "%s", dump) : cmg_fail_memory(error);
    free(dump);
    json_decref(value);
    return ok;
}

/* Leaves the body open for its last key. A name that is taken gets a number. */
static bool begin_body(cmg_starter *starter, const char *wanted, const char *shape,
                       cmg_error *error) {
    size_t index = starter->bodies.count;
    bool ok = cmg_strings_find(&starter->bodies, wanted) < 0
                  ? cmg_strings_add(&starter->bodies, error, "%s", wanted)
                  : cmg_strings_add(&starter->bodies, error, "%s_%zu", wanted, index);
    return ok && cmg_bytes_print(&starter->text, error, "%s\n    {\"name\": ", index ? "," : "") &&
           add_json(&starter->text, json_string(starter->bodies.items[index]), wanted, error) &&
           cmg_bytes_print(&starter->text, error, ",\n     %s,\n     ", shape);
}

static bool add_order(const cmg_starter *starter, json_t *source, cmg_error *error) {
    bool turns = json_object_get(source, "dataset") || json_object_get(source, "orientation");
    if (!turns || starter->order == CMG_ORDER_UNSET)
        return true;
    json_t *order = json_string(starter->order == CMG_ORDER_XYZW ? "xyzw" : "wxyz");
    return json_object_set_new(source, "quaternion", order) == 0 || cmg_fail_memory(error);
}

/* Takes `source`. */
static bool add_body(cmg_starter *starter, const char *name, const char *shape, json_t *source,
                     cmg_error *error) {
    if (add_order(starter, source, error) && begin_body(starter, name, shape, error) &&
        cmg_bytes_print(&starter->text, error, "\"source\": "))
        return add_json(&starter->text, source, name, error) &&
               cmg_bytes_print(&starter->text, error, "}");
    json_decref(source);
    return false;
}

static bool add_box(cmg_starter *starter, const char *name, json_t *source, cmg_error *error) {
    return add_body(starter, name, "\"shape\": {" BOX "}", source, error);
}

static bool add_table(cmg_starter *starter, cmg_error *error) {
    return begin_body(starter, "table", "\"shape\": {\"type\": \"plane\"}", error) &&
           cmg_bytes_print(&starter->text, error, "\"pose\": [0, 0, null, 1, 0, 0, 0]}") &&
           cmg_strings_add(&starter->advice, error,
                           "%s is not recorded: give the height of its top, or delete it.",
                           starter->bodies.items[starter->bodies.count - 1]);
}

/* ManiSkill records the markers that it draws for a goal among its actors. They have no collision
 * shape, and a body passing through one would read as a contact. */
static bool is_marker(const char *name) {
    return matches("goal", name) || matches("goal_*", name) || matches("*_site", name) ||
           matches("*_marker", name);
}

static bool add_actor(cmg_starter *starter, const cmg_finding *finding, cmg_error *error) {
    const char *name = strrchr(finding->path, '/') + 1;
    if (is_marker(name))
        return cmg_strings_add(&starter->advice, error,
                               "%s is left out: by its name it is a marker, which touches nothing.",
                               name);
    json_t *source = json_pack("{ss}", "dataset", finding->path);
    if (strcmp(name, "table-workspace") != 0)
        return add_box(starter, name, source, error);
    return add_body(starter, "table",
                    "\"features\": \"boundary\",\n     \"shape\": {" BOX
                    ", \"offset\": [0, 0, null, 1, 0, 0, 0]}",
                    source, error) &&
           cmg_strings_add(&starter->advice, error,
                           "The table's origin is on the floor: its offset is half its height.");
}

/* "obs/cube_pos" and "rigid_object/cube/root_pose" both give "cube". The caller frees it. */
static char *body_name(const cmg_finding *finding, cmg_error *error) {
    static const char *const endings[] = {"/root_pose", "pose", "poses", "position",
                                          "positions",  "pos",  "xyz",   "translation"};
    const char *path = finding->path;
    size_t end = strlen(path);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t length = strlen(endings[i]);
        if (end > length + 1 && strcmp(path + end - length, endings[i]) == 0 &&
            (i == 0 || strchr("/_", path[end - length - 1]))) {
            end -= length + (i > 0);
            break;
        }
    }
    const char *slash = memrchr(path, '/', end);
    const char *start = slash ? slash + 1 : path;
    return cmg_format(error, "%.*s", (int)(path + end - start), start);
}

/* The path up to its last word: "obs/cube_" for "obs/cube_quat". */
static size_t stem_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !strchr("/_", path[length - 1]))
        length--;
    return length;
}

static const char *orientation_for(const cmg_survey *survey, const char *position) {
    size_t length = stem_length(position);
    for (size_t i = 0; i < survey->finding_count; i++) {
        const cmg_finding *other = &survey->findings[i];
        if (other->data.kind == CMG_DATA_ORIENTATION && stem_length(other->path) == length &&
            strncmp(other->path, position, length) == 0)
            return other->path;
    }
    return NULL;
}

static bool add_position(cmg_starter *starter, const cmg_survey *survey, const char *path,
                         const char *name, cmg_error *error) {
    const char *orientation = orientation_for(survey, path);
    if (orientation)
        return add_box(starter, name,
                       json_pack("{ssss}", "position", path, "orientation", orientation), error);
    return add_body(starter, name, "\"shape\": {\"type\": \"sphere\", \"radius\": null}",
                    json_pack("{ss}", "position", path), error);
}

static bool add_columns(cmg_starter *starter, const cmg_finding *finding, const char *name,
                        cmg_error *error) {
    const cmg_pose_data *data = &finding->data;
    bool ok = true;
    for (int i = 0; ok && i < data->pose_count; i++) {
        int column = data->kind == CMG_DATA_POSE_LIST ? 7 * i : data->columns[i];
        char numbered[32];
        snprintf(numbered, sizeof numbered, "body%zu", starter->bodies.count);
        bool alone = data->pose_count == 1 && column == 0;
        ok = add_box(starter, alone ? name : numbered,
                     alone ? json_pack("{ss}", "dataset", finding->path)
                           : json_pack("{sssi}", "dataset", finding->path, "column", column),
                     error);
    }
    return ok;
}

static bool add_finding(cmg_starter *starter, const cmg_survey *survey, const cmg_finding *finding,
                        cmg_error *error) {
    if (survey->layout == CMG_LAYOUT_MANISKILL && matches("env_states/actors/*", finding->path))
        return add_actor(starter, finding, error);
    char *name = body_name(finding, error);
    bool ok = name != NULL;
    if (ok && finding->data.kind == CMG_DATA_MATRIX)
        ok = add_box(starter, name, json_pack("{ss}", "matrix", finding->path), error);
    else if (ok && finding->data.kind == CMG_DATA_POSITION)
        ok = add_position(starter, survey, finding->path, name, error);
    else if (ok)
        ok = add_columns(starter, finding, name, error);
    free(name);
    return ok;
}

/* Files hold the same bodies several times over, as states and as observations. This is the glob
 * for the best place that this one has, or NULL to take all that was found. */
static const char *best_place(const cmg_survey *survey) {
    static const char *const places[] = {"env_states/actors/*", "states/rigid_object/*/root_pose",
                                         "pose", "poses", "states"};
    for (size_t place = 0; place < sizeof places / sizeof *places; place++)
        for (size_t i = 0; i < survey->finding_count; i++)
            if (matches(places[place], survey->findings[i].path))
                return places[place];
    return NULL;
}

static bool is_wanted(const char *path, const char *dataset, const char *place) {
    if (dataset)
        return strcmp(path, dataset + strspn(dataset, "/")) == 0;
    return place ? matches(place, path) : strncmp(path, "next_obs/", strlen("next_obs/")) != 0;
}

bool cmg_make_starter(const cmg_survey *survey, const cmg_input *input, cmg_starter *starter,
                      cmg_error *error) {
    const char *place = best_place(survey), *dataset = input->dataset;
    starter->order = input->quaternion;
    bool ok = cmg_bytes_print(&starter->text, error, CMG_STARTER_START);
    for (size_t i = 0; ok && i < survey->finding_count; i++)
        if (is_wanted(survey->findings[i].path, dataset, place))
            ok = add_finding(starter, survey, &survey->findings[i], error);
    if (ok && starter->bodies.count == 0)
        return cmg_fail(error,
                        "no starter scene can be written, as %s does not look like bodies' poses; "
                        "write the scene and its sources by hand",
                        dataset ? dataset : "what the input holds");
    bool lacks_table = survey->layout == CMG_LAYOUT_ISAAC_LAB ||
                       survey->layout == CMG_LAYOUT_ROBOSUITE || starter->bodies.count == 1;
    if (ok && lacks_table && cmg_strings_find(&starter->bodies, "table") < 0)
        ok = add_table(starter, error);
    return ok && cmg_bytes_print(&starter->text, error, "\n  ]\n}\n");
}

void cmg_starter_free(cmg_starter *starter) {
    cmg_bytes_free(&starter->text);
    cmg_strings_free(&starter->bodies);
    cmg_strings_free(&starter->advice);
}
