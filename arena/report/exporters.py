"""The bundled leaderboard formats. Each loads its renderer on first use."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from arena.plugin.contracts import revision

if TYPE_CHECKING:
    from arena.report.results import Leaderboard


@revision(1)
def table() -> Callable[[Leaderboard], str]:
    """Aligned plain text."""
    return lambda leaderboard: f"{leaderboard}\n"


@revision(1)
def md() -> Callable[[Leaderboard], str]:
    """GitHub-flavoured Markdown."""
    return lambda leaderboard: leaderboard._repr_markdown_()


@revision(1)
def csv() -> Callable[[Leaderboard], str]:
    """One row for each policy in each table."""
    from arena.report.files import csv_lines
    from arena.report.standings import CSV_COLUMNS, flat_rows

    return lambda leaderboard: "".join(csv_lines(CSV_COLUMNS, flat_rows(leaderboard.tables)))


@revision(1)
def json() -> Callable[[Leaderboard], str]:
    """Every figure, with the head-to-head differences and the runs."""
    from arena.report.files import to_json

    return lambda leaderboard: to_json(leaderboard.to_dict())


@revision(1)
def html(title: str = "Leaderboard") -> Callable[[Leaderboard], str]:
    """One page with plots and replays, which needs no network."""
    from arena.report.page import LeaderboardPage

    return LeaderboardPage(title)


@revision(1)
def tex() -> Callable[[Leaderboard], str]:
    """LaTeX tables, for the booktabs package."""
    from arena.report import latex

    return lambda leaderboard: latex.render(leaderboard.tables)


@revision(1)
def svg(plot: str | None = None) -> Callable[[Leaderboard], str]:
    """The newest table's first plot, or the one named. Written to a folder, every plot."""
    from arena.report.figures import Figures

    return Figures(plot)


ALL = (table, md, csv, json, html, tex, svg)
