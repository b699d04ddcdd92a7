"""Labels for poses in memory."""

from __future__ import annotations

import ctypes
import math
import operator
import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library
from ._arrays import PoseRows, numbers, packed, stretched
from ._library import Owned, address, checked, decode, encode, library, text_list
from ._mechanism import FilePath, Given, Mechanism, Request, Scene
from ._names import PairName, pair_globs, skipped_warning
from ._records import name_table, records, touch_columns
from ._threads import share_rows

_BLOCK_GAPS = 1 << 16  # that are made at a time where only the band is kept


class _Compiled(Owned):
    """A cmg_catalog, with the scratches that no thread is using."""

    def __init__(self, mechanism: Mechanism, settings: dict[str, Any], band_only: bool) -> None:
        lib = library()
        options = lib.cmg_default_options()
        for name in ("epsilon_on", "epsilon_pen", "max_gap", "min_contact_length"):
            if settings[name] is not None:
                if math.isnan(settings[name]):
                    raise ValueError(f"{name} is NaN; give metres, or None for the default")
                setattr(options, name, settings[name])
        options.pair_globs, options.pair_glob_count = text_list(settings["pairs"])
        options.no_pair_globs, options.no_pair_glob_count = text_list(settings["no_pairs"])
        options.storage, options.band_only = settings["sparse"], band_only
        super().__init__(lib.cmg_catalog_new, lib.cmg_catalog_free,
                         lib.cmg_mechanism_scene(mechanism), options)
        self._idle: list[Owned] = []

    def label(self, poses: _library.Poses, rows: int, labels: _library.Labels) -> None:
        lib = library()
        try:
            scratch = self._idle.pop()
        except IndexError:
            scratch = Owned(lib.cmg_scratch_new, lib.cmg_scratch_free, self)
        lib.cmg_label_rows(self, poses, rows, scratch, labels)
        self._idle.append(scratch)


