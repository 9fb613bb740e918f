"""Renders blocks for a terminal or a log."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import click

from arena.report.document import Block, Code, Facts, Grid, Heading, Lead, Line, sketch, visible

WIDTH = 100
_COLOURS = {
    **dict.fromkeys(("pass", "ok"), "green"),
    **dict.fromkeys(("fail", "failed"), "red"),
    **dict.fromkeys(("inconclusive", "unfinished", "warning"), "yellow"),
    "invalid": "magenta",
}
_GAP = 2
_ROOMY, _TIGHT = 30, 14  # the widths to which text wraps before spare columns go, and at least


def render(blocks: Iterable[Block], width: int = WIDTH, colour: bool = False) -> str:
    """Only tables spread beyond WIDTH on a wider screen. Code is never wrapped, to be copied."""
    lines: list[str] = []
    previous: Block | None = None
    for block in blocks:
        follows_on = isinstance(previous, Heading | Line) and isinstance(block, Line | Code)
        if previous is not None and not follows_on:
            lines.append("")
        lines += (
            _grid(block, width) if isinstance(block, Grid) else _prose(block, min(width, WIDTH))
        )
        previous = block
    return "".join(f"{(line if colour else click.unstyle(line)).rstrip()}\n" for line in lines)


def _prose(block: Block, width: int) -> list[str]:
    if isinstance(block, Lead):
        title = click.style(block.title, _COLOURS.get(block.verdict), bold=True)
        return [title, *_wrapped(block.sentence, width)]
    if isinstance(block, Heading):
        return [_styled(line, "bold") for line in _wrapped(block.text, width)]
    if isinstance(block, Line):
        return [_styled(line, block.tone) for line in _wrapped(block.text, width)]
    if isinstance(block, Code):
        return [f"  {visible(line)}" for line in block.text.expandtabs().splitlines()]
    if isinstance(block, Facts):
        keys, values = ([visible(row[at]) for row in block.rows] for at in (0, 1))
        left = min(max(map(_length, keys), default=0), width // 3)
        columns = [_Column(keys, left, tone="bold"), _Column(values, width - left - _GAP)]
        return list(_rows(columns))
    assert not isinstance(block, Grid)
    return [*_wrapped(block.title, width), *sketch(block)]


@dataclass
class _Column:
    cells: Sequence[str]
    width: int
    figures: bool = False  # which stand to the right, and never wrap
    tone: str = ""


def _grid(grid: Grid, width: int) -> Iterator[str]:
    """Spare columns go first, then text wraps. What is still too wide goes on below."""
    columns = {}
    for at in grid.filled:
        cells = [visible(row[at]) for row in (grid.columns, *grid.rows)]
        columns[at] = _Column(cells, max(map(_length, cells)), grid.align[at] == "r")
    for name in grid.spare:
        if _span(columns.values(), _ROOMY) > width:
            columns.pop(grid.columns.index(name), None)
    for index, part in enumerate(_parts(list(columns.values()), width)):
        most = next((n for n in range(width, _TIGHT, -1) if _span(part, n) <= width), _TIGHT)
        fitted = [_Column(it.cells, _span([it], most), it.figures) for it in part]
        yield from [""] * bool(index)
        yield from _rows(fitted, headed=True)


def _span(columns: Iterable[_Column], most: int) -> int:
    """Their width, with text wrapped to `most`."""
    widths = (it.width if it.figures else min(it.width, most) for it in columns)
    return sum(each + _GAP for each in widths) - _GAP


def _parts(columns: list[_Column], width: int) -> Iterator[list[_Column]]:
    """Each part repeats the first column of text, which names the rows."""
    names = [it for it in columns if not it.figures][:1]
    part: list[_Column] = []
    for column in columns:
        if len(part) > 1 and _span([*part, column], _TIGHT) > width:
            yield part
            part = [it for it in names if it is not column]
        part.append(column)
    yield part


def _rows(columns: list[_Column], headed: bool = False) -> Iterator[str]:
    for index, row in enumerate(zip(*(it.cells for it in columns), strict=True)):
        cells = [_wrapped(cell, it.width) for cell, it in zip(row, columns, strict=True)]
        for pieces in zip_longest(*cells, fillvalue=""):
            yield (
                (" " * _GAP)
                .join(
                    _cell(piece, it, "quiet" if headed and not index else it.tone)
                    for piece, it in zip(pieces, columns, strict=True)
                )
                .rstrip()
            )


def _cell(text: str, column: _Column, tone: str) -> str:
    padding, styled = " " * (column.width - _length(text)), _styled(text, tone or text)
    return padding + styled if column.figures else styled + padding


def _styled(text: str, tone: str) -> str:
    if not (text and (tone in _COLOURS or tone in ("bold", "quiet"))):
        return text
    return click.style(text, _COLOURS.get(tone), bold=tone == "bold", dim=tone == "quiet")


def _wrapped(text: str, width: int) -> list[str]:
    if _length(text := visible(text)) <= width:
        return [text]
    # textwrap counts characters, and some take two columns.
    attempts = (textwrap.wrap(text, n, break_on_hyphens=False) for n in range(max(width, 1), 0, -1))
    return next((it for it in attempts if all(_length(line) <= width for line in it)), [text])


def _length(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
