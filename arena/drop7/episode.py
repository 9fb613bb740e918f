"""One game in progress. Compiled."""

from __future__ import annotations

from typing import Final, final

from mypy_extensions import i64, u64

from arena import Drawing, IllegalAction
from arena.drop7.lowlevel import engine
from arena.drop7.lowlevel.bits import count, landing, matching, occupied, put
from arena.drop7.lowlevel.deals import Deal, ScriptedDeal
from arena.drop7.position import Position, pack, rows_of
from arena.drop7.rounds import Round, round_of
from arena.drop7.rules import Rules, legal_column

METRICS: Final = (
    "rise_points",
    "chain_points",
    "board_clear_points",
    "clears",
    "reveals",
    "longest_chain",
    "mean_occupied",
)


@final
class Episode:
    def __init__(self, rules: Rules, deal: Deal) -> None:
        self.rules = rules
        self.end: str | None = None
        self.score: i64 = 0
        self._deal = deal
        self._last_move: u64 = 0  # none, unless a script runs out
        if isinstance(deal, ScriptedDeal):
            self._last_move = deal.script.moves
        self._board = engine.opening()
        self._disc = deal.disc(1)
        self._rise: u64 = engine.CYCLE
        self._moves: u64 = 0
        self._chain_points: u64 = 0
        self._board_clears: u64 = 0
        self._clears: u64 = 0
        self._reveals: u64 = 0
        self._longest_chain: u64 = 0
        self._occupied: u64 = 0
        self._dropped = (self._board, self._disc, u64(0))  # on which board, what, and where

    def observe(self) -> Position:
        return pack(self._board, self._disc, self._rise)

    def play(self, action: object) -> int:
        if self.end is not None:
            raise IllegalAction("the game is over")
        column = legal_column(self._board, action)
        board, points, end, (chain_points, waves, clears, reveals, emptied) = engine.play(
            self._board, self._disc, self._rise, column, self._deal, self.rules.rise_bonus
        )
        self._dropped = (self._board, self._disc, column)
        self._board = board
        self._moves += 1
        self._disc = self._deal.disc(self._moves + 1)
        self._rise = engine.next_rise(self._rise)
        self.score += i64(points)
        self._chain_points += chain_points
        self._board_clears += emptied
        self._clears += clears
        self._reveals += reveals
        self._longest_chain = max(self._longest_chain, waves)
        self._occupied += count(occupied(board))
        if end != engine.GOES_ON:
            self.end = engine.END_NAMES[i64(end)]
        elif self._moves == self._last_move:
            self.end = "cap"
        return column

    def metrics(self) -> dict[str, object]:
        board_clear_points = self._board_clears * engine.BOARD_CLEAR_BONUS
        return {
            "rise_points": u64(self.score) - self._chain_points - board_clear_points,
            "chain_points": self._chain_points,
            "board_clear_points": board_clear_points,
            "clears": self._clears,
            "reveals": self._reveals,
            "longest_chain": self._longest_chain,
            "mean_occupied": int(self._occupied) / max(int(self._moves), 1),
        }

    def hidden(self) -> Round | None:
        """A scripted round's whole script. None in a seeded game, whose covers hold no values."""
        deal = self._deal
        return round_of(deal.script) if isinstance(deal, ScriptedDeal) else None

    def action_text(self, seat: int, action: object) -> str:
        return f"a {self._disc} in column {action}"

    def draw(self) -> Drawing:
        rows = [row.replace("0", ".") for row in rows_of(self.observe())]
        if self.end is None:
            caption = f"next {self._disc}, rise in {self._rise}"
        else:
            caption = f"game over: {self.end.replace('_', ' ')}"
        marks = [self._new_disc(rows)] if self._moves else []
        return Drawing(rows, caption, marks, column_labels="0123456")

    def _new_disc(self, rows: list[str]) -> tuple[int, int]:
        """The top of its column; or, if it has been cleared, the empty cell above that."""
        before, disc, column = self._dropped
        cell = landing(before, column)
        cells = "".join(row[int(column)] for row in rows)
        top = cells.count(".")
        stayed = not matching(put(before, cell, disc)) & cell and cells[top:].startswith(str(disc))
        return top if stayed else max(top - 1, 0), int(column)
