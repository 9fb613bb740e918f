"""No certainty that the games do not support."""

import math
import shutil
import signal
import sqlite3

import numpy as np
import pytest
import scipy

import arena
from arena.stats.rare import limit_bound
from arena.stats.sequential import SequentialTest, Sprt
from arena.stats.unseen import reweighed, tail_of

GAMES = """
import random
from types import SimpleNamespace

import arena


class Episode:
    def __init__(self, seed, top):
        self.end, self.score, self.top = None, 0, top
        self.opening, self.draw_ = str(seed), random.Random(seed).random()

    def observe(self):
        return SimpleNamespace(legal=[0])

    def play(self, falls):
        self.end, self.score = "done", self.top / 10 if self.draw_ < falls else self.top


@arena.revision(1)
class Pole:
    def __init__(self, top: float = 500.0, declared: bool = False):
        self.top, self.score_range = top, (0, 1000) if declared else None

    def start(self, seed):
        return Episode(seed, self.top)


class Deal:
    '''Two seats and no moves that matter: the deal decides, and one in ten is a draw.'''

    def __init__(self, seed):
        self.end, self.score, self.seat, self.seed = None, 0.5, 0, seed

    def observe(self):
        return None

    def play(self, action):
        self.end, self.score = "shown", 0.5 if self.seed % 10 == 9 else 1.0

    def metrics(self):
        return {"pot": self.seed}


@arena.revision(1)
class Cards:
    seats, metrics = 2, ("pot",)

    def start(self, seed):
        return Deal(seed)


@arena.revision(1)
class Wobbly:
    def __init__(self, falls: float = 0.0, tag: int = 0):
        self.falls = falls

    def act(self, observation, budget):
        return self.falls


@arena.hookimpl
def arena_games():
    return {"pole": Pole, "cards": Cards}


@arena.hookimpl
def arena_policies():
    return {"wobbly": Wobbly}
"""


@pytest.fixture
def poles(install):
    install("poles", GAMES)


@pytest.mark.parametrize("successes", [0, 1, 5, 64, 65])
def test_for_successes_and_failures_the_bound_is_clopper_and_pearson_s(successes):
    sample = np.array([1.0] * successes + [0.0] * (65 - successes))
    exact = scipy.stats.binomtest(successes, 65).proportion_ci(method="exact")
    assert [limit_bound(sample, end, (0, 1)) for end in (0.025, 0.975)] == pytest.approx(exact)


@pytest.mark.parametrize("others", [[-400], [-490, -300, 20], [5, 7, 9, 300], list(range(-40, 0))])
@pytest.mark.parametrize("quantile", [0.01, 0.05])
def test_otherwise_it_is_the_quantile_that_simulation_gives(others, quantile):
    sample = np.array([0.0] * 60 + others)
    weights = np.random.default_rng(0).dirichlet(np.ones(len(sample) + 1), 60_000)
    simulated = np.quantile(weights @ np.append(sample, -500), quantile)
    assert limit_bound(sample, quantile, (-500, 500)) == pytest.approx(simulated, rel=0.04)


@pytest.mark.parametrize("spec", ["mean", "survival(horizon=0.5)", "cvar(tail=1)"])
def test_every_objective_has_the_same_bound(spec):
    sample = np.array([1.0] * 62 + [0.0] * 2)
    low, _ = reweighed(sample, arena.load("objective", spec), (0, 1))
    assert tail_of(low, 0.05) == pytest.approx(limit_bound(sample, 0.05, (0, 1)), abs=0.005)


@pytest.mark.parametrize(("rate", "win"), [(0.01, 0), (0.03, 0), (0.03, 8)])
def test_rare_losses_seldom_pass(rate, win):
    generator, truth = np.random.default_rng(0), -400 * rate + 0.2 * (1 - rate) * win
    fixed = stopped = 0
    for _ in range(200):
        draws = generator.random((2, 600))
        scores = np.where(draws[0] < rate, 90.0, 490 + win * (draws[1] < 0.2))
        fixed += limit_bound(scores[:64] - 490, 0.05, (-498, 498)) > truth
        test = SequentialTest(Sprt((truth, truth + 10), "points", 0.05, 0.05))
        for score in scores.tolist():
            if test.decision is None:
                test.add(score, 490)
        stopped += bool(test.decision)
    assert max(fixed, stopped) <= 16


def test_betting_decides_when_ties_are_common_and_differences_are_large():
    generator = np.random.default_rng(0)
    for gain, accepted in ((0.04, True), (0.0, False)):
        test = SequentialTest(Sprt((0, 0.04), "points", 0.05, 0.05), score_range=(0, 1))
        for step in generator.choice([1, -1, 0], 20_000, p=[0.2 + gain, 0.2, 0.6 - gain]):
            if test.decision is None:
                test.add(max(step, 0), max(-step, 0))
        assert (test.decision, test.method) == (accepted, "betting")


