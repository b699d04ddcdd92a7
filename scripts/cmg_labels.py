"""Read cmg-batch's label files, with episodes, gaps and formations by name.

    from cmg_labels import Labels

    with Labels("demo.cmg.h5") as labels:
        episode = labels.episode("demo_2")
        height = episode.gap("B:zn-L:boundary")  # a template's gap in each row
        distance = episode.gap("M-B")            # a body pair's least gap
        for segment in episode.segments():
            print(segment.start, segment.stop, labels.members(segment.formation))

Rows are read only when they are asked for. It needs h5py 3 and NumPy.
"""

from __future__ import annotations

import difflib
import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, SupportsIndex

import h5py
import numpy as np
from numpy.typing import NDArray

__all__ = ["Episode", "Labels", "Segment"]

FORMAT_VERSION = 1

_WHY_ABSENT = {
    "gap": "label again without --no-gap",
    "contact": "label again with --contacts",
    "time": "its input had none",
}
_BLOCK_VALUES = 1 << 22


class Segment(NamedTuple):
    """Rows of one formation, counted within the episode. `stop` is exclusive."""

    start: int
    stop: int
    formation: int


def _unknown(kind: str, name: str, known: Iterable[str]) -> KeyError:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0)
    hint = f"; the nearest is {nearest[0]!r}" if nearest else ""
    return KeyError(f"there is no {kind} {name!r}{hint}")


