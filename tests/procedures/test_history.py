"""Series of commits and of checkpoints, and `arena history`."""

import csv
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
FEW = {"cohort": "probe:24", "workers": 1}
CHECKPOINT = """
import random
from pathlib import Path
class Bot:
    def __init__(self, file):
        self.text = Path(file).read_text()
    def reset(self, seat):
        self.random = random.Random(f"{seat.stream} {self.text}")
    def act(self, observation):
        return float(self.text.split()[0]) + self.random.gauss(0, 0.1)
"""
GROUP = """
[sides.{name}]
policy = 'python(target="agent.py:Bot", args={{"file": "{{member}}"}})'
members = "{pattern}"
"""


@pytest.fixture
def checkpoints(write):
    def checkpoints(name, runs, folder=None):
        """`runs` has each run's level at steps 10, 20 and so on."""
        write("agent.py", CHECKPOINT)
        for run, levels in enumerate(runs):
            for step, level in enumerate(levels, 1):
                write(
                    f"{folder or name}/{run}/{step}0.txt", f"{level} {folder} {name} {run} {step}"
                )
        return GROUP.format(name=name, pattern=f"{name}/*/{{step}}.txt")

    return checkpoints


def test_every_report_row_and_export_has_the_commit_and_its_subject(clone, cli, sql):
    old, new = clone.bidding(0), clone.bidding(3)
    clone.git("branch", "my/patch")
    clone.git("reset", "--hard", old)
    result = arena.match("engine@my/patch", "engine", roster="r.toml", **FEW)
    assert (result.candidate.commit, result.candidate.subject) == (new, "change 1")
    assert (result.baseline.commit, result.verdict) == (old, "pass")
    assert {(it["commit"], it["subject"]) for it in arena.export()} == {
        (old, "change 0"),
        (new, "change 1"),
    }
    assert {it for (it,) in sql("SELECT commit_id FROM run_sides")} == {old, new}
    for words in (["show"], ["runs"], ["leaderboard"], ["leaderboard", "--format", "html"]):
        assert new[:7] in cli(*words).stdout, words


@pytest.mark.slow
def test_the_command_to_resume_names_commits(clone, cli, sql, until):
    clone.bidding(0)
    clone.commit("slow", {"bot.py": "import time\ndef act(_):\n    time.sleep(0.05)\n    return 3"})
    words = ["match", "engine@main", "engine@main~1", "--roster", "r.toml", "--cohort", "probe:80"]
    process = cli.start(*words, "--workers", 1)
    until(lambda: Path("arena.db").exists() and arena.runs().runs)
    process.send_signal(signal.SIGINT)
    printed = process.communicate()[1]
    assert f"engine@main={clone.commits[1]}" in printed
    clone.bidding(-5)
    pins = [
        f"--revision=engine@{it}={at}"
        for it, at in zip(["main~1", "main"], clone.commits, strict=False)
    ]
    assert cli.json(*words, *pins)["candidate"]["subject"] == "slow"
    assert sql("SELECT count(*) FROM runs") == [(1,)]


def test_a_history_is_in_order_lists_what_is_broken_and_plays_only_what_is_new(clone, sql):
    first = clone.bidding(0)
    clone.bidding(4, None, 8, 2)
    result = arena.history(f"engine@{first}..main", roster="r.toml", **FEW)
    rows = result.standings.history
    assert [it.subject for it in rows] == [f"change {it}" for it in (0, 1, 3, 4)]
    assert [it.value for it in rows] == pytest.approx([0, 4, 8, 2], abs=0.7)
    assert all(it.lower < it.value < it.upper for it in rows)
    assert [it.name for it in result.standings.absent] == [f"engine@{clone.commits[2][:10]}"]
    assert f"clearly fell at engine@{clone.commits[4][:7]}" in " ".join(str(result).split())
    clone.bidding(9)
    again = arena.history(f"engine@{first}..main", roster="r.toml", **FEW)
    assert again.standings.history[-1].subject == "change 5"
    assert sql("SELECT count(*) FROM games") == [(5 * 24,)]
    assert not arena.verify().problems


@pytest.mark.slow
def test_versions_that_meet_are_rated_together_each_against_a_few(clone, sql):
    clone.bidding(*(0.25 * step for step in range(12)))
    rows = arena.history("engine", roster="r.toml", game="duel", **FEW).standings.history
    [(games,)] = sql("SELECT count(*) FROM games")
    assert games == (11 + 9 + 3) * 48 and rows[0].upper < rows[5].value < rows[-1].lower
    clone.bidding(3)
    anchor = f"engine@{clone.commits[0][:7]}=1000"
    result = arena.history("engine", roster="r.toml", game="duel", anchor=anchor, **FEW)
    assert sql("SELECT count(*) FROM games") == [(games + 3 * 48,)]
    assert result.standings.history[0].value == pytest.approx(1000)


def test_points_are_spaced_and_stay_where_they_were_measured(clone):
    def measured():
        result = arena.history("engine@..main", roster="r.toml", points=3, **FEW)
        return [clone.commits.index(it.commit) for it in result.standings.history]

    clone.bidding(*range(9))
    assert measured() == [0, 4, 8]
    clone.bidding(9, 10)
    assert measured() == [0, 4, 10]


