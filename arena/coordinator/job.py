"""One request on its way to a verdict: it is registered, locked, played and judged."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Generator
from typing import TypeVar

from msgspec.structs import replace

from arena.coordinator.playing import Playing
from arena.coordinator.progress import ProgressNotes
from arena.coordinator.proposal import Proposal, Steps
from arena.coordinator.registration import Registrar
from arena.coordinator.schedule import Schedule
from arena.coordinator.shares import Share
from arena.design.model import Part
from arena.design.runs import Run
from arena.design.terms import registered_gates
from arena.events import Caution, Event, Notice
from arena.judging.cautions import cautions_before_play, no_forfeit_score, too_few_runs
from arena.judging.judge import judge
from arena.judging.stopping import look_at, looks_of
from arena.judging.summary import failures_of
from arena.seeds.ranges import MAX_SEEDS
from arena.store.runs import VerdictRow

Result = TypeVar("Result")
Waiting = Generator[Schedule, None, Result]  # yields the schedule whose games it waits for


class Job:
    """`fit` is told of each part before its games are played."""

    def __init__(
        self, registrar: Registrar, proposal: Proposal, fit: Callable[[Part], None]
    ) -> None:
        self._registrar, self._fit, self._said = registrar, fit, set[str]()
        self.loader = dataclasses.replace(registrar.loader, emit=self._emit)
        self.request, self.notes, self.share = registrar.request, ProgressNotes(), Share()
        self.threads = 1  # that a game of the part in play keeps busy
        self.run: Run | None = None  # once it is registered
        self.in_play: Run | None = None  # that run, or the step of it that is being played
        self.schedule: Schedule | None = None
        self.error: Exception | None = None
        self.is_over = self._is_stepping = False
        self._progress = self._from_the_start(proposal)

    def step(self) -> None:
        """Carries on until it has to wait for games."""
        if self._is_stepping or self.is_over:  # It may be waiting for its practice games.
            return
        self._is_stepping, self.schedule = True, None
        try:
            self.schedule = next(self._progress, None)
            if self.run and self.schedule:
                self.notes.write(self.run)
        except Exception as error:
            self.error = error
            self.cancel()
        finally:
            self._is_stepping, self.is_over = False, self.schedule is None

    def cancel(self) -> None:
        """Its finished games are kept, so the same request resumes it."""
        self._progress.close()
        self.schedule, self.is_over = None, True

    def _emit(self, event: Event) -> None:
        self.notes(event)
        self._registrar.loader.emit(event)

    def _from_the_start(self, proposal: Proposal) -> Waiting[None]:
        self.run = run = self._registrar.run_for(proposal)
        if run.verdict() and not self.request.retry:
            text = (
                "is finished, so all its games are reused and none is played. --fresh plays anew."
            )
            self.loader.emit(Notice(f"Run {run.row.name} {text}"))
        yield from self._carry_on(proposal, run)

    def _carry_on(self, proposal: Proposal, run: Run) -> Waiting[None]:
        store = run.store
        if run.verdict() and not (self.request.retry and _has_failed(run)):
            return
        store.flush()  # so that no copy of the store can lack the seeds that the run has taken
        with store.claim(run.row.name):
            self._reopen_if_failed(run)
            if run.verdict() is None:
                if proposal.plan:
                    verdict = yield from self._follow(proposal.plan.steps(run), run)
                else:
                    verdict = yield from self._play(proposal, run)
                with store.writing():
                    store.runs.add_verdict(run.row.id, verdict)

    def _reopen_if_failed(self, run: Run) -> None:
        if self.request.retry and _has_failed(run):
            with run.store.writing():
                run.store.runs.add_retry(run.row.id)

    def _follow(self, steps: Steps, parent: Run) -> Waiting[VerdictRow]:
        try:
            proposal = next(steps)
            while True:
                run = self._registrar.run_for(proposal, parent)
                yield from self._carry_on(proposal, run)
                proposal = steps.send(run)
        except StopIteration as end:
            verdict: VerdictRow = end.value
            return verdict

    def _play(self, proposal: Proposal, run: Run) -> Waiting[VerdictRow]:
        self.in_play, resolver = run, self.loader.resolver
        for text in too_few_runs(run.design):
            self.loader.emit(Caution(text))
        if proposal.store_games:
            proposal.store_games(run)
        else:
            yield from self._play_parts(proposal, run)
        return judge(run, registered_gates(run.design, resolver), resolver)

    def _play_parts(self, proposal: Proposal, run: Run) -> Waiting[None]:
        """The parts of a pooled design get their verdicts too, on the seeds up to its last look."""
        resolver, open_parts = self.loader.resolver, {}
        for part, holder in zip(proposal.design.parts, run.parts, strict=True):
            if holder is not run:
                self._reopen_if_failed(holder)
            if holder.verdict() is None:
                open_parts[holder] = part, self._playing(part, holder)
        is_sequential = run.design.pooled and run.design.sprt is not None
        for used in looks_of(run) if is_sequential else [MAX_SEEDS]:
            for part, playing in open_parts.values():
                if backlogs := playing.left(used):
                    self.threads = max(each.traits.threads for each in part.policies)
                    self._fit(part)
                    yield from playing.play(backlogs)
            if not is_sequential or _has_failed(run) or look_at(run, resolver, used):
                break
        for holder, (_, playing) in open_parts.items():
            if run.design.paired or run.row.parent is None:  # Other steps only choose.
                playing.check_last_games()
            if holder is not run:
                stop = min(used, len(holder.seeds)) if is_sequential else None
                verdict = judge(holder, [], resolver, used=stop)
                with run.store.writing():
                    run.store.runs.add_verdict(holder.row.id, verdict)

    def _playing(self, part: Part, run: Run) -> Playing:
        """`part` has the files where they now lie, and the run what practice found out."""
        cautions = (*cautions_before_play(part.policies), *no_forfeit_score(part))
        for text in (each for each in cautions if each not in self._said):
            self._said.add(text)
            self.loader.emit(Caution(text))
        pairs = zip(part.policies, run.part.policies, strict=True)
        policies = [replace(known, recipe=side.recipe) for side, known in pairs]
        game = replace(part.game, deterministic=run.part.game.deterministic)
        part, registrar = replace(part, policies=policies, game=game), self._registrar
        playing = Playing(
            self.loader, registrar.workers, registrar.libraries, self.request, run, part
        )
        playing.prepare()
        return playing


def _has_failed(run: Run) -> bool:
    verdict = run.verdict()
    return any(it.stands for it in failures_of(run)) or bool(
        verdict and verdict.verdict == "invalid"
    )
