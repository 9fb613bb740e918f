"""Luck in a game of a user's own that has a simulator, in each kind of run."""

from pathlib import Path

import pytest

import arena

SOURCE = (Path(__file__).parents[1] / "store/released/high_card.py").read_text()
GAME = "game.py:HighCard"
LUCK = {"game": GAME, "luck": True}
STATES = """
    class Bot:
        def __init__(self, high=1.0, low=0.0):
            self.chances = high, low

        def probabilities(self, seen):
            raises = min(max(self.chances[seen.card < 2], 0), 1)
            return {0: 1 - raises, 1: raises}
"""


def states(high, low=0.0):
    return f'python(target="states.py:Bot", args={{"high": {high}, "low": {low}}})'


@pytest.fixture(autouse=True)
def files(write):
    write("game.py", SOURCE)
    write("states.py", STATES)
    write("sharp.py", "def act(seen): return int(seen.card > 1)")
    write("never.py", "def act(seen): return 0")


def test_stated_choices_give_the_exact_difference_and_others_a_fair_one(sql):
    """A raise with a high card gains 1/4 a game, and a difference counts that for both sides."""
    exact = arena.match(states(1), states(0.5), seeds=range(10), **LUCK)
    assert (exact.adjusted_delta.mean, exact.adjusted_delta.sd) == pytest.approx((0.25, 0))
    for gate in (
        "lower(delta.adjusted_score) > 0.2499",
        "upper(baseline.adjusted_score) < -0.1249",
    ):
        assert (
            arena.match(states(1), states(0.5), seeds=range(10), gates=gate, **LUCK).gates[0].passed
        )
    fair = arena.match("sharp.py", "never.py", seeds=range(400), **LUCK)
    assert fair.adjusted_delta.lower < 0.5 < fair.adjusted_delta.upper
    assert fair.adjusted_delta.assumed.source == "game"
    for result in (exact, fair):
        rows = arena.export(result.run)
        exported = sorted(it["adjusted_score"] for row in rows for it in row["seats"])
        stored = sql("SELECT adjusted_score FROM run_games WHERE run = ? ORDER BY 1", result.run)
        assert exported == pytest.approx([each for (each,) in stored])
    assert arena.verify(sample=2).passed


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("{0: 0.5, 1: 0.4}", "add up to 1"),
        ("{0: 1.5, 1: -0.5}", "0 or more"),
        ("{0: 0.5, 7: 0.5}", "7, which is not legal"),
        ("[0.5, 0.5]", "no dict"),
    ],
)
def test_misstated_probabilities_are_a_fault(write, given, words):
    write("bad.py", f"def probabilities(seen): return {given}")
    result = arena.match("bad.py", "never.py", game=GAME, seeds=range(2))
    assert result.verdict == "invalid" and words in result.failures[0].message


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("choices(CARDS, k=2)", "choices(CARDS, [1, 1, 1, 3], k=1) + [0]", "mean luck of"),
        ("(0.25, 0.25, 0.25, 0.25)", "(1, 1, 1, 1)", "adding up to 1"),
        ("return Table()", "return Table((9,))", "root_simulator.* cannot reach"),
    ],
)
def test_a_simulator_that_is_not_the_game_is_refused_before_play(write, home, right, wrong, words):
    write("game.py", SOURCE.replace(right, wrong))
    with pytest.raises(arena.InputError, match=words):
        arena.match("sharp.py", "never.py", cohort="validation:20", **LUCK)
    assert not (home / "arena.db").exists()


@pytest.mark.slow
def test_a_check_finds_a_game_in_its_file_and_tests_its_luck(write):
    write("loaded.py", SOURCE.replace("choices(CARDS, k=2)", "choices(CARDS, k=1) + [0]"))
    for spec, luck in (("game.py", "ok"), ("loaded.py:HighCard", "failed")):
        found = {each.check: each.status for each in arena.check(spec).checks}
        assert (found["simulator"], found["luck"]) == ("ok", luck)


def test_probabilities_that_differ_a_little_from_game_to_game_are_refused(write):
    source = """
        class Bot:
            def reset(self, seat):
                self.raises = 0.5 + seat.random.random() / 10_000

            def probabilities(self, seen):
                return {0: 1 - self.raises, 1: self.raises}
    """
    with pytest.raises(arena.InputError, match="observation alone"):
        arena.match(str(write("moody.py", source)), "random", **LUCK)


def test_a_crash_never_beats_playing_on(write):
    write("quits.py", "def act(seen): return seen.card // seen.card")
    write("plays.py", "def act(seen): return 1")
    result = arena.match("quits.py", "plays.py", game=GAME, seeds=range(40), on_fault="forfeit")
    assert result.candidate.forfeits and result.delta.wins == 0 < result.delta.losses
    assert {sum(it["score"] for it in row["seats"]) for row in arena.export()} == {0}
    assert arena.verify().passed


@pytest.mark.slow
def test_studies_plans_tunings_and_groups_go_by_it(write):
    study = f"""
        hypothesis = "Raising with high cards pays."
        game = "{GAME}"
        baseline = '{states(0.5)}'
        candidates = ['{states(0.51)}', 'best={states(0.52)}', '{states(0.49)}']
        luck = true
        stages = [
            {{ cohort = "tune:4", select = "mean" }},
            {{ cohort = "validation:16", gates = "lower(delta.adjusted_score) > 0" }},
        ]
    """
    result = arena.run_study(write("study.toml", study))
    assert (result.verdict, result.evidence, result.winner.name) == ("pass", "confirmatory", "best")
    arena.match(states(0.6), states(0.5), seeds=range(32), **LUCK)
    assert arena.plan(effect=0.05).pairs <= 32
    tuned = arena.tune(states(0.5, 0.5), generations=3, population=8, games=2, **LUCK)
    assert arena.match(tuned.spec, states(0.5, 0.5), seeds=range(16), **LUCK).verdict == "pass"
    sides = (
        f"[sides.{name}]\npolicy = '{states(f'0.{tens}{{member}}')}'\nmembers = [1, 2, 3, 4, 5]\n"
        for name, tens in (("bold", 6), ("shy", 5))
    )
    write("groups.toml", "".join(sides))
    groups = arena.match("bold", "shy", roster="groups.toml", seeds=range(64), **LUCK)
    assert groups.verdict == "pass" and arena.verify().passed
