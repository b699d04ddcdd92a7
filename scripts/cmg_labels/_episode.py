"""One episode's labels, by name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._library import ROW_INVALID
from ._names import PairName, unknown
from ._records import TOUCH_VALUES, records, to_dataframe, touch_columns
from ._rows import Rows, row_of_entries
from ._story import Story
from ._tables import Tables

if TYPE_CHECKING:
    from pandas import DataFrame

    from ._labels import Labels


class Segment(NamedTuple):
    """Rows of one formation, counted within the episode. `stop` is exclusive."""

    start: int
    stop: int
    formation: int


@dataclass(frozen=True, eq=False)
class Episode:
    """One episode, or a slice of one: `episode[10:20]` reads only those rows.

    Its arrays, and every row that it reports, count from its row `first_row`. That is 0 unless it
    is a slice, or the file is a part that begins within the episode. A pair is named "A-B" or
    ("A", "B"), either way round, and either side may be a glob.
    """

    labels: Labels = field(repr=False)
    index: int
    file: str
    name: str
    first_row: int
    tables: Tables = field(repr=False)
    _stored: Rows = field(repr=False)
    _whole: Rows = field(repr=False)

    @property
    def rows(self) -> slice:
        """Where it lies in the file's datasets; in a recording, in those of its own group."""
        return slice(self._stored.start, self._stored.stop)

    def __len__(self) -> int:
        return len(self._stored)

    def __getitem__(self, rows: slice) -> Episode:
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError(f"an episode takes a slice of consecutive rows, not {rows!r}; for one "
                            "row, give [i:i + 1]")
        start, stop, _ = rows.indices(len(self))
        return replace(self, first_row=self.first_row + start,
                       _stored=self._stored.part(start, max(start, stop)))

    def gap(self, name: PairName | None = None) -> NDArray[np.float32]:
        """The least gap of templates or pairs [rows], or all [rows, templates]. NaN if invalid.

        Sparse labels have only pairs' gaps. Gaps are clipped to `tables.max_gap`.
        """
        if self.tables.storage == "sparse":
            return self._near_gap(name)
        if name is None:
            return self._stored.read("gap")
        return np.asarray(self._columns("gap", self.tables._choose(name)[0]).min(axis=1))

    def band(self, name: PairName | None = None) -> NDArray[np.bool_]:
        """Whether any such template or pair is in the band [rows]; or all [rows, templates]."""
        if name is not None:
            return self._any_in_band(self.tables._choose(name)[0])
        if self.tables.storage != "sparse":
            return self._stored.read("band")
        band = np.zeros((len(self), len(self.tables.templates)), bool)
        band[self.tables._members_of(self.formation())] = True
        return band

    def touching(self, first: str, second: str = "*") -> NDArray[np.bool_]:
        """Whether a body that matches one glob is in the band with one that matches the other."""
        return self._any_in_band(self.tables._between(first, second))

    def status(self) -> NDArray[np.uint8]:
        """Each row's bits: 1 if it is invalid, and 2 if an overlap is too deep."""
        return self._stored.read("status")

    def time(self) -> NDArray[np.float64]:
        """Each row's time in seconds."""
        return self._stored.read("time")

    def formation(self) -> NDArray[np.int32]:
        """Each row's formation, or -1 if it is invalid."""
        return self._stored.read("formation")

    def in_formation(self, members: Iterable[str]) -> NDArray[np.bool_]:
        """Which rows have exactly these templates in the band."""
        return np.asarray(self.formation() == self.tables.formation_id(members))

    def segments(self) -> list[Segment]:
        """The runs of valid rows that share a formation."""
        ids = self.formation()
        edges = np.flatnonzero(np.diff(ids, prepend=-2, append=-2)).tolist()
        return [Segment(a, b, int(ids[a])) for a, b in zip(edges, edges[1:]) if ids[a] >= 0]

    def contact(self, pair: PairName) -> list[str | None]:
        """A body pair's principal contact in each row, or None where it does not touch."""
        pairs = self.tables._choose(pair, "pair")[1]
        if pairs is None:
            raise unknown("pair", str(pair), self.tables.pairs)
        if len(pairs) > 1:
            raise KeyError(f"{len(pairs)} pairs match {pair!r}; give one, such as "
                           f"{self.tables.pairs[pairs[0]]!r}")
        if self.tables.storage == "sparse":
            rows, found = self._near("near_contact", pairs)
            ids = np.full(len(self), -1)
            ids[rows] = found
        else:
            ids = self._stored.read("contact", int(pairs[0]))
        return [self.tables.contacts[i] if i >= 0 else None for i in ids.tolist()]

    def touches(self) -> NDArray[np.void]:
        """A record for each pair of shapes in the band, by row.

        The fields are row, pair, body_a, body_b, shape_a, shape_b, gap, point, normal, slip and
        mode, which is a `Mode`.
        """
        offsets = self._stored.offsets("touch")
        found = {name: self._stored.entries(f"touch_{name}", offsets)
                 for name in ("pair", "shape", *TOUCH_VALUES)}
        return records(touch_columns({"row": row_of_entries(offsets), **found},
                                     *self.tables._shapes))

    def held(self, object: str, hand: str = "*") -> NDArray[np.bool_]:
        """Whether such a hand holds such an object. Globs match their names or their bodies'."""
        story, window = self._story()
        hands = story.cast.matching(hand, "hand")
        holders = [story.state(member, "hand", window)
                   for member in story.cast.matching(object, "object")]
        return np.asarray(np.isin(holders, hands).any(axis=0))

    def support(self, object: str) -> NDArray[np.object_]:
        """The name of what an object stands on in each row, or None."""
        story, window = self._story()
        member, *others = story.cast.matching(object, "object")
        if others:
            raise KeyError(f"{1 + len(others)} objects match {object!r}; give one, such as "
                           f"{story.cast.names[member]!r}")
        return story.cast.names[story.state(member, "support", window)]

    def events(self) -> NDArray[np.void]:
        """Records of row, time, event, object and other, as `cmg-batch events` finds them."""
        story, window = self._story()
        return story.event_records(window)

    def signals(self) -> dict[str, NDArray[np.uint8]]:
        """grasp_OBJECT and place_OBJECT, as --write-signals has them: 1 from the first one on."""
        story, window = self._story()
        names = story.cast.names
        signals = {
            f"{kind}_{names[member].replace('/', '_')}": story.signal(kind, member, window)
            for member in story.cast.objects for kind in ("grasp", "place")
        }
        if len(signals) < 2 * len(story.cast.objects):
            raise ValueError("two objects would share a signal's name; choose one with "
                             "Labels(path, objects=[GLOB])")
        return signals

    def to_dataframe(self, table: Literal["rows", "touches", "events", "signals"] = "rows",
                     ) -> DataFrame:
        """One of the tables for pandas.

        "rows" has time, status and formation, whether each pair that touches in them does so, and,
        with a hand, held_OBJECT and support_OBJECT.
        """
        if table not in ("rows", "touches", "events", "signals"):
            raise ValueError(f"there is no table {table!r}; give rows, touches, events or signals")
        frame = to_dataframe(self._row_columns() if table == "rows" else getattr(self, table)())
        return frame.rename_axis("row") if table in ("rows", "signals") else frame

    def _row_columns(self) -> dict[str, NDArray[Any]]:
        tables, narrator = self.tables, self.labels._narrator
        columns = {name: self._stored.read(name) for name in ("time", "status", "formation")
                   if self._stored.has(name)}
        if tables.storage == "sparse":
            rows, templates = tables._members_of(columns["formation"])
        else:
            rows, templates = np.nonzero(self.band())
        pairs, column = np.unique(tables._template_pair[templates], return_inverse=True)
        touching = np.zeros((len(pairs), len(self)), bool)
        touching[column, rows] = True
        columns.update(zip([tables.pairs[pair] for pair in pairs], touching))
        if tables._has("body_hand") and not self.labels._is_part and narrator.cast(tables).hands:
            story, window = self._story()
            names = story.cast.names
            for member in story.cast.objects:
                columns[f"held_{names[member]}"] = story.state(member, "hand", window) >= 0
                columns[f"support_{names[member]}"] = names[story.state(member, "support", window)]
        return columns

    def _story(self) -> tuple[Story, range]:
        """Whether an object is held depends on other rows, so a slice takes the whole episode's."""
        if self.labels._is_part:
            raise ValueError(f"{self.labels.path} is a part, whose episodes may be cut short; join "
                             "the parts with cmg-batch merge")
        start = self._stored.start - self._whole.start
        story = self.labels._narrator.story(self.tables, self._whole)
        return story, range(start, start + len(self))

    def _columns(self, name: str, templates: NDArray[Any]) -> NDArray[Any]:
        first, last = int(templates[0]), int(templates[-1])
        values = self._stored.read(name, slice(first, last + 1))
        return values if len(templates) == values.shape[1] else values[:, templates - first]

    def _any_in_band(self, templates: NDArray[Any]) -> NDArray[np.bool_]:
        if self.tables.storage != "sparse":
            return np.asarray(self._columns("band", templates).any(axis=1))
        formations, of_row = np.unique(self.formation(), return_inverse=True)
        owner, members = self.tables._members_of(formations)
        found = np.zeros(len(formations), bool)
        found[owner[np.isin(members, templates)]] = True
        return np.asarray(found[of_row])

    def _near(self, name: str, pairs: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """The rows in which those pairs are near, and their values there."""
        offsets = self._stored.offsets("near")
        chosen = np.isin(self._stored.entries("near_pair", offsets), pairs)
        return row_of_entries(offsets)[chosen], self._stored.entries(name, offsets)[chosen]

    def _near_gap(self, name: PairName | None) -> NDArray[np.float32]:
        pairs = None if name is None else self.tables._choose(name)[1]
        if pairs is None:
            raise KeyError(f"{self.labels.path} is sparse, and has only each pair's least gap; "
                           "name a pair, or label again with --dense")
        far = np.float32(self.tables.max_gap)
        if float(far) < self.tables.max_gap:  # a dense run clips to the float32 above
            far = np.nextafter(far, np.float32(np.inf))
        gap = np.full(len(self), far, np.float32)
        np.minimum.at(gap, *self._near("near_gap", pairs))
        gap[self.status() & ROW_INVALID != 0] = np.nan
        return gap
