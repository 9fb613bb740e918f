"""Luck adjustment, as the platform handles it. tests/drop7/test_luck.py has Drop7's own."""

import shlex
import statistics

import pytest

import arena

GAMBLE = """
    import random
    from types import SimpleNamespace

    import arena

    class Hand:
        def __init__(self, seed):
            self.seed, self.end, self.score = seed, None, 0.0

        def observe(self):
            return SimpleNamespace(legal=(0, 1))

        def play(self, action):
            self.score, self.end = action + windfall(self.seed, action), "done"

    def windfall(seed, action):
        return 100 * random.Random(2 * seed + action).gauss(0, 1)

    @arena.revision(1)
    class Gamble:
        luck_model = "eye"

        def start(self, seed):
            return Hand(seed)

        def luck(self, evaluator, seed, actions, max_moves):
            yield evaluator.value(windfall(seed, actions[0]))

    @arena.revision(1)
    class Eye:
        trained_on = (range(5000, 6000),)

        def __init__(self, sees: float = 0.99, breaks_above: float = 1e9):
            self.sees, self.breaks_above = sees, breaks_above

        def value(self, points):
            return self.sees * points / (points < self.breaks_above)

    @arena.revision(1)
    class Stake:
        game = "gamble"

        def __init__(self, stake: int, reads_hidden: bool = False):
            self.stake, self.reads_hidden = stake, reads_hidden

        def act(self, observation, budget):
            return self.stake

    @arena.hookimpl
    def arena_games():
        return {"gamble": Gamble}

    @arena.hookimpl
    def arena_evaluators():
        return {"eye": Eye}

    @arena.hookimpl
    def arena_policies():
        return {"stake": Stake, "bold": "stake(stake=1)", "meek": "stake(stake=0)"}
"""
PAIR = ("bold", "meek")
UNFITTED = {"luck": True, "luck_fit": False}


@pytest.fixture(autouse=True)
def gamble(install):
    """Bold is better by 1, under noise of 100, of which the default model sees 99."""
    install("gamble", GAMBLE)


@pytest.mark.slow
def test_the_default_gate_and_the_plan_use_the_adjusted_score(cli):
    raw = cli.json("match", *PAIR, "--seeds", "0:100", status=4)
    needed = cli.json("plan", "--effect", 1)["pairs"]
    result = cli.json("match", *PAIR, "--seeds", "0:100", "--luck", "--no-luck-fit")
    assert [gate["gate"] for gate in result["gates"]] == ["lower(delta.adjusted_score) > 0"]
    assert result["delta"] == raw["delta"] and raw["adjusted_delta"] is None
    assert result["adjusted_delta"]["sd"] == pytest.approx(raw["delta"]["sd"] / 100)
    plan = cli.json("plan", "--effect", 1)
    assert plan["metric"] == "adjusted_score" and plan["pairs"] < needed / 3000
    report = cli("show").stdout
    assert "Difference" in report and "Less luck" in report and "luck by eye" in report


def test_luck_is_stored_apart_by_game_and_model(sql):
    arena.match(*PAIR, seeds=range(10))
    played = sql("SELECT * FROM games")
    models, options = ("eye", "eye(sees=0)"), {"seeds": range(10), "luck_fit": False}
    runs = [arena.match(*PAIR, luck_model=each, **options).run for each in models]
    arena.match(*PAIR, seeds=range(12), luck=True)
    assert sql("SELECT * FROM games WHERE seed < 10") == played
    assert sorted(sql("SELECT count(*) FROM luck GROUP BY model")) == [(20,), (24,)]
    assert all(row["adjusted_score"] == row["score"] for row in arena.export(runs[1]))
    exported = [(row["adjusted_score"],) for row in arena.export(runs[0])]
    assert sql("SELECT adjusted_score FROM run_games WHERE run = ?", runs[0]) == exported
    assert statistics.mean(each for (each,) in exported[:10]) == pytest.approx(1, abs=1)
    assert arena.verify(sample=2).passed


def test_a_sequential_test_uses_it_with_any_number_of_workers():
    arena.match(*PAIR, seeds=range(7))  # some games are there already, without their luck
    results = [
        arena.match(*PAIR, sprt=(0, 1), seeds=range(2000), **UNFITTED, workers=count, db=db)
        for count, db in ((1, None), (2, "other.db"))
    ]
    assert [each.verdict for each in results] == ["pass", "pass"]
    assert results[0].pairs == results[1].pairs < 200
    assert results[0].sprt.llr == results[1].sprt.llr
    assert arena.verify().passed


