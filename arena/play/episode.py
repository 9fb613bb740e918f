"""The one kind of episode that the core knows, and the adapter for the short form. Compiled."""

from __future__ import annotations

import math
import operator
import reprlib
from collections.abc import Container, Mapping
from typing import Any, Final

from arena.errors import IllegalAction
from arena.hosts.faults import RuleBroken
from arena.hosts.isolation import seed_generators
from arena.play.records import Limits
from arena.plugin.budget import stream_of
from arena.plugin.drawing import Drawing
from arena.plugin.members import GameMembers

_ROUNDING: Final = 1e-9  # of a score's range: a sum of floats may overshoot it by this much


class LiveGame:
    """A game's optional members, with the scoring and range that were worked out from them."""

    def __init__(
        self, members: GameMembers, by_outcome: bool, score_range: tuple[float, float] | None
    ) -> None:
        self.members = members
        self.seats: int = members.seats
        self.metrics: list[str] = list(members.metrics)
        self.by_outcome = by_outcome
        self.has_moves = members.has_moves
        self.low: float = score_range[0] if score_range else -math.inf
        self.high: float = score_range[1] if score_range else math.inf
        self._start: Any = members.start
        self.seeds_generators = False  # for code that may draw from the global ones

    def start(self, seed: int) -> LiveEpisode:
        if self.seeds_generators:
            seed_generators(stream_of(seed, -1))
        return self.wrap(self._start(seed))

    def wrap(self, episode: object) -> LiveEpisode:
        return LiveEpisode(episode, self) if is_full_form(episode) else ShortEpisode(episode, self)


def is_full_form(episode: object) -> bool:
    # An episode of the short form may keep `scores` for its own purposes.
    return hasattr(episode, "scores") and (
        hasattr(episode, "to_act") or not hasattr(episode, "score")
    )


