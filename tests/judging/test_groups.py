"""Groups of training runs, suites of games, and bounds on any objective."""

import itertools
import shutil
import subprocess
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy

import arena
from arena.stats import groups
from arena.stats.resampling import margin

pytestmark = pytest.mark.usefixtures("toys")

BOT = """
import random
class Bot:
    def __init__(self, weights):
        self.level = float(open(weights).read())
    def act(self, observation):
        return self.level + random.Random(f"{random.random()} {self.level}").gauss(0, 0.2)
"""
GAMES = {
    "short": ("dice", 0, 2),
    "long": ("dice(length=3)", -1, 5),
    "calm": ("dice(noise=0.1)", 0, 1),
}
IQM = "lower(iqm(candidate.score) - iqm(baseline.score)) > 0"


@pytest.fixture
def roster(write):
    """Each keyword is a method, with the level of each of its runs."""

    def roster(game=None, **methods):
        write("bot.py", BOT)
        text = 'cohort = "probe:24"\n' + (f'game = "{game}"\n' if game else "")
        for name, levels in methods.items():
            policy = 'python(target="bot.py:Bot", args={"weights": "{member}"})'
            pattern = f"runs/{name}/{'' if game else '{game}/'}*.txt"
            text += f"[sides.{name}]\npolicy = '{policy}'\nmembers = '{pattern}'\n"
            for shift, folder in enumerate([""] if game else GAMES):
                for run, level in enumerate(levels[shift:] + levels[:shift]):
                    write(Path("runs", name, folder, f"it's {run}.txt"), str(level + shift / 7))
        for name, (spec, low, high) in {} if game else GAMES.items():
            text += f'[games.{name}]\ngame = "{spec}"\nlow = {low}\nhigh = {high}\n'
        return write("r.toml", text)

    return roster


def means_of_runs():
    """From the export: for each side, a row for each game and a column for each run."""
    scores = defaultdict(list)
    for row in arena.export():
        _, low, high = next(each for each in GAMES.values() if each[0] == row["game"])
        scores[*row["policy"].split("/"), row["game"]].append((row["score"] - low) / (high - low))
    tables = defaultdict(lambda: defaultdict(list))
    for (side, _, game), each in scores.items():
        tables[side][game].append(np.mean(each))
    return {side: np.array(list(table.values())) for side, table in tables.items()}


def test_lucky_runs_beat_others_as_policies_and_not_as_a_method(roster, write):
    file = roster("dice", one=[1.0, 0.4], other=[0.8, 0.1])
    spec = 'python(target="bot.py:Bot", args={{"weights": "runs/{}/it\'s 0.txt"}})'
    single = arena.match(
        spec.format("one"), spec.format("other"), game="dice", cohort="validation:256"
    )
    assert (single.verdict, single.about) == ("pass", "policies")
    assert "about these two policies" in str(single)
    result = arena.match("one", "other", roster=file, cohort="validation:64")
    assert (result.verdict, result.about, result.evidence) == (
        "inconclusive",
        "methods",
        "confirmatory",
    )
    assert "the unit of evidence is the training run (2 runs of one" in str(result)


