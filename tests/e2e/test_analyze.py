"""analyze, against a NumPy computation that works on whole episodes and one member at a time."""

import csv
import json
import shutil
import subprocess
from collections import Counter
from itertools import zip_longest
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

from harness import cmg, command_line, read_labels, refusal
from scenarios import ODD_NAMES, flickering_boxes, hopping_ball, labelled, oddly_named

# Two episodes are longer than the 20,165 rows that are read at a time at most, and the first ends
# exactly where such a block does.
LENGTHS = [20165, 1, 2, 0, 700, 20500, 3, 150]


def runs_of(values):
    """(start, stop) of each run of equal rows."""
    values = values.reshape(len(values), -1)
    starts = [0, *(np.flatnonzero((values[1:] != values[:-1]).any(axis=1)) + 1).tolist()]
    return list(zip(starts, [*starts[1:], len(values)]))


def with_hysteresis(gap, on, off, pen):
    """Each row takes after the last one whose gap left no doubt."""
    turns_on = (gap >= -pen) & (gap < on)
    decided = turns_on | (gap < -pen) | (gap >= off)
    decided[0] = True
    last = np.maximum.accumulate(np.where(decided, np.arange(len(gap))[:, None], 0))
    return np.take_along_axis(turns_on, last, axis=0)


def without_flicker(members, min_rows):
    steady = members.copy()
    for column in np.flatnonzero(members.any(axis=0)) if min_rows > 1 else []:
        for start, stop in runs_of(members[:, column])[1:]:
            if stop - start < min_rows:
                steady[start:stop, column] = steady[start - 1, column]
    return steady


def members_in(labels, rows, level, on, off, pen):
    if level == "contact":
        return (labels["contact"][rows, :, None] == np.arange(len(labels["contact_name"]))).any(1)
    band = with_hysteresis(labels["gap"][rows].astype(np.float64), on, off, pen)
    if level == "band":
        return band
    pairs = range(len(labels["pair"]))
    return np.stack([band[:, labels["template_pair"] == pair].any(1) for pair in pairs], axis=1)


def expected_segments(labels, level, on, off, pen, min_rows):
    """[episode, start, stop, formation] for each segment, and each formation's members."""
    segments, states = [], []
    offsets = labels["episode_offset"]
    for episode, (first, end) in enumerate(zip(offsets, offsets[1:])):
        valid = labels["formation"][first:end] >= 0
        for start, stop in runs_of(valid) if end > first else []:
            if valid[start]:
                rows = slice(first + start, first + stop)
                members = without_flicker(members_in(labels, rows, level, on, off, pen), min_rows)
                for a, b in runs_of(members):
                    segments.append([episode, start + a, start + b])
                    states.append(members[a])
    table, ids = np.unique(states, axis=0, return_inverse=True)
    names = labels[{"band": "template", "body": "pair", "contact": "contact_name"}[level]]
    numbered = [[*segment, int(number)] for segment, number in zip(segments, ids.ravel())]
    return numbered, [names[row].tolist() for row in table]


def expected_json(labels, segments, members):
    formations = [
        {"id": number, "members": names, "rows": 0, "segments": 0, "episodes": set(), "times": []}
        for number, names in enumerate(members)
    ]
    offsets = labels["episode_offset"]
    for episode, start, stop, number in segments:
        time = labels["time"][offsets[episode]:offsets[episode + 1]]
        formations[number]["rows"] += stop - start
        formations[number]["segments"] += 1
        formations[number]["episodes"].add(episode)
        if len(time) > 1:
            end = time[stop] if stop < len(time) else 2 * time[-1] - time[-2]
            formations[number]["times"].append(end - time[start])
    transitions = Counter(
        (a[3], b[3]) for a, b in zip(segments, segments[1:]) if (a[0], a[2]) == (b[0], b[1])
    )
    return formations, transitions


def assert_same_items(actual, expected):
    """pytest would take minutes to tell how two long lists differ."""
    for index, (found, wanted) in enumerate(zip_longest(actual, expected)):
        assert found == wanted, f"item {index}"


