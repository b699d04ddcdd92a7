"""The data in a report. tests/browser has the tests of what the page does with it."""

import json
import os
import re

import h5py
import numpy as np
import pytest

from event_files import OPEN, SHUT, between, events_of, gantry, grip
from harness import cmg, read_labels, refusal
from mjcf_files import model, mujoco_major, write_recording
from scenarios import (
    ODD_NAMES, flickering_boxes, hopping_ball, labelled, oddly_named, restless_balls
)


def report_of(path, *options):
    page = path.with_suffix(".html")
    cmg("report", path, "-o", page, *options)
    text = page.read_text(encoding="utf-8")
    data = json.loads(re.search('type="application/json">(.*?)</script>', text, re.S)[1])
    data["formations"].sort(key=lambda formation: formation["id"])
    # A scene is given once, and a pose of 0 is the one in its first picture.
    firsts = []
    for picture in (picture for picture in data["pictures"] if "poses" in picture):
        if isinstance(picture["scene"], list):
            firsts.append(picture["poses"])
        else:
            poses = zip(picture["poses"], firsts[picture["scene"]])
            picture["poses"] = [first if pose == 0 else pose for pose, first in poses]
    data["pictures"].sort(key=lambda picture: picture["formation"])
    return text, data


def test_timelines_are_the_segments_and_each_picture_is_of_a_row_in_its_formation(tmp_path):
    source = flickering_boxes(tmp_path / "boxes.h5", [300, 0, 400], seed=5)
    options = ["--level", "body", "--min-rows", 3, "--segments", tmp_path / "s.csv"]
    _, data = report_of(labelled(source), *options)
    table = [line.split(",")[1:5] for line in (tmp_path / "s.csv").read_text().splitlines()[1:]]
    segments = [(name, *map(int, numbers)) for name, *numbers in table]
    assert segments == [
        (line["title"], *line["segments"][i:i + 3])
        for line in data["timelines"]
        for i in range(0, len(line["segments"]), 4)
    ]
    assert len(data["pictures"]) == len(data["formations"]) > 5
    with h5py.File(source) as file:
        for picture in data["pictures"]:
            title, row = picture["place"]["title"], picture["place"]["row"]
            found = [s[3] for s in segments if s[0] == title and s[1] <= row < s[2]]
            assert found == [picture["formation"]]
            np.testing.assert_allclose(picture["poses"][1:], file[title]["pose"][row], atol=1e-6)


def test_a_formation_without_an_example_is_drawn_from_the_input_while_that_is_there(tmp_path):
    # All rows have one band, so there is one example, and a new threshold makes two formations.
    source = hopping_ball(tmp_path / "ball.h5", {"a": [0.002] * 5 + [0.5] * 5})
    path = labelled(source)
    pictures = report_of(path, "--epsilon-on", 0.003)[1]["pictures"]
    assert [picture["poses"][0][2] for picture in pictures] == pytest.approx([0.6, 0.102])
    for spoil in (lambda: hopping_ball(source, {"a": [1] * 11}), source.unlink):
        spoil()
        pictures = report_of(path, "--epsilon-on", 0.003)[1]["pictures"]
        assert sorted("missing" in picture for picture in pictures) == [False, True]


def test_a_linked_file_that_changed_gives_no_picture(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [0.002] * 5 + [0.5] * 5})
    with h5py.File(tmp_path / "front.h5", "w") as front, h5py.File(source) as file:
        front.attrs["scene"] = file.attrs["scene"]
        front["a"] = h5py.ExternalLink("ball.h5", "/a")
    path = labelled(tmp_path / "front.h5")
    for missing in (0, 1):
        pictures = report_of(path, "--epsilon-on", 0.003)[1]["pictures"]
        assert sum("missing" in picture for picture in pictures) == missing
        hopping_ball(source, {"a": [1] * 10})
        os.utime(source, (path.stat().st_mtime + 1,) * 2)


def test_names_cannot_leave_the_data_and_nothing_is_fetched(tmp_path):
    text, data = report_of(labelled(oddly_named(tmp_path)), "--level", "body")
    assert text.count("</script>") == text.count("<script") == 2 and "<img" not in text
    assert data["formations"][-1]["members"] == [f"{name}-floor" for name in ODD_NAMES]
    assert set(re.findall(r"https?://[^\"]*", text)) == {"http://www.w3.org/2000/svg"}


@pytest.mark.parametrize("lengths, name", [([12000] + [30] * 1500, "b"), ([9] * 2100, "<" * 250)],
                         ids=["long episodes", "long names"])
def test_a_huge_report_stays_under_5_mb(tmp_path, lengths, name):
    path = labelled(restless_balls(tmp_path / "balls.h5", lengths, name))
    text, data = report_of(path)
    assert 2e6 < len(text.encode()) < 5e6
    assert data["summary"]["formations"] == len(read_labels(path)["formation_count"]) > 10000
    for kind in ("formations", "pictures", "timelines", "curves"):
        assert len(data[kind]) >= 10
    listed = {formation["id"] for formation in data["formations"]}
    assert {t[end] for t in data["transitions"] for end in ("from", "to")} <= listed


def test_a_picture_is_of_the_middle_of_a_segment_or_without_the_input_of_an_example(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1] * 100 + [0] * 100})
    path = labelled(source)
    assert [picture["place"]["row"] for picture in report_of(path)[1]["pictures"]] == [50, 150]
    source.unlink()
    with h5py.File(path) as file:
        examples = file["internal/example_row"][()].tolist()
    assert [picture["place"]["row"] for picture in report_of(path)[1]["pictures"]] == examples


def events_on_page(labels, *options):
    story = report_of(labels, *options)[1]["stories"][0]
    return [(e["row"], e["event"], e["object"], e["other"]) for e in story["events"]]


@pytest.mark.skipif(not mujoco_major(), reason="this build reads no MJCF")
def test_a_grasp_of_one_row_is_told_with_min_rows_1(tmp_path):
    drawer = ('<body name="drawer" pos="0 0 .03"><joint type="slide" axis="1 0 0"/>'
              '<geom type="box" size=".02 .02 .02"/></body>')
    qpos = between(*(grip(0, 0, width) + [0] for width in (OPEN, SHUT, OPEN)))
    episode = (model(gantry("claw") + drawer), qpos, 6)
    labels = labelled(write_recording(tmp_path / "demo.hdf5", [episode]))
    told = [(10, "grasp", "drawer", "claw"), (11, "release", "drawer", "claw")]
    assert events_on_page(labels, "--min-rows", 1) == told
    assert events_of(labels, "--min-rows", 1) == {"demo_1": told}
    assert events_on_page(labels) == []


def test_the_story_takes_its_hands_and_objects_from_the_options(tmp_path):
    cmg("demo", tmp_path / "step.h5", "--rows", 1000)
    labels = labelled(tmp_path / "step.h5", "--touches")
    assert report_of(labels)[1]["stories"] == []
    options = ["--hand", "disk=M", "--object", "B"]
    assert events_on_page(labels, *options) == events_of(labels, *options)["demo_0"]
    assert "no hand was found" in refusal("report", labels, "-o", "-", "--object", "B")
