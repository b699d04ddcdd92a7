"""Hands, objects and events, as the library finds them from an episode's stored touches."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library
from ._arrays import packed
from ._library import Owned, address, checked, copy_of, decode, encode, library, text_list
from ._names import unknown
from ._records import name_table, records
from ._rows import Rows
from ._tables import Tables

_BLOCK_ROWS = 1 << 14
# What the detector reads of each list: the types, and the shape of an entry.
_LISTS: dict[str, dict[str, tuple[str, tuple[int, ...]]]] = {
    "touch": {"touch_pair": ("i4", ()), "touch_normal": ("f4", (3,)), "touch_slip": ("f4", ()),
              "touch_mode": ("u1", ())},
    "height": {"height_body": ("i4", ()), "height": ("f4", ())},
}


@dataclass(frozen=True)
class Roles:
    """The options --hand, --object and --min-rows."""

    hands: tuple[str, ...]
    objects: tuple[str, ...]
    min_rows: int


class Cast(Owned):
    def __init__(self, tables: Tables, roles: Roles) -> None:
        lib = library()
        self._tables, self._min_rows = tables, roles.min_rows
        self._bodies, count = text_list(tables.bodies)
        hand, hand_count = text_list(tables._read("body_hand"))
        thing, thing_count = text_list(tables._read("body_object"))
        self._pair_body = packed(tables._read("pair_body"), np.int32)
        if not count == hand_count == thing_count or self._pair_body.shape[1:] != (2,):
            raise ValueError(f"{tables._file.path}: its tables are damaged; label again")
        overrides = _library.RoleOverrides(*text_list(roles.hands), *text_list(roles.objects))
        super().__init__(lib.cmg_cast_new, lib.cmg_cast_free,
                         _library.CastSetup(count, self._bodies, hand, thing, overrides))
        cast = _library.Cast.from_address(self.address)
        self.names = name_table([decode(cast.name[i]) for i in range(cast.member_count)])
        self.hands = range(cast.hand_count)
        self.objects = range(cast.hand_count, cast.hand_count + cast.object_count)
        self.kinds = [decode(name) for name in
                      itertools.takewhile(bool, map(lib.cmg_event_name, itertools.count()))]

    def matching(self, glob: str, kind: str) -> list[int]:
        """The hands or the objects that match by their own name or by one of their bodies'."""
        members = self.hands if kind == "hand" else self.objects
        matches, text = library().cmg_member_matches, encode(glob)
        found = [member for member in members if matches(self, self._bodies, member, text)]
        if not found:
            raise unknown(kind, glob, [self.names[member] for member in members])
        return found

    def tell(self, rows: Rows) -> Story:
        lib = library()
        detector = Owned(lib.cmg_detector_new, lib.cmg_detector_free, self,
                         address(self._pair_body), len(self._pair_body), self._min_rows)
        for first in range(0, len(rows), _BLOCK_ROWS):
            block = rows.part(first, first + _BLOCK_ROWS)
            arrays = _event_arrays(block)
            addresses = {name: address(array) for name, array in arrays.items()}
            checked(lib.cmg_detector_feed, detector,
                    _library.EventRows(len(block), rate=self._tables.rate, **addresses))
        story = _library.Story()
        checked(lib.cmg_detector_finish, detector, story)
        return Story(self, story.rows, copy_of(story.events, story.event_count, _library.EVENT),
                     copy_of(story.spans, story.span_count, _library.SPAN))


def _event_arrays(rows: Rows) -> dict[str, NDArray[Any]]:
    """Their shapes are checked, since the library takes them on trust."""
    arrays = {"status": packed(rows.read("status"), "u1")}
    if rows.has("time"):
        arrays["time"] = packed(rows.read("time"), "f8")
    for name, array in arrays.items():
        if array.shape != (len(rows),):
            raise rows.damaged(name)
    for kind, columns in _LISTS.items():
        offsets = arrays[f"{kind}_offset"] = packed(rows.offsets(kind), "i8")
        for name, (dtype, shape) in columns.items():
            arrays[name] = packed(rows.entries(name, offsets), dtype)
            if arrays[name].shape[1:] != shape:
                raise rows.damaged(name)
    return arrays


@dataclass(frozen=True)
class Story:
    """A whole episode's. Each method looks at a window of its rows, and counts from its start."""

    cast: Cast
    rows: int
    events: NDArray[Any]
    spans: NDArray[Any]

    def state(self, member: int, field: str, window: range) -> NDArray[np.int32]:
        """An object's `hand` or `support` in each row, or -1."""
        values = np.full(len(window), -1, np.int32)
        spans = self.spans[self.spans["object"] == member]
        for start, stop, value in spans[["start", "stop", field]].tolist():
            values[max(start - window.start, 0):max(stop - window.start, 0)] = value
        return values

    def event_records(self, window: range) -> NDArray[np.void]:
        events, names = self.events, self.cast.names
        events = events[(events["row"] >= window.start) & (events["row"] < window.stop)]
        return records({"row": events["row"] - window.start, "time": events["time"],
                        "event": name_table(self.cast.kinds)[events["kind"]],
                        "object": names[events["object"]], "other": names[events["other"]]})

    def signal(self, kind: str, member: int, window: range) -> NDArray[np.uint8]:
        signal = np.empty(len(window), np.uint8)
        story = _library.Story(self.rows, address(self.events), len(self.events))
        library().cmg_fill_signal(story, self.cast.kinds.index(kind), member, window.start,
                                  len(window), address(signal))
        return signal


class Narrator:
    """Keeps casts and stories, as a training loop asks for an episode's again and again."""

    def __init__(self, roles: Roles) -> None:
        self._roles = roles
        self._casts: dict[Tables, Cast] = {}
        self._stories: dict[Rows, Story] = {}

    def __reduce__(self) -> tuple[type[Narrator], tuple[Roles]]:
        return Narrator, (self._roles,)

    def cast(self, tables: Tables) -> Cast:
        if tables not in self._casts:
            if not tables._has("body_hand"):
                raise KeyError(f"{tables._file.path} has no touches, from which events are found; "
                               "label again with --touches")
            self._casts[tables] = Cast(tables, self._roles)
        return self._casts[tables]

    def story(self, tables: Tables, rows: Rows) -> Story:
        if rows not in self._stories:
            cast = self.cast(tables)
            if not cast.hands:
                raise ValueError(f"{tables._file.path}: no hand was found; name its bodies, as in "
                                 "Labels(path, hands={'hand': 'finger*'})")
            self._stories[rows] = cast.tell(rows)
        return self._stories[rows]
