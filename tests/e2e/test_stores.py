"""The same rows give the same bits from every kind of file, folder and layout."""

import gzip
import io
import json
import zipfile

import h5py
import numpy as np
import pytest

from faults import fault, rows_kept
from harness import assert_same_labels, cmg, label, read_labels, refusal, write_h5
from input_files import assert_gaps_of, least_gap, model, poses, scene, states, write
from mjcf_files import mujoco_major

POSES = poses(300)
needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="this build has no MuJoCo")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    labels = label(write(tmp_path_factory.mktemp("clean") / "a.h5", {"pose": POSES}))
    assert_gaps_of(labels, POSES)
    return labels


def write_npz(path, arrays, save=np.savez):
    path.parent.mkdir(parents=True, exist_ok=True)
    save(path, scene=json.dumps(scene()), **arrays)
    return path


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize(
    "pose", [POSES, np.asfortranarray(POSES), POSES.astype(">f4"), POSES.astype("f2")],
    ids=["plain", "fortran", "big-endian", "half"],
)
def test_npz(tmp_path, clean, save, pose):
    source = write_npz(tmp_path / "a.npz", {"pose": pose, "info": np.array([{}])}, save)
    cmg(source)
    assert_same_labels(read_labels(tmp_path / "a.cmg.h5"), clean, episodes=False)


@pytest.mark.parametrize("name", ["a.h5", "a.npz"])
def test_a_batch_axis(tmp_path, clean, name):
    writer = write if name == "a.h5" else write_npz
    source = writer(tmp_path / name, {"run/pose": POSES.reshape(3, 100, 2, 7)})
    labels = label(source, ranks=2)
    assert_same_labels(labels, clean, episodes=False)
    assert labels["episode_name"].tolist() == ["/run[0]", "/run[1]", "/run[2]"]
    assert "identical" in cmg("verify", tmp_path / "out.cmg.h5").stdout
    assert_gaps_of(label(source, "--episodes", "run[1]"), POSES[100:200])


def test_every_command_takes_npz_shards(tmp_path, clean):
    folder, output = tmp_path / "shards", tmp_path / "shards.cmg.h5"
    write_npz(folder / "s2.npz", {"pose": POSES[:100]})
    write(folder / "s9.h5", {"pose": POSES[100:150]})
    write_npz(folder / "s10.npz", {"pose": POSES[150:]}, np.savez_compressed)
    assert "--in-place" in refusal(folder, "--in-place") and not output.exists()
    stop = fault(tmp_path, "USR1", match="pwrite *.partial", at=40)
    cmg(folder, "--threads", 1, env=stop, status=75)
    assert rows_kept(cmg(folder, ranks=2).stderr) > 0
    assert_same_labels(read_labels(output), clean, episodes=False)
    assert "identical" in cmg("verify", output).stdout
    assert f"{POSES[299, 0, 2]:.6f}" in cmg("show", output, "--row", 299).stdout
    assert "left out" not in cmg("report", output, "-o", tmp_path / "a.html").stderr


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_is_refused(tmp_path, save):
    source = write_npz(tmp_path / "a.npz", {"pose": POSES}, save)
    whole = source.read_bytes()
    source.write_bytes(whole[:-100])
    assert "a.npz is cut off or damaged" in refusal(source)
    middle = len(whole) * 2 // 3
    source.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:])
    assert "/pose is damaged" in refusal(source)
    assert [path.name for path in tmp_path.iterdir()] == ["a.npz"]


def test_pickled_objects_are_never_read(tmp_path):
    ragged = np.array([POSES[:2], POSES[:3]], object)
    assert "pickled" in refusal(write_npz(tmp_path / "a.npz", {"pose": ragged}))


def test_an_array_that_inflates_past_the_limit(tmp_path):
    """The archive only claims the size, so the refusal comes before any inflating."""
    rows, stream = 30_000_000, io.BytesIO()
    np.lib.format.write_array_header_1_0(
        stream, {"descr": "<f4", "fortran_order": False, "shape": (rows, 2, 7)})
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("scene.npy", npy(json.dumps(scene())))
        archive.writestr("pose.npy", stream.getvalue())
        archive.getinfo("pose.npy").file_size += rows * 56
    assert "the limit is 1 GiB" in refusal(tmp_path / "a.npz")


