/* Plans a tree's steps, chooses a build of the lanes, and marks the rows that are invalid. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/kinematics/steps.h"
#include "core/pose.h"

struct cmg_poser {
    cmg_pose_plan plan;
    cmg_pose_function *pose_rows;
    void *memory;
};

typedef struct {
    int first_body; /* the least wanted body that the link carries, or INT_MAX */
    int step;       /* its own, or that of its nearest ancestor with one, or -1 */
    cmg_pose pose;  /* in the frame of that step */
} link_note;

static int pose_column(const cmg_link *link, const int *columns) {
    return link->body < 0 ? -1 : columns[link->body];
}

/* Returns the least wanted body of all. */
static int find_carried_bodies(const cmg_tree *tree, const int *columns, link_note *notes) {
    int first = INT_MAX;
    for (int i = 0; i < tree->link_count; i++)
        notes[i].first_body =
            pose_column(&tree->links[i], columns) < 0 ? INT_MAX : tree->links[i].body;
    for (int i = tree->link_count - 1; i >= 0; i--) {
        const cmg_link *link = &tree->links[i];
        int *above = link->parent < 0 ? &first : &notes[link->parent].first_body;
        *above = notes[i].first_body < *above ? notes[i].first_body : *above;
    }
    return first;
}

static void plan_link(cmg_pose_plan *plan, const cmg_tree *tree, int index, const int *columns,
                      link_note *notes) {
    const cmg_link *link = &tree->links[index];
    bool placed = link->place_column >= 0;
    bool free_joint = link->joint_count && tree->joints[link->first_joint].type == CMG_JOINT_FREE;
    link_note *note = &notes[index];
    note->step = -1;
    note->pose = placed || free_joint ? CMG_IDENTITY_POSE : link->offset;
    if (link->parent >= 0) {
        note->step = notes[link->parent].step;
        note->pose = cmg_compose_poses(&notes[link->parent].pose, &note->pose);
    }
    int column = pose_column(link, columns);
    if (column < 0 && link->joint_count == 0 && !placed)
        return;
    cmg_pose_step *step = &plan->steps[plan->step_count];
    *step = (cmg_pose_step){.parent = note->step,
                            .offset = note->pose,
                            .place_column = link->place_column,
                            .kept_turn = {1, 0, 0, 0},
                            .first_joint = link->first_joint,
                            .joint_count = link->joint_count,
                            .pose_column = column};
    if (link->keeps_turn)
        memcpy(step->kept_turn, link->offset.quaternion, sizeof step->kept_turn);
    note->step = plan->step_count++;
    note->pose = CMG_IDENTITY_POSE;
}

static void plan_values(cmg_pose_plan *plan, const cmg_tree *tree, const cmg_link *link,
                        int blamed_column) {
    if (link->place_column >= 0)
        plan->runs[plan->run_count++] = (cmg_value_run){link->place_column, 7, blamed_column};
    for (int i = link->first_joint; i < link->first_joint + link->joint_count; i++) {
        cmg_joint *joint = &plan->joints[i];
        *joint = tree->joints[i];
        joint->name = NULL;
        plan->runs[plan->run_count++] =
            (cmg_value_run){joint->column, cmg_joint_width(joint->type), blamed_column};
    }
}

static bool make_plan(cmg_pose_plan *plan, const cmg_tree *tree, const int *columns,
                      cmg_error *error) {
    size_t links = (size_t)tree->link_count, joints = (size_t)tree->joint_count;
    plan->steps = cmg_allocate(links, sizeof *plan->steps, error);
    plan->joints = cmg_allocate(joints, sizeof *plan->joints, error);
    plan->runs = cmg_allocate(links + joints, sizeof *plan->runs, error);
    plan->width = cmg_tree_width(tree);
    link_note *notes = cmg_allocate(links, sizeof *notes, error);
    bool ok = plan->steps && plan->joints && plan->runs && notes;
    int first = ok ? find_carried_bodies(tree, columns, notes) : INT_MAX;
    for (int i = 0; first < INT_MAX && i < tree->link_count; i++) {
        bool needed = notes[i].first_body < INT_MAX;
        if (needed)
            plan_link(plan, tree, i, columns, notes);
        plan_values(plan, tree, &tree->links[i], columns[needed ? notes[i].first_body : first]);
    }
    free(notes);
    return ok;
}

