"""Making a run go wrong at a chosen point, through tests/faults/faults.c."""

import collections
import itertools
import re
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BUILD, command_line, environment, step_qpos, write_step


def fault(directory, action=None, **settings):
    """The environment for a run; the settings are at, match, rank, log and pace."""
    settings = {"dir": directory.resolve(), "action": action, **settings}
    variables = {f"FAULT_{key.upper()}": v for key, v in settings.items() if v is not None}
    return {"LD_PRELOAD": BUILD / "libcmg_faults.so", **variables}


def write_shards(directory, rows):
    """A directory of qpos shards with so many rows each."""
    directory.mkdir()
    for index, count in enumerate(rows):
        write_step(directory / f"shard_{index}.h5", {"qpos": step_qpos(count, seed=index)})
    return directory


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_held(log):
    return log.exists() and "held" in log.read_text().splitlines()


def held_run(directory, *arguments, ranks=None, at=1, **settings):
    """Start a run, and return it once it stands still at the chosen call."""
    with tempfile.NamedTemporaryFile(delete=False) as file:
        log = Path(file.name)
    run = subprocess.Popen(
        command_line(*arguments, ranks=ranks),
        env=environment(**fault(directory, "HOLD", at=at, log=log, **settings)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    run.log = log
    wait_until(lambda: is_held(log) or run.poll() is not None)
    assert is_held(log), run.stderr.read()
    return run


def release(run, signal=None):
    """Let a held run go on, by a signal if one is given, and return its status and messages."""
    if signal:
        run.send_signal(signal)
    else:
        run.log.unlink()
    stderr = run.communicate(timeout=120)[1]
    run.log.unlink(missing_ok=True)
    return run.returncode, stderr


def turning_points(calls):
    """The first and last call in each stretch of like calls, and the middle one in a long stretch.

    Each is given as the settings that choose it among its like, since commits come by the clock and
    shift the place of a call among all the others. Every block makes the same stretches, so one
    that follows the same call is taken only the first few times, and then at every
    fourfold count.
    """
    points, seen, met = [], collections.Counter(), collections.Counter()
    before = None
    for call, stretch in itertools.groupby(calls):
        length = len(list(stretch))
        met[before, call] += 1
        if met[before, call] in (1, 2, 3, 4, 16, 64, 256):
            places = {1, length} | ({length // 2} if length > 8 else set())
            points += [{"match": call, "at": seen[call] + place} for place in sorted(places)]
        seen[call] += length
        before = call
    return points


def up_to(name, ending, calls):
    """The calls through the first `name` on a path with that ending."""
    matches = [call.startswith(name) and call.endswith(ending) for call in calls]
    return calls[:1 + matches.index(True)]


def rows_kept(stderr):
    """What a resumed run says that it kept."""
    said = re.search(r"kept ([\d,]+)", stderr)
    return int(said[1].replace(",", "")) if said else 0
