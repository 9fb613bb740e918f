import pickle
from collections import defaultdict
from random import Random

import numpy as np
import pettingzoo
import pytest

import arena
from arena.testing import assert_conforms

pytestmark = pytest.mark.filterwarnings("ignore:.*precision lowered")

CLASSIC = [id for id in pettingzoo.aec_registry if id.startswith("classic/")]
LONG = ("classic/chess-v6", "classic/go-v6")
RELAY = """
    import gymnasium.spaces as spaces
    import numpy as np
    import pettingzoo
    from pettingzoo.utils import parallel_to_aec

    class Relay(pettingzoo.ParallelEnv):
        '''Each runner leaves after its own number of steps, and is paid its speed on each.'''

        metadata, render_mode = {"name": "relay"}, None
        possible_agents = ["short", "middle", "long"]
        actions = {
            "short": spaces.Box(1, 2, ()),
            "middle": spaces.Discrete(3, start=1),
            "long": spaces.MultiDiscrete([3]),
        }
        masks = {"middle": np.int8([1, 0, 1]), "long": (np.int8([0, 0, 1]),)}
        seen = spaces.Discrete(4)

        def action_space(self, agent):
            return self.actions[agent]

        def observation_space(self, agent):
            return self.seen

        def reset(self, seed=None, options=None):
            self.agents, self.steps = self.possible_agents[:], 0
            return dict.fromkeys(self.agents, 0), self.infos()

        def infos(self):
            return {it: {"action_mask": self.masks.get(it)} for it in self.agents}

        def step(self, actions):
            assert sorted(actions) == sorted(self.agents)
            self.steps, infos = self.steps + 1, self.infos()
            done = {it: it == self.agents[0] for it in actions}
            rewards = {it: float(np.sum(action)) for it, action in actions.items()}
            seen, truncated = dict.fromkeys(actions, self.steps), dict.fromkeys(actions, False)
            self.agents = self.agents[1:]
            return seen, rewards, done, truncated, infos

    pettingzoo.register("parallel", "relay-v0", Relay)
    pettingzoo.register("aec", "relay-v0", lambda: parallel_to_aec(Relay()))
"""


@pytest.mark.parametrize(
    "id", [pytest.param(id, marks=[pytest.mark.slow] * (id in LONG)) for id in CLASSIC]
)
def test_scores_and_turns_are_those_of_pettingzoo_s_own_loop(id):
    game = arena.load("game", f'pettingzoo(id="{id}", api="aec", scoring="points")')
    env, random = pettingzoo.make("aec", id), Random(0)
    for seed in [2**62] if id in LONG else [1, 2, 3, 2**62]:
        episode = game.start(seed)
        env.reset(seed=seed % 2**31 if "hanabi" in id else seed)
        returns = dict.fromkeys(env.possible_agents, 0)
        for agent in env.agent_iter():
            observation, reward, terminated, truncated, _ = env.last()
            returns[agent] += reward
            action = None
            if not (terminated or truncated):
                [seat] = episode.to_act
                view = pickle.loads(pickle.dumps(episode.observe(seat)))
                assert view.agent == agent
                np.testing.assert_equal(view.observation, observation)
                episode.play({seat: (action := random.choice(view.legal))})
            env.step(action)
        assert episode.scores == list(returns.values())
        assert episode.end == ("truncated" if "rps" in id else "terminated")
        episode.close()


@pytest.mark.parametrize(("api", "moves"), [("parallel", 3), ("aec", 6)])
def test_agents_of_your_own_environment_finish_early(api, moves, write):
    write("relay.py", RELAY)
    game = f'pettingzoo(id="relay_v0", sources=["relay.py"], api="{api}")'
    arena.tournament("random", field="self", game=game, seeds=range(30), workers=1)
    rows = list(arena.export())
    short, middle, long = np.transpose([[it["score"] for it in row["seats"]] for row in rows])
    assert {row["moves"] for row in rows} == {moves}
    assert 1 < short.min() < short.max() < 2
    assert (set(middle), set(long)) == ({2, 4, 6}, {6})
    assert arena.verify(workers=1).passed


def test_a_masked_action_is_blamed_on_its_seat(write):
    write("relay.py", RELAY)
    episode = arena.load("game", 'pettingzoo(id="relay_v0", sources=["relay.py"])').start(0)
    with pytest.raises(arena.IllegalAction, match="action_mask") as refused:
        episode.play({0: 1.5, 1: 1, 2: [0]})
    assert refused.value.seat == 2


def test_an_illegal_move_is_a_fault_and_not_a_loss(write):
    write("corner.py", "def act(view): return 0")
    result = arena.match("corner.py", "random", game="pettingzoo:tictactoe_v3", workers=1)
    assert result.verdict == "invalid"
    assert "played 0: the legal actions are" in str(result)


def test_a_board_game_is_won_or_lost_and_is_drawn():
    game = arena.load("game", "pettingzoo:classic/connect_four_v3")
    episode = game.start(0)
    for column in (0, 1, 0, 1, 0, 1):
        episode.play({episode.to_act[0]: column})
    assert episode.draw().caption.endswith("x o . . . . .\n" * 3)
    episode.play({0: 0})
    assert (game.scoring, episode.scores) == ("outcome", [1, 0])
    assert episode.draw().caption.endswith("x . . . . . .\n" + "x o . . . . .\n" * 3)


