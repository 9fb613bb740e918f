"""Checks the terms of a run against its participants: limits, gates and a sequential test."""

from __future__ import annotations

import contextlib
import math
import re
from collections.abc import Sequence
from numbers import Real
from typing import Literal

from arena.design.model import Design, Participants
from arena.design.refusals import Refusal, Refused
from arena.design.request import Options
from arena.errors import InputError, suggest
from arena.gates.gate import Gate, objectives_of
from arena.gates.syntax import parse_gate
from arena.play.games import RATES
from arena.play.records import Limits
from arena.specs.resolve import Resolver
from arena.stats.sequential import ERROR_RATE, Sprt

ON_FAULT = ("invalid", "forfeit")
_MOST = {"clock_margin": 600_000, "work_slack": 1_000, "retries": 100}
_CLOCK = re.compile(r"(?:(\d{1,9})/)?(?:(\d{1,9}):)?([^+]+)(?:\+(.*))?")


def limits_for(participants: Participants, asked: Options) -> Limits:
    _check_numbers(asked)
    _check_budget(participants, asked)
    period, clock = _clock(asked.clock) if asked.clock is not None else (None, None)
    if asked.on_fault not in (None, *ON_FAULT):
        hint = suggest(str(asked.on_fault), ON_FAULT)
        raise InputError(f"on_fault cannot be {asked.on_fault!r}. {hint}")
    # One entry's crash must not cost another its games, or its place in the ranking.
    is_contest = participants.known_range and any(it.recipe.quota for it in participants.policies)
    forfeits = asked.on_fault == "forfeit" or bool(asked.on_fault is None and is_contest)
    # A model's bad answers are part of its strength, and its games are too dear to void.
    answers = bool(asked.on_fault is None and participants.waits and participants.known_range)
    only_answers, forfeits = answers and not forfeits, forfeits or answers
    late = _worst_score(participants) if clock else None
    game = participants.game
    own_worst = (game.score_range or [None])[0]
    return Limits(
        max_moves=int(asked.max_moves or participants.game.max_moves),
        work=None if asked.work is None else int(asked.work),
        time_ms=None if asked.time is None else float(asked.time),
        clock=clock,
        clock_moves=period,
        clock_margin_ms=float(asked.clock_margin) if asked.clock_margin else None,
        work_slack=None if asked.work_slack is None else float(asked.work_slack),
        forfeit=_worst_score(participants) if forfeits else None,
        bad_answers_only=only_answers,
        retries=int(asked.retries or 0),
        late_score=None if late == own_worst else late,
        rival_score=_rival_score(participants) if clock or forfeits else None,
        stand_in=game.seats > 2 and game.has_moves and bool(clock or forfeits),
        # A roster's speed holds for those of its tests that are timed.
        reference_speed=float(asked.reference_speed)
        if asked.reference_speed and (clock or asked.time)
        else None,
    )


def _check_numbers(asked: Options) -> None:
    for name in ("max_moves", "work", "time", "reference_speed"):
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


def _check_budget(participants: Participants, asked: Options) -> None:
    budgets = (asked.work, asked.time, asked.clock)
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


def _worst_score(participants: Participants) -> float:
    if participants.known_range is None:
        raise Refused(Refusal.NO_WORST_SCORE, participants.game.label)
    return 0.0 if participants.game.scoring == "outcome" else participants.known_range[0]


def _rival_score(participants: Participants) -> float | None:
    """With only the points that it had, a rival could be left worse off than by any play."""
    game, known = participants.game, participants.known_range
    is_duel = game.seats == 2 and game.scoring == "points" and game.constant_sum
    return known[1] if is_duel and known else None


def sprt_for(design: Design, asked: Options) -> Sprt | None:
    bounds, model, alpha, beta = asked.sprt, asked.model, asked.alpha, asked.beta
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
        model=_sprt_model(design, model),
        alpha=ERROR_RATE if alpha is None else float(alpha),
        beta=ERROR_RATE if beta is None else float(beta),
    )
    sprt.check(design.first.block_games)
    return sprt


def _sprt_model(design: Design, asked: str | None) -> Literal["points", "logistic", "normalized"]:
    if design.first.game.scoring == "points" or design.first.name:  # A suite's are normalised.
        if asked is not None:
            raise InputError(
                "This game is scored in points, and so are the bounds. Leave out the Elo model."
            )
        return "points"
    if asked not in (None, "logistic", "normalized"):
        raise InputError(f"The Elo model is logistic or normalized, not {asked!r}.")
    if design.first.luck_model and asked == "normalized":
        raise InputError("Luck changes the spread by which Elo is normalised. Leave out --model.")
    if design.pooled and asked == "normalized":
        raise InputError("Groups have no one spread to normalise Elo by. Leave out --model.")
    is_logistic = asked == "logistic" or design.pooled or design.first.luck_model
    return "logistic" if is_logistic else "normalized"


def gates_for(texts: Sequence[str], resolver: Resolver, design: Design) -> list[Gate]:
    gates, part = [parse_gate(text, resolver, design.metrics) for text in texts], design.first
    ranges = {"moves": (0.0, float(max(each.limits.max_moves for each in design.parts)))}
    if part.known_range and part.name is None:  # A suite's scores are normalised.
        ranges["score"] = part.known_range
    for gate in gates:
        if not gate.possible(ranges | dict.fromkeys(RATES, (0.0, 1.0))):
            known = "; ".join(
                f"{name} runs from {low:g} to {high:g}" for name, (low, high) in ranges.items()
            )
            raise InputError(
                f"The gate {gate.text} is impossible: no result could pass it ({known}; forfeits"
                " and time_losses are shares of a side's games)."
            )
    return gates


def registered_gates(design: Design, resolver: Resolver) -> list[Gate]:
    gates = [parse_gate(text, resolver, design.metrics) for text in design.gates]
    check_objectives(objectives_of(gates), design.objectives)
    return gates


def check_objectives(today: list[str], registered: list[str]) -> None:
    if not set(today) <= set(registered):
        raise InputError(
            "An objective has changed since the run was registered. Restore its plugin, or"
            " register the run again."
        )
