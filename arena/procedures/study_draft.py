"""A study as it is registered: its sides, and the terms of each stage."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from arena.design.drafting import Cast, Drafter
from arena.design.loader import Loader
from arena.design.model import Design
from arena.design.request import STUDY_FILE, Request
from arena.design.rosters.file import Roster, read_roster
from arena.design.sides import Side
from arena.design.terms import registered_gates
from arena.errors import InputError
from arena.gates.expressions import Measure
from arena.gates.gate import fingerprints_of
from arena.gates.syntax import parse_objective
from arena.judging.summary import identities_of
from arena.play.records import Limits
from arena.procedures.study_file import StageFile, StudyFile
from arena.seeds.ledger import SeedRequest
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at
from arena.stats.sequential import MIN_PAIRS, Sprt

STUDY = "study"
_EVERYONE = "*"  # as the candidates: all of the roster but the baseline
_LADDER_MS = 10.0


class Stage(Struct, frozen=True, kw_only=True):
    name: str
    seeds: list[SeedRequest]  # this and `limits` are for each game
    limits: list[Limits]
    select: str | None = None
    gates: list[str] = []
    objectives: list[str] = []  # fingerprints
    sprt: Sprt | None = None
    trust_work: bool = False
    halving: bool = False
    per_member: bool = False  # whether each run of a group chooses its own step

    @property
    def purpose(self) -> Literal["select", "test", "measure"]:
        return "select" if self.select else "test" if self.gates or self.sprt else "measure"

    def of(self, design: Design) -> Design:
        """That design on this stage's seeds, and under its limits."""
        terms = zip(design.parts, self.seeds, self.limits, strict=True)
        parts = [replace(part, seeds=seeds, limits=limits) for part, seeds, limits in terms]
        return replace(design, parts=parts, trust_work=self.trust_work)


class StudyTerms(Struct, frozen=True):
    hypothesis: str
    stages: list[Stage]


@dataclass(frozen=True, kw_only=True)
class StudyDraft:
    """With its policies as they now stand. Its sides are the menu, and then the baseline."""

    design: Design
    terms: StudyTerms
    title: str
    given: Sequence[StageFile]
    source: Path | None = None  # this and `alias` are a file's
    alias: str | None = None


def draft_study(loader: Loader, file: StudyFile, source: Path) -> StudyDraft:
    with at(source, "hypothesis"):
        if not file.hypothesis.strip():
            raise InputError("Say in a sentence what the study expects.")
    with at(source, "roster"):
        roster = read_roster(loader.base / file.roster) if file.roster else None
    drafter = Drafter(loader, file, STUDY_FILE, roster, source)
    with at(source, "candidates"):
        texts = file.menu()
        if roster and texts == [_EVERYONE]:
            texts = drafter.first.others_than([file.baseline])
        texts = drafter.first.expanded(texts, whole=_chooses_a_step(file, roster))
        menus = drafter.sides(texts, "candidate")
        _check_distinct([each for each in menus[0] if not each.group])
    with at(source, "baseline"):
        baselines = drafter.sides([file.baseline], "baseline")
    cast = drafter.cast([[*menu, *own] for menu, own in zip(menus, baselines, strict=True)])
    stages = [
        _stage(
            drafter,
            cast,
            replace(it, name=it.name or f"stage {number}"),
            source,
            f"stages[{number}]",
        )
        for number, it in enumerate(file.stages, 1)
    ]
    return StudyDraft(
        design=stages[0][0],
        terms=StudyTerms(" ".join(file.hypothesis.split()), [stage for _, stage in stages]),
        title=file.name or source.stem,
        given=file.stages,
        source=source,
        alias=file.identity(),
    )


