"""The job scripts on the real Slurm that scripts/test-slurm.sh starts.

Slurm looks at time limits only twice a minute, so all the jobs are submitted at once. On its first
start each is held in the middle of its rows until a signal comes.
"""

import shlex
import subprocess
import time

import h5py
import pytest

from faults import fault, is_held, rows_kept, wait_until, write_shards
from harness import PROGRAM, ROOT, assert_same_labels, environment, label, read_labels
from pages import commands_of

SCRIPTS = ROOT / "scripts" / "slurm"
ROWS = [300_000, 11, 200_000]
# The script's own warning, 60 s before the limit, is then due at Slurm's first look.
SHORT = "--time=1"
SPARSE = ["--sparse", "--touches"]
HYBRID = ["--nodes=2", "--ntasks=2", "--cpus-per-task=2"]


def slurm(*words, **options):
    return subprocess.check_output([str(word) for word in words], text=True, **options).strip()


def write_holding_program(folder):
    """The program, wrapped so that each rank's first start waits for a signal part-way."""
    hold = fault(folder, "HOLD", at=20, match="pwrite *.partial", log=folder / "calls")
    settings = shlex.join(f"{name}={value}" for name, value in hold.items())
    wrapper = folder / "holding"
    wrapper.write_text(
        "#!/bin/sh\n"
        'echo "$TMPDIR" >>temporary-folders\n'
        f'[ -n "$SLURM_RESTART_COUNT" ] || [ "$1" = merge ] || export {settings}\n'
        f'exec {shlex.quote(str(PROGRAM))} "$@"\n'
    )
    wrapper.chmod(0o755)
    return wrapper


class Job:
    def __init__(self, folder, command, hold=True, shards="my shards", **variables):
        self.folder = folder
        self.shards = write_shards(folder / shards, ROWS)
        self.output = folder / f"{shards}.cmg.h5"
        program = write_holding_program(folder) if hold else PROGRAM
        (folder / "tmp").mkdir()
        env = environment(CMG_BATCH=program, TMPDIR=folder / "tmp", **variables)
        self.id = slurm(*command, cwd=folder, env=env).split()[-1]

    def field(self, name):
        return slurm("squeue", "-h", "--states=all", "--jobs", self.id, "--Format", name)

    def log(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("slurm-*.out")))


def run_queue_dry():
    """A requeued job would otherwise wait two minutes. It gets time enough to finish, too."""
    deadline, first_seen = time.monotonic() + 240, {}
    while queue := slurm("squeue", "--noheader", "--array", "--format=%i %r"):
        assert time.monotonic() < deadline, queue
        for line in queue.splitlines():
            job, reason = line.split(maxsplit=1)
            # The node takes a start within a second of the last end for a stale request.
            now = time.monotonic()
            if reason == "BeginTime" and now - first_seen.setdefault(job, now) > 3:
                update = ["scontrol", "update", f"JobId={job}", "StartTime=now", "TimeLimit=30"]
                subprocess.run(update, check=False)
        time.sleep(0.5)


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    def job(sbatch_options, *arguments, **options):
        command = ["sbatch", "--parsable", *sbatch_options, SCRIPTS / "job.sbatch", *arguments]
        return Job(tmp_path_factory.mktemp("job"), command, **options)

    def array(*arguments, **options):
        return Job(tmp_path_factory.mktemp("array"), [SCRIPTS / "array.sh", *arguments], **options)

    def documented(start):
        folder = tmp_path_factory.mktemp("manual")
        (folder / "scripts").symlink_to(ROOT / "scripts")
        (command,) = commands_of(ROOT / "docs" / "cluster.md", start)
        return Job(folder, ["bash", "-c", command], hold=False, shards="shards")

    submitted = {
        "mpirun": job([SHORT, *HYBRID], "my shards", "--contacts"),
        "srun": job([SHORT, *HYBRID], "my shards", "--contacts", CMG_LAUNCHER="srun --mpi=pmix"),
        "array": array(3, SHORT, "--", "my shards", "--contacts"),
        "sparse": job([SHORT, *HYBRID], "my shards", *SPARSE),
        "sparse array": array(2, SHORT, "--", "my shards", *SPARSE),
        "in place": array(2, "my shards", "--contacts", "--in-place", hold=False),
        "cancelled": job([], "my shards"),
        "given up": job([SHORT], "my shards", CMG_MAX_REQUEUES=0),
        "refused": job([], "my shards", "--no-such-option"),
        "refused array": array(2, "absent.h5"),
        "manual's job": documented("sbatch --nodes"),
        "manual's array": documented("scripts/slurm/array.sh"),
    }
    wait_until(lambda: is_held(submitted["cancelled"].folder / "calls"))
    slurm("scancel", submitted["cancelled"].id)
    run_queue_dry()
    return submitted


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return label(write_shards(tmp_path_factory.mktemp("plain") / "my shards", ROWS), "--contacts")


