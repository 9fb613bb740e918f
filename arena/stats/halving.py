"""The schedule of successive halving (Karnin, Koren and Somekh, 2013)."""

import math

_FEWEST_SEEDS = 4


def halving_rounds(candidates: int, seeds: int) -> list[tuple[int, int]]:
    """The candidates in each round, and how many of the cohort's seeds they have then played.

    Each round keeps the better half and doubles their seeds. The last two play them all.
    """
    rounds = max(1, math.ceil(math.log2(candidates)))
    return [
        (
            math.ceil(candidates / 2**done),
            min(seeds, max(_FEWEST_SEEDS + done, math.ceil(seeds / 2 ** (rounds - 1 - done)))),
        )
        for done in range(rounds)
    ]
