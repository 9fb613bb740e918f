"""Names, short spellings, labels and odds."""

import csv
import io
import zlib

import pytest

import arena
from arena.specs.labels import short_labels

pytestmark = pytest.mark.usefixtures("tables")
QUICK = {"game": "auction(seats=2)", "seeds": range(3), "workers": 1}


def test_a_name_is_in_every_report_and_export_and_no_part_of_a_fingerprint(sql):
    plain = arena.match("steady(level=2)", "steady", **QUICK)
    named = arena.match("New <b>=steady(level=2)", "old = steady", **QUICK)
    assert named.candidate.fingerprint == plain.candidate.fingerprint
    assert (named.candidate.name, named.candidate.spec) == ("New <b>", "steady(level=2)")
    assert sql("SELECT count(*) FROM games") == [(6,)]
    assert "\nNew <b> against old" in str(named)
    assert {row["policy"] for row in arena.export()} == {"New <b>", "old"}
    assert sql("SELECT DISTINCT policy FROM run_games WHERE run = ?", named.run)[0] == ("New <b>",)
    assert arena.runs().runs[-1].title == "New <b> vs old"
    rows = csv.DictReader(io.StringIO(arena.leaderboard(format="csv").text))
    assert [row["policy"] for row in rows] == ["New <b>", "old"]
    page = arena.leaderboard(format="html").text
    assert "New &lt;b&gt;" in page and "New <b>" not in page


def test_two_names_for_one_policy_are_two_rows_marked_as_identical():
    result = arena.tournament("ann=steady", "bob=steady", "steady(level=2)", "steady", **QUICK)
    _, ann, bob = result.standings.policies
    assert (ann.identical_to, bob.identical_to, ann.rank, bob.rank) == (["bob"], ["ann"], 2, 2)
    assert ann.id != bob.id
    assert "identical to bob" in arena.leaderboard(format="html").text


@pytest.mark.parametrize(
    ("specs", "labels"),
    [
        (["s(d=3, l=f(w=0.25))", "s(d=3, l=f(w=0.5))"], ["w=0.25", "w=0.5"]),
        (["s(d=3, l=f(w=1))", "s(d=3, l=f)", "random"], ["w=1", "w=default", "random"]),
        (
            ["s(d=3, l=f(w=1))", "s(d=3, l=f(w=2))", "s(d=3, l=g(w=1))"],
            ["l=f, w=1", "l=f, w=2", "l=g"],
        ),
        (["s(a=f(w=1), b=f(w=1))", "s(a=f(w=2), b=f(w=3))"], ["a.w=1, b.w=1", "a.w=2, b.w=3"]),
        (['u(c="x", o={"Hash": 1})', 'u(c="x", o={"Hash": 2})'], ["Hash=1", "Hash=2"]),
        (
            ["s(d=1, e=1)", "s(d=2, e=1)", "t(d=1, e=1)", "t(d=2, e=1)"],
            ["s d=1", "s d=2", "t d=1", "t d=2"],
        ),
        (["s(d=2)", "s", "uci:./a", "my frozen name"], ["d=2", "s", "uci:./a", "my frozen name"]),
        (["s(a=1, b=2)", "s(b=2, a=1)"], ["s(a=1, b=2)", "s(b=2, a=1)"]),
    ],
)
def test_labels_show_what_tells_sides_apart(specs, labels):
    assert list(short_labels(specs).values()) == labels


def test_a_report_gives_each_whole_spec_once_and_exports_keep_it():
    specs = [f'steady(padding="the same words", level={level})' for level in range(3)]
    result = arena.tournament(*specs, **QUICK)
    assert all(str(result).count(spec) == 1 for spec in specs)
    assert [row.label for row in result.standings.policies] == ["level=2", "level=1", "level=0"]
    assert {row["policy"] for row in arena.export()} == set(specs)
    assert len(arena.leaderboard(policies=["level=2", "level=0"]).tables[0].policies) == 2


def fingerprint(spec):
    return arena.freeze(f"name {zlib.crc32(spec.encode())}", spec).fingerprint


