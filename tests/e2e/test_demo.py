"""The demo command."""

import csv
import json
import resource

import h5py
import numpy as np
import pytest

from harness import cmg, label, refusal


def read_episodes(path):
    with h5py.File(path, "r") as file:
        names = sorted(file["data"], key=lambda name: int(name.split("_")[1]))
        return [(name, file["data"][name]["pose"][()], file["data"][name]["time"][()])
                for name in names]


def demo(path, *arguments):
    cmg("demo", path, *arguments)
    return read_episodes(path)


def rows_of(episodes):
    return np.concatenate([pose for _, pose, _ in episodes])


def test_layout(tmp_path):
    path = tmp_path / "demo.h5"
    result = cmg("demo", path, "--rows", 50000)
    assert "50,000 rows in 50 episodes" in result.stderr
    assert f"cmg-batch {path}" in result.stderr
    episodes = read_episodes(path)
    assert [name for name, _, _ in episodes] == [f"demo_{k}" for k in range(50)]
    for _, pose, time in episodes:
        assert pose.dtype == np.float32 and pose.shape[1:] == (5, 7)
        assert 300 <= len(pose) <= 2000
        np.testing.assert_allclose(time, 0.01 * np.arange(len(pose)))
    assert len(np.unique(rows_of(episodes).reshape(-1, 35), axis=0)) == 50000
    with h5py.File(path, "r") as file:
        bodies = json.loads(file.attrs["scene"])["bodies"]
    assert [body["name"] for body in bodies] == ["M", "B", "L", "S", "P"]
    assert (rows_of(episodes)[:, 2:] == np.float32([body["pose"] for body in bodies[2:]])).all()


def test_motion_is_smooth(tmp_path):
    for _, pose, time in demo(tmp_path / "demo.h5", "--rows", 50000):
        speed = np.linalg.norm(np.diff(pose[:, :2, :3], axis=0), axis=2) / np.diff(time)[:, None]
        assert speed.max() < 2


@pytest.mark.parametrize("rows", [1, 2, 999, 1499, 1500, 2501])
def test_rows_are_exact(tmp_path, rows):
    poses = rows_of(demo(tmp_path / "demo.h5", "--rows", rows))
    assert len(poses) == rows and np.isfinite(poses).all()


def test_seed_decides_the_bytes(tmp_path):
    for name, seed in [("a.h5", 1), ("b.h5", 1), ("c.h5", 2)]:
        cmg("demo", tmp_path / name, "--rows", 3000, "--seed", seed)
    assert (tmp_path / "a.h5").read_bytes() == (tmp_path / "b.h5").read_bytes()
    first, other = (rows_of(read_episodes(tmp_path / name)) for name in ["a.h5", "c.h5"])
    assert np.abs(first[0, 1, 0] - other[0, 1, 0]) > 0.001


@pytest.mark.parametrize("rows, shards", [(20000, 7), (2500, 7), (2, 3)])
def test_shards_hold_the_same_rows(tmp_path, rows, shards):
    whole = demo(tmp_path / "whole.h5", "--rows", rows)
    cmg("demo", tmp_path / "split.h5", "--rows", rows, "--shards", shards)
    assert len(list((tmp_path / "split").iterdir())) == shards
    split = sum((read_episodes(tmp_path / f"split/shard_{k}.h5") for k in range(shards)), [])
    assert rows_of(split).tobytes() == rows_of(whole).tobytes()
    assert len(whole) < shards or len(split) == len(whole)


def test_only_force_replaces(tmp_path):
    path = tmp_path / "demo.h5"
    path.write_text("precious")
    assert "--force" in refusal("demo", path)
    assert path.read_text() == "precious"
    assert len(rows_of(demo(path, "--rows", 5, "--force"))) == 5