@pytest.mark.slow
def test_a_suite_agrees_with_an_independent_calculation(roster, cli):
    file = roster(good=[1.0, 1.2, 0.9, 1.1, 1.5], poor=[0.2, 0.5, 0.95, 0.1, 0.3])
    gates = [IQM, "lower(improvement(delta.score)) > 0.5", "mean(candidate.long.score) > 3"]
    result = arena.match("good", "poor", roster=file, gates=gates)
    tables, suite = means_of_runs(), result.standings.suite
    for side, table in tables.items():
        expected = {
            "mean": table.mean(axis=1).mean(),
            "median": np.median(table.mean(axis=1)),
            "iqm": scipy.stats.trim_mean(table, 0.25, axis=None),
            "optimality_gap": 1 - np.minimum(table, 1).mean(),
        }
        assert {name: each[side].value for name, each in suite.aggregates.items()} == pytest.approx(
            expected
        )
        assert suite.profiles[side] == pytest.approx(
            [(table > it).mean() for it in suite.thresholds]
        )
    wins = [
        scipy.stats.mannwhitneyu(*rows).statistic / 25
        for rows in zip(*tables.values(), strict=True)
    ]
    assert suite.improvements[0].probability.value == pytest.approx(np.mean(wins))
    assert result.gates[2].left == pytest.approx(tables["good"][1].mean() * 6 - 1)
    assert [(each.verdict, each.error_control) for each in result.gates] == [("pass", True)] * 2 + [
        ("pass", False)
    ]
    assert [game.name for game in suite.games] == list(GAMES) and result.games == 10 * 3 * 24

    assert cli.json("show") == result.to_dict()
    assert cli.json("verify")["passed"]
    assert (
        cli.json("match", "poor", "good", "--roster", file, status=1)["reused_games"]
        == result.games
    )
    assert cli.json("plan", "--effect", "0.1")["advice"] == "members"
    board = arena.leaderboard(result.run, by="optimality_gap").tables
    assert [[(row.label, row.rank, row.members) for row in it.policies] for it in board] == [
        [("good", 1, 5), ("poor", 2, 5)]
    ]
    assert "Performance profiles" in arena.leaderboard(format="html").text
    assert result._repr_html_().count("<img") == 8
    Path("figures").mkdir()
    arena.leaderboard(result.run, format="svg", output="figures")
    names = {"mean", "performance-profiles", "median", "iqm", "optimality-gap", *GAMES}
    assert {path.stem for path in Path("figures").iterdir()} == names
    for path in Path("figures").iterdir():
        assert {"good", "poor"} <= {each.text for each in ElementTree.parse(path).iter()}


@pytest.mark.slow
def test_members_that_meet_count_as_runs_on_both_sides(roster):
    result = arena.tournament(
        roster=roster("duel", a=[1.0, 2.0, 1.5], b=[0.0, 0.2, 0.1], c=[0.5, 0.6])
    )
    assert [row.label for row in result.standings.policies] == ["a", "c", "b"]
    assert result.games == (9 + 6 + 6) * 2 * 24
    seats = [row["seats"] for row in arena.export()]
    assert all(one["policy"][0] != other["policy"][0] for one, other in seats)
    against = defaultdict(list)
    for one, other in itertools.chain(seats, map(reversed, seats)):
        against[one["policy"][0], other["policy"][0]].append(one["score"])
    expected = (np.mean(against["a", "b"]) + np.mean(against["a", "c"])) / 2
    assert result.standings.policies[0].value == pytest.approx(expected)


def test_a_suite_of_single_policies_says_so_and_needs_more_seeds(write):
    games = "".join(
        f'[games.{name}]\ngame = "{it[0]}"\nlow = 0\nhigh = 2\n' for name, it in GAMES.items()
    )
    write("r.toml", f'[sides]\nnew = "bid(level=0.5)"\n{games}')
    result = arena.match("new", "bid", roster="r.toml")
    assert (result.verdict, result.about) == ("pass", "policies")
    plan = arena.plan(effect=0.05)
    assert plan.advice == "seeds" and 0.5 < plan.with_twice_the_seeds / plan.smallest_effect < 0.72
    assert 0.5 < plan.seeds_needed / (64 * (plan.smallest_effect / 0.05) ** 2) < 1.05