def test_ties_alone_pass_nothing_until_they_outweigh_a_possible_fall(poles):
    sides = ("wobbly(falls=0.03)", "wobbly")
    fixed = arena.match(*sides, game="pole", seeds=range(44, 76), gates="lower(delta.score) > -10")
    stopped = arena.match(*sides, game="pole", seeds=range(44, 76), sprt=(-10, 0))
    assert (fixed.delta.ties, fixed.verdict, stopped.verdict) == (32, *["inconclusive"] * 2)
    assert (fixed.delta.method, fixed.delta.assumed.source) == ("gaffke", "seen")
    assert "0 to 500" in " ".join(str(fixed).split())
    harmless = arena.match("wobbly(tag=1)", "wobbly", game="pole", sprt=(-10, 0))
    assert (harmless.verdict, harmless.sprt.method) == ("pass", "betting")
    assert 290 < harmless.pairs < 310
    assert arena.verify().passed


def test_the_range_is_the_registered_one_or_the_game_s(poles):
    def run(game, **options):
        return arena.match("wobbly(tag=1)", "wobbly", game=game, workers=1, **options)

    share = 1 - 0.05 ** (1 / 64)
    declared, registered = run("pole(declared=true)"), run("pole", score_range=(-100, 500))
    assert (declared.delta.lower, registered.delta.lower) == pytest.approx(
        (-1000 * share, -600 * share)
    )
    assert [it.delta.assumed.source for it in (declared, registered)] == ["game", "registered"]
    assert registered.run != run("pole").run
    assert any(
        "outside the registered" in each for each in run("pole", score_range=(0, 9)).warnings
    )
    with pytest.raises(arena.InputError, match="lowest and the highest"):
        run("pole", score_range=(5, 5))


def test_a_sample_with_no_spread_gets_an_honest_interval_or_none(poles):
    def row(game):
        result = arena.tournament("wobbly", "wobbly(tag=1)", game=game, seeds=range(65))
        assert [each.rank for each in result.standings.policies] == [1, 1]
        return result.standings.policies[0], str(result)

    nothing, text = row("pole(top=0)")
    assert (nothing.lower, nothing.upper, "unbounded" in text) == (None, None, True)
    known, _ = row("pole(top=0, declared=true)")
    assert (known.lower, known.upper) == pytest.approx((0, 1000 * (1 - 0.025 ** (1 / 65))))
    assert arena.leaderboard(by="median").tables[0].policies[0].lower is None
    assert arena.match("wobbly(tag=1)", "wobbly", game="pole(top=0)").verdict == "inconclusive"


def test_two_drawn_pairs_are_inconclusive(poles):
    assert (
        arena.match("wobbly(tag=1)", "wobbly", game="cards", seeds=[1, 9]).verdict == "inconclusive"
    )


def test_equal_moves_are_not_an_equal_deal(poles):
    for options in ({}, {"sprt": (0, 5)}):
        result = arena.match("wobbly(tag=1)", "wobbly", game="cards", seeds=range(20), **options)
        assert (result.pairs, result.repeats) == (20, 0)
    assert arena.match("wobbly(tag=1)", "wobbly", game="cards", seeds=range(9)).repeats == 8


@pytest.mark.parametrize(
    "gate", ["mean(delta.pot) > 0", "mean(candidate.moves) > mean(baseline.moves)"]
)
def test_a_metric_that_both_seats_share_cannot_be_compared(poles, gate):
    with pytest.raises(arena.InputError, match="a value for each seat"):
        arena.match("wobbly(tag=1)", "wobbly", game="cards", gates=gate)
    assert (
        arena.match("wobbly", "wobbly", game="cards", gates="mean(candidate.pot) > 0").verdict
        == "pass"
    )


def test_sides_with_equal_results_share_a_rank(toys):
    specs = [f"bid(noise=0, trained={each})" for each in range(-4, 0)]
    table = arena.tournament("hill(x=3)", *specs, game="duel", seeds=range(2)).standings
    assert [row.rank for row in table.policies] == [1, 2, 2, 2, 2]
    equal = [pair for pair in table.head_to_head if math.isclose(pair.difference, 0, abs_tol=1)]
    assert {(pair.difference, pair.lower, pair.upper) for pair in equal} == {(0, None, None)}


def test_a_game_that_names_its_openings_confirms_only_on_new_ones(toys, games):
    game = "duel(starts=30, declared=false)"
    arena.match("bid(level=1)", "bid", game=game, seeds=range(20))
    with pytest.raises(arena.InputError, match="only 10 unspent openings"):
        arena.match("bid(level=1)", "bid", game=game, cohort="validation:16")
    with pytest.raises(arena.InputError, match="have been played before"):
        arena.match("bid(level=1)", "bid", game=game, seeds="0x7D700000:30")
    result = arena.match("bid(level=1)", "bid", game=game, cohort="validation:10")
    assert result.evidence == "confirmatory"
    assert {int(row["opening"]) for row in arena.export()} == set(range(20, 30))


@pytest.mark.slow
def test_a_copy_of_the_file_alone_has_the_run_and_a_hang_up_stops_it(toys, cli, until, home):
    words = ("match", "bid(pause=0.2)", "bid", "--game", "dice", "--cohort", "validation:500")
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup, it would be ignored.
    process = cli.start(*words)
    signal.signal(signal.SIGHUP, inherited)

    def copied_runs():
        shutil.copy("arena.db", "copy.db")
        try:
            return arena.runs(db="copy.db").runs
        except (arena.InputError, sqlite3.DatabaseError):  # copied as it was being written
            return []

    until(lambda: (home / "arena.db").exists() and copied_runs())
    process.send_signal(signal.SIGHUP)
    assert "To resume" in process.communicate()[1]
    assert process.returncode == 130
