/* Two polytopes overlap least along the normal of a face of one, or of an edge of each. The normals
 * of an edge form the arc between those of its two faces, so those of the second kind are found by
 * following each arc of one hull past the other's farthest vertices. */
#include "core/convex/round_depth.h"

enum { MAX_LEVEL = 48 };

/* In the frame of the hull whose faces are tried, which is B. */
typedef struct {
    cmg_cores cores;
    double inradius; /* of A */
    double slack;
    cmg_depth best; /* along a normal of B */
} face_search;

typedef struct {
    vec3 normal;
    double distance; /* of B's surface */
    vec3 lowest;     /* A's farthest point against the normal */
} probe;

static probe try_normal(face_search *search, vec3 normal, double distance) {
    probe found = {normal, distance, cmg_support_of_a(&search->cores, opposite(normal))};
    double depth = distance - dot(found.lowest, normal);
    if (depth < search->best.depth)
        search->best = (cmg_depth){depth, normal};
    return found;
}

/* A point of A bounds the depth from below along every normal. On an arc, a bound that is not
 * negative is least at an end. */
static bool rules_out(const face_search *search, vec3 normal, double distance, vec3 point) {
    return distance - dot(point, normal) >= greater(search->best.depth - search->slack, 0);
}

/* The same from the ball within A. */
static bool is_too_deep(const face_search *search, const cmg_hull_face *face) {
    return face->distance - dot(search->cores.centre, face->normal) >=
           greater(search->best.depth - search->slack - search->inradius, 0);
}

/* Each end's point gives the bound up to where the two are level.
 * NOLINTNEXTLINE(misc-no-recursion): at most MAX_LEVEL levels deep */
static void follow_arc(face_search *search, const probe *from, const probe *to, int level) {
    vec3 step = minus(to->lowest, from->lowest);
    double before = dot(step, from->normal), after = -dot(step, to->normal);
    if (!(before > 0 && after > 0) || level == MAX_LEVEL)
        return;
    vec3 normal = plus(times(from->normal, after), times(to->normal, before));
    double scale = 1 / norm(normal);
    double distance = (from->distance * after + to->distance * before) * scale;
    normal = times(normal, scale);
    if (rules_out(search, normal, distance, from->lowest))
        return;
    probe middle = try_normal(search, normal, distance);
    if (dot(minus(from->lowest, middle.lowest), normal) <= search->slack)
        return;
    follow_arc(search, from, &middle, level + 1);
    follow_arc(search, &middle, to, level + 1);
}

/* An arc is followed from the earlier of its faces that is not too deep. The best only falls, so a
 * face that is not too deep now was not so in its own turn. */
static void try_faces(face_search *search, bool with_edges) {
    const cmg_hull_faces *faces = search->cores.b.hull->faces;
    for (int32_t i = 0; i < faces->count; i++) {
        const cmg_hull_face *face = &faces->items[i];
        if (is_too_deep(search, face))
            continue;
        probe own = try_normal(search, face->normal, face->distance);
        for (int k = 0; with_edges && k < 3; k++) {
            const cmg_hull_face *other = &faces->items[face->neighbours[k]];
            if ((other < face && !is_too_deep(search, other)) ||
                rules_out(search, other->normal, other->distance, own.lowest))
                continue;
            probe across = try_normal(search, other->normal, other->distance);
            follow_arc(search, &own, &across, 0);
        }
    }
}

static const cmg_hull_faces *faces_of(const cmg_core *core) {
    return core->kind == CMG_CORE_HULL ? core->hull->faces : NULL;
}

/* With A and B exchanged. */
static cmg_cores in_frame_of_a(const cmg_cores *cores) {
    cmg_cores turned = {cores->b, cores->a, opposite(onto_axes(cores->axes, cores->centre)),
                        .size = cores->size};
    for (int k = 0; k < 3; k++)
        turned.axes[k] = onto_axes(cores->axes, along_axis(k, 1));
    return turned;
}

/* Tries the faces of A or of B. */
static void try_side(const cmg_cores *cores, bool of_a, bool with_edges, cmg_depth *best) {
    face_search search = {of_a ? in_frame_of_a(cores) : *cores, 0, CMG_SETTLE * cores->size, *best};
    if (search.cores.b.kind == CMG_CORE_BOX) {
        for (int i = 0; i < 6; i++)
            try_normal(&search, along_axis(i / 2, i % 2 ? -1 : 1), search.cores.b.half.at[i / 2]);
    } else {
        search.inradius = faces_of(&search.cores.a) ? faces_of(&search.cores.a)->inradius : 0;
        try_faces(&search, with_edges);
    }
    vec3 normal = search.best.direction;
    if (search.best.depth < best->depth)
        cmg_try_direction(cores, of_a ? from_axes(cores->axes, normal) : opposite(normal), best);
}

bool cmg_find_round_depth(const cmg_cores *cores, cmg_depth *best) {
    bool edges_of_a = faces_of(&cores->a) != NULL;
    const cmg_core *other = edges_of_a ? &cores->b : &cores->a;
    if (!(edges_of_a || faces_of(&cores->b)) || !(faces_of(other) || other->kind == CMG_CORE_BOX))
        return false;
    try_side(cores, !edges_of_a, false, best);
    try_side(cores, edges_of_a, true, best);
    return true;
}
