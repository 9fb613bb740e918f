"""Runs the contract checks on a spec."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from arena.errors import InputError, suggest
from arena.experiments.comparing import for_each_game
from arena.experiments.entrants import Asked, Entrants
from arena.experiments.terms import limits_for
from arena.play.audit import Audit
from arena.play.checks import CHECKS, Check, Finding
from arena.play.records import Fault, Limits
from arena.plugin.registry import Kind
from arena.running.freeze import kind_of_spec
from arena.running.options import Options
from arena.running.runs import play_task
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe, digest

_MOVES = 60
_WORK = 2_000
_PRACTICE_GAMES = 2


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
    # A game with no moves seats only its own programs.
    partner = (
        workspace.resolver.resolve("policy", "random") if game_entry.has_moves else entry.recipe
    )
    tasks = [
        Check(name=name, subject=subject, game=game_entry, partner=partner, limits=limits)
        for subject in subjects
        for name in CHECKS[subject.kind]
        if game_entry.has_moves or kind == "policy" or name == "spelling"
    ]
    names = [(task.subject.name, task.name) for task in tasks]
    results: list[Finding | Fault] = workspace.run_tasks(tasks)
    if kind == "policy" and game_entry.has_moves:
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


def check_roster(workspace: Workspace, asked: Asked, only: str | None) -> CheckReport:
    """In every game of a suite."""
    reports = {key: _check_sides(workspace, it, only) for key, it in for_each_game(asked).items()}
    lines = [
        replace(line, check=f"{line.check} {key}" if key else line.check)
        for key, report in reports.items()
        for line in report.checks
    ]
    return replace(
        next(iter(reports.values())),
        game=", ".join(each.game for each in reports.values()),
        passed=all(each.passed for each in reports.values()),
        checks=lines,
    )


def _check_sides(workspace: Workspace, asked: Asked, only: str | None) -> CheckReport:
    """Each side that loads plays itself in practice games, under the roster's limits."""
    assert asked.roster
    entrants = Entrants(workspace, dataclasses.replace(asked, options=_alone(asked.options)))
    names = entrants.names_of([only]).get(only, []) if only else list(entrants.loader.listed())
    if only and not names:
        hint = suggest(only, entrants.loader.listed())
        raise InputError(f"{asked.roster.path} has no side {only!r}. {hint}")
    loaded = entrants.load(names)
    lines = [CheckLine(each.name, "loads", "failed", each.error) for each in loaded.absent]
    lines += [CheckLine(it, "loads", "skipped", "still being copied in") for it in loaded.arriving]
    game = asked.options.game or ""
    if loaded.sides:
        participants = entrants.participants(list(loaded.sides.values()))
        lines += _practice(workspace, participants, limits_for(participants, asked.options))
        game = participants.game.label
    return CheckReport(
        spec=str(asked.roster.path),
        kind="roster",
        game=game,
        fingerprint=digest(sorted(each.fingerprint for each in loaded.sides.values())),
        passed=all(line.status != "failed" for line in lines),
        checks=sorted(lines, key=lambda line: line.component),
    )


def _alone(options: Options) -> Options:
    """Without what is about other sides, which may be absent."""
    return replace(options, field=[], odds={})


def _practice(
    workspace: Workspace, participants: Participants, limits: Limits
) -> Iterator[CheckLine]:
    game, patience = participants.game, workspace.execution.patience(limits)
    tasks = [
        replace(play_task(participants, (index,) * game.seats, limits, [seed]), patience=patience)
        for index in range(len(participants.sides))
        for seed in range(game.practice_seed, game.practice_seed + _PRACTICE_GAMES)
    ]
    results = iter(workspace.run_tasks(tasks, limits))
    for side in participants.sides:
        own = list(itertools.islice(results, _PRACTICE_GAMES))
        if fault := next(filter(None, (getattr(each, "fault", each) for each in own)), None):
            yield CheckLine(side.title, "plays", "failed", _failed(fault).detail)
        else:
            moves = sum(record.moves for each in own for record in each.records)
            yield CheckLine(side.title, "plays", "ok", f"{moves} moves in {len(own)} games")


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
    if isinstance(result, Fault):
        return result
    return Finding("warning" if result.stunted else "ok", result.text)


def _failed(fault: Fault) -> Finding:
    where = (
        f"seed {spell(fault.seed)}, move {fault.move}: "
        if fault.seed is not None and fault.move and fault.seat is not None
        else ""
    )
    return Finding("failed", f"{where}{fault.message}\n{fault.detail}".strip())
