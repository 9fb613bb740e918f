"""One job, as a command of Arena and of fastchess; and what a command costs."""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import psutil

SIDES: dict[str, dict[str, object]] = {"nnue": {}, "hce": {"Use NNUE": False}}
_SECONDS_BETWEEN_LOOKS = 0.05


@dataclass(frozen=True)
class Job:
    """Stockfish with its network against Stockfish without, at a fixed number of nodes."""

    engine: str
    book: Path
    pairs: int
    nodes: int = 200
    workers: int = 2

    def arena(self, rules: str = "") -> list[str]:
        sides = [
            f"{name}=uci(command={json.dumps(self.engine)}, options={json.dumps(options)})"
            for name, options in SIDES.items()
        ]
        game = f"chess(book={json.dumps(str(self.book))}{rules})"
        flags = f"--work {self.nodes} --cohort probe:{self.pairs} --workers {self.workers}"
        return [sys.executable, "-m", "arena", "match", *sides, "--game", game, *flags.split()]

    def fastchess(self, program: Path, rules: str = "") -> list[str]:
        command = [str(program)]
        for name, options in SIDES.items():
            command += ["-engine", f"cmd={self.engine}", f"name={name}"]
            command += [f"option.{key}={json.dumps(value)}" for key, value in options.items()]
        flags = (
            f"-each nodes={self.nodes} -rounds {self.pairs} -repeat -concurrency {self.workers} "
            f"-pgnout file=fastchess.pgn nodes=true {rules}"
        )
        return [*command, "-openings", f"file={self.book}", "format=epd", *flags.split()]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of every process but the engines
    worker_megabytes: float  # the most that any of those held, the first process apart


def run(command: list[str], folder: Path, engine: str, cache: Path | None = None) -> Cost:
    """In a new folder, and so with a new store."""
    folder.mkdir()
    own = {"ARENA_DB": str(folder / "arena.db"), "XDG_CACHE_HOME": str(cache or folder / "cache")}
    own["PYTHONDONTWRITEBYTECODE"] = ""  # An installed Arena has its bytecode.
    seconds: dict[psutil.Process, float] = {}
    most, started = 0, time.perf_counter()
    with (folder / "log").open("w") as log:
        first = psutil.Popen(command, cwd=folder, env=os.environ | own, stdout=log, stderr=log)
    while True:
        with contextlib.suppress(psutil.Error):
            for process in (first, *first.children(recursive=True)):
                if process.name() == Path(engine).name[:15]:
                    seconds.pop(process, None)  # It may have been seen just before it began.
                    continue
                seconds[process] = sum(process.cpu_times()[:2])
                most = most if process is first else max(most, process.memory_info().rss)
        with contextlib.suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
            status = first.wait(_SECONDS_BETWEEN_LOOKS)
            break
    if status not in (0, 1, 4):  # Arena's verdicts, but for `invalid`
        sys.exit((folder / "log").read_text())
    return Cost(time.perf_counter() - started, sum(seconds.values()), most / 1e6)


def unpacked(book: Path, folder: Path) -> Path:
    """fastchess reads no zip."""
    if not zipfile.is_zipfile(book):
        return book
    with zipfile.ZipFile(book) as archive:
        return Path(archive.extract(archive.namelist()[0], folder))


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("fastchess", type=lambda text: Path(text).resolve(), help="its program")
    made.add_argument("book", type=lambda text: Path(text).resolve(), help="EPD, or a zip of it")
    made.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    return made
