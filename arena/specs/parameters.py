"""Reads a factory's signature as its parameters."""

from __future__ import annotations

import inspect
import sys
import types
import typing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from arena.plugin.contracts import DefaultSpec, Evaluator, Game, Objective, Policy
from arena.plugin.program import Command
from arena.plugin.registry import Factory, Kind
from arena.specs.syntax import Call, Term, parse_spec, write
from arena.specs.target import Pickle, Target

REQUIRED = inspect.Parameter.empty
_KINDS: dict[object, Kind] = {
    Game: "game",
    Policy: "policy",
    Objective: "objective",
    **dict.fromkeys(typing.get_args(Evaluator), "evaluator"),
}
_WORDS: dict[object, str] = {
    int: "integer",
    float: "number",
    bool: "boolean",
    str: "text",
    Path: "file",
    Pickle: "file",
    Command: "command",
    Target: "file.py:name",
    types.NoneType: "none",
    Any: "any",
    dict: "table",
    list: "list",
}
_LIMITS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Any
    default: Any

    def __str__(self) -> str:
        if self.default is REQUIRED:
            return f"{self.name}: {describe(self.type)}"
        default = self.default.name if isinstance(self.default, Path) else self.default
        return f"{self.name}: {describe(self.type)} = {write(as_term(default))}"


def parameters_of(factory: Factory) -> dict[str, Parameter]:
    try:
        signature = inspect.signature(factory)
    except ValueError:
        return {}
    owner = factory.__init__ if inspect.isclass(factory) else getattr(factory, "func", factory)
    module = sys.modules.get(getattr(owner, "__module__", ""))
    names = getattr(inspect.unwrap(owner), "__globals__", vars(module) if module else {})
    return {
        name: Parameter(name, _type_of(each, names), each.default)
        for name, each in signature.parameters.items()
        if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }


def _type_of(parameter: inspect.Parameter, names: dict[str, Any]) -> Any:
    if parameter.annotation is not parameter.empty:
        holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
        try:
            return typing.get_type_hints(holder, names, include_extras=True)["it"]
        except NameError:  # imported for type checkers only
            pass
    default = parameter.default
    if isinstance(default, Path):
        return Path
    return type(default) if type(default) in (bool, float, str) else Any


def options(annotation: Any) -> tuple[Any, ...]:
    """The members of a union, or the type alone."""
    union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if union else (annotation,)


def kind_of(annotation: Any) -> Kind | None:
    """The kind of nested spec that a type asks for."""
    return next((kind for type_, kind in _KINDS.items() if type_ in options(annotation)), None)


def limits_of(annotation: Any) -> dict[str, float]:
    """The `gt`, `ge`, `lt` and `le` of an annotated number."""
    notes = typing.get_args(annotation)[1:] if typing.get_origin(annotation) is Annotated else ()
    return {
        key: limit
        for note in notes
        for key in _LIMITS
        if (limit := getattr(note, key, None)) is not None
    }


def describe(annotation: Any) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if len(options(annotation)) > 1:
        return " or ".join(dict.fromkeys(map(describe, arguments)))
    if origin is Annotated:
        limits = [f"{_LIMITS[key]} {limit:g}" for key, limit in limits_of(annotation).items()]
        return f"{describe(arguments[0])} {' and '.join(limits)}".strip()
    if origin is Literal:
        return " or ".join(map(write, arguments))
    if origin:
        return (
            "table"
            if len(arguments) == 2 and arguments[0] is str
            else f"list of {describe(arguments[0])}"
        )
    return kind_of(annotation) or _WORDS.get(annotation) or getattr(annotation, "__name__", "any")


def as_term(default: object) -> Term:
    """A Python default, as a user would have written it."""
    if isinstance(default, DefaultSpec):
        return parse_spec(default)
    if isinstance(default, list | tuple):
        return [as_term(item) for item in default]
    if isinstance(default, dict):
        return {str(key): as_term(item) for key, item in default.items()}
    if isinstance(default, Path):
        return str(default)
    if default is None or isinstance(default, bool | int | float | str):
        return default
    return Call(type(default).__name__)
