"""Wrappers, clipping, extras, metrics and batches."""

import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import arena
from arena.testing import assert_conforms

WALK = """
import gymnasium

class Walk(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(3)
    observation_space = gymnasium.spaces.Discrete(4)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps, self.trail = 0, []
        return 0, {"trail": self.trail}

    def action_masks(self):
        return [action != self.steps for action in range(3)]

    def step(self, action):
        self.steps += 1
        info = {"cost": action, "trail": self.trail, "marks": len(self.trail)}
        if self.steps == 3:
            info["is_success"] = action == 1
        return self.steps, 10 * action, self.steps == 3, False, info

class Doubled(gymnasium.RewardWrapper):
    def reward(self, reward):
        return 2 * reward

gymnasium.register("Walk-v0", Walk, disable_env_checker=True)
"""
OWN = 'id="Walk-v0", sources=["walk.py"]'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("walk.py").write_text(WALK)
    yield
    gymnasium.registry.pop("Walk-v0", None)
    sys.modules.pop("walk", None)


def load(parameters):
    return arena.load("game", f"gymnasium({parameters})")


def played(parameters, actions):
    episode = load(parameters).start(0)
    for action in actions:
        episode.play(action)
    return episode


@pytest.mark.parametrize(
    ("name", "recorded"),
    [
        ("CartPole-v1", [(29, 29), (18, 18)]),
        ("Blackjack-v1", [(1, 1), (1, -1)]),
        ("Pendulum-v1", [(200, -1033.738083), (200, -1151.698427)]),
    ],
)
def test_random_play_goes_as_it_was_recorded(name, recorded):
    game = load(f'id="{name}"')
    for seed, (length, score) in enumerate(recorded, 1):
        episode, moves = game.start(seed), 0
        while episode.end is None:
            episode.play(episode.rules.random_action())
            moves += 1
        assert (moves, episode.score) == (length, pytest.approx(score))


def test_wrappers_apply_in_order_and_set_the_cap():
    stack = '{"FrameStackObservation": {"stack_size": 3}}'
    limit = '{"gymnasium.wrappers.TimeLimit": {"max_episode_steps": 7}}'
    game = load(f'id="CartPole-v1", wrappers=[{stack}, "FlattenObservation", {limit}]')
    assert (game.start(0).observe().shape, game.max_moves) == ((12,), 7)
    assert game.family == "gymnasium:CartPole-v1"


def test_a_wrapper_of_ones_own_must_be_among_the_sources():
    assert played(f'{OWN}, wrappers=["walk:Doubled"]', [1, 2]).score == 60
    with pytest.raises(arena.InputError, match=r'sources=\["walk.py"\]'):
        load('id="CartPole-v1", wrappers=["walk:Doubled"]')


def test_only_gymnasiums_own_code_is_trusted_to_leave_global_generators_alone():
    assert not load('id="CartPole-v1", wrappers=["FlattenObservation"]').global_generators
    assert load(OWN).global_generators
    assert load(
        'id="CartPole-v1", wrappers=["walk:Doubled"], sources=["walk.py"]'
    ).global_generators


def test_clipping_plays_and_stores_the_nearest_bound():
    episode = load('id="Pendulum-v1", clip=true').start(0)
    assert [episode.play(it) for it in ([9], np.float32([-np.inf]), [0.5])] == [[2], [-2], [0.5]]
    assert episode.score == played('id="Pendulum-v1"', [[2], [-2], [0.5]]).score
    for wrong in (np.float32([np.nan]), 1.0, ["1"]):
        with pytest.raises(arena.IllegalAction):
            episode.play(wrong)


def test_extras_are_copies_of_the_last_step():
    episode = load(f'{OWN}, extras=["reward", "info", "action_mask"]').start(0)
    assert episode.observe()["reward"] == 0
    episode.observe()["info"]["trail"].append("mark")
    episode.play(2)
    seen = episode.observe()
    assert (seen["observation"], seen["reward"], seen["info"]["marks"]) == (1, 20, 0)
    assert (seen["action_mask"].tolist(), seen.legal) == ([True, False, True], (0, 2))


def test_a_mask_in_info_is_found():
    [taxi] = [name for name in gymnasium.registry if name.startswith("Taxi-")]
    _, info = gymnasium.make(taxi).reset(seed=5)
    seen = load(f'id="{taxi}", extras=["action_mask"]').start(5).observe()
    assert list(seen) == ["observation", "action_mask"]
    assert seen["action_mask"].tolist() == info["action_mask"].tolist()


def test_metrics_sum_up_info():
    texts = {name: f"{name}(cost)" for name in ("sum", "mean", "min", "max", "last")}
    texts |= {"won": "is_success", "fell": "any(fell)"}
    episode = played(f"{OWN}, metrics={texts}", [2, 0, 1])
    assert episode.metrics() == dict(zip(texts, [3, 1, 0, 2, 1, 1, 0], strict=True))


def test_a_metric_that_info_never_had_is_an_error_unless_the_episode_was_cut_short():
    assert played(f'{OWN}, metrics=["is_success"]', [1]).metrics() == {"is_success": 0}
    with pytest.raises(arena.InputError, match=r"no step had 'success'.*'is_success'"):
        played(f'{OWN}, metrics=["success"]', [1, 1, 1]).metrics()
    with pytest.raises(arena.InputError, match="must be one number"):
        played(f'{OWN}, metrics=["trail"]', [1])


@pytest.mark.slow
def test_a_gate_can_use_success_and_random_keeps_to_the_mask():
    game = f'gymnasium({OWN}, metrics=["is_success"], extras=["action_mask", "info"])'
    assert_conforms(game)
    Path("one.py").write_text("def act(observation):\n    return 1\n")
    gate = "lower(delta.is_success) > 0"
    assert arena.match("one.py", "random", game=game, gates=gate, workers=1).verdict == "pass"
    games = [row["actions"] for row in arena.export() if row["policy"] == "random"]
    assert [set(step) for step in zip(*games, strict=True)] == [{1, 2}, {0, 2}, {0, 1}]


@pytest.mark.parametrize("name", ["Pendulum-v1", "Blackjack-v1", "FrozenLake-v1"])
def test_a_batch_is_what_a_vector_environment_gives(name):
    observations, info = gymnasium.make_vec(name, 3, "sync").reset(seed=[4, 5, 6])
    for extras, expected in (
        ("[]", observations),
        ('["info", "reward"]', {"observation": observations, "reward": np.zeros(3), "info": info}),
    ):
        game = load(f'id="{name}", extras={extras}')
        batch = game.batch([game.start(seed).observe() for seed in (4, 5, 6)])
        assert data_equivalence(dict(batch) if extras != "[]" else batch, expected, exact=True)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ('wrappers=["FlatenObservation"]', "Did you mean 'FlattenObservation'"),
        ('wrappers=["FrameStackObservation"]', "stack_size"),
        ('wrappers=[{"FrameStackObservation": 4}]', "must be a table"),
        ('wrappers=["ClipAction"]', "ClipAction refuses this environment"),
        ('wrappers=["nowhere:Wrapper"]', "No module 'nowhere'"),
        ('extras=["rewards"]', "Did you mean 'reward'"),
        ('extras=["action_mask"]', "neither info"),
        ('metrics=["sum(cost)"]', "needs a name"),
        ('metrics={"cost": "total(cost)"}', "Choose from: last"),
    ],
)
def test_bad_options_name_their_cause(parameters, message):
    with pytest.raises(arena.InputError, match=message):
        load(f'id="CartPole-v1", {parameters}')
