"""Renders blocks for a terminal, and shows progress."""

from __future__ import annotations

import contextlib
import io
import sys
from collections.abc import Callable, Iterable, Iterator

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
        console.print(_renderable(block), soft_wrap=isinstance(block, Code))
        previous = block
    return "".join(f"{line.rstrip()}\n" for line in output.getvalue().split("\n")[:-1])


def _renderable(block: Block) -> RenderableType:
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
        table = Table(box=None, pad_edge=False, header_style="dim")
        for name, align in zip(block.columns, block.align, strict=True):
            table.add_column(
                Text(visible(name)), justify="left" if align == "l" else "right", overflow="fold"
            )
        for cells in block.rows:
            table.add_row(*(Text(visible(cell), _STYLES.get(cell, "")) for cell in cells))
        return table
    return Text("\n".join([block.title, *sketch(block)]))


@contextlib.contextmanager
def progress_bar(title: str, total: int, done: int) -> Iterator[Callable[[int, str], None]]:
    """On stderr, and only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda advance, note: None
        return
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("games"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    with bar:
        task = bar.add_task(visible(title), total=total, completed=done, note="")
        yield lambda advance, note: bar.update(task, advance=advance, note=note)