class Labels:
    """An open label file. Iterating over it gives its episodes."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        # Its unlabelled rows would read as zeros, and holding it open keeps its run from finishing.
        if os.path.realpath(self.path).endswith(".partial"):
            raise ValueError(f"{self.path} is unfinished; run its command again to finish it")
        self.file = h5py.File(self.path, "r")
        try:
            self._check_format()
            self.epsilon_on = float(self.file.attrs["epsilon_on"])
            self.epsilon_pen = float(self.file.attrs["epsilon_pen"])
            self.templates = self._strings("template")
            self.pairs = self._strings("pair")
            self.bodies = self._strings("body")
            self.episodes = self._read_episodes()
            self._warn_if_cut()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Labels:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.episodes)

    def __iter__(self) -> Iterator[Episode]:
        return iter(self.episodes)

    def episode(self, key: str | SupportsIndex) -> Episode:
        """By index, by name (`/data/demo_2`), by its last part (`demo_2`) or as `FILE:NAME`."""
        if not isinstance(key, str):
            return self.episodes[operator.index(key)]
        found = self._episodes_by_name.get(key, [])
        if not found:
            raise _unknown("episode", key, self._episodes_by_name)
        if len(found) > 1:
            example = f"{found[0].file}:{found[0].name}"
            raise KeyError(f"{len(found)} episodes match {key!r}; give one as {example!r}")
        return found[0]

    def members(self, formation: SupportsIndex) -> list[str]:
        """The templates that are in the band in a formation."""
        index, table = operator.index(formation), self.file["formation_band"]
        if not 0 <= index < len(table):
            raise IndexError(f"there is no formation {index}; -1 marks an invalid row")
        return [self.templates[i] for i in np.flatnonzero(table[index])]

    def formation_id(self, members: Iterable[str]) -> int:
        """The formation that has exactly these templates in the band."""
        names = [members] if isinstance(members, str) else list(members)
        wanted = np.zeros(len(self.templates), bool)
        for name in names:
            if name not in self._template_ids:
                raise _unknown("template", name, self.templates)
            wanted[self._template_ids[name]] = True
        table = self.file["formation_band"]
        step = _BLOCK_VALUES // (len(wanted) + 1) + 1
        for first in range(0, len(table), step):
            found = np.flatnonzero((table[first:first + step] == wanted).all(axis=1))
            if len(found):
                return first + int(found[0])
        raise KeyError(f"no row has exactly {names} in the band")

    def columns(self, name: str) -> slice:
        """The columns of `gap` and `band` that belong to a template or to a body pair."""
        if name in self._template_ids:
            return slice(self._template_ids[name], self._template_ids[name] + 1)
        if name not in self.pairs:
            raise _unknown("template or pair", name, self.templates + self.pairs)
        ids = np.flatnonzero(self.file["template_pair"][()] == self.pairs.index(name))
        return slice(int(ids[0]), int(ids[-1]) + 1)

    @cached_property
    def contacts(self) -> list[str]:
        """The principal contacts that occur; empty for labels made without --contacts."""
        return self._strings("contact_name") if "contact" in self.file else []

    @cached_property
    def _template_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.templates)}

    @cached_property
    def _episodes_by_name(self) -> dict[str, list[Episode]]:
        table: dict[str, list[Episode]] = {}
        for episode in self.episodes:
            names = {episode.name, episode.name.lstrip("/"), episode.name.rpartition("/")[2]}
            files = {episode.file, f"./{episode.file}", os.path.basename(episode.file)}
            for key in names | {f"{file}:{name}" for file in files for name in names}:
                table.setdefault(key, []).append(episode)
        return table

    def _check_format(self) -> None:
        attributes = self.file.attrs
        if str(attributes.get("format")) != "cmg-batch":
            raise ValueError(f"{self.path} is not a label file; `cmg-batch INPUT` makes one")
        if attributes["format_version"] != FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {attributes['format_version']}, and this module "
                f"reads {FORMAT_VERSION}; use the one from the cmg-batch that wrote the file"
            )
        # The seal's second word is the last thing that a run writes.
        seal = self.file.get("internal/seal")
        if "formation_band" not in self.file or (seal is not None and seal[1] == 0):
            raise ValueError(f"{self.path} is unfinished; run its command again to finish it")

    def _warn_if_cut(self) -> None:
        if self.episodes and self.episodes[0].first_row:
            first = self.episodes[0]
            warnings.warn(
                f"{self.path} is a part, whose arrays for {first.name} start at that episode's row "
                f"{first.first_row}; add `first_row` to their indices, or merge the parts",
                stacklevel=3,
            )

    def _strings(self, name: str) -> list[str]:
        return list(self.file[name].asstr(errors="surrogateescape")[()])

    def _read_episodes(self) -> list[Episode]:
        offsets = self.file["episode_offset"][()].tolist()
        places = zip(self._strings("episode_file"), self._strings("episode_name"))
        first_rows = {0: int(self.file["internal"].attrs["first_episode_row"])}
        return [
            Episode(self, index, file, name, slice(*offsets[index:index + 2]),
                    first_rows.get(index, 0))
            for index, (file, name) in enumerate(places)
        ]


@dataclass(frozen=True, eq=False)
class Episode:
    """One episode. `rows` is where it lies in the file's datasets.

    Its arrays and segments start at its row `first_row`, which is 0 unless the file is a part that
    begins within the episode.
    """

    labels: Labels = field(repr=False)
    index: int
    file: str
    name: str
    rows: slice
    first_row: int

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    def gap(self, name: str | None = None) -> NDArray[np.float32]:
        """A template's gap or a pair's least [rows], or all [rows, templates]. NaN if invalid."""
        if name is None:
            return self._read("gap")
        return np.asarray(self._read("gap", self.labels.columns(name)).min(axis=1))

    def band(self, name: str | None = None) -> NDArray[np.bool_]:
        """Whether a template, or any of a pair's, is in the band [rows]; or [rows, templates]."""
        if name is None:
            return self._read("band")
        return np.asarray(self._read("band", self.labels.columns(name)).any(axis=1))

    def formation(self) -> NDArray[np.int32]:
        """Each row's formation, or -1 if it is invalid."""
        return self._read("formation")

    def in_formation(self, members: Iterable[str]) -> NDArray[np.bool_]:
        """Which rows have exactly these templates in the band."""
        return np.asarray(self.formation() == self.labels.formation_id(members))

    def segments(self) -> list[Segment]:
        """The runs of valid rows that share a formation."""
        ids = self.formation()
        edges = np.flatnonzero(np.diff(ids, prepend=-2, append=-2)).tolist()
        return [Segment(a, b, int(ids[a])) for a, b in zip(edges, edges[1:]) if ids[a] >= 0]

    def contact(self, pair: str) -> list[str | None]:
        """A body pair's principal contact in each row, or None where it does not touch."""
        if pair not in self.labels.pairs:
            raise _unknown("pair", pair, self.labels.pairs)
        ids = self._read("contact", self.labels.pairs.index(pair)).tolist()
        return [self.labels.contacts[i] if i >= 0 else None for i in ids]

    def time(self) -> NDArray[np.float64]:
        """Each row's time in seconds."""
        return self._read("time")

    def _read(self, name: str, *columns: slice | int) -> NDArray[Any]:
        labels = self.labels
        if not labels.file:
            raise ValueError(f"{labels.path} is closed")
        if name not in labels.file:
            raise KeyError(f"{labels.path} has no {name}: {_WHY_ABSENT.get(name, 'it is damaged')}")
        return np.asarray(labels.file[name][(self.rows, *columns)])
