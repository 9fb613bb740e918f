"""The components that belong to no game. They register as any plugin's do."""

from arena.hosts.program import program
from arena.hosts.python_file import pickled, python_evaluator, python_game, python_policy
from arena.hosts.rollouts import Rollouts
from arena.plugin.hooks import Factories, hookimpl


@hookimpl
def arena_games() -> Factories:
    return {"python": python_game}


@hookimpl
def arena_policies() -> Factories:
    return {"python": python_policy, "program": program, "pickled": pickled}


@hookimpl
def arena_evaluators() -> Factories:
    return {"python": python_evaluator, "rollouts": Rollouts}


@hookimpl
def arena_objectives() -> Factories:
    from arena.stats import objectives  # A worker needs neither these nor the exporters.

    return {factory.__name__: factory for factory in objectives.ALL}


@hookimpl
def arena_exporters() -> Factories:
    from arena.report import exporters

    return {factory.__name__: factory for factory in exporters.ALL}
