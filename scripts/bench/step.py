"""The step catalog: in memory, file to file, and as the rows grow."""

import ctypes
import functools
from pathlib import Path
from typing import Any, Callable

import numpy as np

import rows
from rows import Array
from running import (
    DRIVERS,
    Bench,
    Run,
    call,
    discard,
    in_turn,
    label,
    labels_of,
    least_cpu,
    least_wall,
    on_cores,
    peak_bytes,
    read,
    require,
    run,
    timed,
)
from table import megabytes, rate, seconds

TEMPLATES = 24
TOLERANCE = 1e-5
# The sizes at which each way of writing it in JAX was fastest.
JAX_BATCHES = {"in_stages": 16384, "in_one_piece": 512, "by_template": 512}
TUNED_FORMS = ("in_stages", "in_one_piece")


class Labeller:
    """libcmg on rows in memory, into arrays that are made once."""

    def __init__(self, poses: Array) -> None:
        count = len(poses)
        self.poses = poses
        self.gap = np.zeros((count, TEMPLATES), np.float32)
        self.rest = [
            np.zeros((count, TEMPLATES), "u1"),
            np.zeros(count, "u1"),
            np.zeros(count, "i4"),
        ]

    def __call__(self) -> Array:
        arguments = (self.poses, len(self.poses), self.gap, *self.rest)
        require(call("cmg", "label_step", ctypes.c_bool, *arguments), "libcmg labels the rows")
        return self.gap


@functools.cache
def jax_function(form: str) -> Callable[[Any], Any]:
    """Call it on one core: JAX's threads start here."""
    import jax

    import jax_plain
    import jax_step

    jax.config.update("jax_cpu_enable_async_dispatch", False)
    function: Callable[[Any], Any] = getattr(jax_step if form in TUNED_FORMS else jax_plain, form)()
    return function


def jax_side(form: str, poses: Array, ours: Array) -> Callable[[], Run]:
    """Compiled, checked, and with the rows already in JAX's memory."""
    function = jax_function(form)
    import jax

    batches = [jax.device_put(batch) for batch in poses.reshape(-1, JAX_BATCHES[form], 5, 7)]
    share = share_agreeing(ours, np.concatenate([function(batch) for batch in batches]))
    # Where two separating axes tie, either may be taken, and the other faces' gaps then differ.
    require(share[0] == 1 and share[1] > 0.999, f"JAX's gaps are ours, not only in {share}")

    def work() -> None:
        for batch in batches:
            function(batch).block_until_ready()

    return timed(work)


def share_agreeing(ours: Array, theirs: Array) -> tuple[float, float]:
    """The shares of the pairs' least gaps, and of all gaps, that are within the tolerance."""
    least = ours.reshape(-1, 6).min(axis=1) - theirs.reshape(-1, 6).min(axis=1)
    return float(np.mean(abs(least) <= TOLERANCE)), float(np.mean(abs(ours - theirs) <= TOLERANCE))


def memory_rows(bench: Bench) -> Array:
    return rows.step_rows(max(JAX_BATCHES.values()) * (2 if bench.quick else 64))


def memory(bench: Bench) -> None:
    poses = memory_rows(bench)
    labeller = Labeller(poses)
    gap = labeller()
    overlapping = np.mean((gap < 0).any(axis=1))
    require(overlapping > 0.5, "more than half of the rows overlap")
    few = len(poses) // 32  # for the slower peers
    coal_gap = np.zeros((few, TEMPLATES), np.float32)
    with on_cores(1):
        ours, coal, plain, *forms = in_turn(
            bench.repeats(5),
            timed(labeller),
            timed(lambda: call("coal", "coal_step", None, poses, few, coal_gap)),
            jax_side("by_template", poses[:few], gap[:few]),
            *(jax_side(form, poses, gap) for form in TUNED_FORMS),
        )
    coal_share = share_agreeing(gap[:few], coal_gap)[1]
    require(coal_share > 0.999, f"Coal's gaps are ours, not only in {coal_share:.2%}")

    table, measure = bench.table, "Step catalog in memory, one core"
    our_rate = rate(len(poses), least_cpu(ours))
    staged, whole = (rate(len(poses), least_cpu(runs)) for runs in forms)
    table.bound(measure, our_rate, "≥", rate(5_000_000, 1))
    table.compare(measure, our_rate, "tuned JAX", max(staged, whole), "")
    table.compare(measure, our_rate, "plain JAX", rate(few, least_cpu(plain)), "")
    table.compare(measure, our_rate, "Coal", rate(few, least_cpu(coal)), "≥ 150")
    table.notes += [
        f"{overlapping:.0%} of the step rows have an overlap.",
        f"Tuned JAX gave {staged} with a `jit(vmap)` for each stage, and {whole} with one for all.",
        f"Coal agreed within {TOLERANCE:g} m on {coal_share:.2%} of the gaps.",
    ]


