"""The warnings about a scene that does not fit the poses, from inspect and from labelling."""

import json

import h5py
import numpy as np
import pytest

from harness import RECORDINGS, cmg, needs_recordings, refusal, write_h5
from resting_models import write_models

XYZW = [0, 1, 2, 4, 5, 6, 3]


def warnings(source, *flags, output):
    """What labelling warns of, once it is seen that inspect warns of the same kinds of thing."""
    def of(result):
        return [line.split("warning: ")[1] for line in result.stderr.splitlines()
                if "warning: " in line]

    labelling = of(cmg(source, "-o", output / "out.cmg.h5", "--force", *flags))
    inspecting = of(cmg("inspect", source, *flags))
    assert [text[:10] for text in labelling] == [text[:10] for text in inspecting]
    return "\n".join(labelling)


def cube_poses(x, yaw, lifted):
    """A 4 cm cube that rests 0.2 mm deep in a table at z = 0, and is lifted towards the end."""
    pose = np.tile([x, 0, 0.0198, np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)], (100, 1))
    pose[100 - lifted:, 2] += np.linspace(0, 0.1, lifted)
    return pose


def cubes(path, table=0.0, half=0.02, change=lambda name, pose: pose):
    """Cube a is lifted; cube b never moves."""
    box = {"type": "box", "half_extents": [half] * 3}
    scene = {"bodies": [{"name": name, "shape": box, "source": {"dataset": name}} for name in "ab"]
             + [{"name": "table", "shape": {"type": "plane"}, "pose": [0, 0, table, 1, 0, 0, 0]}]}
    data = {}
    for k in range(5):
        data[f"demo_{k}/a"] = change("a", cube_poses(0.1, 0.6 + 0.1 * k, 50))
        data[f"demo_{k}/b"] = change("b", cube_poses(0.3, 0.9 - 0.1 * k, 0))
    return write_h5(path / "cubes.h5", data, scene)


def test_a_right_scene_is_silent(tmp_path):
    assert warnings(cubes(tmp_path), output=tmp_path) == ""


@pytest.mark.parametrize("rows, flags", [(5, []), (300, []), (60000, []), (9000, ["--no-gap"]),
                                         (9000, ["--pair", "M,B"]), (9000, ["--pair", "B,P"]),
                                         (9000, ["--pair", "B,L"])])
def test_the_demo_is_silent(tmp_path, rows, flags):
    cmg("demo", tmp_path / "d.h5", "--rows", rows)
    assert warnings(tmp_path / "d.h5", *flags, output=tmp_path) == ""


@pytest.mark.parametrize("flags", [[], ["--no-gap"], ["--max-gap", 0.001], ["--quiet"]])
def test_an_order_that_the_program_chose_wrongly_is_refused(tmp_path, flags):
    source = cubes(tmp_path, change=lambda name, pose: pose[:, XYZW])
    text = refusal(source, *flags)
    assert "order xyzw fits clearly better" in text and "rests at -0.20 mm" in text
    assert "--quaternion xyzw" in text and text == refusal("inspect", source, *flags)
    assert [path.name for path in tmp_path.iterdir()] == ["cubes.h5"]
    assert warnings(source, "--quaternion", "xyzw", *flags, output=tmp_path) == ""
    assert "order xyzw fits" in warnings(source, "--quaternion", "wxyz", *flags, output=tmp_path)


def test_a_wrong_flag(tmp_path):
    assert "order wxyz fits" in warnings(cubes(tmp_path), "--quaternion", "xyzw", output=tmp_path)


def test_one_source_in_the_wrong_order(tmp_path):
    source = cubes(tmp_path, change=lambda name, pose: pose[:, XYZW] if name == "a" else pose)
    assert "with it a-table rests" in refusal(source, ranks=2)


def test_the_demo_in_the_wrong_order(tmp_path):
    source = tmp_path / "d.h5"
    cmg("demo", source, "--rows", 3000)
    assert "order wxyz fits" in warnings(source, "--quaternion", "xyzw", output=tmp_path)
    # This way round, every shape is turned onto itself.
    with h5py.File(source, "r+") as file:
        for episode in file["data"].values():
            episode["pose"][...] = episode["pose"][()][..., XYZW]
    assert "order xyzw fits" in refusal(source)


@pytest.mark.parametrize("scale, unit", [(1000, "millimetres"), (100, "centimetres")])
def test_wrong_units(tmp_path, scale, unit):
    source = cubes(tmp_path, change=lambda name, pose: pose * [scale, scale, scale, 1, 1, 1, 1])
    text = warnings(source, output=tmp_path)
    assert "no contact" in text and f"positions look like {unit}" in text


@pytest.mark.parametrize(
    "x, heights, is_unit",
    [(0, [0.5], False), (np.linspace(0, 1, 100), [0.5], False), (30, [0.5], True),
     (0, [0.5] * 60 + [*np.linspace(0.5, 3, 40)], True)])
