"""What the label file holds, and that other programs can read it."""

import shutil

import h5py
import numpy as np
import pytest
import xarray

from harness import assert_same_labels, cmg, label, read_labels, refusal, step_qpos, write_step


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    qpos = step_qpos(3000)
    qpos[5, 0] = np.inf
    qpos[6, 1] = 0.03
    write_step(folder / "a.h5", {"one/qpos": qpos[:1000], "two/qpos": qpos[1000:]})
    cmg(folder / "a.h5", "--contacts", "--candidates")
    return folder / "a.cmg.h5"


def test_datasets_have_the_documented_types(path):
    types = {name: str(values.dtype) for name, values in read_labels(path).items()}
    expected = {
        "float32": "gap",
        "bool": "band formation_band",
        "uint8": "status",
        "int32": "formation candidate_count template_pair pair_body episode_scene candidate_pair "
        "contact contact_pair shape_body",
        "int64": "formation_count episode_offset candidate_offset",
        "object": "template template_feature pair body episode_file episode_name scene_text shape "
        "contact_name contact_type",
    }
    assert types == {name: kind for kind, names in expected.items() for name in names.split()}


def test_band_and_formations_follow_from_the_gaps(path):
    labels = read_labels(path)
    gap = labels["gap"].astype(np.float64)
    assert np.array_equal(labels["band"], (gap >= -0.01) & (gap < 0.001))
    assert np.array_equal(labels["status"], np.isnan(gap).all(1) + 2 * (gap < -0.01).any(1))
    assert labels["status"][5:7].tolist() == [1, 2]
    valid = labels["status"] & 1 == 0
    bands, ids, counts = np.unique(
        labels["band"][valid], axis=0, return_inverse=True, return_counts=True
    )
    assert len(bands) > 10
    assert np.array_equal(labels["formation_band"], bands)
    assert np.array_equal(labels["formation_count"], counts)
    assert np.array_equal(labels["formation"][valid], ids.ravel())
    assert labels["formation"][5] == -1


def test_tables_name_what_the_tensors_index(path):
    labels = read_labels(path)
    bodies = labels["body"][labels["pair_body"]]
    assert [f"{a}-{b}" for a, b in bodies] == labels["pair"].tolist() == "M-B B-L B-S B-P".split()
    sides = zip(bodies[labels["template_pair"]], labels["template_feature"])
    assert [f"{a}:{x}-{b}:{y}" for (a, b), (x, y) in sides] == labels["template"].tolist()
    assert labels["episode_name"].tolist() == ["/one", "/two"]
    assert labels["candidate_count"].sum() == len(labels["candidate_pair"]) > 0

    contacts = list(zip(labels["contact_pair"], labels["contact_name"]))
    assert contacts == sorted(set(contacts))
    assert np.unique(labels["contact"]).tolist() == list(range(-1, len(contacts)))
    rows, pairs = np.nonzero(labels["contact"] >= 0)
    assert np.array_equal(labels["contact_pair"][labels["contact"][rows, pairs]], pairs)


def test_attributes(path):
    with h5py.File(path) as file:
        attributes = dict(file.attrs)
    assert attributes.pop("skipped").tolist() == []
    assert attributes.pop("version") == cmg("--version").stdout.split()[1]
    assert attributes.pop("command").endswith("a.h5 --contacts --candidates")
    assert attributes == {
        "format": "cmg-batch",
        "format_version": 2,
        "storage": "dense",
        "has_model": 0,
        "rate": 20,
        "slip": 0.005,
        "epsilon_on": 0.001,
        "epsilon_pen": 0.01,
        "max_gap": np.inf,
        "min_contact_length": 0.01,
    }


@pytest.mark.parametrize("engine", [None, "h5netcdf"])
def test_xarray_sees_named_dimensions(path, engine):
    with xarray.open_dataset(path, engine=engine) as labels:
        assert labels["gap"].dims == labels["band"].dims == ("row", "template")
        assert labels["contact"].dims == ("row", "pair")
        assert labels["episode_offset"].dims == ("episode_edge",)
        column = labels["gap"].sel(template="B:zn-L:boundary").values
    assert column.tobytes() == read_labels(path)["gap"][:, 11].tobytes()


def test_dimensions_without_coordinates_take_no_space(path):
    with h5py.File(path) as file:
        assert file["row"].shape == (3000,) and file["row"].id.get_storage_size() == 0


def test_no_gap_changes_nothing_else(path):
    expected = read_labels(path)
    del expected["gap"]
    source = path.parent / "a.h5"
    assert_same_labels(label(source, "--contacts", "--candidates", "--no-gap"), expected)


def test_a_newer_format_is_refused(path, tmp_path):
    copy = shutil.copy(path, tmp_path)
    with h5py.File(copy, "r+") as file:
        file.attrs["format_version"] = 3
    assert "format version 3" in refusal("analyze", copy)
