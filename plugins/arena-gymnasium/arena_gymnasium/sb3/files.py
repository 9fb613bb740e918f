"""Reads a saved model, and writes one that is in memory.

A model's file names the class of its policy, which is all that play needs of the algorithm. So
optimisers, buffers and schedules are never loaded.
"""

import contextlib
import copy
import inspect
import io
import json
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.save_util import data_to_json, json_to_data
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.common.vec_env.patch_gym import _convert_space

import arena
from arena_gymnasium.loading import import_source, is_local
from arena_gymnasium.sb3.zoo import ZooRun, zoo_run_of

_NEEDED = ("policy_class", "observation_space", "action_space", "policy_kwargs")
_SPACES = ("observation_space", "action_space")
_OPTIONAL = ("use_sde", "exploration_rate")
_LIBRARIES = ("stable_baselines3.", "sb3_contrib.")
_PACKAGES = {"sb3_contrib": "sb3-contrib", "gym": "gym shimmy", "rl_zoo3": "rl_zoo3"}
_DATA, _WEIGHTS = "data", "policy.pth"
_STATISTICS = "vecnormalize.pkl"
_CHECKPOINT = re.compile(r"_(\d+_steps)$")


@dataclass(frozen=True, kw_only=True)
class Model:
    network: Any  # what Stable-Baselines3 calls the policy
    normalizer: Any  # a VecNormalize, or None
    exploration_rate: float  # of a Q-learner
    zoo_run: ZooRun | None


def load(path: Path, normalize: Path | bool, sources: list[Path], device: str) -> Model:
    for source in sources:
        import_source(source)
    try:
        with zipfile.ZipFile(path) as archive:
            saved, weights = json.loads(archive.read(_DATA)), archive.read(_WEIGHTS)
            statistics = archive.read(_STATISTICS) if _STATISTICS in archive.namelist() else None
    except (zipfile.BadZipFile, KeyError, ValueError, IsADirectoryError):
        raise arena.InputError(
            f"{path.name} is not a whole Stable-Baselines3 model. Give the .zip file that"
            " model.save() wrote."
        ) from None
    _refuse_link_from_its_run(path)
    data, zoo_run = _unpickled(path, saved), zoo_run_of(path)
    network = _network(data)
    network.load_state_dict(torch.load(io.BytesIO(weights), "cpu", weights_only=True))
    return Model(
        network=_moved(network, device),
        normalizer=_normalizer(path, normalize, statistics, saved, zoo_run),
        zoo_run=zoo_run,
        exploration_rate=data.get("exploration_rate", 0.0),
    )


def _refuse_link_from_its_run(path: Path) -> None:
    """A copy of the link, as freezing and clusters make, could never find those files again."""
    if (target := path.resolve()).parent == path.parent.resolve():
        return
    if zoo_run_of(target) or (_statistics_beside(target) and not _statistics_beside(path)):
        raise arena.InputError(
            f"{path.name} is a link to {target}, whose statistics or settings lie beside it there."
            " Name that file itself, or link its whole folder."
        )


def _unpickled(path: Path, saved: dict[str, Any]) -> dict[str, Any]:
    try:
        data: dict[str, Any] = json_to_data(json.dumps(_for_play(saved)))
    except ModuleNotFoundError as error:
        module = str(error.name).partition(".")[0]
        fix = f'Install its package; or, for code of your own, give sources=["{module}.py"].'
        if module in _PACKAGES:
            fix = f"Run: arena install {_PACKAGES[module]}"
        raise arena.InputError(f"{path.name} needs the module {error.name}. {fix}") from None
    if missing := [key for key in _NEEDED if key not in data]:
        raise arena.InputError(
            f"the {missing[0]} of {path.name} cannot be read. Install the versions that it was"
            " saved with, which system_info.txt inside it lists."
        )
    try:  # Before version 2 these were Gym's.
        return data | {key: _convert_space(data[key]) for key in _SPACES}
    except (ImportError, ValueError) as error:
        raise arena.InputError(f"{path.name} has the spaces of Gym. {error}") from None


def _for_play(data: dict[str, Any]) -> dict[str, Any]:
    return {key: data[key] for key in (*_NEEDED, *_OPTIONAL) if key in data}


def _network(data: dict[str, Any]) -> Any:
    """Built as its algorithm would build it."""
    kind, arguments = data["policy_class"], dict(data["policy_kwargs"])
    arguments.pop("device", None)
    parameters = inspect.signature(kind).parameters
    if issubclass(kind, ActorCriticPolicy):
        arguments["use_sde"] = data.get("use_sde", False)
    if kind.__module__.startswith(_LIBRARIES):
        # To make PyTorch's first optimiser takes seconds, and the weights are about to be replaced.
        short_cuts = {"optimizer_class": lambda *_, **__: None, "ortho_init": False}
        arguments |= {name: value for name, value in short_cuts.items() if name in parameters}
    learns_by_gradient = not any(each.__name__ == "ARSPolicy" for each in kind.__mro__)
    schedule = [lambda _: 0.0] if learns_by_gradient else []
    return kind(data["observation_space"], data["action_space"], *schedule, **arguments)