def test_one_height_alone_suggests_no_unit(tmp_path, x, heights, is_unit):
    """Read as centimetres, a height of 0.5 is the ball's radius."""
    scene = {"bodies": [
        {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.005},
         "source": {"position": "pos"}}]}
    positions = np.zeros((100, 3))
    positions[:, 0], positions[:, 2] = x, heights
    text = warnings(write_h5(tmp_path / "a.h5", {"pos": positions}, scene), output=tmp_path)
    assert "no contact" in text and ("look like centimetres" in text) == is_unit


@pytest.mark.parametrize("flags", [[], ["--no-gap"]])
@pytest.mark.parametrize(
    "scene, expected",
    [({"table": 0.005}, "b-table overlaps by about 5.20 mm"), ({"table": 0.8}, "deep overlap"),
     ({"table": -0.003}, "hovers 2.80 mm above table"), ({"table": -0.8}, "hovers 799.80 mm"),
     ({"half": 0.04}, "overlaps by about 20.20 mm"), ({"half": 20}, "deep overlap")])
def test_wrong_heights_and_sizes(tmp_path, scene, expected, flags):
    text = warnings(cubes(tmp_path, **scene), *flags, output=tmp_path)
    assert expected in text and "height of the table" in text and "\n" not in text


@pytest.mark.parametrize("height, expected",
                         [(-0.005, "no contact beneath B"), (0.02, "deep overlap")])
def test_the_demo_with_its_floor_moved(tmp_path, height, expected):
    cmg("demo", tmp_path / "d.h5", "--rows", 9000)
    with h5py.File(tmp_path / "d.h5", "r+") as file:
        for episode in file["data"].values():
            episode["pose"][:, 2, 2] = height
    assert expected in warnings(tmp_path / "d.h5", output=tmp_path)


def test_a_tool_that_keeps_its_height_does_not_hover(tmp_path):
    def sweep(name, pose):
        if name == "a":
            pose[:, 1], pose[:, 2] = np.clip(np.linspace(-0.05, 0.2, 100), 0, None), 0.03
        return pose

    assert warnings(cubes(tmp_path, change=sweep), output=tmp_path) == ""


def test_soft_contacts_that_the_user_allows_for(tmp_path):
    assert warnings(cubes(tmp_path, table=0.005), "--epsilon-pen", 0.03, output=tmp_path) == ""


def test_bodies_that_never_meet(tmp_path):
    assert "a-b comes no nearer than" in warnings(cubes(tmp_path), "--pair", "a,b", output=tmp_path)


@pytest.mark.parametrize("depth", [0.0002, 0.006, -0.05])
def test_a_model_has_the_simulators_own_sizes(tmp_path, depth):
    source = write_models(tmp_path / "r.h5", [0.02, 0.03, 0.04], depth)
    assert warnings(source, output=tmp_path) == ""


def test_ranks_warn_once(tmp_path):
    assert cmg(cubes(tmp_path, table=0.1), "--quiet", ranks=2).stderr.count("deep overlap") == 1


@needs_recordings
@pytest.mark.parametrize(
    "source, flags",
    [("maniskill-pick-cube.h5", ["--scene", RECORDINGS / "maniskill-pick-cube.scene.json"]),
     ("robosuite-stack/demo.hdf5", ["--scene", RECORDINGS / "robosuite-stack.scene.json"]),
     ("robosuite-stack/demo.hdf5", ["--mesh-dir", RECORDINGS / "robosuite-assets", "--no-gap"]),
     ("robosuite-lift.hdf5", ["--mesh-dir", RECORDINGS / "robosuite-assets", "--max-gap", 0.01])])
def test_the_recordings_are_silent(tmp_path, source, flags):
    assert warnings(RECORDINGS / source, *flags, output=tmp_path) == ""


@needs_recordings
def test_the_recordings_misread(tmp_path):
    stack = RECORDINGS / "robosuite-stack/demo.hdf5"
    scene = RECORDINGS / "robosuite-stack.scene.json"
    for source, its_scene in [(stack, scene), (RECORDINGS / "maniskill-pick-cube.h5",
                                               RECORDINGS / "maniskill-pick-cube.scene.json")]:
        flags = ["--scene", its_scene, "--quaternion", "xyzw"]
        assert "order wxyz fits" in warnings(source, *flags, output=tmp_path)
    # The cubes still touch each other, so there is contact even with the table too low.
    for height, expected in [(0.8, "deep overlap"), (0.75, "hovers")]:
        moved = json.loads(scene.read_text())
        moved["bodies"][0]["pose"][2] = height
        (tmp_path / "s.json").write_text(json.dumps(moved))
        assert expected in warnings(stack, "--scene", tmp_path / "s.json", output=tmp_path)