@pytest.mark.slow
def test_short_spellings_are_the_same_policies(write):
    write("bots/a.py", "class Helper: pass\nclass Bot:\n def act(self, seen): return 1")
    write("bots/b.py", "class Bot:\n def act(self, seen): return 0\ndef act(seen): return 2")
    whole = fingerprint('python(target="bots/a.py:Bot")')
    assert set(map(fingerprint, ["bots/a.py", "./bots/a.py:Bot", "python:bots/a.py"])) == {whole}
    assert fingerprint("steady:2") == fingerprint("steady(level=2)")
    assert fingerprint("afterstate:1") == fingerprint("afterstate(depth=1)")
    result = arena.match("bots/a.py", "bots/b.py", **QUICK | {"game": "auction:2"})
    assert (result.candidate.name, result.baseline.name, result.setting.seats) == ("a", "b", 2)
    assert result.delta.mean == pytest.approx(-1)


def test_a_released_spelling_keeps_its_meaning(write):
    write("a.py", "def act(seen): return 0")
    for name in ("a.py", "x=y", "steady:0"):
        arena.freeze(name, "steady(level=2)", db=f"{len(name)}.db")
        side = arena.match(name, "steady", **QUICK, db=f"{len(name)}.db").candidate
        assert (side.name, side.spec, side.mean_score) == (None, name, pytest.approx(0.5))


def test_odds_multiply_one_side_s_budget(cli):
    options = QUICK | {"work": 1000, "trust_work": True}
    result = arena.match("new=steady", "old=steady", odds={"new": 0.25}, **options)
    assert (result.candidate.work_per_move, result.baseline.work_per_move) == (250, 1000)
    assert not any("one policy" in each for each in result.warnings)
    assert "0.25 times the budget" in str(result)
    unnamed = arena.match("steady", "steady", odds="baseline=2", **options)
    assert (unnamed.baseline.label, unnamed.baseline.work_per_move) == ("steady ×2", 2000)
    rows = arena.leaderboard().tables[0].policies
    assert {row.policy: row.work_per_move for row in rows} == {
        "new": 250,
        "old": 1000,
        "steady ×2": 2000,
    }
    assert arena.verify(sample=1).passed


@pytest.mark.parametrize(("budget", "seen"), [({"time": 40}, 10), ({"clock": "8+4"}, 3000)])
def test_odds_apply_to_time_and_to_clocks(bot, budget, seen):
    spec = bot("""
        def Bot(seen, budget):
            return (budget.time_ms or budget.clock_ms + budget.increment_ms) / 1000
    """)
    options = QUICK | budget | {"game": "auction(seats=2, free=true)"}
    arena.match(f"new={spec}", f"old={spec}", odds="new=0.25", **options)
    assert next(arena.export())["actions"] == [{0: seen / 1000, 1: 4 * seen / 1000}]


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        (("a=steady", "A=steady:2"), {}, "Two sides are called"),
        (("a=steady", "a=steady"), {}, "Two sides are called"),
        (("steady=random", "steady"), {}, "Two sides are called"),
        (("=steady", "random"), {}, "A side's name"),
        (("two.py", "random"), {}, "several classes that could play: A, B"),
        (("none.py", "random"), {}, r"no act\(\)"),
        (("random:3", "steady"), {}, "has no parameters"),
        (("steady:high", "random"), {}, "level must be number"),
        (("new=steady", "random"), {"odds": "new=0.5"}, "multiply a budget, and there is none"),
        (("new=steady", "random"), {"odds": "nwe=0.5", "work": 9}, "Did you mean 'new'"),
        (("new=steady", "random"), {"odds": "new=0", "work": 9}, "Malformed odds"),
        (("new=steady", "random"), {"odds": ["new=2", "candidate=3"], "work": 9}, "given twice"),
        (("steady", "steady"), {"odds": "steady=2", "work": 9}, "several sides"),
    ],
)
def test_bad_input_names_its_cause(write, home, sides, options, message):
    write("two.py", "class A:\n def act(self, seen): return 0\nclass B(A): pass")
    write("none.py", "x = 1")
    with pytest.raises(arena.InputError, match=message):
        arena.match(*sides, **QUICK | options)
    assert not (home / "arena.db").exists()
