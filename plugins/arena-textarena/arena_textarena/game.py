"""The game, its episodes, and what a seat is shown."""

import difflib
import inspect
import random
import re
import sys
from dataclasses import dataclass
from typing import Any, ClassVar

import textarena
from textarena.envs.registration import ENV_REGISTRY

import arena

_MOST_SEATS = 16
_ASKS_A_MODEL = re.compile(r"OpenRouter(?:Agent|Jury)")


@dataclass(frozen=True)
class View:
    """`text` is what TextArena gives an agent: by default, all that this seat has been told."""

    text: str
    seat: int
    free_text: ClassVar[bool] = True

    def __str__(self) -> str:
        return self.text


class Game:
    metrics = ("invalid_moves",)

    def __init__(self, id: str, seats: int | None, args: dict[str, Any]) -> None:
        if id not in ENV_REGISTRY:
            near = difflib.get_close_matches(id, ENV_REGISTRY, 3, 0.5)
            raise ValueError(f"TextArena has no game {id!r}. The nearest are: {', '.join(near)}.")
        self._id, self._args = id, args
        module = ENV_REGISTRY[id].entry_point.partition(":")[0]
        self.seats, env = self._seated(seats)
        if _ASKS_A_MODEL.search(inspect.getsource(sys.modules[module])):
            self.deterministic = False  # A model judges it.
        if not isinstance(env.get_observation()[1], str):
            raise ValueError(f"{id} gives lists of messages. Name the game without `-raw`.")
        self.is_duel = isinstance(env.state, textarena.TwoPlayerState)
        self.scoring = "outcome" if self.is_duel else "points"
        self.constant_sum = self.is_duel  # Among the others are games of teams, and of cooperation.
        self.score_range = None if self.is_duel else (-1, 1)
        self.family = f"textarena:{id}"

    def start(self, seed: int) -> "Episode":
        return Episode(self._env(self.seats, seed), self)

    def _env(self, seats: int, seed: int) -> Any:
        random.seed(seed)  # Some games draw before they use the seed that they are given.
        env = textarena.make(self._id, **self._args)
        env.reset(num_players=seats, seed=seed)
        return env

    def _seated(self, asked: int | None) -> tuple[int, Any]:
        """A game says how many may play only by refusing other numbers."""
        for seats in range(1, _MOST_SEATS + 1) if asked is None else [asked]:
            try:
                return seats, self._env(seats, 0)
            except (AssertionError, ValueError) as error:
                reason = error
        raise ValueError(f"{self._id} does not start: {reason}")


class Episode:
    """TextArena's own rule meets an invalid move: a seat is told, and usually loses by two."""

    def __init__(self, env: Any, game: Game) -> None:
        self._env, self._game, self._invalid = env, game, [0] * game.seats
        self.end: str | None = None
        self.scores = [0.5 if game.is_duel else 0.0] * game.seats
        self._next_turn()

    def observe(self, seat: int) -> View:
        return self._view

    def play(self, actions: dict[int, Any]) -> None:
        [(seat, text)] = actions.items()
        if not isinstance(text, str):
            raise arena.IllegalAction("an action is text", seat=seat)
        errors, had_lost = self._env.state.error_count, self._has_lost_by_rule(seat)
        is_over, _ = self._env.step(action=text)
        has_lost = self._has_lost_by_rule(seat) and not had_lost
        self._invalid[seat] += has_lost or self._env.state.error_count > errors
        if not is_over:
            self._next_turn()
            return
        rewards = self._env.close()[0] or {}
        scores = [float(rewards.get(each, 0)) for each in range(self._game.seats)]
        self.scores = (
            [(1 + (it > 0) - (it < 0)) / 2 for it in scores] if self._game.is_duel else scores
        )
        self.end = "invalid_move" if has_lost else "finished"

    def metrics(self) -> dict[str, list[int]]:
        return {"invalid_moves": self._invalid}

    def _has_lost_by_rule(self, seat: int) -> bool:
        return bool(self._env.state.game_info[seat]["invalid_move"])

    def _next_turn(self) -> None:
        """TextArena hands each message over once."""
        seat, text = self._env.get_observation()
        self.to_act, self._view = [seat], View(text.strip(), seat)
