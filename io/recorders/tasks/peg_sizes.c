#include "io/recorders/tasks/peg_sizes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double CLEARANCE = 0.003;

/* The first numbers in [0, 1) of NumPy's RandomState(seed), which is MT19937. So few need only part
 * of the generator's state. */
static void draw(uint32_t seed, double numbers[4]) {
    enum { WORDS = 8, SHIFT = 397 };
    uint32_t state[SHIFT + WORDS] = {seed}, words[WORDS];
    for (uint32_t i = 1; i < SHIFT + WORDS; i++)
        state[i] = 1812433253U * (state[i - 1] ^ (state[i - 1] >> 30)) + i;
    for (int i = 0; i < WORDS; i++) {
        uint32_t mixed = (state[i] & 0x80000000U) | (state[i + 1] & 0x7fffffffU);
        uint32_t word = state[i + SHIFT] ^ (mixed >> 1) ^ (mixed & 1 ? 0x9908b0dfU : 0);
        word ^= word >> 11;
        word ^= (word << 7) & 0x9d2c5680U;
        word ^= (word << 15) & 0xefc60000U;
        words[i] = word ^ (word >> 18);
    }
    for (size_t i = 0; i < WORDS / 2; i++)
        numbers[i] = ((words[2 * i] >> 5) * 0x1p26 + (words[2 * i + 1] >> 6)) * 0x1p-53;
}

static double id_at(const json_t *episodes, size_t index) {
    const json_t *id = json_object_get(json_array_get(episodes, index), "episode_id");
    return json_is_number(id) ? json_number_value(id) : NAN;
}

/* The ids rise, unless the file was merged or edited. */
static const json_t *find_entry(const json_t *episodes, double id) {
    size_t low = 0, count = json_array_size(episodes);
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (id_at(episodes, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t step = 0; step < count; step++)
        if (id_at(episodes, (low + step) % count) == id)
            return json_array_get(episodes, (low + step) % count);
    return NULL;
}

static bool find_seed(const cmg_recorded_episode *episode, uint32_t *seed) {
    const char *number = strchr(cmg_last_part(episode->group.path), '_');
    char *end = NULL;
    double id = number ? (double)strtoll(number + 1, &end, 10) : NAN;
    const json_t *entry =
        number && end > number + 1 && !*end
            ? find_entry(json_object_get(episode->recording->facts, "episodes"), id)
            : NULL;
    const json_t *value = json_object_get(entry, "episode_seed");
    value = json_array_size(value) == 1 ? json_array_get(value, 0) : value;
    double stored = json_number_value(value);
    if (!json_is_number(value) || stored != floor(stored) || stored < 0 || stored > UINT32_MAX)
        return false;
    *seed = (uint32_t)stored;
    return true;
}

bool cmg_draw_peg_sizes(const cmg_recorded_episode *episode, cmg_peg_sizes *sizes,
                        cmg_error *error) {
    if (!find_seed(episode, &sizes->seed))
        return cmg_fail(
            error,
            "%s: the peg's sizes follow from the episode's seed, and the .json beside "
            "the file has no episode_seed for %s; use the .json that was recorded with it",
            episode->group.store->path, episode->group.path);
    double numbers[4];
    draw(sizes->seed, numbers);
    sizes->half_length = 0.085 + (0.125 - 0.085) * numbers[0];
    sizes->radius = 0.015 + (0.025 - 0.015) * numbers[1];
    for (int k = 0; k < 2; k++)
        sizes->centre[k] = (sizes->half_length - sizes->radius) / 2 * (2 * numbers[2 + k] - 1);
    return true;
}

/* Walls 0 to 3 lie toward +y, -y, +z and -z. Each reaches from the hole to the box's side. */
static void place_wall(const cmg_peg_sizes *sizes, int wall, double half_extents[3],
                       double offset[7]) {
    int axis = 1 + wall / 2;
    double sign = wall % 2 ? -1 : 1, outer = sizes->half_length;
    double inner = sign * sizes->centre[axis - 1] + sizes->radius + CLEARANCE;
    half_extents[0] = half_extents[1] = half_extents[2] = outer;
    half_extents[axis] = (outer - inner) / 2;
    offset[axis] = sign * (outer + inner) / 2;
}

bool cmg_read_peg_values(const cmg_recorded_episode *episode, const char *attribute, double *values,
                         int count, bool *found, cmg_error *error) {
    static const char *const names[] = {
        "wall_yp_half_extents", "wall_yp_offset",       "wall_yn_half_extents",
        "wall_yn_offset",       "wall_zp_half_extents", "wall_zp_offset",
        "wall_zn_half_extents", "wall_zn_offset",       "peg_half_extents"};
    enum { PEG = sizeof names / sizeof *names - 1 };
    int index = PEG;
    while (index >= 0 && strcmp(attribute, names[index]) != 0)
        index--;
    bool is_offset = index % 2 == 1;
    *found = index >= 0 && count == (is_offset ? 7 : 3);
    if (!*found)
        return true;
    cmg_peg_sizes sizes;
    if (!cmg_draw_peg_sizes(episode, &sizes, error))
        return false;
    double half_extents[3] = {sizes.half_length, sizes.radius, sizes.radius}, offset[7] = {[3] = 1};
    if (index != PEG)
        place_wall(&sizes, index / 2, half_extents, offset);
    memcpy(values, is_offset ? offset : half_extents, (size_t)count * sizeof *values);
    return true;
}
