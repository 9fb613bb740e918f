"""An NNUE as a leaf, and the self-play that feeds its trainer. Compiled."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, Final, final

from librt.strings import BytesWriter, read_i32_le, write_i64_le
from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.afterstates import MOST_ASKED, Appraiser
from arena.drop7.lowlevel.bits import Board, tagged
from arena.drop7.lowlevel.memo import set_key
from builtin_policies.learned.native.selfplay import Learner

# Logits have 20 binary places. The sigmoid is a table from -16 to 16, with straight lines between
# its points, and so is the same with any library's exp.
_STEP: Final = 1 << 14
_HALF_RANGE: Final = 1024 * _STEP
_SIGMOID: Final = vec[float](
    [round(2**30 / (1 + math.exp(-step / 64))) / 2**30 for step in range(-1024, 1025)]
)


def _no_network(count: int) -> bytes:
    raise NotImplementedError


@final
class Nnue(Appraiser):
    """Values a board at `ceiling` × the sigmoid of its logit. Set `logits` to read `boards()`."""

    symmetric: ClassVar[bool] = True

    def __init__(self, ceiling: float, trained_on: tuple[range, ...]) -> None:
        self.logits: Callable[[int], bytes] = _no_network
        self.trained_on = trained_on
        self._ceiling = ceiling
        self._boards: Final = vec[u64]([0] * (4 * MOST_ASKED))
        self._waiting: i64 = 0
        self._value = 0.0

    def boards(self) -> Any:
        return self._boards

    def load(self, board: Board, rise: u64) -> None:
        set_key(self._boards, 0, tagged(board, rise))
        self._value = self._worth(self.logits(1), 0)

    def value_with(self, disc: u64) -> float:
        return self._value

    def ask(self, board: Board, rise: u64) -> None:
        set_key(self._boards, self._waiting, tagged(board, rise))
        self._waiting += 1

    def answer(self, values: vec[float]) -> None:
        count, self._waiting = self._waiting, 0
        logits = self.logits(count)
        for place in range(count):
            values[place] = self._worth(logits, place)

    def _worth(self, logits: bytes, place: i64) -> float:
        logit = i64(read_i32_le(logits, 4 * place))
        at = min(max(logit + _HALF_RANGE, i64(0)), i64(2 * _HALF_RANGE - 1))
        low, high = _SIGMOID[at >> 14], _SIGMOID[(at >> 14) + 1]
        return self._ceiling * (low + (high - low) * (float(at & _STEP - 1) / 16384.0))


@final
class Recorder(Learner):
    """Notes six words for each afterstate: its board and phase, its target, and whether the game
    has another. The target is what the next move was expected to bring, free of its reveals' luck.
    """

    ONE: ClassVar[int] = 1 << 30  # a target of 1

    def __init__(self, leaf: Nnue, per_move: float, per_point: float, max_moves: u64) -> None:
        super().__init__(leaf, per_move, per_point, max_moves)
        self._rows = BytesWriter()
        self._last: Board = (0, 0, 0, 0)  # none yet

    def take(self) -> bytes:
        rows, self._rows = self._rows, BytesWriter()
        return rows.getvalue()

    def reached(self, reward: float, board: Board, rise: u64) -> None:
        self._note(1)
        self._last = tagged(board, rise)

    def ended(self, reward: float, capped: bool) -> None:
        if not capped:
            self._note(0)
        elif len(self._rows):
            self._rows[len(self._rows) - 8] = 0
        self._last = (0, 0, 0, 0)

    def _note(self, goes_on: i64) -> None:
        ones, twos, fours, covers = self._last
        if ones:
            target = i64(int(self.expected * 1073741824.0))
            for word in (i64(ones), i64(twos), i64(fours), i64(covers), target, goes_on):
                write_i64_le(self._rows, word)
