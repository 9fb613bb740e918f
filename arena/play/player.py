"""A policy in its seat: its limits, its clock and its totals. Compiled."""

from __future__ import annotations

import math
from typing import Any, Final

from arena.hosts.faults import RuleBroken
from arena.play.episode import LiveEpisode
from arena.play.records import Limits
from arena.plugin.budget import Budget, Seat, add_charges, stream_of
from arena.plugin.members import PolicyMembers
from arena.plugin.notes import (
    NOTE_BYTES_A_GAME,
    NOTE_BYTES_A_MOVE,
    NOTE_BYTES_A_WAITING_MOVE,
    NoteTaker,
)

# A search tests its limit only now and then. One that always finishes some minimum, as Stockfish
# does its first ply, may declare more slack, up to the most.
WORK_SLACK: Final = 64
MOST_WORK_SLACK: Final = 512
WORK_SLACK_PERCENT: Final = 2.0
# Time is wall time, so it must bear with the scheduler.
TIME_GRACE: Final = 0.25
TIME_SLACK: Final = 0.005


class Player:
    def __init__(
        self, act: Any, members: PolicyMembers, limits: Limits, reads_hidden: bool = False
    ) -> None:
        self.act = act
        self._members = members
        self.reset: Any = members.reset
        self.game_ended: Any = members.game_ended if callable(members.game_ended) else None
        self.reads_hidden = reads_hidden
        self.batcher: Any = None  # if it chooses in batches
        self.tenant: Any = None  # if it has processes or files of its own
        self.waiter: Any = None
        self.is_entry = False  # of a contest, which cannot put off its move
        self.fingerprint = ""
        self.waits = False  # if so, its waiter times its moves, and cuts them off after `allowed`
        self.allowed = 0.0
        self.repeats = False  # whether it would choose the same actions again
        self.move_recalled: Any = members.move_recalled
        self.note_taker = NoteTaker()
        self.notes_taken: Any = None  # of its present move
        self.charges: Any = None  # in this game, if any
        self.paid: dict[str, float] = {}  # in all its games
        self.rows = 1
        self.row = 0
        self.work_asked = limits.work
        self.time_asked = limits.time_ms
        exempt = members.metered is False
        self.work_limit: int = -1 if limits.work is None or exempt else limits.work
        self.time_limit: float = -1.0 if limits.time_ms is None or exempt else limits.time_ms / 1000
        slack = (
            WORK_SLACK if members.work_slack is None else min(members.work_slack, MOST_WORK_SLACK)
        )
        percent = WORK_SLACK_PERCENT if limits.work_slack is None else limits.work_slack
        self.allowed_work = self.work_limit + slack + int(self.work_limit * percent / 100)
        self.full_clock: float = limits.clock[0] if limits.clock else 0.0
        self.increment: float = limits.clock[1] if limits.clock else 0.0
        self.period: int = limits.clock_moves or 0
        self.margin: float = (limits.clock_margin_ms or 0.0) / 1000
        self.patience = 0.0  # the seconds after which a move is interrupted; or 0 for never
        self.budget = Budget(work=limits.work, time_ms=limits.time_ms)
        self.turns = 0
        self.work = -1  # until it reports some
        self.seconds = 0.0
        self.clock = 0.0

    def for_another_row(self, limits: Limits) -> Player:
        """The same policy and budget, with totals of its own."""
        other = Player(self.act, self._members, limits, self.reads_hidden)
        other.batcher, other.rows, other.budget = self.batcher, self.rows, self.budget
        other.tenant, other.paid = self.tenant, self.paid
        return other

    def interrupt_after(self, timeout: float) -> None:
        """Or sooner, once its time budget is broken beyond doubt."""
        longest = 2 * self.time_limit + TIME_GRACE
        if self.time_limit >= 0.0:
            self.patience = min(timeout, longest)
        elif not self.waits:
            self.patience = timeout

    def sit(self, episode: LiveEpisode, seed: int, seat: int) -> None:
        self.turns, self.work, self.seconds, self.clock = 0, -1, 0.0, self.full_clock
        self.row, self.note_taker.room = seed % self.rows, NOTE_BYTES_A_GAME
        if self.tenant is not None:
            self.tenant.begin_game()
        if self.reset is not None:
            self.reset(
                Seat(
                    index=seat,
                    stream=stream_of(seed, seat),
                    rules=episode.rules(),
                    hidden=episode.hidden() if self.reads_hidden else None,
                    scoring="outcome" if episode.game.by_outcome else "points",
                    seats=episode.game.seats,
                    row=self.row,
                )
            )

    def next_budget(self, following: Player) -> Budget:
        budget = self.budget
        budget.work, budget.time_ms = self.work_asked, self.time_asked
        budget.spent, budget.notes, budget.charges, self.notes_taken = None, None, None, None
        if self.full_clock > 0.0:
            budget.clock_ms = self.clock * 1000
            budget.opponent_clock_ms = None if following is self else following.clock * 1000
            budget.increment_ms = self.increment * 1000
            budget.moves_to_go = self.period - self.turns % self.period if self.period else None
        return budget

    def collect_charges(self) -> None:
        """A batch's are shared among its games, each of which collects them."""
        budget = self.budget
        if budget.charges is not None:
            share = 1.0 / len(budget.active_rows) if self.batcher is not None else 1.0
            self.charges = self.charges or {}
            add_charges(self.charges, budget.charges, share)
            add_charges(self.paid, budget.charges, share)
            if len(budget.active_rows) < 2:
                budget.charges = None

    def count_turn(self, seconds: float) -> None:
        """Add a turn to the totals, and hold it to the budget."""
        self.turns += 1
        self.seconds += seconds
        self.note_taker.room += NOTE_BYTES_A_WAITING_MOVE if self.waits else NOTE_BYTES_A_MOVE
        self.collect_charges()
        spent = self.budget.spent
        if spent is not None:
            self.work = max(self.work, 0) + spent
            if self.work_limit >= 0 and spent > self.allowed_work:
                raise RuleBroken("budget", self._overrun(spent))
        if self.time_limit >= 0.0:
            asked = f"when asked for {self.time_limit * 1000:g} ms a move"
            if seconds > 2 * self.time_limit + TIME_GRACE:
                raise RuleBroken("budget", f"took {seconds * 1000:,.0f} ms {asked}")
            if self.seconds > self.turns * (1.25 * self.time_limit + TIME_SLACK) + TIME_GRACE:
                average = self.seconds / self.turns * 1000
                raise RuleBroken("budget", f"averaged {average:,.1f} ms {asked}")

    def run_clock(self, seconds: float) -> bool:
        """Whether it still has time."""
        if seconds > self.clock + self.margin:
            self.turns -= 1  # Its move is never played.
            return False
        self.clock = max(self.clock - seconds, 0.0) + self.increment
        if self.period and self.turns % self.period == 0:
            self.clock += self.full_clock
        return True

    def reported_work(self) -> int | None:
        return self.work if self.work >= 0 else None

    def recorded_seconds(self) -> float:
        """To a tenth of a microsecond, since more digits would only swell the store."""
        return int(self.seconds * 1e7 + 0.5) / 1e7

    def _overrun(self, spent: int) -> str:
        asked = f"{self.work_limit:,} (at most {self.allowed_work:,} allowed)"
        percent = 10 * math.ceil(20 * (spent - self.work_limit) / max(self.work_limit, 1))
        advice = f". --work-slack {percent} allows that, and goes on record" * (percent <= 100)
        return f"used {spent:,} work when asked for {asked}{advice}"
