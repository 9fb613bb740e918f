"""The schedule, on an executor that answers at once."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from arena.coordinator.schedule import Backlog, Schedule
from arena.coordinator.shares import Share
from arena.hosts.faults import Fault
from arena.play.playing import Play, Played
from arena.workers.dispatch import Dispatcher


class Immediate:
    """Plays at most `most` seeds of a task, and fails on `faulty`. A record is its seed."""

    slots, tasks_a_slot, batch_seconds = 2, 2, 0.1

    def __init__(self, most=10**9, faulty=None):
        self.most, self.faulty, self.waiting, self.sent = most, faulty, [], []

    def submit(self, task, watchdog):
        self.waiting.append(task)
        self.sent.append((int(task.key), task.seeds))

    def collect(self):
        task = self.waiting.pop(0)
        if self.faulty in task.seeds:  # as when a worker dies, and its whole batch is lost
            return [(task, Fault(kind="killed", message="", seed=self.faulty))]
        return [(task, Played([SimpleNamespace(seed=it) for it in task.seeds[: self.most]], 1e-6))]


def schedule_of(executor, groups, seeds, backlog=Backlog):
    backlogs = [
        backlog(
            lineup=lineup,
            group=group,
            task=lambda seeds, key=str(lineup): Play(game=None, seated=(), seeds=seeds, key=key),
            ahead=np.arange(seeds),
        )
        for lineup, group in enumerate(groups)
    ]
    return Schedule(Dispatcher(executor), None, 100 + np.arange(seeds), backlogs)


def finished(schedule):
    dispatcher = schedule._dispatcher
    while not schedule.is_done:
        while dispatcher.has_room and schedule.has_more:
            schedule.submit(Share())
        dispatcher.wait()
        yield from schedule.take_finished()


@given(st.lists(st.integers(0, 2), min_size=1, max_size=5), st.integers(1, 80), st.integers(1, 9))
def test_every_game_is_played_once_however_batches_are_cut_short(groups, seeds, most):
    played = Counter(
        (batch.lineup, position, seed)
        for batch in finished(schedule_of(Immediate(most), groups, seeds))
        for position, seed in zip(batch.positions, (it.seed for it in batch.records), strict=True)
    )
    assert played == Counter((it, at, 100 + at) for it in range(len(groups)) for at in range(seeds))


def test_groups_go_in_turn_and_their_lineups_in_step():
    executor = Immediate()
    list(finished(schedule_of(executor, [0, 0, 0, 1], 200)))
    order = [(lineup == 3, seeds[0]) for lineup, seeds in executor.sent]
    assert order == sorted(order)
    assert max(len(seeds) for _, seeds in executor.sent) > 10


def test_a_faulty_game_is_played_again_only_if_asked_and_its_batch_is_not_lost():
    for again in (False, True):
        executor = Immediate(faulty=130)
        schedule, played = schedule_of(executor, [0], 60), []
        for batch in finished(schedule):
            played += [each.seed for each in batch.records]
            if batch.fault and again:
                executor.faulty = None
                schedule.again(batch.lineup, batch.fault_position)
        assert sorted(played) == [seed for seed in range(100, 160) if again or seed != 130]


def test_a_dropped_lineup_gets_no_more_batches():
    schedule = schedule_of(Immediate(), [0, 1], 50)
    schedule.drop(1)
    assert {batch.lineup for batch in finished(schedule)} == {0}


def test_the_work_for_a_lineup_does_not_grow_with_their_number():
    looks = Counter()

    class Watched(Backlog):
        def first(self):
            looks[self.lineup] += 1
            return super().first()

    def most_looks(lineups):
        looks.clear()
        list(finished(schedule_of(Immediate(), range(lineups), 3, Watched)))
        return max(looks.values())

    assert most_looks(2_000) == most_looks(20)
