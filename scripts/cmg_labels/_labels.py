"""Opening a label file, or a recording that labels were written back into."""

from __future__ import annotations

import operator
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, SupportsIndex

import h5py

from ._episode import Episode
from ._file import File
from ._names import PairName, skipped_warning, unknown
from ._rows import Rows
from ._story import Narrator, Roles
from ._tables import Tables


def _is_ours(group: Any) -> bool:
    return isinstance(group, h5py.Group) and str(group.attrs.get("format")) == "cmg-batch"


def _labelled_groups(group: Any, name: str, above: tuple[Any, ...] = ()) -> Iterator[str]:
    """The paths, each with a closing slash, of the groups that have labels of their own."""
    own = group.get("cmg")
    if _is_ours(own) and "status" in own:
        yield name
        if above:
            return
    for key in group:
        if isinstance(group.get(key, getlink=True), h5py.ExternalLink):
            continue
        member = group.get(key)
        if isinstance(member, h5py.Group) and not _is_ours(member) and member not in above:
            yield from _labelled_groups(member, f"{name}{key}/", (*above, group))


def _natural(name: str) -> list[Any]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split("([0-9]+)", name))]


def _as_list(globs: str | Iterable[str]) -> list[str]:
    return [globs] if isinstance(globs, str) else list(globs)


