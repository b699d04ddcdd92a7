"""Launchers whose tasks cannot reach one another, and the ranks that the job script asks for."""

import os
import signal
import subprocess

import pytest

from harness import ROOT, cmg, step_qpos, write_h5


@pytest.mark.parametrize("size, rank", [("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
                                        ("SLURM_STEP_NUM_TASKS", "SLURM_PROCID")])
def test_tasks_that_are_each_alone_are_refused(tmp_path, size, rank):
    source = write_h5(tmp_path / "a.h5", {"qpos": step_qpos(30)})
    for number in (0, 1):
        result = cmg(source, "--scene", "step", env={size: 2, rank: number}, status=2)
        assert ("no way to reach one another" in result.stderr) == (number == 0)
    assert os.listdir(tmp_path) == ["a.h5"]


@pytest.mark.parametrize("slurm, ranks", [({"SLURM_TASKS_PER_NODE": "4(x2),3"}, 11),
                                          ({"SLURM_TASKS_PER_NODE": "32"}, 32),
                                          ({"SLURM_TASKS_PER_NODE": "8", "SLURM_NTASKS": "6"}, 6)])
def test_the_job_script_starts_a_rank_for_each_task(tmp_path, slurm, ranks):
    (tmp_path / "mpirun").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "mpirun").chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CMG_BATCH": "true",
                 "SLURM_JOB_ID": "1", "SLURM_JOB_NUM_NODES": "3", **slurm}
    printed = subprocess.check_output([ROOT / "scripts/slurm/job.sbatch", "a.h5"], env=variables)
    assert printed.split()[:2] == [b"-np", b"%d" % ranks]


def test_the_job_s_folder_is_gone_before_a_requeue_ends_its_processes(tmp_path):
    programs = {"mpirun": 'ls -d "$TMPDIR"; exit 75', "squeue": "echo RUNNING",
                "scontrol": "kill -KILL $PPID"}
    for name, text in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / name).chmod(0o755)
    shared = tmp_path / "tmp"
    shared.mkdir()
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "CMG_BATCH": "true", "TMPDIR": shared,
                 "SLURM_JOB_ID": "1", "SLURM_NTASKS": "1"}
    job = subprocess.run([ROOT / "scripts/slurm/job.sbatch", "a.h5"], env=variables, text=True,
                         capture_output=True, check=False)
    assert job.returncode == -signal.SIGKILL
    assert os.path.dirname(job.stdout) == str(shared)
    assert os.listdir(shared) == []
