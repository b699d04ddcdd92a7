#include "io/poses/states.h"

#include <math.h>
#include <string.h>

#include "io/store/view.h"

/* Whether it rises by even steps, but for resets to 0 or to its first value. */
static bool ticks_between_resets(const double *time, int64_t rows) {
    double shortest = INFINITY, longest = 0;
    int64_t resets = 0;
    for (int64_t row = 1; row < rows; row++) {
        double step = time[row] - time[row - 1];
        if (step < 0 && (time[row] == 0 || time[row] == time[0])) {
            resets++;
            continue;
        }
        shortest = fmin(shortest, step);
        longest = fmax(longest, step);
    }
    return 4 * resets < rows && shortest > 0 && shortest >= 0.99 * longest;
}

bool cmg_judge_clock(const cmg_array *array, bool is_expected, cmg_clock *clock, cmg_error *error) {
    enum { ROWS_TRIED = 16 };
    double time[ROWS_TRIED] = {-1};
    int64_t rows = array->rows < ROWS_TRIED ? array->rows : ROWS_TRIED;
    if (!cmg_array_read_columns(array, (cmg_column_range){0, 0}, 0, rows, time, CMG_FLOAT64, error))
        return false;
    /* Rows that were never written may follow, and invalid ones say nothing. */
    while (rows > 2 && time[rows - 1] == 0 && time[1] > 0)
        rows--;
    double shortest = INFINITY, longest = 0, least = time[0];
    for (int64_t row = 1; row < rows; row++) {
        shortest = fmin(shortest, time[row] - time[row - 1]);
        longest = fmax(longest, time[row] - time[row - 1]);
        least = fmin(least, time[row]);
    }
    bool ticks = shortest > 0 && (is_expected || (rows > 2 && ticks_between_resets(time, rows)));
    if (array->width == 0)
        *clock = CMG_CLOCK_NONE;
    else if (least < 0)
        *clock = ticks ? CMG_CLOCK_UNEVEN : CMG_CLOCK_NONE;
    else if (shortest < 0 && ticks_between_resets(time, rows))
        *clock = CMG_CLOCK_TICKS;
    else if (shortest < 0)
        *clock = is_expected ? CMG_CLOCK_UNEVEN : CMG_CLOCK_NONE;
    else if (rows > 1 && longest == 0)
        *clock = CMG_CLOCK_STILL;
    else
        *clock = is_expected || ticks ? CMG_CLOCK_TICKS : CMG_CLOCK_UNEVEN;
    return true;
}

static int fail_width(const cmg_binding *model, bool is_qpos, int64_t width, cmg_error *error) {
    int positions = model->position_count, states = positions + model->velocity_count;
    if (is_qpos)
        cmg_fail(error,
                 "has %lld columns, but the model's qpos has %d; give the model that it was "
                 "recorded with",
                 (long long)width, positions);
    else
        cmg_fail(error,
                 "has %lld columns, but the model's states have %d: a time, %d positions and %d "
                 "velocities; give the model that it was recorded with",
                 (long long)width, 1 + states, positions, model->velocity_count);
    return -1;
}

int cmg_find_qpos(const cmg_binding *model, const char *name, int64_t width, cmg_clock clock,
                  cmg_error *error) {
    int64_t extra = width - model->position_count - model->velocity_count;
    bool is_qpos = strcmp(cmg_last_part(name), "qpos") == 0;
    if (width == model->position_count || (extra == 0 && !is_qpos))
        return 0;
    if (is_qpos || extra < 0)
        return fail_width(model, is_qpos, width, error);
    bool fits_with_time = extra == 1 || extra == 1 + model->activation_count;
    bool fits_without = extra == model->activation_count;
    if (clock == CMG_CLOCK_TICKS)
        return 1;
    if (clock == CMG_CLOCK_NONE && (fits_without || !fits_with_time))
        return 0;
    if (clock != CMG_CLOCK_NONE && fits_with_time != fits_without)
        return fits_with_time;
    if (clock == CMG_CLOCK_STILL)
        return 0;
    cmg_fail(error,
             "has %lld columns, which fit the model with a time in column 0 or without, and that "
             "column does not rise by even steps from 0 or more; store the joint positions alone, "
             "as qpos, and "
             "name them with --dataset",
             (long long)width);
    return -1;
}
