"""An episode's stored rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._file import File

_WHY_ABSENT = {
    "gap": "label again without --no-gap",
    "near_gap": "label again without --no-gap",
    "contact": "label again with --contacts",
    "near_contact": "label again with --contacts",
    "touch_offset": "label again with --touches",
    "time": "its input had none",
}


@dataclass(frozen=True)
class Rows:
    """Rows `start` up to `stop` of the datasets whose paths begin with `prefix`."""

    file: File
    prefix: str
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def part(self, start: int, stop: int) -> Rows:
        return Rows(self.file, self.prefix, self.start + start, min(self.start + stop, self.stop))

    def has(self, name: str) -> bool:
        return self.file.dataset(self.prefix + name) is not None

    def read(self, name: str, *columns: slice | int) -> NDArray[Any]:
        return np.asarray(self._dataset(name)[(slice(self.start, self.stop), *columns)])

    def offsets(self, kind: str) -> NDArray[np.int64]:
        """[rows + 1], for the list `near`, `touch` or `height`."""
        offsets = np.asarray(self._dataset(f"{kind}_offset")[self.start:self.stop + 1])
        if len(offsets) != len(self) + 1 or offsets[0] < 0 or (np.diff(offsets) < 0).any():
            raise self.damaged(f"{kind}_offset")
        return offsets

    def entries(self, name: str, offsets: NDArray[np.int64]) -> NDArray[Any]:
        entries = np.asarray(self._dataset(name)[offsets[0]:offsets[-1]])
        if len(entries) != offsets[-1] - offsets[0]:
            raise self.damaged(name)
        return entries

    def damaged(self, name: str) -> ValueError:
        return ValueError(f"{self.file.path}: {self.prefix}{name} is damaged; label again")

    def _dataset(self, name: str) -> Any:
        dataset = self.file.dataset(self.prefix + name)
        if dataset is None:
            why = _WHY_ABSENT.get(name, "it is damaged")
            raise KeyError(f"{self.file.path} has no {name}: {why}")
        return dataset


def row_of_entries(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int64), np.diff(offsets))
