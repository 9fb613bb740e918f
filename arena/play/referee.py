"""The referee: plays one game, and meters the policies. Compiled."""

from __future__ import annotations

import math
import reprlib
from time import perf_counter
from typing import Any, Final

from msgspec import json

from arena.errors import IllegalAction
from arena.hosts.faults import OutOfTime, RuleBroken
from arena.hosts.pulse import BEAT, DEADLINE, GAME, MOVE, SEED
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.player import TIME_GRACE, Player
from arena.play.records import Limits, Record, SeatRecord, pack

NOBODY: Final = -1


class Referee:
    """`play` plays a whole game. To play several in step, call the methods that it calls."""

    episode: LiveEpisode

    def __init__(self, game: LiveGame, players: list[Player], limits: Limits, pulse: Any) -> None:
        self.game = game
        self.players = players
        self.max_moves = limits.max_moves
        self.worst = limits.forfeit
        self.late_score: float = game.low if limits.late_score is None else limits.late_score
        self.pulse = pulse
        self.keeps_work = players[0].work_asked is not None
        self.interrupted = NOBODY  # a seat whose policy is then in no state to play again
        self.forfeited: Record | None = None  # the last game, as it counts if its fault forfeits
        self.seed = 0
        self.moves: list[Any] = []
        self._work_used: list[Any] = []
        self._notes: list[Any] = []
        self._decisions = 0
        self._seats: list[int] = []  # that are to choose the present move
        self._chosen = 0  # how many of them have
        self._late = NOBODY
        self._also_at_fault: list[int] = []

    def play(self, seed: int) -> Record:
        self.start(seed)
        try:
            self.seat_players()
            while (seat := self.next_seat()) != NOBODY:
                self._ask(seat)
            return self.finish()
        except (Exception, SystemExit) as error:
            self.note_fault(error.kind if isinstance(error, RuleBroken) else "crash")
            raise
        finally:
            self.episode.close()

    def start(self, seed: int) -> None:
        self.pulse[SEED] = self.seed = seed
        self.pulse[BEAT] = GAME
        self.moves, self._work_used, self._notes, self._seats = [], [], [], []
        self._decisions, self._chosen, self._late, self.forfeited = 0, 0, NOBODY, None
        self._also_at_fault = []
        for player in self.players:
            player.turns, player.work, player.seconds = 0, -1, 0.0
        self.episode = self.game.start(seed)

    def seat_players(self) -> None:
        for seat, player in enumerate(self.players):
            self.pulse[BEAT] = seat
            player.sit(self.episode, self.seed, seat)
        self.pulse[BEAT] = GAME

    def next_seat(self) -> int:
        """Who is to choose an action, or NOBODY once the game is over."""
        if self._late != NOBODY:
            return NOBODY
        if self._chosen == len(self._seats):
            if self.episode.over() or len(self.moves) >= self.max_moves:
                return NOBODY
            self._seats, self._chosen = self.episode.to_act(), 0
        return self._seats[self._chosen]

    def take(self, seat: int, action: Any, seconds: float) -> None:
        """A seat's answer. The move is played when the last of its seats has given one."""
        player, episode, beat = self.players[seat], self.episode, MOVE * (len(self.moves) + 1)
        player.charge(seconds)
        if player.full_clock > 0.0 and not player.run_clock(seconds):
            self._late = seat
            return
        try:
            if isinstance(action, float) and not math.isfinite(action):
                raise IllegalAction("not a finite number")
            episode.choose(seat, action)
        except IllegalAction as error:
            raise _illegal(action, error) from None
        budget = player.budget
        if budget.notes is not None:
            self._notes.append((self._decisions, seconds, budget.spent, dict(budget.notes)))
        self.pulse[BEAT] = beat + GAME
        if self.keeps_work:
            self._work_used.append(budget.spent)
        self._decisions += 1
        self._chosen += 1
        if self._chosen == len(self._seats):
            try:
                self.moves.append(episode.advance())
            except IllegalAction as error:
                raise self._refused(error) from None

    def finish(self) -> Record:
        episode, beat = self.episode, MOVE * len(self.moves)
        self.pulse[BEAT] = beat + GAME
        if self._late != NOBODY:
            end, scores = "time", episode.scores_after_time(self._late, self.late_score)
        else:
            end, scores = episode.ending(), episode.final_scores()
        record = self._record(end, scores)
        for seat, player in enumerate(self.players):
            if player.game_ended is not None and self.interrupted == NOBODY:
                self.pulse[BEAT] = beat + seat
                player.game_ended(end, tuple(scores))
                self.pulse[BEAT] = beat + GAME
        return record

    def note_fault(self, kind: str) -> None:
        """Sets `forfeited`, if the run has that rule and the pulse says that a seat is at fault."""
        beat: int = self.pulse[BEAT]
        if self.worst is not None and beat % MOVE != GAME:
            self.pulse[BEAT] = beat - beat % MOVE + GAME
            self.forfeited = self.forfeit(beat % MOVE, kind)
            self.pulse[BEAT] = beat

    def forfeit(self, seat: int, kind: str) -> Record:
        assert self.worst is not None
        scores = self.episode.scores_after_loss(seat, self.worst)
        for other in self._also_at_fault:
            scores[other] = self.worst
        return self._record("forfeit", scores, seat, kind)

    def _ask(self, seat: int) -> None:
        player = self.players[seat]
        observation = self.episode.observe(seat)
        budget = player.next_budget(self.players[(seat + 1) % len(self.players)])
        self.pulse[BEAT] = MOVE * (len(self.moves) + 1) + seat
        started: float = perf_counter()
        if player.full_clock > 0.0 or player.patience > 0.0:
            action = self._act_by_deadline(seat, observation, started)
        else:
            action = player.act(observation, budget)
        finished: float = perf_counter()
        self.take(seat, action, finished - started)

    def _act_by_deadline(self, seat: int, observation: Any, started: float) -> Any:
        """The guard interrupts a seat that has lost already, so that nobody waits for its move."""
        player = self.players[seat]
        on_the_clock = player.full_clock > 0.0
        allowed = player.clock + player.margin + TIME_GRACE if on_the_clock else player.patience
        self.pulse[DEADLINE] = int((started + allowed) * 1e6)
        try:
            return player.act(observation, player.budget)
        except OutOfTime:
            self.interrupted = seat
            if not on_the_clock:
                raise RuleBroken("hang", f"gave no answer within {allowed:g} s") from None
            return None
        finally:
            self.pulse[DEADLINE] = 0

    def _refused(self, error: IllegalAction) -> RuleBroken:
        """Puts the blame for a move that the rules refuse on the seat that chose it."""
        named: Any = getattr(error, "seat")  # noqa: B009 - a plugin's need not be an int
        seats = self._seats
        if isinstance(named, list) and named:
            self._also_at_fault = [each for each in seats if each in named[1:]]
            named = named[0]
        if len(seats) > 1 and named not in seats:
            return RuleBroken(
                "illegal",
                f"refused a move ({error}) without saying which of the seats {seats} was at fault:"
                " raise IllegalAction(reason, seat=...)",
            )
        seat = seats[0] if len(seats) == 1 else int(named)
        self.pulse[BEAT] = MOVE * (len(self.moves) + 1) + seat
        if not self.game.has_moves:
            return RuleBroken("illegal", str(error))
        return _illegal(self.episode.chosen(seat), error)

    def _record(
        self, end: str, scores: list[float], at_fault: int = NOBODY, kind: str = ""
    ) -> Record:
        metrics, by_seat = self.episode.metrics()
        seats = [
            SeatRecord(
                scores[seat],
                player.turns,
                player.recorded_seconds(),
                player.reported_work(),
                seat == self._late,
                kind if seat == at_fault or seat in self._also_at_fault else None,
                {name: values[seat] for name, values in by_seat.items()},
            )
            for seat, player in enumerate(self.players)
        ]
        return Record(
            seed=self.seed,
            moves=len(self.moves),
            end=end,
            seats=seats,
            metrics=json.encode(metrics).decode(),
            actions=pack(self.moves),
            work_used=pack(self._work_used) if self.keeps_work else None,
            opening=self.episode.opening(),
            notes=pack(self._notes) if self._notes else None,
        )


def _illegal(action: object, error: IllegalAction) -> RuleBroken:
    return RuleBroken("illegal", f"played {reprlib.repr(action)}: {error}")
