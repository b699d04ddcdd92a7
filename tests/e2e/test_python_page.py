"""The page on Python runs as written, and its dataset gives what the labels hold."""

import re
import shlex
import subprocess
import sys

import pytest

from harness import ROOT, cmg, environment
from mjcf_files import mujoco_major
from python_package import package

PAGE = (ROOT / "docs" / "python.md").read_text()
GAPS, DATASET = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
CHECK = """
import h5py, multiprocessing, numpy as np
from example import Steps

if __name__ == "__main__":
    steps = Steps("pick.h5")
    episode = steps.labels.episode(0)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        items = pool.map(steps.__getitem__, range(len(episode)))
    with h5py.File("pick.h5") as file:
        assert np.array_equal([item["observation"] for item in items], file["data/demo_0/states"])
    rows = {event: row for row, _, event, *_ in episode.events().tolist()}
    held = [row for row, item in enumerate(items) if item["is_held"]]
    assert held == list(range(rows["grasp"], rows["release"]))
    touches = episode.touches()
    first = min(row for row, *names in touches[["row", "body_a", "body_b"]].tolist()
                if "cubeA" in names and "gripper" in "".join(names))
    assert first > 2 and [item["rows_to_contact"] for item in items[:first + 1]] == [
        min(first - row, 50) for row in range(first + 1)]
"""


def python(folder, *arguments):
    settings = environment(PYTHONPATH=package.__path__[0].removesuffix("cmg_labels"))
    words = [sys.executable, *arguments]
    return subprocess.check_output(words, cwd=folder, env=settings, text=True)


def test_the_gaps_in_five_lines(tmp_path):
    assert len(GAPS.splitlines()) == 5
    gaps = re.findall(r"'(\S+)': (?:np.float32\()?([-+.e\d]+)", python(tmp_path, "-c", GAPS))
    assert len(gaps) == 24
    assert float(dict(gaps)["M:boundary-B:xn"]) == pytest.approx(0.021875, abs=1e-7)


def test_the_dataset(tmp_path):
    if not mujoco_major():
        pytest.skip("this build has no MuJoCo")
    for command in re.findall(r"^    cmg-batch (.*)", PAGE, re.MULTILINE):
        cmg(*shlex.split(command), cwd=tmp_path)
    (tmp_path / "example.py").write_text(DATASET)
    (tmp_path / "check.py").write_text(CHECK)
    assert "'rows_to_contact'" in python(tmp_path, "check.py")
