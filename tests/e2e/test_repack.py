"""Copies that h5repack has made of label files, and of recordings that hold labels."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray

from harness import assert_same_labels, cmg, read_labels, refusal, step_qpos, write_step
from python_package import Labels

pytestmark = pytest.mark.skipif(not shutil.which("h5repack"), reason="needs hdf5-tools")

EVERYTHING = ["--contacts", "--candidates", "--touches"]
ROWS = {"touching": step_qpos(300), "apart": np.tile([-1.0, 1, 0, -2, 1], (3, 1)),
        "invalid but one": np.array([[np.nan] * 5, [-1.0, 1, 0, -2, 1]])}


def repack(path, *options):
    copy = path.with_name("repacked-" + path.name)
    subprocess.run(["h5repack", *options, path, copy], check=True)
    return copy


def labelled(folder, rows, *flags):
    source = write_step(folder / "q.h5", {"a/qpos": rows})
    cmg(source, "-o", folder / "q.cmg.h5", *flags)
    return folder / "q.cmg.h5"


@pytest.mark.parametrize("storage", ["--dense", "--sparse"])
@pytest.mark.parametrize("rows, flags", [("touching", []), *((rows, EVERYTHING) for rows in ROWS),
                                         ("invalid but one", [*EVERYTHING, "--part", "0/3"])])
def test_a_compressed_copy_serves_as_the_file_does(tmp_path, storage, rows, flags):
    path = labelled(tmp_path, ROWS[rows], storage, *flags)
    copy, expected = repack(path, "-f", "GZIP=4"), read_labels(path)
    assert_same_labels(read_labels(copy), expected)
    said = cmg("verify", copy).stdout
    assert "is sound" in said and "as the file was repacked" in said
    assert "attributes and metadata" in cmg("verify", path).stdout
    assert cmg("inspect", copy).stdout == cmg("inspect", path).stdout
    for engine in "netcdf4", "h5netcdf":
        with xarray.open_dataset(copy, engine=engine) as opened:
            assert opened["formation"].dims == ("row",)
            for name, values in expected.items():
                if values.dtype != object:
                    np.testing.assert_array_equal(opened[name].values, values, name)
    if len(expected["status"]):
        with Labels(copy) as ours, Labels(path) as theirs:
            assert ours.episode(0).to_dataframe().equals(theirs.episode(0).to_dataframe())


@pytest.mark.parametrize("options", [[], ["-f", "SHUF", "-f", "GZIP=1"]])
def test_repacked_parts_merge(tmp_path, options):
    whole = labelled(tmp_path, ROWS["touching"], *EVERYTHING)
    for part in 0, 1:
        cmg(tmp_path / "q.h5", *EVERYTHING, "--part", f"{part}/2")
    parts = [repack(part, *options) for part in list(tmp_path.glob("q.part-*.h5"))]
    cmg("merge", *parts, "-o", tmp_path / "merged.h5")
    assert_same_labels(read_labels(tmp_path / "merged.h5"), read_labels(whole))
    assert "is sound" in cmg("verify", repack(tmp_path / "merged.h5", *options)).stdout


@pytest.mark.parametrize("edited", ["attributes", "gap", "formation_count", "episode_name"])
def test_an_edit_shows_in_a_repacked_copy(tmp_path, edited):
    copy = repack(labelled(tmp_path, ROWS["touching"]), "-f", "GZIP=4")
    with h5py.File(copy, "r+") as file:
        if edited == "attributes":
            file.attrs["min_contact_length"] = 0.5
        else:
            file[edited][0] = "/c" if edited == "episode_name" else 12345
    assert edited in refusal("verify", copy, status=1)


def test_a_recording_with_empty_lists_written_back(tmp_path):
    labelled(tmp_path, ROWS["apart"], "--sparse", *EVERYTHING, "--in-place")
    with h5py.File(repack(tmp_path / "q.h5", "-f", "GZIP=4")) as file:
        assert file["a/cmg/touch_point"].shape == (0, 3)
        assert file["a/cmg/status"][()].tolist() == [0, 0, 0]
