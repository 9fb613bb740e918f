"""The game: one environment, with a seat for each of its possible agents."""

import copy
from hashlib import blake2b
from typing import Any

import arena
from arena_pettingzoo.episodes import Episode, Parallel, Turns
from arena_pettingzoo.loading import Maker
from arena_pettingzoo.views import Rules

# PettingZoo declares neither how an environment is scored nor how long it may last.
_WON_OR_LOST = ("classic/chess", "classic/connect_four", "classic/go", "classic/tictactoe")
_SEEDED_BY_A_C_INT = ("classic/hanabi",)  # which the final cohort's seeds would overflow


class Game:
    def __init__(
        self, make: Maker, scoring: str | None, score_range: list[float] | None, reuse: bool
    ) -> None:
        self._make, self._reuse = make, reuse
        make.check(env := make())
        self._idle = [env]
        agents = tuple(getattr(env, "possible_agents", ()))
        if not agents:
            raise arena.InputError(f"{make.id} has no possible_agents. List them: each is a seat.")
        # Copied before any seed has reached them, because a space's generator tells its seed.
        self._rules = Rules(
            agents,
            tuple(copy.deepcopy(env.action_space(agent)) for agent in agents),
            tuple(copy.deepcopy(env.observation_space(agent)) for agent in agents),
        )
        self._spaces = copy.deepcopy(self._rules.action_spaces)
        self.seats, self.family = len(agents), f"pettingzoo:{make.id}"
        self.seat_names = [str(agent) for agent in agents]
        name = make.id.rpartition("-v")[0]
        won_or_lost, self._narrow = name in _WON_OR_LOST, name in _SEEDED_BY_A_C_INT
        self.scoring = scoring or ("outcome" if won_or_lost else "points")
        if self.scoring == "outcome" and self.seats == 1:
            raise arena.InputError(f"{make.id} has one seat, so nobody wins. Leave out scoring.")
        if self.scoring == "outcome" and score_range:
            raise arena.InputError('score_range is for scoring="points". Leave it out.')
        self.score_range = score_range or ((-1, 1) if won_or_lost else None)

    def start(self, seed: int) -> Episode:
        env = self._idle.pop() if self._idle else self._make()
        kind = Parallel if self._make.api == "parallel" else Turns
        episode = kind(env, self._rules, self._spaces, self.scoring == "outcome", self._release)
        try:
            _seed_spaces(env, self._rules, seed)
            episode.begin(seed % 2**31 if self._narrow else seed)
        except BaseException:
            env.close()
            raise
        return episode

    def _release(self, env: Any, sound: bool) -> None:
        if self._reuse and sound:
            self._idle.append(env)
        else:
            env.close()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


def _seed_spaces(env: Any, rules: Rules, seed: int) -> None:
    """Either may draw from its spaces, which `reset` does not seed. The hash hides the seed."""
    own = [space(it) for it in rules.agents for space in (env.action_space, env.observation_space)]
    for number, space in enumerate([*own, *rules.action_spaces, *rules.observation_spaces]):
        digest = blake2b(f"{seed}:{number}".encode(), digest_size=8, person=b"arena-pettingzoo")
        space.seed(int.from_bytes(digest.digest(), "little"))
