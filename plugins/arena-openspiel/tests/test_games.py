import pickle
import random
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import numpy as np
import pyspiel
import pytest
from arena_openspiel import drawing

import arena
from arena.testing import assert_conforms

README = (Path(__file__).parents[1] / "README.md").read_text()
FIELDS = ("observation_string", "information_state_string", "information_state_tensor")


def load(text):
    return arena.load("game", f"openspiel:{text}")


def play(episode, random):
    episode.play({seat: random.choice(episode.observe(seat).legal) for seat in episode.to_act})


def cli(*words):
    return subprocess.run([sys.executable, "-Pm", "arena", *words], capture_output=True, text=True)


@pytest.mark.parametrize("text", ["pig(winscore=10)", "goofspiel(num_cards=4)", "negotiation"])
def test_games_of_each_kind_keep_the_contract(text):
    assert_conforms(f"openspiel:{text}")


@pytest.mark.parametrize(
    ("text", "seats", "scoring", "score_range"),
    [
        ("connect_four", 2, "outcome", (-1, 1)),
        ("kuhn_poker(players=3)", 3, "points", (-2, 4)),
        ("cliff_walking", 1, "points", (-199, 0)),
        ("python_kuhn_poker", 2, "points", (-2, 2)),
    ],
)
def test_a_game_declares_what_openspiel_knows(text, seats, scoring, score_range):
    game = load(text)
    assert (game.seats, game.scoring, game.score_range) == (seats, scoring, score_range)


@pytest.mark.parametrize(
    ("text", "seeds", "values"),
    [
        ("kuhn_poker", 6_000, [0.125, -0.125]),
        pytest.param("leduc_poker", 200_000, [-0.078125, 0.078125], marks=pytest.mark.slow),
        ("kuhn_poker(players=3)", 6_000, [0.234375, -0.046875, -0.1875]),
    ],
)
def test_random_play_has_the_exact_values(text, seeds, values):
    game = f"openspiel:{text}"
    arena.tournament("random", field="self", game=game, seeds=range(seeds), workers=1)
    by_seed = {row["seed"]: [seat["score"] for seat in row["seats"]] for row in arena.export()}
    scores = np.array(list(by_seed.values()))
    assert len(scores) == seeds
    errors = scores.std(axis=0, ddof=1) / np.sqrt(seeds)
    print(text, scores.mean(axis=0), errors)
    assert (abs(scores.mean(axis=0) - values) < 2.69 * errors).all()  # 95% for all seven together


def test_the_deal_follows_the_seed_and_not_the_play():
    game, deals = load("leduc_poker"), set()
    for seed in range(30):
        cards = []
        for actions in ([1, 1], [2, 2, 1]):
            episode = game.start(seed)
            for action in actions:
                episode.play({episode.to_act[0]: action})
            cards.append(tuple(re.findall("[JQK][♠♥]", episode.draw().caption)))
        assert cards[0] == cards[1]
        deals.add(cards[0])
    assert len(deals) > 20


def test_a_game_that_draws_for_itself_gets_its_seed_and_keeps_it_secret():
    game = load("tarok")
    hands = [game.start(seed).observe(1).information_state_string for seed in (5, 6, 5)]
    assert hands[0] == hands[2] != hands[1]
    assert game.start(5).rules.game.get_parameters()["rng_seed"] == -1


def test_a_view_and_its_pickle_hold_only_that_seat_s_card():
    game, by_own_card, deals = load("kuhn_poker"), {}, set()
    for seed in range(40):
        episode = game.start(seed)
        view = episode.observe(0)
        deals.add(episode.draw().caption)
        by_own_card.setdefault(view.information_state_string, set()).add(
            pickle.dumps((view, episode.rules))
        )
        copy = pickle.loads(pickle.dumps(view))
        assert all(np.array_equal(getattr(copy, it), getattr(view, it)) for it in FIELDS)
        assert (copy.legal, copy.action_to_string(1)) == ((0, 1), "Bet")
        assert not hasattr(view, "state")
        assert not hasattr(view, "simulator")
    assert len(deals) == 6
    assert [len(each) for each in by_own_card.values()] == [1, 1, 1]


