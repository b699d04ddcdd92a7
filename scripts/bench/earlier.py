"""Dense labels, beside an earlier release of cmg-batch."""

import os
from pathlib import Path

import numpy as np

import rows
from reading import EPISODE_ROWS, write_both_ways
from recordings import Episode, choose, write_copies
from running import PROGRAM, Bench, in_turn, label, labels_of, least_cpu, on_cores, read, require
from table import rate

EARLIER = os.environ.get("CMG_EARLIER")


def last_gaps(source: Path, count: int) -> rows.Array:
    labels = labels_of(source)
    return read(labels, "gap", slice(-count, None))[:, np.argsort(read(labels, "template"))]


def race(
    bench: Bench, files: list[Path], count: int, options: tuple[object, ...], *ours: str
) -> list[float]:
    """Each program's CPU time on the long file, less that on the short. `ours` are options that
    only the present one gets."""
    gaps = {}

    def side(program: Path, source: Path) -> object:
        result = label(source, *options, *(ours if program == PROGRAM else ()), program=program)
        gaps[program] = last_gaps(source, count)
        return result

    programs = PROGRAM, Path(str(EARLIER))
    with on_cores(1):
        sides = [lambda p=program, s=source: side(p, s) for program in programs for source in files]
        times = [least_cpu(runs) for runs in in_turn(bench.repeats(3), *sides)]
    new, old = gaps.values()
    # Where two directions of least overlap tie, a box's other faces may differ.
    agree = new.shape == old.shape and np.mean(abs(new - old) < 2e-5) > 0.999
    require(agree, "both releases give the same gaps")
    return [bench.beyond(times[1], times[0]), bench.beyond(times[3], times[2])]


def every_gap(bench: Bench, episode: Episode) -> None:
    copies = bench.size(20)
    files = [bench.folder / "once.h5", bench.folder / "many.h5"]
    write_copies(files[0], episode, 1)
    options = write_copies(files[1], episode, 1 + copies)
    label(files[0], *options, program=Path(str(EARLIER)))
    pairs = read(labels_of(files[0]), "body")[read(labels_of(files[0]), "pair_body")]
    same_pairs = [f"--pair={a},{b}" for a, b in pairs]
    count = len(episode.states)
    times = race(bench, files, count, options, "--dense", "--no-touches", *same_pairs)
    ours, theirs = (rate(copies * count, time) for time in times)
    measure = f"{episode.name}, every gap at any distance, one core"
    bench.table.compare(measure, ours, "the earlier release", theirs, "≥ 2")


def earlier(bench: Bench) -> None:
    if not EARLIER:
        bench.table.notes.append("Skipped the earlier release: set CMG_EARLIER to its program.")
        return
    few, plain, packed = 1000, bench.size(4_000_000), bench.size(10_000) * EPISODE_ROWS
    short = rows.write_step_file(bench.folder / "short.h5", few)
    cases = [(f"{plain:,} rows", rows.write_step_file(bench.folder / "long.h5", plain), plain)]
    stored = write_both_ways(bench.folder, rows.step_rows(packed))
    for what, source, count in cases + [(*each, packed) for each in stored.items()]:
        ours, theirs = (rate(count - few, time) for time in race(bench, [short, source], few, ()))
        measure = f"Step scene, {what}, one core"
        bench.table.compare(measure, ours, "the earlier release", theirs, "≥ 1")
    for episode in choose(bench, "Stack", "LIBERO bowl"):
        every_gap(bench, episode)
