"""Hashing cannot see everything, so stored games are checked before they are reused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.playing import Play, Played
from arena.play.records import Fault, Limits, Record, what_happened
from arena.play.replay import rules_changed
from arena.running.adjustment import adjustments_hold
from arena.running.events import Notice
from arena.running.formats import Seating
from arena.running.runs import Proposal, play_task
from arena.running.sides import Participants, Side
from arena.running.workspace import Workspace
from arena.seeds.ranges import Seeds, spell
from arena.specs.entries import Entry, GameEntry
from arena.specs.syntax import write
from arena.specs.unlisted import path_in, version_of
from arena.store.inputs import InputRow

_GAMES = 2
_LINEUPS_EACH = 4
_MOST_REPLAYED = 100_000
_GAMES_AFTER_UPGRADE = 16
_SECONDS = 1.0  # for each game of a routine check
_SECONDS_AFTER_UPGRADE = 10.0  # for each lineup, though it always gets two whole games
_FEWEST_MOVES = 4
_ADVICE = (
    'If it reads a file that Arena cannot see, list it: files=["weights.npy"]. If it is random, '
    "draw from the seat given to reset(), or declare deterministic = False."
)
_FRESH = "--fresh plays every game anew."


@dataclass(frozen=True)
class _Stored:
    seating: Seating
    lineup: int
    repeatable: bool


@dataclass(frozen=True)
class _Check:
    task: Play
    record: Record
    suspects: str
    upgrade: str | None


def check_reuse(workspace: Workspace, proposal: Proposal) -> None:
    """Refuses a run that would reuse games which its policies may no longer play."""
    participants, unchecked = proposal.participants, set[str]()
    checks: list[_Check] = []
    checked = Counter[str]()
    earlier = workspace.store.runs.latest(request=proposal.request)
    finished = earlier and workspace.store.runs.verdict(earlier.id)
    for stored in _stored_lineups(workspace, proposal):
        _check_adjustments(workspace, proposal, stored.lineup)
        parts: list[Entry | GameEntry] = [participants.policies[index] for index in stored.seating]
        parts = [each for each in (*parts, participants.game) if not each.recipe.bundled]
        records = workspace.store.games.some(stored.lineup, _GAMES_AFTER_UPGRADE) if parts else []
        if not records:
            continue
        inputs = workspace.store.inputs.of_lineup(stored.lineup)
        _refuse_changed_files(parts, inputs)
        if not (inputs or finished or participants.game.recipe.bundled):
            _refuse_changed_rules(workspace, participants.game, stored.lineup)
        upgrade = _upgrade(workspace, inputs)
        suspects = [each.label for each in parts if upgrade or not _vouched(each, proposal)]
        if stored.repeatable and suspects:
            # A forfeit would only be a fault again. And a few lineups of each policy will do.
            records = [each for each in records if not each.forfeited]
            if records and min(checked[each] for each in suspects) < _LINEUPS_EACH:
                checks += _checks(proposal, stored.seating, records, suspects, upgrade)
                checked.update(suspects)
        elif upgrade and inputs and not finished:
            raise InputError(
                f"Since some of these games were played, {upgrade}. They are timed or not"
                f" deterministic, so nothing can show that they would still go the same. {_FRESH}"
            )
        else:
            unchecked.update(suspects)
    if unchecked:
        text = (
            "These games are timed or not deterministic, so the stored ones are reused unchecked. "
            f"If {' or '.join(sorted(unchecked))} reads a file that has changed, use --fresh."
        )
        workspace.emit(Notice(text))
    _run_checks(workspace, checks)


def _refuse_changed_rules(workspace: Workspace, entry: GameEntry, lineup: int) -> None:
    """For games of the first release, which may come from before a correction to their rules."""
    games = workspace.store.games.some(lineup, _MOST_REPLAYED)
    for record in games[:_GAMES_AFTER_UPGRADE] + [each for each in games if each.end == "time"]:
        if entry.deterministic and rules_changed(workspace.game(entry), record):
            raise InputError(
                f"{entry.label} has been corrected since seed {spell(record.seed)} was played, and"
                f" that game would now count differently. Old and new are never mixed. {_FRESH}"
            )


def _vouched(part: Entry | GameEntry, proposal: Proposal) -> bool:
    """Whether its fingerprint leaves nothing out. A game is checked along with its policies."""
    if isinstance(part, Side):
        return part.copied or part.recipe.revised
    return part.recipe.revised or all(each.copied for each in proposal.participants.policies)


def refuse_thawed(workspace: Workspace, participants: Participants) -> None:
    """A frozen policy that reads a live file must not play on once that file has changed."""
    for each in participants.policies:
        if each.recipe.cwd.startswith(f"{workspace.store.frozen_folder}/"):
            _refuse_changed_files([each], workspace.store.inputs.files_of(each.fingerprint), "")


def _stored_lineups(workspace: Workspace, proposal: Proposal) -> Iterator[_Stored]:
    runs = workspace.store.runs
    earlier = runs.latest(request=proposal.request)
    asked = proposal.seeds.pool.head(proposal.seeds.count)
    own = {each.key: each for each in runs.lineups(earlier.id)} if earlier else {}
    for seating in proposal.format.seatings:
        key = proposal.key(seating)
        if key in own:
            yield _Stored(seating, own[key].id, own[key].shared)
        elif proposal.shares(seating) and (lineup := runs.shared_lineup(key)):
            yield _Stored(seating, lineup, True)
        elif proposal.kind == "tournament" and (lineup := runs.last_lineup(key)):
            first = workspace.store.games.some(lineup, 1)
            if any(Seeds(((it.seed, 1),)) & asked for it in first):
                yield _Stored(seating, lineup, False)  # which it may inherit


def _refuse_changed_files(
    parts: Sequence[Entry | GameEntry], inputs: Sequence[InputRow], fresh: str = f" {_FRESH}"
) -> None:
    for part in parts:
        for row in (
            it for it in inputs if it.kind == "file" and it.fingerprint == part.fingerprint
        ):
            if version_of(path := path_in(part.recipe, row.name)) != row.version:
                raise InputError(
                    f"{part.label} read {path}, which has changed since. That file is not in its"
                    " fingerprint, so two different things would pass for one. List it, as in"
                    f" files=[{write(path)}].{fresh}"
                )


def _upgrade(workspace: Workspace, inputs: Sequence[InputRow]) -> str | None:
    """What has changed among the libraries since some of a lineup's games were played."""
    if not inputs:
        return "Arena has been upgraded"
    for row in (each for each in inputs if each.kind == "library"):
        if (now := workspace.libraries.version_of(row.name)) != row.version:
            return f"{row.name} has changed from {row.version[:20]} to {now[:20]}"
    return None


