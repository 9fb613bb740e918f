"""The components that belong to no game. They register as any plugin's do."""

from arena.plugin.hooks import Factories, hookimpl
from arena.plugin.registry import yielding_name
from arena.report import exporters
from arena.specs.pickled import pickled
from arena.specs.program_policy import program
from arena.specs.target import python_evaluator, python_policy
from arena.stats import objectives


@hookimpl
def arena_policies() -> Factories:
    return {
        "python": python_policy,
        "program": yielding_name(program),
        "pickled": yielding_name(pickled),
    }


@hookimpl
def arena_evaluators() -> Factories:
    return {"python": python_evaluator}


@hookimpl
def arena_objectives() -> Factories:
    factories = (
        objectives.mean,
        objectives.median,
        objectives.quantile,
        objectives.cvar,
        objectives.iqm,
        objectives.worst,
        objectives.survival,
        yielding_name(objectives.optimality_gap),
        yielding_name(objectives.improvement),
        objectives.mix,
        objectives.lower,
        objectives.upper,
    )
    return {factory.__name__: factory for factory in factories}


@hookimpl
def arena_exporters() -> Factories:
    factories = (exporters.table, exporters.md, exporters.csv, exporters.json, exporters.html)
    later = map(yielding_name, (exporters.tex, exporters.svg))
    return {factory.__name__: factory for factory in (*factories, *later)}
