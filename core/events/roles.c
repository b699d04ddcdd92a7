#include "core/events/roles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* No finger reaches further from its palm, in metres, or has more moving links. */
static const double FINGER_REACH = 0.35;
enum { FINGER_LINKS = 5 };

/* What is known of a link from those above and below it. */
typedef struct {
    int root;              /* its ancestor that is a child of the world */
    int weld, first_mover; /* its nearest and its furthest ancestor with joints, or itself; or -1 */
    int moving_links, joints, slides; /* from the world down to it, without free and ball joints */
    bool driven, floats; /* by a motor, or by a free joint or a pose in the row, at or above it */

    bool shaped, motor_below, finger_below; /* at or below it */
    int depth; /* the longest chain of moving links with shapes below it */
    int branches, long_branches, finger_branches,
        motor_branches; /* children that start such a chain */
    double reach;       /* of those chains */

    int palm;         /* the link that names its hand, or -1 */
    bool holds_hand;  /* a hand is at or below it */
    const char *name; /* of the hand or object that it names */
} node;

typedef struct {
    cmg_scene *scene;
    const cmg_tree *tree;
    node *nodes;
    bool has_motors;
} survey;

static bool mentions(const char *name, const char *const *words) {
    for (; *words; words++)
        if (strcasestr(name, *words))
            return true;
    return false;
}

static bool is_named_finger(const cmg_link *link) {
    static const char *const WORDS[] = {"finger", "thumb", "jaw", "claw", "knuckle", NULL};
    return mentions(link->name, WORDS);
}

