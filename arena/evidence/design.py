"""Checks a study as a whole, freezes its policies and registers it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from arena.errors import InputError
from arena.evidence.entries import Entry, GameEntry
from arena.evidence.freeze import shelve
from arena.evidence.gates import parse_objective
from arena.evidence.ledger import RESERVED, Draw, Ledger
from arena.evidence.planning import power_warning
from arena.evidence.registration import objectives_of
from arena.evidence.seeds import Seeds
from arena.evidence.studyfile import StageFile, StudyFile, at
from arena.evidence.terms import gates_for, limits_for, sprt_for
from arena.evidence.workspace import Workspace, tell
from arena.play.records import Limits
from arena.plugin import copies
from arena.plugin.recipe import digest
from arena.stats.sequential import MIN_PAIRS, Sprt
from arena.store.runs import RunRow


class Stage(Struct, frozen=True, omit_defaults=True):
    name: str
    draw: Draw
    limits: Limits
    select: str | None = None
    gates: list[str] = []
    objectives: list[str] = []  # fingerprints
    sprt: Sprt | None = None
    trust_work: bool = False

    @property
    def purpose(self) -> Literal["select", "test", "measure"]:
        return "select" if self.select else "test" if self.gates or self.sprt else "measure"


class Design(Struct, frozen=True):
    """The document that is hashed."""

    kind: Literal["study"]
    hypothesis: str
    game: str
    policies: list[str]  # the menu, and then the baseline
    stages: list[Stage]


class StudyDetails(Struct, frozen=True):
    title: str
    game: GameEntry
    policies: list[Entry]
    predecessor: str | None
    warnings: list[str]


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
    stages = [
        _stage(workspace, each, f"stage {number}", game, policies, source, f"stages[{number}]")
        for number, each in enumerate(file.stages, 1)
    ]
    fingerprints = [policy.fingerprint for policy in policies]
    design = Design(
        "study", " ".join(file.hypothesis.split()), game.fingerprint, fingerprints, stages
    )
    return Draft(file, source, design, game, policies)


def study_to_run(workspace: Workspace, file: StudyFile, source: Path) -> Study | Draft:
    """What was registered from this text plays, even if the files that it names have changed."""
    runs = workspace.store.runs
    earlier = None if workspace.execution.fresh else runs.latest(request=request_of(file))
    try:
        draft = draft_study(workspace, file, source)
    except InputError:
        if earlier is None:
            raise
    else:
        if earlier is None or runs.latest(hash=draft.hash):
            return draft
    tell(
        f"Warning: files that {source} names have changed since it was registered as"
        f" {earlier.name}. The registered seeds and frozen copies play. `arena study register`"
        " makes a new study."
    )
    return Study.load(earlier)


def register_study(workspace: Workspace, draft: Draft, title: str) -> Study:
    """The study that is registered already, or else is registered now."""
    store, stages, document = (
        workspace.store,
        draft.design.stages,
        msgspec.to_builtins(draft.design),
    )
    file, source, game, policies = draft.file, draft.source, draft.game, draft.policies
    if (known := store.runs.latest(hash=draft.hash)) and not workspace.execution.fresh:
        return Study.load(known)
    _check_order(stages, policies, game, source)
    seeds = _check_seeds(workspace.ledger(game), stages, policies, source)
    warnings = list(_power_warnings(workspace, file, stages, seeds, game, policies[-1], source))
    for policy in policies:
        shelve(workspace, policy)
    copies.keep(game.recipe, store.shelf)
    with store.writing():
        if (known := store.runs.latest(hash=draft.hash)) and not workspace.execution.fresh:
            return Study.load(known)
        namesakes = [
            row for row in store.runs.all() if row.kind == "study" and row.hash != draft.hash
        ]
        predecessor = next(
            (row.name for row in reversed(namesakes) if Study.load(row).details.title == title),
            None,
        )
        row = store.runs.add(
            "study",
            document,
            StudyDetails(title, game, policies, predecessor, warnings),
            request=request_of(file),
            family=game.family,
        )
    return Study.load(row)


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
            else parse_objective(file.select, resolver, game.all_metrics)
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


def _check_order(
    stages: list[Stage], policies: list[Entry], game: GameEntry, source: Path | None
) -> None:
    locked = len(policies) == 2
    for index, stage in enumerate(stages):
        with at(source, f"stages[{index + 1}]"):
            if stage.name in [each.name for each in stages[:index]]:
                raise InputError(f"An earlier stage is called {stage.name!r} too. Rename one.")
            if stage.select and any(each.select for each in stages[:index]):
                raise InputError("An earlier stage has locked the winner. Only one stage selects.")
            if stage.purpose == "test" and not locked:
                raise InputError(
                    f"It tests one candidate, but the menu has {len(policies) - 1}. "
                    'Put a stage with select = "mean(score)" before it.'
                )
            locked = locked or bool(stage.select)
    with at(source, "candidates"):
        if game.seats == 2 and policies[-1].fingerprint in [
            each.fingerprint for each in policies[:-1]
        ]:
            raise InputError("The baseline cannot meet itself. Take it off the menu.")


def _check_seeds(
    ledger: Ledger, stages: list[Stage], policies: list[Entry], source: Path | None
) -> list[Seeds]:
    """Each stage's seeds as things stand. A stage on `validation:N` takes its own when it opens."""
    taken: list[Seeds] = []
    for index, stage in enumerate(stages):
        with at(source, f"stages[{index + 1}].cohort"):
            seeds = ledger.take(stage.draw, policies)
            reserved = seeds & ledger.with_role(*RESERVED)
            if stage.select and reserved:
                raise InputError(
                    "Reserved seeds are for confirming, not for choosing. Use a tune cohort."
                )
            ledger.admit(
                seeds, policies, final_stage=any(each.purpose == "test" for each in stages[:index])
            )
            for other, others in zip(stages, taken, strict=False):
                # The rungs of a ladder measure one pair on one cohort.
                rungs = (
                    stage.purpose == other.purpose == "measure"
                    and stage.limits != other.limits
                    and not reserved
                )
                if (shared := ledger.marks(seeds) & ledger.marks(others)) and not (
                    rungs or (stage.draw.open and other.draw.open)
                ):
                    raise InputError(
                        f"Its seeds overlap those of the stage {other.name!r}:"
                        f" {ledger.describe(shared)}. Use another cohort, or a range of its own:"
                        ' seeds = "START:COUNT".'
                    )
        taken.append(seeds)
    return taken


def _power_warnings(
    workspace: Workspace,
    file: StudyFile,
    stages: list[Stage],
    seeds: list[Seeds],
    game: GameEntry,
    baseline: Entry,
    source: Path | None,
) -> Iterator[str]:
    for number, (given, stage, own) in enumerate(zip(file.stages, stages, seeds, strict=True), 1):
        if stage.purpose == "test":
            with at(source, f"stages[{number}].effect"):
                effect = given.effect or (
                    stage.sprt.bounds[1] - stage.sprt.bounds[0] if stage.sprt else None
                )
                warning = power_warning(
                    workspace.store,
                    game,
                    baseline,
                    stage.limits,
                    len(own),
                    effect,
                    given.spread,
                    given.power,
                )
            if warning:
                yield f"The stage {stage.name!r} is underpowered: {warning}"
