"""Weights and checkpoints on disk: safetensors files with a `Record` in their metadata."""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from arena import InputError
from builtin_policies.learned.records import Kind, Record

FORMAT_VERSION = 1
Tensors = dict[str, NDArray[Any]]
Recipe = TypeVar("Recipe")

# One key, because safetensors writes several in an order that differs from run to run.
_METADATA_KEY = "arena"
_PART = 1 << 24  # numbers


class _Versioned(msgspec.Struct):
    format_version: int


class SavedFile:
    """A file whose record has been checked. Tensors are checked as they are read."""

    def __init__(self, path: Path, kind: Kind, model: str) -> None:
        self.path = path
        with self._opened() as file:
            text = (file.metadata() or {}).get(_METADATA_KEY)
            slices = {name: file.get_slice(name) for name in file.keys()}  # noqa: SIM118
            self._forms = {name: (s.get_dtype(), *s.get_shape()) for name, s in slices.items()}
        self.record = self._record_in(text)
        if (self.record.model, self.record.kind) != (model, kind):
            raise InputError(
                f"{path} is an {self.record.model} {self.record.kind} file, "
                f"where an {model} {kind} file is needed."
            )

    def recipe(self, form: type[Recipe]) -> Recipe:
        try:
            return msgspec.convert(self.record.recipe, form)
        except msgspec.ValidationError as error:
            raise self.fault(f"has a recipe that cannot be used: {error}") from None

    @property
    def trained_on(self) -> tuple[range, ...]:
        return tuple(range(first, first + count) for first, count in self.record.trained_on)

    def length(self, name: str) -> int:
        """The size of a tensor's first axis; 0 if it has none."""
        return int((*self._forms.get(name, ("",)), 0)[1])

    def require(self, forms: Mapping[str, tuple[Any, ...]], layout: str) -> None:
        """The tensors must be exactly these, each given as (dtype, *shape)."""
        if self._forms != forms:
            raise self.fault(
                f"does not match the layout {layout!r}: it has {_listed(self._forms)}, "
                f"and should have {_listed(forms)}"
            )

    def parts(self, name: str) -> Iterator[NDArray[Any]]:
        """A tensor, a few megabytes at a time, so that a large one is never in memory twice."""
        length = self.length(name)
        for start in range(0, length, _PART):
            with self._opened() as file:
                part = file.get_slice(name)[start : min(start + _PART, length)]
            if part.dtype.kind == "f" and not np.isfinite(part).all():
                raise self.fault(f"has numbers that are not finite in {name!r}")
            yield part

    def tensor(self, name: str) -> NDArray[Any]:
        return np.concatenate(list(self.parts(name)))

    def fault(self, what: str) -> InputError:
        return InputError(f"{self.path} {what}. Restore a good copy, or train again.")

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        try:
            self.path.open("rb").close()  # safetensors would hide the cause
            with safe_open(self.path, "numpy") as file:
                yield file
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror or error}.") from None
        except SafetensorError as error:
            raise self.fault(f"is truncated, or is not a safetensors file ({error})") from None

    def _record_in(self, text: str | None) -> Record:
        if text is None:
            raise InputError(
                f"{self.path} was not written by Arena. Make weights with `arena drop7 train`."
            )
        try:
            version = msgspec.json.decode(text, type=_Versioned).format_version
            if version <= FORMAT_VERSION:
                return msgspec.json.decode(text, type=Record)
        except msgspec.DecodeError as error:
            raise self.fault(f"has a damaged record: {error}") from None
        raise InputError(
            f"{self.path} has format version {version}, and this release reads up to "
            f"version {FORMAT_VERSION}. Upgrade Arena."
        )


def _listed(forms: Mapping[str, tuple[Any, ...]]) -> str:
    words = [f"{name} {dtype}{shape}" for name, (dtype, *shape) in sorted(forms.items())]
    return ", ".join(words[:4] + ["..."] * (len(words) > 4)) or "no tensors"


@contextlib.contextmanager
def workbench(path: Path) -> Iterator[Path]:
    """A folder for drafts, beside `path`, that one process holds at a time."""
    folder = path.with_name(f".{path.name}.drafts")
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(exist_ok=True)
            lock = stack.enter_context((folder / "lock").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"Another process is training {path}. Wait, or stop it.") from None
        except OSError as error:
            raise _unwritable(path, error) from None
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def save(path: Path, record: Record, tensors: Tensors, drafts: Path) -> None:
    """The old file stays whole until the new one is complete and on the disk."""
    text = msgspec.json.encode({"format_version": FORMAT_VERSION, **msgspec.to_builtins(record)})
    draft = drafts / "draft"
    try:
        save_file(tensors, draft, {_METADATA_KEY: text.decode()})
        # safetensors makes a private file. The lock has the mode that the user's umask gives.
        shutil.copymode(path if path.exists() else drafts / "lock", draft)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    except (OSError, SafetensorError) as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"Cannot write {path}: {cause}. Check its folder and the disk.")
