"""The referee: plays one game, and meters the policies. Compiled."""

from __future__ import annotations

import math
import reprlib
from time import perf_counter
from typing import Any, Final

from msgspec import json

from arena.errors import IllegalAction
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.pulse import BEAT, DEADLINE, GAME, MOVE, SEED
from arena.play.records import Limits, OutOfTime, Record, RuleBroken, SeatRecord, pack
from arena.plugin.budget import Budget, Seat, stream_of
from arena.plugin.members import PolicyMembers

# A search tests its limit only now and then. One that always finishes some minimum, as Stockfish
# does its first ply, may declare more slack, up to the most.
WORK_SLACK: Final = 64
MOST_WORK_SLACK: Final = 512
WORK_SLACK_PERCENT: Final = 2
# Time is wall time, so it must bear with the scheduler.
TIME_GRACE: Final = 0.25
TIME_SLACK: Final = 0.005


class Player:
    """A policy in its seat, with its own limits and its totals for the current game."""

    def __init__(
        self, act: Any, members: PolicyMembers, limits: Limits, reads_hidden: bool = False
    ) -> None:
        self.act = act
        self.reset: Any = members.reset
        self.game_ended: Any = members.game_ended if callable(members.game_ended) else None
        self.reads_hidden = reads_hidden
        self.work_asked = limits.work
        self.time_asked = limits.time_ms
        metered: Any = getattr(members, "metered")  # noqa: B009 - a plugin's need not be a bool
        exempt = metered is not None and not metered
        self.work_limit: int = -1 if limits.work is None or exempt else limits.work
        self.time_limit: float = -1.0 if limits.time_ms is None or exempt else limits.time_ms / 1000
        slack = (
            WORK_SLACK if members.work_slack is None else min(members.work_slack, MOST_WORK_SLACK)
        )
        self.allowed_work = self.work_limit + slack + self.work_limit * WORK_SLACK_PERCENT // 100
        self.full_clock: float = limits.clock[0] if limits.clock else 0.0
        self.increment: float = limits.clock[1] if limits.clock else 0.0
        self.budget = Budget(work=limits.work, time_ms=limits.time_ms)
        self.turns = 0
        self.work = -1  # until it reports some
        self.seconds = 0.0
        self.clock = 0.0

    def sit(self, episode: LiveEpisode, seed: int, seat: int) -> None:
        self.turns, self.work, self.seconds, self.clock = 0, -1, 0.0, self.full_clock
        if self.reset is not None:
            hidden = episode.hidden() if self.reads_hidden else None
            stream, rules = stream_of(seed, seat), episode.rules()
            scoring = "outcome" if episode.game.by_outcome else "points"
            self.reset(Seat(index=seat, stream=stream, rules=rules, hidden=hidden, scoring=scoring))

    def charge(self, seconds: float) -> None:
        """Add a turn to the totals, and hold it to the budget."""
        self.turns += 1
        self.seconds += seconds
        spent = self.budget.spent
        if spent is not None:
            self.work = max(self.work, 0) + spent
            if self.work_limit >= 0 and spent > self.allowed_work:
                asked = f"{self.work_limit:,} (at most {self.allowed_work:,} allowed)"
                raise RuleBroken("budget", f"used {spent:,} work when asked for {asked}")
        if self.time_limit >= 0.0:
            asked = f"when asked for {self.time_limit * 1000:g} ms a move"
            if seconds > 2 * self.time_limit + TIME_GRACE:
                raise RuleBroken("budget", f"took {seconds * 1000:,.0f} ms {asked}")
            if self.seconds > self.turns * (1.25 * self.time_limit + TIME_SLACK) + TIME_GRACE:
                average = self.seconds / self.turns * 1000
                raise RuleBroken("budget", f"averaged {average:,.1f} ms {asked}")

    def run_clock(self, seconds: float) -> bool:
        """Whether it still has time."""
        self.clock -= seconds
        if self.clock < 0.0:
            self.turns -= 1  # Its move is never played.
            return False
        self.clock += self.increment
        return True

    def reported_work(self) -> int | None:
        return self.work if self.work >= 0 else None