def analyze(path, *options):
    return json.loads(cmg("analyze", path, "--json", *options).stdout)


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture(scope="module")
def flicker(tmp_path_factory):
    source = flickering_boxes(tmp_path_factory.mktemp("flicker") / "boxes.h5", LENGTHS, seed=1)
    path = labelled(source, "--contacts")
    return path, read_labels(path)


@pytest.fixture(scope="module")
def flicker_with_floor(flicker):
    """With overlap beyond 1 cm out of the band."""
    path = flicker[0].with_name("floored.cmg.h5")
    cmg(flicker[0].with_name("boxes.h5"), "-o", path, "--contacts", "--epsilon-pen", 0.01)
    return path, read_labels(path)


@pytest.mark.parametrize(
    "level, on, off, pen, min_rows",
    [
        ("band", None, None, None, 1),
        ("band", None, None, 0.01, 4),
        ("band", 0.002, 0.003, None, 2),
        ("band", 0.002, 0.003, 0.01, 2),
        ("body", None, None, 0.01, 1),
        ("body", 0.0001, None, None, 1),
        ("body", None, 0.002, 0.01, 3),
        ("body", None, None, None, 600),
        ("contact", None, None, None, 1),
        ("contact", None, None, 0.01, 5),
    ],
)
def test_matches_numpy(request, tmp_path, level, on, off, pen, min_rows):
    path, labels = request.getfixturevalue("flicker_with_floor" if pen else "flicker")
    options = ["--level", level, "--min-rows", min_rows, "--segments", tmp_path / "s.csv"]
    options += ["--epsilon-on", on] * bool(on) + ["--epsilon-off", off] * bool(off)
    result = analyze(path, *options)
    thresholds = on or 0.001, off or on or 0.001, pen or np.inf
    segments, members = expected_segments(labels, level, *thresholds, min_rows)
    formations, transitions = expected_json(labels, segments, members)
    assert len(transitions) > 3 and result["invalid_rows"] == (labels["formation"] < 0).sum() > 100

    written = [[*row.values()][:5] + [json.loads(row["members"])] for row in read_csv(options[5])]
    assert_same_items(written, [
        ["boxes.h5", labels["episode_name"][e], str(start), str(stop), str(number), members[number]]
        for e, start, stop, number in segments
    ])
    assert len(result["formations"]) == len(formations)
    for actual, expected in zip(result["formations"], formations):
        for key in ("id", "members", "rows", "segments"):
            assert actual[key] == expected[key]
        assert actual["episodes"] == len(expected["episodes"])
        seconds = pytest.approx(np.mean(expected["times"])) if expected["times"] else None
        assert actual.get("mean_seconds") == seconds
    counts = [((t["from"], t["to"]), t["count"]) for t in result["transitions"]]
    assert_same_items(counts, sorted(transitions.items()))
    for transition in result["transitions"]:
        before, after = set(members[transition["from"]]), set(members[transition["to"]])
        assert set(transition["made"]) == after - before
        assert set(transition["broken"]) == before - after


def test_default_numbers_are_the_stored_ones(flicker):
    path, labels = flicker
    result = analyze(path)
    assert_same_items([entry["rows"] for entry in result["formations"]], labels["formation_count"])
    assert result["deep_rows"] == (labels["status"] == 2).sum() > 0


def spans(path, *options):
    rows = cmg("analyze", path, "--segments", "/dev/stdout", *options).stdout.splitlines()
    return [(int(r["start"]), int(r["stop"]), r["members"] != "[]") for r in csv.DictReader(rows)]


def test_a_change_dates_from_its_first_row_and_one_cut_short_does_not_count(tmp_path):
    gaps = [1, 0, 0, 1, 0, 0, 0, 1, 1, np.nan, 1, 0, 0]
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": gaps}))
    assert spans(path, "--min-rows", 3) == [(0, 4, False), (4, 9, True), (10, 13, False)]


def test_hysteresis_ends_at_deep_overlap_and_at_an_invalid_row(tmp_path):
    gaps = [0.002, 0, 0.002, -0.02, 0.002, 0, np.nan, 0.002]
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": gaps}), "--epsilon-pen", 0.01)
    assert spans(path, "--epsilon-off", 0.003) == [
        (0, 1, False), (1, 3, True), (3, 5, False), (5, 6, True), (7, 8, False)
    ]