def test_directory_trees(tmp_path, clean):
    root = tmp_path / "tree"
    write_npz(root / "task2/day1/a.npz", {"pose": POSES[:100]})
    write_npz(root / "task10/a.npz", {"pose": POSES[100:200]})
    assert_gaps_of(label(root), POSES[:200])
    write_npz(root / "z.npz", {"pose": POSES[200:]})
    said = cmg(root, "-o", tmp_path / "top.h5").stderr
    assert "task2" in said and "task10" in said and "--recursive" in said
    assert_gaps_of(read_labels(tmp_path / "top.h5"), POSES[200:])
    (root / "task10/loop").symlink_to(root)
    assert_same_labels(label(root, "--recursive"), clean, episodes=False)


def test_masks_and_repeated_episodes(tmp_path):
    source = write(tmp_path / "a.h5", {f"data/demo_{i}/pose": POSES[i::3] for i in range(3)})
    with h5py.File(source, "r+") as file:
        file["mask/train"] = np.array(["demo_2", "demo_0"], "S")

    def chosen(*globs):
        labels = label(source, *(word for glob in globs for word in ("--episodes", glob)))
        return [name[-1] for name in labels["episode_name"]]

    assert chosen("mask/train") == ["0", "2"]
    assert chosen("demo_2", "demo_1") == ["1", "2"]
    assert chosen("mask/train", "demo_1") == ["0", "1", "2"]
    assert "mask/valid" in refusal(source, "--episodes", "mask/valid")


HEIGHTS = np.linspace(0.02, 0.3, 36)


@needs_mujoco
def test_flat_rows_end_where_they_are_marked(tmp_path):
    (tmp_path / "model.xml").write_text(model())
    rows = np.arange(len(HEIGHTS))
    source = write_h5(tmp_path / "a.h5", {
        "infos/qpos": states(HEIGHTS)[:, 1:8], "infos/qvel": np.zeros((len(rows), 6)),
        "observations": np.zeros((len(rows), 3)), "actions": np.zeros((len(rows), 1)),
        "timeouts": rows == 9, "terminals": rows == 24})
    labels = label(source, "--scene", tmp_path / "model.xml")
    assert labels["episode_offset"].tolist() == [0, 10, 25, 36]
    np.testing.assert_allclose(least_gap(labels, "ground-cube"), HEIGHTS - 0.02, atol=1e-6)


@needs_mujoco
def test_folders_of_episodes(tmp_path):
    raw, packed = tmp_path / "all/ep_2", tmp_path / "all/ep_10"
    for folder in raw, packed:
        folder.mkdir(parents=True)
    (raw / "model.xml").write_text(model())
    for index, rows in enumerate(np.split(states(HEIGHTS), 12)):
        np.savez(raw / f"state_{index}.npz", states=rows, action_infos=np.array([{}]), env="Lift")
    (packed / "model.xml.gz").write_bytes(gzip.compress(model(half=0.01).encode()))
    np.savez_compressed(packed / "states.npz", states=states(HEIGHTS))
    labels = label(tmp_path / "all", ranks=2)
    assert labels["episode_offset"].tolist() == [0, 36, 72]
    expected = np.concatenate([HEIGHTS - 0.02, HEIGHTS - 0.01])
    np.testing.assert_allclose(least_gap(labels, "ground-cube"), expected, atol=1e-6)
    assert "identical" in cmg("verify", tmp_path / "out.cmg.h5").stdout
    (packed / "model.xml.gz").write_bytes(gzip.compress(model().encode())[:-20])
    assert "model.xml.gz is cut off" in refusal(packed)


@needs_mujoco
def test_a_time_that_falls(tmp_path):
    """robosuite's states always start with a time. Elsewhere the column may be a joint."""
    rows = states(HEIGHTS)
    rows[2::2, 0] -= 0.09
    (tmp_path / "model.xml").write_text(model())
    source = write_h5(tmp_path / "a.h5", {"data/demo_0/states": rows})
    with h5py.File(source, "r+") as file:
        file["data/demo_0"].attrs["model_file"] = model()
    np.testing.assert_allclose(least_gap(label(source), "ground-cube"), HEIGHTS - 0.02, atol=1e-6)
    source = write_h5(tmp_path / "b.h5", {"states": rows})
    assert "column 0 or without" in refusal(source, "--scene", tmp_path / "model.xml")
