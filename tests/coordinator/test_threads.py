"""Workers for policies that use several threads."""

import os

import pytest

import arena
from arena.workers.process import usable_cores

pytestmark = pytest.mark.usefixtures("toys")


THREADED = """
import os
class Bot:
    def __init__(self, threads):
        self.threads = threads
    def act(self, seen, budget):
        budget.notes = {"cores": sorted(os.sched_getaffinity(0)), "worker": os.getpgrp()}
        return 1
"""


def test_workers_fit_the_threads_and_can_be_pinned(bot, capfd):
    def notes(threads, **options):
        spec = bot(THREADED, extra=f', args={{"threads": {threads}}}')
        arena.tournament(spec, game="dice", seeds=range(200), time=900, fresh=True, **options)
        return {(it["worker"], *it["cores"]) for row in arena.export() for it in row["notes"]}

    assert len(notes(usable_cores())) == 1 and "clock is unfair" not in capfd.readouterr().err
    notes(usable_cores(), workers=2)
    assert "clock is unfair. Give --workers 1" in capfd.readouterr().err
    pinned = [cores for _, *cores in notes(1, affinity=True)]
    assert all(len(each) == 1 for each in pinned) and len(pinned) == len({*map(tuple, pinned)})
    assert len(os.sched_getaffinity(0)) == usable_cores()
