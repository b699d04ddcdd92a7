"""Running the program, and making and reading its files."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CMG_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "cmg-batch"
RECORDINGS = Path(os.environ.get("CMG_RECORDINGS", ROOT.parent / "shared" / "datasets"))

needs_recordings = pytest.mark.skipif(
    not RECORDINGS.is_dir(), reason="the public recordings are absent; set CMG_RECORDINGS"
)

# Two mpiruns that share a TMPDIR can trip over one another as they start.
SESSIONS = tempfile.TemporaryDirectory()
# The last two shorten each run: no pause before ending ranks, and no probing for network hardware.
MPI_SETTINGS = {
    "TMPDIR": SESSIONS.name,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
}


def command_line(*arguments, ranks=None):
    launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks] if ranks else []
    return [str(word) for word in [*launcher, PROGRAM, *arguments]]


def environment(**extra):
    return {**os.environ, **MPI_SETTINGS, **{key: str(value) for key, value in extra.items()}}


def cmg(*arguments, ranks=None, status=0, env=None, **options):
    """Run the program, under mpirun if `ranks` is given, and check its status unless it is None."""
    result = subprocess.run(
        command_line(*arguments, ranks=ranks),
        env=environment(**(env or {})),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=300,
        **options,
    )
    assert status is None or result.returncode == status, (result.returncode, result.stderr)
    return result


def refusal(*arguments, status=2, **options):
    """Run a command that must fail with exactly one message, and return that message."""
    stderr = cmg(*arguments, status=status, **options).stderr
    assert stderr.count("cmg-batch: error: ") == 1, stderr
    assert "HDF5-DIAG" not in stderr
    return stderr.split("cmg-batch: error: ")[1].split("\n-----")[0].strip()


def read_labels(path):
    """Every dataset at a label file's root, with strings as str. Bare dimensions are left out."""
    labels = {}
    with h5py.File(path, "r") as file:
        for name, item in file.items():
            if isinstance(item, h5py.Dataset) and b"netCDF" not in item.attrs.get("NAME", b""):
                labels[name] = item.asstr()[()] if item.dtype == object else item[()]
    return labels


def label(source, *arguments, **options):
    """Label `source` into a file beside it, and return the datasets."""
    output = Path(source).parent / "out.cmg.h5"
    cmg(source, "-o", output, "--force", *arguments, **options)
    return read_labels(output)


def assert_same_labels(actual, expected, episodes=True):
    """The same bits in every dataset; without `episodes`, the episode table aside."""
    assert sorted(actual) == sorted(expected)
    for name, values in expected.items():
        if episodes or not name.startswith("episode_"):
            assert (actual[name].shape, actual[name].dtype) == (values.shape, values.dtype), name
            if values.dtype == object:
                assert actual[name].tolist() == values.tolist(), name
            else:
                assert actual[name].tobytes() == values.tobytes(), name


def write_h5(path, datasets, scene=None, **options):
    """Write {name: array}, with `scene` as JSON in the root's attribute."""
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file.create_dataset(name, data=values, **options)
        if scene is not None:
            file.attrs["scene"] = json.dumps(scene)
    return path


def write_step(path, datasets, **options):
    """The same with the built-in scene step."""
    write_h5(path, datasets, **options)
    with h5py.File(path, "r+") as file:
        file.attrs["scene"] = "step"
    return path


def step_qpos(rows, seed=0):
    """Rows of the step scene near its contacts: box x, z and angle, then disk x and z."""
    random = np.random.default_rng(seed)
    angle = random.uniform(-0.5, 0.5, rows) * random.integers(0, 2, rows)
    reach = 0.0625 * (np.cos(angle) + np.abs(np.sin(angle)))
    x = random.uniform(-0.1, -0.058, rows)
    z = reach + random.uniform(-0.002, 0.003, rows)
    return np.stack([x, z, angle, x - reach - random.uniform(0.012, 0.02, rows), z], axis=1)
