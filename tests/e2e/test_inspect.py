"""The inspect command. Its warnings are tested in test_misfit.py."""

import json
import re

import h5py
import numpy as np
import pytest

from harness import (
    RECORDINGS, cmg, label, needs_recordings, refusal, step_qpos, write_h5, write_step,
)
from resting_models import write_models


def inspect(*arguments):
    """The facts by name, and the whole text with its columns closed up."""
    text = cmg("inspect", *arguments).stdout
    facts = dict(re.split("  +", line, maxsplit=1) for line in text.split("\n\n")[0].splitlines())
    return facts, re.sub(" +", " ", text)


def resting(rows, x=0.0, z=0.0198):
    return np.tile([x, 0.3, z, np.cos(0.4), 0, 0, np.sin(0.4)], (rows, 1))


def with_velocity(pose):
    return np.hstack([pose, np.zeros((len(pose), 6))]).astype(np.float32)


def maniskill(path):
    data = {}
    for k, rows in [(0, 11), (2, 21), (10, 31)]:
        table = np.tile([0, 0.3, -0.9196429, 1, 0, 0, 0], (rows, 1))
        for name, pose in [("cube", resting(rows)), ("goal_site", resting(rows, z=0.2)),
                           ("table-workspace", table)]:
            data[f"traj_{k}/env_states/actors/{name}"] = with_velocity(pose)
        data[f"traj_{k}/env_states/articulations/panda"] = with_velocity(resting(rows, x=-0.6))
        data[f"traj_{k}/actions"] = np.ones((rows - 1, 8)) / 2
    return write_h5(path, data)


def isaac_lab(path):
    data = {}
    for k in [0, 5]:
        for name, x in [("cube_1", 0), ("cube_2", 0.2)]:
            pose = resting(20, x)[:, [0, 1, 2, 4, 5, 6, 3]]
            data[f"data/demo_{k}/states/rigid_object/{name}/root_pose"] = pose
            data[f"data/demo_{k}/initial_state/rigid_object/{name}/root_pose"] = pose[:1]
        data[f"data/demo_{k}/states/articulation/robot/root_pose"] = resting(20, -1)
    write_h5(path, data, compression="lzf")
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 1
    return path


def test_a_dataset_with_its_scene(tmp_path):
    cmg("demo", tmp_path / "d", "--rows", 10000, "--shards", 3)
    facts, text = inspect(tmp_path / "d")
    assert facts["files"] == "3" and facts["episodes"] == "10: /data/demo_0 to /data/demo_9"
    assert facts["rows"].startswith("10,000 ") and facts["catalog"] == "24 templates in 4 pairs"
    assert facts["quaternions"].startswith("wxyz") and ", 5, 7] 5 poses" in text
    for pair in ["M-B", "B-L", "B-S", "B-P"]:
        assert -0.6 < float(re.search(rf" {pair} \S+% (\S+) mm", text)[1]) < -0.1
    assert [path.name for path in tmp_path.iterdir()] == ["d"]


@pytest.mark.parametrize("flags", [[], ["--no-gap"], ["--contacts", "--pair", "B,L"]])
def test_the_size_of_the_labels_is_foretold(tmp_path, flags):
    source = write_step(tmp_path / "q.h5", {"qpos": step_qpos(3000)})
    labels = label(source, *flags)
    size = sum(values.nbytes for values in labels.values() if len(values) == 3000)
    number, unit = re.match(r"(\S+) (\w+)", inspect(source, *flags)[0]["labels"]).groups()
    assert unit == "kB" and abs(float(number) - size / 1000) <= 0.5


def test_maniskill_without_a_scene(tmp_path):
    facts, text = inspect(maniskill(tmp_path / "m.h5"))
    assert (facts["layout"], facts["episodes"], facts["rows"]) == ("ManiSkill", "3", "63")
    assert "env_states/actors/cube [11, 13] a pose at column 0" in text and "actions" not in text
    assert "--write-scene" in text
    assert inspect(tmp_path / "m.h5", "--episodes", "traj_1*")[0]["rows"] == "31"


def test_isaac_lab_without_a_scene(tmp_path):
    facts, text = inspect(isaac_lab(tmp_path / "i.h5"))
    assert (facts["layout"], facts["episodes"], facts["rows"]) == ("Isaac Lab", "2", "40")
    assert facts["quaternions"].startswith("xyzw") and "initial_state" not in text


