"""Runs that are killed, stopped or failed part-way, and then resumed."""

import os
import re
import shutil
import signal

import h5py
import pytest

from faults import (
    fault, held_run, release, rows_kept, turning_points, up_to, wait_until, write_shards,
)
from harness import assert_same_labels, cmg, read_labels, refusal

ROWS = [9000, 1, 0, 7500]
EXTRAS = ("--contacts", "--candidates")
SPARSE = ("--sparse", "--touches", "--contacts")
# Writes from one commit to the next: about five blocks.
PACE = 32
MIDWAY = {"match": "pwrite *.partial", "at": 60}


class Case:
    """One command that writes into a folder of its own, and what it gives when undisturbed."""

    def __init__(self, folder, *arguments):
        self.folder = folder / "output"
        self.output = self.folder / "out.cmg.h5"
        self.arguments = [*arguments, "-o", self.output]
        self.folder.mkdir()
        self.calls = self.trace()
        self.expected = read_labels(self.output)
        self.clear()

    def clear(self):
        for path in self.folder.iterdir():
            path.unlink()

    def disturb(self, action=None, ranks=None, threads=1, **settings):
        env = fault(self.folder, action, pace=PACE, **settings)
        return cmg(*self.arguments, "--threads", threads, ranks=ranks, env=env, status=None)

    def trace(self):
        """Run to the end, and return the calls that changed a file."""
        log = self.folder.with_name("calls")
        log.write_text("")
        assert self.disturb(log=log).returncode == 0
        return log.read_text().splitlines()

    def resume(self, *options, ranks=None):
        """Finish the run, check its result, and return the number of rows that it kept."""
        stderr = cmg(*self.arguments, *options, ranks=ranks).stderr
        assert_same_labels(read_labels(self.output), self.expected)
        assert os.listdir(self.folder) == [self.output.name]
        cmg("verify", self.output)
        self.clear()
        return rows_kept(stderr)


@pytest.fixture
def shards(tmp_path):
    return write_shards(tmp_path / "shards", ROWS)


@pytest.fixture
def case(tmp_path, shards):
    return Case(tmp_path, shards, *EXTRAS)


def kill_everywhere(case, action):
    """Kill the run in every stretch of its calls, and resume it on other ranks and threads."""
    unpublished = turning_points(up_to("rename", ".partial", case.calls))
    kept = []
    for index, point in enumerate(turning_points(case.calls)):
        print(point)
        status = case.disturb(action, **point).returncode
        if status == 0 and point["match"].startswith("fdatasync"):
            case.clear()  # this run happened to commit less often
            continue
        assert status == -signal.SIGKILL
        assert case.output.exists() == (point not in unpublished)
        rows = case.resume("--threads", 1 + index % 2, ranks={7: 2, 15: 3}.get(index % 16))
        if point in unpublished:
            kept.append(rows)
    assert len(kept) >= 20 and len(set(kept)) >= 3
    assert (kept[0], kept[-1]) == (0, sum(ROWS))


@pytest.mark.parametrize("options, action", [((), "KILL"), (EXTRAS, "TEAR"), (SPARSE, "TEAR")])
def test_killed_in_every_phase(tmp_path, shards, options, action):
    kill_everywhere(Case(tmp_path, shards, *options), action)


@pytest.mark.parametrize("options", [EXTRAS, SPARSE])
def test_merge_killed_in_every_phase(tmp_path, shards, options):
    case = Case(tmp_path, shards, *options)
    parts = [tmp_path / f"{part}.cmg.h5" for part in range(3)]
    for index, part in enumerate(parts):
        cmg(shards, *options, "--part", f"{index}/3", "-o", part)
    case.folder.rmdir()
    merge = Case(tmp_path, "merge", *parts)
    assert_same_labels(merge.expected, case.expected)
    kill_everywhere(merge, "KILL")


def test_killed_again_while_undoing_half_written_tables(case):
    writes = up_to("unlink", ".undo", case.calls).count(f"pwrite {case.output}.partial")
    case.disturb("TEAR", match="pwrite *.partial", at=writes - 4)
    wreck = shutil.copytree(case.folder, case.folder.with_name("wreck"))
    assert (wreck / "out.cmg.h5.partial.undo").exists()
    for point in turning_points(up_to("unlink", ".undo", case.trace())):
        case.clear()
        shutil.copytree(wreck, case.folder, dirs_exist_ok=True)
        assert case.disturb("TEAR", **point).returncode == -signal.SIGKILL
        assert case.resume() == sum(ROWS)


def test_a_draft_is_unfinished_under_any_name_until_its_last_write(case):
    draft = case.output.with_suffix(".h5.partial")
    writes = case.calls.count(f"pwrite {draft}")
    tables = up_to("unlink", ".undo", case.calls).count(f"pwrite {draft}")
    renumbering = [("pwrite *.partial", tables + 8)]
    # The draft is whole at the renaming, until the next run starts to renumber it.
    for kills in (renumbering, [("rename *.partial", 1), ("pwrite *.partial", 4)]):
        for match, at in kills:
            assert at < writes and case.disturb("KILL", match=match, at=at).returncode != 0
        draft.rename(case.output)
        with h5py.File(case.output) as file:
            assert "formation_band" in file
        assert " is unfinished" in refusal(*case.arguments)
        assert " is unfinished" in refusal("analyze", case.output)
        assert " is unfinished" in refusal("verify", case.output, status=1)
        case.output.rename(draft)
        assert case.resume() == sum(ROWS)


