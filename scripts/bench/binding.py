"""The Python package, beside the C call that it makes."""

import ctypes
import importlib
import sys
from pathlib import Path

import numpy as np

import rows
from rows import Array
from running import Bench, call, in_turn, least_wall, on_cores, require, timed
from table import Figure, seconds

SINGLE_CALLS = 2000


def binding(bench: Bench) -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    catalog = importlib.import_module("cmg_labels").Catalog("step")
    poses = rows.step_rows(bench.size(1_000_000))
    shape, one_row = (len(poses), len(catalog.templates)), poses[0]

    def from_c(gap: Array) -> Array:
        unwanted = [ctypes.c_void_p()] * 3
        require(call("cmg", "label_step", ctypes.c_bool, poses, len(poses), gap, *unwanted),
                "libcmg labels the rows")
        return gap

    def row_by_row() -> None:
        for _ in range(SINGLE_CALLS):
            catalog.gap(one_row)

    kept = from_c(np.empty(shape, np.float32))
    require(catalog.gap(poses).tobytes() == kept.tobytes(), "Python's gaps have the bits of C's")
    with on_cores(1):
        fresh, fresh_c, reused, reused_c, single = map(least_wall, in_turn(
            bench.repeats(9),
            timed(lambda: catalog.gap(poses)),
            timed(lambda: from_c(np.empty(shape, np.float32))),
            timed(lambda: catalog.gap(poses, kept)),
            timed(lambda: from_c(kept)),
            timed(row_by_row),
        ))
    for into, ours, theirs in (("a new array", fresh, fresh_c), ("`out`", reused, reused_c)):
        bench.table.compare(f"`Catalog.gap`, {len(poses):,} step rows into {into}", seconds(ours),
                            "the C call", seconds(theirs), "≤ 1.1")
    bench.table.bound("`Catalog.gap`, one row", Figure(1e6 * single / SINGLE_CALLS, "µs"), "≤",
                      Figure(30, "µs"))
