"""Which of a spec's numbers tuning varies, within what limits, and the policies that they give."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace

from arena.design.sides import Side
from arena.errors import InputError, suggest
from arena.plugin.contracts import Policy
from arena.plugin.names import fold
from arena.specs.entries import Entry, changed_files
from arena.specs.labels import label_of
from arena.specs.resolve import Resolver
from arena.specs.syntax import Term, write
from arena.specs.tunables import Tunable, assign, tunables_of

Range = tuple[str, float | None, float | None, float]  # a name, its limits and its first spread
_RELATIVE_SPREAD = 0.3


def choose_tunables(resolver: Resolver, start: Entry, patterns: Sequence[str]) -> list[Tunable]:
    """Each pattern is `PATH` or `PATH=LOW:HIGH`, with `*` for any text. None means all floats."""
    spec, tunables = start.spec, _all_tunables(resolver, start)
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


def tunables_in(resolver: Resolver, start: Entry, ranges: Sequence[Range]) -> list[Tunable]:
    """Those that a run has registered."""
    known = {each.name: each for each in _all_tunables(resolver, start)}
    return [
        dataclasses.replace(
            known[name],
            low=-math.inf if low is None else low,
            high=math.inf if high is None else high,
            spread=spread,
        )
        for name, low, high, spread in ranges
    ]


def spec_with(
    resolver: Resolver, start: Entry, tunables: Sequence[Tunable], values: Sequence[float]
) -> str:
    term: Term = resolver.parse("policy", start.spec)
    for tunable, value in zip(tunables, values, strict=True):
        term = assign(resolver, term, Policy, tunable.path, tunable.setting(value))
    return write(term)


def variant_of(resolver: Resolver, start: Side, spec: str, played: Side | None = None) -> Side:
    """The start with other numbers. One that has `played` is known, even if its files are gone."""
    own = start.recipe
    if played and changed_files([start]):
        return replace(played, label=label_of(spec), name=None)
    try:
        recipe = dataclasses.replace(resolver, base=Path(own.cwd)).resolve("policy", spec)
    except InputError:  # Its spec may name a file by a path that a copy does not have.
        if played is None:
            raise
        return replace(played, label=label_of(spec), name=None)
    recipe = replace(recipe, files=own.files, sandbox=own.sandbox, log=own.log, quota=own.quota)
    if {it.sha256 for it in recipe.all_files()} != {it.sha256 for it in own.all_files()}:
        raise InputError(
            f"A file of {start.title} changed during tuning. Restore it, or start again."
        )
    entry = {"label": label_of(spec), "spec": spec, "fingerprint": recipe.fingerprint}
    return replace(start, **entry, recipe=recipe, name=None, variant_of=start.fingerprint)


def _all_tunables(resolver: Resolver, start: Entry) -> list[Tunable]:
    """A policy may know of numbers that its spec leaves out, and of their limits."""
    written = tunables_of(resolver, resolver.parse("policy", start.spec), Policy)
    declared = {} if resolver.frozen_name(start.spec) else start.traits.tunables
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
