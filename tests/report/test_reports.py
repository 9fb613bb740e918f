"""Reports say the verdict first and truly, fit a screen, and show replays in words."""

import itertools
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

import arena
from arena.report import terminal
from arena.report.document import Facts, Grid, Line

PADDING = "x" * 130


def lead(result):
    title, _, sentence = str(result).partition("\n\n")[0].partition("\n")
    assert max(map(cell_len, str(result).splitlines())) <= 100
    return title, " ".join(sentence.split())


@pytest.mark.parametrize(
    ("levels", "options", "verdict", "words"),
    [
        ((2, 0), {}, "PASS", "more than old over 32 games each, which is more than chance would"),
        ((0, 2), {}, "FAIL", "less than old over 32 games each, which is more than chance would"),
        ((0.01, 0), {}, "INCONCLUSIVE", "but chance could explain that."),
        ((0, 0), {}, "INCONCLUSIVE", "averaged the same as old"),
        ((2, 0), {"gates": "mean(delta.score) > 9"}, "FAIL", "mean(delta.score) > 9 does not hold"),
        ((2, 0), {"sprt": (0, 2)}, "PASS", "ruled out a lead of 0 points or less, if no"),
        ((0, 2), {"sprt": (-2, 0)}, "FAIL", "ruled out a lead of 0 points or more."),
        ((0.1, 0), {"sprt": (0, 0.1)}, "INCONCLUSIVE", "the games ran out before the test chose"),
        ((0, 1), {"game": "duel"}, "FAIL", "Elo below old over 32 pairs"),
        ((9, 0), {"game": "duel"}, "PASS", "scored 100% against old over 32 pairs"),
    ],
)
def test_a_match_starts_with_its_verdict_and_a_sentence(toys, levels, options, verdict, words):
    sides = [f"{name}=bid(level={it})" for name, it in zip(("new", "old"), levels, strict=True)]
    title, sentence = lead(arena.match(*sides, seeds=range(32), **{"game": "dice"} | options))
    assert title == f"Verdict: {verdict} (exploratory)"
    assert sentence.startswith("new ") and words in sentence


def test_an_invalid_match_says_who_failed(tables):
    result = arena.match("new=steady(crashes_in=0)", "steady", game="auction", seeds=range(2))
    assert str(result).startswith("Verdict: INVALID\nnew failed, and a failure is never")


def test_a_tournament_names_its_leader_and_any_rival(toys):
    sides = ["a=bid(level=5)", "b=bid(level=4.9)", "c=bid"]
    assert lead(arena.tournament(*sides, game="dice", seeds=range(32))) == (
        "Verdict: COMPLETE (exploratory)",
        "b ranks first of 3, but these games cannot tell it from a.",
    )
    clear = arena.tournament(*sides[::2], game="dice", seeds=range(32))
    assert lead(clear)[1] == "a ranks first of 2, and is clear of the rest."


def test_a_study_of_long_specs_fits_and_marks_its_baseline_and_winner(tables, write):
    study = f"""
        hypothesis = "More is better."
        game = "auction(seats=1, free=true, swing=0.5)"
        baseline = "steady"
        candidates.spec = 'steady(padding="{PADDING}", level={{level}})'
        candidates.grid = {{ level = [2, 3] }}
        stages = [
            {{ name = "choose", cohort = "tune:16", select = "mean(score)" }},
            {{ name = "confirm", cohort = "validation:400", gates = ["lower(delta.score) > 0"] }},
            {{ name = "again", cohort = "validation:400", gates = ["lower(delta.score) > 0"] }},
        ]
    """
    result = arena.run_study(write("study.toml", study))
    title, sentence = lead(result)
    assert title == "Verdict: PASS (confirmatory)"
    assert re.search(r"level=3 was chosen from 2 candidates, and then averaged \S+ more", sentence)
    assert re.search(r"\n1 .*level=3.*\(selected\)", str(result), re.DOTALL)
    assert "(baseline)" in str(result)
    assert str(result).count("training seeds") == 1


@pytest.mark.parametrize(
    ("sides", "cohort", "side"),
    [
        (("hill", "bid"), "validation:16", "candidate"),
        (("bid", "hill"), "validation:16", "baseline"),
        (("bid(level=9)", "hill"), "validation:16", None),  # whatever hill had seen, it lost
        (("hill", "bid"), "probe:16", None),
    ],
)
def test_unknown_training_seeds_are_named_only_if_they_could_have_won(toys, sides, cohort, side):
    result = arena.match(*sides, game="dice", cohort=cohort)
    said = re.findall(r"training seeds of the (\w+) are unknown", " ".join(result.warnings))
    assert said == [side] * bool(side)


