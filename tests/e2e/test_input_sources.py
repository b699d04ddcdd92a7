"""Where poses, quaternion orders, times and models are taken from."""

import json

import h5py
import numpy as np
import pytest

from harness import RECORDINGS, assert_same_labels, cmg, label, needs_recordings, read_labels
from harness import refusal, step_qpos, write_h5
from input_files import assert_gaps_of, create, least_gap, matrices, model, poses, scene, states
from input_files import write, write_demos, xyzw

POSES = poses()
BOX, BALL = POSES[:, 0], POSES[:, 1]


def run(path, *arguments, folder=None, **options):
    """The labels, and what the run said."""
    output = (folder or path.parent) / "out.cmg.h5"
    result = cmg(path, "-o", output, "--force", *arguments, **options)
    return read_labels(output), result.stdout + result.stderr


@pytest.mark.parametrize("options", [{}, {"chunks": (100, 4), "compression": "gzip"}])
def test_columns_of_one_dataset_each_in_its_own_order(tmp_path, options):
    wide = np.hstack([np.full((300, 9), np.nan), BALL, xyzw(BOX), np.full((300, 9), np.nan)])
    description = scene(
        {"dataset": "obs/all", "column": 16, "quaternion": "xyzw"},
        {"dataset": "obs/all", "column": 9},
    )
    path = write_h5(tmp_path / "a.h5", {"run/obs/all": wide}, description, **options)
    labels, said = run(path, "--quaternion", "wxyz")
    assert_gaps_of(labels, POSES)
    assert "xyzw, as the scene says; wxyz, as --quaternion says" in said


def test_positions_with_and_without_orientations(tmp_path):
    description = scene({"position": "at", "orientation": "turn"}, {"position": "ball"})
    description["bodies"][2].update(pose=None, source={"position": "floor"})
    floor = np.tile([0, 0, -1], (300, 1))
    datasets = {"at": BOX[:, :3], "turn": BOX[:, 3:].astype(">f2"), "ball": BALL[:, :3]}
    path = write_h5(tmp_path / "a.h5", {**datasets, "floor": floor}, description)
    assert_gaps_of(label(path), POSES, floor=-1)


def test_matrices_and_a_stray_one_that_is_no_rotation(tmp_path):
    box = matrices(BOX)
    box[0] = 0
    box[7, :3, :3] *= 1.05
    box[9, :3, 0] *= -1
    description = scene({"matrix": "box"}, {"matrix": "ball"})
    labels = label(write_h5(tmp_path / "a.h5", {"box": box, "ball": matrices(BALL)}, description))
    valid = labels["formation"] >= 0
    assert np.flatnonzero(~valid).tolist() == [0, 7, 9]
    assert_gaps_of({**labels, "gap": labels["gap"][valid]}, POSES[valid])


def test_recorded_poses_win_over_fixed_ones(tmp_path):
    floor = np.tile(np.float32([0, 0, -0.5, 1, 0, 0, 0]), (300, 1, 1))
    path = write(tmp_path / "a.h5", {"pose": np.concatenate([POSES, floor], axis=1)})
    assert_gaps_of(label(path), POSES, floor=-0.5)


@pytest.mark.parametrize("name", ["obs/state", "/run/obs/state"])
def test_dataset_and_quaternion_flags(tmp_path, name):
    path = write(tmp_path / "a.h5", {"run/obs/state": xyzw(POSES), "run/pose": POSES[::-1]})
    assert_gaps_of(label(path, "--dataset", name, "--quaternion", "xyzw"), POSES)


def test_the_step_scene_is_known_by_its_fixed_poses_and_never_by_a_width(tmp_path):
    qpos = step_qpos(100)
    pose = np.zeros((100, 5, 7))
    pose[:, :, 3] = 1
    pose[:, 0, [0, 2]] = qpos[:, 3:]
    pose[:, 1, [0, 2]] = qpos[:, :2]
    pose[:, 1, 3], pose[:, 1, 5] = np.cos(qpos[:, 2] / 2), np.sin(qpos[:, 2] / 2)
    pose[:, 2, 0] = -1
    pose[:, 3] = [0, 0, 0.015625, -(0.5**0.5), 0, 0.5**0.5, 0]
    pose[:, 4, :3] = [1, 0, 0.03125]
    source = write_h5(tmp_path / "qpos.h5", {"qpos": qpos})
    assert "--scene step" in refusal(source)
    from_qpos, _ = run(source, "--scene", "step")
    from_poses, _ = run(write_h5(tmp_path / "pose.h5", {"pose": pose}))
    assert from_qpos["gap"].shape == (100, 24)
    np.testing.assert_allclose(from_qpos["gap"], from_poses["gap"], rtol=0, atol=2e-6)