@pytest.mark.parametrize("text", ["leduc_poker", "backgammon", "tarok"])
def test_a_view_that_is_kept_still_shows_its_own_turn(text):
    episode, random, seen = load(text).start(3), Random(0), []
    field = "observation_string" if text == "backgammon" else "information_state_string"
    while not episode.end and len(seen) < 12:
        seat = episode.to_act[0]
        seen.append((episode.observe(seat), getattr(episode.observe(seat), field)))
        play(episode, random)
    assert len({text for _, text in seen}) > 1
    assert all(getattr(view, field) == then for view, then in seen)


def test_a_view_of_an_open_game_pickles_with_its_simulator():
    episode = load("backgammon").start(0)
    view = episode.observe(episode.to_act[0])
    copy = pickle.loads(pickle.dumps(view))
    simulator = pickle.loads(pickle.dumps(copy.simulator().after(view.legal[0])))
    assert (str(copy.state), copy.legal) == (str(view.state), view.legal)
    assert (simulator.seat, sum(simulator.chances)) == (None, pytest.approx(1))
    view.state.apply_action(view.legal[0])
    assert str(view.state) == str(copy.state)


def test_a_missing_field_names_those_that_there_are():
    with pytest.raises(arena.InputError, match=r"no observation_string.*information_state_tensor"):
        _ = load("hearts").start(0).observe(0).observation_string


def test_an_action_that_openspiel_would_accept_is_refused(write):
    state = pyspiel.load_game("leduc_poker").new_initial_state().child(0).child(1)
    assert state.child(0).is_terminal()  # a fold with no bet to answer
    with pytest.raises(arena.IllegalAction, match=r"\[1, 2\]"):
        load("leduc_poker").start(0).play({0: 0})
    write("folder.py", "def act(view): return 0")
    result = arena.match("folder.py", "random", game="openspiel:leduc_poker", workers=1)
    assert result.verdict == "invalid"
    assert "played 0: the legal actions are (1, 2)" in " ".join(str(result).split())


def test_plies_vary_the_opening_and_scoring_can_be_chosen():
    game = arena.load("game", 'openspiel(game="tic_tac_toe", plies=9)')
    episodes = [game.start(seed) for seed in range(20)]
    assert len({tuple(each.draw().rows) for each in episodes}) > 15
    assert not any(each.end for each in episodes)
    episode = arena.load("game", 'openspiel(game="matrix_pd", scoring="outcome")').start(0)
    episode.play({0: 0, 1: 1})
    assert episode.scores == [0, 1]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("kuhn_pokr", "Did you mean 'kuhn_poker'"),
        ("misere(game=tic_tac_to())", "Did you mean 'tic_tac_toe'"),
        ("go(boardsize=9)", "Did you mean 'board_size'"),
        ("go(board_size=big)", "Wrong type for parameter board_size"),
        ("mfg_garnet", "mean-field game"),
        ("tarok(rng_seed=1)", "from each game's seed"),
    ],
)
def test_a_bad_game_is_refused_with_the_fix(text, error):
    with pytest.raises(arena.InputError, match=error):
        load(text)


def test_a_replay_has_a_key_and_the_move_marked():
    arena.match("random", "random", game="openspiel:tic_tac_toe", seeds=[0], workers=1)
    key, _, played, *rows = cli("replay", "--move", "1").stdout.strip().split("\n")[1:]
    row, column = map(int, re.search(r"Player x played row (\d), column (\d)", played).groups())
    assert key == "Key: x is Player x, o is Player o"
    assert rows[row].removeprefix(f"{row} │").index("[x]") == 3 * column


