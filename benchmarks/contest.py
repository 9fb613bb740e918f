"""A large contest's processes and memory; and what a move of a `program` costs the harness."""

import os
import subprocess
import tempfile
from pathlib import Path

from harness import watched

from arena.api.scaffold import new_bot

ENTRIES, GAMES_EACH = 200, 50
SHORT, LONG, ROUNDS = 4, 104, 200
HOLDS = "def act(table):\n    return 'hold' if table.at_stake >= {} else 'roll'\n# entry {}\n"


def large_field(folder: Path) -> None:
    """A quarter of the entries are in C, a quarter are Python programs, and half are policies."""
    for number in range(ENTRIES):
        path = folder / "bots" / f"{number}.{'c' if number % 4 == 0 else 'py'}"
        if number % 4 < 2:
            new_bot(path)
            path.write_text(f"{path.read_text()}{'//' if path.suffix == '.c' else '#'} {number}\n")
        else:
            path.write_text(HOLDS.format(number % 23 + 1, number))
    rules = 'game = "pig"\nfolder = "bots"\non_fault = "forfeit"\ntime = 200\n'
    (folder / "r.toml").write_text(f"{rules}games_each = {GAMES_EACH}\n")
    seconds, most, megabytes, _ = watched(
        folder, "tournament", "--roster", "r.toml", "-o", "a.html"
    )
    print(
        f"{ENTRIES} entries at {GAMES_EACH} games each, on {os.cpu_count()} cores: {seconds:.0f} s,"
        f" at most {most} processes and {megabytes:.0f} MB, with shared pages counted in each"
    )


def program_move(folder: Path) -> None:
    """The C starter, in a new process for each game. Start-up is left out by a difference."""
    new_bot(folder / "bot.c")
    subprocess.run(["cc", "-O2", "-o", "bot", "bot.c"], cwd=folder, check=True)

    def microseconds(policy: str) -> float:
        def cpu(seeds: int) -> float:
            game = ["--game", f"dilemma(rounds={ROUNDS})", "--seeds", f"0:{seeds}", "--fresh"]
            return watched(folder, "match", f"a={policy}", f"b={policy}", "--workers=1", *game)[3]

        return 1e6 * (cpu(5 * LONG) - cpu(5 * SHORT)) / (5 * (LONG - SHORT) * 2 * ROUNDS)

    program, bundled = microseconds("program:./bot"), microseconds("random")
    print(f"Arena's CPU a move: {program:.1f} µs for a program, and {bundled:.1f} µs for `random`")


if __name__ == "__main__":
    for each in (program_move, large_field):
        with tempfile.TemporaryDirectory() as scratch:
            each(Path(scratch))
