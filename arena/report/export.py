"""A run's games as plain rows."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from arena.design.runs import Run
from arena.design.sides import Side
from arena.judging.tally import less_luck
from arena.play.games import ADJUSTED
from arena.play.records import Record, SeatRecord, pack

_SEAT_KEYS = ("policy", "fingerprint", "side", "member", "score", "work", "seconds")
_OPPONENT_KEYS = ("fingerprint", "side", "member", "work", "seconds")
_LATER_KEYS = ("side", "member", "commit", "subject")
_OWN_KEYS = {
    *_SEAT_KEYS,
    *(f"opponent_{key}" for key in _OPPONENT_KEYS),
    *("run", "seed", "moves", "end", "game", "opening", "opponent", "actions", "seats", "notes"),
    *("machine", "commit", "subject", "opponent_commit", "opponent_subject"),
}


def game_rows(runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """One row a game, in cohort order. Its own keys are of seat 0, and `seats` has every seat."""
    blank = dict.fromkeys(_key_of(name) for run in runs for name in run.part.game.metrics)
    for run in runs:
        used, machines = len(run.seeds_used()), run.store.games.machines()
        for lineup in run.lineups:
            seated, adjusted = run.seated(lineup), [less_luck(run) for _ in lineup.policies]
            if seated[0].scores_from:
                yield from _imported_rows(run, seated[0], blank)
            for position, game in run.store.games.records(run.selection(lineup, used)):
                row = _row(run, seated, game, blank, adjusted)
                row["machine"] = machines[game.machine].name if game.machine else None
                if position >= lineup.repeated:
                    yield row


def _imported_rows(run: Run, side: Side, blank: dict[str, None]) -> Iterator[dict[str, Any]]:
    """They have the keys of a game, and nothing is known of most."""
    own = run.store.scores.get(side.fingerprint)
    unknown = dict.fromkeys(("moves", "seconds", "actions", "machine"))
    for score, seed in itertools.zip_longest(own.scores, own.seeds or ()):
        seat = SeatRecord(score, 0, 0.0)
        game = Record(seed=0, moves=0, end="imported", seats=[seat], metrics="{}", actions=pack([]))
        yield _row(run, [side], game, blank, []) | unknown | {"seed": seed}


def _key_of(metric: str) -> str:
    return f"metric_{metric}" if metric in _OWN_KEYS else metric


def _row(
    run: Run,
    seated: list[Side],
    game: Record,
    blank: dict[str, None],
    adjusted: Sequence[Callable[[float, float], float]],
) -> dict[str, Any]:
    """`blank` has the metrics of every game of the export, so that all rows have the same."""
    first, *others = seats = list(map(_seat, seated, game.seats))
    row = {
        "run": run.row.name,
        "policy": first["policy"],
        "fingerprint": first["fingerprint"],
        "seed": game.seed,
        "score": first["score"],
        "moves": game.moves,
        "work": first["work"],
        "seconds": first["seconds"],
        "end": game.end,
        "game": run.part.game.label,
        "opening": game.opening,
    }
    if game.luck:
        for seat, adjust, luck in zip(seats, adjusted, game.luck.points, strict=True):
            seat[ADJUSTED] = adjust(seat["score"], luck)
        row[ADJUSTED] = first[ADJUSTED]
    if len(others) == 1:
        row["opponent"] = others[0]["policy"]
        row |= {f"opponent_{key}": others[0][key] for key in ("fingerprint", "work", "seconds")}
    row |= blank | {_key_of(name): it for name, it in msgspec.json.decode(game.metrics).items()}
    row |= {"actions": game.decoded_actions(), "seats": seats}
    row |= {key: first[key] for key in _LATER_KEYS}
    if len(others) == 1:
        row |= {f"opponent_{key}": others[0][key] for key in _LATER_KEYS}
    if notes := game.decoded_notes():
        row["notes"] = notes + [None] * (sum(seat["turns"] for seat in seats) - len(notes))
    return row


def _seat(side: Side, seat: SeatRecord) -> dict[str, Any]:
    return {
        "policy": side.title,
        "side": side.group or side.title,
        "member": side.member,
        "spec": side.label,
        "fingerprint": side.fingerprint,
        "commit": side.commit.id if side.commit else None,
        "subject": side.commit.subject if side.commit else None,
        "role": side.role,
        "odds": side.odds,
        "score": int(seat.score) if float(seat.score).is_integer() else seat.score,
        "turns": seat.turns,
        "work": seat.work,
        "seconds": seat.seconds,
        "lost_on_time": seat.lost_on_time,
        "forfeit": seat.forfeit,
        "metrics": seat.metrics,
        "charges": seat.charges,
    }
