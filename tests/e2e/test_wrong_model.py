"""States fit every smaller model by their width, so their values must show which is theirs."""

import json

import h5py
import numpy as np
import pytest

from harness import RECORDINGS, label, needs_recordings, refusal, write_h5
from input_files import write_demos
from lists import gap_of
from mjcf_files import free, model, mujoco_major

pytestmark = pytest.mark.skipif(not mujoco_major(), reason="this build has no MuJoCo")
BALL = '<geom size="0.1"/>'
TIME = 0.05 * np.arange(40)[:, None]
RESTING = np.tile([0.3, 0.2, 0.1, 0.8, 0, 0, 0.6], (len(TIME), 1))
WRONG = "states was not recorded with this model"


@pytest.fixture(autouse=True)
def within(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def joined(*joints):
    """A ball for each joint, which is "free" or slides upwards."""
    return model("".join(
        free(f"b{i}", BALL) if kind == "free"
        else f'<body name="b{i}"><joint type="slide"/>{BALL}</body>'
        for i, kind in enumerate(joints)))


def scene(*joints):
    with open("model.xml", "w") as file:
        file.write(joined(*joints))
    return "--scene=model.xml"


def sliding(count):
    """The positions and the velocities of so many slides."""
    rates = 1.0 + np.arange(count)
    return 0.5 + 0.2 * np.sin(rates * TIME), 0.2 * rates * np.cos(rates * TIME)


HEIGHTS, SPEEDS = sliding(3)
SLIDES = np.hstack([TIME, HEIGHTS, SPEEDS])
TWO_AT_REST = np.hstack([TIME, RESTING, RESTING, np.zeros((len(TIME), 12))])
SLIDE_AND_BALL = np.hstack([TIME, HEIGHTS[:, :1], RESTING, SPEEDS[:, :1], 0 * RESTING[:, 1:]])


@pytest.mark.parametrize("rows, joints, cause", [
    (SLIDES, ["slide"] * 2, "the velocity of column 1 is in column 4, as after 3 positions"),
    (SLIDES[:, 1:] * -1, ["slide"] * 2, "the velocity of column 0 is in column 3"),
    (np.vstack([SLIDES + [0, 9, 9, 9, 0, 0, 0], SLIDES]), ["slide"], "the velocity of column 1"),
    (TWO_AT_REST[:3], ["free"], "column 11 would be a velocity of the joint joint0, which is"),
    (TWO_AT_REST[:3], ["slide", "free"], "columns 5 to 8 would be the quaternion"),
    (SLIDE_AND_BALL + np.outer(TIME, np.eye(16)[4]), ["free", "slide"], "columns 4 to 7 would be"),
])
def test_states_of_another_model_are_refused(rows, joints, cause):
    text = refusal(write_h5("a.h5", {"e0/states": rows}), scene(*joints))
    assert text.startswith(f"a.h5: episode /e0: {WRONG}: {cause}") and "--scene" in text


@pytest.mark.parametrize("velocities", [SPEEDS, 0 * SPEEDS, 7 + 0 * SPEEDS])
def test_anything_may_follow_the_right_models_velocities(velocities):
    rows = np.hstack([TIME, HEIGHTS, velocities, RESTING, HEIGHTS])
    labels = label(write_h5("a.h5", {"states": rows}), scene(*["slide"] * 3))
    np.testing.assert_allclose(gap_of(labels, "world", "b2"), HEIGHTS[:, 2] - 0.1, atol=1e-6)


NOISE = np.random.default_rng(1).normal(size=SPEEDS.shape)


@pytest.mark.parametrize("rest", [
    [0 * SPEEDS, SPEEDS],  # a script, then its commands
    [0 * SPEEDS, HEIGHTS * 0, SPEEDS, SPEEDS * 0],
    [NOISE, SPEEDS],
    [NOISE, SPEEDS, NOISE, NOISE[::-1]],
])
def test_a_later_column_may_be_a_better_velocity(rest):
    labels = label(write_h5("a.h5", {"states": np.hstack([TIME, HEIGHTS, *rest])}),
                   scene(*["slide"] * 3))
    np.testing.assert_allclose(gap_of(labels, "world", "b2"), HEIGHTS[:, 2] - 0.1, atol=1e-6)


def test_a_last_rows_flag_is_not_the_velocity_of_its_reset():
    height = np.where(TIME < TIME[-1], 0.5, 0.525)
    rows = np.hstack([TIME, height, 1e-9 + 0 * TIME, TIME == TIME[-1], 0 * TIME])
    labels = label(write_h5("a.h5", {"states": rows}), scene("slide"))
    np.testing.assert_allclose(gap_of(labels, "world", "b0"), height[:, 0] - 0.1, atol=1e-6)


@pytest.mark.parametrize("first, again", [(0, 0), (3, 0), (1, 1)])
@pytest.mark.parametrize("more", [0, 3])
def test_a_time_may_be_reset_in_the_first_rows(first, again, more):
    rows = np.hstack([SLIDES, HEIGHTS[:, :more]])[np.r_[first:10, again:40]]
    labels = label(write_h5("a.h5", {"states": rows}), scene(*["slide"] * 3))
    np.testing.assert_allclose(gap_of(labels, "world", "b2"), rows[:, 3] - 0.1, atol=1e-6)


def test_an_odd_quaternion_is_normalised_or_makes_its_row_invalid():
    turned, one = RESTING[:, 3:], np.ones_like(TIME)
    quaternions = [1.05 * turned, (1.01 + TIME) * turned, 0 * turned, one * [1, 0, 0, 1],
                   one * [1, 0, 0, 0] + TIME * [0, 0, 0, 1]]
    episodes = [np.hstack([TIME, one * [0.5, 0, 0], quaternion, one * np.full(6 + more, speed)])
                for quaternion in quaternions for speed in (0, 0.1) for more in (0, 2)]
    source = write_h5("a.h5", {f"e{i}/states": rows for i, rows in enumerate(episodes)})
    is_valid = abs(np.linalg.norm(np.vstack([rows[:, 4:8] for rows in episodes]), axis=1) - 1) < 0.1
    gaps = gap_of(label(source, scene("free")), "world", "b0")
    np.testing.assert_allclose(gaps, np.where(is_valid, -0.1, np.nan), atol=1e-6)


def test_a_later_episode_is_refused_by_the_rank_that_has_it():
    own = np.hstack([TIME, HEIGHTS[:, :2], SPEEDS[:, :2]])
    source = write_h5("a.h5", {"e0/states": own, "e1/states": SLIDES})
    assert f"/e1: {WRONG}" in refusal(source, scene("slide", "slide"), ranks=2)


def test_a_later_episodes_own_model_is_judged_too():
    demos = [(joined("slide", "slide", "slide"), SLIDES), (joined("slide", "slide"), SLIDES)]
    assert f"/data/demo_1: {WRONG}" in refusal(write_demos("a.h5", demos))


def test_robosuite_adds_no_columns_unless_the_velocities_show_it():
    three = ["slide"] * 3
    source = write_demos("a.h5", [(joined(*three), SLIDES[:1])])
    assert "7 columns, but robosuite writes 5" in refusal(source, scene(*three[1:]))
    source = write_demos("b.h5", [(joined(*three), np.hstack([SLIDES, RESTING]))])
    assert len(label(source, scene(*three))["status"]) == len(SLIDES)
    source = write_demos("c.h5", [(joined(*three), np.hstack([SLIDES[:, :4], 0 * RESTING]))])
    assert len(label(source, scene(*three))["status"]) == len(SLIDES)


def test_a_model_of_some_joints_names_their_column():
    scene("slide")
    robot = {"model": "model.xml", "joints": {"dataset": "states", "column": 2}, "check": False}
    with open("part.json", "w") as file:
        json.dump({"robots": [robot]}, file)
    labels = label(write_h5("a.h5", {"states": SLIDES}), "--scene", "part.json")
    np.testing.assert_allclose(gap_of(labels, "world", "b0"), HEIGHTS[:, 1] - 0.1, atol=1e-6)


@needs_recordings
def test_a_real_arm_is_told_from_a_shorter_one():
    with h5py.File(RECORDINGS / "robosuite-lift.hdf5") as file:
        rows = file["data/demo_1/states"][()]
    source = write_h5("a.h5", {"states": np.hstack([rows, rows[:, 1:4]])})
    assert "the velocity of column" in refusal(source, scene(*["slide"] * 7))
    assert len(label(source, scene(*["slide"] * 9, "free"))["status"]) == len(rows)
