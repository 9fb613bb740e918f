"""The one table of outcomes: by game, side, member, opponents and block.

The judge, the ranker and the planner all read it. Its shape says which sources of chance a bound
must cover: the seeds alone, or the members of groups too.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena.design.formats import Meeting
from arena.design.model import Design
from arena.design.runs import Run
from arena.design.sides import Side, SideKey, without_repeats
from arena.judging.blocks import Blocks, Mask, blocks_of, imported_blocks
from arena.judging.tally import METHOD, repeated_blocks
from arena.seeds.ranges import Seeds


@dataclass(frozen=True, kw_only=True)
class MeetingOutcomes:
    """The games of one meeting, in which each side is there by one member."""

    game: int
    run: Run  # that holds the games
    meeting: Meeting
    places: dict[str, int]  # by the id of a side: its member's place among the run's policies
    blocks: dict[str, Blocks]  # by the same
    played: Mask
    counted: Mask  # played, and no repeat of an earlier block
    unpaired: bool = False  # whether its blocks are imported scores, on no seeds of the run

    @cached_property
    def missing(self) -> int:
        """Games still to be played."""
        unplayed = 0 if self.run.design.imported else int((~self.played).sum())
        return unplayed * len(self.meeting.slots)


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """A side's id is its name if results are pooled. Otherwise it is its fingerprint, with #2, #3
    and so on for further sides that share it.
    """

    runs: list[Run]  # one that pools its results; or any number of one setting, oldest first
    seeds: Seeds  # of the first game
    sides: dict[str, list[Side]]  # by id: its members in the first game
    meetings: list[MeetingOutcomes]

    @property
    def design(self) -> Design:
        return self.runs[-1].design

    @classmethod
    def of_run(cls, run: Run, metrics: Sequence[str] = (), used: int | None = None) -> Outcomes:
        """With its sides in their order, and with every block that was played counted."""
        part, meetings = run.part, []
        ids = part.side_names if run.design.pooled else list(_by_id(part.sides))
        for game, holder in enumerate(run.parts):
            id_at = {at: id for id, own in zip(ids, holder.part.members, strict=True) for at in own}
            count = len(holder.seeds_used() if run.design.pooled else holder.seeds)
            count = count if used is None else min(used, len(holder.seeds))
            for meeting in holder.part.format.meetings:
                places = {id_at[place]: place for place in meeting.sides}
                meetings.append(_read(game, holder, meeting, places, count, metrics))
        members = ([part.sides[place] for place in own] for own in part.members)
        counts = [len(each.played) for each in meetings if not each.unpaired]
        seeds = run.parts[0].seeds.head(counts[0]) if counts else Seeds()
        sides = dict(zip(ids, members, strict=True))
        return cls(runs=[run], seeds=seeds, sides=sides, meetings=meetings)

    @classmethod
    def of_setting(
        cls, runs: list[Run], metrics: Sequence[str] = (), only: Collection[object] | None = None
    ) -> Outcomes:
        """Each meeting from the newest run that has most of it. `only` are the keys of sides."""
        if runs[-1].design.pooled:
            whole = cls.of_run(runs[-1], metrics)
            kept = (id for id, own in whole.sides.items() if only is None or own[0].key in only)
            return whole.among(set(kept)).without_repeats()
        newest_first = [side for run in reversed(runs) for side in run.part.sides]
        rows, seeds = _by_id(without_repeats(newest_first)), _seeds_reached(runs[0])
        table = cls(
            runs=runs, seeds=seeds, sides={id: [it] for id, it in rows.items()}, meetings=[]
        )
        wanted = {table.id_of(it) for it in newest_first if only is None or it.key in only}
        best: dict[frozenset[str], MeetingOutcomes] = {}
        for run in reversed(runs):
            for meeting in run.part.format.meetings:
                places = {table.id_of(run.part.policies[place]): place for place in meeting.sides}
                key = frozenset(places)
                is_whole = key in best and not best[key].missing
                if len(key) == len(meeting.sides) and key <= wanted and not is_whole:
                    found = _read(0, run, meeting, places, len(seeds), metrics)
                    if not found.unpaired and (
                        key not in best or found.missing < best[key].missing
                    ):
                        best[key] = found
        return replace(table, meetings=list(best.values())).without_repeats()

    def id_of(self, side: Side) -> str:
        return self._ids[side.key]

    @cached_property
    def _ids(self) -> dict[SideKey, str]:
        """A side with no name shares the row of one that plays the same games."""
        members = [(side, id) for id, own in self.sides.items() for side in own]
        unnamed: dict[SideKey, str] = {(None, *it.player): id for it, id in reversed(members)}
        return unnamed | {side.key: id for side, id in members}

    def without_repeats(self, method: int = METHOD) -> Outcomes:
        """A block that repeats an earlier one is no further evidence."""
        by_game: dict[int, list[MeetingOutcomes]] = defaultdict(list)
        meetings = [each for each in self.meetings if each.unpaired]
        for each in (it for it in self.meetings if not it.unpaired):
            by_game[each.game].append(each)
        for own in by_game.values():
            fresh = [
                it.played & ~repeated_blocks(it.run, [it.meeting], len(it.played), method)
                for it in own
            ]
            # Only a rating of sides that meet can do without the same seeds in every meeting.
            part = own[0].run.part
            if self.design.pooled or part.game.scoring == "points" or not part.sides_meet:
                anywhere = np.any(fresh, axis=0)
                fresh = [anywhere & each.played for each in own]
            meetings += [replace(it, counted=mask) for it, mask in zip(own, fresh, strict=True)]
        return replace(self, meetings=meetings)

    def counting(self, kept: Mask) -> Outcomes:
        """With only these seeds counted, and of them those on which every meeting was played."""
        counted = np.all([kept, *(each.played for each in self.meetings)], axis=0)
        return replace(self, meetings=[replace(it, counted=counted) for it in self.meetings])

    def among(self, ids: Collection[str]) -> Outcomes:
        """Without the meetings of other sides."""
        kept = set(ids)
        return replace(self, meetings=[it for it in self.meetings if kept.issuperset(it.places)])

    def only(self, ids: Collection[str]) -> Outcomes:
        """Without the results of other sides, though with these sides' results against them."""
        meetings = (
            replace(each, blocks={id: it for id, it in each.blocks.items() if id in ids})
            for each in self.meetings
        )
        return replace(self, meetings=[each for each in meetings if each.blocks])

    def whole(self) -> Outcomes:
        """Without the sides that failed, and the meetings of any sides that lack a game."""
        lacking = {frozenset(each.places) for each in self.meetings if each.missing}
        meetings = (it for it in self.meetings if frozenset(it.places) not in lacking)
        return replace(self, meetings=[it for it in meetings if self.failed.isdisjoint(it.places)])

    def faultless(self) -> Outcomes:
        """What a procedure chooses by. It stays the same if other runs play the missing games."""
        return self.whole().among(self.sides.keys() - self._blamed(self.meetings))

    @cached_property
    def failed(self) -> set[str]:
        """The sides that lack games through a fault of their own, or of the game under them,
        and those that a check has barred.
        """
        holders = {each.run.row.id: each.run for each in self.meetings}.values()
        barred = {run.part.policies[at].player for run in holders for at in run.barred()}
        own = {
            id for id, members in self.sides.items() if any(it.player in barred for it in members)
        }
        return own | self._blamed([each for each in self.meetings if each.missing])

    def _blamed(self, meetings: list[MeetingOutcomes]) -> set[str]:
        stopped, broken = set[object](), set[object]()
        for run in {each.run.row.id: each.run for each in self.meetings}.values():
            for failure in (each for each in run.failures() if each.stands):
                if failure.policy is not None:
                    stopped.add((run.row.id, run.part.policies[failure.policy].player))
                elif not run.part.sides_meet:  # so no opponent shares the blame
                    broken.add((run.row.id, failure.lineup))
        return {
            id
            for each in meetings
            for id, place in each.places.items()
            if (each.run.row.id, each.run.part.policies[place].player) in stopped
            or any(
                (each.run.row.id, each.run.lineups[it].id) in broken for it in each.meeting.slots
            )
        }

    def by_side(self) -> dict[str, Blocks]:
        """Each side's counted blocks, of all its meetings together."""
        parts: dict[str, list[Blocks]] = defaultdict(list)
        for each in self.meetings:
            for id, blocks in each.blocks.items():
                parts[id].append(blocks.only(each.counted))
        return {id: Blocks.joined(own) for id, own in parts.items()}


