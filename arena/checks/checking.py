"""Runs the contract checks on a spec."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from arena.checks.audit import Audit
from arena.checks.contracts import CHECKS, Check, Finding
from arena.checks.fair_luck import CRUDE_MODEL, FairLuck
from arena.checks.freezing import kind_of_spec
from arena.checks.practice import THOROUGH, Practice
from arena.checks.rehearse import FEWEST_GAMES
from arena.design.drafting import Drafter
from arena.design.loader import Loader
from arena.design.model import Participants
from arena.design.request import Options
from arena.design.rosters.file import Roster
from arena.design.terms import limits_for
from arena.errors import InputError, suggest
from arena.hosts.faults import Fault
from arena.play.records import Limits
from arena.play.seating import Seated
from arena.plugin.registry import Kind
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.recipe import Recipe, digest

_MOVES = 60
_WORK = 2_000
_SECONDS_FOR_LUCK = 3.0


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
    loader: Loader, spec: str, *, kind: Kind | None, game: str | None, work: int | None
) -> CheckReport:
    """A policy is checked with the evaluators inside it."""
    kind = kind or kind_of_spec(loader, spec, tuple(CHECKS))
    [entry] = loader.entries([spec], kind)
    game_entry = loader.game_for(spec) if kind == "game" else loader.game_for(game, [entry])
    if work is None and entry.traits.needs_budget:
        work = _WORK
    subjects = [entry.recipe]
    if kind == "policy":
        subjects += [part for part in entry.recipe.parts() if _is_leaf(part, entry.recipe)]
    limits = Limits(min(_MOVES, game_entry.max_moves), work=work)
    # A game with no moves seats only its own programs.
    partner = loader.resolver.resolve("policy", "random") if game_entry.has_moves else entry.recipe
    tasks = [
        Check(name=name, subject=subject, game=game_entry, partner=partner, limits=limits)
        for subject in subjects
        for name in CHECKS[subject.kind]
        if game_entry.has_moves or kind == "policy" or name == "spelling"
    ]
    names = [(task.subject.name, task.name) for task in tasks]
    results: list[Finding | Fault] = loader.workers.run(tasks)
    if kind == "policy" and game_entry.has_moves and not entry.traits.waits:
        names.append((entry.recipe.name, "budget audit"))
        results.append(_audit(loader, entry, game_entry))
    if kind == "game" and game_entry.luck in ("own", "chance"):
        names.append((entry.recipe.name, "luck"))
        results.append(_fair_luck(loader, game_entry))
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


def _fair_luck(loader: Loader, game: GameEntry) -> Finding | Fault:
    own = loader.live_games.get(game).members.luck_model
    if game.luck == "own" and own is None:
        return Finding("skipped", "it names no luck_model to test its luck with")
    model = f"scaled(leaf={own}, by=-3)" if game.luck == "own" else CRUDE_MODEL
    [result] = loader.workers.run([FairLuck.of(loader.resolver, game, model, _SECONDS_FOR_LUCK)])
    return result if isinstance(result, Fault) else Finding("ok", result)


def check_roster(loader: Loader, roster: Roster, flags: Options, only: str | None) -> CheckReport:
    """Each side that loads plays itself, under the limits of its tournament, in every game."""
    # A field and odds are about other sides, which may be absent.
    alone = dataclasses.replace(
        roster, file=replace(roster.file, field=(), odds=(), keep_last_working=False)
    )
    lines: list[CheckLine] = []
    games, fingerprints = [], set[str]()
    for key, entrants in Drafter(loader, flags, "tournament", alone).games.items():
        listed = entrants.roster_loader.listed()
        names = entrants.names_of([only]).get(only, []) if only else list(listed)
        if only and not names:
            raise InputError(f"{roster.path} has no side {only!r}. {suggest(only, listed)}")
        loaded, game = entrants.load(names), entrants.options.game or ""
        own = [CheckLine(each.name, "loads", "failed", each.error) for each in loaded.absent]
        own += [
            CheckLine(it, "loads", "skipped", "still being copied in") for it in loaded.arriving
        ]
        if loaded.sides:
            participants = entrants.participants(list(loaded.sides.values()))
            own += _practice(loader, participants, limits_for(participants, entrants.options))
            game = participants.game.label
        own.sort(key=lambda line: line.component)
        lines += [replace(it, check=f"{it.check} {key}") if key else it for it in own]
        games.append(game)
        fingerprints.update(each.fingerprint for each in loaded.sides.values())
    return CheckReport(
        spec=str(roster.path),
        kind="roster",
        game=", ".join(games),
        fingerprint=digest(sorted(fingerprints)),
        passed=all(line.status != "failed" for line in lines),
        checks=lines,
    )


def _practice(loader: Loader, participants: Participants, limits: Limits) -> Iterator[CheckLine]:
    game, practice = participants.game, Practice(loader.workers, loader.emit)
    seatings = ([Seated(each.recipe, limits)] * game.seats for each in participants.sides)
    tasks = [practice.series(game, each, THOROUGH, FEWEST_GAMES) for each in seatings]
    for side, result in zip(participants.sides, practice.play(tasks), strict=True):
        if isinstance(result, Fault):
            yield CheckLine(side.title, "plays", "failed", _failed(result).detail)
        else:
            moves = sum(each.record.moves for each in result.games)
            yield CheckLine(
                side.title, "plays", "ok", f"{moves} moves in {len(result.games)} games"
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


def _audit(loader: Loader, policy: Entry, game: GameEntry) -> Finding | Fault:
    [result] = loader.workers.run([Audit(game=game, policy=policy.recipe)])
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
