"""Names as users give them: either way round, or as globs."""

from __future__ import annotations

import difflib
import fnmatch
import re
from collections.abc import Iterable, Sequence
from typing import Union

import numpy as np
from numpy.typing import NDArray

# "A-B", "A,B" or ("A", "B").
PairName = Union[str, tuple[str, str]]

_SHOWN = 10


def unknown(kind: str, name: str, known: Iterable[str]) -> KeyError:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0)
    hint = f"; the nearest is {nearest[0]!r}" if nearest else ""
    return KeyError(f"there is no {kind} {name!r}{hint}")


def skipped_warning(place: str, skipped: Sequence[str]) -> str:
    more = ["and more, in `skipped`"] if len(skipped) > _SHOWN else []
    head = f"{place} lacks the contacts of what was skipped:"
    return "\n  ".join([head, *skipped[:_SHOWN], *more])


def pair_globs(pairs: Iterable[PairName]) -> list[str]:
    """As the library takes them: "GLOB,GLOB" each."""
    return [pair if isinstance(pair, str) else ",".join(pair)
            for pair in ([pairs] if isinstance(pairs, str) else pairs)]


def readings(name: PairName) -> list[tuple[str, str]]:
    """Every way to take it as two sides, since a body's name may hold a dash or a comma too."""
    if not isinstance(name, str):
        first, second = name
        return [(first, second)]
    return [(name[:at.start()], name[at.end():]) for at in re.finditer("[-,]", name)]


class Sides:
    """Things with two sides: pairs of bodies, or templates of features."""

    def __init__(self, names: Sequence[str], sides: NDArray[np.int32]) -> None:
        """`sides` is [things, 2], into `names`."""
        self.names, self.sides = names, sides

    def matches(self, glob: str) -> NDArray[np.bool_]:
        """Over the names. One that is the glob itself matches, whatever brackets it has."""
        pattern = re.compile(fnmatch.translate(glob.replace("[^", "[!")))
        return np.array([name == glob or bool(pattern.match(name)) for name in self.names], bool)

    def between(self, first: str, second: str) -> NDArray[np.bool_]:
        """Over the things."""
        one, other = self.matches(first)[self.sides], self.matches(second)[self.sides]
        return np.asarray((one & other[:, ::-1]).any(axis=1))

    def spellings(self) -> list[str]:
        names = [(self.names[a], self.names[b]) for a, b in self.sides.tolist()]
        return [f"{a}-{b}" for a, b in names] + [f"{b}-{a}" for a, b in names]
