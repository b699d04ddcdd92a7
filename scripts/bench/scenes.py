"""Larger scenes: compound bodies, and many formations."""

import json
from pathlib import Path
from typing import Any

import h5py
import numpy as np

import rows
from rows import Array
from running import (
    Bench,
    in_turn,
    label,
    labels_of,
    least_cpu,
    least_wall,
    on_cores,
    peak_bytes,
    read,
    require,
)
from table import megabytes, rate, seconds

BOWLS, BOWL_RADIUS, MAX_GAP = 10, 0.06, 0.01
BALLS, BALL_RADIUS = 20, 0.02


def box(half_extents: list[float], position: list[float], yaw: float = 0) -> dict[str, Any]:
    turn = [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]
    return {"type": "box", "half_extents": half_extents, "offset": position + turn}


def bowl_shapes() -> list[dict[str, Any]]:
    """A base of 4 tiles, whose underside is z = 0, and a wall of 16 staves from 2 mm above that."""
    tiles = [box([0.02, 0.02, 0.002], [x, y, 0.002]) for x in (-0.02, 0.02) for y in (-0.02, 0.02)]
    middle = BOWL_RADIUS - 0.002
    staves = [
        box([0.002, 0.012, 0.02], [middle * np.cos(yaw), middle * np.sin(yaw), 0.022], yaw)
        for yaw in np.arange(16) * np.pi / 8
    ]
    return tiles + staves


def bowl_rows(count: int, seed: int) -> Array:
    """Two lines of five bowls, each turned any way and barely tilted. Along a line, neighbours
    are up to 3 cm apart, and some touch."""
    random = np.random.default_rng(seed)
    size = (count, BOWLS)
    yaw = random.uniform(-np.pi, np.pi, size)
    poses = np.empty((*size, 7), np.float32)
    poses[..., 0] = (np.arange(BOWLS) % 5 - 2) * (2 * BOWL_RADIUS + 0.015)
    poses[..., 1] = np.arange(BOWLS) // 5 * 0.2 - 0.1
    poses[..., :2] += random.uniform(-0.008, 0.008, (*size, 2))
    poses[..., 2] = random.uniform(-0.0005, 0.0005, size)
    poses[..., 3], poses[..., 6] = np.cos(yaw / 2), np.sin(yaw / 2)
    poses[..., 4:6] = random.normal(0, 0.001, (*size, 2))
    return poses


def write_bowls(path: Path, count: int) -> Path:
    table = {
        "name": "table",
        "shape": {"type": "box", "half_extents": [0.5, 0.4, 0.025]},
        "pose": [0, 0, -0.025, 1, 0, 0, 0],
    }
    bowls = [{"name": f"bowl{k}", "shapes": bowl_shapes()} for k in range(BOWLS)]
    with h5py.File(path, "w") as file:
        file.attrs["scene"] = json.dumps({"bodies": [*bowls, table]})
        pose = file.create_dataset("pose", (count, BOWLS, 7), np.float32)
        for seed, block in enumerate(rows.blocks(count)):
            pose[block] = bowl_rows(block.stop - block.start, seed)
    return rows.settle(path)


def check_bowls(source: Path) -> None:
    """Each bowl's gap to the table's top is the height of its base's lowest corner."""
    part = slice(-1000, None)
    poses = read(source, "pose", part).astype(np.float64)
    up = rows.rotation(*np.moveaxis(poses[..., 3:], -1, 0))[2]
    lowest = poses[..., 2] - 0.04 * (abs(up[0]) + abs(up[1]))
    names = list(read(labels_of(source), "template"))
    columns = [names.index(f"bowl{k}:boundary-table:zp") for k in range(BOWLS)]
    gap = read(labels_of(source), "gap", part)[:, columns]
    require(abs(gap - lowest).max() < 2e-6, "the bowls' gaps to the table are their heights")


def compound(bench: Bench) -> None:
    count = bench.size(30_000)
    small = write_bowls(bench.folder / "small.h5", count)
    large = write_bowls(bench.folder / "large.h5", 10 * count)
    with on_cores(1):
        label(small)
        full = read(labels_of(small), "gap")
        few = [label(small, "--max-gap", MAX_GAP)]
        many = [label(large, "--max-gap", MAX_GAP) for _ in range(bench.repeats(2))]
    check_bowls(large)
    clipped = np.minimum(full, np.nextafter(np.float32(MAX_GAP), np.float32(1)))
    require(np.array_equal(read(labels_of(small), "gap"), clipped), "--max-gap only clips the gaps")

    measure = f"10 bodies of 20 boxes on a table, `--max-gap {MAX_GAP}`, one core"
    bench.table.bound(measure, rate(10 * count, least_cpu(many)), "≥", rate(50_000, 1))
    bench.table.compare(
        f"The same, peak memory at {10 * count:,} rows",
        megabytes(peak_bytes(many)),
        f"{count:,} rows",
        megabytes(peak_bytes(few)),
        "≤ 1.1",
    )


def write_balls(path: Path, patterns: Array) -> Path:
    """Ball k rests on the floor in the rows whose pattern has bit k, from the top, set."""
    random = np.random.default_rng(0)
    shape = {"type": "sphere", "radius": BALL_RADIUS}
    names = [f"ball{k}" for k in range(BALLS)]
    bodies = [{"name": name, "shape": shape, "source": {"position": name}} for name in names]
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}
    with h5py.File(path, "w") as file:
        pairs = [[name, "floor"] for name in names]
        file.attrs["scene"] = json.dumps({"bodies": [*bodies, floor], "pairs": pairs})
        for k, name in enumerate(names):
            position = random.random((len(patterns), 3), np.float32)
            lifted = patterns >> (BALLS - 1 - k) & 1 == 0
            position[:, 2] = BALL_RADIUS - 0.001 * position[:, 2] + 0.01 * lifted
            file[name] = position
    return rows.settle(path)


def formations(bench: Bench) -> None:
    count, most = bench.size(4_000_000), bench.size(1_000_000)
    random = np.random.default_rng(0)
    sources, expected = [], []
    for distinct in (most, 100):
        kinds = np.sort(random.choice(1 << BALLS, distinct, replace=False))
        expected.append(random.permutation(count) % distinct)
        sources.append(write_balls(bench.folder / f"{distinct}.h5", kinds[expected[-1]]))
    with on_cores(2):
        many, few = in_turn(
            bench.repeats(3), lambda: label(sources[0], ranks=2), lambda: label(sources[1], ranks=2)
        )
    for source, numbers in zip(sources, expected):
        require(np.array_equal(read(labels_of(source), "formation"), numbers), "formations match")
    bench.table.compare(
        f"{most:,} formations in {count:,} rows, wall time on 2 ranks",
        seconds(least_wall(many)),
        "100 formations",
        seconds(least_wall(few)),
        "≤ 2",
    )
