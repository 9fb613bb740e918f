"""The task of playing games: one lineup, on some seeds."""

from __future__ import annotations

import contextlib
import time
from typing import Any

from msgspec import Struct, msgpack

from arena.hosts.faults import Fault, RuleBroken, fault_of
from arena.hosts.guard import was_paused
from arena.hosts.inputs import Input
from arena.hosts.pulse import GAME, PAUSES
from arena.hosts.remote import CannotCross
from arena.play.component_cache import ComponentCache
from arena.play.luck import LuckMeter, MeasureLuck
from arena.play.player import Player
from arena.play.records import NO_CAP, Record
from arena.play.referee import NOBODY, Referee
from arena.play.seating import Seated, Seats
from arena.plugin.members import PolicyMembers
from arena.specs.entries import GameEntry

_PAUSES_EXCUSED = 3


class Played(Struct):
    """The games that were finished, and the fault, if any, that stopped the rest."""

    records: list[Record]
    seconds: float
    fault: Fault | None = None
    forfeited: Record | None = None  # the game with that fault, as it counts if it is forfeited
    spoils_worker: bool = False  # if so, the worker is replaced
    inputs: list[Input] = []
    libraries: list[str] = []

    def __reduce__(self) -> tuple[Any, ...]:
        # MessagePack carries thousands of records between processes far faster than pickle does.
        return _unpack_played, (msgpack.encode(self),)


def _unpack_played(data: bytes) -> Played:
    return msgpack.decode(data, type=Played)


class Play(Struct, kw_only=True):
    game: GameEntry
    seated: tuple[Seated, ...]
    seeds: list[int]
    key: str = ""  # of the lineup, for the records' seals
    most_seconds: float = 0.5
    patience: float | None = None  # the seconds after which the referee interrupts any move
    programs_kept: int = 0  # as many as this lineup and those that go in step with it need
    luck: MeasureLuck | None = None
    stored: dict[int, Record] = {}  # by seed: games that lack only their luck
    forfeits: dict[int, Fault] = {}  # by seed: games to forfeit, whose moves went with a worker

    def run(self, components: ComponentCache) -> Played:
        components.programs_kept = max(components.programs_kept, self.programs_kept)
        meter = LuckMeter(components, self.luck) if self.luck else None
        if lost := [seed for seed in self.seeds if seed in self.forfeits]:
            return Played([self._kept(self._unplayed(components, it), meter) for it in lost], 0.0)
        try:
            return self._play(components, meter)
        except CannotCross:  # Each seat's generators are its own either way, so play is the same.
            components.cannot_cross.add(self.game.fingerprint)
            return self._play(components, meter)

    def _play(self, components: ComponentCache, meter: LuckMeter | None) -> Played:
        seats = Seats(components, self.game, self.seated)
        referee, played, started = seats.referee, Played([], 0.0), time.perf_counter()
        for player in referee.players if self.patience else ():
            player.interrupt_after(self.patience or 0.0)
        try:
            with seats.for_play():
                if seats.in_step and len(self.seeds) > 1 and not self.stored:
                    finished: list[Record] = []
                    seats.play_in_step(self.seeds, finished, self.most_seconds)
                    played.records += [self._kept(each, meter) for each in finished]
                else:
                    self._one_by_one(referee, played.records, meter)
        except CannotCross:
            raise
        except (Exception, SystemExit) as error:
            played.fault = fault_of(components.pulse, error)
            played.forfeited = referee.forfeited and self._kept(referee.forfeited, meter)
        played.seconds = time.perf_counter() - started
        self._recover(seats, played)
        if self.luck:
            components.check_files(self.luck.model, GAME)
        return played

    def _one_by_one(self, referee: Referee, records: list[Record], meter: LuckMeter | None) -> None:
        timed, stop = self.seated[0].limits.timed, time.perf_counter() + self.most_seconds
        for seed in self.seeds[:1] if any(each.anew for each in self.seated) else self.seeds:
            if (record := self.stored.get(seed)) is None:
                record = _despite_pauses(referee, seed) if timed else referee.play(seed)
            records.append(self._kept(record, meter))
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if referee.interrupted != NOBODY or time.perf_counter() > stop:
                break

    def _kept(self, record: Record, meter: LuckMeter | None) -> Record:
        if record.moves == NO_CAP and record.end == "cap":
            text = f"did not end within {NO_CAP:,} moves. Give it a cap, with --max-moves"
            raise RuleBroken("hang", text)
        record.seal = record.seal or record.sealed(self.key)
        if meter:
            record.luck = luck = meter.measure(record)
            luck.seal = luck.sealed(record.seed, self.key, meter.model)
        return record

    def _recover(self, seats: Seats, played: Played) -> None:
        """Restart a seat that has had a fault or was interrupted; failing that, the worker."""
        fault, upset = played.fault, seats.referee.interrupted
        if fault:
            upset = GAME if fault.seat is None else fault.seat
        # A file that changed under these games voids them all.
        played.inputs, played.libraries = seats.used(upset)
        if upset != NOBODY:
            harmless = upset != GAME and not (fault and fault.kind == "memory")
            played.spoils_worker = not (harmless and seats.restart(upset))

    def _unplayed(self, components: ComponentCache, seed: int) -> Record:
        fault, limits = self.forfeits[seed], self.seated[0].limits
        assert fault.seat is not None
        players = [Player(None, PolicyMembers(), limits) for _ in self.seated]
        referee = Referee(components.game(self.game), players, limits, components.pulse)
        referee.start(seed)
        with contextlib.closing(referee.episode):
            return referee.forfeit(fault.seat, fault.kind)


def _despite_pauses(referee: Referee, seed: int) -> Record:
    """A policy is not blamed for time in which the whole worker stood still."""
    for _ in range(_PAUSES_EXCUSED):
        pauses = referee.pulse[PAUSES]
        try:
            record = referee.play(seed)
            excusable = record.end == "time" and referee.interrupted == NOBODY
            if not (excusable and was_paused(referee.pulse, pauses)):
                return record
        except RuleBroken as error:
            if error.kind != "budget" or not was_paused(referee.pulse, pauses):
                raise
    return referee.play(seed)
