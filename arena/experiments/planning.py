"""How many games a question needs, from a pilot run or a given spread."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from arena.errors import InputError
from arena.experiments.lifecycle import match_summary
from arena.play.records import Limits
from arena.running.registration import Run, lineup_key
from arena.specs.entries import ADJUSTED, Entry, GameEntry
from arena.stats.power import pairs_needed, power_of, smallest_effect
from arena.store.store import Store

_SMALL_EFFECT = 0.25  # in standard deviations: about the most that one change usually brings
_PAIR_SPREAD = 0.55  # of the difference in score between two seats, as in balanced chess
_FEWEST_GAMES = 8


class Sizing(Struct, frozen=True):
    """Effects are in the game's points for one seat, and in logistic Elo for two."""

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


@dataclass(frozen=True)
class Pilot:
    spread: float
    seats: int = 1
    baseline_mean: float | None = None
    seconds_a_pair: float | None = None
    pairs: int | None = None
    run: str | None = None
    metric: str = "score"

    @classmethod
    def of(cls, store: Store, run: Run) -> Pilot:
        match = match_summary(store, run)
        spread = (match.adjusted_delta or match.delta).sd
        if not spread:
            raise InputError(
                f"Run {match.run} shows no spread to plan from. Name another, or give --spread."
            )
        sides = (match.candidate, match.baseline)
        ms = (
            ((side.ms_per_move or 0) + (side.luck_ms_per_move or 0)) * (side.mean_moves or 0)
            for side in sides
        )
        return cls(
            spread,
            match.setting.seats,
            match.baseline.mean_score,
            sum(ms) / 1000,
            match.pairs,
            match.run,
            ADJUSTED if match.adjusted_delta else "score",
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
        if self.seats == 2 or not self.baseline_mean:
            raise InputError(
                "A percentage needs a one-seat pilot whose baseline scores. Give the effect as a"
                " number."
            )
        return amount / 100 * abs(self.baseline_mean)

    def difference(self, effect: float) -> float:
        return effect if self.seats == 1 else math.tanh(effect * math.log(10) / 800)

    def effect(self, difference: float) -> float | None:
        if self.seats == 1:
            return difference
        return 800 / math.log(10) * math.atanh(difference) if difference < 1 else None


def size(
    pilot: Pilot, effect: float | str | None, power: float, pairs: int | None, workers: int
) -> Sizing:
    if not 0.5 <= power < 1:
        raise InputError(f"power is a chance from 0.5 to below 1, such as 0.8, not {power}.")
    if not 0 < pilot.spread < math.inf:
        raise InputError(f"spread is a standard deviation above 0, not {pilot.spread}.")
    cohort = (pilot.pairs or 64) if pairs is None else pairs
    if cohort < 2:
        raise InputError("A cohort needs at least 2 pairs to give a bound.")
    amount = None if effect is None else pilot.amount(effect)
    needed = None if amount is None else pairs_needed(pilot.difference(amount), pilot.spread, power)
    thinking = needed * pilot.seconds_a_pair if needed and pilot.seconds_a_pair else None
    warnings = []
    if pilot.pairs and pilot.pairs < 32:
        warnings.append(
            f"A spread from {pilot.pairs} pairs is rough, and with heavy tails most often too low."
        )
    return Sizing(
        pilot=pilot.run,
        metric=pilot.metric,
        unit="points" if pilot.seats == 1 else "Elo",
        spread=pilot.spread,
        power=power,
        effect=amount,
        pairs=needed,
        games=needed and 2 * needed,
        thinking_seconds=thinking,
        seconds=thinking and thinking / workers,
        workers=workers,
        cohort_pairs=cohort,
        smallest_effect=pilot.effect(smallest_effect(pilot.spread, cohort, power)),
        cohort_power=(
            None if amount is None else power_of(pilot.difference(amount), pilot.spread, cohort)
        ),
        warnings=warnings,
    )


def power_warning(
    store: Store,
    game: GameEntry,
    baseline: Entry,
    limits: Limits,
    pairs: int,
    effect: float | str | None,
    spread: float | None,
    power: float,
    adjusted: bool,
) -> str | None:
    """Why a test of so many pairs is too small, if it is."""
    pilot = (
        Pilot(_PAIR_SPREAD, 2) if game.seats == 2 else _from_baseline(store, game, baseline, limits)
    )
    if adjusted and not spread:
        pilot = None  # Raw scores say nothing of the adjusted spread.
    if spread:
        pilot = Pilot(spread, game.seats, pilot.baseline_mean if pilot else None)
    if effect is None and pilot and pilot.baseline_mean:
        effect = "10%"
    if pilot and effect and (pilot.baseline_mean or not str(effect).endswith("%")):
        sizing = size(pilot, effect, power, max(pairs, 2), 1)
        if sizing.pairs and sizing.pairs > pairs:
            return (
                f"its {pairs:,} pairs have a {sizing.cohort_power:.0%} chance of seeing an effect"
                f" of {sizing.effect:,.6g} {sizing.unit}. A power of {power:.0%} needs"
                f" {sizing.pairs:,}."
            )
        return None
    Pilot(1, baseline_mean=1).amount(effect or 1)  # A malformed effect is still an error.
    if (smallest := smallest_effect(1, max(pairs, 2), power)) > _SMALL_EFFECT:
        return (
            f"its {pairs:,} pairs can see only an effect of {smallest:.2f} standard deviations or "
            "more. Size it with `arena plan`, and state its `effect` and `spread`."
        )
    return None


def _from_baseline(store: Store, game: GameEntry, baseline: Entry, limits: Limits) -> Pilot | None:
    """Shared seeds cancel little, so a difference has about twice the variance of a score."""
    lineup = store.runs.shared_lineup(lineup_key(game.fingerprint, [baseline.fingerprint], limits))
    scores = np.array(
        [record.score for record in store.games.some(lineup, 1_000)] if lineup else []
    )
    if len(scores) < _FEWEST_GAMES or not scores.std():
        return None
    return Pilot(math.sqrt(2) * float(scores.std(ddof=1)), baseline_mean=float(scores.mean()))
