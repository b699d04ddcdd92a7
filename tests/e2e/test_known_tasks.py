"""ManiSkill's and Isaac Lab's recordings, labelled with no scene; and starter scenes for them."""

import json
import shlex

import h5py
import numpy as np
import pytest

from harness import (RECORDINGS, ROOT, assert_same_labels, cmg, label, needs_recordings,
                     read_labels, refusal, write_h5)
from lists import gap_of
from robot_files import (ARM_CENTRES, BASE, JOINTS, RADIUS, ROWS, arm, still,
                         with_velocities, write_isaac_lab, write_maniskill, write_urdf)

TASKS = ROOT / "io" / "recorders" / "tasks" / "scenes"
REAL = RECORDINGS / "urdf"
HAND_HEIGHT = ARM_CENTRES["hand"][:, 2] - RADIUS


@pytest.fixture
def robots(tmp_path):
    """The options that find the arm under the names of ManiSkill's Pandas."""
    for version in 2, 3:
        write_urdf(tmp_path / "robots" / "panda" / f"panda_v{version}.urdf", arm())
    return "--mesh-dir", tmp_path / "robots"


def lying(**heights):
    return {name: still(ROWS, 0.3, 0.3 * i, z) for i, (name, z) in enumerate(heights.items())}


def pick_cube(folder, height=0.02, task="PickCube-v1", **options):
    actors = lying(cube=height, goal_site=0.2)
    return write_maniskill(folder / "m.h5", task, {0: actors, 1: actors}, **options)


def quietly(source, *arguments, output=None, **options):
    output = output or source.parent / "out.cmg.h5"
    assert "warning" not in cmg(source, "-o", output, "--force", *arguments, **options).stderr
    return read_labels(output)


@pytest.mark.parametrize("task, robot, heights", [
    ("PickCube-v1", "panda", dict(cube=0.02, goal_site=0.1)),
    ("PushCube-v1", "panda", dict(cube=0.02, goal_region=0.001)),
    ("PullCube-v1", "panda", dict(cube=0.02, goal_region=0.001)),
    ("PokeCube-v1", "panda", dict(cube=0.02, peg=0.025, goal_region=0.001)),
    ("StackCube-v1", "panda_wristcam", dict(cubeA=0.02, cubeB=0.02)),
    ("LiftPegUpright-v1", "panda", dict(peg=0.025)),
    ("PlugCharger-v1", "panda_wristcam", dict(charger=0.012, receptacle=0.1)),
])
def test_maniskill_tasks_label_as_they_lie_and_as_their_files_say(tmp_path, robots, task, robot,
                                                                  heights):
    source = write_maniskill(tmp_path / "m.h5", task, {0: lying(**heights)}, robot)
    labels = quietly(source, *robots)
    np.testing.assert_allclose(gap_of(labels, "hand", "table"), HAND_HEIGHT, atol=1e-6)
    np.testing.assert_allclose(gap_of(labels, next(iter(heights)), "table"), 0, atol=1e-6)
    assert not any(name.startswith("goal") for name in labels["body"])
    copied = label(source, "--scene", TASKS / f"{task}.json", *robots)
    assert copied["gap"].tobytes() == labels["gap"].tobytes()


