"""Kills the coordinator or a worker at random moments, and compares with an unbroken run."""

import argparse
import contextlib
import random
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil
from harness import ARENA, VERDICT_STATUSES

import arena

MATCHES = (
    ["match", "fair_d1", "random", "--seeds", "0:6000"],
    ["match", "fair_d1(samples=4)", "fair_d1", "--sprt", "-2500,2500", "--seeds", "0:6000"],
)
_INVALID = 3


def outcome(store: Path) -> object:
    """All that a run must reproduce: its games without their timings, and its verdict."""
    games = list(arena.export(db=store))
    for each in games:
        for figures in (each, *each["seats"]):
            del figures["seconds"]
    result = arena.show(db=store)
    return games, result.run, result.verdict, result.pairs, result.delta


def start(words: list[str], store: Path) -> psutil.Popen:
    # A game whose worker is killed twice stands as a failure until it is retried.
    command = [*ARENA, *words, "--workers", "2", "--retry", "--db", str(store)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def harass(process: psutil.Popen, chance: random.Random, kills: Counter[str], most: int) -> int:
    """Kill its workers until its own turn comes or it ends. Returns its exit status."""
    seen: set[psutil.Process] = set()
    while process.poll() is None and kills.total() < most:
        time.sleep(chance.uniform(0, 1.6))
        with contextlib.suppress(psutil.NoSuchProcess):
            workers = process.children()
            seen.update(process.children(recursive=True))
            victim = chance.choice(workers) if workers and chance.random() < 0.6 else process
            if victim.status() != psutil.STATUS_ZOMBIE:
                victim.kill()
                kills["coordinator" if victim is process else "worker"] += 1
            if victim is process:
                break
    status = process.wait() or 0
    _, left = psutil.wait_procs(seen, timeout=0.1)
    for each in left:
        with contextlib.suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            if each.status() != psutil.STATUS_ZOMBIE:
                each.wait(5)
        with contextlib.suppress(psutil.NoSuchProcess):
            assert each.status() == psutil.STATUS_ZOMBIE, f"{each} outlived its coordinator"
    return status


def main(folder: Path, most: int, seed: int) -> None:
    chance = random.Random(seed)
    expected = []
    for index, words in enumerate(MATCHES):
        assert start(words, folder / f"whole{index}.db").wait() in VERDICT_STATUSES
        expected.append(outcome(folder / f"whole{index}.db"))
    kills: Counter[str] = Counter()
    runs = 0
    while kills.total() < most:
        store, index = folder / f"{runs}.db", runs % len(MATCHES)
        status = None
        while status not in VERDICT_STATUSES:
            before = kills.total()
            status = harass(start(MATCHES[index], store), chance, kills, most)
            # Killing one worker twice makes a run invalid, or stops it from starting.
            allowed = (-9, 2, _INVALID) if kills.total() > before else ()
            assert status in (*VERDICT_STATUSES, *allowed), f"exit status {status}"
        assert outcome(store) == expected[index], f"{store.name} differs from the unbroken run"
        verification = arena.verify(db=store)
        assert verification.passed, verification
        with contextlib.closing(sqlite3.connect(store)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        runs += 1
    print(
        f"{kills['coordinator']} coordinators and {kills['worker']} workers killed in {runs} runs: "
        "each equals the unbroken run, and verifies"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.kills, arguments.seed)