def test_a_ranking_by_mean_uses_it_and_shows_the_score_too():
    arena.tournament(*PAIR, seeds=range(100), **UNFITTED)
    by = {each: arena.leaderboard(by=each).tables[0] for each in (None, "mean(score)", "median")}
    assert [table.by for table in by.values()] == [
        "mean(adjusted_score)",
        "mean(score)",
        "median(score)",
    ]
    assert by[None].head_to_head[0].significant
    assert not by["mean(score)"].head_to_head[0].significant
    plain = arena.tournament(*PAIR, seeds=range(100))
    assert len(arena.leaderboard().tables) == 2
    [only] = arena.leaderboard(by="adjusted_score").tables
    assert plain.run not in [run.run for run in only.runs]
    for format in ("table", "md", "html"):
        assert "mean(score)" in arena.leaderboard(only.runs[0].run, format=format).text


def test_a_study_selects_and_confirms_on_it(write):
    study = """
        hypothesis = "Boldness pays."
        baseline = "meek"
        candidates = ["stake(stake=-1)", "bold"]
        luck = true
        luck_fit = false
        stages = [
            { cohort = "tune:50", select = "mean" },
            { cohort = "validation:100", gates = "lower(delta.adjusted_score) > 0" },
        ]
    """
    result = arena.run_study(write("bold.toml", study))
    assert (result.verdict, result.evidence, result.winner.spec) == ("pass", "confirmatory", "bold")
    assert result.stages[0].select == "mean(adjusted_score)"
    assert arena.verify().passed


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"gates": "cvar(candidate.adjusted_score) > 0"}, "keeps only the mean"),
        ({"gates": "quantile(delta.adjusted_score, q=0.1) > 0"}, "keeps only the mean"),
        ({"gates": "mean(delta.adjusted_score) > 0", "luck": False}, "Only a run with --luck"),
        ({"seeds": range(4990, 5010)}, "was fitted on some of these seeds"),
        ({"luck_model": "fair"}, "is for drop7"),
        ({"luck_model": "eye(breaks_above=-1e9)"}, "Cannot use eye.*ZeroDivisionError"),
        ({"luck_model": "eey"}, "eye"),
        ({"candidate": "stake(stake=1, reads_hidden=true)"}, "reads hidden state"),
        ({"candidate": "random", "baseline": "random", "game": "dice"}, "cannot measure luck"),
    ],
)
def test_what_would_mislead_is_refused_before_play(toys, home, options, words):
    with pytest.raises(arena.InputError, match=words):
        arena.match(**{"candidate": "bold", "baseline": "meek", "luck": True} | options)
    assert not (home / "arena.db").exists()


def test_a_bad_model_is_fitted_and_a_broken_one_is_invalid(cli):
    result = arena.match(*PAIR, seeds=range(100), luck_model="eye(sees=-1)")
    assert result.adjusted_delta.sd < result.delta.sd / 2
    result = arena.match(*PAIR, seeds=range(200), luck_model="eye(breaks_above=200)")
    assert result.verdict == "invalid"
    assert "luck model: ZeroDivisionError" in result.failures[0].message
    cli(*shlex.split(result.failures[0].command)[1:], status=3)


def test_stored_luck_is_not_reused_for_a_model_that_has_changed_unseen(write):
    write("model.py", "def sees(points): return points * float(open('unseen').read())")
    options = {"luck_model": 'python(target="model.py:sees")'}
    write("unseen", "0.5")
    arena.match(*PAIR, seeds=range(4), **options)
    assert arena.match(*PAIR, seeds=range(6), **options).pairs == 6
    write("unseen", "0.9")
    with pytest.raises(arena.InputError, match="no longer gives them"):
        arena.match(*PAIR, seeds=range(8), **options)
    assert "measured again" in arena.verify(sample=1).problems[0].problem


def test_altered_luck_is_named(sql):
    arena.match(*PAIR, seeds=range(8), luck=True)
    [(name, trigger)] = sql(
        "SELECT name, sql FROM sqlite_master WHERE tbl_name = 'luck' AND sql LIKE '%BEFORE UPDATE%'"
    )
    sql(f"DROP TRIGGER {name}")
    sql("UPDATE luck SET points = '[1.0]' WHERE seed = 3 AND lineup = 1")
    sql(trigger)
    assert any(each.table == "luck" and "seed 3" in each.row for each in arena.verify().problems)
