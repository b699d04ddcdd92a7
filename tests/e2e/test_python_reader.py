"""cmg_labels.Labels, against the datasets as h5py gives them and against the commands."""

import csv
import json
import multiprocessing
import operator
import pickle
import shutil

import h5py
import numpy as np
import pytest

from event_files import table_of
from harness import ROOT, cmg, read_labels, write_h5
from mjcf_files import free, hovering, model, mujoco_major, write_recording
from python_package import Labels, Mode, same_bits
from scenarios import box, flickering_boxes, floor, hopping_ball, labelled, upright

DATA = ROOT / "tests" / "data"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    source = tmp_path_factory.mktemp("reader") / "boxes.h5"
    return labelled(flickering_boxes(source, [50, 0, 2000], seed=2), "--contacts")


def test_gaps_bands_and_contacts_by_name(path):
    raw = read_labels(path)
    template = raw["template"].tolist().index("floor:boundary-B:zn")
    pair = raw["pair"].tolist().index("A-B")
    columns = raw["template_pair"] == pair
    with Labels(path) as labels:
        episode = labels.episode("run_2")
        assert len(episode) == 2000 and np.isnan(episode.gap("A-B")).any()
        np.testing.assert_array_equal(episode.gap(), raw["gap"][50:])
        np.testing.assert_array_equal(episode.gap("floor:boundary-B:zn"), raw["gap"][50:, template])
        np.testing.assert_array_equal(episode.gap("A-B"), raw["gap"][50:, columns].min(axis=1))
        np.testing.assert_array_equal(episode.band("A-B"), raw["band"][50:, columns].any(axis=1))
        np.testing.assert_array_equal(episode.time(), raw["time"][50:])
        names = [*raw["contact_name"], None]
        assert episode.contact("A-B") == [names[i] for i in raw["contact"][50:, pair]]
    with pytest.raises(ValueError, match="is closed"):
        episode.gap()


def test_segments_and_formations_agree_with_analyze(path):
    table = cmg("analyze", path, "--segments", "/dev/stdout").stdout.splitlines()
    with Labels(path) as labels:
        assert [
            (each.name, *map(str, segment)) for each in labels for segment in each.segments()
        ] == [tuple(row[1:5]) for row in csv.reader(table[1:])]
        episode = labels.episode(-1)
        start, _, formation = episode.segments()[3]
        members = labels.members(formation)
        assert members == np.array(labels.templates)[episode.band()[start]].tolist()
        assert labels.formation_id(reversed(members)) == formation
        assert (episode.in_formation(members) == (episode.formation() == formation)).all()
        with pytest.raises(IndexError, match="invalid row"):
            labels.members(-1)
        with pytest.raises(KeyError, match="no row has"):
            labels.formation_id(labels.templates)


def test_episodes_by_name_among_shards(tmp_path):
    first = hopping_ball(tmp_path / "a.h5", {"data/demo_0": [1], "data/demo_1": [1, 1]})
    second = hopping_ball(tmp_path / "b.h5", {"data/demo_0": [0, 0, 0]})
    cmg(first, second, "-o", tmp_path / "both.cmg.h5", "--no-gap")
    with Labels(tmp_path / "both.cmg.h5") as labels:
        for key in (1, np.int64(1), "demo_1", "/data/demo_1", "a.h5:/data/demo_1",
                    f"{first}:/data/demo_1"):
            assert len(labels.episode(key)) == 2
        episode = labels.episode("b.h5:demo_0")
        assert episode.band("ball-floor").tolist() == [True] * 3
        for mistake, advice in [
            (lambda: labels.episode("demo_0"), "a.h5:/data/demo_0"),
            (lambda: labels.episode("demo1"), "nearest is 'demo_1'"),
            (lambda: episode.band("ball-flor"), "nearest is 'ball-floor'"),
            (lambda: episode.gap(), "--no-gap"),
            (lambda: episode.contact("ball-floor"), "--contacts"),
        ]:
            with pytest.raises(KeyError, match=advice):
                mistake()


def test_other_files_are_refused(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1]})
    with pytest.raises(ValueError, match="not a label file"):
        Labels(source)
    path = labelled(source)
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 3
    with pytest.raises(ValueError, match="format version 3"):
        Labels(path)


