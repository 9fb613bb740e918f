"""Whether most of a sample is one value. Method 2 allowed for an unseen loss only if it was."""

from arena.stats.rare import Range, Sample, distinct

WELL_SPREAD = 30  # values apart from the commonest


def mostly_tied(ties: int, count: int) -> bool:
    """`ties` are the occurrences of the commonest of `count` values."""
    if count - ties < WELL_SPREAD and ties >= max(3, count / 4):
        return True
    return ties >= max(2, count / 2)


def commonest_count(sample: Sample, limits: Range | None = None) -> int:
    return int(distinct(sample, limits)[1].max()) if len(sample) else 0


def is_mostly_tied(sample: Sample, limits: Range | None = None) -> bool:
    return mostly_tied(commonest_count(sample, limits), len(sample))