def _moved(network: Any, device: str) -> Any:
    try:
        return network.to(device)
    except (RuntimeError, AssertionError) as error:
        raise arena.InputError(
            f"PyTorch cannot use the device {device!r}: {error}. Leave it out to use the CPU."
        ) from None


def _normalizer(
    model: Path,
    normalize: Path | bool,
    inside: bytes | None,
    saved: dict[str, Any],
    zoo_run: ZooRun | None,
) -> Any:
    if normalize is False:
        return None
    if normalize is True and inside:
        return pickle.loads(inside)
    if file := normalize if isinstance(normalize, Path) else _statistics_beside(model):
        return _read_normalizer(file)
    if (of_zoo := zoo_run.statistics if zoo_run else None) and of_zoo.is_file():
        return _read_normalizer(of_zoo)
    # An on-policy model keeps this only under VecNormalize. An off-policy one always does.
    if of_zoo or ("gae_lambda" in saved and saved.get("_last_original_obs") is not None):
        raise arena.InputError(
            f"{model.name} was trained with VecNormalize, and would play badly without its"
            f" statistics. Save them beside it as {model.stem}_{_STATISTICS}, or name their file"
            ' with normalize="...". If only rewards were normalised, give normalize=false.'
        )
    return None


def _statistics_beside(model: Path) -> Path | None:
    """A name that does not say whose they are counts only if the folder has no other model."""
    names = [f"{model.stem}_{_STATISTICS}", f"{model.stem}/{_STATISTICS}"]
    if _CHECKPOINT.search(model.stem):
        names.append(_CHECKPOINT.sub(r"_vecnormalize_\1.pkl", model.stem))
    if list(model.parent.glob("*.zip")) == [model]:
        names += [_STATISTICS, "vec_normalize.pkl"]
    return next((file for name in names if (file := model.parent / name).is_file()), None)


def _read_normalizer(file: Path) -> Any:
    try:
        found = pickle.loads(file.read_bytes())
    except Exception as error:  # Unpickling can raise anything.
        found = error
    if not isinstance(found, VecNormalize):
        raise arena.InputError(
            f"{file.name} holds no VecNormalize statistics, but gives {found!r:.100}. Name the"
            " file that VecNormalize.save() wrote."
        )
    return found


def save(model: Any, path: Path) -> None:
    """Writes what play needs. Unlike `model.save`, it gives equal bytes for an unchanged model."""
    data, weights = _for_play(_with_fixed_spaces(model)), io.BytesIO()
    with _local_code_by_value([data["policy_class"], *data["policy_kwargs"].values()]):
        saved = json.loads(data_to_json(data))
    for key, value in saved.items():  # The notes beside a pickle may hold addresses.
        if isinstance(value, dict) and ":serialized:" in value:
            saved[key] = {":serialized:": value[":serialized:"]}
    torch.save(model.policy.state_dict(), weights)
    members = {_DATA: json.dumps(saved).encode(), _WEIGHTS: weights.getvalue()}
    if (normalizer := model.get_vec_normalize_env()) is not None:
        twin = object.__new__(type(normalizer))
        vars(twin).update(_with_fixed_spaces(normalizer))
        members[_STATISTICS] = pickle.dumps(twin)
    elif getattr(model, "_last_original_obs", None) is not None and hasattr(model, "gae_lambda"):
        raise arena.InputError(
            "The model was trained with VecNormalize, and has been loaded without it. Call"
            " model.set_env(VecNormalize.load(...)), or play its file as sb3:model.zip."
        )
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # which has a fixed date


def _with_fixed_spaces(owner: Any) -> dict[str, Any]:
    """Its attributes. A space holds a generator, whose state would end up in the fingerprint."""
    attributes = dict(vars(owner))
    for key in _SPACES:
        attributes[key] = copy.deepcopy(attributes[key])
        attributes[key].seed(0)
    return attributes


@contextlib.contextmanager
def _local_code_by_value(parts: list[Any]) -> Iterator[None]:
    """So that the user's own classes are in the fingerprint, and workers need not import them."""
    names = {str(getattr(part, "__module__", "")) for part in parts}
    names -= cloudpickle.list_registry_pickle_by_value()
    modules = [sys.modules[it] for it in names if is_local(it) and not it.startswith(_LIBRARIES)]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