def test_a_plugged_charger_has_its_clearance(tmp_path, robots):
    charger = still(ROWS, 0, 0, 0.012, 0)
    charger[ROWS // 2:, :3] = -0.002, 0, 0.1
    actors = {"charger": charger, "receptacle": still(ROWS, 0, 0, 0.1, np.pi)}
    labels = label(write_maniskill(tmp_path / "m.h5", "PlugCharger-v1", {0: actors}), *robots)
    assert gap_of(labels, "charger", "receptacle")[-1] == pytest.approx(0.0005, abs=1e-6)


def peg_episode(seed):
    """The peg lies on the table, and then sits 1 mm off the middle of the hole."""
    random = np.random.RandomState(seed)
    length, radius = random.uniform(0.085, 0.125), random.uniform(0.015, 0.025)
    y, z = (length - radius) / 2 * random.uniform(-1, 1, 2)
    peg = still(ROWS, 0, -0.3, radius, 0)
    peg[10:15] = still(1, 0, 0.3 + y, length + z, 0)
    peg[10:14, 1:3] += [[0.001, 0], [-0.001, 0], [0, 0.001], [0, -0.001]]
    return {"peg": peg, "box_with_hole": still(ROWS, 0, 0.3, length, 0)}


def pegs(folder, seeds=(5, 2**32 - 1, 0)):
    episodes = {seed: peg_episode(seed) for seed in seeds}
    return write_maniskill(folder / "m.h5", "PegInsertionSide-v1", episodes, "panda_wristcam")


def test_the_peg_takes_its_sizes_from_each_seed(tmp_path, robots):
    source = pegs(tmp_path)
    gaps = gap_of(quietly(source, *robots), "peg", "box_with_hole").reshape(3, ROWS)
    np.testing.assert_allclose(gaps[:, 10:15], [[0.002] * 4 + [0.003]] * 3, atol=1e-6)

    facts = json.loads(source.with_suffix(".json").read_text())
    facts["episodes"][2]["episode_seed"] = 1
    source.with_suffix(".json").write_text(json.dumps(facts))
    assert "traj_2 does not fit" in refusal(source, *robots)
    del facts["episodes"][2]
    source.with_suffix(".json").write_text(json.dumps(facts))
    assert "no episode_seed for /traj_2" in refusal(source, *robots)


def test_every_command_works_on_a_known_task(tmp_path, robots):
    source, output = pegs(tmp_path), tmp_path / "out.cmg.h5"
    labels = quietly(source, *robots, ranks=2)
    assert "box_with_hole" in cmg("show", output, "--row", 2 * ROWS + 10).stdout
    cmg("verify", output)
    cmg("report", output, "-o", tmp_path / "report.html")
    assert "up to date" in "".join(vars(cmg(source, "-o", output, *robots))[stream]
                                   for stream in ("stdout", "stderr"))
    parts = [tmp_path / f"part{i}.cmg.h5" for i in range(2)]
    for i, part in enumerate(parts):
        cmg(source, *robots, "--part", f"{i}/2", "-o", part)
    cmg("merge", *parts, "-o", tmp_path / "merged.cmg.h5")
    assert_same_labels(read_labels(tmp_path / "merged.cmg.h5"), labels)
    assert_same_labels(label(source, *robots, "--isa", "baseline"), labels)


def test_older_names_of_actors(tmp_path, robots):
    labels = label(pick_cube(tmp_path, suffix="_0"), *robots)
    assert list(labels["body"][-2:]) == ["cube", "table"]


@pytest.mark.parametrize("height, words", [(0.0125, "7.5 mm below"), (0.021, "1.0 mm above")])
def test_an_edited_cube_is_refused_and_its_starter_is_the_way_out(tmp_path, robots, height, words):
    source = pick_cube(tmp_path, height)
    message = refusal(source, *robots)
    assert "PickCube-v1" in message and f"cube lies still {words}" in message
    cmg(*shlex.split(message.splitlines()[-1])[1:], cwd=tmp_path, status=None)
    scene = tmp_path / "scene.json"
    scene.write_text(scene.read_text().replace("0.02, 0.02, 0.02", f"{height}, {height}, {height}"))
    labels = quietly(source, "--scene", scene, *robots)
    np.testing.assert_allclose(gap_of(labels, "cube", "table"), 0, atol=1e-6)


def test_each_file_is_checked(tmp_path, robots):
    for name, height in ("a", 0.02), ("b", 0.0125):
        write_maniskill(tmp_path / f"{name}.h5", "PickCube-v1", {0: lying(cube=height)})
    assert "b.h5" in refusal(tmp_path / "a.h5", tmp_path / "b.h5", "-o", tmp_path / "o.h5", *robots)


@pytest.mark.parametrize("actors, words", [
    (lying(cube=0.02, wall=0.1), "records wall"), (lying(goal_site=0.1), "record the task's cube")])
def test_other_bodies_than_the_task_has_are_refused(tmp_path, robots, actors, words):
    source = write_maniskill(tmp_path / "m.h5", "PickCube-v1", {0: actors})
    message = refusal(source, *robots)
    assert words in message and "--write-scene" in message


def test_a_robot_that_is_not_found_is_named_with_its_place(tmp_path):
    message = refusal(pick_cube(tmp_path))
    assert "mani_skill/assets/robots/panda/panda_v2.urdf" in message and "--robot" in message
    source = pick_cube(tmp_path, robot="my_arm")
    assert "--robot" in refusal(source)
    labels = label(source, "--robot", write_urdf(tmp_path / "arm.urdf", arm()))
    np.testing.assert_allclose(gap_of(labels, "hand", "table")[:ROWS], HAND_HEIGHT, atol=1e-6)


CUBES = lying(cube_1=0.0203, cube_2=0.0203, cube_3=0.0203)


@pytest.mark.parametrize("task, objects, options", [
    ("Isaac-Stack-Cube-Franka-v0", CUBES, {}),
    ("Isaac-Stack-Cube-Franka-IK-Rel-Visuomotor-Mimic-v0", CUBES, {"origin": (1.25, -2.5, 0)}),
    ("Isaac-Lift-Cube-Franka-IK-Abs-v0", lying(object=0.021), {"version": 1}),
])
def test_isaac_lab_families(tmp_path, task, objects, options):
    source = write_isaac_lab(tmp_path / "i.hdf5", task, objects, **options)
    assert "lula_franka_gen.urdf" in refusal(source)
    labels = quietly(source, "--robot", write_urdf(tmp_path / "arm.urdf", arm()))
    np.testing.assert_allclose(gap_of(labels, "hand", "table"), HAND_HEIGHT + 0.003, atol=1e-6)
    np.testing.assert_allclose(gap_of(labels, next(iter(objects)), "table"), 0, atol=1e-6)


def test_isaac_lab_finds_only_numbers_in_written_back_episodes(tmp_path):
    """Its loader turns every dataset below an episode into a tensor."""
    source = write_isaac_lab(tmp_path / "i.hdf5", "Isaac-Stack-Cube-Franka-v0", CUBES)
    quietly(source, "--robot", write_urdf(tmp_path / "arm.urdf", arm()), "--in-place")
    kinds = set()
    with h5py.File(source) as file:
        episode = file["data/demo_0"]
        assert "touch_point" in episode["cmg"] and "body" in episode["cmg/tables"].attrs
        episode.visititems(lambda _, item: kinds.add(getattr(item, "dtype", np.dtype("f")).kind))
    assert kinds <= set("fiub")


def test_a_wrong_robot_is_caught(tmp_path):
    longer = write_urdf(tmp_path / "longer.urdf", arm(forearm=0.35))
    fewer = write_urdf(tmp_path / "fewer.urdf", arm()[:-1])
    isaac = write_isaac_lab(tmp_path / "i.hdf5", "Isaac-Stack-Cube-Franka-v0", CUBES)
    for source, hand in (pick_cube(tmp_path), "tcp_pose"), (isaac, "eef_pos"):
        message = refusal(source, "--robot", longer)
        assert hand in message and "longer.urdf" in message
        assert "fewer.urdf has 6 to fill" in refusal(source, "--robot", fewer)


def starter(source, *arguments):
    scene = source.parent / "scene.json"
    cmg("inspect", source, "--write-scene", scene, *arguments)
    return scene


def test_a_known_task_is_written_whole(tmp_path, robots):
    source = pegs(tmp_path)
    scene = starter(source, *robots)
    assert_same_labels(label(source, "--scene", scene, *robots), label(source, *robots))


@pytest.mark.parametrize("recorder", ["ManiSkill", "Isaac Lab"])
def test_another_task_lacks_only_its_sizes(tmp_path, robots, recorder):
    if recorder == "ManiSkill":
        source, model = pick_cube(tmp_path, task="Mine-v1"), ()
    else:
        source = write_isaac_lab(tmp_path / "i.hdf5", "Isaac-Mine-v0", lying(cube=0.02))
        model = "--robot", write_urdf(tmp_path / "arm.urdf", arm())
    assert "--write-scene" in refusal(source, *robots)
    scene = starter(source, *model)
    scene.write_text(scene.read_text().replace("0, null", "0, 0").replace("null", "0.02"))
    labels = quietly(source, "--scene", scene, *robots)
    np.testing.assert_allclose(gap_of(labels, "hand", "table")[:ROWS], HAND_HEIGHT, atol=1e-6)
    np.testing.assert_allclose(gap_of(labels, "cube", "table"), 0, atol=1e-6)


def test_the_flat_states_of_maniskill_2(tmp_path):
    parts = [still(ROWS, 0, 0, -0.5, 0), still(ROWS, 0.3, 0, 0.02), BASE]
    flat = np.hstack([*map(with_velocities, parts), JOINTS, 0 * JOINTS, np.full((ROWS, 3), 0.1)])
    source = write_h5(tmp_path / "m.h5", {"traj_0/env_states": flat})
    text = " ".join(cmg("inspect", source).stdout.split())
    assert "bodies at columns 0, 13; a robot at 26, with its joints from 39" in text
    scene = starter(source, "--robot", write_urdf(tmp_path / "arm.urdf", arm()))
    scene.write_text(scene.read_text().replace("null", "2", 2).replace("null", "0.5", 1)
                     .replace("null", "0.02"))
    labels = label(source, "--scene", scene)
    np.testing.assert_allclose(gap_of(labels, "body0", "body1"), 0, atol=1e-6)
    np.testing.assert_allclose(gap_of(labels, "hand", "body0"), HAND_HEIGHT, atol=1e-6)


def test_a_model_is_written_as_a_scene_that_can_be_edited(tmp_path):
    source = tmp_path / "pick.h5"
    cmg("demo", source, "--task", "pick", "--rows", 200)
    scene, before = starter(source), label(source)
    assert label(source, "--scene", scene)["gap"].tobytes() == before["gap"].tobytes()
    edited = json.loads(scene.read_text())
    edited["bodies"].append({"name": "wall", "shape": {"type": "sphere", "radius": 0.1},
                             "pose": [0, 0, 3, 1, 0, 0, 0]})
    scene.write_text(json.dumps(edited))
    assert set(label(source, "--scene", scene)["body"]) == {*before["body"], "wall"}


XARM = "env_states/articulations/xarm6_robotiq"
XARM_SCENE = {
    "robots": [{"model": "xarm6/xarm6_robotiq.urdf",
                "joints": {"dataset": XARM, "column": 13}, "base": {"dataset": XARM}}],
    "bodies": [{"name": "table", "source": {"dataset": "env_states/actors/table-workspace"},
                "shape": {"type": "box", "half_extents": [1.209, 0.6045, 0.45982145],
                          "offset": [0, 0, 0.45982145, 1, 0, 0, 0]}}],
}


@needs_recordings
@pytest.mark.parametrize("name", [
    "maniskill-panda-pick-cube.h5", "maniskill-panda-stack-cube.h5",
    "maniskill-panda-peg-insertion.h5", "maniskill-xarm6-joint-order.h5",
    "isaaclab-franka-stack.hdf5"])
def test_the_recordings(tmp_path, name):
    arguments = ["--mesh-dir", REAL / "robots"]
    if "isaac" in name:
        arguments += ["--robot", REAL / "robots" / "panda" / "lula_franka_gen.urdf"]
    if "xarm" in name:
        (tmp_path / "scene.json").write_text(json.dumps(XARM_SCENE))
        arguments += ["--scene", tmp_path / "scene.json"]
    labels = quietly(REAL / name, *arguments, output=tmp_path / "out.cmg.h5", ranks=2)
    with h5py.File(REAL / "expected.h5") as file:
        expected = file[name.split(".")[0]]
        for pair, distance in zip(expected["pair"].asstr(), expected["distance"][()].T):
            np.testing.assert_allclose(gap_of(labels, *pair.split("-")), distance, atol=1e-5,
                                       err_msg=pair)


@needs_recordings
def test_the_recorded_xarm_in_the_order_of_its_file_is_refused(tmp_path):
    scene = {**XARM_SCENE, "robots": [{**XARM_SCENE["robots"][0], "joint_names": "file"}]}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    message = refusal(REAL / "maniskill-xarm6-joint-order.h5", "-o", tmp_path / "out.cmg.h5",
                      "--scene", tmp_path / "scene.json", "--mesh-dir", REAL / "robots")
    assert "left_inner_finger_joint" in message
