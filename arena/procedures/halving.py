"""Selection by successive halving. Each round is a tournament on more of the same seeds."""

from __future__ import annotations

import math
from collections.abc import Generator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.coordinator.proposal import Plan, Proposal, Steps
from arena.design.model import Design, Dropped, Part, Round
from arena.design.runs import Run
from arena.design.samples import with_meetings
from arena.gates.expressions import Measure, finite
from arena.gates.syntax import parse_objective
from arena.judging.estimators import merits
from arena.judging.judge import verdict_row
from arena.judging.leaderboard import can_be_rated
from arena.judging.outcomes import Outcomes
from arena.judging.summary import identities_of, summary_of
from arena.procedures.procedure import Stepwise, method_of
from arena.specs.resolve import Resolver
from arena.stats.halving import halving_rounds

HALVING = "halving"


class _Terms(Struct, frozen=True):
    rounds: list[tuple[int, int]]  # the candidates in each, and their seeds


def halving_plan(design: Design, resolver: Resolver) -> Plan:
    terms = _Terms(halving_rounds(len(_candidates(design)), design.first.seeds.count))
    return Plan(HALVING, terms, lambda run: Halving(run, resolver).steps(design))


class Halving(Stepwise):
    def steps(self, design: Design) -> Steps:
        """Its verdict is the last round's summary, with the games and failures of every round."""
        # In a sample each side has other opponents, which only a rating allows for.
        is_rated = design.games_each and can_be_rated(design) and not design.first.gauntlet
        by = None if is_rated else parse_objective("mean", self.resolver, design.metrics)
        rounds = yield from rounds_of(design, HALVING, by)
        summaries, row = list(map(summary_of, rounds)), self.run.row
        played = sum(it.count_games() - it.count_games(reused=True) for it in rounds)
        games = sum(each.count_games(new=True) for each in rounds)
        if method_of(rounds[-1]) < 3:  # which counted only the first round's reused games
            games = played + (summaries[0].reused_games or 0)
        summary = replace(
            summaries[-1],
            run=row.name,
            verdict="invalid" if any(it.verdict == "invalid" for it in summaries) else "complete",
            games=games,
            reused_games=games - played,
            practice_games=self.run.practice_games(),
            spent=self.run.spent(),
            failures=[failure for each in summaries for failure in each.failures],
            registration=row.hash,
            registered=row.created,
        )
        return verdict_row(summary.verdict, summary)


def rounds_of(whole: Design, name: str, by: Measure | None) -> Generator[Proposal, Run, list[Run]]:
    """The last round has the name `name`. A side that fails is dropped, and the others go on."""
    schedule = halving_rounds(len(_candidates(whole)), whole.first.seeds.count)
    identities, kept = identities_of(whole), list(range(len(whole.first.members)))
    rounds, dropped = list[Run](), list[Dropped]()
    for number in range(1, len(schedule) + 1):
        design = _round(
            whole.with_only(kept), Round(number, len(schedule)), len(_candidates(whole))
        )
        step = name if number == len(schedule) else f"{name}, round {number}"
        rounds.append(run := (yield Proposal(replace(design, dropped=dropped), step=step)))
        if number == len(schedule) or (method_of(run) < 3 and summary_of(run).verdict == "invalid"):
            break
        values = {kept[place]: value for place, value in merits_of(run, by).items()}
        ranked = best_first(whole, [it for it in _candidates(whole) if it in kept], values, run)
        staying = [each for each in ranked[: schedule[number][0]] if each in values]
        out = [each for each in ranked if each not in staying]
        kept = [each for each in kept if each not in out]
        if not staying or (design.first.sides_meet and len(kept) < 2):
            break
        dropped = [
            Dropped(
                identities[side].label,
                identities[side].fingerprint,
                number,
                len(run.parts[0].seeds),
                finite(values.get(side, math.nan) * (by.sign if by else 1)),
            )
            for side in out
        ] + dropped
    return rounds


def merits_of(run: Run, by: Measure | None) -> dict[int, float]:
    """By the places of its sides. One that failed has none."""
    outcomes = Outcomes.of_run(run, [by.metric] if by else [])
    values = merits(outcomes, by, method_of(run))
    return {place: values[id] for place, id in enumerate(outcomes.sides) if id in values}


def best_first(
    design: Design, sides: Sequence[int], values: Mapping[int, float], run: Run
) -> list[int]:
    """Ties go by fingerprint, so that the order of the sides does not matter."""
    if method_of(run) > 2:
        sides = sorted(sides, key=design.fingerprint_of)
    return sorted(sides, key=lambda side: (side not in values, -values.get(side, 0.0)))


def _candidates(design: Design) -> list[int]:
    """A baseline, or the side that a gauntlet's others meet, stays to the end."""
    part = design.first
    roles = enumerate(part.sides[places[0]].role for places in part.members)
    return [
        side for side, role in roles if role != "baseline" and not (part.gauntlet and side == 0)
    ]


def _round(design: Design, round: Round, candidates: int) -> Design:
    """Each round has twice the seeds of the one before, and in a sample twice the games."""
    games = design.games_each and math.ceil(design.games_each / 2 ** (round.of - round.number))

    def shortened(part: Part) -> Part:
        seeds = halving_rounds(candidates, part.seeds.count)[round.number - 1][1]
        return replace(part, seeds=part.seeds.first(seeds))

    return with_meetings(replace(design.with_parts(shortened), round=round, games_each=games))
