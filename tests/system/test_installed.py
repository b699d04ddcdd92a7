"""What scripts/test-install.sh has installed under CMG_PREFIX, used as its users would."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import environment, read_labels, write_h5

PREFIX = Path(os.environ["CMG_PREFIX"])
EXAMPLE = Path(__file__).with_name("step_gaps.c")
# Under /usr, everything has to be found with no help.
SEARCH_PATHS = {} if PREFIX == Path("/usr") else {
    "PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}",
    "PYTHONPATH": PREFIX / "lib" / "python3" / "dist-packages",
    "PKG_CONFIG_PATH": ":".join(str(path.parent) for path in PREFIX.rglob("cmg.pc")),
    "CMAKE_PREFIX_PATH": PREFIX,
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return subprocess.check_output(words, env=environment(**SEARCH_PATHS), text=True)


def assert_prints_step_gaps(program):
    poses = np.float32([[[-0.2, 0, 0.05, 1, 0, 0, 0], [-0.1, 0, 0.0625, 1, 0, 0, 0]]])
    run("cmg-batch", write_h5("row.h5", {"pose": poses}), "--scene", "step")
    labels = read_labels("row.cmg.h5")
    names, gaps = zip(*(line.split() for line in run(program).splitlines()))
    assert len(names) == 24 and list(names) == labels["template"].tolist()
    assert np.float32(gaps).tolist() == labels["gap"][0].tolist()
    assert abs(float(gaps[names.index("B:zn-L:boundary")])) < 2e-6


def test_labels_the_demo():
    assert run("sh", "-c", "command -v cmg-batch").strip() == str(PREFIX / "bin" / "cmg-batch")
    run("cmg-batch", "demo", "demo.h5", "--rows", "5000")
    run("mpirun", "--oversubscribe", "-np", "2", "cmg-batch", "demo.h5")
    run("cmg-batch", "verify", "demo.cmg.h5")
    run("cmg-batch", "report", "demo.cmg.h5", "-o", "demo.html")
    assert read_labels("demo.cmg.h5")["gap"].shape == (5000, 24)


def test_library_by_pkg_config():
    run("cc", EXAMPLE, "-o", "gaps", *shlex.split(run("pkg-config", "--cflags", "--libs", "cmg")))
    assert_prints_step_gaps("./gaps")


def test_library_by_cmake():
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        "project(gaps C)\n"
        "find_package(cmg 1.0 REQUIRED)\n"
        f'add_executable(gaps "{EXAMPLE}")\n'
        "target_link_libraries(gaps cmg::cmg)\n"
    )
    run("cmake", "-S", ".", "-B", "build")
    run("cmake", "--build", "build")
    assert_prints_step_gaps("build/gaps")


def test_python_reader():
    found = run(sys.executable, "-B", "-c", "import cmg_labels; print(cmg_labels.__file__)")
    assert PREFIX in Path(found.strip()).parents


def test_man_page_completion_and_slurm_scripts():
    share = PREFIX / "share"
    assert run("man", "--where", "cmg-batch").startswith(str(share))
    assert "--in-place" in (share / "man" / "man1" / "cmg-batch.1").read_text().replace("\\", "")
    completion = share / "bash-completion" / "completions" / "cmg-batch"
    assert "_cmg_batch" in run("bash", "-c", 'source "$0"; complete -p cmg-batch', completion)
    for script in ("job.sbatch", "array.sh"):
        result = subprocess.run([share / "cmg-batch" / "slurm" / script], capture_output=True)
        assert result.returncode == 2 and b"usage: " in result.stderr
