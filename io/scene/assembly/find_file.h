/* Finding the files that a scene names by the paths of the machine that recorded it. */
#ifndef CMG_IO_SCENE_FIND_FILE_H
#define CMG_IO_SCENE_FIND_FILE_H

#include "io/scene/assembly/assembly.h"

typedef struct {
    const char *name;      /* as the text gives it */
    const char *directory; /* of the text */
    const char *folder;    /* goes between the two, as `meshdir` does; may be NULL */
    const char *nearby;    /* a second directory for `name` alone; may be NULL */
} cmg_wanted_file;

typedef struct {
    char *stored; /* where the text says that it is, with forward slashes and no ".." */
    char *path;   /* where it is, or NULL */
    char *root;   /* the searched folder that holds it; NULL if it is where the text says */
    size_t tail;  /* bytes of `stored` that matched under `root` */
} cmg_found_file;

/* Looks where the text says. Then it tries each tail of that path, the longest first, under the
 * mesh directories, then where an earlier run found files, then under the folders in CMG_MESH_PATH,
 * and then in the active Python environment. ManiSkill's downloads come last. Not to find it is no
 * error. Free the result on failure too. */
bool cmg_find_file(const cmg_scene_request *request, const cmg_wanted_file *wanted,
                   cmg_found_file *found, cmg_error *error);
void cmg_found_file_free(cmg_found_file *found);

/* Enters a file that was found, and its root, in the survey. */
bool cmg_note_found(cmg_assembly *assembly, const cmg_found_file *found, cmg_error *error);
/* Enter a line about a file that is not found, or "BODY:SHAPE (the mesh STORED is missing)". */
bool cmg_note_missing_file(cmg_assembly *assembly, const char *line, cmg_error *error);
bool cmg_note_missing_mesh(cmg_assembly *assembly, const char *body, const char *shape,
                           const char *stored, cmg_error *error);

/* The text of a scene or model, for the caller to free. Binary formats are refused by name. */
char *cmg_read_scene_file(const char *path, cmg_error *error);

/* What follows the last slash of either kind. */
const char *cmg_file_name(const char *path);

#endif
