"""The pages of leaderboards and of reports. None needs a network."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from arena.judging.rows import Standings
from arena.report import svg
from arena.report.axes import short
from arena.report.document import Block, Heading, Intervals, Lead
from arena.report.exhibits import SHOWN_ROWS, SHOWN_TABLES, Exhibits, top_of
from arena.report.plots import Plot, interval_plot, plots_of
from arena.report.replay_data import highlights_data
from arena.report.results import Leaderboard
from arena.report.site import Site
from arena.report.standings import cross_grid, dropped_blocks, method_text
from arena.report.suites import suite_grids
from arena.report.templating import render


@dataclass(frozen=True)
class _Cell:
    text: str
    interval: str
    tone: str


class LeaderboardPage:
    exhibits = True

    def __init__(self, title: str) -> None:
        self._title = title

    def __call__(self, leaderboard: Leaderboard) -> str:
        return leaderboard_page(leaderboard, self._title, lambda _: Site())

    def files(self, leaderboard: Leaderboard) -> dict[str, str]:
        from arena.report.folder import site_files

        return site_files(leaderboard, self._title)


def leaderboard_page(
    board: Leaderboard, heading: str, site_of: Callable[[int], Site], **context: object
) -> str:
    """`site_of` gives the site that has the pages of the table with this number."""
    tables = list(enumerate(zip(board.tables, board.exhibits, strict=True)))[-SHOWN_TABLES:]
    games = ", ".join(dict.fromkeys(each.setting.game for each in board.tables))
    return render(
        "leaderboard.html",
        site_of(tables[-1][0]),
        heading=heading,
        title=f"{games} · {heading}",
        sections=[_section(*each, site_of(number)) for number, each in tables],
        older=len(board.tables) - len(tables),
        most=SHOWN_ROWS,
        reloads=board.live,
        **context,
    )


def _section(table: Standings, exhibits: Exhibits, site: Site) -> dict[str, object]:
    top, index = top_of(table), exhibits.index
    sides = {row.id: index.side_in(row) for row in table.policies} if site.home else {}
    grids = suite_grids(table, table.suite) if table.suite and not table.history else ()
    return {
        "table": table,
        "links": {id: site.side(index.run, side) for id, side in sides.items() if side},
        "plots": list(plots_of(top, exhibits)),
        "blocks": shown_blocks([*grids, *dropped_blocks(table)]),
        "method": method_text(table),
        "cross": None if table.history else cross_grid(table, SHOWN_ROWS),
        "matrix": {} if table.history else _matrix(top),
        "replays": highlights_data(top.policies, exhibits, site),
    }


def report_page(
    blocks: Sequence[Block], plots: Sequence[Plot], site: Site, **context: object
) -> str:
    """The first heading moves to the top."""
    heading = next(block for block in blocks if isinstance(block, Heading))
    lead = next(block for block in blocks if isinstance(block, Lead))
    return render(
        "report.html",
        site,
        heading=heading.text,
        title=f"{lead.verdict.upper()} · {heading.text}",
        lead=lead,
        blocks=shown_blocks(it for it in blocks if it is not heading and it is not lead),
        plots=plots,
        **context,
    )


def shown_blocks(blocks: Iterable[Block]) -> list[tuple[str, object]]:
    """Each with the name of its kind, as the templates take them."""
    shown = (_plot(each) if isinstance(each, Intervals) else each for each in blocks)
    return [(type(each).__name__, each) for each in shown]


def notebook_cell(blocks: Sequence[Block], plots: Sequence[Plot]) -> str:
    """It takes the notebook's own style. Plots are images, which a notebook's sanitiser keeps."""
    drawn = [*(_plot(each) for each in blocks if isinstance(each, Intervals)), *plots]
    return render(
        "notebook.html",
        Site(),
        blocks=[(type(each).__name__, each) for each in blocks],
        pictures=[(each.title, b64encode(svg.render(each).encode()).decode()) for each in drawn],
    )


def _plot(block: Intervals) -> Plot:
    return interval_plot(block.title, "", dict(enumerate(block.rows)), zero=True, unit=block.unit)


def _matrix(table: Standings) -> dict[tuple[str, str], _Cell]:
    """Row minus column, by their ids."""
    cells, ids = {}, {row.id for row in table.policies}
    for pair in (it for it in table.head_to_head if it.other_id in ids):
        for sign, key in (
            (1, (pair.id, pair.other_id)),
            (-1, (pair.other_id, pair.id)),
        ):
            ends = sorted(sign * end for end in (pair.lower, pair.upper) if end is not None)
            between = " to ".join(map(_signed, ends)) or "unbounded"
            tone = "" if not pair.significant else "better" if sign > 0 else "worse"
            cells[key] = _Cell(_signed(sign * pair.difference), between, tone)
    return cells


def _signed(value: float) -> str:
    return f"{'+' if value > 0 else ''}{short(value)}"
