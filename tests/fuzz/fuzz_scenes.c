/* A libFuzzer target: each input is read as a list of paths, and as a scene up to its catalog. */
#include <stdlib.h>
#include <string.h>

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

static void read_scene(const char *text) {
    cmg_error error = {0};
    cmg_loaded_scene *loaded =
        cmg_load_scene(&(cmg_scene_request){text, PLACE, .directory = "."}, &error);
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    cmg_error error = {0};
    char *text = cmg_decode_text(bytes, size, PLACE, &error);
    if (text) {
        read_list(text);
        read_scene(text);
    } else {
        require_placed_refusal(&error);
    }
    free(text);
    return 0;
}
