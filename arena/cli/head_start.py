"""Shortens the start of a match or a tournament, which is most of a short one."""

import contextlib
import gc
import os
from collections.abc import Iterator
from importlib import import_module


@contextlib.contextmanager
def head_start(workers: int | None) -> Iterator[None]:
    """Loads the library while the first workers load on other cores.

    It changes the whole process, so it is for commands, and not for a user's own program.
    """
    from arena.workers.process import starting_early, usable_cores

    # NumPy would start a thread for each core, which would spin there while the workers load.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with starting_early() as start_worker:
        gc.disable()
        start_worker()
        import_module("arena.api.opening")
        # Two sides are built at once. This worker comes later so as not to take the library's core.
        if (workers or usable_cores()) > 1:
            start_worker()
        import_module("arena.api.matches")
        gc.freeze()  # None of that is garbage, so no collection need look at it, even at exit.
        gc.enable()
        yield
