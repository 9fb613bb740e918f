"""A leaderboard's plots as SVG files."""

from __future__ import annotations

import re

from arena.errors import InputError, suggest
from arena.judging.rows import Standings
from arena.report import svg
from arena.report.exhibits import Exhibits, top_of
from arena.report.plots import Plot, plots_of
from arena.report.results import Leaderboard


class Figures:
    exhibits = True

    def __init__(self, plot: str | None) -> None:
        self._plot = plot

    def __call__(self, leaderboard: Leaderboard) -> str:
        plots = _by_name(leaderboard.tables[-1], leaderboard.exhibits[-1])
        if not plots:
            raise InputError("No side is ranked, so there is nothing to plot.")
        name = self._plot or next(iter(plots))
        if name not in plots:
            raise InputError(f"There is no plot {name!r}. {suggest(name, plots)}")
        return svg.render(plots[name])

    def files(self, leaderboard: Leaderboard) -> dict[str, str]:
        """With several tables, each name begins with its table's number."""
        tables = list(zip(leaderboard.tables, leaderboard.exhibits, strict=True))
        return {
            f"{f'{number}-' if tables[1:] else ''}{name}.svg": svg.render(plot)
            for number, each in enumerate(tables, 1)
            for name, plot in _by_name(*each).items()
            if self._plot in (None, name)
        }


def _by_name(table: Standings, exhibits: Exhibits) -> dict[str, Plot]:
    """A plot's name is its title, up to any comma or bracket."""
    plots: dict[str, Plot] = {}
    for plot in plots_of(top_of(table), exhibits):
        name = "-".join(re.findall(r"\w+", re.split("[,(]", plot.title)[0].lower()))[:60] or "plot"
        plots[f"{name}-{len(plots) + 1}" if name in plots else name] = plot
    return plots
