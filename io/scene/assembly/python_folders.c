#include "io/scene/assembly/python_folders.h"

#include <glob.h>
#include <jansson.h>
#include <libxml/uri.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cmg_strings folders;

static void add_folder(const char *path) {
    cmg_error ignored;
    if (*path == '/' && cmg_strings_find(&folders, path) < 0)
        cmg_strings_copy(&folders, path, &ignored);
}

/* The last in order comes first: conda links python3.1 to python3.12, and the true name sorts last.
 */
static void visit_matches(const char *folder, const char *wildcard, void (*visit)(const char *)) {
    cmg_error ignored;
    cmg_bytes pattern = {0};
    bool ok = true;
    for (; ok && *folder; folder++)
        ok = cmg_bytes_print(&pattern, &ignored, "%s%c", strchr("*?[\\", *folder) ? "\\" : "",
                             *folder);
    glob_t matches = {0};
    if (ok && cmg_bytes_print(&pattern, &ignored, "/%s", wildcard))
        glob(pattern.data, 0, NULL, &matches);
    for (size_t i = matches.gl_pathc; i-- > 0;)
        visit(matches.gl_pathv[i]);
    globfree(&matches);
    cmg_bytes_free(&pattern);
}

/* Each line is a folder for Python's path, or else code or a comment. */
static void read_path_file(const char *path) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stream) > 0;) {
        line[strcspn(line, "\r\n")] = '\0';
        add_folder(line);
    }
    free(line);
    (void)fclose(stream);
}

/* Where a checkout is reached through an import hook, only pip's record of it gives its path. */
static void read_direct_url(const char *path) {
    json_t *record = json_load_file(path, 0, NULL);
    const char *url;
    int editable = 0;
    if (json_unpack(record, "{sss{sb}}", "url", &url, "dir_info", "editable", &editable) == 0 &&
        editable && strncmp(url, "file://", strlen("file://")) == 0) {
        char *folder = cmg_format(&(cmg_error){0}, "%s", url);
        if (folder && xmlURIUnescapeString(url + strlen("file://"), 0, folder))
            add_folder(folder);
        free(folder);
    }
    json_decref(record);
}

/* A virtual environment that is active hides the conda environment that it was made in. */
static void list_folders(void) {
    const char *named = getenv("VIRTUAL_ENV");
    named = named && *named ? named : getenv("CONDA_PREFIX");
    char *prefix = named ? realpath(named, NULL) : NULL;
    if (!prefix)
        return;
    visit_matches(prefix, "lib/python*/site-packages", add_folder);
    visit_matches(prefix, "lib/python*/site-packages/*.pth", read_path_file);
    visit_matches(prefix, "lib/python*/site-packages/*.dist-info/direct_url.json", read_direct_url);
    free(prefix);
}

const cmg_strings *cmg_python_folders(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_folders);
    return &folders;
}
