"""The game and its episodes."""

import functools
import math
import re
from collections.abc import Sequence
from random import Random
from typing import Any

import pyspiel

import arena
from arena_openspiel.loading import draws_for_itself, quiet, reason, seeded
from arena_openspiel.rules import SIMULTANEOUS, TERMINAL, Rules
from arena_openspiel.timeline import Move, Timeline
from arena_openspiel.views import View, view_type

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# A text that is longer than any board is a log of the game, and only its end is news.
_LONGEST_BOARD = 60
_END_OF_LOG = 10


class Episode:
    __slots__ = ("_timeline", "_view", "end", "rules", "to_act")

    def __init__(self, rules: Rules, view: type[View], timeline: Timeline) -> None:
        self.rules, self._view, self._timeline = rules, view, timeline
        self.end: str | None = None
        self.to_act: Sequence[int] = ()
        self._find_turn()

    @property
    def scores(self) -> Sequence[float]:
        return self.rules.scores(self._timeline.state.returns())

    def observe(self, seat: int) -> View:
        timeline = self._timeline
        legal = tuple(timeline.state.legal_actions(seat))
        return self._view(self.rules, timeline, len(timeline.moves), seat, legal)

    def play(self, actions: dict[int, int]) -> None:
        timeline = self._timeline
        # OpenSpiel would apply anything, and a replay does not pass through the referee.
        for seat in self.to_act:
            if actions.get(seat) not in (legal := timeline.state.legal_actions(seat)):
                raise arena.IllegalAction(f"the legal actions are {legal}", seat=seat)
        if timeline.player == SIMULTANEOUS:
            timeline.play(_joint(actions, self.rules.seats))
        else:
            timeline.play(actions[timeline.player])
        if timeline.player >= 0:
            self.to_act = (timeline.player,)
        else:
            self._find_turn()

    def _find_turn(self) -> None:
        timeline = self._timeline
        if timeline.player == TERMINAL:
            self.end, self.to_act = "finished", ()
        elif timeline.player == SIMULTANEOUS:
            legal = timeline.state.legal_actions
            self.to_act = [seat for seat in range(self.rules.seats) if legal(seat)]
        else:
            self.to_act = (timeline.player,)

    def hidden(self) -> Timeline:
        return self._timeline

    def draw(self) -> arena.Drawing:
        """OpenSpiel's own text, which shows every card. No policy sees a drawing."""
        lines = _COLOUR.sub("", str(self._timeline.state)).expandtabs().rstrip().splitlines()
        if len(lines) > _LONGEST_BOARD:
            lines = ["...", *lines[-_END_OF_LOG:]]
        return arena.Drawing([], "\n".join(lines) + "\n")


def _joint(actions: dict[int, int], seats: int) -> list[int]:
    return [actions.get(seat, pyspiel.INVALID_ACTION) for seat in range(seats)]


class Game:
    def __init__(self, text: str, scoring: str | None, plies: int) -> None:
        self.rules = rules = Rules(text, scoring)
        self._plies, self._view = plies, view_type(rules)
        self._draws = draws_for_itself(rules.game)
        self.seats, self.scoring = rules.seats, rules.scoring
        self.perfect_information = rules.perfect_information
        self.score_range = _score_range(rules.game)
        self.max_moves = rules.game.max_game_length()
        self.family = f"openspiel:{rules.game.get_type().short_name}"
        if scoring == "outcome" and self.seats == 1:
            raise arena.InputError(f"{text} has one seat, so nobody wins. Leave out scoring.")
        self._try_a_turn()

    def start(self, seed: int) -> Episode:
        new_state = self.rules.game.new_initial_state
        if self._draws:
            own_seed = Random(seed).getrandbits(30)  # It must fit a C int, with room to count up.
            new_state = functools.partial(_seeded_state, self.rules.text, own_seed)
        timeline = Timeline(new_state, seed)
        if self._plies:
            self._open(timeline, Random(f"opening {seed}"))
        return Episode(self.rules, self._view, timeline)

    def _open(self, timeline: Timeline, random: Random) -> None:
        """Plays the opening at random, but stops short of a move that would end the game."""
        for _ in range(self._plies):
            state, seats = timeline.state, range(self.seats)
            if timeline.player == TERMINAL:
                return
            if timeline.player == SIMULTANEOUS:
                legal = {seat: state.legal_actions(seat) for seat in seats}
                actions = {seat: random.choice(each) for seat, each in legal.items() if each}
                move: Move = _joint(actions, self.seats)
                (child := state.clone()).apply_actions(move)
            else:
                move = random.choice(state.legal_actions())
                child = state.child(move)
            if child.is_terminal():
                return
            timeline.play(move)

    def _try_a_turn(self) -> None:
        try:
            with quiet():
                episode = self.start(0)
                for seat in episode.to_act:
                    episode.observe(seat)
        except pyspiel.SpielError as error:
            raise arena.InputError(
                f"OpenSpiel cannot list the first actions of {self.rules.text}: {reason(error)}\n"
                "Arena plays games whose actions are numbered. Choose another, or other parameters."
            ) from None


def _seeded_state(text: str, seed: int) -> Any:
    return seeded(text, seed).new_initial_state()


def _score_range(game: Any) -> tuple[float, float] | None:
    """OpenSpiel's bounds are on whole games. One that the cap stops early may still be at 0."""
    low, high = min(game.min_utility(), 0.0), max(game.max_utility(), 0.0)
    return (low, high) if low < high and math.isfinite(high - low) else None
