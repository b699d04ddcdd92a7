"""Recordings that hold states and models: the public ones, and generated ones of their layout."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness import (
    RECORDINGS, assert_same_labels, cmg, label, needs_recordings, read_labels, refusal, write_h5
)
from mjcf_files import (
    corners, least_gaps, mujoco_major, skipped_in, write_mesh, write_recording
)

PUBLIC = {"robosuite-lift": "robosuite-lift.hdf5", "robosuite-stack": "robosuite-stack/demo.hdf5"}

GRIPPER = """<mujoco model="base">
<compiler angle="radian" meshdir="meshes/" autolimits="true"/>
<option impratio="20" integrator="implicitfast"/><size njmax="5000" nconmax="5000"/>
<asset>
  <texture name="wood" file="/home/recorder/assets/arenas/../textures/wood.png"/>
  <material name="wood" texture="wood" metallic="0.2"/>
  <mesh name="hand" file="/home/recorder/assets/grippers/x/../meshes/hand.stl"/>
  <mesh name="look" file="/home/recorder/assets/grippers/meshes/look.obj"/>
</asset>
<worldbody>
  <body name="table" pos="0 0 0.775"><geom type="box" size=".4 .4 .025" material="wood"/></body>
  <body name="target" mocap="true"><geom size=".03" contype="0" conaffinity="0"/></body>
  <body name="hand" pos="0 0 1" gravcomp="1">
    <inertial pos="0 0 0" mass="0" diaginertia="0 0 0"/>
    <joint name="lift" type="slide" range="-1 1" actuatorfrcrange="-5 5"/>
    <geom name="shell" type="mesh" mesh="hand"/>
    <geom type="mesh" mesh="look" contype="0" conaffinity="0"/>
    <body name="pad" pos="0 0.1 -0.1">
      <joint name="close" type="slide" axis="0 -1 0"/><geom type="box" size=".01 .005 .01"/>
    </body>
  </body>
  <body name="cube"><joint type="free"/><geom type="box" size="{0} {0} {0}"/></body>
