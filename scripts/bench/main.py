"""Runs the benchmark's sections and prints their table. scripts/benchmark.sh starts it."""

import argparse
import os
import platform
import signal
import sys
import tempfile
import time
from pathlib import Path

from binding import binding
from broadphase import broadphase
from earlier import earlier
from events import events
from hulls import hulls
from kitchen import cores, crowd, kitchen
from reading import analyze, reading
from replay import models, replay
from robots import kinematics, maniskill
from running import PROGRAM, Bench, BenchmarkError, run
from scenes import compound, formations
from step import command, growth, memory
from table import Table

SECTIONS = {
    section.__name__: section
    for section in (
        replay,
        maniskill,
        kinematics,
        models,
        kitchen,
        cores,
        crowd,
        hulls,
        earlier,
        memory,
        binding,
        command,
        growth,
        formations,
        compound,
        broadphase,
        reading,
        analyze,
        events,
    )
}
PEERS = ("jax", "coal", "libpinocchio", "mujoco-python", "newton", "warp-lang", "h5py")


def setting() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    records = (path.stem.rsplit("-", 2) for path in Path(sys.prefix, "conda-meta").glob("*.json"))
    peers = sorted(f"{name} {version}" for name, version, _ in records if name in PEERS)
    program = "; ".join(run(PROGRAM, "--version").output.splitlines())
    processor = models[0] if models else platform.machine()
    return f"{processor}, {len(os.sched_getaffinity(0))} cores. {program}. {', '.join(peers)}."


def run_section(name: str, table: Table, quick: bool) -> bool:
    """A section that fails adds no figures."""
    start, results = time.monotonic(), Table()
    with tempfile.TemporaryDirectory(prefix="rows-", dir=os.environ["CMG_SCRATCH"]) as folder:
        try:
            SECTIONS[name](Bench(results, Path(folder), quick))
        except BenchmarkError as error:
            print(f"{name} FAILED: {error}", file=sys.stderr)
            table.notes.append(f"**The section {name} failed.**")
            return False
    table.lines += results.lines
    table.notes += [note for note in dict.fromkeys(results.notes) if note not in table.notes]
    print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark.sh")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("sections", nargs="*", metavar="SECTION")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name}; choose from {', '.join(SECTIONS)}")
    # As an exception, so that the large files are removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    table = Table(notes=[setting()])
    if arguments.quick:
        table.notes.append("A quick run: the sizes are too small for the figures to mean much.")
    passed = [run_section(name, table, arguments.quick) for name in arguments.sections or SECTIONS]
    print(table.markdown())
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
