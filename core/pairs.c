#include "core/pairs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

/* Marks are a square of bytes, used where the row's body comes before the column's. */
static uint8_t *mark_of(const cmg_scene *scene, uint8_t *marks, int a, int b) {
    size_t low = (size_t)(a < b ? a : b), high = (size_t)(a < b ? b : a);
    return &marks[low * (size_t)scene->body_count + high];
}

/* A name also matches itself, since names such as "link[0]" are not their own globs. */
static bool matches(const char *glob, const char *name) {
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

/* The comma between the two globs: the first that is neither escaped nor in brackets. */
static const char *find_comma(const char *text) {
    for (; *text; text++) {
        if (*text == ',')
            return text;
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '[' && strchr(text, ']'))
            text = strchr(text, ']');
    }
    return NULL;
}

static bool fail_no_match(const cmg_scene *scene, const char *globs, cmg_error *error) {
    enum { SHOWN = 40 };
    cmg_bytes names = {0};
    bool ok = true;
    for (int i = 0; ok && i < scene->body_count && i < SHOWN; i++)
        ok = cmg_bytes_print(&names, error, "%s%s", i ? ", " : "", scene->bodies[i].name);
    if (ok)
        cmg_fail(error, "--pair %s matches no two bodies that may touch; the bodies are %s%s",
                 globs, names.data, scene->body_count > SHOWN ? " and more" : "");
    cmg_bytes_free(&names);
    return false;
}

static bool mark_matches(const cmg_scene *scene, const char *globs, uint8_t *marks,
                         cmg_error *error) {
    const char *comma = find_comma(globs);
    if (!comma)
        return cmg_fail(error, "--pair %s has no comma; give two globs, as in --pair 'cube*,table'",
                        globs);
    char *first = cmg_format(error, "%.*s", (int)(comma - globs), globs);
    if (!first)
        return false;
    bool found = false;
    for (int a = 0; a < scene->body_count; a++) {
        if (!matches(first, scene->bodies[a].name))
            continue;
        for (int b = 0; b < scene->body_count; b++) {
            if (a != b && matches(comma + 1, scene->bodies[b].name) &&
                cmg_bodies_may_meet(scene, a, b)) {
                *mark_of(scene, marks, a, b) = 1;
                found = true;
            }
        }
    }
    free(first);
    return found || fail_no_match(scene, globs, error);
}

static void mark_defaults(const cmg_scene *scene, uint8_t *marks) {
    for (int a = 0; a < scene->body_count; a++)
        for (int b = a + 1; b < scene->body_count; b++)
            *mark_of(scene, marks, a, b) = !(scene->bodies[a].fixed && scene->bodies[b].fixed) &&
                                           cmg_bodies_may_meet(scene, a, b);
}

static bool keep_marked(cmg_scene *scene, uint8_t *marks, cmg_error *error) {
    scene->pair_count = 0;
    for (int a = 0; a < scene->body_count; a++)
        for (int b = a + 1; b < scene->body_count; b++)
            if (*mark_of(scene, marks, a, b) && !cmg_scene_add_pair_of(scene, a, b, error))
                return false;
    return true;
}

static bool check_listed(const cmg_scene *scene, uint8_t *marks, cmg_error *error) {
    for (int i = 0; i < scene->pair_count; i++) {
        cmg_body_pair pair = scene->pairs[i];
        const char *a = scene->bodies[pair.a].name, *b = scene->bodies[pair.b].name;
        if (!cmg_bodies_may_meet(scene, pair.a, pair.b))
            return cmg_fail(error,
                            "pairs[%d]: \"%s\" and \"%s\" can never touch, as they are two planes "
                            "or their collide flags, groups or worlds forbid it; drop the pair or "
                            "change those",
                            i, a, b);
        uint8_t *mark = mark_of(scene, marks, pair.a, pair.b);
        if (*mark)
            return cmg_fail(error, "pairs[%d]: \"%s\" and \"%s\" are listed twice; drop one", i, a,
                            b);
        *mark = 1;
    }
    return true;
}

bool cmg_choose_pairs(cmg_scene *scene, const char *const *globs, int glob_count,
                      cmg_error *error) {
    uint8_t *marks = cmg_allocate((size_t)scene->body_count, (size_t)scene->body_count, error);
    if (!marks)
        return false;
    bool ok = true;
    if (glob_count == 0 && scene->lists_pairs) {
        ok = check_listed(scene, marks, error);
    } else {
        if (glob_count == 0)
            mark_defaults(scene, marks);
        for (int i = 0; ok && i < glob_count; i++)
            ok = mark_matches(scene, globs[i], marks, error);
        ok = ok && keep_marked(scene, marks, error);
    }
    free(marks);
    if (ok && scene->pair_count == 0)
        return cmg_fail(error, "there are no body pairs to label; the scene needs two bodies that "
                               "may touch, one of them moving, or name pairs with --pair");
    return ok;
}
