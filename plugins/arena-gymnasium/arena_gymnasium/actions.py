"""Checks an action against its space and its mask, and gives it a form that can be stored."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

import arena

Space = spaces.Space[Any]
_ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)
_ENCODED = "jsonable"
_EITHER = 2  # in the mask of a MultiBinary space, where 0 and 1 force a bit
_MOST_IN_PYTHON = 64  # Up to this many numbers are compared sooner in a loop than by NumPy.

Converter = Callable[[Any], tuple[Any, Any]]


def converter(space: Space, clip: bool) -> Converter:
    """`convert` for one space, with a short cut for the usual actions of the usual spaces."""
    general: Converter = functools.partial(_convert_clipped if clip else convert, space)
    if type(space) is spaces.Discrete:
        return _discrete_converter(range(space.start, space.start + space.n), general)
    flat = type(space) is spaces.Box and len(space.shape) == 1 and space.shape[0] <= _MOST_IN_PYTHON
    if flat and isinstance(space, spaces.Box) and space.dtype in (np.float32, np.float64):
        return _box_converter(space, general)
    return general


def _discrete_converter(choices: range, general: Converter) -> Converter:
    def convert_number(action: Any) -> tuple[Any, Any]:
        if type(action) in (np.int64, int, bool) and (number := int(action)) in choices:
            return number, number
        return general(action)

    return convert_number


def _box_converter(space: spaces.Box, general: Converter) -> Converter:
    dtype, shape = space.low.dtype, space.shape
    largest = float(np.finfo(dtype.name).max)  # Finite bounds keep infinities out.
    bounds = [
        (index, max(low, -largest), min(high, largest))
        for index, (low, high) in enumerate(
            zip(space.low.tolist(), space.high.tolist(), strict=True)
        )
    ]

    def convert_array(action: Any) -> tuple[Any, Any]:
        if type(action) is not np.ndarray or action.dtype is not dtype or action.shape != shape:
            return general(action)
        values = action.tolist()
        for index, low, high in bounds:
            if not low <= values[index] <= high:
                return general(action)
        # Thousands of these wait to be stored. As lists, they would keep the collector busy.
        return action.copy(), tuple(values)

    return convert_array


def _convert_clipped(space: Space, action: Any) -> tuple[Any, Any]:
    return convert(space, _clipped(space, action))


def _clipped(space: Space, action: Any) -> Any:
    """Whatever else is wrong with the action is left for `convert` to refuse."""
    if isinstance(space, spaces.Box):
        return _numbers(space, action).clip(space.low, space.high)
    if isinstance(space, spaces.Dict) and isinstance(action, Mapping):
        parts = space.spaces
        return {key: _clipped(parts[key], it) if key in parts else it for key, it in action.items()}
    if isinstance(space, spaces.Tuple):
        return list(map(_clipped, space.spaces, _items(space, action, len(space.spaces))))
    return action


def convert(space: Space, action: Any) -> tuple[Any, Any]:
    """The action as the environment takes it, and as plain data that converts to the same."""
    if isinstance(space, spaces.Discrete):
        number = action if type(action) is int else int(_array(space, action))
        if not 0 <= number - int(space.start) < int(space.n):
            raise _outside(space)
        return number, number
    if isinstance(space, _ARRAYS):
        array = _array(space, action)
        if not space.contains(array):
            raise _outside(space)
        return array, array.tolist()
    if isinstance(space, spaces.Dict):
        if not isinstance(action, Mapping) or action.keys() != space.spaces.keys():
            raise arena.IllegalAction(f"not a dict with the keys {list(space.spaces)}")
        values, plain = _each(list(space.values()), [action[key] for key in space.spaces])
        keys = list(space.spaces)
        return dict(zip(keys, values, strict=True)), dict(zip(keys, plain, strict=True))
    if isinstance(space, spaces.Tuple):
        return _each(space.spaces, _items(space, action, len(space.spaces)))
    if isinstance(space, spaces.Sequence) and not space.stack:
        items = _items(space, action)
        return _each([space.feature_space] * len(items), items)
    if isinstance(space, spaces.OneOf):
        items = _items(space, action, 2)
        choices: Space = spaces.Discrete(len(space.spaces))
        return _each([choices, space.spaces[convert(choices, items[0])[0]]], items)
    if isinstance(space, spaces.Text):
        if not space.contains(action):
            raise _outside(space)
        return str(action), str(action)
    return _encoded(space, action)


def allowed(space: Space, mask: Any) -> tuple[int, ...] | None:
    """The actions of a Discrete space that a mask, if there is one, leaves. Otherwise None."""
    if not isinstance(space, spaces.Discrete):
        return None
    indices = np.arange(space.n) if mask is None else np.flatnonzero(mask)
    return tuple((indices + int(space.start)).tolist())


def for_sampling(space: Space, mask: Any) -> Any:
    """As `space.sample` takes it. Many give booleans, and a MultiDiscrete's masks end to end."""
    if mask is not None and isinstance(space, spaces.Discrete | spaces.MultiBinary):
        return np.asarray(mask, np.int8)
    if mask is None or not isinstance(space, spaces.MultiDiscrete) or space.nvec.ndim != 1:
        return mask
    parts = mask if np.ndim(mask[0]) else np.split(np.asarray(mask), space.nvec.cumsum()[:-1])
    return tuple(np.asarray(each, np.int8) for each in parts)


