"""What each side would have scored against all the others, from the meetings that were played."""

import numpy as np

from arena.stats import lazy_scipy as scipy
from arena.stats.ranking import Array, Error

_FAINT = 1e-7


def against_everyone(
    size: int, meetings: list[dict[int, Array]], unmet: float
) -> tuple[Array, Error | None]:
    """A row for each side and a column for each seed; and the error of having left meetings out.

    A score is fitted by least squares, as the side's own part plus the mean of what its opponents
    concede. Where the meetings cannot tell those apart, as in a gauntlet, a side is taken to
    concede less by as much as it scores more. `unmet` is the share that a sample left out.
    """
    rows = [
        (at, side, [it for it in each if it != side])
        for at, each in enumerate(meetings)
        for side in each
    ]
    scores = np.array([meetings[at][side] for at, side, _ in rows])
    cells = [(row, side, 1.0) for row, (_, side, _) in enumerate(rows)]
    cells += [
        (row, size + it, 1 / len(others))
        for row, (_, _, others) in enumerate(rows)
        for it in others
    ]
    places, columns, weights = zip(*cells, strict=True)
    design = scipy.sparse.csr_array((weights, (places, columns)), shape=(len(rows), 2 * size))
    same, ones, squares = np.eye(size), np.ones((size, size)), (design.T @ design).toarray()
    prior = _FAINT * np.tile(same - ones / size, (2, 2)) + np.kron([[0, 0], [0, 1]], ones)
    solve = np.linalg.inv(squares + prior)
    fitted = solve @ (design.T @ scores)
    everyone = np.hstack([same, (ones - same) / (size - 1)])
    if not unmet or (freedom := len(rows) - 2 * size + 1) < 2:
        return everyone @ fitted, None
    # The sides of one meeting miss their fit together, and mostly in opposite directions.
    seated = scipy.sparse.csr_array(
        (np.ones(len(rows)), (range(len(rows)), [it[0] for it in rows]))
    )
    residuals, seats = scores - design @ fitted, len(rows) / len(meetings)
    apart, together = (_beyond_the_seeds(each) for each in (residuals, seated.T @ residuals))
    alone = max(apart - together / seats, 0) * seats / (seats - 1) / freedom
    shared = (together / freedom - alone) / seats
    by_meeting = design.T @ seated
    scatter = alone * squares + shared * (by_meeting @ by_meeting.T).toarray()
    influence = everyone @ solve
    covariance = unmet * influence @ scatter @ influence.T
    return everyone @ fitted, Error(covariance, max(1, int(freedom / seats)))


def _beyond_the_seeds(residuals: Array) -> float:
    """The sum of the squares of the rows' means, less what the seeds' own noise puts there."""
    count = residuals.shape[1]
    noise = residuals.var(axis=1, ddof=1).sum() / count if count > 1 else 0.0
    return max(float((residuals.mean(axis=1) ** 2).sum() - noise), 0.0)
