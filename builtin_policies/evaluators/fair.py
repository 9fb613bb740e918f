"""The fair leaf of keshavsaharia/drop7-bench: a weighted sum of 19 features. Compiled.

fair.h must compute the same.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar, Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import (
    LEFT_COLUMN,
    Board,
    count,
    first_index,
    height_lanes,
    lane_sum,
    lanes,
    numbered,
    occupied,
    row_counts,
    tagged,
)
from arena.drop7.lowlevel.leaf import Leaf
from arena.drop7.lowlevel.memo import Memo
from arena.drop7.position import Position, unpack
from builtin_policies.evaluators.readiness import Readiness

# In the order of summing. Only the last depends on the next disc.
FEATURES: Final = [
    "open_columns",
    "height_load",
    "solid_cells",
    "cracked_cells",
    "numbered_cells",
    "high_low_numbers",
    "direct_potential",
    "latent_chain_potential",
    "cracked_exposure",
    "solid_exposure",
    "adjacent_ones",
    "triple_twos",
    "dead_low_numbers",
    "covered_height_risk",
    "low_number_height_risk",
    "danger_height_squared",
    "roughness",
    "rise_pressure",
    "next_disc_vertical_options",
]
_BOARD_FEATURES: Final = 18
_HIGH_ROWS: Final = 0x7F_7F7F  # the top three

FLOATS: Final = vec[float]([float(number) for number in range(1024)])
# By rise * 8 + height.
_PRESSURE: Final = vec[float]([(at % 8) ** 3 / max(at // 8, 1) for at in range(64)])


def _by_row(mask: u64, even_rows: u64, odd_rows: u64) -> u64:
    """Σ of a weight for each cell's row. Weights take 16 bits each, the top row's the highest."""
    counts = row_counts(mask)
    even, odd = counts & 0x00FF_00FF_00FF_00FF, counts >> 8 & 0x00FF_00FF_00FF
    return (even * even_rows + odd * odd_rows) >> 48 & 1023


def _columns_of_height(heights: u64, height: u64) -> u64:
    others = ((heights ^ height * LEFT_COLUMN) + 7 * LEFT_COLUMN) >> 3 & LEFT_COLUMN
    return lane_sum(others ^ LEFT_COLUMN)


def _danger_squared(filled: u64) -> u64:
    """The square of how many of the high rows are in use, as a sum of odd numbers."""
    return (
        u64(filled & _HIGH_ROWS != 0) + 3 * u64(filled & 0x7F7F != 0) + 5 * u64(filled & 0x7F != 0)
    )


def _roughness(filled: u64) -> u64:
    """Neighbouring columns differ in height by the number of rows that only one of them reaches."""
    return count((filled ^ filled >> 1) & LEFT_COLUMN * 0b0111111)


def _rise_pressure(heights: u64, rise: u64) -> float:
    pressure = _PRESSURE
    assert len(pressure) == 64
    total = 0.0
    for column in range(u64(7)):
        total += pressure[i64((rise & 7) * 8 + (heights >> column * 8 & 7))]
    return total


@final
class Features:
    """Measures the features that do not depend on the next disc, into `values`."""

    def __init__(self) -> None:
        self.values: Final = vec[float]([0.0] * _BOARD_FEATURES)
        self.readiness: Final = Readiness()
        self._cover_risks: Final = Memo(10)  # a search meets few patterns of covers

    def measure(self, board: Board, heights: u64, rise: u64) -> None:
        ones, twos, fours, covers = board
        readiness = self.readiness
        readiness.survey(board, heights)
        filled = readiness.filled
        low = (ones ^ twos) & ~fours & ~covers
        values, floats = self.values, FLOATS
        assert len(values) == _BOARD_FEATURES and len(floats) == 1024
        values[0] = floats[i64(lane_sum(lanes(~filled)))]
        values[1] = floats[i64(_by_row(filled, 0x31_0019_0009_0001, 0x24_0010_0004_0000))]  # y²
        values[2] = floats[i64(count(covers & ~ones))]
        values[3] = floats[i64(count(covers & ones))]
        values[4] = floats[i64(count(numbered(board)))]
        values[5] = floats[i64(count(low & _HIGH_ROWS))]
        values[6] = readiness.direct_total
        values[7] = readiness.release_total
        values[8] = readiness.cracked_exposure
        values[9] = readiness.solid_exposure
        values[10] = readiness.adjacent_ones()
        values[11] = readiness.triple_twos()
        values[12] = readiness.dead_total
        values[13] = self._cover_risk(covers, covers & ones)
        values[14] = floats[i64(_by_row(low, 0x19_0009_0001_0000, 0x10_0004_0000_0000))]  # (y-2)²
        values[15] = floats[i64(_danger_squared(filled))]
        values[16] = floats[i64(_roughness(filled))]
        values[17] = _rise_pressure(heights, rise)

    def _cover_risk(self, covers: u64, cracked: u64) -> float:
        key: Board = (cracked, 0, 0, covers)
        slot = self._cover_risks.slot(key)
        if not self._cover_risks.holds(slot, key):
            total = 0.0
            while covers:
                index = first_index(covers)
                risk = FLOATS[i64((7 - (index >> 3)) * (7 - (index >> 3)))]
                if index & 7 == 0 or index & 7 == 6:
                    risk *= 1.65
                if cracked >> index & 1:
                    risk *= 0.72
                total += risk
                covers &= covers - 1
            self._cover_risks.store(slot, key, total)
        return self._cover_risks.values[slot]


@final
class Fair(Leaf):
    symmetric: ClassVar[bool] = True
    trained_on: ClassVar[tuple[range, ...]] = ()

    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights: Final = vec[float]([weights[name] for name in FEATURES[:_BOARD_FEATURES]])
        self._option_weight = weights[FEATURES[_BOARD_FEATURES]]
        self._features: Final = Features()
        self._memo: Final = Memo(12)
        self._board_value = 0.0
        self._heights: u64 = 0

    def load(self, board: Board, rise: u64) -> None:
        self._heights = height_lanes(occupied(board))
        key = tagged(board, rise)
        slot = self._memo.slot(key)
        if self._memo.holds(slot, key):
            self._board_value = self._memo.values[slot]
            return
        self._features.measure(board, self._heights, rise)
        weights, values = self._weights, self._features.values
        assert len(weights) == _BOARD_FEATURES and len(values) == _BOARD_FEATURES
        total = 0.0
        for feature in range(len(values)):
            total += weights[feature] * values[feature]
        self._memo.store(slot, key, total)
        self._board_value = total

    def value_with(self, disc: u64) -> float:
        options = FLOATS[i64(_columns_of_height(self._heights, disc - 1))]
        return self._board_value + self._option_weight * options

    def weights(self) -> list[float]:
        """In the order of FEATURES."""
        return [*self._weights, self._option_weight]

    def features(self, position: Position) -> dict[str, float]:
        """Each feature by name, before weighting."""
        board, disc, rise = unpack(position)
        heights = height_lanes(occupied(board))
        self._features.measure(board, heights, rise)
        options = _columns_of_height(heights, disc - 1)
        return dict(zip(FEATURES, [*self._features.values, float(options)], strict=True))
