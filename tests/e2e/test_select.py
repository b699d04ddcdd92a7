"""The command select, and the two writers: --write-mask and --write-signals."""

import json
import os
import shutil

import h5py
import numpy as np
import pytest

from event_files import events_of, labelled, planted, selected, table_of
from faults import fault, turning_points
from harness import cmg, refusal

EVERY = {f"demo_{i}" for i in range(8)}
SIGNALS = "datagen_info/subtask_term_signals"
HITS = "gripper*,table"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pick")
    cmg("demo", folder / "pick.h5", "--task", "pick", "--rows", 1600)
    return labelled(folder / "pick.h5", folder / "pick.cmg.h5").parent


@pytest.fixture
def data(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data") / "pick.h5"


def labels_of(data):
    return data.with_suffix(".cmg.h5")


@pytest.mark.parametrize("seed, options", [(0, []), (1, ["--sparse"]), (2, ["--epsilon-pen=.001"])])
def test_it_finds_exactly_the_faults_that_were_planted(tmp_path, seed, options):
    cmg("demo", tmp_path / "pick.h5", "--task", "pick", "--seed", seed)
    labels = labelled(tmp_path / "pick.h5", tmp_path / "pick.cmg.h5", *options)
    faults = planted(tmp_path / "pick.h5")
    every = set().union(*faults.values())
    assert selected(labels, "--event", "slip:cubeA") == faults["slip"]
    assert selected(labels, "--event", "drop:cube*") == faults["drop"]
    assert selected(labels, "--touch", HITS) == faults["hit"]
    assert selected(labels, "--max-depth", 0.002) == every - faults["hit"]
    assert selected(labels, "--max-depth", 0.002, "--no-pair", HITS) == every
    assert selected(labels, "--event", "place:cubeA,cubeB") == every - faults["drop"]
    sound = ["--never", HITS, "--no-event", "slip", "--no-event", "drop:*"]
    assert selected(labels, *sound) == faults["none"]


def test_the_csv_says_what_decided(data):
    options = ["--never", HITS, "--event", "grasp:cubeA", "--event", "place:cubeA,cubeB"]
    lines = {line["episode"][6:]: line for line in table_of("select", labels_of(data), *options)}
    assert set(lines) == EVERY
    (hit,), (drop,) = planted(data)["hit"], planted(data)["drop"]
    placed = str(events_of(labels_of(data))["demo_0"][2][0])
    decided = {name: (line["verdict"], line["row"], line["reason"]) for name, line in lines.items()}
    assert decided["demo_0"] == ("selected", placed, "event place:cubeA,cubeB")
    assert decided[drop] == ("rejected", "", "event place:cubeA,cubeB")

    with h5py.File(data) as file:
        shoulder, elbow = file[f"data/{hit}/states"][:, 2:4].T
    tips = 0.14 - 0.3 * np.sin(shoulder) - 0.28 * np.sin(shoulder + elbow) - 0.16
    assert decided[hit] == ("rejected", str(np.argmax(tips < 0.001)), f"never {HITS}")
    assert float(lines[hit]["depth"]) == pytest.approx(0.003, abs=1e-6)
    assert lines[hit]["deepest_pair"].startswith("table-gripper0_")


@pytest.mark.parametrize("where, path", [("data", "pick.h5"), (".", "data/pick.h5"), ("out", None)])
def test_files_are_named_as_they_open_from_the_current_directory(data, tmp_path, where, path):
    (tmp_path / "out").mkdir()
    labels, path = labelled(data, tmp_path / "out" / "pick.cmg.h5"), path or str(data)

    def run(command, *options):
        return cmg(command, labels, *options, cwd=tmp_path / where).stdout

    (place,) = run("select", "--event", "drop").splitlines()
    assert place == f"{path}:/data/{planted(data)['drop'].pop()}"
    for command in ("events", "select"):
        lines = run(command, "--episodes", place, "--csv", "/dev/stdout").splitlines()
        assert {":".join(line.split(",")[:2]) for line in lines[1:]} == {place}
    assert f"\n{place}, " in run("events", "--episodes", place)
    assert json.loads(run("events", "--json"))["episodes"][0]["file"] == path
    assert json.loads(run("analyze", "--episodes", place, "--json"))["episodes"] == 1
    assert place.split(":")[1] in run("show", "--episode", place, "--row", 0)


def test_contacts_are_judged_without_touches_too(data, tmp_path):
    labels = labelled(data, tmp_path / "bare.cmg.h5", "--no-touches")
    assert selected(labels, "--touch", HITS) == planted(data)["hit"]


@pytest.mark.parametrize("option, value, words", [
    ("--never", "griper*,table", "matches no body"),
    ("--never", "table,robot0_base", "no pair that was labelled"),
    ("--touch", "table", "--touch table: the pair table has no comma"),
    ("--no-event", "fall:cubeA", "give grasp"),
    ("--no-event", "drop:table", "matches no object"),
    ("--write-mask", "a/b", "plain name"),
    ("--csv", "pick.h5", "input"),
])
def test_mistakes_are_refused(data, option, value, words):
    assert words in refusal("select", "pick.cmg.h5", option, value, "--force", cwd=data.parent)


def mask_of(path, name):
    """robomimic decodes each element of the array, and looks it up under data."""
    with h5py.File(path) as file:
        assert file["mask"][name].dtype.kind == "S"
        return {item.decode() for item in file["mask"][name][:]}


def assert_up_to_date(data):
    assert "up to date" in cmg(data).stderr
    assert "not recomputed" not in cmg("verify", labels_of(data)).stdout


def test_a_mask_is_written_and_replaced_only_by_force(data):
    cmg("select", labels_of(data), "--never", HITS, "--write-mask", "clean")
    cmg("select", labels_of(data), "--max-depth", 0, "--write-mask", "empty")
    assert mask_of(data, "clean") == EVERY - planted(data)["hit"] and not mask_of(data, "empty")
    assert_up_to_date(data)
    before = data.read_bytes()
    assert "--force" in refusal("select", labels_of(data), "--write-mask", "clean")
    assert data.read_bytes() == before
    cmg("select", labels_of(data), "--touch", HITS, "--write-mask", "clean", "--force")
    assert mask_of(data, "clean") == planted(data)["hit"]
    hits = labelled(data, data.parent / "hits.cmg.h5", "--episodes", "mask/clean")
    assert selected(hits) == planted(data)["hit"]
    with h5py.File(data) as file:
        assert set(file) == {"data", "mask"} and set(file.attrs) == {"generator"}


def test_each_shard_gets_its_own_mask_or_none_does(tmp_path):
    cmg("demo", tmp_path / "shards", "--task", "pick", "--rows", 800, "--shards", 2)
    first, second = sorted((tmp_path / "shards").iterdir())
    with h5py.File(second, "r+") as file:
        file["mask/mine"] = np.array(["demo_3"], "S")
    labels = labelled(tmp_path / "shards", tmp_path / "shards.cmg.h5")
    before = first.read_bytes()
    assert "already has /mask/mine" in refusal("select", labels, "--write-mask", "mine")
    assert first.read_bytes() == before
    cmg("select", labels, "--episodes", "demo_[12]", "--write-mask", "some")
    assert [mask_of(first, "some"), mask_of(second, "some")] == [{"demo_1"}, {"demo_2"}]
    assert mask_of(second, "mine") == {"demo_3"}


def test_signals_rise_at_the_first_event(data):
    with h5py.File(data, "r+") as file:
        file[f"data/demo_0/{SIGNALS}/theirs"] = [0, 1]
    assert "has changed since" in refusal("events", labels_of(data), "--write-signals")
    cmg(data, "--force", "--in-place")
    cmg("events", labels_of(data), "--write-signals")
    with h5py.File(data) as file:
        assert file[f"data/demo_0/{SIGNALS}/theirs"][:].tolist() == [0, 1]
        for name, events in events_of(labels_of(data)).items():
            signals, rows = file["data"][name][SIGNALS], len(file["data"][name]["actions"])
            for kind in ("grasp", "place"):
                first = next(row for row, event, _, _ in events if event == kind)
                signal = signals[f"{kind}_cubeA"][:]
                assert signal.tolist() == [0] * first + [1] * (rows - first)
                # MimicGen finds a subtask's end by this subtraction.
                assert (signal[1:] - signal[:-1]).nonzero()[0].tolist() == [first - 1]
                assert signals[f"{kind}_cubeB"][:].tolist() == [0] * rows
    assert_up_to_date(data)
    assert "held these labels already" in cmg(data, "--in-place").stderr
    assert "--force" in refusal("events", labels_of(data), "--write-signals")
    cmg("events", labels_of(data), "--write-signals", "--force", "--object", "cubeA")


def test_inputs_that_cannot_take_them_are_refused(data, tmp_path):
    with h5py.File(data) as file, h5py.File(tmp_path / "root.h5", "w") as other:
        file.copy("data/demo_0", other, "traj_0")
        (tmp_path / "model.xml").write_text(file["data/demo_0"].attrs["model_file"])
        np.savez(tmp_path / "rows.npz", states=file["data/demo_0/states"][()])
    scene = ["--scene", tmp_path / "model.xml"]
    labels = labelled(tmp_path / "root.h5", tmp_path / "root.cmg.h5", *scene)
    assert "within /data" in refusal("select", labels, "--write-mask", "all")
    labels = labelled(tmp_path / "rows.npz", tmp_path / "rows.cmg.h5", *scene)
    assert "only into HDF5" in refusal("events", labels, "--write-signals")
    assert "only into HDF5" in refusal(tmp_path / "rows.npz", *scene, "--in-place")


@pytest.mark.parametrize("command", [["events", "--write-signals"], ["select", "--write-mask=m"]])
def test_a_kill_leaves_the_old_file_or_the_new(data, tmp_path, command):
    def contents():
        found = {}
        with h5py.File(data) as file:
            file.visititems(lambda name, item: found.update(
                {name: isinstance(item, h5py.Dataset) and item[()].tobytes()}))
        return found

    def run(action=None, **settings):
        data.write_bytes(old)
        os.utime(data, ns=(stamp, stamp))
        environment = fault(data.parent, action, **settings)
        return cmg(command[0], labels_of(data), command[1], env=environment, status=None)

    stamp, old = data.stat().st_mtime_ns, data.read_bytes()
    assert run(log=tmp_path / "calls").returncode == 0
    new, outcomes = contents(), set()
    for point in turning_points((tmp_path / "calls").read_text().splitlines()):
        assert run("KILL", **point).returncode == -9
        outcomes.add("old" if data.read_bytes() == old else "new" if contents() == new else point)
    assert outcomes == {"old", "new"}
    assert_up_to_date(data)
