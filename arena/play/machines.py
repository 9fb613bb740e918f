"""Which machine plays a game, and by how much it scales its clocks to match a reference speed."""

from __future__ import annotations

import functools
import os
import platform
import re
import time
from pathlib import Path

from msgspec import Struct

from arena.hosts.faults import CannotCross, RuleBroken, fault_of
from arena.hosts.pulse import BEAT, GAME
from arena.play.component_cache import ComponentCache
from arena.play.records import MOST_CLOCK_SCALE, Limits, Machine
from arena.play.seating import Seated, Seats
from arena.specs.entries import GameEntry

_MEASURED_SECONDS = 1.0
_MOST_GAMES, _MOST_MOVES = 50, 12
_BRIEF_CLOCK = (2.0, 0.05)
_TRUSTED_SECONDS = 600.0  # after which the machine's load may have changed


def this_machine(clock_scale: float = 1.0) -> Machine:
    return Machine(os.environ.get("ARENA_MACHINE") or platform.node(), processor(), clock_scale)


@functools.cache
def processor() -> str:
    try:
        model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    except OSError:
        model = None
    return model[1] if model else platform.processor()


class MeasureSpeed(Struct, frozen=True, kw_only=True):
    """Has one policy play itself for a second. It gives the factor for this machine's clocks.

    Each worker measures for itself, and so under the load that its games will have.
    """

    game: GameEntry
    policy: Seated  # whose limits have the reference speed
    title: str

    def run(self, components: ComponentCache) -> float:
        key = self.game.fingerprint, self.policy.recipe.fingerprint
        speed, measured = components.speeds.get(key, (0.0, 0.0))
        if not speed or time.monotonic() - measured > _TRUSTED_SECONDS:
            speed = self._speed(components)
            components.speeds[key] = speed, time.monotonic()
        reference = self.policy.limits.reference_speed or 0.0
        if not speed / MOST_CLOCK_SCALE <= reference <= speed * MOST_CLOCK_SCALE:
            raise RuleBroken(
                "budget",
                f"cannot scale its clocks: {self.title} does {speed:,.0f} work a second on"
                f" {this_machine().name}, and the reference speed of {reference:,.0f} is not within"
                f" {MOST_CLOCK_SCALE} times that. Give a speed that it really has somewhere",
            )
        return float(f"{reference / speed:.3g}")

    def _speed(self, components: ComponentCache) -> float:
        try:
            try:
                work, seconds = self._play(components)
            except CannotCross:
                components.cannot_cross.add(self.game.fingerprint)
                work, seconds = self._play(components)
            problem = "" if work and seconds else "reports no work. Leave out reference_speed"
        except (Exception, SystemExit) as error:
            problem = fault_of(components.pulse, error).message
        components.pulse[BEAT] = GAME  # No seat of the games to come is to blame.
        if problem:
            raise RuleBroken("budget", f"cannot scale its clocks: {self.title} {problem}")
        return work / seconds

    def _play(self, components: ComponentCache) -> tuple[int, float]:
        own, game, work, seconds = self.policy.limits, self.game, 0, 0.0
        limits = Limits(_MOST_MOVES, clock=_BRIEF_CLOCK, late_score=own.late_score)
        if own.time_ms:
            moves = min(_MOST_MOVES, 1 + int(1000 * _MEASURED_SECONDS / own.time_ms))
            limits = Limits(moves, time_ms=own.time_ms)
        for number in range(_MOST_GAMES):
            seats = Seats(components, game, [Seated(self.policy.recipe, limits)] * game.seats)
            record = seats.referee.play((game.practice_seed + number) % 2**game.seed_bits)
            work += sum(each.work or 0 for each in record.seats)
            seconds += sum(each.seconds for each in record.seats)
            for seat in seats.referee.upset:
                seats.restart(seat, out_of_memory=False)
            if seconds >= _MEASURED_SECONDS:
                break
        return work, seconds
