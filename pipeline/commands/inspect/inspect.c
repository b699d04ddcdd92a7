/* The inspect command: a user's first look at a file. */
#include "pipeline/commands/commands.h"
#include "pipeline/commands/inspect/describe.h"
#include "pipeline/commands/inspect/write_scene.h"

static bool has_step_qpos(const cmg_survey *survey) {
    for (size_t i = 0; i < survey->finding_count; i++)
        if (survey->findings[i].data.kind == CMG_DATA_STEP_QPOS)
            return true;
    return false;
}

/* An input that merely lacks a scene is what inspect is for, and writing one is the way out of one
 * that does not fit. Any other fault is an error, after all that could be told. */
static bool describe_unlabellable(const cmg_arguments *arguments, cmg_survey *survey,
                                  const cmg_error *cause, cmg_error *error) {
    const cmg_input *input = &arguments->input;
    cmg_survey_free(survey);
    if (!cmg_survey_files(input, false, survey, error) || !cmg_inspect_survey(input, survey, error))
        return false;
    if (arguments->write_scene && !input->scene)
        return cmg_write_starter(arguments, survey, error);
    if (input->scene || survey->has_scene) {
        *error = *cause;
        return false;
    }
    printf("\nThere is no scene, and labelling needs one for the bodies' shapes and sizes.\n");
    if (*survey->no_scene.cause) {
        printf("The file stores none, and ");
        cmg_write_printable(stdout, survey->no_scene.cause);
        printf(survey->no_scene.needs_model ? ". Give its MJCF file with --scene.\n" : ".\n");
    }
    if (survey->finding_count == 0)
        return true;
    if (has_step_qpos(survey)) {
        printf("If these are the coordinates of the built-in scene step, say so:\n");
        return cmg_suggest_inspect(input, "--scene", "step", error);
    }
    printf(survey->no_scene.needs_model
               ? "For only the bodies whose poses are listed above, write a scene to fill in:\n"
               : "Give one with --scene, or write one to fill in:\n");
    return cmg_suggest_inspect(input, "--write-scene", "scene.json", error);
}

static bool describe_inputs(const cmg_arguments *arguments, cmg_survey *survey, cmg_error *error) {
    cmg_error cause;
    cmg_dataset *dataset = cmg_dataset_open(&arguments->input, NULL, &cause);
    if (!dataset)
        return describe_unlabellable(arguments, survey, &cause, error);
    bool ok = cmg_may_write_starter(arguments, &dataset->files, error) &&
              cmg_inspect_dataset(arguments, dataset, survey, error) &&
              (!arguments->write_scene || cmg_write_starter(arguments, survey, error));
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
              cmg_may_write_starter(arguments, &survey.listing.paths, error) &&
              cmg_may_write_starter(arguments, &survey.listing.lists, error);
    if (ok && survey.file_count == 0)
        ok = describe_label_files(arguments, &survey.listing.paths, error);
    else if (ok)
        ok = describe_inputs(arguments, &survey, error);
    /* What was found comes before an error, also where both streams go to one file. */
    fflush(stdout);
    cmg_survey_free(&survey);
    return ok;
}
