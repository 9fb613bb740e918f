"""CPU time to load a large book, beside python-chess parsing and checking the same positions.

Usage: python books.py [POSITIONS]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import chess

import arena


def main(positions: str = "200000") -> None:
    seeded = arena.load("game", "chess(plies=12)")
    fens = [seeded.start(seed).opening for seed in range(int(positions))]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "book.epd")
        path.write_text("\n".join(fens))
        started = time.process_time()
        book = arena.load("game", f"chess(book={json.dumps(str(path))})")
        ours = time.process_time() - started
    sample, started = fens[:10_000], time.process_time()
    assert all(chess.Board(fen).is_valid() for fen in sample)
    theirs = (time.process_time() - started) * len(fens) / len(sample)
    print(f"{book.openings:,} openings in {ours:.1f} s: {ours / len(fens) * 1e6:.0f} µs a line")
    print(f"chess.Board(fen).is_valid() takes {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
