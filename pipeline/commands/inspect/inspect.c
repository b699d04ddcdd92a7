/* The inspect command: a user's first look at a file. */
#include <string.h>

#include "io/files.h"
#include "io/inspect/starter.h"
#include "pipeline/commands/commands.h"
#include "pipeline/commands/inspect/describe.h"
#include "pipeline/terminal/text_output.h"

static bool add_option(cmg_bytes *line, const char *option, const char *value, cmg_error *error) {
    return !value || (cmg_bytes_quote(line, option, error) && cmg_bytes_quote(line, value, error));
}

/* Prints an inspect command for the same episodes, that ends in an option and its value. */
static bool suggest(const cmg_input *input, const char *option, const char *value,
                    cmg_error *error) {
    cmg_bytes line = {0};
    bool ok = cmg_bytes_print(&line, error, "  cmg-batch inspect");
    for (int i = 0; ok && i < input->input_count; i++)
        ok = cmg_bytes_quote(&line, input->inputs[i], error);
    for (int i = 0; ok && i < input->episode_glob_count; i++)
        ok = add_option(&line, "--episodes", input->episodes[i], error);
    /* A starter scene then stands in for these two. */
    if (ok && strcmp(option, "--write-scene") == 0)
        ok = add_option(&line, "--dataset", input->dataset, error) &&
             add_option(&line, "--quaternion", cmg_order_flag(input), error);
    ok = ok && add_option(&line, option, value, error);
    if (ok) {
        cmg_write_printable(stdout, line.data);
        putchar('\n');
    }
    cmg_bytes_free(&line);
    return ok;
}

static bool may_write_starter(const cmg_arguments *arguments, const cmg_strings *inputs,
                              cmg_error *error) {
    static const cmg_text_kind scene = {CMG_STARTER_START, {".json"}, false};
    return !arguments->write_scene ||
           cmg_check_text_output(arguments->write_scene, &scene, inputs, arguments->force, error);
}

static bool save_text(const char *path, const cmg_bytes *text, cmg_error *error) {
    cmg_output output;
    if (!cmg_output_open(&output, path, error))
        return false;
    fwrite(text->data, 1, text->size, output.stream);
    return cmg_output_close(&output, true, error);
}

static bool write_starter(const cmg_arguments *arguments, const cmg_survey *survey,
                          cmg_error *error) {
    const char *path = arguments->write_scene;
    cmg_starter starter = {0};
    bool ok = cmg_make_starter(survey, &arguments->input, &starter, error) &&
              save_text(path, &starter.text, error);
    if (ok) {
        printf("\nWrote a starter scene to ");
        cmg_write_printable(stdout, path);
        printf(", with %zu bodies.\n", starter.bodies.count);
        for (size_t i = 0; i < starter.advice.count; i++) {
            cmg_write_printable(stdout, starter.advice.items[i]);
            putchar('\n');
        }
        printf("Correct the shapes' types, replace each null with metres, and check the fit:\n");
    }
    cmg_starter_free(&starter);
    return ok && suggest(&arguments->input, "--scene", path, error);
}

/* An input that merely lacks a scene is what inspect is for. Any other fault is an error, after all
 * that could be told. */
static bool describe_unlabellable(const cmg_arguments *arguments, cmg_survey *survey,
                                  const cmg_error *cause, cmg_error *error) {
    const cmg_input *input = &arguments->input;
    cmg_survey_free(survey);
    if (!cmg_survey_files(input, false, survey, error) || !cmg_inspect_survey(input, survey, error))
        return false;
    if (!cmg_lacks_scene(input, survey)) {
        if (arguments->write_scene && !input->scene && !write_starter(arguments, survey, error))
            return false;
        *error = *cause;
        return false;
    }
    if (arguments->write_scene)
        return write_starter(arguments, survey, error);
    printf("\nThere is no scene, and labelling needs one for the bodies' shapes and sizes.\n");
    if (survey->finding_count == 0)
        return true;
    printf("Give one with --scene, or write one to fill in:\n");
    return suggest(input, "--write-scene", "scene.json", error);
}

static bool describe_inputs(const cmg_arguments *arguments, cmg_survey *survey, cmg_error *error) {
    cmg_error cause;
    cmg_dataset *dataset = cmg_dataset_open(&arguments->input, NULL, &cause);
    if (!dataset)
        return describe_unlabellable(arguments, survey, &cause, error);
    bool ok = may_write_starter(arguments, &dataset->files, error) &&
              cmg_inspect_dataset(arguments, dataset, survey, error) &&
              (!arguments->write_scene || write_starter(arguments, survey, error));
    cmg_dataset_free(dataset);
    return ok;
}

static bool describe_label_files(const cmg_arguments *arguments, const cmg_strings *paths,
                                 cmg_error *error) {
    if (arguments->write_scene)
        return cmg_fail(error, "%s holds labels, not poses; give --write-scene the dataset itself",
                        paths->items[0]);
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        if (paths->count > 1) {
            fputs(i > 0 ? "\n" : "", stdout);
            cmg_write_printable(stdout, paths->items[i]);
            printf(":\n");
        }
        ok = cmg_inspect_labels(paths->items[i], error);
    }
    return ok;
}

bool cmg_run_inspect(const cmg_arguments *arguments, cmg_error *error) {
    cmg_survey survey = {0};
    bool ok = cmg_survey_files(&arguments->input, true, &survey, error) &&
              may_write_starter(arguments, &survey.files, error) &&
              may_write_starter(arguments, &survey.lists, error);
    if (ok && survey.file_count == 0)
        ok = describe_label_files(arguments, &survey.files, error);
    else if (ok)
        ok = describe_inputs(arguments, &survey, error);
    /* What was found comes before an error, also where both streams go to one file. */
    fflush(stdout);
    cmg_survey_free(&survey);
    return ok;
}
