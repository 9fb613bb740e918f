"""How Drop7 looks in reports."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from arena import Bars, Scatter, Tile

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Results = Mapping[str, Mapping[str, NDArray[np.float64]]]

# Middle tones, which stand out from a white page and from a black one.
TILES = {
    ".": Tile(),
    "1": Tile("1", "#2b8a3e"),
    "2": Tile("2", "#e6b800", ink="#1f1a00"),
    "3": Tile("3", "#f08c2e", ink="#261200"),
    "4": Tile("4", "#d6336c"),
    "5": Tile("5", "#9c46d0"),
    "6": Tile("6", "#2bb5cf", ink="#04222a"),
    "7": Tile("7", "#3b63e0"),
    "8": Tile("", "#6b7280", name="covered"),
    "9": Tile("×", "#aab1bc", ink="#30353d", name="cracked"),
}

_MOST_LISTED = 6
_SOURCES = {"rises": "rise_points", "chains": "chain_points", "board clears": "board_clear_points"}


def panels(results: Results) -> list[Bars | Scatter]:
    """Drop7's plots, from {policy: {metric: array}}."""
    played = {policy: games for policy, games in results.items() if len(games["score"])}
    if not played:
        return []
    return [
        _sources(played),
        _score_against_moves(played),
        _flow(played, "clears", 2.4, "12 discs"),
        _flow(played, "reveals", 1.4, "7 covers"),
    ]


def _sources(results: Results) -> Bars:
    means = {
        policy: {part: float(games[metric].mean()) for part, metric in _SOURCES.items()}
        for policy, games in results.items()
    }
    shares = {
        policy: f"{parts['rises'] / total:.0%}"
        for policy, parts in means.items()
        if (total := sum(parts.values()))
    }
    note = "Mean points in a game."
    if shares:
        note += f" From rises: {_listed(shares)}."
    return Bars("Where the points came from", means, note=note)


def _score_against_moves(results: Results) -> Scatter:
    import numpy as np

    correlations = {
        policy: f"{np.corrcoef(games['moves'], games['score'])[0, 1]:.4f}"
        for policy, games in results.items()
        if np.ptp(games["moves"]) and np.ptp(games["score"])
    }
    note = "Too few different games for a correlation."
    if correlations:
        note = f"Correlation r: {_listed(correlations)}."
    points = {
        policy: (games["moves"].tolist(), games["score"].tolist())
        for policy, games in results.items()
    }
    return Scatter("Score against moves", "moves", "score", points, note)


def _flow(results: Results, metric: str, needed: float, added: str) -> Bars:
    rates = {
        policy: {metric: float(games[metric].sum() / max(games["moves"].sum(), 1))}
        for policy, games in results.items()
    }
    return Bars(
        f"{metric.capitalize()} per move",
        rates,
        marks={"endless play": needed},
        note=f"Five moves add {added}, so endless play needs {needed} {metric} a move.",
    )


def _listed(figures: Mapping[str, str]) -> str:
    if len(figures) > _MOST_LISTED:
        return f"{min(figures.values(), key=_number)} to {max(figures.values(), key=_number)}"
    return "; ".join(f"{policy} {figure}" for policy, figure in figures.items())


def _number(figure: str) -> float:
    return float(figure.rstrip("%"))
