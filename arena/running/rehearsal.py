"""Before a run spends seeds, tests that a game depends on its seed and its policies alone."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Container, Iterator, Sequence

from msgspec.structs import replace

from arena.errors import InputError
from arena.play.games import CORE_METRICS
from arena.play.playing import Played
from arena.play.records import Record, what_happened
from arena.play.rehearsal import Rehearse, Rehearsed
from arena.play.seating import Seated
from arena.running.events import Caution, Notice
from arena.running.gates import Gate
from arena.running.runs import Proposal, longest_budget, play_task
from arena.running.sides import Side
from arena.running.workspace import Workspace
from arena.seeds.ranges import spell
from arena.specs.recipe import Files


@dataclasses.dataclass(frozen=True)
class _Effort:
    games: int
    seconds: float  # for each order of the games
    seconds_a_game: float | None


_CHEAP = _Effort(games=12, seconds=0.25, seconds_a_game=1.0)
_THOROUGH = _Effort(games=48, seconds=5.0, seconds_a_game=None)


def rehearse(workspace: Workspace, proposal: Proposal, thorough: bool) -> Proposal:
    """Refuses what carries state from game to game. What is merely random is marked as such.

    Each policy plays some seeds in one new process, and the same in another order in a second.
    So every game follows a different one, and the first of each is played by a fresh instance.
    """
    effort = _THOROUGH if thorough else _CHEAP
    proposal, known = _as_last_time(proposal)
    subjects = [each for each in _subjects(proposal) if each.fingerprint not in known]
    passed = set() if thorough else workspace.warmth.rehearsed
    subjects = [each for each in subjects if _kind_of(each, proposal) not in passed]
    patience = workspace.execution.patience(proposal.limits)
    tasks = [_both_orders(proposal, side, effort, patience) for side in subjects]
    limits = longest_budget(proposal.participants, proposal.limits)
    results = workspace.run_tasks([task for pair in tasks for task in pair], limits)
    for index, (side, pair) in enumerate(zip(subjects, tasks, strict=True)):
        first, second = results[2 * index : 2 * index + 2]
        if (seed := _first_difference(first, second)) is not None:
            proposal = _Inquiry(workspace, proposal, side, pair).explain(seed, [first, second])
        elif isinstance(first, Rehearsed) and isinstance(second, Rehearsed):
            workspace.warmth.rehearsed.add(_kind_of(side, proposal))
    return proposal


def _kind_of(side: Side, proposal: Proposal) -> object:
    """The same for each new checkpoint of one model, in one game."""
    recipe, game = side.recipe, proposal.participants.game.fingerprint
    if recipe.has_target and not recipe.imports_files:
        return game, side.label.partition("@")[0], side.traits.batch_size
    return game, _code_of(side) if recipe.revised else side.fingerprint


def _as_last_time(proposal: Proposal) -> tuple[Proposal, Container[str]]:
    """What a roster's last edition found out still holds, for the fingerprints that it had."""
    last, participants = proposal.follows, proposal.participants
    if last is None or last.registration.game != participants.game.fingerprint:
        return proposal, ()
    if last.registration.limits != proposal.limits:
        return proposal, ()
    known = {each.fingerprint: each for each in last.details.policies}
    policies = [
        replace(each, traits=old.traits, anew=old.anew) if old else each
        for each in participants.policies
        for old in [known.get(each.fingerprint)]
    ]
    game = replace(participants.game, deterministic=last.details.game.deterministic)
    participants = replace(participants, policies=policies, game=game)
    return dataclasses.replace(proposal, participants=participants), known


def _subjects(proposal: Proposal) -> list[Side]:
    """A side for each body of code that claims to be repeatable, other than Arena's own."""
    game, policies = proposal.participants.game, proposal.participants.policies
    # A search that is stopped by a clock never repeats itself.
    testable = [
        each
        for each in policies
        if each.traits.deterministic and not (proposal.limits.timed and each.traits.needs_budget)
    ]
    foreign = {_code_of(each): each for each in reversed(testable) if not each.recipe.bundled}
    if not game.deterministic:
        return []
    return list(foreign.values())[::-1] or ([] if game.recipe.bundled else testable[:1])


def _code_of(side: Side) -> object:
    """Checkpoints that one plugin loads in one way count as one body of code."""
    recipe = side.recipe
    if recipe.revised and recipe.all_files():
        return recipe.name, repr(
            [it for it in recipe.parameters.values() if not isinstance(it, Files)]
        )
    return side.group or (recipe.imports_files and recipe.own_code) or side.fingerprint


def _both_orders(
    proposal: Proposal, side: Side, effort: _Effort, patience: float | None
) -> list[Rehearse]:
    game = proposal.participants.game
    seeds = [(game.practice_seed + step) % 2**game.seed_bits for step in range(effort.games)]
    task = Rehearse(
        game=game,
        policy=Seated(side.recipe, proposal.limits.with_odds(side.odds)),
        seeds=seeds,
        seconds=effort.seconds,
        seconds_a_game=effort.seconds_a_game,
        patience=patience,
    )
    reordered = [seeds[index ^ 1] for index in range(len(seeds))]
    return [replace(task, in_step=True), replace(task, seeds=reordered)]


def _first_difference(one: object, other: object) -> int | None:
    """A seed that the two played differently. A fault is left for the run itself to record."""
    if not (isinstance(one, Rehearsed) and isinstance(other, Rehearsed)):
        return None
    for seed in sorted(one.games.keys() & other.games.keys()):
        whole = seed not in one.cut_short | other.cut_short
        if not _alike(one.games[seed], other.games[seed], whole):
            return seed
    return None


