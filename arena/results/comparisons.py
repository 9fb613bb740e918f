"""The verdict and the standings of a comparison."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError
from arena.results.groups import GroupResults
from arena.results.judge import verdict_of, verdict_row
from arena.results.rows import HeadToHead, RunNote, Standing, Standings
from arena.results.suites import Estimate, GameRow, Improvement, Suite
from arena.results.summary import Failure, Setting, Verdict, failures_of
from arena.running.comparisons import About, Comparison
from arena.running.expressions import Measure, finite
from arena.running.gate_syntax import parse_objective
from arena.running.gates import Gate, GateResult
from arena.running.sides import Side
from arena.specs.recipe import digest
from arena.specs.resolve import Resolver
from arena.store.runs import VerdictRow
from arena.store.store import Store

_PROFILE_POINTS = 101
_FEW_MEMBERS = 5
_ALPHA = 0.05


class ComparisonSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: Verdict
    about: About
    evidence: str
    evidence_reason: str
    sides: list[str]  # in a match, the candidate and then the baseline
    gates: list[GateResult]
    games: int
    reused_games: int
    failures: list[Failure]
    registration: str
    registered: str


def judge_comparison(store: Store, comparison: Comparison, gates: Sequence[Gate]) -> VerdictRow:
    runs, row = comparison.runs, comparison.row
    failures = [each for run in runs for each in failures_of(store, run)]
    valid = not any(each.stands for each in failures)
    results = GroupResults(store, comparison) if valid else None
    judged = [gate.decide(results.ends) if results else gate.unjudged() for gate in gates]
    weakest = max((run.details.evidence for run in runs), key=lambda it: it.label == "exploratory")
    summary = ComparisonSummary(
        run=row.name,
        verdict=verdict_of(judged) if valid else "invalid",
        about=comparison.about,
        evidence=weakest.label,
        evidence_reason=weakest.reason,
        sides=list(comparison.sides),
        gates=judged,
        games=sum(run.games_stored(store) for run in runs),
        reused_games=sum(run.games_reused(store) for run in runs),
        failures=failures,
        registration=row.hash,
        registered=row.created,
    )
    return verdict_row(summary.verdict, summary)


def comparison_summary(store: Store, comparison: Comparison) -> ComparisonSummary | None:
    verdict = store.runs.verdict(comparison.row.id)
    return msgspec.json.decode(verdict.document, type=ComparisonSummary) if verdict else None


def comparison_standings(
    store: Store, resolver: Resolver, comparison: Comparison, by: str | None = None
) -> Standings:
    summary = comparison_summary(store, comparison)
    if summary is None or summary.verdict == "invalid":
        raise InputError(f"Run {comparison.row.name} lacks games. Repeat its command to play them.")
    ranking = _Ranking(GroupResults(store, comparison), resolver, comparison)
    measure = ranking.measure(by or "mean")
    rows = ranking.rows(measure, summary)
    pairs = list(ranking.head_to_head(measure, rows))
    return Standings(
        setting=_setting(comparison),
        by=measure.text,
        policies=_ranked(rows, pairs, measure),
        head_to_head=pairs,
        runs=[_note(comparison, summary)],
        warnings=list(_warnings(comparison)),
        suite=ranking.suite(rows),
    )


class _Ranking:
    def __init__(self, results: GroupResults, resolver: Resolver, comparison: Comparison) -> None:
        self._results, self._resolver, self._comparison = results, resolver, comparison

    def measure(self, text: str) -> Measure:
        return parse_objective(text, self._resolver, self._comparison.metrics)

    def rows(self, measure: Measure, summary: ComparisonSummary) -> list[Standing]:
        rows = []
        for side, (name, members) in enumerate(self._comparison.sides.items()):
            outcomes, estimate = self._results.outcomes(side), self._estimate(measure, [side])
            rows.append(
                Standing(
                    id=name,
                    policy=name,
                    label=name,
                    spec=name if members[0].group else members[0].label,
                    fingerprint=self._fingerprint(name),
                    status="ranked",
                    **msgspec.structs.asdict(estimate),
                    mean_score=self._estimate(self.measure("mean(score)"), [side]).value,
                    mean_moves=float(outcomes["moves"].mean()),
                    games=outcomes.count("games"),
                    capped=outcomes.count("capped"),
                    forfeits=outcomes.count("forfeited"),
                    time_losses=outcomes.count("lost_on_time"),
                    retries=sum(it.retried and _is_of(it, members) for it in summary.failures),
                    metered=outcomes.metered,
                    work_per_move=outcomes.per_move("work") if outcomes.metered else None,
                    ms_per_move=1000 * outcomes.per_move("seconds"),
                    reads_hidden=any(each.traits.reads_hidden for each in members),
                    evidence=summary.evidence,
                    verdicts=[summary.verdict] if summary.gates and side == 0 else [],
                    odds=members[0].odds,
                    identical_to=[],
                    members=len(members),
                )
            )
        return rows

    def head_to_head(self, measure: Measure, rows: list[Standing]) -> Iterator[HeadToHead]:
        order = sorted(range(len(rows)), key=lambda side: -_merit(rows[side], measure))
        pairs = list(itertools.combinations(order, 2))
        for pair in pairs:
            one, other = (self._results.statistic(measure, [side]) for side in pair)
            value, lower, upper = self._results.interval(
                lambda change: one(change) - other(change),  # noqa: B023 - used at once
                measure,
                pair,
                _ALPHA / 2 / len(pairs),
            )
            first, second = (rows[side] for side in pair)
            yield HeadToHead(
                id=first.id,
                other_id=second.id,
                fingerprint=first.fingerprint,
                other_fingerprint=second.fingerprint,
                difference=value,
                lower=finite(lower),
                upper=finite(upper),
                significant=lower > 0 or upper < 0,
            )

    def suite(self, rows: list[Standing]) -> Suite:
        design, ids = self._comparison.design, [row.id for row in rows]
        names = ["mean", "median", "iqm", *(["optimality_gap"] if design.suite else [])]
        better = self.measure("improvement")
        tables = [self._results.scores("score").table(side) for side in range(len(ids))]
        low, high = min(each.min() for each in tables), max(each.max() for each in tables)
        low, high = (min(low, 0), max(high, 1)) if design.suite else (low, high)
        thresholds = np.linspace(low, high, _PROFILE_POINTS)
        return Suite(
            about=self._comparison.about,
            normalised=design.suite,
            aggregates={name: self._estimates(self.measure(name), ids) for name in names},
            improvements=[
                Improvement(ids[one], ids[other], self._estimate(better, [one, other], (0, 1)))
                for one, other in itertools.combinations(range(len(ids)), 2)
            ],
            games=list(self._games(ids)),
            thresholds=thresholds.tolist(),
            profiles={
                id: (table[..., None] > thresholds).mean(axis=(0, 1)).tolist()
                for id, table in zip(ids, tables, strict=True)
            },
        )

    def _games(self, ids: list[str]) -> Iterator[GameRow]:
        comparison, raw = self._comparison, self._results.scores("score", normalised=False)
        for at, (part, run) in enumerate(
            zip(comparison.design.parts, comparison.runs, strict=True)
        ):
            measure = dataclasses.replace(self.measure("mean(score)"), game=part.name)
            yield GameRow(
                name=part.name,
                game=run.details.game.label,
                run=run.row.name,
                low=part.low,
                high=part.high,
                seeds=raw.seeds[at],
                scores=self._estimates(measure, ids),
                members={id: raw.table(side)[at].tolist() for side, id in enumerate(ids)},
            )

    def _estimates(self, measure: Measure, ids: list[str]) -> dict[str, Estimate]:
        return {id: self._estimate(measure, [side]) for side, id in enumerate(ids)}

    def _estimate(
        self,
        measure: Measure,
        sides: list[int],
        limits: tuple[float, float] = (-math.inf, math.inf),
    ) -> Estimate:
        figures = self._results.interval(self._results.statistic(measure, sides), measure, sides)
        return Estimate(*map(finite, np.clip(figures, *limits).tolist()))

    def _fingerprint(self, name: str) -> str:
        """Of a group, or of a side that differs from game to game: the hash of its policies'."""
        sides = (side for run in self._comparison.runs for side in run.details.sides)
        own = sorted({each.fingerprint for each in sides if name == (each.group or each.title)})
        return digest(own) if own[1:] else own[0]


