/* From the lanes of gaps to rows of labels. */
#include "core/kernels/lanes/tile.h"
#include "core/kernels/lanes/transpose.h"

/* The rows of one tile. */
typedef struct {
    float *gap;
    uint8_t *band; /* may be NULL */
    size_t templates;
    float band_start, band_end, max_gap;
} label_rows;

CMG_INLINE ints in_band(const label_rows *out, floats gap) {
    return (gap >= out->band_start) & (gap < out->band_end);
}

/* A word that has 1 in the given byte of its memory. */
CMG_INLINE int32_t byte_flag(int byte) {
    uint8_t bytes[4] = {0};
    bytes[byte] = 1;
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Stores four templates from `id` on, and returns their least gap. */
CMG_INLINE floats store_four(const label_rows *out, const floats *gaps, size_t id, int rows) {
    floats columns[4];
    ints band = {0};
    UNROLLED
    for (int i = 0; i < 4; i++) {
        columns[i] = gaps[id + (size_t)i] + 0.0F; /* There is no gap of -0. */
        band |= in_band(out, columns[i]) & byte_flag(i);
    }
    store_columns(out->gap + id, out->templates, rows, columns);
    if (out->band) {
        int32_t words[CMG_LANES];
        store_ints(words, band);
        UNROLLED
        for (int row = 0; row < CMG_LANES; row++)
            if (row < rows)
                memcpy(out->band + (size_t)row * out->templates + id, &words[row], sizeof *words);
    }
    return lesser(lesser(columns[0], columns[1]), lesser(columns[2], columns[3]));
}

static void store_one(const label_rows *out, floats gap, size_t id, int rows) {
    ints band = in_band(out, gap) & 1;
    for (int row = 0; row < rows; row++) {
        size_t at = (size_t)row * out->templates + id;
        out->gap[at] = gap[row] + 0.0F;
        if (out->band)
            out->band[at] = (uint8_t)band[row];
    }
}

/* Writes the rows as if every gap were clipped. */
static void store_clipped(const label_rows *out, int rows) {
    size_t count = (size_t)rows * out->templates;
    float max_gap = out->max_gap, *gap = out->gap;
    for (size_t i = 0; i < count; i++)
        gap[i] = max_gap;
    if (out->band)
        memset(out->band, 0, count);
}

CMG_INLINE bool four_are_clipped(const label_rows *out, const floats *gaps) {
    return !any_lane(lesser(lesser(gaps[0], gaps[1]), lesser(gaps[2], gaps[3])) < out->max_gap);
}

/* Returns each row's least gap, or a greater one if that is clipped. */
CMG_INLINE floats store_gaps(const label_rows *out, const floats *gaps, int rows) {
    floats least = splat(INFINITY);
    /* In a wide catalog most gaps are clipped, and filling them in is quicker than transposing. */
    enum { WIDE = 128 };
    bool sparse = out->max_gap < INFINITY && out->templates >= WIDE;
    if (sparse)
        store_clipped(out, rows);
    size_t id = 0;
    for (; id + 4 <= out->templates; id += 4)
        if (!sparse || !four_are_clipped(out, gaps + id))
            least = lesser(least, store_four(out, gaps, id, rows));
    for (; id < out->templates; id++) {
        store_one(out, gaps[id], id, rows);
        least = lesser(least, gaps[id]);
    }
    return least;
}

static void store_invalid(const label_rows *out, int row) {
    size_t start = (size_t)row * out->templates;
    for (size_t id = 0; id < out->templates; id++)
        out->gap[start + id] = NAN;
    if (out->band)
        memset(out->band + start, 0, out->templates);
}

void CMG_PER_ISA(cmg_store_labels)(const tile_lanes *tile, ints candidates,
                                   const cmg_labels *labels) {
    const cmg_tile_plan *plan = tile->catalog->plan;
    size_t templates = (size_t)tile->catalog->template_count, first_row = tile->first_row;
    const label_rows out = {labels->gap + first_row * templates,
                            labels->band ? labels->band + first_row * templates : NULL,
                            templates,
                            plan->band_start,
                            plan->band_end,
                            tile->catalog->max_gap};
    int rows = tile->rows;
    /* A constant count lets the compiler drop the tests of each row. */
    floats least = rows == CMG_LANES ? store_gaps(&out, tile->gaps, CMG_LANES)
                                     : store_gaps(&out, tile->gaps, rows);
    unsigned invalid = ~mask_bits(tile->live) & ((1U << rows) - 1);
    while (invalid)
        store_invalid(&out, take_lane(&invalid));
    ints too_deep = tile->live & (least < plan->too_deep);
    ints status = (too_deep & (int)CMG_ROW_TOO_DEEP) | (~tile->live & (int)CMG_ROW_INVALID);
    for (int row = 0; row < rows; row++) {
        if (labels->status)
            labels->status[first_row + (size_t)row] = (uint8_t)status[row];
        if (labels->candidate_count)
            labels->candidate_count[first_row + (size_t)row] = candidates[row];
    }
}
