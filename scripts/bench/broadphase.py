"""The broad phase on its own, beside Newton's on the CPU."""

import contextlib
import ctypes
import sys
from typing import Any, Callable

import numpy as np

from rows import Array
from running import Bench, Run, call, in_turn, least_cpu, on_cores, require, timed
from table import Figure, seconds

PAIRS_PER_BOX = 8


class Boxes:
    """Worlds of boxes in the unit cube, sized so that a box overlaps about three others."""

    def __init__(self, worlds: int, each: int) -> None:
        random = np.random.default_rng(0)
        self.count = worlds * each
        centre = random.random((self.count, 3), np.float32)
        half = (random.uniform(0.25, 0.75, centre.shape) * (0.5 / each) ** (1 / 3)).astype("f4")
        self.lower, self.upper = centre - half, centre + half
        self.world = (np.arange(self.count) // each).astype(np.int32)
        self.group = np.ones(self.count, np.int32)


def our_side(boxes: Boxes, cleanup: contextlib.ExitStack) -> tuple[Callable[[], Run], Array]:
    handle = ctypes.c_void_p(
        call("cmg", "prepare_pairs", ctypes.c_void_p, boxes.world, boxes.count)
    )
    require(handle, "libcmg prepares the boxes")
    cleanup.callback(call, "cmg", "free_pairs", None, handle)
    pairs = np.zeros((PAIRS_PER_BOX * boxes.count, 2), np.int32)
    arguments = (handle, boxes.lower, boxes.upper, boxes.group, boxes.count, pairs, len(pairs))

    def launch() -> Any:
        return call("cmg", "launch_pairs", ctypes.c_int64, *arguments)

    count = launch()
    require(0 < count <= len(pairs), "the pairs fit")
    return timed(launch), pairs[:count]


def newton_side(boxes: Boxes, expected: Array, kind: str, **options: Any) -> Callable[[], Run]:
    """Prepared, compiled and checked. Its pairs come in any order, and sorting them is free."""
    import newton.geometry
    import warp

    broadphase = getattr(newton.geometry, kind)(boxes.world, device="cpu", **options)
    corners = [warp.array(c, dtype=warp.vec3, device="cpu") for c in (boxes.lower, boxes.upper)]
    filters = [warp.array(f, dtype=warp.int32, device="cpu") for f in (boxes.group, boxes.world)]
    pairs = warp.zeros(PAIRS_PER_BOX * boxes.count, dtype=warp.vec2i, device="cpu")
    count = warp.zeros(1, dtype=warp.int32, device="cpu")

    def launch() -> None:
        broadphase.launch(*corners, None, *filters, boxes.count, pairs, count, device="cpu")

    launch()
    found = np.sort(pairs.numpy()[: count.numpy()[0]], axis=1)
    require(np.array_equal(found[np.lexsort(found.T[::-1])], expected), f"{kind}'s pairs are ours")
    return timed(launch)


def launches(runs: list[Run]) -> Figure:
    return Figure(1 / least_cpu(runs), "frames/s")


def broadphase(bench: Bench) -> None:
    worlds, crowd = bench.size(2000), bench.size(10_000)
    spread, wider, single = Boxes(worlds, 64), Boxes(10 * worlds, 64), Boxes(1, crowd)
    # Warp talks on standard output.
    with on_cores(1), contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as cleanup:
        spread_side, spread_pairs = our_side(spread, cleanup)
        single_side, single_pairs = our_side(single, cleanup)
        ours_spread, ours_wider, ours_single, all_pairs, *sweeps = in_turn(
            bench.repeats(7),
            spread_side,
            our_side(wider, cleanup)[0],
            single_side,
            newton_side(spread, spread_pairs, "BroadPhaseAllPairs"),
            newton_side(single, single_pairs, "BroadPhaseSAP"),
            newton_side(single, single_pairs, "BroadPhaseSAP", sweep_thread_count_multiplier=1),
        )
    table = bench.table
    table.compare(
        f"Broad phase, {worlds:,} worlds of 64 boxes, one core",
        launches(ours_spread),
        "Newton's all pairs",
        launches(all_pairs),
        "≥ 20",
    )
    table.compare(
        f"Broad phase, {crowd:,} boxes in one world, one core",
        launches(ours_single),
        "Newton's sweep",
        max(map(launches, sweeps)),
        "≥ 20",
    )
    table.compare(
        f"Broad phase, {10 * worlds:,} worlds",
        seconds(least_cpu(ours_wider)),
        f"{worlds:,} worlds",
        seconds(least_cpu(ours_spread)),
        "≤ 12",
    )
    table.notes.append(f"{len(spread_pairs) / (worlds * 2016):.1%} of a world's pairs overlap.")
