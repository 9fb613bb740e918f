"""Positions as NumPy arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Batch:
    """What an evaluator's `values` takes: n positions. The arrays are the evaluator's to keep."""

    boards: NDArray[np.uint8]  # n × 7 × 7 digits, top row first
    next: NDArray[np.int64]
    rise: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.boards)


def batch_of(words: Any) -> Batch:
    """From a buffer of eight 64-bit words a position: seven rows of lanes, then disc and rise."""
    import numpy as np

    cells = np.frombuffer(words, np.uint64).astype("<u8", copy=False).view(np.uint8)
    cells = cells.reshape(-1, 8, 8)
    return Batch(
        cells[:, :7, :7].copy(), cells[:, 7, 0].astype(np.int64), cells[:, 7, 1].astype(np.int64)
    )


def checked_values(evaluator: Any, batch: Batch) -> NDArray[np.float64]:
    """An evaluator's `values`, if they are one finite number for each position."""
    import numpy as np

    answer = evaluator.values(batch)
    who = f"{type(evaluator).__name__}.values"
    try:
        values = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{who} returned what NumPy cannot read as an array: {error}") from None
    if values.dtype.kind not in "fiub":
        raise ValueError(f"{who} must return an array of numbers, not {answer!r:.60}")
    if values.shape != (len(batch),):
        raise ValueError(
            f"{who} must return one number for each position, in shape ({len(batch)},), "
            f"not shape {values.shape}"
        )
    if not (finite := np.isfinite(values)).all():
        row = finite.argmin()
        raise ValueError(
            f"{who} must return finite numbers, but gave {values[row]} for board "
            f"{''.join(map(str, batch.boards[row].flat))}, "
            f"next {batch.next[row]}, rise {batch.rise[row]}"
        )
    return np.ascontiguousarray(values, np.float64)
