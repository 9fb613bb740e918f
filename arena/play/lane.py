"""One game in flight. Its referee runs in a greenlet, which gives way whenever a policy waits."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from greenlet import greenlet
from msgspec import msgpack
from msgspec.structs import replace

from arena.hosts.faults import Fault, RuleBroken, fault_of
from arena.hosts.generators import OwnGenerators
from arena.hosts.plain import as_offered, plain
from arena.hosts.pulse import BEAT, LANE, SEED
from arena.hosts.waiter import Around, Waiter
from arena.hosts.waiting import event_loop
from arena.play.component_cache import ComponentCache
from arena.play.player import Player
from arena.play.playing import Play, Played
from arena.play.records import BAD_ANSWERS, Decision
from arena.play.referee import Referee
from arena.plugin.budget import Budget
from arena.plugin.credentials import scrubbed
from arena.plugin.notes import NOTE_BYTES_A_WAITING_MOVE, NoteTaker

if TYPE_CHECKING:
    from arena.play.lanes import Lanes


class Lane(Waiter):
    """It asks a service for nothing until its last reply is stored, so a kill loses only one."""

    is_lane = True

    def __init__(self, lanes: Lanes, number: int, shared: ComponentCache) -> None:
        super().__init__(shared.pulse, shared.waiter.outages)
        self._lanes, self._number, self._watch = lanes, number, shared.watch
        self._components, self._actors = shared.for_lane(self), dict(shared.watch.actors)
        self._seed, self._beat = -1, 0
        self._switch: Callable[[], object] = lambda: None
        self._stored: dict[int, Decision] = {}
        self._turn = Decision(number=-1, seat=0)  # as it was last reported
        self._budget, self._is_timed = Budget(), False
        self._awaited: asyncio.Task[Any] | None = None
        self._woken = 0.0, 0.0  # by the wall clock, and by that of its lanes
        self._parked_seconds = 0.0
        self.is_unsaved = self.is_asking = False
        self.deadline: float | None = None  # by the clock of its lanes

    def begin(self, task: Play) -> None:
        self._stored = {each.number: each for each in task.decisions}
        self._turn, self._is_timed = Decision(number=-1, seat=0), task.seated[0].limits.timed
        self._switch = OwnGenerators().around(greenlet(lambda: self._play(task)).switch)

    def carry_on(self) -> None:
        """Until it next has to wait."""
        self._enter()
        self._switch()
        self._seed, self._beat = self._pulse[SEED], self._pulse[BEAT]

    def decide(self, referee: Referee, player: Player, seat: int, observation: Any) -> Any:
        """A turn's action: the one that is stored, or else a new one, which is then reported."""
        who = seat if player is referee.players[seat] else -1 - seat
        turn, budget = Decision(number=self._turn.number + 1, seat=who), player.budget
        if (stored := self._stored.pop(turn.number, None)) is None or stored.seat != who:
            self._stored.clear()
            stored = turn
        self._turn, self._budget, budget.saver = stored, budget, self._save
        if stored.action is not None and player.repeats:
            referee.think(seat, observation)  # which leaves it in the state that it had
        budget.spent, budget.notes = stored.work, stored.notes
        budget.charges = stored.charges and dict(stored.charges)
        if stored.action is not None or stored.fault:
            referee.took = stored.seconds
            return _recalled(stored, player, observation)
        try:
            action = referee.think(seat, observation)
        except BaseException as error:
            is_answer = isinstance(error, RuleBroken) and error.kind in BAD_ANSWERS
            self._report(
                fault=(getattr(error, "kind", ""), scrubbed(str(error))) if is_answer else None
            )
            raise
        self._report(action=_packed(action), seconds=referee.took)
        self.is_unsaved |= player.waits
        return action

    def answer(self, act: Coroutine[Any, Any, Any], around: Around, allowed: float = 0.0) -> Any:
        if self.is_unsaved or self._lanes.is_held:
            self._until(self._lanes.turn_of(self))
        self.is_asking = True
        try:
            return super().answer(act, lambda step: self._entering(around(step)), allowed)
        finally:
            self.is_asking = False

    def sleep(self, seconds: float) -> None:
        if self._budget.charges != self._turn.charges:
            self._report()
            self.is_unsaved = True
        self._until(asyncio.sleep(seconds))

    def wake(self, done: asyncio.Task[Any] | None = None) -> None:
        """For a task that is done, or else for its deadline."""
        if self._awaited is not None and done in (None, self._awaited):
            self._awaited = self.deadline = None
            self._woken = time.perf_counter(), self._lanes.clock()
            self._lanes.make_ready(self)

    def _wait(self, task: Any, most: float) -> float:
        """Under a time budget, it is not charged for time in which no reply could be read."""
        started, self._parked_seconds = (time.perf_counter(), self._lanes.clock()), 0.0
        self.deadline = started[1] + most
        self._give_way(task)
        return self._woken[self._is_timed] - started[self._is_timed] - self._parked_seconds

    def _until(self, awaited: Coroutine[Any, Any, Any]) -> None:
        self._give_way(event_loop().create_task(awaited))

    def _give_way(self, task: asyncio.Task[Any]) -> None:
        self._awaited = task
        task.add_done_callback(self.wake)
        self._lanes.main.switch()

    async def _save(self, budget: Budget) -> None:
        self._report()
        deadline, started = self.deadline, (time.perf_counter(), self._lanes.clock())
        self.is_unsaved, self.is_asking, self.deadline = True, False, None
        await self._lanes.turn_of(self)
        parked = time.perf_counter() - started[0], self._lanes.clock() - started[1]
        self._parked_seconds += parked[self._is_timed]
        self.is_asking, self.deadline = True, deadline and deadline + parked[1]

    def _report(self, **outcome: Any) -> None:
        budget, before, taker = self._budget, self._turn.charges or {}, NoteTaker()
        taker.room = NOTE_BYTES_A_WAITING_MOVE
        self._turn = replace(
            self._turn,
            work=budget.spent,
            notes=None if budget.notes is None else taker.take(budget.notes),
            charges=budget.charges and dict(budget.charges),
            **outcome,
        )
        paid = {name: it - before.get(name, 0.0) for name, it in (budget.charges or {}).items()}
        self._lanes.report(self._number, self._turn, paid)

    def _play(self, task: Play) -> None:
        result: Played | Fault
        try:
            result = task.run(self._components)
        except (Exception, SystemExit) as error:
            result = fault_of(self._pulse, error)
        if task.lineup is not None and isinstance(result, Played):
            result.paid = {}  # It has been reported move by move.
        if isinstance(result, Fault) or result.spoils_worker:  # The other games must go on.
            with contextlib.suppress(Exception):
                self._components.close()
        self._lanes.finish(self._number, result)

    def _enter(self) -> None:
        self._pulse[LANE], self._pulse[SEED] = self._number, self._seed
        self._pulse[BEAT], self._watch.actors = self._beat, self._actors

    def _entering(self, step: Callable[..., Any]) -> Callable[..., Any]:
        def entered(*arguments: Any) -> Any:
            self._enter()
            return step(*arguments)

        return entered


def _packed(action: Any) -> bytes | None:
    """None for one that is no plain data, which then has to be asked for again."""
    with contextlib.suppress(TypeError, OverflowError, ValueError):
        return msgpack.encode(scrubbed(action) if type(action) is str else action, enc_hook=plain)
    return None


def _recalled(stored: Decision, player: Player, observation: Any) -> Any:
    if stored.fault:
        raise RuleBroken("budget" if stored.fault[0] == "budget" else "illegal", stored.fault[1])
    action = as_offered(msgpack.decode(stored.action or b""), observation)
    if player.move_recalled and not player.repeats:
        player.move_recalled(observation, action, stored.notes)
    return action
