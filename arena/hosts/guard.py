"""A worker's guard: a process that is forked before any user's code is loaded, and loads none.

It kills the worker's process group when the coordinator goes, however it goes. A thread would not
do, since compiled code that hangs never gives up the interpreter. It also forks the processes that
users' code runs in, interrupts a seat whose clock has run out, and notices pauses of the machine.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import pickle
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Sequence

from arena.hosts.channel import Channel
from arena.hosts.faults import FaultKind, RuleBroken
from arena.hosts.pulse import DEADLINE, GUARD, PAUSES, REFEREE, TICK
from arena.hosts.scratch import FOLDER_VARIABLE, remove_tree

Serve = Callable[[Channel, memoryview, "Guard"], None]

_TICK_SECONDS = 0.05
_PAUSE_MICROSECONDS = 200_000
_EXIT_SECONDS = 1.0
_STATUS, _RELEASE, _DRAIN = range(3)


class Child:
    """A process that the guard forked. It ends when its channel closes."""

    def __init__(self, guard: Guard, pid: int, channel: Channel) -> None:
        self._guard, self.pid, self.channel = guard, pid, channel

    def ask(self, message: bytes) -> bytes:
        try:
            self.channel.send(message)
            return self.channel.receive()
        except (EOFError, ConnectionError):
            raise self.death() from None

    def death(self) -> RuleBroken:
        return RuleBroken(*cause_of_death(self._guard.ask(_STATUS, self.pid)))

    def close(self) -> None:
        """It has a moment to flush its files, and nobody waits for that."""
        self.channel.close()
        self._guard.ask(_RELEASE, self.pid)


class Guard:
    """One process's handle on the guard."""

    def __init__(self, control: socket.socket) -> None:
        self._control = control

    def spawn(self, serve: Serve, modules: Sequence[str] = ()) -> Child:
        """`modules` are loaded once for all children, so a revision must vouch for them."""
        (incoming, answers), (requests, outgoing) = os.pipe(), os.pipe()
        socket.send_fds(self._control, [pickle.dumps((serve, modules))], [requests, answers])
        pid = pickle.loads(self._control.recv(256))
        os.close(requests)  # Only now, or macOS may discard them on the way.
        os.close(answers)
        return Child(self, pid, Channel(incoming, outgoing))

    def close(self) -> None:
        self._control.close()

    def drain(self) -> None:
        """Waits for the children that have been closed to end."""
        self.ask(_DRAIN, 0)

    def ask(self, request: int, pid: int) -> int | None:
        """A status is as `subprocess` gives it, or None if the process has not ended soon."""
        self._control.send(pickle.dumps((request, pid)))
        status: int | None = pickle.loads(self._control.recv(256))
        return status


def cause_of_death(status: int | None) -> tuple[FaultKind, str]:
    if status is None:
        return "crash", "closed its worker's connection"
    if status >= 0:
        return "crash", f"ended its worker with exit status {status}"
    return "killed", f"lost its worker to signal {-status} ({signal.strsignal(-status)})"


def microseconds() -> int:
    return int(time.perf_counter() * 1e6)


def was_paused(pulse: memoryview, pauses_before: int) -> bool:
    """The guard may not have woken yet, so a late tick counts as well."""
    return pulse[PAUSES] != pauses_before or microseconds() - pulse[TICK] > _PAUSE_MICROSECONDS


def start_guard(pulse: memoryview, lifeline: int, unwanted: int) -> Guard | None:
    """Returns None in a process that the guard has forked, once that has finished serving.

    Such a process then ends as Python always does, so that its files are flushed.
    """
    ours, theirs = socket.socketpair()
    pulse[TICK] = microseconds()
    if os.fork():
        theirs.close()
        os.close(lifeline)
        return Guard(ours)
    ours.close()
    os.close(unwanted)
    pulse[GUARD] = os.getpid()
    try:
        serve, descriptors, ours = _keep_watch(pulse, lifeline, [theirs])
    except BaseException:
        _end_worker()
        raise
    os.close(lifeline)
    with contextlib.closing(Channel(*descriptors)) as channel, ours:
        serve(channel, pulse, Guard(ours))
    return None


def _end_worker() -> None:
    group = os.getpgrp()
    os.setpgid(0, 0)
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    remove_tree(os.environ[FOLDER_VARIABLE])
    os._exit(0)


def _keep_watch(
    pulse: memoryview, lifeline: int, controls: list[socket.socket]
) -> tuple[Serve, list[int], socket.socket]:
    """Returns only in a new process, with what that is to do and its own way to the guard."""
    released: dict[int, float] = {}  # when each is to be killed
    while True:
        watched = [lifeline, *(each.fileno() for each in controls)]
        ready = select.select(watched, [], [], _TICK_SECONDS)[0]
        _tick(pulse)
        _reap(released)
        if lifeline in ready:
            raise SystemExit
        for control in [each for each in controls if each.fileno() in ready]:
            try:
                message, descriptors, _, _ = socket.recv_fds(control, 1024, 2)
                if descriptors:
                    serve = _loaded(*pickle.loads(message))
                    kept, lent = socket.socketpair()
                    controls.append(kept)
                    if not (answer := os.fork()):
                        for each in controls:
                            each.close()
                        return serve, descriptors, lent
                    lent.close()
                    for descriptor in descriptors:
                        os.close(descriptor)
                    control.send(pickle.dumps(answer))
                else:
                    request, pid = pickle.loads(message)
                    control.send(pickle.dumps(_answer(request, pid, released)))
            except (EOFError, ConnectionError):  # That process has gone, or needs no guard.
                controls.remove(control)
                control.close()
            pulse[TICK] = microseconds()


def _loaded(serve: Serve, modules: Sequence[str]) -> Serve:
    # NumPy's generator is then seeded even for a bot that imports it late.
    for name in {"numpy.random", *modules} - sys.modules.keys():
        with contextlib.suppress(Exception):
            importlib.import_module(name)
        gc.freeze()
    return serve


def _answer(request: int, pid: int, released: dict[int, float]) -> int | None:
    if request == _RELEASE:
        released[pid] = time.monotonic() + _EXIT_SECONDS
    while request == _DRAIN and _reap(released):
        time.sleep(0.001)
    return _wait_for(pid) if request == _STATUS else None


def _reap(released: dict[int, float]) -> bool:
    """Whether any is left."""
    for pid, deadline in list(released.items()):
        if _status(pid) is not None:
            del released[pid]
        elif time.monotonic() > deadline:
            os.kill(pid, signal.SIGKILL)
    return bool(released)


def _tick(pulse: memoryview) -> None:
    now, deadline = microseconds(), pulse[DEADLINE]
    if (gap := now - pulse[TICK]) > _PAUSE_MICROSECONDS:
        pulse[PAUSES] += 1
        if deadline:
            pulse[DEADLINE] = deadline + gap
    elif 0 < deadline < now:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pulse[REFEREE], signal.SIGUSR2)
    pulse[TICK] = now


def _wait_for(pid: int) -> int | None:
    deadline = time.monotonic() + _EXIT_SECONDS
    while (status := _status(pid)) is None and time.monotonic() < deadline:
        time.sleep(0.002)
    return status


def _status(pid: int) -> int | None:
    try:
        ended, status = os.waitpid(pid, os.WNOHANG)
    except ChildProcessError:  # It was asked for before.
        return 0
    return os.waitstatus_to_exitcode(status) if ended else None