def _alike(one: Record, other: Record, whole: bool) -> bool:
    if whole:
        return what_happened(one) == what_happened(other)
    moves = zip(one.decoded_actions(), other.decoded_actions(), strict=False)
    return all(first == second for first, second in moves)


class _Inquiry:
    """Finds out why two orders of play differed."""

    def __init__(
        self, workspace: Workspace, proposal: Proposal, side: Side, tasks: list[Rehearse]
    ) -> None:
        self._workspace, self._proposal, self._side, self._tasks = workspace, proposal, side, tasks
        self._game = proposal.participants.game

    def explain(self, seed: int, results: list[Rehearsed]) -> Proposal:
        # The same seeds in the same order, however long they take. Only chance can change those.
        tasks = [
            replace(task, seeds=list(result.games), seconds=float("inf"), check_replays=True)
            for task, result in zip(self._tasks, results, strict=True)
        ]
        again = self._run(tasks) + self._run(tasks)
        if any(
            _first_difference(*pair) is not None for pair in zip(results * 2, again, strict=True)
        ):
            replays = all(each.replays for each in again if isinstance(each, Rehearsed))
            return self._marked_random(in_game=self._side.recipe.bundled or not replays)
        anew = self._run([replace(each, new_game_each_time=True) for each in tasks])
        in_game = self._side.recipe.bundled or _first_difference(*anew) is None
        if in_game or not self._proposal.edition:
            raise InputError(self._leak(seed, in_game))
        # One entry must not stop a whole roster's tournament.
        text = "keeps state from one game to the next, so it is loaded anew for each."
        self._workspace.emit(Notice(f"{self._side.title} {text}"))
        return self._with_sides(lambda side: replace(side, anew=True))

    def _with_sides(self, change: Callable[[Side], Side]) -> Proposal:
        """With every side that runs this code changed."""
        participants, code = self._proposal.participants, _code_of(self._side)
        policies = [change(it) if _code_of(it) == code else it for it in participants.policies]
        participants = replace(participants, policies=policies)
        return dataclasses.replace(self._proposal, participants=participants)

    def _run(self, tasks: Sequence[Rehearse]) -> list[object]:
        return self._workspace.run_tasks(tasks, tasks[0].policy.limits)

    def _leak(self, seed: int, in_game: bool) -> str:
        who = f"The game {self._game.label}" if in_game else self._side.title
        cure = (
            "Have start() make everything anew."
            if in_game
            else "Clear in reset(seat) whatever a game leaves behind. If it is meant to learn"
            " across games, declare deterministic = False."
        )
        if self._side.traits.batch_size and not in_game:
            cure += (
                " In act_batch, a row's action must not depend on the other rows, or on a global"
                " generator: seed one for each row in reset(seat), by seat.row and seat.stream."
            )
        return (
            f"{who} keeps state from one game to the next: practice seed {spell(seed)} went"
            " differently with the games in another order. Its results would depend on the"
            f" workers, and could fake a difference. No seed has been spent.\n{cure}"
        )

    def _marked_random(self, in_game: bool) -> Proposal:
        if self._proposal.limits.timed:  # Such games are never reused in any case.
            return self._proposal
        who = f"the game {self._game.label}" if in_game else self._side.title
        source = "the seed" if in_game else "the seat given to reset()"
        self._workspace.emit(
            Caution(
                f"{who} does not play the same game twice on one seed, so these games cannot be"
                f" repeated and are never reused. Draw randomness from {source}, or declare"
                " deterministic = False."
            )
        )
        if not in_game:
            return self._with_sides(
                lambda side: replace(side, traits=replace(side.traits, deterministic=False))
            )
        game = replace(self._game, deterministic=False)
        participants = replace(self._proposal.participants, game=game)
        return dataclasses.replace(self._proposal, participants=participants)


def refuse_shared_metrics(workspace: Workspace, proposal: Proposal) -> None:
    """Where both sides are measured in the very same games, a metric of the game cannot differ."""
    meetings = proposal.format.meetings
    slots = [{slot for slot, _ in seats} for each in meetings for seats in each.seats.values()]
    compared = dict(_compared_metrics(proposal.gates))
    if not compared or slots[0] != slots[-1]:
        return
    own = set(CORE_METRICS) - {"moves"}
    if compared.keys() - set(CORE_METRICS):
        participants, seating = proposal.participants, proposal.format.seatings[0]
        task = play_task(participants, seating, proposal.limits, [participants.game.practice_seed])
        [played] = workspace.run_tasks([task], longest_budget(participants, proposal.limits))
        if not (isinstance(played, Played) and played.records):
            return
        own.update(played.records[0].by_seat(len(seating))[0].metrics)
    for metric in sorted(compared.keys() - own):
        raise InputError(
            f"The gate {compared[metric].text} compares {metric} between the sides, but they play"
            f" the same games, and a game has one {metric} for both. Gate on one side alone, or"
            " have the game's metrics() give a list with a value for each seat."
        )


def _compared_metrics(gates: Sequence[Gate]) -> Iterator[tuple[str, Gate]]:
    for gate in gates:
        for metric in {each.metric for each in gate.measures}:
            sides = {each.side for each in gate.measures if each.metric == metric}
            if "delta" in sides or len(sides) > 1:
                yield metric, gate
