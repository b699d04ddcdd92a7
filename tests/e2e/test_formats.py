"""Stored files of each format open whole. Their values follow from the heights below."""

import json
import os
import shutil

import h5py
import numpy as np
import pytest

from event_files import events_of, selected
from harness import ROOT, cmg, read_labels
from mjcf_files import mujoco_major

# The cube's height above the floor in each row; the ball's is half of it.
HEIGHTS = np.array([0.1, 0.0005, 0, -0.002, -0.02, 0.004, 0.05, 0, np.nan, 0.2])
DATA = ROOT / "tests" / "data"
FINISHED = ["step", "whole", "no-gap", "written-back", "model", "rows.part-1-of-2"]


@pytest.fixture(params=["format-1", "format-2"])
def stored(tmp_path, request):
    """A copy of the files, whose inputs have the times again that Git does not keep."""
    folder = shutil.copytree(DATA / request.param, tmp_path / "stored")
    for labels, source in (("whole", "rows.h5"), ("model", "model.h5")):
        with h5py.File(folder / f"{labels}.cmg.h5") as file:
            time = int(file["internal/episode_stamp"][0, 1])
        os.utime(folder / source, ns=(time, time))
    return folder


def formations(path, level):
    found = json.loads(cmg("analyze", path, "--level", level, "--json").stdout)["formations"]
    return {tuple(formation["members"]): formation["rows"] for formation in found}


@pytest.mark.parametrize("name", FINISHED)
def test_each_verifies_and_is_described(stored, name):
    path = stored / f"{name}.cmg.h5"
    assert "is sound" in cmg("verify", path).stdout
    assert sum(formations(path, "band").values()) == (read_labels(path)["status"] & 1 == 0).sum()
    assert "cmg-batch " in cmg("inspect", path).stdout
    cmg("report", path, "-o", stored / "report.html")
    assert read_labels(path)["body"][0] in (stored / "report.html").read_text()


@pytest.mark.parametrize("name", ["whole", "no-gap", "model"])
def test_their_rows_are_recomputed_as_they_were_labelled(stored, name):
    if name == "model" and not mujoco_major():
        pytest.skip("this build has no MuJoCo")
    printed = cmg("verify", stored / f"{name}.cmg.h5").stdout
    assert "recomputed" in printed and "not recomputed" not in printed


def test_show_prints_the_stored_values(stored):
    for row in (0, 1, 3, 4, 6):
        lines = cmg("show", stored / "whole.cmg.h5", "--row", row).stdout.splitlines()
        gap, band = next(line for line in lines if "cube:zn-floor:boundary" in line).split()[2:]
        assert float(gap) == pytest.approx(min(HEIGHTS[row], 0.06), abs=1e-6)
        assert band == str(-0.015 <= HEIGHTS[row] < 0.002).lower()
    printed = cmg("show", stored / "whole.cmg.h5", "--row", 3).stdout
    assert "cube:zn-floor:face" in printed and "ball:shape0  floor:shape0" in printed


def test_analyze_counts_the_stored_rows(stored):
    expected = {(): 3, ("ball-floor",): 2, ("cube-floor", "ball-floor"): 4}
    assert formations(stored / "whole.cmg.h5", "body") == expected
    both = ("cube:zn-floor:face", "ball:boundary-floor:face")
    assert formations(stored / "whole.cmg.h5", "contact")[both] == 4
    assert any("B:zn-L:face" in key for key in formations(stored / "step.cmg.h5", "contact"))


def test_parts_merge_to_the_whole(stored):
    cmg("merge", *stored.glob("rows.part-*"), "-o", stored / "merged.cmg.h5")
    merged, whole = read_labels(stored / "merged.cmg.h5"), read_labels(stored / "whole.cmg.h5")
    for name, values in whole.items():
        np.testing.assert_array_equal(merged[name], values, name)
    np.testing.assert_allclose(merged["gap"][:, 5], np.minimum(HEIGHTS, 0.06), atol=1e-6)
    cmg("verify", stored / "merged.cmg.h5")


def test_a_written_back_recording_is_labelled_again_to_the_same_gaps(stored):
    cmg(stored / "written-back.h5", "-o", stored / "again.cmg.h5")
    with h5py.File(stored / "written-back.h5") as file:
        gap = np.concatenate([file[f"data/demo_{i}/cmg/gap"] for i in (0, 1)])
        column = file["cmg/template"].asstr()[()].tolist().index("cube:zn-floor:boundary")
    np.testing.assert_allclose(gap[:, column], HEIGHTS, atol=1e-6)
    np.testing.assert_array_equal(read_labels(stored / "again.cmg.h5")["gap"], gap)


def test_sparse_labels_of_format_2_hold_the_same_contacts(tmp_path):
    path = DATA / "format-2" / "sparse.cmg.h5"
    assert "is sound" in cmg("verify", path).stdout
    assert sorted(formations(path, "body").values()) == [2, 3, 4]
    assert "cube:zn-floor:face" in cmg("show", path, "--row", 3).stdout
    cmg("report", path, "-o", tmp_path / "report.html")


def test_touches_of_format_2_tell_their_story():
    path = DATA / "format-2" / "pick.cmg.h5"
    assert "is sound" in cmg("verify", path).stdout
    assert [event[1:] for event in events_of(path)["demo_0"]] == [
        ("grasp", "cubeA", "gripper0"), ("lift", "cubeA", "table"), ("place", "cubeA", "cubeB"),
        ("release", "cubeA", "gripper0")]
    assert selected(path, "--touch", "cubeA,cubeB") == {"demo_0"}
