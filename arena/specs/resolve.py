"""Turns a spec into a recipe: names looked up, parameters checked, files hashed."""

from __future__ import annotations

import collections.abc
import dataclasses
import math
import sys
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.plugin.contracts import DefaultSpec, revision_of
from arena.plugin.credentials import refuse_credentials
from arena.plugin.names import fold
from arena.plugin.program import Command
from arena.plugin.registry import Component, Factory, Kind, Registry
from arena.specs import sources
from arena.specs.parameters import (
    REQUIRED,
    Parameter,
    as_term,
    describe,
    kind_of,
    options,
    parameters_of,
)
from arena.specs.recipe import PICKLE, Files, Items, Recipe, Table, Value
from arena.specs.shorthand import name_and_text, python_file
from arena.specs.sources import absolute, is_file
from arena.specs.syntax import MAX_DEPTH, Call, Term, parse_spec, write
from arena.specs.target import Pickle, Target, target_files

_SEQUENCES = (list, tuple, collections.abc.Sequence)
_MAPPINGS = (dict, collections.abc.Mapping)


class _Mismatch(Exception):
    """A value is not of the parameter's type. The text, if any, is a hint."""


@dataclass(frozen=True)
class Resolver:
    """`base` is where relative paths start. `frozen` gives each frozen name's recipe on demand."""

    registry: Registry
    base: Path
    frozen: Mapping[str, Callable[[], Recipe]] = field(default_factory=dict)
    listed: frozenset[str] = frozenset()  # the paths in `files=` of the spec being resolved
    looks_for: Kind = "policy"  # in a Python file whose spec names nothing in it

    def resolve(self, kind: Kind, text: str) -> Recipe:
        return self.call(kind, self.parse(kind, text))

    def parse(self, kind: Kind, text: str) -> Call:
        """A spec in any spelling. A frozen name may be any text, so that is looked up first."""
        if not isinstance(text, str):
            raise InputError(f"A {kind} is given as a spec, which is text, and not as {text!r}.")
        refuse_credentials(text, f"The spec of this {kind}")
        if self.is_name(kind, text):
            return Call(text.strip())
        if short := name_and_text(text):
            return self._with_first_parameter(kind, *short)
        if python_file(text) and kind in ("game", "policy", "evaluator"):
            return Call("python", {"target": text.strip()})
        try:
            return parse_spec(text)
        except InputError:
            if not is_file(absolute(text.strip(), self.base)):
                raise
            raise InputError(
                f"{text.strip()} is a file, so say what loads it: program:FILE runs it, and"
                " `arena list` has the others, such as uci:FILE and sb3:FILE."
            ) from None

    def is_name(self, kind: Kind, text: str) -> bool:
        return bool(self.frozen_name(text) or self.registry.claims(kind, text.strip()))

    def _with_first_parameter(self, kind: Kind, name: str, text: str) -> Call:
        _, factory, _ = self.expand(kind, Call(name))
        first = next(iter(parameters_of(factory).values()), None)
        if first is None:
            raise InputError(f"{name} has no parameters, so nothing can follow it. Write {name}.")
        takes_text = any(
            each in (str, Path, Command, Target, Pickle) for each in options(first.type)
        )
        if takes_text or kind_of(first.type):
            return Call(name, {first.name: text})
        try:
            return parse_spec(f"{name}({first.name}={text})")
        except InputError:
            return Call(name, {first.name: text})

    def frozen_name(self, text: str) -> str | None:
        return next((name for name in self.frozen if fold(name) == fold(text.strip())), None)

    def call(self, kind: Kind, call: Call) -> Recipe:
        if (name := self.frozen_name(call.name)) and (recipe := self.frozen[name]()).kind == kind:
            if call.arguments:
                raise InputError(f"{name} is frozen, and takes no parameters. Freeze another spec.")
            return recipe
        return self._recipe(*self.expand(kind, call))

    def expand(self, kind: Kind, call: Call) -> tuple[Component, Factory, Call]:
        """Follow names that are short for other specs."""
        for _ in range(MAX_DEPTH):
            component = self.registry.find(kind, call.name, self.frozen)
            given = {fold(key): term for key, term in call.arguments.items()}
            if not isinstance(component.factory, str):
                return component, component.factory, Call(component.name, given)
            meaning = parse_spec(component.factory)
            call = Call(
                meaning.name, {fold(key): term for key, term in meaning.arguments.items()} | given
            )
        raise InputError(f"The {kind} {call.name!r} is short for itself. Fix its plugin.")

    def _recipe(self, component: Component, factory: Factory, call: Call) -> Recipe:
        declared = {fold(name): each for name, each in parameters_of(factory).items()}
        given = call.arguments
        if key := min(given.keys() - declared.keys() - {"files"}, default=None):
            raise InputError(f"{component.name} has no parameter {key!r}. {suggest(key, declared)}")
        extra = [] if "files" in declared else given.get("files", [])
        files = self._files(extra if isinstance(extra, list) else [extra])
        listed = self.listed | {each.path for each in files}
        looks_for = component.kind if component.name == "python" else "policy"
        inner = dataclasses.replace(self, listed=listed, looks_for=looks_for)
        added = revision_of(factory)[1]
        values: dict[str, Value] = {}
        for key, parameter in declared.items():
            if key in given:
                value = inner._argument(component, parameter, given[key])
            elif parameter.default is REQUIRED:
                raise InputError(f"{component.name} needs the parameter {parameter}.")
            elif _is_opaque(parameter.default):
                continue  # Only the code can vouch for it.
            else:
                value = self._default(component, parameter, parameter.default)
            neutral = added.get(parameter.name, REQUIRED)
            if neutral is REQUIRED or value != self._default(component, parameter, neutral):
                values[parameter.name] = value
        return Recipe(
            kind=component.kind,
            name=component.name,
            entry=component.plugin.entry,
            parameters=values,
            code=code_of(component, factory),
            files=files,
            cwd=str(self.base),
        )

    def _files(self, terms: list[Term]) -> list[Files]:
        if not all(isinstance(term, str) and term for term in terms):
            raise InputError('files takes a list of paths in quotes: files=["weights.npy"].')
        return [sources.named_files(sources.absolute(str(term), self.base)) for term in terms]

    def _default(self, component: Component, parameter: Parameter, default: object) -> Value:
        return None if default is None else self._argument(component, parameter, as_term(default))

    def _argument(self, component: Component, parameter: Parameter, term: Term) -> Value:
        try:
            return self._value(parameter.type, term, free=False)
        except _Mismatch as mismatch:
            raise InputError(
                f"{component.name}: {parameter.name} must be {describe(parameter.type)}, "
                f"not {write(term)[:80]}. {mismatch}".strip()
            ) from None

    def _value(self, annotation: Any, term: Term, free: bool) -> Value:
        """`free` text, such as an engine's options, is fingerprinted if it names a file."""
        choices = options(annotation)
        if term is None and (type(None) in choices or Any in choices):
            return None
        if (kind := kind_of(annotation)) and isinstance(term, Call | str):
            return self.call(kind, term) if isinstance(term, Call) else self.resolve(kind, term)
        if isinstance(term, Call):
            if term.arguments:
                raise _Mismatch
            term = term.name  # a bare word serves as text
        if isinstance(term, list):
            inner = _element_type(choices, _SEQUENCES)
            return Items([self._value(inner, item, free) for item in term])
        if isinstance(term, dict):
            inner = _element_type(choices, _MAPPINGS)
            return Table({key: self._value(inner, item, True) for key, item in term.items()})
        if isinstance(term, str):
            if Path in choices:
                return replace(sources.named_files(sources.absolute(term, self.base)), typed=True)
            if Command in choices:
                return sources.command(term, self.base, self.listed)
            if Pickle in choices:
                return replace(
                    sources.named_files(sources.absolute(term, self.base)), suffix=PICKLE
                )
            if Target in choices:
                return target_files(term, self.base, self.looks_for)
        value = _scalar(choices, term)
        if isinstance(value, str) and (free or Any in choices or str in choices):
            return sources.mentioned(value, self.base, self.listed)
        return value


