"""A history's plots: strength by step or by commit, with intervals."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from arena.judging.rows import Estimate, Standing, Standings
from arena.report.axes import Axis
from arena.report.document import number, span
from arena.report.history import series_of
from arena.report.plots import Mark, Plot
from arena.report.suites import by_text

_NAMED_TICKS = 4


def curves_of(table: Standings) -> Iterator[Plot]:
    """A suite has the aggregate of its games, as rliable draws it, and then each game."""
    if not series_of(table):
        return
    own = {row.id: Estimate(row.value, row.lower, row.upper) for row in table.history}
    is_suite = bool(table.suite and table.suite.normalised)
    yield _curves(table, "Sample efficiency" if is_suite else "History", by_text(table), own)
    for game in table.suite.games if table.suite and is_suite else ():
        yield _curves(table, game.name, "mean score", game.scores)


def _curves(table: Standings, title: str, unit: str, estimates: Mapping[str, Estimate]) -> Plot:
    lines = series_of(table)
    x = _steps([row for own in lines.values() for row in own])
    levels = {
        row.label: [row] for row in table.history if row.step is None and row.value is not None
    }
    shown = (
        estimates[row.id] for own in (lines | levels).values() for row in own if row.id in estimates
    )
    y = Axis.linear(end for it in shown for end in (it.lower, it.value, it.upper))
    marks = []
    for series, (label, rows) in enumerate((lines | levels).items()):
        points = [
            (at, estimates[row.id], row)
            for row in rows
            if row.id in estimates
            for at in ((0.0, 100.0) if row.step is None else (x.at(row.step),))
        ]
        marks.append(_line(series, label + " (imported)" * bool(rows[0].imported), points, y))
    x_label = "commit" if x.names else "step"
    note = "Each band holds the 95% intervals of its points."
    return Plot("curves", f"{title}, with 95% intervals", note, marks, x, y, x_label, unit)


def _steps(rows: list[Standing]) -> Axis:
    """The commits of one series name their own ticks."""
    steps = [row.step or 0 for row in rows]
    if len({row.series for row in rows}) > 1 or not rows[0].commit or len(set(steps)) < 2:
        return Axis.linear(steps)
    marks = np.linspace(steps[0], steps[-1], _NAMED_TICKS)
    nearest = dict.fromkeys(int(abs(np.array(steps) - mark).argmin()) for mark in marks)
    names = tuple((rows[at].commit or "")[:7] for at in nearest)
    return Axis(steps[0], steps[-1], [steps[at] for at in nearest], names=names)


def _line(series: int, label: str, points: list[tuple[float, Estimate, Standing]], y: Axis) -> Mark:
    def path(corners: list[tuple[float, float | None]]) -> str:
        known = (f"{at:g} {100 - y.at(it):.2f}" for at, it in corners if it is not None)
        return "".join(f"{'L' if index else 'M'}{each}" for index, each in enumerate(known))

    def tip(it: Estimate, row: Standing) -> str:
        figures = f"{number(it.value)} ({span(it.lower, it.upper)})"
        return f"{row.label}: {figures} {row.subject or ''}".strip()

    band = path(
        [*((at, it.upper) for at, it, _ in points), *((at, it.lower) for at, it, _ in points[::-1])]
    )
    return Mark(
        series,
        label,
        path=path([(at, it.value) for at, it, _ in points]),
        band=band and f"{band}z",
        points=[
            (at, y.at(it.value or 0), tip(it, row))
            for at, it, row in points
            if row.step is not None
        ],
    )