def _checks(
    proposal: Proposal,
    seating: Seating,
    records: list[Record],
    suspects: list[str],
    upgrade: str | None,
) -> Iterator[_Check]:
    """Whole games after an upgrade. Otherwise a slow game is cut short."""
    spent = 0.0
    for number, record in enumerate(records):
        seconds = sum(each.seconds for each in record.by_seat(len(seating)))
        if number >= _GAMES and (not upgrade or spent + seconds > _SECONDS_AFTER_UPGRADE):
            return
        spent, limits = spent + seconds, proposal.limits
        if seconds > _SECONDS and not upgrade:
            limits = _capped(limits, max(_FEWEST_MOVES, int(record.moves * _SECONDS / seconds)))
        task = play_task(proposal.participants, seating, limits, [record.seed])
        yield _Check(task, record, " or ".join(dict.fromkeys(suspects)), upgrade)


def _run_checks(workspace: Workspace, checks: list[_Check]) -> None:
    results = workspace.run_tasks([each.task for each in checks])
    for check, result in zip(checks, results, strict=True):
        if difference := difference_from(check.record, check.task, result):
            cause = f"Since they were played, {check.upgrade}." if check.upgrade else _ADVICE
            raise InputError(
                f"{check.suspects} has the fingerprint of its stored games, but no longer plays"
                f" them: on seed {spell(check.record.seed)}, {difference}.\n{cause} {_FRESH}"
            )


def _check_adjustments(workspace: Workspace, proposal: Proposal, lineup: int) -> None:
    participants, model = proposal.participants, proposal.participants.adjuster
    if model is None or (model.recipe.revised and participants.game.recipe.revised):
        return
    records = workspace.store.games.some(lineup, _GAMES, model.fingerprint)
    if not all(adjustments_hold(workspace, participants, proposal.limits, records)):
        raise InputError(
            f"The model {model.label} has the fingerprint of its stored figures, but no "
            f"longer gives them.\n{_ADVICE} {_FRESH}"
        )


def check_twins(workspace: Workspace, participants: Participants, limits: Limits) -> None:
    """Copies of a bot in two folders share a fingerprint and its games, so they must agree."""
    game, policies = participants.game, [replace(it, odds=1.0) for it in participants.policies]
    if limits.timed or not game.deterministic:
        return
    level, firsts = replace(participants, policies=policies), dict[str, int]()
    for index, other in enumerate(policies):
        first = firsts.setdefault(other.fingerprint, index)
        one = policies[first]
        copied = first != index and one.recipe.all_files() != other.recipe.all_files()
        if not copied or one.copied or one.recipe.revised or not one.traits.deterministic:
            continue
        tasks = [
            play_task(level, (each,) * game.seats, limits, [game.practice_seed])
            for each in (first, index)
        ]
        played, result = workspace.run_tasks(tasks)
        for record in played.records if isinstance(played, Played) else []:
            if difference := difference_from(record, tasks[1], result) or _other_files(
                played, result
            ):
                raise InputError(
                    f"{one.title} and {other.title} have one fingerprint, but play differently:"
                    f" {difference}.\n{_ADVICE}"
                )


def _other_files(one: Played, other: Played) -> str | None:
    names = sorted(each.name for each in set(one.inputs) ^ set(other.inputs))
    return f"they read different files, such as {names[0]}" if names else None


def _capped(limits: Limits, moves: int) -> Limits:
    return replace(limits, max_moves=min(moves, limits.max_moves))


def difference_from(stored: Record, task: Play, result: Played | Fault) -> str | None:
    """How a new playing of a stored game, up to the task's cap, differs from it, if it does."""
    if fault := result if isinstance(result, Fault) else result.fault:
        return f"it {fault.message}"
    assert isinstance(result, Played)
    [record], moves = result.records, task.seated[0].limits.max_moves
    old, new = stored.decoded_actions()[:moves], record.decoded_actions()
    for move, (was, now) in enumerate(zip(old, new, strict=False), 1):
        if was != now:
            return f"move {move} was {was!r} and is now {now!r}"
    whole = stored.moves <= moves
    if len(old) != len(new) or (whole and what_happened(stored) != what_happened(record)):
        return "the game now ends differently"
    return None
