"""A study's design: its file, resolved into the stages and fingerprints that are hashed."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.errors import InputError
from arena.experiments.study_file import StageFile, StudyFile, at
from arena.experiments.terms import gates_for, limits_for, sprt_for
from arena.play.records import Limits
from arena.running.gates import parse_objective
from arena.running.luck import luck_model_for
from arena.running.registration import objectives_of
from arena.running.workspace import Workspace
from arena.seeds.ledger import SeedRequest
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import digest
from arena.stats.sequential import MIN_PAIRS, Sprt
from arena.store.runs import RunRow


class Stage(Struct, frozen=True, omit_defaults=True):
    name: str
    draw: SeedRequest
    limits: Limits
    select: str | None = None
    gates: list[str] = []
    objectives: list[str] = []  # fingerprints
    sprt: Sprt | None = None
    trust_work: bool = False

    @property
    def purpose(self) -> Literal["select", "test", "measure"]:
        return "select" if self.select else "test" if self.gates or self.sprt else "measure"


class Design(Struct, frozen=True, omit_defaults=True):
    """The document that is hashed. A field added later must default to the old behaviour."""

    kind: Literal["study"]
    hypothesis: str
    game: str
    policies: list[str]  # the menu, and then the baseline
    stages: list[Stage]
    luck_model: str | None = None


class StudyDetails(Struct, frozen=True):
    title: str
    game: GameEntry
    policies: list[Entry]
    predecessor: str | None
    warnings: list[str]
    luck_model: Entry | None = None


@dataclass(frozen=True)
class Study:
    row: RunRow
    design: Design
    details: StudyDetails

    @classmethod
    def load(cls, row: RunRow) -> Study:
        return cls(
            row,
            msgspec.json.decode(row.document, type=Design),
            msgspec.json.decode(row.details, type=StudyDetails),
        )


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


@dataclass(frozen=True)
class Draft:
    """A study file, with its policies as they now stand."""

    file: StudyFile
    source: Path | None
    design: Design
    game: GameEntry
    policies: list[Entry]
    luck_model: Entry | None

    @property
    def hash(self) -> str:
        return digest(msgspec.to_builtins(self.design))


def draft_study(workspace: Workspace, file: StudyFile, source: Path | None) -> Draft:
    with at(source, "hypothesis"):
        if not file.hypothesis.strip():
            raise InputError("Say in a sentence what the study expects.")
    policies = _policies(workspace, file, source)
    with at(source, "game"):
        game = workspace.game_for(file.game, policies)
    with at(source, "luck" if file.luck_model is None else "luck_model"):
        luck = luck_model_for(workspace, game, policies, file.luck, file.luck_model)
    stages = [
        _stage(
            workspace, each, f"stage {number}", game, policies, luck, source, f"stages[{number}]"
        )
        for number, each in enumerate(file.stages, 1)
    ]
    fingerprints = [policy.fingerprint for policy in policies]
    design = Design(
        "study",
        " ".join(file.hypothesis.split()),
        game.fingerprint,
        fingerprints,
        stages,
        luck.fingerprint if luck else None,
    )
    return Draft(file, source, design, game, policies, luck)


def _policies(workspace: Workspace, file: StudyFile, source: Path | None) -> list[Entry]:
    with at(source, "candidates"):
        menu = workspace.entries(file.menu())
        for one, other in itertools.combinations(menu, 2):
            if one.fingerprint == other.fingerprint:
                raise InputError(
                    f"{one.label} and {other.label} are the same policy. List it once."
                )
    with at(source, "baseline"):
        return [*menu, *workspace.entries([file.baseline])]


def _stage(
    workspace: Workspace,
    file: StageFile,
    name: str,
    game: GameEntry,
    policies: list[Entry],
    luck_model: Entry | None,
    source: Path | None,
    key: str,
) -> Stage:
    resolver = workspace.resolver
    with at(source, key):
        if file.cohort is None and file.seeds is None:
            raise InputError('Give it a cohort, such as cohort = "tune:256", or seeds.')
        if file.select is not None and (file.gates is not None or file.sprt):
            raise InputError(
                "A stage selects or tests, not both: a winner's own games flatter it. Split it."
            )
        limits = limits_for(game, policies, file.max_moves, file.work, file.time, file.clock)
    with at(source, f"{key}.{'cohort' if file.seeds is None else 'seeds'}"):
        draw = workspace.ledger(game).request(file.cohort, file.seeds, workspace.base)
    with at(source, f"{key}.gates"):
        if file.gates == []:
            raise InputError("The list is empty. Add a gate, or remove the key to only measure.")
        gates = gates_for(
            [file.gates] if isinstance(file.gates, str) else file.gates or [],
            resolver,
            game,
            limits,
            luck_model,
        )
        if draw.count < 2 and any(gate.error_control for gate in gates):
            raise InputError("A bound is impossible with one seed. Give the stage more.")
    with at(source, f"{key}.sprt"):
        sprt = sprt_for(game, file.sprt, file.model, file.alpha, file.beta)
        if sprt and game.seats == 1 and draw.count < MIN_PAIRS:
            raise InputError(
                f"It is impossible to decide on fewer than {MIN_PAIRS} seeds. Give the stage more."
            )
    with at(source, f"{key}.select"):
        select = (
            None
            if file.select is None
            else parse_objective(file.select, resolver, game.all_metrics(luck_model))
        )
    objectives = [select.recipe.fingerprint] if select else objectives_of(gates)
    texts = [gate.text for gate in gates]
    return Stage(
        file.name or name,
        draw,
        limits,
        select.text if select else None,
        texts,
        objectives,
        sprt,
        file.trust_work,
    )
