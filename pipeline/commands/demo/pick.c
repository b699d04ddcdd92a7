#include "pipeline/commands/demo/pick.h"

#include <math.h>
#include <string.h>

const char CMG_PICK_ENV_ARGS[] =
    "{\"env_name\": \"CmgPickDemo\", \"type\": 1, \"env_kwargs\": {\"control_freq\": 20}}";

const char CMG_PICK_MODEL[] =
    "<mujoco model='pick'>\n"
    "<compiler angle='radian'/>\n"
    "<worldbody>\n"
    " <body name='table' pos='.2 0 -.02'><geom name='top' type='box' size='.4 .45 .02'/></body>\n"
    " <body name='robot0_base' pos='0 0 .02'>\n"
    "  <geom name='foot' type='box' size='.06 .06 .02'/>\n"
    "  <body name='robot0_turret' pos='0 0 .12'>\n"
    "   <joint name='turn' axis='0 0 1'/>\n"
    "   <geom name='column' type='capsule' size='.035' fromto='0 0 -.055 0 0 0'/>\n"
    "   <body name='robot0_upper_arm'>\n"
    "    <joint name='shoulder' axis='0 1 0'/>\n"
    "    <geom name='upper_arm' type='capsule' size='.025' fromto='0 0 0 .3 0 0'/>\n"
    "    <body name='robot0_forearm' pos='.3 0 0'>\n"
    "     <joint name='elbow' axis='0 1 0'/>\n"
    "     <geom name='forearm' type='capsule' size='.02' fromto='0 0 0 .28 0 0'/>\n"
    "     <body name='robot0_wrist' pos='.28 0 0'>\n"
    "      <joint name='wrist' axis='0 1 0'/>\n"
    "      <geom name='wrist' type='capsule' size='.018' fromto='0 0 0 0 0 -.05'/>\n"
    "      <body name='gripper0' pos='0 0 -.075'>\n"
    "       <joint name='roll' axis='0 0 1'/>\n"
    "       <geom name='palm' type='box' size='.02 .055 .015'/>\n"
    "       <body name='gripper0_leftfinger' pos='0 .005 -.05'>\n"
    "        <joint name='left' type='slide' axis='0 1 0'/>\n"
    "        <geom name='left_pad' type='box' size='.01 .005 .035'/>\n"
    "       </body>\n"
    "       <body name='gripper0_rightfinger' pos='0 -.005 -.05'>\n"
    "        <joint name='right' type='slide' axis='0 -1 0'/>\n"
    "        <geom name='right_pad' type='box' size='.01 .005 .035'/>\n"
    "       </body>\n"
    "      </body>\n"
    "     </body>\n"
    "    </body>\n"
    "   </body>\n"
    "  </body>\n"
    " </body>\n"
    " <body name='cubeA' pos='.35 -.15 .02'>\n"
    "  <freejoint/><geom name='cubeA' type='box' size='.02 .02 .02' rgba='.8 .2 .2 1'/>\n"
    " </body>\n"
    " <body name='cubeB' pos='.35 .15 .025'>\n"
    "  <freejoint/><geom name='cubeB' type='box' size='.025 .025 .025' rgba='.2 .6 .3 1'/>\n"
    " </body>\n"
    "</worldbody>\n"
    "<actuator>\n"
    " <position joint='turn'/><position joint='shoulder'/><position joint='elbow'/>\n"
    " <position joint='wrist'/><position joint='roll'/>\n"
    " <position joint='left'/><position joint='right'/>\n"
    "</actuator>\n"
    "</mujoco>\n";

/* The model's measures. The grip is the point between the fingers, TIPS above their ends. */
static const double SHOULDER_HEIGHT = 0.14, UPPER_ARM = 0.3, FOREARM = 0.28, WRIST_TO_GRIP = 0.15;
static const double TIPS = 0.01, HALF_A = 0.02, HALF_B = 0.025, OPEN = 0.04;

static const double ROW_SECONDS = 0.05, GRAVITY = 9.81, SLIP_DISTANCE = 0.012, HIT_DEPTH = 0.003;

/* Where things stand in a state. */
enum {
    JOINTS = 1,
    CUBE_A = JOINTS + CMG_PICK_ACTION,
    CUBE_B = CUBE_A + 7,
    VELOCITIES = CUBE_B + 7
};

