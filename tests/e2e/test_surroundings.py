"""Labelling under odd launchers, on NFS, and beside a user who handles the unfinished file."""

import os
import subprocess

import h5py
import pytest

from faults import fault
from harness import BUILD, cmg, command_line, refusal, step_qpos, write_step


@pytest.fixture(autouse=True)
def dataset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_step("a.h5", {"qpos": step_qpos(3000)})


@pytest.fixture
def draft(tmp_path):
    stop = fault(tmp_path, "USR1", match="pwrite *.partial", at=30)
    cmg("a.h5", "--threads", 1, env=stop, status=75)
    return "a.cmg.h5.partial"


def test_messages_stay_out_of_the_labels_when_streams_are_closed():
    closing = ["sh", "-c", 'exec "$@" >&- 2>&-', "sh"]
    subprocess.run(closing + command_line("a.h5"))
    cmg("verify", "a.cmg.h5")


def test_the_launcher_of_another_mpi_is_refused():
    for rank in (0, 1):
        result = cmg("a.h5", env={"PMI_SIZE": 2, "PMI_RANK": rank}, status=2)
        assert ("no way to reach one another" in result.stderr) == (rank == 0)
    assert os.listdir() == ["a.h5"]


def test_ranks_go_past_the_cache_of_nfs():
    nfs = {"LD_PRELOAD": BUILD / "libcmg_nfs.so"}
    assert cmg("a.h5", ranks=2, env=nfs).stderr.count("direct I/O") == 2
    assert "direct I/O" not in cmg("a.h5", "--force", env=nfs).stderr
    assert "direct I/O" not in cmg("a.h5", "--force", ranks=2).stderr


def test_an_unfinished_file_is_never_up_to_date(draft):
    assert "ends in .partial" in refusal("a.h5", "-o", draft)
    os.rename(draft, "a.cmg.h5")
    assert f"rename it to {draft}" in refusal("a.h5")
    os.rename("a.cmg.h5", draft)
    assert "resuming" in cmg("a.h5").stderr


def test_an_unfinished_file_that_is_open_elsewhere_is_kept(draft):
    with h5py.File(draft, "r+"):
        assert "open for writing elsewhere" in refusal("a.h5", "--force")
    with h5py.File(draft, "r"):
        assert "open in another program" in refusal("a.h5", status=1)
    assert "kept 3,000 of 3,000 rows" in cmg("a.h5").stderr
    cmg("verify", "a.cmg.h5")


def test_labels_that_are_open_for_writing_are_not_called_stale():
    cmg("a.h5")
    with h5py.File("a.cmg.h5", "r+"):
        assert "open for writing elsewhere" in refusal("a.h5")


def test_a_damaged_unfinished_file_gives_way_to_force(draft):
    os.truncate(draft, 5000)
    assert "--force" in refusal("a.h5")
    cmg("a.h5", "--force")
