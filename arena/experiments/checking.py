"""Runs the contract checks on a spec."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from arena.play.audit import Audit
from arena.play.checks import CHECKS, Check, Finding
from arena.play.records import Fault, Limits
from arena.plugin.registry import Kind
from arena.running.freeze import kind_of_spec
from arena.running.workspace import Workspace
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe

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
    workspace: Workspace, spec: str, *, kind: Kind | None, game: str | None, work: int | None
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
    partner = workspace.resolver.resolve("policy", "random")
    tasks = [
        Check(name=name, subject=subject, game=game_entry, partner=partner, limits=limits)
        for subject in subjects
        for name in CHECKS[subject.kind]
    ]
    names = [(task.subject.name, task.name) for task in tasks]
    results: list[Finding | Fault] = workspace.run_tasks(tasks)
    if kind == "policy":
        names.append((entry.recipe.name, "budget audit"))
        results.append(_audit(workspace, entry, game_entry))
    lines = [
        CheckLine(component, name, finding.status, finding.detail)
        for (component, name), finding in zip(names, _findings(results), strict=True)
    ]
    lines += [
        CheckLine(entry.recipe.name, "declared", "warning", text) for text in entry.traits.warnings
    ]
    return CheckReport(
        spec=entry.label,
        kind=kind,
        game=game_entry.label,
        fingerprint=entry.fingerprint,
        passed=all(line.status != "failed" for line in lines),
        checks=lines,
    )


def _is_leaf(part: Recipe, whole: Recipe) -> bool:
    """An evaluator that a search uses directly. One further in may rightly be on another scale."""
    outer = (each for each in whole.parts() if each.kind == "evaluator" and each is not part)
    return part.kind == "evaluator" and not any(
        part is inner for each in outer for inner in each.parts()
    )


def _findings(results: list[Finding | Fault]) -> Iterator[Finding]:
    """A crash stops every check that plays, and needs telling once."""
    told = set()
    for result in results:
        if isinstance(result, Finding):
            yield result
        elif result.message in told:
            yield Finding("skipped", "the same failure")
        else:
            told.add(result.message)
            yield _failed(result)


def _audit(workspace: Workspace, policy: Entry, game: GameEntry) -> Finding | Fault:
    [result] = workspace.run_tasks([Audit(game=game, policy=policy.recipe)])
    if result is None:
        return Finding("skipped", "unmetered: it reports no work")
    return result if isinstance(result, Fault) else Finding("ok", result)


def _failed(fault: Fault) -> Finding:
    where = (
        f"seed {spell(fault.seed)}, move {fault.move}: "
        if fault.seed is not None and fault.move and fault.seat is not None
        else ""
    )
    return Finding("failed", f"{where}{fault.message}\n{fault.detail}".strip())
