"""What the network sees of a board, in plain NumPy. kernel.h computes the same.

Every disc has a feature of the first family, and a numbered disc one of each of the other three.
A feature is row 64 × group + member of the table. Member 0 is no feature, and its rows are zeros.
"""

import numpy as np
from numpy.typing import NDArray

from arena.drop7.lowlevel.engine import CYCLE

Numbers = NDArray[np.int64]

FAMILIES = 4
FIRST_GROUPS = (0, 28, 224, 264)
ROWS = 319 * 64


def codes_of(boards: NDArray[np.uint64]) -> Numbers:
    """From n × 4 bit planes to n × 7 × 7 cells, top row first."""
    bits = np.unpackbits(np.ascontiguousarray(boards).view(np.uint8), axis=1, bitorder="little")
    planes = bits.reshape(-1, 4, 8, 8)[:, :, :7, :7].astype(np.int64)
    return planes[:, 0] + 2 * planes[:, 1] + 4 * planes[:, 2] + 8 * planes[:, 3]


def phases_of(boards: NDArray[np.uint64]) -> Numbers:
    """The drops until a rise, less one."""
    return (boards[:, 0] >> np.uint64(56)).astype(np.int64) - 1


def are_afterstates(boards: NDArray[np.uint64]) -> bool:
    """Whether each has a phase, known codes and no holes. The table has no rows for others."""
    codes, phases = codes_of(boards), phases_of(boards)
    holes = (codes[:, :-1] > 0) & (codes[:, 1:] == 0)
    return bool(codes.max() <= 9 and phases.min() >= 0 and phases.max() < CYCLE and not holes.any())


def features_of(code: Numbers) -> Numbers:
    """n × family × 7 × 7 rows of the table."""
    filled, number = code > 0, (code > 0) & (code < 8)
    height = filled.sum(axis=1, keepdims=True)
    elevation, column = np.arange(6, -1, -1)[:, None], np.arange(7)
    place = height * (height - 1) // 2 + elevation  # one number for the height and the row
    run = _runs(filled)
    west, east, _, below = around = _around(code)

    can_grow, grows_to_match = _after_a_drop(code, run, lands=height == elevation)
    ready = number & (grows_to_match | (code == height + 1))  # one more disc can clear it
    covers = np.minimum(sum(each > 7 for each in around), 2)
    reach = can_grow.astype(int) + grows_to_match
    primed = np.any(_around(ready.astype(int)), axis=0)
    falls_to_match = _around(run)[3] == code
    needs = 3 * np.clip(code - height, 0, 2) + np.clip(code - run, 0, 2)
    low, high = np.minimum(west, east), np.maximum(west, east)

    families = [
        (filled, place, 9 * column + code),
        (number, 7 * place + run - 1, 7 * (3 * covers + reach) + code),
        (number, 4 * below + 2 * falls_to_match + primed, 7 * needs + code),
        (number, high * (high + 1) // 2 + low, 7 * (run - 1) + code),
    ]
    rows = [
        present * (64 * (first + group) + member)
        for first, (present, group, member) in zip(FIRST_GROUPS, families, strict=True)
    ]
    return np.stack(rows, axis=1)


def _around(cells: Numbers) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Each cell's neighbours to the west, east, above and below; 0 off the board."""
    padded = np.pad(cells, ((0, 0), (1, 1), (1, 1)))
    return padded[:, 1:-1, :-2], padded[:, 1:-1, 2:], padded[:, :-2, 1:-1], padded[:, 2:, 1:-1]


def _runs(filled: NDArray[np.bool_]) -> Numbers:
    """The length of each cell's row run."""
    from_west, from_east = filled.astype(np.int64), filled.astype(np.int64)
    for column in range(1, 7):
        from_west[..., column] *= 1 + from_west[..., column - 1]
        from_east[..., 6 - column] *= 1 + from_east[..., 7 - column]
    return from_west + from_east - filled


def _after_a_drop(
    code: Numbers, run: Numbers, lands: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """The cells whose run one drop can lengthen, and those that it can bring to their number."""
    can_grow, matches = np.zeros_like(lands), np.zeros_like(lands)
    for column in range(7):
        after = _runs((code > 0) | (lands & (np.arange(7) == column)))
        can_grow |= after > run
        matches |= (after > run) & (after == code)
    return can_grow, matches