def draft_ladder(drafter: Drafter, request: Request) -> StudyDraft:
    """A study that measures one pair at several budgets. With no time or clock, one is 10 ms."""
    works, times, clocks = map(one_or_many, (request.works, request.times, request.clocks))
    if not (works or times or clocks):
        raise InputError("Give the rungs of the ladder: --work, --time or --clock, once for each.")
    if (request.clock_margin and not clocks) or (request.work_slack is not None and not works):
        flag, budget = (
            ("--work-slack", "--work")
            if clocks or not request.clock_margin
            else ("--clock-margin", "--clock")
        )
        raise InputError(f"{flag} is for the rungs of {budget}, and there are none. Give {budget}.")
    options = drafter.first.options
    rung = StageFile(
        cohort=options.cohort or (None if options.seeds else "probe"), seeds=options.seeds
    )
    given = [replace(rung, name=f"work {it}", work=it) for it in sorted(set(works))]
    given += [
        replace(rung, name=f"{it:g} ms", time=it)
        for it in sorted(set(times or [_LADDER_MS] * (not clocks)))
    ]
    given += [replace(rung, name=f"clock {it}", clock=it) for it in dict.fromkeys(clocks)]
    cast = drafter.pair(*request.subjects)
    stages = [_stage(drafter, cast, each, None, "") for each in given]
    hypothesis = "The difference between the two depends on their budget."
    return StudyDraft(
        design=stages[0][0],
        terms=StudyTerms(hypothesis, [stage for _, stage in stages]),
        title="Ladder of " + " against ".join(each.label for each in identities_of(stages[0][0])),
        given=given,
    )


def _chooses_a_step(file: StudyFile, roster: Roster | None) -> bool:
    """Whether a series that is named alone stands for all its steps. One in git never does."""
    tables = [roster.file.sides.get(text) for text in file.menu()] if roster else []
    is_in_git = any(each and each.git for each in tables)
    return (
        any(stage.select for stage in file.stages) and not is_in_git and file.menu() != [_EVERYONE]
    )


def _check_per_member(stage: StageFile, select: Measure | None, design: Design) -> None:
    part = design.first
    menu = [part.sides[places[0]] for places in part.members[:-1]]
    if len({side.series for side in menu}) > 1 or not all(it.series and it.group for it in menu):
        raise InputError(
            "Each member chooses among its own steps, so the candidates must be the steps of one"
            " group. Name a side whose members have {step}."
        )
    if select is None or select.recipe.name != "mean" or stage.halving:
        raise InputError(
            'A member has only its mean to go by. Write select = "mean", with no halving.'
        )


def _check_distinct(menu: list[Side]) -> None:
    firsts: dict[object, Side] = {}
    for side in menu:
        if (first := firsts.setdefault(side.player, side)) is not side:
            raise InputError(f"{first.title} and {side.title} are the same policy. List it once.")


def _stage(
    drafter: Drafter, cast: Cast, file: StageFile, source: Path | None, key: str
) -> tuple[Design, Stage]:
    """With the study's design, were this its first stage."""
    with at(source, key):
        if file.cohort is None and file.seeds is None:
            raise InputError('Give it a cohort, such as cohort = "tune:256", or seeds.')
        if file.select is not None and (file.gates or file.sprt):
            raise InputError(
                "A stage selects or tests, not both: a winner's own games flatter it. Split it."
            )
        if file.halving and file.select is None:
            raise InputError('Halving is a way to select. Add select = "mean(score)".')
    design = drafter.design(cast, file, key)
    test, resolver = drafter.with_test(design, file, key), drafter.loader.resolver
    count = design.first.seeds.count
    with at(source, f"{key}.gates"):
        if count < 2 and any(gate.error_control for gate in registered_gates(test, resolver)):
            raise InputError("A bound is impossible with one seed. Give the stage more.")
    with at(source, f"{key}.sprt"):
        if test.sprt and test.sprt.model == "points" and count < MIN_PAIRS:
            raise InputError(
                f"It is impossible to decide on fewer than {MIN_PAIRS} seeds. Give the stage more."
            )
    with at(source, f"{key}.select"):
        select = (
            None if file.select is None else parse_objective(file.select, resolver, design.metrics)
        )
    with at(source, f"{key}.per_member"):
        if file.per_member:
            _check_per_member(file, select, design)
    stage = Stage(
        name=file.name or "",
        seeds=[part.seeds for part in design.parts],
        limits=[part.limits for part in design.parts],
        select=select.text if select else None,
        gates=test.gates,
        objectives=fingerprints_of([select]) if select else test.objectives,
        sprt=test.sprt,
        trust_work=design.trust_work,
        halving=file.halving,
        per_member=file.per_member,
    )
    return replace(design, trust_work=False), stage