cells = st.text(st.sampled_from("ab 界\n"), max_size=120)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=3), st.integers(0, 30))
def test_any_block_fits_and_loses_no_figure(texts, figures):
    rows = [
        [one, *(f"{n}.{at}00%" for n in range(figures)), other]
        for at, (one, other) in enumerate(texts)
    ]
    grid = Grid(["name", *["figure"] * figures, "note"], rows, f"l{'r' * figures}l")
    text = terminal.render([grid, Facts(texts), Line(texts[0][0])])
    assert max(map(cell_len, text.splitlines())) <= 100
    assert all(cell in text.split() for row in rows for cell in row[1:-1])


def test_a_match_writes_its_report_and_latest_names_the_last_run(cli, write):
    first = arena.match("lowest", "centre", seeds=range(16))
    last = arena.match("centre", "lowest", seeds=range(16), output="last.md")
    assert Path("last.md").read_text().startswith("**Verdict: FAIL (exploratory)**\n\ncentre av")
    assert arena.show("latest").run == arena.leaderboard("latest").tables[0].runs[0].run == last.run
    assert arena.verify("latest").runs == 1
    # A run that is repeated is not the latest, and its own report is the one to write.
    roster = write("r.toml", 'output = "board.html"\nsides.other.policy = "random"')
    cli("match", "lowest", "centre", "--seeds", "0:16", "--roster", roster, "-o", "first.html")
    assert first.run in Path("first.html").read_text() and not Path("board.html").exists()
    for output in ("nowhere/page.html", "page.pdf"):
        with pytest.raises(arena.InputError, match="Cannot write"):
            arena.match("lowest", "random", output=output)
    assert len(arena.runs().runs) == 2


@pytest.mark.parametrize("gate", ["elo > -10", "lower(delta.elo) > -10", "score > 0", "mean > 0"])
def test_a_hint_for_a_gate_offers_one_that_works(toys, gate):
    with pytest.raises(arena.InputError) as refusal:
        arena.match("bid", "hill", game="duel", gates=gate)
    [offered] = re.findall(r"\w+\(delta\.\w+\)", str(refusal.value))
    assert arena.match("bid", "hill", game="duel", gates=f"{offered} > 0", seeds=range(4)).gates


def test_help_groups_commands_and_list_goes_by_game(cli):
    assert re.search(
        r"\nPlay:\n  match .*\nRead results:\n  show ", cli("--help").stdout, re.DOTALL
    )
    listing = cli("list").stdout
    groups = {each.partition("\n")[0]: each for each in listing.split("\n\n")}
    for group, names in {"drop7": ("drop7", "fair_d2", "nnue"), "Any game": ("mcts", "md")}.items():
        assert all(f"\n  {name} " in groups[group] for name in names)
    assert listing.count("\n  ") == len(cli.json("list")["components"])
    assert max(map(len, listing.splitlines())) <= 100
    assert "depth: integer >= 1 and <= 32 = 3" in cli("list", "expectimax").stdout


def test_a_drop7_replay_marks_the_new_disc_and_says_where_it_went(cli):
    arena.match("fair_d1", "lowest", seeds=[3])
    frames = cli.json("replay", "latest")["frames"]
    shown = []
    for before, frame in itertools.pairwise(frames):
        disc = re.match(r"next (\d)", before["caption"])[1]
        [(row, column)] = frame["marks"]
        assert frame["action_texts"] == {"0": f"a {disc} in column {frame['action']}"}
        assert column == frame["action"]
        shown.append(frame["rows"][row][column] == disc)
        assert shown[-1] or frame["rows"][row][column] == "." or row == 0
    assert any(shown) and not all(shown)
    text = cli("replay", "--move", -1).stdout
    assert " 0  1  2  3  4  5  6" in text and re.search(r"\[.\]", text)
    assert re.search(rf"\nfair_d1 scored [\d,]+ after {len(frames) - 1} moves: ", text)


def test_a_replay_of_any_game_names_the_seats_and_the_winner(toys, cli):
    arena.match("big=bid(level=9)", "small=bid", game="duel", seeds=[0])
    text = cli("replay", "--policy", "small", "--seed", 0).stdout
    assert text.startswith("Seat 0 (small) against Seat 1 (big)")
    assert text.endswith("\nSeat 1 (big) won after 2 moves: done.\n")


def test_a_leader_is_clear_only_of_sides_that_it_is_shown_to_beat(toys):
    """Two sides with no spread cannot be told apart, though both differ from one between them."""
    sides = {"top": "level=9, noise=0", "middle": "level=5", "bottom": "level=0, noise=0"}
    named = (f"{name}=bid({spec})" for name, spec in sides.items())
    arena.tournament(*named, game="dice(noise=0)", seeds=range(32))
    board = arena.leaderboard(by="median")
    assert [(it.best_rank, it.worst_rank) for it in board.tables[0].policies][::2] == [
        (1, 2),
        (2, 3),
    ]
    assert "top ranks first of 3, but these games cannot tell it from bottom." in board.text
