"""Matches and tournaments. Most of a short one is loading, so the workers start first."""

from __future__ import annotations

from typing import Any

from arena.api.keywords import takes_options, with_roster
from arena.api.workers import local_workers
from arena.design.request import Request

Policy = Any  # a spec, an object in memory, or a name and either


@takes_options("match")
def match(candidate: Policy, baseline: Policy, **options: Any) -> Any:
    """Play two sides on one cohort, and judge the result by gates that are registered first.

    The arguments are those of `arena match`; `seeds` may also be a range or a list. Bad input
    raises `InputError` before any game is played. A side is a spec, a policy in memory, or a name
    and one of those. Returns a `MatchResult`, or for groups or a suite a `ComparisonResult`.
    """
    return _play(Request.of("match", **options), (candidate, baseline))


@takes_options("tournament")
def tournament(*policies: Policy, **options: Any) -> Any:
    """Play many sides on one cohort. The arguments are those of `arena tournament`.

    Returns a `TournamentResult` or a `ComparisonResult`. With `watch` it never returns.
    """
    return _play(Request.of("tournament", **options), policies)


def _play(flags: Request, sides: tuple[Policy, ...]) -> Any:
    with local_workers(with_roster(flags)[0], at_once=2) as local:
        from arena.api.commands import play

        return play(flags, sides, local)