def write_isaac_lab(path, version, pose):
    description = scene(*[{"dataset": f"rigid_object/{name}/root_pose"} for name in ["a", "b"]])
    with create(path, description) as file:
        if version is not None:
            file.attrs["format_version"] = version
        file.create_group("data").attrs.update(total=1, env_args="{}")
        for demo, rows in {0: pose[:100], 7: pose[100:]}.items():
            for body, name in enumerate("ab"):
                tail = f"rigid_object/{name}/root_pose"
                group = file.require_group(f"data/demo_{demo}")
                group.create_dataset(f"states/{tail}", data=rows[:, body], compression="lzf")
                group[f"initial_state/{tail}"] = rows[:1, body]
    return path


@pytest.mark.parametrize(
    "version, order", [(None, "wxyz"), (0, "wxyz"), (1, "xyzw"), ("1", "xyzw")]
)
def test_isaac_lab_orders(tmp_path, version, order):
    stored = xyzw(POSES) if order == "xyzw" else POSES
    labels, said = run(write_isaac_lab(tmp_path / "a.hdf5", version, stored))
    assert_gaps_of(labels, POSES)
    assert f"{order}, as Isaac Lab's format_version is" in said


def test_isaac_lab_shards_of_both_orders(tmp_path):
    old = write_isaac_lab(tmp_path / "old.hdf5", None, POSES)
    new = write_isaac_lab(tmp_path / "new.hdf5", 1, xyzw(POSES))
    assert_gaps_of(label(old, new), np.concatenate([POSES, POSES]))


def test_a_linked_episode_has_the_order_of_its_own_file(tmp_path):
    write_isaac_lab(tmp_path / "new.hdf5", 1, xyzw(POSES))
    with h5py.File(tmp_path / "new.hdf5") as new, h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs["scene"] = new.attrs["scene"]
        file["data"] = h5py.ExternalLink("new.hdf5", "/data")
    assert_gaps_of(label(tmp_path / "a.h5"), POSES)


OBSERVED = scene({"dataset": "obs/box"}, {"dataset": "obs/ball"})


def write_observed(path, pose, env_args=None):
    """robomimic's layout, which has a model unless it has only `env_args`."""
    with create(path, OBSERVED) as file:
        demo = file.create_group("data/demo_0")
        demo["obs/box"], demo["obs/ball"] = pose[:, 0], pose[:, 1]
        if env_args is None:
            demo.attrs["model_file"] = model()
        else:
            file["data"].attrs["env_args"] = json.dumps(env_args)
    return path


@pytest.mark.parametrize(
    "name, kind, stored",
    [("Lift", 1, xyzw(POSES)), ("Isaac-Lift-Cube-Franka-v0", 2, POSES), ("", 2, POSES)],
)
def test_observations_alone_have_the_order_of_their_environment(tmp_path, name, kind, stored):
    path = write_observed(tmp_path / "a.h5", stored, {"env_name": name, "type": kind})
    assert_gaps_of(label(path), POSES)


def test_recordings_copied_into_one_file_keep_their_orders(tmp_path):
    parts = {
        "a": write_isaac_lab(tmp_path / "old.hdf5", None, POSES),
        "b": write_isaac_lab(tmp_path / "new.hdf5", 1, xyzw(POSES)),
    }
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for name, path in parts.items():
            with h5py.File(path) as part:
                part.copy(part["/"], file, name)
                file.attrs["scene"] = part.attrs["scene"]
    assert_gaps_of(label(tmp_path / "a.h5"), np.concatenate([POSES, POSES]))
    old, new = (cmg("show", tmp_path / "out.cmg.h5", "--row", row) for row in [3, 303])
    assert new.stdout.split("\n\n")[1:] == old.stdout.split("\n\n")[1:]
    assert f"{BOX[3, 3]:.3f}"[:-1] in new.stdout and not new.stderr


