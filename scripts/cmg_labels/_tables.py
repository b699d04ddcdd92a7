"""What one run's episodes share: its names, formations and settings."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._file import File
from ._names import PairName, Sides, readings, unknown

FORMAT_VERSIONS = (1, 2)
_BLOCK_VALUES = 1 << 22
_KEPT_NAMES = 1024


def spread(starts: NDArray[Any], stops: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Every index in those ranges, after the number of the range that it lies in."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths))[owner]


class Tables:
    """A label file has one set of tables. A recording has one for each run that wrote into it."""

    def __init__(self, file: File, group: str) -> None:
        self._file, self._group = file, group
        attributes = file.handle[group].attrs
        version = attributes.get("format_version")
        if version not in FORMAT_VERSIONS:
            raise ValueError(
                f"{file.path} has format version {version}, and this module reads up to "
                f"{FORMAT_VERSIONS[-1]}; use the one from the cmg-batch that wrote the file"
            )
        self.storage = str(attributes.get("storage", "dense"))
        self.epsilon_on = float(attributes["epsilon_on"])
        self.epsilon_pen = float(attributes["epsilon_pen"])
        self.max_gap = float(attributes["max_gap"])
        self.rate = float(attributes.get("rate", np.nan))
        self.skipped = [str(line) for line in attributes.get("skipped", [])]
        self._chosen: dict[PairName, tuple[NDArray[Any], NDArray[Any] | None]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Without what can be read again."""
        kept = {key: value for key, value in vars(self).items() if not hasattr(Tables, key)}
        return {**kept, "_chosen": {}}

    @cached_property
    def templates(self) -> list[str]:
        return list(self._read("template"))

    @cached_property
    def pairs(self) -> list[str]:
        return list(self._read("pair"))

    @cached_property
    def bodies(self) -> list[str]:
        return list(self._read("body"))

    @cached_property
    def contacts(self) -> list[str]:
        """The principal contacts that occur; empty for labels made without --contacts."""
        return list(self._read("contact_name")) if self._has("contact_name") else []

    def members(self, formation: SupportsIndex) -> list[str]:
        """The templates that are in the band in a formation."""
        index = operator.index(formation)
        if not 0 <= index < len(self._dataset("formation_count")):
            raise IndexError(f"there is no formation {index}; -1 marks an invalid row")
        return [self.templates[i] for i in self._members_of(np.array([index]))[1]]

    def formation_id(self, members: Iterable[str]) -> int:
        """The formation that has exactly these templates in the band."""
        names = [members] if isinstance(members, str) else list(members)
        wanted = np.zeros(len(self.templates), bool)
        for name in names:
            ids, pairs = self._choose(name, "template")
            if pairs is not None:
                raise unknown("template", name, self.templates)
            wanted[ids] = True
        for ids in self._formation_blocks():
            owner, templates = self._members_of(ids)
            sizes = np.bincount(owner, minlength=len(ids))
            shared = np.bincount(owner[wanted[templates]], minlength=len(ids))
            found = ids[(sizes == wanted.sum()) & (shared == sizes)]
            if len(found):
                return int(found[0])
        raise KeyError(f"no row has exactly {names} in the band")

    def columns(self, name: PairName) -> slice | list[int]:
        """The columns of `gap` and `band` that belong to templates or to body pairs."""
        ids = self._choose(name)[0]
        if len(ids) and ids[-1] - ids[0] + 1 == len(ids):
            return slice(int(ids[0]), int(ids[-1]) + 1)
        return [int(i) for i in ids]

    def _choose(self, name: PairName,
                kind: str = "template or pair") -> tuple[NDArray[Any], NDArray[Any] | None]:
        """The templates that a name means, and its pairs if it means whole pairs."""
        chosen = self._chosen.get(name)
        if chosen is None:
            if len(self._chosen) >= _KEPT_NAMES:
                self._chosen = {}
            chosen = self._chosen[name] = self._resolve(name, kind)
        return chosen

    def _resolve(self, name: PairName, kind: str) -> tuple[NDArray[Any], NDArray[Any] | None]:
        if name in self.templates:
            return np.array([self.templates.index(str(name))]), None
        if name in self.pairs:
            return self._whole_pairs(np.arange(len(self.pairs)) == self.pairs.index(str(name)))
        for sides in readings(name):
            pairs = self._pair_sides.between(*sides)
            if pairs.any():
                return self._whole_pairs(pairs)
        for sides in readings(name):
            templates = self._template_sides.between(*sides)
            if templates.any():
                return np.flatnonzero(templates), None
        # Sparse labels list only the pairs that come near.
        for sides in readings(name) if self.storage == "sparse" else []:
            if all(self._pair_sides.matches(glob).any() for glob in sides):
                return self._whole_pairs(np.zeros(len(self.pairs), bool))
        text = name if isinstance(name, str) else "-".join(name)
        known = self._template_sides if ":" in text or kind == "template" else self._pair_sides
        raise unknown(kind, text, known.spellings())

    def _between(self, first: str, second: str) -> NDArray[Any]:
        """The templates of the pairs of such bodies."""
        if (first, second) not in self._chosen:
            for glob in (first, second):
                if self._pair_sides.matches(glob).any():
                    continue
                if self.storage != "sparse":
                    raise unknown("body", glob, self.bodies)
                warnings.warn(f"{glob!r} matches no body that comes near another in "
                              f"{self._file.path}", stacklevel=3)
                return np.zeros(0, int)
        return self._choose((first, second), "pair")[0]

    def _whole_pairs(self, pairs: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[Any]]:
        return np.flatnonzero(pairs[self._template_pair]), np.flatnonzero(pairs)

    def _formation_blocks(self) -> Iterator[NDArray[Any]]:
        count = len(self._dataset("formation_count"))
        step = _BLOCK_VALUES // (len(self.templates) + 1) + 1
        return (np.arange(first, min(first + step, count)) for first in range(0, count, step))

    def _members_of(self, formations: NDArray[Any]) -> tuple[NDArray[Any], ...]:
        """Each member's place in `formations`, and its template. Dense ones must be consecutive."""
        if self.storage != "sparse":
            return np.nonzero(self._dataset("formation_band")[formations[0]:formations[-1] + 1])
        offsets, templates = self._ragged_formations
        valid = formations >= 0
        owner, at = spread(offsets[formations] * valid, offsets[formations + 1] * valid)
        return owner, templates[at]

    @cached_property
    def _ragged_formations(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return self._read("formation_offset"), self._read("formation_template")

    @cached_property
    def _template_pair(self) -> NDArray[Any]:
        return self._read("template_pair")

    @cached_property
    def _pair_sides(self) -> Sides:
        return Sides(self.bodies, self._read("pair_body"))

    @cached_property
    def _template_sides(self) -> Sides:
        bodies = self._pair_sides.sides[self._template_pair].ravel().tolist()
        ids: dict[str, int] = {}
        sides = [ids.setdefault(f"{self.bodies[body]}:{feature}", len(ids))
                 for body, feature in zip(bodies, self._read("template_feature").ravel())]
        return Sides(list(ids), np.array(sides, np.int32).reshape(-1, 2))

    @cached_property
    def _shapes(self) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
        """Each shape's body, and its own name."""
        return self._read("body")[self._read("shape_body")], self._read("shape")

    def _has(self, name: str) -> bool:
        group = self._file.handle[self._group]
        return name in group or name in group.attrs

    def _dataset(self, name: str) -> Any:
        return self._file.dataset(f"{self._group.rstrip('/')}/{name}")

    def _read(self, name: str) -> NDArray[Any]:
        if not self._has(name):
            raise ValueError(f"{self._file.path} has no {name}, so it is damaged; label again")
        return self._file.table(self._group, name)
