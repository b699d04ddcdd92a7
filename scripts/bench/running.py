"""Running and timing both sides."""

import contextlib
import ctypes
import functools
import os
import resource
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, NamedTuple, Sequence

import h5py

from rows import Array
from table import Table

BUILD = Path(os.environ["CMG_BUILD"])
PROGRAM = BUILD / "cmg-batch"
DRIVERS = BUILD / "bench"


class BenchmarkError(Exception):
    """A command failed, or two answers differ."""


def require(holds: Any, claim: str) -> None:
    if not holds:
        raise BenchmarkError(f"it should be that {claim}")


@dataclass
class Bench:
    """What a section works with. Its folder is emptied afterwards."""

    table: Table
    folder: Path
    quick: bool

    def size(self, full: int) -> int:
        return max(full // 50, 1) if self.quick else full

    def repeats(self, full: int) -> int:
        return 1 if self.quick else full

    def beyond(self, long: float, short: float) -> float:
        """A long run's time less a short one's. In a quick run that would be only noise."""
        require(self.quick or long > short, "more rows take longer, as they do on idle cores")
        return long if self.quick else long - short


class Run(NamedTuple):
    wall: float
    cpu: float
    output: str


def run(*command: object) -> Run:
    words = [str(word) for word in command]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    result = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != 0:
        raise BenchmarkError(f"{' '.join(words)} gave {result.returncode}:\n{result.stderr}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(wall, cpu, result.stdout)


def discard(path: Path) -> None:
    """Remove a file now, so that freeing its blocks is not charged to the next run's sync."""
    path.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def labels_of(source: Path) -> Path:
    return source.with_suffix(".cmg.h5")


def label(
    source: Path, *options: object, ranks: int = 1, threads: int = 1, program: Path = PROGRAM
) -> Run:
    """Label afresh into labels_of(source). The output is each rank's peak memory."""
    discard(labels_of(source))
    launcher = ["mpirun", "--bind-to", "none", "-np", ranks] if ranks > 1 else []
    command = [program, source, "-o", labels_of(source), "--threads", threads, "--quiet", *options]
    return run(*launcher, DRIVERS / "peak_memory", *command)


def peak_bytes(runs: Sequence[Run]) -> int:
    return 1024 * max(int(word) for each in runs for word in each.output.split())


def least_wall(runs: Sequence[Run]) -> float:
    return min(each.wall for each in runs)


def least_cpu(runs: Sequence[Run]) -> float:
    return min(each.cpu for each in runs)


def in_turn(repeats: int, *sides: Callable[[], Any]) -> list[list[Any]]:
    """Each side's results. They take turns, so that a slow spell of the machine hits all alike."""
    rounds = [[side() for side in sides] for _ in range(repeats)]
    return [list(results) for results in zip(*rounds)]


def timed(work: Callable[[], object]) -> Callable[[], Run]:
    """Make work within this process a side."""

    def side() -> Run:
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        return Run(time.perf_counter() - wall, time.process_time() - cpu, "")

    return side


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Threads and commands that start within this keep to those cores for good."""
    allowed = os.sched_getaffinity(0)
    require(len(allowed) >= count, f"this process may use {count} cores")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


@functools.cache
def driver(library: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(DRIVERS / f"lib{library}_driver.so"))


def call(library: str, name: str, result: Any, *arguments: Any) -> Any:
    """Call a driver's function. Arrays go by address, and Python's integers as int64_t."""
    function = getattr(driver(library), name)
    function.restype = result
    return function(*map(as_c, arguments))


def as_c(value: Any) -> Any:
    if isinstance(value, int):
        return ctypes.c_int64(value)
    return value if isinstance(value, ctypes.c_void_p) else ctypes.c_void_p(value.ctypes.data)


def read(path: Path, name: str, rows: slice = slice(None)) -> Array:
    with h5py.File(path) as file:
        dataset = file[name]
        values: Array = (dataset.asstr() if dataset.dtype == object else dataset)[rows]
    return values
