"""The step scene's 24 gaps in JAX as one would first write them: on small arrays, with one
function for a template and vmap over the templates and the rows."""

import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from rows import BOX_HALF, DISK_RADIUS, RECTANGLE_HALVES, rotation

# A rectangle is its centre [3], its axes as rows [3, 3] and its half extents [2].
Rectangle = tuple[Any, Any, Any]
CORNERS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]], np.float32)
FACE_AXES = np.array(
    [
        sign * np.roll(np.eye(3, dtype=np.float32), -axis - 1, axis=0)
        for axis, sign in itertools.product(range(3), (1, -1))
    ]
)
FACES = (BOX_HALF * FACE_AXES[:, 2], FACE_AXES, np.full((6, 2), BOX_HALF, np.float32))


def corners_of(rectangle: Rectangle) -> Any:
    centre, axes, halves = rectangle
    return centre + (CORNERS * halves) @ axes[:2]


def points_to_rectangle(points: Any, rectangle: Rectangle) -> Any:
    centre, axes, halves = rectangle
    outside = jnp.maximum(jnp.abs((points - centre) @ axes.T) - jnp.append(halves, 0), 0)
    return jnp.linalg.norm(outside, axis=-1).min()


def edges_to_edges(first: Any, second: Any) -> Any:
    a = (jnp.roll(first, 1, axis=0) - first)[:, None]
    b = (jnp.roll(second, 1, axis=0) - second)[None]
    offset = second[None] - first[:, None]
    normal = jnp.cross(a, b)
    s = (jnp.cross(offset, b) * normal).sum(-1) / jnp.maximum((normal**2).sum(-1), 1e-30)
    offset -= jnp.clip(s, 0, 1)[..., None] * a
    t = -(offset * b).sum(-1) / (b * b).sum(-1)
    return jnp.linalg.norm(offset + jnp.clip(t, 0, 1)[..., None] * b, axis=-1).min()


def face_to_rectangle(face: Rectangle, other: Rectangle) -> Any:
    ours, theirs = corners_of(face), corners_of(other)
    by_corner = jnp.minimum(points_to_rectangle(ours, other), points_to_rectangle(theirs, face))
    return jnp.minimum(by_corner, edges_to_edges(ours, theirs))


def rectangle_gaps(centre: Any, axes: Any, halves: Any) -> Any:
    crossed = jnp.cross(jnp.eye(3)[:, None], axes[None, :2]).reshape(6, 3)
    ways = jnp.concatenate([axes[2:], jnp.eye(3), crossed])
    length = jnp.linalg.norm(ways, axis=1)
    ways /= jnp.maximum(length, 1e-10)[:, None]
    reach = BOX_HALF * jnp.abs(ways).sum(1) + jnp.abs(ways @ axes[:2].T) @ halves
    overlap = jnp.where(length > 1e-10, reach - jnp.abs(ways @ centre), jnp.inf)
    way, depth = ways[overlap.argmin()], jnp.maximum(overlap.min(), 0)
    moved = (centre + jnp.copysign(depth, way @ centre) * way, axes, halves)
    return jax.vmap(face_to_rectangle, (0, None))(FACES, moved) - depth


def disk_gaps(centre: Any) -> Any:
    depth = jnp.maximum(BOX_HALF - jnp.abs(centre).max(), 0)
    moved = centre + jnp.copysign(depth, centre) * jnp.eye(3)[jnp.abs(centre).argmax()]
    return jax.vmap(points_to_rectangle, (None, 0))(moved, FACES) - depth - DISK_RADIUS


def row_gaps(row: Any) -> Any:
    turns = jax.vmap(lambda pose: jnp.array(rotation(*pose[3:])))(row)
    centres = (row[:, :3] - row[1, :3]) @ turns[1]
    axes = turns[2:].transpose(0, 2, 1) @ turns[1]
    others = jax.vmap(rectangle_gaps)(centres[2:], axes, RECTANGLE_HALVES)
    return jnp.concatenate([disk_gaps(centres[0]), others.ravel()])


def by_template() -> Any:
    return jax.jit(jax.vmap(row_gaps))
