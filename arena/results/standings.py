"""The leaderboard's figures: one table for each comparable setting."""

from __future__ import annotations

import math
from collections import defaultdict

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arena.results.summary import MatchSummary, Setting
from arena.results.tables import Field, Source, pooled
from arena.running.gates import GateResult, Measure, finite
from arena.running.luck import widening_warning
from arena.running.registration import Run
from arena.running.tally import Sheet
from arena.specs.entries import ADJUSTED, Entry
from arena.stats.bounds import spread
from arena.stats.ranking import Estimates, estimate_means, estimate_objective, estimate_ratings
from arena.store.store import Store


class Standing(Struct, frozen=True, kw_only=True):
    """`status` is `ranked`, or else says why not."""

    rank: int | None = None
    best_rank: int | None = None
    worst_rank: int | None = None
    policy: str
    fingerprint: str
    status: str
    value: float | None = None  # of the table's objective, with a two-sided 95% interval
    lower: float | None = None
    upper: float | None = None
    mean_score: float | None = None
    mean_moves: float | None = None
    games: int
    missing: int
    failure_count: int
    capped: int
    metered: bool
    work_per_move: float | None
    ms_per_move: float | None
    reads_hidden: bool
    evidence: str
    verdicts: list[str]  # of matches in which it was the candidate


class Comparison(Struct, frozen=True):
    """One policy minus another. The intervals of a table hold all together."""

    fingerprint: str
    other_fingerprint: str
    difference: float
    lower: float | None
    upper: float | None
    significant: bool


class RunNote(Struct, frozen=True):
    run: str
    kind: str
    registered: str
    policies: list[str]
    verdict: str
    evidence: str
    trust_work: bool
    gates: list[GateResult]


class Standings(Struct, frozen=True):
    setting: Setting
    by: str
    policies: list[Standing]
    head_to_head: list[Comparison]
    runs: list[RunNote]
    warnings: list[str]


def standings_of(
    store: Store, field: Field, sources: list[Source], by: Measure | None, names: dict[str, str]
) -> Standings:
    """`by` is None for two seats, which are ranked by Elo. `names` are frozen names."""
    entries = {entry.fingerprint: entry for source in reversed(sources) for entry in source.entries}
    labels = _labels(entries, names)
    notes = [_note(store, run, labels) for run in field.runs]
    sheets = pooled(sources)
    failures = _failures(store, field)
    failed = {key for source in sources if source.missing for key in _culprits(store, source)}
    rows = {}
    for key, entry in entries.items():
        own = [source for source in sources if key in _keys(source)]
        # An opponent's failure is not held against a policy.
        owed = [source for source in own if key in failed or failed.isdisjoint(_keys(source))]
        missing = sum(source.missing * len(source.lineups) for source in owed)
        status = "failed" if key in failed else "incomplete" if missing else "ranked"
        if status == "ranked" and entry.traits.reads_hidden:
            status = "reads_hidden"
        verdicts = [
            note.verdict
            for run, note in zip(field.runs, notes, strict=True)
            if note.gates and run.registration.policies[0] == key
        ]
        rows[key] = _unranked(
            entry, labels[key], sheets[key], status, missing, failures[key], own, verdicts
        )
    comparisons = _rate(rows, sources) if by is None else _rank(rows, sheets, by)
    order = sorted(
        rows.values(),
        key=lambda row: (row.rank or math.inf, row.value is None, -(row.value or 0), row.policy),
    )
    setting, warnings = Setting.of(field.runs[-1], field.seeds), []
    if model := field.runs[-1].details.luck_model:
        wider = [
            labels[key]
            for key, sheet in sheets.items()
            if spread(sheet[ADJUSTED]) > spread(sheet["score"])
        ]
        warnings = [widening_warning(model, ", ".join(wider))] if wider else []
    return Standings(setting, by.text if by else "Elo", order, comparisons, notes, warnings)


def _keys(source: Source) -> list[str]:
    return [entry.fingerprint for entry in source.entries]


def _labels(entries: dict[str, Entry], names: dict[str, str]) -> dict[str, str]:
    """Two versions of one bot may have been typed alike."""
    labels = {key: names.get(key, entry.label) for key, entry in entries.items()}
    taken = list(labels.values())
    return {
        key: label if taken.count(label) == 1 else f"{label} @{key[:6]}"
        for key, label in labels.items()
    }


def _failures(store: Store, field: Field) -> dict[str, int]:
    counts: dict[str, int] = defaultdict(int)
    for run in field.runs:
        for failure in store.runs.failures(run.row.id):
            if failure.policy is not None:
                counts[run.registration.policies[failure.policy]] += 1
    return counts


def _culprits(store: Store, source: Source) -> set[str]:
    """Those of its policies that a standing failure has stopped."""
    culprits = set()
    for failure in store.runs.failures(source.run.row.id):
        if failure.retried:
            continue
        if failure.policy is not None:
            culprits.add(source.run.registration.policies[failure.policy])
        elif failure.lineup == source.lineups[0].id and len(source.lineups) == 1:
            culprits.update(_keys(source))
    return culprits.intersection(_keys(source))


