#include "io/scene/mjcf/height_field.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

#include "io/scene/assembly/mesh_hull.h"
#include "io/text_file.h"

typedef struct {
    double *values; /* [rows, columns] */
    int rows, columns;
    bool top_down; /* the first row is that of the greatest y */
} grid;

static bool make_grid(grid *heights, double rows, double columns, cmg_error *error) {
    if (!(rows >= 2 && columns >= 2 && rows * columns <= CMG_MAX_HEIGHTS) || rows != floor(rows) ||
        columns != floor(columns))
        return cmg_fail(error, "it has %g by %g heights; give it at least 2 by 2, and at most %s",
                        rows, columns, cmg_count_text(CMG_MAX_HEIGHTS).text);
    heights->rows = (int)rows;
    heights->columns = (int)columns;
    heights->values = cmg_allocate((size_t)(rows * columns), sizeof(double), error);
    return heights->values != NULL;
}

static bool read_inline(const cmg_element *element, grid *heights, cmg_error *error) {
    double rows = 0, columns = 0;
    if (cmg_read_numbers(cmg_attribute(element, "nrow"), &rows, 1) != 1 ||
        cmg_read_numbers(cmg_attribute(element, "ncol"), &columns, 1) != 1)
        return cmg_fail(error, "it has no file; give it one, or nrow and ncol");
    if (!make_grid(heights, rows, columns, error))
        return false;
    heights->top_down = true;
    const char *text = cmg_attribute(element, "elevation");
    size_t count = (size_t)(rows * columns);
    return !text || cmg_read_numbers(text, heights->values, count) == (int64_t)count ||
           cmg_fail(error, "elevation must hold %zu finite numbers, nrow times ncol", count);
}

/* The counts of rows and columns, and then the heights in single precision. */
static bool read_binary(const cmg_bytes *file, grid *heights, cmg_error *error) {
    int32_t counts[2] = {0};
    if (file->size >= sizeof counts)
        memcpy(counts, file->data, sizeof counts);
    if ((double)file->size != (double)sizeof counts + 4.0 * counts[0] * counts[1])
        return cmg_fail(error, "it is no PNG, and its size does not fit MuJoCo's own format of "
                               "height fields; copy it again");
    if (!make_grid(heights, counts[0], counts[1], error))
        return false;
    const float *values = (const float *)(file->data + sizeof counts);
    for (int i = 0; i < counts[0] * counts[1]; i++)
        heights->values[i] = values[i];
    return true;
}

static void leave_png(png_structp png, png_const_charp message) {
    cmg_fail(png_get_error_ptr(png), "the PNG is damaged (%s); copy it again", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

/* MuJoCo takes the top eight bits of the first channel, with no regard to gamma. */
static bool decode_png(png_structp png, png_infop info, FILE *stream, png_bytep *pixels,
                       grid *heights, cmg_error *error) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t rows = png_get_image_height(png, info), columns = png_get_image_width(png, info);
    size_t channels = png_get_channels(png, info);
    if (!make_grid(heights, (double)rows, (double)columns, error) ||
        !(*pixels = cmg_allocate(rows * columns, channels, error)))
        return false;
    for (size_t i = 0; i < (size_t)passes * rows; i++)
        png_read_row(png, *pixels + i % rows * columns * channels, NULL);
    for (size_t i = 0; i < rows * columns; i++)
        heights->values[i] = (*pixels)[i * channels];
    heights->top_down = true;
    return true;
}

static bool read_png(const cmg_bytes *file, grid *heights, cmg_error *error) {
    FILE *stream = fmemopen(file->data, file->size, "r");
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, leave_png, ignore_warning);
    png_infop info = png_create_info_struct(png);
    png_bytep pixels = NULL;
    bool ok = stream && info ? decode_png(png, info, stream, &pixels, heights, error)
                             : cmg_fail_memory(error);
    free(pixels);
    png_destroy_read_struct(&png, &info, NULL);
    if (stream)
        (void)fclose(stream);
    return ok;
}

static bool read_file(const char *path, grid *heights, cmg_error *error) {
    cmg_bytes file = {0};
    bool ok = cmg_read_file(path, CMG_MAX_MESH_BYTES, &file, error);
    bool is_png = file.size >= 8 && png_sig_cmp((png_const_bytep)file.data, 0, 8) == 0;
    ok = ok && ((is_png ? read_png(&file, heights, error) : read_binary(&file, heights, error)) ||
                cmg_fail_at(error, "%s", path));
    cmg_bytes_free(&file);
    return ok;
}

/* The lowest is at 0, and the highest at `top` unless all are level. */
static void scale_heights(grid *heights, double top) {
    size_t rows = (size_t)heights->rows, columns = (size_t)heights->columns;
    double *values = heights->values, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < rows * columns; i++) {
        values[i] = (float)values[i];
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = (values[i] - low) / (high - low > 1e-14 ? high - low : 1) * top;
    for (size_t i = 0; heights->top_down && i < rows / 2 * columns; i++) {
        double *mirror = &values[(rows - 1 - i / columns) * columns + i % columns], own = values[i];
        values[i] = *mirror;
        *mirror = own;
    }
}

static bool add_field(cmg_scene *scene, cmg_shape shape, const cmg_asset *field, cmg_error *error) {
    double size[4];
    if (cmg_read_numbers(cmg_attribute(field->element, "size"), size, 4) != 4 ||
        !(size[0] > 0 && size[1] > 0 && size[2] > 0 && size[3] > 0))
        return cmg_fail(error, "size must hold four positive numbers");
    grid heights = {0};
    bool ok = field->file.path ? read_file(field->file.path, &heights, error)
                               : read_inline(field->element, &heights, error);
    if (ok)
        scale_heights(&heights, size[2]);
    shape.type = CMG_HEIGHT_FIELD;
    shape.half_extents[0] = size[0];
    shape.half_extents[1] = size[1];
    shape.base = size[3];
    shape.heights = heights.values;
    shape.height_rows = heights.rows;
    shape.height_columns = heights.columns;
    ok = ok && cmg_scene_add_shape(scene, &shape, error);
    free(heights.values);
    return ok;
}

bool cmg_add_height_field(cmg_scene *scene, const cmg_shape *shape, const cmg_asset *field,
                          cmg_error *error) {
    if (add_field(scene, *shape, field, error))
        return true;
    cmg_locate_element(field->element, error);
    return false;
}
