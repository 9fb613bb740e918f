"""Gives a user's component its own modules, folder and randomness whenever it runs."""

from __future__ import annotations

import contextlib
import functools
import os
import random
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from arena.hosts.scope import Scope
from arena.plugin.budget import Seat

_CALLS = ("act", "act_batch", "probabilities", "game_ended", "move_recalled", "value", "values")


def seed_generators(stream: int) -> None:
    """The global generators of `random`, and of NumPy and PyTorch if they are in use."""
    random.seed(stream)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(stream % 2**32)
    if torch := sys.modules.get("torch"):
        # To seed devices that are not there would take a hundred times as long.
        (torch if _has_device(torch) else torch.default_generator).manual_seed(stream)


@functools.cache
def _has_device(torch: Any) -> bool:
    accelerator = getattr(torch, "accelerator", None)  # which older versions lack
    return accelerator is None or bool(accelerator.is_available())


class Isolation:
    """In the copy of its folder, a frozen bot's relative paths reach the frozen files."""

    def __init__(
        self, scopes: Sequence[Scope], folder: str | None, log: TextIO | None = None
    ) -> None:
        # Several scopes may claim one module name. They then apply only during their own imports.
        self._scope = scopes[0] if len(scopes) == 1 else None
        self._folder, self._log = folder, log

    def held(self) -> contextlib.AbstractContextManager[None]:
        """Keeps its modules in place between calls, which are then cheaper."""
        return self._scope or contextlib.nullcontext()

    def stay(self) -> None:
        """For a component that has its process to itself, whose calls then cost nothing."""
        if self._scope:
            self._scope.__enter__()
        if self._folder:
            os.chdir(self._folder)
        if self._log:
            sys.stdout = sys.stderr = self._log
        self._scope = self._folder = self._log = None

    def around(self, function: Callable[..., Any]) -> Callable[..., Any]:
        scope, folder = self._scope, self._folder
        if not (scope or folder or self._log):
            return function

        def isolated(*arguments: Any) -> Any:
            outside = os.getcwd() if folder else ""  # noqa: PTH109
            if folder:
                os.chdir(folder)
            try:
                if scope is None:
                    return function(*arguments)
                with scope:
                    return function(*arguments)
            finally:
                if folder:
                    os.chdir(outside)

        def logged(*arguments: Any) -> Any:
            outer, sys.stdout, sys.stderr = (sys.stdout, sys.stderr), self._log, self._log
            try:
                return isolated(*arguments)
            finally:
                sys.stdout, sys.stderr = outer

        return logged if self._log else isolated


class Isolated:
    """Stands in for the outermost component, so that evaluators inside it pay nothing a call."""

    def __init__(self, component: Any, isolation: Isolation) -> None:
        self._component = component
        self._reset = isolation.around(component.reset) if hasattr(component, "reset") else None
        for name in filter(lambda name: callable(getattr(component, name, None)), _CALLS):
            setattr(self, name, isolation.around(getattr(component, name)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._component, name)

    def reset(self, seat: Seat) -> None:
        seed_generators(seat.stream)  # Most bots draw from them, and should still replay.
        if self._reset:
            self._reset(seat)
