"""Public MuJoCo recordings, as they lie, against distances that another library computed."""

import h5py
import numpy as np
import pytest
from harness import RECORDINGS, cmg, needs_recordings, read_labels, refusal
from lists import pair_bands, pair_gaps

pytestmark = needs_recordings
FOLDER = RECORDINGS / "mujoco"

# The input, its options, the groups of expected.h5 that its rows make up, and its storage.
RUNS = [
    ("baxter-peg/demo.hdf5", [], ["baxter-peg"], "dense"),
    ("wipe/demo.hdf5", ["--mesh-dir", "assets-1.0"], ["wipe"], "dense"),
    ("myohand/rows.h5", ["--scene", "myohand/hold.xml"], ["myohand"], "dense"),
    ("libero/bowl.hdf5", ["--mesh-dir", "assets-1.4"], ["libero-bowl"], "dense"),
    ("libero/other-objects.hdf5", ["--mesh-dir", "assets-1.4"], ["libero-other-objects"], "dense"),
    ("libero", ["--mesh-dir", "assets-1.4"], ["libero-bowl", "libero-other-objects"], "sparse"),
    ("libero-raw", ["--mesh-dir", "assets-1.4"], ["libero-raw"], "dense"),
    ("robocasa/extras", ["--mesh-dir", "assets-1.5"], ["robocasa-demo_1"], "sparse"),
    (
        "robocasa/kitchens.hdf5",
        ["--mesh-dir", "assets-1.5"],
        ["robocasa-demo_1", "robocasa-demo_2"],
        "sparse",
    ),
    (
        "published-kitchen/rows.h5",
        ["--scene", "published-kitchen/kitchen.xml"],
        ["published-kitchen"],
        "sparse",
    ),
    ("adroit-door/door.hdf5", ["--scene", "adroit-door/DAPG_door.xml"], ["adroit-door"], "dense"),
    ("height-field/rows.h5", ["--scene", "height-field/model.xml"], ["height-field"], "dense"),
]


def compare(labels, expected, rows, limit):
    names = {f"{a}-{b}": frozenset((a, b)) for a in labels["body"] for b in labels["body"]}
    gaps, bands = pair_gaps(labels), pair_bands(labels)
    far = np.full(len(labels["status"]), np.inf)
    for name, distance, contact in zip(
        expected["pair"].asstr(), expected["distance"][()].T, expected["mujoco_contact"][()].T
    ):
        gap = gaps.pop(names.get(name), far)[rows]
        np.testing.assert_allclose(
            np.minimum(gap, limit), np.minimum(distance, limit), rtol=0, atol=1e-5, err_msg=name
        )
        assert not contact.any() or bands[names[name]][rows][contact].all(), name
    for bodies, gap in gaps.items():
        assert gap[rows].min() >= limit - 1e-5, bodies


@pytest.mark.parametrize("source, options, groups, storage", RUNS, ids=[run[0] for run in RUNS])
def test_gaps_and_contacts_are_the_expected_ones(tmp_path, source, options, groups, storage):
    output = tmp_path / "out.cmg.h5"
    result = cmg(source, *options, "-o", output, ranks=2, cwd=FOLDER)
    assert "warning" not in result.stderr
    labels = read_labels(output)
    with h5py.File(output) as file, h5py.File(FOLDER / "expected.h5") as expected:
        assert file.attrs["storage"] == storage
        first = 0
        for group in groups:
            count = len(expected[group]["distance"])
            limit = min(file.attrs["max_gap"], 0.05)
            compare(labels, expected[group], slice(first, first + count), limit)
            first += count
    assert first == len(labels["status"])
    assert len(labels["episode_name"]) == (2 if source.startswith("adroit") else len(groups))
    assert "identical" in cmg("verify", output).stdout
    assert " qw " in cmg("show", output, "--row", first - 1).stdout
    cmg("report", output, "-o", tmp_path / "report.html")
    assert (tmp_path / "report.html").stat().st_size <= 5e6


def test_meshes_that_are_not_found_refuse_the_run(tmp_path):
    message = refusal(FOLDER / "wipe/demo.hdf5", "-o", tmp_path / "out.h5", "--quiet")
    assert "--mesh-dir" in message and "--skip-missing" in message
    assert not list(tmp_path.iterdir())


def test_tasks_that_differ_cannot_be_dense(tmp_path):
    options = ["--mesh-dir", "assets-1.4", "--dense", "-o", tmp_path / "out.h5"]
    message = refusal("libero", *options, cwd=FOLDER)
    assert "same templates in every episode" in message and "other-objects.hdf5" in message