def test_a_part_says_where_its_first_episode_starts(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [1] * 7 + [0], "b": [0, 1]})
    cmg(source, "--part", "1/2", "-o", tmp_path / "part.h5")
    with pytest.warns(UserWarning, match="row 5"), Labels(tmp_path / "part.h5") as labels:
        assert [(episode.first_row, len(episode)) for episode in labels] == [(5, 3), (0, 2)]


def test_an_unfinished_file_is_refused(path, tmp_path):
    for name in ("out.h5.partial", "renamed.h5", "renamed_late.h5"):
        (tmp_path / name).write_bytes(path.read_bytes())
    with h5py.File(tmp_path / "renamed.h5", "r+") as file:
        del file["formation_band"]
    with h5py.File(tmp_path / "renamed_late.h5", "r+") as file:
        file["internal/seal"][1] = 0
    for unfinished in tmp_path.iterdir():
        with pytest.raises(ValueError, match=" is unfinished"):
            Labels(unfinished)


def test_pairs_either_way_round_and_by_globs(path):
    raw = read_labels(path)
    on_floor = [name.startswith("floor:") for name in raw["template"]]
    with Labels(path) as labels:
        episode = labels.episode("run_2")
        for name in ("B-A", "B,A", ("B", "A"), "[B-B]-A*"):
            same_bits(episode.gap(name), episode.gap("A-B"))
        same_bits(episode.band("B:zn-floor:boundary"), episode.band("floor:boundary-B:zn"))
        assert episode.contact("B-A") == episode.contact("A-B")
        same_bits(episode.touching("floor"), raw["band"][50:, on_floor].any(axis=1))
        same_bits(episode.touching("[AC]", "f*"), episode.band("floor-A") | episode.band("C-floor"))
        under = [name.endswith(":zn") and name[0] == "f" for name in raw["template"]]
        assert labels.columns("*:zn-floor:*") == np.flatnonzero(under).tolist()
        same_bits(episode.gap("*:zn-floor:*"), raw["gap"][50:, under].min(axis=1))
        for mistake, advice in [
            (lambda: episode.band("B-flor"), "nearest is 'B-floor'"),
            (lambda: episode.touching("A", "flor"), "no body 'flor'; the nearest is 'floor'"),
            (lambda: episode.touching("A", "A"), "no pair 'A-A'"),
            (lambda: episode.contact("floor-*"), "3 pairs match"),
            (lambda: episode.touches(), "--touches"),
            (lambda: episode.events(), "--touches"),
        ]:
            with pytest.raises(KeyError, match=advice):
                mistake()


def test_names_with_dashes_and_brackets(tmp_path):
    scene = {"bodies": [box("peg-0[1]", 0.05), floor("table-top")]}
    source = write_h5(tmp_path / "a.h5", {"pose": upright([[[0, 0, 0.05]], [[0, 0, 1]]])}, scene)
    with Labels(labelled(source)) as labels:
        for name in ("peg-0[1]-table-top", "table-top-peg-0[1]", "table*-peg*"):
            assert labels.episode(0).band(name).tolist() == [True, False]


@pytest.fixture(scope="module")
def storages(tmp_path_factory):
    """The same rows as dense and as sparse labels, and both of those written back."""
    folder = tmp_path_factory.mktemp("storages")
    source = flickering_boxes(folder / "boxes.h5", [50, 0, 700], seed=3)
    paths = {}
    for storage in ("dense", "sparse"):
        paths[storage], copy = folder / f"{storage}.cmg.h5", folder / f"{storage}-back.h5"
        paths[f"{storage} written back"] = shutil.copy(source, copy)
        cmg(copy, "-o", paths[storage], f"--{storage}", "--contacts", "--touches", "--max-gap",
            0.005, "--in-place")
    return paths


