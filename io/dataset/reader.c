/* From stored numbers to rows of poses. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/dataset/feed.h"
#include "io/dataset/matrix.h"
#include "io/dataset/models.h"

enum {
    RUN_BYTES = 256 << 10, /* so that a run is still in the cache when it is labelled */
    RUN_MULTIPLE = 64,     /* of rows, to fill whole vectors */
    GATHER_ROWS = 128      /* so that columns are interleaved within the first-level cache */
};

typedef struct {
    void *data;
    size_t capacity;
} buffer;

struct cmg_reader {
    const cmg_dataset *dataset;
    const cmg_plan *plan;
    cmg_feed *feed;

    /* For the present episode. */
    int64_t episode;
    const cmg_found_episode *found;
    const cmg_compiled *compiled;
    cmg_kinematics *kinematics;
    int qpos_column;
    int *columns;
    cmg_quaternion_order *orders;
    cmg_real type;
    size_t row_length, run_rows;

    bool flipped;
    buffer poses, raw, time, joined, joined_time;
};

cmg_reader *cmg_reader_new(cmg_dataset *dataset, cmg_error *error) {
    cmg_reader *reader = cmg_allocate(1, sizeof *reader, error);
    if (!reader)
        return NULL;
    size_t bodies = (size_t)dataset->catalog->scene->body_count;
    *reader = (cmg_reader){.dataset = dataset,
                           .plan = &dataset->state->plan,
                           .feed = cmg_feed_new(dataset, error),
                           .episode = -1,
                           .columns = cmg_allocate(bodies, sizeof(int), error),
                           .orders = cmg_allocate(bodies, sizeof(cmg_quaternion_order), error)};
    if (reader->feed && reader->columns && reader->orders)
        return reader;
    cmg_reader_free(reader);
    return NULL;
}

static void leave_model(cmg_reader *reader) {
    if (reader->kinematics)
        cmg_kinematics_free(reader->kinematics);
    cmg_models_release(reader->dataset->state->models, reader->compiled);
    reader->kinematics = NULL;
    reader->compiled = NULL;
}

void cmg_reader_free(cmg_reader *reader) {
    if (!reader)
        return;
    leave_model(reader);
    cmg_feed_free(reader->feed);
    free(reader->columns);
    free(reader->orders);
    free(reader->poses.data);
    free(reader->raw.data);
    free(reader->time.data);
    free(reader->joined.data);
    free(reader->joined_time.data);
    free(reader);
}

static bool enter_model(cmg_reader *reader, int64_t episode, cmg_error *error) {
    const cmg_dataset *dataset = reader->dataset;
    if (reader->episode < 0 ||
        dataset->episodes[reader->episode].scene != dataset->episodes[episode].scene) {
        leave_model(reader);
        reader->compiled = cmg_models_acquire(dataset, episode, error);
        if (!reader->compiled)
            return false;
        reader->kinematics = cmg_kinematics_new(reader->compiled->model, error);
        if (!reader->kinematics)
            return false;
    }
    reader->qpos_column = cmg_episode_qpos_column(dataset, episode, reader->compiled->model, error);
    return reader->qpos_column >= 0;
}

static const cmg_catalog *catalog_of(const cmg_reader *reader) {
    return reader->compiled ? reader->compiled->catalog : reader->dataset->catalog;
}

static bool is_step_qpos(const cmg_reader *reader) {
    return reader->plan->form == CMG_FORM_POSES &&
           reader->found->stored[0].width == CMG_STEP_QPOS_VALUES;
}

static cmg_quaternion_order stored_order(const cmg_reader *reader, int slot) {
    cmg_quaternion_order order = reader->found->stored[slot].order;
    if (!reader->flipped || reader->dataset->state->input->quaternion != CMG_ORDER_UNSET)
        return order;
    return order == CMG_ORDER_WXYZ ? CMG_ORDER_XYZW : CMG_ORDER_WXYZ;
}

static cmg_quaternion_order source_order(const cmg_reader *reader, int body) {
    const cmg_source *source = &reader->plan->file.sources[body];
    int slot = cmg_quaternion_slot(reader->plan, body);
    if (slot < 0)
        return CMG_ORDER_UNSET;
    return source->order != CMG_ORDER_UNSET ? source->order : stored_order(reader, slot);
}

