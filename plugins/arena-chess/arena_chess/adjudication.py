"""Ending a game early when both sides' evaluations agree on its result."""

from dataclasses import dataclass
from typing import Literal

import arena

# With "fastchess", the evaluations need not agree on who is winning: a game is resigned by the
# first side to think itself lost after enough large ones. A capture or a pawn's move restarts the
# count for a draw.
Method = Literal["exact", "fastchess"]


@dataclass(frozen=True)
class Adjudication:
    resign_score: int | None = None
    resign_moves: int = 3
    draw_score: int | None = None
    draw_moves: int = 8
    draw_after: int = 40
    method: Method = "exact"

    def __post_init__(self) -> None:
        for name in ("resign_moves", "draw_moves", "draw_after"):
            switch = f"{name.partition('_')[0]}_score"
            if getattr(self, switch) is None and getattr(self, name) != getattr(Adjudication, name):
                raise arena.InputError(f"{name} has no effect alone. Give {switch} too.")
        if self.resign_score is not None and (self.draw_score or 0) >= self.resign_score:
            raise arena.InputError("draw_score must be less than resign_score.")

    @property
    def enabled(self) -> bool:
        return self.resign_score is not None or self.draw_score is not None


@dataclass(frozen=True)
class Rules(Adjudication):
    """What a policy is told of the game, as `seat.rules`."""

    chess960: bool = False


class Adjudicator:
    """Follows the evaluations of one game."""

    def __init__(self, rules: Adjudication, plies: int) -> None:
        self._rules = rules
        self._plies = plies  # since White's first move, the opening's included
        self._white = self._black = self._large = self._level = (
            0  # half-moves in a row that looked so
        )

    def add(self, centipawns: int | None, progress: bool) -> float | None:
        """Take a half-move's evaluation, from its player's side. Returns White's score, if over.

        `progress` is whether the move was a capture or a pawn's.
        """
        rules = self._rules
        self._plies += 1
        if progress and rules.method == "fastchess":
            self._level = 0
        if centipawns is None:
            self._white = self._black = self._large = self._level = 0
            return None
        if rules.resign_score is not None and rules.method == "fastchess":
            self._large = self._large + 1 if abs(centipawns) >= rules.resign_score else 0
            if centipawns < 0 and self._large >= 2 * rules.resign_moves:
                return 0.0 if self._plies % 2 else 1.0
        elif rules.resign_score is not None:
            centipawns *= 1 if self._plies % 2 else -1
            self._white = self._white + 1 if centipawns >= rules.resign_score else 0
            self._black = self._black + 1 if centipawns <= -rules.resign_score else 0
            if max(self._white, self._black) >= 2 * rules.resign_moves:
                return 1.0 if self._white else 0.0
        if rules.draw_score is not None:
            self._level = self._level + 1 if abs(centipawns) <= rules.draw_score else 0
            if self._level >= 2 * rules.draw_moves and self._plies >= 2 * rules.draw_after:
                return 0.5
        return None