def check_mask(space: Space, mask: Any, action: Any) -> None:
    """Refuses a converted action that a mask, in the form that `space.sample` takes, rules out."""
    if mask is None:
        return
    if isinstance(space, spaces.Discrete):
        _check_index(mask, action - int(space.start))
    elif isinstance(space, spaces.MultiDiscrete):
        _check_index(for_sampling(space, mask), action - space.start)
    elif isinstance(space, spaces.MultiBinary):
        if ((np.asarray(mask) != action) & (np.asarray(mask) != _EITHER)).any():
            raise _masked()
    elif isinstance(space, spaces.Dict):
        for key, part in space.items():
            check_mask(part, mask[key], action[key])
    elif isinstance(space, spaces.Tuple):
        for each in zip(space.spaces, mask, action, strict=True):
            check_mask(*each)


def _check_index(mask: Any, index: Any) -> None:
    if np.ndim(index):
        for each in zip(mask, index, strict=True):
            _check_index(*each)
    elif not mask[index]:
        raise _masked()


def _masked() -> arena.IllegalAction:
    return arena.IllegalAction("its action_mask rules that out")


def _numbers(space: Space, action: Any) -> NDArray[Any]:
    try:
        given = np.asarray(action)
    except (TypeError, ValueError, RuntimeError) as error:
        raise arena.IllegalAction(f"NumPy cannot read it as an array: {error}") from None
    if given.dtype.kind not in "biuf":
        raise _outside(space)
    if given.shape != space.shape:
        raise arena.IllegalAction(f"its shape is {given.shape}, but {space} needs {space.shape}")
    return given


def _array(space: Space, action: Any) -> NDArray[Any]:
    """A copy in the space's dtype. Floats may be rounded to it; whole numbers must survive it."""
    given = _numbers(space, action)
    with np.errstate(over="ignore", invalid="ignore"):
        array = given.astype(space.dtype)
    if not (np.isfinite(array) if array.dtype.kind == "f" else array == given).all():
        raise _outside(space)
    return array


def _items(space: Space, action: Any, count: int | None = None) -> Sequence[Any]:
    if isinstance(action, np.ndarray):
        action = action.tolist()
    if not isinstance(action, list | tuple) or count not in (None, len(action)):
        raise _outside(space)
    return action


def _each(parts: Sequence[Space], items: Sequence[Any]) -> tuple[tuple[Any, ...], list[Any]]:
    pairs = [convert(part, item) for part, item in zip(parts, items, strict=True)]
    return tuple(value for value, _ in pairs), [plain for _, plain in pairs]


def _encoded(space: Space, action: Any) -> tuple[Any, Any]:
    """Any other space is stored by its own encoding, and played as a replay would decode it."""
    if not (isinstance(action, dict) and action.keys() == {_ENCODED}):
        if not space.contains(action):
            raise _outside(space)
        action = {_ENCODED: space.to_jsonable([action])}
    [value] = space.from_jsonable(action[_ENCODED])
    if not space.contains(value):
        raise _outside(space)
    return value, action


def _outside(space: Space) -> arena.IllegalAction:
    return arena.IllegalAction(f"not in {space}")
