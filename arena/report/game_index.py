"""Finds a side's games, in any seat, among the runs that hold them."""

from __future__ import annotations

import functools
import heapq
import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from arena.design.runs import Run
from arena.design.sides import Side, labels_of, odds_text
from arena.errors import InputError
from arena.judging.rows import Standing
from arena.specs.recipe import digest
from arena.store.games import Outline

Result = Literal["won", "drawn", "lost"]
Keys = Collection[object]  # of policies
_Place = tuple[float, ...]  # where a game comes in a list


class GameFilter(Struct, frozen=True, kw_only=True):
    opponent: str | None = None  # a side's id
    result: Result | None = None
    fault: Literal["own", "other", "none"] | None = None  # a forfeit, or a loss on time
    order: Literal["cohort", "worst", "best"] = "cohort"
    after: str | None = None  # from the page before

    def admits(self, game: ListedGame) -> bool:
        is_result = self.result is None or self.result == game.result
        return is_result and (self.fault is None or self.fault == game.fault)


@dataclass(frozen=True)
class IndexedSide:
    id: str
    label: str
    policies: list[Side]  # a group has one for each member, and for each game of a suite

    @property
    def keys(self) -> set[object]:
        return {each.key for each in self.policies}


class Sitting(NamedTuple):
    """A lineup of a run, with the seats that a side has in it."""

    number: int  # of the run, among those of the index
    holder: Run
    slot: int
    seats: tuple[int, ...]

    @property
    def seated(self) -> list[Side]:
        return self.holder.seated(self.holder.lineups[self.slot])


class ListedGame(NamedTuple):
    """As one side sees it."""

    sitting: Sitting
    outline: Outline

    @property
    def holder(self) -> Run:
        return self.sitting.holder

    @property
    def slot(self) -> int:
        return self.sitting.slot

    @property
    def seat(self) -> int:
        return self.sitting.seats[0]

    @property
    def score(self) -> float:
        """The mean of its seats."""
        seats = self.sitting.seats
        return sum(self.outline.seats[at].score for at in seats) / len(seats)

    @property
    def result(self) -> Result | None:
        """In a game of points it is by who scored most, and so there is none without a rival."""
        scores, seats = [each.score for each in self.outline.seats], self.sitting.seats
        rivals = [score for at, score in enumerate(scores) if at not in seats]
        is_outcome = self.holder.part.game.scoring == "outcome"
        if not (is_outcome or rivals):
            return None
        lead = max(scores[at] for at in seats) - (0.5 if is_outcome else max(rivals))
        return "won" if lead > 0 else "lost" if lead < 0 else "drawn"

    @property
    def at_fault(self) -> list[int]:
        return [at for at, it in enumerate(self.outline.seats) if it.forfeit or it.lost_on_time]

    @property
    def fault(self) -> Literal["own", "other", "none"]:
        if not (seats := self.at_fault):
            return "none"
        return "other" if set(seats).isdisjoint(self.sitting.seats) else "own"

    def place(self, order: str) -> _Place:
        merit = {"cohort": 0.0, "worst": self.score, "best": -self.score}[order]
        return merit, self.sitting.number, self.outline.position, self.slot


