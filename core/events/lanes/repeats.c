#include "core/events/lanes/repeats.h"

#include "core/analysis/lanes/rows.h"
#include "core/kernels/lanes.h"

enum { WIDE_LANES = CMG_LANES / 2 };
typedef uint64_t words __attribute__((vector_size(4 * CMG_LANES)));
typedef double doubles __attribute__((vector_size(4 * CMG_LANES)));

/* The rows lie one after another, so each byte is compared with the one a row later. */
CMG_INLINE size_t count_equal(const void *values, size_t row_bytes, size_t most) {
    const uint8_t *bytes = values;
    size_t size = (most - 1) * row_bytes;
    size_t equal = size ? CMG_PER_ISA(cmg_equal_bytes)(bytes, bytes + row_bytes, size) : 0;
    return equal == size ? most : 1 + equal / row_bytes;
}

/* None of them ends after `end`. */
CMG_INLINE size_t count_same_lengths(const int64_t *offsets, int64_t end, size_t most) {
    uint64_t length = (uint64_t)(offsets[1] - offsets[0]);
    size_t count = 1;
    for (; count + WIDE_LANES <= most; count += WIDE_LANES) {
        words starts, ends;
        memcpy(&starts, offsets + count, sizeof starts);
        memcpy(&ends, offsets + count + 1, sizeof ends);
        if (any_lane((ints)(ends - starts - length) != 0))
            break;
    }
    while (count < most && (uint64_t)offsets[count + 1] - (uint64_t)offsets[count] == length)
        count++;
    uint64_t room = (uint64_t)(end - offsets[0]);
    return count * length <= room ? count : room / length;
}

/* The z of CMG_LANES normals, in some order. As 3 does not divide the lanes, each has its own. */
CMG_INLINE floats load_z(const float *normals) {
    ints place;
    for (int lane = 0; lane < CMG_LANES; lane++)
        place[lane] = lane % 3;
    floats later = choose(place == (5 - CMG_LANES % 3) % 3, load_floats(normals + CMG_LANES),
                          load_floats(normals + 2 * CMG_LANES));
    return choose(place == 2, load_floats(normals), later);
}

CMG_INLINE size_t count_same_tilts(const float *normals, size_t touches, size_t most) {
    const float *next = normals + 3 * touches;
    size_t count = (most - 1) * touches, at = 0;
    for (; at + CMG_LANES <= count; at += CMG_LANES) {
        floats a = load_z(normals + 3 * at), b = load_z(next + 3 * at);
        if (any_lane(((a >= CMG_UPWARD) ^ (b >= CMG_UPWARD)) |
                     ((a <= -CMG_UPWARD) ^ (b <= -CMG_UPWARD))))
            break;
    }
    for (; at < count; at++) {
        float a = normals[3 * at + 2], b = next[3 * at + 2];
        if (cmg_is_upward(a) != cmg_is_upward(b) || cmg_is_upward(-a) != cmg_is_upward(-b))
            return 1 + at / touches;
    }
    return most;
}

size_t CMG_PER_ISA(cmg_count_alike)(const cmg_event_rows *rows, size_t row, size_t most) {
    const int64_t *touches = rows->touch_offset + row, *heights = rows->height_offset + row;
    size_t touch = (size_t)(touches[0] - rows->touch_offset[0]);
    size_t touch_count = (size_t)(touches[1] - touches[0]);
    size_t height = (size_t)(heights[0] - rows->height_offset[0]);
    most = count_same_lengths(touches, rows->touch_offset[rows->count], most);
    most = count_equal(rows->touch_mode + touch, touch_count, most);
    if (most == 1)
        return 1;
    most = count_equal(rows->touch_pair + touch, touch_count * sizeof(int32_t), most);
    most = count_equal(rows->status + row, 1, most);
    most = count_same_lengths(heights, rows->height_offset[rows->count], most);
    most = count_equal(rows->height_body + height,
                       (size_t)(heights[1] - heights[0]) * sizeof(int32_t), most);
    return count_same_tilts(rows->touch_normal + 3 * touch, touch_count, most);
}

size_t CMG_PER_ISA(cmg_count_rising)(const double *times, size_t most) {
    size_t count = 1;
    for (; count + WIDE_LANES <= most; count += WIDE_LANES) {
        doubles before, now;
        memcpy(&before, times + count - 1, sizeof before);
        memcpy(&now, times + count, sizeof now);
        if (any_lane(~(ints)(now > before)))
            break;
    }
    while (count < most && times[count] > times[count - 1])
        count++;
    return count - (count > 1 && isinf(times[count - 1]));
}
