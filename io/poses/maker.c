#include "io/poses/maker.h"

#include <math.h>
#include <stdlib.h>

enum {
    RUN_BYTES = 256 << 10, /* so that a run is still in the cache when it is labelled */
    RUN_MULTIPLE = 64      /* of rows, to fill whole vectors */
};

struct cmg_pose_maker {
    const cmg_scene *scene;
    const cmg_pose_plan *plan;
    cmg_poser **posers; /* for each source that is a tree */
    double *room;
    int *columns;
    cmg_quaternion_order *orders;

    /* For the present episode. */
    cmg_episode_arrays arrays;
    cmg_pose_source first; /* as it reads the episode */
    cmg_real type;
    size_t row_length;

    char *poses;
    double *time;
    size_t pose_capacity, time_capacity;
};

/* Gives each recorded body its place in a row. */
static void lay_out_row(cmg_pose_maker *maker, bool has_all) {
    const cmg_pose_plan *plan = maker->plan;
    for (int body = 0; body < maker->scene->body_count; body++)
        maker->columns[body] = has_all || !maker->scene->bodies[body].fixed;
    for (size_t i = 0; i < plan->source_count; i++)
        if (plan->sources[i].binding->kind == CMG_BINDING_BODY)
            maker->columns[plan->sources[i].binding->body] = 1;
    maker->row_length = 0;
    for (int body = 0; body < maker->scene->body_count; body++) {
        bool is_recorded = maker->columns[body];
        maker->columns[body] = is_recorded ? (int)maker->row_length : -1;
        maker->row_length += is_recorded ? CMG_POSE_VALUES : 0;
    }
}

static bool make_posers(cmg_pose_maker *maker, cmg_isa isa, cmg_error *error) {
    size_t widest = 0;
    lay_out_row(maker, false);
    for (size_t i = 0; i < maker->plan->source_count; i++) {
        const cmg_binding *binding = maker->plan->sources[i].binding;
        if (maker->plan->sources[i].kind != &CMG_JOINTS_SOURCE)
            continue;
        maker->posers[i] = cmg_poser_new(binding->tree, maker->columns, isa, error);
        if (!maker->posers[i])
            return false;
        size_t width =
            (size_t)binding->position_count + CMG_POSE_VALUES * (size_t)binding->placed_count;
        widest = width > widest ? width : widest;
    }
    maker->room = cmg_allocate(widest * CMG_STRIP_ROWS, sizeof(double), error);
    return maker->room != NULL;
}

cmg_pose_maker *cmg_pose_maker_new(const cmg_loaded_scene *loaded, const cmg_pose_plan *plan,
                                   cmg_isa isa, cmg_error *error) {
    cmg_pose_maker *maker = cmg_allocate(1, sizeof *maker, error);
    if (!maker)
        return NULL;
    size_t bodies = (size_t)loaded->scene->body_count;
    *maker = (cmg_pose_maker){
        .scene = loaded->scene,
        .plan = plan,
        .posers = (cmg_poser **)cmg_allocate(plan->source_count, sizeof(void *), error),
        .columns = cmg_allocate(bodies, sizeof(int), error),
        .orders = cmg_allocate(bodies, sizeof(cmg_quaternion_order), error)};
    if (maker->posers && maker->columns && maker->orders && make_posers(maker, isa, error))
        return maker;
    cmg_pose_maker_free(maker);
    return NULL;
}

void cmg_pose_maker_free(cmg_pose_maker *maker) {
    if (!maker)
        return;
    for (size_t i = 0; maker->posers && i < maker->plan->source_count; i++)
        if (maker->posers[i])
            cmg_poser_free(maker->posers[i]);
    free((void *)maker->posers);
    free(maker->room);
    free(maker->columns);
    free(maker->orders);
    free(maker->poses);
    free(maker->time);
    free(maker);
}

static const cmg_pose_source *source_at(const cmg_pose_maker *maker, size_t index) {
    bool is_list = maker->plan->sources[index].kind == &CMG_POSE_LIST_SOURCE;
    return is_list ? &maker->first : &maker->plan->sources[index];
}

/* Also chooses the narrowest type that loses nothing. */
static void read_sources(cmg_pose_maker *maker) {
    bool narrow = true;
    for (size_t slot = 0; slot < maker->plan->slots.count; slot++)
        narrow = narrow && maker->arrays.views[slot].array->number.size <= sizeof(float);
    for (size_t i = 0; i < maker->plan->source_count; i++) {
        const cmg_pose_source *source = source_at(maker, i);
        cmg_quaternion_order order = cmg_source_order(source, maker->arrays.orders);
        narrow = narrow && !source->kind->needs_doubles;
        if (source->binding->kind == CMG_BINDING_BODY)
            maker->orders[source->binding->body] = order;
        for (int body = 0; source == &maker->first && body < maker->scene->body_count; body++)
            maker->orders[body] = maker->columns[body] < 0 ? CMG_ORDER_UNSET : order;
    }
    maker->type = narrow ? CMG_FLOAT32 : CMG_FLOAT64;
}