@pytest.mark.parametrize("kind", ["dense", "sparse", "dense written back", "sparse written back"])
@pytest.mark.parametrize("rows", [slice(None), slice(100, 333), slice(-5, None), slice(9, 3)])
def test_each_storage_and_any_slice_gives_the_dense_rows(storages, kind, rows):
    raw = read_labels(storages["dense"])
    with Labels(storages[kind]) as labels:
        assert [len(each) for each in labels if len(each)] == [50, 700]
        episode = labels.episode("run_2")[rows]
        assert episode.first_row == rows.indices(700)[0] and labels.storage == kind.split()[0]
        for name in ("status", "time"):
            same_bits(getattr(episode, name)(), raw[name][50:][rows])
        for pair, name in enumerate(raw["pair"]):
            columns = raw["template_pair"] == pair
            same_bits(episode.gap(name), raw["gap"][50:][rows][:, columns].min(axis=1))
            same_bits(episode.band(name), raw["band"][50:][rows][:, columns].any(axis=1))
            assert [name is not None for name in episode.contact(name)] == (
                raw["contact"][50:][rows][:, pair] >= 0).tolist()
        band = episode.band()
        for column, name in enumerate(labels.templates):
            same_bits(band[:, column], episode.band(name))
            same_bits(band[:, column], raw["band"][50:][rows][:, dense_column(raw, name)])
        for start, _, formation in episode.segments()[:5]:
            members = labels.members(formation)
            assert members == np.array(labels.templates)[band[start]].tolist()
            assert labels.formation_id(members) == formation
        counts = np.diff(raw["touch_offset"])[50:][rows]
        same_bits(np.bincount(episode.touches()["row"], minlength=len(episode)), counts)
        frame = episode.to_dataframe()
        assert len(frame) == len(episode)
        for name in labels.pairs:
            same_bits(frame.get(name, np.zeros(len(frame), bool)), episode.band(name))


def dense_column(raw, template):
    names = raw["template"].tolist()
    return names.index(template if template in names else "-".join(template.split("-")[::-1]))


def test_what_sparse_labels_leave_out(tmp_path):
    positions = [[[0, 0, 0.05], [1, 0, 0.05], [2, 0, 5]]] * 2
    scene = {"bodies": [floor(), *(box(name, 0.05) for name in "ABC")]}
    source = write_h5(tmp_path / "a.h5", {"pose": upright(positions)}, scene)
    with Labels(labelled(source, "--sparse", "--contacts")) as labels:
        episode = labels.episode(0)
        assert episode.touching("A", "B").tolist() == [False] * 2
        assert episode.gap("A-B") == pytest.approx([0.005] * 2)
        assert episode.contact("A-B") == [None] * 2
        assert episode.contact("floor-A") == ["A:zn-floor:face"] * 2
        with pytest.warns(UserWarning, match="'C' matches no body that comes near"):
            assert not episode.touching("C").any()
        with pytest.raises(KeyError, match="--dense"):
            episode.gap("A:zn-floor:boundary")


def test_a_slice_reads_only_its_rows(storages, monkeypatch):
    with Labels(storages["sparse"]) as labels:
        episode = labels.episode("run_2")
        questions = [lambda e: e.gap("A-B"), lambda e: e.touching("A"), lambda e: e.touches()]
        for ask in questions:
            ask(episode[:1])  # reads the tables
        sizes, read = [], h5py.Dataset.__getitem__

        def counted(*arguments):
            sizes.append(len(values := read(*arguments)))
            return values

        monkeypatch.setattr(h5py.Dataset, "__getitem__", counted)
        for ask in questions:
            ask(episode[300:302])
        assert sizes and max(sizes) <= 12
        with pytest.raises(TypeError, match="consecutive rows"):
            episode[::2]


@pytest.mark.parametrize("name", ["whole.cmg.h5", "written-back.h5"])
@pytest.mark.parametrize("version", [1, 2])
def test_stored_files_of_each_format(version, name):
    heights = np.array([0.1, 0.0005, 0, -0.002, -0.02, 0.004, 0.05, 0, np.nan, 0.2])
    with Labels(DATA / f"format-{version}" / name) as labels:
        assert [each.name for each in labels] == ["/data/demo_0", "/data/demo_1"]
        gap = np.concatenate([each.gap("floor:boundary-cube:zn") for each in labels])
        np.testing.assert_allclose(gap, np.minimum(heights, labels.tables.max_gap), atol=1e-6)
        assert labels.episode("demo_0")[1:4].touching("cube", "floor").all()
        assert labels.episode("demo_0").contact("cube-floor")[2] == "cube:zn-floor:face"