def test_a_part_counts_rows_within_the_whole_episode(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1, 1, 1, 1, 1, 0, 0, 1]})
    cmg(source, "--part", "1/2")
    part = tmp_path / "ball.part-1-of-2.cmg.h5"
    assert spans(part) == [(4, 5, False), (5, 7, True), (7, 8, False)]
    assert "merge" in cmg("analyze", part).stderr


def test_tables_name_the_episodes_that_stand_out(tmp_path):
    episodes = {"calm": [1] * 5, "lands": [1, 1, 0, 0, 1], "sinks": [1, -0.05, -0.05, -0.05, 1]}
    path = labelled(hopping_ball(tmp_path / "ball.h5", episodes), "--epsilon-pen", 0.01)
    tables = cmg("analyze", path, "--level", "body").stdout
    lines = [" ".join(line.split()) for line in tables.splitlines()]
    assert "0 86.7% 13 4 3 3.2 (no contact)" in lines
    assert "1 13.3% 2 1 1 2.0 ball-floor" in lines
    assert "0 1 1 1 +ball-floor" in lines and "1 0 1 1 -ball-floor" in lines
    assert "/lands, from row 2: rare formation 1 (2 rows in 1 episode)" in lines
    deep = "3 rows with overlap deeper than 10 mm; ball-floor reaches 50.0 mm"
    assert f"/sinks, from row 1: {deep}" in lines


def test_prints_once_under_mpirun(tmp_path):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]}))
    assert json.loads(cmg("analyze", path, "--json", ranks=2).stdout) == analyze(path)


@pytest.mark.parametrize(
    "labelling, options, advice",
    [
        ([], ["--level", "contact"], "--contacts"),
        (["--no-gap"], ["--epsilon-on", 0.002], "without --no-gap"),
        (["--no-gap"], ["--epsilon-off", 0.002], "without --no-gap"),
        (["--max-gap", 0.004], ["--epsilon-on", 0.005], "--max-gap 0.005"),
        (["--max-gap", 0.004], ["--epsilon-off", 0.005], "--max-gap 0.005"),
        ([], ["--epsilon-off", 0.0005], "0.001 or more"),
        ([], ["--epsilon-on", -0.001], "--epsilon-on"),
        (["--contacts"], ["--level", "contact", "--epsilon-on", 0.002], "--contacts --epsilon-on"),
        (["--contacts"], ["--level", "contact", "--epsilon-off", 0.002], "--min-rows"),
        ([], ["--json", "--dot", "/dev/stdout"], "give --dot a file"),
        ([], ["--segments", "-", "--dot", "/dev/stdout"], "a file of its own"),
    ],
)
def test_says_what_the_file_cannot_support(tmp_path, labelling, options, advice):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]}), *labelling)
    assert advice in refusal("analyze", path, *options)


def test_a_threshold_of_zero_counts_only_overlap(tmp_path):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [0.0005, -0.0005]}))
    assert spans(path, "--epsilon-on", 0) == [(0, 1, False), (1, 2, True)]


def test_a_threshold_at_max_gap_leaves_clipped_gaps_off(tmp_path):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0.003]}), "--max-gap", 0.004)
    assert spans(path, "--epsilon-on", 0.004) == [(0, 1, False), (1, 2, True)]


@pytest.mark.parametrize(
    "dataset, value", [("formation", 2), ("formation", -1), ("contact", 1), ("contact", -7)]
)
def test_a_damaged_file_gets_a_message(tmp_path, dataset, value):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0, 1]}), "--contacts")
    with h5py.File(path, "r+") as file:
        file[dataset][2] = value
    level = "contact" if dataset == "contact" else "band"
    message = refusal("report", path, "--level", level, "-o", tmp_path / "r.html")
    assert f"is damaged: {dataset} does not match its checksum" in message
    assert not list(tmp_path.glob("r.html*"))


