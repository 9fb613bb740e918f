"""An objective. Leaderboards put the highest first, so it counts the games that went well."""

import arena


def solvency(floor: float = 0.0) -> arena.Objective:
    """The fraction of outcomes above `floor`: one minus the ruin rate."""
    return lambda sample: float((sample > floor).mean())