class Labels:
    """An open label file or written-back recording. Iterating over it gives its episodes.

    Rows are read only when they are asked for. It pickles, and each process opens the file anew.
    `hands` ({name: globs}), `objects` and `min_rows` are the options of `cmg-batch events`.
    """

    def __init__(self, path: str | os.PathLike[str], *,
                 hands: Mapping[str, str | Iterable[str]] | None = None,
                 objects: str | Iterable[str] = (), min_rows: int = 3) -> None:
        self.path = os.fspath(path)
        # Its unlabelled rows would read as zeros, and holding it open keeps its run from finishing.
        if os.path.realpath(self.path).endswith(".partial"):
            raise self._unfinished()
        if operator.index(min_rows) < 1:
            raise ValueError(f"min_rows is {min_rows}; give 1 or more")
        named = [f"{name}={glob}" for name, globs in (hands or {}).items()
                 for glob in _as_list(globs)]
        self._narrator = Narrator(Roles(tuple(named), tuple(_as_list(objects)), min_rows))
        self._is_part = False
        self._runs: list[Tables] = []
        self._file = File(self.path)
        try:
            self.episodes = self._own_episodes() if _is_ours(self.file) else self._written_back()
            self.skipped = list(dict.fromkeys(line for run in self._runs for line in run.skipped))
            self._warn()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Labels:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.episodes)

    def __iter__(self) -> Iterator[Episode]:
        return iter(self.episodes)

    @property
    def file(self) -> Any:
        """This process's h5py.File."""
        return self._file.handle

    def episode(self, key: str | SupportsIndex) -> Episode:
        """By index, by name (`/data/demo_2`), by its last part (`demo_2`) or as `FILE:NAME`."""
        if not isinstance(key, str):
            return self.episodes[operator.index(key)]
        found = self._episodes_by_name.get(key, [])
        if not found and ":/" in key:
            # `select` names a file from the current directory, and the labels from their own.
            file, _, name = key.partition(":/")
            home = os.path.dirname(os.path.realpath(self.path))
            stored = os.path.relpath(os.path.realpath(file), home)
            found = self._episodes_by_name.get(f"{stored}:/{name}", [])
        if not found:
            raise unknown("episode", key, self._episodes_by_name)
        if len(found) > 1:
            example = f"{found[0].file}:{found[0].name}"
            raise KeyError(f"{len(found)} episodes match {key!r}; give one as {example!r}")
        return found[0]

    @property
    def tables(self) -> Tables:
        """Those of its only run, from which the names and settings below come."""
        if len(self._runs) > 1:
            raise ValueError(f"{len(self._runs)} runs wrote into {self.path}, each with its own "
                             "names and formations; take them from an episode's `tables`")
        return self._runs[0]

    @property
    def templates(self) -> list[str]:
        return self.tables.templates

    @property
    def pairs(self) -> list[str]:
        return self.tables.pairs

    @property
    def bodies(self) -> list[str]:
        return self.tables.bodies

    @property
    def contacts(self) -> list[str]:
        return self.tables.contacts

    @property
    def storage(self) -> str:
        return self.tables.storage

    @property
    def epsilon_on(self) -> float:
        return self.tables.epsilon_on

    @property
    def epsilon_pen(self) -> float:
        return self.tables.epsilon_pen

    def members(self, formation: SupportsIndex) -> list[str]:
        return self.tables.members(formation)

    def formation_id(self, members: Iterable[str]) -> int:
        return self.tables.formation_id(members)

    def columns(self, name: PairName) -> slice | list[int]:
        return self.tables.columns(name)

    @cached_property
    def _episodes_by_name(self) -> dict[str, list[Episode]]:
        table: dict[str, list[Episode]] = {}
        for episode in self.episodes:
            names = {episode.name, episode.name.lstrip("/"), episode.name.rpartition("/")[2]}
            files = {episode.file, f"./{episode.file}", os.path.basename(episode.file)}
            for key in names | {f"{file}:{name}" for file in files for name in names}:
                table.setdefault(key, []).append(episode)
        return table

    def _unfinished(self) -> ValueError:
        return ValueError(f"{self.path} is unfinished; run its command again to finish it")

    def _own_episodes(self) -> list[Episode]:
        tables = Tables(self._file, "/")
        # The seal's second word is the last thing that a run writes.
        seal = self.file.get("internal/seal")
        formations = "formation_offset" if tables.storage == "sparse" else "formation_band"
        if formations not in self.file or (seal is not None and seal[1] == 0):
            raise self._unfinished()
        self._runs.append(tables)
        internal = self.file["internal"].attrs
        self._is_part = bool(internal["part_count"] > 1)
        first_rows = {0: int(internal["first_episode_row"])}
        offsets = tables._read("episode_offset").tolist()
        places = zip(tables._read("episode_file"), tables._read("episode_name"),
                     (Rows(self._file, "/", *edges) for edges in zip(offsets, offsets[1:])))
        return [Episode(self, index, file, name, first_rows.get(index, 0), tables, rows, rows)
                for index, (file, name, rows) in enumerate(places)]

    def _written_back(self) -> list[Episode]:
        runs: dict[Any, Tables] = {}
        episodes: list[Episode] = []
        for group in sorted(_labelled_groups(self.file, "/"), key=_natural):
            # Version 1.0.0 wrote only /cmg.
            place = f"{group}cmg/tables" if f"{group}cmg/tables" in self.file else "/cmg"
            if place not in self.file:
                raise ValueError(f"{self.path}: {group}cmg has lost its tables; label it again")
            identity = self.file[place].id
            if identity not in runs:
                runs[identity] = Tables(self._file, place)
            rows = Rows(self._file, f"{group}cmg/", 0, len(self.file[f"{group}cmg/status"]))
            episodes.append(Episode(self, len(episodes), os.path.basename(self.path),
                                    group[:-1] or "/", 0, runs[identity], rows, rows))
        if not episodes:
            raise ValueError(f"{self.path} is not a label file, and has no labels written back; "
                             "`cmg-batch INPUT` makes one")
        self._runs += runs.values()
        return episodes

    def _warn(self) -> None:
        if self.skipped:
            warnings.warn(skipped_warning(self.path, self.skipped), stacklevel=3)
        if self.episodes and self.episodes[0].first_row:
            first = self.episodes[0]
            warnings.warn(
                f"{self.path} is a part, whose arrays for {first.name} start at that episode's row "
                f"{first.first_row}; add `first_row` to their indices, or merge the parts",
                stacklevel=3,
            )
