"""--in-place: the labels written back into the dataset."""

import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np
import pytest

from faults import fault, held_run, release, turning_points, up_to, write_shards
from harness import (
    PROGRAM, RECORDINGS, assert_same_labels, cmg, needs_recordings, read_labels, refusal, step_qpos,
    write_step,
)

TENSORS = ["gap", "band", "formation", "status", "contact"]
SHARED = ["template", "template_pair", "template_feature", "pair", "pair_body", "body",
          "formation_band", "formation_count", "contact_name", "contact_type", "contact_pair"]
NOBODY = 65534

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


def write_episodes(path, rows=(40, 0, 25), **options):
    with h5py.File(path, "w", **options) as file:
        file.attrs.update(note="mine", scene="step")
        for index, count in enumerate(rows):
            file.create_dataset(f"data/demo_{index}/qpos", data=step_qpos(count, seed=index))
            file[f"data/demo_{index}"].attrs["reward"] = index
    return path


def read_group(group, names):
    found = {name: group[name] for name in names if name in group}
    return {n: d.asstr()[()] if d.dtype == object else d[()] for n, d in found.items()}


def users_contents(path):
    """Every object and attribute outside the groups called cmg."""
    contents = {}

    def note(name, item):
        if "cmg" not in name.split("/"):
            values = np.asarray(item[()]).tolist() if isinstance(item, h5py.Dataset) else None
            contents[name] = repr((values, dict(item.attrs)))

    with h5py.File(path) as file:
        note("/", file)
        file.visititems(note)
    return contents


def assert_written_back(output):
    labels = read_labels(output)
    offsets = labels["episode_offset"]
    for index, (path, name) in enumerate(zip(labels["episode_file"], labels["episode_name"])):
        expected = {n: labels[n][offsets[index]:offsets[index + 1]] for n in TENSORS if n in labels}
        with h5py.File(output.parent / path) as shard, h5py.File(output) as file:
            tables = shard[name]["cmg"].get("tables", shard.get("cmg"))
            assert_same_labels(read_group(shard[name]["cmg"], TENSORS), expected)
            assert_same_labels(read_group(tables, SHARED), read_group(file, SHARED))
            for key in set(file.attrs) - {"command"}:
                assert np.array_equal(tables.attrs[key], file.attrs[key]), key

            own = read_group(tables, ["episode_name", "episode_offset", "episode_scene"])
            at = own["episode_name"].tolist().index(name)
            assert np.diff(own["episode_offset"])[at] == len(expected["status"])
            text = tables["scene_text"].asstr()[own["episode_scene"][at]]
            assert text == labels["scene_text"][labels["episode_scene"][index]]


def identity(path):
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, path.read_bytes()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def data(tmp_path):
    return write_episodes(tmp_path / "data.h5")


@pytest.mark.parametrize("layout", [{}, {"libver": "latest"}, {"userblock_size": 1024}])
def test_each_episode_gets_its_rows_and_nothing_else_changes(tmp_path, layout):
    data = write_episodes(tmp_path / "data.h5", **layout)
    before = users_contents(data)
    cmg(data, "--in-place", "--contacts")
    assert_written_back(tmp_path / "data.cmg.h5")
    assert users_contents(data) == before
    assert names_in(tmp_path) == ["data.cmg.h5", "data.h5"]
    cmg("verify", tmp_path / "data.cmg.h5")


def test_root_episodes_in_shards_over_ranks(tmp_path):
    shards = write_shards(tmp_path / "shards", [50_000, 3, 700, 1])
    assert "into 4 input files" in cmg(shards, "--in-place", ranks=3).stderr
    assert_written_back(tmp_path / "shards.cmg.h5")
    assert len(names_in(shards)) == 4


@needs_recordings
@pytest.mark.parametrize("name", ["maniskill-pick-cube", "robosuite-stack"])
def test_recordings(tmp_path, name):
    source = RECORDINGS / f"{name}.h5"
    data = tmp_path / "data.h5"
    shutil.copyfile(source if source.exists() else RECORDINGS / name / "demo.hdf5", data)
    before = users_contents(data)
    cmg(data, "--scene", RECORDINGS / f"{name}.scene.json", "--in-place")
    assert_written_back(tmp_path / "data.cmg.h5")
    assert users_contents(data) == before