def test_a_recording_that_two_runs_wrote_into(tmp_path):
    source = hopping_ball(tmp_path / "a.h5", {"data/demo_10": [0, 0.01], "data/demo_9": [0.01, 1]})
    for name, on in (("demo_10", 0.001), ("demo_9", 0.02)):
        cmg(source, "--in-place", "--force", "--episodes", f"*{name}", "--epsilon-on", on)
    with Labels(source) as labels:
        assert [(each.name, each.tables.epsilon_on) for each in labels] == [
            ("/data/demo_9", 0.02), ("/data/demo_10", 0.001)]
        assert [each.touching("ball").tolist() for each in labels] == [[True, False]] * 2
        with pytest.raises(ValueError, match="2 runs wrote"):
            labels.templates


def test_recordings_whose_root_is_the_episode_or_whose_tables_hold_no_text(tmp_path):
    poses, scene = upright([[[0, 0, 0.05]], [[0, 0, 1]]]), {"bodies": [box("A", 0.05), floor()]}
    flat = write_h5(tmp_path / "flat.h5", {"pose": poses}, scene)
    isaac = write_h5(tmp_path / "isaac.h5",
                     {"data/demo_0/states/rigid_object/A/root_pose": poses[:, 0]})
    with h5py.File(isaac, "r+") as file:
        file["data"].attrs["env_args"] = json.dumps({"env_name": "Mine", "type": 2})
    scene["bodies"][0]["source"] = {"dataset": "states/rigid_object/A/root_pose"}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    cmg(flat, "--in-place", "--touches", "--contacts")
    cmg(isaac, "--in-place", "--touches", "--contacts", "--scene", tmp_path / "scene.json")
    with h5py.File(isaac, "r+") as file:
        tables = file["data/demo_0/cmg/tables"]
        for name in [name for name, table in tables.items() if table.dtype == object]:
            tables.attrs[name] = tables.pop(name)[()]
        assert "template" in tables.attrs and "template" not in tables
    for source in (flat, isaac):
        with Labels(source) as labels:
            (episode,) = labels
            assert episode.contact("floor-A") == ["A:zn-floor:face", None]
            assert episode.band("floor:boundary-A:zn").tolist() == [True, False]
            assert episode.touches()[["row", "body_a", "body_b"]].tolist() == [(0, "A", "floor")]


def test_what_was_skipped_is_a_warning(tmp_path):
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")
    text = model(free("cube", '<geom size=".1"/><geom name="lost" type="mesh" mesh="m"/>'),
                 before='<asset><mesh name="m" file="absent.stl"/></asset>')
    source = write_recording(tmp_path / "a.h5", [(text, hovering(0.1), 6)])
    for path in (labelled(source, "--skip-missing", "--in-place"), source):
        with pytest.warns(UserWarning, match="skipped:\n  cube:lost"), Labels(path) as labels:
            assert len(labels.skipped) == 1


@pytest.fixture(scope="module")
def pick(tmp_path_factory):
    """The pick demo, with its labels and signals written back; then its label file."""
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")
    source = tmp_path_factory.mktemp("pick") / "pick.h5"
    cmg("demo", source, "--task", "pick", "--rows", 3000)
    labels = labelled(source, "--in-place")
    cmg("events", labels, "--write-signals")
    return source, labels


@pytest.mark.parametrize("written_back", [False, True])
def test_events_states_and_signals_are_the_commands(pick, written_back):
    told = json.loads(cmg("events", pick[1], "--json").stdout)["episodes"]
    with Labels(pick[not written_back]) as labels, h5py.File(pick[0]) as recording:
        assert len(labels) == len(told) > 4
        for episode, story in zip(labels, told):
            events = episode.to_dataframe("events").to_dict("records")
            assert events == [{**each, "time": pytest.approx(each["time"], abs=1e-12)}
                              for each in story["events"]]
            frame = episode.to_dataframe()
            for state in story["states"]:
                name, rows = state["object"], slice(state["start"], state["stop"])
                assert set(episode.held(name)[rows]) == {state["hand"] is not None}
                assert set(episode[rows].support(name)) == {state["support"]}
                assert set(frame[f"held_{name}"][rows]) == {state["hand"] is not None}
            stored = recording[f"{episode.name}/datagen_info/subtask_term_signals"]
            assert {name: values.tolist() for name, values in episode[7:].signals().items()} == {
                name: values[7:].tolist() for name, values in stored.items()}
        episode = labels.episode(0)
        row, _, event, *_ = episode.events()[0].tolist()
        assert event == "grasp" and episode[row - 2:row + 1].events()["row"].tolist() == [2]
        assert episode[row - 2:row + 1].held("cube*").tolist() == [False, False, True]
        assert episode.touching("gripper*", "cube*")[row]
        with pytest.raises(KeyError, match="2 objects match"):
            episode.support("cube*")
        with pytest.raises(KeyError, match="no object 'cubeAA'; the nearest is 'cubeA'"):
            episode.held("cubeAA")


