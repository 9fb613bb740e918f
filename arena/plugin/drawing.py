"""How a game describes its board and its plots. Plain data: reports do the rendering."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Drawing:
    """A board as rows of characters, top first, one character a cell.

    A caption with a line break in it is shown as it is, in letters of one width. `marks` are
    the (row, column) of the last move's cells: without them, the cells that it changed, if few.
    """

    rows: Sequence[str]
    caption: str = ""
    marks: Sequence[tuple[int, int]] | None = None
    row_labels: Sequence[str] = ()
    column_labels: Sequence[str] = ()


@dataclass(frozen=True)
class Tile:
    """How one character of a drawing looks. Colours are `#rrggbb`. A `name` is for the key."""

    label: str = ""
    fill: str | None = None
    ink: str = "#ffffff"
    shape: Literal["disc", "square"] = "disc"
    name: str = ""


@dataclass(frozen=True)
class Bars:
    """One bar per policy, from {policy: {part: value}}. Several parts are stacked."""

    title: str
    values: Mapping[str, Mapping[str, float]]
    marks: Mapping[str, float] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class Scatter:
    """Points from {policy: (xs, ys)}. Reports thin large samples."""

    title: str
    x_label: str
    y_label: str
    points: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    note: str = ""
