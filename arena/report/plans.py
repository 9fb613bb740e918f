"""The reports of `arena plan` and `arena sprt`."""

from __future__ import annotations

from collections.abc import Iterator

from arena.judging.group_planner import GroupSizing
from arena.judging.planner import Sizing
from arena.judging.summary import block_noun
from arena.report.charges import charges_text
from arena.report.document import Block, Facts, Grid, Line, number
from arena.report.match import elo_facts
from arena.report.results import Printable
from arena.stats.elo import Elo


class PlanResult(Sizing, Printable, frozen=True):
    def _blocks(self) -> Iterator[Block]:
        noun = block_noun(self.block_games)
        source = f"from run {self.pilot}" if self.pilot else "as given"
        facts = [
            (
                "Spread",
                f"{number(self.spread)} for the paired difference in {self.metric}, {source}",
            )
        ]
        if self.pairs:
            facts.append(
                (
                    "Needed",
                    (
                        f"{self.pairs:,} {noun}s ({self.games:,} games), to see"
                        f" {number(self.effect)} {self.unit} with power {self.power:.0%}"
                    ),
                )
            )
        if self.charges:
            facts.append(("Cost", f"about {charges_text(self.charges)}"))
        if self.seconds and self.thinking_seconds:
            facts.append(
                (
                    "Time",
                    (
                        f"about {_duration(self.seconds)} of thinking on {self.workers} workers"
                        f" ({_duration(self.thinking_seconds)} on one)"
                    ),
                )
            )
        seen = (
            f"{self.cohort_pairs:,} {noun}s can see {number(self.smallest_effect)} {self.unit} or"
            f" more with power {self.power:.0%}"
        )
        facts.append(("Cohort", seen + _stricter(self.error_rate)))
        if self.cohort_power is not None:
            facts.append(("", f"and see {number(self.effect)} with power {self.cohort_power:.0%}"))
        if self.cohort_charges:
            facts.append(("", f"for about {charges_text(self.cohort_charges)}"))
        yield Facts([*facts, *(("Warning", each) for each in self.warnings)])


class GroupPlan(GroupSizing, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterator[Block]:
        sizes = [
            (self.members, f"{self.seeds:,}", self.smallest_effect),
            (2 * self.members, f"{self.seeds:,}", self.with_twice_the_members),
            (self.members, f"{2 * self.seeds:,}", self.with_twice_the_seeds),
            (self.members, "endless", self.with_endless_seeds),
        ]
        rows = [
            [str(members), seeds, "nothing" if seen is None else number(seen)]
            for members, seeds, seen in sizes
            if members != 2 or self.members > 1
        ]
        test = f"the default gate{_stricter(self.error_rate)}, with power {self.power:.0%}"
        yield Line(f"From run {self.pilot}, for {test}:", "quiet")
        yield Grid(["members", "seeds", "can see"], rows, "rrr")
        more = "More training runs", "More episodes of these members"
        facts = [("Advice", f"{more[self.advice == 'seeds']} would help most.")]
        if self.effect:
            ways = {
                f"{self.members_needed or 0:,} members on these seeds": self.members_needed,
                f"these members on {self.seeds_needed or 0:,} seeds": self.seeds_needed,
            }
            needed = ", or ".join(way for way, works in ways.items() if works) or "more of both"
            facts.append(("Needed", f"To see {number(self.effect)}: {needed}."))
        if self.charges:
            size = f"these members on {self.seeds_needed or self.seeds:,} seeds"
            facts.append(("Cost", f"About {charges_text(self.charges)}, for {size}."))
        yield Facts(facts)


def _stricter(error_rate: float) -> str:
    return f" at an error rate of {100 * error_rate:.2g}%" * (error_rate < 0.05)


def _duration(seconds: float) -> str:
    size, unit = next(
        (
            each
            for each in ((86_400, "days"), (3_600, "hours"), (60, "minutes"))
            if seconds >= 2 * each[0]
        ),
        (1, "seconds"),
    )
    return f"{float(f'{seconds / size:.2g}'):,g} {unit}"


class SprtFigures(Elo, Printable, frozen=True, kw_only=True):
    llr: float
    model: str
    bounds: tuple[float, float]
    thresholds: tuple[float, float]
    accepted: str | None

    def _blocks(self) -> Iterator[Block]:
        (low, high), outcome = (
            self.thresholds,
            f"{self.accepted} accepted" if self.accepted else "play on",
        )
        test = f"{self.bounds[0]:g} against {self.bounds[1]:g} {self.model} Elo"
        yield Facts(
            [
                ("Test", test),
                ("LLR", f"{self.llr:+.2f} ({low:.2f}, {high:.2f}): {outcome}"),
                *elo_facts(self),
            ]
        )
