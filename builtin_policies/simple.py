"""Policies that do not search. Compiled."""

from __future__ import annotations

from typing import Any, ClassVar, Final, final

from mypy_extensions import i64, u64

from arena import Budget, Seat
from arena.drop7.lowlevel.bits import WORD, height_lanes, occupied, open_columns
from arena.drop7.position import Position, unpack

# Columns 3, 2, 4, 1, 5, 0, 6, a hex digit each from the right: the order that settles ties.
_CENTRE_OUT: Final = 0x6051423
GOLDEN_STEP: Final = 0x9E37_79B9_7F4A_7C15


def scramble(word: u64) -> u64:
    """SplitMix64's output, for a state that goes up by GOLDEN_STEP."""
    word = (word ^ word >> 30) * 0xBF58_476D_1CE4_E5B9 & WORD
    word = (word ^ word >> 27) * 0x94D0_49BB_1331_11EB & WORD
    return word ^ word >> 31


def column_at(rank: u64) -> u64:
    """The column that comes `rank`-th, from 0, going out from the centre."""
    return u64(_CENTRE_OUT) >> rank * 4 & 7


def most_central(columns: u64) -> u64:
    """Of the columns whose bits are set, the first going out from the centre."""
    for rank in range(u64(7)):
        if columns >> column_at(rank) & 1:
            return column_at(rank)
    raise ValueError("no column has room")


@final
class Centre:
    game: ClassVar[str] = "drop7"
    trained_on: ClassVar[tuple[range, ...]] = ()

    def act(self, observation: Position, budget: Budget) -> int:
        return most_central(open_columns(unpack(observation)[0]))


@final
class Lowest:
    game: ClassVar[str] = "drop7"
    trained_on: ClassVar[tuple[range, ...]] = ()

    def act(self, observation: Position, budget: Budget) -> int:
        heights = height_lanes(occupied(unpack(observation)[0]))
        best = column_at(0)
        for rank in range(u64(7)):
            column = column_at(rank)
            if heights >> column * 8 & 7 < heights >> best * 8 & 7:
                best = column
        return best


@final
class Random:
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self) -> None:
        self._state: u64 = 0
        self._rules: Any = None

    def reset(self, seat: Seat) -> None:
        self._state = seat.stream & WORD
        self._rules = seat.rules

    def act(self, observation: Any, budget: Budget) -> Any:
        legal = getattr(observation, "legal", None)
        if legal is not None:
            actions = legal if isinstance(legal, tuple) else tuple(legal)
            return actions[i64(self._draw() % u64(len(actions)))]
        if hasattr(self._rules, "random_action"):
            return self._rules.random_action()
        if hasattr(observation, "random_action"):
            return observation.random_action(self._draw())
        raise ValueError(
            "random cannot play this game: its observations have no `legal`, "
            "and its rules have no `random_action()`"
        )

    def probabilities(self, observation: Any) -> dict[Any, float]:
        """Of a game that lists its actions."""
        legal = tuple(observation.legal)
        return dict.fromkeys(legal, 1.0 / len(legal))

    def _draw(self) -> u64:
        """SplitMix64. Seeding Python's own generator would take longer than a game of Drop7."""
        self._state = (self._state + GOLDEN_STEP) & WORD
        return scramble(self._state)
