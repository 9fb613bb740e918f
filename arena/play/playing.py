"""The task of playing games: one lineup, on some seeds."""

from __future__ import annotations

import math
import time
from typing import Any

from msgspec import Struct, msgpack
from msgspec.structs import replace

from arena.hosts.faults import CannotCross, Fault, RuleBroken, fault_of
from arena.hosts.guard import was_paused
from arena.hosts.inputs import Input
from arena.hosts.pulse import GAME, PAUSES
from arena.play.component_cache import ComponentCache
from arena.play.luck import LuckMeter, MeasureLuck
from arena.play.machines import MeasureSpeed, this_machine
from arena.play.records import NO_CAP, Decision, Machine, Record
from arena.play.referee import Referee
from arena.play.seating import Seated, Seats
from arena.plugin.notes import NoteTaker
from arena.specs.entries import GameEntry

_PAUSES_EXCUSED = 3


class Played(Struct):
    """The games that were finished, and the fault, if any, that stopped the rest."""

    records: list[Record]
    seconds: float
    fault: Fault | None = None
    forfeited: Record | None = None  # the game with that fault, as it counts if it is forfeited
    later_faults: list[Fault] = []  # other seats', while stand-ins finished that game
    spoils_worker: bool = False  # if so, the worker is replaced
    inputs: list[Input] = []
    libraries: list[str] = []
    machine: Machine | None = None
    paid: dict[str, float] = {}  # all that was charged, in unfinished games too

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
    speed: MeasureSpeed | None = None  # if the machine is to scale its clocks
    stored: dict[int, Record] = {}  # by seed: games that lack only their luck
    # By seed, and then seat: the faults to forfeit games for, whose moves went with a worker.
    forfeits: dict[int, dict[int, str]] = {}
    lineup: int | None = None  # its id, if its one game's moves are stored as they come
    decisions: list[Decision] = []  # those that are stored already
    longest_outage: float = math.inf

    def run(self, components: ComponentCache) -> Played:
        components.tenants_kept = max(components.tenants_kept, self.programs_kept)
        meter = LuckMeter(components, self.luck) if self.luck else None
        task, scale = self, 1.0
        if self.speed:
            scale = self.speed.run(components)
            seated = (replace(it, limits=it.limits.with_more_time(scale)) for it in self.seated)
            task = replace(self, seated=tuple(seated))
        if lost := [seed for seed in self.seeds if seed in self.forfeits]:
            task = task._without_absent(lost[0], components)
        try:
            played = task._play(components, meter)
        except CannotCross:  # Each seat's generators are its own either way, so play is the same.
            components.cannot_cross.add(self.game.fingerprint)
            played = task._play(components, meter)
        played.machine = this_machine(scale)
        return played

    def _without_absent(self, seed: int, components: ComponentCache) -> Play:
        """For that one game. Where no stand-in finishes it, nobody has to be loaded."""
        goes_on, absent = self.seated[0].limits.stand_in, self.forfeits[seed]
        seated = tuple(
            each if goes_on and seat not in absent else Seated(components.stand_in, each.limits)
            for seat, each in enumerate(self.seated)
        )
        return replace(self, seated=seated, seeds=[seed])

    def _play(self, components: ComponentCache, meter: LuckMeter | None) -> Played:
        seats = Seats(components, self.game, self.seated)
        referee, played, started = seats.referee, Played([], 0.0), time.perf_counter()
        referee.absent = self.forfeits.get(self.seeds[0], {}) if self.seeds else {}
        components.waiter.outages.longest = self.longest_outage
        if self.lineup is not None:
            referee.journal = components.waiter
        for player in referee.players if self.patience else ():
            player.interrupt_after(self.patience or 0.0)
        try:
            with seats.for_play():
                if seats.in_step and len(self.seeds) > 1 and not self.stored:
                    finished: list[Record] = []
                    seats.play_in_step(self.seeds, finished, self.most_seconds)
                    played.records += [self._kept(each, meter) for each in finished]
                else:
                    self._one_by_one(seats, played.records, meter)
        except CannotCross:
            raise
        except (Exception, SystemExit) as error:
            played.fault = _with_notes(fault_of(components.pulse, error), referee)
            played.later_faults = referee.later_faults
            played.forfeited = referee.forfeited and self._kept(referee.forfeited, meter)
        played.seconds, played.paid = time.perf_counter() - started, seats.paid()
        self._recover(seats, played)
        if self.luck:
            components.check_files(self.luck.model, GAME)
        return played

    def _one_by_one(self, seats: Seats, records: list[Record], meter: LuckMeter | None) -> None:
        timed, stop = self.seated[0].limits.timed, time.perf_counter() + self.most_seconds
        referee = seats.referee
        for seed in self.seeds:
            if (record := self.stored.get(seed)) is None:
                record = (
                    _despite_pauses(referee, seed)
                    if timed and not referee.journal
                    else referee.play(seed)
                )
            records.append(self._kept(record, meter))
            # Finished games should not wait on slow ones: an interrupt would lose them.
            if seats.are_used_up or time.perf_counter() > stop:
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
        upset, fault = set(seats.referee.upset), played.fault
        if fault:
            upset.add(GAME if fault.seat is None else fault.seat)
        # A file that changed under these games voids them all.
        played.inputs, played.libraries = seats.used(upset)
        out_of_memory = fault is not None and fault.kind == "memory"
        restarted = [seat != GAME and seats.restart(seat, out_of_memory) for seat in upset]
        played.spoils_worker = not all(restarted)


def _with_notes(fault: Fault, referee: Referee) -> Fault:
    """Those of the move at fault, unless a forfeited game keeps them."""
    seat, is_in_move = fault.seat, fault.move > len(referee.moves) and not referee.forfeited
    if seat is None or not is_in_move or (notes := referee.players[seat].budget.notes) is None:
        return fault
    lines = (f"{name}: {value}\n" for name, value in NoteTaker().take(notes).items())
    return replace(fault, detail=f"{fault.detail}Its notes:\n{''.join(lines)}")


def _despite_pauses(referee: Referee, seed: int) -> Record:
    """A policy is not blamed for time in which the whole worker stood still."""
    for _ in range(_PAUSES_EXCUSED):
        pauses = referee.pulse[PAUSES]
        try:
            record = referee.play(seed)
            excusable = record.end == "time" and not referee.upset
            if not (excusable and was_paused(referee.pulse, pauses)):
                return record
        except RuleBroken as error:
            if error.kind != "budget" or not was_paused(referee.pulse, pauses):
                raise
    return referee.play(seed)
