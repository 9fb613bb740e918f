"""Follows a stored game with its simulator, to see that the two keep the same rules."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from arena.hosts.faults import RuleBroken
from arena.play.episode import LiveEpisode, LiveGame
from arena.play.records import Record
from arena.play.simulators import is_chance, outcomes_of, root_of, simulator_of
from arena.plugin.words import describe

_MEMBERS = ("end", "scores", "seat", "legal", "after", "observe")
_MOST_OUTCOMES = 2_000


def moves_simulated(game: LiveGame, record: Record) -> int:
    """How many moves it checked: none if there is no simulator. Raises RuleBroken."""
    checked = 0
    with contextlib.closing(game.start(record.seed)) as episode:
        if (root := root_of(game)) is not None and not _can_reach(root, episode):
            raise RuleBroken(
                "illegal",
                f"seed {record.seed}: its root_simulator() cannot reach the episode's first"
                f" position: {_of_episode(episode, seen=True)}",
            )
        for move in record.decoded_actions():
            if (simulator := simulator_of(episode)) is None:
                break
            checked += 1
            if problem := _problem(simulator, episode, move):
                raise RuleBroken(
                    "illegal", f"seed {record.seed}, move {checked}: its simulator {problem}"
                )
    return checked


def _problem(simulator: Any, episode: LiveEpisode, move: Any) -> str | None:
    """Plays the move in both. Seats that move at once take turns in a simulator."""
    if absent := [name for name in _MEMBERS if not hasattr(simulator, name)]:
        return f"has no `{absent[0]}`"
    before, following = _of_episode(episode), simulator
    if _of_simulator(simulator) != before:
        return f"has {_of_simulator(simulator)}, but the episode has {before}"
    for _ in (actions := episode.actions_of(move)):
        # A stored action may have lost its type, as when a tuple becomes a list.
        action = actions[following.seat]
        following = following.after(
            next((it for it in following.legal if _plain(it) == action), action)
        )
    if _of_simulator(simulator) != before:
        return "changed in after(). Return a new one, and leave the old one as it is"
    episode.replay(move)
    if _can_reach(following, episode):
        return None
    return f"cannot reach what {action!r} led to in the episode: {_of_episode(episode, seen=True)}"


def _can_reach(simulator: Any, episode: LiveEpisode) -> bool:
    """By chance alone. Too many outcomes to try count as reaching it."""
    actual = _of_episode(episode)
    own = None if episode.over() else describe(simulator_of(episode).observe())
    return any(
        count == _MOST_OUTCOMES
        or (_of_simulator(each) == actual and (own is None or describe(each.observe()) == own))
        for count, each in enumerate(_outcomes(simulator))
    )


def _outcomes(simulator: Any) -> Iterator[Any]:
    """Wherever chance can take it."""
    if not is_chance(simulator):
        yield simulator
        return
    for outcome, _ in outcomes_of(simulator):
        yield from _outcomes(simulator.after(outcome))


def _of_simulator(simulator: Any) -> dict[str, object]:
    scores = [float(each) for each in simulator.scores]
    if simulator.end is not None:
        return {"ended": True, "scores": scores}
    return {"seat": simulator.seat, "scores": scores, "legal": sorted(map(repr, simulator.legal))}


def _of_episode(episode: LiveEpisode, seen: bool = False) -> dict[str, object]:
    if episode.over():
        return {"ended": True, "scores": episode.scores()}
    seat = episode.to_act()[0]
    observation = episode.observe(seat)
    own = {"seat": seat, "scores": episode.scores(), "legal": sorted(map(repr, observation.legal))}
    return own | ({"seen": describe(observation)[:200]} if seen else {})


def _plain(action: Any) -> Any:
    return [_plain(each) for each in action] if isinstance(action, tuple) else action
