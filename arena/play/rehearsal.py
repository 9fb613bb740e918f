"""Plays practice games in a new process, to be compared with another order of them."""

from __future__ import annotations

import time
from typing import Any

from msgspec import Struct

from arena.play.component_cache import ComponentCache
from arena.play.player import Player
from arena.play.records import Limits, Record
from arena.play.referee import Referee
from arena.play.replay import replay_problem
from arena.play.seating import Seated, Seating
from arena.specs.entries import GameEntry

FEWEST_GAMES = 2


class Rehearsed(Struct):
    games: dict[int, Record]  # by seed
    cut_short: set[int]  # the seeds of games that ran out of time
    replays: bool  # whether their moves give the same results again, if that was asked
    unlisted: list[str]  # local files that the policy read, beyond its fingerprint


class Rehearse(Struct, kw_only=True):
    """One policy takes every seat. It plays the seeds in order for as long as `seconds` allow."""

    game: GameEntry
    policy: Seated
    seeds: list[int]
    seconds: float
    seconds_a_game: float | None = None  # after which a game is cut short
    new_game_each_time: bool = False
    check_replays: bool = False
    patience: float | None = None  # the seconds after which a move is interrupted
    in_step: bool = (
        False  # if it chooses in batches: all the games together, in place of each alone
    )

    @property
    def restarts_will_do(self) -> bool:
        """Whether all that could keep state is a program, or an instance of a revised plugin."""
        policy, game = self.policy.recipe, self.game.recipe
        return policy.starts_programs and not (
            policy.runs_unvouched_code or game.runs_unvouched_code
        )

    def run(self, components: ComponentCache) -> Rehearsed:
        if self.restarts_will_do:
            components.close()
        seating = Seating(components, self.game, [self.policy] * self.game.seats)
        referee, in_step = seating.referee, self.in_step and seating.in_step
        for player in referee.players if self.patience else ():
            player.interrupt_after(self.patience or 0.0)
        timer = _GameTimer(referee, self.seconds_a_game)
        done, started = Rehearsed({}, set(), True, []), time.perf_counter()
        if in_step:
            records: list[Record] = []
            seating.play_in_step(self.seeds, records, self.seconds)
            done.games = {record.seed: record for record in records}
        for number, seed in enumerate([] if in_step else self.seeds):
            if number >= FEWEST_GAMES and time.perf_counter() - started > self.seconds:
                break
            if self.new_game_each_time:
                referee.game = components.new_game(self.game)
            timer.start()
            done.games[seed] = referee.play(seed)
            if timer.ran_out:
                done.cut_short.add(seed)
        for record in done.games.values() if self.check_replays and self.game.has_moves else ():
            done.replays &= not replay_problem(referee.game, record, Limits(record.moves))
        done.unlisted = components.watch.unlisted(self.policy.recipe)
        return done


class _GameTimer:
    """Lowers the referee's move cap once a game has had its time."""

    def __init__(self, referee: Referee, seconds: float | None) -> None:
        self._referee, self._seconds, self._cap = referee, seconds, referee.max_moves
        self._started, self.ran_out = 0.0, False
        for player in referee.players if seconds else ():
            self._time(player)

    def start(self) -> None:
        self._referee.max_moves, self.ran_out = self._cap, False
        self._started = time.perf_counter()

    def _time(self, player: Player) -> None:
        act = player.act

        def timed(observation: Any, budget: Any) -> Any:
            if self._seconds and time.perf_counter() - self._started > self._seconds:
                self._referee.max_moves, self.ran_out = len(self._referee.moves) + 1, True
            return act(observation, budget)

        player.act = timed