static double length(const double *vector) {
    return sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

/* How far a body's shapes reach from its origin, at most. */
static double body_reach(const cmg_scene *scene, int body) {
    double reach = 0;
    for (int i = scene->first_shape[body]; i < scene->first_shape[body + 1]; i++) {
        const cmg_shape *shape = &scene->shapes[i];
        double size = shape->radius + shape->half_length + length(shape->half_extents);
        for (int k = 0; shape->vertices && k < shape->vertex_count; k++)
            size = fmax(size, length(shape->vertices + 3 * (size_t)k));
        reach = fmax(reach, length(shape->offset.position) + size);
    }
    return reach;
}

static void look_up(survey *work, int index) {
    const cmg_link *link = &work->tree->links[index];
    node *own = &work->nodes[index];
    *own = link->parent >= 0 ? work->nodes[link->parent]
                             : (node){.root = index, .weld = -1, .first_mover = -1, .palm = -1};
    own->motor_below = false;
    own->floats |= link->place_column >= 0;
    int joints_above = own->joints;
    for (int i = 0; i < link->joint_count; i++) {
        const cmg_joint *joint = &work->tree->joints[link->first_joint + i];
        own->joints += joint->type == CMG_JOINT_SLIDE || joint->type == CMG_JOINT_HINGE;
        own->slides += joint->type == CMG_JOINT_SLIDE;
        own->floats |= joint->type == CMG_JOINT_FREE;
        own->motor_below |= joint->actuated;
        own->weld = index;
        own->first_mover = own->first_mover < 0 ? index : own->first_mover;
    }
    own->moving_links += own->joints > joints_above;
    own->driven |= own->motor_below;
    work->has_motors |= own->motor_below;
}

/* Its children have been through this already. */
static void look_down(survey *work, int index) {
    const cmg_link *link = &work->tree->links[index];
    node *own = &work->nodes[index];
    own->shaped |= link->body >= 0;
    own->finger_below |= is_named_finger(link);
    if (link->parent < 0 || !own->shaped)
        return;
    node *parent = &work->nodes[link->parent];
    parent->shaped = true;
    parent->motor_below |= own->motor_below;
    parent->finger_below |= own->finger_below;
    int depth = own->depth + (link->joint_count > 0);
    if (depth == 0)
        return;
    double reach =
        link->body >= 0 ? fmax(own->reach, body_reach(work->scene, link->body)) : own->reach;
    parent->reach = fmax(parent->reach, length(link->offset.position) + reach);
    parent->depth = depth > parent->depth ? depth : parent->depth;
    parent->branches++;
    parent->long_branches += depth > 1;
    parent->motor_branches += own->motor_below;
    parent->finger_branches += own->finger_below;
}

/* A cabinet's drawers branch from one link too. Motors tell them from fingers or, in a model that
 * has none, what carries the link and the names. */
static bool is_palm(const survey *work, const node *link) {
    if (link->branches < 2 || link->depth > FINGER_LINKS)
        return false;
    bool small = link->reach <= FINGER_REACH, stubby = link->depth <= 2;
    bool named = link->finger_branches >= 2, carried = link->joints >= 2 || link->slides > 0;
    bool driven =
        link->driven || link->motor_branches >= 2 || (link->motor_below && (named || link->floats));
    if (work->has_motors)
        return driven && (small || (stubby && (named || carried)));
    return small ? named || carried || link->floats || link->long_branches >= 3 : stubby && named;
}

/* The end of an arm that has no fingers, or only one. */
static bool is_arm_end(const survey *work, int index) {
    const node *link = &work->nodes[index];
    if (link->weld != index || !link->shaped || link->depth > 0 || link->palm >= 0 ||
        work->nodes[link->first_mover].holds_hand)
        return false;
    return work->has_motors ? link->driven && (link->joints >= 3 || link->slides >= 2)
                            : link->moving_links >= 4;
}

/* The palm goes up through what it is welded to, as far as a mount, which has no shapes. */
static int top_of_palm(const survey *work, int palm) {
    const cmg_link *links = work->tree->links;
    int top = palm;
    for (bool shaped = links[top].body >= 0;
         work->nodes[top].weld >= 0 && work->nodes[top].weld != top;) {
        int parent = links[top].parent;
        if (shaped && links[parent].body < 0)
            break;
        shaped |= links[parent].body >= 0;
        top = parent;
    }
    return top;
}

static void mark_hand(survey *work, int palm) {
    int top = top_of_palm(work, palm);
    work->nodes[top].palm = palm;
    for (int i = top + 1; i < work->tree->link_count; i++) {
        int parent = work->tree->links[i].parent;
        if (parent >= top && work->nodes[parent].palm == palm)
            work->nodes[i].palm = palm;
    }
}

static void note_hands_below(survey *work) {
    for (int i = work->tree->link_count; i-- > 0;) {
        work->nodes[i].holds_hand |= work->nodes[i].palm >= 0;
        if (work->tree->links[i].parent >= 0)
            work->nodes[work->tree->links[i].parent].holds_hand |= work->nodes[i].holds_hand;
    }
}

static void find_hands(survey *work) {
    const cmg_tree *tree = work->tree;
    for (int i = 0; i < tree->link_count; i++)
        if (work->nodes[i].palm < 0 && is_palm(work, &work->nodes[i]))
            mark_hand(work, i);
    note_hands_below(work);
    for (int i = 0; i < tree->link_count; i++) {
        if (!is_arm_end(work, i))
            continue;
        int parent = tree->links[i].parent;
        bool is_jaw =
            is_named_finger(&tree->links[i]) && parent >= 0 && work->nodes[parent].weld >= 0;
        mark_hand(work, is_jaw ? parent : i);
    }
    note_hands_below(work);
}

/* A drawer may share its root with an arm, and so may a head that no motor turns. */
static bool is_robot(const survey *work, const node *link) {
    static const char *const WORDS[] = {"head", "neck", "wheel", "caster", NULL};
    return work->nodes[link->first_mover].holds_hand ||
           (work->nodes[link->root].holds_hand &&
            (link->driven || mentions(work->tree->links[link->first_mover].name, WORDS)));
}

/* Some models give a free body three slides and hinges in place of a free joint. */
static bool is_loose(const survey *work, int weld) {
    const cmg_link *link = &work->tree->links[weld];
    return work->tree->joints[link->first_joint].type == CMG_JOINT_FREE ||
           (work->nodes[weld].first_mover == weld && work->nodes[weld].slides >= 2);
}

/* A hand or object has the name of its own link's body, or else of its first. */
static const char *name_of(survey *work, int owner, int body) {
    int own = work->tree->links[owner].body;
    if (!work->nodes[owner].name)
        work->nodes[owner].name = work->scene->bodies[own >= 0 ? own : body].name;
    return work->nodes[owner].name;
}

static bool give_role(survey *work, int index, cmg_error *error) {
    const node *link = &work->nodes[index];
    int body = work->tree->links[index].body;
    if (body < 0)
        return true;
    bool is_object = link->palm < 0 && link->weld >= 0 && !is_robot(work, link);
    work->scene->bodies[body].loose = is_object && is_loose(work, link->weld);
    return cmg_scene_set_roles(work->scene, body,
                               link->palm >= 0 ? name_of(work, link->palm, body) : NULL,
                               is_object ? name_of(work, link->weld, body) : NULL, error);
}

static bool find_in_tree(cmg_scene *scene, const cmg_tree *tree, cmg_error *error) {
    survey work = {scene, tree, cmg_allocate((size_t)tree->link_count, sizeof(node), error), false};
    if (!work.nodes)
        return false;
    for (int i = 0; i < tree->link_count; i++)
        look_up(&work, i);
    for (int i = tree->link_count; i-- > 0;)
        look_down(&work, i);
    find_hands(&work);
    bool ok = true;
    for (int i = 0; ok && i < tree->link_count; i++)
        ok = give_role(&work, i, error);
    free(work.nodes);
    return ok;
}

bool cmg_find_roles(cmg_scene *scene, const cmg_tree *const *trees, int tree_count,
                    cmg_error *error) {
    bool ok = true;
    for (int body = 0; ok && body < scene->body_count; body++)
        ok = !scene->bodies[body].loose ||
             cmg_scene_set_roles(scene, body, NULL, scene->bodies[body].name, error);
    for (int i = 0; ok && i < tree_count; i++)
        ok = find_in_tree(scene, trees[i], error);
    return ok;
}
