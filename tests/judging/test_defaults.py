"""Verdicts that are right with no option given."""

import numpy as np
import pytest

import arena
from arena.stats.level import Level, share_of_attempt

DICE = {"game": "dice", "workers": 1}
GAME = """
import random

class Episode:
    def __init__(self, seed):
        self.end, self.score, self.seed, self.moves = None, 0.0, seed, 0

    def observe(self):
        return self.seed

    def play(self, action):
        self.moves += 1
        self.score += action + random.Random(self.seed).random()
        self.end = "done" if self.moves == LENGTH else None

class Game:
    def start(self, seed):
        return Episode(seed)
"""
DILEMMA = """
import random

class Round:
    end, scores, to_act = None, (0, 0), (0, 1)

    def __init__(self, seed):
        self.luck = random.Random(seed).random()

    def observe(self, seat):
        return None

    def play(self, gifts):
        self.scores = [self.luck + 3 * gifts[1 - at] * gifts[at] + 1 - gifts[at] for at in (0, 1)]
        self.end = "done"

class Game:
    seats, scoring, score_range = 2, "points", (0, 4)

    def start(self, seed):
        return Round(seed)
"""


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("term", ["cvar(candidate.score)", "quantile(candidate.score, q=0.01)"])
def test_a_tail_that_the_sample_lacks_cannot_pass(toys, term):
    options = {"gates": f"lower({term}) > 90", "score_range": (0, 110), "seeds": range(32), **DICE}
    result = arena.match("bid(level=100)", "bid(level=99)", **options)
    assert (result.verdict, result.gates[0].error_control) == ("inconclusive", True)


def test_a_gate_is_controlled_only_if_all_its_terms_are_bounded(toys):
    gates = [f"lower(candidate.score) > {it}(baseline.score)" for it in ("mean", "upper")]
    result = arena.match("bid(level=1)", "bid", gates=gates, **DICE)
    assert [each.error_control for each in result.gates] == [False, True]
    with pytest.raises(arena.InputError, match="worst"):
        arena.match("bid(level=1)", "bid", gates="lower(worst(candidate.score)) > 0", **DICE)


def test_a_pass_says_what_range_it_assumed(toys):
    def lead(**options):
        result = arena.match("bid(level=9)", "bid", **DICE, **options)
        assert result.verdict == "pass"
        return str(result).split("\n\n")[0]

    assert "lie outside" in " ".join(lead().split()) and "outside" not in lead(
        score_range=(-10, 20)
    )


def test_a_watched_bound_holds_at_every_moment():
    steps, counts = np.random.default_rng(0).normal(size=(2000, 2000)), np.arange(1, 2001)
    tails = [0.05, Level(watched=2000).quantile(0.05)]
    critical = np.quantile(steps, 1 - np.array(tails))
    furthest = (steps.cumsum(axis=1) / np.sqrt(counts))[:, 3:].max(axis=1)
    assert (furthest > critical[0]).mean() > 0.3 and 0.02 < (furthest > critical[1]).mean() < 0.055


def test_bounds_after_a_sequential_stop_are_wider(toys):
    stopped = arena.match("bid(level=1)", "bid", sprt=(0, 1), **DICE)
    fixed = arena.match("bid(level=1)", "bid", cohort=f"tune:{stopped.pairs}", **DICE)
    assert stopped.delta.mean == fixed.delta.mean and stopped.delta.lower < fixed.delta.lower


@pytest.mark.random_seeds
def test_validation_seeds_are_fresh_in_a_new_store_and_can_be_replayed(toys):
    def play(db, **seeds):
        result = arena.match("bid(level=1)", "bid", db=db, **seeds, **DICE)
        return result, sorted({row["seed"] for row in arena.export(db=db)})

    (first, seeds), (_, others) = (play(db, cohort="validation:20") for db in ("a.db", "b.db"))
    assert first.evidence == "confirmatory" and not set(seeds) & set(others)
    assert play("a.db", cohort="validation:20")[0] == first
    again, _ = play("c.db", seeds=seeds)
    assert (again.delta, again.evidence) == (first.delta, "exploratory")


def test_later_attempts_are_stricter(toys):
    cohorts = ("validation:20", "validation:21", "validation:22")
    results = [arena.match("bid(level=0.1)", "bid", cohort=it, **DICE) for it in cohorts]
    assert [each.attempt for each in results] == [1, 2, 3]
    gaps = [each.delta.mean - each.delta.lower for each in results]
    assert 1.1 * gaps[0] < min(gaps[1:]) and sum(map(share_of_attempt, range(1, 10_000))) < 1.4
    assert arena.verify().passed


def test_a_winner_that_is_tested_on_the_seeds_that_chose_it_pays_for_the_choice(toys):
    arena.tournament(*(f"bid(level={level})" for level in range(1, 9)), **DICE)
    chosen = arena.match("bid(level=8)", "bid", **DICE)
    alone = arena.match("bid(level=8)", "bid", db="other.db", **DICE)
    assert (chosen.chosen_from, alone.chosen_from) == (8, 1)
    assert chosen.delta.mean == alone.delta.mean and chosen.delta.lower < alone.delta.lower


