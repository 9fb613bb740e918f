"""Observations and actions as plain data, for a policy that shares no memory with its game."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec import json


def plain(value: Any) -> Any:
    """An encoder's hook, for NumPy's types and the like."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"{type(value).__name__} is not plain data")


encode: Callable[[Any], bytes] = json.Encoder(enc_hook=plain).encode


def as_offered(action: Any, observation: Any) -> Any:
    """The legal action that looks like this one as plain data, in which a tuple is a list."""
    if isinstance(action, list | dict):
        text = encode(action)
        offered = getattr(observation, "legal", None) or ()
        return next((each for each in offered if encode(each) == text), action)
    return action


class Fields:
    """Turns an object into its public attributes, leaving out those that JSON cannot hold.

    With `wanted` it reads no others, since a game may compute some on demand.
    """

    def __init__(self, wanted: Sequence[str] | None = None) -> None:
        self._wanted = wanted
        self._names: dict[type, list[str] | None] = {}  # None for what is plain already

    def __call__(self, value: Any) -> Any:
        kind = type(value)
        if kind not in self._names:
            self._names[kind] = self._names_of(value)
        if (names := self._names[kind]) is None:
            return value
        # An instance may have attributes that the first of its class lacked.
        if self._wanted is None and (own := getattr(value, "__dict__", None)):
            names += (name for name in own.keys() - names if _is_field(value, name))
        return {name: getattr(value, name, None) for name in names}

    def _names_of(self, value: Any) -> list[str] | None:
        builtin = isinstance(value, str | bytes | int | float | Mapping | Sequence | None)
        if hasattr(value, "tolist") or (builtin and not hasattr(value, "_fields")):
            return None
        if self._wanted is not None:
            for name in (each for each in self._wanted if not _is_field(value, each)):
                known = ", ".join(each for each in dir(value) if _is_field(value, each))
                raise ValueError(f"the observation has no field {name!r}. It has: {known}")
        names = dir(value) if self._wanted is None else self._wanted
        return [name for name in names if _is_field(value, name)]


def _is_field(value: Any, name: str) -> bool:
    with contextlib.suppress(Exception):
        return not name.startswith("_") and name != "legal" and bool(encode(getattr(value, name)))
    return False