/* Gives each recorded body its place in a row, and chooses the narrowest type that loses nothing.
 */
static void lay_out_rows(cmg_reader *reader) {
    const cmg_plan *plan = reader->plan;
    const cmg_scene *scene = catalog_of(reader)->scene;
    bool has_poses = plan->form == CMG_FORM_POSES && !is_step_qpos(reader);
    bool has_all =
        has_poses && reader->found->stored[0].width == scene->body_count * CMG_POSE_VALUES;
    bool narrow = has_poses || plan->form == CMG_FORM_SOURCES;
    int length = 0;
    for (int body = 0; body < scene->body_count; body++) {
        bool recorded = has_all || !scene->bodies[body].fixed;
        reader->orders[body] = recorded && has_poses ? stored_order(reader, 0) : CMG_ORDER_UNSET;
        if (plan->form == CMG_FORM_SOURCES) {
            const cmg_source *source = &plan->file.sources[body];
            recorded = source->form != CMG_SOURCE_NONE;
            reader->orders[body] = source_order(reader, body);
            narrow = narrow && source->form != CMG_SOURCE_MATRIX;
        }
        reader->columns[body] = recorded ? length : -1;
        length += recorded ? CMG_POSE_VALUES : 0;
    }
    for (int slot = 0; slot < plan->slot_count; slot++)
        narrow = narrow && reader->found->stored[slot].number.size <= sizeof(float);
    reader->type = narrow ? CMG_FLOAT32 : CMG_FLOAT64;
    reader->row_length = (size_t)length;
}

static size_t value_size(cmg_real type) {
    return type == CMG_FLOAT32 ? sizeof(float) : sizeof(double);
}

static size_t run_rows(const cmg_reader *reader) {
    size_t stored = 0, made = reader->row_length * value_size(reader->type);
    for (int slot = 0; slot < reader->plan->slot_count; slot++)
        stored +=
            (size_t)reader->found->stored[slot].width * reader->found->stored[slot].number.size;
    size_t bytes = stored > made ? stored : made, rows = RUN_BYTES / (bytes + 1);
    if (rows >= RUN_MULTIPLE)
        return rows - rows % RUN_MULTIPLE;
    return rows > 0 ? RUN_MULTIPLE : 1;
}

