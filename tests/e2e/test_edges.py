"""Episodes that are unlike the first: empty, short, timed otherwise, or with other bodies."""

import h5py
import numpy as np
import pytest

from harness import assert_same_labels, cmg, label, read_labels, refusal, write_h5
from input_files import least_gap, model, poses, scene, states, write_demos
from mjcf_files import corners, mujoco_major, skipped_in, write_mesh

needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="this build has no MuJoCo")
HEIGHTS = np.linspace(0.019, 0.023, 5)
ROWS = states(HEIGHTS)


@pytest.fixture(autouse=True)
def within(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.xml").write_text(model())


def merged(source, count, *options):
    parts = [f"{part}.cmg.h5" for part in range(count)]
    for part, name in enumerate(parts):
        cmg(source, *options, "--part", f"{part}/{count}", "-o", name)
    cmg("merge", *parts, "-o", "merged.cmg.h5")
    return read_labels("merged.cmg.h5")


@needs_mujoco
def test_times_that_start_below_zero():
    rows = ROWS - np.eye(14)[0]
    recorded = label(write_demos("a.h5", [(model(), rows), (model(), rows[:1])]))
    plain = label(write_h5("b.h5", {"states": rows}), "--scene", "model.xml")
    for labels in recorded, plain:
        np.testing.assert_allclose(least_gap(labels, "ground-cube")[:5], HEIGHTS - 0.02, atol=1e-6)
        assert labels["time"][:5].tolist() == rows[:, 0].tolist()
    rows[:, 0] = -1
    assert "column 0 or without" in refusal(write_h5("c.h5", {"states": rows}), "--scene=model.xml")


@needs_mujoco
def test_a_joint_that_passes_for_a_time_in_one_episode():
    still = np.hstack([ROWS[:, 1:], np.ones((5, 2))])
    moving = still + np.outer(np.arange(5), 0.01 * np.eye(15)[0])
    source = write_h5("a.h5", {"e0/states": still, "e1/states": moving})
    assert "for a time in episode /e1 of a.h5, but not" in refusal(source, "--scene", "model.xml")


@needs_mujoco
@pytest.mark.parametrize(
    "second, words",
    [
        (ROWS, None),
        (np.hstack([ROWS, ROWS[:, 1:]]), "/e1 have 27 columns, and the model explains only 14"),
        (ROWS[:, :13], "/e1 seem to start with a time"),
        (ROWS[:, 1:], "/e1 has no times, so its `time` counts 20 rows a second"),
    ],
)
def test_states_that_only_just_fit_are_remarked_on(second, words):
    said = cmg(write_h5("a.h5", {"e0/states": ROWS, "e1/states": second}), "--scene", "model.xml")
    assert words in said.stderr if words else not said.stderr


@needs_mujoco
def test_empty_episodes_decide_nothing():
    empty, full = (model(name="can"), states([])), [(model(), ROWS), (model(0.021), ROWS[:1])]
    expected = label(write_demos("a.h5", full))
    whole = label(write_demos("b.h5", [empty, full[0], empty, full[1], empty]))
    assert "time" in whole
    assert_same_labels(whole, expected, episodes=False)
    assert_same_labels(merged("b.h5", 3), whole)
    assert "identical" in cmg("verify", "merged.cmg.h5").stdout


@needs_mujoco
def test_an_episode_with_a_model_and_no_states_can_be_skipped():
    source = write_demos("a.h5", [(model(), rows) for rows in (ROWS, None, ROWS[:2], ROWS[:3])])
    assert "--skip-missing" in refusal(source)
    assert label(source, "--skip-missing", ranks=2)["episode_offset"].tolist() == [0, 5, 7, 10]
    assert skipped_in("out.cmg.h5") == ["a.h5:/data/demo_1 (it holds none of the scene's datasets)"]


@needs_mujoco
def test_a_pair_that_only_some_episodes_have():
    source = write_demos("a.h5", [(model(name=name), ROWS) for name in ("cube", "mug", "can")])
    whole = label(source, "--pair", "mug,*")
    assert whole["pair"].tolist() == ["ground-mug"]
    assert np.diff(whole["near_offset"]).tolist() == [0] * 5 + [1] * 5 + [0] * 5
    assert "3 episodes: identical" in cmg("verify", "out.cmg.h5").stdout
    assert_same_labels(merged(source, 2, "--sparse", "--pair", "mug,*"), whole)
    assert label(source, "--no-pair", "mug,*")["pair"].tolist() == ["can-ground", "cube-ground"]
    said = cmg(source, "--pair", "mug,*", "--pair", "jug,*", "--quiet").stderr
    assert "--pair jug,* matches no two bodies" in said and "mug" not in said
    alike = write_demos("b.h5", [(model(), ROWS), (model(0.03), ROWS)])
    assert "matches no two bodies" in refusal(alike, "--sparse", "--pair", "jug,*")


@needs_mujoco
def test_a_later_episodes_new_mesh_is_written_back(tmp_path):
    def with_mesh(name):
        asset = f'<asset><mesh name="m" file="{name}"/></asset><worldbody>'
        return model(0.001, extra='<geom type="mesh" mesh="m"/>').replace("<worldbody>", asset)

    write_mesh(tmp_path / "0.stl", corners(0.02))
    write_demos("a.h5", [(with_mesh("0.stl"), ROWS), (with_mesh("1.stl"), ROWS)])
    for half in 0.02, 0.01:
        write_mesh(tmp_path / "1.stl", corners(half))
        cmg("a.h5", "--in-place", "--force")
        with h5py.File("a.h5") as file:
            np.testing.assert_allclose(file["data/demo_1/cmg/gap"][:, 0], HEIGHTS - half, atol=1e-6)


@pytest.mark.parametrize("shape", [(3,), (3, 1), (3, 4)])
def test_each_episode_of_a_batch_has_its_own_size(shape):
    sized, pose, radius = scene(), poses(12), np.array([0.01, 0.02, 0.03])
    sized["bodies"][1]["shape"]["radius"] = {"dataset": "radius"}
    arrays = {"pose": pose.reshape(3, 4, 2, 7), "radius": np.broadcast_to(radius, shape[::-1]).T}
    if shape == (3, 4):
        arrays["radius"] = arrays["radius"][..., None]
    gap = least_gap(label(write_h5("a.h5", arrays, sized)), "ball-floor")
    np.testing.assert_allclose(gap, pose[:, 1, 2] - radius.repeat(4), atol=1e-6)
    arrays["radius"] = arrays["radius"][:2]
    assert "for all episodes or along" in refusal(write_h5("b.h5", arrays, sized))


@pytest.mark.parametrize("is_batch", [True, False])
def test_parts_that_split_a_batch_or_flat_rows(is_batch):
    pose = poses(30) - [0, 0, 0.04, 0, 0, 0, 0]
    arrays = {"pose": pose, "terminals": np.isin(np.arange(30), [0, 10, 11, 19])}
    source = write_h5("a.h5", {"pose": pose.reshape(3, 10, 2, 7)} if is_batch else arrays, scene())
    whole = label(source, "--sparse", "--touches")
    assert len(whole["episode_name"]) == (3 if is_batch else 5) and len(whole["touch_slip"]) > 9
    assert_same_labels(merged(source, 3 + is_batch, "--sparse", "--touches"), whole)


@needs_mujoco
def test_rows_in_which_a_mocap_body_goes_on_were_written(tmp_path):
    (tmp_path / "model.xml").write_text("""<mujoco><worldbody>
      <body name="slider"><joint type="slide"/><geom size="0.1"/></body>
      <body name="hand" mocap="true"><geom size="0.1"/></body></worldbody></mujoco>""")
    whole = {"qpos": np.repeat([[0.2], [0]], 3, axis=0), "mocap_pos": np.zeros((6, 1, 3)),
             "mocap_quat": np.tile(np.eye(4)[0], (6, 1, 1))}
    cut = {**whole, "mocap_quat": whole["mocap_quat"] * (whole["qpos"][..., None] > 0)}
    arrays = {f"e{i}/{name}": own[name] for i, own in enumerate([whole, cut]) for name in own}
    status = label(write_h5("a.h5", arrays), "--scene", "model.xml")["status"]
    assert (status & 1).tolist() == [0] * 9 + [1] * 3


@needs_mujoco
@pytest.mark.parametrize("shape, longer, words", [((6,), (8,), "the episodes have 6 rows in all"),
                                                  ((2, 3), (4, 3), "the batch has 2 episodes")])
def test_arrays_that_outlast_the_episodes(tmp_path, shape, longer, words):
    (tmp_path / "model.xml").write_text("""<mujoco><worldbody>
      <body name="slider"><joint type="slide"/><geom size="0.1"/></body>
      <body name="hand" mocap="true"><geom size="0.1"/></body></worldbody></mujoco>""")
    arrays = {"qpos": np.ones((*shape, 1)), "mocap_pos": np.ones((*shape, 1, 3)),
              "mocap_quat": np.tile(np.eye(4)[0], (*shape, 1, 1))}
    if len(shape) == 1:
        arrays["timeouts"] = np.arange(6) % 3 == 2
    source = write_h5("a.h5", {**arrays, "mocap_pos": np.ones((*longer, 1, 3))})
    text = refusal(source, "--scene", "model.xml")
    assert "a.h5: dataset /mocap_pos has the shape" in text and words in text
    source = write_h5("a.h5", {**arrays, "time": np.ones(longer)})
    assert "times are left out" in cmg(source, "--scene", "model.xml").stderr
    assert "time" not in read_labels("a.cmg.h5")


@needs_mujoco
def test_what_is_left_out_is_named(tmp_path):
    for name in "state_2", "state_10":
        np.savez(name, states=ROWS)
    write_demos("more.h5", [(model(), ROWS)])
    said = cmg(tmp_path, "-o", "out.cmg.h5", "--episodes", "*", "--episodes", "dmeo_1").stderr
    assert f"which leaves out {tmp_path}/more.h5; name" in said
    assert "--episodes dmeo_1 matches no episode" in said and "--episodes *" not in said
