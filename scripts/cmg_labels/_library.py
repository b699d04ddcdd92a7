"""libcmg through ctypes, which releases the GIL during each call. It mirrors core/cmg.h."""

from __future__ import annotations

import ctypes
import functools
import os
import weakref
from collections.abc import Iterable
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

BAD_INPUT = 2
ROW_INVALID = 1
CONTACT_NAME_BYTES = 542
Texts = POINTER(c_char_p)


def _fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


class Error(ctypes.Structure):
    _fields_ = _fields((c_int, "status"), (ctypes.c_char * 2048, "message"))


class LoadOptions(ctypes.Structure):
    _fields_ = _fields((Texts, "mesh_dirs"), (c_int, "mesh_dir_count"), (c_char_p, "robot"),
                       (c_bool, "skip_missing"))


class Options(ctypes.Structure):
    _fields_ = _fields((c_double, "epsilon_on epsilon_pen max_gap min_contact_length"),
                       (Texts, "pair_globs"), (c_int, "pair_glob_count isa"),
                       (c_bool, "band_only among_others"),
                       (Texts, "no_pair_globs"), (c_int, "no_pair_glob_count"),
                       (Texts, "exact_pairs"), (c_int, "exact_pair_count storage"))


class Poses(ctypes.Structure):
    _fields_ = _fields((c_void_p, "values"), (c_int, "type"), (c_size_t, "row_length"),
                       (POINTER(c_int), "columns"))


class Labels(ctypes.Structure):
    _fields_ = _fields((c_void_p, "gap band status candidate_count"))


class Timing(ctypes.Structure):
    _fields_ = _fields((c_void_p, "time"), (c_double, "rate slip_limit"))


class TouchList(ctypes.Structure):
    _fields_ = _fields((c_void_p, "items"), (c_size_t, "count capacity"))


class RoleOverrides(ctypes.Structure):
    _fields_ = _fields((Texts, "hands"), (c_int32, "hand_count"), (Texts, "objects"),
                       (c_int32, "object_count"))


class CastSetup(ctypes.Structure):
    _fields_ = _fields((c_int32, "body_count"), (Texts, "body hand object"),
                       (RoleOverrides, "overrides"))


class Cast(ctypes.Structure):
    _fields_ = _fields((c_int32, "hand_count object_count member_count body_count"),
                       (Texts, "name"), (c_void_p, "body_member"))


class Story(ctypes.Structure):
    _fields_ = _fields((c_int64, "rows"), (c_void_p, "events"), (c_size_t, "event_count"),
                       (c_void_p, "spans"), (c_size_t, "span_count"))


class EventRows(ctypes.Structure):
    _fields_ = _fields((c_size_t, "count"), (c_void_p, "status time"), (c_double, "rate"),
                       (c_void_p, "touch_offset touch_pair touch_normal touch_slip touch_mode"),
                       (c_void_p, "height_offset height_body height"))


class BroadphaseSetup(ctypes.Structure):
    _fields_ = _fields((c_int32, "shape_count"), (c_void_p, "world flags"), (c_int, "method isa"))


class Bounds(ctypes.Structure):
    _fields_ = _fields((c_int32, "active_count"), (c_void_p, "lower upper cutoff group"))


TOUCH = np.dtype([("row", "i8"), ("pair", "i4"), ("shape", "2i4"), ("gap", "f4"), ("point", "3f4"),
                  ("normal", "3f4"), ("slip", "f4"), ("mode", "u1")], align=True)
EVENT = np.dtype(_fields(("i8", "row"), ("f8", "time"), ("i4", "kind object other")), align=True)
SPAN = np.dtype(_fields(("i8", "start stop"), ("f8", "seconds"), ("i4", "object hand support"),
                        ("u1", "mode falling")), align=True)

