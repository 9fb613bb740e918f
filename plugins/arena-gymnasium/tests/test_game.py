import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import arena
from arena.testing import assert_conforms

README = (Path(__file__).parents[1] / "README.md").read_text()
CORRIDOR = """
import gymnasium
import numpy as np

class Corridor(gymnasium.Env):
    made = 0

    def __init__(self, length=40):
        Corridor.made += 1
        self.length, self.instance = length, Corridor.made
        self.action_space = gymnasium.spaces.Discrete(2**40)
        self.observation_space = gymnasium.spaces.Box(0, 2**40, (3,), np.int64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.state = np.array([0, self.action_space.sample(), self.instance])
        return self.state, {}

    def step(self, action):
        if action == 13:
            raise RuntimeError("unlucky")
        self.state[0] += 1
        done = bool(self.state[0] == self.length)
        return self.state, 7 * done, done, False, {}

gymnasium.register("Corridor-v0", Corridor, disable_env_checker=True)
"""
OWN = 'id="Corridor-v0", sources=["corridor.py"]'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)
    monkeypatch.setattr(sys, "path", sys.path[:])
    Path("corridor.py").write_text(CORRIDOR)
    yield
    gymnasium.registry.pop("Corridor-v0", None)
    for name in ("corridor", "worlds", "worlds.corridor"):
        sys.modules.pop(name, None)


def load(parameters):
    return arena.load("game", f"gymnasium({parameters})")


def finish(episode, action):
    moves = 0
    while episode.end is None:
        episode.play(action)
        moves += 1
    return moves


def command(*words):
    return subprocess.run([sys.executable, "-m", "arena", *words], capture_output=True, text=True)


def rows():
    return [json.loads(line) for line in command("export").stdout.splitlines()]


@pytest.mark.parametrize("name", ["Pendulum-v1", "Blackjack-v1"])
def test_the_game_keeps_its_contract(name):
    assert_conforms(f'gymnasium(id="{name}")')


def test_the_score_is_the_return_that_gymnasium_gives_for_the_seed():
    env = gymnasium.make("Pendulum-v1", g=5.0)
    env.reset(seed=11)
    expected = sum(float(env.step(np.float32([0.3]))[1]) for _ in range(200))
    episode = load('id="Pendulum-v1", args={"g": 5.0}').start(11)
    assert (finish(episode, [0.3]), episode.score, episode.end) == (200, expected, "cap")


def test_the_cap_is_the_environments_own_limit():
    assert load('id="CartPole-v1"').max_moves == 500
    assert load('id="CartPole-v1", args={"max_episode_steps": 5000}').max_moves == 5000
    assert load(OWN).max_moves is None


def test_an_end_on_the_last_step_is_not_censored():
    episode = load(OWN + ', args={"max_episode_steps": 40}').start(0)
    assert (finish(episode, 0), episode.end) == (40, "terminated")


def test_each_environment_has_its_own_ledger():
    ids = ['"CartPole-v1"', '"gymnasium.envs:CartPole-v1", reuse=false', '"Pendulum-v1"']
    families = [load(f"id={each}").family for each in ids]
    assert families[0] == families[1] != families[2]


def test_spaces_are_seeded_and_on_separate_streams():
    game = load(OWN)

    def draws(seed):
        with contextlib.closing(game.start(seed)) as episode:
            rules = episode.rules
            return episode.observe()[1], rules.random_action(), rules.observation_space.sample()[0]

    first, other = draws(1), draws(2)
    assert draws(1) == first
    assert len({*first, *other, np.random.default_rng(1).integers(2**40)}) == 7


def test_random_play_is_the_same_with_any_number_of_workers():
    games = []
    for workers in (1, 2):
        game = 'gymnasium(id="Pendulum-v1")'
        arena.tournament("random", game=game, cohort="probe:6", workers=workers, fresh=True)
        games.append({row["seed"]: row["score"] for row in rows()})
    assert games[0] == games[1]
    assert len(set(games[0].values())) == 6


def test_the_rules_do_not_give_the_seed_away():
    seed = 0x4D700000
    for space in vars(load('id="Blackjack-v1"').start(seed).rules).values():
        for each in (space, *getattr(space, "spaces", ())):
            assert abs(each.np_random.bit_generator.seed_seq.entropy - seed) > 1000


def test_a_policy_cannot_disturb_the_environment():
    episode = load(OWN).start(0)
    episode.observe()[0] = 39
    episode.rules.action_space.n = 1
    assert finish(episode, 5) == 40


def test_an_instance_is_reused_only_when_it_is_free_and_sound():
    game = load(OWN + ", reuse=true")
    first, second = game.start(0), game.start(0)
    second.close()
    third = game.start(0)
    with pytest.raises(RuntimeError):
        third.play(13)
    third.close()
    assert [each.observe()[2] for each in (first, second, third, game.start(0))] == [1, 2, 2, 3]


def test_by_default_each_episode_has_a_new_instance():
    game = load(OWN)
    game.start(0).close()
    assert game.start(0).observe()[2] == 2


