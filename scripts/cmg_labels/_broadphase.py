"""The broad phase on its own."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import numbers, packed, stretched
from ._library import Bounds, BroadphaseSetup, Owned, address, checked, library

_LEAST, _MOST = -2**31, 2**31 - 1
_PAIRS_A_SHAPE = 8  # the first guess; with more, the search runs twice


def _integers(values: ArrayLike | None, count: int, name: str,
              most: int = _MOST) -> NDArray[Any] | None:
    if values is None:
        return None
    array = stretched(numbers(values, name), (count,), name)
    if array.dtype != np.int32:
        wide = array.astype(np.float64)
        wrong = np.flatnonzero(~((wide >= _LEAST) & (wide <= most) & (wide == np.floor(wide))))
        if len(wrong):
            raise ValueError(f"{name}[{wrong[0]}] is {array[wrong[0]]}; give whole numbers from "
                             f"{_LEAST} to {most}")
        array = array.astype(np.int64)
    return packed(array, np.int32)


def broadphase(lower: ArrayLike, upper: ArrayLike, cutoff: ArrayLike | None = None,
               group: ArrayLike | None = None, world: ArrayLike | None = None,
               flags: ArrayLike | None = None) -> NDArray[np.int32]:
    """The sorted pairs i < j, [pairs, 2], of the boxes [shapes, 3] that overlap.

    Each box grows by its `cutoff` (0). `group` (1), `world` (-1, shared) and `flags` (2, collides)
    filter the pairs as in Newton. Corners and cutoffs are rounded to the nearest float32.
    """
    low, high = numbers(lower, "lower"), numbers(upper, "upper")
    if low.ndim != 2 or low.shape[1] != 3 or low.shape != high.shape or len(low) > _MOST:
        raise ValueError(f"lower has the shape {list(low.shape)} and upper {list(high.shape)}; "
                         "give both as [shapes, 3]")
    count = len(low)
    low, high = packed(low, np.float32), packed(high, np.float32)
    cutoffs = None
    if cutoff is not None:
        cutoffs = packed(stretched(numbers(cutoff, "cutoff"), (count,), "cutoff"), np.float32)
    groups, worlds = _integers(group, count, "group"), _integers(world, count, "world")
    bits = _integers(flags, count, "flags", most=2**32 - 1)

    lib = library()
    search = Owned(lib.cmg_broadphase_prepare, lib.cmg_broadphase_free,
                   BroadphaseSetup(count, address(worlds), address(bits)))
    bounds = Bounds(count, address(low), address(high), address(cutoffs), address(groups))
    capacity = _PAIRS_A_SHAPE * count
    while True:
        pairs = np.empty((capacity, 2), np.int32)
        found = checked(lib.cmg_broadphase_launch, search, bounds, address(pairs), capacity)
        if found <= capacity:
            return pairs if found == capacity else pairs[:found].copy()
        capacity = found
