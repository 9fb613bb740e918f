"""An n-tuple network: tables of weights, and the leaf that adds them up. Compiled.

Weights are fixed-point integers. Their sums are exact in any order and on any machine, and they
take half the memory of a vec of floats.
"""

from typing import Any, ClassVar, Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, u64

from arena.drop7.lowlevel.afterstates import MOST_ASKED, Appraiser
from arena.drop7.lowlevel.bits import Board, canonical
from builtin_policies.learned.pages import prefer_huge_pages

ONE: Final = 1 << 20  # a weight of 1
PHASES: Final = 5


def zeros(size: i64) -> vec[i32]:
    cells = vec[i32]([0] * size)
    prefer_huge_pages(cells)
    return cells


class Tables:
    """An *entry* is the place of a weight in `cells`. A learner may have *notes* on each.

    An entry's notes are the cells from `notes_start` + entry × `notes_step` on.
    """

    def __init__(self, cells: vec[i32], notes_start: i64, notes_step: i64) -> None:
        self.cells = cells
        self.notes_start = notes_start
        self.notes_step = notes_step

    def fill(self, start: i64, array: Any) -> None:
        """Copy in an int32 array. Not a vec: mypyc never frees one that Python passes to it."""
        cells, part = self.cells, vec[i32](array)
        for at in range(len(part)):
            cells[start + at] = part[at]

    def ask(self, board: Board, rise: u64) -> None:
        """Queue a canonical board. Up to MOST_ASKED may wait."""
        raise NotImplementedError

    def answer(self, totals: vec[i64]) -> i64:
        """Sum the weights of each board in the queue, and empty it. Returns how many there were."""
        raise NotImplementedError

    def entries(self, board: Board, rise: u64) -> vec[i64]:
        """The entries that learn from a canonical board. Change them before any other call."""
        raise NotImplementedError


@final
class NTuple(Appraiser):
    """Values a board and its rise phase at `scale` × (`bias` + its weights), whatever the disc."""

    symmetric: ClassVar[bool] = True

    def __init__(
        self, tables: Tables, bias: float, scale: float, trained_on: tuple[range, ...]
    ) -> None:
        self.tables: Final = tables
        self.trained_on = trained_on
        self._base = bias * scale
        self._step = scale / ONE
        self._totals: Final = vec[i64]([0] * MOST_ASKED)
        self._value = 0.0

    def worth(self, total: i64) -> float:
        return self._base + self._step * float(total)

    def ask(self, board: Board, rise: u64) -> None:
        self.tables.ask(canonical(board), rise)

    def answer(self, values: vec[float]) -> None:
        count = self.tables.answer(self._totals)
        for at in range(count):
            values[at] = self.worth(self._totals[at])

    def load(self, board: Board, rise: u64) -> None:
        self.ask(board, rise)
        self.tables.answer(self._totals)
        self._value = self.worth(self._totals[0])

    def value_with(self, disc: u64) -> float:
        return self._value
