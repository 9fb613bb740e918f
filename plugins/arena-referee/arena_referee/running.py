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


@contextlib.contextmanager
def launchers(bots: Sequence[arena.Command]) -> Iterator[list[str]]:
    """For each bot, the path of a script that becomes it.

    Referees start a bot through a shell, or split its command at spaces, or take it for a path.
    One plain word means the same to them all, and it can carry the bot's folder too.
    """
    with tempfile.TemporaryDirectory(prefix="arena-referee-") as folder:
        started = Path(folder, "started")
        started.touch()
        paths = [Path(folder, f"seat{seat}") for seat in range(len(bots))]
        for path, bot in zip(paths, bots, strict=True):
            path.write_bytes(os.fsencode(_script(bot, started)))
            path.chmod(0o700)
        if not (_PLAIN_PATH.fullmatch(folder) and os.access(paths[0], os.X_OK)):
            raise RefereeError(
                f"bots cannot be started from {Path(folder).parent}. Set TMPDIR to a folder that"
                " allows programs, with no spaces or punctuation in its path"
            )
        try:
            yield list(map(str, paths))
        finally:
            _end_leftovers(started)


def _script(bot: arena.Command, started: Path) -> str:
    lines = ["#!/bin/sh", f"echo $$ >> {shlex.quote(str(started))}"]
    if bot.cwd:
        lines.append(f"cd {shlex.quote(bot.cwd)} || exit")
    if bot.python_path:
        lines.append(f"export PYTHONPATH={shlex.quote(_python_path(bot))}")
    return "\n".join([*lines, f'exec {shlex.join(bot.argv)} "$@"\n'])


def _python_path(command: arena.Command) -> str:
    return os.pathsep.join(filter(None, [*command.python_path, os.environ.get("PYTHONPATH")]))


def _end_leftovers(started: Path) -> None:
    """A bot that the referee gave up on would otherwise take a core from every later game."""
    with contextlib.suppress(OSError):
        for pid in started.read_text().split():
            with contextlib.suppress(psutil.Error, OSError, ValueError):
                # Outside the worker's group, the number may have passed to a stranger.
                if os.getpgid(int(pid)) == os.getpgrp():
                    _end_with_children(psutil.Process(int(pid)))


def _end_with_children(bot: psutil.Process) -> None:
    for process in (bot, *bot.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            process.kill()


def output_of(referee: arena.Command) -> str:
    """What it printed. There is no deadline here: Arena watches the worker from outside."""
    with _started(referee) as process:
        try:
            printed, log = _read_until_exit(process)
        except BaseException:
            process.kill()
            raise
    sys.stderr.write(log)
    if status := process.returncode:
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        raise RefereeError(f"the referee {how}. It printed {excerpt(log.strip() or printed)}")
    return printed


def _started(referee: arena.Command) -> subprocess.Popen[bytes]:
    environment = {"PYTHONPATH": _python_path(referee)} if referee.python_path else {}
    try:
        return subprocess.Popen(
            referee.argv,
            cwd=referee.cwd,
            env={**os.environ, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise RefereeError(
            f"cannot start {referee.argv[0]}: {error.strerror}. It must be a program for this"
            " machine, or a script with a #! line"
        ) from None


def _read_until_exit(process: subprocess.Popen[bytes]) -> tuple[str, str]:
    """The ends of its stdout and stderr. A bot may flood those, or hold them open for ever."""
    assert process.stdout and process.stderr
    printed, log, exited = bytearray(), bytearray(), False
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, (printed, _MOST_OUTPUT_BYTES))
        pipes.register(process.stderr, selectors.EVENT_READ, (log, _MOST_LOG_BYTES))
        while pipes.get_map() and not exited:
            exited = process.poll() is not None  # If so, one more read takes all that it wrote.
            for pipe, _ in pipes.select(0 if exited else _POLL_SECONDS):
                kept, most = pipe.data
                if chunk := os.read(pipe.fd, _PIPE_BYTES):
                    kept += chunk
                    del kept[:-most]
                else:
                    pipes.unregister(pipe.fd)
    return printed.decode(errors="replace"), log.decode(errors="replace")
