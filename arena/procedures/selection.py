"""What a study's selecting stage locks: one candidate, or the best checkpoint of each run."""

from __future__ import annotations

import numpy as np
from msgspec.structs import replace

from arena.design.model import Design, Part
from arena.design.runs import Run
from arena.design.terms import check_objectives
from arena.gates.expressions import Measure
from arena.gates.gate import fingerprints_of
from arena.gates.syntax import parse_objective
from arena.judging.members import ByMembers
from arena.judging.outcomes import Outcomes
from arena.judging.summary import Identity, identities_of
from arena.procedures.halving import best_first, merits_of
from arena.procedures.study_draft import Stage
from arena.specs.resolve import Resolver


def objective_of(stage: Stage, design: Design, resolver: Resolver) -> Measure:
    measure = parse_objective(stage.select or "", resolver, design.metrics)
    check_objectives(fingerprints_of([measure]), stage.objectives)
    return measure


def locked(study: Design, stage: Stage, run: Run, resolver: Resolver) -> tuple[Design, float]:
    """The design of the winner and the baseline; and the winner's mean score in that stage."""
    by = objective_of(stage, study, resolver)
    if stage.per_member:
        return _best_of_each_run(study, run, by)
    *menu, _ = study.first.members
    merits = _on_the_menu(study, run, by)
    winner = best_first(study, list(merits), merits, run)[0]
    score = _on_the_menu(study, run, parse_objective("mean(score)", resolver, study.metrics))[
        winner
    ]
    # Fresh seeds will not make fresh members, so a group's bounds allow for its being chosen.
    chosen_from = len(menu) if len(menu[winner]) > 1 else 1
    return replace(study.with_only([winner, len(menu)]), chosen_from=chosen_from), score


def _on_the_menu(study: Design, run: Run, by: Measure) -> dict[int, float]:
    """The merit of each candidate that a stage measured, by its place on the menu."""
    played, values = identities_of(run.design), merits_of(run, by)
    merits = {_key(played[place]): value for place, value in values.items()}
    menu = enumerate(map(_key, identities_of(study)[:-1]))
    return {side: merits[key] for side, key in menu if key in merits}


def _key(side: Identity) -> object:
    return side.name, side.fingerprint, side.odds


def _best_of_each_run(study: Design, run: Run, by: Measure) -> tuple[Design, float]:
    """Each run chooses by its own games, so the runs stay independent. The earlier wins a tie."""
    members = ByMembers(Outcomes.of_run(run, [by.metric]).faultless())
    menu = {
        at: members.ids.index(it)
        for at, it in enumerate(study.first.side_names[:-1])
        if it in members.ids
    }
    merits, scores = (
        np.array([members.scores(metric).table(each) for each in menu.values()])
        for metric in (by.metric, "score")
    )
    if members.shared[next(iter(menu.values()))]:  # One model plays every game.
        merits = np.broadcast_to(merits.mean(axis=1, keepdims=True), merits.shape)
    best = merits.argmax(axis=0)  # by game and member

    def chosen(part: Part, steps: list[int]) -> Part:
        own = [part.sides[part.members[list(menu)[it]][member]] for member, it in enumerate(steps)]
        group = f"{own[0].series}@best"
        sides = [
            replace(it, group=group, name=f"{group}/{it.member}@{it.step}", step=None) for it in own
        ]
        return part.with_sides([*sides, *(part.sides[place] for place in part.members[-1])])

    design = replace(study, parts=list(map(chosen, study.parts, best.tolist())))
    return design, float(np.take_along_axis(scores, best[None], axis=0).mean())
