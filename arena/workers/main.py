"""The main loop of a worker process."""

import contextlib
import faulthandler
import mmap
import os
import signal
from multiprocessing.connection import Connection
from pathlib import Path

from arena.play.component_cache import ComponentCache
from arena.play.faults import fault_of


def serve(channel: int, lifeline: int, pulse: int) -> None:
    _guard(channel, lifeline)
    faulthandler.enable()
    faulthandler.register(signal.SIGUSR1)  # the coordinator asks where a hung worker stands
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")  # spare the coordinator
    os.set_inheritable(channel, False)
    connection = Connection(channel)
    components = ComponentCache(memoryview(mmap.mmap(pulse, 0)).cast("q"))
    with contextlib.suppress(EOFError):
        while (task := connection.recv()) is not None:
            try:
                result = task.run(components)
            except BaseException as error:
                result = fault_of(components.pulse, error)
            connection.send(result)
    components.close()


def _guard(channel: int, lifeline: int) -> None:
    """Fork a guard that kills this process group when the coordinator goes, however it goes.

    A thread would not do: compiled code that hangs never gives up the interpreter.
    """
    if os.fork() == 0:
        try:
            os.close(channel)
            os.read(lifeline, 1)
        finally:
            os.killpg(0, signal.SIGKILL)
    os.close(lifeline)
