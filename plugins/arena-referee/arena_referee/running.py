"""Runs the referee once, with a launcher for each bot."""

import contextlib
import os
import re
import selectors
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil

import arena
from arena_referee.results import RefereeError, excerpt

_MOST_OUTPUT_BYTES = 2**23
_MOST_LOG_BYTES = 2**16
_PIPE_BYTES = 2**20  # as much as any pipe holds
_POLL_SECONDS = 0.05
_PLAIN_PATH = re.compile(r"[\w./+@-]+")


class Launchers:
    """For each bot, the path of a script that becomes it.

    Referees start a bot through a shell, or split its command at spaces, or take it for a path.
    One plain word means the same to them all, and it can carry the bot's folder too.
    """

    def __init__(self, bots: Sequence[arena.Command], folder: Path) -> None:
        self._bots, self._started = bots, set[int]()
        self.paths = [folder / f"seat{seat}" for seat in range(len(bots))]
        self.logs: dict[int, arena.Command] = {}  # by the pipe that has a copy of its stderr
        for path, bot in zip(self.paths, bots, strict=True):
            path.with_suffix(".pids").touch()
            path.write_bytes(os.fsencode(_script(bot, path)))
            path.chmod(0o700)
            if bot.log:
                os.mkfifo(path.with_suffix(".stderr"))
                os.mkfifo(path.with_suffix(".log"))
                self.logs[os.open(path.with_suffix(".log"), os.O_RDWR | os.O_NONBLOCK)] = bot

    def report_starts(self) -> None:
        """Tells Arena of each bot's processes, so that it can hold them to the bot's limits."""
        for path, bot in zip(self.paths, self._bots, strict=True):
            with contextlib.suppress(OSError, ValueError):
                for pid in set(map(int, path.with_suffix(".pids").read_text().split())):
                    if pid not in self._started and bot.on_start:
                        bot.on_start(pid)
                    self._started.add(pid)

    def close(self) -> None:
        """A bot that the referee gave up on would otherwise take a core from every later game."""
        self.report_starts()
        for pid in self._started:
            with contextlib.suppress(psutil.Error, OSError):
                # Outside the worker's group, the number may have passed to a stranger.
                if os.getpgid(pid) == os.getpgrp():
                    _end_with_children(psutil.Process(pid))
        for pipe, bot in self.logs.items():
            with contextlib.suppress(BlockingIOError):
                bot.write_log(os.read(pipe, _PIPE_BYTES))
            os.close(pipe)


@contextlib.contextmanager
def launchers(bots: Sequence[arena.Command]) -> Iterator[Launchers]:
    with (
        tempfile.TemporaryDirectory(
            prefix="referee-", dir=os.environ.get("ARENA_TMPDIR")
        ) as folder,
        contextlib.closing(Launchers(bots, Path(folder))) as made,
    ):
        if not (_PLAIN_PATH.fullmatch(folder) and os.access(made.paths[0], os.X_OK)):
            raise RefereeError(
                f"bots cannot be started from {tempfile.gettempdir()}. Set TMPDIR to a folder that"
                " allows programs, with no spaces or punctuation in its path"
            )
        yield made


def _script(bot: arena.Command, path: Path) -> str:
    """The referee still gets the bot's stderr, from which some take their metrics."""
    pids, stderr, log = (
        shlex.quote(str(path.with_suffix(each))) for each in (".pids", ".stderr", ".log")
    )
    lines = ["#!/bin/sh", f"echo $$ >> {pids}"]
    if bot.cwd:
        lines.append(f"cd {shlex.quote(bot.cwd)} || exit")
    lines += [f"export {name}={shlex.quote(value)}" for name, value in bot.environment().items()]
    if bot.log:
        lines += [f"tee {log} >&2 < {stderr} &", f"exec 2> {stderr}"]
    return "\n".join([*lines, f'exec {shlex.join(bot.argv)} "$@"\n'])


def _end_with_children(bot: psutil.Process) -> None:
    for process in (bot, *bot.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            process.kill()


def output_of(referee: arena.Command, bots: Launchers) -> str:
    """What it printed. There is no deadline here: Arena watches the worker from outside."""
    with _started(referee) as process:
        try:
            printed, log = _read_until_exit(process, bots)
        except BaseException:
            process.kill()
            raise
    sys.stderr.write(log)
    if status := process.returncode:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise RefereeError(f"the referee {how}. It printed {excerpt(log.strip() or printed)}")
    return printed


def _started(referee: arena.Command) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            referee.argv,
            cwd=referee.cwd,
            env={**os.environ, **referee.environment()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise RefereeError(
            f"cannot start {referee.argv[0]}: {error.strerror}. It must be a program for this"
            " machine, or a script with a #! line"
        ) from None


def _read_until_exit(process: subprocess.Popen[bytes], bots: Launchers) -> tuple[str, str]:
    """The ends of its stdout and stderr. A bot may flood those, or hold them open for ever."""
    assert process.stdout and process.stderr
    printed, log, exited = bytearray(), bytearray(), False
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, (printed, _MOST_OUTPUT_BYTES))
        pipes.register(process.stderr, selectors.EVENT_READ, (log, _MOST_LOG_BYTES))
        for descriptor in bots.logs:
            pipes.register(descriptor, selectors.EVENT_READ)
        while len(pipes.get_map()) > len(bots.logs) and not exited:
            bots.report_starts()
            exited = process.poll() is not None  # If so, one more read takes all that it wrote.
            for pipe, _ in pipes.select(0 if exited else _POLL_SECONDS):
                chunk = os.read(pipe.fd, _PIPE_BYTES)
                if pipe.fd in bots.logs:
                    bots.logs[pipe.fd].write_log(chunk)
                elif chunk:
                    kept, most = pipe.data
                    kept += chunk
                    del kept[:-most]
                else:
                    pipes.unregister(pipe.fd)
    return printed.decode(errors="replace"), log.decode(errors="replace")
