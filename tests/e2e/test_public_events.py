"""Modes and events in the public recordings, against their velocities and expected distances."""

import json
import shutil

import h5py
import numpy as np
import pytest

from event_files import events_of, labelled
from harness import RECORDINGS, cmg, needs_recordings, read_labels
from lists import entry_rows
from public_labels import INPUTS, public_labels

pytestmark = needs_recordings
MOTION = RECORDINGS.parent / "cases" / "motion"
STICKING, SLIDING, ROLLING = range(3)
SLIP = 0.005


def rows_of(events, kind, name):
    return [(row, other) for row, event, thing, other in events if (event, thing) == (kind, name)]


def runs_of(flags):
    """(start, stop) of each run of three or more true rows."""
    edges = np.flatnonzero(np.diff(np.r_[0, flags, 0])).reshape(-1, 2)
    return [(start, stop) for start, stop in edges if stop - start >= 3]


def near_rows(path, group):
    """A function of two bodies: the rows in which another library has them within 1 mm."""
    with h5py.File(RECORDINGS / path) as file:
        near = dict(zip(file[group]["pair"].asstr()[()], file[group]["distance"][()].T < 0.001))
    return lambda a, b: near[f"{a}-{b}" if f"{a}-{b}" in near else f"{b}-{a}"]


def motion(name, folder):
    """Each row's mode, and the recorded velocity of the one free body."""
    scene = ["--scene", MOTION / f"{name}.xml"]
    labels = read_labels(labelled(MOTION / f"{name}.h5", folder / "out.cmg.h5", *scene))
    assert (np.diff(labels["touch_offset"]) == 1).all()
    with h5py.File(MOTION / f"{name}.h5") as file:
        return labels["touch_mode"], file["episode_0/qvel"][()]


def changes(values):
    return np.flatnonzero(np.diff(values)) + 1


@pytest.mark.skipif(not MOTION.is_dir(), reason="the cases are absent")
def test_a_pushed_box_sticks_and_then_slides(tmp_path):
    modes, qvel = motion("push", tmp_path)
    # It gives way for two rows, and holds again before it slides for good.
    expected = changes(np.linalg.norm(qvel[:, :2], axis=1) > SLIP)
    assert modes[np.r_[0, changes(modes)]].tolist() == [STICKING, SLIDING] * 2
    np.testing.assert_allclose(changes(modes), expected, rtol=0, atol=3)


@pytest.mark.skipif(not MOTION.is_dir(), reason="the cases are absent")
def test_a_thrown_ball_slides_and_then_rolls(tmp_path):
    modes, qvel = motion("ball", tmp_path)
    expected = changes(np.abs(qvel[:, 0] - 0.05 * qvel[:, 4]) > SLIP)
    assert modes[np.r_[0, changes(modes)]].tolist() == [SLIDING, ROLLING]
    np.testing.assert_allclose(changes(modes), expected, rtol=0, atol=3)


def test_the_stack_fits_on_a_screen(tmp_path):
    labels = public_labels("stack", tmp_path)
    (events,) = events_of(labels).values()
    assert [(kind, name) for _, kind, name, _ in events] == [
        (kind, "cubeA") for kind in ("grasp", "lift", "place", "lift", "place", "release")
    ]
    np.testing.assert_allclose([event[0] for event in events[:3]], [174, 187, 425], rtol=0, atol=2)
    assert [other for _, other in rows_of(events, "place", "cubeA")] == ["cubeB"] * 2
    lines = cmg("events", labels).stdout.splitlines()
    assert len(lines) <= 24 and lines[-1].strip() == "ends on cubeB"
    assert len(cmg("analyze", labels).stdout.splitlines()) <= 50


def test_both_carries_of_the_bowl(tmp_path):
    (events,) = events_of(public_labels("bowl", tmp_path)).values()
    assert [(kind, name) for _, kind, name, _ in events] == [
        (kind, "akita_black_bowl_1_main") for kind in ("grasp", "lift", "place", "release") * 2
    ]
    assert events[-2][3] == "plate_1_main"


