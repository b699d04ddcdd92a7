/* The step scene's qpos. */
#include "io/poses/source.h"
#include "io/scene/load.h"

enum { QPOS_VALUES = 5 };

static bool check(const cmg_pose_source *source, int slot, const cmg_array *array,
                  cmg_error *error) {
    (void)source;
    (void)slot;
    return (array->rank == 2 && array->width == QPOS_VALUES) ||
           cmg_fail(error, "has the shape %s, not [N, 5]", cmg_shape_of(array).text);
}

static void fill(const cmg_pose_source *source, const cmg_strip *strip) {
    double qpos[CMG_STRIP_ROWS][QPOS_VALUES];
    cmg_view_copy(&strip->views[source->slot], 0, QPOS_VALUES, strip->skip, strip->rows, qpos,
                  CMG_FLOAT64, QPOS_VALUES);
    for (size_t row = 0; row < strip->rows; row++)
        cmg_step_poses(qpos[row], (cmg_pose *)strip->values + 2 * row);
}

const cmg_source_kind CMG_STEP_SOURCE = {check, fill, true};
