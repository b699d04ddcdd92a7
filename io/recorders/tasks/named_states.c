#include "io/recorders/tasks/named_states.h"

#include <stdlib.h>
#include <string.h>

bool cmg_list_within(cmg_place episode, const char *name, cmg_members *members, cmg_error *error) {
    if (cmg_store_find(episode, name).kind != CMG_OBJECT_GROUP)
        return true;
    char *path = cmg_member_path(episode.path, name, error);
    bool ok = path && cmg_store_list((cmg_place){episode.store, path}, SIZE_MAX, members, error);
    free(path);
    return ok;
}

#define IN_PACKAGE "ManiSkill keeps the robot in its Python package, in mani_skill/assets/robots."
#define DOWNLOADED "ManiSkill downloads the robot to ~/.maniskill/data/robots."

/* An articulation is named by its agent's uid. A second of one kind gets "-agent-1" added. */
static cmg_known_robot know_maniskill_robot(const cmg_recording *recording, const char *name) {
    static const struct {
        const char *uid;
        cmg_known_robot robot;
    } known[] = {
        {"panda", {"mani_skill/assets/robots/panda/panda_v2.urdf", IN_PACKAGE}},
        {"panda_wristcam", {"mani_skill/assets/robots/panda/panda_v3.urdf", IN_PACKAGE}},
        {"panda_stick", {"mani_skill/assets/robots/panda/panda_stick.urdf", IN_PACKAGE}},
        {"fetch", {"mani_skill/assets/robots/fetch/fetch.urdf", IN_PACKAGE}},
        {"so100", {"mani_skill/assets/robots/so100/so100.urdf", IN_PACKAGE}},
        {"xarm6_robotiq", {".maniskill/data/robots/xarm6/xarm6_robotiq.urdf", DOWNLOADED}},
    };
    (void)recording;
    const char *agent = strstr(name, "-agent-");
    size_t length = agent ? (size_t)(agent - name) : strlen(name);
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strlen(known[i].uid) == length && strncmp(name, known[i].uid, length) == 0)
            return known[i].robot;
    return (cmg_known_robot){.note = "In ManiSkill, a robot's file is its agent's urdf_path."};
}

const cmg_named_states CMG_MANISKILL_STATES = {
    .bodies = "env_states/actors",
    .robots = "env_states/articulations",
    .pose = "",
    .joints = "",
    .joints_column = 13,
    .has_velocities = true,
    .has_markers = true,
    .hand = "obs/extra/tcp_pose",
    .furniture = "{\"bodies\": [{\"name\": \"table\", \"features\": \"boundary\", \"loose\": false,"
                 "\"source\": {\"dataset\": \"env_states/actors/table-workspace\"},"
                 "\"shape\": {\"type\": \"box\", \"half_extents\": [1.209, 0.6045, 0.45982145],"
                 "\"offset\": [0, 0, 0.45982145, 1, 0, 0, 0]}}]}",
    .know_robot = know_maniskill_robot};

/* Every task calls its robot "robot", so only the task's name tells which it is. */
static cmg_known_robot know_isaac_lab_robot(const cmg_recording *recording, const char *name) {
    if (recording->task && strstr(recording->task, "-Franka") && strcmp(name, "robot") == 0)
        return (cmg_known_robot){
            "isaaclab/controllers/config/data/lula_franka_gen.urdf",
            "Isaac Lab's checkout has the URDF under source/isaaclab. Its meshes are in the folder "
            "franka_description of franka_ros."};
    return (cmg_known_robot){.note = "Isaac Lab's robots are USD, so give the URDF that this one "
                                     "was converted from."};
}

const cmg_named_states CMG_ISAAC_LAB_STATES = {
    .bodies = "states/rigid_object",
    .robots = "states/articulation",
    .pose = "/root_pose",
    .joints = "/joint_position",
    .hand = "obs/eef_pos",
    .furniture = "{\"bodies\": [{\"name\": \"table\", \"pose\": [0, 0, null, 1, 0, 0, 0],"
                 "\"shape\": {\"type\": \"plane\"}}]}",
    .know_robot = know_isaac_lab_robot};