@pytest.mark.parametrize("launcher", ["mpirun", "srun"])
def test_job_requeues_itself_and_finishes(jobs, expected, launcher):
    job = jobs[launcher]
    assert (job.field("State"), job.field("RestartCnt")) == ("COMPLETED", "1"), job.log()
    assert "signal USR1" in job.log()
    assert 0 < rows_kept(job.log()) < sum(ROWS)
    assert "2 ranks" in job.log() and "4 threads" in job.log()
    assert_same_labels(read_labels(job.output), expected)


def test_array_requeues_each_task_and_merges(jobs, expected):
    job = jobs["array"]
    assert job.field("State") == "COMPLETED", job.log()
    for task in range(3):
        [log] = job.folder.glob(f"slurm-*_{task}.out")
        assert log.read_text().count("signal USR1") == 1
        assert rows_kept(log.read_text()) > 0
    assert_same_labels(read_labels(job.output), expected)


def test_no_two_tasks_share_mpi_s_folder_and_none_leaves_it(jobs):
    folder = jobs["array"].folder
    used = (folder / "temporary-folders").read_text().splitlines()
    assert len(set(used)) == len(used) == 3 + 3 + 1
    assert list((folder / "tmp").iterdir()) == []


@pytest.mark.parametrize("name", ["sparse", "sparse array"])
def test_sparse_labels_are_requeued_too(jobs, name):
    job = jobs[name]
    assert job.field("State") == "COMPLETED", job.log()
    assert "signal USR1" in job.log() and rows_kept(job.log()) > 0
    assert_same_labels(read_labels(job.output), label(job.shards, *SPARSE))


@pytest.mark.parametrize(
    "name, words", [("manual's job", "8 ranks"), ("manual's array", "8 threads")])
def test_the_manual_s_commands_give_the_labels(jobs, expected, name, words):
    job = jobs[name]
    assert job.field("State") == "COMPLETED" and words in job.log(), job.log()
    assert_same_labels(read_labels(job.output), expected, episodes=False)


def test_array_writes_back_after_its_merge(jobs, expected):
    job = jobs["in place"]
    assert job.field("State") == "COMPLETED", job.log()
    assert "up to date" in job.log()
    with h5py.File(job.shards / "shard_2.h5") as shard:
        assert shard["cmg/gap"][()].tobytes() == expected["gap"][-ROWS[2]:].tobytes()


@pytest.mark.parametrize(
    "name, state, words",
    [
        ("cancelled", "CANCELLED", "CANCELLED"),
        ("given up", "FAILED", "unfinished after 0 requeues"),
        ("refused", "FAILED", "--no-such-option"),
        ("refused array", "CANCELLED", "absent.h5"),
    ],
)
def test_other_ends_are_not_requeued(jobs, name, state, words):
    job = jobs[name]
    assert (job.field("State"), job.field("RestartCnt")) == (state, "0"), job.log()
    assert words in job.log()
    assert not job.output.exists()
