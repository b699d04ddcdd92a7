/* Random models, loaded here and whole by MuJoCo: the same poses, shapes and pairs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/pairs.h"
#include "core/pose.h"
#include "io/scene/load.h"
#include "tests/support/testing.h"

#ifdef CMG_WITH_MUJOCO

#include <mujoco/mujoco.h>

enum {
    MOST_BODIES = 24,
    MOST_GEOMS = 3 * MOST_BODIES,
    ROW_VALUES = 7 * MOST_BODIES,
    MODELS = 150,
    ROWS = 4
};
static const double TOLERANCE = 1e-9;

typedef struct {
    uint64_t seed;
    bool only_spheres; /* with a margin so wide that every pair that may collide does */
    cmg_bytes text;
    int bodies, geoms;
    int body_of[MOST_GEOMS];
} author;

#define WRITE(a, ...) assert_true(cmg_bytes_print(&(a)->text, &(cmg_error){0}, __VA_ARGS__))

static bool one_in(author *a, int odds) {
    return random_below(&a->seed, odds) == 0;
}

static void write_numbers(author *a, const char *name, int count, double low, double high) {
    WRITE(a, " %s='", name);
    for (int i = 0; i < count; i++)
        WRITE(a, "%.17g ", random_between(&a->seed, low, high));
    WRITE(a, "'");
}

static void write_pose(author *a) {
    static const struct {
        const char *name;
        int count;
    } turns[] = {{"quat", 4}, {"axisangle", 4}, {"euler", 3}, {"xyaxes", 6}, {"zaxis", 3}};
    if (!one_in(a, 4))
        write_numbers(a, "pos", 3, -0.3, 0.3);
    int turn = random_below(&a->seed, 7);
    if (turn < 5)
        write_numbers(a, turns[turn].name, turns[turn].count, -3, 3);
}

static void write_geom(author *a, int body) {
    static const char *const types[] = {"sphere", "box", "ellipsoid", "capsule", "cylinder"};
    int type = a->only_spheres ? 0 : random_below(&a->seed, 5);
    WRITE(a, "<geom name='g%d' type='%s'", a->geoms, types[type]);
    a->body_of[a->geoms++] = body;
    if (one_in(a, 3))
        WRITE(a, " class='inner'");
    if (!one_in(a, 3))
        write_numbers(a, "size", 3, 0.01, 0.1);
    if (type >= 3 && one_in(a, 2))
        write_numbers(a, "fromto", 6, -0.3, 0.3);
    else
        write_pose(a);
    if (one_in(a, 3))
        WRITE(a, " contype='%d'", random_below(&a->seed, 4));
    if (one_in(a, 3))
        WRITE(a, " conaffinity='%d'", random_below(&a->seed, 4));
    WRITE(a, "/>");
}