def test_a_robomimic_episode_keeps_its_order_wherever_it_is_copied(tmp_path):
    with h5py.File(write_observed(tmp_path / "b.h5", xyzw(POSES))) as part:
        with create(tmp_path / "a.h5", OBSERVED) as file:
            part.copy("data/demo_0", file, "lift/first")
    assert_gaps_of(label(tmp_path / "a.h5"), POSES)


@pytest.mark.parametrize("form", ["soft", "relative", "external", "virtual"])
def test_observations_keep_their_order_under_another_name(tmp_path, form):
    path = write_observed(tmp_path / "b.h5", xyzw(POSES))
    description = scene({"dataset": "pose/box"}, {"dataset": "pose/ball"})
    within = form in ["soft", "relative"]
    with h5py.File(path if within else tmp_path / "a.h5", "a") as file:
        file.attrs["scene"] = json.dumps(description)
        if form == "relative":
            file["data/demo_0/pose"] = h5py.SoftLink("obs")
        for name in ["box", "ball"]:
            target = f"/data/demo_0/obs/{name}"
            if form == "soft":
                file[f"pose/{name}"] = h5py.SoftLink(target)
            if form == "external":
                file[f"pose/{name}"] = h5py.ExternalLink("b.h5", target)
            if form == "virtual":
                layout = h5py.VirtualLayout((300, 7), "f4")
                layout[:] = h5py.VirtualSource("b.h5", target, (300, 7))
                file.create_virtual_dataset(f"pose/{name}", layout)
    source = path if within else tmp_path / "a.h5"
    if form == "virtual":
        assert "it is virtual" in refusal(source)
    assert_gaps_of(label(source, *["--quaternion", "xyzw"] * (form == "virtual")), POSES)


def write_joined(path, versions, columns):
    """`pose` as a virtual dataset over Isaac Lab files, by pairs of its columns and theirs."""
    layout = h5py.VirtualLayout((100 * len(versions), 2, 7), "f4")
    for index, version in enumerate(versions):
        write_isaac_lab(path.parent / f"{index}.hdf5", version, xyzw(POSES) if version else POSES)
        for body, name in enumerate("ab"):
            dataset = f"data/demo_0/states/rigid_object/{name}/root_pose"
            source = h5py.VirtualSource(f"{index}.hdf5", dataset, (100, 7))
            for own, theirs in columns:
                layout[100 * index:100 * (index + 1), body, own] = source[:, theirs]
    with create(path) as file:
        file.create_virtual_dataset("pose", layout)
    return path


def test_a_virtual_dataset_over_xyzw_sources_must_say_its_order(tmp_path):
    whole = [(np.s_[:], np.s_[:])]
    moved = [(np.s_[:3], np.s_[:3]), (np.s_[3:4], np.s_[6:]), (np.s_[4:], np.s_[3:6])]
    for columns, order in [(whole, "xyzw"), (moved, "wxyz")]:
        source = write_joined(tmp_path / "a.h5", [1, 1], columns)
        assert "--quaternion wxyz or xyzw" in refusal(source, ranks=2)
        labels = label(source, "--quaternion", order)
        assert_gaps_of(labels, np.concatenate([POSES[:100], POSES[:100]]))


