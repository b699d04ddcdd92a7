"""Hashes of labels that users rely on. A change to one needs a line in the changelog."""

import hashlib

import numpy as np

from harness import cmg, label, write_h5

TENSORS = "gap band status formation formation_band candidate_count candidate_pair contact".split()


def digest(labels):
    return hashlib.sha256(b"".join(labels[name].tobytes() for name in TENSORS)).hexdigest()[:16]


def test_the_demo(tmp_path):
    cmg("demo", tmp_path / "demo.h5", "--rows", 20000)
    assert digest(label(tmp_path / "demo.h5", "--contacts", "--candidates")) == "b8ee804eb7dfa6f4"


def test_the_step_scene_from_qpos(tmp_path):
    """The rows come from whole numbers, so that no version of NumPy changes them."""
    steps = np.arange(5000)[:, None] * [7919, 104729, 1299709, 15485863, 32452843] % 1009 / 1009
    qpos = [-0.12, 0.04, -0.8, -0.22, 0.02] + steps * [0.14, 0.06, 1.6, 0.12, 0.08]
    source = write_h5(tmp_path / "a.h5", {"qpos": qpos})
    labels = label(source, "--scene", "step", "--contacts", "--candidates")
    assert digest(labels) == "94e9d54feffbb5da"
