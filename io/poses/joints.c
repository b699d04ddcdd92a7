/* Joint positions, through a joint tree. */
#include "io/poses/source.h"

static bool check(const cmg_pose_source *source, int slot, const cmg_array *array,
                  cmg_error *error) {
    (void)slot;
    const cmg_binding *binding = source->binding;
    if (!binding || !binding->dataset)
        return array->rank == 2 ||
               cmg_fail(error,
                        "has the shape %s, but a model needs [N, values]; name the joint positions "
                        "with --dataset, or give a --scene whose sources name poses",
                        cmg_shape_of(array).text);
    int64_t last_axis = array->rank == 1 ? 1 : cmg_last_axis(array);
    return (last_axis > 0 && binding->column < array->width &&
            binding->column % last_axis + binding->position_count <= last_axis) ||
           cmg_fail(error,
                    "has the shape %s, but the joints of %s need %d columns from column %d; give "
                    "the robot that was recorded, or correct its `joints`",
                    cmg_shape_of(array).text, source->name, binding->position_count,
                    binding->column);
}

static void fill(const cmg_pose_source *source, const cmg_strip *strip) {
    const cmg_binding *binding = source->binding;
    size_t joints = (size_t)binding->position_count;
    size_t length = joints + CMG_POSE_VALUES * (size_t)binding->placed_count;
    const double *values = strip->room;
    if (joints > 0) {
        const cmg_array_view *view = &strip->views[source->slot];
        int column = binding->dataset ? binding->column : strip->qpos_column;
        cmg_real type;
        const double *stored = length == joints ? cmg_view_rows(view, &type) : NULL;
        if (stored && type == CMG_FLOAT64) {
            length = (size_t)view->array->width;
            values = stored + strip->skip * length + column;
        } else {
            cmg_view_copy(view, column, (int64_t)joints, strip->skip, strip->rows, strip->room,
                          CMG_FLOAT64, length);
        }
    }
    for (size_t i = 0; i < (size_t)binding->placed_count; i++) {
        cmg_strip part = *strip;
        part.values = (char *)(strip->room + joints + CMG_POSE_VALUES * i);
        part.row_length = length;
        source[1 + i].kind->fill(&source[1 + i], &part);
    }
    cmg_poser_run(strip->poser, values, length, strip->rows, (double *)strip->values,
                  strip->row_length);
}

const cmg_source_kind CMG_JOINTS_SOURCE = {check, fill, true};
