"""A run's games as plain rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from arena.play.games import ADJUSTED
from arena.play.records import Record, SeatRecord
from arena.running.runs import Run
from arena.running.sides import Side
from arena.running.tally import adjusting
from arena.store.store import Store


def game_rows(store: Store, runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """One row a game, in cohort order. Its own keys are of seat 0, and `seats` has every seat."""
    for run in runs:
        used = len(run.seeds_used(store))
        for lineup in run.lineups:
            seated, adjusted = run.seated(lineup), adjusting(run)
            for _, game in store.games.records(run.selection(lineup, used)):
                yield _row(run, seated, game, adjusted)


def _row(
    run: Run, seated: list[Side], game: Record, adjusted: Callable[[float, float], float]
) -> dict[str, Any]:
    seats = [_seat(*each) for each in zip(seated, game.by_seat(len(seated)), strict=True)]
    row = {
        "run": run.row.name,
        "policy": seats[0]["policy"],
        "fingerprint": seats[0]["fingerprint"],
        "seed": game.seed,
        "score": seats[0]["score"],
        "moves": game.moves,
        "work": game.work_0,
        "seconds": game.seconds_0,
        "end": game.end,
        "game": run.details.game.label,
        "opening": game.opening,
    }
    if game.adjustment:
        row[ADJUSTED] = adjusted(game.score, game.adjustment.points)
    match seats:
        case [_, opponent]:
            row["opponent"] = opponent["policy"]
            row |= {f"opponent_{key}": opponent[key] for key in ("fingerprint", "work", "seconds")}
    row |= msgspec.json.decode(game.metrics) | {"actions": game.decoded_actions()}
    row.setdefault("seats", seats)  # A game's own metric of that name came first.
    if notes := game.decoded_notes():
        decisions = sum(seat["turns"] for seat in seats)
        row.setdefault("notes", notes + [None] * (decisions - len(notes)))
    return row


def _seat(side: Side, seat: SeatRecord) -> dict[str, Any]:
    return {
        "policy": side.title,
        "spec": side.label,
        "fingerprint": side.fingerprint,
        "role": side.role,
        "odds": side.odds,
        "score": int(seat.score) if seat.score.is_integer() else seat.score,
        "turns": seat.turns,
        "work": seat.work,
        "seconds": seat.seconds,
        "lost_on_time": seat.lost_on_time,
        "forfeit": seat.forfeit,
        "metrics": seat.metrics,
    }
