"""What the first release fingerprinted is fingerprinted alike, unless it now plays otherwise."""

import pytest


@pytest.mark.parametrize(
    ("game", "released", "same"),
    [
        ("chess", "1ca6248c5e7729eb", True),
        ('chess(book="book")', "9c498f63cd469656", True),
        ('chess(resign_score=600, adjudication="fastchess")', "e43d0176380fc72d", False),
    ],
)
def test_a_game_s_fingerprint(match, book, game, released, same):
    book("1. e4 e5 *\n1. d4 d5 *\n")
    result = match("random", game=game, seeds=range(1), max_moves=1)
    assert result.setting.game_fingerprint.startswith(released) is same
