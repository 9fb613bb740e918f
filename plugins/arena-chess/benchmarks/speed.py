"""Arena beside fastchess: the start from a book, a very large book, and the CPU time of a move."""

import itertools
import re
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chess
from arena_chess.shortcut import can_move, moved
from arena_chess.squares import placement_of, squares_of
from jobs import Job, parser, run, unpacked

import arena

LARGE = 2_600_000
_TRIES = 5


def start(job: Job, fastchess: Path, folder: Path) -> None:
    """Four games. The tools take turns, so that a busy spell falls on both."""
    plain, walls = replace(job, book=unpacked(job.book, folder)), []
    for turn in range(_TRIES):
        cache = folder / f"cache-{turn}"
        costs = [
            run(plain.fastchess(fastchess), folder / f"theirs-{turn}", job.engine),
            run(job.arena(), folder / f"first-{turn}", job.engine, cache),
            run(job.arena(), folder / f"again-{turn}", job.engine, cache),
        ]
        walls.append([cost.wall for cost in costs])
    theirs, first, again = map(statistics.median, zip(*walls, strict=True))
    print(f"Four games at {job.nodes:,} nodes: fastchess takes {theirs:.2f} s")
    print(f"  Arena, indexing  {first:5.2f} s  {first / theirs:.2f} times (target 5)")
    print(f"  Arena, indexed   {again:5.2f} s  {again / theirs:.2f} times (target 1.5)")


def large(job: Job, fastchess: Path, folder: Path) -> None:
    """A whole match of two games of two half-moves, which bounds the time to start."""
    lines = unpacked(job.book, folder).read_text().splitlines()
    job = replace(job, book=folder / "large.epd", pairs=1)
    with job.book.open("w") as file:
        file.writelines(itertools.islice(_variations(lines), LARGE))
    theirs = run(job.fastchess(fastchess, "-maxmoves 1"), folder / "theirs", job.engine)
    ours = [*job.arena(), "--max-moves", "2"]
    first = run(ours, folder / "first", job.engine, folder / "cache")
    again = run(ours, folder / "again", job.engine, folder / "cache")
    indexed = re.findall(r"Indexed \S+ openings", (folder / "first/log").read_text())[0]
    print(f"Starting from {LARGE:,} lines: fastchess takes {theirs.wall:.2f} s. {indexed}")
    for name, cost in (("indexing", first), ("indexed ", again)):
        print(
            f"  Arena, {name}  {cost.wall:5.2f} s  {cost.wall / theirs.wall:.2f} times, "
            f"{cost.cpu:.2f} s of CPU, {cost.worker_megabytes:.0f} MB a worker"
        )
    print("  (targets, once indexed: 3 s and 150 MB)")


def _variations(lines: list[str]) -> Iterator[str]:
    """The positions after each quiet move of a pawn, a knight or a bishop."""
    for line in lines:
        placement, turn, castling = line.split()[:3]
        board, squares = chess.Board(f"{placement} {turn} {castling}"), squares_of(placement)
        movers = board.pawns | board.knights | board.bishops
        for move in board.generate_legal_moves(movers, ~board.occupied):
            following = moved(squares, move.from_square, move.to_square, squares[move.from_square])
            if not move.promotion and can_move(following, not board.turn):
                yield f"{placement_of(following)} {'wb'[board.turn]} {castling} - 0 9\n"


def moves(job: Job, fastchess: Path, folder: Path) -> None:
    """600 games, with every move's figures recorded. Starting up is counted too."""
    job = replace(job, pairs=300)
    run(replace(job, pairs=1).arena(), folder / "index", job.engine, folder / "cache")
    ours = run(job.arena(), folder / "ours", job.engine, folder / "cache")
    rows = list(arena.export(db=folder / "ours/arena.db"))
    job = replace(job, book=folder / "played.epd")
    job.book.write_text("".join({f"{row['opening']}\n": None for row in rows}))
    theirs = run(job.fastchess(fastchess), folder / "theirs", job.engine)
    counts = re.findall(r'PlyCount "(\d+)"', (folder / "theirs/fastchess.pgn").read_text())
    our_moves, their_moves = sum(row["moves"] for row in rows), sum(map(int, counts))
    one, other = ours.cpu / our_moves * 1e6, theirs.cpu / their_moves * 1e6
    print(f"600 games at {job.nodes:,} nodes: CPU a move, the engines' apart")
    print(f"  fastchess  {other:5.1f} µs  {their_moves:,} moves in {theirs.wall:.1f} s")
    print(f"  Arena      {one:5.1f} µs  {our_moves:,} moves in {ours.wall:.1f} s")
    print(f"  {one / other:.2f} times (target 0.6)")


def main() -> None:
    parts = {part.__name__: part for part in (start, large, moves)}
    options = parser(__doc__)
    options.add_argument("--only", choices=parts)
    options.add_argument("--nodes", type=int, default=200)
    given = options.parse_args()
    for name in [given.only] if given.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            job = Job(given.engine, given.book, 2, given.nodes)
            parts[name](job, given.fastchess, Path(folder))


if __name__ == "__main__":
    main()
