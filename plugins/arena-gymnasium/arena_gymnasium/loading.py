"""Finds an environment, and refuses one whose code could change behind its fingerprint."""

import copy
import importlib
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import gymnasium

import arena
from arena_gymnasium.whole_games import Scorer, WholeGames, hides_the_score

Env = gymnasium.Env[Any, Any]


class Maker:
    """Makes instances of one environment, with its wrappers."""

    def __init__(
        self,
        id: str,
        args: dict[str, Any],
        sources: list[Path],
        wrappers: list[str | dict[str, Any]],
    ) -> None:
        module, name = import_sources(id, sources)
        if name not in gymnasium.registry:
            raise _unknown(name)
        self._spec, self.args, self._sources = gymnasium.registry[name], args, sources
        self.layers = [layer for each in wrappers for layer in _wrappers(each)]
        entry = self._spec.entry_point
        creator = entry.partition(":")[0] if isinstance(entry, str) else entry.__module__
        self._homes = [module, creator, *(wrapper.__module__ for wrapper, _ in self.layers)]
        self._checked: set[tuple[str, ...]] = set()

    def __call__(self) -> Env:
        env = gymnasium.make(self._spec, **copy.deepcopy(self.args))
        scorer = None
        for wrapper, arguments in self.layers:
            if scorer is None and hides_the_score(wrapper):
                env = scorer = Scorer(env)
            env = _wrapped(env, wrapper, arguments)
        own = (each for each in _modules_of(env) if each != Scorer.__module__)
        if (modules := (*self._homes, *own)) not in self._checked:
            check_sources(env, self._spec.id, list(modules), self._sources)
            self._checked.add(modules)
            self._drop_checkers()
        return WholeGames(env, scorer) if scorer else env

    def _drop_checkers(self) -> None:
        """Gymnasium's two checking layers slow every step, and one instance with them is enough.

        They stay under others' wrappers, which may count the layers to reach the environment.
        """
        ours = all(wrapper.__module__.startswith("gymnasium.") for wrapper, _ in self.layers)
        if ours and not self._spec.additional_wrappers:
            self._spec = replace(self._spec, disable_env_checker=True, order_enforce=False)

    @property
    def only_gymnasium(self) -> bool:
        """Whether all that it has made runs no code but Gymnasium's own."""
        packages = {name.partition(".")[0] for modules in self._checked for name in modules}
        return not self._sources and packages <= {"", "gymnasium", *sys.stdlib_module_names}


def _wrappers(given: str | dict[str, Any]) -> Iterator[tuple[Callable[..., Env], dict[str, Any]]]:
    for name, arguments in ({given: {}} if isinstance(given, str) else given).items():
        if not isinstance(arguments, dict):
            raise arena.InputError(
                f"the arguments of the wrapper {name} must be a table, as in"
                ' {"FrameStackObservation": {"stack_size": 4}}.'
            )
        yield _wrapper_named(name), arguments


def _wrapper_named(text: str) -> Callable[..., Env]:
    home, _, name = text.rpartition(":" if ":" in text else ".")
    home = home or "gymnasium.wrappers"
    _import_registrar(home)
    module = sys.modules[home]
    wrapper: Callable[..., Env] | None = getattr(module, name, None)
    if not callable(wrapper):
        nearest = get_close_matches(name, dir(module), n=1)
        hint = f"Did you mean {nearest[0]!r}?" if nearest else 'Write another\'s as "module:Class".'
        raise arena.InputError(f"{home} has no wrapper {name!r}. {hint}")
    return wrapper


def _wrapped(env: Env, wrapper: Callable[..., Env], arguments: dict[str, Any]) -> Env:
    try:
        return wrapper(env, **copy.deepcopy(arguments))
    except (TypeError, ValueError, AssertionError) as error:
        env.close()
        raise arena.InputError(
            f"the wrapper {wrapper.__name__} refuses this environment or its arguments: {error!r}."
            ' Give arguments as {"Name": {"argument": 1}}.'
        ) from None