def test_exports_replace_only_their_own_kind(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]})
    path = labelled(source)
    (tmp_path / "link").symlink_to(source)
    notes = {"--segments": "notes.CSV", "--dot": "notes.gv", "-o": "notes.html"}
    for name in [*notes.values(), "mesh.stl", "model.xml", "list"]:
        (tmp_path / name).write_text("mine")
    (tmp_path / "link.csv").symlink_to("mesh.stl")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for option in ("--segments", "--dot", "-o"):
        report = ["report", path] + ["-o", "/dev/null"] * (option != "-o")
        for target in (path, source, tmp_path / "link"):
            assert "is an input" in refusal(*report, option, target, "--force")
        assert "--force" in refusal(*report, option, tmp_path / notes[option])
        for name in ("mesh.stl", "model.xml", "list", "link.csv"):
            assert "may be an input" in refusal(*report, option, tmp_path / name, "--force")
    both = ["--segments", tmp_path / "x", "--dot", f"{tmp_path}/./x"]
    assert "a file of its own" in refusal("analyze", path, *both)
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}

    exports = ["-o", tmp_path / "r", "--segments", tmp_path / "notes.CSV", "--dot", tmp_path / "d"]
    cmg("report", path, *exports, "--force")
    cmg("report", path, *exports, "--min-rows", 2)
    assert len(read_csv(tmp_path / "notes.CSV")) == 1


@pytest.mark.parametrize("name", ["shards.csv", "my shards.csv"])
def test_a_list_with_an_export_s_ending_is_kept(tmp_path, name):
    hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]})
    (tmp_path / name).write_text("ball.h5")
    cmg(f"@{tmp_path / name}", "-o", tmp_path / "out.h5")
    message = refusal("analyze", tmp_path / "out.h5", "--segments", tmp_path / name, "--force")
    assert "list of inputs" in message and (tmp_path / name).read_text() == "ball.h5"


def test_skipped_shapes_are_pointed_out(tmp_path):
    path = labelled(hopping_ball(tmp_path / "ball.h5", {"a": [1, 0]}))
    assert "skipped" not in cmg("analyze", path).stderr
    with h5py.File(path, "r+") as file:
        file.attrs["skipped"] = ["ball:egg: an ellipsoid"]
    assert "what was skipped:\n  ball:egg: an ellipsoid" in cmg("analyze", path).stderr


def test_standard_output_may_be_a_log_with_earlier_lines(flicker, tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        command = command_line("analyze", flicker[0], "--dot", "/dev/stdout")
        subprocess.run(command, stdout=stream, check=True)
    assert log.read_text().startswith("earlier\ndigraph")


def test_a_full_disk_is_an_error(flicker):
    assert "No space" in refusal("analyze", flicker[0], "--segments", "/dev/full", status=1)


def test_names_stay_text_in_json_and_csv(tmp_path):
    source = oddly_named(tmp_path)
    result = analyze(labelled(source), "--level", "body", "--segments", tmp_path / "s.csv")
    pairs = [f"{name}-floor" for name in ODD_NAMES]
    assert result["formations"][-1]["members"] == pairs
    rows = read_csv(tmp_path / "s.csv")
    assert json.loads(rows[-1]["members"]) == pairs
    assert (tmp_path / rows[0]["file"]).samefile(source)
    assert rows[0]["episode"] == '/<img src=x onerror="fail()">,'
    assert not [field for row in rows for field in row.values() if field[0] in "=+-@"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_names_stay_text_in_graphviz(tmp_path):
    path = labelled(oddly_named(tmp_path))
    cmg("analyze", path, "--level", "body", "--dot", tmp_path / "g.dot")
    drawn = subprocess.run(["dot", "-Tsvg", tmp_path / "g.dot"], capture_output=True, check=True)
    picture = ElementTree.fromstring(drawn.stdout)
    texts = {node.text for node in picture.iter("{http://www.w3.org/2000/svg}text")}
    assert texts >= {f"{name}-floor" for name in ODD_NAMES}
    kinds = Counter(node.get("class") for node in picture.iter())
    assert (kinds["node"], kinds["edge"]) == (len(ODD_NAMES), len(ODD_NAMES) - 1)