def test_tables_that_changed_in_the_draft_are_not_sealed(case):
    case.disturb("KILL", match="rename *.partial", at=1)
    with h5py.File(f"{case.output}.partial", "r+") as file:
        file["formation_count"][0] += 1
    assert "damaged" in refusal(*case.arguments, status=1)
    assert not case.output.exists()


def test_killed_over_and_over_it_gets_further_each_time(case):
    kept = [rows_kept(case.disturb("KILL", **MIDWAY).stderr) for _ in range(3)]
    kept.append(case.resume())
    assert kept == sorted(kept) and len(set(kept)) >= 3


def test_work_is_committed_every_few_seconds(case):
    run = held_run(case.folder, *case.arguments, "--threads", 1, **MIDWAY)
    # Only a commit writes while the one worker is held, and its second mark follows its first.
    wait_until(lambda: run.log.read_text().split("held")[1].count("pwrite") >= 2)
    status, _ = release(run, signal.SIGKILL)
    assert status == -signal.SIGKILL and 0 < case.resume("--force") < sum(ROWS)


@pytest.mark.parametrize("rank", [0, 2])
def test_one_rank_dies(case, rank):
    result = case.disturb("KILL", ranks=3, rank=rank, match="fdatasync *", at=1)
    assert result.returncode != 0 and not case.output.exists()
    case.resume(ranks=2)


def test_a_full_disk_fails_at_the_start_with_the_size_needed(case):
    message = refusal(
        *case.arguments, status=1, ranks=2, env=fault(case.folder, "ENOSPC", match="falloc*", at=1)
    )
    assert "No space left" in message
    needed = float(re.search(r"needs ([\d.]+) MB", message)[1]) * 1e6
    tensors = sum(case.expected[name].nbytes for name in ("gap", "band", "formation", "contact"))
    assert tensors < needed < 1.2 * tensors
    assert os.listdir(case.folder) == []


@pytest.mark.parametrize("options, action, words", [
    (EXTRAS, "ENOSPC", "No space left"), (EXTRAS, "EIO", "Input/output"),
    (SPARSE, "ENOSPC", "No space left"),
])
def test_a_write_error_loses_nothing_that_was_committed(tmp_path, shards, options, action, words):
    case = Case(tmp_path, shards, *options)
    assert case.disturb("USR1", **MIDWAY).returncode == 75
    stopped = shutil.copytree(case.folder, case.folder.with_name("stopped"))
    calls = [call for call in up_to("rename", ".partial", case.trace()) if "unlink" not in call]
    case.clear()
    shutil.copytree(stopped, case.folder, dirs_exist_ok=True)
    committed = case.resume()
    assert committed > 0
    for point in turning_points(calls)[action == "EIO"::2]:
        print(point)
        shutil.copytree(stopped, case.folder, dirs_exist_ok=True)
        result = case.disturb(action, **point)
        if result.returncode != 0 or not point["match"].startswith("fdatasync"):
            assert result.returncode == 1 and not case.output.exists(), result.stderr
            assert words in result.stderr and result.stderr.count("cmg-batch: error") == 1
            assert case.resume() >= committed
        case.clear()


def test_a_write_error_on_one_rank_ends_all(case):
    result = case.disturb("EIO", ranks=3, rank=1, match="fdatasync *", at=1)
    assert result.returncode == 1 and result.stderr.count("cmg-batch: error") == 1
    case.resume()


def test_changed_inputs_or_settings_are_not_resumed(case, shards):
    case.disturb("KILL", **MIDWAY)
    assert "--force" in refusal(*case.arguments, "--epsilon-on", 0.002)
    with h5py.File(shards / "shard_0.h5", "r+") as file:
        file["qpos"][0, 1] += 1
    assert "inputs have changed" in refusal(*case.arguments)
    assert rows_kept(cmg(*case.arguments, "--force").stderr) == 0
    gap = read_labels(case.output)["gap"]
    assert gap[0].max() > 0.9 and gap[1:].tobytes() == case.expected["gap"][1:].tobytes()


def test_an_input_that_changes_during_the_run_is_noticed(case, shards):
    run = held_run(case.folder, *case.arguments, "--threads", 1, match="pwrite *.partial")
    with h5py.File(shards / "shard_3.h5", "r+") as file:
        file["qpos"][:, 1] += 1
    status, stderr = release(run)
    assert status == 2 and "changed" in stderr and not case.output.exists()


@pytest.mark.parametrize("name", ["USR1", "TERM", "INT"])
def test_signals_commit_what_is_done(case, name):
    # Commits come at their usual pace here, so it takes the signal to cause one.
    env = fault(case.folder, name, **MIDWAY)
    stderr = cmg(*case.arguments, "--threads", 1, env=env, status=75).stderr
    assert name in stderr and "run the same command again" in stderr
    kept = case.resume()
    assert 0 < kept < sum(ROWS) and f"{kept:,} of {sum(ROWS):,} rows are kept" in stderr


def test_usr1_in_every_phase(case):
    for point in turning_points(case.calls)[::4]:
        status = case.disturb("USR1", **point).returncode
        assert status == (0 if case.output.exists() else 75)
        case.resume()


def test_usr1_sent_to_mpirun(case):
    run = held_run(case.folder, *case.arguments, ranks=2, match="pwrite *.partial", at=10)
    status, stderr = release(run, signal.SIGUSR1)
    assert status == 75 and stderr.count("stopped by the signal USR1") == 1
    assert case.resume(ranks=3) > 0


def test_a_second_run_is_refused_while_the_first_lives(case):
    first = held_run(case.folder, *case.arguments, match="pwrite *.partial", at=30)
    assert "another run is writing" in refusal(*case.arguments, "--force")
    assert release(first)[0] == 0
    assert_same_labels(read_labels(case.output), case.expected)