typedef enum { NONE, SLIP, DROP, HIT } fault;
static const char *const FAULT_NAMES[] = {"none", "slip", "drop", "hit"};

/* The grip's place and turn, each finger's distance from it, and how far the cube has slipped. */
enum { X, Y, Z, YAW, OPENING, SAG, COORDINATES };

/* A moment of the story. Rows ease from one key to the next. */
typedef struct {
    double time; /* in units of its own; the last key ends the episode */
    double at[COORDINATES];
} key;

enum { MOST_KEYS = 16 };

typedef struct {
    key keys[MOST_KEYS];
    int key_count;
    key a, b;                  /* where the cubes start */
    double taken, let_go;      /* between these times, cubeA goes with the grip */
    double rest, grip, travel; /* cubeA's last height; the opening on it; the height of carrying */
} story;

/* Of each eight episodes, the first is sound and three of the others have one fault each. */
static fault fault_of(const cmg_demo *demo, int64_t episode) {
    uint64_t slot = (cmg_demo_random(demo, -1 - episode / 8) % 7 + (uint64_t)episode % 8 * 3) % 7;
    return episode % 8 == 0 || slot > HIT ? NONE : (fault)slot;
}

/* The coordinates of a copy of the last key, about `duration` later, for the caller to change. */
static double *then(story *plot, uint64_t *random, double duration) {
    key *next = &plot->keys[plot->key_count++];
    *next = next[-1];
    next->time += duration * cmg_uniform(random, 0.85, 1.15);
    return next->at;
}

static double now(const story *plot) {
    return plot->keys[plot->key_count - 1].time;
}

/* Resting bodies overlap a little, as they do in a simulator. */
static key set_down(uint64_t *random, double side, double half) {
    double bearing = side * cmg_uniform(random, 0.35, 0.6), reach = cmg_uniform(random, 0.32, 0.42);
    double z = half - cmg_uniform(random, 1e-4, 2e-4);
    return (key){
        .at = {reach * cos(bearing), reach * sin(bearing), z, bearing + cmg_noise(random, 0.4)}};
}

/* Moves a part of the way to where the grip is above a cube. */
static void head_for(double *at, const key *cube, double part) {
    at[X] += part * (cube->at[X] - at[X]);
    at[Y] += part * (cube->at[Y] - at[Y]);
    at[YAW] += part * (cube->at[YAW] - at[YAW]);
}

static void pick_up(story *plot, uint64_t *random, fault planted) {
    plot->keys[plot->key_count++] = (key){.at = {0.3, 0, 0.22, 0, OPEN}};
    double *above = then(plot, random, 1.4);
    head_for(above, &plot->a, 1);
    above[Z] = 0.1;
    if (planted == HIT) {
        then(plot, random, 1)[Z] = TIPS - HIT_DEPTH;
        then(plot, random, 0.5);
    }
    then(plot, random, planted == HIT ? 0.5 : 1)[Z] = plot->a.at[Z];
    then(plot, random, 0.6)[OPENING] = plot->grip;
    plot->taken = now(plot);
    then(plot, random, 0.3);
    then(plot, random, 1.1)[Z] = plot->travel;
    if (planted == SLIP)
        then(plot, random, 0.6)[SAG] = SLIP_DISTANCE;
}

static void stack(story *plot, uint64_t *random) {
    head_for(then(plot, random, 1.8), &plot->b, 1);
    plot->rest = plot->b.at[Z] + HALF_B + HALF_A - cmg_uniform(random, 1e-4, 2e-4);
    double *down = then(plot, random, 1);
    down[Z] = plot->rest + down[SAG];
    then(plot, random, 0.3);
    plot->let_go = now(plot);
    then(plot, random, 0.5)[OPENING] = OPEN;
}

static void drop(story *plot, uint64_t *random) {
    head_for(then(plot, random, 1.2), &plot->b, cmg_uniform(random, 0.25, 0.45));
    plot->rest = plot->a.at[Z];
    double start = now(plot);
    then(plot, random, 0.12)[OPENING] = OPEN;
    plot->let_go = (start + now(plot)) / 2;
    then(plot, random, 1.5);
}

