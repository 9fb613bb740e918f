"""Takes a run's blocks in cohort order: drops repeats, and feeds a sequential test."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from arena.play.records import Record
from arena.running.formats import Meeting
from arena.running.runs import Run
from arena.stats.luck_fit import LuckFit
from arena.stats.sequential import SequentialTest, Sprt
from arena.store.runs import Lineup
from arena.store.store import Store

# The version of the method that turns stored games into a verdict. Raise it with any change that
# could give another verdict, and keep the old behaviour for `verify`.
#   1: Student's bounds and the normal sequential test, whatever the sample.
#   2: bounds and tests that rest on a range where most blocks tie.
METHOD = 2

_REPEATS_IN_A_ROW = 200  # after so many, a sequential test has run out of distinct games


@dataclass(frozen=True)
class Trace:
    """As much of a game as a tally needs."""

    scores: tuple[float, ...]  # by seat
    identity: int
    has_opening: bool
    short_form: bool
    luck: float  # 0 in a run that adjusts no scores

    @classmethod
    def of(cls, record: Record, seats: int) -> Trace:
        scores = record.scores(seats)
        identity = hash((record.opening, record.actions, scores))
        luck = record.adjustment.points if record.adjustment else 0.0
        return cls(scores, identity, record.opening is not None, record.seats is None, luck)


def traces_of(store: Store, run: Run, lineup: Lineup, used: int) -> Iterator[tuple[int, Trace]]:
    """Each stored game, with its position in the cohort."""
    for position, record in store.games.records(run.selection(lineup, used)):
        yield position, Trace.of(record, len(lineup.policies))


def adjusting(run: Run) -> Callable[[float, float], float]:
    """From the score and the luck of one lineup's games, in cohort order, to adjusted scores."""
    return LuckFit().adjusted if run.details.luck_fit else operator.sub


class Tally:
    """A block is the games of `meetings` on one seed. A test needs them to hold two sides."""

    def __init__(
        self, run: Run, meetings: Sequence[Meeting], sprt: Sprt | None = None, method: int = METHOD
    ) -> None:
        self.slots = [slot for meeting in meetings for slot in meeting.slots]
        known = None if run.details.adjuster else run.details.known_range
        self.test = SequentialTest(sprt, len(self.slots), known, bet=method > 1) if sprt else None
        self.counted: list[bool] = []
        self.path: list[tuple[float, float, float]] = []  # after each block: LLR and thresholds
        self._sides = [seats for meeting in meetings for seats in meeting.seats.values()]
        self._guesses, self._method = guesses_repeats(run), method
        self._seen: set[tuple[int, ...]] = set()
        self._doubtful: list[Mapping[int, Trace]] = []
        self._streak = 0
        self._adjusted = {slot: adjusting(run) for slot in self.slots}

    @property
    def stopped(self) -> bool:
        return self.test is not None and (
            self.test.decision is not None or self._streak >= _REPEATS_IN_A_ROW
        )

    def add(self, block: Mapping[int, Trace]) -> None:
        """`block` has a game for each of `slots`."""
        identity, first = tuple(block[slot].identity for slot in self.slots), block[self.slots[0]]
        seen = identity in self._seen
        self._seen.add(identity)
        # Equal moves may hide different deals, unless the game says that the openings were equal.
        guessed = self._guesses and first.short_form and len(self._seen) == 1
        repeat = seen and (first.has_opening or guessed)
        self._streak = self._streak + 1 if repeat else 0
        if repeat and not first.has_opening and self._method > 1:
            self._doubtful.append(block)
        elif not repeat:
            # A block that differs shows that the seed matters, so the earlier ones count too.
            self.counted[1 : 1 + len(self._doubtful)] = [True] * len(self._doubtful)
            for each in (*self._doubtful, block):
                self._feed(each)
            self._doubtful.clear()
        self.counted.append(not repeat)

    def _feed(self, block: Mapping[int, Trace]) -> None:
        if self.test:
            candidate, baseline = (
                sum(
                    self._adjusted[slot](block[slot].scores[seat], block[slot].luck)
                    for slot, seat in seats
                )
                / len(seats)
                for seats in self._sides
            )
            self.test.add(candidate, baseline)
            self.path.append((self.test.llr, *self.test.thresholds))


def guesses_repeats(run: Run) -> bool:
    """Whether to assume, while every block so far is identical, that the game has one opening.

    That is the usual mistake in a contest that is won or lost: deterministic engines, and no book.
    The guess is made only of episodes of the short form.
    """
    return run.format.sides_meet and run.details.game.scoring == "outcome"


def may_repeat(store: Store, run: Run, meeting: Meeting) -> bool:
    first = store.games.some(run.lineups[meeting.slots[0]].id, 1)
    if guesses_repeats(run) and all(record.seats is None for record in first):
        return True
    return any(record.opening is not None for record in first)


def tally_of(
    store: Store,
    run: Run,
    meetings: Sequence[Meeting],
    used: int,
    sprt: Sprt | None = None,
    method: int = METHOD,
) -> Tally:
    """Over the stored blocks, up to the first that lacks a game or that stops the test."""
    tally = Tally(run, meetings, sprt, method)
    streams = [traces_of(store, run, run.lineups[slot], used) for slot in tally.slots]
    for expected, games in enumerate(zip(*streams, strict=False)):
        if tally.stopped or any(position != expected for position, _ in games):
            break
        tally.add({slot: trace for slot, (_, trace) in zip(tally.slots, games, strict=True)})
    return tally


def sprt_path(store: Store, run: Run) -> list[tuple[float, float, float]]:
    """That of a finished match, by the method that judged it."""
    verdict = store.runs.verdict(run.row.id)
    sprt, method = run.registration.sprt, verdict.method if verdict else METHOD
    return tally_of(store, run, run.format.meetings, len(run.seeds), sprt, method).path
