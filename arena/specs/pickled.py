"""Policies from memory. Each is saved under the hash of its content, and loaded only to play."""

from __future__ import annotations

import contextlib
import io
import sys
import tempfile
import types
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.plugin.credentials import holds_credential
from arena.plugin.registry import Registry
from arena.specs.recipe import File
from arena.specs.sources import is_library
from arena.specs.syntax import Call

_WAYS_TO_PLAY = ("act", "act_batch", "probabilities")


def spec_of(policy: object, registry: Registry, frozen_folder: Path) -> tuple[str, str]:
    """Saves an object, and returns the spec that plays it and what to call it.

    A factory with `wraps` and `save` saves the objects of its own library.
    """
    kind = getattr(policy, "__name__", type(policy).__name__).strip("<>")
    claims = (
        it for it in registry.components("policy") if callable(getattr(it.factory, "wraps", 0))
    )
    owner = next((each for each in claims if vars(each.factory)["wraps"](policy)), None)
    if not (owner or callable(policy) or any(hasattr(policy, it) for it in _WAYS_TO_PLAY)):
        raise InputError(
            f"Cannot play a {kind}. A policy is a spec, such as 'bot.py'; a function of the"
            " observation; or an object with act(observation, budget) or act_batch."
        )
    data = None if owner else _dumps(policy, kind, registry)
    if data and holds_credential(data):
        raise InputError(
            f"This {kind} holds a credential, which Arena would store with it. Have it read that"
            " from the environment when it plays."
        )
    folder = frozen_folder / "objects"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch, "policy")
        if owner:
            vars(owner.factory)["save"](policy, draft)
        else:
            draft.write_bytes(data or b"")
        [saved] = Path(scratch).iterdir()
        name = File.at(saved).sha256[:24]
        path = saved.replace(folder / f"{name}{saved.suffix}")
    spec = f"{owner.name}:{path}" if owner else str(Call("pickled", {"file": str(path)}))
    return spec, f"{kind}@{name[:6]}"


def _dumps(policy: object, kind: str, registry: Registry) -> bytes:
    import cloudpickle

    class ByContent(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            return _by_content(value) or _without_identity(super().reducer_override(value))

    try:
        with _own_modules_by_value(cloudpickle, registry), io.BytesIO() as data:
            ByContent(data, protocol=5).dump(policy)
            return data.getvalue()
    except Exception as error:
        raise InputError(
            f"Cannot send this {kind} to a worker, because it cannot be pickled: {error}. Have it"
            " hold only its weights, and no open file, lock, connection or environment; or put it"
            " in a file, and play that as 'bot.py'."
        ) from None


@contextlib.contextmanager
def _own_modules_by_value(cloudpickle: Any, registry: Registry) -> Iterator[None]:
    """The user's modules go in as they are in memory, since their files may have been edited."""
    installed = {plugin.entry.split(":")[0].split(".")[0] for plugin in registry.plugins}
    homes, already = (
        {Path.cwd(), Path(sys.path[0]).absolute()},
        cloudpickle.list_registry_pickle_by_value(),
    )
    own = [
        module
        for name, module in list(sys.modules.items())
        if "." not in name and name not in installed | already
        if (file := getattr(module, "__dict__", {}).get("__file__")) and file.endswith(".py")
        if module.__name__ == name and not is_library(file) and homes & set(Path(file).parents)
    ]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _by_content(value: Any) -> Any:
    """PyTorch's own pickles hold memory addresses, and code holds a notebook's temporary path."""
    torch = sys.modules.get("torch")
    if torch and type(value) is torch.Tensor and value.layout == torch.strided:
        data = value.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes()
        traits = str(value.dtype), tuple(value.shape), str(value.device), value.requires_grad
        return tensor_of, (data, *traits)
    if isinstance(value, types.CodeType) and value.co_filename != "<memory>":
        return unchanged, (value.replace(co_filename="<memory>", co_firstlineno=1),)
    return None


def _without_identity(reduced: Any) -> Any:
    """cloudpickle gives a class a random id, and a function its file's name. Neither is needed."""
    maker = getattr(reduced[0], "__name__", "") if isinstance(reduced, tuple) else ""
    if maker == "_make_function":
        reduced[1][1].pop("__file__", None)
    if maker == "_make_skeleton_class":
        reduced[2][0].pop("__firstlineno__", None)
        return (reduced[0], (*reduced[1][:4], None, *reduced[1][5:]), *reduced[2:])
    return reduced


# Stored pickles call these two by name, so they can never move.
def unchanged(value: object) -> object:
    return value


def tensor_of(data: bytes, dtype: str, shape: tuple[int, ...], device: str, learns: bool) -> Any:
    torch = import_module("torch")
    kind = getattr(torch, dtype.removeprefix("torch."))
    flat = torch.frombuffer(bytearray(data), dtype=kind) if data else torch.empty(0, dtype=kind)
    return flat.reshape(shape).clone().to(device).requires_grad_(learns)
