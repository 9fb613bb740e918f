"""Checks the terms of a run against its game: limits, gates and a sequential test."""

from __future__ import annotations

import math
from numbers import Real

from arena.errors import InputError
from arena.play.records import Limits
from arena.running.gates import Gate, parse_gate
from arena.specs.entries import Entry, GameEntry
from arena.specs.resolve import Resolver
from arena.stats.sequential import ERROR_RATE, Sprt


def limits_for(
    game: GameEntry,
    policies: list[Entry],
    max_moves: int | None,
    work: int | None,
    time: float | None,
    clock: str | None,
) -> Limits:
    if sum(each is not None for each in (work, time, clock)) > 1:
        raise InputError("Give one budget: work, time or clock.")
    for policy in policies:
        if policy.traits.needs_budget and (work, time, clock) == (None, None, None):
            raise InputError(f"{policy.label} needs a budget. Give --work, --time or --clock.")
    for name, value in {"max_moves": max_moves, "work": work, "time": time}.items():
        if value is not None and not (isinstance(value, Real) and 0 < value < 2**40):
            raise InputError(f"{name} must be a number above 0 and below 2^40, not {value!r}.")
        if name != "time" and value is not None and value % 1:
            raise InputError(f"{name} must be a whole number, not {value}.")
    if clock is not None and game.seats == 1:
        raise InputError(
            f"A clock needs two seats, and {game.label} has one. Limit the time a move."
        )
    return Limits(
        int(max_moves or game.max_moves),
        None if work is None else int(work),
        None if time is None else float(time),
        None if clock is None else _clock(clock),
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


def sprt_for(
    game: GameEntry,
    bounds: tuple[float, float] | None,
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
    if game.seats == 1 and model is not None:
        raise InputError(
            f"{game.label} has one seat, so the bounds are points. Leave out the Elo model."
        )
    if model not in (None, "logistic", "normalized"):
        raise InputError(f"The Elo model is logistic or normalized, not {model!r}.")
    if isinstance(bounds, str) or len(bounds) != 2:
        raise InputError(f"sprt is a pair of numbers, such as (0, 5000), not {bounds!r}.")
    sprt = Sprt(
        (float(bounds[0]), float(bounds[1])),
        "points" if game.seats == 1 else "logistic" if model == "logistic" else "normalized",
        ERROR_RATE if alpha is None else float(alpha),
        ERROR_RATE if beta is None else float(beta),
    )
    sprt.check()
    return sprt


def gates_for(
    texts: list[str], resolver: Resolver, game: GameEntry, limits: Limits, luck_model: Entry | None
) -> list[Gate]:
    gates = [parse_gate(text, resolver, game.all_metrics(luck_model)) for text in texts]
    ranges = {"moves": (0.0, float(limits.max_moves))} | (
        {"score": (0.0, 1.0)} if game.seats == 2 else {}
    )
    for gate in gates:
        if not gate.possible(ranges):
            known = "; ".join(
                f"{name} runs from {low:g} to {high:g}" for name, (low, high) in ranges.items()
            )
            raise InputError(
                f"The gate {gate.text} is impossible: no result could pass it ({known})."
            )
    return gates
