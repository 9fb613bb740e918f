"""The figures of a run that is still being played. None of them is a verdict."""

from __future__ import annotations

from collections.abc import Sequence

from arena.design.runs import Run
from arena.events import Interim, Leader
from arena.judging.judge import match_so_far
from arena.judging.leaderboard import View, standings_of
from arena.judging.rows import Standings
from arena.judging.summary import MatchSummary
from arena.specs.resolve import Resolver

_LEADERS = 10


def interim_of(run: Run, resolver: Resolver) -> Interim | None:
    """None until there is something to say."""
    with run.store.reading():
        if run.design.paired and not run.design.pooled:
            match = match_so_far(run, resolver)
            return _of_match(match) if match else None
        standings = standings_of(run, resolver, View(interim=True))
    leaders = _leaders(standings)
    return Interim(unit=standings.by, leaders=leaders) if leaders else None


def _of_match(match: MatchSummary) -> Interim:
    delta, elo, sides = (
        match.adjusted_delta or match.delta,
        match.elo,
        (match.candidate, match.baseline),
    )
    label = " against ".join(each.label for each in sides)
    if elo and elo.elo is not None:
        unit, leader = "Elo", Leader(label, elo.elo, elo.elo_lower, elo.elo_upper)
    else:
        unit, leader = "difference", Leader(label, delta.mean or 0.0, delta.lower, delta.upper)
    own = match.candidate
    return Interim(
        unit=unit,
        leaders=[leader],
        pairs=match.pairs,
        pair_results=(match.delta.wins, match.delta.ties, match.delta.losses),
        game_results=None if own.wins is None else (own.wins, own.draws or 0, own.losses or 0),
        pentanomial=match.pentanomial,
        llr=match.sprt.llr if match.sprt else None,
        thresholds=match.sprt.thresholds if match.sprt else None,
        forfeits=_both([each.forfeits for each in sides]),
        time_losses=_both([each.time_losses for each in sides]),
    )


def _both(counts: Sequence[int]) -> tuple[int, int]:
    return counts[0], counts[1]


def _leaders(standings: Standings) -> list[Leader]:
    ranked = (row for row in standings.policies if row.rank)
    return [Leader(it.label, it.value or 0.0, it.lower, it.upper) for it in ranked][:_LEADERS]