def test_members_that_never_differ_prove_nothing_of_the_next(write):
    side = '[sides.{0}]\npolicy = "bid(level={1}, noise=0, trained={{member}})"\n'
    side += "members = [100, 200, 300]\n"
    write("r.toml", 'game = "dice(noise=0)"\n' + side.format("a", 1) + side.format("b", 0))
    assert arena.match("a", "b", roster="r.toml").verdict == "inconclusive"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "runs/a/{game}/*.txt",
            "run/a/*.txt",
            "sides.a: members = 'run/a/\\*.txt' matches no file",
        ),
        ("runs/a/{game}/*.txt", "runs/a/{game}/*0.txt", "A group of 1"),
        ("low = -1\n", "", "games.long: .* needs `low` and `high`"),
        ("low = -1\n", "low = 5\n", "low must be below high"),
        ("{member}", "runs", "never uses its members"),
        ("cohort", 'gate = "mean(delta.lnog.score) > 0"\ncohort', "Did you mean 'long'"),
        ("cohort", 'gate = "lower(lower(delta.score)) > 0"\ncohort', "no other bound"),
    ],
)
def test_bad_groups_and_suites_are_refused(roster, old, new, message):
    file = roster(a=[1, 2], b=[3, 4])
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(arena.InputError, match=message):
        arena.match("a", "b", roster=file)
    assert not Path("arena.db").exists()


def test_copies_of_one_run_and_missing_runs_are_refused(roster):
    with pytest.raises(arena.InputError, match="not two training runs"):
        arena.match("a", "b", roster=roster("dice", a=[1, 1], b=[3, 4]))
    file = roster(c=[1, 2, 3], d=[3, 4])
    Path("runs/c/calm/it's 1.txt").unlink()
    with pytest.raises(arena.InputError, match="c has 3 members in short, and 2 in calm"):
        arena.match("c", "d", roster=file)


def test_a_plain_match_can_bound_any_objective():
    options = {"game": "dice", "seeds": range(300)}
    gates = [
        "lower(mean(candidate.score) - mean(baseline.score)) > 0",
        "lower(delta.score) > 0",
        IQM,
    ]
    reweighed, exact, iqm = arena.match("bid(level=0.4)", "bid", gates=gates, **options).gates
    assert reweighed.left == pytest.approx(exact.left, abs=0.015) and iqm.passed
    tied = arena.match("bid(level=1, noise=0)", "bid(noise=0)", gates=IQM, game="dice(noise=0)")
    assert tied.verdict == "inconclusive"


def test_the_bound_on_a_mean_is_close_to_welchs():
    generator = np.random.default_rng(1)
    runs = [generator.normal(0, spread, (size, 1, 1)) for spread, size in ((1, 5), (3, 8))]
    scores = groups.GroupScores([[np.repeat(each, 4, axis=2) for each in runs]])
    shares = groups.shares_of(
        lambda change: groups.mean(scores.table(0, change)) - groups.mean(scores.table(1, change)),
        scores.draws(),
    )
    welch = scipy.stats.ttest_ind(
        *(each.ravel() for each in runs), equal_var=False
    ).confidence_interval(0.9)
    assert margin(list(shares.values()), 0.95) == pytest.approx(
        (welch.high - welch.low) / 2, rel=0.08
    )


NAMES = ["a_b & 50% #1", r"\input{x}$^~", "[c]<i>--", "*d"]


def test_names_stay_text_in_latex_and_svg():
    arena.tournament(*((name, f"bid(level={at})") for at, name in enumerate(NAMES)), game="dice")
    arena.leaderboard(output="plot.svg")
    assert set(NAMES) <= {each.text for each in ElementTree.parse("plot.svg").iter()}
    table = arena.leaderboard(output="table.tex").text
    assert r"a\_b \& 50\% \#1" in table and r"\input" not in table
    assert {line.count(" & ") for line in table.splitlines() if line.endswith(r"\\")} == {4}
    with pytest.raises(arena.InputError, match="Did you mean 'scores'"):
        arena.leaderboard(format="svg:scors")


@pytest.mark.slow
def test_latex_typesets_the_tables(roster, write):
    if shutil.which("pdflatex") is None:
        pytest.skip("pdflatex is not installed")
    arena.tournament(*((name, f"bid(level={at})") for at, name in enumerate(NAMES)), game="dice")
    arena.tournament(roster=roster(a_1=[1, 2], b=[3, 4]))
    assert arena.leaderboard(output="table.tex").text.count("toprule") == 2
    body = r"\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    write("paper.tex", r"\documentclass{article}" + body)
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], input="", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
