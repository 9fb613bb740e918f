"""Shifts ratings so that one side has a given Elo, as on a published rating list."""

from __future__ import annotations

import math
from collections.abc import Sequence

from msgspec.structs import replace

from arena.design.refusals import Refusal, Refused
from arena.design.sides import is_commit_of, squeezed
from arena.errors import InputError, suggest
from arena.judging.rows import Standing, Standings
from arena.judging.scoring import Outcome


def parse_anchor(text: str) -> tuple[str, float]:
    name, _, number = str(text).rpartition("=")
    try:
        if name.strip() and math.isfinite(float(number)):
            return name.strip(), float(number)
    except ValueError:
        pass
    raise InputError(f"Malformed anchor {text!r}. Write a side and its rating: stockfish=3500.")


def with_anchor(tables: Sequence[Standings], anchor: str) -> list[Standings]:
    """Intervals keep their widths: each is still of a side's distance from the field's mean."""
    name, elo = parse_anchor(anchor)
    rated = [row for table in tables if table.by == Outcome.unit for row in table.policies]
    if not rated:
        raise Refused(Refusal.ANCHOR_IN_POINTS)
    if not any(_is_called(row, name) for row in rated):
        hint = suggest(name, (row.label for row in rated))
        raise InputError(f"The anchor {name!r} is no side here. {hint}")
    return [_shifted(table, name, elo) if table.by == Outcome.unit else table for table in tables]


def _is_called(row: Standing, name: str) -> bool:
    spellings = map(squeezed, (row.policy, row.label, row.spec))
    return squeezed(name) in spellings or is_commit_of(name, row.series, row.commit)


def _shifted(table: Standings, name: str, elo: float) -> Standings:
    anchor = next((row for row in table.policies if _is_called(row, name) and row.rank), None)
    if anchor is None or anchor.value is None:
        warning = f"{name} is not ranked here, so these ratings are centred on zero."
        return replace(table, warnings=[*table.warnings, warning])
    shift = elo - anchor.value

    def moved(row: Standing) -> Standing:
        figures = {key: getattr(row, key) for key in ("value", "lower", "upper")}
        return replace(row, **{key: it + shift for key, it in figures.items() if it is not None})

    policies, history = (list(map(moved, rows)) for rows in (table.policies, table.history))
    return replace(table, policies=policies, history=history, anchor=(anchor.label, elo))
