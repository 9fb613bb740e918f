"""Episodes, for each of PettingZoo's two APIs."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from arena_gymnasium.actions import Space, allowed, check_mask, convert

import arena
from arena_pettingzoo.views import Rules, View, grid_text, mask_of


class Episode:
    def __init__(
        self,
        env: Any,
        rules: Rules,
        spaces: Sequence[Space],
        by_outcome: bool,
        release: Callable[[Any, bool], None],
    ) -> None:
        self._spaces = spaces  # for views to sample from, so that `rules` stays as it is
        self._env, self.rules, self._by_outcome, self._release = env, rules, by_outcome, release
        self._seats = {agent: seat for seat, agent in enumerate(rules.agents)}
        self._returns = [0.0] * len(rules.agents)
        self._truncated = False
        self._sound, self._open = True, True
        self.to_act: list[int] = []

    def begin(self, seed: int) -> None:
        raise NotImplementedError

    def _seen_by(self, agent: Any) -> tuple[Any, Any]:
        """Its observation and its info."""
        raise NotImplementedError

    def _step(self, actions: dict[Any, Any]) -> None:
        raise NotImplementedError

    @property
    def end(self) -> str | None:
        """Truncation is no cap: it is how rock-paper-scissors, for one, ends by its rules."""
        return None if self.to_act else "truncated" if self._truncated else "terminated"

    @property
    def scores(self) -> list[float]:
        returns = self._returns_so_far()
        if not self._by_outcome:
            return list(returns)
        best = max(returns)
        share = 1.0 if returns.count(best) == 1 else 0.5
        return [share if each == best else 0.0 for each in returns]

    def _returns_so_far(self) -> list[float]:
        return self._returns

    def observe(self, seat: int) -> View:
        agent = self.rules.agents[seat]
        return View.of(agent, *self._seen_by(agent), self._spaces[seat])

    def play(self, actions: dict[int, Any]) -> dict[int, Any]:
        values, plain = {}, {}
        for seat in self.to_act:
            agent = self.rules.agents[seat]
            space = self._env.action_space(agent)
            try:
                values[agent], plain[seat] = convert(space, actions[seat])
                # A classic game would take a masked action, and end with a reward of -1.
                check_mask(space, mask_of(*self._seen_by(agent)), values[agent])
            except arena.IllegalAction as error:
                raise arena.IllegalAction(str(error), seat=seat) from None
        self._sound = False  # and so it stays, if the step raises
        self._step(values)
        self._sound = True
        return plain

    def _collect(self, rewards: Mapping[Any, float]) -> None:
        for agent, reward in rewards.items():
            self._returns[self._seat_of(agent)] += float(reward)

    def _seat_of(self, agent: Any) -> int:
        if agent not in self._seats:
            raise ValueError(f"the agent {agent!r} has no seat: list it in possible_agents")
        return self._seats[agent]

    def draw(self) -> arena.Drawing:
        text, first = _as_text(self._env.unwrapped), self.rules.agents[0]
        if text is None:
            with contextlib.suppress(Exception):  # An agent that has left is owed no observation.
                text = grid_text(first, self._env.unwrapped.observe(first))
        return arena.Drawing([], "" if text is None else text.rstrip() + "\n")

    def close(self) -> None:
        if self._open:
            self._open = False
            self._release(self._env, self._sound)


class Turns(Episode):
    """The agent-environment cycle."""

    _seen: tuple[Any, Any] | None = None  # by the agent on turn, once it has been asked for

    def begin(self, seed: int) -> None:
        self._env.reset(seed=seed)
        self._find_turn()

    def _seen_by(self, agent: Any) -> tuple[Any, Any]:
        if self._seen is None:
            self._seen = self._env.observe(agent), self._env.infos.get(agent)
        return self._seen

    def _step(self, actions: dict[Any, Any]) -> None:
        self._env.step(*actions.values())
        self._find_turn()

    def _returns_so_far(self) -> list[float]:
        """With what the other agents will be told on their next turns, in a game that is capped."""
        returns, env = list(self._returns), self._env
        for agent in (each for each in env.agents if self.to_act and each != env.agent_selection):
            returns[self._seat_of(agent)] += float(env._cumulative_rewards[agent])
        return returns

    def _find_turn(self) -> None:
        """An agent that has finished takes one last step, with no action and so with no policy."""
        env = self._env
        self._seen = None
        self.to_act = []
        for _ in range(len(env.agents)):
            agent, (_, reward, terminated, truncated, _) = env.agent_selection, env.last(False)
            self._collect({agent: reward})
            if not (terminated or truncated):
                self.to_act = [self._seat_of(agent)]
                return
            self._truncated = not terminated
            env.step(None)
            if not env.agents:
                return
        if env.agents:
            raise ValueError(f"finished agents must leave env.agents, which still has {env.agents}")


class Parallel(Episode):
    def begin(self, seed: int) -> None:
        self._observations, self._infos = self._env.reset(seed=seed)
        self._find_turn(self._env.agents)

    def _find_turn(self, live: Iterable[Any]) -> None:
        """An agent whose mask leaves it no action is waiting, and is not asked."""
        spaces = {agent: self._env.action_space(agent) for agent in live}
        masked = (it for it in spaces if allowed(spaces[it], mask_of(*self._seen_by(it))) == ())
        self._waiting = {agent: int(spaces[agent].start) for agent in masked}
        # If all are waiting the game is stuck, which Arena reports when it asks one of them.
        self.to_act = sorted(map(self._seat_of, spaces.keys() - self._waiting or spaces))

    def _seen_by(self, agent: Any) -> tuple[Any, Any]:
        return self._observations[agent], self._infos.get(agent)

    def _step(self, actions: dict[Any, Any]) -> None:
        self._observations, rewards, terminations, truncations, self._infos = self._env.step(
            {it: self._waiting[it] if it in self._waiting else actions[it] for it in self._live()}
        )
        self._collect(rewards)
        self._truncated = any(truncations[it] and not terminations.get(it) for it in truncations)
        live = (it for it in self._env.agents if not (terminations.get(it) or truncations.get(it)))
        self._find_turn(live)

    def _live(self) -> list[Any]:
        agents = enumerate(self.rules.agents)
        return [agent for seat, agent in agents if seat in self.to_act or agent in self._waiting]


def _as_text(env: Any) -> str | None:
    if "ansi" not in getattr(env, "metadata", {}).get("render_modes", ()):
        return None
    mode, env.render_mode = getattr(env, "render_mode", None), "ansi"
    try:
        text: object = env.render()
    finally:
        env.render_mode = mode
    return text if isinstance(text, str) else None
