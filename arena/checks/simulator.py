"""Follows a stored game with its simulator, to see that the two keep the same rules."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from arena.hosts.faults import RuleBroken
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.records import Record

_MEMBERS = ("end", "scores", "seat", "legal", "after", "observe")
_MOST_OUTCOMES = 2_000


def moves_simulated(game: LiveGame, record: Record) -> int:
    """How many moves it checked: none if there is no simulator. Raises RuleBroken."""
    checked = 0
    with contextlib.closing(game.start(record.seed)) as episode:
        for move in record.decoded_actions():
            seat = episode.to_act()[0]
            make = getattr(episode.observe(seat), "simulator", None)
            if not callable(make):
                break
            checked += 1
            if problem := _problem(make(), episode, move):
                raise RuleBroken(
                    "illegal", f"seed {record.seed}, move {checked}: its simulator {problem}"
                )
    return checked


def _problem(simulator: Any, episode: LiveEpisode, move: Any) -> str | None:
    """Plays the move in both."""
    if absent := [name for name in _MEMBERS if not hasattr(simulator, name)]:
        return f"has no `{absent[0]}`"
    before = _of_episode(episode)
    if _of_simulator(simulator) != before:
        return f"has {_of_simulator(simulator)}, but the episode has {before}"
    action = episode.actions_of(move)[simulator.seat]
    # A stored action may have lost its type, as when a tuple becomes a list.
    following = simulator.after(
        next((it for it in simulator.legal if _plain(it) == action), action)
    )
    if _of_simulator(simulator) != before:
        return "changed in after(). Return a new one, and leave the old one as it is"
    episode.replay(move)
    actual = _of_episode(episode)
    for count, outcome in enumerate(_outcomes(following)):
        if count == _MOST_OUTCOMES or _of_simulator(outcome) == actual:
            return None
    return f"cannot reach what {action!r} led to in the episode: {actual}"


def _outcomes(simulator: Any) -> Iterator[Any]:
    """Wherever chance can take it."""
    if simulator.end is not None or simulator.seat is not None:
        yield simulator
        return
    chances = list(getattr(simulator, "chances", ()))
    if len(chances) != len(simulator.legal) or not math.isclose(sum(chances), 1, abs_tol=1e-6):
        raise RuleBroken(
            "illegal",
            "where chance moves, its simulator needs `chances`: a probability for each outcome in"
            " `legal`, adding up to 1",
        )
    for outcome in simulator.legal:
        yield from _outcomes(simulator.after(outcome))


def _of_simulator(simulator: Any) -> dict[str, object]:
    scores = [float(each) for each in simulator.scores]
    if simulator.end is not None:
        return {"ended": True, "scores": scores}
    return {"seat": simulator.seat, "scores": scores, "legal": sorted(map(repr, simulator.legal))}


def _of_episode(episode: LiveEpisode) -> dict[str, object]:
    if episode.over():
        return {"ended": True, "scores": episode.scores()}
    seat = episode.to_act()[0]
    legal = episode.observe(seat).legal
    return {"seat": seat, "scores": episode.scores(), "legal": sorted(map(repr, legal))}


def _plain(action: Any) -> Any:
    return [_plain(each) for each in action] if isinstance(action, tuple) else action