@pytest.mark.parametrize(
    ("spec", "error"),
    [
        ("pettingzoo:tictacto_v3", "Did you mean 'classic/tictactoe-v3'"),
        ('pettingzoo(id="go_v6", api="parallel")', 'only api="aec"'),
        ('pettingzoo(id="rps_v2", args={"rounds": 3})', "refuses these args.*rounds"),
        ("pettingzoo:unlisted:relay_v0", r'sources=\["unlisted.py"\]'),
    ],
)
def test_bad_input_names_the_fix(spec, error, write):
    write("unlisted.py", RELAY)
    with pytest.raises(arena.InputError, match=error):
        arena.match("random", "random", game=spec, workers=1)


@pytest.mark.slow
@pytest.mark.parametrize("id", [*CLASSIC, "butterfly/knights_archers_zombies_v11"])
def test_an_environment_plays_stores_replays_and_verifies(id):
    game = f"pettingzoo:{id}"
    assert_conforms(game)
    arena.tournament("random", field="self", game=game, seeds=range(3), workers=1)
    rows = list(arena.export())
    assert {row["seed"] for row in rows} == {0, 1, 2}
    assert "cap" not in {row["end"] for row in rows}
    assert arena.verify(sample=1, workers=1).passed
    assert "captions" in arena.leaderboard(format="html").text


UNUSUAL = """
    import gymnasium.spaces as spaces
    import numpy as np
    import pettingzoo

    class Shared:
        metadata, render_mode, possible_agents = {"name": "unusual"}, None, ["a", "b"]
        def observation_space(self, agent): return spaces.Discrete(9)

    class Waits(Shared, pettingzoo.ParallelEnv):
        def __init__(self, space, masks): self.space, self.masks = space, masks
        def action_space(self, agent): return self.space
        def seen(self):
            masks = ({"action_mask": np.array(it, bool)} for it in self.masks)
            return dict.fromkeys("ab", 0), dict(zip("ab", masks))
        def reset(self, seed=None, options=None):
            self.agents = ["a", "b"]
            return self.seen()
        def step(self, actions):
            self.agents, (seen, infos) = [], self.seen()
            paid = {it: float(np.sum(actions[it])) for it in "ab"}
            return seen, paid, dict.fromkeys("ab", True), dict.fromkeys("ab", False), infos

    class PaysLast(Shared, pettingzoo.AECEnv):
        def action_space(self, agent): return spaces.Discrete(2)
        def observe(self, agent): return 0
        def reset(self, seed=None, options=None):
            self.agents, self.agent_selection, self.infos = ["a", "b"], "a", {"a": {}, "b": {}}
            for name in ("rewards", "_cumulative_rewards", "terminations", "truncations"):
                setattr(self, name, dict.fromkeys("ab", 0))
        def step(self, action):
            if self.terminations[self.agent_selection]:
                self._was_dead_step(action)
                self._cumulative_rewards.update(dict.fromkeys(self.agents, 5))
            else:
                self.terminations, self._cumulative_rewards["a"] = dict.fromkeys("ab", True), 1

    three, two_parts = spaces.Discrete(3), spaces.MultiDiscrete([2, 3])
    pettingzoo.register("parallel", "waits-v0", lambda: Waits(three, [[0, 0, 1], [0, 0, 0]]))
    pettingzoo.register("parallel", "stuck-v0", lambda: Waits(three, [[0, 0, 0]] * 2))
    pettingzoo.register("parallel", "flat-v0", lambda: Waits(two_parts, [[0, 1, 0, 0, 1]] * 2))
    pettingzoo.register("aec", "last-v0", PaysLast)
"""


@pytest.mark.parametrize(
    ("name", "scores"), [("waits", [2, 0]), ("flat", [3, 3]), ("last", [1, 5]), ("stuck", None)]
)
def test_unusual_masks_and_rewards_are_read_as_a_plain_loop_would(write, name, scores):
    write("unusual.py", UNUSUAL)
    game = f'pettingzoo(id="{name}-v0", sources=["unusual.py"])'
    result = arena.tournament("random", field="self", game=game, seeds=range(1), workers=1)
    if scores is None:
        [failure] = result.failures
        assert failure.policy is None and "no legal action" in failure.message
    else:
        assert [seat["score"] for seat in next(iter(arena.export()))["seats"]] == scores


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("api", ["aec", "parallel"])
@pytest.mark.parametrize(
    "id",
    [
        "sisl/pursuit-v6",
        "sisl/multiwalker-v10",
        "mpe2:simple_adversary-v3",
        "mpe2:simple_spread-v4",
    ],
)
def test_returns_of_sisl_and_mpe_are_those_of_a_plain_loop(id, api):
    pytest.importorskip("mpe2")
    game = arena.load("game", f'pettingzoo(id="{id}", api="{api}", args={{"max_cycles": 20}})')
    episode, actions = game.start(3), defaultdict(list)
    while episode.end is None:
        views = {seat: episode.observe(seat) for seat in episode.to_act}
        move = {seat: it.random_action(len(actions[it.agent])) for seat, it in views.items()}
        for seat, view in views.items():
            actions[view.agent].append(move[seat])
        episode.play(move)
    env = pettingzoo.make("aec", id.replace("mpe2:", "mpe/"), max_cycles=20)
    env.reset(seed=3)
    returns = dict.fromkeys(env.possible_agents, 0.0)
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        env.step(None if terminated or truncated else actions[agent].pop(0))
    assert any(returns.values()) and episode.scores == pytest.approx(list(returns.values()))