class GameIndex:
    """It reads games only as they are asked for. `run` names the run that `holders` belong to."""

    def __init__(self, run: str, holders: Sequence[Run]) -> None:
        self.run, self.holders = run, holders

    @cached_property
    def sides(self) -> dict[str, IndexedSide]:
        """By id, those of the last run first."""
        members: dict[str, list[Side]] = {}
        for side in (it for holder in reversed(self.holders) for it in holder.part.policies):
            members.setdefault(_id_of(side), []).append(side)
        firsts = [each[0] for each in members.values()]
        labels = [it.group or label for it, label in zip(firsts, labels_of(firsts), strict=True)]
        uses = Counter(labels)
        return {
            id: IndexedSide(id, label + _version(own[0]) * (uses[label] > 1), own)
            for (id, own), label in zip(members.items(), labels, strict=True)
        }

    def side_of(self, policy: Side) -> IndexedSide:
        return self.sides[_id_of(policy)]

    def label_of(self, policy: Side) -> str:
        return policy.title if policy.group else self.side_of(policy).label

    def side_in(self, row: Standing) -> IndexedSide | None:
        """The side that a row of a leaderboard stands for."""
        alike = [
            side
            for side in self.sides.values()
            if row.id in (side.policies[0].group, side.policies[0].title)
            or side.policies[0].player == (row.fingerprint, row.odds)
        ]
        named = (each for each in alike if each.policies[0].title == row.policy)
        return next(itertools.chain(named, alike), None)

    def opponents(self, side: IndexedSide) -> list[IndexedSide]:
        met = (it for sitting in self.sittings(side.keys) for it in sitting.seated)
        others = {each.id: each for each in map(self.side_of, met) if each is not side}
        return sorted(others.values(), key=lambda it: it.label)

    def sittings(self, keys: Keys, opponents: Sequence[Keys] = ()) -> list[Sitting]:
        """Each of `opponents` has another seat. Games that several runs share come once."""
        found: dict[object, Sitting] = {}
        for number, holder in enumerate(self.holders):
            policies = holder.part.policies
            own, *others = (
                {at for at, it in enumerate(policies) if it.key in each}
                for each in (keys, *opponents)
            )
            for slot, lineup in enumerate(holder.lineups if own else ()):
                seated = lineup.policies
                if not any(each.isdisjoint(seated) for each in (own, *others)):
                    seats = tuple(seat for seat, at in enumerate(seated) if at in own)
                    sitting = Sitting(number, holder, slot, seats)
                    found.setdefault((lineup.id, holder.seeds, seats), sitting)
        return list(found.values())

    def page(
        self, side: IndexedSide, wanted: GameFilter, count: int
    ) -> tuple[list[ListedGame], str | None]:
        """With the `after` of the next page, if there is one."""
        if wanted.opponent and wanted.opponent not in self.sides:
            raise InputError("That opponent is not in this run.")
        opponents = [self.sides[wanted.opponent].keys] if wanted.opponent else []
        games = first_games(self.sittings(side.keys, opponents), wanted, count + 1)
        after = games[count - 1].place(wanted.order) if games[count:] else None
        return games[:count], "_".join(map(repr, after)) if after else None

    def find(self, holder: Run, slot: int, seed: int, seat: int) -> ListedGame | None:
        if slot >= len(holder.lineups) or seat >= holder.part.game.seats:
            return None
        return game_on(Sitting(0, holder, slot, (seat,)), seed)


def game_on(sitting: Sitting, seed: int) -> ListedGame | None:
    """None unless its run has played that seed."""
    holder, position = sitting.holder, sitting.holder.seeds_used().position_of(seed)
    if position is None:
        return None
    selection = replace(
        holder.selection(holder.lineups[sitting.slot], position + 1), start=position
    )
    outline = next(holder.store.games.outlines(selection), None)
    return outline and ListedGame(sitting, outline)


def first_games(sittings: Sequence[Sitting], wanted: GameFilter, count: int) -> list[ListedGame]:
    """In cohort order it reads no further than it must. By score, it has to read them all."""
    after, in_cohort = _parsed(wanted.after), wanted.order == "cohort"
    games = (
        game
        for game in _in_cohort_order(sittings, wanted, after if in_cohort else None)
        if wanted.admits(game) and (after is None or game.place(wanted.order) > after)
    )
    if in_cohort:
        return list(itertools.islice(games, count))
    return heapq.nsmallest(count, games, key=lambda game: game.place(wanted.order))


def _in_cohort_order(
    sittings: Sequence[Sitting], wanted: GameFilter, after: _Place | None
) -> Iterator[ListedGame]:
    first, position = map(int, after[1:3] if after else (0, 0))

    def games(sitting: Sitting, used: int) -> Iterator[ListedGame]:
        holder, lineup = sitting.holder, sitting.holder.lineups[sitting.slot]
        start = max(lineup.repeated, position if sitting.number == first else 0)
        selection = replace(holder.selection(lineup, used), start=start)
        outlines = holder.store.games.outlines(selection, wanted.fault in ("own", "other"))
        return (ListedGame(sitting, each) for each in outlines)

    for number, group in itertools.groupby(sittings, lambda it: it.number):
        if number >= first:
            used = len((own := list(group))[0].holder.seeds_used())
            streams = [games(each, used) for each in own]
            yield from heapq.merge(*streams, key=lambda it: it.outline.position)


def _parsed(after: str | None) -> _Place | None:
    if after is None:
        return None
    try:
        merit, *rest = after.split("_")
        number, position, slot = map(int, rest)
        if 0 <= position < 2**62:
            return float(merit), number, position, slot
    except ValueError:
        pass
    raise InputError("That is no page of this list. Start from the first.")


def _id_of(policy: Side) -> str:
    return _short_hash(policy.group or policy.key)


@functools.lru_cache(maxsize=4096)
def _short_hash(key: object) -> str:
    return digest(key)[:10]


def _version(policy: Side) -> str:
    return f"{odds_text(policy) * bool(policy.name)} @{policy.fingerprint[:6]}"
