"""Tunes a spec's numbers. Each generation is a tournament on seeds of its own, so it resumes."""

from __future__ import annotations

import dataclasses
import itertools
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from arena.errors import InputError
from arena.experiments.lifecycle import register_parent, run_experiment
from arena.experiments.matches import against_baseline, play_part
from arena.experiments.tuning_space import first_spread
from arena.play.records import Limits
from arena.plugin.contracts import Policy
from arena.results.judge import verdict_row
from arena.results.outcomes import Outcomes, outcomes_of, own_outcomes
from arena.results.ranges import assumed_range
from arena.results.summary import (
    Failure,
    Identity,
    MatchSummary,
    failures_of,
    identities_of,
    match_summary,
)
from arena.running.expressions import Formula, finite
from arena.running.formats import sides_meet
from arena.running.freeze import freeze, name_is_free
from arena.running.gates import Gate, GateResult, objectives_of
from arena.running.runs import Proposal, Run
from arena.running.sides import Participants, Registered, Side
from arena.running.workspace import Workspace
from arena.seeds.ledger import Ledger, SeedRequest
from arena.seeds.ranges import Seeds, Span
from arena.specs.labels import label_of
from arena.specs.syntax import Term, write
from arena.specs.tunables import Tunable, assign
from arena.stats.crossentropy import Array, CrossEntropy
from arena.stats.spsa import Spsa
from arena.store.runs import RunRow, VerdictRow

Method = Literal["cem", "spsa"]
_HELD_OUT_GENERATIONS = 4  # the last comparison has as many seeds as this many generations
_SPSA_INTEGER_SPREAD = 1.5


class Generation(Struct, frozen=True, kw_only=True):
    run: str
    best: float  # of the objective
    mean: float
    multipliers: list[float]
    failure_count: int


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
    start_value: float | None = None  # of the objective, held out; None where the two met
    tuned_value: float | None = None
    constraints: list[GateResult] = []
    failures: list[Failure] = []
    reused_games: int | None = None


class _Document(Registered, frozen=True, kw_only=True, omit_defaults=True):
    """What is hashed. A field added later must default to the old behaviour."""

    kind: str
    method: int  # raise it with any change to the candidates that are tried
    # The name, limits and first spread of each. The field's name is hashed into released runs.
    knobs: list[tuple[str, float | None, float | None, float]]
    objective: str
    constraints: list[str]
    objectives: list[str]
    seeds: tuple[Span, ...]
    sizes: tuple[int, int, int]
    limits: Limits
    trust_work: bool
    search: Method | None = None  # if not the cross-entropy method


class _Details(Participants, frozen=True, kw_only=True):
    title: str
    cohort: str


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """The one side of `participants` is the start, which is the baseline of every generation."""

    participants: Participants
    tunables: list[Tunable]
    objective: Formula
    constraints: list[Gate]
    seeds: Seeds
    games: int
    generations: int
    population: int
    limits: Limits
    trust_work: bool
    method: Method

    @property
    def start(self) -> Side:
        return self.participants.sides[0]

    def document(self) -> _Document:
        objectives = [measure.recipe.fingerprint for measure in self.objective.measures]
        return _Document(
            **asdict(self.participants.registered()),
            kind="tuning",
            method=1,
            knobs=[
                (it.name, finite(it.low), finite(it.high), first_spread(it)) for it in self.tunables
            ],
            objective=self.objective.text,
            constraints=[gate.text for gate in self.constraints],
            objectives=objectives + objectives_of(self.constraints),
            seeds=self.seeds.spans,
            sizes=(self.games, self.generations, self.population),
            limits=self.limits,
            trust_work=self.trust_work,
            search=None if self.method == "cem" else self.method,
        )

    def seeds_of(self, generation: int, generations: int = 1) -> SeedRequest:
        unused = self.seeds - self.seeds.head(generation * self.games)
        seeds = unused.head(generations * self.games)
        return SeedRequest(str(seeds), seeds, len(seeds), open=False)


