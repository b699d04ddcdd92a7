"""scripts/cmg_labels.py, against the datasets as h5py gives them."""

import csv
import importlib
import sys

import h5py
import numpy as np
import pytest

from harness import ROOT, cmg, read_labels
from scenarios import flickering_boxes, hopping_ball, labelled

sys.path.append(str(ROOT / "scripts"))
Labels = importlib.import_module("cmg_labels").Labels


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
        for key in (1, np.int64(1), "demo_1", "/data/demo_1", "a.h5:/data/demo_1"):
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
        file.attrs["format_version"] = 2
    with pytest.raises(ValueError, match="format version 2"):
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
