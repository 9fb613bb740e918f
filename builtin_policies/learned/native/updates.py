"""How an n-tuple network learns from its games. Compiled."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64, u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.memo import key_at
from builtin_policies.learned.native.selfplay import Learner
from builtin_policies.learned.native.tables import ONE, NTuple

LARGEST_WEIGHT: Final = 1000  # two of them, a shared and an own, still fit in 32 bits
COHERENCE_NOTES: Final = 2
ERROR_ONE: Final = 1 << 10  # an error of 1, in the sums of temporal coherence
_LIMIT: Final = LARGEST_WEIGHT * ONE
_LARGEST_SUM: Final = 1 << 30


def _rounded(number: float) -> i64:
    return i64(number + 1099511627776.5) - (1 << 40)  # shifted, as conversion rounds towards zero


def _add(cells: vec[i32], entry: i64, step: i64) -> None:
    cells[entry] = i32(max(min(i64(cells[entry]) + step, i64(_LIMIT)), i64(-_LIMIT)))


@final
class MonteCarlo(Learner):
    """After a game, each afterstate's N weights gain rate × (return − value when played) / N."""

    def __init__(
        self, network: NTuple, per_move: float, per_point: float, max_moves: u64, rate: float
    ) -> None:
        super().__init__(network, per_move, per_point, max_moves)
        self._tables: Final = network.tables
        self._rate = rate
        self._earned = 0.0
        self._boards = vec[u64]()
        self._rises = vec[u64]()
        self._forecasts = vec[float]()  # of the whole game's rewards, at each afterstate

    def reached(self, reward: float, board: Board, rise: u64) -> None:
        self._earned += reward
        self._boards = append(append(self._boards, board[0]), board[1])
        self._boards = append(append(self._boards, board[2]), board[3])
        self._rises = append(self._rises, rise)
        self._forecasts = append(self._forecasts, self._earned + self.value(board, rise))

    def ended(self, reward: float, capped: bool) -> None:
        for move in range(len(self._rises)):
            entries = self._tables.entries(key_at(self._boards, move), self._rises[move])
            error = self._earned + reward - self._forecasts[move]
            step = _rounded(self._rate * error * ONE / float(max(len(entries), i64(1))))
            cells = self._tables.cells
            for entry in entries:
                _add(cells, entry, step)
        self._earned = 0.0
        self._boards, self._rises, self._forecasts = vec[u64](), vec[u64](), vec[float]()


@final
class Coherence(Learner):
    """TD(0) with temporal coherence, after each move, on the previous afterstate's N entries:

        δ = clip(reward + V(new) − V(previous))
        weight += rate × (|E| / A, or 1 while A = 0) × δ / N;  E += δ;  A += |δ|

    E and A are the entry's notes. Before A can overflow, both are halved.
    """

    def __init__(
        self,
        network: NTuple,
        per_move: float,
        per_point: float,
        max_moves: u64,
        rate: float,
        clip: float,
    ) -> None:
        super().__init__(network, per_move, per_point, max_moves)
        self._network: Final = network
        self._rate = rate
        self._clip = clip
        self._board: Board = (0, 0, 0, 0)
        self._rise: u64 = 0  # 0 before a game's first afterstate

    def reached(self, reward: float, board: Board, rise: u64) -> None:
        if self._rise != 0:
            self._move_towards(reward + self.value(board, rise))
        self._board, self._rise = board, rise

    def ended(self, reward: float, capped: bool) -> None:
        if self._rise != 0 and not capped:
            self._move_towards(reward)
        self._rise = 0

    def _move_towards(self, target: float) -> None:
        tables = self._network.tables
        entries = tables.entries(self._board, self._rise)
        cells, start, spacing = tables.cells, tables.notes_start, tables.notes_step
        total: i64 = 0
        for entry in entries:
            total += i64(cells[entry])
        error = max(min(target - self._network.worth(total), self._clip), -self._clip)
        full_step = self._rate * error * ONE / float(max(len(entries), i64(1)))
        signed = _rounded(error * ERROR_ONE)
        size = max(signed, -signed)
        for entry in entries:
            notes = start + entry * spacing
            errors, sizes = i64(cells[notes]), i64(cells[notes + 1])
            step = full_step
            if sizes != 0:
                step *= float(max(errors, -errors)) / float(sizes)
            _add(cells, entry, _rounded(step))
            if sizes >= _LARGEST_SUM:
                errors, sizes = errors >> 1, sizes >> 1
            cells[notes], cells[notes + 1] = i32(errors + signed), i32(sizes + size)