def tuning_seeds(ledger: Ledger, name: str, games: int, generations: int) -> Seeds:
    cohort, needed = ledger.cohort(name), games * (generations + _HELD_OUT_GENERATIONS)
    if cohort.role != "tune":
        raise InputError(f"Tuning uses tune seeds, and the role of {cohort.name} is {cohort.role}.")
    if len(cohort.seeds) < needed:
        raise InputError(
            f"This needs {needed:,} seeds, and {cohort.name} has {len(cohort.seeds):,}."
        )
    return cohort.seeds.head(needed)


def tune(workspace: Workspace, tuning: Tuning, name: str | None) -> TuningSummary:
    tuner = _Tuner(workspace, tuning, name)
    row = run_experiment(workspace, tuner)
    if tuner.summary is None and name is not None:
        tuner.play(row)  # A finished run is retraced from its stored games, to freeze this name.
    verdict = workspace.store.runs.verdict(row.id)
    assert verdict
    return tuner.summary or msgspec.json.decode(verdict.document, type=TuningSummary)


class _Tuner:
    def __init__(self, workspace: Workspace, tuning: Tuning, name: str | None) -> None:
        self._workspace, self._tuning, self._name = workspace, tuning, name
        self._resolver = workspace.resolver
        self._formulas = [tuning.objective, *(gate.violation for gate in tuning.constraints)]
        self._metrics = sorted({it.metric for each in self._formulas for it in each.measures})
        mean, spread, low, high = np.array(
            [[it.setting(it.value), first_spread(it), it.low, it.high] for it in tuning.tunables]
        ).T
        self._search: CrossEntropy | Spsa
        if tuning.method == "cem":
            self._search = CrossEntropy(mean, spread, low, high, len(tuning.constraints))
        else:  # A whole number must move by one for the two of a pair to differ.
            least = [_SPSA_INTEGER_SPREAD * each.integer for each in tuning.tunables]
            self._search = Spsa(mean, np.maximum(spread, least), low, high, tuning.generations)
        self._failures: list[Failure] = []
        self._reused = 0
        self.summary: TuningSummary | None = None

    def register(self) -> RunRow:
        tuning = self._tuning

        def details() -> _Details:
            if self._name is not None:
                name_is_free(self._workspace, self._name)
            known = asdict(tuning.participants)
            return _Details(**known, title=tuning.start.title, cohort=str(tuning.seeds))

        return register_parent(self._workspace, "tuning", tuning.document(), details)

    def play(self, row: RunRow) -> None:
        tuning = self._tuning
        generations: list[Generation] = []
        while len(generations) < tuning.generations:
            if (generation := self._generation(row, len(generations))) is None:
                break
            generations.append(generation)
        self.summary = TuningSummary(
            run=row.name,
            verdict="invalid",
            objective=tuning.objective.text,
            start=identities_of([tuning.start])[0],
            generations=generations,
            failures=self._failures,
            reused_games=self._reused,
        )
        if len(generations) == tuning.generations:
            self.summary = self._finish(row, self.summary)

    def judge(self, row: RunRow) -> VerdictRow:
        assert self.summary
        return verdict_row(self.summary.verdict, self.summary)

    def _generation(self, row: RunRow, index: int) -> Generation | None:
        """None if too few candidates finished. Failed ones are left out, and not scored."""
        tuning, store = self._tuning, self._workspace.store
        points = self._search.ask(tuning.population)
        candidates = [self._candidate(point) for point in points]
        proposal = self._proposal(candidates, index)
        name = f"generation {index + 1} of {tuning.generations}"
        run = play_part(self._workspace, row, name, proposal)
        failures = failures_of(store, run)
        self._failures += failures
        self._reused += run.games_reused(store)
        table = np.full((len(points), len(self._formulas)), np.nan)
        for figures, own in zip(table, self._outcomes(run, candidates), strict=True):
            if own:
                figures[:] = [formula(own.__getitem__) for formula in self._formulas]
        usable = np.isfinite(table).all(axis=1)
        if tuning.method == "spsa":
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
            failure_count=len(failures),
        )

    def _proposal(self, candidates: list[Side], index: int) -> Proposal:
        """The candidates meet the start. In SPSA, the two of each pair meet one another."""
        tuning = self._tuning
        proposal = against_baseline(
            tuning.participants,
            [replace(tuning.start, name=None), *candidates],
            seeds=tuning.seeds_of(index),
            limits=tuning.limits,
            trust_work=tuning.trust_work,
        )
        if tuning.method == "cem":
            return proposal
        sides = list({each.key: each for each in candidates}.values())
        place = {each.key: at for at, each in enumerate(sides)}
        pairs = {
            tuple(sorted({place[one.key], place[other.key]}))
            for one, other in zip(candidates[0::2], candidates[1::2], strict=True)
        }
        return dataclasses.replace(
            proposal,
            participants=tuning.participants.with_sides(sides),
            gauntlet=False,
            sample=sorted(it for it in pairs if len(it) == 2 and sides_meet(tuning.participants)),
        )

    def _outcomes(self, run: Run, candidates: list[Side]) -> list[Outcomes | None]:
        store = self._workspace.store
        if self._tuning.method == "cem" or not run.format.sides_meet:
            own = own_outcomes(store, run, self._metrics)
            return [own.get(each.key) for each in candidates]
        met: dict[object, Outcomes] = {}  # by the keys of a side and its opponent
        for meeting in run.format.meetings:
            both = outcomes_of(store, run, meeting, len(run.seeds), self._metrics)
            for one, other in (
                itertools.permutations(both) if all(it.played.all() for it in both.values()) else ()
            ):
                met[run.details.policies[one].key, run.details.policies[other].key] = both[one]
        return [met.get((each.key, candidates[at ^ 1].key)) for at, each in enumerate(candidates)]

    def _finish(self, row: RunRow, summary: TuningSummary) -> TuningSummary:
        """Freezes the result."""
        name = self._name or f"tuned_{row.hash[:8]}_{row.attempt}"
        tuned = freeze(self._workspace, name, self._spec(self._search.mean), "policy")
        settings = zip(self._tuning.tunables, self._search.mean.tolist(), strict=True)
        summary = replace(
            summary,
            name=name,
            spec=tuned.label,
            fingerprint=tuned.fingerprint,
            parameters={it.name: (it.value, it.setting(value)) for it, value in settings},
        )
        return self._compare(row, Side.of(replace(tuned, label=name), "candidate"), summary)

    def _compare(self, row: RunRow, tuned: Side, summary: TuningSummary) -> TuningSummary:
        """The result against the start, on tune seeds that no generation has used."""
        tuning, store = self._tuning, self._workspace.store
        proposal = Proposal(
            kind="match",
            participants=tuning.participants.with_sides([tuned, tuning.start]),
            seeds=tuning.seeds_of(tuning.generations, _HELD_OUT_GENERATIONS),
            limits=tuning.limits,
            trust_work=tuning.trust_work,
        )
        run = play_part(self._workspace, row, "held out", proposal)
        summary = replace(
            summary,
            held_out=match_summary(store, run),
            reused_games=self._reused + run.games_reused(store),
        )
        outcomes = own_outcomes(store, run, self._metrics)
        if (own := outcomes.get(tuned.key)) is None:
            return summary
        results = [
            gate.judge(lambda _, it: own[it], lambda _, it: assumed_range(run, it, own[it]).range)
            for gate in tuning.constraints
        ]
        start = outcomes.get(tuning.start.key)
        return replace(
            summary,
            verdict="complete" if all(result.passed for result in results) else "fail",
            start_value=finite(tuning.objective(start.__getitem__)) if start else None,
            tuned_value=finite(tuning.objective(own.__getitem__)),
            constraints=results,
        )

    def _spec(self, point: Array) -> str:
        term: Term = self._resolver.parse("policy", self._tuning.start.spec)
        for tunable, value in zip(self._tuning.tunables, point.tolist(), strict=True):
            term = assign(self._resolver, term, Policy, tunable.path, tunable.setting(value))
        return write(term)

    def _candidate(self, point: Array) -> Side:
        start, spec = self._tuning.start, self._spec(point)
        recipe = replace(self._resolver.resolve("policy", spec), files=start.recipe.files)
        if set(recipe.all_files()) != set(start.recipe.all_files()):
            raise InputError(
                f"A file of {start.title} changed during tuning. Restore it, or start again."
            )
        return Side(
            label=label_of(spec),
            spec=spec,
            fingerprint=recipe.fingerprint,
            recipe=recipe,
            traits=start.traits,
            role="candidate",
        )
