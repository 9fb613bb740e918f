"""Do Arena and fastchess play the same games, with the same evaluations and results?"""

import io
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import chess.pgn
from jobs import Job, parser, run

RULES = ', resign_score=600, draw_score=10, adjudication="{}"'
THEIR_RULES = "-resign movecount=3 score=600 twosided=true -draw movenumber=40 movecount=8 score=10"

Moves = list[tuple[str, str]]  # each with its evaluation and depth
Games = dict[tuple[str, str], tuple[Moves, str]]  # by opening and White, with the result


def games_in(text: str) -> Games:
    stream, games = io.StringIO(text), {}
    while game := chess.pgn.read_game(stream):
        moves = [(node.uci(), node.comments[0].split()[0]) for node in game.mainline()]
        games[game.board().fen(), game.headers["White"]] = moves, game.headers["Result"]
    return games


def difference(ours: tuple[Moves, str], theirs: tuple[Moves, str]) -> str | None:
    for ply, (one, other) in enumerate(zip(ours[0], theirs[0], strict=False), 1):
        if one != other:
            return f"half-move {ply} is {one} here, and {other} there"
    if ours == theirs:
        return None
    return f"{ours[1]} after {len(ours[0])} half-moves here, {theirs[1]} after {len(theirs[0])}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--pairs", type=int, default=30)
    options.add_argument("--nodes", type=int, default=200)
    options.add_argument("--adjudication", default="fastchess")
    options.add_argument("--syzygy", type=lambda text: Path(text).resolve())
    given = options.parse_args()
    job = Job(given.engine, given.book, given.pairs, given.nodes)
    rules, their_rules = RULES.format(given.adjudication), THEIR_RULES
    if given.syzygy:
        rules, their_rules = (
            f'{rules}, syzygy="{given.syzygy}"',
            f"{their_rules} -tb {given.syzygy}",
        )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run(job.arena(rules), folder / "ours", job.engine)
        export = [sys.executable, "-m", "arena", "chess", "pgn", "--db", "ours/arena.db"]
        environment = os.environ | {"XDG_CACHE_HOME": str(folder / "ours/cache")}
        ours = games_in(subprocess.check_output(export, cwd=folder, env=environment, text=True))
        job = replace(job, book=folder / "played.epd")
        job.book.write_text("".join(f"{fen}\n" for fen in dict.fromkeys(fen for fen, _ in ours)))
        run(job.fastchess(given.fastchess, their_rules), folder / "theirs", job.engine)
        theirs = games_in((folder / "theirs/fastchess.pgn").read_text())
    differences = {key: why for key in ours if (why := difference(ours[key], theirs[key]))}
    for (fen, white), why in differences.items():
        print(f"{fen}, {white} as White: {why}")
    print(f"{len(ours) - len(differences)} of {len(ours)} games are the same")


if __name__ == "__main__":
    main()
