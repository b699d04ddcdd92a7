"""An HDF5 file that each process opens for itself."""

from __future__ import annotations

import os
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

_KEPT_DATASETS = 256


class File:
    def __init__(self, path: str) -> None:
        self.path = path
        self._real_path = os.path.realpath(path)
        self._closed = False
        self._handle: Any = h5py.File(path, "r")
        self._process = os.getpid()
        self._stamp = self._stamp_of(self._handle)
        self._datasets: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_handle": None, "_process": None, "_datasets": {}}

    @property
    def handle(self) -> Any:
        """The h5py.File. What a fork inherited is never read, as its state is the parent's."""
        if self._process != os.getpid() and not self._closed:
            self._reopen()
        if self._closed or not self._handle:
            raise ValueError(f"{self.path} is closed")
        return self._handle

    def close(self) -> None:
        self._closed = True
        self._let_go()

    def dataset(self, name: str) -> Any:
        """Or None. Opening one costs more than reading a few rows, so some are kept open."""
        handle = self.handle
        dataset = self._datasets.get(name)
        if dataset is None:
            if len(self._datasets) >= _KEPT_DATASETS:
                self._datasets = {}
            dataset = self._datasets[name] = handle.get(name)
        return dataset

    def table(self, group: str, name: str) -> NDArray[Any]:
        """A dataset, or the attribute that stands in for a text in an Isaac Lab recording."""
        parent = self.handle[group]
        if name not in parent:
            return np.asarray(parent.attrs[name])
        table = parent[name]
        if h5py.check_string_dtype(table.dtype):
            table = table.asstr(errors="surrogateescape")
        return np.asarray(table[()])

    def _let_go(self) -> None:
        self._datasets = {}
        if self._handle is not None:
            self._handle.close()
        self._handle = None

    def _reopen(self) -> None:
        self._let_go()
        handle = h5py.File(self._real_path, "r")
        if self._stamp_of(handle) != self._stamp:
            handle.close()
            raise ValueError(f"{self.path} has changed since it was opened; open it again")
        self._handle, self._process = handle, os.getpid()

    @staticmethod
    def _stamp_of(handle: Any) -> tuple[int, int]:
        status = os.fstat(handle.id.get_vfd_handle())
        return status.st_size, status.st_mtime_ns
