"""Renders blocks for a terminal."""

from __future__ import annotations

import io
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from arena.report.document import Block, Code, Facts, Grid, Heading, Line, sketch, visible

_STYLES = {
    "pass": "bold green",
    "ok": "green",
    "fail": "bold red",
    "failed": "bold red",
    "invalid": "bold magenta",
    "inconclusive": "bold yellow",
    "warning": "yellow",
    "quiet": "dim",
}
_UNLIMITED = 10_000
_WRAPS_AT = 30


def render(blocks: Iterable[Block], width: int | None = None, colour: bool = False) -> str:
    """With no `width`, nothing is wrapped, and so the text is the same everywhere."""
    output = io.StringIO()
    console = Console(
        file=output,
        width=width or _UNLIMITED,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
    )
    previous: Block | None = None
    for block in blocks:
        follows_on = isinstance(previous, Heading | Line) and isinstance(block, Line | Code)
        if previous is not None and not follows_on:
            console.print()
        # A command must stay on one line to be copied.
        console.print(_renderable(block, console.width), soft_wrap=isinstance(block, Code))
        previous = block
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().split("\n")[:-1])


def _renderable(block: Block, width: int) -> RenderableType:
    if isinstance(block, Heading):
        return Text(visible(block.text), "bold")
    if isinstance(block, Line):
        return Text(visible(block.text), _STYLES.get(block.tone, ""))
    if isinstance(block, Code):
        return Text(
            "\n".join(f"  {visible(line)}" for line in block.text.expandtabs().splitlines())
        )
    if isinstance(block, Facts):
        table = Table(box=None, show_header=False, pad_edge=False)
        table.add_column(style="bold", no_wrap=True)
        table.add_column(overflow="fold")
        for row in block.rows:
            table.add_row(*(Text(visible(cell)) for cell in row))
        return table
    if isinstance(block, Grid):
        return _table(block, width)
    return Text("\n".join([block.title, *sketch(block)]))


def _table(grid: Grid, width: int) -> Table:
    """Figures never wrap. Names and sentences do, once the spare columns have gone."""
    cells = [
        [visible(cell) for cell in column] for column in zip(grid.columns, *grid.rows, strict=True)
    ]
    widths = {index: max(map(len, column)) for index, column in enumerate(cells) if any(column[1:])}
    for name in grid.spare:
        if sum(min(each, _WRAPS_AT) + 2 for each in widths.values()) - 2 > width:
            widths.pop(grid.columns.index(name), None)
    table = Table(box=None, pad_edge=False, header_style="dim")
    for index, natural in widths.items():
        figures = grid.align[index] == "r"
        table.add_column(
            Text(cells[index][0]),
            justify="right" if figures else "left",
            overflow="fold",
            no_wrap=figures or natural <= _WRAPS_AT // 2,
        )
    for row in list(zip(*(cells[index] for index in widths), strict=True))[1:]:
        table.add_row(*(Text(cell, _STYLES.get(cell, "")) for cell in row))
    return table
