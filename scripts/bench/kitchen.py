"""Large scenes: a kitchen's bytes, its memory and its use of two cores, and crowds of bodies."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable

import h5py
import numpy as np

import rows
from recordings import choose, write_copies
from running import (
    Bench,
    discard,
    in_turn,
    label,
    labels_of,
    least_cpu,
    on_cores,
    peak_bytes,
    read,
    require,
)
from table import Figure, megabytes, rate, seconds

BALL_RADIUS, CELL = 0.02, 0.05


def kitchen(bench: Bench) -> None:
    [episode] = choose(bench, "U-shaped kitchen")
    source = bench.folder / "kitchen.h5"
    options = ("--sparse", *write_copies(source, episode, 1))
    label(source, "--no-touches", *options)
    size = (labels_of(source).stat().st_size - len(episode.text)) / len(episode.states)
    measure = f"{episode.name}, a row of labels, touches and the model's text aside"
    bench.table.bound(measure, Figure(size / 1000, "kB"), "≤", Figure(4, "kB"))

    copies = bench.size(200)
    write_copies(source, episode, copies)
    with on_cores(2):
        peak = megabytes(peak_bytes([label(source, *options, ranks=2)]))
    measure = f"The same in {copies} episodes, with touches, peak memory a rank"
    bench.table.bound(measure, peak, "≤", megabytes(300e6))


def side_by_side(*jobs: tuple[Path, Callable[[Path], object]]) -> float:
    """The wall time until all have labelled their sources."""
    for source, _ in jobs:
        discard(labels_of(source))
    start = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        for running in [pool.submit(label, source) for source, label in jobs]:
            running.result()
    return time.perf_counter() - start


def cores(bench: Bench) -> None:
    """Each way's time is taken less that of the same way on one episode a core."""
    [episode] = choose(bench, "U-shaped kitchen")
    half = bench.size(30_000) // len(episode.states)
    sizes = {"a": 1 + half, "b": 1 + half, "both": 2 + 2 * half}
    sizes |= {"short-a": 1, "short-b": 1, "short-both": 2}
    for name, copies in sizes.items():
        options = ("--sparse", *write_copies(bench.folder / f"{name}.h5", episode, copies))
    gaps = set()

    def way(prefix: str, names: tuple[str, ...], ranks: int, threads: int) -> float:
        sources = [bench.folder / f"{prefix}{name}.h5" for name in names]

        def work(source: Path) -> object:
            return label(source, *options, ranks=ranks, threads=threads)

        wall = side_by_side(*((source, work) for source in sources))
        if not prefix and len(names) == 1:
            gaps.add(hash(read(labels_of(sources[0]), "near_gap").tobytes()))
        return wall

    ways = [(("a", "b"), 1, 1), (("both",), 2, 1), (("both",), 1, 2)]
    with on_cores(2):
        sides = [partial(way, prefix, *each) for each in ways for prefix in ("", "short-")]
        walls = [min(times) for times in in_turn(bench.repeats(3), *sides)]
    require(len(gaps) == 1, "ranks and threads change no bit")
    count = 2 * half * len(episode.states)
    apart, *together = (rate(count, bench.beyond(*each)) for each in zip(walls[::2], walls[1::2]))
    for what, ours in zip(("ranks", "threads"), together):
        measure = f"{episode.name} on 2 {what}, by wall time"
        bench.table.compare(measure, ours, "two runs side by side", apart, "≥ 0.95")


def write_crowd(path: Path, bodies: int, count: int) -> Path:
    """Balls and cubes, each of which wanders about its own cell of a cubic lattice."""
    random = np.random.default_rng(0)
    side = int(np.ceil(bodies ** (1 / 3)))
    cells = CELL * np.transpose(np.unravel_index(np.arange(bodies), (side, side, side)))
    pace, phase = random.uniform(0.01, 0.05, (bodies, 7)), random.uniform(0, 7, (bodies, 7))
    poses = np.sin(np.arange(count)[:, None, None] * pace + phase).astype(np.float32)
    poses[..., :3] = cells + 0.006 * poses[..., :3]
    poses[..., 3] += 2
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    shapes = [
        {"type": "sphere", "radius": BALL_RADIUS},
        {"type": "box", "half_extents": [0.7 * BALL_RADIUS] * 3},
    ]
    scene = [
        {"name": f"{k:04}", "shape": shapes[k % 4 == 3], "features": "boundary"}
        for k in range(bodies)
    ]
    with h5py.File(path, "w") as file:
        file.attrs["scene"] = json.dumps({"bodies": scene})
        file["pose"] = poses
    return rows.settle(path)


def check_crowd(source: Path) -> None:
    """The last row's near pairs of balls are those that all distances give."""
    centres = read(source, "pose", slice(-1, None))[0, :, :3].astype(np.float64)
    is_ball = np.arange(len(centres)) % 4 != 3
    gaps = np.linalg.norm(centres[:, None] - centres, axis=-1) - 2 * BALL_RADIUS
    expected = np.argwhere(np.triu((gaps < 0.005) & np.outer(is_ball, is_ball), 1))
    labels = labels_of(source)
    entries = slice(*read(labels, "near_offset", slice(-2, None)))
    bodies = read(labels, "body").astype(int)[read(labels, "pair_body")]
    found = bodies[read(labels, "near_pair", entries)]
    require(np.array_equal(found[is_ball[found].all(axis=1)], expected), "the near balls are found")


def crowd(bench: Bench) -> None:
    count = bench.size(3000)
    few, many = (write_crowd(bench.folder / f"{each}.h5", each, count) for each in (300, 3000))
    with on_cores(1):
        runs = in_turn(bench.repeats(3), lambda: label(few), lambda: label(many))
    check_crowd(many)
    small, large = (seconds(least_cpu(each)) for each in runs)
    measure = f"3,000 moving bodies in {count:,} rows, one core"
    bench.table.compare(measure, large, "300 at the same density", small, "≤ 15")
