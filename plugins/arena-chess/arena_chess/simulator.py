"""Looking ahead in chess, under the rules of the referee's own episodes. Compiled."""

from random import Random
from typing import Any, Final

from arena_chess.adjudication import Adjudication
from arena_chess.episode import Episode
from arena_chess.position import Position
from arena_chess.shortcut import guess

_NO_ADJUDICATION: Final = Adjudication()


class Simulator:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self.end = episode.end
        self.seat = episode.seat
        self.scores = (episode.score, 1.0 - episode.score)

    def __reduce__(self) -> tuple[Any, ...]:
        return simulator_of, (self.observe(),)

    @property
    def legal(self) -> tuple[str, ...]:
        return self.observe().legal

    def after(self, action: str) -> "Simulator":
        episode = self._episode.branch()
        episode.play(action)
        return Simulator(episode)

    def observe(self) -> Position:
        return self._episode.observe()

    def rollout(self, seed: int) -> tuple[float, float]:
        """Guessing at moves is far faster than listing them. It castles only if it must."""
        episode, random = self._episode.branch(), Random(seed)
        while episode.end is None:
            position = episode.observe()
            move = guess(position.squares, position.white_to_move, random.getrandbits(31))
            episode.play(move or random.choice(position.legal))
        return episode.score, 1.0 - episode.score


def simulator_of(position: Position) -> Simulator:
    """The game is played through again, since the rules of drawing depend on its past."""
    episode = Episode(position.opening, _NO_ADJUDICATION)
    for move in position.moves:
        episode.play(move)
    return Simulator(episode)
