"""Checks the terms of a run against its participants: limits, gates and a sequential test."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Sequence
from numbers import Real

from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.play.games import checked_range
from arena.play.records import Limits
from arena.results.scoring import scoring_of
from arena.running.formats import format_of
from arena.running.gate_syntax import parse_gate
from arena.running.gates import Gate
from arena.running.options import LimitOptions
from arena.running.sides import Participants
from arena.specs.resolve import Resolver
from arena.stats.sequential import ERROR_RATE, Sprt

ON_FAULT = ("invalid", "forfeit")
_MOST = {"clock_margin": 600_000, "work_slack": 1_000, "retries": 100}
_CLOCK = re.compile(r"(?:(\d{1,9})/)?(?:(\d{1,9}):)?([^+]+)(?:\+(.*))?")


def limits_for(participants: Participants, asked: LimitOptions) -> Limits:
    _check_numbers(asked)
    _check_budget(participants, asked)
    period, clock = _clock(asked.clock) if asked.clock is not None else (None, None)
    return Limits(
        max_moves=int(asked.max_moves or participants.game.max_moves),
        work=None if asked.work is None else int(asked.work),
        time_ms=None if asked.time is None else float(asked.time),
        clock=clock,
        clock_moves=period,
        clock_margin_ms=float(asked.clock_margin) if asked.clock_margin else None,
        work_slack=None if asked.work_slack is None else float(asked.work_slack),
        forfeit=_forfeit(participants, asked.on_fault),
        retries=int(asked.retries or 0),
    )


def _check_numbers(asked: LimitOptions) -> None:
    for name in ("max_moves", "work", "time"):
        value = getattr(asked, name)
        if value is not None and not (isinstance(value, Real) and 0 < float(value) < 2**40):
            raise InputError(f"{name} must be a number above 0 and below 2^40, not {value!r}.")
    for name, most in _MOST.items():
        value = getattr(asked, name)
        if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= most):
            raise InputError(f"{name} must be a number from 0 to {most:,}, not {value!r}.")
    for name in ("max_moves", "work", "retries"):
        if (getattr(asked, name) or 0) % 1:
            raise InputError(f"{name} must be a whole number, not {getattr(asked, name)}.")


def _check_budget(participants: Participants, asked: LimitOptions) -> None:
    game, budgets = participants.game, (asked.work, asked.time, asked.clock)
    if asked.time is not None and (asked.work is not None or asked.clock is not None):
        raise InputError("Give one budget: work, time or clock. Only a clock can go with work.")
    for policy in participants.policies if budgets == (None, None, None) else ():
        if policy.traits.needs_budget:
            raise InputError(f"{policy.title} needs a budget. Give --work, --time or --clock.")
        if policy.odds != 1:
            raise InputError(
                f"The odds for {policy.title} multiply a budget, and there is none. Give --work,"
                " --time or --clock."
            )
    if asked.clock is not None and game.score_range is None:
        raise InputError(
            f"A seat whose clock runs out gets the worst score, and {game.label} declares no"
            " score_range. Limit the time a move, with --time."
        )
    if asked.clock_margin and asked.clock is None:
        raise InputError("--clock-margin is added to a clock, and there is none. Give --clock.")
    if asked.work_slack is not None and asked.work is None:
        raise InputError("--work-slack loosens a work budget, and there is none. Give --work.")


def _clock(text: str) -> tuple[int | None, tuple[float, float]]:
    """The moves in a period, if any; and the seconds at the start and for each move."""
    if found := _CLOCK.fullmatch(str(text).strip()):
        moves, minutes, base, increment = found.groups()
        with contextlib.suppress(ValueError):
            clock = 60 * int(minutes or 0) + float(base), float(increment or 0)
            if clock[0] > 0 and clock[1] >= 0 and math.isfinite(sum(clock)) and int(moves or 1):
                return int(moves) if moves else None, clock
    raise InputError(
        f"Malformed clock {text!r}. Write seconds and an increment, such as 8+0.08; or with the"
        " moves in a period first, 40/60+0.6."
    )


def _forfeit(participants: Participants, on_fault: str | None) -> float | None:
    if on_fault not in (None, *ON_FAULT):
        raise InputError(f"on_fault cannot be {on_fault!r}. {suggest(str(on_fault), ON_FAULT)}")
    if on_fault != "forfeit":
        return None
    if participants.known_range is None:
        raise InputError(
            f"A seat that forfeits gets the worst score, and {participants.game.label} declares no"
            " score_range. Give one: --score-range LOW,HIGH."
        )
    return 0.0 if participants.game.scoring == "outcome" else participants.known_range[0]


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
