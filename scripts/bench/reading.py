"""Commands that should cost little more than reading their input does in h5py."""

import json
from pathlib import Path
from typing import Callable, Sequence

import h5py
import numpy as np

import rows
from rows import Array
from running import (
    PROGRAM,
    Bench,
    in_turn,
    label,
    labels_of,
    least_cpu,
    least_wall,
    on_cores,
    read,
    require,
    run,
    timed,
)
from step import Labeller
from table import seconds

EPISODE_ROWS = 100
BUFFER_BYTES = 1 << 20


def label_beside(
    bench: Bench, measure: str, source: Path, poses: Array, peer: Callable[[], None], target: str
) -> None:
    with on_cores(1):
        ours, theirs = in_turn(bench.repeats(3), lambda: label(source), timed(peer))
    gap = read(labels_of(source), "gap")
    require(np.array_equal(gap, Labeller(poses)()), "the gaps are those of the rows in memory")
    bench.table.compare(
        f"Labelling {measure}, wall time on one core",
        seconds(least_wall(ours)),
        "h5py's read",
        seconds(least_wall(theirs)),
        target,
    )
    bench.table.notes.append(f"Labelling {measure} took {seconds(least_cpu(ours))} of CPU time.")


def write_both_ways(folder: Path, poses: Array) -> dict[str, Path]:
    """The rows in gzip chunks, and in short episodes, each by its description."""
    episodes = len(poses) // EPISODE_ROWS
    packed, split = folder / "gzip.h5", folder / "episodes.h5"
    with h5py.File(packed, "w") as file:
        file.create_dataset("pose", data=poses, compression="gzip")
    with h5py.File(split, "w") as file:
        for index, episode in enumerate(np.split(poses, episodes)):
            file[f"data/demo_{index}/pose"] = episode
    return {
        f"{len(poses):,} rows in automatic gzip chunks": rows.settle(packed),
        f"{episodes:,} episodes of {EPISODE_ROWS} rows": rows.settle(split),
    }


def reading(bench: Bench) -> None:
    poses = rows.step_rows(bench.size(10_000) * EPISODE_ROWS)
    (in_chunks, packed), (in_episodes, split) = write_both_ways(bench.folder, poses).items()
    buffer = poses.copy()

    def read_packed() -> None:
        with h5py.File(packed) as file:
            file["pose"].read_direct(buffer)

    def read_split() -> None:
        with h5py.File(split) as file:
            data = file["data"]
            for name in data:
                data[f"{name}/pose"][()]

    label_beside(bench, in_chunks, packed, poses, read_packed, "≤ 1.3")
    label_beside(bench, in_episodes, split, poses, read_split, "≤ 3")


def stream(path: Path, names: Sequence[str], buffer_bytes: int) -> None:
    """Read datasets through a buffer that stays in the cache, which beats reading them whole."""
    with h5py.File(path) as file:
        for name in ("episode_offset", "episode_file", "episode_name"):
            file[name][()]
        for dataset in (file[name] for name in names if name in file):
            step = buffer_bytes * len(dataset) // dataset.nbytes
            buffer = np.empty((step, *dataset.shape[1:]), dataset.dtype)
            for start in range(0, len(dataset), step):
                stop = min(start + step, len(dataset))
                dataset.read_direct(buffer, np.s_[start:stop], np.s_[: stop - start])


def check_analysis(labels: Path, output: str) -> None:
    formation = read(labels, "formation")
    changes = formation[1:] != formation[:-1]
    changes[read(labels, "episode_offset")[1:-1] - 1] = False
    found = json.loads(output)
    counts = [each["rows"] for each in found["formations"]]
    require(counts == np.bincount(formation).tolist(), "analyze counts the formations' rows")
    transitions = sum(each["count"] for each in found["transitions"])
    require(transitions == changes.sum(), "analyze counts the transitions")


def analyze(bench: Bench) -> None:
    count = bench.size(20_000_000)
    source = bench.folder / "demo.h5"
    run(PROGRAM, "demo", source, "--rows", count)
    label(source, threads=2)
    labels = labels_of(source)
    # A new threshold makes it read the gaps. No float32 lies between this one and the labels' own,
    # so the formations are still the stored ones.
    options: dict[str, list[str]]
    options = {"formation": [], "gap": ["--epsilon-off", "0.0010000000001"]}
    for what in ("formation", "gap"):
        names = [what, "status", "time"]
        with on_cores(1):
            ours, small, large = in_turn(
                bench.repeats(5),
                lambda: run(PROGRAM, "analyze", labels, "--json", *options[what]),
                timed(lambda: stream(labels, names, BUFFER_BYTES)),
                timed(lambda: stream(labels, names, 8 * BUFFER_BYTES)),
            )
        check_analysis(labels, ours[0].output)
        bench.table.compare(
            f"`analyze` on {count:,} demo rows from `{what}`, wall time on one core",
            seconds(least_wall(ours)),
            "h5py's read",
            seconds(least_wall(small + large)),
            "≤ 2",
        )
