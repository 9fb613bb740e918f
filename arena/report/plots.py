"""The geometry of the page's plots, in percentages. Templates draw it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from arena.design.runs import Run
from arena.judging.rows import Estimate, Standing, Standings, Suite
from arena.judging.summary import Setting, block_noun
from arena.plugin.drawing import Bars, Scatter
from arena.report.axes import Axis
from arena.report.charges import amount, charge_title, main_charges
from arena.report.document import Interval, milliseconds, number, span
from arena.report.exhibits import Exhibits
from arena.report.suites import AGGREGATE_NAMES, by_text
from arena.stats.elo import PAIR_SCORES
from arena.stats.sequential import MIN_PAIRS

Array = NDArray[np.float64]
Key = TypeVar("Key")
Item = TypeVar("Item")
_BINS = 40
_WIDEST_BAR = 8  # percent of a plot
_CURVE_STEPS = 150
_PATH_STEPS = 600
_SCATTER_POINTS = 3_000
_COLOURS = 10


@dataclass(frozen=True)
class Mark:
    """What one policy adds to a plot. `series` picks its colour."""

    series: int
    label: str
    tip: str = ""
    path: str = ""  # SVG, in a box of 100 by 100
    x: float | None = None
    y: float | None = None
    spans: list[tuple[float, float]] = field(default_factory=list)  # start and length
    text: str = ""
    band: str = ""  # a path around its interval
    points: list[tuple[float, float, str]] = field(default_factory=list)  # each with its tip


@dataclass(frozen=True)
class Plot:
    """With no `y`, it has a row for each mark."""

    kind: Literal["intervals", "ridges", "bars", "curves", "dots", "scatter"]
    title: str
    note: str
    marks: list[Mark]
    x: Axis
    y: Axis | None = None
    x_label: str = ""
    y_label: str = ""
    lines: list[tuple[float, str]] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)


def plots_of(table: Standings, exhibits: Exhibits | None) -> Iterator[Plot]:
    """Without exhibits, only those that the table's own figures give."""
    if table.history:
        from arena.report.curves import curves_of  # which is made of this module's marks

        yield from curves_of(table)
    if table.history or not (rows := _valued(table)):
        return
    estimates = {
        series: Interval(row.label, row.value or 0, row.lower, row.upper)
        for series, row in rows.items()
    }
    note = "Two sides can differ even if their intervals overlap."
    yield interval_plot(
        f"{by_text(table)}, with 95% intervals",
        note,
        estimates,
        zero=table.by == "Elo" and not table.anchor,
    )
    yield from _against_charges(rows, by_text(table))
    if table.suite:
        yield from _suite_plots(
            {at: it for at, it in rows.items() if it.rank}, table.suite, table.by
        )
    elif exhibits:
        yield _against_time(rows, table.by)
        yield from game_plots(table, exhibits)


def game_plots(table: Standings, exhibits: Exhibits) -> Iterator[Plot]:
    """Those that are drawn from the games themselves."""
    rows = {at: row for at, row in enumerate(table.policies) if row.id in exhibits.scores}
    yield _distributions(rows, exhibits, table.setting)
    if np.ptp(np.concatenate([exhibits.moves[row.id] for row in rows.values()])):
        yield _survival(rows, exhibits)
    series = {row.label: index for index, row in enumerate(table.policies)}
    for panel in exhibits.panels:
        yield _bars(panel, series) if isinstance(panel, Bars) else _scatter(panel, series)


def _valued(table: Standings) -> dict[int, Standing]:
    return {series: row for series, row in enumerate(table.policies) if row.value is not None}


def _uncrowded(items: Mapping[Key, Item]) -> tuple[dict[Key, Item], str]:
    """The leaders, as many as there are colours, and a note if that leaves some out."""
    note = f" The top {_COLOURS} of {len(items)} are shown." * (len(items) > _COLOURS)
    return dict(list(items.items())[:_COLOURS]), note


