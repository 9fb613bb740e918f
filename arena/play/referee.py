"""The referee: plays one game, and meters the policies. Compiled."""

from __future__ import annotations

import math
import reprlib
from time import perf_counter
from typing import Any, Final

from msgspec import json

from arena.errors import IllegalAction
from arena.play.records import Limits, Record, RuleBroken, pack
from arena.plugin.budget import Budget, Seat, stream_of

# The pulse is memory shared with the coordinator, which reads it to notice a hang and to say who
# was running when a worker died. BEAT holds 4 * move + actor, where actor is a seat or GAME.
BEAT: Final = 0
SEED: Final = 1  # -1 while components are being built
GAME: Final = 2

# A search tests its limit only now and then. One that always finishes some minimum, as Stockfish
# does its first ply, may declare more slack, up to the most.
WORK_SLACK: Final = 64
MOST_WORK_SLACK: Final = 512
WORK_SLACK_PERCENT: Final = 2
# Time is wall time, so it must bear with the scheduler.
TIME_GRACE: Final = 0.25
TIME_SLACK: Final = 0.005


class Player:
    """A policy in its seat, with its totals for the current game."""

    def __init__(self, policy: Any, reads_hidden: bool, limits: Limits) -> None:
        self.act: Any = policy.act
        self.reset: Any = getattr(policy, "reset", None)
        self.reads_hidden = reads_hidden
        metered: Any = getattr(policy, "metered", None)
        exempt = metered is not None and not metered
        self.work_limit: int = -1 if limits.work is None or exempt else limits.work
        self.time_limit: float = -1.0 if limits.time_ms is None or exempt else limits.time_ms / 1000
        slack: int = min(getattr(policy, "work_slack", WORK_SLACK), MOST_WORK_SLACK)
        self.allowed_work = self.work_limit + slack + self.work_limit * WORK_SLACK_PERCENT // 100
        self.budget = Budget(work=limits.work, time_ms=limits.time_ms)
        self.moves = 0
        self.work = -1  # until it reports some
        self.seconds = 0.0
        self.clock = 0.0

    def sit(self, episode: Any, seed: int, seat: int) -> None:
        self.moves, self.work, self.seconds = 0, -1, 0.0
        if self.reset is not None:
            hidden = episode.hidden() if self.reads_hidden and hasattr(episode, "hidden") else None
            rules = getattr(episode, "rules", None)
            self.reset(Seat(index=seat, stream=stream_of(seed, seat), rules=rules, hidden=hidden))

    def charge(self, seconds: float) -> None:
        """Add a move to the totals, and hold it to the budget."""
        self.moves += 1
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
            if self.seconds > self.moves * (1.25 * self.time_limit + TIME_SLACK) + TIME_GRACE:
                raise RuleBroken(
                    "budget", f"averaged {self.seconds / self.moves * 1000:,.1f} ms {asked}"
                )


class Referee:
    def __init__(self, game: Any, players: list[Player], limits: Limits, pulse: Any) -> None:
        self.game = game
        self.players = players
        self.pulse = pulse
        self.max_moves: int = limits.max_moves
        self.work = limits.work
        self.time_ms = limits.time_ms
        self.clock: float = limits.clock[0] if limits.clock else 0.0
        self.increment: float = limits.clock[1] if limits.clock else 0.0
        self.metrics: list[str] = list(getattr(game, "metrics", ()))

    def play(self, seed: int) -> Record:
        self.pulse[SEED] = seed
        self.pulse[BEAT] = GAME
        episode = self.game.start(seed)
        try:
            return self._play(episode, seed)
        finally:
            if hasattr(episode, "close"):
                episode.close()

    def _play(self, episode: Any, seed: int) -> Record:
        pulse, players = self.pulse, self.players
        for seat, player in enumerate(players):
            pulse[BEAT] = seat
            player.clock = self.clock
            player.sit(episode, seed, seat)
        pulse[BEAT] = GAME
        observe, play = episode.observe, episode.play
        actions: list[Any] = []
        work_used: list[Any] = []
        seat = 0
        while episode.end is None and len(actions) < self.max_moves:
            if len(players) == 2:
                seat = int(episode.seat)
            player = players[seat]
            observation = observe()
            budget = self._budget(seat)
            beat = 4 * (len(actions) + 1)
            pulse[BEAT] = beat + seat
            started: float = perf_counter()
            action = player.act(observation, budget)
            finished: float = perf_counter()
            player.charge(finished - started)
            if self.clock > 0.0:
                player.clock -= finished - started
                if player.clock < 0.0:
                    return self._record(episode, seed, actions, work_used, "time", float(seat))
                player.clock += self.increment
            pulse[BEAT] = beat + GAME
            try:
                if isinstance(action, float) and not math.isfinite(action):
                    raise IllegalAction("not a finite number")
                stored = play(action)
            except IllegalAction as error:
                pulse[BEAT] = beat + seat
                raise RuleBroken("illegal", f"played {reprlib.repr(action)}: {error}") from None
            actions.append(action if stored is None else stored)
            if self.work is not None:
                work_used.append(budget.spent)
        end = episode.end
        return self._record(
            episode,
            seed,
            actions,
            work_used,
            "cap" if end is None else str(end),
            float(episode.score),
        )

    def _budget(self, seat: int) -> Budget:
        player = self.players[seat]
        budget = player.budget
        budget.work, budget.time_ms, budget.spent = self.work, self.time_ms, None
        if self.clock > 0.0:
            budget.clock_ms = player.clock * 1000
            budget.opponent_clock_ms = self.players[1 - seat].clock * 1000
            budget.increment_ms = self.increment * 1000
        return budget

    def _record(
        self,
        episode: Any,
        seed: int,
        actions: list[Any],
        work_used: list[Any],
        end: str,
        score: float,
    ) -> Record:
        self.pulse[BEAT] = 4 * len(actions) + GAME
        two_seats = len(self.players) == 2
        if not math.isfinite(score) or (two_seats and score not in (0.0, 0.5, 1.0)):
            wanted = "0, 0.5 or 1" if two_seats else "a finite number"
            raise RuleBroken("illegal", f"gave the score {score}, which is not {wanted}")
        first, last = self.players[0], self.players[-1]
        opening = getattr(episode, "opening", None)
        return Record(
            seed,
            score + 0.0,  # SQLite does not keep the sign of zero
            len(actions),
            end,
            min(first.moves, len(actions)),
            first.work if first.work >= 0 else None,
            last.work if two_seats and last.work >= 0 else None,
            first.seconds,
            last.seconds if two_seats else 0.0,
            metrics_of(episode, self.metrics),
            pack(actions),
            None if self.work is None else pack(work_used),
            None if opening is None else str(opening),
        )


def metrics_of(episode: Any, names: list[str]) -> str:
    """An episode's declared metrics, as JSON."""
    if not names:
        return "{}"
    reported = episode.metrics()
    metrics: dict[str, Any] = {}
    for name in names:
        value = reported.get(name)
        if type(value) is not int:
            if value is None or not math.isfinite(float(value)):
                raise RuleBroken("illegal", f"gave {value} for the metric {name}")
            value = float(value)
        metrics[name] = value
    text: str = json.encode(metrics).decode()
    return text