size_t cmg_pose_maker_start(cmg_pose_maker *maker, const cmg_episode_arrays *arrays) {
    int64_t width = arrays->views[0].array->width;
    maker->arrays = *arrays;
    maker->first = cmg_source_for(&maker->plan->sources[0], width);
    if (maker->first.binding->kind == CMG_BINDING_POSES)
        lay_out_row(maker, width == (int64_t)maker->scene->body_count * CMG_POSE_VALUES);
    read_sources(maker);
    size_t stored = 0, made = maker->row_length * cmg_real_size(maker->type);
    for (int i = 0; i < arrays->view_count; i++)
        stored += (size_t)arrays->views[i].array->width * arrays->views[i].array->number.size;
    size_t rows = RUN_BYTES / ((stored > made ? stored : made) + 1);
    if (rows >= RUN_MULTIPLE)
        return rows - rows % RUN_MULTIPLE;
    return rows > 0 ? RUN_MULTIPLE : 1;
}

/* Windows come first, since they may hold fewer rows than are then read of the other arrays. */
static bool seek(const cmg_pose_maker *maker, int64_t row, size_t *rows, cmg_error *error) {
    for (int contiguous = 0; contiguous < 2; contiguous++) {
        for (int i = 0; i < maker->arrays.view_count; i++) {
            cmg_array_view *view = &maker->arrays.views[i];
            if ((view->array->offset >= 0) == contiguous && view->array->width > 0 &&
                !cmg_view_seek(view, row, rows, error))
                return false;
        }
    }
    return true;
}

static char *made_row(const cmg_pose_maker *maker, size_t row) {
    return maker->poses + row * maker->row_length * cmg_real_size(maker->type);
}

static void fill_strip(const cmg_pose_maker *maker, size_t done, size_t skip, size_t rows) {
    cmg_strip strip = {.views = maker->arrays.views,
                       .orders = maker->arrays.orders,
                       .skip = skip,
                       .rows = rows,
                       .type = maker->type,
                       .row_length = maker->row_length,
                       .qpos_column = maker->arrays.qpos_column,
                       .room = maker->room};
    for (size_t i = 0; i < maker->plan->source_count; i++) {
        const cmg_pose_source *source = source_at(maker, i);
        if (source->is_placed)
            continue;
        int column =
            source->binding->kind == CMG_BINDING_BODY ? maker->columns[source->binding->body] : 0;
        strip.values = made_row(maker, done + skip) + (size_t)column * cmg_real_size(maker->type);
        strip.poser = maker->posers[i];
        source->kind->fill(source, &strip);
    }
}

static void void_unwritten(const cmg_pose_maker *maker, int64_t row, size_t rows) {
    static const float nothing = NAN;
    size_t first = maker->arrays.written > row ? (size_t)(maker->arrays.written - row) : 0;
    if (first < rows)
        cmg_copy_column((cmg_column){(const char *)&nothing, 0, {sizeof nothing, false}},
                        (rows - first) * maker->row_length, made_row(maker, first), maker->type, 1);
}

/* The read without a copy. */
static bool take_as_stored(const cmg_pose_maker *maker, cmg_poses *poses) {
    if (maker->first.kind != &CMG_POSE_LIST_SOURCE || maker->arrays.orders[0] != CMG_ORDER_WXYZ)
        return false;
    cmg_real type;
    const void *values = cmg_view_rows(&maker->arrays.views[0], &type);
    if (values)
        *poses = (cmg_poses){values, type, maker->row_length, maker->columns};
    return values != NULL;
}

bool cmg_make_poses(cmg_pose_maker *maker, int64_t row, size_t rows, cmg_made_poses *made,
                    cmg_error *error) {
    int timed = maker->arrays.time_view;
    size_t bytes = rows * maker->row_length * cmg_real_size(maker->type), got;
    if (!cmg_reserve(&maker->poses, &maker->pose_capacity, bytes + 1, 1, error) ||
        !cmg_reserve(&maker->time, &maker->time_capacity, rows, sizeof(double), error))
        return false;
    *made = (cmg_made_poses){{maker->poses, maker->type, maker->row_length, maker->columns},
                             timed >= 0 ? maker->time : NULL,
                             maker->orders,
                             rows};
    for (size_t done = 0; done < rows; done += got) {
        got = rows - done;
        if (!seek(maker, row + (int64_t)done, &got, error))
            return false;
        if (timed >= 0)
            cmg_view_copy(&maker->arrays.views[timed], 0, 1, 0, got, maker->time + done,
                          CMG_FLOAT64, 1);
        if (done == 0 && (got == rows || got > RUN_MULTIPLE) &&
            take_as_stored(maker, &made->poses)) {
            made->rows = got;
            return true;
        }
        for (size_t skip = 0; skip < got; skip += CMG_STRIP_ROWS)
            fill_strip(maker, done, skip,
                       got - skip < CMG_STRIP_ROWS ? got - skip : CMG_STRIP_ROWS);
    }
    void_unwritten(maker, row, rows);
    return true;
}
