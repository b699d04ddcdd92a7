/* A libFuzzer target: each input is read as a list of paths; as a scene, model or URDF up to its
 * catalog; as a robot's SRDF; and as an npz archive, or the one array in one. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "io/dataset/path_list.h"
#include "io/scene/load.h"
#include "io/store/open.h"
#include "io/store/view.h"
#include "io/text_file.h"

static const char PLACE[] = "input";

static void require(bool holds) {
    if (!holds)
        abort();
}

static void require_placed_refusal(const cmg_error *error) {
    require(error->status == CMG_BAD_INPUT && strncmp(error->message, PLACE, strlen(PLACE)) == 0);
}

static void read_list(const char *text) {
    cmg_strings paths = {0};
    cmg_error error = {0};
    if (!cmg_parse_path_list(text, PLACE, &paths, &error))
        require_placed_refusal(&error);
    for (size_t i = 0; i < paths.count; i++)
        require(!strpbrk(paths.items[i], "\r\n"));
    cmg_strings_free(&paths);
}

static bool give_values(void *context, const char *dataset, const char *attribute, double *values,
                        int count, cmg_error *error) {
    (void)context, (void)dataset, (void)attribute, (void)error;
    for (int i = 0; i < count; i++)
        values[i] = 0.5;
    return true;
}

static void read_scene(const char *text) {
    cmg_error error = {0};
    cmg_scene_request request = {text, PLACE, ".", .breadth_first = strlen(text) % 2,
                                 .episode_values = give_values};
    cmg_loaded_scene *loaded = cmg_load_scene(&request, &error);
    if (!loaded) {
        require_placed_refusal(&error);
        return;
    }
    cmg_options options = cmg_default_options();
    cmg_catalog *catalog = cmg_catalog_new(loaded->scene, &options, &error);
    require(catalog ? cmg_template_count(catalog) > 0 : error.status == CMG_BAD_INPUT);
    cmg_catalog_free(catalog);
    cmg_loaded_scene_free(loaded);
}

/* An SRDF is found by its URDF's name, so it has to be a file. */
static void read_srdf(const char *text) {
    static const char URDF[] =
        "<robot><link name='a'><collision><geometry><sphere "
        "radius='1'/></geometry></collision></link>"
        "<link name='b'><collision><geometry><sphere radius='1'/></geometry></collision></link>"
        "<joint name='j' type='fixed'><parent link='a'/><child link='b'/></joint></robot>";
    char path[] = "/tmp/cmg-fuzz-XXXXXX.srdf";
    int file = mkstemps(path, strlen(".srdf"));
    require(file >= 0 && write(file, text, strlen(text)) == (ssize_t)strlen(text) &&
            close(file) == 0);
    cmg_error error = {0};
    cmg_loaded_scene *loaded =
        cmg_load_scene(&(cmg_scene_request){URDF, path, .directory = "."}, &error);
    require(loaded || (error.status == CMG_BAD_INPUT && strstr(error.message, path)));
    cmg_loaded_scene_free(loaded);
    require(unlink(path) == 0);
}

static void read_member(cmg_place root, const char *name) {
    enum { MOST_VALUES = 1 << 12 };
    static double values[MOST_VALUES];
    cmg_error error = {0};
    cmg_strings texts = {0}, files = {0};
    cmg_array array;
    if (cmg_array_open(root, name, &array, &files, &error)) {
        if (array.width > 0 && array.rows > 0 && array.rows <= MOST_VALUES / array.width)
            cmg_array_read(&array, 0, array.rows, values, &error);
        cmg_array_close(&array);
    }
    cmg_store_texts(root, name, &texts, &error);
    require(!error.message[0] || error.status == CMG_BAD_INPUT);
    cmg_strings_free(&texts);
    cmg_strings_free(&files);
}

/* Random bytes rarely pass an archive's checksum, so an array gets a sound archive around it. */
static void read_npz(const uint8_t *bytes, size_t size, bool is_array) {
    char path[] = "/tmp/cmg-fuzz-XXXXXX.npz";
    int file = mkstemps(path, strlen(".npz"));
    require(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    if (is_array) {
        zip_t *archive = zip_open(path, ZIP_TRUNCATE, NULL);
        require(archive &&
                zip_file_add(archive, "a.npy", zip_source_buffer(archive, bytes, size, 0), 0) >=
                    0 &&
                zip_close(archive) == 0);
    }
    cmg_error error = {0};
    cmg_members members = {0};
    cmg_store *store = cmg_store_open(path, &error);
    cmg_place root = {store, "/"};
    require(store || error.status == CMG_BAD_INPUT);
    if (store && cmg_store_list(root, 8, &members, &error))
        for (size_t i = 0; i < members.count; i++)
            read_member(root, members.items[i].name);
    cmg_members_free(&members);
    cmg_store_close(store);
    require(unlink(path) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    bool is_array = size > 6 && memcmp(bytes, "\x93NUMPY", 6) == 0;
    if (is_array || (size > 4 && memcmp(bytes, "PK\3\4", 4) == 0)) {
        read_npz(bytes, size, is_array);
        return 0;
    }
    cmg_error error = {0};
    char *text = cmg_decode_text(bytes, size, PLACE, &error);
    if (text) {
        read_list(text);
        read_scene(text);
        if (strstr(text, "disable_collisions"))
            read_srdf(text);
    } else {
        require_placed_refusal(&error);
    }
    free(text);
    return 0;
}
