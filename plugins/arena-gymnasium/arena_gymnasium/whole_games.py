"""Scores Atari by whole games and true rewards, under wrappers that give training neither."""

from typing import Any, SupportsFloat

import gymnasium

Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]
_FOR_TRAINING = ("AtariWrapper", "EpisodicLifeEnv", "ClipRewardEnv")


def hides_the_score(wrapper: object) -> bool:
    is_of_sb3 = getattr(wrapper, "__module__", "").startswith("stable_baselines3.")
    return is_of_sb3 and getattr(wrapper, "__name__", "") in _FOR_TRAINING


class Scorer(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Lies beneath those wrappers, as Stable-Baselines3's `Monitor` does."""

    points, is_over = 0.0, False

    def step(self, action: Any) -> Step:
        result: Step = self.env.step(action)
        if not self.is_over:
            self.points += float(result[1])
            self.is_over = result[2] or result[3]
        return result


class WholeGames(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Lies above them. After a lost life it lets them start the next, which presses FIRE."""

    def __init__(self, env: gymnasium.Env[Any, Any], scorer: Scorer) -> None:
        super().__init__(env)
        self._scorer = scorer

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self._scorer.points, self._scorer.is_over = 0.0, False
        if self.env.has_wrapper_attr("was_real_done"):  # The last game may have been cut short.
            self.env.set_wrapper_attr("was_real_done", True)
        return self.env.reset(**options)

    def step(self, action: Any) -> Step:
        observation, _, terminated, truncated, info = self.env.step(action)
        if terminated and not self._scorer.is_over:
            observation, _ = self.env.reset()
            terminated = self._scorer.is_over
        points, self._scorer.points = self._scorer.points, 0.0
        return observation, points, terminated, truncated, info
