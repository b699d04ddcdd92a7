"""--in-place: several runs into one file, files with episodes at the root, and ragged labels."""

import shutil

import h5py
import numpy as np
import pytest

from harness import ROOT, cmg, read_labels, step_qpos, write_h5

LISTS = ("near", "touch", "height")


def step_episodes(path, prefix):
    return write_h5(path, {f"{prefix}_{i}/qpos": step_qpos(20 + i, seed=i) for i in range(3)})


def labels_in(group):
    """Everything in an episode's cmg, its tables included."""
    items = {**group["cmg/tables"], **group["cmg"]}
    return {name: item[()].tolist() for name, item in items.items() if name != "tables"}


@pytest.mark.parametrize("prefix, root", [("data/demo", {"data", "cmg"}), ("traj", set())])
def test_a_run_replaces_only_its_own_episodes(tmp_path, prefix, root):
    data = step_episodes(tmp_path / "data.h5", prefix)
    first = [data, "--scene", "step", "--in-place", "--contacts"]
    cmg(*first)
    with h5py.File(data) as file:
        before = labels_in(file[f"{prefix}_0"])
    cmg(data, "--scene", "step", "--in-place", "--no-gap", "--episodes", "*_2", "--pair", "B,L",
        "-o", tmp_path / "other.cmg.h5")
    with h5py.File(data) as file:
        assert set(file) == (root or {"traj_0", "traj_1", "traj_2"})
        assert labels_in(file[f"{prefix}_0"]) == before
        assert file[f"{prefix}_0/cmg/tables"] == file[f"{prefix}_1/cmg/tables"]
        latest = file[f"{prefix}_2/cmg"]
        assert set(latest) == {"band", "formation", "status", "tables"}
        assert latest["tables/pair"][()].tolist() == [b"B-L"]
        bands = latest["tables/formation_band"][()]
        assert np.array_equal(bands[latest["formation"]], latest["band"])
        assert not root or file["cmg"] == latest["tables"]
    again = cmg(*first).stderr
    assert "up to date" in again and "into 1 input file" in again
    with h5py.File(data) as file:
        assert "gap" in file[f"{prefix}_2/cmg"]


def test_episodes_that_version_1_wrote_back_keep_their_tables(tmp_path):
    data = shutil.copy(ROOT / "tests" / "data" / "format-1" / "written-back.h5", tmp_path)
    with h5py.File(data) as file:
        templates, gap = file["cmg/template"][()], file["data/demo_0/cmg/gap"][()]
    cmg(data, "--in-place", "--episodes", "demo_1", "--pair", "cube,floor")
    with h5py.File(data) as file:
        assert np.array_equal(file["data/demo_0/cmg/tables/template"], templates)
        assert np.array_equal(file["data/demo_0/cmg/gap"], gap)
        assert len(file["data/demo_1/cmg/tables/template"]) == 6 < len(templates)


def test_a_comment_on_the_root_is_kept(tmp_path):
    data = step_episodes(tmp_path / "data.h5", "traj")
    with h5py.File(data, "r+") as file:
        file.id.set_comment(b"/", b"mine")
    for epsilon in (0.002, 0.003):
        cmg(data, "--scene", "step", "--in-place", "--force", "--epsilon-on", epsilon)
    with h5py.File(data) as file:
        comment = file.id.get_comment(b"/")
    assert comment.startswith(b"mine\n") and comment.count(b"cmg-batch") == 1


@pytest.mark.parametrize("options", [["--dense"], ["--sparse", "--contacts"]])
def test_lists_are_split_by_episode_in_shards_over_ranks(tmp_path, options):
    cmg("demo", tmp_path / "pick", "--task", "pick", "--rows", 6000, "--shards", 3)
    cmg(tmp_path / "pick", "--in-place", *options, ranks=3)
    labels = read_labels(tmp_path / "pick.cmg.h5")
    ragged = [name for name in labels if name.startswith(LISTS) and "offset" not in name]
    assert {"touch_normal", "height"} <= set(ragged)
    assert ("near_gap" in ragged) == (len(options) > 1)
    edges = labels["episode_offset"]
    for path, name, start, stop in zip(labels["episode_file"], labels["episode_name"], edges,
                                       edges[1:]):
        with h5py.File(tmp_path / path) as file:
            own = file[name]["cmg"]
            assert np.array_equal(own["formation"], labels["formation"][start:stop])
            assert own["tables/body_hand"].asstr()[()].tolist() == labels["body_hand"].tolist()
            for column in ragged:
                offset = column.split("_")[0] + "_offset"
                offsets = labels[offset][start:stop + 1]
                assert np.array_equal(own[offset], offsets - offsets[0])
                expected = labels[column][offsets[0]:offsets[-1]]
                assert own[column].shape == expected.shape
                assert own[column][()].tobytes() == expected.tobytes()
