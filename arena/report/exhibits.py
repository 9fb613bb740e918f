"""What the plots and replays of a leaderboard's table are drawn from."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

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
from arena.report.replays import Frame, frames_of, seat_names_of

Array = NDArray[np.float64]
# A page draws this much, and so stays readable and within a few megabytes.
SHOWN_TABLES = 20  # the newest
SHOWN_ROWS = 50  # from the top of a table
_SHOWN_FRAMES = 16_000  # over all the replays of a table


@dataclass(frozen=True, kw_only=True)
class Highlight:
    """A game worth a look, with its side in seat 0. A long one keeps only its last frames."""

    id: str
    fingerprint: str
    opponent: str | None  # the fingerprint in seat 1
    seats: list[str]  # the label of each
    seat_names: list[str]
    tags: list[str]
    seed: int
    score: float
    scores: list[float]
    moves: int
    end: str
    frames: list[Frame]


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


@dataclass(frozen=True)
class _Pick:
    id: str
    run: Run = field(compare=False)
    slot: int = field(compare=False)
    lineup: int
    seed: int


def top_of(table: Standings) -> Standings:
    return structs.replace(table, policies=table.policies[:SHOWN_ROWS])


def exhibits_of(loader: Loader, outcomes: Outcomes, standings: Standings, drawn: bool) -> Exhibits:
    """Only a table that is `drawn` has panels and highlights, and only for its top rows."""
    if outcomes.design.pooled:  # whose plots are of members, and are drawn from the table itself
        return Exhibits(scores={}, moves={}, capped={})
    shown = [row for row in standings.policies if row.mean_score is not None]
    blocks, entry, games = (
        outcomes.by_side(),
        outcomes.runs[-1].located().first.game,
        _games(outcomes),
    )
    exhibits = Exhibits(
        scores={row.id: blocks[row.id]["score"] for row in shown},
        moves={row.id: np.concatenate([it[0] for it in games[row.id]]) for row in shown},
        capped={row.id: np.concatenate([it[1] for it in games[row.id]]) for row in shown},
    )
    if not drawn:
        return exhibits
    shown, metrics = shown[:SHOWN_ROWS], ["score", "moves", "work", "seconds", *entry.metrics]
    results = {row.label: {name: blocks[row.id][name] for name in metrics} for row in shown}
    try:
        game = loader.live_games.get(entry)
        panels = list(game.members.panels(results)) if results and game.members.panels else []
        picks = _picks(outcomes, shown if entry.has_moves else [])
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


def _picks(outcomes: Outcomes, rows: list[Standing]) -> dict[_Pick, list[str]]:
    """Each row's best, median and worst game, with tags; and the leader's seeds, to compare on."""
    seeds, seatings = outcomes.seeds.array(), _first_seats(outcomes)
    picks: dict[_Pick, list[str]] = {}
    shared: list[int] = []
    for row in rows:
        scores = np.array([_scores(row.id, *each) for each in seatings[row.id]])
        order = np.argsort(scores, axis=None, kind="stable")[: np.isfinite(scores).sum()]
        chosen = [divmod(int(order[at]), len(seeds)) for at in (-1, len(order) // 2, 0)]
        shared = shared or [position for _, position in chosen]
        tagged = zip(chosen, (["best"], ["median"], ["worst"]), strict=True)
        for (index, position), tags in [*tagged, *(((0, each), []) for each in shared)]:
            each, slot = seatings[row.id][index]
            lineup = each.run.lineups[slot].id
            pick = _Pick(row.id, each.run, slot, lineup, int(seeds[position]))
            picks.setdefault(pick, []).extend(tags)
    return picks


def _first_seats(outcomes: Outcomes) -> dict[str, list[tuple[MeetingOutcomes, int]]]:
    """For each row, the slots in which it has seat 0."""
    found: dict[str, list[tuple[MeetingOutcomes, int]]] = {}
    for each in outcomes.meetings:
        for id, seats in zip(each.blocks, each.meeting.seats.values(), strict=True):
            found.setdefault(id, []).extend((each, slot) for slot, seat in seats if seat == 0)
    return found


def _scores(id: str, each: MeetingOutcomes, slot: int) -> Array:
    if all(seats == ((slot, 0),) for seats in each.meeting.seats.values()):
        return each.blocks[id]["score"]  # which is of this one game, and is read already
    return figures_of(each.run, slot, len(each.played)).seats[0]["score"]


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
        first, *others = seated = pick.run.seated(pick.run.lineups[pick.slot])
        yield Highlight(
            id=pick.id,
            fingerprint=first.fingerprint,
            opponent=others[0].fingerprint if others else None,
            seats=[
                side.title if side.role == "field" else labels[outcomes.id_of(side)]
                for side in seated
            ],
            seat_names=seat_names_of(game),
            tags=picks[pick],
            seed=record.seed,
            score=record.scores[0],
            scores=record.scores,
            moves=record.moves,
            end=record.end,
            frames=frames_of(game, record, most),
        )


def _fair_share(lengths: list[int]) -> int | None:
    """The most frames that one replay may keep, with short games kept whole."""
    left = _SHOWN_FRAMES
    for done, length in enumerate(sorted(lengths)):
        if length > (share := left // (len(lengths) - done)):
            return max(share, 2)
        left -= length
    return None
