"""Reports as plain blocks, built once and rendered for a terminal, Markdown or HTML.

Every string in a block is text. Each renderer escapes it, so no report can get that wrong.
"""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Lead:
    """What a report starts with."""

    verdict: str
    sentence: str
    evidence: str = ""

    @property
    def title(self) -> str:
        return f"Verdict: {self.verdict.upper()}{f' ({self.evidence})' if self.evidence else ''}"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Line:
    """`tone` is `warning` or `quiet`, if anything."""

    text: str
    tone: str = ""


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Grid:
    """`align` has a letter for each column: l or r. A narrow terminal drops `spare` ones."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    spare: Sequence[str] = ()

    @property
    def filled(self) -> list[int]:
        """The places of the columns that have anything in them."""
        return [at for at in range(len(self.columns)) if any(row[at] for row in self.rows)]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Interval:
    label: str
    value: float
    lower: float | None
    upper: float | None


@dataclass(frozen=True)
class Intervals:
    """A plot of estimates, with a line at zero."""

    title: str
    rows: Sequence[Interval]
    unit: str = ""


Block = Lead | Heading | Line | Facts | Grid | Code | Intervals


def number(value: float | None, signed: bool = False) -> str:
    """Whole above a thousand, and to about four figures below."""
    if value is None or not math.isfinite(value):
        return "-"
    sign = "+" if signed and value else ""
    if abs(value) >= 1e15 or 0 < abs(value) < 1e-4:
        return f"{value:{sign}.3g}"
    if abs(value) >= 1000 or value == int(value):
        return f"{value + 0.0:{sign},.0f}"
    if value == round(value, 2) and abs(value) <= 1:  # such as a drawn game
        return f"{value:{sign}g}"
    return f"{value:{sign}.{min(4, 3 - math.floor(math.log10(abs(value))))}f}"


def milliseconds(value: float | None) -> str:
    """Nothing takes no time, so 0 is a time that is not known."""
    return "<0.0001" if value and value < 1e-4 else number(value or None)


def span(lower: float | None, upper: float | None, signed: bool = False) -> str:
    return (
        "-"
        if lower is None or upper is None
        else f"{number(lower, signed)} to {number(upper, signed)}"
    )


def interval(
    value: float | None, lower: float | None, upper: float | None, signed: bool = False
) -> str:
    """The interval of an estimate, which the data may have left open."""
    return (
        "unbounded" if value is not None and None in (lower, upper) else span(lower, upper, signed)
    )


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def visible(text: str) -> str:
    """Control characters spelt out, so that a name cannot break a line or steer a terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def readable(text: str) -> str:
    """For a page, which can show lines and tabs. A terminal's colours are left out."""
    return _CONTROL.sub(lambda it: visible(it[0]), _COLOUR.sub("", text).replace("\r\n", "\n"))


def sketch(plot: Intervals, width: int = 41) -> list[str]:
    """An interval plot in characters."""
    ends = [
        end for row in plot.rows for end in (row.lower, row.value, row.upper) if end is not None
    ]
    low, high = min(0.0, *ends), max(0.0, *ends)

    def column(value: float) -> int:
        return round((value - low) / ((high - low) or 1) * (width - 1))

    labels = [visible(row.label) for row in plot.rows]
    margin = max(map(len, labels))
    lines = []
    for label, row in zip(labels, plot.rows, strict=True):
        cells = [" "] * width
        if row.lower is not None and row.upper is not None:
            start, stop = column(row.lower), column(row.upper) + 1
            cells[start:stop] = "─" * (stop - start)
        cells[column(0)] = "│" if cells[column(0)] == " " else "┼"
        cells[column(row.value)] = "●"
        lines.append(f"{label:<{margin}}  {''.join(cells)}".rstrip())
    return [*lines, f"{'':<{margin}}  {' ' * column(0)}0"]
