"""Which of a spec's numbers tuning varies, and within what limits."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from arena.errors import InputError, suggest
from arena.plugin.contracts import Policy
from arena.plugin.names import fold
from arena.specs.entries import Entry
from arena.specs.resolve import Resolver
from arena.specs.tunables import Tunable, tunables_of

_RELATIVE_SPREAD = 0.3


def choose_tunables(resolver: Resolver, start: Entry, patterns: Sequence[str]) -> list[Tunable]:
    """Each pattern is `PATH` or `PATH=LOW:HIGH`, with `*` for any text. None means all floats."""
    spec = start.spec
    written = tunables_of(resolver, resolver.parse("policy", spec), Policy)
    tunables = _with_declared(
        list(written), {} if resolver.frozen_name(spec) else start.traits.tunables
    )
    names = [each.name for each in tunables]
    if not tunables:
        raise InputError(
            f"{spec} has no numeric parameters. Give a spec that has, and not a frozen name."
        )
    chosen = {} if patterns else {each.name: each for each in tunables if not each.integer}
    for pattern in patterns:
        path, equals, limits = pattern.partition("=")
        found = [each for each in tunables if fnmatchcase(fold(each.name), fold(path.strip()))]
        if not found:
            raise InputError(f"No numeric parameter {path!r}. {suggest(path, names)}")
        chosen |= {each.name: _within(each, limits) if equals else each for each in found}
    if not chosen:
        raise InputError(f"Say what to vary, with --vary: {', '.join(names)}.")
    return list(chosen.values())


def _with_declared(
    written: list[Tunable], declared: Mapping[str, tuple[float, float, float]]
) -> list[Tunable]:
    """A policy may know of numbers that its spec leaves out, and of their limits."""
    tunables = {fold(each.name): each for each in written}
    for name, (value, low, high) in declared.items():
        own = tunables.get(
            fold(name), Tunable(tuple(name.split(".", 1)), value, isinstance(value, int))
        )
        if low < high:
            tunables[fold(name)] = dataclasses.replace(
                own, low=low, high=high, spread=(high - low) / 4
            )
    return list(tunables.values())


def first_spread(tunable: Tunable) -> float:
    relative = _RELATIVE_SPREAD * abs(tunable.value)
    return tunable.spread or max(relative, float(tunable.integer)) or 1.0


def _within(tunable: Tunable, limits: str) -> Tunable:
    try:
        low, high = map(float, limits.split(":"))
        low, high = max(low, tunable.low), min(high, tunable.high)
        if low < high and math.isfinite(high - low):
            return dataclasses.replace(tunable, low=low, high=high, spread=(high - low) / 4)
    except ValueError:
        pass
    raise InputError(
        f"Write {tunable.name}=LOW:HIGH, with LOW below HIGH and within"
        f" {tunable.low:g}:{tunable.high:g}."
    )