cmg_poser *cmg_poser_new(const cmg_tree *tree, const int *columns, cmg_isa isa, cmg_error *error) {
    static cmg_pose_function *const builds[CMG_ISA_COUNT] = CMG_ISA_TABLE(cmg_pose_rows);
    if (isa != CMG_ISA_BEST && !cmg_isa_available(isa)) {
        (void)cmg_fail(error, "this processor has no %s", cmg_isa_name(isa));
        return NULL;
    }
    cmg_poser *poser = cmg_allocate(1, sizeof *poser, error);
    if (poser && make_plan(&poser->plan, tree, columns, error)) {
        poser->pose_rows = builds[isa == CMG_ISA_BEST ? cmg_best_isa() : isa];
        size_t vectors = 7 * (size_t)poser->plan.step_count + (size_t)poser->plan.width + 1;
        poser->memory = aligned_alloc(CMG_LANE_ALIGNMENT, vectors * CMG_LANE_ALIGNMENT);
        if (poser->memory)
            return poser;
        (void)cmg_fail_memory(error);
    }
    cmg_poser_free(poser);
    return NULL;
}

void cmg_poser_free(cmg_poser *poser) {
    if (!poser)
        return;
    free(poser->plan.steps);
    free(poser->plan.joints);
    free(poser->plan.runs);
    free(poser->memory);
    free(poser);
}

/* The values as a pose, which is valid if they are. */
static cmg_pose pose_of_run(const cmg_value_run *run, const double *values) {
    const double *first = &values[run->column];
    cmg_pose pose = CMG_IDENTITY_POSE;
    if (run->width == 1 && !isfinite(*first))
        pose.position[0] = *first;
    if (run->width == 7)
        memcpy(pose.position, first, sizeof pose.position);
    if (run->width != 1)
        memcpy(pose.quaternion, &first[run->width - 4], sizeof pose.quaternion);
    return pose;
}

static void store_pose(const cmg_pose *pose, double *target) {
    memcpy(target, pose->position, sizeof pose->position);
    memcpy(target + 3, pose->quaternion, sizeof pose->quaternion);
}

static void mark_if_invalid(const cmg_pose_plan *plan, const double *values, double *poses) {
    for (int i = 0; i < plan->run_count; i++) {
        cmg_pose fault = pose_of_run(&plan->runs[i], values);
        if (!cmg_pose_fault(&fault))
            continue;
        for (int step = 0; step < plan->step_count; step++)
            if (plan->steps[step].pose_column >= 0)
                store_pose(&CMG_IDENTITY_POSE, &poses[plan->steps[step].pose_column]);
        store_pose(&fault, &poses[plan->runs[i].blamed_column]);
        return;
    }
}

void cmg_poser_run(cmg_poser *poser, const double *values, size_t value_length, size_t rows,
                   double *poses, size_t pose_length) {
    for (size_t first = 0; first < rows; first += CMG_POSER_ROWS) {
        int count = rows - first < CMG_POSER_ROWS ? (int)(rows - first) : CMG_POSER_ROWS;
        uint64_t doubtful =
            poser->pose_rows(&poser->plan, &values[first * value_length], value_length, count,
                             &poses[first * pose_length], pose_length, poser->memory);
        for (; doubtful; doubtful &= doubtful - 1) {
            size_t row = first + (size_t)__builtin_ctzll(doubtful);
            mark_if_invalid(&poser->plan, &values[row * value_length], &poses[row * pose_length]);
        }
    }
}
