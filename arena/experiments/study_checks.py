"""Checks a study as a whole, freezes its policies and registers it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import msgspec

from arena.errors import InputError
from arena.experiments.planning import power_warning
from arena.experiments.study_design import (
    Draft,
    Stage,
    Study,
    StudyDetails,
    draft_study,
    request_of,
)
from arena.experiments.study_file import StudyFile, at
from arena.running.freeze import keep_copies
from arena.running.workspace import Workspace, tell
from arena.seeds.ledger import RESERVED, Ledger
from arena.seeds.ranges import Seeds
from arena.specs import frozen_files
from arena.specs.entries import ADJUSTED, Entry, GameEntry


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
    seeds = _check_seeds(workspace.ledger(game), draft)
    warnings = list(_power_warnings(workspace, draft, seeds))
    for entry in filter(None, [*policies, draft.luck_model]):
        keep_copies(workspace, entry)
    frozen_files.keep(game.recipe, store.frozen_folder)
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
            StudyDetails(title, game, policies, predecessor, warnings, draft.luck_model),
            request=request_of(file),
            family=game.family,
        )
    return Study.load(row)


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


def _check_seeds(ledger: Ledger, draft: Draft) -> list[Seeds]:
    """Each stage's seeds as things stand. A stage on `validation:N` takes its own when it opens."""
    stages, policies, source = draft.design.stages, draft.policies, draft.source
    taken: list[Seeds] = []
    for index, stage in enumerate(stages):
        with at(source, f"stages[{index + 1}].cohort"):
            seeds = ledger.take(stage.draw, [*policies, *filter(None, [draft.luck_model])])
            ledger.refuse_fitted(seeds, draft.luck_model)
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


def _power_warnings(workspace: Workspace, draft: Draft, seeds: list[Seeds]) -> Iterator[str]:
    stages = zip(draft.file.stages, draft.design.stages, seeds, strict=True)
    for number, (given, stage, own) in enumerate(stages, 1):
        if stage.purpose == "test":
            named = any(ADJUSTED in gate for gate in stage.gates)
            adjusted = draft.luck_model is not None and (named or stage.sprt is not None)
            if draft.luck_model and not adjusted:
                yield f"The stage {stage.name!r} judges raw scores: no gate names {ADJUSTED}."
            with at(draft.source, f"stages[{number}].effect"):
                effect = given.effect or (
                    stage.sprt.bounds[1] - stage.sprt.bounds[0] if stage.sprt else None
                )
                warning = power_warning(
                    workspace.store,
                    draft.game,
                    draft.policies[-1],
                    stage.limits,
                    len(own),
                    effect,
                    given.spread,
                    given.power,
                    adjusted,
                )
            if warning:
                yield f"The stage {stage.name!r} is underpowered: {warning}"
