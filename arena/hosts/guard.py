"""A worker's guard: a process forked before any plugin or bot is loaded, and so always clean.

It kills the worker's process group when the coordinator goes, however it goes. A thread would not
do, since compiled code that hangs never gives up the interpreter. It also forks the processes that
users' code runs in, interrupts a seat whose clock has run out, and notices pauses of the machine.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import pickle
import select
import signal
import socket
import time
from collections.abc import Callable

from arena.hosts.faults import FaultKind, RuleBroken
from arena.hosts.pulse import DEADLINE, PAUSES, REFEREE, TICK

Serve = Callable[["Channel", memoryview], None]

_TICK_SECONDS = 0.05
_PAUSE_MICROSECONDS = 200_000
_EXIT_SECONDS = 1.0
_AWAKE_SECONDS = 2e-4
_HEADER_BYTES = 8


class Channel:
    """Whole messages over a socket. It is quicker than `multiprocessing`'s connection.

    To wake an idle core takes longer than a quick move. So while messages come quickly, it waits
    for the next without sleeping, and gives way to any process that has work.
    """

    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._socket = socket.socket(fileno=descriptor)
        self._reader = self._socket.makefile("rb")
        self._poll, self._last_wait = select.poll(), 0.0
        self._poll.register(descriptor, select.POLLIN)

    def send(self, message: bytes) -> None:
        self._socket.sendall(len(message).to_bytes(_HEADER_BYTES) + message)

    def receive(self) -> bytes:
        started = time.perf_counter()
        if self._last_wait < 2 * _AWAKE_SECONDS:
            while not self._poll.poll(0) and time.perf_counter() - started < _AWAKE_SECONDS:
                os.sched_yield()
        size = int.from_bytes(self._reader.read(_HEADER_BYTES))
        self._last_wait = time.perf_counter() - started
        if not size or len(message := self._reader.read(size)) < size:
            raise EOFError
        return message

    def close(self) -> None:
        self._reader.close()
        self._socket.close()


class Child:
    """A process that the guard forked. It ends when its channel closes."""

    def __init__(self, guard: Guard, pid: int, channel: Channel) -> None:
        self._guard, self.pid, self._channel = guard, pid, channel

    def ask(self, message: bytes) -> bytes:
        try:
            self._channel.send(message)
            return self._channel.receive()
        except (EOFError, ConnectionError):
            raise RuleBroken(*cause_of_death(self._guard.status_of(self.pid))) from None

    def close(self) -> None:
        """Waits, so that what it has written is flushed before its process group is killed."""
        self._channel.close()
        if self._guard.status_of(self.pid) is None:
            os.kill(self.pid, signal.SIGKILL)


class Guard:
    """The worker's handle on its guard."""

    def __init__(self, control: socket.socket) -> None:
        self._control = control

    def spawn(self, serve: Serve) -> Child:
        ours, theirs = socket.socketpair()
        with theirs:  # Open until the guard answers, or macOS may discard it on the way.
            socket.send_fds(self._control, [pickle.dumps(serve)], [theirs.fileno()])
            pid = pickle.loads(self._control.recv(256))
        return Child(self, pid, Channel(ours.detach()))

    def status_of(self, pid: int) -> int | None:
        """As `subprocess` gives it. None if the process has not ended within a moment."""
        self._control.send(pickle.dumps(pid))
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
    try:
        serve, descriptor = _keep_watch(pulse, lifeline, theirs)
    except BaseException:
        os.killpg(0, signal.SIGKILL)
        raise
    theirs.close()
    os.close(lifeline)
    with contextlib.closing(Channel(descriptor)) as channel:
        serve(channel, pulse)
    return None


def _keep_watch(pulse: memoryview, lifeline: int, control: socket.socket) -> tuple[Serve, int]:
    """Returns only in a new process, with what that is to do."""
    watched = [lifeline, control.fileno()]
    while True:
        ready = select.select(watched, [], [], _TICK_SECONDS)[0]
        _tick(pulse)
        if lifeline in ready:
            raise SystemExit
        if not ready:
            continue
        message, descriptors, _, _ = socket.recv_fds(control, 1024, 1)
        if not message:  # The worker has gone, and the coordinator will soon say so.
            watched = [lifeline]
        elif not descriptors:
            control.send(pickle.dumps(_wait_for(pickle.loads(message))))
        else:
            # Loaded once here, and not in every child. It is then seeded even for a late import.
            importlib.import_module("numpy.random")
            serve = pickle.loads(message)
            if not (pid := os.fork()):
                return serve, descriptors[0]
            os.close(descriptors[0])
            control.send(pickle.dumps(pid))
        pulse[TICK] = microseconds()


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
    while time.monotonic() < deadline:
        try:
            ended, status = os.waitpid(pid, os.WNOHANG)
        except ChildProcessError:  # It was asked for before.
            return 0
        if ended:
            return os.waitstatus_to_exitcode(status)
        time.sleep(0.002)
    return None