def test_a_twin_changes_nobody_s_figures(toys):
    def values(*more):
        sides = ("a=bid", "b=bid(level=1)", "c=bid(level=2)", *more)
        table = arena.tournament(*sides, game="duel", seeds=range(16), workers=1).standings
        return {row.label: (row.value, row.lower, row.upper) for row in table.policies}

    plain = values()
    assert values("d=bid") == plain | {"d": plain["a"]}


def test_a_general_sum_match_is_played_in_a_field(write):
    write("game.py", DILEMMA)
    write("giver.py", "def act(observation): return 1")
    write("taker.py", "def act(observation): return 0")
    field, met = (
        arena.match("taker.py", "giver.py", game="game.py", head_to_head=it) for it in (False, True)
    )
    assert (field.setting.format, field.verdict, met.verdict) == ("field", "fail", "pass")
    assert arena.match("taker.py", "giver.py", game="game.py") == field


def test_a_game_with_no_cap_is_played_to_its_end(write):
    write("game.py", GAME + "LENGTH = 2_500")
    write("one.py", "def act(observation): return 1")
    result = arena.match("one.py", "one.py", game="game.py", seeds=range(2), workers=1)
    assert (result.candidate.mean_moves, result.candidate.capped) == (2_500, 0)


def test_forfeits_are_in_the_sentence(write):
    write("game.py", GAME + "LENGTH, Game.score_range = 1, (0, 10)")
    write("risky.py", "def act(seed): return 9 if seed % 16 else 1 / 0")
    write("safe.py", "def act(seed): return 1")
    result = arena.match("risky.py", "safe.py", game="game.py", on_fault="forfeit", workers=1)
    assert result.verdict == "pass" and "forfeited 4" in " ".join(
        str(result).split("\n\n")[0].split()
    )


def test_games_are_not_reused_after_a_variable_has_changed(write, cli, monkeypatch, sql):
    write("game.py", GAME + "LENGTH = 1")
    write("bot.py", "import os\ndef act(seed): return len(os.environ['LEVEL']) * (seed > 8)")
    command = ("tournament", "bot.py", "--game", "game.py", "--seeds", "0:32", "--workers", "1")
    monkeypatch.setenv("LEVEL", "a-secret")
    cli(*command)
    assert "a-secret" not in str(sql("SELECT * FROM inputs"))
    monkeypatch.setenv("LEVEL", "low")
    assert "bot.py read the environment variable LEVEL" in words(cli(*command, status=2).stderr)


def test_state_that_shows_only_late_is_a_fault_and_is_then_kept_from_games(write):
    write("game.py", GAME + "LENGTH = 1")
    write("late.py", "seen = []\ndef act(seed):\n    seen.append(seed)\n    return len(seen) // 80")
    write("plain.py", "def act(seed): return 0")
    options = {"game": "game.py", "seeds": range(120), "workers": 1}
    leaked = arena.match("late.py", "plain.py", **options)
    assert (leaked.verdict, [it.kind for it in leaked.failures]) == ("invalid", ["state"])
    assert arena.match("late.py", "plain.py", fresh=True, **options).delta.mean == 0


def test_groups_stop_early_and_verify(toys, write):
    sides = (
        f"[sides.{name}]\npolicy = 'bid(level={{member}})'\nmembers = {list(range(it, it + 6))}\n"
        for name, it in (("new", 60), ("old", 10))
    )
    write("groups.toml", "game = 'dice'\n" + "".join(sides))
    result = arena.match("new", "old", roster="groups.toml", sprt=(0, 20), workers=1)
    assert result.verdict == "pass" and result.games == 12 * result.stopped_at <= 12 * 64
    assert f"stopped at {result.stopped_at} seeds" in words(result) and arena.verify().passed
    fixed = arena.match("new", "old", roster="groups.toml", workers=1)
    assert (fixed.gates[0].gate, fixed.verdict) == ("lower(improvement(delta.score)) > 0.5", "pass")
    assert "a run of new usually beats a run" in words(fixed) and fixed.chosen_from == 1


def test_a_chosen_group_pays_for_the_choice_on_any_seeds_and_plans_say_so(toys, write, sql):
    sides = (
        f"[sides.{name}]\npolicy = 'bid(level={{member}})'\nmembers = {list(range(it, it + 5))}\n"
        for name, it in (("a", 12), ("b", 11), ("c", 10))
    )
    write("groups.toml", "game = 'dice'\n" + "".join(sides))
    options = {"roster": "groups.toml", "workers": 1}
    arena.tournament(seeds=range(8), **options)
    assert arena.plan().error_rate == pytest.approx(0.05 / 3)
    result = arena.match("a", "c", cohort="validation:8", **options)
    assert (result.chosen_from, result.verdict) == (3, "inconclusive")
    assert arena.plan().error_rate == pytest.approx(0.01 / 3)
    assert sql("SELECT evidence FROM run_summary WHERE run = ?", result.run) == [("confirmatory",)]


def test_more_opponents_on_the_same_seeds_do_not_make_a_bad_seed_less_likely(write):
    write("game.py", DILEMMA.replace("(0, 4)", "(-100, 4)"))
    sides = [write(f"{it}.py", f"def act(observation): return {it / 4}") for it in range(4)]
    table = arena.tournament(*map(str, sides), game="game.py", seeds=range(6), workers=1).standings
    assert all(row.lower < -40 for row in table.policies)
