"""The show command."""

import os
import shutil

import h5py
import numpy as np
import pytest

from harness import cmg, read_labels, refusal, step_qpos, write_h5, write_step


def tables(text):
    """Each paragraph by its first word, as rows of words."""
    paragraphs = [[line.split() for line in part.splitlines()] for part in text.split("\n\n")]
    return {rows[0][0]: rows for rows in paragraphs}


@pytest.fixture(name="demo", scope="module")
def make_demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("show")
    cmg("demo", folder / "demo.h5", "--rows", 20000)
    cmg(folder / "demo.h5", "--contacts", "--candidates")
    return folder


@pytest.fixture(name="small")
def make_small(tmp_path):
    cmg("demo", tmp_path / "d.h5", "--rows", 50)
    cmg(tmp_path / "d.h5")
    return tmp_path


@pytest.mark.parametrize("row", [0, 500, 17500, 19999])
def test_a_row_is_shown_as_stored(demo, row):
    labels = read_labels(demo / "demo.cmg.h5")
    text = cmg("show", demo / "demo.cmg.h5", "--row", row).stdout
    shown = tables(text)

    ids, names, gaps, band = zip(*shown["id"][1:])
    assert list(map(int, ids)) == list(range(24)) and list(names) == list(labels["template"])
    np.testing.assert_allclose(np.float64(gaps), labels["gap"][row], atol=6e-8, rtol=0)
    assert [word == "true" for word in band] == list(labels["band"][row])
    assert f"formation   {labels['formation'][row]} (" in text

    episode = np.searchsorted(labels["episode_offset"], row, side="right") - 1
    with h5py.File(demo / "demo.h5") as file:
        pose = file[f"data/demo_{episode}/pose"][row - labels["episode_offset"][episode]]
    assert [line[0] for line in shown["body"][1:]] == list("MBLSP")
    printed = np.float64([line[1:] for line in shown["body"][1:]])
    np.testing.assert_allclose(printed, pose, atol=1e-6)

    contacts = [labels["contact_name"][c] for c in labels["contact"][row] if c >= 0]
    assert [line[1] for line in shown["pair"][1:]] == contacts
    first, count = labels["candidate_count"][:row].sum(), labels["candidate_count"][row]
    pairs = labels["shape"][labels["candidate_pair"][first:first + count]]
    assert shown["candidate"][1:] == pairs.tolist()


@pytest.mark.parametrize(
    "name", ["12", "demo_12", "/data/demo_12", "data/demo_12", "demo.h5:demo_12",
             "demo.h5:/data/demo_12", "{}/demo.h5:demo_12"])
def test_ways_to_name_an_episode(demo, name):
    path = demo / "demo.cmg.h5"
    row = read_labels(path)["episode_offset"][12] + 7
    by_name = cmg("show", path, "--episode", name.format(demo), "--row", 7).stdout
    assert by_name == cmg("show", path, "--row", row).stdout


def test_an_ambiguous_episode_is_refused(tmp_path):
    for name, seed in [("a:1.h5", 1), ("b.h5", 2)]:
        write_step(tmp_path / name, {"run/qpos": step_qpos(9, seed), "0/qpos": step_qpos(3)})
    path = tmp_path / "out.cmg.h5"
    cmg(tmp_path / "a:1.h5", tmp_path / "b.h5", "--scene", "step", "-o", path)
    message = refusal("show", path, "--episode", "run", "--row", 0)
    assert "ambiguous" in message and "a:1.h5:/run" in message and "b.h5:/run" in message
    assert "ambiguous" in refusal("show", path, "--episode", "0", "--row", 0)
    assert "(index 1)" in cmg("show", path, "--episode", "a:1.h5:run", "--row", 0).stdout


def test_places_that_do_not_exist(demo):
    path = demo / "demo.cmg.h5"
    assert "0 to 19999" in refusal("show", path, "--row", 20000)
    assert "/data/demo_0" in refusal("show", path, "--episode", 0, "--row", 2000)
    assert "0 to 19" in refusal("show", path, "--episode", "emo_1", "--row", 0)
    assert "not a label file" in refusal("show", demo / "demo.h5", "--row", 0)


def test_a_part_counts_rows_from_the_episode_s_start(small):
    cmg(small / "d.h5", "--part", "1/2")
    part = small / "d.part-1-of-2.cmg.h5"
    whole = tables(cmg("show", small / "d.cmg.h5", "--row", 30).stdout)
    for place in [("--row", 5), ("--episode", "demo_0", "--row", 30)]:
        shown = tables(cmg("show", part, *place).stdout)
        assert (shown["body"], shown["id"]) == (whole["body"], whole["id"])
    assert "25 to 49" in refusal("show", part, "--episode", 0, "--row", 24)


