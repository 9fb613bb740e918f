"""Reads and checks what a game declares."""

from __future__ import annotations

import contextlib
import math
from numbers import Integral
from typing import Any, get_args

from msgspec.structs import replace

from arena.errors import suggest
from arena.play.episode import LiveEpisode, LiveGame, is_full_form
from arena.play.pulse import MAX_SEATS
from arena.play.records import RuleBroken
from arena.plugin.members import GameMembers, ScoringName, read_members
from arena.specs.entries import GameEntry, default_scoring
from arena.specs.recipe import Recipe

CORE_METRICS = ("score", "moves", "work", "seconds")
ADJUSTED = "adjusted_score"
_EXPORT_KEYS = ("run", "policy", "fingerprint", "seed", "seat", "end", "game", "opening", "actions")
_DEFAULT_MAX_MOVES = 2_000


def live_game(component: object, entry: GameEntry) -> LiveGame:
    members = read_members(GameMembers, component)
    game = LiveGame(members, entry.scoring == "outcome", entry.score_range)
    game.seeds_generators = entry.global_generators and entry.recipe.runs_unvouched_code
    return game


def game_entry(component: object, *, label: str, spec: str, recipe: Recipe) -> GameEntry:
    """Raises RuleBroken for a game that is sure to break its contract."""
    members = read_members(GameMembers, component)
    _check_seats_and_metrics(members)
    entry = GameEntry(
        label=label,
        spec=spec,
        fingerprint=recipe.fingerprint,
        recipe=recipe,
        seats=int(members.seats),
        metrics=list(members.metrics),
        max_moves=members.max_moves or _DEFAULT_MAX_MOVES,
        deterministic=bool(members.deterministic),
        openings=members.openings,
        seed_bits=members.seed_bits,
        family=members.family or recipe.name,
        perfect_information=members.perfect_information is True,
        program=members.program if isinstance(members.program, str) else "program",
        has_moves=members.has_moves is not False,
        global_generators=members.global_generators is not False,
    )
    return _with_scoring(entry, component, members)


def _check_seats_and_metrics(members: GameMembers) -> None:
    seats: object = members.seats
    if not isinstance(seats, Integral) or not 1 <= int(seats) <= MAX_SEATS:
        raise RuleBroken("illegal", f"must have from 1 to {MAX_SEATS} seats, not {seats!r}")
    for name in members.metrics:
        taken = name in (*CORE_METRICS, ADJUSTED, *_EXPORT_KEYS)
        if taken or str(name).startswith("opponent") or not str(name).isidentifier():
            raise RuleBroken("illegal", f"cannot call a metric {name!r}. Rename it")


def _with_scoring(entry: GameEntry, component: object, members: GameMembers) -> GameEntry:
    """Starts a practice episode, to learn its form and to see that it starts as it should."""
    episode = None
    with contextlib.suppress(Exception):  # Play reports that, with a command that reproduces it.
        episode = members.start(entry.practice_seed)
    full_form = episode is None or is_full_form(episode)
    scoring = _scoring(members, full_form)
    score_range = (0.0, 1.0) if scoring == "outcome" else _score_range(members.score_range)
    entry = replace(entry, scoring=scoring, score_range=score_range)
    if episode is not None:
        with contextlib.closing(live_game(component, entry).wrap(episode)) as live:
            if full_form:
                _check_start(live)
            entry = replace(entry, names_openings=_names_opening(live))
    return entry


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


def _scoring(members: GameMembers, full_form: bool) -> ScoringName:
    """A game of the short form may use the word `scoring` for something of its own."""
    names: tuple[ScoringName, ...] = get_args(ScoringName)
    declared = next((name for name in names if name == members.scoring), None)
    if not full_form:
        return declared if declared and members.seats == 1 else default_scoring(members.seats)
    if members.scoring is not None and declared is None:
        hint = suggest(str(members.scoring), names)
        raise RuleBroken("illegal", f"has scoring = {members.scoring!r}. {hint.rstrip('.')}")
    return declared or default_scoring(members.seats)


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
