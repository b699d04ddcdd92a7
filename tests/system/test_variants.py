"""CMG_VARIANT, the program built against other libraries, beside the usual build."""

import os
import subprocess

import h5py
import numpy as np

from harness import assert_same_labels, cmg, environment, label, read_labels, write_h5

VARIANT = os.environ["CMG_VARIANT"]


def run(*words):
    return subprocess.run(words, env=environment(), capture_output=True, text=True, timeout=120)


def test_every_build_gives_the_same_labels(tmp_path):
    demo = tmp_path / "demo.h5"
    cmg("demo", demo, "--rows", 50_000)
    expected = label(demo, "--contacts")
    for launcher in ([], ["mpirun", "--oversubscribe", "-np", "2"]):
        output = tmp_path / f"{len(launcher)}.cmg.h5"
        result = run(*launcher, VARIANT, demo, "-o", output, "--contacts", "--in-place")
        assert result.returncode == 0, result.stderr
        assert_same_labels(read_labels(output), expected)
    with h5py.File(demo) as file:
        assert (file["cmg/formation_band"][()] == expected["formation_band"]).all()


def test_parallel_hdf5_is_what_it_links():
    assert "libhdf5_openmpi" in run("ldd", VARIANT).stdout


def test_debian_mujoco_gives_the_same_gaps(tmp_path):
    assert "MuJoCo 2." in run(VARIANT, "--version").stdout
    demo, output = tmp_path / "pick.h5", tmp_path / "variant.cmg.h5"
    cmg("demo", demo, "--task", "pick", "--rows", 2000)
    assert run(VARIANT, demo, "-o", output).returncode == 0
    np.testing.assert_allclose(read_labels(output)["gap"], label(demo)["gap"], rtol=0, atol=1e-6)


def test_without_mujoco_a_model_is_refused(tmp_path):
    assert "mujoco" not in run("ldd", VARIANT).stdout
    model = tmp_path / "model.xml"
    model.write_text("<mujoco><worldbody/></mujoco>")
    result = run(VARIANT, write_h5(tmp_path / "a.h5", {"qpos": [[0.0]]}), "--scene", model)
    assert result.returncode == 2 and "libmujoco-dev" in result.stderr
