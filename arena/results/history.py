"""Finds runs and games in the store."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from arena.errors import InputError, suggest
from arena.plugin.names import fold
from arena.running.registration import PLAYED_KINDS, Run
from arena.specs.entries import ADJUSTED
from arena.store.runs import RunRow
from arena.store.store import Store


class RunLine(Struct, frozen=True):
    run: str
    kind: str
    registered: str
    title: str
    game: str
    cohort: str
    verdict: str  # or `unfinished`
    evidence: str | None
    failure_count: int
    parent: str | None  # the study or tuning run of which this is a part


def run_lines(store: Store) -> list[RunLine]:
    rows = store.runs.all()
    names = {row.id: row.name for row in rows}
    return [run_line(store, row, names.get(row.parent or 0)) for row in rows]


def run_line(store: Store, row: RunRow, parent: str | None = None) -> RunLine:
    details, verdict = msgspec.json.decode(row.details), store.runs.verdict(row.id)
    labels = [policy["label"] for policy in details.get("policies", ())]
    return RunLine(
        run=row.name,
        kind=row.kind,
        registered=row.created,
        title=details.get("title") or (" vs " if row.kind == "match" else ", ").join(labels),
        game=details["game"]["label"],
        cohort=details.get("cohort", ""),
        verdict=verdict.verdict if verdict else "unfinished",
        evidence=details.get("evidence", {}).get("label"),
        failure_count=len(store.runs.failures(row.id)),
        parent=parent,
    )


def played_runs(store: Store, rows: Sequence[RunRow]) -> list[Run]:
    """The runs that hold games: these, with each study replaced by its stages."""
    found = {each.id: each for row in rows for each in (row, *store.runs.children(row.id))}
    return [Run.load(store, row) for _, row in sorted(found.items()) if row.kind in PLAYED_KINDS]


def frozen_names(store: Store) -> dict[str, str]:
    """The first name that each fingerprint was frozen under."""
    return {row.fingerprint: row.name for row in reversed(store.frozen())}


def fingerprints_named(store: Store, runs: Sequence[Run], text: str) -> set[str]:
    """Policies by label, frozen name, spec as typed, or the start of a fingerprint."""
    policies = [policy for run in runs for policy in run.details.policies]
    present = {policy.fingerprint for policy in policies}
    names = [(name, each.fingerprint) for each in policies for name in (each.label, each.spec)]
    names += [(row.name, row.fingerprint) for row in store.frozen() if row.fingerprint in present]
    found = {key for name, key in names if _squeeze(name) == _squeeze(text)}
    found = found or {key for key in present if len(text) >= 6 and key.startswith(text.lower())}
    if not found:
        raise InputError(
            f"No policy {text!r} in these runs. {suggest(text, (name for name, _ in names))}"
        )
    return found


def _squeeze(text: str) -> str:
    return fold(text).replace(" ", "").replace("'", '"')


def game_rows(store: Store, runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """One row a game, in cohort order. With two seats `policy` is in seat 0."""
    for run in runs:
        used, policies = len(run.seeds_used(store)), run.details.policies
        for lineup in run.lineups:
            first, *others = (policies[index] for index in lineup.policies)
            luck = store.games.luck(run.row.id, lineup.id, used)
            for _, game in store.games.records(run.row.id, lineup.id, used):
                row = {
                    "run": run.row.name,
                    "policy": first.label,
                    "fingerprint": first.fingerprint,
                    "seed": game.seed,
                    "score": int(game.score) if game.score.is_integer() else game.score,
                    "moves": game.moves,
                    "work": game.work_0,
                    "seconds": game.seconds_0,
                    "end": game.end,
                    "game": run.details.game.label,
                    "opening": game.opening,
                }
                if game.seed in luck:
                    row[ADJUSTED] = game.score - luck[game.seed].points
                for other in others:
                    row |= {
                        "opponent": other.label,
                        "opponent_fingerprint": other.fingerprint,
                        "opponent_work": game.work_1,
                        "opponent_seconds": game.seconds_1,
                    }
                yield row | msgspec.json.decode(game.metrics) | {"actions": game.decoded_actions()}