def matrices(rows, x):
    matrix = np.tile(np.eye(4), (rows, 1, 1))
    matrix[:, :3, 3] = x, 0, 0.0198
    return matrix


PAIR = np.stack([resting(9), resting(9, z=0.0596)], axis=1)
STARTERS = {
    "maniskill": (maniskill, ["cube", "table"], 63),
    "isaac": (isaac_lab, ["cube_1", "cube_2", "table"], 40),
    "list": ({"left/pose": PAIR, "right/pose": PAIR}, ["body0", "body1"], 18),
    "flat": ({"x": PAIR.reshape(9, 14)}, ["body0", "body1"], 9),
    "named": ({'ep_1/é"/pose': PAIR[:, 0], "ep_1/lid_pose": PAIR[:, 1]}, ["lid", 'é"'], 9),
    "split": ({"obs/a_pos": PAIR[:, 0, :3], "obs/a_quat": PAIR[:, 0, 3:],
               "obs/b_pos": PAIR[:, 1, :3]}, ["a", "b"], 9),
    "matrix": ({"object_pose/a": matrices(9, 0), "object_pose/b": matrices(9, 0.0398)},
               ["a", "b"], 9),
    "states": ({"states": np.hstack([np.full((9, 3), 0.7), PAIR.reshape(9, 14), np.zeros((9, 1))])},
               ["body0", "body1"], 9),
}


@pytest.mark.parametrize("kind", STARTERS)
def test_a_starter_scene_runs_only_once_it_is_filled_in(tmp_path, kind):
    contents, bodies, rows = STARTERS[kind]
    source, scene = tmp_path / "in.h5", tmp_path / "scene.json"
    if callable(contents):
        contents(source)
    else:
        write_h5(source, contents)
    assert inspect(source, "--write-scene", scene)[0]["rows"] == str(rows)
    starter = json.loads(scene.read_text())
    assert [body["name"] for body in starter["bodies"]] == bodies
    assert bool(starter.pop("robots", None)) == callable(contents)
    scene.write_text(json.dumps(starter))
    assert "null" in refusal(source, "--scene", scene)

    scene.write_text(scene.read_text().replace('"pose": [0, 0, null', '"pose": [0, 0, 0')
                     .replace("null", "0.02"))
    labels = label(source, "--scene", scene)
    assert len(labels["gap"]) == rows
    np.testing.assert_allclose(labels["gap"].min(axis=1), -0.0002, atol=1e-6)


def test_markers_are_said_to_be_left_out(tmp_path):
    _, text = inspect(maniskill(tmp_path / "m.h5"), "--write-scene", tmp_path / "s.json")
    assert "goal_site is left out" in text


def test_a_starter_replaces_nothing_without_force_and_never_an_input(tmp_path):
    source, scene = maniskill(tmp_path / "m.h5"), tmp_path / "s.json"
    scene.write_text("mine")
    assert "--force" in refusal("inspect", source, "--write-scene", scene)
    assert scene.read_text() == "mine"
    assert "is an input" in refusal("inspect", tmp_path, "--write-scene", source, "--force")
    cmg("inspect", source, "--write-scene", scene, "--force")
    assert "bodies" in json.loads(scene.read_text())

    listing = tmp_path / "list.json"
    listing.write_text("m.h5")
    assert "is an input" in refusal("inspect", f"@{listing}", "--write-scene", listing, "--force")
    linked = write_h5(tmp_path / "linked.h5", {"n": 3})
    assert "may be an input" in refusal("inspect", source, "--write-scene", linked, "--force")


def test_the_flags_reach_the_starter_and_the_suggested_commands(tmp_path):
    source, scene = maniskill(tmp_path / "m.h5"), tmp_path / "s.json"
    flags = ["--episodes", "traj_0", "--quaternion", "xyzw"]
    facts, text = inspect(source, *flags)
    assert facts["quaternions"].startswith("xyzw") and f"{' '.join(flags)} --write-scene" in text
    assert "--episodes traj_0 --scene" in inspect(source, *flags, "--write-scene", scene)[1]
    bodies = json.loads(scene.read_text())["bodies"]
    assert {body["source"]["quaternion"] for body in bodies} == {"xyzw"}
    assert "that --episodes matches" in inspect(source, "--episodes", "none")[1]