def test_a_rerun_knows_the_shard_and_notices_an_edit(data, tmp_path):
    cmg(data)
    assert "up to date" in cmg(data, "--in-place").stderr
    assert_written_back(tmp_path / "data.cmg.h5")
    rewritten = identity(data)
    assert "held these labels already" in cmg(data, "--in-place").stderr
    assert "up to date" in cmg(data).stderr
    assert identity(data) == rewritten

    with h5py.File(data, "r+") as file:
        file["data/demo_0/qpos"][:, 1] += 1
    assert "--force" in refusal(data, "--in-place")
    cmg(data, "--in-place", "--force")
    assert_written_back(tmp_path / "data.cmg.h5")
    with h5py.File(data) as file:
        assert file["data/demo_0/cmg/gap"][:, 11].min() > 0.9


def test_a_run_replaces_the_labels_of_its_own_episodes(data, tmp_path):
    cmg(data, "--in-place", "--contacts")
    cmg(data, "--in-place", "--force", "--no-gap", "--episodes", "demo_2")
    assert_written_back(tmp_path / "data.cmg.h5")
    with h5py.File(data) as file:
        assert "contact_name" in file["data/demo_0/cmg/tables"]
        assert "contact_name" not in file["cmg"]
        assert set(file["data/demo_2/cmg"]) == {"band", "formation", "status", "tables"}


def test_one_group_under_several_names(data, tmp_path):
    with h5py.File(data, "r+") as file:
        file["data/hard"] = file["data/demo_0"]
        file["data/soft"] = h5py.SoftLink("/data/demo_2")
    for options in ([], ["--force", "--contacts"]):
        cmg(data, "--in-place", *options)
        assert_written_back(tmp_path / "data.cmg.h5")


def test_links_to_the_file(data, tmp_path):
    (tmp_path / "soft.h5").symlink_to(data)
    os.link(data, tmp_path / "hard.h5")
    before = data.read_bytes()
    assert "other hard links" in cmg(tmp_path / "soft.h5", "--in-place").stderr
    assert (tmp_path / "soft.h5").is_symlink()
    assert_written_back(tmp_path / "soft.cmg.h5")
    assert (tmp_path / "hard.h5").read_bytes() == before


def test_permissions_owner_and_extended_attributes_are_kept(data):
    if os.geteuid() == 0:
        os.chown(data, NOBODY, NOBODY)
    # An access control list that lets one more user read: tag, permissions and id for each entry.
    entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    extended = {"user.origin": b"robot 7", "system.posix_acl_access": acl}
    try:
        for name, value in extended.items():
            os.setxattr(data, name, value)
    except OSError:
        extended = {}
    data.chmod(0o640)
    before = data.stat()
    cmg(data, "--in-place")
    after = data.stat()
    assert after.st_ino != before.st_ino
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100640, before.st_uid, before.st_gid)
    assert {name: os.getxattr(data, name) for name in extended} == extended


@pytest.mark.parametrize("place", ["cmg", "data/demo_2/cmg"])
@pytest.mark.parametrize("kind", ["group", "dataset", "soft link"])
def test_the_users_own_cmg_is_refused_before_any_work(data, tmp_path, place, kind):
    with h5py.File(data, "r+") as file:
        if kind == "group":
            file[f"{place}/gap"] = [1.0]
        else:
            file[place] = [1.0] if kind == "dataset" else h5py.SoftLink("/data/demo_0/qpos")
    before = identity(data)
    assert f"/{place} was not written by cmg-batch" in refusal(data, "--in-place")
    assert identity(data) == before and names_in(tmp_path) == ["data.h5"]


def test_external_links_are_never_written_through(data, tmp_path):
    before = identity(data)
    link = h5py.ExternalLink("data.h5", "/data/demo_0/qpos")
    with h5py.File(tmp_path / "datasets.h5", "w") as file:
        file.attrs["scene"] = "step"
        file["episode/qpos"] = link
    with h5py.File(tmp_path / "groups.h5", "w") as file:
        file.attrs["scene"] = "step"
        file["episode"] = h5py.ExternalLink("data.h5", "/data/demo_0")
    cmg(tmp_path / "datasets.h5", "--in-place")
    assert_written_back(tmp_path / "datasets.cmg.h5")
    assert "link into another file" in refusal(tmp_path / "groups.h5", "--in-place")
    assert identity(data) == before


def test_a_file_system_without_the_kernels_copy(tmp_path):
    data = write_step(tmp_path / "data.h5", {"qpos": step_qpos(120_000)})
    cmg(data, "--in-place", env=fault(tmp_path, "EIO", match="copy_file_range *", at=1))
    assert_written_back(tmp_path / "data.cmg.h5")
    with h5py.File(data) as file:
        assert file["qpos"][()].tobytes() == step_qpos(120_000).tobytes()


