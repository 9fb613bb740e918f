"""What a move's budget allows a search."""

import arena

NO_LIMIT = 10**18


def allowed_work(budget: arena.Budget, most: int = NO_LIMIT) -> int:
    return most if budget.work is None else max(0, min(budget.work, most))


def thinking_seconds(budget: arena.Budget) -> float | None:
    """How long a search may take, leaving time to wind up and answer."""
    limits = []
    if budget.time_ms is not None:
        limits.append(budget.time_ms)
    if budget.clock_ms is not None:
        limits.append(min(budget.clock_ms / 40 + budget.increment_ms, budget.clock_ms / 2))
    return 0.9 * min(limits) / 1000 if limits else None
