"""Two evaluators as one. Compiled."""

from __future__ import annotations

from typing import Any, Final, final

from mypy_extensions import u64

from arena.drop7.lowlevel.bits import Board
from arena.drop7.lowlevel.leaf import as_leaf
from arena.drop7.position import Position
from builtin_policies.evaluators.composite import Composite, takes_batches, values_of


class Blend(Composite):
    """A weighted sum."""

    def __init__(self, base: Any, extra: Any, base_weight: float, extra_weight: float) -> None:
        self.symmetric = all(getattr(part, "symmetric", False) for part in (base, extra))
        self.trained_on: tuple[range, ...] = ()
        self.base: Final = as_leaf(base)
        self.extra: Final = as_leaf(extra)
        self.base_weight = base_weight
        self.extra_weight = extra_weight
        self._parts = [base, extra]

    def takes_batches(self) -> bool:
        return any(takes_batches(part) for part in self._parts)

    def combine(self, positions: list[Any], batch: Any) -> list[float]:
        bases, extras = [values_of(part, positions, batch) for part in self._parts]
        return [
            self.base_weight * bases[index] + self.extra_weight * self.extra_term(extras[index])
            for index in range(len(positions))
        ]

    def begin(self, hurried: bool) -> None:
        self.base.begin(hurried)
        self.extra.begin(hurried)

    def load(self, board: Board, rise: u64) -> None:
        self.base.load(board, rise)
        self.extra.load(board, rise)

    def value_with(self, disc: u64) -> float:
        base = self.base_weight * self.base.value_with(disc)
        return base + self.extra_weight * self.extra_term(self.extra.value_with(disc))

    def extra_term(self, value: float) -> float:
        return value

    def flush(self) -> bool:
        again = self.base.flush()
        return self.extra.flush() or again

    def features(self, position: Position) -> dict[str, float]:
        """The two terms, and the weights that they have after any calibration."""
        return {
            "base": self.base.value(position),
            "extra": self.extra_term(self.extra.value(position)),
            "base_weight": self.base_weight,
            "extra_weight": self.extra_weight,
        }


@final
class TieBreak(Blend):
    """The base, plus the extra squeezed into a band that is `margin` wide.

    Means and maxima of leaves stay within the same band. So a search of any depth can prefer
    another column than the base's only if that is less than `margin` behind.
    """

    def __init__(self, base: Any, extra: Any, margin: float, mean: float, spread: float) -> None:
        super().__init__(base, extra, 1.0, margin / 2)
        self._mean = mean
        self._spread = spread

    def extra_term(self, value: float) -> float:
        """From -1 to 1, in the order of the values."""
        distance = value - self._mean
        return distance / (self._spread + abs(distance))