@needs_root
@pytest.mark.parametrize(
    "owner, file_mode, folder_mode, words",
    [
        (NOBODY, 0o444, 0o777, "make it writable"),
        (NOBODY, 0o644, 0o755, "its directory cannot be written"),
        (0, 0o666, 0o777, "run this as its owner"),
    ],
)
def test_what_another_user_may_not_replace(open_folder, owner, file_mode, folder_mode, words):
    folder = open_folder / "inputs"
    folder.mkdir()
    data = write_episodes(folder / "data.h5")
    os.chown(data, owner, owner)
    data.chmod(file_mode)
    folder.chmod(folder_mode)
    command = [shutil.copy(PROGRAM, open_folder), data, "--in-place", "-o", open_folder / "out.h5"]
    # The libraries may lie in a home directory that is closed to others.
    linked = subprocess.check_output(["ldd", PROGRAM], text=True)
    for library in re.findall(rf"=> ({re.escape(str(Path.home()))}/\S+)", linked):
        shutil.copy(library, open_folder)
    result = subprocess.run(command, user=NOBODY, group=NOBODY, capture_output=True, text=True,
                            env={**os.environ, "LD_LIBRARY_PATH": str(open_folder)})
    assert result.returncode == 2 and words in result.stderr, result.stderr
    assert names_in(folder) == ["data.h5"]


@pytest.fixture
def open_folder():
    """pytest's own folders are closed to other users."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


@pytest.mark.parametrize("moment", ["rename *.partial", "fsync *.cmg-copy"])
def test_a_shard_that_changes_during_the_run_is_left_alone(data, tmp_path, moment):
    run = held_run(tmp_path, data, "--in-place", match=moment)
    os.replace(write_step(tmp_path / "new.h5", {"qpos": step_qpos(9)}), data)
    edited = identity(data)
    status, stderr = release(run)
    assert status == 2 and "has changed since it was read" in stderr
    assert identity(data) == edited and names_in(tmp_path) == ["data.cmg.h5", "data.h5"]


@pytest.mark.parametrize("action, status", [("KILL", -9), ("ENOSPC", 1), ("USR1", 75)])
def test_no_failure_damages_the_recording(tmp_path, action, status):
    folder = tmp_path / "data"
    folder.mkdir()
    data = write_episodes(folder / "data.h5")
    stamp, original, contents = data.stat().st_mtime_ns, data.read_bytes(), users_contents(data)
    cmg(data)

    def run(action=None, **settings):
        data.write_bytes(original)
        os.utime(data, ns=(stamp, stamp))
        return cmg(data, "--in-place", env=fault(folder, action, **settings), status=None)

    run(log=tmp_path / "calls")
    calls = (tmp_path / "calls").read_text().splitlines()
    if action != "KILL":
        # A signal is not heeded once only the last writes remain, and some calls may fail freely.
        calls = up_to("copy_file_range" if action == "USR1" else "rename", "", calls)
        calls = [call for call in calls if not call.startswith(("unlink", "copy_file_range"))]
    unharmed = turning_points(calls if action == "USR1" else up_to("rename", "", calls))
    for point in turning_points(calls):
        result = run(action, **point)
        assert result.returncode == status, (point, result.stderr)
        assert (data.read_bytes() == original) == (point in unharmed)
        if action != "KILL":
            assert names_in(folder) == ["data.cmg.h5", "data.h5"]
        if action == "ENOSPC":
            assert "No space left" in result.stderr and result.stderr.count("error") == 1
        cmg(data, "--in-place")
        assert_written_back(folder / "data.cmg.h5")
        assert users_contents(data) == contents
        assert names_in(folder) == ["data.cmg.h5", "data.h5"]


def test_a_forced_run_that_was_killed_while_writing_back_goes_on_with_that(data, tmp_path):
    command = [data, "--in-place", "--force"]
    cmg(*command, env=fault(tmp_path, "KILL", at=1, match="rename *cmg-copy*"), status=-9)
    labels = identity(tmp_path / "data.cmg.h5")
    assert "into 1 input file" in cmg(*command).stderr
    assert identity(tmp_path / "data.cmg.h5") == labels
    assert_written_back(tmp_path / "data.cmg.h5")
    assert names_in(tmp_path) == ["data.cmg.h5", "data.h5"]
    assert "Labelled" in cmg(*command).stdout


def test_damaged_labels_are_not_written_back(data, tmp_path):
    cmg(data)
    with h5py.File(tmp_path / "data.cmg.h5") as file:
        offset = file["gap"].id.get_offset()
    with open(tmp_path / "data.cmg.h5", "r+b") as file:
        file.seek(offset)
        file.write(struct.pack("f", 7))
    before = identity(data)
    assert "label again with --force" in refusal(data, "--in-place")
    assert identity(data) == before
    cmg(data, "--in-place", "--force")
    assert_written_back(tmp_path / "data.cmg.h5")
