"""Checks the terms of a run against its participants: limits, gates and a sequential test."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Real

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.games import checked_range
from arena.play.records import Limits
from arena.results.scoring import scoring_of
from arena.running.formats import format_of
from arena.running.gates import Gate, parse_gate
from arena.running.sides import Participants
from arena.specs.resolve import Resolver
from arena.stats.sequential import ERROR_RATE, Sprt


def limits_for(
    participants: Participants,
    *,
    max_moves: int | None,
    work: int | None,
    time: float | None,
    clock: str | None,
) -> Limits:
    game, budgets = participants.game, sum(each is not None for each in (work, time, clock))
    if budgets > 1:
        raise InputError("Give one budget: work, time or clock.")
    for policy in participants.policies if not budgets else ():
        if policy.traits.needs_budget:
            raise InputError(f"{policy.title} needs a budget. Give --work, --time or --clock.")
        if policy.odds != 1:
            raise InputError(
                f"The odds for {policy.title} multiply a budget, and there is none. Give --work,"
                " --time or --clock."
            )
    for name, value in {"max_moves": max_moves, "work": work, "time": time}.items():
        if value is not None and not (isinstance(value, Real) and 0 < value < 2**40):
            raise InputError(f"{name} must be a number above 0 and below 2^40, not {value!r}.")
        if name != "time" and value is not None and value % 1:
            raise InputError(f"{name} must be a whole number, not {value}.")
    if clock is not None and game.score_range is None:
        raise InputError(
            f"A seat whose clock runs out gets the worst score, and {game.label} declares no"
            " score_range. Limit the time a move, with --time."
        )
    return Limits(
        max_moves=int(max_moves or game.max_moves),
        work=None if work is None else int(work),
        time_ms=None if time is None else float(time),
        clock=None if clock is None else _clock(clock),
    )


def _clock(text: str) -> tuple[float, float]:
    base, _, increment = text.partition("+")
    try:
        clock = float(base), float(increment or 0)
        if clock[0] > 0 and clock[1] >= 0 and math.isfinite(sum(clock)):
            return clock
    except ValueError:
        pass
    raise InputError(f"Malformed clock {text!r}. Write seconds and an increment, such as 8+0.08.")


def with_score_range(participants: Participants, given: Sequence[float] | None) -> Participants:
    if given is None:
        return participants
    if (score_range := checked_range(given)) is None:
        raise InputError(
            f"score_range is the lowest and the highest score, such as 0,500, not {given!r}."
        )
    return replace(participants, score_range=score_range)


def block_games(participants: Participants) -> int:
    """The games on each seed of a match between two of these sides."""
    pair = participants.with_sides([participants.sides[0], participants.sides[-1]])
    return len(format_of(pair, gauntlet=False, tables=[]).seatings)


def sprt_for(
    participants: Participants,
    bounds: tuple[float, float] | None,
    *,
    model: str | None,
    alpha: float | None,
    beta: float | None,
) -> Sprt | None:
    if bounds is None:
        if (model, alpha, beta) != (None, None, None):
            raise InputError(
                "model, alpha and beta set up a sequential test. Give its bounds too: sprt."
            )
        return None
    if isinstance(bounds, str) or len(bounds) != 2:
        raise InputError(f"sprt is a pair of numbers, such as (0, 5000), not {bounds!r}.")
    sprt = Sprt(
        bounds=(float(bounds[0]), float(bounds[1])),
        model=scoring_of(participants.game.scoring).sprt_model(model),
        alpha=ERROR_RATE if alpha is None else float(alpha),
        beta=ERROR_RATE if beta is None else float(beta),
    )
    sprt.check(block_games(participants))
    return sprt


def gates_for(
    texts: list[str], resolver: Resolver, participants: Participants, limits: Limits
) -> list[Gate]:
    gates = [parse_gate(text, resolver, participants.metrics) for text in texts]
    ranges = {"moves": (0.0, float(limits.max_moves))}
    if participants.known_range:
        ranges["score"] = participants.known_range
    for gate in gates:
        if not gate.possible(ranges):
            known = "; ".join(
                f"{name} runs from {low:g} to {high:g}" for name, (low, high) in ranges.items()
            )
            raise InputError(
                f"The gate {gate.text} is impossible: no result could pass it ({known})."
            )
    return gates
