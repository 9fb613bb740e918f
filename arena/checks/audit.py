"""The budget audit: does a policy really keep to a work budget, or only say so?"""

from __future__ import annotations

import contextlib
import time
from dataclasses import dataclass

from msgspec import Struct

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import BEAT, MOVE, SEED
from arena.play.component_cache import ComponentCache
from arena.play.records import Limits
from arena.play.seating import player_of
from arena.specs.entries import GameEntry
from arena.specs.recipe import Recipe

STUNTED = "Its work does not grow with its budget, so --work is no fair limit for it. Try --time."
TINY = 10
# A fixed cost per move can hide the growth in time, so the budget rises until growth shows.
LARGE = (2_000, 20_000, 200_000, 2_000_000)
_TRIES = 3
_GROWTH = 4.0  # A busy machine alone can double a time.
_GROWTH_IF_DONE_EARLY = 1.5  # No larger budget could show more.
_NOISE_SECONDS = 3e-6


@dataclass
class _Probe:
    work: int | None
    seconds: float


class Audited(Struct):
    text: str  # what it reported, as the rest of a sentence
    stunted: bool = False  # it would search for ever, it says, and yet more budget buys no work


class Audit(Struct, kw_only=True):
    """Returns what it measured, or None for an unmetered policy."""

    game: GameEntry
    policy: Recipe
    trust_work: bool = False
    slack: float | None = None

    def run(self, components: ComponentCache) -> Audited | None:
        traits = components.get(self.policy, 0).traits
        declared = traits.metered
        if declared is False:
            return None
        for asked in LARGE:
            # Taking turns puts a busy spell of the machine on both budgets.
            probes = [
                self._probe(components, each) for _ in range(_TRIES) for each in (TINY, asked)
            ]
            tiny, large = _best(probes[0::2]), _best(probes[1::2])
            if large.work is None:
                if declared:
                    raise RuleBroken(
                        "budget", "takes a work budget but reports no work, so none can be checked"
                    )
                return None
            figures = (
                f"{tiny.work or 0:,} work in {tiny.seconds * 1000:.3f} ms and "
                f"{large.work:,} in {large.seconds * 1000:.3f} ms"
            )
            hundredfold = large.work >= 100 * max(tiny.work or 0, 1)
            finished_early = large.work < asked // 2
            growth = _GROWTH_IF_DONE_EARLY if finished_early else _GROWTH
            grew = large.seconds > growth * tiny.seconds + _NOISE_SECONDS
            if traits.needs_budget and finished_early and large.work <= 2 * (tiny.work or 0):
                text = f"reported {figures}, when asked for {TINY} and {asked:,}. {STUNTED}"
                return Audited(text, stunted=True)
            if grew or self.trust_work or (finished_early and not hundredfold):
                return Audited(f"reported {figures}")
            if finished_early:
                break
        raise RuleBroken(
            "budget",
            f"reported {figures}: its work grows and its time does not, so the report is false. "
            "If it is true after all, --trust-work skips this check and goes on record",
        )

    def _probe(self, components: ComponentCache, asked: int) -> _Probe:
        live, limits = components.game(self.game), Limits(1, work=asked, work_slack=self.slack)
        player = player_of(
            components.get(self.policy, 0), limits, self.game, live, components.waiter
        )
        seed, pulse = self.game.practice_seed, components.pulse
        with contextlib.closing(live.start(seed)) as episode:
            seat = episode.to_act()[0]
            observation = episode.observe(seat)
            pulse[SEED], pulse[BEAT] = seed, 0
            player.sit(episode, seed, seat)
            pulse[BEAT] = MOVE
            started = time.perf_counter()
            player.act(observation, player.budget)
            seconds = time.perf_counter() - started
        player.count_turn(seconds)
        return _Probe(player.budget.spent, seconds)


def _best(probes: list[_Probe]) -> _Probe:
    return min(probes, key=lambda probe: probe.seconds)