def test_an_edit_that_shows_only_late_in_an_episode_is_not_missed():
    for reward in (7, 70):
        Path("corridor.py").write_text(CORRIDOR.replace("7 *", f"{reward} *"))
        arena.tournament("random", game=f"gymnasium({OWN})", cohort="probe:2", workers=1)
        assert [row["score"] for row in rows()] == [reward, reward]


def test_local_code_must_be_named():
    with pytest.raises(arena.InputError, match=re.escape('sources=["corridor.py"]')):
        load('id="corridor:Corridor-v0"')
    sys.path.insert(0, str(Path.cwd()))
    with pytest.raises(arena.InputError, match=r'your own.*sources=\["corridor.py"\]'):
        load('id="corridor:Corridor-v0"')
    assert load('id="corridor:Corridor-v0", sources=["corridor.py"]').start(0).end is None


def test_a_package_must_be_named_whole_if_it_loads_its_environment_by_name():
    Path("worlds").mkdir()
    Path("worlds/corridor.py").write_text(CORRIDOR.partition("gymnasium.register")[0])
    Path("worlds/__init__.py").write_text(
        'import gymnasium\ngymnasium.register("Corridor-v0", "worlds.corridor:Corridor")'
    )
    with pytest.raises(arena.InputError, match=r'"worlds"\]'):
        load('id="Corridor-v0", sources=["worlds/__init__.py"]')
    assert load('id="Corridor-v0", sources=["worlds"]').family == "gymnasium:Corridor-v0"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ('id="cartpole"', "Did you mean 'CartPole-v1'"),
        ('id="FrozenLake-v9"', "Did you mean 'FrozenLake-v1'"),
        ('id=""', "No environment"),
        ('id="no_such_module:A-v0"', "Install its package"),
        ('id="./corridor.py:Corridor-v0"', "not a module's name"),
        ('id="CartPole-v1", args={"colour": 1}', "unexpected keyword argument 'colour'"),
        ('id="CartPole-v1", version="0.29.1"', "gymnasium==0.29.1"),
        ('id="A-v0", sources=["numpy.py"]', "would hide the installed module"),
        ('id="A-v0", sources=["map.txt"]', "not Python source"),
    ],
)
def test_bad_input_names_its_cause(parameters, message):
    for name in ("numpy.py", "map.txt"):
        Path(name).touch()
    with pytest.raises(arena.InputError, match=message):
        load(parameters)


def test_the_fingerprint_covers_gymnasiums_version():
    def fingerprint():
        done = command("check", 'gymnasium(id="Blackjack-v1")', "--json")
        return json.loads(done.stdout)["fingerprint"]

    before = fingerprint()
    # `python -m` puts this folder first on the path, so these are the metadata that count.
    Path("gymnasium-99.0.dist-info").mkdir()
    Path("gymnasium-99.0.dist-info/METADATA").write_text("Name: gymnasium\nVersion: 99.0\n")
    assert fingerprint() != before


def test_text_environments_are_drawn():
    episode = load('id="FrozenLake-v1", args={"is_slippery": false}').start(0)
    episode.play(2)
    assert episode.draw() == arena.Drawing(["S@FF", "FHFH", "FFFH", "HFFG"], "(Right)")
    assert arena.describe(load(OWN).start(0).observe()).startswith("[")


def test_the_readmes_function_beats_random_and_a_wrong_action_is_invalid():
    Path("lean.py").write_text(re.search(r"# lean.py\n(.*?)```", README, re.DOTALL)[1])
    Path("wild.py").write_text("def act(observation):\n    return 2\n")
    setting = {"game": 'gymnasium(id="CartPole-v1")', "cohort": "probe:8", "workers": 1}
    assert arena.match('python(target="lean.py:act")', "random", **setting).verdict == "pass"
    assert {row["end"] for row in rows()} == {"cap", "terminated"}
    assert arena.match('python(target="wild.py:act")', "random", **setting).verdict == "invalid"


def test_the_entry_point_imports_nothing_heavy():
    code = "import sys, arena_gymnasium; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_the_readmes_batched_policy_plays_the_games_of_its_function():
    for name in ("lean.py", "lean_batch.py"):
        Path(name).write_text(re.search(rf"# {name}\n(.*?)```", README, re.DOTALL)[1])
    arena.match("lean_batch.py", "lean.py", game="gymnasium:CartPole-v1", cohort="probe:40")
    games = {"lean": {}, "lean_batch": {}}
    for row in rows():
        games[row["policy"]][row["seed"]] = row["actions"]
    assert len(games["lean"]) == 40
    assert games["lean_batch"] == games["lean"]


def test_a_game_does_not_import_pytorch():
    code = "import sys, arena; arena.load('game', 'gymnasium:CartPole-v1').start(0)"
    done = subprocess.run([sys.executable, "-c", f"{code}; sys.exit('torch' in sys.modules)"])
    assert done.returncode == 0


def test_a_model_without_its_library_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    Path("model.zip").touch()
    with pytest.raises(arena.InputError, match="arena install stable-baselines3"):
        arena.load("policy", "sb3:model.zip")
