"""The shared library built against CMG_LIBRARIES, a conda prefix made as docs/cluster.md says."""

import os
import subprocess
import sys

from harness import ROOT

PREFIX = os.environ["CMG_LIBRARIES"]
LOAD_A_MODEL = """
from cmg_labels import Catalog
catalog = Catalog('<mujoco><worldbody><geom type="plane" size="1 1 1"/>'
                  '<body name="ball"><freejoint/><geom size=".25"/></body></worldbody></mujoco>')
print(catalog.gap(catalog.pose([0, 0, 1, 1, 0, 0, 0])).min())
"""


def run(*words, **variables):
    return subprocess.check_output(words, env={**os.environ, **variables}, text=True,
                                   stderr=subprocess.STDOUT)


def test_every_symbol_is_found_and_a_model_loads(tmp_path):
    run("cmake", "-S", ROOT, "-B", tmp_path, "-DCMG_PROGRAM=OFF", "-DCMG_TESTS=OFF",
        "-DCMAKE_BUILD_TYPE=Debug", f"-DCMG_MUJOCO_ROOT={PREFIX}",
        PKG_CONFIG_PATH=f"{PREFIX}/lib/pkgconfig")
    run("cmake", "--build", tmp_path, "--target", "cmg_shared", "-j", "2")
    assert "undefined symbol" not in run("ldd", "-r", tmp_path / "libcmg.so")
    gap = run(sys.executable, "-c", LOAD_A_MODEL, CMG_BUILD=str(tmp_path),
              PYTHONPATH=str(ROOT / "scripts"))
    assert float(gap) == 0.75
