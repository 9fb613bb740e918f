"""The simplest evaluator of chess."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena_chess.position import Position


class Material:
    game = "chess"
    trained_on = ()

    def __init__(self, worth: dict[str, float]) -> None:
        self._worth = [(letter, letter.lower(), value) for letter, value in worth.items()]

    def value(self, position: "Position") -> float:
        count = position.squares.count
        lead = sum(value * (count(white) - count(black)) for white, black, value in self._worth)
        return lead if position.white_to_move else -lead