def import_sources(id: str, sources: list[Path]) -> tuple[str, str]:
    """Imports whatever may register `module:name`, and returns those two."""
    for source in sources:
        import_source(source)
    module, _, name = id.rpartition(":")
    if module:
        _import_registrar(module)
    return module, name


def check_sources(env: Any, name: str, modules: list[str], sources: list[Path]) -> None:
    """Closes and refuses an environment if `sources` leaves out local code among its modules."""
    if missing := _unnamed_code(modules, sources):
        env.close()
        paths = [os.path.relpath(each) for each in (*sources, *missing)]
        raise arena.InputError(
            f"{name} runs code of your own, and an edit to it must change the fingerprint. "
            f"Give sources={json.dumps(paths, ensure_ascii=False)}."
        )


def _unknown(name: str) -> arena.InputError:
    known = {each.lower(): each for each in gymnasium.registry}
    nearest = get_close_matches(name.lower(), known, n=1)
    guess = f" Did you mean {known[nearest[0]]!r}?" if nearest else ""
    return arena.InputError(
        f"No environment {name!r} is registered.{guess}\n"
        'For one from another package write id="module:Id"; for your own, sources=["my_env.py"].'
    )


def _import_registrar(module: str) -> None:
    if not all(part.isidentifier() for part in module.split(".")):
        raise arena.InputError(f"{module!r} is not a module's name. Give a file in sources=[...].")
    try:
        importlib.import_module(module)
    except ModuleNotFoundError as error:
        top = module.partition(".")[0]
        if error.name != top:
            raise
        here = next((each for each in (f"{top}.py", top) if Path(each).exists()), None)
        fix = f'For the one here, give sources=["{here}"].' if here else "Install its package."
        raise arena.InputError(f"No module {top!r} is installed. {fix}") from None


def import_source(source: Path) -> None:
    """Import a file or package anew: a notebook may hold it as it was before an edit."""
    if not (source.is_dir() or source.suffix == ".py"):
        raise arena.InputError(f"{source.name} is not Python source. Give data in files=[...].")
    path = source.parent if source.name == "__init__.py" else source.with_suffix("")
    root = path.parent
    while (root / "__init__.py").is_file():
        root = root.parent
    name = ".".join(path.relative_to(root).parts)
    top = name.partition(".")[0]
    held = _file_of(top)
    taken = held is not None and _installed(held) and not held.is_relative_to(root.resolve())
    if taken or top in sys.stdlib_module_names:
        raise arena.InputError(f"{source.name} would hide the installed module {top}. Rename it.")
    for each in [each for each in sys.modules if f"{each}.".startswith(f"{name}.")]:
        del sys.modules[each]
    # It stays on the path, for imports that the environment makes later.
    sys.path[:] = [str(root), *(each for each in sys.path if each != str(root))]
    importlib.invalidate_caches()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Overriding environment")
        importlib.import_module(name)


def _modules_of(env: Env) -> Iterator[str]:
    """Where the environment, its wrappers and their base classes are defined."""
    yield from (each.__module__ for each in type(env).__mro__)
    if isinstance(env, gymnasium.Wrapper):
        yield from _modules_of(env.env)


def _unnamed_code(modules: list[str], sources: list[Path]) -> list[Path]:
    """The files or packages of those modules that are neither installed nor among `sources`."""
    missing: dict[Path, None] = {}
    named = [source.resolve() for source in sources]
    for module in dict.fromkeys(modules):
        file = _file_of(module) if is_local(module) else None
        if file and not any(map(file.is_relative_to, named)):
            depth = module.count(".") + (file.stem == "__init__")
            missing[file.parents[depth - 1] if depth else file] = None
    return list(missing)


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file).resolve() if file else None


def _installed(file: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


def is_local(module: str) -> bool:
    """Whether a loaded module is neither Python's own nor an installed package's."""
    top = module.partition(".")[0]
    file = None if top == "gymnasium" or top in sys.stdlib_module_names else _file_of(module)
    return file is not None and not _installed(file)
