"""Takes a run's blocks in cohort order: drops repeats, and feeds a sequential test."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.design.formats import Meeting
from arena.design.runs import Run
from arena.play.records import Record
from arena.stats.luck_fit import LuckFit
from arena.stats.sequential import SequentialTest, Sprt
from arena.store import older
from arena.store.runs import Lineup

# The version of the method that turns stored games into a verdict. Raise it with any change that
# could give another verdict, and keep the old behaviour for `verify`.
#   1: Student's bounds and the normal sequential test, whatever the sample.
#   2: bounds and tests that rest on a range where most blocks tie.
#   3: every bound and test rests on a range, at a level that allows for earlier looks. Repeats are
#      guessed in any format, ties for selection go by fingerprint, and a halving outlives a fault.
METHOD = 3

_REPEATS_IN_A_ROW = 200  # after so many, a sequential test has run out of distinct games


@dataclass(frozen=True)
class Trace:
    """As much of a game as a tally needs."""

    scores: list[float]  # this and `luck` are by seat
    luck: list[float]  # 0 in a run that measures none
    identity: int
    has_opening: bool

    @classmethod
    def of(cls, record: Record) -> Trace:
        scores = record.scores
        luck = record.luck.points if record.luck else [0.0] * len(scores)
        identity = hash((record.opening, record.actions, *scores))
        return cls(scores, luck, identity, record.opening is not None)


def traces_of(run: Run, lineup: Lineup, used: int) -> Iterator[tuple[int, Trace]]:
    """Each stored game, with its position in the cohort."""
    for position, record in run.store.games.records(run.selection(lineup, used)):
        yield position, Trace.of(record)


def less_luck(run: Run) -> Callable[[float, float], float]:
    """From the score and the luck of one seat's games, in cohort order, to adjusted scores."""
    return LuckFit().adjusted if run.part.fits_luck else operator.sub


class Tally:
    """A block is the games of `meetings` on one seed. A test needs them to hold two sides."""

    def __init__(
        self, run: Run, meetings: Sequence[Meeting], sprt: Sprt | None = None, method: int = METHOD
    ) -> None:
        self.slots = list(dict.fromkeys(slot for each in meetings for slot in each.slots))
        is_adjusted = run.part.luck_model is not None
        known = run.part.known_range
        if is_adjusted:
            known = run.part.adjusted_range if method > 2 else None
        self.test = (
            SequentialTest(sprt, len(self.slots), known, method, is_adjusted) if sprt else None
        )
        self.counted: list[bool] = []
        self.path: list[tuple[float, float, float]] = []  # after each block: LLR and thresholds
        self._sides = [seats for meeting in meetings for seats in meeting.seats.values()]
        self._guesses, self._method = _guesses_repeats(run, self.slots[0], method), method
        self._seen: set[tuple[int, ...]] = set()
        self._doubtful: list[Mapping[int, Trace]] = []
        self._streak, self._has_openings = 0, False
        self._adjusted = {seat: less_luck(run) for seats in self._sides for seat in seats}

    @property
    def stopped(self) -> bool:
        return self.test is not None and (
            self.test.decision is not None or self._streak >= _REPEATS_IN_A_ROW
        )

    @property
    def may_repeat(self) -> bool:
        """Whether a later block could still be left out."""
        return self._has_openings or not self._seen or (self._guesses and len(self._seen) == 1)

    def add(self, block: Mapping[int, Trace]) -> None:
        """`block` has a game for each of `slots`."""
        identity, first = tuple(block[slot].identity for slot in self.slots), block[self.slots[0]]
        seen = identity in self._seen
        self._seen.add(identity)
        self._has_openings |= first.has_opening
        # Equal moves may hide different deals, unless the game says that the openings were equal.
        guessed = self._guesses and len(self._seen) == 1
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
                    self._adjusted[slot, seat](block[slot].scores[seat], block[slot].luck[seat])
                    for slot, seat in seats
                )
                / len(seats)
                for seats in self._sides
            )
            self.test.add(candidate, baseline)
            self.path.append((self.test.llr, *self.test.thresholds))


def _guesses_repeats(run: Run, slot: int, method: int) -> bool:
    """Whether to assume, while every block so far is identical, that the game has one opening.

    That is a usual mistake: deterministic players, in a game whose seed changes nothing.
    """
    is_duel = run.part.sides_meet and run.part.game.scoring == "outcome"
    return method > 2 or (is_duel and older.is_short_form(run.store.db, run.lineups[slot].id))


def _blocks(run: Run, slots: list[int], used: int) -> Iterator[dict[int, Trace]]:
    """Those that are stored, up to the first that lacks a game."""
    streams = [traces_of(run, run.lineups[slot], used) for slot in slots]
    for expected, games in enumerate(zip(*streams, strict=False)):
        if any(position != expected for position, _ in games):
            return
        yield {slot: trace for slot, (_, trace) in zip(slots, games, strict=True)}


def sequential_tally(run: Run, method: int = METHOD) -> Tally:
    """Over the stored blocks, up to the one that stops the run's test."""
    tally = Tally(run, run.part.format.meetings, run.sprt, method)
    for block in _blocks(run, tally.slots, len(run.seeds)):
        if tally.stopped:
            break
        tally.add(block)
    return tally


def repeated_blocks(
    run: Run, meetings: Sequence[Meeting], used: int, method: int = METHOD
) -> NDArray[np.bool_]:
    """Which of the first `used` blocks repeat an earlier one."""
    tally, repeats = Tally(run, meetings, method=method), np.zeros(used, bool)
    for block in _blocks(run, tally.slots, used):
        tally.add(block)
        if not tally.may_repeat:
            break
    repeats[: len(tally.counted)] = np.logical_not(tally.counted)
    return repeats


def sprt_path(run: Run) -> list[tuple[float, float, float]]:
    """That of a finished match, by the method that judged it."""
    verdict = run.verdict()
    return sequential_tally(run, verdict.method if verdict else METHOD).path
