"""What analyze counts: chosen pairs and episodes, modes, standing contacts, and either storage."""

import csv
import json
import re

import h5py
import numpy as np
import pytest

from harness import ROOT, cmg, read_labels, refusal, write_h5
from scenarios import (
    box, flickering_boxes, floor, hopping_ball, labelled, scripted_balls, upright
)

MODES = {1: "sliding", 2: "rolling", 0: "sticking", 3: "parting", 255: "unknown"}


def segments(path, *options):
    text = cmg("analyze", path, "--segments", "/dev/stdout", *options).stdout
    return [
        (row["episode"], int(row["start"]), int(row["stop"]), json.loads(row["members"]))
        for row in csv.DictReader(text.splitlines())
    ]


def table_lines(path, *options):
    return [" ".join(line.split()) for line in cmg("analyze", path, *options).stdout.splitlines()]


def unordered(found):
    """A sparse file may name a pair the other way round."""
    return [(*place, {frozenset(name.split("-")) for name in names}) for *place, names in found]


@pytest.fixture(scope="module")
def pick(tmp_path_factory):
    source = tmp_path_factory.mktemp("pick") / "pick.h5"
    cmg("demo", source, "--task", "pick", "--rows", 600)
    return labelled(source)


@pytest.mark.parametrize("level", ["band", "body", "contact"])
def test_narrowing_is_as_if_only_that_had_been_labelled(tmp_path, level):
    source = flickering_boxes(tmp_path / "boxes.h5", [200, 50, 0, 200, 100], seed=2)
    options = ["--pair", "A,*", "--pair", "floor,C", "--no-pair", "A,B"]
    options += ["--episodes", "run_[02]", "--episodes", "run_3"]
    narrowed = segments(labelled(source, "--contacts"), "--level", level, *options)
    expected = segments(labelled(source, "--contacts", *options), "--level", level)
    assert unordered(narrowed) == unordered(expected) and len(expected) > 10


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--level", "body", "--min-rows", 3],
        ["--level", "body", "--epsilon-on", 0.002, "--epsilon-off", 0.003],
        ["--level", "contact"],
        ["--level", "mode", "--standing", "hide"],
    ],
)
def test_both_storages_give_the_same_segments(tmp_path, options):
    source = flickering_boxes(tmp_path / "boxes.h5", [300, 1, 200], seed=3)
    labelling = ["--contacts", "--touches", "--epsilon-pen", 1]
    dense, sparse = (
        segments(labelled(source, *labelling, storage), *options)
        for storage in ("--dense", "--sparse")
    )
    if "mode" in options:
        dense, sparse = (
            [(*place, [name.replace(":", "-") for name in names]) for *place, names in found]
            for found in (dense, sparse)
        )
    assert unordered(dense) == unordered(sparse) and len(dense) > 10


def test_a_pair_s_mode_is_the_liveliest_of_its_touches(pick):
    labels = read_labels(pick)
    found = [
        names for _, start, stop, names in segments(pick, "--level", "mode")
        for _ in range(start, stop)
    ]
    assert len(found) == len(labels["status"])
    for names, first, stop in zip(found, labels["touch_offset"], labels["touch_offset"][1:]):
        pairs, modes = labels["touch_pair"][first:stop], labels["touch_mode"][first:stop]
        assert names == [
            f"{labels['pair'][pair]}:{next(MODES[m] for m in MODES if m in modes[pairs == pair])}"
            for pair in np.unique(pairs)
        ]
    assert {name.split(":")[1] for names in found for name in names} > {"sticking", "parting"}


def test_a_standing_contact_is_hidden_only_where_it_stands(tmp_path):
    episodes = [{"a": "######", "b": "..##.."}, {"a": "###...", "b": "##.###"}]
    path = labelled(scripted_balls(tmp_path / "balls.h5", episodes))
    assert segments(path, "--level", "body", "--standing", "hide", "--min-rows", 2) == [
        ("/run_0", 0, 2, []), ("/run_0", 2, 4, ["b-floor"]), ("/run_0", 4, 6, []),
        ("/run_1", 0, 3, ["a-floor"]), ("/run_1", 3, 6, []),
    ]


@pytest.mark.parametrize("other, words",
                         [("####", "only standing contacts"), ("....", "no contact")])
def test_an_empty_formation_says_whether_anything_is_set_aside(tmp_path, other, words):
    path = labelled(scripted_balls(tmp_path / "balls.h5", [{"a": "..##", "b": other}]))
    assert f"({words})" in cmg("analyze", path, "--standing", "hide").stdout


def test_a_contact_that_comes_as_the_scene_settles_is_standing(tmp_path):
    balls = {"a": "..".ljust(40, "#"), "b": "...".ljust(40, "#")}
    path = labelled(scripted_balls(tmp_path / "balls.h5", [balls]))
    assert segments(path, "--level", "body", "--standing", "hide") == [
        ("/run_0", 0, 3, []), ("/run_0", 3, 40, ["b-floor"])
    ]


