"""The step scene's 24 gaps in JAX, by the method of our own kernels: one separating-axis test for
each pair of shapes, in the box's frame, with vertices and edges shared among the six faces."""

import functools
import itertools
from typing import Any, Callable, Iterable, Sequence

import jax
import jax.numpy as jnp

from rows import BOX_HALF, DISK_RADIUS, RECTANGLE_HALVES, rotation

Vector = Sequence[Any]
Frame = Sequence[Vector]
Function = Callable[..., Any]
FACES = [(axis, sign) for axis in range(3) for sign in (1, -1)]
SIGNS = list(itertools.product((1, -1), repeat=2))


def least(values: Iterable[Any]) -> Any:
    return functools.reduce(jnp.minimum, values)


def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def beyond(value: Any, half: Any) -> Any:
    """The square of how far a coordinate lies outside [-half, half]."""
    return jnp.maximum(jnp.abs(value) - half, 0) ** 2


def point_to_faces(point: Vector) -> list[Any]:
    out = [beyond(value, BOX_HALF) for value in point]
    return [(point[k] - sign * BOX_HALF) ** 2 + out[k - 1] + out[k - 2] for k, sign in FACES]


def disk_gaps(centre: Vector) -> list[Any]:
    inside = [BOX_HALF - jnp.abs(value) for value in centre]
    depth = jnp.maximum(least(inside), 0)
    axis = jnp.where(inside[0] == least(inside), 0, jnp.where(inside[1] <= inside[2], 1, 2))
    moved = [c + jnp.where(axis == k, jnp.copysign(depth, c), 0) for k, c in enumerate(centre)]
    return [jnp.sqrt(square) - depth - DISK_RADIUS for square in point_to_faces(moved)]


def half_sides(halves: Vector, frame: Frame) -> list[Vector]:
    return [[half * value for value in axis] for half, axis in zip(halves, frame)]


def separate(halves: Vector, centre: Vector, frame: Frame) -> tuple[Any, Vector]:
    """The depth of a rectangle in the box, and its centre once it is moved out."""
    u, v = half_sides(halves, frame)
    axes = [frame[2], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
    for x, y, z in (u, v):
        axes += [[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]]
    depth: Any = jnp.inf
    way: Vector = [0.0, 0.0, 0.0]
    for axis in axes:
        square, offset = dot(axis, axis), dot(axis, centre)
        scale = jax.lax.rsqrt(jnp.maximum(square, 1e-20))
        reach = BOX_HALF * sum(map(abs, axis)) + jnp.abs(dot(axis, u)) + jnp.abs(dot(axis, v))
        overlap = jnp.where(square > 1e-20, (reach - jnp.abs(offset)) * scale, jnp.inf)
        signed = jnp.copysign(scale, offset)
        way = [jnp.where(overlap < depth, signed * new, old) for new, old in zip(axis, way)]
        depth = jnp.minimum(depth, overlap)
    depth = jnp.maximum(depth, 0)
    return depth, [c + depth * w for c, w in zip(centre, way)]


def edge_to_edge(k: int, signs: Vector, middle: Vector, half: Vector) -> Any:
    """From the box's edge along axis k to a side of the rectangle."""
    a, b = middle[k - 1] - signs[0] * BOX_HALF, middle[k - 2] - signs[1] * BOX_HALF
    inverse = -1 / jnp.maximum(half[k - 1] ** 2 + half[k - 2] ** 2, 1e-30)
    t = jnp.clip((a * half[k - 1] + b * half[k - 2]) * inverse, -1, 1)
    across = (a + t * half[k - 1]) ** 2 + (b + t * half[k - 2]) ** 2
    return across + beyond(middle[k] + t * half[k], BOX_HALF)


def rectangle_gaps(halves: Vector, depth: Any, centre: Vector, frame: Frame) -> list[Any]:
    u, v = half_sides(halves, frame)
    squares: dict[tuple[int, int], list[Any]] = {face: [] for face in FACES}
    for s, t in SIGNS:
        corner = [c + s * a + t * b for c, a, b in zip(centre, u, v)]
        for face, square in zip(FACES, point_to_faces(corner)):
            squares[face].append(square)
    for vertex in itertools.product((1, -1), repeat=3):
        x, y, z = (dot(axis, [BOX_HALF * s for s in vertex]) - dot(axis, centre) for axis in frame)
        square = beyond(x, halves[0]) + beyond(y, halves[1]) + z * z
        for face in enumerate(vertex):
            squares[face].append(square)
    sides = [
        ([c + s * a for c, a in zip(centre, across)], along)
        for across, along in ((u, v), (v, u))
        for s in (1, -1)
    ]
    for k, signs in itertools.product(range(3), SIGNS):
        square = least(edge_to_edge(k, signs, middle, half) for middle, half in sides)
        squares[(k - 1) % 3, signs[0]].append(square)
        squares[(k - 2) % 3, signs[1]].append(square)
    return [jnp.sqrt(least(squares[face])) - depth for face in FACES]


def split_row(row: Any) -> Any:
    return [[row[body, k] for k in range(7)] for body in range(5)]


def axes_of(pose: Vector) -> Frame:
    return list(zip(*rotation(*pose[3:])))


def centre_in_box(box: Vector, box_frame: Frame, pose: Vector) -> Vector:
    return [dot(axis, [pose[k] - box[k] for k in range(3)]) for axis in box_frame]


def frame_in_box(box_frame: Frame, frame: Frame) -> Frame:
    return [[dot(box_axis, axis) for box_axis in box_frame] for axis in frame]


def compose(stage: Callable[[Function], Function]) -> Function:
    """The function from [5, 7] to [24], with `stage` put around each of its steps. They are
    written on scalars, so that under vmap every operation runs along the rows."""
    split, axes, centre, frame, disk, join = map(
        stage, (split_row, axes_of, centre_in_box, frame_in_box, disk_gaps, jnp.stack)
    )
    rectangles = [
        (
            stage(functools.partial(separate, halves)),
            stage(functools.partial(rectangle_gaps, halves)),
        )
        for halves in RECTANGLE_HALVES.tolist()
    ]

    def row_gaps(row: Any) -> Any:
        sphere, box, *others = split(row)
        box_frame = axes(box)
        gaps = disk(centre(box, box_frame, sphere))
        for pose, (part, faces) in zip(others, rectangles):
            own_frame = frame(box_frame, axes(pose))
            gaps += faces(*part(centre(box, box_frame, pose), own_frame), own_frame)
        return join(gaps)

    return row_gaps


def in_one_piece() -> Function:
    """One jit(vmap) of the whole row, as JAX is usually written."""
    return vectorise(compose(lambda step: step))


def in_stages() -> Function:
    """A jit(vmap) for each step. Given the whole, XLA fuses the steps, and
    works out what they share again for every value that needs it."""
    return compose(vectorise)


def vectorise(function: Function) -> Function:
    compiled: Function = jax.jit(jax.vmap(function))
    return compiled