</worldbody>
<actuator><position joint="close" kp="10" kv="1"/></actuator>
</mujoco>"""
BALL = '<body><freejoint/><geom size=".1" contype="0" conaffinity="0"/></body>'
HALVES = [0.02, 0.023, 0.02]
ROWS = 5


@pytest.fixture(autouse=True)
def mujoco():
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")


def grasp(half):
    """The hand comes down by 0.09 and the pad closes until it meets the cube on the table."""
    qpos = np.tile([-0.09, 0, 0, 0, 0.8 + half, 1, 0, 0, 0], (ROWS, 1))
    qpos[:, 1] = np.linspace(0, 0.095 - half, ROWS)
    return qpos


def grasps(folder, texts=None, name="demo.hdf5"):
    write_mesh(folder / "assets/grippers/meshes/hand.stl", corners([0.03, 0.1, 0.02]))
    texts = texts or [GRIPPER.format(half) for half in HALVES]
    return write_recording(folder / name, [(t, grasp(h), 8) for t, h in zip(texts, HALVES)])


@needs_recordings
@pytest.mark.parametrize("name", PUBLIC)
def test_public_recordings_match_the_expected_distances(tmp_path, name):
    whole, partial = tmp_path / "whole.h5", tmp_path / "partial.h5"
    source = RECORDINGS / PUBLIC[name]
    cmg(source, "-o", whole, "--strict", "--mesh-dir", RECORDINGS / "robosuite-assets", ranks=2)
    gaps = least_gaps(read_labels(whole))
    with h5py.File(RECORDINGS / "expected-distances.h5", "r") as file:
        for pair, distance in zip(file[name]["pair"].asstr(), file[name]["distance"][()].T):
            assert_allclose(gaps[pair], distance, rtol=0, atol=1e-5, err_msg=pair)

    stderr = cmg(source, "-o", partial, "--skip-missing").stderr
    assert stderr.count("panda/meshes/link3.stl") == 1
    kept = least_gaps(read_labels(partial))
    cube = "cube_main" if "lift" in name else "cubeA"
    for other in ["table", "gripper0_finger_joint1_tip", "gripper0_finger_joint2_tip"]:
        assert np.array_equal(kept[f"{other}-{cube}"], gaps[f"{other}-{cube}"])
        assert (kept[f"{other}-{cube}"] < 0.001).sum() > 20


def test_each_episode_has_its_own_sizes(tmp_path):
    labels = label(grasps(tmp_path), "--mesh-dir", tmp_path / "assets", "--strict")
    gaps = least_gaps(labels)
    half = np.repeat(HALVES, ROWS)
    closed = np.concatenate([grasp(h)[:, 1] for h in HALVES])
    assert list(labels["body"]) == ["table", "hand", "pad", "cube"]
    assert list(gaps) == ["table-hand", "table-pad", "table-cube", "hand-cube", "pad-cube"]
    assert_allclose(gaps["table-cube"], 0, atol=2e-6)
    assert_allclose(gaps["hand-cube"], 0.09 - 2 * half, rtol=0, atol=1e-5)
    assert_allclose(gaps["pad-cube"], 0.095 - half - closed, rtol=0, atol=2e-6)
    assert list(labels["episode_scene"]) == [0, 1, 0]
    assert np.array_equal(labels["time"], np.tile(0.05 * np.arange(ROWS), 3))


def test_ranks_and_threads_give_the_same_bits(tmp_path):
    arguments = grasps(tmp_path), "--mesh-dir", tmp_path / "assets"
    assert_same_labels(label(*arguments, "--threads", 2, ranks=2), label(*arguments))


def test_missing_meshes_are_named_once_and_the_rest_is_labelled(tmp_path):
    source, output = grasps(tmp_path), tmp_path / "out.h5"
    assert "hand:shell" in refusal(source, "-o", output, ranks=2)
    assert not output.exists()
    stderr = cmg(source, "-o", output, "--skip-missing", ranks=2, cwd=tmp_path).stderr
    line = "hand:shell (the mesh /home/recorder/assets/grippers/meshes/hand.stl is missing)"
    assert stderr.count(line) == 1
    assert skipped_in(output) == [line]
    gaps = least_gaps(read_labels(output))
    assert list(gaps) == ["table-pad", "table-cube", "pad-cube"]
    assert (gaps["pad-cube"] < 0.001).sum() == len(HALVES)
    assert not list(tmp_path.glob("MUJOCO*"))


def test_models_by_name_give_the_same_labels(tmp_path):
    (tmp_path / "models").mkdir()
    for half in HALVES:
        (tmp_path / f"models/{half}.xml").write_text(GRIPPER.format(half))
    named = label(grasps(tmp_path, [f"{half}.xml" for half in HALVES]), "--skip-missing")
    assert_same_labels(named, label(grasps(tmp_path), "--skip-missing"))


@pytest.mark.parametrize("dataset", ["states", "qpos"])
def test_a_model_as_the_scene(tmp_path, dataset):
    text, qpos = GRIPPER.format(0.02), grasp(0.02)
    expected = label(write_recording(tmp_path / "own.h5", [(text, qpos, 8)]), "--skip-missing")
    (tmp_path / "model.xml").write_text(text, encoding="utf-16")
    if dataset == "states":
        source = write_recording(tmp_path / "a.h5", [(GRIPPER.format(0.5), qpos, 8)])
    else:
        source = write_h5(tmp_path / "a.h5", {"qpos": qpos})
    labels = label(source, "--scene", tmp_path / "model.xml", "--skip-missing")
    assert np.array_equal(labels["gap"], expected["gap"])
    assert ("time" in labels) == (dataset == "states")


def test_a_pair_within_one_tree_can_be_asked_for(tmp_path):
    arguments = grasps(tmp_path), "--mesh-dir", tmp_path / "assets", "--pair"
    assert "matches no two bodies that may touch" in refusal(*arguments, "p*,hand")
    gaps = least_gaps(label(*arguments, "pad,hand"))
    assert list(gaps) == ["hand-pad"]
    assert_allclose(gaps["hand-pad"], 0.07, rtol=0, atol=1e-5)


def test_a_bad_joint_value_makes_its_row_invalid(tmp_path):
    qpos = grasp(0.02)
    qpos[1, 5:] = 0
    qpos[3, 1] = np.nan
    source = write_recording(tmp_path / "a.h5", [(GRIPPER.format(0.02), qpos, 8)])
    assert list(label(source, "--skip-missing")["status"] & 1) == [0, 1, 0, 1, 0]


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("</worldbody>", "", ["broken XML", "worldbody", "line 25"]),
        ("</worldbody>", f"{BALL}</worldbody>", ["18 columns", "have 31"]),
        ('name="cube"', 'name="can"', ["same templates in every episode"]),
        ('size=".4 .4 .025"', 'size=".4 0 .025"', ["line 11", "must be positive"]),
    ],
    ids=["broken", "width", "bodies", "size"],
)
def test_a_faulty_episode_is_named(tmp_path, old, new, words):
    text = GRIPPER.format(0.02)
    source = grasps(tmp_path, [text, text.replace(old, new), text])
    options = "--mesh-dir", tmp_path / "assets", "--dense"
    message = refusal(source, *options, "-o", tmp_path / "out.h5", ranks=2, cwd=tmp_path)
    for word in ["demo.hdf5", "demo_2", *words]:
        assert word in message
    assert sorted(path.name for path in tmp_path.iterdir()) == ["assets", "demo.hdf5"]
    assert len(label(source, *options, "--episodes", "demo_[13]")["gap"]) == 2 * ROWS
