"""How many games a question needs, from a pilot run or a given spread."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from arena.design.model import Part, lineup_key
from arena.design.runs import Run
from arena.errors import InputError
from arena.judging.blocks import Blocks, figures_of
from arena.judging.outcomes import Outcomes
from arena.judging.scoring import Points, Scoring, scoring_of
from arena.judging.seeds import BySeeds
from arena.judging.summary import block_noun
from arena.plugin.budget import add_charges
from arena.stats.bounds import Sample
from arena.stats.bounds import spread as spread_of
from arena.stats.level import share_of_attempt
from arena.stats.power import Differences
from arena.store.store import Store

_SMALL_EFFECT = 0.25  # in standard deviations: about the most that one change usually brings
_FEWEST_GAMES = 8


class Sizing(Struct, frozen=True):
    """Effects are in the game's points, or in logistic Elo. `pairs` count blocks of any size."""

    pilot: str | None
    metric: str
    unit: str
    spread: float
    power: float
    effect: float | None
    pairs: int | None  # needed to see `effect`
    games: int | None
    thinking_seconds: float | None  # as the pilot took them, by the wall clock
    seconds: float | None  # with `workers`
    workers: int
    cohort_pairs: int
    smallest_effect: float | None  # that `cohort_pairs` can see
    cohort_power: float | None  # to see `effect`
    warnings: list[str]
    block_games: int
    error_rate: float  # of the test that it plans for
    charges: dict[str, float]  # that `pairs` would cost, at the pilot's rate
    cohort_charges: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Pilot:
    spread: float
    scoring: Scoring = field(default_factory=Points)
    block_games: int = 2
    baseline_mean: float | None = None  # where an effect may be given as a share of it
    seconds_a_block: float | None = None
    pairs: int | None = None
    run: str | None = None
    metric: str = "score"
    width: float | None = None  # of the range of a score
    sample: Sample | None = None  # of differences, whose shape the plan keeps
    error_rate: float = 0.05
    charges: dict[str, float] = field(default_factory=dict)  # of a block

    @property
    def differences(self) -> Differences:
        width = self.width or self.scoring.width
        if self.sample is None or width is None:
            return Differences.normal(self.spread, width)
        return Differences.like(self.sample * self.spread / spread_of(self.sample), width)

    @classmethod
    def of(cls, outcomes: Outcomes, pair: Sequence[str], spread: float | None = None) -> Pilot:
        """For a match between these two sides, from their own games if they met."""
        run, part = outcomes.runs[0], outcomes.design.first
        between = outcomes.among(pair)
        samples = BySeeds(between if between.meetings else outcomes)
        one, other = (samples.sample(id, part.main_metric) for id in pair)
        has_spread = len(one) == len(other) and spread_of(one - other) > 0
        if not has_spread and spread is None:
            raise InputError(
                f"Run {run.row.name} shows no spread to plan from. Name another, or give --spread."
            )
        scoring, mean = part.game.scoring, float(samples.sample(pair[1], "score").mean())
        return cls(
            spread=spread_of(one - other) if spread is None else spread,
            scoring=scoring_of(scoring),
            block_games=part.block_games,
            baseline_mean=mean if scoring == "points" else None,
            seconds_a_block=part.block_games * _seconds_a_game(run, len(outcomes.seeds)),
            pairs=len(one),
            run=run.row.name,
            metric=part.main_metric,
            width=samples.limits("delta", part.main_metric)[1],
            sample=one - other if has_spread else None,
            error_rate=next_error_rate(run),
            charges=charges_a_block(outcomes, pair),
        )

    def amount(self, effect: float | str) -> float:
        """An effect as a number: `10%` is of the baseline's mean."""
        text = str(effect).strip()
        try:
            amount = float(text.removesuffix("%"))
        except ValueError:
            amount = math.nan
        if not 0 < amount < math.inf:
            raise InputError(
                f"An effect is a number above 0, or a percentage such as 10%, not {text!r}."
            )
        if not text.endswith("%"):
            return amount
        if not self.baseline_mean:
            raise InputError(
                "A percentage needs a pilot in points whose baseline scores. Give the effect as a"
                " number."
            )
        return amount / 100 * abs(self.baseline_mean)


def next_error_rate(pilot: Run) -> float:
    """That of the test that would follow it, on fresh seeds and with the same members."""
    design, verdict = pilot.design, pilot.verdict()
    was_tried = design.paired and pilot.evidence.label == "confirmatory"
    attempt = pilot.details.attempt + (was_tried and not (verdict and verdict.verdict == "pass"))
    entered = (
        pilot.chosen_from if design.paired else len(design.first.members) + len(design.dropped)
    )
    return 0.05 * share_of_attempt(attempt) / (1 if design.about == "policies" else entered)


def charges_a_block(outcomes: Outcomes, pair: Sequence[str]) -> dict[str, float]:
    """On one seed of a match between these sides, in every game, with what any field charges."""
    part, total = outcomes.design.first, dict[str, float]()
    if part.sides_meet:  # Each has as many seats as there are in half of the games.
        sizes = math.prod(len(outcomes.sides[id]) for id in pair) * len(outcomes.design.parts)
        for id in pair:
            seats = part.block_games * part.game.seats / 2 * sizes
            add_charges(total, outcomes.by_side()[id].charges(), seats)
        return total
    own = (each for each in outcomes.meetings if not each.places.keys().isdisjoint(pair))
    slots = {(each.run, slot, len(each.played)) for each in own for slot in each.meeting.slots}
    for run, slot, used in slots:
        for seat in figures_of(run, slot, used).seats:
            games = np.isfinite(seat["score"])
            add_charges(total, Blocks({}, seat | {"seats": games}).charges())
    return total


