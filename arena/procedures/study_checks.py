"""Checks a study as a whole: the order of its stages, their seeds and their power."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from arena.design.loader import Loader
from arena.design.model import Part
from arena.design.refusals import Refusal, Refused
from arena.errors import InputError
from arena.judging.planner import power_warning
from arena.play.games import ADJUSTED
from arena.procedures.study_draft import Stage, StudyDraft
from arena.seeds.ledger import RESERVED, Ledger
from arena.seeds.ranges import Seeds
from arena.specs.toml_file import at
from arena.store.store import Store


def check_study(loader: Loader, draft: StudyDraft) -> list[str]:
    """Refuses a study that cannot work, and returns warnings about one that may not."""
    _check_order(draft)
    by_game = zip(*(stage.of(draft.design).parts for stage in draft.terms.stages), strict=True)
    seeds = [_check_seeds(loader.ledger(parts[0].game), draft, parts) for parts in by_game]
    # The spread of a suite is unknown until it has been played.
    return [] if seeds[1:] else list(_power_warnings(loader.store, draft, seeds[0]))


def _check_order(draft: StudyDraft) -> None:
    stages, part = draft.terms.stages, draft.design.first
    *menu, baseline = ([part.sides[place].player for place in each] for each in part.members)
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
        if (part.sides_meet or draft.design.pooled) and baseline in menu:
            raise InputError("The baseline cannot meet itself. Take it off the menu.")


def _check_seeds(ledger: Ledger, draft: StudyDraft, parts: Sequence[Part]) -> list[Seeds]:
    """Each stage's seeds in one game, as things stand. `validation:N` is taken when it opens."""
    stages, taken = draft.terms.stages, list[Seeds]()
    for index, (stage, part) in enumerate(zip(stages, parts, strict=True)):
        with at(draft.source, f"stages[{index + 1}].cohort"):
            seeds = ledger.take(part.seeds, part.components, before=taken)
            ledger.refuse_fitted(seeds, part.luck_model)
            reserved = seeds & ledger.with_role(*RESERVED)
            if stage.select and reserved:
                raise Refused(Refusal.CHOOSING_ON_RESERVED)
            tested = any(each.purpose == "test" for each in stages[:index])
            ledger.admit(seeds, part.policies, final_stage=tested)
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
    """The rungs of a ladder share a cohort. What an open request draws is not known until then."""
    rungs = stage.purpose == other.purpose == "measure" and stage.limits != other.limits
    return (rungs and not reserved) or (other.seeds[0].open and not reserved)


def _power_warnings(store: Store, draft: StudyDraft, seeds: list[Seeds]) -> Iterator[str]:
    stages = zip(draft.given, draft.terms.stages, seeds, strict=True)
    for number, (given, stage, own) in enumerate(stages, 1):
        if stage.purpose != "test":
            continue
        named = any(ADJUSTED in gate for gate in stage.gates)
        adjusted = draft.design.first.luck_model is not None and (named or stage.sprt is not None)
        if draft.design.first.luck_model and not adjusted:
            yield f"The stage {stage.name!r} judges raw scores: no gate names {ADJUSTED}."
        between_bounds = stage.sprt.bounds[1] - stage.sprt.bounds[0] if stage.sprt else None
        with at(draft.source, f"stages[{number}].effect"):
            warning = power_warning(
                store,
                stage.of(draft.design).first,
                pairs=len(own),
                effect=given.effect or between_bounds,
                spread=given.spread,
                power=given.power,
                adjusted=adjusted,
            )
        if warning:
            yield f"The stage {stage.name!r} is underpowered: {warning}"