def test_a_file_without_poses(tmp_path):
    source = write_h5(tmp_path / "x.h5", {"image": np.zeros((4, 8, 8), np.uint8), "n": 3,
                                          "joints": np.full((4, 7), 2.0), "text": "words"})
    _, text = inspect(source)
    assert "No dataset looks like poses" in text and "joints [4, 7]" in text
    assert "by hand" in refusal("inspect", source, "--write-scene", tmp_path / "s.json")
    assert not (tmp_path / "s.json").exists()


def test_a_scene_that_does_not_work_fails_after_the_description(tmp_path):
    scene = {"bodies": [{"name": name, "shape": {"type": "sphere", "radius": 1},
                         "source": {"dataset": "nowhere"}} for name in "ab"]}
    (tmp_path / "s.json").write_text(json.dumps(scene))
    result = cmg("inspect", maniskill(tmp_path / "m.h5"), "--scene", tmp_path / "s.json", status=2)
    assert "env_states/actors/cube" in result.stdout and "nowhere" in result.stderr


def test_a_fault_is_not_taken_for_a_missing_scene(tmp_path):
    cmg("demo", tmp_path / "d.h5", "--rows", 9)
    with h5py.File(tmp_path / "d.h5", "r+") as file:
        del file.attrs["scene"]
    assert "X,Y" in refusal("inspect", tmp_path / "d.h5", "--pair", "X,Y")
    assert "X,--write-scene" in refusal("inspect", tmp_path / "d.h5", "--pair=X,--write-scene")


def test_what_cannot_be_opened(tmp_path):
    (tmp_path / "text.h5").write_text("words")
    assert "not an HDF5 file" in refusal("inspect", tmp_path / "text.h5")
    assert "No such file" in refusal("inspect", tmp_path / "absent.h5")


def test_invalid_rows_are_warned_of(tmp_path):
    qpos = step_qpos(100)
    qpos[10:20, 2] = np.inf
    source = write_step(tmp_path / "q.h5", {"qpos": qpos})
    assert "10 of 100 sampled rows are invalid" in cmg("inspect", source).stderr


def test_a_label_file(tmp_path):
    qpos = step_qpos(2000)
    qpos[:7] = np.nan
    source = write_step(tmp_path / "q.h5", {"qpos": qpos})
    labels = label(source, "--epsilon-on", 0.002, "--max-gap", 0.5)
    facts, text = inspect(tmp_path / "out.cmg.h5")
    assert (facts["rows"], facts["invalid rows"], facts["input"]) == ("2,000", "7", "q.h5")
    assert (facts["epsilon_on"], facts["max_gap"]) == ("0.002 m", "0.5 m")
    assert facts["formations"] == str(len(labels["formation_count"]))
    for pair, name in enumerate(labels["pair"]):
        rows = labels["band"][:, labels["template_pair"] == pair].any(axis=1).sum()
        assert f" {name} {rows:,} " in text


def test_a_model_for_each_episode(tmp_path):
    source = write_models(tmp_path / "r.h5", [0.02 + 0.001 * k for k in range(12)])
    facts, text = inspect(source)
    assert facts["layout"] == "robosuite" and "the first of 12 models" in text
    assert re.search(r"cube\S* 100.0% -0.20 mm -0.20 mm", text)
    assert "states [30, 14] a pose at column 1\n" in text


@needs_recordings
def test_the_recordings(tmp_path):
    source, scene = RECORDINGS / "maniskill-pick-cube.h5", tmp_path / "s.json"
    facts, _ = inspect(source, "--write-scene", scene)
    assert (facts["layout"], facts["episodes"], facts["rows"]) == ("ManiSkill", "2", "102")
    known = json.loads((RECORDINGS / "maniskill-pick-cube.scene.json").read_text())
    assert ([body["source"] for body in json.loads(scene.read_text())["bodies"]]
            == [body["source"] for body in known["bodies"]])
    facts, text = inspect(RECORDINGS / "robosuite-stack/demo.hdf5", "--skip-missing")
    assert facts["layout"] == "robosuite" and "states [532, 45] poses at columns 10, 17\n" in text
