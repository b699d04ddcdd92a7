#include "pipeline/commands/inspect/write_scene.h"

#include <stdlib.h>
#include <string.h>

#include "io/files.h"
#include "io/inspect/starter.h"
#include "pipeline/commands/inspect/describe.h"
#include "pipeline/terminal/text_output.h"

static bool add_option(cmg_bytes *line, const char *option, const char *value, cmg_error *error) {
    return !value || (cmg_bytes_quote(line, option, error) && cmg_bytes_quote(line, value, error));
}

static bool start_command(const cmg_input *input, cmg_bytes *line, cmg_error *error) {
    bool ok = cmg_bytes_print(line, error, "  cmg-batch inspect");
    for (int i = 0; ok && i < input->input_count; i++)
        ok = cmg_bytes_quote(line, input->inputs[i], error);
    ok = ok && (!input->recursive || cmg_bytes_quote(line, "--recursive", error)) &&
         (!input->batch || cmg_bytes_quote(line, "--batch", error)) &&
         (!input->no_batch || cmg_bytes_quote(line, "--no-batch", error)) &&
         (!input->skip_missing || cmg_bytes_quote(line, "--skip-missing", error));
    for (int i = 0; ok && i < input->mesh_dir_count; i++)
        ok = add_option(line, "--mesh-dir", input->mesh_dirs[i], error);
    for (int i = 0; ok && i < input->episode_glob_count; i++)
        ok = add_option(line, "--episodes", input->episodes[i], error);
    return ok;
}

static void say(const char *line) {
    cmg_write_printable(stdout, line);
    putchar('\n');
}

bool cmg_suggest_inspect(const cmg_input *input, const char *option, const char *value,
                         cmg_error *error) {
    cmg_bytes line = {0};
    bool ok = start_command(input, &line, error) &&
              add_option(&line, "--dataset", input->dataset, error) &&
              add_option(&line, "--quaternion", cmg_order_flag(input), error) &&
              add_option(&line, "--robot", input->robot, error) &&
              add_option(&line, option, value, error);
    if (ok)
        say(line.data);
    cmg_bytes_free(&line);
    return ok;
}

/* The scene stands in for --dataset, --quaternion and --robot. */
static bool suggest_check(const cmg_arguments *arguments, const cmg_survey *survey,
                          const cmg_starter *starter, cmg_error *error) {
    cmg_input input = arguments->input;
    if (starter->is_episodes_own && survey->first_episode[1]) {
        input.episodes = (const char *const *)&survey->first_episode;
        input.episode_glob_count = 1;
    }
    if (starter->is_episodes_own) {
        input.inputs = &survey->first_file;
        input.input_count = 1;
    }
    const char *home = starter->model_directory;
    char *folder = cmg_path_directory(arguments->write_scene, error);
    cmg_bytes line = {0};
    bool ok = folder && start_command(&input, &line, error) &&
              add_option(&line, "--mesh-dir", home && !cmg_same_file(home, folder) ? home : NULL,
                         error) &&
              add_option(&line, "--scene", arguments->write_scene, error);
    if (ok)
        say(line.data);
    cmg_bytes_free(&line);
    free(folder);
    return ok;
}

bool cmg_may_write_starter(const cmg_arguments *arguments, const cmg_strings *inputs,
                           cmg_error *error) {
    static const cmg_text_kind scene = {CMG_STARTER_START, {".json"}, false};
    return !arguments->write_scene ||
           cmg_check_text_output(arguments->write_scene, &scene, inputs, arguments->force, error);
}

static bool save_text(const char *path, const char *text, cmg_error *error) {
    cmg_output output;
    if (!cmg_output_open(&output, path, error))
        return false;
    fputs(text, output.stream);
    return cmg_output_close(&output, true, error);
}

static bool save_model(const cmg_arguments *arguments, const cmg_survey *survey,
                       const cmg_starter *starter, cmg_error *error) {
    static const cmg_text_kind model = {"<mujoco", {".xml"}, false};
    return cmg_check_text_output(starter->model_path, &model, &survey->listing.paths,
                                 arguments->force, error) &&
           save_text(starter->model_path, starter->model_text, error);
}

static void print_advice(const char *path, const cmg_starter *starter) {
    printf("\nWrote a %sscene to ", starter->lacks_sizes ? "starter " : "");
    cmg_write_printable(stdout, path);
    printf(", with %zu %s", starter->body_count, starter->body_count == 1 ? "body" : "bodies");
    if (starter->robot_count > 0)
        printf(" and %s", cmg_counted((int64_t)starter->robot_count, "model").text);
    printf(".\n");
    if (starter->model_path) {
        printf("The model's text is in ");
        say(starter->model_path);
    }
    if (starter->is_episodes_own)
        say("It is the first episode's model. Use the scene only for episodes that share it.");
    for (size_t i = 0; i < starter->advice.count; i++)
        say(starter->advice.items[i]);
    say(starter->lacks_sizes
            ? "Correct the shapes' types, replace each null with metres, and check the fit:"
            : "Edit it, and check the fit:");
}

bool cmg_write_starter(const cmg_arguments *arguments, const cmg_survey *survey, cmg_error *error) {
    const char *path = arguments->write_scene;
    cmg_starter starter = {0};
    bool ok = cmg_make_starter(survey, &arguments->input, path, &starter, error) &&
              (!starter.model_path || save_model(arguments, survey, &starter, error)) &&
              save_text(path, starter.text, error);
    if (ok)
        print_advice(path, &starter);
    ok = ok && suggest_check(arguments, survey, &starter, error);
    cmg_starter_free(&starter);
    return ok;
}