class Catalog:
    """A scene, ready to label poses with the very bits that cmg-batch gives.

    `scene` is "step", a JSON, MJCF or URDF file, the text of one, or a dict. The paths in a text or
    a dict start from `directory`. The other keywords are the command's options. A `sparse` catalog
    lists no pairs or templates, so it suits any size of scene, and gives only poses and touches.

    A pose is [..., bodies, 7], for all of `bodies` or only for those that are `moving`. Threads may
    share a catalog, and it pickles.
    """

    def __init__(self, scene: Scene, *, epsilon_on: float | None = None,
                 epsilon_pen: float | None = None, max_gap: float | None = None,
                 min_contact_length: float | None = None, pairs: Iterable[PairName] = (),
                 no_pairs: Iterable[PairName] = (), sparse: bool = False,
                 directory: FilePath = ".", mesh_dirs: FilePath | Iterable[FilePath] = (),
                 robot: FilePath | None = None, skip_missing: bool = False,
                 threads: int = 1) -> None:
        if operator.index(threads) < 1:
            raise ValueError(f"threads is {threads}; give 1 or more")
        folders = [mesh_dirs] if isinstance(mesh_dirs, (str, os.PathLike)) else mesh_dirs
        request = Request(*Request.place(scene, directory), tuple(os.fspath(f) for f in folders),
                          None if robot is None else os.fspath(robot), skip_missing)
        self._load(request, dict(epsilon_on=epsilon_on, epsilon_pen=epsilon_pen, max_gap=max_gap,
                                 min_contact_length=min_contact_length, pairs=pair_globs(pairs),
                                 no_pairs=pair_globs(no_pairs), sparse=bool(sparse)), threads)
        if self.skipped:
            warnings.warn(skipped_warning("the catalog", self.skipped), stacklevel=2)

    def _load(self, request: Request, settings: dict[str, Any], threads: int) -> None:
        self._mechanism = Mechanism(request)
        self._compiled = _Compiled(self._mechanism, settings, band_only=False)
        self._request, self._settings, self._threads = request.absolute(), settings, threads
        self._template_count: int = library().cmg_template_count(self._compiled)
        self.bodies = self._names("body")
        self.joints = list(self._mechanism.joints)
        self.given = list(self._mechanism.given)
        self.skipped = list(self._mechanism.skipped)
        is_fixed = library().cmg_body_is_fixed
        moves = [not is_fixed(self._compiled, i) for i in range(len(self.bodies))]
        self.moving = [name for name, moving in zip(self.bodies, moves) if moving]
        self._layouts = {sum(moves): tuple(moves), len(moves): (True,) * len(moves)}

    def __getstate__(self) -> tuple[Request, dict[str, Any], int]:
        return self._request, self._settings, self._threads

    def __setstate__(self, state: tuple[Request, dict[str, Any], int]) -> None:
        self._load(*state)

    def __repr__(self) -> str:
        return f"<Catalog of {len(self.bodies)} bodies and {self._template_count} templates>"

    @cached_property
    def templates(self) -> list[str]:
        return self._names("template")

    @cached_property
    def pairs(self) -> list[str]:
        return self._names("pair")

    @cached_property
    def template_pair(self) -> NDArray[np.int32]:
        """Each template's index in `pairs`."""
        find = library().cmg_template_pair
        return np.array([find(self._compiled, i) for i in range(self._template_count)], np.int32)

    def pose(self, qpos: ArrayLike | None = None, given: Given = None) -> NDArray[np.float64]:
        """All bodies' poses [..., bodies, 7], from the values of `joints` [..., joints].

        `given` places the bodies named in `self.given`, such as a robot's base, a mocap body or a
        body with a source: as {name: [..., 7]}, or as [..., given, 7]. Leading axes broadcast.
        """
        return self._mechanism.poses(qpos, given, max(self._layouts), self._threads)

    def gap(self, pose: ArrayLike, out: NDArray[np.float32] | None = None) -> NDArray[np.float32]:
        """Each template's gap [..., templates]; NaN in an invalid row. `out` saves making one."""
        rows, width = self._dense_rows(pose), self._template_count
        shape = (*rows.leading, width)
        if out is None:
            out = np.empty(shape, np.float32)
        elif not (isinstance(out, np.ndarray) and out.shape == shape and out.dtype == np.float32
                  and out.flags.carray and not rows.may_overlap(out)):
            raise ValueError(f"out must be a writable, contiguous float32 array {list(shape)}, "
                             "apart from the poses")
        first = out.ctypes.data

        def label(start: int, stop: int) -> None:
            self._compiled.label(rows.starting_at(start), stop - start,
                                 _library.Labels(first + 4 * width * start))

        share_rows(label, rows.count, self._threads)
        return out

    def band(self, pose: ArrayLike) -> NDArray[np.bool_]:
        """Whether each template is in the band [..., templates]. It is quicker than the gaps."""
        return self._band_and_status(pose)[0]

    def status(self, pose: ArrayLike) -> NDArray[np.uint8]:
        """Each row's bits: 1 if it is invalid, and 2 if an overlap is too deep."""
        return self._band_and_status(pose)[1]

    def formation(self, pose: ArrayLike) -> NDArray[np.int32]:
        """Each row's formation, numbered as in a label file of just these rows; -1 if invalid."""
        band, status = self._band_and_status(pose)
        formation = np.empty(status.shape, np.int32)
        checked(library().cmg_number_formations, address(band), address(status), status.size,
                self._template_count, address(formation))
        return formation

    def contacts(self, pose: ArrayLike) -> NDArray[np.object_]:
        """Each pair's principal contact [..., pairs], such as "B:zn-L:face", or None."""
        rows, lib = self._dense_rows(pose), library()
        gap, pairs = self.gap(pose), lib.cmg_pair_count(self._compiled)
        codes = np.empty((rows.count, pairs), np.int32)
        lib.cmg_find_contacts(self._compiled, rows.starting_at(0), rows.count, address(gap),
                              address(codes))
        names = np.full(codes.shape, None, object)
        name = ctypes.create_string_buffer(_library.CONTACT_NAME_BYTES)
        for pair, column in enumerate(codes.T):
            for code in np.unique(column[column >= 0]).tolist():
                a, b = (self.bodies[lib.cmg_pair_body(self._compiled, pair, i)] for i in (0, 1))
                lib.cmg_contact_name(encode(a), encode(b), code, name)
                names[column == code, pair] = decode(name.value)
        return names.reshape(*rows.leading, pairs)

    def touches(self, pose: ArrayLike, time: ArrayLike | None = None, *, rate: float = 20,
                slip: float = 0.005) -> NDArray[np.void]:
        """A record for each pair of shapes in the band, as from `Episode.touches`.

        The last leading axis is an episode's rows, at `time` or at `rate` a second. Any axes before
        it are episodes, which the field `episode` counts as if they were flattened.
        """
        if not 0 < rate < math.inf:
            raise ValueError(f"rate is {rate}; give rows a second, above 0")
        if not slip >= 0:
            raise ValueError(f"slip is {slip}; give metres a second, 0 or more")
        rows = PoseRows(pose, self._layouts)
        length = rows.leading[-1] if rows.leading else 1
        times = None
        if time is not None:
            times = packed(stretched(numbers(time, "time"), rows.leading, "time"), np.float64)
        parts = [np.empty(0, _library.TOUCH)] * max(1, math.prod(rows.leading[:-1]))

        def find(start: int, stop: int) -> None:
            for first in range(start + -start % length, stop, length):
                timing = _library.Timing(None if times is None else address(times.ravel()[first:]),
                                         rate, slip)
                parts[first // length] = self._list_touches(rows.starting_at(first), length, timing)

        if rows.count:
            share_rows(find, rows.count, self._threads)
        episode = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        return records({"episode": episode, **touch_columns(np.concatenate(parts), *self._shapes)})

    def _list_touches(self, poses: _library.Poses, rows: int,
                      timing: _library.Timing) -> NDArray[Any]:
        found = _library.TouchList()
        try:
            checked(library().cmg_list_touches, self._compiled, poses, rows, timing, found)
            return _library.copy_of(found.items, found.count, _library.TOUCH)
        finally:
            library().cmg_touch_list_free(found)

    @cached_property
    def _shapes(self) -> tuple[NDArray[np.object_], NDArray[np.object_]]:
        names, body_of = self._names("shape"), library().cmg_shape_body
        bodies = [self.bodies[body_of(self._compiled, i)] for i in range(len(names))]
        return name_table(bodies), name_table([f"{b}:{name}" for b, name in zip(bodies, names)])

    @cached_property
    def _band_only(self) -> _Compiled:
        return _Compiled(self._mechanism, self._settings, band_only=True)

    def _band_and_status(self, pose: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[np.uint8]]:
        rows, width, compiled = self._dense_rows(pose), self._template_count, self._band_only
        band, status = np.empty((*rows.leading, width), bool), np.empty(rows.leading, np.uint8)
        step = 64 * (_BLOCK_GAPS // (64 * width + 1) + 1)

        def label(start: int, stop: int) -> None:
            gap = np.empty((min(step, stop - start), width), np.float32)
            for first in range(start, stop, step):
                labels = _library.Labels(address(gap), band.ctypes.data + first * width,
                                         status.ctypes.data + first)
                compiled.label(rows.starting_at(first), min(step, stop - first), labels)

        share_rows(label, rows.count, self._threads)
        return band, status

    def _dense_rows(self, pose: ArrayLike) -> PoseRows:
        if self._settings["sparse"]:
            raise ValueError("a sparse catalog has no templates; ask it for touches, or leave out "
                             "sparse=True")
        return PoseRows(pose, self._layouts)

    def _names(self, kind: str) -> list[str]:
        count, name = (getattr(library(), f"cmg_{kind}_{what}") for what in ("count", "name"))
        return [decode(name(self._compiled, i)) for i in range(count(self._compiled))]