def sprt_plot(title: str, run: Run, path: Sequence[tuple[float, float, float]]) -> Plot:
    """`path` has the LLR and the two thresholds after each block."""
    test = run.design.sprt
    assert test
    steps = np.unique(np.linspace(1, len(path), _PATH_STEPS).round().astype(int))
    llr, lower, upper = np.array(path)[steps - 1].T
    is_points = test.model == "points" or run.part.luck_model is not None
    # The first few blocks can give any LLR at all, and would flatten the rest.
    settled = llr[steps >= min(MIN_PAIRS * is_points, len(path))]
    x, y = Axis.linear([0, len(path)]), Axis.linear(map(float, [*settled, *lower, *upper]))

    def line(series: int, label: str, first: float, values: Array) -> Mark:
        rest = (f"H{x.at(at):g}V{100 - y.at(it):.2f}" for at, it in zip(steps, values, strict=True))
        return Mark(series, label, path=f"M0 {100 - y.at(first):.2f}{''.join(rest)}")

    low, high = (number(each, signed=True) for each in test.bounds)
    marks = [
        line(0, "LLR", 0, llr),
        line(2, f"accept H1: {high}", upper[0], upper),
        line(7, f"accept H0: {low}", lower[0], lower),
    ]
    noun = f"{block_noun(run.part.block_games)}s"
    note = "The test stops when the LLR reaches a threshold"
    note += f", but not before {MIN_PAIRS} {noun}." if is_points else "."
    return Plot("curves", title, note, marks, x, y, noun, "LLR")


def interval_plot(
    title: str, note: str, rows: Mapping[int, Interval], zero: bool, unit: str = ""
) -> Plot:
    ends = [end for row in rows.values() for end in (row.lower, row.value, row.upper)]
    axis = Axis.linear([*ends, 0.0 if zero else None])
    marks = [
        Mark(
            series,
            row.label,
            f"{number(row.value)} ({span(row.lower, row.upper)})",
            x=axis.at(row.value),
            spans=[]
            if row.lower is None or row.upper is None
            else [_stretch(axis, row.lower, row.upper)],
        )
        for series, row in rows.items()
    ]
    lines = [(axis.at(0), "")] if zero else []
    return Plot("intervals", title, note, marks, axis, x_label=unit, lines=lines)


def _suite_plots(rows: dict[int, Standing], suite: Suite, by: str) -> Iterator[Plot]:
    def intervals(title: str, note: str, estimates: Mapping[str, Estimate]) -> Plot:
        own = {series: (row.label, estimates[row.id]) for series, row in rows.items()}
        shown = {
            key: Interval(name, it.value or 0, it.lower, it.upper)
            for key, (name, it) in own.items()
        }
        return interval_plot(f"{title}, with 95% intervals", note, shown, zero=False)

    yield _profiles(rows, suite)
    for name, estimates in suite.aggregates.items():
        if not by.startswith(f"{name}("):
            yield intervals(AGGREGATE_NAMES[name], "Lower is better." * ("gap" in name), estimates)
    for game in suite.games if suite.normalised else ():
        yield intervals(game.name, f"The mean score in {game.game}.", game.scores)


def _profiles(rows: dict[int, Standing], suite: Suite) -> Plot:
    rows, crowded = _uncrowded(rows)
    x, y, marks = Axis.linear(suite.thresholds), Axis.linear([0, 100]), []
    for series, row in rows.items():
        heights = [100 - y.at(100 * share) for share in suite.profiles[row.id]]
        steps = (
            f"H{x.at(at):g}V{it:.1f}" for at, it in zip(suite.thresholds, heights, strict=True)
        )
        start = f"M{x.at(suite.thresholds[0]):g} {heights[0]:.1f}"
        marks.append(Mark(series, row.label, path=start + "".join(steps)))
    note = "The share of members' means, in every game, that are above a score. Higher is better."
    score = "normalised score" if suite.normalised else "score"
    return Plot(
        "curves", "Performance profiles", note + crowded, marks, x, y, score, "% of runs above it"
    )


