"""The caller's arrays, in the types and layouts that the library reads."""

from __future__ import annotations

import ctypes
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Poses

_FLOATS: dict[int, np.dtype[Any]] = {4: np.dtype("f4"), 8: np.dtype("f8")}
_MOST_COLUMNS = 2**31 - 1


def numbers(values: Any, name: str) -> NDArray[Any]:
    """A view, where NumPy can make one."""
    if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        values = np.from_dlpack(values)
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} has the type {array.dtype}; give real numbers")
    return array


def packed(array: NDArray[Any], dtype: Any) -> NDArray[Any]:
    """Contiguous and aligned, in the machine's byte order."""
    return np.require(array, dtype, ["C", "A"])


def stretched(array: NDArray[Any], shape: tuple[int, ...], name: str) -> NDArray[Any]:
    try:
        return np.broadcast_to(array, shape)
    except ValueError:
        raise ValueError(f"{name} has the shape {list(array.shape)}; give {list(shape)}, or a "
                         "shape that broadcasts to it") from None


@functools.lru_cache(maxsize=64)
def _columns(recorded: tuple[bool, ...], step: int) -> Any:
    starts = np.where(recorded, (np.cumsum(recorded) - 1) * step, -1)
    return (ctypes.c_int * len(starts))(*starts.tolist())


class PoseRows:
    """Poses [..., bodies, 7] as rows. They are copied only if strides cannot describe them."""

    def __init__(self, pose: Any, layouts: dict[int, tuple[bool, ...]]) -> None:
        """`layouts` says, for each number of bodies that a row may hold, which they are."""
        array = numbers(pose, "pose")
        shape = array.shape
        if len(shape) < 2 or shape[-1] != 7 or shape[-2] not in layouts:
            fewer = f", or [..., {min(layouts)}, 7] for those that move" if len(layouts) > 1 else ""
            raise ValueError(f"pose has the shape {list(shape)}, but the scene needs "
                             f"[..., {max(layouts)}, 7] for all its bodies{fewer}; Catalog.pose "
                             "makes that from joint values")
        self.leading = shape[:-2]
        self.count = math.prod(self.leading)
        size = 4 if array.dtype.kind == "f" and array.itemsize <= 4 else 8
        dtype = _FLOATS[size]
        array = array.reshape(self.count, shape[-2], 7)
        row, body, value = array.strides
        if not (array.dtype == dtype and array.flags.aligned and value == size and row >= 0
                and 0 <= body * shape[-2] < _MOST_COLUMNS):
            array = packed(array, dtype)
            row, body = 7 * size * shape[-2], 7 * size
        self._array = array
        self._start, self._row_bytes = array.ctypes.data, row
        self._layout = (int(size == 8), row // size, _columns(layouts[shape[-2]], body // size))

    def starting_at(self, row: int) -> Poses:
        return Poses(self._start + row * self._row_bytes, *self._layout)

    def may_overlap(self, other: NDArray[Any]) -> bool:
        return bool(np.may_share_memory(self._array, other))
