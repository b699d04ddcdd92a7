/* libcmg in the plain types that Python's ctypes can pass. Failures go to standard error. */
#include <stdio.h>

#include "core/cmg.h"

enum { BODIES = 5, POSE = 7 };

/* Every output of the labelling, for `rows` of float32 [5, 7]. */
bool label_step(const float *values, int64_t rows, float *gap, uint8_t *band, uint8_t *status,
                int32_t *candidate_count) {
    static const int columns[BODIES] = {0, POSE, 2 * POSE, 3 * POSE, 4 * POSE};
    cmg_error error;
    cmg_options options = cmg_default_options();
    cmg_scene *scene = cmg_scene_step(&error);
    cmg_catalog *catalog = scene ? cmg_catalog_new(scene, &options, &error) : NULL;
    cmg_scratch *scratch = catalog ? cmg_scratch_new(catalog, &error) : NULL;
    bool ok = scratch != NULL;
    if (ok)
        cmg_label_rows(catalog, &(cmg_poses){values, CMG_FLOAT32, BODIES * POSE, columns},
                       (size_t)rows, scratch, &(cmg_labels){gap, band, status, candidate_count});
    else
        fprintf(stderr, "%s\n", error.message);
    cmg_scratch_free(scratch);
    cmg_catalog_free(catalog);
    cmg_scene_free(scene);
    return ok;
}

cmg_broadphase *prepare_pairs(const int32_t *world, int64_t count) {
    cmg_error error;
    cmg_broadphase_setup setup = {.shape_count = (int32_t)count, .world = world};
    cmg_broadphase *broadphase = cmg_broadphase_prepare(&setup, &error);
    if (!broadphase)
        fprintf(stderr, "%s\n", error.message);
    return broadphase;
}

int64_t launch_pairs(cmg_broadphase *broadphase, const float *lower, const float *upper,
                     const int32_t *group, int64_t count, int32_t *pairs, int64_t capacity) {
    cmg_error error;
    cmg_bounds bounds = {(int32_t)count, lower, upper, NULL, group};
    int64_t found = cmg_broadphase_launch(broadphase, &bounds, pairs, capacity, &error);
    if (found < 0)
        fprintf(stderr, "%s\n", error.message);
    return found;
}

void free_pairs(cmg_broadphase *broadphase) {
    cmg_broadphase_free(broadphase);
}
