"""The limits that a bound rests on, and where they came from."""

from __future__ import annotations

import numpy as np

from arena.design.model import Part
from arena.gates.gate import Assumed
from arena.play.games import ADJUSTED, RATES
from arena.play.records import NO_CAP
from arena.stats.bounds import Sample
from arena.stats.rare import extremes, stand_in_range


def assumed_range(part: Part, metric: str, *samples: Sample) -> Assumed:
    if metric in RATES and metric not in part.game.metrics:
        return Assumed(0.0, 1.0, "game")
    if metric == "moves" and part.limits.max_moves != NO_CAP:
        return Assumed(0.0, float(part.limits.max_moves), "cap")
    if metric == ADJUSTED and (known := part.adjusted_range):
        low, high = extremes(np.array(known), *samples)
        if part.luck_is_exact:
            return Assumed(low, high, "exact")
        return Assumed(low, high, "registered" if part.score_range else "game")
    if metric == "score" and (known := part.known_range):
        low, high = known
        if not part.score_range:
            return Assumed(low, high, "game")  # which the referee has held every game to
        if not any((each < low).any() or (each > high).any() for each in samples):
            return Assumed(low, high, "registered")
        samples = (*samples, np.array(known))
    return Assumed(*stand_in_range(*samples), "seen")


def assumption_text(metric: str, assumed: Assumed) -> str:
    advice = " If others are possible, give --score-range." if metric == "score" else ""
    if assumed.low == assumed.high:
        return f"Every {metric} was 0, so nothing shows how far one can lie from that.{advice}"
    source = {
        "game": "as the game declares.",
        "registered": "as registered.",
        "cap": "the cap.",
        "exact": "since no luck is left.",
        "seen": f"from zero to the values seen.{advice}",
    }[assumed.source]
    return (
        f"Bounds allow for one {metric} that was not seen, and assume that it lies in"
        f" {assumed.low:,.6g} to {assumed.high:,.6g}, {source}"
    )
