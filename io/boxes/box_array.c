#include "io/boxes/box_array.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "io/store/view.h"

bool cmg_box_array_open(cmg_box_array *array, cmg_store *store, const char *name,
                        cmg_strings *files, cmg_error *error) {
    *array = (cmg_box_array){.name = name, .path = store->path};
    return cmg_array_open((cmg_place){store, "/"}, name, &array->stored, files, error);
}

bool cmg_box_array_floats(const cmg_box_array *array, int64_t first, int64_t count, float *values,
                          cmg_error *error) {
    return cmg_array_read_columns(&array->stored, CMG_ALL_COLUMNS, first, count, values,
                                  CMG_FLOAT32, error);
}

/* Through doubles, since HDF5 would clip what does not fit, and so merge worlds without a word. */
bool cmg_box_array_integers(const cmg_box_array *array, uint32_t most, int32_t *values,
                            cmg_error *error) {
    double *wide = cmg_allocate((size_t)array->stored.rows, sizeof *wide, error);
    bool ok = wide && cmg_array_read(&array->stored, 0, array->stored.rows, wide, error);
    for (int64_t at = 0; ok && at < array->stored.rows; at++) {
        if (wide[at] >= INT32_MIN && wide[at] <= most && wide[at] == floor(wide[at]))
            values[at] = (int32_t)(int64_t)wide[at];
        else
            ok = cmg_fail(error, "%s: %s[%" PRId64 "] is %.15g; give whole numbers from %d to %u",
                          array->path, array->name, at, wide[at], INT32_MIN, most);
    }
    free(wide);
    return ok;
}
