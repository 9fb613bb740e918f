"""The event loop of a process, in which its async policies run."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any

from arena.errors import Unavailable

Outcome = tuple[Any, BaseException | None]
_CLOSING_SECONDS = 1.0


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    """There is one, since a client keeps its connections in the loop that first used it."""
    return asyncio.new_event_loop()


def run_loop(seconds: float) -> None:
    """For so long, or until something stops it."""
    timer = (loop := event_loop()).call_later(seconds, loop.stop)
    try:
        loop.run_forever()
    finally:
        timer.cancel()


def begin(
    act: Coroutine[Any, Any, Any], around: Callable[[Callable[..., Any]], Callable[..., Any]]
) -> asyncio.Task[Outcome]:
    """Each stretch of it between two waits runs within `around`."""

    async def outcome() -> Outcome:
        try:
            return await _in_stretches(act, around), None
        except (ConnectionError, TimeoutError) as error:
            return None, Unavailable(f"{type(error).__name__}: {error}")
        except asyncio.CancelledError:
            return None, RuntimeError("its move was cancelled")
        except (Exception, SystemExit) as error:
            return None, error

    return event_loop().create_task(outcome())


def finish_briefly(closing: Coroutine[Any, Any, Any]) -> None:
    with contextlib.suppress(Exception):
        event_loop().run_until_complete(asyncio.wait_for(closing, _CLOSING_SECONDS))


@types.coroutine
def _in_stretches(
    act: Coroutine[Any, Any, Any], around: Callable[[Callable[..., Any]], Callable[..., Any]]
) -> Generator[Any, Any, Any]:
    send, throw = around(act.send), around(act.throw)
    step, value = send, None
    while True:
        try:
            awaited = step(value)
        except StopIteration as end:
            return end.value
        try:
            step, value = send, (yield awaited)
        except BaseException as error:
            step, value = throw, error
