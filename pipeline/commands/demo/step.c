#include "pipeline/commands/demo/step.h"

#include <math.h>

/* The step scene's bodies. The riser stands at x = 0, and the box comes from negative x. */
enum { DISK, BOX, FLOOR, RISER, PLATFORM };

enum { MOST_KEYS = 20 };

static const double ROW_SECONDS = 0.01, SHORTEST_SECONDS = 3;
/* A solver's jitter. It also keeps resting rows from being equal. */
static const double POSITION_NOISE = 3e-5, ANGLE_NOISE = 2e-4;

/* A moment of the story. Rows ease from one key to the next. */
typedef struct {
    double time;           /* in units of its own; the last key ends the episode */
    double shift;          /* of the box along x, from where it touches the step's edge */
    double angle;          /* of the box about +y */
    double disk_x, disk_z; /* in the box's frame */
} key;

typedef struct {
    double half, radius, step; /* the box's half extent, the disk's radius, the step's height */
    double floor_overlap, step_overlap;
    double lift_angle; /* up to it, the box's front edge slides back along the floor */
    key keys[MOST_KEYS];
    int key_count;
} story;

/* A copy of the last key, about `duration` later, for the caller to change. */
static key *then(story *plot, uint64_t *random, double duration) {
    key *next = &plot->keys[plot->key_count++];
    *next = next[-1];
    next->time += duration * cmg_uniform(random, 0.75, 1.25);
    return next;
}

/* From the box's centre to the disk's, along the normal of a face that the disk presses. */
static double pressing(const story *plot, uint64_t *random) {
    return plot->half + plot->radius - cmg_uniform(random, 2e-4, 6e-4);
}

static void push_to_riser(story *plot, uint64_t *random) {
    double behind = -pressing(plot, random);
    key *start = &plot->keys[plot->key_count++];
    start->shift = -cmg_uniform(random, 0.08, 0.3);
    start->disk_x = behind - cmg_uniform(random, 0.05, 0.15);
    start->disk_z = cmg_uniform(random, -0.02, 0.06);

    /* Pushed below its centre, the box slides without tipping. */
    key *touch = then(plot, random, 1.2);
    touch->disk_x = behind;
    touch->disk_z = cmg_uniform(random, -0.03, -0.005);

    bool lets_go = cmg_uniform(random, 0, 1) < 0.15;
    if (lets_go) {
        key *pause = then(plot, random, 1);
        pause->shift *= cmg_uniform(random, 0.3, 0.7);
        then(plot, random, 0.3)->disk_x -= 0.01;
        then(plot, random, 0.3)->disk_x = behind;
    }
    then(plot, random, lets_go ? 1 : 2)->shift = 0;
}

/* Pushed well above the step's edge, the box turns over it and lands on its front face. */
static void pivot(story *plot, uint64_t *random) {
    key *high = then(plot, random, 0.7);
    high->disk_z = cmg_uniform(random, 0.03, 0.045);
    then(plot, random, 2.5)->angle = M_PI / 2;
}

/* The disk is now on top, so it goes round the corner to what was the bottom face. */
static void slide_onto_platform(story *plot, uint64_t *random) {
    double clear = -(plot->half + plot->radius + cmg_uniform(random, 0.008, 0.02));
    then(plot, random, 0.3)->disk_x = clear;
    then(plot, random, 0.6)->disk_z = clear;
    key *low = then(plot, random, 0.6);
    low->disk_x = cmg_uniform(random, 0.005, 0.03);
    key *touch = then(plot, random, 0.3);
    touch->disk_z = -pressing(plot, random);
    key *far = then(plot, random, 1.8);
    far->shift = cmg_uniform(random, 0.1, 0.25);
    key *away = then(plot, random, 0.6);
    away->disk_z -= cmg_uniform(random, 0.02, 0.04);
}

static story make_story(const cmg_scene *scene, uint64_t *random) {
    story plot = {.half = scene->shapes[BOX].half_extents[0],
                  .radius = scene->shapes[DISK].radius,
                  .step = scene->bodies[PLATFORM].pose.position[2]};
    plot.floor_overlap = cmg_uniform(random, 1e-4, 3e-4);
    plot.step_overlap = cmg_uniform(random, 1e-4, 4e-4);
    plot.lift_angle = cmg_uniform(random, 0.3, 0.6);
    push_to_riser(&plot, random);
    pivot(&plot, random);
    slide_onto_platform(&plot, random);
    return plot;
}

static key key_at(const story *plot, double time) {
    const key *to = &plot->keys[1];
    while (to->time < time && to < &plot->keys[plot->key_count - 1])
        to++;
    const key *from = to - 1;
    double eased = cmg_ease(time, from->time, to->time);
    return (key){time, from->shift + eased * (to->shift - from->shift),
                 from->angle + eased * (to->angle - from->angle),
                 from->disk_x + eased * (to->disk_x - from->disk_x),
                 from->disk_z + eased * (to->disk_z - from->disk_z)};
}

static void store_pose(const cmg_pose *pose, float *values) {
    for (int i = 0; i < 3; i++)
        values[i] = (float)pose->position[i];
    for (int i = 0; i < 4; i++)
        values[3 + i] = (float)pose->quaternion[i];
}

static void place_bodies(const story *plot, const key *now, uint64_t *random, float poses[][7]) {
    /* How far up the front face the step's edge touches, while the front edge is on the floor. */
    double leaning = fmin(now->angle, plot->lift_angle);
    double reach =
        (plot->step + plot->floor_overlap - plot->step_overlap * sin(leaning)) / cos(leaning);
    /* From the step's edge to the box's centre, in the box's frame. */
    double back = plot->step_overlap - plot->half, up = plot->half - reach;
    double sine = sin(now->angle), cosine = cos(now->angle);
    double x = now->shift + back * cosine + up * sine;
    double z = plot->step - back * sine + up * cosine;

    double half_turn = (now->angle + cmg_noise(random, ANGLE_NOISE)) / 2;
    cmg_pose box = {{x, 0, z}, {cos(half_turn), 0, sin(half_turn), 0}};
    cmg_pose disk = {{x + now->disk_x * cosine + now->disk_z * sine, 0,
                      z - now->disk_x * sine + now->disk_z * cosine},
                     {1, 0, 0, 0}};
    for (int axis = 0; axis < 3; axis += 2) {
        box.position[axis] += cmg_noise(random, POSITION_NOISE);
        disk.position[axis] += cmg_noise(random, POSITION_NOISE);
    }
    store_pose(&disk, poses[DISK]);
    store_pose(&box, poses[BOX]);
}

void cmg_play_step(const cmg_demo *demo, const cmg_scene *scene, int64_t episode, float *poses,
                   double *time) {
    uint64_t random = cmg_demo_random(demo, episode);
    story plot = make_story(scene, &random);
    int64_t rows = cmg_demo_episode_rows(demo, episode);
    double story_step = plot.keys[plot.key_count - 1].time / fmax((double)rows - 1, 1);
    double seconds = fmax(ROW_SECONDS, SHORTEST_SECONDS / (double)rows);
    for (int64_t row = 0; row < rows; row++) {
        float(*bodies)[7] = (float(*)[7])poses + row * CMG_STEP_DEMO_BODIES;
        key now = key_at(&plot, (double)row * story_step);
        place_bodies(&plot, &now, &random, bodies);
        for (int body = FLOOR; body <= PLATFORM; body++)
            store_pose(&scene->bodies[body].pose, bodies[body]);
        time[row] = (double)row * seconds;
    }
}
