"""The worst case of the geometry: two round hulls with one centre."""

import json
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial import ConvexHull, KDTree

import rows
from rows import Array
from running import Bench, in_turn, label, labels_of, least_cpu, on_cores, read, require
from table import seconds

RADIUS = 0.05


def ball(count: int, even: bool, random: np.random.Generator) -> Array:
    """Even vertices are the harder case, since no direction stands out."""
    turns = np.arange(count)
    z = 1 - (2 * turns + 1) / count if even else random.uniform(-1, 1, count)
    angle, ring = np.pi * (3 - 5**0.5) * turns, np.sqrt(1 - z * z)
    return np.asarray(RADIUS * np.stack([ring * np.cos(angle), ring * np.sin(angle), z], axis=1))


def write_balls(path: Path, balls: list[Array], count: int) -> Path:
    poses = np.zeros((count, 2, 7))
    poses[..., 3:] = np.random.default_rng(1).standard_normal((count, 2, 4))
    poses /= np.linalg.norm(poses, axis=-1, keepdims=True)
    bodies = [{"shape": {"type": "convex", "vertices": each.tolist()}} for each in balls]
    with h5py.File(path, "w") as file:
        file["scene"] = json.dumps({"bodies": bodies})
        file["pose"] = poses
    return rows.settle(path)


def check_depth(source: Path, balls: list[Array]) -> None:
    """The first row's is that of the nearest face of the balls' difference, by Qhull. Only vertices
    that lie nearly opposite each other can make one of its corners."""
    poses = read(source, "pose", slice(1))[0]
    a, b = (each @ np.transpose(rows.rotation(*pose[3:])) for each, pose in zip(balls, poses))
    _, opposite = KDTree(-b).query(a, 40)
    depth = -ConvexHull((a[:, None] - b[opposite]).reshape(-1, 3)).equations[:, 3].max()
    gap = read(labels_of(source), "gap", slice(1)).item()
    require(abs(depth + gap) < 1e-7, "Qhull gives the same depth")


def hulls(bench: Bench) -> None:
    random, few = np.random.default_rng(0), 100
    for vertices in (1000, 10_000):
        for even in (False, True):
            balls = [ball(vertices, even, random) for _ in range(2)]
            count = bench.size(1_000_000 // vertices)
            files = [write_balls(bench.folder / f"{n}.h5", balls, n) for n in (few, few + count)]
            with on_cores(1):
                short, long = in_turn(bench.repeats(2), *(partial(label, each) for each in files))
            check_depth(files[1], balls)
            time = bench.beyond(least_cpu(long), least_cpu(short)) / count
            measure = f"Concentric balls of {vertices:,} {'even' if even else 'random'} vertices"
            bench.table.bound(f"{measure}, a row", seconds(time), "≤", seconds(vertices * 1e-6))
