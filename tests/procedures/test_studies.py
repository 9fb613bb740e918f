"""Studies: select, lock, confirm."""

import re
from pathlib import Path

import pytest

import arena

pytestmark = pytest.mark.slow

STUDY = """
hypothesis = "Higher bids score more."
game = "dice"
baseline = "bid"

[candidates]
spec = "bid(level={level})"
grid = { level = [-1, 2, 1] }

[[stages]]
name = "choose"
cohort = "tune:40"
select = "mean(score)"

[[stages]]
name = "confirm"
cohort = "validation:120"
gates = ["lower(delta.score) > 0"]

[[stages]]
name = "last"
cohort = "final:16"
"""


@pytest.fixture
def study(toys, write):
    def study(*changes):
        text = STUDY
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        return write("study.toml", text)

    return study


def spent(cli):
    return {
        each["name"]: each["spent"] for each in cli.json("cohorts", "--game", "dice")["cohorts"]
    }


def test_a_study_selects_locks_and_confirms(study, cli):
    registered = cli.json("study", "register", study())
    assert (registered["verdict"], len(registered["registration"])) == ("unfinished", 64)
    assert not any(spent(cli).values())
    result = arena.run_study("study.toml")
    assert (result.run, result.verdict, result.evidence) == (
        registered["run"],
        "pass",
        "confirmatory",
    )
    assert [(each.verdict, each.evidence) for each in result.stages] == [
        ("complete", "exploratory"),
        ("pass", "confirmatory"),
        ("complete", "confirmatory"),
    ]
    assert result.winner.spec == result.stages[1].match.candidate.spec == "bid(level=2)"
    assert result.winner.tuning_score == pytest.approx(
        result.stages[0].standings.policies[0].mean_score
    )
    assert result.winner.held_out_score == result.stages[1].match.candidate.mean_score
    assert cli.json("study", "run", "study.toml") == arena.show().to_dict() == result.to_dict()
    for format in ("table", "md", "html"):
        report = cli("show", "--format", format).stdout
        assert all(
            words in report for words in ("Higher bids", result.registered, "held out", "PASS")
        )
    assert len(arena.leaderboard().tables) == 3
    assert arena.verify().passed


def test_a_failed_stage_leaves_later_cohorts_unspent_and_stays_on_record(study, cli):
    result = cli.json("study", "run", study("> 0", "> 50"), status=1)
    assert [each["verdict"] for each in result["stages"]] == ["complete", "fail", "unopened"]
    assert (spent(cli)["validation"], spent(cli)["final"]) == (120, 0)
    second = arena.run_study(study())
    assert (second.predecessor, second.verdict) == (result["run"], "pass")
    assert (spent(cli)["validation"], second.stages[1].match.attempt) == (240, 2)
    assert arena.show(result["run"]).verdict == "fail"


def test_the_final_cohort_opens_once(study):
    arena.run_study(study())
    with pytest.raises(arena.InputError, match=r"stages\[3\].cohort: .* spent"):
        arena.register_study(study('cohort = "final:16"', 'seeds = "0xD7000080:16"'))


def test_comments_spacing_and_line_ends_are_no_change(study):
    first = arena.register_study(study())
    text = STUDY.replace(" = ", "=").replace(") > 0", ")>0").replace("bids score", "bids   score")
    Path("study.toml").write_bytes(f"\ufeff# mine\n\n{text}".replace("\n", "\r\n").encode())
    assert arena.register_study("study.toml") == first


def test_weights_swapped_after_registration_do_not_play(study, write, capsys):
    write("bot.py", "def Bot(observation, weights): return float(open(weights).read())")
    write("weights.txt", "3")
    spec = 'python(target=\\"bot.py:Bot\\", args={weights: \\"weights.txt\\"})'
    path = study(
        '[candidates]\nspec = "bid(level={level})"\ngrid = { level = [-1, 2, 1] }',
        f'candidates = ["{spec}"]',
        "final:",
        "probe:",
    )
    first = arena.register_study(path)
    write("weights.txt", "100")
    result = arena.run_study(path)
    assert (result.run, round(result.winner.held_out_score)) == (first.run, 3)
    assert "have changed since it was registered" in capsys.readouterr().err
    assert arena.register_study(path).predecessor == first.run
    write("weights.txt", "3")
    assert arena.run_study(path).run == first.run
    Path("bot.py").unlink()
    assert arena.run_study(f"site/../{path}").verdict == "pass"


def test_the_runner_up_cannot_be_confirmed_on_the_same_seeds(study):
    confirm = arena.run_study(study()).stages[1]
    with pytest.raises(arena.InputError, match=confirm.run):
        arena.match("bid(level=1)", "bid", game="dice", seeds=confirm.match.setting.seeds)


