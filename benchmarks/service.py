"""What `arena serve` costs: a queue against runs in turn, open pages, and a store with a past."""

import argparse
import contextlib
import http.client
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from harness import ARENA

import arena

GAME = "openspiel:connect_four"
BOT = """
import random
def act(view, budget):
    sum(range(3000))  # It thinks for a moment.
    return view.legal[({number} + random.randrange(7)) % len(view.legal)]
"""
SEEDS, PAGES, POLL_SECONDS = 5_000, 20, 1.5  # The last is as in the pages' own script.


class Server:
    def __init__(self, address: str) -> None:
        self._port, self._token = urlsplit(address).port, address.partition("=")[2]

    def get(self, path: str, tag: str | None = None) -> tuple[str, str]:
        """Its text and its tag."""
        headers = {"Authorization": f"Bearer {self._token}"} | (
            {"If-None-Match": tag} if tag else {}
        )
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
            assert response.status in (200, 304), path
            return response.read().decode(), response.getheader("ETag", "")

    def wait(self) -> None:
        while '"run"' in self.get("/api/queue")[0]:
            time.sleep(0.3)

    def side_pages(self, run: str) -> list[str]:
        sides = re.findall(r"/sides/\w+", self.get(f"/runs/{run}")[0])
        return [f"/runs/{run}{each}" for each in sides]


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[Server]:
    words, pipe = [*ARENA, "serve", "--port", "0"], subprocess.PIPE
    with subprocess.Popen(words, cwd=folder, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            server = Server(process.stdout.readline().decode().strip())
            server.get("/")
            yield server
        finally:
            process.terminate()


def matches(folder: Path, *before: str) -> list[str]:
    """Three, each of its own Python files. Returns what each printed."""
    printed = []
    for number in (0, 2, 4):
        sides = [f"bot{number}.py", f"bot{number + 1}.py"]
        for at, name in enumerate(sides):
            (folder / name).write_text(BOT.format(number=number + at))
        words = [*ARENA, *before, "match", *sides, "--game", GAME, "--seeds", f"0:{SEEDS}"]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        assert done.returncode in (0, 1, 4), done.stderr
        printed.append(done.stdout.strip())
    return printed


def in_turn(folder: Path) -> float:
    started = time.perf_counter()
    matches(folder)
    return time.perf_counter() - started


def queued(folder: Path, pages: int = 0) -> float:
    """From the first submission to the last verdict. The open pages are of every live kind."""
    with serving(folder) as server:
        started, is_over = time.perf_counter(), threading.Event()
        runs = matches(folder, "submit")

        def keep_open(number: int) -> None:
            run, tag = runs[number % 3], None
            paths = ["/", f"/runs/{run}", *server.side_pages(run)]
            path = paths[number % 4] + f"?order=worst&limit={50 + number}" * (number % 8 == 2)
            while not is_over.wait(POLL_SECONDS if tag else 0):
                tag = server.get(path, tag)[1]

        readers = [threading.Thread(target=keep_open, args=[each]) for each in range(pages)]
        for reader in readers:
            reader.start()
        server.wait()
        seconds = time.perf_counter() - started
        is_over.set()
        for reader in readers:
            reader.join()
        return seconds


def play(rounds: int) -> None:
    times: list[list[float]] = []
    for _ in range(rounds):
        with contextlib.ExitStack() as stack:
            a, b, c = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(3))
            times.append([in_turn(a), queued(b), queued(c, PAGES)])
        print("In turn {:.1f} s; queued {:.1f} s; with open pages {:.1f} s".format(*times[-1]))
    print(f"Queued / in turn: {statistics.median(it[1] / it[0] for it in times):.2f}")
    print(f"{PAGES} open pages / none: {statistics.median(it[2] / it[1] for it in times):.2f}")


def fill(folder: Path, runs: int, games: int) -> None:
    """Half of the games are in the last run, so that a page of it has more to pass over."""
    folder.mkdir(exist_ok=True)
    store = folder / "arena.db"
    with arena.warm_workers():
        for number in range(len(arena.runs(db=store).runs), runs):
            pairs = games // 4 if number == runs - 1 else games // 4 // (runs - 1)
            seeds = range(number * 10_000, number * 10_000 + pairs)
            arena.match("lowest", "centre", seeds=seeds, max_moves=2, db=store)


def answer_times(folder: Path) -> dict[str, float]:
    """The median milliseconds of pages that are made anew each time."""
    with serving(folder) as server:
        side = server.side_pages(arena.runs(db=folder / "arena.db").runs[-1].run)[0]
        times = {}
        for name, path in {"The list of runs": "/", "A page of games": side}.items():
            seconds = []
            for _ in range(21):
                time.sleep(0.15)  # longer than the server keeps a page of this cost
                started = time.perf_counter()
                server.get(path)
                seconds.append(time.perf_counter() - started)
            times[name] = 1000 * statistics.median(seconds)
        return times


def past(folder: Path) -> None:
    fill(folder / "small", 10, 10_000)
    fill(folder / "large", 1_000, 1_000_000)
    small, large = answer_times(folder / "small"), answer_times(folder / "large")
    for name, ms in large.items():
        print(f"{name}: {ms:.1f} ms against {small[name]:.1f}, or {ms / small[name]:.2f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["play", "past"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the stores")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        play(arguments.rounds) if arguments.part == "play" else past(
            arguments.keep or Path(scratch)
        )
