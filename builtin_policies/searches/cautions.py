"""Warnings about a leaf that does not suit its search."""

import math

from arena.drop7 import Position, Rules
from arena.drop7.lowlevel.leaf import Leaf, leaf_values

_OPENING = "0" * 42 + "8" * 7
# The least that a search adds to a leaf, and why.
_LEAST_GAIN = {
    "points": (7, "one cleared disc pays 7 points or more"),
    "moves": (1, "each move counts 1"),
}


def _sample_positions() -> list[Position]:
    """A few short games, with boards from nearly empty to nearly full."""
    rules, positions = Rules(), []
    position = opening = Position(_OPENING, 4, 5)
    for seed in range(64):
        positions.append(position)
        outcome = rules.play(position, position.legal[seed * 3 % len(position.legal)], seed=seed)
        position = opening if outcome.end else outcome.position
    return positions


def leaf_warnings(leaf: Leaf, reward: str, death: float | None = None) -> list[str]:
    """A search adds rewards to leaves, so they drown a leaf that answers in smaller units."""
    try:
        values = list(leaf_values(leaf, _sample_positions()))
    except Exception:
        return []  # Play meets the same fault, and records it with its game.
    mean = sum(values) / len(values)
    spread = math.hypot(*(value - mean for value in values)) / math.sqrt(len(values))
    if death is not None and mean < death:
        return [
            f"The leaf values most boards below a lost game ({death:,.0f}), so the search will "
            "try to lose. Lower `death`, for example to -1000000."
        ]
    least, reason = _LEAST_GAIN[reward]
    if not spread < least:
        return []
    return [
        f"The leaf's values vary by only {spread:.2g} (standard deviation over sample positions), "
        f"while {reason}, so the search will all but ignore it. "
        f"Convert it to {reward} with scaled(leaf=..., by=...)."
    ]