_P, _ERROR = c_void_p, POINTER(Error)
# Each function's result, and then its arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "mechanism_open": (_P, c_char_p, POINTER(LoadOptions), _ERROR),
    "mechanism_parse": (_P, c_char_p, c_char_p, POINTER(LoadOptions), _ERROR),
    "mechanism_free": (None, _P),
    "mechanism_scene": (_P, _P),
    "mechanism_names": (Texts, _P, c_int, POINTER(c_int)),
    "find_poses": (c_bool, _P, _P, _P, c_size_t, _P, _ERROR),
    "default_options": (Options,),
    "catalog_new": (_P, _P, POINTER(Options), _ERROR),
    "catalog_free": (None, _P),
    **{f"{kind}_count": (c_int, _P) for kind in ("template", "pair", "body", "shape")},
    **{f"{kind}_name": (c_char_p, _P, c_int) for kind in ("template", "pair", "body", "shape")},
    "template_pair": (c_int, _P, c_int),
    "pair_body": (c_int, _P, c_int, c_int),
    "body_is_fixed": (c_bool, _P, c_int),
    "shape_body": (c_int, _P, c_int),
    "scratch_new": (_P, _P, _ERROR),
    "scratch_free": (None, _P),
    "label_rows": (None, _P, POINTER(Poses), c_size_t, _P, POINTER(Labels)),
    "number_formations": (c_bool, _P, _P, c_size_t, c_int, _P, _ERROR),
    "find_contacts": (None, _P, POINTER(Poses), c_size_t, _P, _P),
    "contact_name": (None, c_char_p, c_char_p, c_int32, c_char_p),
    "list_touches": (c_bool, _P, POINTER(Poses), c_size_t, POINTER(Timing), POINTER(TouchList),
                     _ERROR),
    "touch_list_free": (None, POINTER(TouchList)),
    "cast_new": (_P, POINTER(CastSetup), _ERROR),
    "cast_free": (None, _P),
    "member_matches": (c_bool, _P, Texts, c_int32, c_char_p),
    "event_name": (c_char_p, c_int32),
    "fill_signal": (None, POINTER(Story), c_int32, c_int32, c_int64, c_size_t, _P),
    "detector_new": (_P, _P, _P, c_int32, c_int64, _ERROR),
    "detector_free": (None, _P),
    "detector_feed": (c_bool, _P, POINTER(EventRows), _ERROR),
    "detector_finish": (c_bool, _P, POINTER(Story), _ERROR),
    "broadphase_prepare": (_P, POINTER(BroadphaseSetup), _ERROR),
    "broadphase_free": (None, _P),
    "broadphase_launch": (c_int64, _P, POINTER(Bounds), _P, c_int64, _ERROR),
}


def _library_path() -> Path:
    """Within the package, or else in the build folder of the checkout that holds it."""
    package = Path(__file__).resolve().parent
    root = package.parent.parent
    if (package / "libcmg.so").exists() or not (root / "core" / "cmg.h").exists():
        return package / "libcmg.so"
    return Path(os.environ.get("CMG_BUILD", root / "build")).resolve() / "libcmg.so"


@functools.cache
def library() -> ctypes.CDLL:
    """It is loaded on first use: reading a file's arrays does not need it."""
    try:
        loaded = ctypes.CDLL(str(_library_path()))
    except OSError as error:
        raise ImportError(f"libcmg cannot be loaded ({error}); build cmg-batch, or install this "
                          "package again on this machine") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, f"cmg_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


def checked(function: Any, *arguments: Any) -> Any:
    """Calls a function whose last argument is a cmg_error, and raises what it reports."""
    error = Error()
    result = function(*arguments, error)
    if error.status and (not result or result < 0):
        kind = ValueError if error.status == BAD_INPUT else RuntimeError
        raise kind(error.message.decode(errors="backslashreplace"))
    return result


class Owned:
    """Something that the library made. It is freed with this, and passes as its address."""

    def __init__(self, make: Any, free: Any, *arguments: Any) -> None:
        self.address: int = checked(make, *arguments)
        self._as_parameter_ = c_void_p(self.address)
        finalizer: Any = weakref.finalize(self, free, self.address)
        finalizer.atexit = False  # a daemon thread may be using it then


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text[:80]!r} holds a NUL character; take it out")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def text_list(items: Iterable[str]) -> tuple[Any, int]:
    """An array of C strings, and their number."""
    encoded = [encode(item) for item in items]
    return (c_char_p * len(encoded))(*encoded), len(encoded)


def address(array: NDArray[Any] | None) -> int | None:
    """The caller keeps the array alive."""
    return None if array is None else array.ctypes.data


def copy_of(items: int | None, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """An array that the library holds."""
    copy = np.empty(count, dtype)
    if items:
        ctypes.memmove(copy.ctypes.data, items, copy.nbytes)
    return copy
