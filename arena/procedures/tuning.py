"""Tunes a spec's numbers. Each generation is a tournament on seeds of its own, so it resumes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arena.coordinator.proposal import Proposal, Steps
from arena.design.loader import Loader
from arena.design.model import Design, Part
from arena.design.request import Request
from arena.design.runs import Run
from arena.design.sides import Side
from arena.design.terms import check_objectives
from arena.gates.expressions import Formula, finite, value_of
from arena.gates.gate import Gate, GateResult, fingerprints_of, objectives_of
from arena.gates.syntax import parse_formula, parse_gate
from arena.judging.estimators import Estimator, estimator_of
from arena.judging.judge import verdict_row
from arena.judging.leaderboard import standings_of
from arena.judging.outcomes import Outcomes
from arena.judging.rows import Standings
from arena.judging.summary import (
    ComparisonSummary,
    Failure,
    Identity,
    MatchSummary,
    failures_of,
    identities_of,
    summary_of,
)
from arena.procedures.procedure import Stepwise, method_of
from arena.procedures.tuning_space import Range, spec_with, tunables_in, variant_of
from arena.seeds.ledger import SeedRequest
from arena.specs.labels import label_of
from arena.specs.resolve import Resolver
from arena.stats.crossentropy import Array, CrossEntropy
from arena.stats.spsa import Spsa

TUNING = "tuning"
HELD_OUT_GENERATIONS = 4  # the last comparison has as many seeds as this many generations
HELD_OUT = "held out"
_SPSA_INTEGER_SPREAD = 1.5


class TuningTerms(Struct, frozen=True, kw_only=True):
    objective: str
    constraints: list[str]
    objectives: list[str]  # fingerprints
    games: int
    generations: int
    population: int
    ranges: list[Range]
    method: Literal["cem", "spsa"]


class Generation(Struct, frozen=True, kw_only=True):
    run: str
    best: float  # of the objective
    mean: float
    multipliers: list[float]
    failure_count: int
    parameters: dict[str, float] = {}  # on which the next generation is centred


class TuningSummary(Struct, frozen=True, kw_only=True):
    run: str
    verdict: str  # `fail` if a constraint does not hold on the held-out seeds
    objective: str
    start: Identity
    name: str | None = None
    spec: str | None = None
    fingerprint: str | None = None
    parameters: dict[str, tuple[float, float]] = {}  # before and after
    generations: list[Generation]
    held_out: MatchSummary | None = None
    comparison: ComparisonSummary | None = None  # in place of `held_out`, over a suite
    standings: Standings | None = None  # of that comparison
    start_value: float | None = None  # of the objective, held out; None where the two met
    tuned_value: float | None = None
    constraints: list[GateResult] = []
    failures: list[Failure] = []
    reused_games: int | None = None
    practice_games: int | None = None
    spent: dict[str, float] = {}


class Tuning(Stepwise):
    """Its design has one side: the start, which is the baseline of every generation."""

    is_listed = is_one_table = False

    def steps_for(self, loader: Loader, design: Design, request: Request) -> Steps:
        return self.steps(design, request.name)

    def steps(self, design: Design, name: str | None = None) -> Steps:
        """`name` is what to call the result, if that has not been played yet."""
        search = _Search(self.run, design, self.resolver)
        summary = TuningSummary(
            run=self.run.row.name,
            verdict="invalid",
            objective=search.terms.objective,
            start=identities_of(design)[0],
            generations=[],
        )
        runs = []
        for index in range(search.terms.generations):
            runs.append(run := (yield search.ask(index)))
            summary.failures.extend(failures_of(run))
            if (generation := search.tell(run)) is None:
                break
            summary.generations.append(generation)
        else:
            default = f"tuned_{self.run.row.hash[:8]}_{self.run.row.attempt}"
            runs.append(run := (yield search.result(name or default)))
            summary = search.measured(summary, run)
        reused = sum(each.count_games(reused=True) for each in runs)
        summary = replace(
            summary,
            reused_games=reused,
            practice_games=self.run.practice_games(),
            spent=self.run.spent(),
        )
        return verdict_row(summary.verdict, summary)

    def summary(self) -> TuningSummary | None:
        if (verdict := self.run.verdict()) is None:
            return None
        summary = msgspec.json.decode(verdict.document, type=TuningSummary)
        if summary.comparison is None:
            return summary
        return replace(summary, standings=standings_of(self.run.steps()[HELD_OUT], self.resolver))


def objective_and_constraints(
    objective: str, constraints: Sequence[str], design: Design, resolver: Resolver
) -> tuple[Formula, list[Gate], list[str]]:
    """With the fingerprints of the objectives in them."""
    formula = parse_formula(objective, resolver, design.metrics)
    gates = [parse_gate(text, resolver, design.metrics, sided=False) for text in constraints]
    return formula, gates, fingerprints_of(formula.measures) + objectives_of(gates)


class _Search:
    def __init__(self, run: Run, design: Design, resolver: Resolver) -> None:
        self.terms = terms = msgspec.convert(run.plan, TuningTerms)
        self._design, self._resolver, self._start = design, resolver, design.first.sides[0]
        objective, self._constraints, fingerprints = objective_and_constraints(
            terms.objective, terms.constraints, design, resolver
        )
        check_objectives(fingerprints, terms.objectives)
        self._formulas = [objective, *(gate.violation for gate in self._constraints)]
        self._metrics = sorted({it.metric for each in self._formulas for it in each.measures})
        # Those that have played need no files, which may have changed since.
        self._known = {it.spec: it for step in run.children() for it in step.part.sides}
        self._tunables = tunables_in(resolver, self._start, terms.ranges)
        mean, spread, low, high = np.array(
            [[it.setting(it.value), it.spread, it.low, it.high] for it in self._tunables]
        ).T
        self._search: CrossEntropy | Spsa
        if terms.method == "cem":
            self._search = CrossEntropy(mean, spread, low, high, len(terms.constraints))
        else:  # A whole number must move by one for the two of a pair to differ.
            least = [_SPSA_INTEGER_SPREAD * each.integer for each in self._tunables]
            self._search = Spsa(mean, np.maximum(spread, least), low, high, terms.generations)

    def ask(self, index: int) -> Proposal:
        """The candidates meet the start. In SPSA, the two of each pair meet one another."""
        self._points = self._search.ask(self.terms.population)
        self._candidates = [replace(self._side_at(it), role="candidate") for it in self._points]
        start, meet = replace(self._start, name=None), self._design.first.sides_meet
        sides = {each.key: each for each in self._candidates}
        if self.terms.method == "cem":
            sides = (
                {start.key: start}
                | sides
                | {start.key: replace(sides.get(start.key, start), role="baseline")}
            )
        places = [list(sides).index(each.key) for each in self._candidates]
        pairs = {
            tuple(sorted(it))
            for it in zip(places[0::2], places[1::2], strict=False)
            if it[0] != it[1]
        }
        design = self._on_seeds(list(sides.values()), index, 1)
        if meet:
            format = {"gauntlet": True} if self.terms.method == "cem" else {"tables": sorted(pairs)}
            design = design.with_parts(lambda part: replace(part, **format))
        return Proposal(design, step=f"generation {index + 1} of {self.terms.generations}")

    def tell(self, run: Run) -> Generation | None:
        """None if too few candidates finished. Failed ones are left out, and not scored."""
        outcomes, points = Outcomes.of_run(run, self._metrics).faultless(), self._points
        ids, meet = list(map(outcomes.id_of, self._candidates)), run.part.sides_meet
        baselines = {outcomes.id_of(it) for it in run.part.sides if it.role == "baseline" and meet}
        table, everyone = (
            np.full((len(points), len(self._formulas)), np.nan),
            estimator_of(outcomes),
        )
        for at, id in enumerate(ids):
            in_pairs = meet and self.terms.method == "spsa"
            estimator = estimator_of(outcomes.among([id, ids[at ^ 1]])) if in_pairs else everyone
            if id in estimator.ids and id not in baselines:
                table[at] = [_value(each, estimator, id) for each in self._formulas]
        usable = np.isfinite(table).all(axis=1)
        if self.terms.method == "spsa":
            usable = np.repeat(usable[0::2] & usable[1::2], 2)
        if usable.sum() < 2:
            return None
        values = table[usable, 0]
        self._search.tell(points[usable], values, table[usable, 1:])
        return Generation(
            run=run.row.name,
            best=float(values.max()),
            mean=float(values.mean()),
            multipliers=self._search.multipliers.tolist(),
            failure_count=len(failures_of(run)),
            parameters=self._settings(self._search.centre),
        )

    def result(self, name: str) -> Proposal:
        """Against the start, on tune seeds that no generation has used."""
        tuned = replace(self._side_at(self._search.mean), label=name, role="candidate")
        design = self._on_seeds([tuned, self._start], self.terms.generations, HELD_OUT_GENERATIONS)
        return Proposal(replace(design, paired=True), step=HELD_OUT)

    def measured(self, summary: TuningSummary, run: Run) -> TuningSummary:
        result, tuned, settings = (
            summary_of(run),
            run.part.sides[0],
            self._settings(self._search.mean),
        )
        summary = replace(
            summary,
            name=tuned.label,
            spec=label_of(tuned.spec),
            fingerprint=tuned.fingerprint,
            parameters={it.name: (it.value, settings[it.name]) for it in self._tunables},
            **{"comparison" if run.design.pooled else "held_out": result},
        )
        if result.verdict == "invalid":
            return summary
        outcomes = Outcomes.of_run(run, self._metrics)
        (own, start), both = outcomes.sides, estimator_of(outcomes)
        judge = estimator_of(outcomes.only([own]), method_of(run)).judge
        results, objective = list(map(judge, self._constraints)), self._formulas[0]
        return replace(
            summary,
            verdict="complete" if all(each.passed for each in results) else "fail",
            start_value=None if run.part.sides_meet else finite(_value(objective, both, start)),
            tuned_value=finite(_value(objective, both, own)),
            constraints=results,
        )

    def _settings(self, point: Array) -> dict[str, float]:
        pairs = zip(self._tunables, point.tolist(), strict=True)
        return {tunable.name: tunable.setting(value) for tunable, value in pairs}

    def _side_at(self, point: Array) -> Side:
        spec = spec_with(self._resolver, self._start, self._tunables, point.tolist())
        return variant_of(self._resolver, self._start, spec, self._known.get(spec))

    def _on_seeds(self, sides: list[Side], first: int, generations: int) -> Design:
        def change(part: Part) -> Part:
            pool, games = part.seeds.pool, self.terms.games
            seeds = (pool - pool.head(first * games)).head(generations * games)
            request = SeedRequest(str(seeds), seeds, len(seeds), open=False)
            return replace(part.with_sides(sides), seeds=request)

        return self._design.with_parts(change)


def _value(formula: Formula, estimator: Estimator, id: str) -> float:
    values = {measure: estimator.value(measure, id) for measure in formula.measures}
    return float(value_of(formula.expression, values))