def test_the_options_of_events(pick, storages):
    lines = table_of("events", pick[1], "--hand", "claw=gripper*", "--object", "cubeA",
                     "--min-rows", 9)
    with Labels(pick[1], hands={"claw": "gripper*"}, objects="cubeA", min_rows=9) as labels:
        found = [event for each in labels for event in each.events()[["row", "other"]].tolist()]
        assert found == [(int(line["row"]), line["other"]) for line in lines] and found
        assert list(labels.episode(0).signals()) == ["grasp_cubeA", "place_cubeA"]
    with Labels(storages["dense"]) as labels, pytest.raises(ValueError, match="hands="):
        labels.episode(0).events()
    with Labels(pick[1], objects="mug") as labels, pytest.raises(ValueError, match="mug matches"):
        labels.episode(0).events()


def test_touches_are_the_stored_ones(pick):
    raw = read_labels(pick[1])
    with Labels(pick[1]) as labels:
        episode = labels.episode(1)[5:]
        touches, frame = episode.touches(), episode.to_dataframe("touches")
    first, last = raw["touch_offset"][[episode.rows.start, episode.rows.stop]]
    for name in ("pair", "gap", "point", "normal", "slip", "mode"):
        same_bits(touches[name], raw[f"touch_{name}"][first:last])
    assert touches["shape_b"].tolist() == raw["shape"][raw["touch_shape"][first:last, 1]].tolist()
    assert (touches["body_a"] + "-" + touches["body_b"] == raw["pair"][touches["pair"]]).all()
    assert Mode.STICKING in touches["mode"]
    same_bits(frame["normal_z"], touches["normal"][:, 2])


def test_a_part_has_no_events(pick, tmp_path):
    cmg(pick[0], "--part", "0/2", "-o", tmp_path / "part.h5")
    with Labels(tmp_path / "part.h5") as labels, pytest.raises(ValueError, match="merge"):
        labels.episode(0).held("cubeA")


def test_damaged_lists_are_refused(pick, tmp_path):
    path = shutil.copy(pick[1], tmp_path)
    with h5py.File(path, "r+") as file:
        file["touch_offset"][file["episode_offset"][1]] = 1 << 40
    with Labels(path) as labels:
        for episode in labels.episodes[:2]:
            with pytest.raises(ValueError, match="touch_.* is damaged"):
                episode.events()


def answers(labels, index):
    episode = labels.episode(index)
    return episode.held("cubeA").tolist(), episode[3:40].gap("cubeA-table").tolist()


def test_two_spawned_workers_read_one_labels(pick, monkeypatch, tmp_path):
    monkeypatch.chdir(pick[1].parent)
    with Labels(pick[1].name) as labels:
        expected = [answers(labels, index) for index in range(len(labels))]
        monkeypatch.chdir(tmp_path)
        with multiprocessing.get_context("spawn").Pool(2) as pool:
            assert pool.starmap(answers, [(labels, i) for i in range(len(labels))], 1) == expected
            held = pool.map(operator.methodcaller("held", "cubeA"), [each[4:] for each in labels])
        assert [each.tolist() for each in held] == [each[0][4:] for each in expected]


def test_forked_workers_open_the_file_for_themselves(pick):
    with Labels(pick[0]) as labels:
        expected, handle = answers(labels, 0), labels.file

        def work():
            assert all(answers(labels, 0) == expected for _ in range(50))
            assert labels.file is not handle
            labels.close()

        workers = [multiprocessing.get_context("fork").Process(target=work) for _ in range(2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
        assert [worker.exitcode for worker in workers] == [0, 0]
        assert answers(labels, 0) == expected and labels.file is handle


def test_a_worker_refuses_a_file_that_was_replaced(tmp_path):
    source = hopping_ball(tmp_path / "ball.h5", {"a": [0, 1]})
    with Labels(labelled(source)) as labels:
        sent = pickle.dumps(labels)
    labelled(source, "--epsilon-on", 2)
    with pytest.raises(ValueError, match="has changed since it was opened"):
        pickle.loads(sent).episode(0).band()