def test_force_leaves_no_old_shard(tmp_path):
    cmg("demo", tmp_path / "d", "--rows", 10, "--shards", 4)
    (tmp_path / "d" / "notes.txt").touch()
    assert "--force" in refusal("demo", tmp_path / "d", "--shards", 2)
    cmg("demo", tmp_path / "d", "--rows", 10, "--shards", 2, "--force")
    names = sorted(path.name for path in (tmp_path / "d").iterdir())
    assert names == ["notes.txt", "shard_0.h5", "shard_1.h5"]


def test_force_spares_recorded_shards(tmp_path):
    cmg("demo", tmp_path / "d", "--rows", 10, "--shards", 2)
    with h5py.File(tmp_path / "d" / "shard_7.h5", "w") as file:
        file["qpos"] = np.ones((3, 5))
    before = {path: path.read_bytes() for path in (tmp_path / "d").iterdir()}
    assert "shard_7.h5" in refusal("demo", tmp_path / "d.h5", "--shards", 2, "--force")
    assert {path: path.read_bytes() for path in (tmp_path / "d").iterdir()} == before


@pytest.mark.parametrize("shards, limit", [(1, 100000), (3, 100000), (1, 148 * 10000 + 10)])
def test_a_full_disk_leaves_nothing(tmp_path, shards, limit):
    message = refusal(
        "demo", tmp_path / "d.h5", "--rows", 10000, "--shards", shards, status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "space" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows", [3, 40, 100000])
def test_overlap_stays_below_a_millimetre(tmp_path, rows):
    cmg("demo", tmp_path / "d.h5", "--rows", rows, "--seed", rows)
    labels = label(tmp_path / "d.h5")
    least = labels["gap"].min(axis=1)
    assert not labels["status"].any()
    # The box is never without support.
    assert -0.001 < least.min() and least.max() < 0


def stories(tmp_path, level):
    """Each episode as the formations that it goes through."""
    cmg("demo", tmp_path / "d.h5", "--rows", 30000)
    cmg(tmp_path / "d.h5", "--contacts")
    cmg("analyze", tmp_path / "d.cmg.h5", "--level", level, "--segments", tmp_path / "s.csv")
    episodes = {}
    with open(tmp_path / "s.csv", newline="") as file:
        for segment in csv.DictReader(file):
            members = " ".join(json.loads(segment["members"]))
            episodes.setdefault(segment["episode"], []).append(members)
    assert len(episodes) == 30
    return list(episodes.values())


def without_letting_go(story):
    """In some episodes the disk backs off once while it pushes."""
    return story[2:] if story[2:4] == story[:2] else story


def test_the_story_by_bodies(tmp_path):
    told = stories(tmp_path, "body")
    assert len({len(story) for story in told}) == 2
    for story in told:
        assert without_letting_go(story) == [
            "B-L",  # approach
            "M-B B-L",  # push
            "M-B B-L B-S B-P",  # meet the riser
            "M-B B-S B-P",  # pivot
            "B-S B-P",  # the disk goes round
            "M-B B-S B-P",  # slide
            "M-B B-P",
            "B-P",
        ]


def test_the_story_by_principal_contacts(tmp_path):
    for story in stories(tmp_path, "contact"):
        assert without_letting_go(story) == [
            "B:zn-L:face",
            "M:boundary-B:xn B:zn-L:face",
            "M:boundary-B:xn B:zn-L:face B:xp-S:face B:xp-P:xn",  # flat against the riser
            "M:boundary-B:xn B:xp.zn-L:face B:xp-S:xp B:xp-P:xn",  # on its edge
            "M:boundary-B:xn B:xp-S:xp B:xp-P:xn",  # on the step's edge alone
            "M:boundary-B:xn B:xp-S:xp B:xp-P:face",  # landed
            "B:xp-S:xp B:xp-P:face",
            "M:boundary-B:zn B:xp-S:xp B:xp-P:face",
            "M:boundary-B:zn B:xp.zn-S:xp B:xp-P:face",  # its rear edge passes the step's
            "M:boundary-B:zn B:xp-P:face",
            "B:xp-P:face",
        ]
