"""Every page's commands and programs run as written, and print what the page quotes."""

import json
import os
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest

import input_files
from harness import BUILD, ROOT, cmg, environment, read_labels, write_h5
from mjcf_files import corners, least_gaps, mujoco_major, write_mesh
from pages import steps_of
from robot_files import ROWS, arm, still, write_isaac_lab, write_maniskill, write_urdf

needs_mujoco = pytest.mark.skipif(not mujoco_major(), reason="the pick demo needs MuJoCo")

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md")), DOCS / "cmg-batch.1"]

# Commands that need root, Slurm, a network or a build of their own, by how they start, under the
# file that runs them.
RUN_ELSEWHERE = {
    ".ci/run": [".ci/run", "scripts/quickstart.sh", "scripts/test.sh", "cmake --preset",
                "tests/fuzz/run.sh", "scripts/benchmark.sh"],
    "tests/system/test_slurm.py": ["sbatch --nodes", "scripts/slurm/array.sh"],
    "scripts/test-install.sh": ["cmake -B build &&", "cmake --install", "(cd build && cpack)",
                                "micromamba create", "export PKG_CONFIG_PATH=~/cmg-libraries",
                                "cmake -B build -DCMG_TESTS=OFF"],
    "scripts/test-python.sh": ["sudo apt-get install gcc", "pip install"],
}
ELSEWHERE = tuple(start for starts in RUN_ELSEWHERE.values() for start in starts)


def write_robosuite(folder):
    """The pick demo, with a mesh that only the Python environment has."""
    mesh = "robosuite/models/assets/post.stl"
    write_mesh(folder / "venv/lib/python3.11/site-packages" / mesh, corners(0.1))
    cmg("demo", folder / "demo.hdf5", "--task", "pick", "--rows", 400)
    post = (f'<asset><mesh name="post" file="/recorder/{mesh}"/></asset>'
            '<worldbody><geom type="mesh" mesh="post" pos="2 2 0"/>')
    with h5py.File(folder / "demo.hdf5", "r+") as file:
        for episode in file["data"].values():
            episode.attrs["model_file"] = episode.attrs["model_file"].replace("<worldbody>", post)


def write_robots(folder):
    for path in ("panda.urdf",
                 "venv/lib/python3.11/site-packages/mani_skill/assets/robots/panda/panda_v2.urdf",
                 "IsaacLab/source/isaaclab/isaaclab/controllers/config/data/lula_franka_gen.urdf"):
        write_urdf(folder / path, arm())
    (folder / "franka_ros").mkdir()
    write_maniskill(folder / "trajectory.h5", "PickCube-v1", {0: {"cube": still(ROWS, 0, 0, 0.02)}})
    write_isaac_lab(folder / "dataset.hdf5", "Isaac-Lift-Cube-Franka-v0",
                    {"object": still(ROWS, 0.3, 0, 0.021)})


def write_plain(folder):
    qpos = input_files.states(np.linspace(0.1, 0.02, 10))[:, 1:8]
    for name in ("model.xml", "door.xml"):
        (folder / name).write_text(input_files.model())
    np.savez(folder / "rows.npz", qpos=qpos)
    write_h5(folder / "door.hdf5", {"infos/qpos": qpos, "timeouts": np.arange(10) % 5 == 4})
    write_h5(folder / "poses.h5", {"pose": input_files.poses()})
    (folder / "scene.json").write_text(json.dumps(input_files.scene()))
    write_h5(folder / "mallet.h5", {"states": np.hstack([np.zeros((9, 10)), still(9, 0, 0, 0.91)])})
    cmg("demo", folder / "shards", "--rows", 3000, "--shards", 2)
    (folder / "cmg.pc").write_text(
        f'Name: cmg\nDescription: The build\nVersion: 0\nCflags: -I"{ROOT}/core"\n'
        f'Libs: "{BUILD}/core/libcmg.a" -lm\n')


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """What the pages take a reader to have."""
    folder = tmp_path_factory.mktemp("recordings")
    write_robosuite(folder)
    write_robots(folder)
    write_plain(folder)
    return folder


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    """What the tutorial leaves."""
    folder = tmp_path_factory.mktemp("demos")
    for name, task, options in ("demo.h5", "step", ["--contacts"]), ("pick.h5", "pick", []):
        cmg("demo", name, "--task", task, cwd=folder)
        cmg(name, *options, cwd=folder)
    return folder


def run(folder, *command):
    settings = environment(PATH=f"{BUILD}:{os.environ['PATH']}", PYTHONPATH=ROOT / "scripts",
                           PKG_CONFIG_PATH=folder, VIRTUAL_ENV=folder / "venv")
    result = subprocess.run(command, cwd=folder, env=settings, stdin=subprocess.DEVNULL,
                            capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, (command, result.stderr)
    return result.stdout


@needs_mujoco
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_as_written(tmp_path, recordings, demos, page):
    steps = list(steps_of(page))
    if page.name == "python.md":  # test_python_page.py runs its programs
        steps = [step for step in steps if step[0] == "sh"]
    shutil.copytree(recordings, tmp_path, dirs_exist_ok=True)
    script = "\n".join(text for _, text, _ in steps)
    for name in ("demo", "pick"):
        if re.search(rf"{name}(\.cmg)?\.h5", script) and f"demo {name}.h5" not in script:
            for file in demos.glob(f"{name}.*"):
                shutil.copy2(file, tmp_path)

    output = ""
    for kind, text, name in steps:
        if kind == "text":
            assert set(text.splitlines()) - set(output.splitlines()) == set()
            output = ""
        elif kind == "python":
            output += run(tmp_path, sys.executable, "-c", text)
        elif kind != "sh":
            (tmp_path / name).write_text(text)
        elif not text.startswith(ELSEWHERE):
            output += run(tmp_path, "bash", "-c", text)


@pytest.mark.parametrize("runner", RUN_ELSEWHERE)
def test_the_other_commands_are_on_a_page_and_in_their_runner(runner):
    commands = [text for page in PAGES for kind, text, _ in steps_of(page) if kind == "sh"]
    for start in RUN_ELSEWHERE[runner]:
        assert any(command.startswith(start) for command in commands), start
        assert start in (ROOT / runner).read_text(), start


@needs_mujoco
def test_the_csr_matrix_holds_the_near_gaps(tmp_path, demos, monkeypatch):
    (program,) = [text for _, text, _ in steps_of(DOCS / "label-file.md") if "scipy" in text]
    assert len(program.splitlines()) == 3
    cmg(demos / "demo.h5", "--sparse", "-o", tmp_path / "near.cmg.h5")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(program, names)

    dense = least_gaps(read_labels(demos / "demo.cmg.h5"))
    dense["B-M"] = dense.pop("M-B")
    expected = np.stack([dense[pair] for pair in read_labels("near.cmg.h5")["pair"]], axis=1)
    assert names["gaps"].nnz == (expected < 0.005).sum() > 0
    np.testing.assert_array_equal(names["gaps"].toarray(), np.where(expected < 0.005, expected, 0))