/* MuJoCo wants no turning joint after a ball. */
static void write_joints(author *a) {
    for (int count = random_below(&a->seed, 4); count > 0; count--) {
        bool ball = count == 1 && one_in(a, 3);
        WRITE(a, "<joint type='%s'", ball ? "ball" : one_in(a, 3) ? "slide" : "hinge");
        if (one_in(a, 2))
            write_numbers(a, "pos", 3, -0.2, 0.2);
        if (!one_in(a, 4))
            write_numbers(a, "axis", 3, -1, 1);
        if (!ball && one_in(a, 2))
            write_numbers(a, "ref", 1, -2, 2);
        WRITE(a, "/>");
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): there are few bodies */
static void write_body(author *a, int depth) {
    int id = ++a->bodies;
    /* Versions differ in what a mocap body's children collide with; the loader follows 3.12. */
    bool mocap = depth == 0 && one_in(a, 4), childless = mocap && mj_version() < 3012000;
    bool framed = mj_version() >= 310 && !mocap && one_in(a, 5);
    if (framed) {
        WRITE(a, "<frame");
        write_pose(a);
        WRITE(a, ">");
    }
    WRITE(a, "<body name='b%d' mocap='%s'%s", id, mocap ? "true" : "false",
          one_in(a, 5) ? " childclass='outer'" : "");
    write_pose(a);
    WRITE(a, "><inertial pos='0 0 0' mass='1' diaginertia='1 1 1'/>");
    if (!mocap && depth == 0 && one_in(a, 3))
        WRITE(a, "<freejoint/>");
    else if (!mocap && !one_in(a, 4))
        write_joints(a);
    for (int count = random_below(&a->seed, 3); count > 0; count--)
        write_geom(a, id);
    for (int count = random_below(&a->seed, 3); count > 0; count--)
        if (!childless && depth < 6 && a->bodies < MOST_BODIES - 1)
            write_body(a, depth + 1);
    WRITE(a, "</body>%s", framed ? "</frame>" : "");
}

static void write_contacts(author *a) {
    WRITE(a, "<contact>");
    for (int i = 0; i < a->bodies; i++) {
        int other = i + 1 + random_below(&a->seed, a->bodies - i);
        if (one_in(a, 2))
            continue;
        if (i == 0)
            WRITE(a, "<exclude body1='b%d' body2='world'/>", other);
        else
            WRITE(a, "<exclude body1='b%d' body2='b%d'/>", other, i);
    }
    for (int i = 0; i + 1 < a->geoms; i++) {
        int other = i + 1 + random_below(&a->seed, a->geoms - i - 1);
        if (one_in(a, 3) && a->body_of[i] != a->body_of[other])
            WRITE(a, "<pair geom1='g%d' geom2='g%d' margin='100'/>", other, i);
    }
    WRITE(a, "</contact>");
}

static void write_model(author *a) {
    static const char *const orders[] = {"xyz", "ZYX", "zxZ"};
    WRITE(a, "<mujoco><compiler angle='%s'", one_in(a, 2) ? "degree" : "radian");
    WRITE(a, " eulerseq='%s'/><size nconmax='3000' njmax='1'/>", orders[random_below(&a->seed, 3)]);
    WRITE(a, "<option><flag filterparent='%s'/></option>", one_in(a, 5) ? "disable" : "enable");
    WRITE(a,
          "<default><geom size='.02 .03 .04' margin='%d'/><joint armature='1'/>"
          "<default class='outer'><geom contype='2' quat='1 2 3 4'/><joint axis='1 2 0' pos='0 .1 "
          "0'/>"
          "<default class='inner'><geom size='.05' conaffinity='2'/></default></default></default>"
          "<worldbody>",
          a->only_spheres ? 100 : 0);
    write_geom(a, 0);
    for (int root = 0; root < 5 && a->bodies < MOST_BODIES - 1; root++)
        write_body(a, 0);
    WRITE(a, "</worldbody>");
    write_contacts(a);
    WRITE(a, "</mujoco>");
}

typedef struct {
    mjModel *model;
    mjData *data;
    cmg_loaded_scene *loaded;
} twins;

static void ignore(const char *warning) {
    (void)warning;
}

static twins load_both(uint64_t seed, bool only_spheres) {
    author a = {seed, only_spheres, .text = {0}};
    write_model(&a);
    char path[] = "/tmp/cmg-model-XXXXXX.xml", message[512];
    int file = mkstemps(path, 4);
    assert_int_equal(write(file, a.text.data, a.text.size), a.text.size);
    assert_int_equal(close(file), 0);
    mju_user_warning = ignore;
    twins both = {.model = mj_loadXML(path, NULL, message, sizeof message)};
    assert_int_equal(unlink(path), 0);
    if (!both.model)
        fail_msg("%s in %s", message, a.text.data);
    both.data = mj_makeData(both.model);
    cmg_error error;
    both.loaded =
        cmg_load_scene(&(cmg_scene_request){a.text.data, "m.xml", ".", .has_mocap = true}, &error);
    if (!both.loaded)
        fail_msg("%s in %s", error.message, a.text.data);
    cmg_bytes_free(&a.text);
    return both;
}

static void free_both(twins *both) {
    mj_deleteData(both->data);
    mj_deleteModel(both->model);
    cmg_loaded_scene_free(both->loaded);
}

static void draw_values(uint64_t *seed, double *values, int count) {
    for (int i = 0; i < count; i++)
        values[i] = random_between(seed, -4, 4);
}

/* Fills MuJoCo's state, and the same values as a row of the tree. */
static void draw_row(uint64_t *seed, const twins *both, double *row) {
    const mjModel *model = both->model;
    const cmg_binding *binding = both->loaded->bindings;
    mjData *data = both->data;
    assert_int_equal(binding->position_count, model->nq);
    assert_int_equal(binding->velocity_count, model->nv);
    draw_values(seed, data->qpos, (int)model->nq);
    mj_normalizeQuat(model, data->qpos);
    memcpy(row, data->qpos, (size_t)model->nq * sizeof *row);
    for (int i = 0; i < binding->placed_count; i++) {
        double *pose = row + model->nq + 7 * (ptrdiff_t)i;
        size_t index = (size_t)binding->placed[i].pose_index;
        draw_values(seed, pose, 7);
        mju_normalize4(pose + 3);
        mju_copy3(data->mocap_pos + 3 * index, pose);
        mju_copy4(data->mocap_quat + 4 * index, pose + 3);
    }
}

static void assert_near(double actual, double expected) {
    if (!(fabs(actual - expected) <= TOLERANCE))
        fail_msg("%.15g is not %.15g", actual, expected);
}

static void assert_same_shape(const twins *both, const cmg_shape *shape, const cmg_pose *body) {
    size_t id = (size_t)mj_name2id(both->model, mjOBJ_GEOM, shape->name);
    cmg_pose pose = cmg_compose_poses(body, &shape->offset);
    cmg_frame frame = cmg_pose_frame(&pose);
    const double *size = both->model->geom_size + 3 * id;
    bool has_extents = shape->type == CMG_BOX || shape->type == CMG_ELLIPSOID;
    for (size_t i = 0; i < 3; i++) {
        assert_near(frame.origin[i], both->data->geom_xpos[3 * id + i]);
        for (size_t k = 0; k < 3; k++)
            assert_near(frame.rotation[i][k], both->data->geom_xmat[9 * id + 3 * i + k]);
        assert_near(has_extents ? shape->half_extents[i] : shape->radius,
                    size[has_extents ? i : 0]);
    }
    if (shape->type == CMG_CAPSULE || shape->type == CMG_CYLINDER)
        assert_near(shape->half_length, size[1]);
}

static void every_shape_is_where_mj_kinematics_puts_it(void **state) {
    (void)state;
    int compared = 0, columns[MOST_BODIES];
    for (uint64_t index = 1, seed = 1; index <= MODELS; index++) {
        twins both = load_both(index, false);
        const cmg_scene *scene = both.loaded->scene;
        for (int i = 0; i < scene->body_count; i++)
            columns[i] = scene->bodies[i].fixed ? -1 : 7 * i;
        cmg_error error;
        cmg_poser *poser =
            cmg_poser_new(both.loaded->bindings->tree, columns, CMG_ISA_BEST, &error);
        for (int i = 0; i < ROWS; i++) {
            double row[ROW_VALUES];
            cmg_pose poses[MOST_BODIES];
            draw_row(&seed, &both, row);
            mj_kinematics(both.model, both.data);
            cmg_poser_run(poser, row, ROW_VALUES, 1, (double *)poses, ROW_VALUES);
            for (int b = 0; b < scene->body_count; b++)
                for (int s = scene->first_shape[b]; s < scene->first_shape[b + 1]; s++, compared++)
                    assert_same_shape(&both, &scene->shapes[s],
                                      scene->bodies[b].fixed ? &scene->bodies[b].pose : &poses[b]);
        }
        cmg_poser_free(poser);
        free_both(&both);
    }
    assert_true(compared > 10 * MODELS * ROWS);
}

typedef bool geom_table[MOST_GEOMS][MOST_GEOMS];

static void mark_paired_shapes(const twins *both, geom_table paired) {
    const cmg_scene *scene = both->loaded->scene;
    cmg_options options = cmg_default_options();
    cmg_pair_rule rule;
    cmg_error error;
    bool has_pairs = cmg_pair_rule_init(&rule, scene, &options, &error);
    for (cmg_pair_walk walk = {0}; has_pairs && cmg_next_pair(&rule, &walk);) {
        for (int i = scene->first_shape[walk.pair.a]; i < scene->first_shape[walk.pair.a + 1];
             i++) {
            for (int k = scene->first_shape[walk.pair.b]; k < scene->first_shape[walk.pair.b + 1];
                 k++) {
                int a = mj_name2id(both->model, mjOBJ_GEOM, scene->shapes[i].name);
                int b = mj_name2id(both->model, mjOBJ_GEOM, scene->shapes[k].name);
                paired[a][b] = paired[b][a] = cmg_shapes_are_paired(scene, walk.pairing, i, k);
            }
        }
    }
    cmg_pair_rule_free(&rule);
}

static void the_pairs_are_those_of_mj_collision(void **state) {
    (void)state;
    int contacts = 0;
    for (uint64_t index = 1; index <= MODELS; index++) {
        twins both = load_both(index, true);
        geom_table paired = {0}, collided = {0};
        mark_paired_shapes(&both, paired);
        mj_kinematics(both.model, both.data);
        mj_collision(both.model, both.data);
        for (int i = 0; i < both.data->ncon; i++, contacts++) {
            const mjContact *contact = &both.data->contact[i];
            collided[contact->geom1][contact->geom2] = collided[contact->geom2][contact->geom1] =
                true;
        }
        for (int a = 0; a < both.model->ngeom; a++)
            for (int b = 0; b < a; b++)
                if (paired[a][b] != collided[a][b])
                    fail_msg("model %d: MuJoCo %s g%d and g%d", (int)index,
                             collided[a][b] ? "collides" : "does not collide", a, b);
        free_both(&both);
    }
    assert_true(contacts > 30 * MODELS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_is_where_mj_kinematics_puts_it),
        cmocka_unit_test(the_pairs_are_those_of_mj_collision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void) {
    puts("skipped: this build has no MuJoCo");
    return 0;
}

#endif
