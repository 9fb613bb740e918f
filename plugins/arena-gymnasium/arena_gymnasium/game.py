"""The game, its episodes, and the rules that a policy is shown."""

import copy
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import arena
from arena_gymnasium.actions import Space, convert
from arena_gymnasium.loading import Env

# For an environment that declares no limit. Atari truncates by itself, at 108,000 frames.
_UNDECLARED_LIMIT = 108_000
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_HIGHLIGHTED = re.compile(r"\x1b\[4[0-7][0-9;]*m(?:\x1b\[[0-9;]*m)*[^\x1b\n]")


@dataclass(frozen=True)
class Rules:
    """A policy's own copies of the spaces, seeded for this episode."""

    action_space: Space
    observation_space: Space

    def random_action(self) -> Any:
        return self.action_space.sample()


class Episode:
    def __init__(self, env: Env, seed: int, release: Callable[[Env, bool], None]) -> None:
        self._env, self._release = env, release
        _seeded(env.action_space, seed, "environment's actions")
        _seeded(env.observation_space, seed, "environment's observations")
        self._observation, _ = env.reset(seed=seed)
        self._actions = env.action_space
        self.rules = Rules(
            _seeded(copy.deepcopy(env.action_space), seed, "policy's actions"),
            _seeded(copy.deepcopy(env.observation_space), seed, "policy's observations"),
        )
        self.score = 0.0
        self.end: str | None = None
        self._sound, self._open = True, True

    def observe(self) -> Any:
        # Many environments return their own state, and many policies normalise in place.
        return copy.deepcopy(self._observation)

    def play(self, action: Any) -> Any:
        value, plain = convert(self._actions, action)
        self._sound = False  # and so it stays, if the step raises
        self._observation, reward, terminated, truncated, _ = self._env.step(value)
        self._sound = True
        self.score += float(reward)
        self.end = "terminated" if terminated else "cap" if truncated else None
        return plain

    def draw(self) -> arena.Drawing:
        text = _as_text(self._env.unwrapped)
        if text is None:
            return arena.Drawing([], textwrap.shorten(str(self._observation), 120))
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


class Game:
    def __init__(self, make: Callable[[], Env], reuse: bool) -> None:
        self._make, self._reuse = make, reuse
        env = make()
        self._idle = [env]  # A new one has no past, so it may play once even without `reuse`.
        assert env.spec, "gymnasium.make always sets it"
        self.family = f"gymnasium:{env.spec.id}"
        self.max_moves = env.spec.max_episode_steps or _UNDECLARED_LIMIT
        self.deterministic = not env.spec.nondeterministic

    def start(self, seed: int) -> Episode:
        env = self._idle.pop() if self._idle else self._make()
        try:
            return Episode(env, seed, self._release)
        except BaseException:
            env.close()
            raise

    def _release(self, env: Env, sound: bool) -> None:
        if self._reuse and sound:
            self._idle.append(env)
        else:
            env.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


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
