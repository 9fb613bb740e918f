"""The game: a seed gives its chance events and its opening."""

import functools
import math
from random import Random
from typing import Any

import pyspiel

import arena
from arena_openspiel import drawing
from arena_openspiel.episode import Episode, joint
from arena_openspiel.loading import quiet, reason, seeded
from arena_openspiel.rules import Rules
from arena_openspiel.timeline import SIMULTANEOUS, TERMINAL, Move, Timeline
from arena_openspiel.whole_state import WholeState


class Game:
    def __init__(self, text: str, scoring: str | None, plies: int) -> None:
        self.rules = rules = Rules(text, scoring)
        self._plies = plies
        self.seats, self.scoring = rules.seats, rules.scoring
        self.perfect_information = rules.perfect_information
        self.seat_names, self.tiles = drawing.seat_names(rules.game), drawing.tiles(rules.game)
        self.score_range = _score_range(rules.game)
        # Other games may or may not have a constant sum, which practice games will show.
        self.constant_sum = rules.game.utility_sum() is not None or None
        self.family = f"openspiel:{rules.game.get_type().short_name}"
        if scoring == "outcome" and self.seats == 1:
            raise arena.InputError(f"{text} has one seat, so nobody wins. Leave out scoring.")
        self._try_a_turn()

    def start(self, seed: int) -> Episode:
        new_state = self.rules.game.new_initial_state
        if not self.rules.lists_chance:
            own_seed = Random(seed).getrandbits(30)  # It must fit a C int, with room to count up.
            new_state = functools.partial(_seeded_state, self.rules.text, own_seed)
        timeline = Timeline(new_state, seed)
        if self._plies:
            self._open(timeline, Random(f"opening {seed}"))
        return Episode(self.rules, timeline)

    def root_simulator(self) -> WholeState | None:
        """None if an opening of random plies comes first, which the game does not list."""
        is_listed = self.rules.lists_chance and not self._plies
        return WholeState(self.rules, self.rules.game.new_initial_state()) if is_listed else None

    def _open(self, timeline: Timeline, random: Random) -> None:
        """Plays the opening at random, but stops short of a move that would end the game."""
        for _ in range(self._plies):
            state, seats = timeline.state, range(self.seats)
            if timeline.player == TERMINAL:
                return
            if timeline.player == SIMULTANEOUS:
                legal = {seat: state.legal_actions(seat) for seat in seats}
                actions = {seat: random.choice(each) for seat, each in legal.items() if each}
                move: Move = joint(actions, self.seats)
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
                self.start(0)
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
