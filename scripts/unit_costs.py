"""Measures what one more row, episode, shard or formation costs, for planning large runs.

    /usr/bin/python3 scripts/unit_costs.py build/cmg-batch

Each figure is the difference between a small and a large run on one thread, divided by the number
of things added. It needs h5py, GNU time and 4 GB in TMPDIR.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

PROGRAM = sys.argv[1]
REPEATS = 3
RESTING_ROW = [[-0.1, 0.0625, 0.0, -0.2, 0.05]]


class Cost(NamedTuple):
    seconds: float  # user and system
    memory: int  # bytes, at the peak


Costs = dict[str, Cost]


def run(*arguments: object) -> Cost:
    command = ["/usr/bin/time", "-f", "%U %S %M", PROGRAM, *map(str, arguments), "--quiet"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    user, system, kibibytes = report.split()[-3:]
    return Cost(float(user) + float(system), 1024 * int(kibibytes))


def measure(*arguments: object, prepare: Callable[[], object] = lambda: None) -> Cost:
    costs = []
    for _ in range(REPEATS):
        prepare()
        costs.append(run(*arguments, "--threads", 1))
    return min(costs)


def common_costs(data: Path) -> Costs:
    labels, part = data.with_name("labels.cmg.h5"), data.with_name("part.cmg.h5")
    run(data, "--part", "0/1", "-o", part)
    return {
        "label": measure(data, "-o", labels, "--force"),
        "scan": measure(data, "-o", labels),
        "merge": measure("merge", part, "-o", labels, "--force"),
    }


def rows(folder: Path, count: int) -> Costs:
    data, labels, copy = folder / "demo.h5", folder / "labels.cmg.h5", folder / "copy.h5"
    run("demo", data, "--rows", count)
    return {
        **common_costs(data),
        # A finished file under its unfinished name is a run that was killed at the very end.
        "resume": measure(data, "-o", labels, prepare=lambda: labels.rename(f"{labels}.partial")),
        "label --no-gap": measure(data, "-o", labels, "--force", "--no-gap"),
        "label --contacts": measure(data, "-o", labels, "--force", "--contacts"),
        "label --in-place": measure(
            copy, "-o", labels, "--force", "--in-place", prepare=lambda: shutil.copy(data, copy)
        ),
    }


def episodes(folder: Path, count: int) -> Costs:
    with h5py.File(folder / "data.h5", "w") as file:
        file.attrs["scene"] = "step"
        for index in range(count):
            file[f"data/demo_{index}/qpos"] = RESTING_ROW
    return common_costs(folder / "data.h5")


def shards(folder: Path, count: int) -> Costs:
    (folder / "data").mkdir()
    for index in range(count):
        with h5py.File(folder / "data" / f"{index}.h5", "w") as file:
            file.attrs["scene"] = "step"
            file["qpos"] = RESTING_ROW
    return common_costs(folder / "data")


def formations(folder: Path, count: int) -> Costs:
    """Twenty balls, each on or off the floor, in as many rows whatever the count."""
    balls, row_count = 20, 1 << 20
    ball = {"type": "sphere", "radius": 0.1}
    floor = {"name": "floor", "shape": {"type": "plane"}, "pose": [0, 0, 0, 1, 0, 0, 0]}
    scene = {
        "bodies": [*({"name": f"b{i}", "shape": ball} for i in range(balls)), floor],
        "pairs": [[f"b{i}", "floor"] for i in range(balls)],
    }
    poses = np.zeros((row_count, balls, 7), np.float32)
    poses[..., 3] = 1
    numbers = np.random.default_rng(0).permutation(row_count) % count
    poses[..., 2] = 0.1 + (numbers[:, None] >> np.arange(balls) & 1)
    with h5py.File(folder / "data.h5", "w") as file:
        file["pose"] = poses
        file.attrs["scene"] = json.dumps(scene)
    return {"label": measure(folder / "data.h5", "--force")}


def compare(unit: str, costs_of: Callable[[Path, int], Costs], few: int, many: int) -> None:
    results = []
    for count in (few, many):
        with tempfile.TemporaryDirectory() as folder:
            results.append(costs_of(Path(folder), count))
    for work, small in results[0].items():
        large = results[1][work]
        microseconds = 1e6 * (large.seconds - small.seconds) / (many - few)
        memory = (large.memory - small.memory) / (many - few)
        print(f"{unit:10} {work:18} {microseconds:9.3f} us {memory:8.1f} B", flush=True)


if __name__ == "__main__":
    compare("row", rows, 1_000_000, 5_000_000)
    compare("episode", episodes, 10_000, 40_000)
    compare("shard", shards, 1_000, 5_000)
    compare("formation", formations, 128, 1 << 20)
