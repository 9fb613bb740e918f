"""The two ways to a policy in another process, and what serves it at the far end of each."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from msgspec import convert, msgpack

from arena.hosts.guard import Channel, Guard
from arena.hosts.plain import plain
from arena.hosts.pulse import PULSE_BYTES, RUNNING
from arena.hosts.remote import ANSWER, FAULT, UNSENDABLE, CannotCross, Guest, Packer
from arena.plugin.program import Command, kill_with_descendants
from arena.specs.recipe import Recipe

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from arena.hosts.links import serve_sandbox; serve_sandbox()"
)


class ProcessLink:
    """To a process that the guard forks, where the policy cannot disturb another seat."""

    trusted = True

    def __init__(self, guard: Guard, pulse: memoryview) -> None:
        self._child, self._pulse, self._own_pid = guard.spawn(_serve_process), pulse, os.getpid()

    def ask(self, request: bytes) -> tuple[int, Any]:
        self._pulse[RUNNING] = self._child.pid
        reply = self._child.ask(request)
        self._pulse[RUNNING] = self._own_pid
        try:
            answer: tuple[int, Any] = pickle.loads(reply)
        except Exception:
            raise CannotCross from None
        return answer

    def kill(self) -> None:
        kill_with_descendants(self._child.pid)

    def close(self) -> None:
        self._child.close()


def _serve_process(channel: Channel, pulse: memoryview) -> None:
    guest = Guest(pulse, Packer().pack)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            channel.send(guest.answer(channel.receive()))
    guest.close()


class SandboxLink:
    """To a sandbox. Answers come out as plain data, since a pickle could run code out here."""

    trusted = False

    def __init__(self, recipe: Recipe) -> None:
        from arena.hosts.sandbox import arena_itself, confined, files_of

        argv = [sys.executable, "-Puc", _START, json.dumps(list(map(str, sys.path)))]
        readable = [*arena_itself(), *files_of(recipe)]
        argv = confined(argv, cwd=recipe.cwd, hidden=recipe.sandbox or [], readable=readable)
        self._program = Command(tuple(argv), name="its sandbox", log=recipe.log).start()

    def ask(self, request: bytes) -> tuple[int, Any]:
        self._program.send(b64encode(request).decode())
        status, value = msgpack.decode(b64decode(self._program.receive()), type=tuple[int, Any])
        if status == ANSWER:
            return status, value
        if status == UNSENDABLE:
            return FAULT, ("crash", "could not unpickle what the game sent to its sandbox")
        # Other kinds of fault would void games or earn a retry, so it may not claim them.
        kind, message, detail = convert(value, tuple[str, str, str])
        return FAULT, ("memory" if kind == "memory" else "crash", message, detail)

    def kill(self) -> None:
        """Closing it is enough, since that kills a program which does not go."""

    def close(self) -> None:
        self._program.close("")


def serve_sandbox() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    unshared_pulse = memoryview(bytearray(PULSE_BYTES)).cast("q")
    guest = Guest(unshared_pulse, msgpack.Encoder(enc_hook=plain).encode)
    while line := requests.readline().strip():
        answers.write(b64encode(guest.answer(b64decode(line))) + b"\n")