class Referee:
    def __init__(self, game: LiveGame, players: list[Player], max_moves: int, pulse: Any) -> None:
        self.game = game
        self.players = players
        self.max_moves = max_moves
        self.pulse = pulse
        self.keeps_work = players[0].work_asked is not None
        self.interrupted = False  # after which a policy is in no state to play again
        self.moves: list[Any] = []
        self.work_used: list[Any] = []

    def play(self, seed: int) -> Record:
        pulse = self.pulse
        pulse[SEED] = seed
        pulse[BEAT] = GAME
        episode = self.game.start(seed)
        try:
            self.moves, self.work_used = [], []
            for seat, player in enumerate(self.players):
                pulse[BEAT] = seat
                player.sit(episode, seed, seat)
            pulse[BEAT] = GAME
            return self._finish(episode, seed, self._play_moves(episode))
        finally:
            episode.close()

    def _play_moves(self, episode: LiveEpisode) -> int:
        """Returns the seat that ran out of time, or -1 if none did."""
        pulse, moves = self.pulse, self.moves
        while not episode.over() and len(moves) < self.max_moves:
            beat = MOVE * (len(moves) + 1)
            seats = episode.to_act()
            action: Any = None
            for seat in seats:
                player = self.players[seat]
                observation = episode.observe(seat)
                budget = self._budget(seat)
                pulse[BEAT] = beat + seat
                started: float = perf_counter()
                if player.full_clock > 0.0:
                    action = self._act_on_the_clock(player, observation, budget, started)
                else:
                    action = player.act(observation, budget)
                finished: float = perf_counter()
                player.charge(finished - started)
                if player.full_clock > 0.0 and not player.run_clock(finished - started):
                    return seat
                try:
                    if isinstance(action, float) and not math.isfinite(action):
                        raise IllegalAction("not a finite number")
                    episode.choose(seat, action)
                except IllegalAction as error:
                    raise _illegal(action, error) from None
                pulse[BEAT] = beat + GAME
                if self.keeps_work:
                    self.work_used.append(budget.spent)
            try:
                moves.append(episode.advance())
            except IllegalAction as error:
                raise self._refused(episode, seats, error) from None
        return -1

    def _act_on_the_clock(
        self, player: Player, observation: Any, budget: Budget, started: float
    ) -> Any:
        """The guard interrupts a seat that has lost on time, so that nobody waits for its move."""
        self.pulse[DEADLINE] = int((started + player.clock + TIME_GRACE) * 1e6)
        try:
            return player.act(observation, budget)
        except OutOfTime:
            self.interrupted = True
            return None
        finally:
            self.pulse[DEADLINE] = 0

    def _budget(self, seat: int) -> Budget:
        player = self.players[seat]
        budget = player.budget
        budget.work, budget.time_ms, budget.spent = player.work_asked, player.time_asked, None
        if player.full_clock > 0.0:
            following = self.players[(seat + 1) % len(self.players)]
            budget.clock_ms = player.clock * 1000
            budget.opponent_clock_ms = None if following is player else following.clock * 1000
            budget.increment_ms = player.increment * 1000
        return budget

    def _refused(self, episode: LiveEpisode, seats: list[int], error: IllegalAction) -> RuleBroken:
        """Puts the blame for a move that the rules refuse on the seat that chose it."""
        named: Any = getattr(error, "seat")  # noqa: B009 - a plugin's need not be an int
        if len(seats) > 1 and named not in seats:
            return RuleBroken(
                "illegal",
                f"refused a move ({error}) without saying which of the seats {seats} was at fault:"
                " raise IllegalAction(reason, seat=...)",
            )
        seat = seats[0] if len(seats) == 1 else int(named)
        self.pulse[BEAT] = MOVE * (len(self.moves) + 1) + seat
        return _illegal(episode.chosen(seat), error)

    def _finish(self, episode: LiveEpisode, seed: int, out_of_time: int) -> Record:
        beat = MOVE * len(self.moves)
        self.pulse[BEAT] = beat + GAME
        if out_of_time >= 0:
            end, scores = "time", episode.scores_after_loss(out_of_time)
        else:
            end, scores = episode.ending(), episode.final_scores()
        record = self._record(episode, seed, end, scores, out_of_time)
        for seat, player in enumerate(self.players):
            if player.game_ended is not None and not self.interrupted:
                self.pulse[BEAT] = beat + seat
                player.game_ended(end, tuple(scores))
                self.pulse[BEAT] = beat + GAME
        return record

    def _record(
        self, episode: LiveEpisode, seed: int, end: str, scores: list[float], out_of_time: int
    ) -> Record:
        metrics, by_seat = episode.metrics()
        seats: str | None = None
        if by_seat or not episode.fits_columns(out_of_time):
            records = [
                SeatRecord(
                    score=scores[seat],
                    turns=player.turns,
                    work=player.reported_work() if player.turns else max(player.work, 0),
                    seconds=player.seconds,
                    lost_on_time=seat == out_of_time,
                    metrics={name: values[seat] for name, values in by_seat.items()},
                )
                for seat, player in enumerate(self.players)
            ]
            seats = json.encode(records).decode()
        first = self.players[0]
        second = self.players[1] if len(self.players) > 1 else None
        return Record(
            seed=seed,
            score=scores[0],
            moves=len(self.moves),
            end=end,
            moves_0=first.turns,
            work_0=first.reported_work(),
            work_1=second.reported_work() if second else None,
            seconds_0=first.seconds,
            seconds_1=second.seconds if second else 0.0,
            metrics=json.encode(metrics).decode(),
            actions=pack(self.moves),
            work_used=pack(self.work_used) if self.keeps_work else None,
            opening=episode.opening(),
            seats=seats,
        )


def _illegal(action: object, error: IllegalAction) -> RuleBroken:
    return RuleBroken("illegal", f"played {reprlib.repr(action)}: {error}")
