"""`python(target=...)`: a game, policy or evaluator straight from a file, with no packaging."""

from __future__ import annotations

import contextlib
import functools
import importlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from arena.errors import InputError, MissingMethod, suggest
from arena.hosts.scope import Scope
from arena.plugin.budget import Budget
from arena.plugin.contracts import revision
from arena.specs import sources
from arena.specs.recipe import Files
from arena.specs.syntax import one_or_many
from arena.specs.target import Pickle, Target

_BUDGET_NAMES = re.compile(r"_\w*|b|\w*(?:budget|limit)\w*", re.IGNORECASE)
_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+\.", re.MULTILINE)


@revision(1)
def python_game(target: Target, args: dict[str, Any] | None = None) -> object:
    """A class or object from a Python file: target="games/mine.py:Game".

    A class is built with `args`.
    """
    return _load(target, args or {})


@revision(1)
def pickled(file: Pickle) -> object:
    """A policy that was given to Arena as a Python object. Loading it runs its code."""
    loaded = pickle.loads(file.path.read_bytes())
    return AnyPolicy(loaded() if inspect.isclass(loaded) else loaded)


@revision(1)
def python_policy(target: Target, args: dict[str, Any] | None = None) -> object:
    """A class, object or function from a Python file: target="bots/mine.py:Bot".

    A class is built with `args`. A function takes the observation, and `budget` if it wants one.
    """
    return AnyPolicy(_load(target, args or {}))


@revision(1)
def python_evaluator(target: Target, args: dict[str, Any] | None = None) -> object:
    """A class, object or function from a Python file: target="bots/mine.py:Leaf".

    A class is built with `args`. A function takes the position.
    """
    loaded = _load(target, args or {})
    if hasattr(loaded, "value") or hasattr(loaded, "values") or not callable(loaded):
        return loaded
    return SimpleNamespace(value=loaded)


class AnyPolicy:
    """Gives any callable the shape of a policy."""

    def __init__(self, bot: Any) -> None:
        self._bot = bot
        if stated := _method_of(bot, "probabilities"):
            self.probabilities = stated
            if hasattr(bot, "act") or hasattr(bot, "act_batch"):
                text = (
                    "Arena draws its actions from its `probabilities`, and does not call its act."
                )
                self.warnings = [*one_or_many(getattr(bot, "warnings", None) or ()), text]
            return
        act = getattr(bot, "act", bot)
        if batched := _method_of(bot, "act_batch"):
            self.act_batch = batched if _takes_budget(batched) else lambda batch, _: batched(batch)
            if not hasattr(bot, "act"):
                return
        if not callable(act):
            raise MissingMethod(f"{type(bot).__name__} needs a method act(observation, budget).")
        self.act: Callable[[Any, Budget], Any] = act
        if "budget" in _keywords(act):
            self.act = lambda observation, budget: act(observation, budget=budget)
        elif len(_required(act)) < 2:
            self.act = lambda observation, budget: act(observation)
        elif not _BUDGET_NAMES.fullmatch(second := _required(act)[1]):
            self.warnings = [
                *one_or_many(getattr(bot, "warnings", None) or ()),
                f"its second parameter, `{second}`, is given an arena.Budget. Call it `budget` if"
                " that is meant, or else remove it: a policy gets only the observation.",
            ]
        if _is_async(act):
            self.act = functools.partial(_awaited, self.act)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._bot, name)

    def __dir__(self) -> list[str]:
        return dir(self._bot)


def _is_async(function: Any) -> bool:
    """Also if it is an object that is called, or if a decorator has wrapped it."""
    inner = getattr(function, "func", function)
    options = inner, inspect.unwrap(inner), type(inner).__call__
    return any(map(inspect.iscoroutinefunction, options))


async def _awaited(act: Callable[[Any, Budget], Any], observation: Any, budget: Budget) -> Any:
    answer = act(observation, budget)
    return await answer if inspect.isawaitable(answer) else answer


def _method_of(bot: Any, name: str) -> Callable[..., Any] | None:
    """A function of that name is its own."""
    named = getattr(getattr(bot, "func", bot), "__name__", "") == name
    found = bot if named else getattr(bot, name, None)
    return found if callable(found) else None


def _takes_budget(function: Callable[..., Any]) -> bool:
    return "budget" in _keywords(function) or len(_required(function)) > 1


def load_target(source: Files, scope: Scope, then: Callable[[Any], Any]) -> Any:
    with scope, _as_a_script(source.path):
        found: Any = _import(source, scope)
        for name in source.suffix[1:].split("."):
            if not hasattr(found, name):
                public = [each for each in dir(found) if not each.startswith("_")]
                raise InputError(f"{source.path} has no {name!r}. {suggest(name, public)}")
            found = getattr(found, name)
        return then(found)


def _load(target: Target, args: dict[str, Any]) -> Any:
    name = target.source.suffix[1:].rpartition(".")[2]
    return target._with_object(lambda found: _with_args(found, args, name))


def _with_args(found: Any, args: dict[str, Any], name: str) -> Any:
    if not (inspect.isclass(found) or inspect.isroutine(found)):
        if args:
            raise InputError(f"{name} is an object, and takes no args. Name its class.")
        return found
    _check_args(found, args, name)
    if inspect.isclass(found) or set(_required(found)) <= args.keys():
        return found(**args)
    return functools.partial(found, **args) if args else found


@contextlib.contextmanager
def _as_a_script(path: str) -> Iterator[None]:
    """A file that reads its command line as it loads sees what `python bot.py` would give it."""
    arguments, sys.argv = sys.argv, [path]
    try:
        yield
    except SystemExit as exit:
        raise InputError(
            f"{path} exited with status {exit.code} as it loaded. If it reads a command line, do"
            ' that under `if __name__ == "__main__":`, and pass settings with args={...}.'
        ) from None
    finally:
        sys.argv = arguments


def _import(source: Files, scope: Scope) -> ModuleType:
    path = Path(source.path)
    root = sources.root_of(path)
    if root == path.parent and _RELATIVE_IMPORT.search(path.read_bytes()):
        # A package with no __init__.py, which only a folder further out can name.
        root = next((each for each in map(Path, source.roots) if each in root.parents), root)
    if root != path.parent:
        parts = path.relative_to(root).with_suffix("").parts
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    taken = path.stem in sys.modules or path.stem in sys.stdlib_module_names
    spec = spec_from_file_location(f"{path.stem}_target" if taken else path.stem, path)
    if spec is None:
        raise InputError(f"{path} is not a Python file. Its name must end in .py.")
    module = sys.modules[spec.name] = module_from_spec(scope.adopt(spec))
    assert spec.loader
    spec.loader.exec_module(module)
    return module


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # built-in functions may have no signature
        return [inspect.Parameter("observation", inspect.Parameter.POSITIONAL_ONLY)]


def _keywords(function: Callable[..., Any]) -> list[str]:
    parameters = _parameters(function)
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _required(function: Callable[..., Any]) -> list[str]:
    parameters = _parameters(function)
    return [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]


def _check_args(function: Callable[..., Any], args: dict[str, Any], name: str) -> None:
    if any(each.kind == each.VAR_KEYWORD for each in _parameters(function)):
        return
    if key := min(args.keys() - _keywords(function), default=None):
        raise InputError(f"{name} has no parameter {key!r}. {suggest(key, _keywords(function))}")
