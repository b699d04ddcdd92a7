#include "io/scene/mjcf/includes.h"

#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "io/files.h"
#include "io/scene/assembly/find_file.h"
#include "io/text_file.h"

enum { MOST_INCLUDES = 4096 };

static const char LEFT_OUT[] =
    "texture material light camera sensor visual statistic custom keyframe equality extension skin";

typedef struct {
    cmg_assembly *assembly;
    const char *directory; /* of the model */
    cmg_document *document;
    cmg_error *error;
    void *included; /* a search tree of the files' identities */
    int include_count;
} reading;

static int compare_identities(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t[2]));
}

static bool check_new(reading *whole, const char *path) {
    if (++whole->include_count > MOST_INCLUDES)
        return cmg_fail(whole->error, "a model may include at most %d files; join some",
                        MOST_INCLUDES);
    struct stat status = {0};
    uint64_t *identity = cmg_allocate(2, sizeof *identity, whole->error);
    if (!identity)
        return false;
    stat(path, &status);
    identity[0] = status.st_dev;
    identity[1] = status.st_ino;
    uint64_t *const *stored = tsearch(identity, &whole->included, compare_identities);
    if (stored && *stored == identity)
        return true;
    free(identity);
    if (!stored)
        return cmg_fail_memory(whole->error);
    return cmg_fail(whole->error, "%s is included twice, which MuJoCo forbids; drop one", path);
}

static bool find_included(reading *whole, const cmg_element *include, cmg_found_file *found) {
    const cmg_scene_request *request = whole->assembly->request;
    cmg_wanted_file wanted = {.name = cmg_attribute(include, "file"),
                              .directory = whole->directory,
                              .nearby = include->file->directory};
    if (!wanted.name)
        return cmg_fail(whole->error, "it names no file; give file=\"...\"");
    if (!cmg_find_file(request, &wanted, found, whole->error))
        return false;
    if (!found->path)
        return cmg_fail(whole->error, "%s is missing; put it there, or give its folder with %s",
                        found->stored, request->option_names.mesh_dir);
    return check_new(whole, found->path) && cmg_note_found(whole->assembly, found, whole->error);
}

static cmg_element *read_included(reading *whole, const cmg_element *include) {
    cmg_found_file found = {0};
    char *text = NULL, *directory = NULL;
    cmg_element *root = NULL;
    if (find_included(whole, include, &found) &&
        (text = cmg_read_text_file(found.path, CMG_MAX_SCENE_BYTES, whole->error)) &&
        (directory = cmg_path_directory(found.path, whole->error)))
        root = cmg_document_add(
            whole->document, &(cmg_xml_text){text, found.path, directory, LEFT_OUT}, whole->error);
    if (!root)
        cmg_locate_element(include, whole->error);
    free(text);
    free(directory);
    cmg_found_file_free(&found);
    return root;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static bool expand(reading *whole, cmg_element *parent, int depth) {
    if (depth > CMG_MAX_XML_DEPTH)
        return cmg_fail_too_deep(whole->error, parent);
    for (cmg_element **link = &parent->children; *link;) {
        cmg_element *child = *link;
        bool includes = cmg_element_is(child, "include");
        cmg_element *inner = includes ? read_included(whole, child) : child;
        if (!inner || !expand(whole, inner, depth + 1))
            return false;
        if (!includes) {
            link = &child->next;
            continue;
        }
        for (*link = inner->children; *link;)
            link = &(*link)->next;
        *link = child->next;
    }
    return true;
}

static bool check_root(const cmg_element *root, cmg_error *error) {
    return cmg_element_is(root, "mujoco") ||
           cmg_fail(error,
                    "%s starts with <%.80s>, an MJCF model with <mujoco> and a URDF with <robot>; "
                    "give the whole model's file",
                    root->file->place, root->name);
}

cmg_element *cmg_mjcf_read(cmg_assembly *assembly, const cmg_model_entry *entry,
                           cmg_document *document, cmg_error *error) {
    if (strlen(entry->text) > CMG_MAX_SCENE_BYTES) {
        cmg_fail(error, "%s is larger than the limit of %s bytes; move its meshes to files",
                 entry->place, cmg_count_text(CMG_MAX_SCENE_BYTES).text);
        return NULL;
    }
    cmg_element *root = cmg_document_add(
        document, &(cmg_xml_text){entry->text, entry->place, entry->directory, LEFT_OUT}, error);
    reading whole = {assembly, entry->directory, document, .error = error};
    bool ok = root && check_root(root, error) && expand(&whole, root, 0);
    tdestroy(whole.included, free);
    return ok ? root : NULL;
}
