"""The luck model of any game with a simulator. It holds only settings: `play` does the work."""

from __future__ import annotations

from typing import Annotated, Any, NoReturn

from msgspec import Meta

from arena.plugin.contracts import Policy, revision


@revision(1)
class Rollouts:
    """A luck model: it plays positions out, or values them exactly where the whole game is small.

    policy: who plays them out. By default, the sides that state their probabilities, or `random`.
    steps: the simulator's moves for each move of a game. By default 3,000, or more under a budget.
    """

    trained_on = ()

    def __init__(
        self,
        policy: Policy | None = None,
        steps: Annotated[int, Meta(ge=16, le=10**7)] | None = None,
    ) -> None:
        self.policy, self.steps = policy, steps

    def value(self, position: Any) -> NoReturn:
        raise ValueError(
            "rollouts is only for --luck-model. With no leaf, mcts rolls out by itself"
        )

    def check_game(self, game: Any, observation: Any) -> None:
        """Only what a policy holds is checked."""
        self.value(observation)
