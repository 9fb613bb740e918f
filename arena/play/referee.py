"""The referee: plays one game, and meters the policies. Compiled."""

from __future__ import annotations

import math
import reprlib
from time import perf_counter
from typing import Any, Final

from msgspec import json

from arena.errors import IllegalAction, Unavailable
from arena.hosts.faults import CannotCross, Fault, OutOfTime, RuleBroken, fault_of, no_action
from arena.hosts.pulse import BEAT, DEADLINE, GAME, MOVE, SEED
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.player import TIME_GRACE, Player
from arena.play.records import FORFEITED, Limits, Record, SeatRecord, pack
from arena.plugin.notes import NOTE_BYTES_A_WAITING_MOVE

NOBODY: Final = -1
_LATE: Final = "time"


class Referee:
    """`play` plays a whole game. To play several in step, call the methods that it calls."""

    episode: LiveEpisode

    def __init__(self, game: LiveGame, players: list[Player], limits: Limits, pulse: Any) -> None:
        self.game = game
        self.players = players
        self.limits = limits
        self.max_moves = limits.max_moves
        self.pulse = pulse
        self.keeps_work = players[0].work_asked is not None
        self.stand_in: Any = None  # makes a player for a seat that is out, if the game goes on
        self.journal: Any = None  # decides each turn, if moves are stored as they come
        self.took = 0.0  # the seconds of the last answer
        self.absent: dict[int, str] = {}  # seats that forfeit from the start, by their faults' kind
        self.upset: list[int] = []  # seats whose policies are in no state to play again
        self.forfeited: Record | None = None  # the last game, as it counts if its fault forfeits
        self.later_faults: list[Fault] = []  # in that game, after the one that was raised
        self.seed = 0
        self.moves: list[Any] = []
        self._work_used: list[Any] = []
        self._notes: list[Any] = []
        self._decisions = 0
        self._acting = players  # with any stand-ins
        self._seated = 0  # how many players have been told of the game
        self._told = 0  # and of its end
        self._seats: list[int] = []  # that are to choose the present move
        self._chosen = 0  # how many of them have
        self._out: dict[int, str] = {}  # by seat: the kind of its fault, or _LATE
        self._stopped = False
        self._refused_seats: list[int] = []

    def play(self, seed: int) -> Record:
        """Raises the game's first fault, if it has one."""
        self.start(seed)
        try:
            for seat, kind in self.absent.items():
                self._put_out(seat, kind)
            return self._carry_on()
        except CannotCross:
            raise
        except (Exception, SystemExit) as raised:
            error = self._cause_of(raised)
            beat: int = self.pulse[BEAT]
            if beat % MOVE in self._out and not self._told:  # A stand-in cannot play this game.
                self.pulse[BEAT] = GAME
                return self._record()
            if self._forfeits(error):
                self.forfeited = self._after_fault(error)
                self.pulse[BEAT] = beat
            if error is raised:
                raise
            raise error from None
        finally:
            self.episode.close()

    def start(self, seed: int) -> None:
        self.pulse[SEED] = self.seed = seed
        self.pulse[BEAT] = GAME
        self.moves, self._work_used, self._notes, self._seats = [], [], [], []
        self._decisions, self._chosen, self._seated, self._told = 0, 0, 0, 0
        self._acting, self._out, self._stopped = self.players, {}, False
        self.forfeited, self.later_faults, self._refused_seats = None, [], []
        for player in self.players:
            player.turns, player.work, player.seconds, player.charges = 0, -1, 0.0, None
        self.episode = self.game.start(seed)

    def seat_players(self) -> None:
        while self._seated < len(self.players) and not self._stopped:
            seat = self._seated
            self._seated += 1
            if seat not in self._out:
                self.pulse[BEAT] = seat
                self.players[seat].sit(self.episode, self.seed, seat)
        self.pulse[BEAT] = MOVE * len(self.moves) + GAME

    def next_seat(self) -> int:
        """Who is to choose an action, or NOBODY once the game is over."""
        if self._stopped:
            return NOBODY
        if self._chosen == len(self._seats):
            if self.episode.over() or len(self.moves) >= self.max_moves:
                return NOBODY
            self._seats, self._chosen = self.episode.to_act(), 0
        return self._seats[self._chosen]

    def take(self, seat: int, action: Any, seconds: float) -> None:
        """A seat's answer. The move is played when the last of its seats has given one."""
        player, episode, beat = self._acting[seat], self.episode, MOVE * (len(self.moves) + 1)
        player.count_turn(seconds)
        if player.full_clock > 0.0 and not player.run_clock(seconds):
            self._put_out(seat, _LATE)
            return
        try:
            if isinstance(action, float) and not math.isfinite(action):
                raise IllegalAction("not a finite number")
            episode.choose(seat, action)
        except IllegalAction as error:
            raise _illegal(action, error) from None
        budget = player.budget
        if budget.notes is not None:
            self._take_notes(player, seconds)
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
        beat = MOVE * len(self.moves)
        for seat, player in enumerate(self.players):
            if player.tenant is not None and seat not in self._out:
                self.pulse[BEAT] = beat + seat
                player.tenant.end_game()
        self.pulse[BEAT] = beat + GAME
        record = self._record()
        while self._told < self._seated:
            seat = self._told
            self._told += 1
            tell = self.players[seat].game_ended
            if tell is not None and seat not in self.upset and seat not in self.absent:
                self.pulse[BEAT] = beat + seat
                tell(record.end, tuple(record.scores))
                self.pulse[BEAT] = beat + GAME
        return record

    def think(self, seat: int, observation: Any) -> Any:
        """A seat's answer, which it is asked for until its service is there. Sets `took`."""
        player, tries = self._acting[seat], 0
        while True:
            started: float = perf_counter()
            try:
                if player.full_clock > 0.0 or player.patience > 0.0:
                    action = self._act_by_deadline(seat, observation, started)
                else:
                    action = player.act(observation, player.budget)
            except IllegalAction as error:
                raise no_action(error) from None
            except Unavailable as error:
                if player.is_entry:
                    raise RuleBroken("crash", f"raised Unavailable: {error}") from None
                pause = player.waiter.outages.pause_after(error, player.fingerprint, tries)
            else:
                finished: float = perf_counter()
                self.took = player.waiter.took if player.waits else finished - started
                if tries or player.waits:
                    player.waiter.outages.end(player.fingerprint)
                return action
            tries += 1
            player.waiter.sleep(pause)

    def _take_notes(self, player: Player, seconds: float) -> None:
        player.notes_taken = notes = player.note_taker.take(player.budget.notes)
        self._notes.append((self._decisions, seconds, player.budget.spent, notes))

    def _forfeits(self, error: BaseException) -> bool:
        """Whether the seat that the pulse blames loses the game for this."""
        seat: int = self.pulse[BEAT] % MOVE
        if seat == GAME or isinstance(error, Unavailable):
            return False
        return self.limits.forfeits(_kind_of(error), self.players[seat].waits)

    def _carry_on(self) -> Record:
        self.seat_players()
        while (seat := self.next_seat()) != NOBODY:
            self._ask(seat)
        return self.finish()

    def _cause_of(self, error: BaseException) -> BaseException:
        """A seat that was ended for breaking its limits fails in other ways, as may its referee."""
        actor: int = self.pulse[BEAT] % MOVE
        for seat, player in enumerate(self.players):
            suspect = seat == actor or not self.game.has_moves
            if suspect and seat not in self._out and player.tenant and player.tenant.breach:
                self.pulse[BEAT] += seat - actor
                breach: BaseException = player.tenant.breach
                return breach
        return error

    def _after_fault(self, error: BaseException) -> Record:
        """The game as it counts. The pulse says whose the fault is."""
        while True:
            seat: int = self.pulse[BEAT] % MOVE
            if not (seat in self._out or self._forfeits(error)):
                raise error
            self._stopped = self._stopped or seat in self._out  # Its stand-in cannot play.
            for each in [seat, *self._refused_seats]:
                if each not in self._out:
                    self.upset.append(each)
                    self._put_out(each, _kind_of(error))
            self.pulse[BEAT] = MOVE * len(self.moves) + GAME
            if self._stopped:
                return self._record()
            try:
                return self._carry_on()
            except CannotCross:
                raise
            except (Exception, SystemExit) as raised:
                error = self._cause_of(raised)
                if self.pulse[BEAT] % MOVE not in self._out:
                    self.later_faults.append(fault_of(self.pulse, error))

    def _put_out(self, seat: int, kind: str) -> None:
        self._out[seat] = kind
        player = self.players[seat]
        if self.pulse[BEAT] // MOVE > len(self.moves):  # It was choosing a move.
            player.collect_charges()
            if player.budget.notes is not None:
                if player.notes_taken is None:
                    player.note_taker.room += NOTE_BYTES_A_WAITING_MOVE * player.waits
                    self._take_notes(player, 0.0)
                player.notes_taken[FORFEITED] = seat
        tenant = player.tenant
        if tenant is not None and seat in self.upset and self.stand_in is not None:
            tenant.kill()
        if self.stand_in is None:
            self._stopped = True
        elif not self._stopped:
            self._acting = list(self._acting)
            self._acting[seat] = self.stand_in()
            self._acting[seat].sit(self.episode, self.seed, seat)

    def _ask(self, seat: int) -> None:
        player = self._acting[seat]
        observation = self.episode.observe(seat)
        self.episode.require_choice(seat)
        player.next_budget(self.players[(seat + 1) % len(self.players)])
        self.pulse[BEAT] = MOVE * (len(self.moves) + 1) + seat
        if self.journal is None:
            action = self.think(seat, observation)
        else:
            action = self.journal.decide(self, player, seat, observation)
        self.take(seat, action, self.took)

    def _act_by_deadline(self, seat: int, observation: Any, started: float) -> Any:
        """The guard interrupts a seat that has lost already, so that nobody waits for its move."""
        player = self.players[seat]
        on_the_clock = player.full_clock > 0.0
        allowed = player.clock + player.margin + TIME_GRACE if on_the_clock else player.patience
        player.allowed = allowed
        if not player.waits:
            self.pulse[DEADLINE] = int((started + allowed) * 1e6)
        try:
            return player.act(observation, player.budget)
        except OutOfTime:
            self.upset.append(seat)
            if not on_the_clock:
                text = f"gave no answer within {allowed:g} s"
                raise RuleBroken("budget" if player.waits else "hang", text) from None
            return None
        finally:
            self.pulse[DEADLINE] = 0

    def _refused(self, error: IllegalAction) -> RuleBroken:
        """Puts the blame for a move that the rules refuse on the seat that chose it."""
        named: Any = getattr(error, "seat")  # noqa: B009 - a plugin's need not be an int
        seats = self._seats
        if isinstance(named, list) and named:
            self._refused_seats = [each for each in seats if each in named[1:]]
            named = named[0]
        if len(seats) > 1 and named not in seats:
            return RuleBroken(
                "illegal",
                f"refused a move ({error}) without saying which of the seats {seats} was at fault:"
                " raise IllegalAction(reason, seat=...)",
            )
        seat = seats[0] if len(seats) == 1 else int(named)
        self.pulse[BEAT] = MOVE * (len(self.moves) + 1) + seat
        self._choose_again([seat, *(each for each in self._refused_seats if each != seat)])
        if not self.game.has_moves:
            return RuleBroken("illegal", str(error))
        return _illegal(self.episode.chosen(seat), error)

    def _choose_again(self, seats: list[int]) -> None:
        """The others' choices stand."""
        self._seats, self._chosen = seats, 0
        self._decisions -= len(seats)
        del self._work_used[self._decisions :]

    def _record(self) -> Record:
        out = self._out
        at_fault = [seat for seat in out if out[seat] != _LATE]
        late = [seat for seat in out if out[seat] == _LATE]
        end, scores = self.episode.result(self.limits, len(self.moves), at_fault, late)
        metrics, by_seat = self.episode.metrics()
        seats = [
            SeatRecord(
                scores[seat],
                player.turns,
                player.recorded_seconds(),
                player.reported_work(),
                seat in late,
                out[seat] if seat in at_fault else None,
                {name: values[seat] for name, values in by_seat.items()},
                player.charges or {},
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


def _kind_of(error: BaseException) -> str:
    return error.kind if isinstance(error, RuleBroken) else "crash"


def _illegal(action: object, error: IllegalAction) -> RuleBroken:
    return RuleBroken("illegal", f"played {reprlib.repr(action)}: {error}")
