"""The task of playing practice games, which stops at the first that goes differently."""

from __future__ import annotations

import contextlib
import os
import time
from typing import Any

from msgspec import Struct

from arena.hosts.faults import CannotCross
from arena.hosts.variables import variable_version
from arena.play.component_cache import ComponentCache
from arena.play.episode import LiveGame
from arena.play.records import Limits, Record, what_happened
from arena.play.referee import Referee
from arena.play.replay import episode_apart, replay_problem
from arena.play.seating import Seated, Seats
from arena.plugin.budget import add_charges
from arena.specs.entries import GameEntry

FEWEST_GAMES = 2


class PracticeGame(Struct):
    record: Record
    whole: bool = True  # or else it ran out of time

    def difference_from(self, earlier: PracticeGame) -> str | None:
        old, new = earlier.record.decoded_actions(), self.record.decoded_actions()
        for move, (was, now) in enumerate(zip(old, new, strict=False), 1):
            if was != now:
                return f"move {move} was {was!r} and is now {now!r}"
        same = what_happened(earlier.record) == what_happened(self.record)
        return (
            None if same or not (self.whole and earlier.whole) else "the game now ends differently"
        )


class Rehearsed(Struct):
    games: list[PracticeGame] = []
    difference: tuple[int, str] | None = None  # a seed, and how its game differed
    seat: int | None = None  # whose move differed, if that was from what was expected
    replays: bool = True  # whether the moves give the same results again, if that was asked
    unlisted: list[str] = []  # local files that seat 0's policy read, beyond its fingerprint
    inputs: set[tuple[str, str]] = set()  # the name and version of such files, of any seat
    paid: dict[str, float] = {}


class Rehearse(Struct, kw_only=True):
    """Plays the seeds in order, for as long as `seconds` allow."""

    game: GameEntry
    seated: tuple[Seated, ...]
    seeds: list[int]
    seconds: float
    seconds_a_game: float | None  # after which a game is cut short
    patience: float | None  # the seconds after which a move is interrupted
    expected: list[PracticeGame] = []  # how its first games should go
    repeats_agree: bool = False  # whether a seed that comes twice should go the same way
    in_new_instances: bool = False  # of the game and the policies, which have played nothing
    keeps_process: bool = False  # even for those
    new_game_each_time: bool = False
    check_replays: bool = False
    in_step: bool = False  # if the policy chooses in batches: all the games together
    stand_ins: tuple[int, ...] = ()  # the seats that play at random, in place of their policies

    @property
    def needs_new_process(self) -> bool:
        """A program or an entry has a process of its own, and so need only be restarted."""
        policy, game = self.seated[0].recipe, self.game.recipe
        unvouched = (policy.runs_unvouched_code and not policy.quota) or game.runs_unvouched_code
        is_asked = self.in_new_instances and not self.keeps_process
        return is_asked and (unvouched or not (policy.starts_programs or policy.quota))

    def run(self, components: ComponentCache) -> Rehearsed:
        if self.in_new_instances:
            components.close(spare_unplayed=True)
        try:
            return self._rehearse(components)
        except CannotCross:
            components.cannot_cross.add(self.game.fingerprint)
            return self._rehearse(components)

    def _rehearse(self, components: ComponentCache) -> Rehearsed:
        seats, done, started = self._seats(components), Rehearsed(), time.perf_counter()
        together = self._play_in_step(seats) if self.in_step and seats.in_step else None
        timer = _GameTimer(seats.referee, self.seconds_a_game)
        for number, seed in enumerate(
            self.seeds if together is None else self.seeds[: len(together)]
        ):
            if together is not None:
                game = together[number]
            elif number >= FEWEST_GAMES and time.perf_counter() - started > self.seconds:
                break
            else:
                if number and seats.are_used_up:
                    add_charges(done.paid, seats.paid())
                    seats = self._seats(components)
                    timer = _GameTimer(seats.referee, self.seconds_a_game)
                if self.new_game_each_time:
                    seats.referee.game = components.new_game(self.game)
                game = timer.play(seed)
            repeats = [it for it in done.games if self.repeats_agree and it.record.seed == seed]
            done.games.append(game)
            earlier = [*self.expected[number : number + 1], *repeats]
            if how := next(filter(None, map(game.difference_from, earlier)), None):
                done.difference = seed, how
                done.seat = _first_to_differ(seats.referee.game, earlier[0].record, game.record)
                break
        if self.check_replays and self.game.has_moves:
            records, rules = (each.record for each in done.games), seats.referee.game
            done.replays = not any(replay_problem(rules, it, Limits(it.moves)) for it in records)
        add_charges(done.paid, seats.paid())
        done.unlisted = components.watch.unlisted(self.seated[0].recipe)
        done.inputs = {(each.name, each.version) for each in seats.used()[0]}
        return done

    def _seats(self, components: ComponentCache) -> Seats:
        seated = [
            Seated(components.stand_in, Limits(it.limits.max_moves)) if at in self.stand_ins else it
            for at, it in enumerate(self.seated)
        ]
        seats = Seats(components, self.game, seated)
        for player in seats.referee.players if self.patience else ():
            player.interrupt_after(self.patience or 0.0)
        return seats

    def _play_in_step(self, seats: Seats) -> list[PracticeGame]:
        """In the order of the seeds, up to the first game that there was no time for."""
        records: list[Record] = []
        seats.play_in_step(self.seeds, records, self.seconds)
        games = []
        for seed in self.seeds:
            if (at := next((at for at, it in enumerate(records) if it.seed == seed), None)) is None:
                break
            games.append(PracticeGame(records.pop(at)))
        return games


def _first_to_differ(game: LiveGame, one: Record, other: Record) -> int | None:
    """None if their moves are the same, or do not replay."""
    with contextlib.suppress(Exception), episode_apart(game, one.seed) as episode:
        for moves in zip(one.decoded_actions(), other.decoded_actions(), strict=False):
            if moves[0] != moves[1]:
                old, new = map(episode.actions_of, moves)
                return next(seat for seat in old if old[seat] != new[seat])
            episode.replay(moves[0])
    return None


class ReadVariables(Struct):
    """The versions of environment variables, as a worker has them."""

    names: list[str]

    def run(self, components: ComponentCache) -> list[str]:
        return [variable_version(name, os.environ.get(name)) for name in self.names]


class _GameTimer:
    """Lowers the referee's move cap once a game has had its time."""

    def __init__(self, referee: Referee, seconds: float | None) -> None:
        self._referee, self._seconds, self._cap = referee, seconds, referee.max_moves
        self._started, self._ran_out = float("inf"), False
        for player in referee.players if seconds else ():
            player.act = self._timed(player.act)

    def play(self, seed: int) -> PracticeGame:
        self._referee.max_moves, self._ran_out = self._cap, False
        self._started = time.perf_counter()
        return PracticeGame(self._referee.play(seed), not self._ran_out)

    def _timed(self, act: Any) -> Any:
        def timed(observation: Any, budget: Any) -> Any:
            if self._seconds and time.perf_counter() - self._started > self._seconds:
                self._referee.max_moves, self._ran_out = len(self._referee.moves) + 1, True
            return act(observation, budget)

        return timed
