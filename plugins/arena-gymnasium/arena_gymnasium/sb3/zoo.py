"""What RL Zoo recorded of a training run, in the folder beside the run's models."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

import arena

Wrapper = tuple[str, dict[str, Any]]  # its dotted name, and its arguments


@dataclass(frozen=True, kw_only=True)
class ZooRun:
    statistics: Path | None  # where they should be, if it normalised
    frame_stack: int
    wrappers: list[Wrapper]
    args: dict[str, Any]  # of the environment

    def check_game(self, game: Any) -> None:
        """Wrappers and arguments can change the rules, so they are the game's, for every side."""
        has_args = all(_plain(game.args.get(key)) == _plain(it) for key, it in self.args.items())
        trained = [(_named(name), _plain(arguments)) for name, arguments in self.wrappers]
        if has_args and trained == [(kind, _plain(own)) for kind, own in game.wrappers]:
            return
        wrappers = [{name: own} if own else name for name, own in self.wrappers]
        raise ValueError(
            f"RL Zoo trained it with other wrappers or arguments than the game has. Give the game"
            f" wrappers={_as_spec(wrappers)}, args={_as_spec(self.args)}."
        )


def zoo_run_of(model: Path) -> ZooRun | None:
    """The final model, the best one and the checkpoints all lie beside `ENV/config.yml`."""
    found = [it for it in sorted(model.parent.glob("*/config.yml")) if _is_of_zoo(it.parent)]
    own = [each for each in found if each.parent.name == model.stem] or found
    if len(own) > 1:
        raise arena.InputError(
            f"{model.name} lies beside several runs of RL Zoo: {own[0].parent.name} and"
            f" {own[1].parent.name}. Keep each run in a folder of its own, as RL Zoo does."
        )
    if not own:
        return None
    folder = own[0].parent
    config, flags = _read(folder / "config.yml"), _read(folder / "args.yml")
    if not config:
        raise arena.InputError(
            f"{folder / 'config.yml'} is empty, so how {model.name} was trained is unknown."
            " Restore it."
        )
    frames = config.get("frame_stack") or 1
    for name, args in _wrappers(config.get("vec_env_wrapper") or []):
        if not (name.endswith(".VecFrameStack") and set(args) == {"n_stack"} and frames == 1):
            raise arena.InputError(
                f"RL Zoo trained {model.name} under {name}, which Arena cannot apply. Move it out"
                " of its run's folder with its statistics, and give the game equal wrappers=[...]."
            )
        frames = args["n_stack"]
    return ZooRun(
        statistics=folder / "vecnormalize.pkl" if config.get("normalize") else None,
        frame_stack=frames,
        wrappers=_wrappers(config.get("env_wrapper") or []),
        args=flags.get("env_kwargs") or config.get("env_kwargs") or {},
    )


def _is_of_zoo(folder: Path) -> bool:
    marks = (
        folder / "args.yml",
        folder / "vecnormalize.pkl",
        folder.with_name(f"{folder.name}.zip"),
    )
    return any(each.is_file() for each in marks)


def _read(file: Path) -> dict[str, Any]:
    """RL Zoo writes Python objects into its YAML. A model holds pickles in any case."""
    try:
        return (
            dict(yaml.load(arena.read_text(file), yaml.UnsafeLoader) or {}) if file.exists() else {}
        )
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise arena.InputError(
            f"RL Zoo's {file.name} cannot be read: {error}\nInstall what it names, or restore it."
        ) from None


def _wrappers(given: Any) -> list[Wrapper]:
    listed = given if isinstance(given, list) else [given]
    pairs = (pair for it in listed for pair in (it if isinstance(it, dict) else {it: {}}).items())
    return [
        (name if isinstance(name, str) else f"{name.__module__}.{name.__name__}", own or {})
        for name, own in pairs
    ]


def _named(name: str) -> object:
    module, _, attribute = name.rpartition(".")
    try:
        return getattr(import_module(module), attribute)
    except (ImportError, AttributeError):
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _as_spec(value: Any) -> str:
    return json.dumps(value, default=repr)
