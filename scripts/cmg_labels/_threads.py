"""Sharing rows among threads."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

_LEAST_ROWS = 256  # that repay starting a thread, in a scene with a robot
_PIECES_A_THREAD = 4  # since some rows cost more than others


def share_rows(work: Callable[[int, int], None], rows: int, threads: int) -> None:
    """Calls work(start, stop) over all rows. No thread outlives it, so a later fork is safe."""
    if threads == 1 or rows <= _LEAST_ROWS:
        return work(0, rows)
    step = max(_LEAST_ROWS, -(-rows // (_PIECES_A_THREAD * threads)))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda start: work(start, min(start + step, rows)), range(0, rows, step)))