def test_a_model_s_tables_are_simplified_and_its_exports_are_not(pick, tmp_path):
    result = cmg("analyze", pick, "--segments", tmp_path / "s.csv")
    assert "Level body" in result.stdout and "Set aside" in result.stdout
    assert len(result.stdout.splitlines()) < 70 and "number the formations" in result.stderr
    exported = json.loads(cmg("analyze", pick, "--json").stdout)
    counts = read_labels(pick)["formation_count"].tolist()
    assert [formation["rows"] for formation in exported["formations"]] == counts
    assert "table:zp-cubeA:zn" in (tmp_path / "s.csv").read_text()

    simplified = cmg("analyze", pick, "--json", "--level", "body", "--standing", "hide").stdout
    commonest = max(json.loads(simplified)["formations"], key=lambda entry: entry["rows"])
    assert re.search(rf"members\n +{commonest['id']} .* {commonest['rows']} ", result.stdout)


def test_a_crowded_formation_takes_a_few_lines(tmp_path):
    balls = {f"{'long_' * 10}{i}": "..##" for i in range(20)}
    lines = table_lines(labelled(scripted_balls(tmp_path / "balls.h5", [balls])), "--level", "body")
    assert len(lines) < 25 and sum(line.endswith(" and 14 more") for line in lines) == 2


def test_a_rare_transition_between_common_formations_stands_out(tmp_path):
    usual, odd = {"a": ".###", "b": "..##"}, {"a": ".##.", "b": "..#."}
    path = labelled(scripted_balls(tmp_path / "balls.h5", [usual, usual, odd]))
    assert table_lines(path)[-2:] == [
        "/run_2, from row 3: rare transition 2 to 0 (1 time in 1 episode)", "-a-floor -b-floor"
    ]


def test_jitter_in_a_box_s_faces_does_not_stand_out(tmp_path):
    poses = np.tile(upright([[[0, 0, 0.05]]]), (3, 10, 1, 1))
    poses[2, 5, 0, 2:5] = [0.05 * (np.cos(0.1) + np.sin(0.1)), np.cos(0.05), np.sin(0.05)]
    datasets = {f"run_{i}/pose": episode for i, episode in enumerate(poses)}
    path = labelled(write_h5(tmp_path / "b.h5", datasets, {"bodies": [box("B", 0.05), floor()]}))
    lines = table_lines(path)
    assert lines[2].startswith("2 formations") and lines[-1].startswith("No episode stands out")


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_deep_overlap_names_its_pair_and_depth_unless_that_pair_is_hidden(tmp_path, storage):
    source = scripted_balls(tmp_path / "balls.h5", [{"a": "####", "b": ".###"}])
    with h5py.File(source, "r+") as file:
        file["run_0/pose"][:, 0, 2] = 0.07
        file["run_0/pose"][2:, 1, 2] = [0.085, 0.0877]
    path = labelled(source, storage)
    deep = "rows with overlap deeper than 10 mm"
    assert table_lines(path)[-1] == f"/run_0, from row 0: 4 {deep}; a-floor reaches 30.0 mm"
    for options in (["--no-pair", "a,*"], ["--standing", "hide"]):
        expected = f"/run_0, from row 2: 2 {deep}; b-floor reaches 15.0 mm"
        assert table_lines(path, *options)[-1] == expected


@pytest.mark.parametrize(
    "labelling, options, advice",
    [
        ([], ["--level", "mode"], "label again with --touches"),
        (["--touches"], ["--level", "mode", "--epsilon-on", 0.002], "--touches --epsilon-on"),
        (["--sparse"], ["--epsilon-on", 0.002], "give --level body"),
        ([], ["--pair", "ball,wall"], "--pair ball,wall matches no pair"),
        ([], ["--no-pair", "ball"], "--no-pair"),
        ([], ["--episodes", "b"], "whose first is /a"),
        ([], ["--episodes", "mask/train"], "when labelling"),
    ],
)
def test_says_what_the_options_lack(tmp_path, labelling, options, advice):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]}), *labelling)
    assert advice in refusal("analyze", path, *options)


def test_a_zeroed_page_is_refused(tmp_path):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1] + [0] * 5000}))
    with h5py.File(path, "r+") as file:
        file["formation"][1024:2048] = 0
    assert "damaged" in refusal("analyze", path)
    assert "damaged" in refusal("report", path, "-o", tmp_path / "r.html")
    assert not list(tmp_path.glob("r.html*"))


@pytest.mark.parametrize("name", ["whole", "model", "no-gap"])
def test_files_of_format_1_get_tables_and_a_report(tmp_path, name):
    path = ROOT / "tests" / "data" / "format-1" / f"{name}.cmg.h5"
    assert ("Level body" in cmg("analyze", path).stdout) == (name == "model")
    cmg("report", path, "-o", tmp_path / "r.html")
    assert '"poses":[' in (tmp_path / "r.html").read_text(encoding="utf-8")
