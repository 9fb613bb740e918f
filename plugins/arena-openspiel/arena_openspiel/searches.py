"""OpenSpiel's C++ searches. Each move gets a new bot, which fits that move's budget."""

import time
from typing import Any

import pyspiel

import arena
from arena_openspiel.loading import quiet, reason
from arena_openspiel.player import Player, whole_state

_USUAL_SIMULATIONS = 1_000
_MOST_SIMULATIONS = 2**31 - 1
_MEMORY_MB = 1_000
_NO_TIME_LIMIT = -1.0


class _Search(Player):
    trained_on = ()
    metered = True

    def __init__(self, simulations: int | None, uct_c: float, rollouts: int) -> None:
        self._simulations, self._uct_c, self._rollouts = simulations, uct_c, rollouts
        self._pace = 0.0  # the seconds that a simulation took in its last search

    def check_game(self, game: Any, observation: Any) -> None:
        if not game.rules.takes_turns:
            raise arena.InputError(
                "it needs seats that take turns. Wrap the game: "
                f"openspiel:turn_based_simultaneous_game(game={game.rules.game})"
            )

    def act(self, observation: Any, budget: arena.Budget) -> Any:
        """With a limit on time, OpenSpiel ignores the count. So a count is fitted to the time."""
        count, seconds = self._limits(budget)
        if seconds != _NO_TIME_LIMIT and count < _MOST_SIMULATIONS:
            if not self._pace:
                self._timed(observation, 2, _NO_TIME_LIMIT)
            count = max(2, min(count, int(seconds / self._pace))) if self._pace else 2
            seconds = _NO_TIME_LIMIT
        action, spent = self._timed(observation, count, seconds)
        if spent is not None:
            budget.spend(spent)
        return action

    def _timed(self, observation: Any, count: int, seconds: float) -> tuple[Any, int | None]:
        started = time.perf_counter()
        action, spent = self._search(observation, count, seconds)
        self._pace = (time.perf_counter() - started) / spent if spent else self._pace
        return action, spent

    def _search(self, observation: Any, simulations: int, seconds: float) -> tuple[Any, int | None]:
        """Its action, and its simulations if they are known."""
        raise NotImplementedError

    def reset(self, seat: arena.Seat) -> None:
        super().reset(seat)
        self._pace = 0.0  # Simulations are longest at the start of a game.

    def _limits(self, budget: arena.Budget) -> tuple[int, float]:
        """Simulations and seconds."""
        times = [] if budget.time_ms is None else [budget.time_ms]
        if budget.clock_ms is not None:
            times.append(min(budget.clock_ms / 40 + budget.increment_ms, budget.clock_ms / 2))
        counts = [each for each in (self._simulations, budget.work) if each is not None]
        count = min(counts, default=_MOST_SIMULATIONS if times else _USUAL_SIMULATIONS)
        # The first simulation only values the root, so it takes two to have a move.
        count = max(2, min(count, _MOST_SIMULATIONS))
        return count, 0.9 * min(times) / 1000 if times else _NO_TIME_LIMIT

    def _evaluator(self) -> Any:
        return pyspiel.RandomRolloutEvaluator(self._rollouts, self.new_seed())


class Mcts(_Search):
    reads_hidden = True

    def __init__(self, simulations: int | None, uct_c: float, rollouts: int, solve: bool) -> None:
        super().__init__(simulations, uct_c, rollouts)
        self._solve = solve

    def check_game(self, game: Any, observation: Any) -> None:
        super().check_game(game, observation)
        if game.rules.game.get_type().reward_model != pyspiel.GameType.RewardModel.TERMINAL:
            raise arena.InputError(
                "it needs a game that pays only at its end. Arena's own mcts has no such limit"
            )

    def _search(self, observation: Any, simulations: int, seconds: float) -> tuple[Any, int | None]:
        bot = pyspiel.MCTSBot(
            game=self.rules.game,
            evaluator=self._evaluator(),
            uct_c=self._uct_c,
            max_simulations=simulations,
            max_memory_mb=_MEMORY_MB,
            solve=self._solve,
            seed=self.new_seed(),
            verbose=False,
            max_wall_clock_time=seconds,
        )
        root = bot.mcts_search(whole_state(observation))
        action = root.best_child().action if root.children else observation.legal[0]
        return action, root.explore_count


class Ismcts(_Search):
    deterministic = (
        False  # With the same seed, the C++ bot still chooses another move now and then.
    )

    def check_game(self, game: Any, observation: Any) -> None:
        super().check_game(game, observation)
        information = game.rules.game.get_type().information
        if information != pyspiel.GameType.Information.IMPERFECT_INFORMATION:
            raise arena.InputError("it is for games with hidden information. Use openspiel_mcts")
        try:
            with quiet():
                _resampled(observation, 0)
        except pyspiel.SpielError as error:
            raise arena.InputError(
                f"OpenSpiel cannot deal this game's hidden cards anew ({reason(error)}). "
                "Choose one that has resample_from_infostate, such as leduc_poker"
            ) from None

    def _search(self, observation: Any, simulations: int, seconds: float) -> tuple[Any, int | None]:
        if len(observation.legal) == 1:
            return observation.legal[0], 0
        bot = pyspiel.ISMCTSBot(
            seed=self.new_seed(),
            evaluator=self._evaluator(),
            uct_c=self._uct_c,
            max_simulations=simulations,
            final_policy_type=pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT,
            use_observation_string="information_state_string" not in self.rules.fields,
            allow_inconsistent_action_sets=True,
            max_wall_clock_time=seconds,
        )
        action = bot.step(_resampled(observation, self.new_seed()))
        return action, simulations if seconds == _NO_TIME_LIMIT else None  # It does not tell.


def _resampled(view: Any, seed: int) -> Any:
    """A state that the seat cannot tell from the real one, so that the bot never holds that."""
    sampler = pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0)
    return whole_state(view).resample_from_infostate(view.seat, sampler)