def _distributions(rows: dict[int, Standing], exhibits: Exhibits, setting: Setting) -> Plot:
    samples = {series: exhibits.scores[row.id] for series, row in rows.items()}
    values = np.unique(np.concatenate(list(samples.values())))
    axis = Axis.linear(values[[0, -1]].tolist())
    if setting.scoring == "outcome":
        axis = Axis(0, 1, list(PAIR_SCORES))
    centres, width = _bins(values, axis)
    axis = replace(axis, low=axis.low - width / 2, high=axis.high + width / 2)
    marks = []
    for series, sample in samples.items():
        nearest = np.searchsorted((centres[1:] + centres[:-1]) / 2, sample)
        counts = np.bincount(nearest, minlength=len(centres))
        bars = "".join(
            f"M{axis.at(centre - width / 2):g} 100V{min(100 - 100 * count / counts.max(), 96):.0f}"
            f"H{axis.at(centre + width / 2):g}V100z"
            for centre, count in zip(centres.tolist(), counts, strict=True)
            if count
        )
        median = float(np.median(sample))
        marks.append(
            Mark(
                series,
                rows[series].label,
                f"median {number(median)}",
                bars,
                axis.at(median),
            )
        )
    what = "Scores" if setting.format == "one seat" else "Mean score in each block of games"
    return Plot(
        "ridges", what, "Each row is scaled to its own peak. The tick is the median.", marks, axis
    )


def _bins(values: Array, axis: Axis) -> tuple[Array, float]:
    """Their centres and their width. Few values have a bar each, which stands where they lie."""
    span = axis.high - axis.low
    if len(values) > _BINS:
        return np.linspace(axis.low, axis.high, _BINS + 1), span / _BINS
    gap = float(np.diff(values).min(initial=span))
    return values, min(max(0.8 * gap, span / (2 * _BINS)), span * _WIDEST_BAR / 100)


def _survival(rows: dict[int, Standing], exhibits: Exhibits) -> Plot:
    rows, crowded = _uncrowded(rows)
    lengths = {series: exhibits.moves[row.id] for series, row in rows.items()}
    x = Axis.linear([0, *(float(np.quantile(each, 0.995)) for each in lengths.values())])
    y = Axis.linear([0, 100])
    marks = []
    for series, moves in lengths.items():
        times, alive = _kaplan_meier(moves, exhibits.capped[rows[series].id] > 0)
        grid = np.linspace(0, min(x.high, times[-1]), _CURVE_STEPS)
        heights = np.concatenate([[1.0], alive])[np.searchsorted(times, grid, "right")]
        steps = "".join(
            f"H{x.at(at):g}V{100 - y.at(100 * height):.1f}"
            for at, height in zip(grid, heights, strict=True)
        )
        marks.append(Mark(series, rows[series].label, path=f"M0 0{steps}"))
    if len(marks) > 1 and len({mark.path for mark in marks}) == 1:  # as when two sides meet
        marks = [replace(marks[0], label="every side")]
    note = f"A game stopped by the cap counts as still going.{crowded}"
    return Plot("curves", "Survival", note, marks, x, y, "moves", "% of games still going")


def _kaplan_meier(moves: Array, censored: NDArray[np.bool_]) -> tuple[Array, Array]:
    times, index, leaving = np.unique(moves, return_inverse=True, return_counts=True)
    at_risk = len(moves) - np.cumsum(leaving) + leaving
    return times, np.cumprod(1 - np.bincount(index, ~censored) / at_risk)