@pytest.mark.slow
def test_every_game_plays_stores_replays_and_verifies_or_the_readme_says_why_not(warm):
    names = [each.short_name for each in pyspiel.registered_games() if each.default_loadable]
    names = [name for name in names if not name.startswith(("python_", "chat_"))]
    refused = set()
    for name in names:
        try:
            game = load(name)
        except arena.InputError:
            refused.add(name)
            continue
        field = ["self"] * (game.seats > 1)
        spec = f"openspiel:{name}"
        run = arena.tournament("random", field=field, game=spec, seeds=range(2)).run
        rows = list(arena.export(run))
        assert {(row["seed"], row["end"]) for row in rows} == {(it, "finished") for it in range(2)}
        episode = game.start(rows[0]["seed"])
        for move in rows[0]["actions"]:
            view = episode.observe(episode.to_act[0])
            episode.play(move)
        copy = pickle.loads(pickle.dumps(view))
        for member in (*game.rules.fields, *["state"] * game.perfect_information):
            assert str(getattr(copy, member)) == str(getattr(view, member)), (name, member)
        assert episode.draw().caption.strip() or episode.draw().rows, name
        assert list(episode.scores) == [seat["score"] for seat in rows[0]["seats"]], name
    assert arena.verify(sample=1).passed
    print(len(names), sorted(refused))
    assert len(names) - len(refused) >= 105
    table = README.partition("## Games that do not play")[2].partition("\n## ")[0]
    assert refused == set(re.findall(r"`(\w+)`", table)) & set(names)


@pytest.mark.parametrize("name", ["tic_tac_toe", "amazons"])
def test_a_board_is_labelled_as_its_actions_are_written(name):
    episode = arena.load("game", f"openspiel:{name}").start(0)
    action = episode.observe(0).legal[-1]
    row, column = re.findall(r"\d+", episode.action_text(0, action))
    episode.play({0: action})
    drawing = episode.draw()
    cell = drawing.rows[drawing.row_labels.index(row)][drawing.column_labels.index(column)]
    assert cell == ("x" if name == "tic_tac_toe" else ".")
    assert drawing.rows != arena.load("game", f"openspiel:{name}").start(0).draw().rows


def test_a_wrapper_keeps_its_own_seed_and_hangman_its_word():
    noisy = arena.load("game", "openspiel:add_noise(game=kuhn_poker(),epsilon=0.1,seed=1)")
    assert noisy.start(0).to_act == [0]
    hangman = arena.load("game", "openspiel:python_hangman")
    assert not hangman.perfect_information and not hasattr(hangman.start(0).observe(0), "state")


@pytest.mark.parametrize("text", ["kuhn_poker(players=3)", "leduc_poker", "leduc_poker(players=3)"])
def test_a_poker_hand_shows_the_cards_that_win_and_the_pot_that_is_won(text):
    for seed in range(40):
        episode, chance = load(text).start(seed), random.Random(seed)
        while episode.end is None:
            view = episode.observe(seat := episode.to_act[0])
            cards = re.findall(r"holds (\S+),", episode.draw().caption)
            words = pickle.loads(pickle.dumps(view)).describe()
            assert words == view.describe() and f"Your card is {cards[seat]}." in words
            episode.play({seat: chance.choice([it for it in view.legal if it] or view.legal)})
        caption, scores = episode.draw().caption, list(episode.scores)
        stakes = list(map(float, re.findall(r"put in (\d+)", caption)))
        assert f"Pot: {sum(stakes):g}" in caption
        board = re.findall(r"Board: (.)", caption)
        hands = [([it[0]] == board, "TJQK".index(it[0])) for it in cards]
        winners = [seat for seat, hand in enumerate(hands) if hand == max(hands)]
        won = [sum(stakes) / len(winners) * (at in winners) - it for at, it in enumerate(stakes)]
        assert scores == pytest.approx(won)


@pytest.mark.parametrize("name", sorted(set(drawing._MARKS) - {"amazons", "ultimate_tic_tac_toe"}))
def test_a_seat_is_named_after_the_mark_that_its_first_move_places(name):
    episode = (game := load(name)).start(0)
    seat, before = episode.to_act[0], str(episode.hidden().state)
    episode.play({seat: episode.observe(seat).legal[0]})
    after = re.sub(r"\x1b\[[0-9;]*m|[][]", " ", str(episode.hidden().state))
    mark, other = (game.seat_names[at][-1] for at in (seat, 1 - seat))
    cells = zip(before.splitlines()[::-1], after.splitlines()[::-1], strict=False)
    moved = {new for old, row in cells for was, new in zip(old, row, strict=False) if was != new}
    assert mark in moved or after.count(mark) - before.count(mark) > after.count(
        other
    ) - before.count(other)
