"""Models that RL Zoo itself has trained score in Arena what they score in RL Zoo's own test env."""

import subprocess
import sys
import warnings
from pathlib import Path
from random import Random

import pytest

import arena

pytestmark = pytest.mark.slow

SMALL = "policy: MlpPolicy\n  n_timesteps: 256\n  policy_kwargs: dict(net_arch=[8])"
TIME = "rl_zoo3.wrappers.TimeFeatureWrapper"
STACK = "stable_baselines3.common.vec_env.VecFrameStack"
RUNS = {
    "normalised and stacked": (
        "ppo",
        "Pendulum-v1",
        "n_steps: 64, normalize: true, frame_stack: 3",
    ),
    "off-policy": ("dqn", "CartPole-v1", "buffer_size: 500, normalize: true"),
    "stacked first": (
        "a2c",
        "Pendulum-v1",
        f"normalize: true, vec_env_wrapper: [{{{STACK}: {{n_stack: 2}}}}]",
    ),
    "wrapped": ("sac", "Pendulum-v1", f"learning_starts: 240, env_wrapper: {TIME}"),
}
SEEDS = range(3)


def zoo_scores(algorithm, name, model):
    from rl_zoo3 import ALGOS, create_test_env, get_saved_hyperparams

    network = ALGOS[algorithm].load(model, device="cpu")
    for seed in SEEDS:
        settings, folder = get_saved_hyperparams(str(model.with_name(name)), test_mode=True)
        env = create_test_env(name, 1, folder, seed, should_render=False, hyperparams=settings)
        env.seed(seed)
        observation, total, done = env.reset(), 0.0, [False]
        while not done[0]:
            observation, reward, done, _ = env.step(
                network.predict(observation, deterministic=True)[0]
            )
            total += float(reward[0])
        yield total


@pytest.mark.parametrize("run", RUNS)
def test_every_model_of_a_run_scores_as_in_the_zoo(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warnings.simplefilter("ignore")
    pytest.importorskip("rl_zoo3")
    algorithm, name, settings = RUNS[run]
    Path("zoo.yml").write_text(f"{name}:\n  {SMALL}\n  " + settings.replace(", ", "\n  "))
    flags = f"--algo {algorithm} --env {name} --conf-file zoo.yml --seed 1 --num-threads 1"
    flags += " --eval-freq 128 --eval-episodes 1 --save-freq 128 --device cpu"
    subprocess.run([sys.executable, "-m", "rl_zoo3.train", *flags.split()], check=True)
    folder = Path("logs", algorithm, f"{name}_1")
    models = [folder / f"{it}.zip" for it in (name, "best_model", "rl_model_128_steps")]
    sides, game = [f"{it.stem}=sb3:{it}" for it in models], f"gymnasium:{name}"
    with arena.warm_workers(1):
        if run == "wrapped":
            with pytest.raises(arena.InputError, match=f'wrappers=\\["{TIME}"'):
                arena.tournament(*sides, game=game, seeds=SEEDS)
            game = f'gymnasium(id="{name}", wrappers=["{TIME}"])'
        Path("picked.zip").symlink_to(models[1])
        with pytest.raises(arena.InputError, match="is a link"):
            arena.tournament("sb3:picked.zip", game=game, seeds=SEEDS)
        arena.tournament(*sides, game=game, seeds=SEEDS)
    for model in models:
        scores = [row["score"] for row in arena.export() if row["policy"] == model.stem]
        assert scores == pytest.approx(list(zoo_scores(algorithm, name, model)), rel=1e-3)


def test_atari_is_scored_by_whole_games_as_the_monitor_does():
    warnings.simplefilter("ignore")
    pytest.importorskip("ale_py")
    from stable_baselines3.common.env_util import make_atari_env

    name, wrapper = "ale_py:SpaceInvadersNoFrameskip-v4", "stable_baselines3.common.atari_wrappers"
    game = arena.load("game", f'gymnasium(id="{name}", wrappers=["{wrapper}.AtariWrapper"])')
    episode, env, random = game.start(5), make_atari_env(name, seed=5), Random(0)
    env.reset()
    lives, info = 0, {}
    while "episode" not in info:
        assert episode.end is None
        episode.play(action := random.randrange(6))
        _, _, [done], [info] = env.step([action])
        lives += done
    assert (episode.end, episode.score, lives) == ("terminated", info["episode"]["r"], 3)


def test_a_run_whose_settings_are_lost_is_refused(tmp_path):
    from arena_gymnasium.sb3.zoo import zoo_run_of

    (folder := tmp_path / "CartPole-v1").mkdir()
    (folder / "args.yml").write_text("algo: ppo\nenv: CartPole-v1\n")
    (folder / "config.yml").touch()
    with pytest.raises(arena.InputError, match=r"config\.yml is empty"):
        zoo_run_of(tmp_path / "best_model.zip")
