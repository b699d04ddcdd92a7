"""What scripts/test-install.sh has installed under CMG_PREFIX, used as its users would."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import environment, read_labels, write_h5

PREFIX = Path(os.environ["CMG_PREFIX"])
LIBRARIES = os.environ.get("CMG_LIBRARIES")
EXAMPLE = Path(__file__).with_name("step_gaps.c")
# Under /usr, everything has to be found with no help.
SEARCH_PATHS = {} if PREFIX == Path("/usr") else {
    "PATH": f"{PREFIX / 'bin'}:{os.environ['PATH']}",
    "HOME": PREFIX.parent,  # the prefix is that home's .local, where Python looks by itself
    "PKG_CONFIG_PATH": ":".join(str(path.parent) for path in PREFIX.rglob("cmg.pc")),
    "CMAKE_PREFIX_PATH": PREFIX,
}
AGAINST_THE_PICK_DEMO = """
import h5py
from cmg_labels import Catalog, Labels
episode, recorded = Labels("pick.cmg.h5").episode(0), h5py.File("pick.h5")["data/demo_0"]
catalog = Catalog(recorded.attrs["model_file"])
gap = catalog.gap(catalog.pose(recorded["states"][:, 1:1 + len(catalog.joints)]))
print(episode.held("cubeA").any(), gap.tobytes() == episode.gap().tobytes())
"""
FROM_QPOS = """
#include <cmg.h>
#include <stdio.h>

int main(void) {
    cmg_error error;
    cmg_pose poses[5];
    cmg_mechanism *step = cmg_mechanism_open("step", NULL, &error);
    if (!step || !cmg_find_poses(step, (double[]){1, 2, 0, 3, 4}, NULL, 1, poses, &error))
        return 1;
    printf("%g %g", poses[0].position[0], poses[1].position[2]);
}
"""


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    unset = ("PYTHONPATH", "CMG_BUILD", "LD_LIBRARY_PATH")
    kept = {key: value for key, value in environment(**SEARCH_PATHS).items() if key not in unset}
    return subprocess.check_output(words, env=kept, text=True)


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


def test_labels_the_pick_demo():
    run("cmg-batch", "demo", "pick.h5", "--task", "pick")
    run("cmg-batch", "pick.h5")
    run("cmg-batch", "verify", "pick.cmg.h5")
    assert ",place,cubeA,cubeB" in run("cmg-batch", "events", "pick.cmg.h5", "--csv", "/dev/stdout")
    assert run(sys.executable, "-B", "-c", AGAINST_THE_PICK_DEMO).split() == ["True", "True"]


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
        "add_executable(poses poses.c)\n"
        "target_link_libraries(poses cmg::shared)\n"
    )
    Path("poses.c").write_text(FROM_QPOS)
    run("cmake", "-S", ".", "-B", "build")
    run("cmake", "--build", "build")
    assert_prints_step_gaps("build/gaps")
    assert run("build/poses") == "3 2"


def test_python_finds_the_package_and_it_finds_its_library():
    script = "import cmg_labels as c; c.Catalog('step'); print(open('/proc/self/maps').read())"
    library = PREFIX / "lib" / "python3" / "dist-packages" / "cmg_labels" / "libcmg.so"
    assert str(library) in run(sys.executable, "-B", "-c", script)


@pytest.mark.skipif(PREFIX != Path("/usr"), reason="only the Debian package has dependencies")
def test_the_package_depends_on_what_is_loaded_late():
    assert "libassimp" in run("dpkg-query", "--show", "--showformat=${Depends}", "cmg-batch")


@pytest.mark.skipif(not LIBRARIES, reason="only a build without root has libraries of its own")
def test_libraries_come_from_where_the_build_found_them():
    for file in PREFIX / "bin" / "cmg-batch", *PREFIX.rglob("libcmg.so"):
        loaded = run("ldd", "-r", file)
        assert "undefined symbol" not in loaded and "not found" not in loaded
        assert re.search(r"libxml2\S* => (\S+)", loaded)[1].startswith(LIBRARIES)


def test_the_readme_s_links_lead_to_installed_files():
    readme, = PREFIX.glob("share/doc/cmg-batch/README.md")
    targets = re.findall(r"\]\(([^):#]+)[)#]", readme.read_text())
    assert "CHANGELOG.md" in targets
    assert [target for target in targets if not (readme.parent / target).exists()] == []


def test_man_page_completion_and_slurm_scripts():
    share = PREFIX / "share"
    assert run("man", "--where", "cmg-batch").startswith(str(share))
    assert "--in-place" in (share / "man" / "man1" / "cmg-batch.1").read_text().replace("\\", "")
    completion = share / "bash-completion" / "completions" / "cmg-batch"
    assert "_cmg_batch" in run("bash", "-c", 'source "$0"; complete -p cmg-batch', completion)
    for script in ("job.sbatch", "array.sh"):
        result = subprocess.run([share / "cmg-batch" / "slurm" / script], capture_output=True)
        assert result.returncode == 2 and b"usage: " in result.stderr
