"""Tournaments, and the leaderboard in each format."""

import csv
import io
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import arena
from arena.report import terminal
from arena.report.results import blocks_of
from arena.stats.rare import limit_bound

FORMATS = ("table", "md", "csv", "json", "html")
BUNDLED = ("random", "centre", "lowest", "fair_d1", "fair_d1(samples=7)", "fair_d2")
HOSTILE = '=<script>alert("x")</script>|`a`*b*\n\x1b[31m[c](d)'


@pytest.mark.slow
def test_six_policies_export_in_every_format_to_the_same_bytes(cli, home):
    arena.freeze("champ", "fair_d2")
    cli("tournament", *BUNDLED)
    shutil.copy("arena.db", "copy.db")
    for format in FORMATS:
        cli("leaderboard", "-o", f"board.{format}")
        text = Path(f"board.{format}").read_bytes().decode()
        assert text == arena.leaderboard(format=format, db="copy.db").text
        assert all(name in text for name in ("champ", "fair_d1(samples=7)", "exploratory"))
        assert str(home) not in text
    [table] = cli.json("leaderboard")["tables"]
    scores = np.array([row["score"] for row in arena.export()]).reshape(6, 64)
    best = table["policies"][0]
    assert (best["policy"], best["best_rank"], best["worst_rank"]) == ("champ", 1, 3)
    limits = (0, scores.max())
    exact = [limit_bound(scores[5], each, limits) for each in (0.025, 0.975)]
    assert [best["lower"], best["upper"]] == pytest.approx(exact, rel=0.03)
    last = table["head_to_head"][4]
    corrected = stats.ttest_rel(scores[5], scores[1]).confidence_interval(1 - 0.05 / 15)
    assert 0 < last["lower"] < corrected.low and corrected.high < last["upper"]
    assert last["difference"] == pytest.approx(np.mean(scores[5] - scores[1]))


def test_adding_a_policy_plays_only_the_missing_games(toys, sql):
    for game, added in (("dice", 10), ("duel", 40)):
        policies = [f"bid(level={level}, exact=false)" for level in range(3)]
        arena.tournament(*policies[:2], game=game, seeds=range(10))
        [(before,)] = sql("SELECT count(*) FROM games")
        arena.tournament(*policies[::-1], game=game, seeds=range(10))
        assert sql("SELECT count(*) FROM games") == [(before + added,)]
    assert [len(table.policies) for table in arena.leaderboard().tables] == [3, 3]


def test_unlike_settings_are_never_mixed():
    for options in (
        {},
        {"max_moves": 20},
        {"work": 30},
        {"cohort": "tune:8"},
        {"game": "drop7(rise_bonus=7000)"},
    ):
        arena.tournament("fair_d1", workers=1, **{"cohort": "probe:8"} | options)
    arena.tournament("lowest", cohort="probe:8")
    arena.match("random", "centre", cohort="probe:8")
    assert [len(table.policies) for table in arena.leaderboard().tables] == [2, 1, 1, 1, 1]
    assert len(arena.leaderboard(cohort="tune").tables) == 1
    assert len(arena.leaderboard(game="drop7(rise_bonus=7e3)").tables) == 1
    assert len(arena.leaderboard(policies=["lowest"]).tables) == 1
    [table] = arena.leaderboard(arena.show().run).tables
    assert (table.policies[0].policy, table.runs[0].gates[0].gate) == (
        "random",
        "lower(delta.score) > 0",
    )
    assert table.policies[0].verdicts == [arena.show().verdict]


def test_any_objective_ranks(toys):
    arena.tournament("bid(level=1, noise=5)", "bid(noise=0)", game="dice", seeds=range(400))
    first = [
        arena.leaderboard(by=by).tables[0].policies[0].policy
        for by in ("iqm", "cvar(score, tail=0.1)")
    ]
    assert first == ["bid(level=1, noise=5)", "bid(noise=0)"]


def test_missing_games_and_hidden_state_stand_apart(toys, cli, until):
    words = (
        "tournament",
        "bid",
        "bid(level=9, peeks=true)",
        "bid(level=5, pause=0.2)",
        "--game",
        "dice",
    )
    process = cli.start(*words)
    until(lambda: arena.runs().runs and len(list(arena.export())) > 128)
    process.kill()
    process.communicate()
    ranked, hidden, partial = arena.leaderboard().tables[0].policies
    assert (ranked.rank, hidden.rank, partial.rank) == (1, None, None)
    assert (hidden.reads_hidden, round(hidden.value)) == (True, 9)
    assert (partial.status, partial.value, partial.games + partial.missing) == (
        "incomplete",
        None,
        64,
    )
    for format in ("md", "html"):
        assert all(
            words in arena.leaderboard(format=format).text
            for words in ("reads hidden state", "missing")
        )