def test_a_recording_that_stopped_early_gets_a_notice(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("qpos", (100, 5), "f4")[:60] = step_qpos(60)
    assert "zeros" in run(tmp_path / "a.h5", "--scene", "step")[1]


def test_joints_that_start_and_end_in_zeros_get_the_notice_too(tmp_path):
    qpos = step_qpos(100)
    qpos[0] = qpos[60:] = 0
    said = run(write_h5(tmp_path / "a.h5", {"qpos": qpos}), "--scene", "step")[1]
    assert "ends in zeros from row 60" in said
    still = scene({"dataset": "box"}, {"position": "ball"})
    path = write_h5(tmp_path / "a.h5", {"box": BOX, "ball": np.zeros((300, 3))}, still)
    assert "ends in zeros" not in run(path)[1]


def test_an_order_without_an_orientation_gets_a_notice(tmp_path):
    description = scene({"position": "box", "quaternion": "xyzw"}, {"position": "ball"})
    path = write_h5(tmp_path / "a.h5", {"box": BOX[:, :3], "ball": BALL[:, :3]}, description)
    assert 'body "box" never turns' in run(path)[1]


def test_a_shape_that_may_be_a_batch_needs_a_word(tmp_path):
    batch = {"box": BOX.reshape(3, 100, 7), "ball": BALL.reshape(3, 100, 7)}
    path = write_h5(tmp_path / "a.h5", batch, scene({"dataset": "box"}, {"dataset": "ball"}))
    assert "--batch or --no-batch" in refusal(path)
    assert_gaps_of(run(path, "--batch")[0], POSES)
    assert_gaps_of(run(path, "--no-batch")[0], POSES[::100])
    bodies = scene({"dataset": "all"}, {"dataset": "all", "column": 7})
    assert_gaps_of(run(write_h5(tmp_path / "a.h5", {"all": POSES}, bodies))[0], POSES)


def test_a_link_that_now_ends_elsewhere_makes_the_labels_stale(tmp_path):
    write_h5(tmp_path / "values.h5", {"first": POSES, "second": POSES[::-1]})
    with create(tmp_path / "a.h5") as file:
        file["episode"] = h5py.ExternalLink("between.h5", "/")
    for name, status in [("first", 0), ("second", 2)]:
        with h5py.File(tmp_path / "between.h5", "w") as file:
            file["pose"] = h5py.ExternalLink("values.h5", name)
        said = cmg(tmp_path / "a.h5", status=status).stderr
    assert "--force" in said


def test_an_episode_may_be_named_without_its_first_slash(tmp_path):
    path = write(tmp_path / "a.h5", {"data/demo_1/pose": POSES, "data/demo_2/pose": POSES})
    assert label(path, "--episodes", "data/*_1")["episode_name"].tolist() == ["/data/demo_1"]


def test_robomimic_is_xyzw_under_obs_only(tmp_path):
    for under_obs in ["box", "ball"]:
        sources = [
            {"dataset": "obs/object"} if name == under_obs else {"dataset": "states", "column": 1}
            for name in ["box", "ball"]
        ]
        observed, other = (BOX, BALL) if under_obs == "box" else (BALL, BOX)
        with create(tmp_path / "a.hdf5", scene(*sources)) as file:
            file["data/demo_0/obs/object"] = xyzw(observed)
            file["data/demo_0/states"] = np.hstack([np.arange(300)[:, None], other])
            file["data/demo_0"].attrs["model_file"] = model()
        labels, said = run(tmp_path / "a.hdf5")
        assert_gaps_of(labels, POSES)
        assert labels["time"].tolist() == list(range(300))
        assert "xyzw, as robomimic stores them under obs/" in said


def test_times_only_when_every_episode_has_them(tmp_path):
    time = np.arange(300) / 8
    datasets = {"a/pose": POSES[:100], "a/time": time[:100].astype("f4"), "b/pose": POSES[100:]}
    labels, said = run(write(tmp_path / "a.h5", datasets))
    assert "time" not in labels and "times are left out, as episode /b" in said
    labels, said = run(write(tmp_path / "a.h5", {**datasets, "b/time": time[99:]}))
    assert "time" not in labels and "/b/time has the shape [201], not [200]" in said
    datasets.update({"b/time": time[100:], "c/pose": POSES[:0]})
    labels, _ = run(write(tmp_path / "a.h5", datasets, compression="gzip"))
    assert labels["time"].tolist() == time.tolist()


HEIGHTS = np.linspace(0.04, 0.1, 20)


def test_each_episode_has_its_own_model(tmp_path):
    halves = [0.02, 0.03, 0.02, 0.025, 0.03]
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "model_1.xml").write_text(model(0.03))
    demos = [("model_1.xml" if half == 0.03 else model(half), states(HEIGHTS)) for half in halves]
    path = write_demos(tmp_path / "demo.hdf5", demos)
    labels = label(path, "--threads", 2)
    expected = np.concatenate([HEIGHTS - half for half in halves])
    np.testing.assert_allclose(labels["gap"].min(axis=1), expected, rtol=0, atol=2e-6)
    assert labels["episode_scene"].tolist() == [0, 1, 0, 2, 1]
    assert labels["scene_text"].tolist() == [model(0.02), model(0.03), model(0.025)]
    assert labels["time"].tolist() == 5 * states(HEIGHTS)[:, 0].tolist()
    assert_same_labels(label(path, ranks=2), labels)


