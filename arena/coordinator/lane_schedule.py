"""The schedule of a run whose policies wait: many games are in flight, in a worker of its own."""

from __future__ import annotations

from collections.abc import Sequence

from arena.coordinator.schedule import Backlog, Batch, Positions, Schedule
from arena.coordinator.shares import Share
from arena.workers.dispatch import Dispatcher
from arena.workers.lane_pool import LanePool, Unsaved
from arena.workers.pool import POLL_SECONDS, Watchdog


class LaneSchedule(Schedule):
    has_own_worker = True

    def __init__(
        self, pool: LanePool, watchdog: Watchdog, seeds: Positions, backlogs: Sequence[Backlog]
    ) -> None:
        super().__init__(Dispatcher(pool), watchdog, seeds, backlogs)
        self._pool = pool

    @property
    def is_quiet(self) -> bool:
        return self._pool.is_quiet

    def tend(self) -> None:
        while not self.is_held and self._dispatcher.has_room and self._has_batch():
            self.submit(Share())
        self._pool.advance(self.is_held)

    def wait(self) -> None:
        self._pool.listen(POLL_SECONDS)

    def take_finished(self) -> list[Batch]:
        self._dispatcher.wait()
        return super().take_finished()

    def take_unsaved(self) -> Unsaved:
        return self._pool.take_unsaved()
