"""The hooks. Every `arena` command imports this module, so it imports nothing heavy."""

import arena
from arena_example import dilemma, drop7, kuhn, objectives, pig, slots


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"slots": slots.Slots, "kuhn": kuhn.Kuhn, "dilemma": dilemma.Dilemma, "pig": pig.Pig}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "popper": drop7.Popper,
        "skyline_d2": "expectimax(depth=2, leaf=skyline)",  # a name may be short for a spec
        "slots_safe": slots.Safe,
        "slots_risky": slots.Risky,
        "slots_prudent": slots.Prudent,
        "kuhn_bettor": kuhn.Bettor,
        "reactive": dilemma.Reactive,
        "tit_for_tat": "reactive(trust=1, forgive=0)",
        "defector": "reactive(trust=0, forgive=0)",
    }


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"skyline": drop7.Skyline, "pig_lead": pig.Lead}


@arena.hookimpl
def arena_objectives() -> arena.Factories:
    return {"solvency": objectives.solvency}