static story make_story(uint64_t *random, fault planted) {
    story plot = {.a = set_down(random, -1, HALF_A)};
    plot.b = set_down(random, 1, HALF_B);
    plot.grip = HALF_A - cmg_uniform(random, 3e-4, 6e-4);
    plot.travel = cmg_uniform(random, 0.14, 0.18);
    pick_up(&plot, random, planted);
    if (planted == DROP)
        drop(&plot, random);
    else
        stack(&plot, random);
    then(&plot, random, 1)[Z] = 0.22;
    return plot;
}

static key key_at(const story *plot, double time) {
    int next = 1;
    while (next < plot->key_count - 1 && plot->keys[next].time < time)
        next++;
    key result = plot->keys[next - 1];
    double eased = cmg_ease(time, result.time, plot->keys[next].time);
    for (int i = 0; i < COORDINATES; i++)
        result.at[i] += eased * (plot->keys[next].at[i] - result.at[i]);
    return result;
}

/* With the elbow up and the fingers pointing down. */
static void pose_robot(const double *grip, double *joints) {
    double out = hypot(grip[X], grip[Y]), up = grip[Z] + WRIST_TO_GRIP - SHOULDER_HEIGHT;
    double elbow = acos((out * out + up * up - UPPER_ARM * UPPER_ARM - FOREARM * FOREARM) /
                        (2 * UPPER_ARM * FOREARM));
    double shoulder =
        -atan2(up, out) - atan2(FOREARM * sin(elbow), UPPER_ARM + FOREARM * cos(elbow));
    double turn = atan2(grip[Y], grip[X]), opening = grip[OPENING];
    const double values[] = {turn,    shoulder, elbow, -shoulder - elbow, grip[YAW] - turn,
                             opening, opening};
    memcpy(joints, values, sizeof values);
}

static void pose_cube(const double *at, double *pose) {
    const double values[] = {at[X], at[Y], at[Z], cos(at[YAW] / 2), 0, 0, sin(at[YAW] / 2)};
    memcpy(pose, values, sizeof values);
}

/* `pace` is the story's time in a second. */
static key cube_at(const story *plot, double time, double pace) {
    if (time < plot->taken)
        return plot->a;
    key cube = key_at(plot, fmin(time, plot->let_go));
    double falling = fmax(time - plot->let_go, 0) / pace;
    cube.at[Z] -= cube.at[SAG];
    if (falling > 0)
        cube.at[Z] = fmax(cube.at[Z] - GRAVITY * falling * falling / 2, plot->rest);
    return cube;
}

/* The cubes turn only about z, and cubeB stands still. */
static void set_velocities(double *state, const double *next) {
    double *velocity = state + VELOCITIES;
    for (int i = JOINTS; i < CUBE_A + 3; i++)
        *velocity++ = (next[i] - state[i]) / ROW_SECONDS;
    double half_turn =
        atan2(next[CUBE_A + 6], next[CUBE_A + 3]) - atan2(state[CUBE_A + 6], state[CUBE_A + 3]);
    velocity[2] = 2 * half_turn / ROW_SECONDS;
}

const char *cmg_play_pick(const cmg_demo *demo, int64_t episode, double states[][CMG_PICK_STATE],
                          double actions[][CMG_PICK_ACTION]) {
    uint64_t random = cmg_demo_random(demo, episode);
    fault planted = fault_of(demo, episode);
    story plot = make_story(&random, planted);
    int64_t rows = cmg_demo_episode_rows(demo, episode);
    double story_step = now(&plot) / fmax((double)rows - 1, 1);
    memset(states, 0, (size_t)rows * sizeof *states);
    for (int64_t row = 0; row < rows; row++) {
        double time = (double)row * story_step;
        key grip = key_at(&plot, time), cube = cube_at(&plot, time, story_step / ROW_SECONDS);
        states[row][0] = (double)row * ROW_SECONDS;
        pose_robot(grip.at, states[row] + JOINTS);
        pose_cube(cube.at, states[row] + CUBE_A);
        pose_cube(plot.b.at, states[row] + CUBE_B);
    }
    for (int64_t row = 0; row < rows; row++) {
        const double *next = states[row + 1 < rows ? row + 1 : row];
        set_velocities(states[row], next);
        memcpy(actions[row], next + JOINTS, sizeof *actions);
    }
    return FAULT_NAMES[planted];
}
