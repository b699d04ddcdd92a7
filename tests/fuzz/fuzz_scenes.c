/* A libFuzzer target: each input is read as a list of paths; as a scene, model or URDF up to its
 * catalog; and as a robot's SRDF. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "io/dataset/path_list.h"
#include "io/scene/load.h"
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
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
