import random
from pathlib import Path

import pytest
import textarena

import arena

# It tries what its text has in brackets, and so makes valid moves and invalid ones.
BOT = """
import random, re
def choose(text):
    words = re.findall(r"\\[[^\\[\\]\\n]{1,12}\\]", text[-400:]) or ["[0]"]
    return random.Random(text).choice([it for it in words if "GAME" not in it] or words)
%s def act(view):
    return choose(view.text)
"""


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_DB", raising=False)
    Path("quick.py").write_text(BOT.replace("%s ", ""))
    Path("slow.py").write_text(BOT % "async")


def plain_loop(id, seats, seed):
    exec(BOT.replace("%s ", ""), names := {})
    random.seed(seed)
    env, actions, is_over = textarena.make(id), [], False
    env.reset(num_players=seats, seed=seed)
    while not is_over:
        seat, text = env.get_observation()
        actions.append({seat: names["choose"](text.strip())})
        is_over, _ = env.step(action=actions[-1][seat])
    rewards = env.close()[0]
    return actions, [rewards[seat] for seat in range(seats)]


@pytest.mark.parametrize(
    ("id", "seats"),
    [("KuhnPoker-v0", 2), ("PigDice-v0", 2), ("Blackjack-v0", 1), ("LiarsDice-v0", 3)],
)
@pytest.mark.slow
def test_games_in_flight_are_those_of_a_plain_loop(id, seats):
    game = f'textarena(id="{id}", seats={seats})'
    assert not arena.match("slow.py", "quick.py", game=game, seeds=range(4)).failures
    rows = list(arena.export())
    for row in rows:
        actions, rewards = plain_loop(id, seats, row["seed"])
        scores = [(1 + it) / 2 for it in rewards] if seats == 2 else rewards
        assert (row["actions"], [it["score"] for it in row["seats"]]) == (actions, scores)
    assert len(rows) >= 8 and arena.verify().passed


def test_an_invalid_move_is_told_and_counted_and_a_second_loses():
    episode = arena.load("game", "textarena:TicTacToe-v0").start(0)
    episode.play({0: "the middle"})
    assert episode.to_act == [0] and "invalid move" in episode.observe(0).text
    episode.play({0: "[99]"})
    assert (episode.end, episode.scores) == ("invalid_move", [0, 1])
    assert episode.metrics() == {"invalid_moves": [2, 0]}


@pytest.mark.slow
def test_bad_games_are_refused():
    for spec, cause in {
        "textarena:KuhnPoker": "The nearest are: KuhnPoker-v0",
        'textarena(id="TicTacToe-v0", seats=3)': "has to be 2",
        "textarena:TicTacToe-v0-raw": "without `-raw`",
    }.items():
        with pytest.raises(arena.InputError, match=cause):
            arena.match("slow.py", "quick.py", game=spec)
