"""A study's design: its file, resolved into the stages and fingerprints that are hashed."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from arena.errors import InputError
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.study_file import StageFile, StudyFile
from arena.experiments.terms import gates_for, limits_for, sprt_for
from arena.play.records import Limits
from arena.rosters.file import read_roster
from arena.running.formats import check_format
from arena.running.gate_syntax import parse_objective
from arena.running.gates import objectives_of
from arena.running.options import LimitOptions, Options
from arena.running.sides import Participants, Registered, Side, labels_of
from arena.running.workspace import Workspace
from arena.seeds.ledger import SeedRequest
from arena.specs.recipe import digest
from arena.specs.syntax import one_or_many
from arena.specs.toml_file import at
from arena.stats.sequential import MIN_PAIRS, Sprt
from arena.store.documents import from_json
from arena.store.runs import RunRow

EVERYONE = "*"  # as the candidates: all of the roster but the baseline
_BUDGETS = ("work", "time", "clock", "clock_margin", "work_slack")


class Stage(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    seeds: SeedRequest = msgspec.field(name="draw")
    limits: Limits
    select: str | None = None
    gates: list[str] = []
    objectives: list[str] = []  # fingerprints
    sprt: Sprt | None = None
    trust_work: bool = False
    halving: bool = False

    @property
    def purpose(self) -> Literal["select", "test", "measure"]:
        return "select" if self.select else "test" if self.gates or self.sprt else "measure"


class Design(Registered, frozen=True, kw_only=True, omit_defaults=True):
    """The document that is hashed. Its sides are the menu, and then the baseline."""

    kind: Literal["study"]
    hypothesis: str
    stages: list[Stage]


class StudyDetails(Participants, frozen=True, kw_only=True):
    title: str
    predecessor: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Study:
    row: RunRow
    design: Design
    details: StudyDetails

    @classmethod
    def load(cls, row: RunRow) -> Study:
        details = from_json(row.details, StudyDetails)
        details = details.with_roles(baseline=len(details.sides) - 1)
        return cls(row, msgspec.json.decode(row.document, type=Design), details)


def request_of(file: StudyFile) -> str:
    """Identifies what a file says, whatever its comments and spacing, and whatever it names."""

    def squeezed(text: str) -> str:
        return re.sub(r"""("[^"]*"|'[^']*')|\s+""", lambda found: found[1] or "", text)

    def plain(value: object) -> object:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return squeezed(value) if isinstance(value, str) else repr(value)

    worded = msgspec.structs.replace(file, hypothesis="".join(file.hypothesis.split()))
    return digest(plain(msgspec.to_builtins(worded)))


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A study file, with its policies as they now stand."""

    file: StudyFile
    source: Path | None
    title: str
    design: Design
    participants: Participants

    @property
    def hash(self) -> str:
        return digest(msgspec.to_builtins(self.design))


def draft_study(
    workspace: Workspace, file: StudyFile, source: Path | None, title: str | None
) -> Draft:
    """With no title, it is a ladder, which is named after its sides."""
    with at(source, "hypothesis"):
        if not file.hypothesis.strip():
            raise InputError("Say in a sentence what the study expects.")
    with at(source, "roster"):
        roster = workspace.base / file.roster if file.roster else None
        if roster and read_roster(roster).file.games:
            raise InputError("A study plays one game. Play a suite with `arena match --roster`.")
        entrants = Entrants(workspace, Asked.of(Options.among(asdict(file)), roster))
    participants = _participants(entrants, file, source)
    design = Design(
        **asdict(participants.registered()),
        kind="study",
        hypothesis=" ".join(file.hypothesis.split()),
        stages=[
            _stage(workspace, participants, _with_defaults(stage, entrants.options), source, number)
            for number, stage in enumerate(file.stages, 1)
        ],
    )
    title = title or "Ladder of " + " against ".join(labels_of(participants.sides))
    return Draft(file=file, source=source, title=title, design=design, participants=participants)


def _participants(entrants: Entrants, file: StudyFile, source: Path | None) -> Participants:
    with at(source, "candidates"):
        texts = file.menu()
        everyone = file.roster and texts == [EVERYONE]
        menu = entrants.sides(
            entrants.others_than([file.baseline]) if everyone else texts, "candidate"
        )
    with at(source, "baseline"):
        sides = [*menu, *entrants.sides([file.baseline], "baseline")]
    participants = entrants.participants(sides, source)
    with at(source, "candidates"):
        _check_distinct(participants.sides[:-1])
    with at(source, "game"):
        check_format(participants)
    return participants


def _with_defaults(stage: StageFile, defaults: Options) -> StageFile:
    """The limits of the whole study, or of its roster, where a stage gives none of its own."""
    own_budget = any(getattr(stage, name) is not None for name in _BUDGETS)
    names = set(LimitOptions.__struct_fields__) - set(_BUDGETS if own_budget else ())
    unset = (name for name in names if getattr(stage, name) is None)
    return msgspec.structs.replace(stage, **{name: getattr(defaults, name) for name in unset})


def _check_distinct(menu: list[Side]) -> None:
    firsts: dict[object, Side] = {}
    for side in menu:
        if (first := firsts.setdefault(side.player, side)) is not side:
            raise InputError(f"{first.title} and {side.title} are the same policy. List it once.")


def _stage(
    workspace: Workspace,
    participants: Participants,
    file: StageFile,
    source: Path | None,
    number: int,
) -> Stage:
    resolver, key = workspace.resolver, f"stages[{number}]"
    with at(source, key):
        if file.cohort is None and file.seeds is None:
            raise InputError('Give it a cohort, such as cohort = "tune:256", or seeds.')
        if file.select is not None and (file.gates is not None or file.sprt):
            raise InputError(
                "A stage selects or tests, not both: a winner's own games flatter it. Split it."
            )
        if file.halving and file.select is None:
            raise InputError('Halving is a way to select. Add select = "mean(score)".')
        limits = limits_for(participants, file)
    with at(source, f"{key}.{'cohort' if file.seeds is None else 'seeds'}"):
        seeds = workspace.ledger(participants.game).request(file.cohort, file.seeds, workspace.base)
    with at(source, f"{key}.gates"):
        if file.gates == []:
            raise InputError("The list is empty. Add a gate, or remove the key to only measure.")
        gates = gates_for(one_or_many(file.gates or []), resolver, participants, limits)
        if seeds.count < 2 and any(gate.error_control for gate in gates):
            raise InputError("A bound is impossible with one seed. Give the stage more.")
    with at(source, f"{key}.sprt"):
        sprt = sprt_for(participants, file.sprt, model=file.model, alpha=file.alpha, beta=file.beta)
        if sprt and sprt.model == "points" and seeds.count < MIN_PAIRS:
            raise InputError(
                f"It is impossible to decide on fewer than {MIN_PAIRS} seeds. Give the stage more."
            )
    select = None
    with at(source, f"{key}.select"):
        if file.select is not None:
            select = parse_objective(file.select, resolver, participants.metrics)
    return Stage(
        name=file.name or f"stage {number}",
        seeds=seeds,
        limits=limits,
        select=select.text if select else None,
        gates=[gate.text for gate in gates],
        objectives=[select.recipe.fingerprint] if select else objectives_of(gates),
        sprt=sprt,
        trust_work=file.trust_work,
        halving=file.halving,
    )
