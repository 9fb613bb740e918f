"""Proposes a history: a tournament among versions, each of which meets only a few others."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence

import numpy as np
from msgspec.structs import replace

from arena.coordinator.proposal import Proposal
from arena.design.drafting import Drafter
from arena.design.formats import Seating
from arena.design.model import Design
from arena.design.naming import MAX_POLICIES
from arena.design.request import Request
from arena.design.runs import last_tournament
from arena.design.sides import Side
from arena.errors import InputError
from arena.procedures.single import check_tournament

# Each version meets those so far before it. The long links keep errors from adding up.
_LINKS = (1, 3, 9)


def propose_history(drafter: Drafter, request: Request) -> Proposal:
    entrants, store = drafter.first, drafter.loader.store
    if request.points is not None and request.points < 2:
        raise InputError(
            f"--points is at least 2, for the first and the last, not {request.points}."
        )
    lists = [entrants.expanded([text], whole=True) for text in request.subjects]
    # A later history of these series takes this one's place, and keeps its timed games.
    key = "history of " + ", ".join(
        dict.fromkeys(it[0].rpartition("@")[0] or it[0] for it in lists)
    )
    last = last_tournament(store, key)
    measured = set(last.design.first.side_names) if last else set()
    texts = list(dict.fromkeys(it for own in lists for it in spaced(own, request.points, measured)))
    if len(texts) > MAX_POLICIES:
        raise InputError(
            f"That is {len(texts):,} versions, and the limit is {MAX_POLICIES:,}. Give --points N,"
            " or a shorter range."
        )
    listed = entrants.names_of(texts)
    own = drafter.those_that_play([text for text in texts if text in listed])
    others = drafter.sides([text for text in texts if text not in listed], "entrant")
    design = drafter.design(drafter.enough([[*a, *b] for a, b in zip(own, others, strict=True)]))
    design = replace(design, in_order=True, roster=key, absent=drafter.absent)
    _check_series(design)
    check_tournament(drafter, design)
    tables = _meetings(design) if design.first.sides_meet else []
    return Proposal(design.with_parts(lambda part: replace(part, tables=tables)))


def spaced(versions: Sequence[str], points: int | None, measured: Collection[str]) -> list[str]:
    """The first, the last, and others evenly between. A `measured` one serves if near."""
    if points is None or points >= len(versions):
        return list(versions)
    marks, gap = np.linspace(0, len(versions) - 1, points), (len(versions) - 1) / (points - 1)
    old = [at for at in range(1, len(versions) - 1) if versions[at] in measured]

    def nearest(mark: float) -> int:
        near = [at for at in old if -gap / 2 < at - mark < gap / 2]
        return min(near, key=lambda at: abs(at - mark), default=round(mark))

    chosen = [0, *map(nearest, marks[1:-1].tolist()), len(versions) - 1]
    chosen = chosen if len(set(chosen)) == points else marks.round().astype(int).tolist()
    return [versions[at] for at in chosen]


def _firsts(design: Design) -> list[Side]:
    return [design.first.sides[places[0]] for places in design.first.members]


def _check_series(design: Design) -> None:
    if all(side.step is None for side in _firsts(design)):
        raise InputError(
            "None of these is a series. Name a roster's side that is in git, as in engine@v1..main,"
            " or one whose members have {step}; or give each policy a step: NAME@STEP=SPEC."
        )


def _meetings(design: Design) -> list[Seating]:
    """A new last version adds meetings of its own, and changes none of the others."""
    sides, series = _firsts(design), dict[str, list[int]]()
    for at in sorted(range(len(sides)), key=lambda at: sides[at].step or 0):
        series.setdefault(sides[at].series or f"#{at}", []).append(at)
    pairs = [
        (own[at - it], own[at])
        for own in series.values()
        for it in _LINKS
        for at in range(it, len(own))
    ]
    for one, other in itertools.permutations(series.values(), 2):
        for at in one:  # Another series is met at the nearest step, and a lone side by all.
            step = sides[at].step or 0
            pairs.append((at, min(other, key=lambda it: abs((sides[it].step or 0) - step))))
    return sorted({tuple(sorted(each)) for each in pairs})
