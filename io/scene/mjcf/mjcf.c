/* What every build has, and what a build without MuJoCo says. */
#include "io/scene/mjcf/mjcf.h"

#include <string.h>

bool cmg_is_mjcf(const char *text) {
    return text[strspn(text, " \t\r\n")] == '<';
}

#ifndef CMG_WITH_MUJOCO

#pragma GCC diagnostic ignored "-Wunused-parameter"

static bool fail_absent(const cmg_mjcf *mjcf, cmg_error *error) {
    return cmg_fail(error,
                    "%s is an MJCF model, and this build has no MuJoCo; install libmujoco-dev and "
                    "libxml2-dev and build again with -DCMG_MUJOCO=ON, or give a JSON --scene",
                    mjcf->place);
}

const char *cmg_mujoco_version(void) {
    return NULL;
}

bool cmg_mjcf_survey(const cmg_mjcf *mjcf, cmg_strings *files, cmg_strings *skipped,
                     cmg_error *error) {
    return fail_absent(mjcf, error);
}

cmg_model *cmg_model_load(const cmg_mjcf *mjcf, cmg_error *error) {
    fail_absent(mjcf, error);
    return NULL;
}

/* No model can be loaded, so the rest are there only for the linker. */

void cmg_model_free(cmg_model *model) {
}

const cmg_scene *cmg_model_scene(const cmg_model *model) {
    return NULL;
}

int cmg_model_qpos_column(const cmg_model *model, bool is_states, int64_t width, cmg_error *error) {
    return -1;
}

cmg_kinematics *cmg_kinematics_new(const cmg_model *model, cmg_error *error) {
    return NULL;
}

void cmg_kinematics_free(cmg_kinematics *kinematics) {
}

void cmg_kinematics_run(cmg_kinematics *kinematics, const double *qpos, size_t row_length,
                        size_t rows, double *poses) {
}

#endif
