"""Policies that choose in batches, and policies from memory."""

import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import arena

pytestmark = [pytest.mark.usefixtures("toys"), pytest.mark.slow]

# Its action depends on its row and on the game's own past, as a recurrent network's may.
BATCHED = """
import random
class Bot:
    batch_size = 4
    def __init__(self):
        self.generators, self.doomed = [random.Random() for _ in range(4)], [False] * 4
    def reset(self, seat):
        self.generators[seat.row].seed(seat.stream)
        self.doomed[seat.row] = seat.stream == {doomed}
    def act_batch(self, positions, budget):
        assert len(positions) == 4
        budget.notes = dict(company=len(budget.active_rows))
        if any(self.doomed[row] for row in budget.active_rows):
            {fault}
        return [
            row + self.generators[row].random() if row in budget.active_rows else None
            for row in range(4)
        ]
"""
GAME = "dice(length=3)"


def batched(bot, doomed_seed=None, fault="pass"):
    doomed = doomed_seed and arena.plugin.budget.stream_of(doomed_seed, 0)
    return bot(BATCHED.format(doomed=doomed, fault=fault))


def test_a_game_is_the_same_in_any_company(bot, games):
    spec, seeds = batched(bot), [3, 7, 0, 1, 2, 11, 40, 41, 42]
    arena.tournament(spec, game=GAME, seeds=range(50), workers=1, db="all.db")
    arena.tournament(spec, game=GAME, seeds=seeds, workers=2, db="some.db")
    arena.tournament(spec, game=GAME, seeds=seeds, time=500, db="alone.db")
    whole = games(db="all.db")
    assert games(db="some.db") == games(db="alone.db") == [whole[seed] for seed in seeds]
    assert all(int(action) == game[1] % 4 for game in whole for action in game[-1])
    company = [
        {it["company"] for row in arena.export(db=db) for it in row["notes"]}
        for db in ("all.db", "alone.db")
    ]
    assert max(company[0]) == 4 and company[1] == {1}
    assert arena.verify(db="all.db", sample=5).passed


def test_a_policy_with_only_act_batch_can_take_one_of_several_seats(bot):
    assert (
        arena.match(batched(bot), "bid(level=-5)", game="duel", seeds=range(40)).verdict == "pass"
    )


@pytest.mark.parametrize("fault", ["raise ValueError", "__import__('os').abort()"])
def test_a_fault_in_a_batch_is_traced_to_its_game(bot, fault):
    options = {"game": GAME, "seeds": range(16), "on_fault": "forfeit", "score_range": (-9, 99)}
    result = arena.tournament(batched(bot, 6, fault), **options)
    assert {each.seed for each in result.failures} == {6}
    assert [row["seed"] for row in arena.export() if row["end"] == "forfeit"] == [6]


@pytest.mark.parametrize(("returned", "words"), [("[1] * 31", "31 actions"), ("1", "one int")])
def test_a_batch_of_the_wrong_length_is_explained(write, returned, words):
    write("bot.py", f"def act_batch(observations):\n    return {returned}\n")
    [failure] = arena.tournament("bot.py", game=GAME, seeds=range(3), workers=1).failures
    assert f"gave {words} for a batch of 32" in failure.message and failure.seed == 0


def test_rows_that_depend_on_one_another_are_refused(write):
    write(
        "bot.py", "def act_batch(rows, budget):\n    return [len(budget.active_rows)] * len(rows)\n"
    )
    with pytest.raises(arena.InputError, match="must not depend on the other rows"):
        arena.tournament("bot.py", game=GAME)


def test_functions_and_objects_play_from_memory():
    class Model:
        def __init__(self, level):
            self.level = level

        def act(self, observation):
            return self.level

    model = Model(2)
    result = arena.match(
        model, ("old", lambda observation: 1), game="dice(noise=0)", seeds=range(8)
    )
    assert (result.delta.mean, result.baseline.label) == (1, "old")
    assert result.candidate.label.startswith("Model@") and "<img" in result._repr_html_()
    assert arena.freeze("v1", Model(2)).fingerprint == result.candidate.fingerprint
    model.level = 5
    again = arena.match(model, "v1", game="dice(noise=0)", seeds=range(8))
    assert (again.delta.mean, again.reused_games) == (3, 8)
    assert (
        arena.match(
            model, lambda observation: 0, game="duel(noise=0)", seeds=[1]
        ).candidate.mean_score
        == 1
    )


SCRIPT = """
import arena, helper
class Model:
    def act(self, observation):
        return helper.LEVEL
print(arena.match(Model(), "bid(noise=0)", game="dice", seeds=[1]).candidate.fingerprint)
"""


def test_an_object_is_fingerprinted_by_content_with_the_modules_beside_it(write):
    def fingerprint(script):
        done = subprocess.run([sys.executable, "-B", script], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    write("helper.py", "LEVEL = 1")
    first = fingerprint(write("one.py", SCRIPT))
    assert fingerprint(write("two.py", "# the same, lower down\n" + SCRIPT)) == first
    write("helper.py", "LEVEL = 2")
    assert fingerprint("one.py") != first
    Path("helper.py").unlink()
    assert arena.verify(sample=1).played_again == 3


def test_an_object_is_unpickled_only_in_a_worker(home):
    class Marked:
        def act(self, observation):
            return 1

        def __reduce__(self):
            return rebuilt, ()

    def rebuilt():
        (home / f"{os.getpid()}.loaded").touch()
        return lambda observation: 1

    arena.match(Marked(), "bid", game="dice", seeds=[1])
    assert list(home.glob("*.loaded")) and not (home / f"{os.getpid()}.loaded").exists()
    for each in home.glob("*.loaded"):
        each.unlink()
    arena.show(), arena.leaderboard(format="html"), list(arena.export()), arena.verify(sample=0)
    assert not list(home.glob("*.loaded"))


def test_what_cannot_be_pickled_or_played_is_explained():
    lock = threading.Lock()
    with pytest.raises(arena.InputError, match=r"cannot be pickled: .*lock.* only its weights"):
        arena.match(lambda observation: lock, "bid", game="dice")
    with pytest.raises(arena.InputError, match="Cannot play a dict"):
        arena.match({}, "bid", game="dice")
    assert not list(Path().glob("arena.db*"))


def test_warm_workers_outlast_a_call_and_end_with_the_block():
    def pid_after(step):
        def policy(observation, budget):
            budget.notes = {"pid": os.getpid()}
            return step

        arena.tournament(policy, game="dice(noise=0)", seeds=[1])
        [row] = arena.export()
        assert row["score"] == step
        return row["notes"][0]["pid"]

    with arena.warm_workers(1):
        [pid] = {pid_after(step) for step in range(3)}
        with pytest.raises(arena.InputError):
            arena.tournament("hill(x=-99)", game="dice")
        pid_after(3)
    assert not Path(f"/proc/{pid}/fd/0").exists()
    assert pid_after(4) != pid_after(5)


def test_equal_networks_have_one_fingerprint():
    torch = pytest.importorskip("torch")

    def policy_of(network):
        return lambda observation: float(network(torch.ones(3)).detach().sum())

    network = torch.nn.Sequential(
        torch.nn.Linear(3, 2), torch.nn.LayerNorm(2), torch.nn.Linear(2, 1)
    )
    copy = pickle.loads(pickle.dumps(network))
    result = arena.match(policy_of(network), policy_of(copy), game="dice(noise=0)", seeds=[1])
    assert result.candidate.fingerprint == result.baseline.fingerprint
    assert result.candidate.mean_score == policy_of(network)(None)
