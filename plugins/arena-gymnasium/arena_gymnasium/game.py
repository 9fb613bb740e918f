"""The game, its episodes, and the rules that a policy is shown."""

import contextlib
import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, SupportsFloat

from gymnasium import registry, spaces
from numpy import ndarray

import arena
from arena_gymnasium.actions import Space, converter
from arena_gymnasium.loading import Env, Maker
from arena_gymnasium.metrics import Metric, Tally
from arena_gymnasium.observations import stacked, stacked_with_extras, with_extras

# The least and the most that one step can pay; and for some games, a whole episode.
_REWARDS = {
    "acrobot:AcrobotEnv": (-1, 0),
    "cartpole:CartPoleEnv": (0, 1),
    "cliffwalking:CliffWalkingEnv": (-100, 0),
    "mountain_car:MountainCarEnv": (-1, 0),
    "pendulum:PendulumEnv": (-16.3, 0),
}
_RETURNS = {"blackjack:BlackjackEnv": (-1, 1.5), "frozen_lake:FrozenLakeEnv": (0, 1)}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_HIGHLIGHTED = re.compile(r"\x1b\[4[0-7][0-9;]*m(?:\x1b\[[0-9;]*m)*[^\x1b\n]")


@dataclass(frozen=True)
class Rules:
    """A policy's own copies of the spaces, seeded for this episode."""

    action_space: Space
    observation_space: Space

    def random_action(self) -> Any:
        return self.action_space.sample()


@dataclass(frozen=True, kw_only=True)
class Options:
    clip: bool
    extras: tuple[str, ...]
    metrics: dict[str, Metric]


class Episode:
    def __init__(
        self, env: Env, seed: int, options: Options, release: Callable[[Env, bool], None]
    ) -> None:
        self._env, self._step, self._release = env, env.step, release
        _seeded(env.action_space, seed, "environment's actions")
        _seeded(env.observation_space, seed, "environment's observations")
        self._observation, self._info = env.reset(seed=seed)
        self._reward: SupportsFloat = 0.0
        self._convert = converter(env.action_space, options.clip)
        self._extras = options.extras
        self._tally = Tally(options.metrics) if options.metrics else None
        self.rules = Rules(
            _seeded(_copy_of(env.action_space), seed, "policy's actions"),
            _seeded(_copy_of(env.observation_space), seed, "policy's observations"),
        )
        self.score = 0.0
        self.end: str | None = None
        self._sound, self._open = True, True

    def observe(self) -> Any:
        # Many environments return their own state, and many policies normalise in place.
        seen = self._observation
        if type(seen) is ndarray and not seen.dtype.hasobject:
            seen = seen.copy("K")
        else:
            seen = copy.deepcopy(seen)
        if self._extras:
            return with_extras(self._extras, self._env, seen, float(self._reward), self._info)
        return seen

    def play(self, action: Any) -> Any:
        value, plain = self._convert(action)
        try:
            self._observation, self._reward, terminated, truncated, self._info = self._step(value)
        except BaseException:
            self._sound = False
            raise
        self.score += float(self._reward)
        if self._tally:
            self._tally.add(self._info)
        if terminated or truncated:
            self.end = "terminated" if terminated else "cap"
        return plain

    def metrics(self) -> dict[str, float]:
        return self._tally.totals(self._info, over=self.end is not None) if self._tally else {}

    def draw(self) -> arena.Drawing:
        text = _as_text(self._env.unwrapped)
        if text is None:
            return arena.Drawing([])
        lines = _COLOUR.sub("", _HIGHLIGHTED.sub("@", text)).splitlines()
        # Gymnasium's own text games name the last action on a line such as "  (Left)".
        notes = [line for line in lines if line.lstrip().startswith("(")]
        rows = [line for line in lines if line and line not in notes]
        width = max(map(len, rows), default=0)
        return arena.Drawing([row.ljust(width) for row in rows], " ".join(map(str.strip, notes)))

    def close(self) -> None:
        if self._open:
            self._open = False
            self._release(self._env, self._sound)


def _score_range(spec: Any) -> tuple[float, float] | None:
    """Known for the environments that Gymnasium registers, unless an argument changes them."""
    usual, name = registry.get(spec.id), str(spec.entry_point).rpartition(".")[2]
    if usual is None or spec.kwargs != usual.kwargs or spec.additional_wrappers:
        return None
    if name in _REWARDS and spec.max_episode_steps:
        low, high = _REWARDS[name]
        return low * spec.max_episode_steps, high * spec.max_episode_steps
    return _RETURNS.get(name)


class Game:
    def __init__(self, make: Maker, reuse: bool, options: Options) -> None:
        self._make, self._options = make, options
        env = make()
        self._idle = [env]  # A new one has no past, so it may play once even without `reuse`.
        spec = env.spec or env.unwrapped.spec  # A wrapper has none if it could not copy it.
        assert spec, "gymnasium.make always sets it"
        self.family = f"gymnasium:{spec.id}"
        self.max_moves = spec.max_episode_steps
        self.score_range = _score_range(spec) if make.only_gymnasium else None
        # The few whose range is known are also known to leave nothing behind them.
        self._reuse = reuse or (self.score_range is not None and not make.layers)
        self.deterministic = not spec.nondeterministic
        self.global_generators = not make.only_gymnasium  # Its own code draws from `np_random`.
        self.metrics = tuple(options.metrics)
        self.action_space, self.observation_space = env.action_space, env.observation_space
        self.extras, self.wrappers, self.args = options.extras, make.layers, make.args
        if "action_mask" in self.extras:  # Without a mask, refuse now and not in the first game.
            with contextlib.closing(self.start(0)) as episode:
                episode.observe()

    def start(self, seed: int) -> Episode:
        env = self._idle.pop() if self._idle else self._make()
        try:
            return Episode(env, seed, self._options, self._release)
        except BaseException:
            env.close()
            raise

    def batch(self, observations: list[Any]) -> Any:
        stack = stacked_with_extras if self.extras else stacked
        return stack(self.observation_space, observations)

    def _release(self, env: Env, sound: bool) -> None:
        if self._reuse and sound:
            self._idle.append(env)
        else:
            env.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def _copy_of(space: Space) -> Space:
    """One that is about to be seeded. To copy its generator would take most of the time."""
    if type(space) not in (spaces.Box, spaces.Discrete):
        return copy.deepcopy(space)
    twin = object.__new__(type(space))
    for name, value in vars(space).items():
        vars(twin)[name] = value.copy() if isinstance(value, ndarray) else value
    return twin


def _seeded(space: Space, seed: int, stream: str) -> Space:
    """A NumPy generator tells whoever holds it what its seed was, so that must be one-way."""
    digest = blake2b(f"{seed}:{stream}".encode(), digest_size=8, person=b"arena-gymnasium")
    space.seed(int.from_bytes(digest.digest(), "little"))
    return space


def _as_text(env: Env) -> str | None:
    if "ansi" not in env.metadata.get("render_modes", ()):
        return None
    mode, env.render_mode = env.render_mode, "ansi"
    try:
        text: object = env.render()
    finally:
        env.render_mode = mode
    return text if isinstance(text, str) else None
