"""Renders blocks as GitHub-flavoured Markdown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from arena.report.document import Block, Code, Facts, Grid, Heading, Lead, Line, sketch, visible

# An underscore inside a word is no emphasis, so names such as fair_d3 stay readable.
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_START = re.compile(r"^(\d*)([#+=.)-])")


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", html.escape(visible(text), quote=False))


def _block(block: Block) -> str:
    if isinstance(block, Lead):
        return f"**{block.title}**\n\n{_block(Line(block.sentence))}"
    if isinstance(block, Heading):
        return f"{'#' * block.level} {escape(block.text)}"
    if isinstance(block, Line):
        return _BLOCK_START.sub(r"\1\\\2", escape(block.text).strip())
    if isinstance(block, Facts):
        return "\n".join(
            f"- **{escape(key)}:** {escape(value)}" if key else f"  - {escape(value)}"
            for key, value in block.rows
        )
    if isinstance(block, Grid):
        rule = "|" + "|".join(" --- " if align == "l" else " ---: " for align in block.align) + "|"
        return "\n".join([_row(block.columns), rule, *map(_row, block.rows)])
    text = block.text if isinstance(block, Code) else "\n".join([block.title, *sketch(block)])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text.rstrip()}\n{fence}"


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(map(escape, cells))} |"
