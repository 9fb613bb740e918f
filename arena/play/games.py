"""Reads and checks what a game declares."""

from __future__ import annotations

import contextlib
import math
from typing import Any

from msgspec.structs import replace

from arena.hosts.faults import RuleBroken
from arena.hosts.pulse import MAX_SEATS
from arena.play.episode import LiveEpisode, LiveGame, is_full_form
from arena.play.records import NO_CAP
from arena.play.simulators import luck_source
from arena.plugin.members import GameMembers, checked_members, read_members
from arena.specs.entries import WIDE_SEEDS, GameEntry, LuckSource, default_scoring, name_of_game
from arena.specs.recipe import Recipe

RATES = ("forfeits", "time_losses")  # each the share of a side's games that ended so
CORE_METRICS = ("score", "moves", "work", "seconds", *RATES)
ADJUSTED = "adjusted_score"


def live_game(component: object, entry: GameEntry) -> LiveGame:
    members = read_members(GameMembers, component)
    game = LiveGame(members, entry.scoring == "outcome", entry.score_range)
    game.seeds_generators = entry.global_generators and entry.recipe.runs_unvouched_code
    return game


def game_entry(component: object, *, label: str, spec: str, recipe: Recipe) -> GameEntry:
    """Raises RuleBroken for a game that is sure to break its contract."""
    members = checked_members(GameMembers, component)
    _check_seats_and_metrics(members)
    scoring = members.scoring or default_scoring(members.seats)
    entry = GameEntry(
        label=label,
        spec=spec,
        fingerprint=recipe.fingerprint,
        recipe=recipe,
        seats=members.seats,
        metrics=list(members.metrics),
        max_moves=members.max_moves or NO_CAP,
        deterministic=members.deterministic,
        openings=members.openings,
        seed_bits=members.seed_bits,
        family=members.family or name_of_game(recipe),
        scoring=scoring,
        score_range=(0.0, 1.0) if scoring == "outcome" else _score_range(members.score_range),
        perfect_information=members.perfect_information,
        program=members.program,
        constant_sum=members.constant_sum,
        has_moves=members.has_moves,
        global_generators=members.global_generators,
    )
    return _tried(entry, component, members)


def _check_seats_and_metrics(members: GameMembers) -> None:
    if not 1 <= (seats := members.seats) <= MAX_SEATS:
        raise RuleBroken("illegal", f"must have from 1 to {MAX_SEATS} seats, not {seats!r}")
    for name in members.metrics:
        if name in (*CORE_METRICS, ADJUSTED) or not str(name).isidentifier():
            raise RuleBroken("illegal", f"cannot call a metric {name!r}. Rename it")


def _tried(entry: GameEntry, component: object, members: GameMembers) -> GameEntry:
    """Starts a practice episode, to see that it starts as it should."""
    try:
        episode = members.start(entry.practice_seed)
    except Exception:  # Play reports that, with a command that reproduces it.
        return entry
    with contextlib.closing(live_game(component, entry).wrap(episode)) as live:
        if is_full_form(episode):
            _check_start(live)
        elif entry.seats == 2 and entry.scoring == "points":
            raise RuleBroken(
                "illegal", "has two seats and scores points, so its episodes need `scores`"
            )
        if not is_full_form(episode):  # which gives seat 1 whatever seat 0 does not get
            entry = replace(entry, constant_sum=True)
        entry = replace(entry, names_openings=_names_opening(live), luck=_luck(entry, live))
    # Many games pass their seed to a generator that takes 32 bits, and declare no width.
    with contextlib.suppress(Exception):
        if WIDE_SEEDS >> entry.seed_bits == 0:
            live_game(component, entry).wrap(members.start(WIDE_SEEDS - 1)).close()
            return replace(entry, has_wide_seeds=True)
    return entry


def _luck(entry: GameEntry, live: LiveEpisode) -> LuckSource:
    """Over a fixed list of openings, luck need not average to zero."""
    if not (entry.deterministic and entry.has_moves):
        return ""
    if live.game.members.luck:
        return "own"
    return "" if entry.openings else luck_source(live)


def _names_opening(live: LiveEpisode) -> bool:
    with contextlib.suppress(Exception):
        return live.opening() is not None
    return False


def _check_start(live: LiveEpisode) -> None:
    for name in ("end", "scores", "to_act"):
        if not hasattr(live.episode, name):
            raise RuleBroken("illegal", f"has episodes with `scores`, which need `{name}` too")
    live.scores()
    if not live.over():
        live.to_act()


def checked_range(given: Any) -> tuple[float, float] | None:
    """None unless it is two finite numbers, the lower first."""
    with contextlib.suppress(TypeError, ValueError):
        low, high = map(float, given)
        if low < high and math.isfinite(high - low) and not isinstance(given, str):
            return low, high
    return None


def _score_range(given: object) -> tuple[float, float] | None:
    if given is not None and checked_range(given) is None:
        raise RuleBroken(
            "illegal", f"has score_range = {given!r}. Give the lowest and the highest score: (0, 9)"
        )
    return checked_range(given)
