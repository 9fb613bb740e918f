"""A user's own `pyspiel.Bot` or `policy.Policy`."""

import inspect
import math
from typing import Any

import numpy as np
import pyspiel

import arena
from arena_openspiel.player import Player, whole_state
from arena_openspiel.rules import FIELDS, Rules
from arena_openspiel.timeline import SIMULTANEOUS, apply, pick


class _Maker:
    """Calls a user's class or function with what it asks for by name."""

    def __init__(self, make: Any, args: dict[str, Any], offered: tuple[str, ...]) -> None:
        self._make, self._args = make, args
        try:
            signature = inspect.signature(make)
            self._wanted = [it for it in offered if it in signature.parameters and it not in args]
            signature.bind(**dict.fromkeys(self._wanted), **args)
        except (TypeError, ValueError) as error:
            raise arena.InputError(
                f"its target cannot be called: {error}. Name a Python class or function whose "
                f"parameters are among {', '.join(offered)}, and give any others in args"
            ) from None

    def __call__(self, **offered: Any) -> Any:
        return self._make(**{name: offered[name] for name in self._wanted}, **self._args)


class UsersBot(Player):
    """Drives a bot as OpenSpiel's `evaluate_bots` does, on a state of its own."""

    reads_hidden = True

    def __init__(self, make: Any, args: dict[str, Any]) -> None:
        self._maker = _Maker(make, args, ("game", "player_id", "seed", "rng"))

    def check_game(self, game: Any, observation: Any) -> None:
        self._make(game.rules, observation.seat, 0)

    def _make(self, rules: Rules, seat: int, seed: int) -> Any:
        rng = np.random.RandomState(seed)
        bot = self._maker(game=rules.game, player_id=seat, seed=seed, rng=rng)
        if not callable(getattr(bot, "step", None)):
            raise arena.InputError(
                f"its target gave a {type(bot).__name__}, which has no step(state). "
                "For a policy with action_probabilities, use openspiel_policy"
            )
        return bot

    def reset(self, seat: arena.Seat) -> None:
        super().reset(seat)
        self._bot = self._make(self.rules, seat.index, self.new_seed())
        self._state = seat.hidden.new_state()
        self._told = 0  # how many of the game's moves it has made or heard of
        self._stepped = -1
        # The base class's restart_at only raises, and its restart does nothing.
        inherited = getattr(type(self._bot), "restart_at", None) in (None, pyspiel.Bot.restart_at)
        if not inherited:
            self._bot.restart_at(self._state.clone())
        elif hasattr(self._bot, "restart"):
            self._bot.restart()

    def act(self, observation: Any, budget: arena.Budget) -> Any:
        for move in self.seat.hidden.moves[self._told :]:
            player = self._state.current_player()
            if player == SIMULTANEOUS:
                self._tell("inform_actions", move)
            elif self._told != self._stepped:
                self._tell("inform_action", player, move)
            apply(self._state, move)
            self._told += 1
        self._stepped = self._told
        return self._bot.step(self._state.clone())

    def _tell(self, method: str, *news: Any) -> None:
        if inform := getattr(self._bot, method, None):
            inform(self._state, *news)


class UsersPolicy(Player):
    """Draws each action from the policy's probabilities, with the seat's stream."""

    def __init__(self, found: Any, args: dict[str, Any], whole_state: bool) -> None:
        self.reads_hidden = whole_state
        if inspect.isclass(found) or not hasattr(found, "action_probabilities"):
            self._maker: Any = _Maker(found, args, ("game",))
        elif args:
            raise arena.InputError("its target is an object, and takes no args. Name its class")
        else:
            self._maker = lambda game: found
        self._policies: dict[str, Any] = {}  # by game: making one may mean solving the game

    def check_game(self, game: Any, observation: Any) -> None:
        try:
            self._chances(game.rules, observation)
        except LookupError as error:
            raise arena.InputError(
                f"it does not know the information state {error}. Give the game that it was "
                "made for, with the same parameters"
            ) from None

    def probabilities(self, observation: Any) -> dict[int, float]:
        return dict(self._chances(self.rules, observation))

    def act(self, observation: Any, budget: arena.Budget) -> Any:
        """As Arena draws in a run."""
        return pick(self._chances(self.rules, observation), self.seat.random.random())

    def _chances(self, rules: Rules, view: Any) -> list[tuple[int, float]]:
        policy = self._policy(rules)
        if self.reads_hidden or rules.perfect_information:
            given = _ask(policy, whole_state(view).clone(), view.seat, rules)
        elif isinstance(policy, pyspiel.Policy):  # C++ takes no stand-in for a state.
            given = policy.get_state_policy(view.information_state_string)
        else:
            given = _ask(policy, _SeatsState(rules, view), view.seat, rules)
        chances = sorted((int(action), float(chance)) for action, chance in dict(given).items())
        total = sum(chance for _, chance in chances)
        if not math.isclose(total, 1, abs_tol=1e-4) or min(it for _, it in chances) < 0:
            raise arena.InputError(
                f"its probabilities must be 0 or more and add up to 1, but are {given!r:.200}"
            )
        return chances

    def _policy(self, rules: Rules) -> Any:
        if rules.text not in self._policies:
            policy = self._maker(game=rules.game)
            if not hasattr(policy, "action_probabilities"):
                raise arena.InputError(
                    f"its target gave a {type(policy).__name__}, which has no "
                    "action_probabilities(state). For a bot with step, use openspiel_bot"
                )
            self._policies[rules.text] = policy
        return self._policies[rules.text]


def _ask(policy: Any, state: Any, seat: int, rules: Rules) -> Any:
    if isinstance(policy, pyspiel.Policy) and not rules.takes_turns:
        return policy.get_state_policy(state, seat)
    return policy.action_probabilities(state, *([] if rules.takes_turns else [seat]))


class _SeatsState:
    """Stands in for a `pyspiel.State`, and answers only with what one seat knows."""

    def __init__(self, rules: Rules, view: Any) -> None:
        self._rules, self._view = rules, view

    def get_game(self) -> Any:
        return self._rules.game

    def num_players(self) -> int:
        return self._rules.seats

    def current_player(self) -> int:
        return int(self._view.seat) if self._rules.takes_turns else SIMULTANEOUS

    def is_simultaneous_node(self) -> bool:
        return not self._rules.takes_turns

    def is_chance_node(self) -> bool:
        return False

    def is_terminal(self) -> bool:
        return False

    def legal_actions(self, player: int | None = None) -> list[int]:
        return list(self._own(player).legal)

    def legal_actions_mask(self, player: int | None = None) -> list[int]:
        legal = set(self.legal_actions(player))
        return [int(each in legal) for each in range(self._rules.game.num_distinct_actions())]

    def __getattr__(self, name: str) -> Any:
        if name not in FIELDS:
            raise _not_known(f"state.{name}")

        def field(player: int | None = None) -> Any:
            value = getattr(self._own(player), name)
            return value if isinstance(value, str) else value.ravel().tolist()

        return field

    def _own(self, player: int | None) -> Any:
        if player not in (None, self._view.seat):
            raise _not_known(f"the view of seat {player}")
        return self._view


class _NotKnown(arena.InputError, AttributeError):
    """An AttributeError too, so that `hasattr` works on the stand-in."""


def _not_known(what: str) -> _NotKnown:
    return _NotKnown(
        f"it asked for {what}, which is more than its seat knows. whole_state=true hands it the "
        "real state, and marks its results"
    )
