"""Games that were played elsewhere."""

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")
SIDES = [("a", "bid(level=1)"), ("b", "bid(level=0.5)"), ("c", "bid")]


def exported(db):
    for row in arena.export(db=db):
        seats = {
            key: [each[name] for each in row["seats"]]
            for key, name in (("policies", "policy"), ("scores", "score"))
        }
        yield {key: row[key] for key in ("seed", "end", "actions")} | seats


def test_imported_games_give_the_figures_of_the_run_that_played_them(capfd):
    played = arena.match(*SIDES[:2], game="duel", seeds=range(30), db="source.db")
    rows = list(exported("source.db"))
    result = arena.import_games([*rows, rows[0] | {"seed": 99}], game="duel", source="x.pgn")
    assert (result.elo, result.pentanomial) == (played.elo, played.pentanomial)
    assert (result.evidence, result.setting.imported) == ("exploratory", "x.pgn")
    assert "1 of the games in x.pgn have no partner" in capfd.readouterr().err
    assert arena.verify().passed and "Replays" in arena.leaderboard(format="html").text
    with pytest.raises(arena.InputError, match="game 2 repeats the seed"):
        arena.import_games(rows[:1] * 2, game="duel", source="x.pgn")


def test_imported_pairings_may_each_have_their_own_seeds():
    arena.tournament(*SIDES, game="duel", seeds=range(30), db="source.db")
    rows = [row for row in exported("source.db") if ("c" in row["policies"]) == (row["seed"] < 15)]
    standings = arena.import_games(rows, game="duel", source="x.pgn").standings
    assert {(row.label, row.status, row.games) for row in standings.policies} == {
        (name, "ranked", 60) for name in "abc"
    }
    assert "imported from x.pgn" in arena.leaderboard(format="html").text


@pytest.mark.parametrize(("seats", "sides"), [(1, 2), (3, 2), (3, 3)])
def test_games_of_any_number_of_seats_are_imported(tables, seats, sides):
    game = f"auction(seats={seats}, free=True)" if seats > 1 else "dice"
    played = arena.tournament(*SIDES[:sides], game=game, seeds=range(12), db="source.db")
    if seats > sides:
        played = arena.match(*SIDES[:2], game=game, seeds=range(12), head_to_head=True, db="two.db")
    rows = list(exported("two.db" if seats > sides else "source.db"))
    arena.import_games(rows, game=game, source="x.json")
    boards = [arena.leaderboard(db=it) for it in ("two.db" if seats > sides else "source.db", None)]
    values = [{it.label: it.value for it in board.tables[0].policies} for board in boards]
    assert values[0] == pytest.approx(values[1]) and len(values[0]) == sides
    assert arena.verify().passed and not played.failures