def _seconds_a_game(run: Run, used: int) -> float:
    """The thinking of every seat, and the time that measuring luck took."""
    total, count = 0.0, 0
    for games in (figures_of(run, slot, used) for slot in range(len(run.lineups))):
        total += sum(float(np.nansum(seat["seconds"])) for seat in games.seats)
        total += float(np.nansum(games.shared.get("luck_seconds", 0.0)))
        count += int(np.isfinite(games.shared["moves"]).sum())
    return total / count


def check_power(power: float) -> None:
    if not 0.5 <= power < 1:
        raise InputError(f"power is a chance from 0.5 to below 1, such as 0.8, not {power}.")


def size(
    pilot: Pilot, *, effect: float | str | None, power: float, pairs: int | None, workers: int
) -> Sizing:
    check_power(power)
    if not 0 < pilot.spread < math.inf:
        raise InputError(f"spread is a standard deviation above 0, not {pilot.spread}.")
    cohort = max(pilot.pairs or 64, 2) if pairs is None else pairs
    if cohort < 2:
        raise InputError("A cohort needs at least 2 pairs to give a bound.")
    amount, law = None if effect is None else pilot.amount(effect), pilot.differences
    gain, tail = amount and pilot.scoring.difference(amount), pilot.error_rate
    needed = law.pairs_needed(gain, power, tail) if gain else None
    thinking = needed * pilot.seconds_a_block if needed and pilot.seconds_a_block else None
    warnings = []
    if pilot.pairs and pilot.pairs < 32:
        warnings.append(
            f"A spread from {pilot.pairs} pairs is rough, and with heavy tails most often too low."
        )
    if not (pilot.width or pilot.scoring.width):
        warnings.append(
            f"With no pilot, this takes the range of a score to be {law.width:,.6g} wide. A wider"
            " one needs more pairs."
        )
    return Sizing(
        pilot=pilot.run,
        metric=pilot.metric,
        unit=pilot.scoring.unit,
        spread=pilot.spread,
        power=power,
        effect=amount,
        pairs=needed,
        games=needed and pilot.block_games * needed,
        thinking_seconds=thinking,
        seconds=thinking and thinking / workers,
        workers=workers,
        cohort_pairs=cohort,
        smallest_effect=pilot.scoring.effect(law.smallest_effect(cohort, power, tail)),
        cohort_power=law.power(gain, cohort, tail) if gain else None,
        error_rate=tail,
        warnings=warnings,
        block_games=pilot.block_games,
        charges={name: it * needed for name, it in pilot.charges.items() if needed},
        cohort_charges={name: it * cohort for name, it in pilot.charges.items()},
    )


def power_warning(
    store: Store,
    part: Part,
    *,
    pairs: int,
    effect: float | str | None,
    spread: float | None,
    power: float,
    adjusted: bool,
) -> str | None:
    """Why a test of so many blocks is too small, if it is."""
    scoring, noun = scoring_of(part.game.scoring), block_noun(part.block_games)
    if scoring.usual_spread:
        pilot: Pilot | None = Pilot(spread=scoring.usual_spread, scoring=scoring)
    else:
        pilot = _from_baseline(store, part)
    if adjusted and not spread:
        pilot = None  # Raw scores say nothing of the adjusted spread.
    if spread:
        pilot = Pilot(
            spread=spread, scoring=scoring, baseline_mean=pilot.baseline_mean if pilot else None
        )
    if pilot and part.known_range and not adjusted:
        pilot = dataclasses.replace(pilot, width=part.known_range[1] - part.known_range[0])
    if effect is None and pilot and pilot.baseline_mean:
        effect = "10%"
    if pilot and effect and (pilot.baseline_mean or not str(effect).endswith("%")):
        sizing = size(pilot, effect=effect, power=power, pairs=max(pairs, 2), workers=1)
        if sizing.pairs and sizing.pairs > pairs:
            return (
                f"its {pairs:,} {noun}s would see an effect of {sizing.effect:,.6g} {sizing.unit}"
                f" {sizing.cohort_power:.0%} of the time. A power of {power:.0%} needs"
                f" {sizing.pairs:,}."
            )
        return None
    Pilot(spread=1, baseline_mean=1).amount(effect or 1)  # A malformed effect is still an error.
    if (smallest := Differences.normal(1).smallest_effect(max(pairs, 2), power)) > _SMALL_EFFECT:
        return (
            f"its {pairs:,} {noun}s can see only an effect of {smallest:.2f} standard deviations"
            " or more. Size it with `arena plan`, and state its `effect` and `spread`."
        )
    return None


def _from_baseline(store: Store, part: Part) -> Pilot | None:
    """From games that it has played alone, where a difference has about twice their variance."""
    alone = store.runs.lineups_like(lineup_key(part.game, part.sides[-1:], part.limits), (0,))
    games = (store.games.some(lineup, 1_000) for lineup in alone if lineup.shared)
    scores = np.array([record.scores[0] for record in next(games, [])])
    if len(scores) < _FEWEST_GAMES or not scores.std():
        return None
    return Pilot(
        spread=math.sqrt(2) * float(scores.std(ddof=1)), baseline_mean=float(scores.mean())
    )
