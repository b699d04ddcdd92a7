"""The benchmark's results, and their Markdown."""

import operator
from dataclasses import dataclass, field
from typing import NamedTuple

COMPARISONS = {"≥": operator.ge, "≤": operator.le}


class Figure(NamedTuple):
    value: float
    unit: str

    def __str__(self) -> str:
        for size, prefix in ((1e6, "M "), (1e3, "k "), (0, "")):
            if self.unit == "rows/s" and self.value >= size:
                return f"{rounded(self.value / max(size, 1))} {prefix}rows/s"
        if self.unit == "s" and self.value < 1:
            return f"{rounded(1000 * self.value)} ms"
        return f"{rounded(self.value)} {self.unit}"


def rate(rows: int, time: float) -> Figure:
    return Figure(rows / time, "rows/s")


def seconds(time: float) -> Figure:
    return Figure(time, "s")


def megabytes(size: float) -> Figure:
    return Figure(size / 1e6, "MB")


def rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def verdict(value: float, sign: str, limit: float) -> str:
    return "yes" if COMPARISONS[sign](value, limit) else "**no**"


@dataclass
class Table:
    lines: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def compare(self, measure: str, ours: Figure, peer: str, theirs: Figure, target: str) -> None:
        """The ratio is ours over theirs, and `target` bounds it, as in "≥ 40", or is empty."""
        ratio = ours.value / theirs.value
        met = verdict(ratio, target[0], float(target[1:])) if target else ""
        self.lines.append([measure, str(ours), f"{peer}: {theirs}", rounded(ratio), target, met])

    def bound(self, measure: str, ours: Figure, sign: str, limit: Figure) -> None:
        met = verdict(ours.value, sign, limit.value)
        self.lines.append([measure, str(ours), "", "", f"{sign} {limit}", met])

    def markdown(self) -> str:
        head = ["Measure", "cmg-batch", "Beside", "Ratio", "Target", "Met"]
        rows = ["| " + " | ".join(cells) + " |" for cells in [head, *self.lines]]
        rows.insert(1, "|---|--:|--:|--:|--:|---|")
        return "\n".join([*rows, "", *(f"- {note}" for note in self.notes)])
