"""`arena verify` names any row that was altered."""

import pytest

import arena


def forge(sql, statement):
    triggers = sql("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
    for name, _ in triggers:
        sql(f"DROP TRIGGER {name}")
    sql(statement)
    for _, definition in triggers:
        sql(definition)


@pytest.mark.parametrize(
    ("statement", "table", "words"),
    [
        (
            "UPDATE games SET seats = json_set(seats, '$[0][0]', 7) WHERE seed = 3 AND lineup = 1",
            "games",
            "seed 3: lowest",
        ),
        (
            "UPDATE games SET actions = x'9100' WHERE seed = 3 AND lineup = 2",
            "games",
            "its moves give 1",
        ),
        (
            "UPDATE games SET seats = json_set(seats, '$[0][2]', 0.5) WHERE seed = 2",
            "games",
            "altered",
        ),
        ("UPDATE games SET metrics = 'x' WHERE seed = 2", "games", "seed 2"),
        ("DELETE FROM games WHERE seed = 5 AND lineup = 1", "games", "missing"),
        (
            "UPDATE registrations SET document = replace(document, '> 0', '> 1')",
            "registrations",
            "hash",
        ),
        ("UPDATE verdicts SET verdict = 'fail'", "verdicts", "the games give inconclusive"),
        (
            "UPDATE verdicts SET document = json_set(document, '$.delta.lower', 1e6)",
            "verdicts",
            "delta",
        ),
        (
            "UPDATE runs SET details = replace(details, 'exploratory', 'confirmatory')",
            "runs",
            "altered",
        ),
        ("UPDATE run_seeds SET count = 4", "run_seeds", "not the registered"),
        ("UPDATE frozen SET recipe = replace(recipe, 'random', 'lowest')", "frozen", "fingerprint"),
    ],
    ids=lambda value: value[:24],
)
def test_an_altered_row_is_named(sql, statement, table, words):
    arena.freeze("base", "random")
    arena.match("lowest", "centre", seeds=range(8), workers=1)
    assert arena.verify().passed
    forge(sql, statement)
    problems = arena.verify().problems
    assert any(
        each.table == table and words in f"{each.row} {each.problem}" for each in problems
    ), problems


def test_policies_can_play_a_sample_again(bot, write, cli):
    write("unseen", "0")
    spec = bot("def Bot(position): return position.legal[int(open('unseen').read())]")
    arena.match(spec, "centre", seeds=range(8))
    assert cli.json("verify", "--sample", 3)["played_again"] == 6
    write("unseen", "-1")
    assert arena.verify().passed
    assert "played again, move 1 was 0" in cli("verify", "--sample", 1, status=1).stdout


RUNS = {
    "match": lambda: arena.match("bid(level=9)", "bid", game="dice", seeds=range(32)),
    "halving": lambda: arena.tournament("bid", "hill", "random", game="dice", halving=True),
    "ladder": lambda: arena.ladder("bid", "hill", game="dice", time=[800, 900], seeds=range(8)),
    "tuning": lambda: arena.tune("hill", game="dice", generations=2, population=4, games=2),
}


@pytest.mark.parametrize("kind", RUNS)
def test_every_kind_of_verdict_is_recomputed_and_missed_if_removed(toys, sql, kind):
    name = RUNS[kind]().run

    def problems():
        return [each.problem for each in arena.verify().problems if each.row == name]

    assert not problems()
    forge(sql, "UPDATE verdicts SET verdict = 'inconclusive' WHERE run = 1")
    assert any("it says inconclusive, but the games give" in each for each in problems())
    forge(sql, "DELETE FROM verdicts WHERE run = 1")
    assert problems() == ["it has been removed"]


def test_a_halving_must_have_kept_the_sides_that_its_games_chose(toys, sql):
    name = RUNS["halving"]().run
    forge(sql, "UPDATE games SET seats = json_set(seats, '$[0][0]', 99) WHERE lineup = 1")
    found = [each.problem for each in arena.verify().problems if each.row == name]
    assert found == ["its step 'halving' is not of the sides that its games had chosen"]
