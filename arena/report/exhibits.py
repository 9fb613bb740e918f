"""What the plots and replays of a leaderboard's table are drawn from."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from arena.design.loader import Loader
from arena.design.runs import Run
from arena.errors import InputError
from arena.events import Caution
from arena.judging.blocks import figures_of
from arena.judging.outcomes import MeetingOutcomes, Outcomes
from arena.judging.rows import Standing, Standings
from arena.play.episode import LiveGame
from arena.plugin.drawing import Bars, Scatter, Tile
from arena.procedures.choosing import holders_of
from arena.report.game_index import GameIndex
from arena.report.replays import Frame, Replay, game_of, replay_of

Array = NDArray[np.float64]
# A page draws this much, and so stays readable and within a few megabytes.
SHOWN_TABLES = 20  # the newest
SHOWN_ROWS = 50  # from the top of a table
_SHOWN_FRAMES = 16_000  # over all the replays of a table


@dataclass(frozen=True, kw_only=True)
class Highlight:
    """A game worth a look. A long one keeps only its last frames."""

    id: str
    fingerprint: str
    opponent: str | None  # the fingerprint in the first other seat
    seat: int  # the side's own
    seats: list[str]  # the label of each
    seat_names: list[str]
    tags: list[str]
    seed: int
    score: float
    scores: list[float]
    moves: int
    end: str
    frames: list[Frame]
    replay: Replay


@dataclass(frozen=True, kw_only=True)
class Exhibits:
    """The dicts of arrays go by the ids of the table's rows.

    `scores` have an item for each block, and `moves` and `capped` one for each game.
    """

    scores: dict[str, Array]
    moves: dict[str, Array]
    capped: dict[str, Array]
    panels: list[Bars | Scatter] = field(default_factory=list)
    tiles: dict[str, Tile] = field(default_factory=dict)
    highlights: list[Highlight] = field(default_factory=list)
    index: GameIndex
    loader: Loader  # which can replay any game of the index


@dataclass(frozen=True)
class _Pick:
    id: str
    run: Run = field(compare=False)
    slot: int = field(compare=False)
    lineup: int
    seat: int
    seed: int


def top_of(table: Standings) -> Standings:
    return structs.replace(table, policies=table.policies[:SHOWN_ROWS])


def exhibits_of(loader: Loader, outcomes: Outcomes, standings: Standings, drawn: bool) -> Exhibits:
    """Only a table that is `drawn` has panels and highlights, and only for its top rows."""
    holders = {it.row.id: it for run in outcomes.runs for it in holders_of(run)}
    root = outcomes.runs[-1].store.runs.get(outcomes.runs[-1].row.root)
    index = GameIndex(root.name, list(holders.values()))
    if outcomes.design.pooled:  # whose plots are of members, and are drawn from the table itself
        return Exhibits(scores={}, moves={}, capped={}, index=index, loader=loader)
    shown = [row for row in standings.policies if row.mean_score is not None]
    blocks, entry, games = outcomes.by_side(), outcomes.design.first.game, _games(outcomes)
    exhibits = Exhibits(
        scores={row.id: blocks[row.id]["score"] for row in shown},
        moves={row.id: np.concatenate([it[0] for it in games[row.id]]) for row in shown},
        capped={row.id: np.concatenate([it[1] for it in games[row.id]]) for row in shown},
        index=index,
        loader=loader,
    )
    if not drawn:
        return exhibits
    shown, metrics = shown[:SHOWN_ROWS], ["score", "moves", "work", "seconds", *entry.metrics]
    results = {row.label: {name: blocks[row.id][name] for name in metrics} for row in shown}
    try:
        game = game_of(loader, outcomes.runs[-1])
        panels = list(game.members.panels(results)) if results and game.members.panels else []
        picks = _Picker(outcomes).picks(shown if entry.has_moves else [])
        highlights = list(_highlights(game, outcomes, standings, picks))
    except InputError as error:
        loader.emit(Caution(f"{entry.label} is shown without its replays and panels. {error}"))
        return exhibits
    return replace(exhibits, panels=panels, tiles=dict(game.members.tiles), highlights=highlights)


def _games(outcomes: Outcomes) -> dict[str, list[tuple[Array, Array]]]:
    """For each row and each seating that counts for it: its games' moves, and which were capped."""
    found: dict[str, list[tuple[Array, Array]]] = defaultdict(list)
    for each in outcomes.meetings:
        read = functools.cache(functools.partial(figures_of, each.run))
        for (id, own), seats in zip(each.blocks.items(), each.meeting.seats.values(), strict=True):
            slots = dict.fromkeys(slot for slot, _ in seats)
            if len(slots) == 1:  # which is read already
                games = [{"moves": own["moves"], "capped": own.totals["capped"]}]
            else:
                games = [read(slot, len(each.played)).shared for slot in slots]
            found[id] += [(it["moves"][each.counted], it["capped"][each.counted]) for it in games]
    return found


