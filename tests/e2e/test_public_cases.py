"""Small inputs that each stand for a kind of fault or of motion; they lie beside the recordings."""

import re

import h5py
import numpy as np
import pytest
from faults import fault
from harness import RECORDINGS, cmg, read_labels, refusal
from lists import pair_bands, pair_gaps

CASES = RECORDINGS.parent / "cases"
FAULTS = CASES / "faults"
pytestmark = pytest.mark.skipif(not CASES.is_dir(), reason="the cases are absent")


@pytest.fixture
def label(tmp_path):
    def run(source, *options):
        cmg(source, "-o", tmp_path / "out.cmg.h5", "--force", *options)
        return read_labels(tmp_path / "out.cmg.h5")

    return run


def least_gap(labels):
    return np.min(list(pair_gaps(labels).values()), axis=0)


def test_a_sunk_plate_touches_with_its_bottom(label):
    labels = label(FAULTS / "sunk-plate.h5", "--contacts")
    assert any(":zn" in name for name in labels["template"][labels["band"][21]])
    assert ":zn" in labels["contact_name"][labels["contact"][21, 0]]


def test_an_ambiguous_batch(tmp_path, label):
    assert "--batch or --no-batch" in refusal(FAULTS / "batch.h5", "-o", tmp_path / "out.h5")
    assert np.diff(label(FAULTS / "batch.h5", "--batch")["episode_offset"]).tolist() == [100] * 8


def test_five_joints_are_not_the_step_scene(tmp_path):
    assert "holds no scene" in refusal(FAULTS / "five-joints.h5", "-o", tmp_path / "out.h5")


def test_rows_never_written_are_invalid(label):
    invalid = label(FAULTS / "stopped-early.h5")["status"] == 1
    with h5py.File(FAULTS / "stopped-early.h5") as file:
        arrays = []
        file.visititems(lambda _, item: arrays.append(item) if hasattr(item, "shape") else None)
        zero = ~arrays[0][()].reshape(len(invalid), -1).any(axis=1)
    assert zero.any() and invalid.tolist() == zero.tolist()


def test_round_hulls_that_are_apart(label):
    assert least_gap(label(FAULTS / "round-hulls-apart.h5")).min() > 0


def test_a_stop_among_slow_rows_keeps_them(tmp_path):
    """The stop comes at the first write of a block, however quick the machine is."""
    source, output = FAULTS / "round-hulls-concentric.h5", tmp_path / "out.h5"
    log = tmp_path.parent / f"{tmp_path.name}.log"
    stop = fault(tmp_path, "USR1", match="fdatasync *.partial", at=2, pace=8, log=log)
    stderr = cmg(source, "-o", output, "--threads", 1, env=stop, status=75).stderr
    assert re.search(r"[1-9][\d,]* of [\d,]+ rows are kept", stderr)
    with h5py.File(f"{output}.partial") as draft:
        assert np.diff(draft["internal/block_offset"]).max() <= 1024


def test_one_pair_of_many_free_bodies(label):
    assert label(FAULTS / "many-free-bodies.h5", "--pair", "world,b0")["pair"].size == 1


def test_newtons_present_names(tmp_path):
    cmg("broadphase", FAULTS / "newton-names.h5", "-o", tmp_path / "pairs.h5")
    assert read_labels(tmp_path / "pairs.h5")["candidate_pair"].size == 0


@pytest.mark.parametrize(
    "name", ["default_timeconst", "dm_control_no_act", "dm_control_one_act", "pid"]
)
def test_states_with_and_without_time_and_activations(label, name):
    folder = FAULTS / "states" / name
    labels = label(folder / "s.h5", "--scene", folder / "model.xml")
    with h5py.File(folder / "s.h5") as file:
        np.testing.assert_allclose(least_gap(labels), file["true_gap"], atol=1e-6)


@pytest.mark.parametrize(
    "source, rest",
    [
        ("isaac-converted/converted.hdf5", -2e-4),
        ("isaac-merged/merged.hdf5", -2e-4),
        ("libero/demo.hdf5", -1e-3),
    ],
)
def test_quaternions_are_read_rightly_or_asked_about(tmp_path, source, rest):
    source, output = FAULTS / "quaternions" / source, tmp_path / "out.h5"
    result = cmg(source, "--scene", source.parent / "scene.json", "-o", output, status=None)
    if result.returncode == 0:
        np.testing.assert_allclose(least_gap(read_labels(output)).min(), rest, atol=1e-5)
    else:
        assert result.returncode == 2 and "--quaternion" in result.stderr


MODELS = {
    "obj_two_objects": 0,
    "obj_flat_first_group": 0.1,
    "fit_box_aabb": 0.3,
    "default_euler_geom_zaxis": -0.04,
    "nested_static_root": 0,
    "frame": 0.04,
    "frame_visual_only": 0.02,
    "replicate": 0.02,
    "alignfree": 0.02,
    "mesh_maxhullvert_off": 0.1,
    "composite_cable": None,
}


@pytest.mark.parametrize("name", MODELS)
def test_models_give_the_gap_of_mujoco_3_or_are_refused(tmp_path, name):
    folder, output = FAULTS / "mjcf" / name, tmp_path / "out.h5"
    result = cmg(folder / "q.h5", "--scene", folder / "model.xml", "-o", output, status=None)
    if result.returncode != 0:
        assert "MuJoCo 2." in cmg("--version").stdout
        assert result.returncode == 2 and "MuJoCo 3" in result.stderr
        return
    gap = least_gap(read_labels(output)).min()
    assert np.isfinite(gap) if MODELS[name] is None else abs(gap - MODELS[name]) < 1e-5


@pytest.fixture
def motion(label):
    return lambda name: label(CASES / f"motion/{name}.h5", "--scene", CASES / f"motion/{name}.xml")


def rows_touching(labels, a, b):
    return pair_bands(labels)[frozenset((a, b))].sum()


def test_a_drawer_against_its_own_cabinet(motion):
    assert rows_touching(motion("drawer"), "cabinet", "drawer") == 160


def test_a_mocap_body_follows_its_datasets(motion):
    assert rows_touching(motion("mocap"), "pusher", "cube") == 164


@pytest.mark.parametrize("name, pair", [("egg", ("egg", "tray")), ("terrain", ("ball", "world"))])
def test_what_falls_is_stopped_by_its_ground(motion, name, pair):
    gap = pair_gaps(motion(name))[frozenset(pair)]
    assert gap[0] > 0.01 and gap.min() > -0.02 and (abs(gap) < 0.001).sum() > 10
