"""Evaluators as a compiled search sees them. Compiled."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, ClassVar, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64, u64

from arena import InputError
from arena.drop7.batch import Batch, batch_of, checked_values
from arena.drop7.lowlevel.bits import Board, row_codes, tagged
from arena.drop7.lowlevel.memo import Memo, dated
from arena.drop7.position import Position, pack, unpack

_BATCH_SIZE: Final = 16_384
_HURRIED_BATCH_SIZE: Final = 128


class Leaf:
    """The base of compiled evaluators.

    A search meets one board with several next discs, so evaluation has two steps: `load` does
    whatever the disc does not affect, and `value_with` finishes. A leaf that is made of others
    passes all four steps, `begin` and `flush` too, on to each of them.
    """

    game: ClassVar[str | None] = "drop7"

    def begin(self, hurried: bool) -> None:
        """A decision starts. If `hurried` it has a deadline, and no call should take long."""

    def load(self, board: Board, rise: u64) -> None:
        raise NotImplementedError

    def value_with(self, disc: u64) -> float:
        raise NotImplementedError

    def flush(self) -> bool:
        """True if the values since `begin` were placeholders: ask again, in the same order."""
        return False

    def value(self, position: Position) -> float:
        return leaf_values(self, [position])[0]


def leaf_values(leaf: Leaf, positions: list[Position]) -> vec[float]:
    """Evaluate positions as a search would within one decision."""
    leaf.begin(False)
    values = _ask_each(leaf, positions)
    if leaf.flush():
        values = _ask_each(leaf, positions)
    return values


def defers(leaf: Leaf) -> bool:
    """Whether a leaf answers with placeholders until it is flushed."""
    leaf.begin(False)
    return leaf.flush()


def _ask_each(leaf: Leaf, positions: list[Position]) -> vec[float]:
    values = vec[float](capacity=len(positions))
    for position in positions:
        board, disc, rise = unpack(position)
        leaf.load(board, rise)
        values = append(values, leaf.value_with(disc))
    return values


def as_leaf(evaluator: Any) -> Leaf:
    """Any evaluator as a leaf: a compiled one as it is, and `values` in preference to `value`."""
    if isinstance(evaluator, Leaf):
        return evaluator
    if callable(getattr(evaluator, "values", None)):
        return _BatchLeaf(evaluator)
    if callable(getattr(evaluator, "value", None)):
        return _SingleLeaf(evaluator)
    raise InputError(
        f"{type(evaluator).__name__} is not an evaluator: "
        "give it a method value(position) or values(positions)"
    )


def batch(positions: Iterable[Position]) -> Batch:
    """Positions as the arrays that an evaluator's `values` takes."""
    words = vec[u64]()
    for position in positions:
        board, disc, rise = unpack(position)
        words = _with_position(words, board, disc, rise)
    return batch_of(words)


def _with_position(words: vec[u64], board: Board, disc: u64, rise: u64) -> vec[u64]:
    for row in range(u64(7)):
        words = append(words, row_codes(board, row))
    return append(words, disc | rise << 8)


class _PythonLeaf(Leaf):
    """Asks an evaluator about each position once in a decision, as far as a memo can tell."""

    def __init__(self, evaluator: Any) -> None:
        self.evaluator = evaluator
        self.board: Board = (0, 0, 0, 0)
        self.rise: u64 = 0
        self.memo = Memo(13)
        self.decision: u64 = 0

    def begin(self, hurried: bool) -> None:
        # An evaluator may learn between decisions, so their number is part of the memo's key.
        self.decision = (self.decision + 1) & 0xFFFF
        if self.decision == 0:
            self.memo = Memo(13)

    def load(self, board: Board, rise: u64) -> None:
        self.board = board
        self.rise = rise

    def value_with(self, disc: u64) -> float:
        # The slot ignores the decision's number, so that what collides, and is asked about twice,
        # does not depend on earlier games. An evaluator that draws random numbers would show it.
        position = tagged(self.board, disc | self.rise << 3)
        slot, key = self.memo.slot(position), dated(position, self.decision)
        if not self.memo.holds(slot, key):
            self.memo.store(slot, key, self.ask(disc))
        return self.memo.values[slot]

    def ask(self, disc: u64) -> float:
        raise NotImplementedError


@final
class _SingleLeaf(_PythonLeaf):
    def __init__(self, evaluator: Any) -> None:
        super().__init__(evaluator)
        self.method = evaluator.value

    def ask(self, disc: u64) -> float:
        position = pack(self.board, disc, self.rise)
        answer: object = self.method(position)
        value = answer if isinstance(answer, float) else as_float(answer)
        if math.isnan(value) or math.isinf(value):
            raise ValueError(
                "an evaluator's value must return one finite number, "
                f"but gave {answer!r:.60} for {position!r}"
            )
        return value


def as_float(answer: Any) -> float:
    """NaN for anything but one number."""
    if not isinstance(answer, int) and (
        isinstance(answer, (str, bytes)) or getattr(answer, "ndim", 0) != 0
    ):
        return math.nan
    try:
        return float(answer)
    except (TypeError, OverflowError):
        return math.nan


@final
class _BatchLeaf(_PythonLeaf):
    """Notes the positions of a first search, and serves their values to a second one."""

    def __init__(self, evaluator: Any) -> None:
        super().__init__(evaluator)
        self.size: i64 = _BATCH_SIZE
        self.waiting = vec[u64]()  # positions not yet sent, eight words each
        self.answers = vec[float]()
        self.requests = vec[i64]()  # for each call of `value_with`, its place in `answers`
        self.served: i64 = -1  # how many requests the second search has made

    def begin(self, hurried: bool) -> None:
        super().begin(hurried)
        self.size = _HURRIED_BATCH_SIZE if hurried else _BATCH_SIZE
        self.waiting, self.answers, self.requests = vec[u64](), vec[float](), vec[i64]()
        self.served = -1

    def value_with(self, disc: u64) -> float:
        if self.served < 0:
            place = int(super().value_with(disc))
            self.requests = append(self.requests, place)
            return 0.0
        self.served += 1
        return self.answers[self.requests[self.served - 1]]

    def ask(self, disc: u64) -> float:
        """Not a value, but the place that it will have."""
        if len(self.waiting) == 8 * self.size:
            self._send()
        place = len(self.answers) + len(self.waiting) // 8
        self.waiting = _with_position(self.waiting, self.board, disc, self.rise)
        return float(place)

    def flush(self) -> bool:
        if len(self.waiting):
            self._send()
        self.served = 0
        return True

    def _send(self) -> None:
        values: Any = checked_values(self.evaluator, batch_of(self.waiting))
        self.answers = extend(self.answers, values)
        self.waiting = vec[u64]()
