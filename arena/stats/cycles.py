"""Finds sides that beat one another in a circle, which no ranking can show."""

from collections import deque
from collections.abc import Mapping

import numpy as np

from arena.stats import lazy_scipy as scipy
from arena.stats.ranking import ALPHA, Array

Wins = dict[str, dict[str, float]]  # for each side: those it beats, and the z of each result


def significant_cycles(differences: Mapping[tuple[str, str], Array]) -> list[list[str]]:
    """Cycles with no side in common, in which each beats the next and the last beats the first.

    `differences` gives a pairing's first side's lead on each seed. Every step is tested with a
    correction for all the pairings (Bonferroni), so where no cycle is real, the chance of finding
    one is below ALPHA. The shortest come first, and of those the ones whose weakest step is surest.
    """
    wins, cycles = _wins(differences), []
    while found := [cycle for side in sorted(wins) if (cycle := _shortest_through(side, wins))]:
        cycles.append(cycle := min(found, key=lambda each: (len(each), -_weakest(each, wins))))
        wins = {side: beaten for side, beaten in wins.items() if side not in cycle}
    return cycles


def _wins(differences: Mapping[tuple[str, str], Array]) -> Wins:
    critical = scipy.special.ndtri(1 - ALPHA / 2 / max(1, len(differences)))
    wins: Wins = {}
    for (one, other), leads in differences.items():
        # The spread is taken about zero, as the null hypothesis has it. About their own mean, two
        # equal leads would have none, and would look certain.
        z = float(leads.sum() / np.sqrt((leads**2).sum())) if leads.any() else 0.0
        if abs(z) > critical:
            winner, loser = (one, other) if z > 0 else (other, one)
            wins.setdefault(winner, {})[loser] = abs(z)
    return _without_acyclic_sides(wins)


def _without_acyclic_sides(wins: Wins) -> Wins:
    """Keeps the search short where, as is usual, nearly all of a large table is in order."""
    index = {side: number for number, side in enumerate(wins)}
    edges = np.zeros((len(index), len(index)), bool)
    for side, beaten in wins.items():
        edges[index[side], [index[each] for each in beaten if each in index]] = True
    _, groups = scipy.sparse.csgraph.connected_components(edges, connection="strong")
    sizes = np.bincount(groups)
    return {side: beaten for side, beaten in wins.items() if sizes[groups[index[side]]] > 1}


def _shortest_through(start: str, wins: Wins) -> list[str] | None:
    paths, seen = deque([[start]]), {start}
    while paths:
        path = paths.popleft()
        beaten = wins.get(path[-1], {})
        for side in sorted(beaten.keys() - seen, key=lambda each: (-beaten[each], each)):
            if start in wins.get(side, ()):
                return [*path, side]
            seen.add(side)
            paths.append([*path, side])
    return None


def _weakest(cycle: list[str], wins: Wins) -> float:
    return min(wins[one][other] for one, other in zip(cycle, [*cycle[1:], cycle[0]], strict=True))
