"""Hashing cannot see everything, so stored games are reused only if they still replay."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.records import Fault, Limits, Record
from arena.play.tasks import Play, Played
from arena.running.adjustment import adjustments_hold
from arena.running.events import Notice
from arena.running.formats import Seating
from arena.running.runs import Proposal, play_task
from arena.running.sides import Participants
from arena.running.workspace import Workspace
from arena.seeds.ranges import spell

_GAMES = 2
_MOST_MOVES = 24
_FEWEST_MOVES = 4
_SECONDS = 1.0
_ADVICE = (
    'If it reads a file that Arena cannot see, list it: files=["weights.npy"]. If it is random, '
    "draw from the seat given to reset(), or declare deterministic = False."
)


def spot_check(workspace: Workspace, proposal: Proposal) -> None:
    """Ask again for the first decisions of stored games that no revision vouches for."""
    games, participants = workspace.store.games, proposal.participants
    revised = [each.recipe.revised for each in participants.policies]
    game = [] if participants.game.recipe.revised else [participants.game.label]
    checks: list[tuple[Play, Record, str]] = []
    unchecked: set[str] = set()
    for seating, lineup in _stored_lineups(workspace, proposal):
        _check_adjustments(workspace, proposal, lineup)
        suspects = [participants.policies[i].title for i in seating if not revised[i]] + game
        records = games.some(lineup, _GAMES) if suspects else []
        if not proposal.shares(seating):
            unchecked.update(suspects if records else ())
            continue
        for record in records:
            limits = _capped(proposal.limits, _moves_to_ask(record, len(seating)))
            task = play_task(participants, seating, limits, [record.seed])
            checks.append((task, record, " or ".join(dict.fromkeys(suspects))))
    if unchecked:
        text = (
            "These games are timed or not deterministic, so the stored ones are reused unchecked. "
            f"If {' or '.join(sorted(unchecked))} reads a file that has changed, use --fresh."
        )
        workspace.emit(Notice(text))
    results = workspace.run_tasks([task for task, _, _ in checks])
    for (task, record, suspect), result in zip(checks, results, strict=True):
        if difference := difference_from(record, task, result):
            raise InputError(
                f"{suspect} has the fingerprint of its stored games, but no longer plays them: on"
                f" seed {spell(record.seed)}, {difference}.\n{_ADVICE} --fresh plays every game"
                " anew."
            )


def _stored_lineups(workspace: Workspace, proposal: Proposal) -> Iterator[tuple[Seating, int]]:
    runs = workspace.store.runs
    earlier = runs.latest(request=proposal.request)
    own = {each.key: each.id for each in runs.lineups(earlier.id)} if earlier else {}
    for seating in proposal.format.seatings:
        key = proposal.key(seating)
        if lineup := own.get(key) or runs.shared_lineup(key):
            yield seating, lineup


def _check_adjustments(workspace: Workspace, proposal: Proposal, lineup: int) -> None:
    participants, model = proposal.participants, proposal.participants.adjuster
    if model is None or (model.recipe.revised and participants.game.recipe.revised):
        return
    records = workspace.store.games.some(lineup, _GAMES, model.fingerprint)
    if not all(adjustments_hold(workspace, participants, proposal.limits, records)):
        raise InputError(
            f"The model {model.label} has the fingerprint of its stored figures, but no "
            f"longer gives them.\n{_ADVICE} --fresh plays every game anew."
        )


def check_twins(workspace: Workspace, participants: Participants, limits: Limits) -> None:
    """Copies of a bot in two folders share a fingerprint and its games, so they must agree."""
    game, policies = participants.game, [replace(it, odds=1.0) for it in participants.policies]
    if limits.timed or not game.deterministic:
        return
    level, limits = replace(participants, policies=policies), _capped(limits, _MOST_MOVES)
    firsts: dict[str, int] = {}
    for index, other in enumerate(policies):
        first = firsts.setdefault(other.fingerprint, index)
        one = policies[first]
        copied = first != index and one.recipe.all_files() != other.recipe.all_files()
        if not copied or one.recipe.revised or not one.traits.deterministic:
            continue
        tasks = [
            play_task(level, (each,) * game.seats, limits, [game.practice_seed])
            for each in (first, index)
        ]
        played, result = workspace.run_tasks(tasks)
        for record in played.records if isinstance(played, Played) else []:
            if difference := difference_from(record, tasks[1], result):
                raise InputError(
                    f"{one.title} and {other.title} have one fingerprint, but play differently:"
                    f" {difference}.\n{_ADVICE}"
                )


def _capped(limits: Limits, moves: int) -> Limits:
    return replace(limits, max_moves=min(moves, limits.max_moves))


def _moves_to_ask(record: Record, seats: int) -> int:
    seconds_a_move = sum(each.seconds for each in record.by_seat(seats)) / max(record.moves, 1)
    return max(_FEWEST_MOVES, min(_MOST_MOVES, int(_SECONDS / max(seconds_a_move, 1e-9))))


def difference_from(stored: Record, task: Play, result: Played | Fault) -> str | None:
    """How a new playing of a stored game, up to the task's cap, differs from it, if it does."""
    if fault := result if isinstance(result, Fault) else result.fault:
        return f"it {fault.message}"
    assert isinstance(result, Played)
    [record], moves, seats = result.records, task.seated[0].limits.max_moves, len(task.seated)
    old, new = stored.decoded_actions()[:moves], record.decoded_actions()
    for move, (was, now) in enumerate(zip(old, new, strict=False), 1):
        if was != now:
            return f"move {move} was {was!r} and is now {now!r}"
    whole = stored.moves <= moves
    if len(old) != len(new) or (whole and stored.scores(seats) != record.scores(seats)):
        return "the game now ends differently"
    return None
