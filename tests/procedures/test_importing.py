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
