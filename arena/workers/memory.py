"""Whether a worker takes too much memory."""

import psutil


def excess_memory(pid: int, limit_mb: int | None, workers: int) -> int | None:
    """The bytes that a worker and its programs use, if that is more than they may."""
    if limit_mb is not None:
        limit = limit_mb << 20
    else:
        # With no limit given, act only when the machine is about to run out.
        machine = psutil.virtual_memory()
        if machine.available > machine.total // 10:
            return None
        limit = machine.total // (2 * workers)
    try:
        leader = psutil.Process(pid)
        used = sum(_own_memory(each) for each in (leader, *leader.children(recursive=True)))
    except psutil.Error:
        return None
    return used if used > limit else None


def _own_memory(process: psutil.Process) -> int:
    """Without the libraries' code, which a worker's processes share."""
    memory = process.memory_info()
    return int(memory.rss - getattr(memory, "shared", 0))
