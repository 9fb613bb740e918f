"""Runs `arena` as a user would, and measures it from outside."""

import contextlib
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

ARENA = [sys.executable, "-Pm", "arena"]
VERDICT_STATUSES = (0, 1, 4)


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_mb: float  # of the whole tree of processes together
    coordinator_cpu: float


def measure(*words: object) -> Measured:
    started = time.perf_counter()
    process = psutil.Popen(
        [*ARENA, *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak, cpu, status = 0, 0.0, None
    while status is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(each.memory_info().rss for each in (process, *process.children(True)))
            )
            cpu = sum(process.cpu_times()[:2])
        with contextlib.suppress(psutil.TimeoutExpired):
            status = process.wait(0.2)
    if status not in VERDICT_STATUSES:
        raise SystemExit(f"arena {words} exited with {status}")
    return Measured(time.perf_counter() - started, peak / 2**20, cpu)


@contextlib.contextmanager
def dask_cluster(folder: Path, workers: int) -> Iterator[str]:
    """A scheduler and workers on the loopback address. Gives the scheduler's address."""
    file = folder / "scheduler.json"
    common = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        str(file),
    ]
    roles = [["scheduler", "--port", "0"]] + [
        ["worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
    ] * workers
    processes = [
        subprocess.Popen([sys.executable, "-m", "dask", *role, *common], stderr=subprocess.DEVNULL)
        for role in roles
    ]
    try:
        from distributed import Client

        with Client(scheduler_file=str(file), timeout=60) as client:  # type: ignore[no-untyped-call]
            client.wait_for_workers(workers, timeout=60)
        yield json.loads(file.read_text())["address"]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def watched(
    folder: Path, *words: str, python: str = sys.executable, program: str = "bot"
) -> tuple[float, int, float, float]:
    """Wall seconds; the most processes and megabytes at once; and CPU seconds but `program`'s."""
    command, started = [python, "-Pm", "arena", *words], time.perf_counter()
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    most, megabytes, cpu = 0, 0.0, dict[int, float]()
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            megabytes = max(megabytes, sum(each.memory_info().rss for each in family) / 2**20)
            most = max(most, len(family))
            cpu |= {it.pid: sum(it.cpu_times()[:2]) for it in family if it.name() != program}
        except psutil.Error:
            continue
        time.sleep(0.02)
    assert process.returncode in VERDICT_STATUSES
    return time.perf_counter() - started, most, megabytes, sum(cpu.values())
