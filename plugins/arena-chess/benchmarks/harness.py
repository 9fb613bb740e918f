"""CPU a move of Arena's coordinator and worker, beside a `chess.engine` loop. Engines excluded.

Usage: python harness.py [ENGINE [PAIRS [WORKERS]]]
"""

import shlex
import sys
import tempfile
import threading
import time
from pathlib import Path

import chess
import chess.engine
import psutil

import arena

TARGET_MICROSECONDS = 70


class WorkerMeter(threading.Thread):
    """Reads this process's children as they run: their rusage would include the engines."""

    def __init__(self, expected: int) -> None:
        super().__init__()
        self.expected = expected
        self.finished = threading.Event()
        self.workers: dict[psutil.Process, float] = {}
        self.own = 0.0

    def run(self) -> None:
        while not self.finished.wait(0.02):
            for worker in (
                psutil.Process().children() if len(self.workers) < self.expected else self.workers
            ):
                try:
                    times = worker.cpu_times()
                    self.workers[worker] = times.user + times.system
                except psutil.NoSuchProcess:
                    continue
        self.own = time.thread_time()


def arena_match(engine: str, pairs: int, workers: int, db: Path) -> tuple[float, float, int]:
    """The CPU seconds of the coordinator and of the worker, and the moves played."""
    sides = [f'uci(command="{engine}", options={{"Hash": {size}}})' for size in (1, 2)]
    meter, started = WorkerMeter(workers), time.process_time()
    meter.start()
    try:
        result = arena.match(*sides, work=1, seeds=range(pairs), workers=workers, db=db)
    finally:
        meter.finished.set()
        meter.join()
    coordinator = time.process_time() - started - meter.own
    if result.verdict == "invalid":
        sys.exit(str(result))
    return coordinator, sum(meter.workers.values()), sum(r["moves"] for r in arena.export(db=db))


def python_chess_loop(engine: str, games: int) -> float:
    """CPU seconds a move, from the same openings."""
    game, moves = arena.load("game", "chess"), 0
    with (
        chess.engine.SimpleEngine.popen_uci(shlex.split(engine)) as white,
        chess.engine.SimpleEngine.popen_uci(shlex.split(engine)) as black,
    ):
        started = time.process_time()
        for seed in range(games):
            board = chess.Board(game.start(seed).opening)
            while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
                side = white if board.turn else black
                move = side.play(board, chess.engine.Limit(nodes=1), game=seed).move
                assert move
                board.push(move)
                moves += 1
        return (time.process_time() - started) / moves


def main(engine: str = "stockfish", pairs: str = "500", workers: str = "2") -> None:
    with tempfile.TemporaryDirectory() as folder:
        arena_match(engine, 2, 1, Path(folder, "warm.db"))  # loads the coordinator's imports
        coordinator, worker, moves = arena_match(
            engine, int(pairs), int(workers), Path(folder, "arena.db")
        )
    ours, theirs = (coordinator + worker) / moves * 1e6, python_chess_loop(engine, 30) * 1e6
    print(f"{moves:,} moves of one node, with the worker's start and the audit included")
    print(f"coordinator   {coordinator / moves * 1e6:6.1f} µs a move")
    print(f"worker        {worker / moves * 1e6:6.1f}")
    print(f"Arena         {ours:6.1f}  (target {TARGET_MICROSECONDS})")
    print(f"chess.engine  {theirs:6.1f}  ({theirs / ours:.1f} times as much)")


if __name__ == "__main__":
    main(*sys.argv[1:])