def _is_of(failure: Failure, members: list[Side]) -> bool:
    group = members[0].group
    return failure.policy == members[0].title or (failure.policy or "").startswith(f"{group}/")


def _merit(row: Standing, measure: Measure) -> float:
    """A gap is better the smaller it is."""
    sign = -1 if measure.recipe.name == "optimality_gap" else 1
    return -math.inf if row.value is None else sign * row.value


def _ranked(rows: list[Standing], pairs: list[HeadToHead], measure: Measure) -> list[Standing]:
    settled = [each for each in pairs if each.significant]
    ranked = [
        replace(
            row,
            rank=1 + sum(_merit(other, measure) > _merit(row, measure) for other in rows),
            best_rank=1 + sum(each.other_id == row.id for each in settled),
            worst_rank=len(rows) - sum(each.id == row.id for each in settled),
        )
        for row in rows
    ]
    return sorted(ranked, key=lambda row: row.rank or 0)


def _setting(comparison: Comparison) -> Setting:
    first, runs = comparison.runs[0], comparison.runs
    setting = Setting.of(first, first.seeds)
    if not comparison.design.suite:
        return setting
    return replace(
        setting,
        game=f"suite of {', '.join(part.name for part in comparison.design.parts)}",
        game_fingerprint=digest([run.details.game.fingerprint for run in runs]),
        max_moves=max(run.registration.limits.max_moves for run in runs),
    )


def _note(comparison: Comparison, summary: ComparisonSummary) -> RunNote:
    return RunNote(
        run=summary.run,
        kind=comparison.design.contest,
        registered=summary.registered,
        policies=summary.sides,
        labels=summary.sides,
        verdict=summary.verdict,
        evidence=summary.evidence,
        trust_work=comparison.runs[0].registration.trust_work,
        gates=summary.gates,
    )


def _warnings(comparison: Comparison) -> Iterator[str]:
    if few := [name for name, it in comparison.sides.items() if 1 < len(it) < _FEW_MEMBERS]:
        yield (
            f"With fewer than {_FEW_MEMBERS} members in {' and '.join(few)}, the bounds lean hard"
            " on normality: a training run that fails now and then may not have turned up."
        )
