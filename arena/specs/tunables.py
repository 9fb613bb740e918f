"""The numeric parameters of a spec, however deeply nested, and the spec with them changed."""

from __future__ import annotations

import math
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from arena.plugin.names import fold
from arena.plugin.registry import Kind
from arena.specs.parameters import REQUIRED, as_term, kind_of, limits_of, options, parameters_of
from arena.specs.resolve import Resolver
from arena.specs.syntax import Call, Term


@dataclass(frozen=True)
class Tunable:
    path: tuple[str, ...]
    value: float
    integer: bool
    low: float = -math.inf
    high: float = math.inf
    spread: float | None = None  # of the first draws, if the user gave a range

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def setting(self, value: float) -> int | float:
        """The nearest value that the parameter takes, to six figures."""
        if self.integer:
            return round(min(max(value, self.low), self.high))
        return min(max(float(f"{value:.6g}"), self.low), self.high)


def tunables_of(
    resolver: Resolver, term: Term, annotation: Any, path: tuple[str, ...] = ()
) -> Iterator[Tunable]:
    if isinstance(term, int | float) and not isinstance(term, bool):
        yield _tunable(path, term, annotation)
    for key, (child, child_annotation) in _children(resolver, term, annotation).items():
        yield from tunables_of(resolver, child, child_annotation, (*path, key))


def assign(
    resolver: Resolver, term: Term, annotation: Any, path: tuple[str, ...], value: float
) -> Term:
    if not path:
        return value
    term = {} if term is None else term  # A table gains the keys that a policy declared.
    child = _children(resolver, term, annotation).get(path[0], (None, Any))
    changed = assign(resolver, *child, path[1:], value)
    if isinstance(term, list):
        return [changed if str(index) == path[0] else item for index, item in enumerate(term)]
    if isinstance(term, dict):
        return term | {path[0]: changed}
    assert isinstance(term, Call)
    return Call(
        term.name, {fold(key): item for key, item in term.arguments.items()} | {path[0]: changed}
    )


def _children(resolver: Resolver, term: Term, annotation: Any) -> dict[str, tuple[Term, Any]]:
    """Each with its type. A component's defaults count; a frozen one has no parameters."""
    if isinstance(term, list | dict):
        inner = [typing.get_args(each)[-1] for each in options(annotation) if typing.get_args(each)]
        items = term.items() if isinstance(term, dict) else enumerate(term)
        return {str(key): (item, inner[0] if inner else Any) for key, item in items}
    kind: Kind | None = kind_of(annotation)
    if not (isinstance(term, Call) and kind) or resolver.frozen_name(term.name):
        return {}
    _, factory, call = resolver.expand(kind, term)
    return {
        fold(name): (call.arguments.get(fold(name), as_term(parameter.default)), parameter.type)
        for name, parameter in parameters_of(factory).items()
        if fold(name) in call.arguments or parameter.default is not REQUIRED
    }


def _tunable(path: tuple[str, ...], value: float, annotation: Any) -> Tunable:
    for option in options(annotation):
        base = typing.get_args(option)[0] if typing.get_origin(option) is Annotated else option
        if base in (int, float) and len({int, float} & set(options(annotation))) < 2:
            limits, step = limits_of(option), 1 if base is int else 1e-9
            low = limits.get("ge", limits.get("gt", -math.inf) + step)
            return Tunable(
                path, value, base is int, low, limits.get("le", limits.get("lt", math.inf) - step)
            )
    return Tunable(path, value, isinstance(value, int))
