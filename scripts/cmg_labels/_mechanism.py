"""A loaded scene, and the poses that its joints give."""

from __future__ import annotations

import ctypes
import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import numbers, packed
from ._library import LoadOptions, Owned, address, checked, decode, encode, library, text_list
from ._threads import share_rows

FilePath = Union[str, "os.PathLike[str]"]
Scene = Union[FilePath, bytes, Mapping[str, Any]]
Given = Union[ArrayLike, Mapping[str, ArrayLike], None]


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise ValueError(f"the scene holds a {type(value).__name__}; give what JSON can hold")


@dataclass(frozen=True)
class Request:
    """What to load: a text or a path."""

    text: str | None
    path: str
    mesh_dirs: tuple[str, ...]
    robot: str | None
    skip_missing: bool

    @staticmethod
    def place(scene: Scene, directory: FilePath) -> tuple[str | None, str]:
        """A text with the folder that its paths start from, or no text and a file."""
        if isinstance(scene, Mapping):
            scene = json.dumps(scene, default=_plain)
        if isinstance(scene, bytes):
            scene = decode(scene)
        if isinstance(scene, str) and scene.lstrip("\ufeff \t\r\n").startswith(("<", "{")):
            return scene.lstrip("\ufeff"), os.fspath(directory)
        if not isinstance(scene, (str, os.PathLike)):
            raise TypeError(f"the scene is a {type(scene).__name__}; give \"step\", a file, the "
                            "text of one, or a dict")
        return None, os.fspath(scene)

    def absolute(self) -> Request:
        """The same from any working directory."""
        here = os.getcwd()
        built_in = self.text is None and self.path == "step"
        return replace(self, path=self.path if built_in else os.path.join(here, self.path),
                       mesh_dirs=tuple(os.path.join(here, each) for each in self.mesh_dirs),
                       robot=self.robot and os.path.join(here, self.robot))


class Mechanism(Owned):
    def __init__(self, request: Request) -> None:
        lib = library()
        options = LoadOptions(*text_list(request.mesh_dirs),
                              encode(request.robot) if request.robot else None,
                              request.skip_missing)
        if request.text is None:
            super().__init__(lib.cmg_mechanism_open, lib.cmg_mechanism_free, encode(request.path),
                             options)
        else:
            super().__init__(lib.cmg_mechanism_parse, lib.cmg_mechanism_free, encode(request.text),
                             encode(request.path), options)
        self.joints, self.given, self.skipped = (self._names(which) for which in range(3))

    def poses(self, qpos: ArrayLike | None, given: Given, bodies: int,
              threads: int) -> NDArray[np.float64]:
        values, placed = self._joint_values(qpos), self._given_poses(given)
        try:
            leading = np.broadcast_shapes(values.shape[:-1], placed.shape[:-2])
        except ValueError:
            raise ValueError(f"qpos has the shape {list(values.shape)} and given "
                             f"{list(placed.shape)}; give both the same leading axes") from None
        rows = math.prod(leading)
        values, placed = (
            packed(np.broadcast_to(array, leading + shape), np.float64).reshape(rows, *shape)
            for array, shape in ((values, values.shape[-1:]), (placed, placed.shape[-2:]))
        )
        poses = np.empty((rows, bodies, 7))

        def fill(start: int, stop: int) -> None:
            checked(library().cmg_find_poses, self, address(values[start:]),
                    address(placed[start:]), stop - start, address(poses[start:]))

        share_rows(fill, rows, threads)
        return poses.reshape(*leading, bodies, 7)

    def _names(self, which: int) -> list[str]:
        count = ctypes.c_int()
        names = library().cmg_mechanism_names(self, which, count)
        return [decode(names[i]) for i in range(count.value)]

    def _joint_values(self, qpos: ArrayLike | None) -> NDArray[Any]:
        values = numbers([] if qpos is None else qpos, "qpos")
        if values.shape[-1:] == (len(self.joints),):
            return values
        found = "is missing" if qpos is None else f"has the shape {list(values.shape)}"
        if not self.joints:
            raise ValueError(f"qpos {found}, but the scene has no joints; label its poses directly")
        raise ValueError(f"qpos {found}, but the scene needs [..., {len(self.joints)}], in the "
                         "order of Catalog.joints")

    def _given_poses(self, given: Given) -> NDArray[Any]:
        if given is None or isinstance(given, Mapping):
            return self._stack(given or {})
        poses = numbers(given, "given")
        if poses.shape[-2:] != (len(self.given), 7):
            raise ValueError(f"given has the shape {list(poses.shape)}, but the scene needs "
                             f"[..., {len(self.given)}, 7], for {self.given}")
        return poses

    def _stack(self, given: Mapping[str, ArrayLike]) -> NDArray[Any]:
        if set(given) != set(self.given):
            raise ValueError(f"given names {list(given)}, but the bodies that no joint places are "
                             f"{self.given}; give a pose for each of those")
        poses = {name: numbers(given[name], f"given[{name!r}]") for name in self.given}
        for name, pose in poses.items():
            if pose.shape[-1:] != (7,):
                raise ValueError(f"given[{name!r}] has the shape {list(pose.shape)}; give [..., 7]")
        if not poses:
            return np.empty((0, 7))
        shape = np.broadcast_shapes(*(pose.shape for pose in poses.values()))
        return np.stack([np.broadcast_to(pose, shape) for pose in poses.values()], axis=-2)
