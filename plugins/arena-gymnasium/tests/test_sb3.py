"""The policy `sb3`, against what Stable-Baselines3 itself does with the same model."""

import contextlib
import importlib
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import arena

pytestmark = pytest.mark.slow

SEEDS = range(3, 9)  # With batches of four, rows are used twice.
OWN = 'sources=["noise.py"]'
SMALL = {"buffer_size": 100}
WORLDS = """
import gymnasium
import numpy as np
from gymnasium import spaces

SPACES = {
    "bits": spaces.MultiBinary(3),
    "dials": spaces.MultiDiscrete([2, 3]),
    "one": spaces.Discrete(5),
    "image": spaces.Box(0, 255, (36, 36, 3), np.uint8),
    "table": spaces.Dict(a=spaces.Box(-9, 9, (2,)), b=spaces.Discrete(3)),
}

class Noise(gymnasium.Env):
    def __init__(self, sees="table", does="one"):
        self.observation_space, self.action_space = SPACES[sees], SPACES[does]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.see(), {}

    def see(self):
        self.observation_space.seed(int(self.np_random.integers(2**31)))
        self.banned = self.np_random.integers(5)
        return self.observation_space.sample()

    def action_masks(self):
        return np.arange(5) != self.banned

    def step(self, action):
        reward = float(np.sum(action) * self.np_random.random())
        return self.see(), reward, self.np_random.random() < 0.1, False, {}

gymnasium.register("Noise-v0", Noise)
"""
EXTRACTOR = """
from stable_baselines3.common.torch_layers import FlattenExtractor

class Halved(FlattenExtractor):
    def forward(self, observations):
        return super().forward(observations) / 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    pytest.importorskip("sb3_contrib")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    Path("noise.py").write_text(WORLDS)
    importlib.import_module("noise")
    yield
    gymnasium.registry.pop("Noise-v0", None)
    for name in ("noise", "extractor"):
        sys.modules.pop(name, None)


def new(algorithm, env, policy="MlpPolicy", **options):
    """Untrained, but with weights large enough for its actions to depend on what it sees."""
    import sb3_contrib
    import stable_baselines3
    import torch

    kind = getattr(stable_baselines3, algorithm, None) or getattr(sb3_contrib, algorithm)
    model = kind(policy, env, seed=0, device="cpu", **options)
    with torch.no_grad():
        for weights in model.policy.parameters():
            weights += 0.1 * torch.randn_like(weights)
    return model


def normalized(name="Pendulum-v1"):
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import VecNormalize

    env = VecNormalize(make_vec_env(name, seed=0))
    return new("PPO", env, n_steps=64, n_epochs=1).learn(64), env


def own_scores(model, env, normalizer=None, moves=20):
    """One episode at a time, through `model.predict`."""
    scores = []
    for seed in SEEDS:
        (seen, _), state, score = env.reset(seed=seed), None, 0.0
        for _ in range(moves):
            masked = type(model).__name__ == "MaskablePPO"
            masks = {"action_masks": env.unwrapped.action_masks()} if masked else {}
            seen = normalizer.normalize_obs(seen) if normalizer else seen
            action, state = model.predict(seen, state, deterministic=True, **masks)
            seen, reward, terminated, _, _ = env.step(action)
            score += reward
            if terminated:
                break
        scores.append(score)
    return pytest.approx(scores, rel=1e-3)


def scores(parameters, game, moves=20):
    """In this process, each game in its row of a batch."""
    policy = arena.load("policy", f"sb3({parameters}, batch_size=4)")
    game = arena.load("game", f"gymnasium({game})")
    policy.check_game(game, None)
    found = []
    for seed in SEEDS:
        with contextlib.closing(game.start(seed)) as episode:
            filler, row = episode.observe(), seed % 4
            policy.reset(arena.Seat(stream=seed, row=row))
            for _ in range(moves):
                rows = [episode.observe() if each == row else filler for each in range(4)]
                episode.play(policy.act_batch(game.batch(rows), budget_of([row]))[row])
                if episode.end:
                    break
            found.append(episode.score)
    return found


def budget_of(rows):
    budget = arena.Budget()
    budget.active_rows = list(rows)
    return budget


def run_scores(policy, game="gymnasium:Pendulum-v1", seeds=SEEDS, workers=1):
    run = arena.tournament(
        policy, game=game, seeds=seeds, max_moves=20, workers=workers, fresh=True
    ).run
    return [row["score"] for row in sorted(arena.export(run), key=lambda row: row["seed"])]


@pytest.mark.parametrize(
    ("algorithm", "name", "options"),
    [
        ("PPO", "Pendulum-v1", {}),
        ("PPO", "Pendulum-v1", {"use_sde": True, "policy_kwargs": {"squash_output": True}}),
        ("A2C", "CartPole-v1", {}),
        ("TRPO", "CartPole-v1", {"policy_kwargs": {"net_arch": [8]}}),
        ("ARS", "Pendulum-v1", {}),
        ("RecurrentPPO", "Pendulum-v1", {"policy": "MlpLstmPolicy"}),
        *((each, "CartPole-v1", SMALL) for each in ("DQN", "QRDQN")),
        *((each, "Pendulum-v1", SMALL) for each in ("SAC", "TD3", "DDPG", "TQC", "CrossQ")),
    ],
)
def test_every_algorithm_plays_as_it_does_by_itself(algorithm, name, options):
    model = new(algorithm, name, **options)
    model.save("model.zip")
    assert scores('model="model.zip"', f'id="{name}"') == own_scores(model, gymnasium.make(name))


@pytest.mark.parametrize(
    ("algorithm", "policy", "args"),
    [
        ("PPO", "CnnPolicy", {"sees": "image"}),
        ("PPO", "MultiInputPolicy", {"does": "bits"}),
        ("MaskablePPO", "MultiInputPolicy", {}),
        ("MaskablePPO", "MultiInputPolicy", {"does": "dials"}),
    ],
)
def test_images_dicts_and_masks(algorithm, policy, args):
    env = gymnasium.make("Noise-v0", **args)
    model = new(algorithm, env, policy, n_steps=64)
    model.save("model.zip")
    game = f'id="Noise-v0", {OWN}, args={args}, extras=["action_mask"]'
    assert scores('model="model.zip"', game) == own_scores(model, env)


@pytest.mark.parametrize(
    ("algorithm", "name", "args", "options"),
    [
        ("PPO", "Pendulum-v1", {}, {}),
        ("SAC", "Pendulum-v1", {}, SMALL),
        ("DQN", "Noise-v0", {}, SMALL),
        ("PPO", "Noise-v0", {"does": "bits"}, {}),
        ("PPO", "Noise-v0", {"does": "dials"}, {}),
        ("MaskablePPO", "Noise-v0", {}, {}),
        ("MaskablePPO", "Noise-v0", {"does": "dials"}, {}),
    ],
)
def test_samples_have_the_models_own_distribution(algorithm, name, args, options):
    from scipy.stats import ks_2samp

    env, size = gymnasium.make(name, **args), 1000
    model = new(algorithm, env, "MultiInputPolicy" if "Noise" in name else "MlpPolicy", **options)
    model.exploration_rate = 0.3 * (algorithm == "DQN")
    model.save("model.zip")
    policy = arena.load("policy", f'sb3(model="model.zip", deterministic=false, batch_size={size})')
    extras = ["action_mask"] if algorithm == "MaskablePPO" else ["reward"]
    game = arena.load("game", f'gymnasium(id="{name}", args={args}, extras={extras}, {OWN})')
    seen = game.start(0).observe()
    for row in range(size):
        policy.reset(arena.Seat(stream=row, row=row))
    ours = policy.act_batch(game.batch([seen] * size), budget_of(range(size))).reshape(size, -1)
    masks = {"action_masks": seen["action_mask"]} if "action_mask" in seen else {}
    theirs = [model.predict(seen["observation"], **masks)[0] for _ in range(size)]
    theirs = np.reshape(theirs, (size, -1))
    assert len(np.unique(ours)) > 1
    for one, other in zip(ours.T, theirs.T, strict=True):
        assert ks_2samp(one.astype(float), other, method="asymp").statistic < 0.08
        assert "Noise" not in name or set(one) == set(other)


@pytest.mark.parametrize(
    ("model_file", "statistics", "parameter"),
    [
        ("ppo.zip", "ppo_vecnormalize.pkl", ""),
        ("ppo.zip", "ppo/vecnormalize.pkl", ""),
        ("ppo.zip", "vec_normalize.pkl", ""),
        ("rl_64_steps.zip", "rl_vecnormalize_64_steps.pkl", ""),
        ("ppo.zip", "other.pkl", ', normalize="other.pkl"'),
    ],
)
def test_statistics_are_found_and_used(model_file, statistics, parameter):
    model, env = normalized()
    model.save(model_file)
    Path(statistics).parent.mkdir(exist_ok=True)
    env.save(statistics)
    expected = own_scores(model, gymnasium.make("Pendulum-v1"), env)
    assert scores(f'model="{model_file}"{parameter}', 'id="Pendulum-v1"') == expected
    assert scores(f'model="{model_file}", normalize=false', 'id="Pendulum-v1"') != expected


def test_bad_input_names_its_cause():
    model, env = normalized()
    model.save("normalized.zip")
    env.save("vecnormalize.pkl")  # It could be any of these models'.
    new("PPO", "CartPole-v1").save("pole.zip")
    new("MaskablePPO", "CartPole-v1").save("masked.zip")
    Path("half.zip").write_bytes(Path("pole.zip").read_bytes()[:5000])
    for parameters, name, message in [
        ('model="normalized.zip"', "Pendulum-v1", "Save them beside it as normalized_vecn"),
        ('model="pole.zip", normalize="vecnormalize.pkl"', "CartPole-v1", "Name its own"),
        ('model="pole.zip", normalize="pole.zip"', "CartPole-v1", "holds no VecNormalize"),
        ('model="half.zip"', "CartPole-v1", "not a whole Stable-Baselines3 model"),
        ('model="pole.zip"', "Pendulum-v1", "the model's observations are Box"),
        ('model="pole.zip", device="abacus"', "CartPole-v1", "cannot use the device"),
        ('model="masked.zip"', "CartPole-v1", r'Add extras=\["action_mask"\]'),
    ]:
        with pytest.raises(ValueError, match=message):
            scores(parameters, f'id="{name}"')


def with_own_extractor():
    Path("extractor.py").write_text(EXTRACTOR)
    importlib.invalidate_caches()
    halved = importlib.import_module("extractor").Halved
    return new("PPO", "Pendulum-v1", policy_kwargs={"features_extractor_class": halved})


def test_a_class_of_ones_own_is_given_in_sources(tmp_path):
    model = with_own_extractor()
    model.save("model.zip")
    del sys.modules["extractor"]
    sys.path.remove(str(tmp_path))
    with pytest.raises(arena.InputError, match=r'sources=\["extractor.py"\]'):
        arena.load("policy", "sb3:model.zip")
    found = scores('model="model.zip", sources=["extractor.py"]', 'id="Pendulum-v1"')
    assert found == own_scores(model, gymnasium.make("Pendulum-v1"))


def test_a_sampling_recurrent_game_depends_on_its_seed_alone():
    new("RecurrentPPO", "CartPole-v1", "MlpLstmPolicy").save("model.zip")
    spec, game = (
        'sb3(model="model.zip", deterministic=false, batch_size=4)',
        "gymnasium:CartPole-v1",
    )
    together = run_scores(spec, game, range(24))
    assert len(set(together)) > 3
    assert run_scores(spec, game, range(23, 6, -1), workers=2) == together[7:]


def test_statistics_that_were_found_are_fingerprinted_and_frozen():
    model, env = normalized()
    model.save("ppo.zip")
    env.save("ppo_vecnormalize.pkl")
    before = own_scores(model, gymnasium.make("Pendulum-v1"), env)
    arena.freeze("kept", "sb3:ppo.zip")
    env.obs_rms.mean += 1
    env.save("ppo_vecnormalize.pkl")
    after = own_scores(model, gymnasium.make("Pendulum-v1"), env)
    options = {"game": "gymnasium:Pendulum-v1", "seeds": SEEDS, "max_moves": 20, "workers": 1}
    rows = list(arena.export(arena.match("live=sb3:ppo.zip", "kept", **options).run))
    assert len({row["fingerprint"] for row in rows}) == 2
    assert [row["score"] for row in rows if row["policy"] == "kept"] == before
    assert [row["score"] for row in rows if row["policy"] == "live"] == after


def test_a_model_in_memory_plays_with_its_statistics_and_its_own_classes():
    model, env = normalized()
    assert run_scores(model) == own_scores(model, gymnasium.make("Pendulum-v1"), env)
    model = with_own_extractor()
    Path("extractor.py").unlink()
    assert run_scores(model) == own_scores(model, gymnasium.make("Pendulum-v1"))


def test_a_model_in_memory_is_saved_alike_until_it_learns():
    from arena_gymnasium.sb3.files import save

    def saved():
        save(model, Path("model.zip"))
        return Path("model.zip").read_bytes()

    model, _ = normalized()
    first = saved()
    model.action_space.sample()
    assert saved() == first
    model.learn(64)
    assert saved() != first
