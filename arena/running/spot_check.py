"""Hashing cannot see everything, so stored games are reused only if they still replay."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.records import Fault, Limits, Record
from arena.play.tasks import Play, Played
from arena.running.luck import agrees, measure_again
from arena.running.registration import Proposal
from arena.running.workspace import Workspace, tell
from arena.seeds.ranges import spell
from arena.specs.entries import Entry, GameEntry
from arena.workers.pool import run_all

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
    store, earlier = workspace.store, workspace.store.runs.latest(request=proposal.request)
    own = {each.key: each.id for each in store.runs.lineups(earlier.id)} if earlier else {}
    checks: list[tuple[Play, Record, str]] = []
    unchecked: set[str] = set()
    for seating in proposal.seatings():
        entries = [proposal.policies[index] for index in seating]
        suspects = [each.label for each in entries if not each.recipe.revised]
        suspects += [] if proposal.game.recipe.revised else [proposal.game.label]
        key = proposal.key(seating)
        lineup = own.get(key) or store.runs.shared_lineup(key)
        if lineup:
            _check_luck(workspace, proposal, lineup)
        if not (suspects and lineup):
            continue
        if not proposal.shares(seating):
            unchecked.update(suspects if store.games.some(lineup, 1) else ())
            continue
        for record in store.games.some(lineup, _GAMES):
            limits = replace(
                proposal.limits, max_moves=min(_moves_to_ask(record), proposal.limits.max_moves)
            )
            recipes = tuple(entry.recipe for entry in entries)
            task = Play(lineup, key, proposal.game.recipe, recipes, limits, [record.seed])
            checks.append((task, record, " or ".join(dict.fromkeys(suspects))))
    if unchecked:
        tell(
            "These games are timed or not deterministic, so the stored ones are reused unchecked. "
            f"If {' or '.join(sorted(unchecked))} reads a file that has changed, use --fresh."
        )
    if not checks:
        return
    results = run_all(
        workspace.executor, [task for task, _, _ in checks], workspace.execution.watchdog()
    )
    for (task, record, suspect), result in zip(checks, results, strict=True):
        if difference := difference_from(record, result, task.limits.max_moves):
            raise InputError(
                f"{suspect} has the fingerprint of its stored games, but no longer plays them: on"
                f" seed {spell(record.seed)}, {difference}.\n{_ADVICE} --fresh plays every game"
                " anew."
            )


def _check_luck(workspace: Workspace, proposal: Proposal, lineup: int) -> None:
    games, model = workspace.store.games, proposal.luck_model
    if model is None or (model.recipe.revised and proposal.game.recipe.revised):
        return
    stored = games.some_luck(lineup, model.fingerprint, _GAMES)
    records = [record for each in stored if (record := games.get(lineup, each.seed))]
    if not all(
        map(
            agrees, stored, measure_again(workspace, proposal.game, model, proposal.limits, records)
        )
    ):
        raise InputError(
            f"The luck model {model.label} has the fingerprint of its stored figures, but no "
            f"longer gives them.\n{_ADVICE} --fresh plays every game anew."
        )


def check_twins(
    workspace: Workspace, game: GameEntry, policies: Sequence[Entry], limits: Limits
) -> None:
    """Copies of a bot in two folders share a fingerprint and its games, so they must agree."""
    limits, seed = replace(limits, max_moves=min(_MOST_MOVES, limits.max_moves)), game.practice_seed
    for one, other in itertools.combinations(policies, 2):
        twins = (
            one.fingerprint == other.fingerprint
            and one.recipe.all_files() != other.recipe.all_files()
        )
        if (
            not twins
            or one.recipe.revised
            or limits.timed
            or not (one.traits.deterministic and game.deterministic)
        ):
            continue
        tasks = [
            Play(0, "", game.recipe, (each.recipe,) * game.seats, limits, [seed])
            for each in (one, other)
        ]
        first, second = run_all(workspace.executor, tasks, workspace.execution.watchdog())
        if (
            isinstance(first, Played)
            and first.records
            and (difference := difference_from(first.records[0], second, limits.max_moves))
        ):
            raise InputError(
                f"{one.label} and {other.label} have one fingerprint, but play differently:"
                f" {difference}.\n{_ADVICE}"
            )


def _moves_to_ask(record: Record) -> int:
    seconds_a_move = (record.seconds_0 + record.seconds_1) / max(record.moves, 1)
    return max(_FEWEST_MOVES, min(_MOST_MOVES, int(_SECONDS / max(seconds_a_move, 1e-9))))


def difference_from(stored: Record, result: Played | Fault, moves: int) -> str | None:
    """How a new playing of the first `moves` of a stored game differs from it, if it does."""
    if fault := result if isinstance(result, Fault) else result.fault:
        return f"it {fault.message}"
    assert isinstance(result, Played)
    [record] = result.records
    old, new = stored.decoded_actions()[:moves], record.decoded_actions()
    for move, (was, now) in enumerate(zip(old, new, strict=False), 1):
        if was != now:
            return f"move {move} was {was!r} and is now {now!r}"
    if len(old) != len(new) or (stored.moves <= moves and stored.score != record.score):
        return "the game now ends differently"
    return None