def _unranked(
    entry: Entry,
    label: str,
    sheet: Sheet,
    status: str,
    missing: int,
    failures: int,
    own: list[Source],
    verdicts: list[str],
) -> Standing:
    played = len(sheet["score"])
    # The games that a policy survived are no sample of its play.
    whole = played and status in ("ranked", "reads_hidden")
    confirmatory = all(source.run.details.evidence.label == "confirmatory" for source in own)
    return Standing(
        policy=label,
        fingerprint=entry.fingerprint,
        status=status,
        mean_score=float(sheet["score"].mean()) if whole else None,
        mean_moves=float(sheet["moves"].mean()) if whole else None,
        games=played * sheet.games_a_seed,
        missing=missing,
        failure_count=failures,
        capped=sheet.count("capped"),
        metered=sheet.metered,
        work_per_move=sheet.per_move("work") if sheet.metered else None,
        ms_per_move=1000 * sheet.per_move("seconds") if played else None,
        reads_hidden=entry.traits.reads_hidden,
        evidence="confirmatory" if confirmatory else "exploratory",
        verdicts=verdicts,
    )


def _rank(rows: dict[str, Standing], sheets: dict[str, Sheet], by: Measure) -> list[Comparison]:
    for key, row in rows.items():
        if row.status == "ranked" and np.isnan(sheets[key][by.metric]).any():
            rows[key] = replace(row, status="unmetered")
    comparisons = []
    for status in ("ranked", "reads_hidden"):
        if keys := sorted(key for key, row in rows.items() if row.status == status):
            samples = np.array([sheets[key][by.metric] for key in keys])
            estimates = (
                estimate_means(samples)
                if by.recipe.name == "mean"
                else estimate_objective(samples, by)
            )
            comparisons += _enter(rows, keys, estimates, ranked=status == "ranked")
    return comparisons


def _rate(rows: dict[str, Standing], sources: list[Source]) -> list[Comparison]:
    """Games against a policy that is not ranked do not count towards ratings."""
    usable = [s for s in sources if all(rows[key].status == "ranked" for key in _keys(s))]
    keys = _largest_group([_keys(source) for source in usable])
    for key, row in rows.items():
        if row.status == "ranked" and key not in keys:
            rows[key] = replace(row, status="unconnected")
    pairings = {
        (keys.index(_keys(source)[0]), keys.index(_keys(source)[1])): source.sheets[0]["score"]
        for source in usable
        if _keys(source)[0] in keys
    }
    return _enter(rows, keys, estimate_ratings(len(keys), pairings), ranked=True) if keys else []


def _largest_group(pairings: list[list[str]]) -> list[str]:
    """The most policies that games link to one another."""
    groups: list[set[str]] = []
    for pairing in pairings:
        touched = [group for group in groups if not group.isdisjoint(pairing)]
        groups = [group for group in groups if group not in touched] + [
            set(pairing).union(*touched)
        ]
    return max(map(sorted, groups), key=len, default=[])


def _enter(
    rows: dict[str, Standing], keys: list[str], estimates: Estimates, ranked: bool
) -> list[Comparison]:
    values, margins, ranges = estimates.values, estimates.margins(), estimates.rank_ranges()
    for index, key in enumerate(keys):
        value, margin = values[index], margins[index]
        rows[key] = replace(
            rows[key],
            value=finite(value),
            lower=finite(value - margin),
            upper=finite(value + margin),
        )
        if ranked:
            best, worst = ranges[index]
            rows[key] = replace(
                rows[key], rank=1 + int((values > value).sum()), best_rank=best, worst_rank=worst
            )
    differences, joint = estimates.differences()
    order = np.argsort(-values, kind="stable")
    beats = estimates.beats()
    return [
        Comparison(
            keys[i],
            keys[j],
            float(d),
            finite(d - joint[i, j]),
            finite(d + joint[i, j]),
            bool(beats[i, j]),
        )
        for place, i in enumerate(order)
        for j in order[place + 1 :]
        if ranked and math.isfinite(d := differences[i, j])
    ]


def _note(store: Store, run: Run, labels: dict[str, str]) -> RunNote:
    verdict = store.runs.verdict(run.row.id)
    judged = verdict and run.row.kind == "match"
    return RunNote(
        run=run.row.name,
        kind=run.row.kind,
        registered=run.row.created,
        policies=[labels.get(policy.fingerprint, policy.label) for policy in run.details.policies],
        verdict=verdict.verdict if verdict else "unfinished",
        evidence=run.details.evidence.label,
        trust_work=run.registration.trust_work,
        gates=msgspec.json.decode(verdict.document, type=MatchSummary).gates
        if verdict and judged
        else [],
    )
