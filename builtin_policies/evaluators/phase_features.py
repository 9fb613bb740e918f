"""The 13 features of the rise cycle, as keshavsaharia/drop7-bench defines them. Compiled.

They ask what the board will owe at the next rise, and what the next disc could build or set off.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u64

from arena.drop7.lowlevel.bits import (
    FLOOR,
    LEFT_COLUMN,
    TOP_ROW,
    Board,
    count,
    first_index,
    height_lanes,
    matching,
    numbered,
    occupied,
    peak_height,
    put,
    raised,
)
from arena.drop7.lowlevel.engine import SOLID
from builtin_policies.evaluators.fair import FLOATS, Features
from builtin_policies.evaluators.readiness import DIRECT, RUNS, height_at, value_at

# In the order of summing.
PHASE_FEATURES: Final = [
    "projected_occupancy_debt",
    "residual_cover_debt",
    "cover_altitude_debt",
    "imminent_cover_altitude_debt",
    "peak_height_risk",
    "low_cap_load",
    "adjacent_low_cap_load",
    "direct_build_inventory",
    "quiet_build_options",
    "quiet_direct_gain",
    "trigger_readiness",
    "release_readiness",
    "rise_trigger_readiness",
]
_COUNT: Final = 13
_RISE_NEARNESS: Final = vec[float]([0.0, 1.0, 1.0, 0.5, 0.25, 0.125])  # by the drops left


def _readiness(value: u64, run: u64, height: u64) -> float:
    """ρ(value - run) ⊕ ρ(value - height)."""
    return DIRECT[i64((value - min(value, run)) * 8 + value - min(value, height))]


def _cover_altitude(board: Board) -> float:
    total = 0.0
    covers = board[3]
    while covers:
        index = first_index(covers)
        elevation = FLOATS[i64(7 - (index >> 3))]
        debt = elevation * elevation
        if board[0] >> index & 1:
            debt *= 0.65
        if index & 7 == 0 or index & 7 == 6:
            debt *= 1.3
        total += debt
        covers &= covers - 1
    return total


def low_caps(board: Board) -> u64:
    """The 1s and 2s that top a column."""
    return (board[0] ^ board[1]) & ~board[2] & ~board[3] & ~(occupied(board) << 8)


def _rise_triggers(board: Board) -> u64:
    if occupied(board) & TOP_ROW:
        return 0
    return count(matching(put(raised(board), FLOOR, SOLID)))


@final
class PhaseFeatures:
    """`measure` a board and then `drop` each next disc. The features are in `values`."""

    def __init__(self) -> None:
        self.values: Final = vec[float]([0.0] * _COUNT)
        self.fair: Final = Features()
        self._heights: u64 = 0
        # By column, what any disc resting there would do: the length of its row run, how many
        # other discs would match, and how much readier the others would be.
        self._runs: Final = vec[u64]([0] * 7)
        self._triggers: Final = vec[u64]([0] * 7)
        self._gains: Final = vec[float]([0.0] * 7)

    def measure(self, board: Board, rise: u64) -> None:
        filled = occupied(board)
        self._heights = height_lanes(filled)
        self.fair.measure(board, self._heights, rise)
        readiness, values = self.fair.readiness, self.values
        assert len(values) == _COUNT
        drops = float(i64(rise))
        urgency = (5.0 - drops) / 4.0
        occupancy = max(0.0, float(i64(count(filled))) + 7.0 - 1.4 * drops - 14.0)
        covers = max(0.0, float(i64(count(board[3]))) - 1.4 * drops)
        peak = max(0.0, float(i64(peak_height(board))) + urgency - 3.0)
        values[0] = occupancy * occupancy
        values[1] = covers * covers
        values[2] = _cover_altitude(board)
        values[3] = values[2] * urgency
        values[4] = peak * peak * peak
        self._measure_caps(board)
        values[7] = readiness.direct_total
        values[11] = (
            readiness.release_total + readiness.cracked_exposure + 0.35 * readiness.solid_exposure
        )
        values[12] = float(i64(_rise_triggers(board))) * _RISE_NEARNESS[i64(rise)]
        for column in range(u64(7)):
            if not filled >> column & 1:
                self._measure_landing(board, column)

    def drop(self, disc: u64) -> None:
        """Without a branch on whether a column is quiet, which would be a coin toss."""
        runs, others, gains, floats = self._runs, self._triggers, self._gains, FLOATS
        assert len(runs) == 7 and len(others) == 7 and len(gains) == 7 and len(floats) == 1024
        quiet_columns = half_triggers = u64(0)
        best_gain = 0.0
        for column in range(i64(7)):
            height = height_at(self._heights, u64(column)) + 1
            if height > 7:
                continue
            run = runs[column]
            triggers = others[column] + (u64(disc == run) | u64(disc == height))
            quiet = u64(triggers == 0)
            quiet_columns += quiet
            half_triggers += 2 * triggers + 1 - quiet
            gain = _readiness(disc, run, height) + gains[column]
            best_gain = max(best_gain, floats[i64(quiet)] * gain)
        self.values[8], self.values[9] = floats[i64(quiet_columns)], best_gain
        self.values[10] = floats[i64(half_triggers)] / 2

    def _measure_caps(self, board: Board) -> None:
        caps = low_caps(board)
        load = adjacent = previous = 0.0
        for column in range(u64(7)):
            cap = caps & u64(LEFT_COLUMN) << column
            square = 0.0
            if cap:
                height = FLOATS[i64(height_at(self._heights, column))]
                square = height * height
            load += square
            if cap & board[0]:
                load += square / 2
            adjacent += min(previous, square)
            previous = square
        self.values[5], self.values[6] = load, adjacent

    def _measure_landing(self, board: Board, column: u64) -> None:
        """Every gain is a multiple of 2⁻¹⁰, so the order of summing cannot change a bit."""
        heights, discs = self._heights, numbered(board)
        height = height_at(heights, column)
        shift = (6 - height) * 8
        row = occupied(board) >> shift & TOP_ROW
        joined = u64(RUNS[i64((row | u64(1) << column) * 8 + column)])
        run = joined >> 8
        triggers: u64 = 0
        gain = 0.0
        beside = discs & (joined & TOP_ROW) << shift
        while beside:
            index = first_index(beside)
            value, own_height = value_at(board, index), height_at(heights, index)
            before = _readiness(value, u64(RUNS[i64(row * 8 + (index & 7))]) >> 8, own_height)
            gain += max(0.0, _readiness(value, run, own_height) - before)
            triggers += u64(value == run)
            beside &= beside - 1
        under = discs & u64(LEFT_COLUMN) << column
        while under:
            value = value_at(board, first_index(under))
            gain += max(0.0, _readiness(value, 7, height + 1) - _readiness(value, 7, height))
            triggers += u64(value == height + 1)
            under &= under - 1
        self._runs[i64(column)] = run
        self._triggers[i64(column)] = triggers
        self._gains[i64(column)] = gain
