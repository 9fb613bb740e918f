"""Checks a study as a whole: the order of its stages, their seeds and their power."""

from __future__ import annotations

from collections.abc import Iterator

from arena.errors import InputError
from arena.experiments.planning import power_warning
from arena.experiments.study_design import Draft, Stage
from arena.play.games import ADJUSTED
from arena.running.formats import sides_meet
from arena.running.workspace import Workspace
from arena.seeds.ledger import RESERVED, Ledger
from arena.seeds.ranges import Seeds
from arena.specs.toml_file import at


def check_study(workspace: Workspace, draft: Draft) -> list[str]:
    """Refuses a study that cannot work, and returns warnings about one that may not."""
    _check_order(draft)
    seeds = _check_seeds(workspace.ledger(draft.participants.game), draft)
    return list(_power_warnings(workspace, draft, seeds))


def _check_order(draft: Draft) -> None:
    stages, (*menu, baseline) = draft.design.stages, draft.participants.sides
    locked = len(menu) == 1
    for index, stage in enumerate(stages):
        with at(draft.source, f"stages[{index + 1}]"):
            if stage.name in [each.name for each in stages[:index]]:
                raise InputError(f"An earlier stage is called {stage.name!r} too. Rename one.")
            if stage.select and any(each.select for each in stages[:index]):
                raise InputError("An earlier stage has locked the winner. Only one stage selects.")
            if stage.purpose == "test" and not locked:
                raise InputError(
                    f"It tests one candidate, but the menu has {len(menu)}. "
                    'Put a stage with select = "mean(score)" before it.'
                )
            locked = locked or bool(stage.select)
    with at(draft.source, "candidates"):
        if sides_meet(draft.participants) and baseline.player in [each.player for each in menu]:
            raise InputError("The baseline cannot meet itself. Take it off the menu.")


def _check_seeds(ledger: Ledger, draft: Draft) -> list[Seeds]:
    """Each stage's seeds as things stand. A stage on `validation:N` takes its own when it opens."""
    stages, participants = draft.design.stages, draft.participants
    taken: list[Seeds] = []
    for index, stage in enumerate(stages):
        with at(draft.source, f"stages[{index + 1}].cohort"):
            seeds = ledger.take(stage.seeds, participants.components)
            ledger.refuse_fitted(seeds, participants.adjuster)
            reserved = seeds & ledger.with_role(*RESERVED)
            if stage.select and reserved:
                raise InputError(
                    "Reserved seeds are for confirming, not for choosing. Use a tune cohort."
                )
            tested = any(each.purpose == "test" for each in stages[:index])
            ledger.admit(seeds, participants.policies, final_stage=tested)
            for other, others in zip(stages, taken, strict=False):
                shared = ledger.marks(seeds) & ledger.marks(others)
                if shared and not _may_overlap(stage, other, bool(reserved)):
                    raise InputError(
                        f"Its seeds overlap those of the stage {other.name!r}:"
                        f" {ledger.describe(shared)}. Use another cohort, or a range of its own:"
                        ' seeds = "START:COUNT".'
                    )
        taken.append(seeds)
    return taken


def _may_overlap(stage: Stage, other: Stage, reserved: bool) -> bool:
    """The rungs of a ladder share a cohort. Open requests will take different seeds in the end."""
    rungs = stage.purpose == other.purpose == "measure" and stage.limits != other.limits
    return (rungs and not reserved) or (stage.seeds.open and other.seeds.open)


def _power_warnings(workspace: Workspace, draft: Draft, seeds: list[Seeds]) -> Iterator[str]:
    stages = zip(draft.file.stages, draft.design.stages, seeds, strict=True)
    for number, (given, stage, own) in enumerate(stages, 1):
        if stage.purpose != "test":
            continue
        named = any(ADJUSTED in gate for gate in stage.gates)
        adjusted = draft.participants.adjuster is not None and (named or stage.sprt is not None)
        if draft.participants.adjuster and not adjusted:
            yield f"The stage {stage.name!r} judges raw scores: no gate names {ADJUSTED}."
        between_bounds = stage.sprt.bounds[1] - stage.sprt.bounds[0] if stage.sprt else None
        with at(draft.source, f"stages[{number}].effect"):
            warning = power_warning(
                workspace.store,
                draft.participants,
                stage.limits,
                pairs=len(own),
                effect=given.effect or between_bounds,
                spread=given.spread,
                power=given.power,
                adjusted=adjusted,
            )
        if warning:
            yield f"The stage {stage.name!r} is underpowered: {warning}"
