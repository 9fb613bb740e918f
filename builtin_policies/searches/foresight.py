"""An exact search of a scripted round's next moves. Compiled."""

from __future__ import annotations

from time import perf_counter
from typing import Final, final

from mypy_extensions import i64, u64

from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import Board, open_columns, tagged
from arena.drop7.lowlevel.deals import Script, ScriptedDeal
from arena.drop7.lowlevel.memo import Memo
from arena.drop7.position import Position, pack
from builtin_policies.simple import column_at, most_central

_LOST_MOVE: Final = -1e14  # for each move of the horizon that a line does not survive
_WORST: Final = -1e300
_TABLE_BITS: Final = 16


@final
class Foresight:
    """Follows one round from its opening: `choose` a column, and then `advance` by it."""

    def __init__(self, script: Script, rise_bonus: u64, counts_clears: bool) -> None:
        self.work: i64 = 0  # moves simulated by the last `choose`
        self._deal: Final = ScriptedDeal(script)
        self._rise_bonus = rise_bonus
        self._counts_clears = counts_clears
        self._board = engine.opening()
        self._rise: u64 = engine.CYCLE
        self._move: u64 = 1
        # One table in two halves, for a node is a board and what lies under its covers.
        self._boards: Final = Memo(_TABLE_BITS)
        self._latents: Final = Memo(_TABLE_BITS)
        self._work_limit: i64 = 0
        self._deadline = 0.0  # on `perf_counter`; 0 for none
        self._stopped = False
        self._choice: u64 = 0  # of the node that finished last

    def position(self) -> Position:
        return pack(self._board, self._deal.disc(self._move), self._rise)

    def advance(self, column: u64) -> None:
        disc = self._deal.disc(self._move)
        move = engine.play(self._board, disc, self._rise, column, self._deal, self._rise_bonus)
        self._board, self._rise = move[0], engine.next_rise(self._rise)
        self._move += 1

    def choose(self, horizon: u64, work_limit: i64, seconds: float | None) -> int:
        """Solve the next 1, 2, ... moves. A horizon that is cut short is thrown away."""
        self.work, self._work_limit, self._stopped = 0, work_limit, False
        self._deadline = 0.0 if seconds is None else perf_counter() + seconds
        column = most_central(open_columns(self._board))
        moves_left = self._deal.script.moves + 1 - self._move
        for depth in range(u64(1), min(horizon, moves_left) + 1):
            self._best_line(self._board, self._rise, self._move, depth)
            if self._stopped:
                break
            column = self._choice
        return column

    def _node_value(self, board: Board, rise: u64, move: u64, depth: u64) -> float:
        key = tagged(board, depth | (move & 0xFF) << 8)
        latent = tagged(self._deal.latent, move >> 8 & 0xFFFF)
        slot = self._boards.slot(key)
        if self._boards.holds(slot, key) and self._latents.holds(slot, latent):
            return self._boards.values[slot]
        value = self._best_line(board, rise, move, depth)
        if not self._stopped:
            self._boards.store(slot, key, value)
            self._latents.store(slot, latent, value)
        return value

    def _best_line(self, board: Board, rise: u64, move: u64, depth: u64) -> float:
        if depth > 1 and self._deadline != 0.0 and perf_counter() >= self._deadline:
            self._stopped = True
        deal = self._deal
        disc, latent, rises = deal.disc(move), deal.latent, deal.rises
        best = _WORST
        choice: u64 = 0
        for rank in range(u64(7)):
            column = column_at(rank)
            if not open_columns(board) >> column & 1:
                continue
            if self._stopped or self.work == self._work_limit:
                self._stopped = True
                break
            self.work += 1
            after, gain, end, tally = engine.play(board, disc, rise, column, deal, self._rise_bonus)
            if self._counts_clears:
                gain = tally[2]
            value = float(i64(gain))
            if end != engine.GOES_ON:
                value += _LOST_MOVE * float(i64(depth))
            elif depth > 1:
                value += self._node_value(after, engine.next_rise(rise), move + 1, depth - 1)
            deal.latent, deal.rises = latent, rises
            if value > best:
                best, choice = value, column
        self._choice = choice
        return best
