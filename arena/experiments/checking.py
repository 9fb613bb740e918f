"""Runs the contract checks on a spec."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from arena.play.audit import Audit
from arena.play.checks import CHECKS, Check, Finding
from arena.play.records import Fault, Limits
from arena.plugin.registry import Kind
from arena.running.freeze import kind_of_spec
from arena.running.workspace import Workspace
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe
from arena.workers.pool import run_all

_MOVES = 60
_WORK = 2_000


class CheckLine(Struct, frozen=True):
    component: str
    check: str
    status: str  # ok, warning, skipped or failed
    detail: str


class CheckReport(Struct, frozen=True):
    spec: str
    kind: str
    game: str
    fingerprint: str
    passed: bool
    checks: list[CheckLine]


def check(
    workspace: Workspace, spec: str, kind: Kind | None, game: str | None, work: int | None
) -> CheckReport:
    """A policy is checked with the evaluators inside it."""
    kind = kind or kind_of_spec(workspace, spec, tuple(CHECKS))
    [entry] = workspace.entries([spec], kind)
    game_entry = workspace.game_for(spec) if kind == "game" else workspace.game_for(game, [entry])
    if work is None and entry.traits.needs_budget:
        work = _WORK
    subjects = [entry.recipe]
    if kind == "policy":
        subjects += [part for part in entry.recipe.parts() if _is_leaf(part, entry.recipe)]
    limits = Limits(min(_MOVES, game_entry.max_moves), work=work)
    results = [
        result for subject in subjects for result in _run(workspace, subject, game_entry, limits)
    ]
    if kind == "policy":
        results.append(_audit(workspace, entry, game_entry))
    results = list(_without_repeats(results))
    results += [
        CheckLine(entry.recipe.name, "declared", "warning", text) for text in entry.traits.warnings
    ]
    passed = all(result.status != "failed" for result in results)
    return CheckReport(entry.label, kind, game_entry.label, entry.fingerprint, passed, results)


def _is_leaf(part: Recipe, whole: Recipe) -> bool:
    """An evaluator that a search uses directly. One further in may rightly be on another scale."""
    outer = (each for each in whole.parts() if each.kind == "evaluator" and each is not part)
    return part.kind == "evaluator" and not any(
        part is inner for each in outer for inner in each.parts()
    )


def _run(
    workspace: Workspace, subject: Recipe, game: GameEntry, limits: Limits
) -> Iterator[CheckLine]:
    partner = workspace.resolver.resolve("policy", "random")
    seed = game.practice_seed
    tasks = [
        Check(name, subject, game.recipe, partner, limits, seed) for name in CHECKS[subject.kind]
    ]
    results = run_all(workspace.executor, tasks, workspace.execution.watchdog())
    for task, result in zip(tasks, results, strict=True):
        finding = _failed(result) if isinstance(result, Fault) else result
        yield CheckLine(subject.name, task.name, finding.status, finding.detail)


def _without_repeats(results: list[CheckLine]) -> Iterator[CheckLine]:
    """A crash stops every check that plays, and needs telling once."""
    told = set()
    for result in results:
        cause = re.sub(r"^seed \w+, move \d+: ", "", result.detail).partition("\n")[0]
        if result.status == "failed" and cause in told:
            yield replace(result, status="skipped", detail="the same failure")
        else:
            yield result
        told.add(cause)


def _audit(workspace: Workspace, policy: Entry, game: GameEntry) -> CheckLine:
    audit = Audit(game.recipe, policy.recipe, game.practice_seed)
    [result] = run_all(workspace.executor, [audit], workspace.execution.watchdog())
    if isinstance(result, Fault):
        finding = _failed(result)
    elif result is None:
        finding = Finding("skipped", "unmetered: it reports no work")
    else:
        finding = Finding("ok", result)
    return CheckLine(policy.recipe.name, "budget audit", finding.status, finding.detail)


def _failed(fault: Fault) -> Finding:
    where = (
        f"seed {spell(fault.seed)}, move {fault.move}: "
        if fault.seed is not None and fault.move and fault.seat is not None
        else ""
    )
    return Finding("failed", f"{where}{fault.message}\n{fault.detail}".strip())