def test_without_gaps(small):
    cmg(small / "d.h5", "--no-gap", "-o", small / "lean.cmg.h5")
    lean = tables(cmg("show", small / "lean.cmg.h5", "--row", 20).stdout)
    full = tables(cmg("show", small / "d.cmg.h5", "--row", 20).stdout)
    assert lean["id"] == [line[:2] + line[3:] for line in full["id"]]
    assert lean["body"] == full["body"]


def test_an_invalid_row(tmp_path):
    qpos = step_qpos(4)
    qpos[2, 0] = np.nan
    cmg(write_step(tmp_path / "q.h5", {"qpos": qpos}), "--contacts", "--candidates")
    text = cmg("show", tmp_path / "q.cmg.h5", "--row", 2).stdout
    shown = tables(text)
    assert "1 (invalid" in text and "-1 (none)" in text
    assert [line[-1] for line in shown["body"][2:]] == ["invalid", "fixed", "fixed", "fixed"]
    assert all(line[2:] == ["nan", "false"] for line in shown["id"][1:])


def test_poses_are_left_out_unless_they_are_the_labelled_ones(small):
    def show():
        result = cmg("show", small / "d.cmg.h5", "--row", 20)
        assert "id" in tables(result.stdout)
        return "body" in tables(result.stdout), result.stderr

    os.utime(small / "d.h5", (1, 1))
    assert show() == (True, "")
    with h5py.File(small / "d.h5", "r+") as file:
        file["data/demo_0/pose"][20, 1, 2] += 0.01
    has_poses, note = show()
    assert not has_poses and "has changed" in note
    (small / "d.h5").unlink()
    has_poses, note = show()
    assert not has_poses and "d.h5" in note


def test_a_moved_folder_keeps_its_poses(small, tmp_path_factory):
    moved = shutil.move(small, tmp_path_factory.mktemp("moved") / "here")
    assert "body" in tables(cmg("show", moved / "d.cmg.h5", "--row", 0).stdout)


def test_odd_names_stay_aligned_text(tmp_path):
    ball = {"type": "sphere", "radius": 0.5}
    scene = {"bodies": [{"name": name, "shape": ball} for name in ["箱子", "é", "abcdefgh"]]}
    pose = np.tile([0.0, 0, 0, 1, 0, 0, 0], (1, 3, 1))
    cmg(write_h5(tmp_path / "n.h5", {"a\x1b[2J\n/pose": pose}, scene))
    text = cmg("show", tmp_path / "n.cmg.h5", "--row", 0, env={"LC_ALL": "C"}).stdout
    assert "\x1b" not in text and "/a\\x1b[2J\\x0a in" in text
    lines = text.split("\n\n")[1].replace("箱子", "wide").splitlines()
    assert len(lines) == 4 and len({len(line) for line in lines}) == 1


@pytest.mark.parametrize("flags", [[], ["--no-gap"], ["--max-gap", 0.002]])
def test_many_templates_are_cut_to_what_is_near(tmp_path, flags):
    cube = {"type": "box", "half_extents": [0.1, 0.1, 0.1]}
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}
    scene = {"bodies": [*({"name": name, "shape": cube} for name in "abc"), floor]}
    pose = np.float64([[[x, 0, z, 1, 0, 0, 0] for x, z in enumerate([0.1, 0.103, 0.2])]])
    cmg(write_h5(tmp_path / "c.h5", {"pose": pose}, scene), *flags)
    labels = read_labels(tmp_path / "c.cmg.h5")
    assert len(labels["template"]) > 50
    text = cmg("show", tmp_path / "c.cmg.h5", "--row", 0).stdout
    *near, band = [[line.split()[1:] for line in part.splitlines()[1:]]
                   for part in text.split("\n\n")[2:]]
    assert [name for name, in band] == list(labels["template"][labels["band"][0]])
    expected = {"": {"a-floor": 0, "b-floor": 0.003}, "--max-gap": {"a-floor": 0}, "--no-gap": {}}
    gaps = {name: float(gap) for table in near for name, gap in table}
    assert gaps == pytest.approx(expected[flags[0] if flags else ""], abs=1e-6)
    assert "band        gap < 0.001\n" in text