class LiveEpisode:
    """An episode of the full form, held to its contract.

    A move is made in three steps: `observe` and `choose` for each seat in `to_act`, then `advance`.
    """

    def __init__(self, episode: Any, game: LiveGame) -> None:
        self.episode = episode
        self.game = game
        self._observe: Any = episode.observe
        self._play: Any = episode.play
        self._chosen: Any = None
        self._legal: Any = None

    def over(self) -> bool:
        return self.episode.end is not None

    def ending(self) -> str:
        """How it ended. One that has not ended has been stopped by the move cap."""
        end = self.episode.end
        return "cap" if end is None else str(end)

    def to_act(self) -> list[int]:
        given = self.episode.to_act
        try:
            seats: list[int] = [operator.index(seat) for seat in given]
        except TypeError:
            raise _broken(f"has to_act = {given!r}, which is not a list of seats") from None
        for seat in seats:
            self._check_seat(seat)
        if not seats or (len(seats) > 1 and len(set(seats)) < len(seats)):
            raise _broken(f"has to_act = {given!r} and no end: list each seat that moves, once")
        self._chosen = {}
        return seats

    def observe(self, seat: int) -> Any:
        observation = self._observe(seat)
        legal = getattr(observation, "legal", None)
        # A copy, in case the policy shuffles or empties the list that it is shown.
        self._legal = tuple(legal) if isinstance(legal, list) else legal
        return observation

    def require_choice(self, seat: int) -> None:
        """Of the seat that was last shown its observation, which is not to blame if it has none."""
        if isinstance(self._legal, tuple) and not self._legal:
            raise _broken(f"asked seat {seat} to act, and offered it no legal action")

    def choose(self, seat: int, action: Any) -> None:
        """Hold a seat's action until all have chosen. It must be one that was offered."""
        legal = self._legal
        try:
            if isinstance(legal, tuple) or type(legal) is range:
                action = legal[legal.index(action)]  # the game's own 1, in place of 1.0 or True
            elif isinstance(legal, Container) and action not in legal:
                raise ValueError
        except (ValueError, TypeError):
            raise IllegalAction(f"the legal actions are {_briefly(legal)}") from None
        self._chosen[seat] = action

    def chosen(self, seat: int) -> Any:
        return self._chosen[seat]

    def advance(self) -> Any:
        """Apply the chosen actions, and return the move as it is to be stored."""
        chosen = self._chosen
        stored = self._play(dict(chosen))
        return stored if isinstance(stored, dict) and stored.keys() == chosen.keys() else chosen

    def replay(self, move: Any) -> None:
        self._play(dict(move))

    def actions_of(self, move: Any) -> dict[int, Any]:
        """A stored move that is about to be replayed, by seat."""
        return dict(move)

    def scores(self) -> list[float]:
        given = self.episode.scores
        scores = _numbers(given)
        if len(scores) != self.game.seats:
            raise _broken(
                f"gave the scores {reprlib.repr(given)}, but has seats = {self.game.seats}:"
                " list one number for each seat"
            )
        return scores

    def final_scores(self) -> list[float]:
        """The scores, which must now be ones that the game's scoring allows."""
        scores, game = self.scores(), self.game
        slack = (game.high - game.low) * _ROUNDING
        for score in scores:
            if game.by_outcome and score != 0.0 and score != 0.5 and score != 1.0:
                raise _broken(
                    f"gave the score {score}, which is not 0, 0.5 or 1."
                    ' A game of points declares scoring = "points", and its episodes have `scores`'
                )
            if not math.isfinite(score):
                raise _broken(f"gave the score {score}, which is not a finite number")
            if score < game.low - slack or score > game.high + slack:
                raise _broken(
                    f"gave the score {score}, which is outside its score_range of"
                    f" {game.low:g} to {game.high:g}"
                )
        return scores

    def result(
        self, limits: Limits, moves: int, at_fault: list[int], late: list[int]
    ) -> tuple[str, list[float]]:
        """How it ended, and the scores, given the seats that forfeited or ran out of time."""
        if not (at_fault or late):
            return self.ending(), self.final_scores()
        worst = limits.forfeit or 0.0
        late_score = self.game.low if limits.late_score is None else limits.late_score
        if limits.stand_in and (self.over() or moves >= limits.max_moves):
            scores = self.final_scores()
        elif at_fault:
            scores = self.scores_after_loss(at_fault[0], worst)
        elif len(late) == 1 and limits.rival_score is None:
            return "time", self.scores_after_time(late[0], late_score)
        else:
            scores = self.scores_after_loss(late[0], late_score)
        if limits.rival_score is not None:
            scores = [limits.rival_score] * 2
        for seat in late:
            scores[seat] = late_score
        for seat in at_fault:
            scores[seat] = worst
        return "forfeit" if at_fault else "time", scores

    def scores_after_loss(self, loser: int, worst: float) -> list[float]:
        """The loser gets the worst score. The others win, or keep the points that they have."""
        game = self.game
        # Where a game is played whole, more than one seat may have been at fault.
        if game.by_outcome and (game.has_moves or not self.over()):
            scores = [1.0] * game.seats
        else:
            scores = [min(max(score, game.low), game.high) for score in self.scores()]
        scores[loser] = worst
        return scores

    def scores_after_time(self, late: int, worst: float) -> list[float]:
        """A loss on time, unless the rules say that nobody else could have won."""
        game, can_win = self.game, getattr(self.episode, "can_win", None)
        others = [seat for seat in range(game.seats) if seat != late]
        if game.by_outcome and callable(can_win) and others and not any(map(can_win, others)):
            return [0.5] * game.seats
        return self.scores_after_loss(late, worst)

    def metrics(self) -> tuple[dict[str, Any], dict[str, list[float]]]:
        """Every declared metric as seat 0 has it; and those that have a value for each seat."""
        first: dict[str, Any] = {}
        by_seat: dict[str, list[float]] = {}
        if not self.game.metrics:
            return first, by_seat
        reported = self.episode.metrics()
        for name in self.game.metrics:
            value = reported.get(name)
            if type(value) is not int:
                several = type(value) is not float and _is_several(value)
                values = _numbers(value if several else [value])
                wanted = self.game.seats if several else 1
                if len(values) != wanted or not all(math.isfinite(each) for each in values):
                    raise _broken(
                        f"gave {value} for the metric {name}: give a finite number, or one for"
                        " each seat"
                    )
                if several:
                    by_seat[name] = values
                value = values[0]
            first[name] = value
        return first, by_seat

    def rules(self) -> Any:
        return getattr(self.episode, "rules", None)

    def hidden(self) -> Any:
        return self.episode.hidden() if hasattr(self.episode, "hidden") else None

    def opening(self) -> str | None:
        opening = getattr(self.episode, "opening", None)
        return None if opening is None else str(opening)

    def drawing(self) -> Drawing:
        drawing: Any = self.episode.draw() if hasattr(self.episode, "draw") else None
        if isinstance(drawing, Drawing):
            return drawing
        return Drawing(drawing.rows, drawing.caption) if drawing else Drawing([])

    def action_text(self, seat: int, action: Any) -> str:
        words = getattr(self.episode, "action_text", None)
        return str(words(seat, action) if words else action)

    def close(self) -> None:
        if hasattr(self.episode, "close"):
            self.episode.close()

    def _check_seat(self, seat: int) -> None:
        if seat < 0 or seat >= self.game.seats:
            raise _broken(
                f"asked seat {seat} to act, which does not exist: it has seats ="
                f" {self.game.seats}, counted from 0"
            )


class ShortEpisode(LiveEpisode):
    """Gives the full form to an episode with `score`, `observe()` and `play(action)`."""

    def __init__(self, episode: Any, game: LiveGame) -> None:
        super().__init__(episode, game)
        if game.seats > 2:
            raise _broken(f"has seats = {game.seats}, so its episodes need `scores` and `to_act`")
        self._turn = [0]

    def to_act(self) -> list[int]:
        if self.game.seats == 2:
            seat = int(self.episode.seat)
            self._check_seat(seat)
            self._turn[0] = seat
        return self._turn

    def observe(self, seat: int) -> Any:
        return self._observe()

    def choose(self, seat: int, action: Any) -> None:
        self._chosen = action

    def chosen(self, seat: int) -> Any:
        return self._chosen

    def advance(self) -> Any:
        stored = self._play(self._chosen)
        return self._chosen if stored is None else stored

    def replay(self, move: Any) -> None:
        self._play(move)

    def actions_of(self, move: Any) -> dict[int, Any]:
        return {self.to_act()[0]: move}

    def scores(self) -> list[float]:
        score = float(self.episode.score) + 0.0
        return [score, 1.0 - score] if self.game.seats == 2 else [score]


def _is_several(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _numbers(values: Any) -> list[float]:
    """Empty if they are not a list of numbers."""
    if isinstance(values, Mapping | set):
        return []
    try:
        return [float(value) + 0.0 for value in values]  # SQLite does not keep the sign of zero
    except (TypeError, ValueError):
        return []


def _broken(message: str) -> RuleBroken:
    return RuleBroken("illegal", message)


def _briefly(legal: object) -> str:
    shown = reprlib.Repr()
    shown.maxtuple = shown.maxlist = shown.maxset = shown.maxfrozenset = 40
    return shown.repr(legal)
