"""events and select beside h5py's read of the datasets that they use, and their memory."""

from pathlib import Path

import h5py

from reading import BUFFER_BYTES, stream
from running import (
    DRIVERS,
    PROGRAM,
    Bench,
    discard,
    in_turn,
    label,
    labels_of,
    least_wall,
    on_cores,
    require,
    run,
    timed,
)
from table import Figure, megabytes, seconds

STORIES = ["status", "time", "touch_offset", "touch_pair", "touch_normal", "touch_slip"]
STORIES += ["touch_mode", "height_offset", "height_body", "height"]
CONTACTS = ["status", "touch_offset", "touch_pair", "touch_gap"]
# Each command's options, the datasets that it uses, and the faults of the episodes that it selects.
CASES = [
    (["events"], STORIES, None),
    (["select", "--event", "drop:cubeA"], STORIES, {"drop"}),
    (["select", "--touch", "gripper*,table", "--max-depth", "0.01"], CONTACTS, {"hit"}),
]


def pick_labels(path: Path, rows: int) -> tuple[Path, dict[str, str]]:
    """The labels, and each episode's fault."""
    run(PROGRAM, "demo", path, "--task", "pick", "--rows", rows)
    label(path, "--sparse", threads=2)
    with h5py.File(path) as file:
        faults = {group.name: group.attrs["fault"] for group in file["data"].values()}
    discard(path)
    return labels_of(path), faults


def peak(labels: Path, words: list[str]) -> Figure:
    output = run(DRIVERS / "peak_memory", PROGRAM, words[0], labels, *words[1:]).output
    return megabytes(1024 * int(output.split()[-1]))


def compare_times(
    bench: Bench, measure: str, labels: Path, words: list[str], names: list[str], cores: int
) -> str:
    """Gives the command's output."""
    with on_cores(cores):
        ours, small, large = in_turn(
            bench.repeats(5),
            lambda: run(PROGRAM, words[0], labels, *words[1:]),
            timed(lambda: stream(labels, names, BUFFER_BYTES)),
            timed(lambda: stream(labels, names, 8 * BUFFER_BYTES)),
        )
    bench.table.compare(
        f"{measure}, wall time on {'one core' if cores == 1 else 'two cores'}",
        seconds(least_wall(ours)),
        "h5py's read",
        seconds(least_wall(small + large)),
        "≤ 2",
    )
    return str(ours[0].output)


def events(bench: Bench) -> None:
    count = bench.size(10_000_000)
    labels, faults = pick_labels(bench.folder / "pick.h5", count)
    tenth, _ = pick_labels(bench.folder / "tenth.h5", count // 10)
    with on_cores(1):
        start = least_wall([run(PROGRAM, "--version") for _ in range(bench.repeats(10))])
    bench.table.notes.append(
        f"Our times include the program's start, {seconds(start)}; h5py's leave out Python's."
    )
    for words, names, wanted in CASES:
        measure = f"`{' '.join(words)}` on {count:,} rows of the pick demo"
        for cores in 1, 2:
            output = compare_times(bench, measure, labels, words, names, cores)
        if wanted:
            planted = {name for name, fault in faults.items() if fault in wanted}
            selected = {line.rpartition(":")[2] for line in output.splitlines()}
            require(selected == planted, "select finds the planted faults")
        else:
            require(f"Over {len(faults):,} episodes" in output, "events reads them all")
        compare_times(bench, "The same on a tenth of the rows", tenth, words, names, 2)
        bench.table.compare(
            f"{measure}, peak memory",
            peak(labels, words),
            "a tenth of the rows",
            peak(tenth, words),
            "≤ 1.1",
        )
