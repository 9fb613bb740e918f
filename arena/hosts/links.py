"""The two ways to a policy in another process, and what serves it at the far end of each."""

from __future__ import annotations

import contextlib
import json
import os
import pickle
import sys
from pathlib import Path
from typing import Any

from msgspec import convert, msgpack

from arena.hosts.channel import Channel
from arena.hosts.faults import CannotCross, RuleBroken
from arena.hosts.guard import Guard
from arena.hosts.plain import plain
from arena.hosts.pulse import PULSE_BYTES, RUNNING
from arena.hosts.remote import ANSWER, FAULT, UNSENDABLE, Guest, Packer
from arena.hosts.tenants import Tenant
from arena.plugin.program import MAX_LINE_BYTES, BotProgram, Command
from arena.specs.recipe import Recipe

_START = (
    "import gc; gc.disable(); import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from arena.hosts.links import serve_sandbox; gc.freeze(); gc.enable(); serve_sandbox()"
)
_decode_answer = msgpack.Decoder(tuple[int, Any]).decode


class ProcessLink:
    """To a process that the guard forks, where the policy cannot disturb another seat."""

    trusted = True

    def __init__(self, guard: Guard, pulse: memoryview, tenant: Tenant, modules: list[str]) -> None:
        self._child = guard.spawn(_serve_process, modules)
        self._pulse, self._own_pid = pulse, os.getpid()
        self._pid, channel = self._child.pid, self._child.channel
        self._send, self._receive = channel.send, channel.receive
        self._is_entry = tenant.quota is not None
        tenant.adopt(self._pid)

    def ask(self, request: bytes) -> tuple[int, Any]:
        self._pulse[RUNNING] = self._pid
        try:
            self._send(request)
            reply = self._receive()
        except (EOFError, ConnectionError):
            raise self._child.death() from None
        finally:
            self._pulse[RUNNING] = self._own_pid
        try:
            answer: tuple[int, Any] = pickle.loads(reply)
        except Exception as error:
            if self._is_entry:  # It must not bring its rivals into the game's process.
                raise RuleBroken("crash", f"gave an answer that cannot be read: {error}") from None
            raise CannotCross from None
        return answer

    def close(self) -> None:
        self._child.close()


def _serve_process(channel: Channel, pulse: memoryview, guard: Guard) -> None:
    guard.close()
    _serve(channel, Guest(pulse, Packer().pack))


def _serve(channel: Channel, guest: Guest) -> None:
    os.register_at_fork(after_in_child=channel.close)  # Only one process may answer.
    send, answer, receive = channel.send, guest.answer, channel.receive
    with contextlib.suppress(EOFError, OSError):
        while True:
            send(answer(receive()))
    guest.close()


class SandboxLink:
    """To a sandbox. Answers come out as plain data, since a pickle could run code out here."""

    trusted = False

    def __init__(self, recipe: Recipe, tenant: Tenant) -> None:
        from arena.hosts import sandbox

        argv = sandbox.confined(
            [sys.executable, "-Puc", _START, json.dumps(list(map(str, sys.path)))],
            cwd=recipe.cwd,
            hidden=recipe.sandbox or [],
            readable=[*sandbox.arena_itself(), *sandbox.files_of(recipe)],
            programs=[sys.executable, *sandbox.programs_of(recipe)],
            scratch=tenant.scratch,
            from_worker=True,
        )
        command = Command(
            tuple(argv),
            name="its sandbox",
            log=recipe.log,
            variables=tenant.variables(),
            on_start=tenant.adopt,
        )
        self._program = BotProgram(command, own_group=True)
        self._channel = Channel(*self._program.take_pipes(), MAX_LINE_BYTES)
        self._send, self._receive = self._channel.send, self._channel.receive

    def ask(self, request: bytes) -> tuple[int, Any]:
        try:
            self._send(request)
            answer = _decode_answer(self._receive())
        except (EOFError, ConnectionError):
            raise self._program.ended() from None
        if answer[0] == ANSWER:
            return answer
        if answer[0] == UNSENDABLE:
            return FAULT, ("crash", "could not unpickle what the game sent to its sandbox")
        # Other kinds of fault would void games or earn a retry, so it may not claim them.
        kind, message, detail = convert(answer[1], tuple[str, str, str])
        return FAULT, ("memory" if kind == "memory" else "crash", message, detail)

    def close(self) -> None:
        """Nothing that it could still write would be kept."""
        self._channel.close()
        self._program.kill()


def serve_sandbox() -> None:
    channel = Channel(os.dup(0), os.dup(1))
    os.dup2(2, 1)
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), 0)
    unshared_pulse = memoryview(bytearray(PULSE_BYTES)).cast("q")
    _serve(channel, Guest(unshared_pulse, msgpack.Encoder(enc_hook=plain).encode))
