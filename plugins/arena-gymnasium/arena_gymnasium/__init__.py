"""Gymnasium environments as Arena games. Gymnasium and PyTorch load only when they are used."""

import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

import arena

_INSTALLED = metadata.version("gymnasium")


# It declares no revision: none could vouch for environments that others wrote.
def _gymnasium(
    id: str,
    args: dict[str, Any] | None = None,
    sources: list[Path] | None = None,
    reuse: bool = False,
    version: str = _INSTALLED,
    wrappers: list[str | dict[str, Any]] | None = None,
    clip: bool = False,
    extras: list[Literal["reward", "info", "action_mask"]] | None = None,
    metrics: list[str] | dict[str, str] | None = None,
) -> arena.Game:
    """A Gymnasium environment. The score is the return, and truncation counts as the cap.

    id: a registered id such as "CartPole-v1", or "module:Id" to import a module first.
    args: keyword arguments for gymnasium.make.
    sources: your own environment's Python files or packages, to import and fingerprint.
    reuse: play many episodes in one instance, for one that is slow to make and whose reset()
        leaves nothing behind.
    version: Gymnasium's, so that the fingerprint covers it. Leave it out.
    wrappers: the innermost first, each a name from gymnasium.wrappers or "module:Class", alone or
        with arguments: ["FlattenObservation", {"FrameStackObservation": {"stack_size": 4}}].
    clip: move an action that is outside its Box to the nearest bound, and do not refuse it.
    extras: what else a policy sees. It then gets a dict of "observation" and these.
    metrics: keys of `info` whose last values are stored; or a table, {"cost": "sum(cost)"}.
    """
    if version != _INSTALLED:
        raise arena.InputError(
            f"it needs Gymnasium {version}, but {_INSTALLED} is installed. "
            f"Run: arena install gymnasium=={version}"
        )
    from arena_gymnasium.game import Game, Options
    from arena_gymnasium.loading import Maker
    from arena_gymnasium.metrics import parse_metrics

    options = Options(clip=clip, extras=tuple(extras or ()), metrics=parse_metrics(metrics or []))
    return Game(Maker(id, args or {}, sources or [], wrappers or []), reuse, options)


@arena.revision(1, added={"frame_stack": None})
def _sb3(
    model: Path,
    normalize: Path | bool = True,
    deterministic: bool = True,
    sources: list[Path] | None = None,
    batch_size: Annotated[int, Meta(ge=1, le=1024)] = 32,
    device: str = "cpu",
    frame_stack: Annotated[int, Meta(ge=1, le=1024)] | None = None,
) -> object:
    """A model that Stable-Baselines3 or sb3-contrib saved, of any algorithm: sb3:model.zip.

    normalize: the file of its VecNormalize statistics; true to look beside the model; or false.
    deterministic: false to sample actions, from the game's seed, and not take the likeliest.
    sources: the Python files or packages of your own policy class or features extractor.
    batch_size: how many games it plays at once.
    device: where PyTorch runs it.
    frame_stack: the n_stack of its VecFrameStack. By default RL Zoo's record of it, or else none.
    """
    if not find_spec("stable_baselines3"):
        raise arena.InputError("it needs Stable-Baselines3. Run: arena install stable-baselines3")
    from arena_gymnasium.sb3.files import load
    from arena_gymnasium.sb3.policy import Policy

    return Policy(
        load(model, normalize, sources or [], device), deterministic, batch_size, frame_stack
    )


def _is_sb3_model(candidate: object) -> bool:
    module = sys.modules.get("stable_baselines3.common.base_class")
    return module is not None and isinstance(candidate, module.BaseAlgorithm)


def _save_sb3_model(model: Any, path: Path) -> None:
    from arena_gymnasium.sb3.files import save

    save(model, path)


vars(_sb3).update(wraps=_is_sb3_model, save=_save_sb3_model)


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"gymnasium": _gymnasium}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {"sb3": _sb3}
