"""The policy `viability`: pick a mode, and rank the columns by what that mode wants. Compiled."""

from __future__ import annotations

from time import perf_counter
from typing import ClassVar, Final, final

from mypy_extensions import i64, u64

from arena import Budget
from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import Board, count, occupied, open_columns, peak_height
from arena.drop7.position import Position, unpack
from builtin_policies.chance import Chance, board_digest
from builtin_policies.searches.limits import allowed_work, thinking_seconds
from builtin_policies.simple import column_at, most_central
from builtin_policies.viability.inert import cracks, play_inert
from builtin_policies.viability.outlook import Outlook, capped_columns

_SAMPLES: Final = 7
_OUTLOOK_WORK: Final = 49  # at most
_COLUMN_WORK: Final = 1 + _SAMPLES * (1 + _OUTLOOK_WORK)


def _mode(board: Board, disc: u64, rise: u64, outlook: Outlook) -> str:
    cells = count(occupied(board))
    if peak_height(board) >= 6 or outlook.safe <= 1 or (rise == 1 and cells >= 27):
        return "emergency"
    if outlook.clog >= 16 and capped_columns(board):
        return "repair"
    if cells + rise + 7 >= 32 or outlook.bursting >> disc & 1:
        return "release"
    if outlook.digging >> disc & 1 or (board[3] & board[0] and outlook.digging):
        return "dig"
    return "charge"


@final
class _Prospect:
    """A column's sampled successors: the worst `safe` and `productive`, and totals of the rest."""

    def __init__(self, board: Board, disc: u64, rise: u64, column: u64, chance: Chance) -> None:
        self.survives = play_inert(board, disc, rise, column)[1]
        self.work: i64 = 1 + _SAMPLES
        self.safe: i64 = 7
        self.productive: i64 = 7
        self.deaths = self.headroom = self.clog = self.stored = self.release = i64(0)
        self.waves = self.clears = self.reveals = self.cracks = i64(0)
        for sample in range(i64(_SAMPLES)):
            chance.select(sample)
            after, _points, end, tally = engine.play(board, disc, rise, column, chance, 0)
            if end != engine.GOES_ON:
                self.deaths += 1
                continue
            self.waves += i64(tally[1])
            self.clears += i64(tally[2])
            self.reveals += i64(tally[3])
            self.cracks += i64(cracks(board, after, rise))
            self.headroom += i64(7 - peak_height(after))
            self._add(Outlook(after, engine.next_rise(rise)))

    def _add(self, outlook: Outlook) -> None:
        self.work += outlook.work
        self.safe = min(self.safe, outlook.safe)
        self.productive = min(self.productive, outlook.productive)
        self.clog += outlook.clog
        self.stored += outlook.stored
        self.release += outlook.release

    def merit(self, mode: str) -> list[int]:
        """To be compared item by item."""
        wants: dict[str, list[int]] = {
            "emergency": [self.headroom, self.clears, self.reveals],
            "repair": [-self.clog, self.clears],
            "release": [self.clears, self.reveals, self.waves],
            "dig": [self.reveals, self.cracks],
            "charge": [self.productive, self.release, self.stored],
        }
        survival: list[int] = [int(self.survives), -self.deaths, self.safe]
        return [*survival, *wants[mode], -self.clog, self.headroom, self.stored]


@final
class Viability:
    game: ClassVar[str] = "drop7"
    metered: ClassVar[bool] = True
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self) -> None:
        self._chance: Final = Chance(_SAMPLES)

    def mode(self, position: Position) -> str:
        board, disc, rise = unpack(position)
        return _mode(board, disc, rise, Outlook(board, rise))

    def act(self, observation: Position, budget: Budget) -> int:
        """The best of as many columns as the budget is sure to cover, from the centre out."""
        board, disc, rise = unpack(observation)
        limit, seconds, started = allowed_work(budget), thinking_seconds(budget), perf_counter()
        choice = most_central(open_columns(board))
        if limit < _OUTLOOK_WORK + _COLUMN_WORK:
            budget.spend(0)
            return choice
        outlook = Outlook(board, rise)
        mode, work = _mode(board, disc, rise, outlook), outlook.work
        self._chance.enter(board_digest(board), disc, rise, 1)
        best: list[int] = []
        for rank in range(u64(7)):
            late = seconds is not None and perf_counter() - started >= seconds
            if late or work + _COLUMN_WORK > limit:
                break
            if open_columns(board) >> column_at(rank) & 1:
                prospect = _Prospect(board, disc, rise, column_at(rank), self._chance)
                work += prospect.work
                if (merit := prospect.merit(mode)) > best:
                    best, choice = merit, column_at(rank)
        budget.spend(work)
        return choice
