"""Short sequential chess tests in one store, on a large book: the second beside the last.

Usage: python many_tests.py [TESTS [OPENINGS]]
"""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

import chess

import arena


def write_book(path: Path, size: int) -> None:
    generator, positions = random.Random(0), set[str]()
    while len(positions) < size:
        board = chess.Board()
        while board.ply() < 6 and (moves := list(board.legal_moves)):
            board.push(generator.choice(moves))
        for move in list(board.legal_moves):
            board.push(move)
            positions.update([] if board.is_check() else [board.epd()])
            board.pop()
    path.write_text("\n".join(sorted(positions)))


def cpu_seconds() -> float:
    return sum(os.times()[:4])  # with those of the workers, which have ended


def one_test(folder: Path, number: int) -> tuple[float, int]:
    """Its CPU seconds and its bytes. Games of four plies make it nearly all registration."""
    db = folder / "arena.db"
    before, started = db.stat().st_size if db.exists() else 0, cpu_seconds()
    arena.match(
        "random",
        "random",
        game=f'chess(book="{folder / "book.epd"}")',
        sprt=(0, 100 + number / 1000),
        cohort="validation:2000" if number % 6 == 3 else None,
        max_moves=4,
        workers=1,
        db=db,
    )
    return cpu_seconds() - started, db.stat().st_size - before


def main(tests: str = "200", openings: str = "100000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_book(Path(folder, "book.epd"), int(openings))
        seconds, sizes = zip(*(one_test(Path(folder), it) for it in range(int(tests))), strict=True)
    early, late = statistics.mean(seconds[1:7]), statistics.mean(seconds[-6:])
    print(f"tests 2 to 7: {early:.2f} s each; the last six: {late:.2f} s; ratio {late / early:.2f}")
    print(f"a test adds {statistics.mean(sizes[1:]):,.0f} bytes, and at most {max(sizes[1:]):,}")


if __name__ == "__main__":
    main(*sys.argv[1:])