def test_two_seats_are_rated_by_elo(toys, bot):
    policies = ("bid", "bid(level=1)", "bid(level=99)", bot("def Bot(observation): return 1 / 0"))
    result = arena.tournament(*policies, game="duel", seeds=range(50))
    rows = result.standings.policies
    assert [row.policy for row in rows] == [*policies[2::-1], policies[3]]
    assert [row.rank for row in rows] == [1, 2, 3, None]
    assert sum(row.value for row in rows[:3]) == pytest.approx(0, abs=1e-6)
    assert all(arena.leaderboard(format=each).text for each in FORMATS)
    assert arena.tournament(*policies[:3], game="duel", seeds=range(5), gauntlet=True).games == 20


def test_a_hostile_name_stays_text_in_every_format():
    arena.freeze(HOSTILE, "lowest")
    arena.tournament(HOSTILE, "centre", seeds=range(4))
    table, markdown, sheet, document, page = (
        arena.leaderboard(format=each).text for each in FORMATS
    )
    assert "\x1b" not in table
    assert r"*b*\n\x1b[31m[c](d)" in table
    rendered = MarkdownIt("commonmark").enable("table").render(markdown)
    assert "&lt;/script&gt;|`a`*b*" in rendered
    assert not any(tag in rendered for tag in ("<script", "<em", "<a ", "<code"))
    assert next(csv.DictReader(io.StringIO(sheet)))["policy"] == "'" + HOSTILE
    assert json.loads(document)["tables"][0]["policies"][0]["policy"] == HOSTILE
    assert "<script>alert" not in page


def test_a_narrow_terminal_drops_columns_and_never_breaks_a_figure():
    result = arena.tournament(
        "lowest", "expectimax(depth=1, samples=3, max_work=100)", seeds=range(8)
    )
    narrow = terminal.render(blocks_of(result), width=80)
    best = result.standings.policies[0]
    assert max(map(len, narrow.splitlines())) <= 80
    assert f"{best.lower:,.0f} to {best.upper:,.0f}" in narrow
    wide = terminal.render(blocks_of(result), width=160)
    assert (best.fingerprint[:12] in wide, "fingerprint" in narrow) == (True, False)


def test_an_empty_store_says_what_to_run(cli):
    assert "arena tournament" in cli("leaderboard", status=2).stderr
    assert not Path("arena.db").exists()


def test_a_failed_export_leaves_the_old_file_whole(install, write, cli):
    install(
        "bad",
        "import arena\n@arena.hookimpl\ndef arena_exporters(): return {'bad': lambda: lambda board:"
        " 1 / 0}",
    )
    arena.tournament("lowest", seeds=range(4))
    write("board.md", "old")
    for options in ({"format": "bad"}, {"by": "mean(scor)"}, {"format": "htm"}):
        with pytest.raises(arena.InputError):
            arena.leaderboard(output="board.md", **options)
    assert Path("board.md").read_text() == "old"
    for path, message in {"arena.db": "is a database", "no/board.md": "Cannot write"}.items():
        assert message in cli("leaderboard", "--format", "md", "-o", path, status=2).stderr


def test_a_replay_in_the_terminal(cli):
    arena.tournament("lowest", "centre", seeds=range(4))
    row = next(row for row in arena.export() if (row["policy"], row["seed"]) == ("centre", 2))
    frames = cli.json("replay", "--policy", "centre", "--seed", 2)["frames"]
    assert [frame["action"] for frame in frames[1:]] == row["actions"]
    assert (
        f"centre scored {row['score']:,}"
        in cli("replay", "--policy", "centre", "--seed", 2, "--move", -1).stdout
    )
    assert "not in this run" in cli("replay", "--seed", 9, status=2).stderr


def test_a_page_draws_only_its_top_rows_and_newest_tables(monkeypatch):
    for module in ("report.page", "report.publishing"):
        monkeypatch.setattr(f"arena.{module}.SHOWN_TABLES", 1)
    arena.tournament("lowest", seeds=range(2), workers=1)
    many = [f"expectimax(depth=1, samples=1, leaf=fair(roughness={-n}))" for n in range(60)]
    arena.tournament(*many, seeds=range(8), workers=1)
    board = arena.leaderboard(format="html")
    assert [len({game.id for game in each.highlights}) for each in board.exhibits] == [0, 50]
    assert len(board.tables[1].head_to_head) == 60 * 59 // 2
    assert "leaves out 1 older table" in board.text
    assert board.text.count('<th scope="row" class="l policy names"') == 60
    assert board.text.count('<th scope="row" class="l names" title') == 50


def test_tables_of_two_versions_of_a_game_say_so(install):
    source = (Path(__file__).parents[1] / "toys.py").read_text()
    warned = []
    for revision in (1, 2):
        install(
            "toys", source.replace("revision(1)\nclass Dice", f"revision({revision})\nclass Dice")
        )
        arena.tournament("bid", "hill", game="dice", seeds=range(20))
        warned.append(
            ["Another table" in "".join(it.warnings) for it in arena.leaderboard().tables]
        )
    assert warned == [[False], [True, True]]
