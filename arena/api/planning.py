"""Planning: how many games it takes to see an effect."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arena.api.opening import open_workspace
from arena.errors import InputError
from arena.experiments import planning
from arena.experiments.group_planning import GroupSizing, size_groups
from arena.report.document import Block, Facts, Grid, Line, number
from arena.report.results import Printable
from arena.results.history import played_runs
from arena.results.summary import block_noun
from arena.running.comparisons import COMPARISON, Comparison
from arena.running.execution import Execution
from arena.running.workspace import PathLike
from arena.workers.process import usable_cores


class PlanResult(planning.Sizing, Printable, frozen=True):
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
        facts.append(("Cohort", seen))
        if self.cohort_power is not None:
            facts.append(("", f"and see {number(self.effect)} with power {self.cohort_power:.0%}"))
        yield Facts([*facts, *(("Warning", each) for each in self.warnings)])


class GroupPlan(GroupSizing, Printable, frozen=True, kw_only=True):
    def _blocks(self) -> Iterator[Block]:
        sizes = [
            (self.members, f"{self.seeds:,}", self.smallest_effect),
            (2 * self.members, f"{self.seeds:,}", self.with_twice_the_members),
            (self.members, f"{2 * self.seeds:,}", self.with_twice_the_seeds),
            (self.members, "endless", self.with_endless_seeds),
        ]
        rows = [[str(members), seeds, number(seen)] for members, seeds, seen in sizes if seen]
        yield Line(f"From run {self.pilot}, for the mean, with power {self.power:.0%}:", "quiet")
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
        yield Facts(facts)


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


def plan(
    run: str | None = None,
    *,
    effect: float | str | None = None,
    spread: float | None = None,
    power: float = 0.8,
    pairs: int | None = None,
    workers: int | None = None,
    db: PathLike | None = None,
) -> Any:
    """The pairs needed to see `effect` with the default gate, and the least that `pairs` can see.

    The spread of the paired difference is `spread`, or that of a pilot match: by default the last.
    If the pilot is of groups or a suite, it says whether more members or more seeds would help.
    """
    workers = Execution(workers=workers).workers or usable_cores()
    if spread is not None and run is None:
        pilot = planning.Pilot(spread=spread)
    else:
        with open_workspace(db) as workspace:
            store = workspace.store
            rows = [store.runs.find(run)] if run else store.runs.all()
            pilots = [
                it for it in rows if it.kind in ("match", COMPARISON) and store.runs.verdict(it.id)
            ]
            if pilots and pilots[-1].kind == COMPARISON:
                if (spread, pairs) != (None, None):
                    raise InputError("--spread and --pairs are not for groups. Leave them out.")
                comparison = Comparison.load(store, pilots[-1])
                return GroupPlan._of(size_groups(workspace, comparison, effect=effect, power=power))
            runs = played_runs(store, rows)
            matches = [
                each
                for each in runs
                if each.row.kind == "match" and store.runs.verdict(each.row.id)
            ]
            if not matches:
                raise InputError(
                    "Planning needs a finished match as its pilot. Run `arena match`, or give"
                    " --spread."
                )
            pilot = planning.Pilot.of(store, matches[-1])
        pilot = pilot if spread is None else replace(pilot, spread=spread)
    return PlanResult._of(
        planning.size(pilot, effect=effect, power=power, pairs=pairs, workers=workers)
    )
