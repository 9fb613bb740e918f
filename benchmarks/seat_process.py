"""What a move costs a Python file in a process of its own, beside a bundled policy in the game's.

Both choose at random in the example plugin's prisoner's dilemma, whose observation is two short
strings. Start-up is left out, by taking the difference between a long run and a short one.
"""

import tempfile
from pathlib import Path

from harness import measure

BOT = "import random\n\ndef act(past):\n    return random.choice(past.legal)\n"
SHORT, LONG, MOVES_A_SEED = 100, 5_100, 40


def microseconds_a_move(policy: str, folder: Path, workers: int) -> float:
    def seconds(seeds: int) -> float:
        options = ["--seeds", f"0:{seeds}", "--workers", workers, "--db", folder / "a.db"]
        words = ["match", f"a={policy}", f"b={policy}", "--game", "dilemma", "--fresh", *options]
        return measure(*words).seconds

    games = 2 * (LONG - SHORT)
    return 1e6 * workers * (seconds(LONG) - seconds(SHORT)) / (games * MOVES_A_SEED)


def main(folder: Path) -> None:
    (bot := folder / "bot.py").write_text(BOT)
    for workers in (1, 2):
        shared, own = (microseconds_a_move(it, folder, workers) for it in ("random", str(bot)))
        print(
            f"{workers} at a time: {shared:.1f} µs a move in the game's process, and {own:.1f} µs"
            f" in its own: {own - shared:.1f} µs more"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
