"""Known gaps, from the command line to the label file."""

import json
from pathlib import Path

import numpy as np
import pytest

from harness import label, write_h5, write_step

DATA = Path(__file__).resolve().parents[1] / "data"
FACES = ["xp", "xn", "yp", "yn", "zp", "zn"]
REPORTS = json.loads((DATA / "reported_distances.json").read_text())


def test_step_cases(tmp_path):
    cases = np.loadtxt(DATA / "step_gaps.txt", dtype=str)
    qpos, tolerance = cases[:, 1:6].astype(float), cases[:, 6:7].astype(float)
    band = [[digit == "1" for digit in digits] for digits in cases[:, 7]]
    gap = cases[:, 8:].astype(float)
    labels = label(write_step(tmp_path / "step.h5", {"qpos": qpos}))
    assert labels["template"].tolist() == [f"M:boundary-B:{face}" for face in FACES] + [
        f"B:{face}-{body}:boundary" for body in "LSP" for face in FACES
    ]
    assert (np.abs(labels["gap"] - gap) <= tolerance).all()
    assert labels["band"].tolist() == band
    assert labels["status"].tolist() == (2 * (gap < -0.01).any(axis=1)).tolist()


@pytest.mark.parametrize("features", [{}, {"features": "boundary"}], ids=["faces", "whole"])
def test_distances_that_other_libraries_got_wrong(tmp_path, features):
    bodies, pairs, poses = [], [], []
    for number, case in enumerate(REPORTS):
        pairs.append([f"a{number}", f"b{number}"])
        for side in "ab":
            bodies.append({"name": f"{side}{number}", "shape": case[side], **features})
            poses.append(case[f"pose_{side}"])
    scene = {"bodies": bodies, "pairs": pairs}
    labels = label(write_h5(tmp_path / "reports.h5", {"pose": np.array([poses])}, scene))
    for number, case in enumerate(REPORTS):
        least = labels["gap"][0, labels["template_pair"] == number].min()
        tolerance = 1e-5 if "cylinder" in (case["a"]["type"], case["b"]["type"]) else 2e-6
        assert abs(least - case["signed_distance"]) <= tolerance, case["report"]


def test_max_gap_clips_and_changes_nothing_else(tmp_path):
    random = np.random.default_rng(0)
    bodies = [{"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, -0.15, 1, 0, 0, 0]}]
    for _ in range(4):
        boxes = [
            {
                "type": "box",
                "half_extents": random.uniform(0.01, 0.04, 3).tolist(),
                "offset": [*random.uniform(-0.06, 0.06, 3).tolist(), 1, 0, 0, 0],
            }
            for _ in range(5)
        ]
        bodies.append({"shapes": boxes})
    pose = random.uniform(-0.15, 0.15, (500, 4, 7))
    pose[..., 3:] /= np.linalg.norm(pose[..., 3:], axis=-1, keepdims=True)
    pose[7, 2, 0] = np.nan
    source = write_h5(tmp_path / "pile.h5", {"pose": pose}, {"bodies": bodies})
    full = label(source, "--candidates")
    clipped = label(source, "--candidates", "--max-gap", 0.001)
    assert clipped["gap"].tobytes() == np.minimum(full["gap"], np.float32(0.001)).tobytes()
    for name in ["band", "formation", "status", "candidate_count", "candidate_pair"]:
        assert np.array_equal(clipped[name], full[name]), name
    body_of_shape = np.repeat(np.arange(5), [1, 5, 5, 5, 5])
    rows = np.repeat(np.arange(len(pose)), full["candidate_count"])
    candidates = set(zip(rows, *body_of_shape[full["candidate_pair"]].T))
    rows, templates = np.nonzero(full["band"])
    assert len(rows) > 100
    assert set(zip(rows, *full["pair_body"][full["template_pair"][templates]].T)) <= candidates
