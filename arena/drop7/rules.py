"""The move simulator. Compiled."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, SupportsIndex, final

from mypy_extensions import i64, u64

from arena import IllegalAction, InputError
from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import WORD, Board, open_columns
from arena.drop7.lowlevel.deals import LOW_32, SeededDeal, mix
from arena.drop7.position import Position, pack, unpack, whole_number

MAX_RISE_BONUS: Final = 1_000_000_000


def legal_column(board: Board, action: object) -> u64:
    """The column that an action names, or else IllegalAction."""
    if type(action) is int and 0 <= action < 7:
        column: u64 = action
    else:
        try:
            column = whole_number("a column", action, 0, 6)
        except InputError as error:
            raise IllegalAction(str(error)) from None
    if not open_columns(board) >> column & 1:
        raise IllegalAction(f"column {column} is full")
    return column


@final
class Outcome:
    """What one move did."""

    def __init__(self, position: Position, move: engine.Move) -> None:
        _board, points, end, (_chain_points, waves, clears, reveals, _emptied) = move
        self.position: Final = position
        self.points: Final[int] = points  # bonuses included
        self.end: Final = engine.END_NAMES[i64(end)]
        self.waves: Final[int] = waves
        self.clears: Final[int] = clears
        self.reveals: Final[int] = reveals

    def __repr__(self) -> str:
        return (
            f"Outcome(position={self.position!r}, points={self.points}, end={self.end!r}, "
            f"waves={self.waves}, clears={self.clears}, reveals={self.reveals})"
        )


class _ChosenDeal(SeededDeal):
    """The caller's reveals first, and then the seed's."""

    def __init__(self, seed: u64, chosen: list[int]) -> None:
        super().__init__(seed)
        self.chosen = chosen

    def face(self, cell: u64, covers: u64) -> u64:
        if self.chosen:
            return self.chosen.pop(0)
        return super().face(cell, covers)


@final
class Rules:
    """Drop7's rules. A policy gets those of the game in play as `seat.rules`."""

    def __init__(self, rise_bonus: SupportsIndex = engine.RISE_BONUS) -> None:
        self.rise_bonus: Final = whole_number("rise_bonus", rise_bonus, 0, MAX_RISE_BONUS)

    def play(
        self,
        position: Position,
        column: SupportsIndex,
        *,
        seed: SupportsIndex = 0,
        reveals: Iterable[SupportsIndex] | None = None,
    ) -> Outcome:
        """Simulate dropping the position's disc in a column.

        `seed` draws the next disc and the values of the covers that open. `reveals` fixes the
        first of those values, wave by wave in reading order.
        """
        board, disc, rise = unpack(position)
        bits: u64 = (seed if type(seed) is int else seed.__index__()) & WORD
        folded = (bits & LOW_32) ^ mix(bits >> 32)
        if reveals is None:
            deal = SeededDeal(folded)
        else:
            deal = _ChosenDeal(folded, [whole_number("a reveal", face, 1, 7) for face in reveals])
        following = deal.disc(1)
        move = engine.play(board, disc, rise, legal_column(board, column), deal, self.rise_bonus)
        return Outcome(pack(move[0], following, engine.next_rise(rise)), move)

    def __reduce__(self) -> tuple[object, tuple[int]]:
        return Rules, (self.rise_bonus,)

    def __repr__(self) -> str:
        return f"Rules(rise_bonus={self.rise_bonus})"
