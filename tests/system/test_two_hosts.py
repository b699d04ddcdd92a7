"""Ranks on two hosts, which scripts/test-two-hosts.sh sets up."""

import shlex
import subprocess
from pathlib import Path

import pytest

from faults import fault, write_shards
from harness import PROGRAM, assert_same_labels, cmg, environment, label, read_labels

ON_HOST = Path(__file__).with_name("on-host.sh")
FIRST, SECOND = "192.0.2.1", "192.0.2.2"
OPTIONS = ["--contacts", "--candidates"]


def on_host(address, *words, env=None):
    command = [ON_HOST, address, shlex.join(map(str, words))]
    return subprocess.run(
        command, env=environment(**(env or {})), capture_output=True, text=True, timeout=120
    )


def mpirun(*words, env=None):
    """Two ranks on the first host and one on the second, with TCP as the only transport."""
    settings = {"plm_rsh_agent": ON_HOST, "btl": "tcp,self", "btl_tcp_if_include": "wire"}
    options = [word for name, value in settings.items() for word in ("--mca", name, value)]
    options += [word for name in env or {} for word in ("-x", name)]
    hosts = f"{FIRST}:2,{SECOND}:1"
    return on_host(FIRST, "mpirun", "--host", hosts, "--bind-to", "none", *options, *words, env=env)


@pytest.fixture
def shards(tmp_path):
    return write_shards(tmp_path / "shards", [150_000, 7, 250_000])


def test_ranks_are_on_both_hosts():
    assert sorted(mpirun("hostname").stdout.split()) == ["host1", "host1", "host2"]


def test_same_labels_as_on_one_host(shards, tmp_path):
    output, log = tmp_path / "two.cmg.h5", tmp_path / "calls"
    watch = fault(tmp_path, match="pwrite *.partial", rank=2, log=log)
    result = mpirun(PROGRAM, shards, "-o", output, *OPTIONS, env=watch)
    assert result.returncode == 0, result.stderr
    assert log.read_text(), "the second host wrote nothing"
    assert_same_labels(read_labels(output), label(shards, *OPTIONS))
    cmg("verify", output)


def test_resume_after_the_second_host_dies(shards, tmp_path):
    output = tmp_path / "two.cmg.h5"
    death = fault(tmp_path, "KILL", at=2, match="pwrite *.partial", rank=2)
    assert mpirun(PROGRAM, shards, "-o", output, *OPTIONS, env=death).returncode != 0
    assert not output.exists()
    result = mpirun(PROGRAM, shards, "-o", output, *OPTIONS)
    assert result.returncode == 0, result.stderr
    assert_same_labels(read_labels(output), label(shards, *OPTIONS))