def test_checkpoints_give_curves_in_every_format_and_never_count_as_runs(checkpoints, write, cli):
    sides = checkpoints("ppo", [[1, 4, 6], [2, 5, 7], [0, 3, 8]])
    sides += checkpoints("a2c", [[1, 2, 3], [0, 1, 2], [2, 3, 4]])
    write("r.toml", 'game = "dice(noise=0)"' + sides)
    cli("history", "ppo", "a2c", "--roster", "r.toml", "--cohort", "probe:8", "-o", "page.html")
    rows = arena.leaderboard().tables[0].history
    assert [(it.series, it.step, it.members) for it in rows] == [
        (name, step, 3) for name in ("ppo", "a2c") for step in (10, 20, 30)
    ]
    assert [it.value for it in rows] == pytest.approx([1, 4, 7, 1, 2, 3], abs=0.1)
    assert "History, with 95% intervals" in Path("page.html").read_text()
    figure = ElementTree.fromstring(cli("leaderboard", "--format", "svg:history").stdout)
    assert {"ppo", "a2c", "step"} <= {text.strip() for text in figure.itertext()}
    table = list(csv.DictReader(cli("leaderboard", "--format", "csv").stdout.splitlines()))
    assert [it["step"] for it in table] == ["10", "20", "30"] * 2
    assert "ppo@30" in cli("leaderboard", "--format", "tex").stdout
    last = arena.match("ppo", "a2c@10", roster="r.toml", cohort="probe:8")
    assert "3 runs of ppo" in " ".join(str(last).split())
    write("r.toml", Path("r.toml").read_text().replace("{step}", "*"))
    with pytest.raises(arena.InputError, match="look like checkpoints of one training run"):
        arena.match("ppo", "a2c", roster="r.toml")


def test_a_league_from_memory_has_steps():
    class Constant:
        def __init__(self, bid):
            self.bid = bid

        def act(self, observation):
            return self.bid

    league = {1000 * step: Constant(0.4 * step) for step in (3, 1, 2)}
    result = arena.history(("league", league), "bid", game="duel", **FEW)
    rows = result.standings.history
    assert [it.label for it in rows] == ["league@1000", "league@2000", "league@3000", "bid"]
    assert rows[0].value < rows[1].value < rows[2].value


STUDY = """
hypothesis = "A checkpoint beats a2c."
roster = "r.toml"
candidates = ["ppo"]
baseline = "a2c@10"
[[stages]]
name = "choose"
cohort = "tune:8"
select = "mean"
{extra}
[[stages]]
name = "confirm"
cohort = "validation:16"
gates = ["lower(improvement(delta.score)) > 0.5"]
"""


@pytest.mark.parametrize("per_member", [False, True])
@pytest.mark.slow
def test_a_study_chooses_a_step_or_each_run_s_best_and_confirms_it(checkpoints, write, per_member):
    runs = [[1, 9, 5], [1, 6, 8], [1, 7, 6], [1, 8, 3], [1, 5, 7], [1, 6, 4]]
    sides = checkpoints("ppo", runs) + checkpoints("a2c", [[0.1 * it] for it in range(6)])
    write("r.toml", 'game = "dice(noise=0)"' + sides)
    result = arena.run_study(write("s.toml", STUDY.format(extra="per_member = true" * per_member)))
    assert (result.verdict, result.evidence) == ("pass", "confirmatory")
    chosen = ["0@20", "1@30", "2@20", "3@20", "4@30", "5@20"]
    assert result.winner.label == ("ppo@best" if per_member else "ppo@20")
    assert list(result.winner.members.values()) == [chosen] * per_member
    assert result.winner.held_out_score == pytest.approx(45 / 6 if per_member else 41 / 6, abs=0.1)
    assert not arena.verify().problems


def test_bad_series_are_refused_before_anything_is_registered(clone, checkpoints, write):
    first, last = clone.bidding(0), clone.bidding(1)
    sides = checkpoints("ppo", [[1, 2], [1]]) + checkpoints("a2c", [[1, 2], [1, 3]])
    write("groups.toml", 'game = "dice"' + sides)
    write("a2c.toml", 'game = "dice"' + checkpoints("a2c", []))
    for text, roster, cause in [
        ("engine@nope..main", "r.toml", "nope"),
        (f"engine@{last}..{first}", "r.toml", "The range is empty"),
        ("ppo", "groups.toml", "different steps: there is ppo/0/20.txt, and no ppo/1/20.txt"),
        ("a2c@15", "a2c.toml", "Its steps are 10, 20"),
        ("bid", "r.toml", "None of these is a series"),
    ]:
        with pytest.raises(arena.InputError, match=cause):
            arena.history(text, roster=roster)
    with pytest.raises(arena.InputError, match="is not one side"):
        arena.match("engine@..main", "engine", roster="r.toml")
    assert not Path("arena.db").exists() or not arena.runs().runs


def test_a_run_that_lags_blocks_only_the_steps_that_it_lacks(checkpoints, write):
    sides = checkpoints("ppo", [[1, 2, 3], [1, 3]]) + checkpoints("a2c", [[1], [2]])
    write("r.toml", 'game = "dice"' + sides + checkpoints("dqn", [[0, 1], [0, 2]]))
    assert len(arena.history("ppo@..20", roster="r.toml", **FEW).standings.history) == 2
    with pytest.raises(arena.InputError, match="different steps"):
        arena.match("ppo", "a2c", roster="r.toml")
    unequal = arena.match("dqn", "a2c", roster="r.toml", **FEW)
    assert "unlike steps: a2c@10, dqn@20" in " ".join(str(unequal).split())
