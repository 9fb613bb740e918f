"""An observation in words, for a reader."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

_DEEPEST = 3
_MOST_NUMBERS = 400


def describe(observation: object) -> str:
    """What its own `describe()` says; or else its text, or each of its public fields on a line."""
    if callable(own := getattr(observation, "describe", None)):
        return str(own())
    if (fields := _fields(observation)) is None:
        return _text(observation, 0)
    return "\n".join(_line(name, _text(value, 1)) for name, value in fields.items())


def _line(name: str, text: str) -> str:
    return f"{name}:\n{text}" if "\n" in text else f"{name}: {text}"


def _fields(value: Any) -> dict[str, Any] | None:
    """None for a value that has words of its own."""
    if isinstance(value, Mapping):
        return {str(key): each for key, each in value.items()}
    if _defines(value, "__str__") or isinstance(value, type):
        return None
    if dataclasses.is_dataclass(value):
        names = [each.name for each in dataclasses.fields(value) if each.repr]
    else:
        holders = ("_fields", "__struct_fields__", "__dict__", "__slots__")
        names = next((list(found) for it in holders if (found := getattr(value, it, None))), [])
    names += ["legal"] * ("legal" not in names)
    public = (name for name in names if not name.startswith("_") and hasattr(value, name))
    fields = {name: getattr(value, name) for name in public}
    return {name: it for name, it in fields.items() if it is not None and not callable(it)} or None


def _text(value: Any, depth: int) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if hasattr(value, "tolist") and hasattr(value, "shape"):
        if getattr(value, "size", 0) > _MOST_NUMBERS:
            return f"an array of shape {tuple(value.shape)}"
        return _text(value.tolist(), 1)
    if depth < _DEEPEST and (fields := _fields(value)) is not None:
        return f"({', '.join(f'{name}: {_text(it, depth + 1)}' for name, it in fields.items())})"
    if isinstance(value, list | tuple | range) and len(value) <= _MOST_NUMBERS:
        items = [_text(each, depth + 1) for each in value]
        is_grid = depth < 2 and len(items) > 1 and all(it.startswith("[") for it in items)
        return "\n".join(items) if is_grid else f"[{', '.join(items)}]"
    has_words = _defines(value, "__str__") or _defines(value, "__repr__")
    return str(value) if has_words else type(value).__name__


def _defines(value: object, method: str) -> bool:
    return getattr(type(value), method) is not getattr(object, method)
