"""Launchers whose tasks cannot reach one another, and the job script among mock commands."""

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


def run_job_script(folder, mocks, **variables):
    for name, text in mocks.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    variables.update(PATH=f"{folder}:{os.environ['PATH']}", CMG_BATCH="true", SLURM_JOB_ID="1")
    return subprocess.run([ROOT / "scripts/slurm/job.sbatch", "a.h5"], env=variables, text=True,
                          stdout=subprocess.PIPE, check=False)


@pytest.mark.parametrize("slurm, ranks", [({"SLURM_TASKS_PER_NODE": "4(x2),3"}, 11),
                                          ({"SLURM_TASKS_PER_NODE": "32"}, 32),
                                          ({"SLURM_TASKS_PER_NODE": "8", "SLURM_NTASKS": "6"}, 6)])
def test_the_job_script_starts_a_rank_for_each_task(tmp_path, slurm, ranks):
    job = run_job_script(tmp_path, {"mpirun": 'echo "$@"'}, SLURM_JOB_NUM_NODES="3", **slurm)
    assert job.returncode == 0
    assert job.stdout.split()[:2] == ["-np", str(ranks)]


def test_the_job_s_folder_is_gone_before_a_requeue_ends_its_processes(tmp_path):
    mocks = {"mpirun": 'ls -d "$TMPDIR"; exit 75', "squeue": "echo RUNNING",
             "scontrol": "kill -KILL $PPID"}
    shared = tmp_path / "tmp"
    shared.mkdir()
    job = run_job_script(tmp_path, mocks, TMPDIR=shared, SLURM_NTASKS="1")
    assert job.returncode == -signal.SIGKILL
    assert os.path.dirname(job.stdout) == str(shared)
    assert os.listdir(shared) == []
