"""Real engines, each with habits of its own."""

import shutil

import pytest

import arena

pytestmark = pytest.mark.slow

ENGINES = {
    "ethereal-chess": "",
    "fairy-stockfish": "",
    "glaurung": "",
    "toga2": "",
    "gnuchess": " --uci",
}


@pytest.fixture
def debian(uci):
    def spec(name, **parameters):
        path = shutil.which(name, path="/usr/games") or pytest.skip(f"{name} is not installed")
        return uci(path + ENGINES[name], **parameters)

    return spec


@pytest.mark.parametrize("name", ENGINES)
def test_each_plays_on_a_clock(match, debian, name):
    result = match(debian(name), clock="40/4+0.05", clock_margin=5000, seeds=range(1))
    assert (result.pairs, result.failures) == (1, [])
    notes = [each for row in arena.export() for each in row["notes"] if each]
    assert len(notes) == 6
    assert any("cp" in each and each["depth"] > 1 for each in notes)


@pytest.mark.parametrize("name", ["toga2", "gnuchess"])
def test_those_that_ignore_go_nodes_are_told_so(match, debian, name):
    [failure] = match(debian(name), work=20_000).failures
    assert "It ignores `go nodes`" in failure.message


def test_glaurung_is_offered_the_slack_that_it_needs(match, debian):
    glaurung = debian("glaurung", options={"Threads": 1})
    assert "--work-slack" in match(glaurung, work=200_000).failures[0].message
    assert match(glaurung, work=200_000, work_slack=60, seeds=range(1)).pairs == 1


def test_ethereal_s_work_is_said_not_to_grow(match, debian):
    assert "grow" in str(match(debian("ethereal-chess"), work=20_000))


def test_fairy_stockfish_keeps_to_its_nodes(match, debian):
    assert 1900 < match(debian("fairy-stockfish"), work=2000).candidate.work_per_move < 2200


@pytest.mark.parametrize("name", ["ethereal-chess", "fairy-stockfish", "glaurung"])
def test_they_castle_in_chess960(match, debian, book, name):
    """Nothing else mates."""
    game = book("2rkr3/2p1p3/8/8/8/8/8/RK6 w A - 0 1", ', variant="chess960"')
    match(debian(name, depth=5), game=game, max_moves=1)
    assert ["b1a1"] in [row["actions"] for row in arena.export()]
