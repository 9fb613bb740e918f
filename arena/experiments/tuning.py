"""Tunes a spec's numbers. Each generation is a tournament on seeds of its own, so it resumes."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.experiments.lifecycle import conduct_part, holding, match_summary
from arena.play.records import Limits
from arena.plugin.contracts import Policy
from arena.plugin.names import fold
from arena.results.summary import Failure, Identity, MatchSummary, failures_of
from arena.running.freeze import freeze, name_is_free
from arena.running.gates import Formula, Gate, GateResult, finite
from arena.running.registration import Proposal
from arena.running.tally import field_sheets
from arena.running.workspace import Workspace
from arena.seeds.ledger import Ledger, SeedRequest
from arena.seeds.ranges import Seeds
from arena.specs.entries import Entry, GameEntry
from arena.specs.labels import label_of
from arena.specs.recipe import digest
from arena.specs.syntax import Term, parse_spec, write
from arena.specs.tunables import Tunable, assign, tunables_of
from arena.stats.crossentropy import Array, CrossEntropy
from arena.store.runs import RunRow, VerdictRow

_RELATIVE_SPREAD = 0.3
_HELD_OUT_BLOCKS = 4  # the last comparison has as many seeds as this many generations


class Generation(Struct, frozen=True):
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
    start_value: float | None = None  # of the objective on the held-out seeds; one seat only
    tuned_value: float | None = None
    constraints: list[GateResult] = []
    failures: list[Failure] = []


@dataclass(frozen=True)
class Tuning:
    """`start` plays in every generation. With two seats, every candidate meets it."""

    start: Entry
    game: GameEntry
    knobs: list[Tunable]
    objective: Formula
    constraints: list[Gate]
    seeds: Seeds
    games: int
    generations: int
    population: int
    limits: Limits
    trust_work: bool
    luck_model: Entry | None

    def document(self) -> dict[str, object]:
        measures = [
            *self.objective.measures,
            *(m for gate in self.constraints for m in gate.measures),
        ]
        return {
            "kind": "tuning",
            "method": 1,  # raise it with any change to the candidates that are tried
            "game": self.game.fingerprint,
            "policies": [self.start.fingerprint],
            "knobs": [
                [knob.name, finite(knob.low), finite(knob.high), _first_spread(knob)]
                for knob in self.knobs
            ],
            "objective": self.objective.text,
            "constraints": [gate.text for gate in self.constraints],
            "objectives": [measure.recipe.fingerprint for measure in measures],
            "seeds": self.seeds.spans,
            "sizes": [self.games, self.generations, self.population],
            "limits": msgspec.to_builtins(self.limits),
            "trust_work": self.trust_work,
            **({"luck_model": self.luck_model.fingerprint} if self.luck_model else {}),
        }

    def draw(self, block: int, blocks: int = 1) -> SeedRequest:
        seeds = (self.seeds - self.seeds.head(block * self.games)).head(blocks * self.games)
        return SeedRequest(str(seeds), seeds, len(seeds), open=False)


def choose_tunables(workspace: Workspace, spec: str, patterns: Sequence[str]) -> list[Tunable]:
    """Each pattern is `PATH` or `PATH=LOW:HIGH`, with `*` for any text. None means all floats."""
    frozen = workspace.resolver.frozen_name(spec)
    knobs = [] if frozen else list(tunables_of(workspace.resolver, parse_spec(spec), Policy))
    if not knobs:
        raise InputError(
            f"{spec} has no numeric parameters. Give a spec that has, and not a frozen name."
        )
    chosen = {} if patterns else {knob.name: knob for knob in knobs if not knob.integer}
    for pattern in patterns:
        path, equals, limits = pattern.partition("=")
        found = [knob for knob in knobs if fnmatchcase(fold(knob.name), fold(path.strip()))]
        if not found:
            raise InputError(
                f"No numeric parameter {path!r}. {suggest(path, (knob.name for knob in knobs))}"
            )
        chosen |= {knob.name: _within(knob, limits) if equals else knob for knob in found}
    if not chosen:
        raise InputError(
            f"Say what to vary, with --vary: {', '.join(knob.name for knob in knobs)}."
        )
    return list(chosen.values())


def _within(knob: Tunable, limits: str) -> Tunable:
    try:
        low, high = map(float, limits.split(":"))
        low, high = max(low, knob.low), min(high, knob.high)
        if low < high and math.isfinite(high - low):
            return dataclasses.replace(knob, low=low, high=high, spread=(high - low) / 4)
    except ValueError:
        pass
    raise InputError(
        f"Write {knob.name}=LOW:HIGH, with LOW below HIGH and within {knob.low:g}:{knob.high:g}."
    )


def _first_spread(knob: Tunable) -> float:
    return knob.spread or max(_RELATIVE_SPREAD * abs(knob.value), float(knob.integer)) or 1.0


def tuning_seeds(ledger: Ledger, name: str, games: int, generations: int) -> Seeds:
    cohort, needed = ledger.cohort(name), games * (generations + _HELD_OUT_BLOCKS)
    if cohort.role != "tune":
        raise InputError(f"Tuning uses tune seeds, and the role of {cohort.name} is {cohort.role}.")
    if len(cohort.seeds) < needed:
        raise InputError(
            f"This needs {needed:,} seeds, and {cohort.name} has {len(cohort.seeds):,}."
        )
    return cohort.seeds.head(needed)


def tune(workspace: Workspace, tuning: Tuning, name: str | None) -> TuningSummary:
    store, document = workspace.store, tuning.document()
    row = None if workspace.execution.fresh else store.runs.latest(hash=digest(document))
    if name is not None and row is None:
        name_is_free(workspace, name)
    if row is None:
        details = {
            "title": tuning.start.label,
            "game": tuning.game,
            "policies": [tuning.start],
            "cohort": str(tuning.seeds),
            "luck_model": tuning.luck_model,
        }
        with store.writing():
            row = None if workspace.execution.fresh else store.runs.latest(hash=digest(document))
            row = row or store.runs.add(
                "tuning", document, details, request=digest(document), family=tuning.game.family
            )
    with holding(workspace, row):
        if name is None and (verdict := store.runs.verdict(row.id)):
            return msgspec.json.decode(verdict.document, type=TuningSummary)
        summary = _Tuner(workspace, tuning, row).run(name or f"tuned_{row.hash[:8]}_{row.attempt}")
        if store.runs.verdict(row.id) is None:
            with store.writing():
                store.runs.add_verdict(
                    row.id, VerdictRow(summary.verdict, None, msgspec.json.encode(summary).decode())
                )
    return summary


class _Tuner:
    def __init__(self, workspace: Workspace, tuning: Tuning, row: RunRow) -> None:
        self._workspace, self._tuning, self._row = workspace, tuning, row
        self._resolver = workspace.resolver
        self._formulas = [tuning.objective, *(gate.violation for gate in tuning.constraints)]
        self._metrics = sorted(
            {measure.metric for each in self._formulas for measure in each.measures}
        )
        mean, spread, low, high = np.array(
            [[k.setting(k.value), _first_spread(k), k.low, k.high] for k in tuning.knobs]
        ).T
        self._search = CrossEntropy(mean, spread, low, high, len(tuning.constraints))
        self._failures: list[Failure] = []

    def run(self, name: str) -> TuningSummary:
        tuning = self._tuning
        summary = TuningSummary(
            run=self._row.name,
            verdict="invalid",
            objective=tuning.objective.text,
            start=Identity.of(tuning.start),
            generations=[],
        )
        for index in range(tuning.generations):
            if (generation := self._generation(index)) is None:
                return replace(summary, failures=self._failures)
            summary.generations.append(generation)
        tuned = freeze(self._workspace, name, self._spec(self._search.mean), "policy")
        settings = zip(tuning.knobs, self._search.mean.tolist(), strict=True)
        return self._compare(
            tuned,
            replace(
                summary,
                name=name,
                spec=label_of(tuned.spec),
                fingerprint=tuned.fingerprint,
                parameters={
                    knob.name: (knob.value, knob.setting(value)) for knob, value in settings
                },
                failures=self._failures,
            ),
        )

    def _generation(self, index: int) -> Generation | None:
        """None if too few candidates finished. Failed ones are left out, and not scored."""
        tuning, store = self._tuning, self._workspace.store
        points = self._search.ask(tuning.population)
        candidates = [self._candidate(point) for point in points]
        field = list({each.fingerprint: each for each in (tuning.start, *candidates)}.values())
        proposal = Proposal(
            "tournament",
            tuning.game,
            field,
            tuning.draw(index),
            tuning.limits,
            gauntlet=tuning.game.seats == 2,
            trust_work=tuning.trust_work,
            luck_model=tuning.luck_model,
        )
        run = conduct_part(
            self._workspace, self._row, f"generation {index + 1} of {tuning.generations}", proposal
        )
        failures = failures_of(store, run)
        self._failures += failures
        sheets = field_sheets(store, run, self._metrics)
        table = np.full((len(points), len(self._formulas)), np.nan)
        for row, candidate in zip(table, candidates, strict=True):
            if sheet := sheets.get(candidate.fingerprint):
                row[:] = [formula(sheet.__getitem__) for formula in self._formulas]
        usable = np.isfinite(table).all(axis=1)
        if usable.sum() < 2:
            return None
        values = table[usable, 0]
        self._search.tell(points[usable], values, table[usable, 1:])
        return Generation(
            run.row.name,
            float(values.max()),
            float(values.mean()),
            self._search.multipliers.tolist(),
            len(failures),
        )

    def _compare(self, tuned: Entry, summary: TuningSummary) -> TuningSummary:
        """The result against the start, on tune seeds that no generation has used."""
        tuning, store = self._tuning, self._workspace.store
        draw = tuning.draw(tuning.generations, _HELD_OUT_BLOCKS)
        proposal = Proposal(
            "match",
            tuning.game,
            [replace(tuned, label=summary.name), tuning.start],
            draw,
            tuning.limits,
            trust_work=tuning.trust_work,
            luck_model=tuning.luck_model,
        )
        run = conduct_part(self._workspace, self._row, "held out", proposal)
        summary = replace(summary, held_out=match_summary(store, run))
        sheets = field_sheets(store, run, self._metrics)
        if (sheet := sheets.get(tuned.fingerprint)) is None:
            return summary
        results = [gate.judge(lambda _, metric: sheet[metric]) for gate in tuning.constraints]
        start = sheets.get(tuning.start.fingerprint)
        return replace(
            summary,
            verdict="complete" if all(result.passed for result in results) else "fail",
            start_value=finite(tuning.objective(start.__getitem__)) if start else None,
            tuned_value=finite(tuning.objective(sheet.__getitem__)),
            constraints=results,
        )

    def _spec(self, point: Array) -> str:
        term: Term = parse_spec(self._tuning.start.spec)
        for knob, value in zip(self._tuning.knobs, point.tolist(), strict=True):
            term = assign(self._resolver, term, Policy, knob.path, knob.setting(value))
        return write(term)

    def _candidate(self, point: Array) -> Entry:
        start, spec = self._tuning.start, self._spec(point)
        recipe = replace(self._resolver.resolve("policy", spec), files=start.recipe.files)
        if set(recipe.all_files()) != set(start.recipe.all_files()):
            raise InputError(
                f"A file of {start.label} changed during tuning. Restore it, or start again."
            )
        return Entry(label_of(spec), spec, recipe.fingerprint, recipe, start.traits)