def _against_time(rows: dict[int, Standing], by: str) -> Plot:
    times = {series: max(row.ms_per_move or 0, 1e-5) for series, row in rows.items()}
    tips = {series: f"{milliseconds(row.ms_per_move)} ms a move" for series, row in rows.items()}
    plot = _strength_against(rows, times, tips, Axis.logarithmic(list(times.values())))
    return replace(plot, title="Strength against time", x_label="ms a move (log scale)", y_label=by)


def _against_charges(rows: dict[int, Standing], by: str) -> Iterator[Plot]:
    """Of the first charge: cost, where there are prices. A side that is free stands at 0."""
    for name in main_charges(row.charges for row in rows.values())[:1]:
        paid, word = {at: row.charges.get(name, 0) for at, row in rows.items()}, charge_title(name)
        tips = {series: f"{word} {amount(each)} a game" for series, each in paid.items()}
        plot = _strength_against(rows, paid, tips, Axis.linear([0, *paid.values()]))
        yield replace(plot, title=f"Strength against {word}", x_label=f"{word} a game", y_label=by)


def _strength_against(
    rows: dict[int, Standing], costs: dict[int, float], tips: dict[int, str], x: Axis
) -> Plot:
    y = Axis.linear(end for row in rows.values() for end in (row.lower, row.value, row.upper))
    marks = []
    for series, row in rows.items():
        at, value = x.at(costs[series]), row.value or 0
        low, high = (value if end is None else end for end in (row.lower, row.upper))
        path = f"M{at:g} {100 - y.at(low):g}V{100 - y.at(high):g}"
        tip = f"{number(value)} at {tips[series]}"
        marks.append(Mark(series, row.label, tip, path, at, y.at(value), text=str(row.rank or "")))
    return Plot("dots", "", "Each dot has its side's rank.", marks, x, y)


def _bars(panel: Bars, series: dict[str, int]) -> Plot:
    shown, crowded = _uncrowded(panel.values)
    parts = list(dict.fromkeys(part for values in shown.values() for part in values))
    edges = {
        policy: np.cumsum([0.0, *(values.get(part, 0.0) for part in parts)]).round(12)
        for policy, values in shown.items()
    }
    axis = Axis.linear(
        [0, *panel.marks.values(), *(float(edge) for each in edges.values() for edge in each)]
    )
    marks = [
        Mark(
            series.get(policy, 0),
            policy,
            ", ".join(f"{part}: {number(value)}" for part, value in values.items()),
            spans=[_stretch(axis, *sorted(edges[policy][i : i + 2])) for i in range(len(parts))],
        )
        for policy, values in shown.items()
    ]
    lines = [(axis.at(value), label) for label, value in panel.marks.items()]
    return Plot(
        "bars",
        panel.title,
        panel.note + crowded,
        marks,
        axis,
        lines=lines,
        parts=parts if parts[1:] else [],
    )


def _scatter(panel: Scatter, series: dict[str, int]) -> Plot:
    shown, crowded = _uncrowded(panel.points)
    most = _SCATTER_POINTS // max(len(shown), 1)
    points = {policy: (_thin(xs, most), _thin(ys, most)) for policy, (xs, ys) in shown.items()}
    x, y = (Axis.linear(value for both in points.values() for value in both[i]) for i in (0, 1))
    marks = [
        Mark(
            series.get(policy, 0),
            policy,
            path="".join(
                f"M{x.at(a):.1f} {100 - y.at(b):.1f}h0" for a, b in zip(xs, ys, strict=True)
            ),
        )
        for policy, (xs, ys) in points.items()
    ]
    thinned = any(len(xs) > most for xs, _ in shown.values())
    note = panel.note + f" The first {most:,} games of each policy are shown." * thinned
    return Plot("scatter", panel.title, note + crowded, marks, x, y, panel.x_label, panel.y_label)


def _thin(values: Sequence[float], most: int) -> list[float]:
    return [float(value) for value in values[:most]]


def _stretch(axis: Axis, start: float, stop: float) -> tuple[float, float]:
    return axis.at(start), round(axis.at(stop) - axis.at(start), 2)
