/* The principal contact of each body pair whose least gap is in the band. */
#include "core/contact/contact.h"

#include "core/catalog.h"
#include "core/contact/contact_set.h"
#include "core/contact/parts.h"
#include "core/convex/placed.h"
#include "core/row_pose.h"

enum { SIDE_A, SIDE_B };

typedef struct {
    const cmg_catalog *catalog;
    cmg_body_pair pair;
    cmg_pairing pairing;
    cmg_pose turns[2]; /* the bodies' poses, without their positions */
    /* The positions, from that of a body with ends, which keeps the precision far from the world's
     * origin. */
    vec3 positions[2];
    /* The shapes placed last, which spares placing a body's only shape more than once. */
    cmg_placed_shape placed[2];
} body_pair;

static bool read_poses(body_pair *bodies, const cmg_poses *poses, size_t row, int origin) {
    cmg_pose *turns = bodies->turns;
    if (!cmg_row_pose(bodies->catalog, poses, row, bodies->pair.a, &turns[SIDE_A]) ||
        !cmg_row_pose(bodies->catalog, poses, row, bodies->pair.b, &turns[SIDE_B]))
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

static cmg_shape_pair before_shape_pairs(const body_pair *bodies) {
    const int *first_shape = bodies->catalog->scene->first_shape;
    return (cmg_shape_pair){first_shape[bodies->pair.a], first_shape[bodies->pair.b] - 1};
}

/* Steps through the shapes that meet, A's outermost. */
static bool next_shape_pair(const body_pair *bodies, cmg_shape_pair *both) {
    const cmg_scene *scene = bodies->catalog->scene;
    const int *of_a = &scene->first_shape[bodies->pair.a],
              *of_b = &scene->first_shape[bodies->pair.b];
    for (; both->a < of_a[1]; both->a++, both->b = of_b[0] - 1)
        while (++both->b < of_b[1])
            if (cmg_shapes_are_paired(scene, bodies->pairing, both->a, both->b))
                return true;
    return false;
}

static const cmg_placed_shape *place(body_pair *bodies, int side, cmg_shape_pair both) {
    const cmg_catalog *catalog = bodies->catalog;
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
    for (cmg_shape_pair both = before_shape_pairs(bodies); next_shape_pair(bodies, &both);) {
        const cmg_placed_shape *a = place(bodies, SIDE_A, both), *b = place(bodies, SIDE_B, both);
        bool swap = cmg_is_flatter(a->shape, b->shape);
        cmg_separation found =
            separate_in_frame_of_b(swap ? b : a, swap ? a : b, bodies->catalog->epsilon_on);
        if (found.distance < least.distance)
            least = (cmg_separation){found.distance, swap ? opposite(found.normal) : found.normal,
                                     found.rough};
    }
    return least;
}

/* The part of one side's box or rectangle that carries the contact. It is placed already. */
static int find_part(body_pair *bodies, int side, cmg_separation separation) {
    vec3 toward = side == SIDE_A ? opposite(separation.normal) : separation.normal;
    cmg_placed_shape touching = bodies->placed[side];
    cmg_contact_set set = {.shape = &touching,
                           .reach = bodies->catalog->epsilon_on,
                           .length = bodies->catalog->min_contact_length};
    for (int axis = 0; axis < 3; axis++) {
        touching.frame.origin[axis] += separation.distance * toward.at[axis];
        set.toward.at[axis] = dot(cmg_frame_axis(&touching.frame, axis), toward);
    }
    for (cmg_shape_pair both = before_shape_pairs(bodies); next_shape_pair(bodies, &both);)
        cmg_contact_set_add(&set, place(bodies, 1 - side, both));
    return cmg_contact_set_part(&set);
}

int32_t cmg_pair_contact(const cmg_catalog *catalog, const cmg_poses *poses, size_t row,
                         cmg_body_pair pair) {
    const cmg_shape *naming[2] = {naming_shape(catalog->scene, pair.a),
                                  naming_shape(catalog->scene, pair.b)};
    int parts[2] = {naming[SIDE_A] ? CMG_PART_FACE : CMG_PART_BOUNDARY,
                    naming[SIDE_B] ? CMG_PART_FACE : CMG_PART_BOUNDARY};
    if (has_ends(naming[SIDE_A]) || has_ends(naming[SIDE_B])) {
        body_pair bodies = {.catalog = catalog, .pair = pair};
        bodies.pairing = cmg_find_pairing(&catalog->rule, &bodies.pair);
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
            *codes++ =
                touching ? cmg_pair_contact(catalog, poses, row, (cmg_body_pair){pair->a, pair->b})
                         : -1;
        }
    }
}
