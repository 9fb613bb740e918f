"""The main loop of a worker process, and of the processes in which it runs users' code."""

from __future__ import annotations

import contextlib
import faulthandler
import mmap
import os
import pickle
import signal
from multiprocessing.connection import Connection
from pathlib import Path

from arena.hosts.channel import Channel
from arena.hosts.faults import OutOfTime, RuleBroken, fault_of
from arena.hosts.guard import Child, Guard, microseconds, start_guard
from arena.hosts.pulse import DEADLINE, REFEREE, RUNNING
from arena.play.component_cache import ComponentCache
from arena.play.flight import Advance
from arena.play.tasks import Task, needs_new_process, own_code_of

_KEPT_PROCESSES = 3


def serve(channel: int, lifeline: int, shared: int, *cores: int) -> None:
    if cores:
        os.sched_setaffinity(0, cores)
    pulse = memoryview(mmap.mmap(shared, 0)).cast("q")
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # the coordinator asks where a hung worker stands
    signal.signal(signal.SIGUSR2, lambda *_: _interrupt_if_late(pulse))
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # spare the coordinator
    if (guard := start_guard(pulse, lifeline, unwanted=channel)) is None:
        return
    os.set_inheritable(channel, False)
    connection = Connection(channel)
    components, apart = ComponentCache(pulse, guard, separates=True), _ProcessesByCode(guard, pulse)
    with contextlib.suppress(EOFError):
        while (task := pickle.loads(message := connection.recv_bytes())) is not None:
            if not isinstance(task, Advance):  # whose games go on from one task to the next
                components.warden.clear_table()
            connection.send_bytes(apart.run(task, message) or _run(task, components))
    apart.close()
    components.close()
    guard.drain()


class _ProcessesByCode:
    """A process for each user's code, so that nothing one bot does on import can reach another."""

    def __init__(self, guard: Guard, pulse: memoryview) -> None:
        self._guard, self._pulse = guard, pulse
        self._children: dict[object, Child] = {}

    def run(self, task: Task, message: bytes) -> bytes | None:
        """The pickled result; or None for a task that the worker can run itself."""
        code, new = own_code_of(task), needs_new_process(task)
        if not (code or new):
            return None
        child = self._children.pop(code, None)
        if child and new:
            child.close()
        if not child or new:
            child = self._guard.spawn(_serve_tasks)
        self._children[code] = child  # now the most recently used
        if len(self._children) > _KEPT_PROCESSES:
            self._children.pop(next(iter(self._children))).close()
        try:
            return child.ask(message)
        except RuleBroken as death:
            return pickle.dumps(fault_of(self._pulse, death))

    def close(self) -> None:
        while self._children:
            self._children.popitem()[1].close()


def _serve_tasks(channel: Channel, pulse: memoryview, guard: Guard) -> None:
    components = ComponentCache(pulse, guard)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            task = pickle.loads(channel.receive())
            components.warden.clear_table()
            channel.send(_run(task, components))
    components.close()


def _run(task: Task, components: ComponentCache) -> bytes:
    components.pulse[RUNNING] = components.pulse[REFEREE] = os.getpid()
    try:
        result = task.run(components)
    except BaseException as error:
        result = fault_of(components.pulse, error)
    return pickle.dumps(result, pickle.HIGHEST_PROTOCOL)


def _interrupt_if_late(pulse: memoryview) -> None:
    if 0 < pulse[DEADLINE] < microseconds():  # or else the seat has answered meanwhile
        raise OutOfTime
