"""Advances any number of runs on one set of workers. A command is a coordinator with one run."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable

from arena.coordinator.job import Job
from arena.coordinator.proposal import Proposal
from arena.coordinator.registration import Registrar
from arena.coordinator.shares import Turns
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
_BATCHES_A_TURN = 3  # for each worker
_PAUSE_FOR_EACH_SECOND = 50  # so that estimates take 2% of a core at the most
_ESTIMATE_SECONDS = 1.0


class Coordinator:
    """If it `may_resize` its pool, it starts the workers that its runs' threads leave cores for."""

    def __init__(self, dispatcher: Dispatcher, may_resize: bool = False) -> None:
        self._dispatcher, self._may_resize = dispatcher, may_resize
        self._jobs: list[Job] = []
        self._turns, self._cores = Turns(), usable_cores()
        self._estimated: list[Job] = []  # the latest last
        self._estimate_at = time.monotonic() + _ESTIMATE_SECONDS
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

    def set_priority(self, job: Job, priority: int) -> None:
        self._turns.move(job.share, priority)

    @property
    def has_room(self) -> bool:
        """Whether a further run would find a worker that no other wants."""
        return self._dispatcher.has_room and not self._ready()

    def advance(self) -> None:
        """Takes every run a little further, and waits a moment for games."""
        self._step()
        self._estimate()
        if flying := [job.schedule for job in self._jobs if job.schedule and job.schedule.flying]:
            min(flying, key=lambda each: each.has_own_worker).wait()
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
            if job.run and job.in_play:
                job.notes.write(job.run, at_once=True)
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

    def _ready(self) -> list[Job]:
        return [job for job in self._jobs if job.schedule and job.schedule.has_more]

    def _fill(self) -> None:
        pool = self._dispatcher.executor
        while self._dispatcher.has_room and (ready := {job.share: job for job in self._ready()}):
            turn_seconds = _BATCHES_A_TURN * pool.batch_seconds * pool.slots
            job = ready[self._turns.next(list(ready), turn_seconds)]
            assert job.schedule
            self._resize(job.threads)
            job.schedule.submit(job.share)

    def _resize(self, threads: int) -> None:
        """For the most threads that any game under way may use."""
        if self._may_resize and isinstance(pool := self._dispatcher.executor, LocalPool):
            flying = (job.threads for job in self._jobs if job.schedule and job.schedule.flying)
            pool.slots = max(1, self._cores // max([threads, *flying]))

    def _estimate(self) -> None:
        """Of each run in turn, while there is a server to show it."""
        if (started := time.monotonic()) < self._estimate_at:
            return
        playing = [it for it in self._jobs if it.schedule and it.schedule.flying and it.in_play]
        self._estimated = [job for job in self._estimated if not job.is_over]
        order = [job for job in playing if job not in self._estimated]
        order += [job for job in self._estimated if job in playing]
        if order and (job := order[0]).in_play and job.loader.store.is_claimed():
            self._estimated = [*(each for each in self._estimated if each is not job), job]
            try:
                job.notes.estimate(_figures(job.loader, job.in_play))
            except Exception as error:
                job.error = error
                job.cancel()
        pause = _PAUSE_FOR_EACH_SECOND * (time.monotonic() - started)
        self._estimate_at = started + max(_ESTIMATE_SECONDS, pause)

    def _fit(self, loader: Loader, request: Request, part: Part) -> None:
        pool, cores, timed = self._dispatcher.executor, self._cores, part.limits.timed
        threads = max(each.traits.threads for each in part.policies)
        if timed and not part.limits.reference_speed and not pool.uniform:
            text = (
                "the cluster's machines differ, so equal time is not equal effort. Give --work, or"
                " --reference-speed."
            )
            loader.emit(Caution(text))
        if part.waits or not isinstance(pool, LocalPool):
            return
        self._resize(threads)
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