def settings_of(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs in groups whose results are comparable. A pooled one, or a history, stands alone."""
    settings: dict[object, list[Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.design.pooled):
        part, model = run.part, run.part.luck_model
        field = tuple(each and each.player for each in part.field_members)
        rules = part.game.fingerprint, run.row.format > 1, part.limits, part.format.name, field
        key = (
            rules,
            _seeds_reached(run),
            model and model.fingerprint,
            part.luck_fit,
            part.luck_is_exact,
        )
        settings[
            run.row.id if run.design.pooled or run.design.in_order else (key, run.design.imported)
        ].append(run)
    return list(settings.values())


def _seeds_reached(run: Run) -> Seeds:
    """A sequential test lacks no game, since it may stop wherever it has got to."""
    if not run.is_testing:
        return run.seeds_used()
    stored = (np.sort(run.store.games.positions(run.selection(it))) for it in run.lineups)
    return run.seeds.head(max(1, min(int((it == np.arange(len(it))).sum()) for it in stored)))


def _by_id(sides: Sequence[Side]) -> dict[str, Side]:
    rows, uses = {}, Counter[str]()
    for side in sides:
        uses[side.fingerprint] += 1
        count = uses[side.fingerprint]
        rows[f"{side.fingerprint}#{count}" if count > 1 else side.fingerprint] = side
    return rows


def _read(
    game: int, run: Run, meeting: Meeting, places: dict[str, int], used: int, metrics: Sequence[str]
) -> MeetingOutcomes:
    if (side := run.part.policies[meeting.sides[0]]).scores_from:
        scores, unpaired = imported_blocks(run, side, used)
        blocks = dict.fromkeys(places, scores)
    else:
        blocks, unpaired = (
            dict(zip(places, blocks_of(run, meeting, used, metrics), strict=True)),
            False,
        )
    played = np.all([each.played for each in blocks.values()], axis=0)
    return MeetingOutcomes(
        game=game,
        run=run,
        meeting=meeting,
        places=places,
        blocks=blocks,
        played=played,
        counted=played,
        unpaired=unpaired,
    )
