#include "io/scene/assembly/find_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "io/files.h"
#include "io/scene/assembly/python_folders.h"
#include "io/text_file.h"

const char *cmg_file_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

static bool is_absolute(const char *path) {
    return *path == '/' || *path == '\\' ||
           (isalpha((unsigned char)*path) && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

static char *join_stored(const char *folder, const char *name, cmg_error *error) {
    char *path = cmg_path_join(is_absolute(name) ? "" : folder, name, error);
    for (char *at = path; at && (at = strchr(at, '\\'));)
        *at = '/';
    return path;
}

/* Drops "." and folds "..", without the disk: the folders may exist only on the recorder's. */
static void simplify(char *path) {
    char *start = path + (*path == '/'), *end = start;
    int foldable = 0;
    for (const char *part = start; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + strspn(part + length, "/");
        bool up = length == 2 && strncmp(part, "..", 2) == 0;
        if (up && foldable > 0) {
            foldable--;
            while (end > start && *--end != '/')
                continue;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            foldable += !up;
            if (end > start)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part = next;
    }
    *end = '\0';
}

static bool look_at(const char *directory, const char *name, cmg_found_file *found,
                    cmg_error *error) {
    if (found->path)
        return true;
    char *path = cmg_path_join(directory, name, error);
    if (!path)
        return false;
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        found->path = path;
    else
        free(path);
    return true;
}

static bool look_by_tail(const char *const *roots, size_t count, cmg_found_file *found,
                         cmg_error *error) {
    for (const char *tail = found->stored; *tail && !found->path; tail += strcspn(tail, "/")) {
        tail += *tail == '/';
        for (size_t i = 0; i < count; i++) {
            if (!look_at(roots[i], tail, found, error))
                return false;
            if (found->path) {
                found->tail = strlen(tail);
                found->root = cmg_format(error, "%s", roots[i]);
                return found->root != NULL;
            }
        }
    }
    return true;
}

static bool look_in_mesh_path(cmg_found_file *found, cmg_error *error) {
    const char *list = found->path ? NULL : getenv("CMG_MESH_PATH");
    cmg_strings roots = {0};
    bool ok = true;
    for (; ok && list && *(list += strspn(list, ":")); list += strcspn(list, ":"))
        ok = cmg_strings_add(&roots, error, "%.*s", (int)strcspn(list, ":"), list);
    ok = ok && look_by_tail((const char *const *)roots.items, roots.count, found, error);
    cmg_strings_free(&roots);
    return ok;
}

static bool look_in_list(const cmg_strings *roots, cmg_found_file *found, cmg_error *error) {
    return !roots || look_by_tail((const char *const *)roots->items, roots->count, found, error);
}

static bool look_in_python(cmg_found_file *found, cmg_error *error) {
    return found->path || look_in_list(cmg_python_folders(), found, error);
}

/* For a file that is not yet found. Takes `root`, which is NULL if it could not be made. */
static bool look_under(char *root, const char *tail, cmg_found_file *found, cmg_error *error) {
    bool ok = root && look_at(root, tail, found, error);
    if (found->path) {
        found->tail = strlen(tail);
        found->root = root;
    } else {
        free(root);
    }
    return ok;
}

/* Published datasets name the folders in which these packages' assets lay before their release. */
static bool look_in_moved_packages(cmg_found_file *found, cmg_error *error) {
    static const char *const MOVES[][2] = {{"chiliocosm/assets/", "libero/libero/assets"},
                                           {"robosuite/models/assets/", "robocasa/models/assets"},
                                           {"mimicgen_envs/models/", "mimicgen/models"}};
    for (size_t move = 0; move < sizeof MOVES / sizeof *MOVES && !found->path; move++) {
        const char *old = strstr(found->stored, MOVES[move][0]);
        const cmg_strings *folders = cmg_python_folders();
        for (size_t i = 0; old && i < folders->count && !found->path; i++) {
            char *root = cmg_path_join(folders->items[i], MOVES[move][1], error);
            if (!look_under(root, old + strlen(MOVES[move][0]), found, error))
                return false;
        }
    }
    return true;
}

/* ManiSkill downloads to ~/.maniskill, unless MS_ASSET_DIR names a folder in its place. */
static bool look_in_downloads(cmg_found_file *found, cmg_error *error) {
    static const char FOLDER[] = ".maniskill/";
    const char *tail = found->path ? NULL : strstr(found->stored, FOLDER);
    const char *own = getenv("MS_ASSET_DIR"), *home = getenv("HOME");
    if (!tail || !(own || home))
        return true;
    char *root = own ? cmg_format(error, "%s", own) : cmg_format(error, "%s/.maniskill", home);
    return look_under(root, tail + strlen(FOLDER), found, error);
}

/* As it is written first, since ".." after a link leads elsewhere than it seems to. */
static bool look_where_stored(const cmg_wanted_file *wanted, cmg_found_file *found,
                              cmg_error *error) {
    if (!look_at(wanted->directory, found->stored, found, error))
        return false;
    size_t length = strlen(found->stored);
    simplify(found->stored);
    if (strlen(found->stored) != length && !look_at(wanted->directory, found->stored, found, error))
        return false;
    if (!wanted->nearby || strcmp(wanted->nearby, wanted->directory) == 0)
        return true;
    char *own = join_stored("", wanted->name, error);
    bool ok = own && look_at(wanted->nearby, own, found, error);
    free(own);
    return ok;
}

bool cmg_find_file(const cmg_scene_request *request, const cmg_wanted_file *wanted,
                   cmg_found_file *found, cmg_error *error) {
    const char *folder = wanted->folder ? wanted->folder : "";
    *found = (cmg_found_file){.stored = join_stored(folder, wanted->name, error)};
    return found->stored && look_where_stored(wanted, found, error) &&
           look_by_tail(request->mesh_dirs, (size_t)request->mesh_dir_count, found, error) &&
           look_in_list(request->found_dirs, found, error) && look_in_mesh_path(found, error) &&
           look_in_python(found, error) && look_in_moved_packages(found, error) &&
           look_in_downloads(found, error);
}

void cmg_found_file_free(cmg_found_file *found) {
    free(found->stored);
    free(found->path);
    free(found->root);
    *found = (cmg_found_file){0};
}

bool cmg_note_found(cmg_assembly *assembly, const cmg_found_file *found, cmg_error *error) {
    return cmg_survey_add_file(assembly->survey, found->path, error) &&
           (!found->root || cmg_survey_add_folder(assembly->survey, found->root, error));
}

/* Which folder holds the file, as far as the path in this line tells. */
static char *name_folder(const char *line, cmg_error *error) {
    static const char *const known[][2] = {
        {"models/assets/fixtures/", "the folder robocasa/models/assets"},
        {"models/assets/objects/objaverse/", "the folder robocasa/models/assets"},
        {"robosuite/models/assets/", "the folder robosuite/models/assets"},
        {"robocasa/models/assets/", "the folder robocasa/models/assets"},
        {"libero/assets/", "LIBERO's folder libero/libero/assets"},
        {"chiliocosm/assets/", "LIBERO's folder libero/libero/assets"}};
    const char *package = strstr(line, "package://");
    if (package) {
        package += strlen("package://");
        return cmg_format(error, "the folder of the package %.*s", (int)strcspn(package, "/ "),
                          package);
    }
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strstr(line, known[i][0]))
            return cmg_format(error, "%s", known[i][1]);
    return cmg_format(error, "the folder of the model's assets");
}

bool cmg_note_missing_file(cmg_assembly *assembly, const char *line, cmg_error *error) {
    const cmg_option_names *names = &assembly->request->option_names;
    char *folder = name_folder(line, error);
    char *remedy =
        folder ? cmg_format(error,
                            "give %.200s with %s%s, or activate the Python environment that has it",
                            folder, names->mesh_dir, names->none ? "" : " or in CMG_MESH_PATH")
               : NULL;
    bool ok =
        remedy && cmg_survey_add_missing(assembly->survey, CMG_MISSING_FILE, line, remedy, error);
    free(remedy);
    free(folder);
    return ok;
}

bool cmg_note_missing_mesh(cmg_assembly *assembly, const char *body, const char *shape,
                           const char *stored, cmg_error *error) {
    char *line = cmg_format(error, "%s:%s (the mesh %s is missing)", body, shape, stored);
    bool ok = line && cmg_note_missing_file(assembly, line, error);
    free(line);
    return ok;
}

char *cmg_read_scene_file(const char *path, cmg_error *error) {
    static const char USD[] =
        "is USD, which is not read; give the URDF or MJCF that it was made from";
    static const char *const formats[][2] = {
        {".mjb", "is a compiled model, which only the MuJoCo that saved it can read; give the XML "
                 "that it was compiled from"},
        {".mjz", "is a zip archive of a model; unpack it, and give the XML in it"},
        {".usd", USD},
        {".usda", USD},
        {".usdc", USD},
        {".usdz", USD}};
    const char *ending = strrchr(cmg_file_name(path), '.');
    for (size_t i = 0; ending && i < sizeof formats / sizeof *formats; i++) {
        if (strcasecmp(ending, formats[i][0]) == 0) {
            cmg_fail(error, "%s %s", path, formats[i][1]);
            return NULL;
        }
    }
    return cmg_read_text_file(path, CMG_MAX_SCENE_BYTES, error);
}