class _Seat(NamedTuple):
    """One seat of one lineup."""

    meeting: MeetingOutcomes
    slot: int
    seat: int


class _Picker:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes, self._seeds = outcomes, outcomes.seeds.array()
        self._seats: dict[str, list[_Seat]] = defaultdict(list)  # by row
        for each in outcomes.meetings:
            for id, seats in zip(each.blocks, each.meeting.seats.values(), strict=True):
                self._seats[id] += [_Seat(each, *it) for it in seats]

    def picks(self, rows: list[Standing]) -> dict[_Pick, list[str]]:
        """Each row's own games, with tags; and its games in the leader's place, to compare."""
        picks: dict[_Pick, list[str]] = {}
        leaders: list[tuple[_Seat, int]] = []
        for row in rows:
            tagged = self._tagged(row.id)
            leaders = leaders or list(tagged.values())
            for tag, (seat, position) in tagged.items():
                picks.setdefault(self._pick(row.id, seat, position), []).append(tag)
            for theirs, position in leaders:
                if own := self._in_place_of(theirs, rows[0].id, row.id):
                    picks.setdefault(self._pick(row.id, own, position), [])
        return picks

    def _pick(self, id: str, own: _Seat, position: int) -> _Pick:
        run, seed = own.meeting.run, int(self._seeds[position])
        return _Pick(id, run, own.slot, run.lineups[own.slot].id, own.seat, seed)

    def _tagged(self, id: str) -> dict[str, tuple[_Seat, int]]:
        seats = self._seats[id]
        scores, faults = (
            np.array(it) for it in zip(*(_results(id, it) for it in seats), strict=True)
        )
        order = np.argsort(scores, axis=None, kind="stable")[: np.isfinite(scores).sum()]
        chosen = {"best": order[-1], "median": order[len(order) // 2], "worst": order[0]}
        chosen |= {"first fault": faults.argmax()} if faults.any() else {}
        places = {tag: divmod(int(at), scores.shape[1]) for tag, at in chosen.items()}
        return {tag: (seats[index], position) for tag, (index, position) in places.items()}

    def _in_place_of(self, theirs: _Seat, leader: str, id: str) -> _Seat | None:
        """The same seat among the same others, where the two have changed places."""
        swapped = {leader: id, id: leader}
        wanted = [swapped.get(each, each) for each in self._seated(theirs)]
        alike = (it for it in self._seats[id] if it.seat == theirs.seat)
        return next((each for each in alike if self._seated(each) == wanted), None)

    def _seated(self, own: _Seat) -> list[str]:
        seated = own.meeting.run.seated(own.meeting.run.lineups[own.slot])
        return [
            f"field {it.title}" if it.role == "field" else self._outcomes.id_of(it) for it in seated
        ]


def _results(id: str, own: _Seat) -> tuple[Array, NDArray[np.bool_]]:
    """Its score on each seed, and whether it was at fault."""
    each = own.meeting
    if all(seats == ((own.slot, own.seat),) for seats in each.meeting.seats.values()):
        found = each.blocks[id].metrics | each.blocks[id].totals  # which are read already
    else:
        found = figures_of(each.run, own.slot, len(each.played)).seats[own.seat]
    return found["score"], (found["forfeit"] + found["lost_on_time"]) > 0


def _highlights(
    game: LiveGame, outcomes: Outcomes, standings: Standings, picks: dict[_Pick, list[str]]
) -> Iterator[Highlight]:
    labels = {row.id: row.label for row in standings.policies}
    records = {
        pick: record
        for pick in picks
        if (record := pick.run.store.games.get(pick.run.lineups[pick.slot], pick.seed))
    }
    most = _fair_share([record.moves + 1 for record in records.values()])
    for pick, record in records.items():
        seated = pick.run.seated(lineup := pick.run.lineups[pick.slot])
        seats = [it.title if it.role == "field" else labels[outcomes.id_of(it)] for it in seated]
        others = (side.fingerprint for seat, side in enumerate(seated) if seat != pick.seat)
        replay = replay_of(game, pick.run, lineup, record, seats, most)
        yield Highlight(
            id=pick.id,
            fingerprint=seated[pick.seat].fingerprint,
            opponent=next(others, None),
            seat=pick.seat,
            seats=seats,
            seat_names=replay.seat_names,
            tags=picks[pick],
            seed=record.seed,
            score=record.scores[pick.seat],
            scores=record.scores,
            moves=record.moves,
            end=record.end,
            frames=replay.frames,
            replay=replay,
        )


def _fair_share(lengths: list[int]) -> int | None:
    """The most frames that one replay may keep, with short games kept whole."""
    left = _SHOWN_FRAMES
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return max(share, 2)
        left -= length
    return None
