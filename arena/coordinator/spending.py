"""A run's spending limit."""

from __future__ import annotations

import math
from collections.abc import Mapping

from arena.design.model import Design
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import InputError, suggest
from arena.specs.syntax import one_or_many


def spend_limits(request: Request) -> dict[str, float]:
    given, limits = request.spend_limit, {}
    texts = [f"{it}={given[it]}" for it in given] if isinstance(given, Mapping) else given
    for text in one_or_many(texts):
        name, _, amount = (each.strip() for each in str(text).partition("="))
        try:
            limits[name] = float(amount)
        except ValueError:
            limits[name] = math.nan
        if not (name.isidentifier() and 0 < limits[name] < math.inf):
            raise InputError(
                f"Malformed spending limit {text!r}. Write a charge and a number above 0: cost=5."
            )
    return limits


def check_spend_limits(limits: Mapping[str, float], design: Design) -> None:
    """A limit on what is never charged would never stop anything."""
    policies = [side for part in design.parts for side in part.policies]
    for name in limits:
        for side in (each for each in policies if each.traits.waits):
            if name not in side.traits.charges:
                raise InputError(
                    f"{side.title} charges no {name}, so that limit would not hold it. Give it"
                    " prices or `charged_metrics`, or limit one of:"
                    f" {', '.join(side.traits.charges)}."
                )
        if name not in (known := {it for side in policies for it in side.traits.charges}):
            raise InputError(f"No policy here charges {name!r}. {suggest(name, known)}")


def limit_reached(limits: Mapping[str, float], run: Run) -> str | None:
    spent = run.store.spending.of(run.row.root) if limits else {}
    for name, most in limits.items():
        if spent.get(name, 0) >= most * (1 - 1e-9):
            return (
                f"The run has spent {name}={spent[name]:,.6g}, and its limit is {most:,.6g}."
                " Nothing is lost: to carry on, repeat the command with a higher --spend-limit."
            )
    return None
