import shutil

import pytest

import arena

pytestmark = pytest.mark.usefixtures("toys")


@pytest.mark.slow
def test_the_step_is_found_past_broken_commits_confirmed_and_verified(clone, cli, sql):
    clone.bidding(*[2] * 5, None, None, 2, 2, *[0] * 6)
    text = f"engine@{clone.commits[0]}..main"
    found = cli.json("bisect", text, "--roster", "r.toml", "--workers", 1)
    assert (found["commit"], found["subject"]) == (clone.commits[9], "change 9")
    assert (found["verdict"], found["evidence"]) == ("complete", "confirmatory")
    assert "Strength fell at" in cli("show").stdout
    before = sql("SELECT count(*) FROM games")
    assert arena.bisect(text, roster="r.toml", workers=1).commit == clone.commits[9]
    assert sql("SELECT count(*) FROM games") == before == [(found["games"],)]
    shutil.rmtree("engine")
    assert not arena.verify(found["run"]).problems


def test_broken_commits_just_before_the_step_are_suspects_too(clone):
    clone.bidding(2, 2, None, 0, 0)
    result = arena.bisect("engine@..main", roster="r.toml", workers=1)
    assert result.suspects == [f"engine@{it[:10]}" for it in clone.commits[2:4]]
    assert "just before it that could not play" in " ".join(str(result).split())


def test_with_no_loss_it_names_nothing(clone, cli):
    clone.bidding(0, 0, 1, 1)
    done = cli("bisect", "engine@..main", "--roster", "r.toml", "--cohort", "tune:64", status=4)
    assert "No step was found" in done.stdout and arena.show().commit is None


@pytest.mark.slow
def test_a_loss_in_a_game_of_two_seats(clone):
    clone.bidding(1, 1, 1, 0, 0, 0, 0)
    assert arena.bisect("engine@..", roster="r.toml", game="duel").commit == clone.commits[3]


def test_bad_input(clone):
    clone.bidding(0, 1)
    for text, options, cause in [
        ("engine", {}, "not a range"),
        ("engine@main..main", {}, "not a range of two"),
        ("engine@..main", {"cohort": "validation:64"}, "Reserved seeds"),
    ]:
        with pytest.raises(arena.InputError, match=cause):
            arena.bisect(text, roster="r.toml", **options)
