"""Touches and events as structured arrays, and those as DataFrames."""

from __future__ import annotations

import enum
import importlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pandas import DataFrame


class Mode(enum.IntEnum):
    """The values of a touch's `mode`."""

    STICKING = 0
    SLIDING = 1
    ROLLING = 2
    PARTING = 3
    UNKNOWN = 255


def name_table(names: Sequence[str]) -> NDArray[np.object_]:
    """To be indexed by ids, of which -1 gives None."""
    return np.array([*names, None], object)


def records(columns: Mapping[str, NDArray[Any]]) -> NDArray[np.void]:
    fields = [(name, values.dtype, values.shape[1:]) for name, values in columns.items()]
    table: NDArray[np.void] = np.empty(len(next(iter(columns.values()))), fields)
    for name, values in columns.items():
        table[name] = values
    return table


TOUCH_VALUES = ("gap", "point", "normal", "slip", "mode")


def touch_columns(found: Any, bodies: NDArray[np.object_],
                  shapes: NDArray[np.object_]) -> dict[str, NDArray[Any]]:
    """`found` has cmg_touch's members by name. The tables give each shape's body and name."""
    a, b = found["shape"].T
    names = {"body_a": bodies[a], "body_b": bodies[b], "shape_a": shapes[a], "shape_b": shapes[b]}
    return {"row": found["row"], "pair": found["pair"], **names,
            **{name: found[name] for name in TOUCH_VALUES}}


def to_dataframe(table: NDArray[np.void] | Mapping[str, NDArray[Any]]) -> DataFrame:
    """Touches, events or signals for pandas. A vector becomes NAME_x, NAME_y and NAME_z."""
    try:
        pandas = importlib.import_module("pandas")
    except ImportError:
        raise ImportError("a DataFrame needs pandas; install it, or use the arrays") from None
    columns = {}
    for name in table if isinstance(table, Mapping) else table.dtype.names or ():
        values = table[name]
        if values.ndim == 1:
            columns[name] = values
        else:
            columns.update({f"{name}_{axis}": part for axis, part in zip("xyz", values.T)})
    return pandas.DataFrame(columns)
