"""The one budget for practice games: those that test a run's code, and are never stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from arena.checks.rehearse import Rehearse, Rehearsed
from arena.events import Listener
from arena.hosts.faults import Fault
from arena.play.seating import Seated
from arena.plugin.budget import add_charges
from arena.specs.entries import GameEntry, Traits
from arena.workers.dispatch import Workers


@dataclass(frozen=True)
class Allowance:
    """For one series of games. It always has two, however slow they are."""

    games: int
    seconds: float
    seconds_a_game: float | None


BRIEF = Allowance(games=12, seconds=0.25, seconds_a_game=1.0)
THOROUGH = Allowance(games=48, seconds=5.0, seconds_a_game=None)  # where more is at stake


class Practice:
    """Plays the practice games of one run, and counts them."""

    def __init__(self, workers: Workers, emit: Listener) -> None:
        self.workers, self.emit, self.games = workers, emit, 0
        self.paid: dict[str, float] = {}
        self.sampled: set[str] = set()  # the policies that are not deterministic, and have played

    def series(
        self,
        game: GameEntry,
        seated: Sequence[Seated],
        allowance: Allowance = BRIEF,
        games: int | None = None,
    ) -> Rehearse:
        """On the game's practice seeds. `games` asks for fewer than the allowance has."""
        steps = range(games or allowance.games)
        return Rehearse(
            game=game,
            seated=tuple(seated),
            seeds=[(game.practice_seed + step) % 2**game.seed_bits for step in steps],
            seconds=allowance.seconds,
            seconds_a_game=allowance.seconds_a_game,
            patience=self.workers.patience(seated[0].limits),
        )

    def alone(self, game: GameEntry, seated: Seated, traits: Traits, games: int | None) -> Rehearse:
        """A policy in every seat. One whose games may cost money plays one game, or one move."""
        if traits.waits:
            seated = replace(seated, limits=replace(seated.limits, max_moves=1))
        return self.series(game, [seated] * game.seats, games=games if traits.deterministic else 1)

    def play(self, tasks: Sequence[Rehearse]) -> list[Rehearsed | Fault]:
        limits = (each.limits for task in tasks for each in task.seated)
        longest = max(limits, key=lambda it: self.workers.watchdog(it).timeout, default=None)
        results: list[Rehearsed | Fault] = self.workers.run(tasks, longest)
        self.games += sum(1 if isinstance(it, Fault) else len(it.games) for it in results)
        for each in results:
            add_charges(self.paid, {} if isinstance(each, Fault) else each.paid)
        return results
