"""Seeded rows of poses that all differ, and files of them."""

import os
from pathlib import Path
from typing import Any, Iterator

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

DISK_RADIUS = 0.015625
BOX_HALF = 0.0625
STEP_HEIGHT = 0.03125
# The floor, the riser and the platform.
RECTANGLE_HALVES = np.array([[1, 1], [STEP_HEIGHT / 2, 1], [1, 1]], np.float32)
RECTANGLE_POSES = np.array(
    [
        [-1, 0, 0, 1, 0, 0, 0],
        [0, 0, STEP_HEIGHT / 2, 0.5**0.5, 0, -(0.5**0.5), 0],
        [1, 0, STEP_HEIGHT, 1, 0, 0, 0],
    ],
    np.float32,
)
BLOCK_ROWS = 50_000


def rotation(w: Any, x: Any, y: Any, z: Any) -> list[list[Any]]:
    """The rows of a quaternion's matrix, for NumPy's or JAX's arrays."""
    s = 2 / (w * w + x * x + y * y + z * z)
    return [
        [1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)],
        [s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)],
        [s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)],
    ]


def step_rows(count: int, seed: int = 0) -> Array:
    """Float32 [count, 5, 7]. The box stands on the floor by the riser, or on the platform near its
    edge, turned any way or nearly flat. The disk lies against one of its faces."""
    random = np.random.default_rng(seed)
    quaternion = random.standard_normal((4, count), np.float32)
    quaternion[1:3] *= np.where(random.random(count) < 0.5, 0.01, 1)
    quaternion /= np.linalg.norm(quaternion, axis=0)
    matrix = np.array(rotation(*quaternion))
    reach = BOX_HALF * np.abs(matrix).sum(axis=1)
    play = random.uniform(-0.002, 0.003, (3, count))

    on_platform = random.random(count) < 1 / 3
    x = np.where(on_platform, random.uniform(0, 0.1, count), -reach[0] - play[0])
    z = STEP_HEIGHT * on_platform + reach[2] + play[1]
    centre = np.array([x, random.uniform(-0.3, 0.3, count), z])

    disk = random.uniform(-BOX_HALF, BOX_HALF, (3, count))
    side = random.choice([-1, 1], count)
    disk[random.integers(0, 3, count), np.arange(count)] = side * (BOX_HALF + DISK_RADIUS + play[2])

    poses = np.zeros((count, 5, 7), np.float32)
    poses[:, 0, :3] = (centre + (matrix * disk).sum(axis=1)).T
    poses[:, 0, 3] = 1
    poses[:, 1, :3] = centre.T
    poses[:, 1, 3:] = quaternion.T
    poses[:, 2:] = RECTANGLE_POSES
    return poses


def blocks(count: int) -> Iterator[slice]:
    for start in range(0, count, BLOCK_ROWS):
        yield slice(start, min(start + BLOCK_ROWS, count))


def settle(path: Path) -> Path:
    """Sync a new input, so that writing it out does not overlap with a timed run."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
    return path


def write_step_file(path: Path, count: int) -> Path:
    """Its first rows are those of step_rows(BLOCK_ROWS)."""
    with h5py.File(path, "w") as file:
        pose = file.create_dataset("pose", (count, 5, 7), np.float32)
        for seed, block in enumerate(blocks(count)):
            pose[block] = step_rows(BLOCK_ROWS, seed)[: block.stop - block.start]
    return settle(path)