def code_of(component: Component, factory: Factory) -> int | Files:
    """The declared revision, or else the source of the supplying package."""
    revision = revision_of(factory)[0]
    if revision is not None:
        if type(revision) is not int:
            raise InputError(f"The revision of {component.name} must be an integer.")
        return revision
    home = getattr(getattr(factory, "func", factory), "__module__", None) or "arena"
    foreign = home.split(".")[0] in {"arena", *sys.stdlib_module_names}
    return sources.package_files([component.plugin.entry, *([] if foreign else [home])])


def _is_opaque(default: object) -> bool:
    """Whether a default is something that no spec could have written."""
    if isinstance(default, list | tuple | dict):
        return any(map(_is_opaque, default.values() if isinstance(default, dict) else default))
    if isinstance(default, float):
        return not math.isfinite(default)
    plain = type(default) in (bool, int, str, DefaultSpec, type(None))
    return not (plain or isinstance(default, Path))


def _element_type(choices: tuple[Any, ...], origins: tuple[type, ...]) -> Any:
    for choice in choices:
        if typing.get_origin(choice) is typing.Annotated:
            choice = typing.get_args(choice)[0]
        if choice is Any or choice in origins:
            return Any
        if typing.get_origin(choice) in origins:
            arguments = [each for each in typing.get_args(choice) if each is not ...]
            uniform = origins is _MAPPINGS or len(set(arguments)) == 1
            return arguments[-1] if uniform else Any
    raise _Mismatch


def _scalar(choices: tuple[Any, ...], term: bool | int | float | str | None) -> Value:
    spellings = [term, int(term)] if isinstance(term, float) and term.is_integer() else [term]
    for spelling in spellings:
        for choice in choices:
            try:
                value: Value = msgspec.convert(spelling, choice)
            except (msgspec.ValidationError, TypeError):
                continue
            if isinstance(value, float):
                return value + 0.0  # -0.0 is 0.0
            return value if isinstance(value, bool | int | str) else spelling
    literals = [c for c in choices if typing.get_origin(c) is typing.Literal]
    words = [str(word) for choice in literals for word in typing.get_args(choice)]
    raise _Mismatch(suggest(str(term), words) if words else "")
