"""Advances any number of runs on one set of workers. A command is a coordinator with one run."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable

from arena.coordinator.job import Job
from arena.coordinator.proposal import Proposal
from arena.coordinator.registration import Registrar
from arena.design.loader import Loader
from arena.design.model import Part
from arena.design.request import Request
from arena.design.runs import Run
from arena.errors import Interrupted
from arena.events import Caution, Interim, StillPlaying, Stopped
from arena.judging.interim import interim_of
from arena.specs.unlisted import Libraries
from arena.workers.dispatch import Dispatcher, Workers
from arena.workers.pool import LocalPool
from arena.workers.process import usable_cores

_TICK_SECONDS = 0.25


class Coordinator:
    """If it `may_resize` its pool, it starts as many workers as a run's threads leave cores for."""

    def __init__(self, dispatcher: Dispatcher, may_resize: bool = False) -> None:
        self._dispatcher, self._may_resize = dispatcher, may_resize
        self._jobs: list[Job] = []
        self._libraries, self._passed = Libraries(), set[object]()
        dispatcher.meanwhile = self._step

    def registrar(self, loader: Loader, request: Request) -> Registrar:
        workers = Workers(self._dispatcher, request.timeout, request.memory)
        return Registrar(
            loader=loader,
            workers=workers,
            request=request,
            libraries=self._libraries,
            passed=self._passed,
        )

    def start(self, loader: Loader, request: Request, proposal: Proposal) -> Job:
        job = Job(
            self.registrar(loader, request), proposal, functools.partial(self._fit, loader, request)
        )
        self._jobs.append(job)
        return job

    def advance(self) -> None:
        """Takes every run a little further, and waits a moment for games."""
        self._step()
        if any(job.schedule and job.schedule.flying for job in self._jobs):
            self._dispatcher.wait()
            self._fill()  # before the games are stored, so that no worker waits on the disk

    def finish(self, job: Job, now_and_then: Callable[[Run], None] = lambda run: None) -> Run:
        """Advances until this job is over. `now_and_then` gets the run in play, and may raise."""
        loader, due = job.loader, 0.0
        try:
            while not job.is_over:
                self.advance()
                if job.schedule and job.in_play and time.monotonic() >= due:
                    loader.emit(StillPlaying(functools.partial(_figures, loader, job.in_play)))
                    now_and_then(job.in_play)
                    due = time.monotonic() + _TICK_SECONDS
        except KeyboardInterrupt:
            job.cancel()
            if job.in_play:
                loader.emit(Stopped(functools.partial(_figures, loader, job.in_play)))
            raise (Interrupted if job.run else KeyboardInterrupt) from None
        finally:
            job.cancel()
        if job.error:
            raise job.error
        assert job.run
        return job.run

    def _step(self) -> None:
        for job in self._jobs[:]:
            job.step()
        self._jobs = [job for job in self._jobs if not job.is_over]
        self._fill()

    def _fill(self) -> None:
        """Each free place goes to the run with the fewest batches under way, and then in turn."""
        while self._dispatcher.has_room:
            ready = {
                job: job.schedule for job in self._jobs if job.schedule and job.schedule.has_more
            }
            if not ready:
                return
            job = min(ready, key=lambda each: len(ready[each].flying))
            ready[job].submit()
            self._jobs = [*(each for each in self._jobs if each is not job), job]

    def _fit(self, loader: Loader, request: Request, part: Part) -> None:
        pool, cores, timed = self._dispatcher.executor, usable_cores(), part.limits.timed
        threads = max(each.traits.threads for each in part.policies)
        if timed and not pool.uniform:
            text = (
                "the cluster's machines differ, so equal time is not equal effort. Prefer --work."
            )
            loader.emit(Caution(text))
        if not isinstance(pool, LocalPool):
            return
        if self._may_resize:
            pool.slots = max(1, cores // threads)
        if timed and pool.slots * threads > cores:
            games = f"{pool.slots} games at a time{f', of {threads} threads each,' * (threads > 1)}"
            advice = (
                f"Give --workers {cores // threads}" if cores >= threads else "Use fewer threads"
            )
            loader.emit(
                Caution(
                    f"{games} share {cores} cores, so the clock is unfair. {advice}, or --work."
                )
            )
        if request.affinity:
            pool.pin(threads)


def _figures(loader: Loader, run: Run) -> Interim | None:
    return interim_of(run, loader.resolver)