def check_step_labels(source: Path) -> None:
    """The file's first and last rows have the bits that libcmg gives in memory."""
    for part in (slice(10_000), slice(-10_000, None)):
        expected = Labeller(read(source, "pose", part))()
        require(
            np.array_equal(read(labels_of(source), "gap", part), expected), "the gaps are right"
        )


WAYS_OF_WRITING = {
    "at-end": "with one sync at the end",
    "as-it-goes": "sending each block to the disk at once",
    "dropping": "also giving up written pages",
    "syncing": "also syncing every 128 MB",
}


def spread(runs: list[Run]) -> str:
    walls = [each.wall for each in runs]
    return f"{min(walls):.2f}/{np.median(walls):.2f}/{max(walls):.2f} s"


def plain_io(source: Path, size: int, writing: str) -> Run:
    output = source.with_suffix(".plain")
    result = run(DRIVERS / "plain_io", source, output, size, writing)
    discard(output)
    return result


def command(bench: Bench) -> None:
    count = bench.size(16_000_000)
    source = rows.write_step_file(bench.folder / "step.h5", count)
    poses = memory_rows(bench)
    with on_cores(1):
        gap = Labeller(poses)()
        alone, *forms = in_turn(
            bench.repeats(2),
            lambda: label(source),
            *(jax_side(form, poses, gap) for form in TUNED_FORMS),
        )
    size = labels_of(source).stat().st_size
    with on_cores(2):
        *copies, ranks = in_turn(
            bench.repeats(3),
            *(functools.partial(plain_io, source, size, way) for way in WAYS_OF_WRITING),
            lambda: label(source, ranks=2),
        )
    check_step_labels(source)

    table, measure = bench.table, f"Whole command on {count:,} rows"
    jax = rate(len(poses), min(map(least_cpu, forms)))
    plain = seconds(min(map(least_wall, copies)))
    table.compare(f"{measure}, by CPU time", rate(count, least_cpu(alone)), "tuned JAX", jax, "")
    table.compare(
        f"{measure}, wall time on 2 ranks", seconds(least_wall(ranks)), "plain I/O", plain, "≤ 1.3"
    )
    spreads = [f"{how}, {spread(runs)}" for how, runs in zip(WAYS_OF_WRITING.values(), copies)]
    table.notes.append(
        f"Least, median and greatest wall time for {megabytes(source.stat().st_size)} in and "
        f"{megabytes(size)} out: cmg-batch, {spread(ranks)}; plain I/O {'; '.join(spreads)}."
    )


def growth(bench: Bench) -> None:
    count = bench.size(2_000_000)
    small = rows.write_step_file(bench.folder / "small.h5", count)
    large = rows.write_step_file(bench.folder / "large.h5", 10 * count)
    with on_cores(1):
        few, many = in_turn(bench.repeats(2), lambda: label(small), lambda: label(large))
    with on_cores(2):
        few_peak, many_peak = (megabytes(peak_bytes([label(f, ranks=2)])) for f in (small, large))
    check_step_labels(large)

    table, measure, base = bench.table, f"{10 * count:,} rows", f"{count:,} rows"
    times = seconds(least_wall(many)), seconds(least_wall(few))
    table.compare(f"{measure}, wall time on one core", times[0], base, times[1], "≤ 11")
    table.compare(f"{measure}, peak memory a rank", many_peak, base, few_peak, "≤ 1.1")
    table.bound("The greater of those peaks", max(few_peak, many_peak), "≤", megabytes(200e6))