int64_t cmg_episode_of_row(const int64_t *offsets, int64_t count, int64_t row) {
    int64_t low = 0, high = count;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (offsets[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool enter_episode(cmg_reader *reader, int64_t episode, cmg_error *error) {
    if (episode == reader->episode)
        return true;
    if (reader->plan->form == CMG_FORM_MODEL && !enter_model(reader, episode, error)) {
        reader->episode = -1;
        return false;
    }
    reader->episode = episode;
    reader->found = reader->dataset->state->episodes[episode];
    lay_out_rows(reader);
    reader->run_rows = run_rows(reader);
    return true;
}

static bool make_room(buffer *room, size_t values, cmg_real type, cmg_error *error) {
    return cmg_reserve(&room->data, &room->capacity, values * value_size(type), 1, error);
}

/* Rows [first, first + rows) of the run. */
typedef struct {
    size_t first, rows;
} strip;

static void copy_value(const cmg_reader *reader, strip part, int slot, int64_t column, int to) {
    cmg_column from = cmg_feed_column(reader->feed, slot, column);
    from.first += part.first * from.stride;
    size_t place = part.first * reader->row_length + (size_t)to;
    cmg_copy_column(from, part.rows, (char *)reader->poses.data + place * value_size(reader->type),
                    reader->type, reader->row_length);
}

static void copy_position(const cmg_reader *reader, strip part, int slot, int64_t column, int to) {
    for (int i = 0; i < 3; i++)
        copy_value(reader, part, slot, column + i, to + i);
}

static void copy_quaternion(const cmg_reader *reader, strip part, int slot, int64_t column,
                            cmg_quaternion_order order, int to) {
    for (int i = 0; i < 4; i++)
        copy_value(reader, part, slot, column + cmg_quaternion_index(order, i), to + 3 + i);
}

static void set_upright(const cmg_reader *reader, strip part, int to) {
    static const float identity[4] = {1, 0, 0, 0};
    for (size_t i = 0; i < 4; i++) {
        cmg_column constant = {(const char *)&identity[i], 0, {sizeof(float), false}};
        size_t place = part.first * reader->row_length + (size_t)to + 3 + i;
        cmg_copy_column(constant, part.rows,
                        (char *)reader->poses.data + place * value_size(reader->type), reader->type,
                        reader->row_length);
    }
}

static void copy_doubles(const cmg_reader *reader, strip part, int slot, int width, double *to) {
    for (int i = 0; i < width; i++) {
        cmg_column from = cmg_feed_column(reader->feed, slot, i);
        from.first += part.first * from.stride;
        cmg_copy_column(from, part.rows, to + i, CMG_FLOAT64, (size_t)width);
    }
}

static void convert_matrices(const cmg_reader *reader, strip part, int slot, int to) {
    double matrices[GATHER_ROWS * CMG_MATRIX_VALUES], *poses = reader->poses.data;
    copy_doubles(reader, part, slot, CMG_MATRIX_VALUES, matrices);
    for (size_t row = 0; row < part.rows; row++)
        cmg_matrix_pose(matrices + row * CMG_MATRIX_VALUES,
                        poses + (part.first + row) * reader->row_length + to);
}

static void gather_body(const cmg_reader *reader, strip part, int body) {
    const cmg_source *source = &reader->plan->file.sources[body];
    cmg_body_slots slots = reader->plan->bodies[body];
    int to = reader->columns[body];
    if (source->form == CMG_SOURCE_MATRIX) {
        convert_matrices(reader, part, slots.dataset, to);
    } else if (source->form == CMG_SOURCE_COLUMNS) {
        copy_position(reader, part, slots.dataset, source->column, to);
        copy_quaternion(reader, part, slots.dataset, source->column + 3, reader->orders[body], to);
    } else if (source->form == CMG_SOURCE_SPLIT) {
        copy_position(reader, part, slots.dataset, 0, to);
        if (slots.orientation >= 0)
            copy_quaternion(reader, part, slots.orientation, 0, reader->orders[body], to);
        else
            set_upright(reader, part, to);
    }
}

/* Box x, box z, the box's angle about +y, disk x, disk z. The disk is the scene's first body. */
static void convert_step_qpos(const cmg_reader *reader, strip part) {
    double values[GATHER_ROWS * CMG_STEP_QPOS_VALUES];
    copy_doubles(reader, part, 0, CMG_STEP_QPOS_VALUES, values);
    cmg_pose *poses = (cmg_pose *)reader->poses.data + 2 * part.first;
    for (size_t row = 0; row < part.rows; row++) {
        const double *qpos = values + row * CMG_STEP_QPOS_VALUES;
        poses[2 * row] = (cmg_pose){{qpos[3], 0, qpos[4]}, {1, 0, 0, 0}};
        poses[2 * row + 1] =
            (cmg_pose){{qpos[0], 0, qpos[1]}, {cos(qpos[2] / 2), 0, sin(qpos[2] / 2), 0}};
    }
}

static void gather_strip(const cmg_reader *reader, strip part) {
    if (reader->plan->form == CMG_FORM_SOURCES) {
        for (int body = 0; body < reader->plan->file.scene->body_count; body++)
            gather_body(reader, part, body);
    } else if (is_step_qpos(reader)) {
        convert_step_qpos(reader, part);
    } else {
        for (int to = 0; to < (int)reader->row_length; to += CMG_POSE_VALUES) {
            copy_position(reader, part, 0, to, to);
            copy_quaternion(reader, part, 0, to + 3, stored_order(reader, 0), to);
        }
    }
}

static bool run_kinematics(cmg_reader *reader, size_t rows, cmg_error *error) {
    int width = reader->found->stored[0].width;
    cmg_real type;
    const double *joints = cmg_feed_rows(reader->feed, 0, &type);
    if (!joints || type != CMG_FLOAT64) {
        if (!make_room(&reader->raw, rows * (size_t)width, CMG_FLOAT64, error))
            return false;
        copy_doubles(reader, (strip){0, rows}, 0, width, reader->raw.data);
        joints = reader->raw.data;
    }
    cmg_kinematics_run(reader->kinematics, joints + reader->qpos_column, (size_t)width, rows,
                       reader->poses.data);
    return true;
}

static bool make_poses(cmg_reader *reader, size_t rows, cmg_poses *poses, cmg_error *error) {
    *poses = (cmg_poses){NULL, reader->type, reader->row_length, reader->columns};
    if (reader->plan->form == CMG_FORM_POSES && !is_step_qpos(reader) &&
        stored_order(reader, 0) == CMG_ORDER_WXYZ)
        poses->values = cmg_feed_rows(reader->feed, 0, &poses->type);
    if (poses->values)
        return true;
    if (!make_room(&reader->poses, rows * reader->row_length, reader->type, error))
        return false;
    poses->values = reader->poses.data;
    if (reader->plan->form == CMG_FORM_MODEL)
        return run_kinematics(reader, rows, error);
    for (size_t first = 0; first < rows; first += GATHER_ROWS)
        gather_strip(reader,
                     (strip){first, rows - first < GATHER_ROWS ? rows - first : GATHER_ROWS});
    return true;
}

static bool make_times(cmg_reader *reader, cmg_run *run, cmg_error *error) {
    if (!reader->dataset->has_time)
        return true;
    if (!make_room(&reader->time, run->rows, CMG_FLOAT64, error))
        return false;
    copy_doubles(reader, (strip){0, run->rows}, reader->found->time_slot, 1, reader->time.data);
    run->time = reader->time.data;
    return true;
}

bool cmg_reader_read(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run,
                     cmg_error *error) {
    const cmg_dataset *dataset = reader->dataset;
    if (row < 0 || row >= dataset->row_count || limit == 0)
        return cmg_fail(error, "there is no row %lld, as the input has %lld", (long long)row,
                        (long long)dataset->row_count);
    int64_t episode = cmg_episode_of_row(dataset->episode_offset, dataset->episode_count, row);
    if (!enter_episode(reader, episode, error))
        return false;
    size_t rows = (size_t)(dataset->episode_offset[episode + 1] - row);
    rows = rows < limit ? rows : limit;
    rows = rows < reader->run_rows ? rows : reader->run_rows;
    if (!cmg_feed_seek(reader->feed, episode, row - dataset->episode_offset[episode], &rows, error))
        return false;
    *run = (cmg_run){.catalog = catalog_of(reader),
                     .orders = reader->orders,
                     .episode = episode,
                     .rows = rows,
                     .scene = dataset->episodes[episode].scene,
                     .rate = dataset->rate};
    return make_poses(reader, rows, &run->poses, error) && make_times(reader, run, error);
}

static bool join_run(cmg_reader *reader, const cmg_run *run, size_t done, cmg_error *error) {
    size_t length = run->poses.row_length, size = length * value_size(run->poses.type);
    if (!make_room(&reader->joined, (done + run->rows) * length, run->poses.type, error) ||
        !make_room(&reader->joined_time, done + run->rows, CMG_FLOAT64, error))
        return false;
    memcpy((char *)reader->joined.data + done * size, run->poses.values, run->rows * size);
    if (run->time)
        memcpy((double *)reader->joined_time.data + done, run->time, run->rows * sizeof(double));
    return true;
}

bool cmg_reader_read_around(cmg_reader *reader, int64_t row, size_t limit, cmg_run *run,
                            cmg_error *error) {
    const cmg_dataset *dataset = reader->dataset;
    const int64_t *edges = dataset->episode_offset +
                           cmg_episode_of_row(dataset->episode_offset, dataset->episode_count, row);
    bool before = row == edges[1] - 1 && row > edges[0];
    if (!cmg_reader_read(reader, row - before, before ? 2 : limit + 1, run, error))
        return false;
    if (run->rows == 1 && edges[1] - edges[0] > 1) {
        if (!join_run(reader, run, 0, error) ||
            !cmg_reader_read(reader, row - before + 1, 1, run, error) ||
            !join_run(reader, run, 1, error))
            return false;
        run->poses.values = reader->joined.data;
        run->time = run->time ? reader->joined_time.data : NULL;
        run->rows = 2;
    }
    run->before = before;
    run->rows -= before;
    run->after = row + (int64_t)run->rows < edges[1] || run->rows > limit;
    run->rows -= run->after;
    return true;
}

void cmg_reader_flip_orders(cmg_reader *reader, bool flipped) {
    reader->flipped = flipped;
    reader->episode = -1;
}