def test_more_models_than_the_cache_holds(tmp_path):
    halves = np.tile(np.linspace(0.01, 0.03, 40), 2)
    demos = [(model(half), states([0.05])) for half in halves]
    labels = label(write_demos(tmp_path / "demo.hdf5", demos, compression="gzip"))
    np.testing.assert_allclose(labels["gap"].min(axis=1), 0.05 - halves, rtol=0, atol=2e-6)


@pytest.mark.parametrize("name", ["states", "qpos"])
def test_one_model_for_all_episodes(tmp_path, name):
    (tmp_path / "cube.xml").write_text(model(0.03))
    rows = states(HEIGHTS) if name == "states" else states(HEIGHTS)[:, 1:8].astype("f4")
    path = write_h5(tmp_path / "a.h5", {f"demo_0/{name}": rows})
    labels = label(path, "--scene", tmp_path / "cube.xml")
    np.testing.assert_allclose(labels["gap"].min(axis=1), HEIGHTS - 0.03, rtol=0, atol=2e-6)
    assert ("time" in labels) == (name == "states")


@needs_recordings
def test_maniskill_recording(tmp_path):
    path, description = [RECORDINGS / f"maniskill-pick-cube.{end}" for end in ["h5", "scene.json"]]
    labels, said = run(path, "--scene", description, folder=tmp_path, ranks=2)
    with h5py.File(path) as file:
        cube = [file[name]["env_states/actors/cube"][()] for name in labels["episode_name"]]
        assert len(cube) == len(file)
    cube = np.concatenate(cube)
    lowest = cube[:, 2] - 0.02 * np.abs(matrices(cube[:, :7])[:, 2, :3]).sum(axis=1)
    np.testing.assert_allclose(least_gap(labels, "cube-table"), lowest, rtol=0, atol=2e-6)
    assert "wxyz, as ManiSkill stores them" in said


def test_maniskill_twin(tmp_path):
    velocities = np.ones((300, 6), "f4")
    with h5py.File(tmp_path / "trajectory.h5", "w") as file:
        for index, rows in enumerate(np.split(np.arange(300), 12)):
            for name, pose in {"cube": BOX, "sphere": BALL, "goal_site": BOX[::-1]}.items():
                file[f"traj_{index}/env_states/actors/{name}"] = np.hstack([pose, velocities])[rows]
            file[f"traj_{index}/actions"] = np.zeros((24, 8))
    sources = [{"dataset": f"env_states/actors/{name}"} for name in ["cube", "sphere"]]
    (tmp_path / "scene.json").write_text(json.dumps(scene(*sources)))
    labels, said = run(tmp_path / "trajectory.h5", "--scene", tmp_path / "scene.json")
    assert_gaps_of(labels, POSES)
    assert "wxyz, as ManiSkill stores them" in said


@needs_recordings
def test_robosuite_recording_with_a_scene_file(tmp_path):
    path = RECORDINGS / "robosuite-stack" / "demo.hdf5"
    description = RECORDINGS / "robosuite-stack.scene.json"
    labels, _ = run(path, "--scene", description, folder=tmp_path, ranks=2)
    with h5py.File(RECORDINGS / "expected-distances.h5") as file:
        names = file["robosuite-stack/pair"].asstr()[()].tolist()
        distance = file["robosuite-stack/distance"][()]
    assert labels["pair"].tolist() == ["table-cubeA", "table-cubeB", "cubeA-cubeB"]
    for pair in labels["pair"]:
        expected = distance[:, names.index(pair)]
        np.testing.assert_allclose(least_gap(labels, pair), expected, rtol=0, atol=2e-6)
    touching = [labels["band"][:, labels["template_pair"] == pair].any(axis=1) for pair in [0, 2]]
    assert [rows.sum() for rows in touching] == [187, 65]


def test_robosuite_twin_with_a_scene_file(tmp_path):
    rows = np.hstack([np.arange(300)[:, None], np.ones((300, 9)), BOX, BALL, np.ones((300, 21))])
    path = write_demos(tmp_path / "demo.hdf5", [("model_1.xml", rows)])
    description = scene(*[{"dataset": "states", "column": column} for column in [10, 17]])
    (tmp_path / "scene.json").write_text(json.dumps(description))
    labels = label(path, "--scene", tmp_path / "scene.json")
    assert_gaps_of(labels, POSES)
    assert labels["time"].tolist() == list(range(300))
