"""The labels have the same bits however the work is split."""

import re

import h5py
import numpy as np
import pytest

from harness import (
    assert_same_labels, cmg, label, read_labels, refusal, step_qpos, write_h5, write_step,
)

ROWS = 6000
EVERYTHING = ["--scene", "step", "--contacts", "--candidates"]


@pytest.fixture(scope="module")
def qpos():
    rows = step_qpos(ROWS)
    rows[[17, 4000], 1] = np.nan
    return rows


@pytest.fixture(scope="module")
def expected(qpos, tmp_path_factory):
    source = write_step(tmp_path_factory.mktemp("whole") / "a.h5", {"qpos": qpos})
    return label(source, *EVERYTHING, "--threads", 1)


@pytest.mark.parametrize("ranks, threads", [(None, 2), (1, 1), (2, 1), (2, 2), (3, 1), (3, 2)])
def test_ranks_and_threads(qpos, expected, tmp_path, ranks, threads):
    source = write_step(tmp_path / "a.h5", {"qpos": qpos})
    assert_same_labels(label(source, *EVERYTHING, "--threads", threads, ranks=ranks), expected)


def test_every_instruction_set_of_this_machine(qpos, expected, tmp_path):
    source = write_step(tmp_path / "a.h5", {"qpos": qpos})
    available = re.search(r"processor runs (.*)\)", cmg("--version").stdout)[1].split()
    assert "baseline" in available
    for isa in ["baseline", "avx2", "avx512", "neon"]:
        if isa in available:
            assert_same_labels(label(source, *EVERYTHING, "--isa", isa), expected)
        else:
            assert "cannot run --isa" in refusal(source, *EVERYTHING, "--isa", isa)


@pytest.mark.parametrize("ranks", [None, 3])
def test_seven_uneven_shards(qpos, expected, tmp_path, ranks):
    (tmp_path / "shards").mkdir()
    edges = [1, 9, 9, 2500, 2563, 5999]
    for index, rows in enumerate(np.split(qpos, edges)):
        write_step(tmp_path / "shards" / f"s{index + 7}.h5", {"qpos": rows})
    labels = label(tmp_path / "shards", *EVERYTHING, ranks=ranks)
    assert_same_labels(labels, expected, episodes=False)
    assert labels["episode_offset"].tolist() == [0, *edges, ROWS]
    assert labels["episode_file"].tolist() == [f"shards/s{index}.h5" for index in range(7, 14)]


def test_more_ranks_than_rows(qpos, expected, tmp_path):
    labels = label(write_step(tmp_path / "a.h5", {"qpos": qpos[:2]}), ranks=5)
    assert labels["gap"].tobytes() == expected["gap"][:2].tobytes()


def examples(path):
    with h5py.File(path) as file:
        return file["internal/example_row"][()].tolist(), file["internal/example_pose"][()].tolist()


def label_parts(source, count, *flags):
    for part in range(count):
        cmg(source, *flags, "--part", f"{part}/{count}")
    return [source.parent / f"a.part-{part}-of-{count}.cmg.h5" for part in range(count)]


@pytest.mark.parametrize("rows, count, ranks", [(ROWS, 7, 2), (ROWS, 1, None), (3, 5, None)])
def test_merged_parts_equal_the_whole(qpos, tmp_path, rows, count, ranks):
    episodes = np.split(qpos[16:][:rows], [0, 1, 2, 2, rows // 2 + 2, rows, rows])
    source = write_step(tmp_path / "a.h5", {f"e{i}/qpos": e for i, e in enumerate(episodes)})
    whole = label(source, *EVERYTHING)
    parts = label_parts(source, count, *EVERYTHING)
    total = len(whole["status"])
    lengths = [len(read_labels(part)["status"]) for part in parts]
    assert lengths == np.diff([k * total // count for k in range(count + 1)]).tolist()

    cmg("merge", *parts[::-1], "-o", tmp_path / "a.cmg.h5", ranks=ranks)
    assert_same_labels(read_labels(tmp_path / "a.cmg.h5"), whole)
    assert examples(tmp_path / "a.cmg.h5") == examples(tmp_path / "out.cmg.h5")
    assert "up to date" in cmg(source, *EVERYTHING).stderr


def test_merging_elsewhere_keeps_the_way_to_the_inputs(qpos, tmp_path):
    parts = label_parts(write_step(tmp_path / "a.h5", {"qpos": qpos}), 2, "--no-gap")
    (tmp_path / "x" / "y").mkdir(parents=True)
    cmg("merge", *parts, "-o", tmp_path / "x/y/m.cmg.h5")
    merged = read_labels(tmp_path / "x/y/m.cmg.h5")
    assert merged["episode_file"].tolist() == ["../../a.h5"] and "gap" not in merged


def test_merge_refuses_what_is_not_one_whole_set(qpos, tmp_path):
    source = write_step(tmp_path / "a.h5", {"qpos": qpos})
    parts = label_parts(source, 3)
    output = tmp_path / "m.cmg.h5"

    def why(*files):
        message = refusal("merge", *files, "-o", output)
        assert not list(tmp_path.glob("m.*"))
        return message

    assert "missing: part-1-of-3;" in why(parts[0], parts[2])
    assert f"part 2 is given twice, as {parts[2]}" in why(*parts, parts[2])
    assert "a.part-0-of-2.cmg.h5 is one of 2 parts" in why(*parts, label_parts(source, 2)[0])
    cmg(source, "--part", "1/3", "--epsilon-on", 0.002, "-o", tmp_path / "other.h5")
    assert "other.h5 were made from different" in why(parts[0], tmp_path / "other.h5", parts[2])
    cmg(source)
    assert "a.cmg.h5 is a whole label file" in why(tmp_path / "a.cmg.h5")
    assert "a.h5 is not a label file" in why(source)
    assert "is an input" in refusal("merge", *parts, "-o", parts[0], "--force")

    with h5py.File(parts[1]) as file:
        offset = file["gap"].id.get_offset() + 5000
    damaged = bytearray(parts[1].read_bytes())
    damaged[offset] ^= 1
    parts[1].write_bytes(damaged)
    assert "a.part-1-of-3.cmg.h5 is damaged: gap does not match" in why(*parts)


def test_parts_that_are_all_invalid_succeed_but_their_merge_fails(tmp_path):
    parts = label_parts(write_step(tmp_path / "a.h5", {"qpos": np.full((4, 5), np.nan)}), 2)
    assert read_labels(parts[0])["formation"].tolist() == [-1, -1]
    assert "no row is valid" in refusal("merge", *parts, "-o", tmp_path / "m.cmg.h5")


@pytest.mark.parametrize("max_gap", [0.001, 0.25])
def test_clipping_a_wide_catalog_changes_only_the_far_gaps(tmp_path, max_gap):
    random = np.random.default_rng(0)
    pose = np.concatenate([random.random((203, 6, 3)), random.normal(size=(203, 6, 4))], axis=2)
    pose[..., 3:] /= np.linalg.norm(pose[..., 3:], axis=2, keepdims=True)
    pose[5, 2, 0] = np.nan
    box = {"shape": {"type": "box", "half_extents": [0.1, 0.12, 0.07]}}
    ball = {"shape": {"type": "sphere", "radius": 0.1}}
    source = write_h5(tmp_path / "a.h5", {"pose": pose}, {"bodies": [box] * 5 + [ball]})
    expected = label(source)
    assert expected["gap"].shape[1] == 390 and expected["band"].any()
    expected["gap"] = np.minimum(expected["gap"], np.float32(max_gap))
    assert_same_labels(label(source, "--max-gap", max_gap), expected)
