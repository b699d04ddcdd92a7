#include "core/events/repeats.h"

#include <math.h>
#include <string.h>

static uint64_t word_at(const unsigned char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The rows lie one after another, so each byte is compared with the one a row later. */
static size_t count_equal(const void *values, size_t row_bytes, size_t most) {
    const unsigned char *a = values, *b = a + row_bytes;
    size_t size = (most - 1) * row_bytes, at = 0;
    if (size == 0 || memcmp(a, b, size) == 0)
        return most;
    while (at + sizeof(uint64_t) <= size && word_at(a + at) == word_at(b + at))
        at += sizeof(uint64_t);
    while (a[at] == b[at])
        at++;
    return 1 + at / row_bytes;
}

static size_t count_same_lengths(const int64_t *offsets, size_t most) {
    int64_t length = offsets[1] - offsets[0], differences = 0;
    if (offsets[most] - offsets[0] == length * (int64_t)most) {
        for (size_t i = 1; i < most; i++)
            differences |= (offsets[i + 1] - offsets[i]) ^ length;
        if (differences == 0)
            return most;
    }
    size_t count = 1;
    while (offsets[count + 1] - offsets[count] == length)
        count++;
    return count;
}

static size_t count_same_tilt(const float *z, size_t stride, size_t most) {
    float sign = *z < 0 ? -1.0F : 1.0F;
    if (cmg_is_upward(sign * *z)) {
#pragma GCC unroll 4
        for (size_t i = 1; i < most; i++)
            if (!cmg_is_upward(sign * z[i * stride]))
                return i;
        return most;
    }
#pragma GCC unroll 4
    for (size_t i = 1; i < most; i++)
        if (cmg_is_upward(fabsf(z[i * stride])))
            return i;
    return most;
}

size_t cmg_count_alike(const cmg_event_rows *rows, size_t row, size_t most) {
    const int64_t *touches = rows->touch_offset + row, *heights = rows->height_offset + row;
    size_t touch = (size_t)(touches[0] - rows->touch_offset[0]);
    size_t touch_count = (size_t)(touches[1] - touches[0]);
    size_t height = (size_t)(heights[0] - rows->height_offset[0]);
    most = count_same_lengths(touches, most);
    most = count_equal(rows->touch_mode + touch, touch_count, most);
    most = count_equal(rows->touch_pair + touch, touch_count * sizeof(int32_t), most);
    most = count_equal(rows->status + row, 1, most);
    most = count_same_lengths(heights, most);
    most = count_equal(rows->height_body + height,
                       (size_t)(heights[1] - heights[0]) * sizeof(int32_t), most);
    for (size_t i = touch; most > 1 && i < touch + touch_count; i++)
        most = count_same_tilt(rows->touch_normal + 3 * i + 2, 3 * touch_count, most);
    return most;
}

size_t cmg_count_same_opposition(const float *a, const float *b, float sign, size_t stride,
                                 size_t most) {
    bool opposed = cmg_are_opposed(a, b, sign);
    size_t count = 1;
    while (count < most && cmg_are_opposed(a + count * stride, b + count * stride, sign) == opposed)
        count++;
    return count;
}

size_t cmg_count_rising(const double *times, size_t most) {
    size_t count = 1;
#pragma GCC unroll 4
    for (; count < most; count++)
        if (!(times[count] > times[count - 1]))
            break;
    return count - (count > 1 && isinf(times[count - 1]));
}
