"""The hooks. Every `arena` command imports this module, so it imports nothing heavy."""

import arena
from arena_example import drop7, objectives, slots


@arena.hookimpl
def arena_games() -> arena.Factories:
    return {"slots": slots.Slots}


@arena.hookimpl
def arena_policies() -> arena.Factories:
    return {
        "popper": drop7.Popper,
        "skyline_d2": "expectimax(depth=2, leaf=skyline)",  # a name may be short for a spec
        "slots_safe": slots.Safe,
        "slots_risky": slots.Risky,
        "slots_prudent": slots.Prudent,
    }


@arena.hookimpl
def arena_evaluators() -> arena.Factories:
    return {"skyline": drop7.Skyline}


@arena.hookimpl
def arena_objectives() -> arena.Factories:
    return {"solvency": objectives.solvency}
