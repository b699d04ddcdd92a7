"""The package as scripts/test-python.sh has installed it, among conda-forge's versions."""

import importlib.metadata
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray

from harness import RECORDINGS, ROOT, cmg, read_labels
from python_package import Catalog, package
from scenarios import flickering_boxes, labelled

USERS_SCRIPT = """
import numpy as np
from numpy.typing import NDArray

from cmg_labels import Catalog, Episode, Labels, Mode, broadphase

catalog = Catalog({"bodies": []}, epsilon_on=0.002, pairs=[("a*", "b")], threads=2)
gap: NDArray[np.float32] = catalog.gap(catalog.pose(np.zeros(5), {"base": [0.0] * 7}))
pairs: NDArray[np.int32] = broadphase(np.zeros((2, 3)), np.ones((2, 3)), cutoff=0.1)
with Labels("a.h5", hands={"hand": "finger*"}) as labels:
    episode: Episode = labels.episode("demo_2")[3:9]
    held: NDArray[np.bool_] = episode.held("cubeA") & episode.touching("a", "b")
    print(episode.touches()["mode"] == Mode.SLIDING, episode.to_dataframe("events"))
    wrong: int = episode.support("cubeA")  # type: ignore[assignment]
"""


def test_the_package_is_this_environments_own():
    folder = Path(package.__file__).parent
    assert Path(sys.prefix) in folder.parents
    Catalog("step")
    maps = Path("/proc/self/maps").read_text()
    assert set(re.findall(r"\S+/libcmg\.so", maps)) == {str(folder.resolve() / "libcmg.so")}
    assert f"{sys.base_prefix}/lib/libmujoco" in maps
    assert f"cmg-batch {importlib.metadata.version('cmg-labels')}" in cmg("--version").stdout
    tops = {file.parts[0].split("-")[0] for file in importlib.metadata.files("cmg-labels")}
    assert tops == {"cmg_labels"}


def test_the_known_gaps_of_the_public_cases():
    path = RECORDINGS.parent / "cases" / "step-gaps.json"
    if not path.exists():
        pytest.skip("the public cases are absent; set CMG_RECORDINGS")
    known, catalog = json.loads(path.read_text()), Catalog("step")
    assert catalog.templates == known["templates"] and known["cases"]
    for case in known["cases"]:
        pose = catalog.pose(case["qpos"])
        np.testing.assert_allclose(catalog.gap(pose), case["gap"], 0, case["tolerance"])
        assert np.flatnonzero(catalog.band(pose)).tolist() == case["band"]


def test_users_scripts_pass_mypy(tmp_path):
    """Strict mypy also refuses an `ignore` that is not needed, so the types cannot all be Any."""
    page = (ROOT / "docs" / "python.md").read_text()
    for index, text in enumerate([USERS_SCRIPT, *re.findall(r"(?s)```python\n(.*?)```", page)]):
        (tmp_path / f"script_{index}.py").write_text(text)
    subprocess.run([sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, check=True)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
def test_xarray_opens_label_files(tmp_path, storage, engine):
    source = flickering_boxes(tmp_path / "boxes.h5", [30, 40], seed=1)
    path = labelled(source, storage, "--touches", "--contacts", "--candidates")
    raw = read_labels(path)
    with xarray.open_dataset(path, engine=engine) as labels:
        assert set(labels.variables) == set(raw)
        assert labels["formation"].dims == ("row",)
        assert labels["touch_point"].dims == ("touch", "xyz")
        for name, values in raw.items():
            np.testing.assert_array_equal(labels[name].values, values, name)
