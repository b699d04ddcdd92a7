/* The principal contact of each body pair whose least gap is in the band. */
#include "core/contact/contact_set.h"
#include "core/contact/parts.h"
#include "core/convex/placed.h"

enum { SIDE_A, SIDE_B };

typedef struct {
    const cmg_catalog *catalog;
    const cmg_catalog_pair *pair;
    cmg_pose turns[2]; /* the bodies' poses, without their positions */
    /* The positions, from that of a body with ends, which keeps the precision far from the world's
     * origin. */
    vec3 positions[2];
    /* The shapes placed last, which spares placing a body's only shape more than once. */
    cmg_placed_shape placed[2];
} body_pair;

static bool read_poses(body_pair *bodies, const cmg_poses *poses, size_t row, int origin) {
    cmg_pose *turns = bodies->turns;
    if (!cmg_row_pose(bodies->catalog, poses, row, bodies->pair->a, &turns[SIDE_A]) ||
        !cmg_row_pose(bodies->catalog, poses, row, bodies->pair->b, &turns[SIDE_B]))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        bodies->positions[1 - origin].at[axis] =
            turns[1 - origin].position[axis] - turns[origin].position[axis];
        turns[SIDE_A].position[axis] = turns[SIDE_B].position[axis] = 0;
    }
    return true;
}

static cmg_frame shape_frame(const body_pair *bodies, int side, const cmg_shape *shape) {
    cmg_pose pose = cmg_compose_poses(&bodies->turns[side], &shape->offset);
    cmg_frame frame = cmg_pose_frame(&pose);
    vec3 position = bodies->positions[side];
    /* A plane is the same wherever it slides within itself. */
    if (shape->type == CMG_PLANE)
        position = times(cmg_frame_axis(&frame, 2), dot(cmg_frame_axis(&frame, 2), position));
    for (int axis = 0; axis < 3; axis++)
        frame.origin[axis] += position.at[axis];
    return frame;
}

static const cmg_placed_shape *place(body_pair *bodies, int side, int shape_pair) {
    const cmg_catalog *catalog = bodies->catalog;
    cmg_shape_pair both = catalog->shape_pairs[bodies->pair->first_shape_pair + shape_pair];
    int index = side == SIDE_A ? both.a : both.b;
    const cmg_shape *shape = &catalog->scene->shapes[index];
    if (bodies->placed[side].shape != shape)
        bodies->placed[side] = (cmg_placed_shape){shape, catalog->shapes[index].hull,
                                                  shape_frame(bodies, side, shape)};
    return &bodies->placed[side];
}

/* The shape whose parts name a body's contacts: its only colliding one, if that is a box, a
 * rectangle or a plane. Otherwise NULL. */
static const cmg_shape *naming_shape(const cmg_scene *scene, int body) {
    const cmg_shape *only = NULL;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        if (!scene->shapes[i].collide)
            continue;
        if (only)
            return NULL;
        only = &scene->shapes[i];
    }
    if (only && only->type == CMG_BOX)
        return scene->bodies[body].features == CMG_FEATURES_BOUNDARY ? NULL : only;
    return only && (only->type == CMG_RECTANGLE || only->type == CMG_PLANE) ? only : NULL;
}

static bool has_ends(const cmg_shape *naming) {
    return naming && naming->type != CMG_PLANE;
}

/* The signed distance of two shapes, and its normal in the world. */
static cmg_separation separate_in_frame_of_b(const cmg_placed_shape *a, const cmg_placed_shape *b,
                                             double epsilon_on) {
    cmg_cores cores;
    cmg_place_cores(a, b, &cores);
    cmg_separation found = cmg_separate_shapes(a->shape, b->shape, &cores, epsilon_on);
    found.distance -= cmg_core_radius(a->shape) + cmg_core_radius(b->shape);
    found.normal = cmg_out_of_frame(&b->frame, found.normal);
    return found;
}

/* That of the shape pair with the least gap, or of the first among equals. */
static cmg_separation separate_bodies(body_pair *bodies) {
    cmg_separation least = {.distance = INFINITY};
    for (int i = 0; i < bodies->pair->shape_pair_count; i++) {
        const cmg_placed_shape *a = place(bodies, SIDE_A, i), *b = place(bodies, SIDE_B, i);
        bool swap = cmg_is_flatter(a->shape, b->shape);
        cmg_separation found =
            separate_in_frame_of_b(swap ? b : a, swap ? a : b, bodies->catalog->epsilon_on);
        if (found.distance < least.distance)
            least = (cmg_separation){found.distance, swap ? opposite(found.normal) : found.normal,
                                     found.rough};
    }
    return least;
}

/* The part of one side's box or rectangle that carries the contact. */
static int find_part(body_pair *bodies, int side, cmg_separation separation) {
    vec3 toward = side == SIDE_A ? opposite(separation.normal) : separation.normal;
    cmg_placed_shape touching = *place(bodies, side, 0);
    cmg_contact_set set = {.shape = &touching,
                           .reach = bodies->catalog->epsilon_on,
                           .length = bodies->catalog->min_contact_length};
    for (int axis = 0; axis < 3; axis++) {
        touching.frame.origin[axis] += separation.distance * toward.at[axis];
        set.toward.at[axis] = dot(cmg_frame_axis(&touching.frame, axis), toward);
    }
    for (int i = 0; i < bodies->pair->shape_pair_count; i++)
        cmg_contact_set_add(&set, place(bodies, 1 - side, i));
    return cmg_contact_set_part(&set);
}

static int32_t find_contact(const cmg_catalog *catalog, const cmg_catalog_pair *pair,
                            const cmg_poses *poses, size_t row) {
    const cmg_shape *naming[2] = {naming_shape(catalog->scene, pair->a),
                                  naming_shape(catalog->scene, pair->b)};
    int parts[2] = {naming[SIDE_A] ? CMG_PART_FACE : CMG_PART_BOUNDARY,
                    naming[SIDE_B] ? CMG_PART_FACE : CMG_PART_BOUNDARY};
    if (has_ends(naming[SIDE_A]) || has_ends(naming[SIDE_B])) {
        body_pair bodies = {.catalog = catalog, .pair = pair};
        if (!read_poses(&bodies, poses, row, has_ends(naming[SIDE_A]) ? SIDE_A : SIDE_B))
            return -1;
        cmg_separation separation = separate_bodies(&bodies);
        for (int side = SIDE_A; side <= SIDE_B; side++)
            if (has_ends(naming[side]))
                parts[side] = find_part(&bodies, side, separation);
    }
    return cmg_contact_code(parts[SIDE_A], parts[SIDE_B]);
}

static bool least_gap_in_band(const cmg_catalog *catalog, const float *gaps, int count) {
    float least = INFINITY;
    for (int i = 0; i < count; i++)
        least = gaps[i] < least ? gaps[i] : least;
    return cmg_in_band(least, catalog->epsilon_on, catalog->epsilon_pen);
}

void cmg_find_contacts(const cmg_catalog *catalog, const cmg_poses *poses, size_t rows,
                       const float *gap, int32_t *codes) {
    for (size_t row = 0; row < rows; row++, gap += catalog->template_count) {
        for (int i = 0; i < catalog->pair_count; i++) {
            const cmg_catalog_pair *pair = &catalog->pairs[i];
            bool touching =
                least_gap_in_band(catalog, &gap[pair->first_template], pair->template_count);
            *codes++ = touching ? find_contact(catalog, pair, poses, row) : -1;
        }
    }
}
