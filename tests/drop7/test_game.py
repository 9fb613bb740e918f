"""The game's parameters, round files and panels."""

import json

import numpy as np
import pytest

import arena
from arena.drop7 import Round
from arena.drop7.game import drop7


def test_a_round_file_fixes_discs_covers_and_cap(round_file):
    episode = drop7(rounds=[round_file()]).start(0)
    assert episode.hidden() == Round((2, 2, 5, 6, 7, 7, 6, 5, 7, 6), ((7, 6, 5, 4, 3, 2, 1),) * 3)
    episode.play(1)
    episode.play(1)  # Each 2 lands at height 2, and so hits the cover.
    assert episode.observe().board[-7:] == "8688888"
    for column in [0, 1, 2, 3, 4, 5, 6, 0]:
        assert episode.end is None
        episode.play(column)
    assert episode.end == "cap"
    assert episode.draw().caption == "game over: cap"


def test_seeds_pick_rounds_in_turn(round_file):
    game = drop7(rounds=[round_file("a.json"), round_file("b.json", discs=[4] * 10)])
    assert [game.start(seed).observe().next for seed in range(4)] == [2, 4, 2, 4]
    assert (game.openings, game.max_moves) == (2, 10)


def test_a_seeded_game_hides_nothing():
    assert drop7().start(1).hidden() is None


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_round_files_as_editors_save_them(round_file, encoding):
    path = round_file()
    expected = drop7(rounds=[path]).start(0).hidden()
    text = json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True)
    path.write_text(text, encoding=encoding, newline="\r\n")
    assert drop7(rounds=[path]).start(0).hidden() == expected


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": "drop7-scripted-round-v2"}, '"format": "drop7-scripted-round-v1"'),
        ({"discs": None}, "lacks discs"),
        ({"moves": 3}, 'key "moves" is unknown'),
        ({"id": "Short\n"}, "id must be"),
        ({"name": ""}, "name must be"),
        ({"maximumMoves": 0}, "maximumMoves must be"),
        ({"maximumMoves": True}, "maximumMoves must be"),
        ({"maximumMoves": 11}, "discs has 10 items, but 11 moves need 11"),
        ({"discs": "1234567123"}, "discs must be a list"),
        ({"discs": [1] * 9 + [8]}, r"discs\[9\] must be a whole number from 1 to 7, not 8"),
        ({"discs": [1.5] * 10}, r"discs\[0\]"),
        ({"latentRows": [[1] * 7] * 2}, "latentRows has 2 items"),
        ({"latentRows": [[1] * 7, [1] * 6, [1] * 7]}, r"latentRows\[1\] must hold 7 values"),
    ],
)
def test_bad_rounds(round_file, changes, message):
    with pytest.raises(arena.InputError, match=f"round.json: .*{message}"):
        drop7(rounds=[round_file(**changes)])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ('{"a":\n 1,}', "line 2"),
        ("[]", "JSON object"),
        ('{"id": 1, "id": 2}', "appears twice"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_files_that_are_not_rounds(tmp_path, text, message):
    (tmp_path / "round.json").write_text(text)
    with pytest.raises(arena.InputError, match=message):
        drop7(rounds=[tmp_path / "round.json"])


def test_bad_parameters(round_file):
    with pytest.raises(arena.InputError, match="the same round"):
        drop7(rounds=[round_file("a.json"), round_file("b.json", name="Other")])
    with pytest.raises(arena.InputError, match="rounds is empty"):
        drop7(rounds=[])
    with pytest.raises(arena.InputError, match="rise_bonus"):
        drop7(rise_bonus=-1)
    with pytest.raises(arena.InputError, match="seed"):
        drop7().start(2**32)


def results(moves):
    moves = np.array(moves, float)
    return {
        "moves": moves,
        "score": 100 * moves,
        "rise_points": 90 * moves,
        "chain_points": 10 * moves,
        "board_clear_points": 0 * moves,
        "clears": 2 * moves,
        "reveals": moves,
    }


def test_panels():
    sources, scatter, clears, reveals = drop7().panels({"a": results([10, 30]), "b": results([])})
    assert sources.values == {"a": {"rises": 1800, "chains": 200, "board clears": 0}}
    assert "a 90%" in sources.note
    assert "a 1.0000" in scatter.note
    assert (clears.values, clears.marks) == ({"a": {"clears": 2}}, {"endless play": 2.4})
    assert (reveals.values, reveals.marks) == ({"a": {"reveals": 1}}, {"endless play": 1.4})


def test_panels_of_too_few_games():
    assert drop7().panels({}) == []
    assert "nan" not in repr(drop7().panels({"one": results([10]), "none": results([0])}))