def test_each_kitchen_s_drawer_is_held_while_both_fingers_touch_its_handle(tmp_path):
    found = events_of(public_labels("kitchens", tmp_path))
    for episode, drawer in (("demo_1", "stack_4"), ("demo_2", "stack_2")):
        near = near_rows("mujoco/expected.h5", f"robocasa-{episode}")
        handle = f"{drawer}_main_group_2_door_handle_main"
        left, right = (
            near(f"gripper0_right_{finger}", handle) | near(f"gripper0_right_{tip}", handle)
            for finger, tip in (("leftfinger", "finger_joint1_tip"),
                                ("rightfinger", "finger_joint2_tip"))
        )
        assert [event[1:3] for event in found[episode]] == [
            (kind, f"{drawer}_main_group_2_inner_box") for kind in ("grasp", "release")
        ]
        (held,) = runs_of(left & right)
        np.testing.assert_allclose([event[0] for event in found[episode]], held, rtol=0, atol=2)


@pytest.mark.parametrize("name", [name for name in INPUTS if name.startswith(("mani", "isaac"))])
def test_grasps_start_where_both_fingers_touch_and_nothing_is_dropped(tmp_path, name):
    labels = public_labels(name, tmp_path)
    found, stored = events_of(labels), read_labels(labels)
    near = near_rows("urdf/expected.h5", name)
    offsets, count = stored["episode_offset"], 0
    for thing in sorted(set(stored["body_object"]) - {""}):
        both = near("panda_leftfinger", thing) & near("panda_rightfinger", thing)
        for episode, start, stop in zip(stored["episode_name"], offsets, offsets[1:]):
            expected = [first for first, _ in runs_of(both[start:stop])]
            events = found[episode.split("/")[-1]]
            grasps = [row for row, _ in rows_of(events, "grasp", thing)]
            assert len(grasps) == len(expected) and np.allclose(grasps, expected, rtol=0, atol=2)
            assert not rows_of(events, "drop", thing)
            count += len(grasps)
    assert count >= 2


def test_two_arms_are_two_hands(tmp_path):
    told = json.loads(cmg("events", public_labels("baxter", tmp_path), "--json").stdout)
    assert [hand["name"] for hand in told["hands"]] == ["left_wrist", "right_wrist"]


def test_a_hand_of_five_fingers_opens_a_door_by_its_latch(tmp_path):
    labels = public_labels("door", tmp_path)
    told = json.loads(cmg("events", labels, "--json").stdout)
    (hand,) = told["hands"]
    assert {f"{finger}distal" for finger in ("ff", "mf", "rf", "lf", "th")} < set(hand["bodies"])
    assert cmg("select", labels, "--event", "grasp:latch").stdout.count("\n") == 2


def test_a_clock_that_starts_again_gives_no_wild_slips(tmp_path):
    """The simulator was reset many times in this recording, and its objects fly about."""
    path = public_labels("other-objects", tmp_path)
    labels = read_labels(path)
    steps = np.diff(labels["time"])
    falls = np.isin(entry_rows(labels["touch_offset"]), np.flatnonzero(steps <= 0))
    assert falls.any() and np.isfinite(labels["touch_slip"]).all()

    # A row before a fall is taken to last a twentieth of a second.
    source = shutil.copy(RECORDINGS / INPUTS["other-objects"][0], tmp_path / "even.hdf5")
    source.chmod(0o600)
    with h5py.File(source, "r+") as file:
        file["data/demo_1/states"][:, 0] = np.r_[0, np.cumsum(np.where(steps > 0, steps, 0.05))]
    meshes = ["--mesh-dir", RECORDINGS / "mujoco/assets-1.4"]
    even = read_labels(labelled(source, tmp_path / "even.cmg.h5", *meshes))
    np.testing.assert_allclose(labels["touch_slip"], even["touch_slip"], rtol=1e-4)
    assert events_of(path) == {}


def test_a_real_recording_takes_signals_and_a_mask_as_their_readers_want_them(tmp_path):
    source = shutil.copy(RECORDINGS / "robosuite-lift.hdf5", tmp_path / "lift.hdf5")
    source.chmod(0o600)
    meshes = ["--mesh-dir", RECORDINGS / "robosuite-assets"]
    labels = labelled(source, tmp_path / "lift.cmg.h5", *meshes)
    cmg("events", labels, "--write-signals")
    cmg("select", labels, "--event", "lift:cube*", "--episodes", "demo_[13]", "--write-mask", "up")
    found = events_of(labels)
    with h5py.File(source) as file:
        names = [name.decode() for name in np.array(file["mask/up"])]
        assert [int(name[len("demo_"):]) for name in names] == [1, 3]
        for name in names:
            episode = file["data"][name]
            signal = episode["datagen_info/subtask_term_signals/grasp_cube_main"][:]
            assert signal.shape == episode["states"].shape[:1]
            assert (np.flatnonzero(signal[1:] - signal[:-1]) + 1).tolist() == [found[name][0][0]]