def test_a_stopped_study_carries_on(study, cli, until):
    path = study("{level})", "{level}, pause=0.01)")
    process = cli.start("study", "run", path)
    until(lambda: len(arena.runs().runs) == 3)
    process.kill()
    process.communicate()
    assert arena.show().verdict == "unfinished"
    assert arena.run_study(path).verdict == "pass"
    assert spent(cli)["validation"] == 120


def test_two_seats_select_against_the_baseline(study):
    result = arena.run_study(
        study('"dice"', '"duel"', 'gates = ["lower(delta.score) > 0"]', "sprt = [0, 100]")
    )
    assert (result.winner.spec, result.verdict) == ("bid(level=2)", "pass")


def test_an_underpowered_stage_warns(study):
    sized = 'name = "confirm"\neffect = {}\nspread = 2'
    assert (
        arena.register_study(study('name = "confirm"', sized.format(1)), db="a.db").warnings == []
    )
    [warning] = arena.register_study(
        study('name = "confirm"', sized.format(0.1)), db="b.db"
    ).warnings
    assert "'confirm' is underpowered" in warning
    assert "needs 2,686" in warning
    assert arena.register_study(study("validation:120", "validation:16")).warnings


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("hypothesis", "hypotesis", "hypotesis: Unknown key. Did you mean 'hypothesis'"),
        ("gates =", "gate =", "stages[2].gate: Unknown key. Did you mean 'gates'"),
        ('baseline = "bid"', "", "missing key `baseline`"),
        ('baseline = "bid"', 'baseline = "bidd"', "baseline: Unknown policy"),
        ("[-1, 2, 1]", "[]", "candidates: The menu has 0"),
        ("[-1, 2, 1]", "[1, 1.0]", "candidates: bid(level=1) and bid(level=1.0) are the same"),
        ("{level})", "{levle})", "candidates: The grid has no values for {levle}"),
        ('"tune:40"', "40", "stages[1].cohort: Expected `str`"),
        (
            "validation:120",
            "tune:120",
            "stages[2].cohort: Its seeds overlap those of the stage 'choose'",
        ),
        ("tune:40", "validation:40", "stages[1].cohort: Reserved seeds"),
        ("validation:120", "final:120", "stages[2].cohort: Final seeds"),
        ("lower(delta.score) > 0", "mean(candidate.forfeits) > 1", "stages[2].gates: The gate"),
        ("delta.score", "delta.scor", "stages[2].gates: Unknown metric"),
        ('select = "mean(score)"', "", "stages[2]: It tests one candidate"),
        ('"dice"', "\u201cdice\u201d", "curly quotes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_study_is_refused_with_file_and_key(study, old, new, message):
    with pytest.raises(arena.InputError, match=f"^study.toml.*{re.escape(message)}"):
        arena.register_study(study(old, new))
    assert not Path("arena.db").exists()


def test_a_ladder_shows_each_budget_in_one_table_and_one_plot(cli):
    words = (
        "ladder",
        "fair_d2",
        "fair_d1",
        "--work",
        100,
        "--work",
        3000,
        "--time",
        20,
        "--seeds",
        "0:24",
    )
    report = cli(*words).stdout
    assert all(report.count(budget) == 2 for budget in ("100 work a", "3,000 work a", "20 ms a"))
    starved, fed, _ = (stage.match.delta.mean for stage in arena.show().stages)
    assert starved == 0 < fed
    assert 'class="rows intervals' in cli("show", "--format", "html").stdout


def test_a_ladder_has_clock_rungs_and_reports_in_elo(toys):
    result = arena.ladder("bid(level=1)", "bid", game="duel", clock=["5+0.1", "40/9"])
    assert [each.budget for each in result.stages] == ["clock 5+0.1", "clock 40/9+0"]
    assert f"{result.stages[0].match.elo.elo:+.1f}" in str(result) and "in Elo" in str(result)


def test_a_study_that_only_measures_has_a_headline(toys, write):
    write(
        "study.toml",
        """
        hypothesis = "Ablation"
        game = "dice"
        baseline = "bid"
        candidates = ["high=bid(level=9)", "low=bid(level=-9)"]
        stages = [{ cohort = "probe:16" }]
        """,
    )
    assert "high ranks first of 3, and is clear of the rest." in str(arena.run_study("study.toml"))


@pytest.mark.random_seeds
def test_a_validation_stage_draws_from_the_openings_that_earlier_stages_leave(toys, write):
    text = """
        hypothesis = "More is better."
        game = "duel(starts=60)"
        candidates = "bid(level=3)"
        baseline = "bid"
        stages = [
            {cohort = "probe:30"},
            {cohort = "validation:30", gates = "mean(delta.score) > 0"},
        ]
    """
    result = arena.run_study(write("s.toml", text))
    assert result.evidence == "confirmatory"
    assert len({row["opening"] for row in arena.export()}) == 60
